//! The `priority` line, which only a simulation acts on.

use std::ops::Range;
use std::sync::Arc;

use statblock::{AbilityId, Condition, Entity, World};

use crate::command;
use crate::failure::{Failure, Problem};
use crate::line::{Line, Word};
use crate::query::{self, Inspector};
use crate::roster::Roster;
use crate::statement::Call;

/// In one entity's list.
const MOST_LINES: usize = 100;

/// A line of an entity's priority list. A `reload` leaves it under the rules that it was written for.
#[derive(Clone, Debug)]
pub struct Priority {
    /// Whose list it is in.
    pub entity: Entity,
    /// What it uses.
    pub ability: AbilityId,
    /// What must hold, beyond the ability being usable.
    pub condition: Option<Arc<Condition>>,
    /// Where it is written.
    pub line: Line,
    /// The bytes of the condition; empty without one.
    formula: Range<usize>,
}

impl Priority {
    /// The condition as it is written; empty without one.
    pub fn formula(&self) -> &str {
        &self.line.text[self.formula.clone()]
    }

    /// A failure that points at the condition.
    pub fn blame(&self, message: &str, help: &str) -> Failure {
        Problem::new(self.formula.clone(), message).help(help).on(&self.line)
    }
}

/// Adds the line to the end of its entity's list.
pub(crate) fn add(line: &Line, call: &Call<'_>, world: &World, roster: &mut Roster) -> Result<(), Problem> {
    let (name, formula) = (&call.arguments[0], call.formula());
    let (entity, ability) = (roster.entity(name)?, command::ability(call, world, roster)?);
    if !world.contains(entity) {
        return Err(name.problem(format!("`{}` has despawned", name.text)).help("spawn it again first"));
    }
    if roster.priorities.iter().filter(|known| known.entity == entity).count() == MOST_LINES {
        let problem =
            name.problem(format!("the priority list of `{}` has more than {MOST_LINES} lines", name.text));
        return Err(problem.help("join the conditions of neighbouring lines with `or`"));
    }
    let compile = |formula: &Word<'_>| {
        let condition = Condition::new(world, formula.text, &Inspector { world, roster });
        condition.map(Arc::new).map_err(|error| query::mistake(formula, &error))
    };
    let condition = formula.map(compile).transpose()?;
    let formula = formula.map(|word| word.span.clone()).unwrap_or_default();
    roster.priorities.push(Priority { entity, ability, condition, line: line.clone(), formula });
    Ok(())
}
