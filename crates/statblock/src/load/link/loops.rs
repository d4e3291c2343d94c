//! Rules that would run for ever, or switch themselves on and off without end.

use std::collections::HashSet;

use crate::base::ids::{CrossAffectIx, EffectIx, Ix, TagIx};
use crate::load::graph::{Graph, spell};
use crate::load::report::Report;
use crate::load::tree::Node;
use crate::rules::{ActionKind, Effect, RuleSet};

pub(super) fn check(rules: &RuleSet, tree: &Node, report: &mut Report) {
    check_applications(rules, tree, report);
    let causes = Causes::new(rules);
    causes.check_cross_affects(tree, report);
    causes.check_settling(tree, report);
}

/// Every check in a transaction reads the state from before it, so nothing can stop such a circle.
fn check_applications(rules: &RuleSet, tree: &Node, report: &mut Report) {
    let mut applies = Graph::new(rules.effects.len());
    for (index, effect) in rules.effects.iter() {
        let is_certain =
            effect.requires.is_empty() && effect.blocked_by.is_empty() && effect.condition.is_none();
        if effect.duration.is_none() && is_certain {
            let node = tree.at("effects").at(&rules.names.effects[index]);
            if node.at("on_apply").items().iter().any(|action| action.incomplete) {
                continue;
            }
            let certain = effect.on_apply.iter().filter(|action| {
                action.condition.is_none() && action.chance.is_none() && action.link.is_none()
            });
            applies.add(
                index.get(),
                certain.filter_map(|action| match &action.kind {
                    ActionKind::Apply(entry) => Some(entry.effect.get()),
                    _ => None,
                }),
            );
        }
    }
    let name = |effect: usize| &rules.names.effects[EffectIx::new(effect)];
    for cycle in applies.cycles(&applies.components()) {
        let message =
            format!("effects apply each other for ever: {}", spell(cycle.iter().map(|&step| name(step))));
        let place = tree.at("effects").at(name(cycle[0])).at("on_apply").key;
        report.error(place, message, "end it with an `if` or a `chance`, or repeat with `period`");
    }
}

/// Something that is on or off for an entity.
#[derive(Clone, Copy)]
enum State {
    CrossAffect(CrossAffectIx),
    Effect(EffectIx),
    /// The entity has exactly this tag.
    Holds(TagIx),
    /// The entity has this tag or one below it.
    Answers(TagIx),
}

/// Which state switches which on.
struct Causes<'a> {
    rules: &'a RuleSet,
    states: Vec<State>,
    graph: Graph,
}

impl<'a> Causes<'a> {
    fn new(rules: &'a RuleSet) -> Self {
        let states: Vec<State> = (rules.cross_affects.indices().map(State::CrossAffect))
            .chain(rules.effects.indices().map(State::Effect))
            .chain(rules.tags.indices().map(State::Holds))
            .chain(rules.tags.indices().map(State::Answers))
            .collect();
        let mut causes = Self { rules, graph: Graph::new(states.len()), states };
        for (index, cross_affect) in rules.cross_affects.iter() {
            let this = State::CrossAffect(index);
            let hold = &cross_affect.hold;
            let when = if cross_affect.descendants { State::Answers } else { State::Holds };
            causes.add(when(cross_affect.when), this);
            hold.grants.iter().for_each(|&tag| causes.add(this, State::Holds(tag)));
            hold.effects.iter().for_each(|entry| causes.add(this, State::Effect(entry.effect)));
        }
        for (index, effect) in rules.effects.iter() {
            effect.grants.iter().for_each(|&tag| causes.add(State::Effect(index), State::Holds(tag)));
        }
        for (index, tag) in rules.tags.iter() {
            causes.add(State::Holds(index), State::Answers(index));
            tag.parent
                .into_iter()
                .for_each(|parent| causes.add(State::Answers(index), State::Answers(parent)));
        }
        causes
    }

    fn number(&self, state: State) -> usize {
        let first_effect = self.rules.cross_affects.len();
        let first_tag = first_effect + self.rules.effects.len();
        match state {
            State::CrossAffect(index) => index.get(),
            State::Effect(index) => first_effect + index.get(),
            State::Holds(index) => first_tag + index.get(),
            State::Answers(index) => first_tag + self.rules.tags.len() + index.get(),
        }
    }

    fn add(&mut self, cause: State, result: State) {
        self.graph.add(self.number(cause), [self.number(result)]);
    }

    fn spell(&self, path: &[usize]) -> String {
        let names = &self.rules.names;
        spell(path.iter().filter_map(|&step| match self.states[step] {
            State::CrossAffect(index) => Some(&names.cross_affects[index]),
            State::Effect(index) => Some(&names.effects[index]),
            State::Holds(index) => Some(&names.tags[index]),
            State::Answers(_) => None,
        }))
    }

    fn check_cross_affects(&self, tree: &Node, report: &mut Report) {
        for cycle in self.graph.cycles(&self.graph.components()) {
            // Every cycle has a cross-affect, and those are numbered first.
            let name = &self.rules.names.cross_affects[CrossAffectIx::new(cycle[0])];
            let message = format!("cross-affects keep each other on: {}", self.spell(&cycle));
            let help = "once on, they could never end; grant a different tag in one of them";
            report.error(tree.at("cross_affects").at(name).at("when").place, message, help);
        }
    }

    /// Finds the effects that switch on what switches them off.
    fn check_settling(&self, tree: &Node, report: &mut Report) {
        let rules = self.rules;
        let held = held_effects(rules);
        let switches = |index: EffectIx| {
            let effect = &rules.effects[index];
            let is_held = held.contains(&index);
            let blocked = effect.blocked_by.iter().map(|&tag| State::Answers(tag));
            let immune = effect.immunities.iter().map(|&tag| State::Holds(tag));
            let suspended = effect.suspended_by.iter().map(|&tag| State::Answers(tag));
            suspended.chain(blocked.chain(immune).filter(move |_| is_held)).map(|state| self.number(state))
        };
        // Only an effect on a circle with its switch needs a search of its own.
        let mut both_ways = self.graph.clone();
        for index in rules.effects.indices() {
            switches(index).for_each(|switch| both_ways.add(switch, [self.number(State::Effect(index))]));
        }
        let component = both_ways.components().of;
        for index in rules.effects.indices() {
            let this = self.number(State::Effect(index));
            let goals: Vec<usize> =
                switches(index).filter(|&switch| component[switch] == component[this]).collect();
            if goals.is_empty() || report.is_full() {
                continue;
            }
            let may_pass = |step: usize| {
                component[step] == component[this]
                    && !matches!(self.states[step], State::Effect(other) if is_conditional(&rules.effects[other]))
            };
            if let Some(path) = self.graph.path(this, |step| goals.contains(&step), may_pass) {
                let name = &rules.names.effects[index];
                let message =
                    format!("`{name}` switches itself off, so it never settles: {}", self.spell(&path));
                let help = "do not grant what suspends it or, if it is held, blocks it or gives immunity";
                report.error(tree.at("effects").at(name).key, message, help);
            }
        }
    }
}

fn is_conditional(effect: &Effect) -> bool {
    [&effect.suspended_by, &effect.active_while, &effect.requires, &effect.blocked_by]
        .iter()
        .any(|tags| !tags.is_empty())
}

fn held_effects(rules: &RuleSet) -> HashSet<EffectIx> {
    let holds = (rules.kits.rows().iter().map(|kit| &kit.hold))
        .chain(rules.areas.rows().iter().map(|area| &area.hold))
        .chain(rules.cross_affects.rows().iter().map(|cross_affect| &cross_affect.hold))
        .chain(rules.items.rows())
        .chain(rules.surfaces.rows())
        .chain(rules.abilities.rows().iter().flat_map(|ability| [&ability.user_hold, &ability.target_hold]))
        .chain([&rules.innate]);
    holds.flat_map(|hold| &hold.effects).map(|entry| entry.effect).collect()
}
