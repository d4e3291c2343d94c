//! The life of the component.

use bevy_app::Startup;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_statblock::prelude::*;

use crate::{Seen, Testing, adventure, app_from_toml, bare_app};

#[test]
fn despawning_or_removing_frees_the_block() -> Result {
    let mut app = adventure();
    let [despawned, stripped, kept] = ["Goblin"; 3].map(|kit| app.spawn(kit));
    let child = app.world_mut().spawn((StatBlock::default(), ChildOf(despawned))).id();
    assert_eq!(app.stats().vital(child, "Health")?.max, 100.0);
    assert_eq!(app.stats().world().entity_count(), 4);

    app.world_mut().despawn(despawned);
    app.world_mut().entity_mut(stripped).remove::<StatBlock>();
    assert_eq!(app.stats().world().entity_count(), 1);
    assert_eq!(app.stats().value(stripped, "Armour"), Err(StatError::NoStatBlock(stripped)));
    assert_eq!(app.stats().vital(kept, "Health")?.max, 40.0);
    Ok(())
}

#[test]
fn another_component_or_a_clone_starts_afresh() -> Result {
    let mut app = adventure();
    let goblin = app.spawn("Goblin");
    app.stats().damage(goblin, 15.0)?;
    let twin = app.world_mut().entity_mut(goblin).clone_and_spawn();
    assert_eq!(app.stats().vital(twin, "Health")?.value, 40.0);
    assert_eq!(app.stats().vital(goblin, "Health")?.value, 25.0);

    let boss = app.stats().rules().kit("Boss")?;
    app.world_mut().entity_mut(goblin).insert(StatBlock::kit_with(boss));
    assert_eq!(app.stats().vital(goblin, "Health")?.value, 600.0);
    assert_eq!(app.stats().world().entity_count(), 2);
    Ok(())
}

#[test]
fn a_block_has_one_entity() -> Result {
    let mut app = adventure();
    let owner = app.spawn("Goblin");
    let handle = app.stats().handle(owner)?;
    let thief = app.world_mut().spawn(StatBlock::existing(handle)).id();
    assert_eq!(app.stats().handle(thief), Err(StatError::Taken(owner)));
    app.world_mut().despawn(thief);
    app.world_mut().entity_mut(owner).insert(StatBlock::existing(handle));
    assert!(app.stats().contains(owner));
    assert_eq!(app.stats().entity(handle), Some(owner));

    app.world_mut().despawn(owner);
    assert_eq!(app.stats().entity(handle), None);
    let late = app.world_mut().spawn(StatBlock::existing(handle)).id();
    assert_eq!(app.stats().handle(late).unwrap_err().kind(), Some(ErrorKind::Stale));
    Ok(())
}

#[test]
fn an_unknown_kit_is_named_at_each_use_until_a_reload_brings_it() -> Result {
    let rules = "attributes.Power = 1\nkits.Troll.base.Power = 5\n";
    let mut app = app_from_toml(rules);
    let [troll, gone] = ["Trol"; 2].map(|kit| app.spawn(kit));
    let message = app.stats().value(troll, "Power").unwrap_err().to_string();
    assert!(message.contains("`Trol`") && message.contains("`Troll`"), "{message}");

    app.world_mut().despawn(gone);
    app.stats().reload(Rules::from_toml(&format!("{rules}kits.Trol.base.Power = 7"))?)?;
    assert_eq!(app.stats().value(troll, "Power")?, 7.0);
    assert_eq!(app.stats().world().entity_count(), 1);
    Ok(())
}

#[test]
fn observers_of_the_component_can_read_the_block() {
    fn note<E: EntityEvent>(event: On<E, StatBlock>, stats: Stats, mut seen: ResMut<Seen<f64>>) -> Result {
        seen.0.push(stats.vital(event.event_target(), "Health")?.value);
        Ok(())
    }
    let mut app = adventure();
    app.insert_resource(Seen::<f64>(Vec::new())).add_observer(note::<Add>).add_observer(note::<Remove>);
    let goblin = app.spawn("Goblin");
    app.stats().damage(goblin, 15.0).unwrap();
    app.world_mut().despawn(goblin);
    assert_eq!(app.seen::<f64>(), [40.0, 25.0]);
}

#[test]
fn with_stats_reaches_an_entity_that_was_only_just_spawned() -> Result {
    let mut app = bare_app();
    app.add_plugins(StatblockPlugin::new(Rules::pack("adventure")?)).add_systems(
        Startup,
        |mut commands: Commands, stats: Stats| {
            let mut goblin = commands.spawn(StatBlock::kit("Goblin"));
            assert!(!stats.contains(goblin.id()));
            goblin.with_stats(|stats, goblin| stats.apply(goblin, "Slwo"));
            goblin.with_stats(|stats, goblin| stats.apply(goblin, "Slow"));
        },
    );
    app.update();
    let speed = app.run_once(|goblin: Single<Entity, With<StatBlock>>, stats: Stats| {
        stats.value(*goblin, "MoveSpeed").ok()
    });
    assert_eq!(speed, Some(0.6));
    Ok(())
}

#[test]
fn an_entity_that_is_disabled_before_the_plugin_gets_its_block() -> Result {
    #[derive(Component)]
    struct Pooled;

    let mut app = bare_app();
    app.world_mut().register_disabling_component::<Pooled>();
    let disabled = app.world_mut().spawn((StatBlock::kit("Goblin"), Disabled)).id();
    let pooled = app.world_mut().spawn((StatBlock::kit("Boss"), Pooled)).id();
    app.add_plugins(StatblockPlugin::new(Rules::pack("adventure")?));
    assert_eq!(app.stats().vital(disabled, "Health")?.max, 40.0);
    assert_eq!(app.stats().vital(pooled, "Health")?.max, 600.0);
    Ok(())
}

#[test]
fn a_disabled_entity_keeps_its_time_and_its_events_unless_paused() -> Result {
    let mut app = adventure();
    app.listen::<Damaged>();
    let [running, paused] = [app.spawn("Goblin"), app.spawn("Goblin")];
    for goblin in [running, paused] {
        app.stats().apply(goblin, "Poisoned")?;
        app.world_mut().entity_mut(goblin).insert(Disabled);
    }
    app.stats().set_time_scale(paused, 0.0)?;
    app.frames(25);
    let hurt: Vec<Entity> = app.seen::<Damaged>().iter().map(|hit| hit.entity).collect();
    assert_eq!(hurt, [running; 2]);
    Ok(())
}

#[test]
fn nothing_is_missed_before_the_plugin_or_in_a_resource_scope() -> Result {
    let mut app = bare_app();
    let early = app.spawn("Goblin");
    app.add_plugins(StatblockPlugin::new(Rules::pack("adventure")?));
    assert_eq!(app.stats().vital(early, "Health")?.max, 40.0);

    let boss = app.world_mut().resource_scope::<StatWorld, _>(|world, _| {
        world.despawn(early);
        world.spawn(StatBlock::kit("Boss")).id()
    });
    app.update();
    assert_eq!(app.stats().vital(boss, "Health")?.max, 600.0);
    assert_eq!(app.stats().world().entity_count(), 1);
    Ok(())
}
