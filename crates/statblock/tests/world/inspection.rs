//! What a HUD and a tooltip read: statuses, explanations, holds and anchors.

use statblock::{
    CustomHold, Detail, ErrorKind, Event, EventKind, Explanation, HoldSource, Inactive, Operation, Role,
    SourceKind, World,
};

use crate::cap::cap;
use crate::scene::{drain_kind, refusal, scene, seconds};

const RULES: &str = r#"
    tags = ["Asleep", "Armed", "Cursed"]
    innate = ["Sturdy"]
    attributes.Speed = { base = 10, min = 2, max = 40, final = "round(value)" }
    attributes.Armour = 0
    vitals.Stamina = { max = 100, regen = 10, regen_delay = 2 }
    groups.Charms.weights = [0.5]
    effects.Sturdy.modifiers = [{ attribute = "Armour", add = 1 }]
    effects.Haste = { status = "Status.Haste", suspended_by = ["Asleep"], modifiers = [{ attribute = "Speed", increase = 0.25 }] }
    effects.Charge = { requires = ["Armed"], modifiers = [{ attribute = "Speed", add = 5 }] }
    effects.Root.modifiers = [{ attribute = "Speed", override = 0 }]
    effects.Charm.modifiers = [{ attribute = "Speed", add = "magnitude", group = "Charms" }]
    effects.Train.on_apply = [{ base = "Speed", add = 1 }]
    effects.Plating = { params = { rank = 1 }, modifiers = [{ attribute = "Armour", add = "magnitude * params.rank" }] }
    abilities.Rest = { params = { rank = 1 }, do = [{ vital = "Stamina", set = "params.rank" }] }
    kits.Scout = { base = { Speed = 12 }, vitals = [] }
    surfaces.Mud.effects = [{ effect = "Slow", magnitude = 0.75 }]

    [effects.Slow]
    status = "Status.Slow"
    name = "Slowed"
    description = "Moves slowly."
    icon = "snail"
    magnitude = 0.5
    neutral = 1
    duration = 3
    stacking = "strongest"
    modifiers = [{ attribute = "Speed", multiply = "magnitude" }]
"#;

fn reasons(why: &Explanation) -> Vec<(&str, Option<Inactive>, Option<&str>)> {
    why.contributions.iter().map(|part| (&*part.from.name, part.inactive, part.tag.as_deref())).collect()
}

#[test]
fn a_hud_sees_each_status_that_counts() {
    let (mut world, names, hero, foe) = scene(RULES);
    let mud = world.stand(hero, names.0.surface("Mud").unwrap()).unwrap();
    let slow = world.apply(hero, names.effect("Slow").with().source(foe).stacks(2)).unwrap();
    world.apply(hero, names.effect("Haste")).unwrap();
    world.tag(hero, names.tag("Asleep")).unwrap();
    world.advance(seconds(1.0));
    assert_eq!(world.instances(hero).unwrap().count(), 4);
    let [status] = world.statuses(hero).unwrap().collect::<Vec<_>>()[..] else { panic!("one status counts") };
    assert_eq!(
        (status.name(), status.icon(), status.description()),
        ("Slowed", Some("snail"), Some("Moves slowly."))
    );
    assert_eq!(
        (Some(status.id()), status.status(), status.source()),
        (slow, Some(names.tag("Status.Slow")), Some(foe))
    );
    assert_eq!(
        (status.magnitude(), status.stacks(), status.remaining(), status.hold()),
        (0.5, 2, Some(seconds(2.0)), None)
    );

    world.advance(seconds(2.0));
    let [status] = world.statuses(hero).unwrap().collect::<Vec<_>>()[..] else {
        panic!("the mud takes over")
    };
    assert_eq!((status.magnitude(), status.remaining(), status.hold()), (0.75, None, Some(mud)));
    assert_eq!(status.source_kind(), SourceKind::Surface);
}

#[test]
fn time_left_is_told_in_the_holders_own_time() {
    let (mut world, names, hero, _) = scene(RULES);
    world.apply(hero, names.effect("Slow")).unwrap();
    world.set_time_scale(hero, 0.25).unwrap();
    world.advance(seconds(4.0));
    assert_eq!(
        world.statuses(hero).unwrap().map(|status| status.remaining()).collect::<Vec<_>>(),
        [Some(seconds(2.0))]
    );
}

#[test]
fn an_explanation_gives_every_step_and_source() {
    let (mut world, names, hero, foe) = scene(RULES);
    world.set_kit(hero, names.kit("Scout")).unwrap();
    world.apply(hero, names.effect("Train")).unwrap();
    let mud = world.stand(hero, names.0.surface("Mud").unwrap()).unwrap();
    let haste = world.apply(hero, names.effect("Haste").with().source(foe).stacks(2)).unwrap();
    let why = world.explain(hero, names.attribute("Speed")).unwrap();
    assert_eq!((why.base, why.kit.as_deref(), why.permanent), (12.0, Some("Scout"), 1.0));
    assert_eq!(
        (why.combined, why.finished, why.min, why.max, why.value),
        (14.625, Some(15.0), Some(2.0), Some(40.0), 15.0)
    );
    let [increase, multiply] = &why.contributions[..] else { panic!("{why}") };
    assert_eq!((increase.operation, increase.value, increase.from.stacks), (Operation::Increase, 0.5, 2));
    assert_eq!((increase.from.instance, increase.from.source), (haste, Some(foe)));
    assert_eq!(
        (multiply.value, multiply.from.hold, multiply.from.held_by.as_deref()),
        (0.75, Some(mud), Some("surface Mud"))
    );
    let table = [
        "Speed = 15",
        "  base      12       kit Scout",
        "  permanent 1",
        "  increase  0.5      Haste, 2 stacks, from the foe",
        "  multiply  0.75     Slow, held by surface Mud",
        "  final     15       from 14.625",
        "  clamp     15       within 2..40",
    ];
    assert_eq!(why.display_with(|_| "the foe").to_string(), table.join("\n"));
}

#[test]
fn an_explanation_says_why_a_modifier_does_not_count() {
    let (mut world, names, hero, _) = scene(RULES);
    let speed = names.attribute("Speed");
    world.apply(hero, names.effect("Slow")).unwrap();
    world.apply(hero, names.effect("Slow").with().magnitude(0.9)).unwrap();
    world.hold(hero, names.effect("Slow").with().magnitude(0.1)).unwrap();
    world.hold(hero, names.effect("Charge")).unwrap();
    world.apply(hero, names.effect("Haste")).unwrap();
    world.tag(hero, names.tag("Asleep")).unwrap();
    world.tag(hero, names.tag("Immune.Status")).unwrap();
    let why = world.explain(hero, speed).unwrap();
    let expected = [
        ("Charge", Some(Inactive::Requirements), Some("Armed")),
        ("Haste", Some(Inactive::Suspended), Some("Asleep")),
        ("Slow", None, None),
        ("Slow", Some(Inactive::Weaker), None),
        ("Slow", Some(Inactive::Immune), Some("Immune.Status")),
    ];
    assert_eq!((reasons(&why), why.value), (expected.to_vec(), 5.0));
}

#[test]
fn an_explanation_tells_a_missing_tag_from_one_that_is_there() {
    for (condition, reason) in [
        ("active_while = ['State.LowLife']", "suspended, lacks State.LowLife"),
        ("suspended_by = ['State.Wet']", "suspended, State.Wet"),
        ("requires = ['State.LowLife']", "requirements, lacks State.LowLife"),
        ("blocked_by = ['State']", "requirements, blocked by State"),
    ] {
        let text = format!(
            "tags = ['State.LowLife', 'State.Wet']
             attributes.Power = 1
             effects.Rage = {{ {condition}, modifiers = [{{ attribute = 'Power', add = 1 }}] }}"
        );
        let rules = statblock::Rules::from_toml(&text).unwrap();
        let mut world = statblock::World::new(rules.clone());
        let hero = world.spawn();
        world.tag(hero, rules.tag("State.Wet").unwrap()).unwrap();
        world.hold(hero, rules.effect("Rage").unwrap()).unwrap();
        let why = world.explain(hero, rules.attribute("Power").unwrap()).unwrap().to_string();
        assert!(why.ends_with(&format!("(does not count: {reason})")), "{why}");
    }
}

#[test]
fn an_override_replaces_everything_inside_the_clamp() {
    let (mut world, names, hero, _) = scene(RULES);
    for effect in ["Root", "Haste", "Root"] {
        world.apply(hero, names.effect(effect)).unwrap();
    }
    let why = world.explain(hero, names.attribute("Speed")).unwrap();
    let overridden = Some(Inactive::Overridden);
    assert_eq!(
        reasons(&why),
        [("Haste", overridden, None), ("Root", overridden, None), ("Root", None, None)]
    );
    assert_eq!((why.combined, why.finished, why.value), (0.0, None, 2.0));
    assert!(why.to_string().ends_with("clamp     2        from 0, within 2..40"), "{why}");
}

#[test]
fn an_explanation_gives_the_weight_of_each_rank_in_a_group() {
    let (mut world, names, hero, _) = scene(RULES);
    for magnitude in [2.0, 8.0] {
        world.apply(hero, names.effect("Charm").with().magnitude(magnitude)).unwrap();
    }
    let why = world.explain(hero, names.attribute("Speed")).unwrap();
    let ranks: Vec<_> = why
        .contributions
        .iter()
        .map(|part| (part.value, part.group.clone().unwrap(), part.inactive))
        .collect();
    assert_eq!(
        ranks,
        [(8.0, ("Charms".into(), 0.5), None), (2.0, ("Charms".into(), 0.0), Some(Inactive::Weaker))]
    );
    assert_eq!(why.value, 14.0);
}

#[test]
fn a_custom_hold_gives_all_its_parts_and_takes_them_back() {
    let (mut world, names, hero, smith) = scene(RULES);
    let (armour, plating, rank, rest) =
        (names.attribute("Armour"), names.effect("Plating"), names.param("rank"), names.ability("Rest"));
    let helm = CustomHold::new("Helm of Ærin", SourceKind::Item)
        .modifier(armour, Operation::Multiply, 2.0)
        .effect(plating)
        .effect(plating.with().magnitude(100.0).param(rank, 1.0))
        .tag(names.tag("Cursed"))
        .ability(rest, &[(rank, 7.0)]);
    let worn = world.hold_custom(hero, helm.with().source(smith).magnitude(5.0).param(rank, 3.0)).unwrap();
    assert_eq!(world.value(hero, armour), Ok((1.0 + 5.0 * 3.0 + 100.0) * 2.0));
    assert_eq!(world.has_tag(hero, names.tag("Cursed")), Ok(true));
    let from_item = |event: &&Event| matches!(*event.detail(), Detail::StatusApplied { source, source_kind: SourceKind::Item, .. } if source == Some(smith));
    assert_eq!(drain_kind(&mut world, EventKind::StatusApplied).iter().filter(from_item).count(), 2);
    let holds: Vec<_> =
        world.holds(hero).unwrap().map(|hold| (hold.id(), hold.what(), hold.name(), hold.source())).collect();
    assert_eq!(holds, [(worn, HoldSource::Custom(SourceKind::Item), "Helm of Ærin", Some(smith))]);
    let plain = world.explain(hero, armour).unwrap().contributions.pop().unwrap().from;
    assert_eq!((&*plain.name, plain.instance, plain.hold), ("Helm of Ærin", None, Some(worn)));
    world.activate(hero, rest).unwrap();
    assert_eq!(world.vital(hero, names.vital("Stamina")).unwrap().value, 7.0);

    let held = world.instances(hero).unwrap().next().unwrap().id();
    assert_eq!(refusal(world.remove(held)), ErrorKind::Denied);
    world.release(worn).unwrap();
    assert_eq!((world.value(hero, armour), world.tags(hero).unwrap().count()), (Ok(1.0), 0));
    assert_eq!(refusal(world.can_activate(hero, rest)), ErrorKind::NotGranted);
}

#[test]
fn a_custom_hold_has_a_largest_size() {
    cap!();
    let (mut world, names, hero, _) = scene(RULES);
    let with_tags = |count| {
        (0..count).fold(CustomHold::new("", SourceKind::Item), |hold, _| hold.tag(names.tag("Cursed")))
    };
    assert_eq!(refusal(world.hold_custom(hero, with_tags(1001))), ErrorKind::LimitReached);
    assert_eq!(
        refusal(world.hold_custom(hero, CustomHold::new("x".repeat(1025), SourceKind::Item))),
        ErrorKind::LimitReached
    );
    world.hold_custom(hero, with_tags(1000)).unwrap();
    assert_eq!(world.tags(hero).unwrap().collect::<Vec<_>>(), [(names.tag("Cursed"), 1000)]);
}

#[test]
fn an_anchor_stands_still_while_the_pool_moves() {
    let (mut world, names, hero, _) = scene(RULES);
    let stamina = names.vital("Stamina");
    let anchor = |world: &World| {
        let anchor = world.anchor(hero, stamina).unwrap().unwrap();
        (anchor.value, anchor.since, anchor.rate, anchor.max)
    };
    world.advance(seconds(1.0));
    world.modify(hero, stamina, -60.0).unwrap();
    assert_eq!(anchor(&world), (40.0, seconds(3.0), 10.0, 100.0));
    world.advance(seconds(3.0));
    assert_eq!(
        (anchor(&world), world.vital(hero, stamina).unwrap().value),
        ((40.0, seconds(3.0), 10.0, 100.0), 50.0)
    );
    world.set_time_scale(hero, 2.0).unwrap();
    assert_eq!(anchor(&world), (50.0, seconds(4.0), 20.0, 100.0));
    world.kill(hero, None).unwrap();
    assert_eq!(anchor(&world), (50.0, seconds(4.0), 0.0, 100.0));
}

#[test]
fn an_entity_without_a_vital_reads_zero_by_name_and_full_by_role() {
    let (mut world, names, ..) = scene(RULES);
    let (scout, stamina) = (world.spawn_kit(names.kit("Scout")).unwrap(), names.vital("Stamina"));
    assert_eq!((world.has_vital(scout, stamina), world.anchor(scout, stamina)), (Ok(false), Ok(None)));
    let readings = [world.vital(scout, stamina).unwrap(), world.vital_by_role(scout, Role::Stamina).unwrap()];
    assert_eq!(readings.map(|reading| (reading.value, reading.fraction())), [(0.0, 0.0), (100.0, 1.0)]);
    assert_eq!(refusal(world.fill(scout, stamina)), ErrorKind::NoVital);
}
