//! Saves, travel and rollback.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_statblock::prelude::*;

use crate::{Testing, adventure};

#[test]
fn the_old_levels_entities_take_nothing_of_a_save_with_them() -> Result {
    let mut saved = adventure();
    let hero = saved.spawn("Cleric");
    saved.stats().apply(hero, "Haste")?;
    saved.frames(10);
    let (bytes, bits) = (saved.stats().save(), saved.stats().handle(hero)?.to_bits());

    let mut app = adventure();
    let old = app.listen::<StatEvent>().spawn("Goblin");
    assert_eq!(app.stats().handle(old)?.to_bits(), bits, "the test needs the handles to collide");
    app.stats().load(&bytes)?;
    assert_eq!(app.stats().value(old, "MoveSpeed"), Err(StatError::Unlinked(old)));
    assert_eq!(app.stats().unlinked().collect::<Vec<_>>(), [StatHandle::from_bits(bits)]);
    let hero = app.world_mut().spawn(StatBlock::existing(StatHandle::from_bits(bits))).id();
    app.world_mut().despawn(old);
    app.frames(10);
    assert_eq!(app.stats().remaining(hero, "Haste")?, Duration::from_secs(3));
    assert_eq!(app.seen::<StatEvent>(), []);
    Ok(())
}

#[test]
fn a_bad_save_leaves_every_link() -> Result {
    let mut app = adventure();
    let hero = app.spawn("Cleric");
    let bytes = app.stats().save();
    assert!(matches!(app.stats().load(&bytes[..bytes.len() - 1]), Err(StatError::Save(_))));
    assert!(app.stats().contains(hero));
    Ok(())
}

#[test]
fn an_entity_travels_to_another_app() -> Result {
    let (mut town, mut dungeon) = (adventure(), adventure());
    let hero = town.spawn("Cleric");
    town.stats().apply(hero, "Haste")?;
    let (block, _) = dungeon.stats().import(&town.stats().export(hero)?)?;
    let hero = dungeon.listen::<CueStarted>().world_mut().spawn(block).id();
    dungeon.update();
    assert_eq!(dungeon.stats().value(hero, "MoveSpeed")?, 1.3);
    assert_eq!(dungeon.seen::<CueStarted>().iter().map(|cue| cue.entity).collect::<Vec<_>>(), [hero]);
    Ok(())
}

#[test]
fn a_group_travels_with_its_labels_and_sources() -> Result {
    let (mut town, mut dungeon) = (adventure(), adventure());
    let [hero, pet] = ["Cleric", "Goblin"].map(|kit| town.spawn(kit));
    town.stats().set_label(pet, "Rex")?;
    town.stats().apply(pet, "Haste".by(hero))?;
    dungeon.spawn("Boss");
    let (blocks, _) = dungeon.stats().import_group(&town.stats().export_group([pet, hero])?)?;
    let [hero, pet] = [hero, pet].map(|entity| {
        let old = town.stats().handle(entity).unwrap();
        let (_, block) = blocks.iter().find(|(handle, _)| *handle == old).unwrap();
        dungeon.world_mut().spawn(block.clone()).id()
    });
    let stats = dungeon.stats();
    assert_eq!(stats.label(pet)?, "Rex");
    assert_eq!(stats.statuses(pet)?.next().unwrap().source(), Some(stats.handle(hero)?));
    assert_eq!(stats.snapshot().save(), stats.save());
    Ok(())
}

#[test]
fn a_restore_keeps_the_links_that_the_snapshot_knows() -> Result {
    let mut app = adventure();
    let [hero, freed] = ["Cleric", "Goblin"].map(|kit| app.spawn(kit));
    let (snapshot, freed_handle) = (app.stats().snapshot(), app.stats().handle(freed)?);
    app.listen::<Damaged>().stats().damage(hero, 30.0)?;
    let undone = app.spawn("Goblin");
    let undone_handle = app.stats().handle(undone)?;
    app.world_mut().despawn(freed);

    app.stats().restore(&snapshot)?;
    assert_eq!(app.stats().vital(hero, "Health")?.value, 100.0);
    assert_eq!(app.stats().unlinked().collect::<Vec<_>>(), [freed_handle]);
    let boss = app.spawn("Boss");
    assert_eq!(app.stats().handle(boss)?, undone_handle, "the test needs the handle to be issued again");
    assert_eq!(app.stats().handle(undone), Err(StatError::Unlinked(undone)));
    app.world_mut().despawn(undone);
    app.update();
    assert!(app.stats().contains(boss));
    assert_eq!(app.seen::<Damaged>(), []);
    Ok(())
}
