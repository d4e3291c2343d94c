//! Long waits, runaway rules and steps.

use statblock_scenario::{Case, Disk, Entry, Options, Step, Timeline};

use crate::{assert_none, failures, failures_with, page, rows};

fn in_steps_of(step: &str) -> Options {
    Options::default().step(step.parse().unwrap())
}

#[test]
fn time_is_exact_to_the_nanosecond() {
    let scenario = "spawn a\nat 31536000 apply a Blink duration=0.000000002
        at 31536000.000000001 expect a.has('Gone')\nat 31536000.000000002 expect not a.has('Gone')";
    assert_none(&failures("test.md", &page("effects.Blink.grants = ['Gone']", scenario)));
}

#[test]
fn a_burst_after_a_quiet_stretch_comes_in_parts_and_loses_nothing() {
    let rules = "effects.Fuse = { duration = 1e6, on_expire = [{ apply = 'Tick' }] }
        effects.Tick = { duration = 6000, period = 0.01, on_pulse = [{ emit = 'Tock' }] }";
    let text = page(rules, "spawn a\napply a Fuse\nat 1e7 expect a.count('pulse', 'Tick') == 600000");
    let mut largest = 0;
    let report = Case::parse("test.md", &text)[0].run(&Disk, in_steps_of("700"), &mut |entry| {
        if let Entry::Events(events) = entry {
            largest = largest.max(events.iter().len());
        }
    });
    assert_none(report.failures());
    assert!(largest < 300_000, "{largest}");
}

#[test]
fn runaway_rules_fail_and_name_the_effect() {
    let rules = "effects.Buzz = { period = 1e-9, on_pulse = [{ emit = 'Tock' }] }";
    let found = failures("test.md", &page(rules, "spawn a\napply a Buzz\nat 1"));
    assert!(
        found[0].message().contains("ran away") && found[0].notes()[0].contains("`Buzz`"),
        "{}",
        found[0]
    );
}

#[test]
fn the_timeline_folds_repeats() {
    let text = page(
        "effects.Tick = { period = 1, on_pulse = [{ emit = 'Tock' }] }",
        "spawn a\napply a Tick\nat 100000",
    );
    let rows = rows("test.md", &text, Timeline::default());
    assert!(rows.len() < 20);
    assert_eq!(rows.last().unwrap().text, "Tock  (last of 99995 since 6s)");
}

#[test]
fn a_step_must_be_able_to_finish() {
    for text in ["0", "-1", "1e-12", "nan", "inf", "16ms", ""] {
        assert!(text.parse::<Step>().is_err(), "{text}");
    }
    let found = failures_with("test.scenario", "at 1e6", in_steps_of("0.000001"));
    assert_eq!(found[0].help(), Some("choose a longer step"));
}
