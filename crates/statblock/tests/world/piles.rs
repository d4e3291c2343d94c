//! Many instances that end on one entity at one instant.

use statblock::{Entity, EventKind, World};

use crate::scene::{Names, scene, seconds};

const RULES: &str = "
attributes.Armour = 0
attributes.Souls = 0
effects.Chip = { status = 'Status.Chip', duration = 1, ends_with_source = true, modifiers = [{ attribute = 'Armour', add = -1 }] }
effects.Later = { duration = 2, modifiers = [{ attribute = 'Armour', add = -1000 }] }
effects.Reap = { duration = 1, on_expire = [{ base = 'Souls', add = 1 }] }
";

/// The hero has so many instances of `Chip` from the foe, with one each of the other effects among them.
fn chipped(count: usize) -> (World, Names, Entity, Entity) {
    let (mut world, names, hero, foe) = scene(RULES);
    for index in 0..count {
        world.apply(hero, names.effect("Chip").with().source(foe)).unwrap();
        if index == count / 2 {
            world.apply(hero, names.effect("Later")).unwrap();
            world.apply(hero, names.effect("Reap")).unwrap();
        }
    }
    world.drain_events().for_each(drop);
    (world, names, hero, foe)
}

fn count_events(world: &World, names: &Names, kind: EventKind, subject: &str) -> usize {
    let events = world.events().iter().filter(|event| event.kind() == kind);
    events.filter(|event| event.named(&names.0).subject() == Some(subject)).count()
}

/// The size of a pile, and the number of times that its attribute changes as the pile ends.
const PILES: [(usize, usize); 3] = [(64, 64), (65, 1), (1000, 1)];

#[test]
fn a_large_pile_expires_in_one_transaction() {
    for (size, changes) in PILES {
        let (mut world, names, hero, _) = chipped(size);
        world.advance(seconds(1.0));
        assert_eq!(count_events(&world, &names, EventKind::StatusRemoved, "Chip"), size);
        assert_eq!(count_events(&world, &names, EventKind::AttributeChanged, "Armour"), changes);
        assert_eq!(world.value(hero, names.attribute("Armour")), Ok(-1000.0));
        assert_eq!(world.value(hero, names.attribute("Souls")), Ok(1.0));
    }
}

#[test]
fn a_large_pile_ends_with_its_source_in_one_transaction() {
    for (size, changes) in PILES {
        let (mut world, names, hero, foe) = chipped(size);
        world.despawn(foe).unwrap();
        assert_eq!(count_events(&world, &names, EventKind::StatusRemoved, "Chip"), size);
        assert_eq!(count_events(&world, &names, EventKind::AttributeChanged, "Armour"), changes);
        assert_eq!(world.value(hero, names.attribute("Armour")), Ok(-1000.0));
        assert_eq!(world.value(hero, names.attribute("Souls")), Ok(0.0));
    }
}
