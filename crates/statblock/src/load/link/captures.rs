//! The queries to its source whose answers an instance must keep, because formulas read them after the application.

use std::collections::BTreeSet;

use crate::base::ids::{CalculationIx, EffectIx, Ix, TagIx};
use crate::base::{limits, sort};
use crate::formula::{Formula, Query, ScopedField, Who};
use crate::load::graph::Graph;
use crate::load::read::sorted;
use crate::load::report::Report;
use crate::load::tree::Node;
use crate::rules::{
    Action, ActionKind, Effect, Element, EvaluatedKey, Let, Method, Moment, RuleSet, ScopedSnapshot, Subject,
};

pub(super) fn link(rules: &mut RuleSet, tree: &Node, report: &mut Report) {
    let asked = everything_asked(rules);
    let mut is_reported = false;
    let mut check_size = |needs: &Needs, section: &str, name: &str| {
        if needs.size() > limits::CAPTURES && !std::mem::replace(&mut is_reported, true) {
            let message = format!("`{name}` would keep more than {} values of its source", limits::CAPTURES);
            report.error(tree.at(section).at(name).key, message, "sum them up in a derived attribute");
        }
    };
    // An instance's actions can set off any effect's trigger, which passes their origin and hit data on.
    let triggers_use_native = rules.effects.rows().iter().any(|effect| {
        let mut needs = Needs::default();
        for key in effect.evaluated_keys().iter().filter(|key| key.moment == Moment::Trigger) {
            needs.add_elements(&key.elements, Who::Source, &[], rules);
        }
        needs.with_applied(&asked).native
    });
    let mut snapshots_of_effects = Vec::new();
    for index in rules.effects.indices() {
        let mut later_keys = rules.effects[index].evaluated_keys();
        later_keys.retain(|key| key.moment.can_be_later());
        let acts =
            later_keys.iter().any(|key| key.moment == Moment::Trigger || key.actions().next().is_some());
        // Version 1 of a save, and the limit on captures, both leave out what only the stack limit needs.
        let (limit, others): (Vec<_>, Vec<_>) =
            later_keys.into_iter().partition(|key| key.name == EvaluatedKey::STACK_LIMIT);
        let effect = &rules.effects[index];
        let limit_needs = Needs::of_keys(&limit, effect, rules);
        let mut needs = Needs::of_keys(&others, effect, rules).with_applied(&asked);
        if effect.magnitude_follows() {
            needs.add_scoped(Subject::Magnitude, &effect.tags, rules);
        }
        needs.drop_idle_snapshots(rules);
        check_size(&needs, "effects", &rules.names.effects[index]);

        let effect = &mut rules.effects[index];
        effect.captures = needs.queries.union(&limit_needs.queries).copied().collect();
        effect.limit_captures = limit_needs.queries.difference(&needs.queries).copied().collect();
        effect.uses_native = needs.native || (acts && triggers_use_native);
        snapshots_of_effects.push(needs.snapshots);
    }
    let mut snapshots_of_abilities = Vec::new();
    for index in rules.abilities.indices() {
        let mut needs = Needs::default();
        needs.add_elements(&Element::of_actions(&rules.abilities[index].on_hit), Who::Source, &[], rules);
        let mut needs = needs.with_applied(&asked);
        // The hits of `on_hit` have the ability's tags too, but later pulses of what it applies do not.
        for ScopedSnapshot { subject, tags } in needs.snapshots.clone() {
            if matches!(subject, Subject::Damage | Subject::Healing) {
                needs.add_scoped(subject, &[&tags[..], &rules.abilities[index].tags].concat(), rules);
            }
        }
        let ability = &rules.abilities[index];
        for named in ability.lets.iter().filter(|_| !ability.on_hit.is_empty()) {
            needs.add_formulas([&named.formula], Who::Source);
            needs.add_let(named, &ability.tags, rules);
        }
        needs.drop_idle_snapshots(rules);
        check_size(&needs, "abilities", &rules.names.abilities[index]);
        rules.abilities[index].captures = needs.queries.into_iter().collect();
        snapshots_of_abilities.push(needs.snapshots);
    }
    let all = sorted(snapshots_of_effects.iter().chain(&snapshots_of_abilities).flatten().cloned());
    let effects = rules.effects.indices().zip(&snapshots_of_effects);
    effects.for_each(|(index, own)| add_snapshots(&mut rules.effects[index].captures, own, &all));
    let abilities = rules.abilities.indices().zip(&snapshots_of_abilities);
    abilities.for_each(|(index, own)| add_snapshots(&mut rules.abilities[index].captures, own, &all));
    rules.scoped.snapshots = all;
}

fn add_snapshots(captures: &mut Vec<Query>, own: &BTreeSet<ScopedSnapshot>, all: &[ScopedSnapshot]) {
    for position in own.iter().filter_map(|snapshot| all.binary_search(snapshot).ok()) {
        captures.extend(ScopedField::ALL.map(|field| Query::Scoped(position as u32, field)));
    }
    sort::ascending(captures);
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
        rules.effects.rows().iter().map(|effect| Needs::of_application(effect, rules)).collect();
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
    /// The source's scoped modifiers that they may meet.
    snapshots: BTreeSet<ScopedSnapshot>,
    /// Whether they use a native calculation.
    native: bool,
    /// Effects that are applied with the same source.
    applied: BTreeSet<EffectIx>,
}

impl Needs {
    fn of_application(effect: &Effect, rules: &RuleSet) -> Self {
        let mut needs = Self::of_keys(&effect.evaluated_keys(), effect, rules);
        for subject in [Subject::Duration, Subject::Period, Subject::Magnitude] {
            needs.add_scoped(subject, &effect.tags, rules);
        }
        effect.lets.iter().for_each(|named| needs.add_let(named, &effect.tags, rules));
        needs
    }

    fn size(&self) -> usize {
        self.queries.len() + self.snapshots.len() * ScopedField::ALL.len()
    }

    fn add_let(&mut self, named: &Let, tags: &[TagIx], rules: &RuleSet) {
        named.param.into_iter().for_each(|name| self.add_scoped(Subject::Let(name), tags, rules));
    }

    fn add_scoped(&mut self, subject: Subject, tags: &[TagIx], rules: &RuleSet) {
        if let Some(sets) = rules.scoped.modifiers(subject) {
            self.snapshots.insert(ScopedSnapshot { subject, tags: sets.deciding(rules, tags).to_vec() });
        }
    }

    /// Drops those that no modifier can match. Until an ability has added its tags, that is not known.
    fn drop_idle_snapshots(&mut self, rules: &RuleSet) {
        self.snapshots.retain(|snapshot| rules.scoped.can_change(rules, snapshot.subject, &snapshot.tags));
    }

    /// `inherited` are the tags of the effect whose action it is.
    fn add_hit(&mut self, action: &Action, inherited: &[TagIx], rules: &RuleSet) {
        match &action.kind {
            ActionKind::Heal { tags, is_raw: false, .. } => {
                self.add_scoped(Subject::Healing, &[tags, inherited].concat(), rules)
            }
            ActionKind::Damage { parts, tags, is_raw: false, .. } => {
                let mut add = |types: &[TagIx]| {
                    self.add_scoped(Subject::Damage, &[types, tags, inherited].concat(), rules)
                };
                for &(kind, _) in parts {
                    let Some(kind) = kind else {
                        add(&[rules.builtin.damage]);
                        continue;
                    };
                    for (last, via) in rules.funnel.outcomes(kind, limits::HIT_PARTS) {
                        let types = rules.funnel.earlier_types(via).chain([last]);
                        add(&types.map(|kind| rules.damage_types[kind].tag).collect::<Vec<_>>());
                    }
                }
            }
            _ => {}
        }
    }

    fn of_keys(keys: &[EvaluatedKey<'_>], effect: &Effect, rules: &RuleSet) -> Self {
        let mut needs = Self::default();
        for key in keys {
            if let Some(source) = key.source {
                needs.add_elements(&key.elements, source, &effect.tags, rules);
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
        if self.snapshots.len() <= limits::CAPTURES {
            self.snapshots.extend(other.snapshots.iter().take(limits::CAPTURES + 1).cloned());
        }
    }

    /// `source` is what the elements call the instance's source. In a trigger that is `applier`, and the holder is
    /// the source of the trigger's hits and of the effects that it applies.
    fn add_elements(&mut self, elements: &[Element<'_>], source: Who, tags: &[TagIx], rules: &RuleSet) {
        for &element in elements {
            match element {
                Element::Formula(formula) => self.add_formulas([formula], source),
                Element::Calculation(calculation) => self.add_calculation(calculation, source, rules),
                Element::DamageFunnel(Some(kind)) => {
                    for (last, _) in rules.funnel.outcomes(kind, limits::HIT_PARTS) {
                        let definition = &rules.damage_types[last];
                        self.add_formulas(definition.outgoing.iter().chain(&definition.mitigation), source);
                        for conversion in rules.funnel.conversions.iter().filter(|known| known.from == last) {
                            self.add_formulas([&conversion.share, &conversion.extra], source);
                        }
                    }
                }
                Element::DamageFunnel(None) => self.add_formulas(&rules.funnel.outgoing, source),
                Element::HealingFunnel => self.add_formulas(&rules.funnel.healing, source),
                Element::AppliedEffect(effect) => {
                    self.applied.extend((source == Who::Source).then_some(effect))
                }
                Element::Action(action) if source == Who::Source && action.from.is_none() => {
                    self.add_hit(action, tags, rules)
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
