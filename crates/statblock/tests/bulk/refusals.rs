//! Every reason for which a bulk effect is refused.

use std::time::Duration;

use statblock::{Command, EffectId, ErrorKind, Rules, SourceKind, With, World};

use crate::cap::cap;

const COMMON: &str = r#"
    tags = ["T", "Stun"]
    clocks = ["turn"]
    attributes = { A = 0, B = 0, C = 0, D = 0, E = 0, F = 0, G = 0, H = 0 }
    vitals.V = 10
    abilities.Act = {}
    calculations.Twice.scale = 2
    diminishing.Stuns = { tags = ["Stun"], factors = [1, 0], reset = 5 }
    effects.Other = { params = { other = 1 } }
    [effects.X]
"#;
const PULSING: &str = "period = 1\non_pulse = [{ vital = 'V', add = -1 }]";

fn rules(keys: &str) -> Rules {
    Rules::from_toml(&format!("{COMMON}{keys}")).unwrap_or_else(|error| panic!("{keys}: {error}"))
}

#[track_caller]
fn assert_refused(rules: &Rules, request: With<EffectId>, reason: &str) {
    let error = rules.compile_bulk(request).expect_err(reason);
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains(reason), "`{error}` does not say: {reason}");
}

#[track_caller]
fn assert_unfit(keys: &str, reason: &str) {
    let rules = rules(keys);
    assert_refused(
        &rules,
        rules.effect("X").unwrap().with(),
        &format!("`X` cannot be a bulk effect: {reason}"),
    );
}

#[test]
fn keys_that_need_an_instance_or_a_look_at_the_entity() {
    for (key, reason) in [
        ("status = 'S'", "a `status`"),
        ("grants = ['T']", "`grants`"),
        ("modifiers = [{ attribute = 'A', add = 1 }]", "`modifiers`"),
        ("blocks = ['Ability']", "`blocks`"),
        ("abilities = ['Act']", "`abilities`"),
        ("triggers = [{ on = 'died', do = [{ tag = 'T' }] }]", "`triggers`"),
        ("absorb = { amount = 1 }", "`absorb`"),
        ("cue = 'Cue.X'", "a `cue`"),
        ("requires = ['T']", "`requires` or `blocked_by`"),
        ("blocked_by = ['T']", "`requires` or `blocked_by`"),
        ("if = 'target.A > 0'", "an `if`"),
        ("resisted_by = 'A'", "`resisted_by` or `duration_resisted_by`"),
        ("duration = 3\nduration_resisted_by = 'A'", "`resisted_by` or `duration_resisted_by`"),
        ("suspended_by = ['T']", "`suspended_by` or `active_while`"),
        ("active_while = ['T']", "`suspended_by` or `active_while`"),
        ("active_if = 'target.A > 0'", "an `active_if`"),
        ("removed_by = ['T']", "`removed_by`"),
        ("duration = 3\non_expire = [{ vital = 'V', add = 1 }]", "`on_expire`"),
        ("stacking = 'refresh'", "`stacking`"),
        ("stacking = { mode = 'independent', limit = 2 }", "`stacking`"),
        ("clock = 'turn'", "a named `clock`"),
        ("tags = ['Stun']", "diminishing returns"),
        ("on_apply = [{ vital = 'V', add = 1 }]", "`on_apply` beside its pulses"),
    ] {
        assert_unfit(&format!("{PULSING}\n{key}"), &format!("it has {reason}"));
    }
    assert_unfit("duration = 3", "it has a duration but no `period`");
}

#[test]
fn actions_that_are_not_plain_arithmetic() {
    for (action, reason) in [
        ("damage = 1", "is not a `vital` or a `base` action"),
        ("apply = 'Other'", "is not a `vital` or a `base` action"),
        ("vital = 'V', add = 1, calculation = 'Twice'", "has a calculation"),
        ("vital = 'V', add = 1, if = 'target.A > 0'", "has an `if`"),
        ("vital = 'V', add = 1, chance = 0.5", "has a `chance`"),
        ("vital = 'V', add = 1, to = 'source'", "has a `to`"),
        ("vital = 'V', add = 'source.A'", "reads the source"),
        ("base = 'A', set = 'target.V'", "reads the target"),
        ("base = 'A', add = 'roll(1, 6)'", "rolls"),
        ("base = 'A', multiply = '1 / magnitude'", "is not finite"),
    ] {
        let keys = format!("on_apply = [{{ vital = 'V', add = 1 }}, {{ {action} }}]");
        assert_unfit(&keys, &format!("`on_apply[1]` {reason}"));
    }
}

#[test]
fn numbers_of_the_effect_that_are_not_its_own() {
    assert_unfit("magnitude = 'source.A'", "`magnitude` reads the source");
    assert_unfit("period = 'target.A'", "`period` reads the target");
    assert_unfit(&format!("{PULSING}\nduration = 'roll(1, 2)'"), "`duration` rolls");
    assert_unfit("period = 'magnitude'", "its period is under a nanosecond");
}

#[test]
fn eight_lanes_fit_and_nine_do_not() {
    let bases: String = ('A'..='H').map(|name| format!("{{ base = '{name}', add = 1 }},")).collect();
    let eight = rules(&format!("on_apply = [{bases}{bases}]"));
    assert!(eight.compile_bulk(eight.effect("X").unwrap()).is_ok());
    assert_unfit(&format!("on_apply = [{bases}{{ vital = 'V', add = 1 }}]"), "it changes more than 8");
}

#[test]
fn what_the_caller_gives() {
    let rules = rules("params = { own = 1 }");
    let (x, source) = (rules.effect("X").unwrap(), World::new(rules.clone()).spawn());
    let only = "takes only a magnitude, params and a duration";
    for (request, reason) in [
        (x.with().source(source), only),
        (x.with().stacks(2), only),
        (x.with().origin([0.0; 3]), only),
        (x.with().source_kind(SourceKind::Area), only),
        (x.with().param(rules.param("other").unwrap(), 1.0), "no param `other`"),
        (x.with().param(rules.param("own").unwrap(), f64::INFINITY), "a param"),
        (x.with().magnitude(f64::NAN), "a magnitude"),
        (x.with().duration(Duration::from_secs(1)), "a duration but no `period`"),
    ] {
        assert_refused(&rules, request, reason);
    }
}

#[test]
fn things_of_other_rules_and_worlds_are_foreign() {
    let (ours, theirs) = (rules(PULSING), Rules::from_toml("effects.Y = {}").unwrap());
    let (mut world, mut other) = (World::new(ours.clone()), World::new(ours.clone()));
    let effect = ours.compile_bulk(ours.effect("X").unwrap()).unwrap();
    let errors = [
        ours.compile_bulk(theirs.effect("Y").unwrap()).unwrap_err(),
        World::new(theirs).apply_bulk(&effect).unwrap_err(),
        world.apply_bulk_to(&effect, [other.spawn()]).unwrap_err(),
        world.stop_bulk(other.apply_bulk(&effect).unwrap().unwrap()).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::Foreign; 4]);
}

#[test]
fn runs_are_limited_and_cannot_be_batched() {
    cap!();
    let rules = rules(PULSING);
    let (mut world, effect) =
        (World::new(rules.clone()), rules.compile_bulk(rules.effect("X").unwrap()).unwrap());
    assert_eq!(world.batch(&[Command::apply_bulk(&effect)]).unwrap_err().error().kind(), ErrorKind::Invalid);
    let runs: Vec<_> = (0..10_000).map(|_| world.apply_bulk(&effect).unwrap().unwrap()).collect();
    assert_eq!(world.apply_bulk(&effect).unwrap_err().kind(), ErrorKind::LimitReached);
    world.stop_bulk(runs[0]).unwrap();
    assert!(world.apply_bulk(&effect).is_ok());
}
