//! What an editor waits for after a keystroke in a large project.

use std::fmt::Write;
use std::path::Path;

use statblock::{Layer, Rules, Severity};
use statblock_editor::Project;

use crate::workload::{Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "editor",
    summary: "Completion and diagnostics after a keystroke; entities are effects, with two abilities to five",
    unit: "ms",
    entities: 5_000,
    rounds: Rounds::TIMED,
    sides: &[
        Side::new::<Typing<NAME>>("name"),
        Side::new::<Typing<FORMULA>>("formula"),
        Side::new::<Typing<CELL>>("cell"),
        Side::new::<Typing<DIAGNOSTICS>>("diagnostics"),
        Side::new::<Typing<LOAD>>("load"),
    ],
};

const NAME: u8 = 0;
const FORMULA: u8 = 1;
const DIAGNOSTICS: u8 = 2;
const LOAD: u8 = 3;
const CELL: u8 = 4;

const RULES: &str = "rules.toml";
const SHEET: &str = "spells.csv";
const IDLE_KEY: &str = "ignored";
const NANOS_PER_MILLI: f64 = 1e6;

struct Typing<const QUESTION: u8> {
    project: Project,
    /// The open file on each side of the line that is being typed.
    halves: [String; 2],
    keystrokes: usize,
    /// The first candidate, or the warning about the new line.
    answers: Vec<String>,
}

fn effect(number: usize) -> String {
    format!(
        r#"
[effects.Effect{number}]
name = "Effect {number}"
status = "Status.Group{group}.Effect{number}"
duration = "4 + source.Power / 100"
modifiers = [{{ attribute = "Armour", add = "magnitude * stacks" }}]
period = 1
on_pulse = [{{ damage = "2 + 0.1 * source.Power", type = "Fire", if = "target.fraction('Health') > 0.1" }}]
"#,
        group = number % 50
    )
}

fn ability(number: usize, effects: usize) -> String {
    let applied = (0..3).map(|next| format!(r#"{{ apply = "Effect{}" }}"#, (3 * number + next) % effects));
    format!(
        r#"
[abilities.Ability{number}]
target = "required"
cooldown = [9, 8, 7]
costs = {{ Mana = [40, 50, 60] }}
let = {{ base = [25, 55, 85], hit = "base + 0.6 * source.Power" }}
tooltip = "Deals {{hit}} damage every {{cooldown}} s"
do = [{{ damage = "hit", type = "Fire" }}, {}]
"#,
        applied.collect::<Vec<_>>().join(", ")
    )
}

fn row(number: usize) -> String {
    format!("Ability{number},Ability {number},9/8/7,40/50/60,25/55/85,0.6,1,Effect{number}\n")
}

impl<const QUESTION: u8> Trial for Typing<QUESTION> {
    fn prepare(effects: usize) -> Result<Self> {
        let head = "attributes = { Power = 10, Armour = 0 }\nvitals = { Health = 100, Mana = 100 }\ndamage.types.Fire = {}\n";
        let mut halves = [head.to_owned(), String::new()];
        (0..effects).for_each(|number| halves[2 * number / effects] += &effect(number));
        let abilities = effects * 2 / 5;
        if QUESTION != CELL {
            (0..abilities).for_each(|number| halves[1] += &ability(number, effects));
        }
        let mut project = Project::default();
        project.set_text(Path::new(RULES), halves.concat());
        project
            .set_text(Path::new("a.scenario"), format!("use \"{RULES}\"\nspawn hero\napply hero Effect0\n"));
        if QUESTION == CELL {
            halves = [
                "Ability,Name,Cooldown,costs.Mana,let.base,let.ratio,Active,Effects\n".to_owned(),
                String::new(),
            ];
            (0..abilities).for_each(|number| halves[2 * number / abilities] += &row(number));
            project.set_text(Path::new(SHEET), halves.concat());
        }
        Ok(Self { project, halves, keystrokes: 0, answers: Vec::new() })
    }

    fn round(&mut self) -> Result<f64> {
        self.keystrokes += 1;
        let mut text = self.halves[0].clone();
        // The count makes each round's text new.
        let (file, ending) = if QUESTION == CELL {
            write!(text, "New,,{},,,,,", self.keystrokes)?;
            (SHEET, "\n")
        } else {
            write!(text, "\n[abilities.New]\ncooldown = {}\n", self.keystrokes)?;
            (RULES, "\" }]\n")
        };
        text += match QUESTION {
            CELL => "E",
            NAME => "do = [{ apply = \"E",
            FORMULA => "do = [{ heal = \"source.Po",
            // Rules that load take longer to check, as they are also reviewed.
            _ => "grants = [\"State.Busy\"]\ndo = [{ apply = \"Effect0",
        };
        let cursor = text.len();
        text.extend([ending, &self.halves[1]]);
        let nanos = time_per(1, || {
            let answer = if QUESTION == LOAD {
                let (rules, diagnostics) = Rules::review([Layer::new().file(RULES, &text)], []);
                let idle = diagnostics.iter().find(|found| found.code() == Some(IDLE_KEY));
                rules.and(idle).map(|warning| warning.message().to_owned())
            } else if QUESTION == DIAGNOSTICS {
                self.project.set_text(Path::new(RULES), text);
                let mut problems = self.project.problems().into_iter();
                problems
                    .find(|problem| {
                        problem.severity == Severity::Error || problem.code.as_deref() == Some(IDLE_KEY)
                    })
                    .map(|found| found.message)
            } else {
                self.project.set_text(Path::new(file), text);
                self.project
                    .complete(Path::new(file), cursor)
                    .candidates
                    .into_iter()
                    .next()
                    .map(|found| found.text)
            };
            self.answers.extend(answer);
            Ok(())
        })?;
        Ok(nanos / NANOS_PER_MILLI)
    }

    fn check(&self) -> Result<()> {
        let expected = match QUESTION {
            NAME | CELL => "Effect0",
            FORMULA => "Power",
            _ => "`grants` does nothing without `active`",
        };
        check::count(
            "right answers",
            self.answers.iter().filter(|answer| *answer == expected).count(),
            self.keystrokes,
        )
    }
}
