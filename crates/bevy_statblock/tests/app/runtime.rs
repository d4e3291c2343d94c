//! Reads and commands, with Bevy's entities and with names.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_statblock::prelude::*;
use statblock::{Command, CommandQueue, CustomHold, EventKind, HitData, Operation, SourceKind};

use crate::{STEP, Testing, adventure, app_from_toml, app_with};

#[test]
fn a_scene_reaches_the_same_hash_as_without_bevy() -> Result {
    let rules = Rules::pack("adventure")?;
    let helm =
        CustomHold::new("Helm", SourceKind::Item).modifier(rules.attribute("Armour")?, Operation::Add, 9.0);

    let mut app = app_with(StatblockPlugin::new(rules.clone()).with_seed(7));
    let [cleric, shaman, goblin] = ["Cleric", "Shaman", "Goblin"].map(|kit| app.spawn(kit));
    let mut stats = app.stats();
    stats.activate(cleric, "FrostBolt".against(goblin))?;
    stats.activate(shaman, "WarChant".against(goblin).against(shaman))?;
    stats.apply(cleric, "Poisoned".by(shaman))?;
    stats.hold_custom(cleric, helm.clone())?;
    stats.equip(cleric, "IronPlate")?;
    stats.enter(goblin, "PoisonBog".by(cleric))?;
    stats.stand(cleric, "Mud")?;
    stats.damage(cleric, Hit::new(8.0).by(goblin))?;
    stats.modify(cleric, "Stamina", -5.0)?;
    stats.emit(cleric, "Event.GuardBreak", Some(goblin), 2.0)?;
    stats.kill(shaman, Some(cleric))?;
    app.frames(25);
    app.world_mut().despawn(shaman);
    let through_bevy = app.stats().world().state_hash();

    let mut world = statblock::World::with_seed(rules.clone(), 7);
    let [cleric, shaman, goblin] =
        ["Cleric", "Shaman", "Goblin"].map(|kit| world.spawn_kit(rules.kit(kit).unwrap()).unwrap());
    world.activate(cleric, rules.ability("FrostBolt")?.at(goblin))?;
    world.activate(shaman, rules.ability("WarChant")?.at(goblin).at(shaman))?;
    world.apply(cleric, rules.effect("Poisoned")?.with().source(shaman))?;
    world.hold_custom(cleric, helm)?;
    world.equip(cleric, rules.item("IronPlate")?)?;
    world.enter(goblin, rules.area("PoisonBog")?.with().source(cleric))?;
    world.stand(cleric, rules.surface("Mud")?)?;
    world.damage(cleric, Hit::new(8.0).source(goblin))?;
    world.modify(cleric, rules.vital("Stamina")?, -5.0)?;
    world.emit(cleric, rules.tag("Event.GuardBreak")?, Some(goblin), 2.0)?;
    world.kill(shaman, Some(cleric))?;
    world.advance(STEP * 25);
    world.despawn(shaman)?;
    assert_eq!(through_bevy, world.state_hash());
    Ok(())
}

#[test]
fn a_hud_reads_statuses_explanations_and_previews() -> Result {
    let mut app = adventure();
    let [cleric, goblin] = ["Cleric", "Goblin"].map(|kit| app.spawn(kit));
    app.stats().activate(cleric, "FrostBolt".against(goblin))?;
    app.frames(10);

    let stats = app.stats();
    let hud: Vec<_> = stats
        .statuses(goblin)?
        .map(|it| (it.name(), it.remaining(), stats.entity(it.source().unwrap())))
        .collect();
    assert_eq!(hud, [("Slow", Some(Duration::from_secs(2)), Some(cleric))]);
    assert_eq!(stats.cooldown(cleric, "FrostBolt")?, Duration::from_secs(2));
    assert_eq!(stats.call(goblin, "move_speed", &[10.0])?, 6.0);
    assert!(stats.explain(goblin, "MoveSpeed")?.to_string().contains("Slow"));
    let blow = stats.preview(&Command::damage(stats.handle(goblin)?, 25.0));
    assert!(blow.events().iter().any(|event| event.kind() == EventKind::Died) && !stats.is_dead(goblin)?);
    Ok(())
}

#[test]
fn refusals_are_told_from_mistakes() -> Result {
    let mut app = adventure();
    let boss = app.spawn("Boss");
    let rock = app.world_mut().spawn_empty().id();
    let mut stats = app.stats();
    assert_eq!(stats.apply(boss, "Taunted").unwrap_err().kind(), Some(ErrorKind::Immune));
    assert_eq!(stats.apply(boss, "Taunted").allow_refusal(), Ok(None));
    assert!(stats.apply(boss, "Slow").allow_refusal()?.is_some());

    assert!(matches!(stats.apply(boss, "Slwo").allow_refusal(), Err(StatError::UnknownName(_))));
    assert_eq!(stats.apply(boss, "Slow".by(rock)).allow_refusal(), Err(StatError::NoStatBlock(rock)));
    assert_eq!(stats.damage(boss, f64::NAN).allow_refusal().unwrap_err().kind(), Some(ErrorKind::Invalid));
    Ok(())
}

#[test]
fn batches_are_whole_and_readers_can_fill_a_queue() -> Result {
    let mut app = adventure();
    let hero = app.spawn("Cleric");
    let mut stats = app.stats();
    let (handle, stamina) = (stats.handle(hero)?, stats.rules().vital("Stamina")?);
    let refused = stats.batch(&[Command::damage(handle, 5.0), Command::modify(handle, stamina, -500.0)]);
    assert_eq!(refused.allow_refusal(), Ok(None));

    let queue = app.run_once(|blocks: Query<Entity, With<StatBlock>>, stats: Stats| {
        let queue = CommandQueue::new();
        blocks
            .par_iter()
            .for_each(|entity| drop(queue.push(Command::damage(stats.handle(entity).unwrap(), 1.0))));
        queue
    });
    assert_eq!(app.stats().run_queue(&queue), 1);
    assert_eq!(app.stats().vital(hero, "Health")?.value, 99.0);
    Ok(())
}

#[test]
fn a_projectile_carries_its_activation_past_its_users_end() -> Result {
    let mut app = app_from_toml(
        r#"
        vitals.Health = 100
        abilities.Shoot.on_hit = [{ damage = 7 }]
        kits.Archer.abilities = ["Shoot"]
        "#,
    );
    let [archer, target] = ["Archer"; 2].map(|kit| app.spawn(kit));
    let arrow = app.stats().activate(archer, "Shoot")?;
    app.world_mut().despawn(archer);
    app.stats().report_hit(&arrow, target)?;
    assert_eq!(app.stats().vital(target, "Health")?.value, 93.0);
    Ok(())
}

#[test]
fn a_calculation_is_registered_when_rules_first_declare_it() -> Result {
    let plain = Rules::from_toml("vitals.Health = 100")?;
    let native = Rules::from_toml(
        r#"
        vitals.Health = 100
        calculations.Headshot.native = true
        effects.Bullet.on_apply = [{ damage = 10, calculation = "Headshot" }]
        "#,
    )?;
    for first in [&native, &plain] {
        let mut app = app_with(StatblockPlugin::new(first.clone()).with_calculation("Headshot", |context| {
            Ok(context.input() * context.hit_data().map_or(1.0, |hit| hit.part as f64))
        }));
        let target = app.world_mut().spawn(StatBlock::default()).id();
        app.stats().reload(native.clone())?;
        app.stats()
            .apply(target, native.effect("Bullet")?.with().hit_data(HitData::new([0.0; 3], [0.0; 3], 3)))?;
        assert_eq!(app.stats().vital(target, "Health")?.value, 70.0);
    }
    Ok(())
}

#[test]
fn bulk_effects_reach_members_and_lists() -> Result {
    let mut app = app_from_toml(
        r#"
        vitals.Health = 100
        effects.Frost.on_apply = [{ vital = "Health", add = -60 }]
        "#,
    );
    let swarm: Vec<_> = app.world_mut().spawn_batch(vec![StatBlock::default(); 100]).collect();
    app.listen::<Died>().world_mut().despawn(swarm[0]);
    let mut stats = app.stats();
    swarm[1..].iter().try_for_each(|&member| stats.set_bulk(member, true))?;
    let frost = stats.rules().compile_bulk(stats.rules().effect("Frost")?)?;
    stats.apply_bulk(&frost)?;
    stats.apply_bulk_to(&frost, swarm[..3].iter().copied())?;
    app.update();
    assert_eq!(app.seen::<Died>().iter().map(|death| death.entity).collect::<Vec<_>>(), swarm[1..3]);
    assert_eq!(app.stats().vital(swarm[99], "Health")?.value, 40.0);
    Ok(())
}
