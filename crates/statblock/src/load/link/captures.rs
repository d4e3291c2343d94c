//! The queries to its source whose answers an instance must keep, because formulas read them after the application.

use std::collections::BTreeSet;

use crate::base::ids::{CalculationIx, EffectIx, Ix};
use crate::base::limits;
use crate::formula::{Formula, Query, Who};
use crate::load::graph::Graph;
use crate::load::report::Report;
use crate::load::tree::Node;
use crate::rules::{Element, EvaluatedKey, Method, Moment, RuleSet};

pub(super) fn link(rules: &mut RuleSet, tree: &Node, report: &mut Report) {
    let asked = everything_asked(rules);
    let mut is_reported = false;
    let mut check_size = |needs: &Needs, section: &str, name: &str| {
        if needs.queries.len() > limits::CAPTURES && !std::mem::replace(&mut is_reported, true) {
            let message = format!("`{name}` would keep more than {} values of its source", limits::CAPTURES);
            report.error(tree.at(section).at(name).key, message, "sum them up in a derived attribute");
        }
    };
    // An instance's actions can set off any effect's trigger, which passes their origin and hit data on.
    let triggers_use_native = rules.effects.rows().iter().any(|effect| {
        let mut needs = Needs::default();
        for key in effect.evaluated_keys().iter().filter(|key| key.moment == Moment::Trigger) {
            needs.add_elements(&key.elements, Who::Source, rules);
        }
        needs.with_applied(&asked).native
    });
    for index in rules.effects.indices() {
        let mut later_keys = rules.effects[index].evaluated_keys();
        later_keys.retain(|key| key.moment.can_be_later());
        let acts =
            later_keys.iter().any(|key| key.moment == Moment::Trigger || key.actions().next().is_some());
        // Version 1 of a save, and the limit on captures, both leave out what only the stack limit needs.
        let (limit, others): (Vec<_>, Vec<_>) =
            later_keys.into_iter().partition(|key| key.name == EvaluatedKey::STACK_LIMIT);
        let limit_needs = Needs::of_keys(&limit, rules);
        let needs = Needs::of_keys(&others, rules).with_applied(&asked);
        check_size(&needs, "effects", &rules.names.effects[index]);

        let effect = &mut rules.effects[index];
        effect.captures = needs.queries.union(&limit_needs.queries).copied().collect();
        effect.limit_captures = limit_needs.queries.difference(&needs.queries).copied().collect();
        effect.uses_native = needs.native || (acts && triggers_use_native);
    }
    for index in rules.abilities.indices() {
        let mut needs = Needs::default();
        needs.add_elements(&Element::of_actions(&rules.abilities[index].on_hit), Who::Source, rules);
        let needs = needs.with_applied(&asked);
        check_size(&needs, "abilities", &rules.names.abilities[index]);
        rules.abilities[index].captures = needs.queries.into_iter().collect();
    }
}

/// All that applying an effect asks of its source, at once or later, through whatever it applies in turn.
/// Effects that apply each other ask the same, so they share an entry.
struct Asked {
    /// For each effect, its position in `needs`.
    component: Vec<usize>,
    needs: Vec<Needs>,
}

fn everything_asked(rules: &RuleSet) -> Asked {
    let own: Vec<Needs> =
        rules.effects.rows().iter().map(|effect| Needs::of_keys(&effect.evaluated_keys(), rules)).collect();
    let mut applies = Graph::new(own.len());
    for (effect, needs) in own.iter().enumerate() {
        applies.add(effect, needs.applied.iter().map(|applied| applied.get()));
    }
    let components = applies.components();
    let mut needs: Vec<Needs> = Vec::new();
    for members in &components.members {
        let mut all = Needs::default();
        for &member in members {
            all.absorb(&own[member]);
            let earlier =
                applies.edges(member).iter().filter_map(|&applied| needs.get(components.of[applied]));
            earlier.for_each(|other| all.absorb(other));
        }
        needs.push(all);
    }
    Asked { component: components.of, needs }
}

/// What some formulas and actions ask of the source.
#[derive(Default)]
struct Needs {
    queries: BTreeSet<Query>,
    /// Whether they use a native calculation.
    native: bool,
    /// Effects that are applied with the same source.
    applied: BTreeSet<EffectIx>,
}

impl Needs {
    fn of_keys(keys: &[EvaluatedKey<'_>], rules: &RuleSet) -> Self {
        let mut needs = Self::default();
        for key in keys {
            if let Some(source) = key.source {
                needs.add_elements(&key.elements, source, rules);
            }
        }
        needs
    }

    /// Adds all that the applied effects ask.
    fn with_applied(mut self, asked: &Asked) -> Self {
        for effect in std::mem::take(&mut self.applied) {
            self.absorb(&asked.needs[asked.component[effect.get()]]);
        }
        self
    }

    /// Stops just past the limit, which keeps a long chain of effects from taking quadratic time.
    fn absorb(&mut self, other: &Needs) {
        self.native |= other.native;
        if self.queries.len() <= limits::CAPTURES {
            self.queries.extend(other.queries.iter().take(limits::CAPTURES + 1));
        }
    }

    /// `source` is what the elements call the instance's source. In a trigger that is `applier`, and the holder is
    /// the source of the trigger's hits and of the effects that it applies.
    fn add_elements(&mut self, elements: &[Element<'_>], source: Who, rules: &RuleSet) {
        for &element in elements {
            match element {
                Element::Formula(formula) => self.add_formulas([formula], source),
                Element::Calculation(calculation) => self.add_calculation(calculation, source, rules),
                Element::DamageFunnel(Some(kind)) => {
                    let kind = &rules.damage_types[kind];
                    self.add_formulas(kind.outgoing.iter().chain(&kind.mitigation), source);
                }
                Element::DamageFunnel(None) => self.add_formulas(&rules.funnel.outgoing, source),
                Element::HealingFunnel => self.add_formulas(&rules.funnel.healing, source),
                Element::AppliedEffect(effect) => {
                    self.applied.extend((source == Who::Source).then_some(effect))
                }
                Element::Action(_) => {}
            }
        }
    }

    fn add_formulas<'a>(&mut self, formulas: impl IntoIterator<Item = &'a Formula>, source: Who) {
        let reads = formulas.into_iter().flat_map(|formula| &formula.reads);
        self.queries.extend(reads.filter(|(who, _)| *who == source).map(|&(_, query)| query.captured_as()));
    }

    fn add_calculation(&mut self, index: CalculationIx, source: Who, rules: &RuleSet) {
        let calculation = &rules.calculations[index];
        self.add_formulas(calculation.formulas(), source);
        if let Method::Native { captures } = &calculation.method {
            self.native = true;
            self.queries.extend(captures.iter().filter(|_| source == Who::Source));
        }
    }
}
