//! A second opinion: the library and a naive model of the rules play the same random games, and after every step
//! their results, their events and all that a host can read must agree.
//!
//! `STATBLOCK_SEEDS` rulesets from `STATBLOCK_FIRST_SEED` on are played, `STATBLOCK_GAMES` times each.
//!
//! **Compared loosely**
//! - Numbers agree to 1e-7, or that share of their size, and an `attribute_changed` or `vital_changed` that moves
//!   less is passed over. Times agree to the nanosecond.
//! - Events of one instant keep their order only within a strand: see `game::strands`.
//! - A refusal is compared by its kind and its place in a batch; a failure's place and reason are not.
//! - Of several `Immune.` tags, an event may name any. `cue_stopped` may name any source and magnitude unless
//!   there is just one fixed candidate.
//!
//! **Left open.** A game ends early, and is counted, when the model finds that its rules run away; or when the two
//! differ in a step whose outcome the manual leaves open: effects switch each other in a circle, a despawned source
//! applies a live effect, or a cross-affect has read a pool that a new kit was still fitting.
//! Only a small share may end so. Nothing excuses a breach of `invariants`.
//!
//! **Left out**, for tests of their own: loading and layers, saves, reloads, replication, bulk effects, previews,
//! explanations, queues, limits other than nesting, attributes and maxima that are not finite, and formulas in
//! `limit`, `carry_over`, `charges` and gates.

mod coverage;
mod fact;
mod formulas;
mod game;
mod invariants;
mod naive;
mod player;
mod real;

#[path = "../world/generate"]
#[allow(dead_code, reason = "shared with the tests of the world")]
mod generate {
    mod rng;
    mod ruleset;

    pub use self::rng::Rng;
    pub use self::ruleset::{Style, ruleset};
}

use std::ops::Range;

use game::Tally;
use generate::Style;

/// Enough for all that `coverage` lists to come up.
const DEFAULT_SEEDS: u64 = 60;

/// What the generated rules lack.
const MORE_RULES: &str = r#"
[effects.Pile]
duration = 5
stacking = "count"
modifiers = [{ attribute = "Armour", increase = 0.1 }]

[effects.Ledger]
duration = 20
stacking = "refresh"
triggers = [
    { on = "damaged", do = [{ emit = "Note", magnitude = "event.requested + 2 * event.after_mitigation + 3 * event.overkill + event.params.pierce" }] },
    { on = "healed", do = [{ emit = "Note", magnitude = "event.overkill + event.has('Kind') + other.max('Mana')" }] },
    { on = "activated", if = "event.has('Skill.Spell')", do = [{ apply = "Echo" }] },
    { on = "Event", chance = "target.fraction('Health')", do = [{ emit = "Note", magnitude = "event.magnitude" }] },
]
"#;

/// A pool whose empty tag switches its own regeneration, so that the library has to cut a loop off.
const LOOPING_POOL: &str = r#"
[attributes.Lungs]
base = 4

[vitals.Wind]
max = "20 + Lungs / 10"
regen = "Lungs"
depleted_tag = "Winded"

[effects.Dash]
duration = 6
suspended_by = ["Winded"]
modifiers = [{ attribute = "Lungs", add = -30 }]
"#;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

fn seeds() -> Range<u64> {
    let first = setting("STATBLOCK_FIRST_SEED", 0);
    first..first + setting("STATBLOCK_SEEDS", DEFAULT_SEEDS)
}

#[test]
fn games_go_as_in_the_model() {
    let (mut tally, mut differences) = (Tally::default(), 0);
    for seed in seeds() {
        let text = generate::ruleset(seed, if seed % 16 == 15 { Style::Passive } else { Style::Modelled }).0
            + MORE_RULES
            + if seed % 16 == 7 { LOOPING_POOL } else { "" };
        let (rules, naive) = (statblock::Rules::from_toml(&text).unwrap(), naive::rules::Rules::parse(&text));
        for game in 0..setting("STATBLOCK_GAMES", 3) {
            if let Err(difference) = game::play(&naive, &rules, seed << 16 | game, &mut tally) {
                let path = format!("{}/model-{seed}.toml", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&path, &text).unwrap();
                println!("== seed {seed}, game {game}, {difference}-- rules: {path}");
                differences += 1;
            }
        }
    }
    let Tally { games, commands, events, ref left_open, .. } = tally;
    println!("{games} games, {commands} commands, {events} events; left open: {left_open:?}");
    assert_eq!(differences, 0, "games differ");
    if games as u64 >= DEFAULT_SEEDS {
        assert_eq!(coverage::missing(&tally), [""; 0], "some things never came up");
        assert!(left_open.values().sum::<usize>() * 8 <= games, "too many games were left open");
    }
}
