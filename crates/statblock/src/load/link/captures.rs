//! What an instance must remember of its source, because it asks after the application.

use std::collections::BTreeSet;

use crate::base::ids::{CalculationIx, EffectIx, Ix};
use crate::base::limits;
use crate::formula::{Formula, Query, Var, Who};
use crate::load::graph::Graph;
use crate::load::report::Report;
use crate::load::tree::Node;
use crate::rules::{Action, ActionKind, Book, Effect, Method, Modifier};

pub(super) fn link(book: &mut Book, rules: &Node, report: &mut Report) {
    let asked = everything_asked(book);
    let mut is_reported = false;
    let mut finish = |needs: Needs, section: &str, name: &str| {
        let needs = needs.with_applied(|effect| &asked.needs[asked.component[effect.get()]]);
        if needs.queries.len() > limits::CAPTURES && !std::mem::replace(&mut is_reported, true) {
            let message = format!("`{name}` would keep more than {} values of its source", limits::CAPTURES);
            report.error(rules.at(section).at(name).key, message, "sum them up in a derived attribute");
        }
        (needs.queries.into_iter().collect(), needs.native)
    };
    // Origin and hit data also reach a native calculation by way of a trigger, whoever's that is.
    let triggers_use_native = book.effects.rows().iter().any(|effect| {
        let mut needs = Needs::default();
        effect.triggers.iter().for_each(|trigger| needs.actions(&trigger.actions, Who::Source, book));
        needs.with_applied(|effect| &asked.needs[asked.component[effect.get()]]).native
    });
    for index in book.effects.indices() {
        let name = &book.names.effects[index];
        let (mut captures, native): (Vec<_>, _) =
            finish(Needs::later(&book.effects[index], book), "effects", name);
        let effect = &mut book.effects[index];
        let limit = effect.stacking.limit.iter().filter(|_| effect.rereads_limit());
        let reads = limit.flat_map(|limit| &limit.reads).filter(|(who, _)| *who == Who::Source);
        effect.limit_captures =
            reads.map(|&(_, query)| query).filter(|query| !captures.contains(query)).collect();
        captures.extend(&effect.limit_captures);
        captures.sort_unstable();
        let acts = !effect.triggers.is_empty()
            || [&effect.on_apply, &effect.on_pulse, &effect.on_expire]
                .iter()
                .any(|actions| !actions.is_empty());
        (effect.captures, effect.uses_native) = (captures, native || (acts && triggers_use_native));
    }
    for index in book.abilities.indices() {
        let mut needs = Needs::default();
        needs.actions(&book.abilities[index].on_hit, Who::Source, book);
        book.abilities[index].captures = finish(needs, "abilities", &book.names.abilities[index]).0;
    }
}

/// All that applying an effect asks of its source, at once or later, through whatever it applies in turn.
/// Effects that apply each other ask the same, so they share an entry.
struct Asked {
    component: Vec<usize>,
    needs: Vec<Needs>,
}

fn everything_asked(book: &Book) -> Asked {
    let own: Vec<Needs> = book.effects.rows().iter().map(|effect| Needs::ever(effect, book)).collect();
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

#[derive(Default)]
struct Needs {
    queries: BTreeSet<Query>,
    native: bool,
    /// Effects that are applied with the same source.
    applied: BTreeSet<EffectIx>,
}

impl Needs {
    /// What an effect asks after it has been applied.
    fn later(effect: &Effect, book: &Book) -> Self {
        let mut needs = Self::default();
        for actions in [&effect.on_apply, &effect.on_pulse, &effect.on_expire] {
            needs.actions(actions, Who::Source, book);
        }
        needs.formulas(effect.live.then_some(&effect.magnitude), Who::Source);
        let again =
            effect.modifiers.iter().filter(|modifier| modifier.live || modifier.value.names(Var::Stacks));
        again.for_each(|modifier| needs.modifier(modifier, book));
        for trigger in &effect.triggers {
            needs.formulas(
                [&trigger.condition, &trigger.chance, &trigger.cooldown].into_iter().flatten(),
                Who::Applier,
            );
            needs.actions(&trigger.actions, Who::Applier, book);
        }
        needs
    }

    /// What an effect asks at any time.
    fn ever(effect: &Effect, book: &Book) -> Self {
        let mut needs = Self::later(effect, book);
        let stacking = &effect.stacking;
        let optional = [
            &effect.duration,
            &effect.period,
            &effect.condition,
            &stacking.limit,
            &stacking.carry_over,
            &stacking.max_duration,
        ];
        let shield = effect.absorb.as_ref().map(|absorb| &absorb.amount);
        needs.formulas(optional.into_iter().flatten().chain(shield).chain([&effect.magnitude]), Who::Source);
        effect.modifiers.iter().for_each(|modifier| needs.modifier(modifier, book));
        needs.actions(&stacking.on_overflow, Who::Source, book);
        needs
    }

    fn with_applied<'a>(mut self, asked_by: impl Fn(EffectIx) -> &'a Needs) -> Self {
        for effect in std::mem::take(&mut self.applied) {
            self.absorb(asked_by(effect));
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

    fn formulas<'a>(&mut self, formulas: impl IntoIterator<Item = &'a Formula>, source: Who) {
        let reads = formulas.into_iter().flat_map(|formula| &formula.reads);
        self.queries.extend(reads.filter(|(who, _)| *who == source).map(|&(_, query)| query));
    }

    fn modifier(&mut self, modifier: &Modifier, book: &Book) {
        self.formulas([&modifier.value], Who::Source);
        self.calculation(modifier.calculation, Who::Source, book);
    }

    fn calculation(&mut self, calculation: Option<CalculationIx>, source: Who, book: &Book) {
        let Some(calculation) = calculation.map(|index| &book.calculations[index]) else { return };
        self.formulas(calculation.formulas(), source);
        if let Method::Native { captures } = &calculation.method {
            self.native = true;
            self.queries.extend(captures.iter().filter(|_| source == Who::Source));
        }
    }

    /// `source` is what these actions call the instance's source. In a trigger that is `applier`, and
    /// `source` is the holder, there and in whatever the trigger sets off.
    fn actions(&mut self, actions: &[Action], source: Who, book: &Book) {
        for action in actions {
            self.formulas([&action.condition, &action.chance].into_iter().flatten(), source);
            self.calculation(action.calculation, source, book);
            match &action.kind {
                ActionKind::Damage { amount, kind, params, .. } => {
                    let funnel = match kind.map(|kind| &book.damage_types[kind]) {
                        Some(kind) => [kind.outgoing.as_ref(), kind.mitigation.as_ref()],
                        None => [book.funnel.outgoing.as_ref(), None],
                    };
                    self.formulas(values(params).chain([amount]).chain(funnel.into_iter().flatten()), source);
                }
                ActionKind::Heal { amount, params, .. } => {
                    self.formulas(values(params).chain([amount]).chain(&book.funnel.healing), source);
                }
                ActionKind::Apply(entry) => {
                    let given = [&entry.magnitude, &entry.duration, &entry.stacks].into_iter().flatten();
                    self.formulas(values(&entry.params).chain(given), source);
                    self.applied.extend((source == Who::Source).then_some(entry.effect));
                }
                ActionKind::Vital { amount, .. }
                | ActionKind::Base { amount, .. }
                | ActionKind::Cooldown { add: amount, .. }
                | ActionKind::Stacks(amount) => self.formulas([amount], source),
                ActionKind::Remove { stacks: amount, .. }
                | ActionKind::Cleanse { count: amount, .. }
                | ActionKind::Emit { magnitude: amount, .. } => self.formulas(amount, source),
                ActionKind::Then(actions) => self.actions(actions, source, book),
                ActionKind::Tag(_) | ActionKind::Untag(_) => {}
            }
        }
    }
}

fn values<K>(params: &[(K, Formula)]) -> impl Iterator<Item = &Formula> {
    params.iter().map(|(_, value)| value)
}
