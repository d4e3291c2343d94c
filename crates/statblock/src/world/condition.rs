//! The condition of a line in a scenario's priority list. It is for the project's other crates alone.

use std::cell::RefCell;

use super::{Bindings, EvaluationError, World};
use crate::base::handle::{Entity, EntityRef};
use crate::base::number;
use crate::formula::{self, Console, Env, Formula, Problem, Query, Scope, Var, Who, Whose, Words};
use crate::state::Slot;

const TARGET: &str = "target";

/// A formula over named entities, `target` and `time`. Unlike [`World::evaluate`] it is compiled once, since a simulated
/// fight tests it hundreds of times.
#[derive(Clone, Debug)]
pub struct Condition {
    formula: Formula,
    /// By their position in [`Who::Named`]. `None` is the target.
    parties: Vec<Option<Entity>>,
    /// The fingerprint of the rules whose indices the formula holds.
    rules: u64,
}

impl Condition {
    /// An entity that is named `target` hides that word.
    pub fn new(world: &World, text: &str, bindings: &dyn Bindings) -> Result<Self, EvaluationError> {
        let names = PartyNames { bindings, parties: RefCell::default() };
        let words = Words { named: &[("time", Var::Local(0))], ..Words::default() };
        let scope = Scope { words, ..Scope::of(Whose::Console(&names)) };
        let first = |problems: Vec<Problem>| {
            problems
                .into_iter()
                .next()
                .unwrap_or_else(|| Problem::new(0..text.len(), "this formula does not compile"))
        };
        let formula = formula::compile(&formula::parse(text)?, world.rules.compiled().vocabulary(), scope)
            .map_err(first)?;
        Ok(Self { formula, parties: names.parties.into_inner(), rules: world.rules.fingerprint() })
    }

    /// The entities that it names.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.parties.iter().flatten().copied()
    }

    /// `None` if the result is not finite, or the world has other rules.
    pub fn holds(&self, world: &World, target: Entity, seconds: f64) -> Option<bool> {
        if world.rules.fingerprint() != self.rules {
            return None;
        }
        let value = self.formula.evaluate(&mut Test { world, parties: &self.parties, target, seconds });
        value.is_finite().then(|| !number::equal(value, 0.0))
    }
}

/// Gives each party a position as the compiler meets it.
struct PartyNames<'a> {
    bindings: &'a dyn Bindings,
    parties: RefCell<Vec<Option<Entity>>>,
}

impl Console for PartyNames<'_> {
    fn position(&self, name: &str) -> Option<usize> {
        let party = self.bindings.entity(name);
        if party.is_none() && name != TARGET {
            return None;
        }
        let mut parties = self.parties.borrow_mut();
        if !parties.contains(&party) {
            parties.push(party);
        }
        parties.iter().position(|known| *known == party)
    }

    fn entities(&self) -> Vec<&str> {
        [vec![TARGET], self.bindings.names()].concat()
    }

    /// A console answers these as it compiles, so they would never change.
    fn query(&self, _: usize, query: &str, arguments: &[&str]) -> Option<Result<f64, String>> {
        let is_fixed = matches!(query, "count" | "score" | "var") && !arguments.is_empty();
        is_fixed.then(|| Err(format!("a condition cannot ask `{query}`; only `expect` and `print` can")))
    }
}

struct Test<'a> {
    world: &'a World,
    parties: &'a [Option<Entity>],
    target: Entity,
    seconds: f64,
}

impl Test<'_> {
    fn entity(&self, who: Who) -> Option<Entity> {
        let Who::Named(position) = who else { return None };
        Some(self.parties[usize::from(position)].unwrap_or(self.target))
    }

    fn slot(&self, who: Who) -> Option<Slot> {
        self.world.reader().slot(self.entity(who)?).ok()
    }
}

impl Env for Test<'_> {
    fn read(&self, who: Who, query: Query) -> f64 {
        self.world.reader().answer(self.slot(who), query)
    }

    fn read_by(&self, who: Who, query: Query, by: Who) -> f64 {
        let by = self.entity(by).map_or(EntityRef::NONE, |entity| entity.reference());
        self.world.reader().answer_by(self.slot(who), query, Some(by))
    }

    fn is_same(&self, one: Who, other: Who) -> bool {
        self.entity(one) == self.entity(other)
    }

    fn var(&self, _: Var) -> f64 {
        self.seconds
    }
}
