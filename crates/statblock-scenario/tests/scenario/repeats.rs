//! `repeat` and `force`, where they go wrong. `tests/cases/scenarios.md` has what they do.

use statblock::{Checks, ForcedDice, Recording, Rules, World};
use statblock_scenario::{Console, Disk, Line};

use crate::cap::cap;
use crate::{assert_passes, failures};

const START: &str = "use adventure\nspawn hero\n";

#[test]
fn each_mistake_has_its_line() {
    cap!();
    for (text, line, message) in [
        ("repeat", 3, "expected a number of rounds"),
        ("repeat 0 fill hero Health", 3, "`0` is not a number of rounds"),
        ("repeat 2.5 fill hero Health", 3, "is not a number of rounds"),
        ("repeat 1000001 fill hero Health", 3, "is not a number of rounds"),
        ("repeat 2 every 0 fill hero Health", 3, "is not a time between rounds"),
        ("repeat 2 repeat 2 fill hero Health", 3, "unknown command `repeat`"),
        ("repeat 2 at 1 fill hero Health", 3, "unknown command `at`"),
        ("repeat 2\nrepeat 2\nend", 3, "this `repeat` is never closed"),
        ("repeat 2\nend\nend", 5, "this `end` has no `repeat`"),
        ("save a\nrepeat 2\nload a\nend", 5, "`load` cannot be repeated"),
        ("repeat 1000\nrepeat 1000 fill hero Health\nend", 4, "more than 1000000 lines"),
        ("repeat 600000 print 1\nrepeat 600000 print 1", 4, "more than 1000000 lines"),
        (&("repeat 1\n".repeat(9) + &"end\n".repeat(8)), 11, "nest more than 8 deep"),
        ("repeat 2 every 1\nat 1.5\nend", 3, "round 1 lasts until 1.5s"),
        ("despawn hero\nrepeat 3 every 9e9 print 1", 4, "the clock does not run that far"),
        ("force luck high", 3, "`luck` cannot be forced"),
        ("force chance 0.5", 3, "`chance` cannot be forced to `0.5`"),
        ("force roll 2.5", 3, "cannot be forced to"),
        ("force roll 3e9", 3, "cannot be forced to"),
        ("force random 1", 3, "cannot be forced to"),
        ("force random", 3, "`force` is missing its"),
    ] {
        let found = failures("test.scenario", &format!("{START}{text}"));
        let [only] = &found[..] else { panic!("{text}: {found:#?}") };
        assert!(
            only.line().number() == line && only.message().contains(message) && only.help().is_some(),
            "{only}"
        );
    }
}

#[test]
fn a_false_expectation_names_its_round_and_ends_only_the_repeat() {
    let text = "repeat 5 every 2\ndamage hero 30\nexpect hero.Health > 30\nend\nexpect hero.Health == 0";
    let found = failures("test.scenario", &format!("{START}{text}"));
    assert_eq!(found.iter().map(|failure| failure.line().number()).collect::<Vec<_>>(), [5, 7]);
    assert_eq!(found[0].notes().last().unwrap(), "in round 3 of 5 from line 3, which began at 4s");
}

fn console(text: &str) -> Console<'static> {
    let mut console = Console::new(&Disk);
    for text in START.lines().chain(text.lines()) {
        _ = console.run(&Line::new("console", 1, text), &mut |_| {});
    }
    console
}

#[test]
fn a_console_keeps_a_whole_repeat_or_the_rounds_that_ran() {
    for (typed, kept) in [
        ("repeat 2\ndamage hero 1\ndamge\nend", "repeat 2\ndamage hero 1\nend\n"),
        ("repeat 2\ndamage hero 1", ""),
        ("repeat 2 damage nobody 1", ""),
        (
            "repeat 5 every 1\ndamage hero 30\nexpect hero.Health > 50\nend",
            "at 0 damage hero 30 => 30\nat 1 damage hero 30 => 30\nat 1\n",
        ),
    ] {
        let scenario = console(typed).scenario(|_| String::new());
        assert_eq!(scenario, format!("{START}{kept}"));
        assert_passes(&scenario);
    }
    let nested = console("repeat 2\nrepeat 2\ndamage hero 1\nend\nend");
    assert_eq!(nested.lines_before_last().map(<[Line]>::len), Some(2));
}

#[test]
fn a_recording_has_the_dice_that_were_forced_before_it_began() {
    let rules =
        Rules::from_toml("vitals.Health = 1000\neffects.Stab.on_apply = [{ damage = 'roll(1, 900)' }]")
            .unwrap();
    let (mut world, mut dice) = (World::new(rules.clone()), ForcedDice::default());
    let hero = world.spawn();
    let unforced = world.save();
    dice.roll = Some(7);
    world.force_dice(dice);
    assert_eq!(world.save(), unforced);

    world.start_recording(Checks::EveryStep);
    world.apply(hero, rules.effect("Stab").unwrap()).unwrap();
    let recording = Recording::from_bytes(&world.stop_recording().unwrap().to_bytes()).unwrap();
    assert_eq!(recording.replay().unwrap().vital(hero, rules.vital("Health").unwrap()).unwrap().value, 993.0);
}
