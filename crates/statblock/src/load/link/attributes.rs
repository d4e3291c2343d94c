//! The order in which attributes depend on each other, the dependents of each, and their values without effects.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::base::ids::{AttributeIx, EffectIx, Ix, KitIx, Table};
use crate::base::{limits, number};
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::load::graph::{Graph, spell};
use crate::load::read::sorted;
use crate::load::report::Report;
use crate::load::tree::Node;
use crate::rules::{Dependents, Effect, Modifier, Moment, RuleSet};

pub(super) fn link(rules: &mut RuleSet, tree: &Node, report: &mut Report) {
    let Some(order) = order(rules, tree, report) else { return };
    let Some(behind) = reads_behind_bases(rules, &order, tree, report) else { return };
    let values =
        order.iter().filter_map(|step| if let Step::Value(value) = step { Some(*value) } else { None });
    let values: Vec<AttributeIx> = values.collect();
    for (rank, &attribute) in values.iter().enumerate() {
        rules.attributes[attribute].rank = rank as u32;
    }
    add_dependents(rules, &behind);
    for attribute in values {
        let name = &rules.names.attributes[attribute];
        rules.attributes[attribute].default = AtRest::new(rules, &[]).value(attribute).unwrap_or_else(|| {
            let message = format!("`{name}` is not finite on an entity without a kit");
            report.error(tree.at("attributes").at(name).key, message, NOT_FINITE_HELP);
            f64::NAN
        });
    }
    for kit in rules.kits.indices() {
        rules.kits[kit].values = kit_values(rules, kit, tree, report);
    }
}

const NOT_FINITE_HELP: &str =
    "look for a division by an attribute that is 0, and guard it with `max` or `if`";

/// A number on an entity that others can depend on.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Value(AttributeIx),
    Base(AttributeIx),
    /// The magnitude of an effect that the entity holds.
    Magnitude(EffectIx),
}

impl Step {
    fn number(self, rules: &RuleSet) -> usize {
        match self {
            Self::Value(attribute) => attribute.get(),
            Self::Base(attribute) => rules.attributes.len() + attribute.get(),
            Self::Magnitude(effect) => 2 * rules.attributes.len() + effect.get(),
        }
    }

    /// The steps that a formula reads on its own entity.
    fn read_by(formula: &Formula) -> impl Iterator<Item = Self> {
        formula.reads.iter().filter(|(who, _)| *who == Who::Target).filter_map(|(_, query)| match *query {
            Query::Attribute(attribute) => Some(Self::Value(attribute)),
            Query::Base(attribute) => Some(Self::Base(attribute)),
            Query::Total(effect) => Some(Self::Magnitude(effect)),
            _ => None,
        })
    }
}

/// Each attribute's base formulas: its own, and those of the kits.
fn bases(rules: &RuleSet) -> Table<AttributeIx, Vec<&Formula>> {
    let mut bases: Table<AttributeIx, _> =
        rules.attributes.rows().iter().map(|known| vec![&known.base]).collect();
    for (attribute, base) in rules.kits.rows().iter().flat_map(|kit| &kit.bases) {
        bases[*attribute].push(base);
    }
    bases
}

/// The steps whose change makes a modifier of `effect` be evaluated again.
fn followed_by(modifier: &Modifier, effect: EffectIx) -> impl Iterator<Item = Step> {
    let value = &modifier.value;
    let follows_magnitude = modifier.live && value.names(Var::Magnitude);
    Step::read_by(value).filter(|_| modifier.live).chain(follows_magnitude.then_some(Step::Magnitude(effect)))
}

/// All steps, each after the steps that it depends on. `None` if there is a cycle.
fn order(rules: &RuleSet, tree: &Node, report: &mut Report) -> Option<Vec<Step>> {
    let attributes = || rules.attributes.indices();
    let steps: Vec<Step> = (attributes().map(Step::Value).chain(attributes().map(Step::Base)))
        .chain(rules.effects.indices().map(Step::Magnitude))
        .collect();
    let mut graph = Graph::new(steps.len());
    let mut add = |from: Step, to: &mut dyn Iterator<Item = Step>| {
        graph.add(from.number(rules), to.map(|step| step.number(rules)));
    };
    for (index, formulas) in bases(rules).iter() {
        add(Step::Base(index), &mut formulas.iter().copied().flat_map(Step::read_by));
        let around = rules.attributes[index].around_base().flat_map(Step::read_by);
        add(Step::Value(index), &mut around.chain([Step::Base(index)]));
    }
    for (index, effect) in rules.effects.iter() {
        for attribute in effect.modified_attributes() {
            add(Step::Value(attribute), &mut effect.active_if.iter().flat_map(Step::read_by));
        }
        add(Step::Magnitude(index), &mut Step::read_by(&effect.magnitude).filter(|_| effect.live));
        for modifier in &effect.modifiers {
            if let Some(attribute) = modifier.attribute() {
                add(Step::Value(attribute), &mut followed_by(modifier, index));
            }
        }
    }
    let components = graph.components();
    let cycles = graph.cycles(&components);
    for cycle in cycles.iter().take(limits::DIAGNOSTICS + 1) {
        report_cycle(&cycle.iter().map(|&step| steps[step]).collect::<Vec<_>>(), rules, tree, report);
    }
    cycles.is_empty().then(|| components.members.iter().flatten().map(|&step| steps[step]).collect())
}

fn report_cycle(cycle: &[Step], rules: &RuleSet, tree: &Node, report: &mut Report) {
    let names = &rules.names;
    let mut path = Vec::new();
    for (position, step) in cycle.iter().enumerate() {
        match *step {
            Step::Base(attribute) if position > 0 && cycle[position - 1] == Step::Value(attribute) => {}
            Step::Value(attribute) | Step::Base(attribute) => {
                path.push(names.attributes[attribute].to_string())
            }
            Step::Magnitude(effect) => path.push(format!("the magnitude of {}", names.effects[effect])),
        }
    }
    // An effect or a kit is likelier to have closed the circle than the attributes that it builds on.
    let in_effect = cycle.windows(2).find_map(|pair| match pair[0] {
        Step::Magnitude(effect) => Some(tree.at("effects").at(&names.effects[effect]).at("magnitude").place),
        Step::Value(attribute) => rules.attributes[attribute].modified_by.iter().find_map(|&effect| {
            if rules.effects[effect].active_if.iter().flat_map(Step::read_by).any(|step| step == pair[1]) {
                return Some(tree.at("effects").at(&names.effects[effect]).at("active_if").place);
            }
            let position = rules.effects[effect].modifiers.iter().position(|modifier| {
                modifier.attribute() == Some(attribute)
                    && followed_by(modifier, effect).any(|step| step == pair[1])
            })?;
            Some(tree.at("effects").at(&names.effects[effect]).at("modifiers").items().get(position)?.place)
        }),
        Step::Base(_) => None,
    });
    let in_kit = || {
        let edges: HashMap<usize, Step> =
            cycle.windows(2).map(|pair| (pair[0].number(rules), pair[1])).collect();
        rules.kits.iter().find_map(|(index, kit)| {
            let (attribute, _) = kit.bases.iter().find(|(attribute, base)| {
                let next = edges.get(&Step::Base(*attribute).number(rules));
                next.is_some_and(|next| Step::read_by(base).any(|step| step == *next))
            })?;
            Some(tree.at("kits").at(&names.kits[index]).at("base").at(&names.attributes[*attribute]).place)
        })
    };
    let help = match in_effect {
        Some(_) => "read `target.base('Name')`, which leaves modifiers out, or use `capture = \"snapshot\"`",
        None => "work one of them out without the others",
    };
    let place = in_effect.or_else(in_kit).unwrap_or(tree.at("attributes").at(&path[0]).key);
    report.error(place, format!("attributes depend on themselves: {}", spell(path)), help);
}

/// For each attribute, all that reading its base reads in turn.
///
/// A base is not cached, so reading a derived one evaluates its formula; a limit keeps that cheap and shallow.
fn reads_behind_bases(
    rules: &RuleSet,
    order: &[Step],
    tree: &Node,
    report: &mut Report,
) -> Option<Table<AttributeIx, Vec<Query>>> {
    let bases = bases(rules);
    let mut behind: Table<AttributeIx, Vec<Query>> = bases.indices().map(|_| Vec::new()).collect();
    let mut evaluations = vec![0; bases.len()];
    for step in order {
        let Step::Base(attribute) = *step else { continue };
        for base in bases[attribute].iter().filter(|base| !base.reads.is_empty()) {
            let mut count = 1;
            base.visit_reads(&mut |query| {
                if let Query::Base(other) = query {
                    count += evaluations[other.get()];
                }
            });
            if count > limits::NESTED_BASES {
                let name = &rules.names.attributes[attribute];
                let message =
                    format!("`{name}` goes through more than {} derived bases", limits::NESTED_BASES);
                let help = "name the attributes themselves in place of `base('Name')`";
                report.error(tree.at("attributes").at(name).key, message, help);
                return None;
            }
            evaluations[attribute.get()] = count.max(evaluations[attribute.get()]);
        }
        behind[attribute] = all_reads(bases[attribute].iter().copied(), &behind);
    }
    Some(behind)
}

fn all_reads<'a>(
    formulas: impl IntoIterator<Item = &'a Formula>,
    behind: &Table<AttributeIx, Vec<Query>>,
) -> Vec<Query> {
    let direct = sorted(formulas.into_iter().flat_map(|formula| &formula.reads).map(|&(_, query)| query));
    let indirect = direct.iter().flat_map(|query| match *query {
        Query::Base(attribute) => &behind[attribute][..],
        _ => &[],
    });
    sorted(indirect.chain(&direct).copied())
}

fn add_dependents(rules: &mut RuleSet, behind: &Table<AttributeIx, Vec<Query>>) {
    for attribute in rules.attributes.indices() {
        let around = all_reads(rules.attributes[attribute].around_base(), behind);
        for query in sorted(around.iter().chain(&behind[attribute]).copied()) {
            for_dependents(rules, query, |dependents| dependents.attributes.push(attribute));
        }
    }
    for vital in rules.vitals.indices() {
        for query in all_reads(rules.vitals[vital].followed_formulas(), behind) {
            for_dependents(rules, query, |dependents| dependents.vitals.push(vital));
        }
    }
    let keys = rules.effects.rows().iter().flat_map(Effect::evaluated_keys);
    let followed_keys = keys.filter(|key| key.moment == Moment::Followed);
    let live = followed_keys.flat_map(|key| key.formulas().collect::<Vec<_>>());
    for query in all_reads(live, behind) {
        for_dependents(rules, query, |dependents| dependents.live = true);
    }
    // One formula may read both `stacks` and `total` of an effect.
    for effect in rules.effects.indices() {
        let Effect { dependents, holder_dependents, .. } = &mut rules.effects[effect];
        for dependents in [dependents, holder_dependents] {
            dependents.attributes.dedup();
            dependents.vitals.dedup();
        }
    }
}

/// Visits the lists of whatever the query's answer changes with.
fn for_dependents(rules: &mut RuleSet, query: Query, mut visit: impl FnMut(&mut Dependents)) {
    match query {
        Query::Attribute(attribute) => visit(&mut rules.attributes[attribute].dependents),
        Query::Base(attribute) => visit(&mut rules.attributes[attribute].base_dependents),
        Query::Has(tag) => visit(&mut rules.tags[tag].dependents),
        Query::SteppedFraction(vital, steps) => visit(rules.vitals[vital].follow_steps(steps)),
        Query::Stacks(effect) | Query::Total(effect) => visit(&mut rules.effects[effect].dependents),
        Query::Effects(matcher) | Query::Holders(matcher) => {
            for index in rules.matching(&matcher).to_vec() {
                let effect = &mut rules.effects[index];
                visit(if let Query::Effects(_) = query {
                    &mut effect.dependents
                } else {
                    &mut effect.holder_dependents
                });
            }
        }
        _ => {}
    }
}

/// Visits only the attributes that the kit's bases reach, so that many kits stay cheap.
fn kit_values(rules: &RuleSet, kit: KitIx, tree: &Node, report: &mut Report) -> Vec<(AttributeIx, f64)> {
    let bases = &rules.kits[kit].bases;
    let mut entity = AtRest::new(rules, bases);
    let ranked = |attribute: &AttributeIx| (rules.attributes[*attribute].rank, *attribute);
    let touched = bases.iter().flat_map(|(attribute, _)| {
        rules.attributes[*attribute].base_dependents.attributes.iter().chain([attribute])
    });
    let mut pending = BTreeSet::new();
    pending.extend(touched.map(ranked));
    while let Some((_, index)) = pending.pop_first() {
        let attribute = &rules.attributes[index];
        let value = entity.value(index).unwrap_or_else(|| {
            if attribute.default.is_finite() {
                let kit = &rules.names.kits[kit];
                let message =
                    format!("`{}` is not finite with the kit `{kit}`", rules.names.attributes[index]);
                report.error(tree.at("kits").at(kit).at("base").key, message, NOT_FINITE_HELP);
            }
            f64::NAN
        });
        if value.to_bits() != attribute.default.to_bits() {
            entity.values.insert(index, value);
            pending.extend(attribute.dependents.attributes.iter().map(ranked));
        }
    }
    entity.values.into_iter().collect()
}

/// An entity with some bases, and no tags or effects.
struct AtRest<'a> {
    rules: &'a RuleSet,
    bases: &'a [(AttributeIx, Formula)],
    /// The values that differ from the attributes' defaults.
    values: BTreeMap<AttributeIx, f64>,
    /// Whether the value in hand builds on something whose mistake has been reported.
    tainted: std::cell::Cell<bool>,
}

impl<'a> AtRest<'a> {
    fn new(rules: &'a RuleSet, bases: &'a [(AttributeIx, Formula)]) -> Self {
        Self { rules, bases, values: BTreeMap::new(), tainted: false.into() }
    }

    /// `None` if the attribute's own formulas give no finite value. NaN if the cause is a mistake that is already
    /// reported.
    fn value(&self, index: AttributeIx) -> Option<f64> {
        self.tainted.set(false);
        let attribute = &self.rules.attributes[index];
        let base = self.base(index);
        let finished = attribute.finish.as_ref().map_or(base, |finish| self.evaluate(finish, base));
        let value =
            number::clamp(finished, self.evaluate(&attribute.min, 0.0), self.evaluate(&attribute.max, 0.0));
        if value.is_finite() { Some(number::tidy(value)) } else { self.tainted.get().then_some(f64::NAN) }
    }

    fn base(&self, index: AttributeIx) -> f64 {
        let own = self.bases.binary_search_by_key(&index, |&(attribute, _)| attribute);
        self.evaluate(own.map_or(&self.rules.attributes[index].base, |position| &self.bases[position].1), 0.0)
    }

    fn evaluate(&self, formula: &Formula, input: f64) -> f64 {
        match formula.as_constant() {
            Some(constant) => self.noting_faults(constant),
            None => formula.evaluate(&mut Asking { entity: self, input }),
        }
    }

    /// A constant or a stored value is NaN only where a mistake has been reported.
    fn noting_faults(&self, value: f64) -> f64 {
        self.tainted.set(self.tainted.get() || value.is_nan());
        value
    }
}

struct Asking<'a> {
    entity: &'a AtRest<'a>,
    input: f64,
}

impl Env for Asking<'_> {
    fn read(&self, _: Who, query: Query) -> f64 {
        let entity = self.entity;
        match query {
            Query::Attribute(index) => entity
                .noting_faults(*entity.values.get(&index).unwrap_or(&entity.rules.attributes[index].default)),
            Query::Base(index) => entity.base(index),
            // Pools are usually full. A spawn works such attributes out again from the real pools.
            Query::SteppedFraction(..) => 1.0,
            _ => 0.0,
        }
    }

    fn var(&self, _: Var) -> f64 {
        self.input
    }
}
