//! Handles, ids and numbers that make no sense give a typed error and change nothing.

use std::time::Duration;

use statblock::{
    AttributeId, Command, CustomHold, EffectId, Entity, ErrorKind, Hit, HitData, HoldId, InstanceId,
    Operation, Reason, Role, Rules, SourceKind, TagId, World,
};

use crate::observe::{assert_same, observe};
use crate::scene::{Names, refusal, scene};

const RULES: &str = r#"
    tags = ["Wet"]
    clocks = ["turn"]
    attributes.Power = 10
    vitals.Health.max = 100
    functions.twice = { args = ["x"], formula = "x * 2" }
    damage = { params = { pierce = 0 }, types.Fire = {} }
    effects.Buff = { duration = 5, params = { rank = 1 }, modifiers = [{ attribute = "Power", add = "magnitude" }] }
    effects.Beat = { period = "magnitude", on_pulse = [{ damage = 1 }] }
    effects.Zap.on_apply = [{ damage = 1 }]
    abilities.Shoot = { params = { rank = 1 }, on_hit = [{ damage = 1 }] }
    kits.Archer.abilities = ["Shoot"]
    items.Ring.effects = ["Buff"]
    areas.Fog.effects = ["Buff"]
    surfaces.Ice.effects = ["Buff"]
"#;

const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];

#[track_caller]
fn assert_refused(world: &mut World, kind: ErrorKind, commands: impl IntoIterator<Item = Command>) {
    world.drain_events().for_each(drop);
    let before = observe(world);
    for command in commands {
        let foreseen = world.preview(&command).result().clone();
        let result = world.run(&command);
        assert_eq!(result.as_ref().map_err(|error| error.kind()), Err(kind), "{command:?}");
        assert_eq!(foreseen, result);
        assert_eq!(world.events(), [], "{command:?}");
        assert_same("a refusal changed something", &before, &observe(world));
    }
}

/// Every command that takes an entity and an id, with the ids of these rules.
fn commands_with_ids(names: &Names, entity: Entity) -> Vec<Command> {
    let (rules, wet, health) = (&names.0, names.tag("Wet"), names.vital("Health"));
    let loot = CustomHold::new("Loot", SourceKind::Item);
    vec![
        Command::set_kit(entity, names.kit("Archer")),
        Command::apply(entity, names.effect("Buff")),
        Command::cleanse(entity, wet, None),
        Command::hold(entity, names.effect("Buff")),
        Command::hold_custom(entity, loot.clone().tag(wet)),
        Command::hold_custom(entity, loot.clone().effect(names.effect("Buff"))),
        Command::hold_custom(entity, loot.clone().ability(names.ability("Shoot"), &[])),
        Command::hold_custom(entity, loot.modifier(names.attribute("Power"), Operation::Add, 1.0)),
        Command::equip(entity, names.item("Ring")),
        Command::unequip(entity, names.item("Ring")),
        Command::enter(entity, rules.area("Fog").unwrap()),
        Command::leave(entity, rules.area("Fog").unwrap()),
        Command::stand(entity, rules.surface("Ice").unwrap()),
        Command::tag(entity, wet),
        Command::untag(entity, wet),
        Command::emit(entity, wet, None, 0.0),
        Command::modify(entity, health, -1.0),
        Command::drain(entity, health, 1.0),
        Command::set(entity, health, 1.0),
        Command::fill(entity, health),
        Command::damage(entity, Hit::new(1.0).damage_type(rules.damage_type("Fire").unwrap())),
        Command::heal(entity, Hit::new(1.0).tag(wet)),
        Command::activate(entity, names.ability("Shoot")),
        Command::cancel(entity, names.ability("Shoot")),
        Command::tick(entity, rules.clock("turn").unwrap()),
    ]
}

/// Gives the bad handle every part that an entity can play, in commands and in reads.
#[track_caller]
fn assert_entity_refused(world: &mut World, names: &Names, bad: Entity, kind: ErrorKind) {
    let (buff, shoot, power, health) =
        (names.effect("Buff"), names.ability("Shoot"), names.attribute("Power"), names.vital("Health"));
    let archer = world.spawn_kit(names.kit("Archer")).unwrap();
    let arrow = world.activate(archer, shoot).unwrap();
    let others = [
        Command::despawn(bad),
        Command::step_off(bad),
        Command::kill(bad, None),
        Command::revive(bad, 1.0),
        Command::set_time_scale(bad, 2.0),
        Command::report_hit(&arrow, bad),
        Command::spawn_kit(names.kit("Archer").with().source(bad)),
        Command::apply(archer, buff.with().source(bad)),
        Command::equip(archer, names.item("Ring").with().source(bad)),
        Command::hold_custom(
            archer,
            CustomHold::new("Loot", SourceKind::Item).effect(buff.with().source(bad)),
        ),
        Command::emit(archer, names.tag("Wet"), Some(bad), 0.0),
        Command::damage(archer, Hit::new(1.0).source(bad)),
        Command::kill(archer, Some(bad)),
        Command::activate(archer, shoot.at(archer).at(bad)),
    ];
    assert_refused(world, kind, commands_with_ids(names, bad).into_iter().chain(others));
    let reads = [
        world.kit(bad).err(),
        world.is_dead(bad).err(),
        world.time_scale(bad).err(),
        world.value(bad, power).err(),
        world.base(bad, power).err(),
        world.explain(bad, power).err(),
        world.call(bad, names.0.function("twice").unwrap(), &[1.0]).err(),
        world.has_tag(bad, names.tag("Wet")).err(),
        world.tags(bad).err(),
        world.cues(bad).err(),
        world.vital(bad, health).err(),
        world.vital_by_role(bad, Role::Health).err(),
        world.anchor(bad, health).err(),
        world.statuses(bad).err(),
        world.holds(bad).err(),
        world.stacks(bad, buff).err(),
        world.remaining(bad, buff).err(),
        world.can_activate(bad, shoot).err(),
        world.score(archer, shoot.at(bad)).err(),
        world.best_ability(bad, None).err(),
        world.charges(bad, shoot).err(),
        world.cooldown(bad, shoot).err(),
        world.running(bad, shoot).err(),
    ];
    for (position, error) in reads.into_iter().enumerate() {
        assert_eq!(error.map(|error| error.kind()), Some(kind), "read {position}");
    }
    assert!(!world.contains(bad));
}

#[test]
fn a_despawned_entity_is_stale_even_once_its_place_is_reused() {
    let (mut world, names, hero, _) = scene(RULES);
    world.despawn(hero).unwrap();
    assert_eq!(refusal(world.fill(hero, names.vital("Health"))), ErrorKind::Stale);
    let heir = world.spawn();
    assert_eq!(heir.to_bits() as u32, hero.to_bits() as u32, "the place must be reused for this to test it");
    assert_entity_refused(&mut world, &names, hero, ErrorKind::Stale);
}

#[test]
fn ended_instances_and_holds_are_stale_and_spare_their_successors() {
    let (mut world, names, hero, foe) = scene(RULES);
    let (buff, ring) = (names.effect("Buff"), names.item("Ring"));
    let [expired, orphaned] = [hero, foe].map(|entity| world.apply(entity, buff).unwrap().unwrap());
    let [released, abandoned] = [hero, foe].map(|entity| world.equip(entity, ring).unwrap());
    world.despawn(foe).unwrap();
    world.release(released).unwrap();
    world.advance(Duration::from_secs(5));
    for entity in [hero, world.spawn()] {
        world.apply(entity, buff).unwrap();
        world.equip(entity, ring).unwrap();
    }
    let commands = [
        Command::remove(expired),
        Command::remove(orphaned),
        Command::release(released),
        Command::release(abandoned),
    ];
    assert_refused(&mut world, ErrorKind::Stale, commands);
}

#[test]
fn handles_from_another_world_are_foreign_although_their_bits_match() {
    let [(mut world, names, hero, _), (mut other, _, stranger, _)] = [RULES; 2].map(scene);
    let [_, (instance, hold, arrow)] = [(&mut world, hero), (&mut other, stranger)].map(|(world, entity)| {
        let instance = world.apply(entity, names.effect("Buff")).unwrap().unwrap();
        let hold = world.set_kit(entity, names.kit("Archer")).unwrap();
        (instance, hold, world.activate(entity, names.ability("Shoot")).unwrap())
    });
    assert_eq!(hero.to_bits(), stranger.to_bits());
    assert_entity_refused(&mut world, &names, stranger, ErrorKind::Foreign);
    assert_refused(
        &mut world,
        ErrorKind::Foreign,
        [Command::remove(instance), Command::release(hold), Command::report_hit(&arrow, hero)],
    );
}

#[test]
fn a_clone_accepts_the_same_handles_and_goes_its_own_way() {
    let (world, names, hero, _) = scene(RULES);
    let mut clone = world.clone();
    clone.damage(hero, 30.0).unwrap();
    assert_eq!(
        [&world, &clone].map(|world| world.vital(hero, names.vital("Health")).unwrap().value),
        [100.0, 70.0]
    );
}

#[test]
fn ids_from_another_ruleset_are_foreign() {
    let (mut world, names, hero, _) = scene(RULES);
    let other = Names(Rules::from_toml(&format!("{RULES}\nattributes.Zeal = 1")).unwrap());
    let others = [
        Command::spawn_kit(other.kit("Archer")),
        Command::apply(hero, names.effect("Buff").with().param(other.param("rank"), 2.0)),
    ];
    assert_refused(&mut world, ErrorKind::Foreign, commands_with_ids(&other, hero).into_iter().chain(others));
    assert_eq!(refusal(world.value(hero, other.attribute("Power"))), ErrorKind::Foreign);
    assert_eq!(names.0.name(other.effect("Buff")), None);
}

#[test]
fn forged_handles_are_stale_and_forged_ids_foreign() {
    let (mut world, names, hero, foe) = scene(RULES);
    world.despawn(foe).unwrap();
    let (next_generation, free_place) = (hero.to_bits() + (2 << 32), foe.to_bits() + (1 << 32));
    for bits in [0, 1, u64::MAX, u64::from(u32::MAX), 1 << 32, next_generation, free_place] {
        assert_refused(&mut world, ErrorKind::Stale, [Command::despawn(Entity::from_bits(bits))]);
        assert_entity_refused(&mut world.clone(), &names, Entity::from_bits(bits), ErrorKind::Stale);
        assert_refused(
            &mut world,
            ErrorKind::Stale,
            [Command::remove(InstanceId::from_bits(bits)), Command::release(HoldId::from_bits(bits))],
        );
    }
    let ruleset = names.effect("Buff").to_bits() >> 32 << 32;
    for bits in [0, u64::MAX, ruleset | 5000, ruleset | 1 << 16, ruleset | u64::from(u32::MAX)] {
        assert_refused(
            &mut world,
            ErrorKind::Foreign,
            [Command::apply(hero, EffectId::from_bits(bits)), Command::tag(hero, TagId::from_bits(bits))],
        );
        assert_eq!(refusal(world.value(hero, AttributeId::from_bits(bits))), ErrorKind::Foreign);
    }
    assert_eq!(
        world.value(
            Entity::from_bits(hero.to_bits()),
            AttributeId::from_bits(names.attribute("Power").to_bits())
        ),
        Ok(10.0)
    );
}

#[test]
fn numbers_that_are_not_finite_are_invalid() {
    let (mut world, names, hero, _) = scene(RULES);
    world.set_kit(hero, names.kit("Archer")).unwrap();
    let (buff, health, rank, shoot) =
        (names.effect("Buff"), names.vital("Health"), names.param("rank"), names.ability("Shoot"));
    let loot = || CustomHold::new("Loot", SourceKind::Item).tag(names.tag("Wet"));
    for bad in NOT_FINITE {
        let commands = [
            Command::apply(hero, buff.with().magnitude(bad)),
            Command::apply(hero, buff.with().param(rank, bad)),
            Command::apply(hero, buff.with().origin([0.0, bad, 0.0])),
            Command::apply(hero, buff.with().hit_data(HitData::new([0.0; 3], [bad; 3], 0))),
            Command::equip(hero, names.item("Ring").with().magnitude(bad)),
            Command::spawn_kit(names.kit("Archer").with().magnitude(bad)),
            Command::hold_custom(hero, loot().modifier(names.attribute("Power"), Operation::Add, bad)),
            Command::hold_custom(hero, loot().effect(buff.with().magnitude(bad))),
            Command::hold_custom(hero, loot().ability(shoot, &[(rank, bad)])),
            Command::emit(hero, names.tag("Wet"), None, bad),
            Command::modify(hero, health, bad),
            Command::drain(hero, health, bad),
            Command::set(hero, health, bad),
            Command::damage(hero, bad),
            Command::damage(hero, Hit::new(1.0).param(names.param("pierce"), bad)),
            Command::heal(hero, bad),
            Command::revive(hero, bad),
            Command::activate(hero, shoot.at(hero).origin([bad; 3])),
            Command::set_time_scale(hero, bad),
        ];
        assert_refused(&mut world, ErrorKind::Invalid, commands);
        assert_eq!(refusal(world.call(hero, names.0.function("twice").unwrap(), &[bad])), ErrorKind::Invalid);
    }
}

#[test]
fn arguments_out_of_range_or_out_of_place_are_invalid() {
    let (mut world, names, hero, foe) = scene(RULES);
    world.kill(foe, None).unwrap();
    let commands = [
        Command::damage(hero, -1.0),
        Command::heal(hero, -1.0),
        Command::drain(hero, names.vital("Health"), -1.0),
        Command::set_time_scale(hero, -1.0),
        Command::set_time_scale(hero, 1001.0),
        Command::revive(foe, 0.0),
        Command::revive(foe, 1.5),
        Command::apply(hero, names.effect("Buff").with().stacks(0)),
        Command::apply(hero, names.effect("Buff").with().param(names.param("pierce"), 1.0)),
        Command::damage(hero, Hit::new(1.0).param(names.param("rank"), 1.0)),
        Command::heal(hero, Hit::new(1.0).damage_type(names.0.damage_type("Fire").unwrap())),
        Command::hold(hero, names.effect("Zap")),
        Command::hold_custom(hero, CustomHold::new("Loot", SourceKind::Item).effect(names.effect("Zap"))),
    ];
    assert_refused(&mut world, ErrorKind::Invalid, commands);
    assert_eq!(refusal(world.call(hero, names.0.function("twice").unwrap(), &[])), ErrorKind::Invalid);
}

#[test]
fn a_period_of_zero_is_refused() {
    let (mut world, names, hero, _) = scene(RULES);
    let beats = [0.0, -1.0, 1e-10].map(|period| names.effect("Beat").with().magnitude(period));
    let commands =
        beats.iter().flat_map(|beat| [Command::apply(hero, beat.clone()), Command::hold(hero, beat.clone())]);
    assert_refused(&mut world, ErrorKind::CalculationFailed, commands);
    let error = world.apply(hero, beats[0].clone()).unwrap_err();
    assert_eq!(error.failure().unwrap().place().to_string(), "effects.Beat.period");
    assert!(matches!(error.failure().unwrap().reason(), Reason::Rejected(_)));
    assert!(Rules::from_toml("effects.Beat.period = 0").is_err());
}

#[test]
fn finite_numbers_whose_result_overflows_are_refused() {
    let (mut world, names, hero, _) = scene(RULES);
    let huge = names.effect("Buff").with().magnitude(f64::MAX);
    world.apply(hero, huge.clone()).unwrap();
    assert_refused(&mut world, ErrorKind::CalculationFailed, [Command::apply(hero, huge)]);
}

#[test]
fn a_total_that_overflows_is_refused() {
    let (mut world, names, hero, _) = scene("effects.Mark.duration = 5");
    let huge = names.effect("Mark").with().magnitude(f64::MAX).stacks(2);
    assert_refused(&mut world, ErrorKind::CalculationFailed, [Command::apply(hero, huge)]);
}
