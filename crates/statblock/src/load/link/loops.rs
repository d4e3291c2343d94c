//! Rules that would run for ever, or switch themselves on and off without end.

use std::collections::BTreeSet;

use crate::base::ids::{CrossAffectIx, EffectIx, Ix, TagIx};
use crate::load::graph::{Graph, spell};
use crate::load::report::Report;
use crate::load::tree::Node;
use crate::rules::{ActionKind, Book, Effect};

pub(super) fn check(book: &Book, rules: &Node, report: &mut Report) {
    check_applications(book, rules, report);
    let causes = Causes::new(book);
    causes.check_cross_affects(rules, report);
    causes.check_settling(rules, report);
}

/// Every check in a transaction reads the state from before it, so nothing can stop such a circle.
fn check_applications(book: &Book, rules: &Node, report: &mut Report) {
    let mut applies = Graph::new(book.effects.len());
    for (index, effect) in book.effects.iter() {
        let is_certain =
            effect.requires.is_empty() && effect.blocked_by.is_empty() && effect.condition.is_none();
        if effect.duration.is_none() && is_certain {
            let node = rules.at("effects").at(&book.names.effects[index]);
            if node.at("on_apply").items().iter().any(|action| action.incomplete) {
                continue;
            }
            let certain =
                effect.on_apply.iter().filter(|action| action.condition.is_none() && action.chance.is_none());
            applies.add(
                index.get(),
                certain.filter_map(|action| match &action.kind {
                    ActionKind::Apply(entry) => Some(entry.effect.get()),
                    _ => None,
                }),
            );
        }
    }
    let name = |effect: usize| &book.names.effects[EffectIx::new(effect)];
    for cycle in applies.cycles(&applies.components()) {
        let message =
            format!("effects apply each other for ever: {}", spell(cycle.iter().map(|&step| name(step))));
        let place = rules.at("effects").at(name(cycle[0])).at("on_apply").key;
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
    /// It has this tag or one below.
    Answers(TagIx),
}

/// Which state switches which on.
struct Causes<'a> {
    book: &'a Book,
    states: Vec<State>,
    graph: Graph,
}

impl<'a> Causes<'a> {
    fn new(book: &'a Book) -> Self {
        let states: Vec<State> = (book.cross_affects.indices().map(State::CrossAffect))
            .chain(book.effects.indices().map(State::Effect))
            .chain(book.tags.indices().map(State::Holds))
            .chain(book.tags.indices().map(State::Answers))
            .collect();
        let mut causes = Self { book, graph: Graph::new(states.len()), states };
        for (index, cross_affect) in book.cross_affects.iter() {
            let (this, hold) = (State::CrossAffect(index), &cross_affect.hold);
            let when = if cross_affect.descendants { State::Answers } else { State::Holds };
            causes.add(when(cross_affect.when), this);
            hold.grants.iter().for_each(|&tag| causes.add(this, State::Holds(tag)));
            hold.effects.iter().for_each(|entry| causes.add(this, State::Effect(entry.effect)));
        }
        for (index, effect) in book.effects.iter() {
            effect.grants.iter().for_each(|&tag| causes.add(State::Effect(index), State::Holds(tag)));
        }
        for (index, tag) in book.tags.iter() {
            causes.add(State::Holds(index), State::Answers(index));
            tag.parent
                .into_iter()
                .for_each(|parent| causes.add(State::Answers(index), State::Answers(parent)));
        }
        causes
    }

    fn number(&self, state: State) -> usize {
        let first_effect = self.book.cross_affects.len();
        let first_tag = first_effect + self.book.effects.len();
        match state {
            State::CrossAffect(index) => index.get(),
            State::Effect(index) => first_effect + index.get(),
            State::Holds(index) => first_tag + index.get(),
            State::Answers(index) => first_tag + self.book.tags.len() + index.get(),
        }
    }

    fn add(&mut self, cause: State, result: State) {
        self.graph.add(self.number(cause), [self.number(result)]);
    }

    fn spell(&self, path: &[usize]) -> String {
        let names = &self.book.names;
        spell(path.iter().filter_map(|&step| match self.states[step] {
            State::CrossAffect(index) => Some(&names.cross_affects[index]),
            State::Effect(index) => Some(&names.effects[index]),
            State::Holds(index) => Some(&names.tags[index]),
            State::Answers(_) => None,
        }))
    }

    fn check_cross_affects(&self, rules: &Node, report: &mut Report) {
        for cycle in self.graph.cycles(&self.graph.components()) {
            // Every cycle has a cross-affect, and those are numbered first.
            let name = &self.book.names.cross_affects[CrossAffectIx::new(cycle[0])];
            let message = format!("cross-affects keep each other on: {}", self.spell(&cycle));
            let help = "once on, they could never end; grant a different tag in one of them";
            report.error(rules.at("cross_affects").at(name).at("when").place, message, help);
        }
    }

    /// Finds the effects that switch on what switches them off.
    fn check_settling(&self, rules: &Node, report: &mut Report) {
        let book = self.book;
        let held = held_effects(book);
        let switches = |index: EffectIx| {
            let (effect, is_held) = (&book.effects[index], held.contains(&index));
            let blocked = effect.blocked_by.iter().map(|&tag| State::Answers(tag));
            let immune = effect.immunities.iter().map(|&tag| State::Holds(tag));
            let suspended = effect.suspended_by.iter().map(|&tag| State::Answers(tag));
            suspended.chain(blocked.chain(immune).filter(move |_| is_held)).map(|state| self.number(state))
        };
        // Only an effect on a circle with its switch needs a search of its own.
        let mut both_ways = self.graph.clone();
        for index in book.effects.indices() {
            switches(index).for_each(|switch| both_ways.add(switch, [self.number(State::Effect(index))]));
        }
        let component = both_ways.components().of;
        for index in book.effects.indices() {
            let this = self.number(State::Effect(index));
            let goals: Vec<usize> =
                switches(index).filter(|&switch| component[switch] == component[this]).collect();
            if goals.is_empty() || report.is_full() {
                continue;
            }
            let may_pass = |step: usize| {
                component[step] == component[this]
                    && !matches!(self.states[step], State::Effect(other) if is_conditional(&book.effects[other]))
            };
            if let Some(path) = self.graph.path(this, |step| goals.contains(&step), may_pass) {
                let name = &book.names.effects[index];
                let message =
                    format!("`{name}` switches itself off, so it never settles: {}", self.spell(&path));
                let help = "do not grant what suspends it or, if it is held, blocks it or gives immunity";
                report.error(rules.at("effects").at(name).key, message, help);
            }
        }
    }
}

fn is_conditional(effect: &Effect) -> bool {
    [&effect.suspended_by, &effect.active_while, &effect.requires, &effect.blocked_by]
        .iter()
        .any(|tags| !tags.is_empty())
}

fn held_effects(book: &Book) -> BTreeSet<EffectIx> {
    let holds = (book.kits.rows().iter().map(|kit| &kit.hold))
        .chain(book.areas.rows().iter().map(|area| &area.hold))
        .chain(book.cross_affects.rows().iter().map(|cross_affect| &cross_affect.hold))
        .chain(book.items.rows())
        .chain(book.surfaces.rows())
        .chain(book.abilities.rows().iter().flat_map(|ability| [&ability.user_hold, &ability.target_hold]))
        .chain([&book.innate]);
    holds.flat_map(|hold| &hold.effects).map(|entry| entry.effect).collect()
}
