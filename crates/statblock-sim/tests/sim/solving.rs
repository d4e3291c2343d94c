//! Finding the number, and what attributes are worth.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use statblock_sim::{Answer, AnswerKind, Estimate, Goal, Solution, Worth};

use crate::*;

/// `a` flips twice within the time limit, so it wins 1 - (1 - Luck)² of the fights.
const TWO_FLIPS: &str = r#"
attributes = { Luck = 0.5, Power = 10, Aim = 0 }
vitals.Health = 10
abilities.Flip = { cooldown = 1, do = [{ damage = "source.Power", chance = "source.Luck" }] }
kits.Flipper.abilities = ["Flip"]
"#;

/// `b` falls after Life / Drain seconds.
const WASTING: &str = r#"
attributes = { Life = 10, Drain = 0, Charm = { base = 1, max = 1 } }
vitals.Health = { max = "Life", regen = "-Drain" }
kits.Sick.base.Drain = 2
"#;

fn flips(rules: &str) -> Simulation {
    let settings =
        Settings::default().time_limit(Duration::from_millis(1900)).reaction(Duration::from_millis(300));
    prepare(rules, "spawn a Flipper\nspawn b", settings).unwrap()
}

fn wasting() -> Simulation {
    prepare(WASTING, "spawn a\nspawn b Sick", Settings::default().reaction(Duration::from_secs(5))).unwrap()
}

fn wins(share: f64) -> Goal {
    Goal::WinRate("a".to_owned(), share)
}

fn go_on(_: u64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn solve_on(
    threads: usize,
    simulation: &Simulation,
    search: &str,
    goal: Goal,
    seeds: &str,
) -> Result<Solution, Error> {
    simulation.solve(&search.parse()?, &goal, seeds.parse()?, threads.try_into().unwrap(), go_on)
}

fn solve(simulation: &Simulation, search: &str, goal: Goal, seeds: &str) -> Solution {
    solve_on(1, simulation, search, goal, seeds).unwrap()
}

fn worth(
    simulation: &Simulation,
    fighter: &str,
    gains: &[(&str, f64)],
    seeds: &str,
    threads: usize,
) -> Result<Worth, Error> {
    let gains: Vec<_> = gains.iter().map(|&(name, gain)| (name.to_owned(), gain)).collect();
    simulation.worth(fighter, &gains, seeds.parse()?, threads.try_into().unwrap(), go_on)
}

/// One 95% interval in twenty misses, so a single one is held to its whole width, which is four standard errors.
#[track_caller]
fn assert_near(value: f64, (low, high): (f64, f64), truth: f64, widest: f64) {
    let is_near = (value - truth).abs() < high - low && high - low < widest;
    assert!(is_near && low < value && value < high, "{value} ({low} to {high}), not {truth}");
}

#[track_caller]
fn assert_crossing(answer: &Answer, truth: f64, widest: f64) {
    assert_eq!(answer.kind, AnswerKind::Crossing, "{answer:?}");
    assert_near(answer.value, (answer.low, answer.high), truth, widest);
}

#[track_caller]
fn assert_change(estimate: Estimate, truth: f64, widest: f64) {
    assert_near(estimate.value.unwrap(), estimate.interval.unwrap(), truth, widest);
}

#[test]
fn the_chance_that_wins_a_share_of_fights_is_found_within_its_interval() {
    let simulation = flips(TWO_FLIPS);
    let (mut held, mut value, mut width) = (0, 0.0, 0.0);
    for sample in 0..20 {
        let seeds = format!("{}..{}", sample * 60 + 1, sample * 60 + 60);
        let solution = solve(&simulation, "attributes.Luck=0..0.8", wins(0.51), &seeds);
        let [answer] = solution.answers[..] else { panic!("{}", solution.to_text()) };
        held += u32::from(answer.low < 0.3 && 0.3 < answer.high);
        value += answer.value / 20.0;
        width += (answer.high - answer.low) / 20.0;
    }
    // The rate's interval is 0.245 wide and its slope is 1.4, so the mean value has a standard error of 0.01.
    assert!(
        held >= 17 && (value - 0.3).abs() < 0.03 && (0.15..0.21).contains(&width),
        "{held} {value} {width}"
    );
}

#[test]
fn about_95_of_100_intervals_of_a_gain_hold_the_truth() {
    let simulation = flips(TWO_FLIPS);
    let holds = |sample: &u32| {
        let seeds = format!("{}..{}", sample * 50 + 1, sample * 50 + 50);
        let found = worth(&simulation, "a", &[("Luck", 0.3)], &seeds, 1).unwrap();
        let (low, high) = found.attributes[0].win_rate.interval.unwrap();
        (low..=high).contains(&(0.96 - 0.75))
    };
    let held = (0..100).filter(holds).count();
    assert!((90..=99).contains(&held), "{held}");
}

#[test]
fn every_value_gets_the_same_seeds_on_any_threads() {
    let simulation = flips(TWO_FLIPS);
    let [one, many] =
        [1, 7].map(|threads| solve_on(threads, &simulation, "attributes.Luck=0..1", wins(0.75), "101..150"));
    assert_eq!(one, many);
    // With common seeds, more luck never loses a fight that less luck wins.
    assert!(one.unwrap().tried.is_sorted_by_key(|(_, estimate)| estimate.value));
    assert_eq!(worth(&simulation, "a", &[], "101..200", 1), worth(&simulation, "a", &[], "101..200", 7));
}

#[test]
fn the_value_at_which_a_fight_lasts_a_time_is_found() {
    for (seconds, truth) in [(4, 2.5), (3, 10.0 / 3.0)] {
        let solution =
            solve(&wasting(), "kits.Sick.base.Drain=1..9", Goal::Length(Duration::from_secs(seconds)), "30");
        assert_eq!(solution.answers.len(), 1);
        assert_crossing(&solution.answers[0], truth, 0.001);
        assert!(!solution.to_text().contains("time limit"));
    }
}

#[test]
fn a_draw_lasts_until_both_fall_and_the_time_limit_is_pointed_out() {
    let both = prepare(WASTING, "spawn a Sick\nspawn b Sick", Settings::default()).unwrap();
    let solution = solve(&both, "attributes.Life=2..20", Goal::Length(Duration::from_secs(3)), "30");
    assert_crossing(&solution.answers[0], 6.0, 0.002);
    let cut_off =
        solve(&flips(TWO_FLIPS), "attributes.Luck=0..1", Goal::Length(Duration::from_secs(1)), "30");
    assert!(cut_off.to_text().contains("Some fights reached the time limit"));
}

#[test]
fn a_range_without_an_answer_says_so() {
    let simulation = flips(TWO_FLIPS);
    let solution = solve(&simulation, "attributes.Luck=0..0.2", wins(0.9), "60");
    assert_eq!(solution.answers, []);
    assert!(
        solution.to_text().contains("None was found from 0 to 0.2. The nearest is 0.2, "),
        "{}",
        solution.to_text()
    );
    let flat = solve(&simulation, "attributes.Aim=0..9", wins(0.1), "30").to_text();
    assert!(flat.contains("None was found from 0 to 9. Every value that was tried gives"), "{flat}");
}

#[test]
fn a_goal_that_is_only_touched_is_no_crossing() {
    let simulation = flips(TWO_FLIPS);
    let at_the_end = value(&run(&simulation, "60", 1).unwrap(), "win_rate,a,");
    let solution = solve(&simulation, "attributes.Luck=0..0.5", wins(at_the_end), "60");
    let [answer] = solution.answers[..] else { panic!("{solution:?}") };
    assert_eq!((answer.kind, answer.high), (AnswerKind::Touch, 0.5));
    assert!(solution.to_text().contains("Perhaps "));
}

#[test]
fn a_step_is_reported_as_a_jump() {
    // Two hits of 5 kill, and two of anything less do not.
    let solution = solve(&flips(&TWO_FLIPS.replace("0.5", "1")), "attributes.Power=1..8", wins(0.5), "30");
    let [answer] = solution.answers[..] else { panic!("{solution:?}") };
    assert_eq!((answer.kind, answer.low, answer.high), (AnswerKind::Jump, 4.99999, 5.0));
    assert!(solution.to_text().contains("Between 4.99999 and 5 it jumps over the goal, from 0.0% ("));
}

#[test]
fn a_key_of_whole_numbers_gets_only_those() {
    // Each charge is one toss of a coin to kill, so with 1, 2 and 3 charges `a` wins 50%, 75% and 87.5%.
    let settings = Settings::default().time_limit(Duration::from_secs(3));
    let rules = TWO_FLIPS.replace("cooldown = 1", "cooldown = 99, charges = 1");
    let simulation = prepare(&rules, "spawn a Flipper\nspawn b", settings.clone()).unwrap();
    let found = |share| {
        let solution = solve(&simulation, "abilities.Flip.charges=0.5..4", wins(share), "400");
        assert_eq!(solution.tried.iter().map(|&(value, _)| value).collect::<Vec<_>>(), [1.0, 2.0, 3.0, 4.0]);
        solution.answers[0]
    };
    let with_two =
        prepare(&rules.replace("charges = 1", "charges = 2"), "spawn a Flipper\nspawn b", settings).unwrap();
    let (met, missed) = (found(value(&run(&with_two, "400", 1).unwrap(), "win_rate,a,")), found(0.6));
    assert_eq!((met.kind, met.value), (AnswerKind::Crossing, 2.0));
    assert_eq!((missed.kind, missed.low, missed.high), (AnswerKind::Jump, 1.0, 2.0));
}

#[test]
fn both_sides_of_a_peak_are_found_even_if_the_first_round_misses_it() {
    // Luck is 0.5 at 0.5 to either side of 34, and under 0.3 at every value of the first round.
    let rules = TWO_FLIPS.replace("\"source.Luck\"", "\"1 / (1 + 2 * abs(source.Aim - 34))\"");
    let at_even_odds = value(&run(&flips(TWO_FLIPS), "150", 1).unwrap(), "win_rate,a,");
    let solution = solve(&flips(&rules), "attributes.Aim=0..100", wins(at_even_odds), "150");
    assert_eq!(solution.answers.len(), 2, "{:?}", solution.answers);
    assert_crossing(&solution.answers[0], 33.5, 0.5);
    assert_crossing(&solution.answers[1], 34.5, 0.5);
}

#[test]
fn a_sweep_of_one_value_fixes_another_number() {
    let settings = Settings::default().sweep("attributes.Life=20".parse().unwrap());
    let simulation = prepare(WASTING, "spawn a\nspawn b Sick", settings).unwrap();
    let solution =
        solve(&simulation, "kits.Sick.base.Drain=1..9:1", Goal::Length(Duration::from_secs(4)), "30");
    assert_eq!(solution.answers[0].value, 5.0);
    assert!(solution.to_text().contains("\nattributes.Life is 20.\n"));
    assert!(solution.to_csv().contains("\n5,length,,,4,4,4,0,30\n"));
    assert_eq!(worth(&simulation, "b", &[], "30", 1).unwrap().length.value, Some(10.0));
}

#[test]
fn a_tenth_more_luck_is_worth_what_the_sum_says() {
    let found = worth(&flips(TWO_FLIPS), "a", &[], "1000", 1).unwrap();
    let ranking: Vec<_> =
        found.attributes.iter().map(|it| (it.attribute.as_str(), it.after, it.changed_fights > 0)).collect();
    assert_eq!(ranking, [("Luck", 0.55, true), ("Aim", 1.0, false), ("Power", 11.0, false)]);
    // Two runs with seeds of their own would give an interval 0.073 wide.
    assert_change(found.attributes[0].win_rate, 0.25 - 0.45 * 0.45, 0.035);
    assert_change(found.attributes[1].win_rate, 0.0, 0.006);
    assert!(found.to_text().contains("No fight was changed by Aim, Power.\n"));
}

#[test]
fn stated_gains_are_the_only_ones_ranked() {
    // With 5 power, both flips have to land.
    let found = worth(&flips(TWO_FLIPS), "a", &[("Power", -5.0), ("Luck", 0.5)], "400", 1).unwrap();
    let [luck, power] = &found.attributes[..] else { panic!("{found:?}") };
    assert_change(luck.win_rate, 0.25, 0.1);
    assert_change(power.win_rate, -0.5, 0.11);
}

#[test]
fn a_gain_is_the_fighters_alone_and_a_loser_ranks_by_lasting_longer() {
    let found = worth(&wasting(), "b", &[], "30", 1).unwrap();
    let lengths: Vec<_> = found
        .attributes
        .iter()
        .map(|it| format!("{} {:.4}", it.attribute, it.length.value.unwrap()))
        .collect();
    // A fight lasts Life / Drain = 10 / 2 seconds. A tenth more of either makes that 11 / 2 or 10 / 2.2.
    assert_eq!(lengths, ["Life 0.5000", "Drain -0.4545", "Charm 0.0000"]);
    assert!(found.to_text().contains("No fight was changed by Charm (its value stays)."));
    assert!(found.to_csv().contains("\n10,11,length_change,b,Life,0.5,0.5,0.5,0,30\n"));
    assert_eq!(worth(&wasting(), "a", &[("Life", 5.0)], "30", 1).unwrap().attributes[0].changed_fights, 0);
}

#[test]
fn names_stay_text_in_the_pages() {
    let rules = WASTING.replace("Charm", "'<b>'").replace("Sick", "'<i>'");
    let simulation = prepare(&rules, "spawn a\nspawn b <i>", Settings::default()).unwrap();
    let solution =
        solve(&simulation, "kits.<i>.base.Drain=1..3:1", Goal::Length(Duration::from_secs(5)), "30")
            .to_html();
    assert!(solution.contains("kits.&lt;i&gt;.base.Drain at which") && !solution.contains("kits.<i>"));
    assert!(worth(&simulation, "b", &[], "30", 1).unwrap().to_html().contains("changed by &lt;b&gt;"));
}

#[test]
fn progress_can_stop_the_fights() {
    let (simulation, done) = (flips(TWO_FLIPS), AtomicU64::new(0));
    let stop = |fights| {
        done.fetch_add(fights, Ordering::Relaxed);
        ControlFlow::Break(())
    };
    let (seeds, search) = ("1000000000".parse().unwrap(), "attributes.Luck=0..1".parse().unwrap());
    assert_refused(simulation.solve(&search, &wins(0.5), seeds, NonZeroUsize::MIN, stop), "stopped");
    assert_refused(simulation.worth("a", &[], seeds, NonZeroUsize::MIN, stop), "stopped");
    assert_eq!(done.into_inner(), 256);
}

#[test]
fn mistaken_questions_are_refused() {
    let simulation = flips(TWO_FLIPS);
    let refusals = [
        ("attributes.Lck=0..1", wins(0.5), "30", "did you mean `attributes.Luck`?"),
        ("attributes.Luck=0..1", wins(50.0), "30", "from 0 to 1"),
        ("attributes.Luck=0..1", wins(f64::NAN), "30", "from 0 to 1"),
        ("attributes.Luck=0..1", Goal::WinRate("c".to_owned(), 0.5), "30", "no side or fighter `c`"),
        ("attributes.Luck=0..1", Goal::Length(Duration::from_secs(2)), "30", "raise the time limit"),
        ("attributes.Luck=0..1", wins(0.5), "29", "at least 30"),
        ("abilities.Flip.cooldown=-1..1", wins(0.5), "30", "with `abilities.Flip.cooldown=-1`: "),
        ("abilities.Flip.charges=1.5..2.5", wins(0.5), "30", "takes whole numbers"),
        ("attributes.Luck=0.5", wins(0.5), "30", "write `PATH=100..300`"),
        ("attributes.Luck=1..0", wins(0.5), "30", "must go upward"),
        ("attributes.Luck=0..1e300", wins(0.5), "30", "lie within"),
        ("attributes.Luck=0..1:2", wins(0.5), "30", "fit into the range"),
        ("attributes.Luck=0..1:0", wins(0.5), "30", "the step must be"),
        ("attributes.Luck=0..nan", wins(0.5), "30", "not a number"),
    ];
    for (search, goal, seeds, words) in refusals {
        assert_refused(solve_on(1, &simulation, search, goal, seeds), words);
    }
    assert_refused(worth(&simulation, "aa", &[], "30", 1), "did you mean `a`?");
    assert_refused(worth(&simulation, "a", &[("Lck", 1.0)], "30", 1), "did you mean `Luck`?");
    assert_refused(worth(&simulation, "a", &[("Luck", 0.0)], "30", 1), "other than 0");
    assert_refused(
        worth(&wasting(), "b", &[("Life", -10.0)], "30", 1),
        "with the gain in `Life`: `b` is already down",
    );
    let swept = Settings::default().sweep("attributes.Life=10,20".parse().unwrap());
    let swept = prepare(WASTING, "spawn a\nspawn b", swept).unwrap();
    assert_refused(worth(&swept, "a", &[], "30", 1), "only one value for `attributes.Life`");
    assert_refused(solve_on(1, &swept, "attributes.Drain=1..2", wins(0.5), "30"), "only one value");
}
