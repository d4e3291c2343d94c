//! The `force` line.

use statblock::ForcedDice;

use crate::failure::Problem;
use crate::number;
use crate::statement::Call;

/// The largest roll that a line can name. The ends of an `i32` stand for `low` and `high`.
const MOST: f64 = 1e9;

/// `dice` with the change that the line makes.
pub(crate) fn apply(call: &Call<'_>, mut dice: ForcedDice) -> Result<ForcedDice, Problem> {
    let (kind, value) = (&call.arguments[0], &call.arguments[1]);
    let wrong = |choices: &str| {
        let problem = value.problem(format!("`{}` cannot be forced to `{}`", kind.text, value.text));
        problem.help(format!("write {choices}, or `off`"))
    };
    match (kind.text, value.text, number::parse(value.text)) {
        ("chance", "off", _) => dice.chance = None,
        ("chance", "yes" | "no", _) => dice.chance = Some(value.text == "yes"),
        ("chance", ..) => return Err(wrong("`yes`, `no`")),
        ("roll", "off", _) => dice.roll = None,
        ("roll", "low", _) => dice.roll = Some(i32::MIN),
        ("roll", "high", _) => dice.roll = Some(i32::MAX),
        ("roll", _, Some(roll)) if roll.fract() == 0.0 && roll.abs() <= MOST => dice.roll = Some(roll as i32),
        ("roll", ..) => return Err(wrong("`low`, `high`, a whole number from -1e9 to 1e9")),
        ("random", "off", _) => dice.random = None,
        ("random", "low", _) => dice.random = Some(0.0),
        ("random", "high", _) => dice.random = Some(1.0),
        ("random", _, Some(random)) if (0.0..1.0).contains(&random) => dice.random = Some(random),
        ("random", ..) => return Err(wrong("`low`, `high`, a number from 0 to below 1")),
        (other, ..) => {
            return Err(kind
                .problem(format!("`{other}` cannot be forced"))
                .help("write `chance`, `roll` or `random`"));
        }
    }
    Ok(dice)
}
