//! Costs that a pool can never hold enough for.

use std::collections::BTreeMap;

use super::{PAIRS, Review, shown};
use crate::base::ids::{AbilityIx, AttributeIx, Table, VitalIx};
use crate::base::number;
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::load::code::Code;
use crate::rules::{Kit, Modifier, Operation, RuleSet};

/// What can happen to an attribute in play.
#[derive(Clone, Copy, Default)]
struct Freedom {
    moves: bool,
    rises: bool,
}

impl Review<'_> {
    pub(super) fn costs(&mut self) {
        if self.rules.vitals.len() * self.rules.kits.len() > PAIRS {
            return;
        }
        let rules = self.rules;
        let freedoms = &self.freedoms();
        let ceiling = |kit, vital| Body { rules, kit, freedoms, is_raised: false }.ceiling(vital);
        let mut best = BTreeMap::new();
        for ability in rules.abilities.indices() {
            for (vital, cost) in constant_costs(rules, ability) {
                let most = *best.entry(vital).or_insert_with(|| {
                    let kits = rules.kits.rows().iter().map(|kit| ceiling(Some(kit), vital));
                    kits.fold(ceiling(None, vital), number::max)
                });
                if !number::at_most(cost, most) {
                    let name = &rules.names.abilities[ability];
                    let pool = &rules.names.vitals[vital];
                    let cost = shown(cost);
                    let most = shown(most);
                    let message =
                        format!("`{name}` costs {cost} {pool}, but nobody can have more than {most}");
                    let place = self.tree.at("abilities").at(name).at("costs").at(pool).place;
                    self.report.warning(
                        Code::Unpayable,
                        place,
                        message,
                        "lower the cost, or raise the vital's `max`",
                    );
                }
            }
        }
        for (index, kit) in rules.kits.iter() {
            let owner = &rules.names.kits[index];
            let written = self.tree.at("kits").at(owner).at("abilities").items();
            for (grant, node) in kit.hold.abilities.iter().zip(written) {
                let costs = constant_costs(rules, grant.ability);
                for (vital, cost) in costs.filter(|(vital, cost)| number::at_most(*cost, best[vital])) {
                    let most = ceiling(Some(kit), vital);
                    if !number::at_most(cost, most) {
                        let name = &rules.names.abilities[grant.ability];
                        let pool = &rules.names.vitals[vital];
                        let cost = shown(cost);
                        let most = shown(most);
                        let message =
                            format!("`{name}` costs {cost} {pool}, but `{owner}` can have at most {most}");
                        self.report.warning(
                            Code::Unpayable,
                            node.place,
                            message,
                            "lower the cost, or give the kit more",
                        );
                    }
                }
            }
        }
    }

    fn freedoms(&self) -> Table<AttributeIx, Freedom> {
        let rules = self.rules;
        let mut freedoms: Table<AttributeIx, Freedom> = (rules.names.attributes.texts())
            .map(|name| self.references.trained.contains(name))
            .map(|is_trained| Freedom { moves: is_trained, rises: is_trained })
            .collect();
        for modifier in rules.effects.rows().iter().flat_map(|effect| &effect.modifiers) {
            let Some(attribute) = modifier.attribute() else { continue };
            let freedom = &mut freedoms[attribute];
            *freedom = Freedom { moves: true, rises: freedom.rises || may_raise(modifier) };
        }
        let mut formulas: Table<AttributeIx, Vec<&Formula>> = rules
            .attributes
            .rows()
            .iter()
            .map(|known| known.around_base().chain([&known.base]).collect())
            .collect();
        for (attribute, base) in rules.kits.rows().iter().flat_map(|kit| &kit.bases) {
            formulas[*attribute].push(base);
        }
        let mut order: Vec<_> = rules.attributes.indices().collect();
        order.sort_by_key(|&attribute| rules.attributes[attribute].rank);
        for attribute in order {
            let mut reads = formulas[attribute].iter().flat_map(|formula| &formula.reads);
            if reads.any(|&(_, query)| !matches!(query, Query::Attribute(read) if !freedoms[read].moves)) {
                freedoms[attribute] = Freedom { moves: true, rises: true };
            }
        }
        freedoms
    }
}

fn constant_costs(rules: &RuleSet, ability: AbilityIx) -> impl Iterator<Item = (VitalIx, f64)> {
    let costs = rules.abilities[ability].costs.iter();
    costs.filter_map(|(vital, cost)| Some((*vital, cost.as_constant().filter(|cost| cost.is_finite())?)))
}

fn may_raise(modifier: &Modifier) -> bool {
    let amount = modifier.value.as_constant().filter(|_| modifier.calculation.is_none());
    amount.is_none_or(|amount| match modifier.operation {
        Operation::Multiply => amount > 1.0,
        _ => amount > 0.0,
    })
}

/// An entity with a kit or none: at rest, or with each attribute as high as the rules can take it.
#[derive(Clone, Copy)]
struct Body<'a> {
    rules: &'a RuleSet,
    kit: Option<&'a Kit>,
    freedoms: &'a Table<AttributeIx, Freedom>,
    is_raised: bool,
}

impl Body<'_> {
    /// The most that the pool can hold; infinite where that cannot be told.
    fn ceiling(self, vital: VitalIx) -> f64 {
        if self.kit.and_then(|kit| kit.vitals.as_ref()).is_some_and(|has| has.binary_search(&vital).is_err())
        {
            return 0.0;
        }
        let max = &self.rules.vitals[vital].max;
        let [rest, raised] = [false, true].map(|is_raised| max.evaluate(&mut Self { is_raised, ..self }));
        // Where raising attributes does not raise the pool, lowering them might.
        let moves =
            |&(_, query): &(Who, Query)| matches!(query, Query::Attribute(read) if self.freedoms[read].moves);
        let is_plain = max.is_one_read();
        if rest.is_nan() || raised.is_nan() || !is_plain && raised <= rest && max.reads.iter().any(moves) {
            return f64::INFINITY;
        }
        number::max(rest, raised)
    }
}

impl Env for Body<'_> {
    fn read(&self, _: Who, query: Query) -> f64 {
        let Query::Attribute(index) = query else { return f64::NAN };
        let attribute = &self.rules.attributes[index];
        if self.is_raised && self.freedoms[index].rises {
            return attribute.max.as_constant().unwrap_or(f64::INFINITY);
        }
        let values = self.kit.map_or(&[][..], |kit| &kit.values);
        values.binary_search_by_key(&index, |&(known, _)| known).map_or(attribute.default, |at| values[at].1)
    }

    fn var(&self, _: Var) -> f64 {
        f64::NAN
    }
}
