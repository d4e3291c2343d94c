//! Native calculations, and formulas that fail.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use statblock::{
    AbilityId, AttributeId, CalculationContext, Command, Detail, EffectId, Entity, ErrorKind, Event,
    EventKind, HitData, Reason, VitalId, World,
};

use crate::observe::observe;
use crate::scene::{Names, drain_headlines, drain_kind, refusal, scene, seconds};

const RULES: &str = r#"
    attributes = { Power = 10, Armour = 0 }
    vitals = { Health.max = 100, Mana.max = 50 }
    calculations.Host = { native = true, captures = ["Power", "Mana"] }
    calculations.Double.scale = 2
    effects.Rage.modifiers = [{ attribute = "Power", add = 5 }]
    kits.Mage.abilities = ["Bolt"]

    [effects.Ward]
    duration = 10
    magnitude = 3
    params = { rank = 1 }
    modifiers = [{ attribute = "Power", add = 1 }, { attribute = "Armour", add = 4, calculation = "Host" }]

    [effects.Burn]
    duration = 3
    period = 1
    on_pulse = [{ vital = "Mana", add = -1 }, { damage = 2, calculation = "Host" }]

    [abilities.Bolt]
    params = { rank = 2 }
    costs = { Mana = 10 }
    cooldown = 5
    do = [{ damage = 30 }, { vital = "Mana", add = 7, calculation = "Host" }]
    on_hit = [{ base = "Armour", add = 1, calculation = "Host" }]
"#;

/// What a calculation could see.
#[derive(Clone, Debug, Default, PartialEq)]
struct Call {
    now: Duration,
    input: f64,
    parties: Option<(Option<Entity>, Entity)>,
    effect: Option<EffectId>,
    ability: Option<AbilityId>,
    index: usize,
    attribute: Option<AttributeId>,
    vital: Option<VitalId>,
    is_lasting: bool,
    magnitude: f64,
    stacks: u32,
    rank: Option<f64>,
    origin: Option<[f64; 3]>,
    hit_data: Option<HitData>,
    source_power: f64,
    source_mana: f64,
    target_health: f64,
}

/// Registers a calculation that triples its input, and gives a way to take its calls so far.
fn spy(world: &mut World, names: &Names) -> impl Fn() -> Vec<Call> + use<> {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let (log, names) = (Arc::clone(&calls), names.clone());
    let calculation = move |context: &CalculationContext<'_>| {
        log.lock().unwrap().push(Call {
            now: context.world().now(),
            input: context.input(),
            parties: Some((context.source(), context.target())),
            effect: context.effect(),
            ability: context.ability(),
            index: context.index(),
            attribute: context.attribute(),
            vital: context.vital(),
            is_lasting: context.is_lasting(),
            magnitude: context.magnitude(),
            stacks: context.stacks(),
            rank: context.param(names.param("rank")),
            origin: context.origin(),
            hit_data: context.hit_data(),
            source_power: context.captured(names.attribute("Power")).unwrap(),
            source_mana: context.captured_vital(names.vital("Mana")).unwrap(),
            target_health: context.world().vital(context.target(), names.vital("Health")).unwrap().value,
        });
        Ok(context.input() * 3.0)
    };
    world.register("Host", calculation).unwrap();
    move || std::mem::take(&mut *calls.lock().unwrap())
}

/// A first call from a fresh source on a fresh target.
fn call(source: Entity, target: Entity) -> Call {
    let parties = Some((Some(source), target));
    Call {
        parties,
        stacks: 1,
        source_power: 10.0,
        source_mana: 50.0,
        target_health: 100.0,
        ..Call::default()
    }
}

#[test]
fn a_lasting_modifier_is_calculated_once_with_its_whole_context() {
    let (mut world, names, hero, foe) = scene(RULES);
    let (calls, ward, armour) = (spy(&mut world, &names), names.effect("Ward"), names.attribute("Armour"));
    world
        .apply(
            foe,
            ward.with().source(hero).stacks(2).param(names.param("rank"), 7.0).origin([1.0, 2.0, 3.0]),
        )
        .unwrap();
    world.apply(foe, names.effect("Rage")).unwrap();
    world.apply(hero, names.effect("Rage")).unwrap();
    world.advance(seconds(5.0));
    assert_eq!(world.explain(foe, armour).unwrap().value, 24.0);
    let expected = Call {
        input: 4.0,
        effect: Some(ward),
        index: 1,
        attribute: Some(armour),
        is_lasting: true,
        magnitude: 3.0,
        stacks: 2,
        rank: Some(7.0),
        origin: Some([1.0, 2.0, 3.0]),
        ..call(hero, foe)
    };
    assert_eq!(calls(), [expected]);
}

#[test]
fn each_pulse_is_calculated_once_with_the_scene_and_the_source_as_they_were() {
    let (mut world, names, hero, foe) = scene(RULES);
    let (calls, burn, hit_data) =
        (spy(&mut world, &names), names.effect("Burn"), HitData::new([4.0; 3], [0.0, -1.0, 0.0], u64::MAX));
    world.apply(foe, burn.with().source(hero).origin([1.0, 2.0, 3.0]).hit_data(hit_data)).unwrap();
    world.apply(hero, names.effect("Rage")).unwrap();
    world.drain(hero, names.vital("Mana"), 20.0).unwrap();
    world.advance(seconds(1.5));
    world.despawn(hero).unwrap();
    world.advance(seconds(10.0));
    let pulse = |(now, target_health)| Call {
        now: seconds(now),
        input: 2.0,
        effect: Some(burn),
        index: 1,
        origin: Some([1.0, 2.0, 3.0]),
        hit_data: Some(hit_data),
        target_health,
        ..call(hero, foe)
    };
    assert_eq!(calls(), [(1.0, 100.0), (2.0, 94.0), (3.0, 88.0)].map(pulse));
}

#[test]
fn an_ability_is_calculated_from_the_state_before_it_and_its_hit_from_the_activation() {
    let (mut world, names, hero, foe) = scene(RULES);
    let (calls, bolt, hit_data) =
        (spy(&mut world, &names), names.ability("Bolt"), HitData::new([1.0; 3], [0.0; 3], 9));
    world.set_kit(hero, names.kit("Mage")).unwrap();
    let activation = world.activate(hero, bolt.at(foe).origin([5.0; 3])).unwrap();
    let cast = Call { ability: Some(bolt), rank: Some(2.0), origin: Some([5.0; 3]), ..call(hero, foe) };
    assert_eq!(calls(), [Call { input: 7.0, index: 1, vital: Some(names.vital("Mana")), ..cast.clone() }]);

    world.apply(hero, names.effect("Rage")).unwrap();
    world.report_hit(&activation.hit_data(hit_data), foe).unwrap();
    let attribute = Some(names.attribute("Armour"));
    assert_eq!(
        calls(),
        [Call { input: 1.0, attribute, hit_data: Some(hit_data), target_health: 70.0, ..cast }]
    );
    assert_eq!(world.base(foe, names.attribute("Armour")), Ok(3.0));
}

#[test]
fn a_preview_lets_a_calculation_read_bystanders() {
    let (mut world, names, hero, bystander) = scene(RULES);
    let power = names.attribute("Power");
    world.apply(bystander, names.effect("Rage")).unwrap();
    world
        .register("Host", move |context: &CalculationContext<'_>| {
            Ok(context.world().value(bystander, power).unwrap())
        })
        .unwrap();
    let preview = world.preview(&Command::apply(hero, names.effect("Ward")));
    assert!(
        preview
            .events()
            .iter()
            .any(|event| matches!(event.detail(), Detail::AttributeChanged { old: 0.0, new: 15.0, .. }))
    );
}

/// Both a modifier and an action must fail for this reason, say where, and leave nothing behind.
#[track_caller]
fn assert_fails_closed(reason: Reason, register: impl FnOnce(&mut World)) {
    let (mut world, names, hero, foe) = scene(RULES);
    world.set_kit(hero, names.kit("Mage")).unwrap();
    register(&mut world);
    world.drain_events().for_each(drop);
    let before = observe(&world);
    let errors = [
        (
            world.apply(foe, names.effect("Ward")).unwrap_err(),
            ("effects", Some("Ward"), "modifiers", Some(1)),
        ),
        (
            world.activate(hero, names.ability("Bolt").at(foe)).unwrap_err(),
            ("abilities", Some("Bolt"), "do", Some(1)),
        ),
    ];
    for (error, expected) in errors {
        let (failure, place) = error.failure().map(|failure| (failure, failure.place())).unwrap();
        assert_eq!((place.section(), place.name(), place.key(), place.index()), expected);
        assert_eq!(
            (error.kind(), failure.calculation(), failure.reason()),
            (ErrorKind::CalculationFailed, Some("Host"), &reason)
        );
        assert_eq!(error.to_string(), format!("calculation_failed: {place}, calculation `Host`: {reason}"));
    }
    assert_eq!((observe(&world), world.events()), (before, &[][..]));
}

#[test]
fn an_unregistered_calculation_fails_closed() {
    assert_fails_closed(Reason::NotRegistered, |_| ());
}

#[test]
fn a_rejection_carries_its_own_reason() {
    let reason = || Reason::Rejected("out of range".into());
    assert_fails_closed(reason(), |world| {
        world.register("Host", move |_: &CalculationContext<'_>| Err(reason())).unwrap()
    });
}

#[test]
fn a_result_that_is_not_finite_fails_closed() {
    for result in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_fails_closed(Reason::NotFinite, |world| {
            world.register("Host", move |_: &CalculationContext<'_>| Ok(result)).unwrap()
        });
    }
}

#[test]
fn a_calculation_that_starts_another_fails_even_if_it_hides_the_error() {
    let (mut inner, names, hero, _) = scene(RULES);
    inner.register("Host", |_: &CalculationContext<'_>| Ok(1.0)).unwrap();
    let calculation = move |_: &CalculationContext<'_>| {
        let error = inner.clone().apply(hero, names.effect("Ward")).unwrap_err();
        assert_eq!(error.failure().unwrap().reason(), &Reason::Recursive);
        Ok(1.0)
    };
    assert_fails_closed(Reason::Recursive, |world| world.register("Host", calculation).unwrap());
}

#[test]
fn only_declared_native_calculations_can_be_registered() {
    let (mut world, names, ..) = scene(RULES);
    let calculation = |_: &CalculationContext<'_>| Ok(1.0);
    assert!(world.register("Hots", calculation).unwrap_err().to_string().contains("did you mean `Host`?"));
    assert_eq!(refusal(world.register("Double", calculation)), ErrorKind::Invalid);
    assert_eq!(
        names.0.native_calculations().map(|id| names.0.name(id).unwrap()).collect::<Vec<_>>(),
        ["Host"]
    );
}

#[test]
fn a_failed_pulse_is_skipped_whole_and_the_effect_goes_on() {
    let (mut world, names, hero, _) = scene(RULES);
    let calculation = |context: &CalculationContext<'_>| {
        Ok(if context.world().now() == seconds(2.0) { f64::NAN } else { 10.0 })
    };
    world.register("Host", calculation).unwrap();
    world.apply(hero, names.effect("Burn")).unwrap();
    world.advance(seconds(5.0));
    assert_eq!(
        ["Health", "Mana"].map(|name| world.vital(hero, names.vital(name)).unwrap().value),
        [80.0, 48.0]
    );
    let at_failure: Vec<_> = world
        .events()
        .iter()
        .filter(|event| event.time() == seconds(2.0))
        .map(|event| event.detail())
        .collect();
    let [Detail::PulseFailed { effect, failure, .. }] = at_failure[..] else { panic!("{at_failure:?}") };
    assert_eq!(*effect, names.effect("Burn"));
    assert_eq!(failure.to_string(), "effects.Burn.on_pulse[1], calculation `Host`: not finite");
}

const DIVIDING: &str = r#"
    attributes = { Divisor = 0, Armour = 0 }
    vitals.Health.max = 100
    effects.Prop = { duration = 2, modifiers = [{ attribute = "Divisor", add = 4 }] }
    effects.Lean = { capture = "live", modifiers = [{ attribute = "Armour", add = "8 / source.Divisor" }] }
    effects.Fuse = { duration = 1, on_expire = [{ damage = 5 }, { damage = "1 / target.Divisor" }] }
"#;

fn failed_places(world: &mut World) -> Vec<String> {
    let place = |event: &Event| match event.detail() {
        Detail::FormulaFailed { failure, .. } => failure.place().to_string(),
        other => panic!("{other:?}"),
    };
    drain_kind(world, EventKind::FormulaFailed).iter().map(place).collect()
}

#[test]
fn a_live_formula_that_fails_keeps_its_last_value_until_it_works_again() {
    let (mut world, names, hero, foe) = scene(DIVIDING);
    let (prop, armour) = (names.effect("Prop"), names.attribute("Armour"));
    world.apply(foe, prop).unwrap();
    world.apply(hero, names.effect("Lean").with().source(foe)).unwrap();
    world.advance(seconds(2.0));
    assert_eq!(failed_places(&mut world), ["effects.Lean.modifiers[0]"]);
    assert_eq!(world.value(hero, armour), Ok(2.0));
    world.apply(foe, prop.with().stacks(2)).unwrap();
    assert_eq!(world.value(hero, armour), Ok(1.0));
}

#[test]
fn an_effect_expires_without_its_actions_if_they_fail() {
    let (mut world, names, hero, _) = scene(DIVIDING);
    world.apply(hero, names.effect("Fuse")).unwrap();
    world.drain_events().for_each(drop);
    world.advance(seconds(1.0));
    assert_eq!(drain_headlines(&mut world.clone()), ["formula_failed", "status_removed Fuse"]);
    assert_eq!(failed_places(&mut world), ["effects.Fuse.on_expire[1]"]);
}

#[test]
fn a_release_is_never_refused_and_the_attribute_keeps_its_last_value() {
    let (mut world, names, hero, _) = scene(
        r#"attributes = { Divisor = 1, Ratio = "12 / Divisor" }
           effects.Shift.modifiers = [{ attribute = "Divisor", add = "magnitude" }]"#,
    );
    let [up, down] = [3.0, -1.0].map(|by| names.effect("Shift").with().magnitude(by));
    assert_eq!(refusal(world.hold(hero, down.clone())), ErrorKind::CalculationFailed);
    let [up, down] = [up, down].map(|shift| world.hold(hero, shift).unwrap());
    world.release(up).unwrap();
    assert_eq!(failed_places(&mut world), ["attributes.Ratio.base"]);
    assert_eq!(world.value(hero, names.attribute("Ratio")), Ok(4.0));
    world.release(down).unwrap();
    assert_eq!(world.value(hero, names.attribute("Ratio")), Ok(12.0));
}

#[test]
fn a_zero_has_no_sign_whether_or_not_it_is_constant() {
    for infinite in ["1 / round(-0.1)", "1 / round(-Small)", "1 / (0 * -Small)", "ceil(-Small) ^ -1"] {
        let (world, names, hero, _) =
            scene(&format!("attributes.Small = 0.1 \n attributes.Capped = 'min(5, Small * {infinite})'"));
        assert_eq!(world.value(hero, names.attribute("Capped")), Ok(5.0), "{infinite}");
    }
}
