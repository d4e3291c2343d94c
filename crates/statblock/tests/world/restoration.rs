//! What effects and holds add goes away with them, to the bit.

use statblock::{Command, Entity, ErrorKind, HoldId, HoldSource, HoldView, ItemId, Outcome, World};

use crate::generate::{Game, Rng, STEPS, Style, assert_exercised, seeds};

/// Every command that would end something on the entity, other than the holds to keep.
fn endings(world: &World, entity: Entity, kept: &[HoldId]) -> Vec<Command> {
    let instances = world.instances(entity).unwrap().map(|view| Command::remove(view.id()));
    let holds = world.holds(entity).unwrap().map(|view| view.id()).filter(|hold| !kept.contains(hold));
    let ends_something = |command: &Command| {
        matches!(world.preview(command).result(), Ok(Outcome::Done | Outcome::Found(true)))
    };
    (instances.chain(holds.map(Command::release)))
        .chain(world.rules().all().map(|ability| Command::cancel(entity, ability)))
        .chain(world.tags(entity).unwrap().map(|(tag, _)| Command::untag(entity, tag)))
        .filter(ends_something)
        .collect()
}

/// Ends everything in a random order, and says how many things that was.
fn end_everything(world: &mut World, kept: &[HoldId], rng: &mut Rng) -> usize {
    let mut ended = 0;
    // Ending one thing can start another or kill, and a loose tag goes one count at a time.
    for _ in 0..10_000 {
        for entity in Vec::from_iter(world.entities()) {
            if world.is_dead(entity).unwrap() {
                world.revive(entity, 1.0).unwrap();
            }
        }
        let mut commands: Vec<Command> =
            world.entities().flat_map(|entity| endings(world, entity, kept)).collect();
        if commands.is_empty() {
            return ended;
        }
        rng.shuffle(&mut commands);
        for command in &commands {
            match world.run(command) {
                Ok(_) => ended += 1,
                Err(error) => assert_eq!(error.kind(), ErrorKind::Stale, "{command:?}"),
            }
        }
    }
    panic!("things keep coming back");
}

fn holds(world: &World) -> impl Iterator<Item = HoldView<'_>> {
    world.entities().flat_map(|entity| world.holds(entity).unwrap())
}

/// The bits of every attribute, with the tags, cues and abilities.
fn stat_blocks(world: &World) -> Vec<String> {
    let stat_block = |entity| {
        let values: Vec<f64> =
            world.rules().all().map(|attribute| world.value(entity, attribute).unwrap()).collect();
        let tags: Vec<_> = world.tags(entity).unwrap().collect();
        let cues: Vec<_> = world.cues(entity).unwrap().collect();
        let abilities: Vec<_> = world.abilities(entity).unwrap().collect();
        format!("{values:?} {tags:?} {cues:?} {abilities:?}")
    };
    world.entities().map(stat_block).collect()
}

#[test]
fn removing_effects_in_any_order_restores_every_attribute_to_the_bit() {
    let mut changed = 0;
    for seed in seeds() {
        let (mut game, mut rng) = (Game::new(seed, Style::Passive), Rng::new(seed, "order"));
        let rules = game.world.rules().clone();
        for kit in ["K0", "K1"] {
            let entity = game.world.spawn_kit(rules.kit(kit).unwrap()).unwrap();
            game.world.equip(entity, rng.among(rules.all::<ItemId>()).unwrap()).unwrap();
        }
        // A cross-affect that went and came back would take a new snapshot.
        let has_cross_affect = holds(&game.world).any(|view| view.what() == HoldSource::CrossAffect);
        game.world.set_cross_affects(!has_cross_affect).unwrap();
        let kept: Vec<HoldId> = holds(&game.world).map(|view| view.id()).collect();
        let before = stat_blocks(&game.world);
        for _ in 0..8 {
            for _ in 0..rng.between(1, 25) {
                let step = game.choose_addition();
                game.play(&step);
            }
            changed += usize::from(stat_blocks(&game.world) != before);
            end_everything(&mut game.world, &kept, &mut rng);
            assert_eq!(stat_blocks(&game.world), before);
        }
    }
    assert_exercised("a changed stat block", changed);
}

#[test]
fn tags_cues_and_grants_return_to_zero_after_any_game() {
    let mut ended = 0;
    for seed in seeds() {
        let (mut game, mut rng) = (Game::new(seed, Style::Wild), Rng::new(seed, "order"));
        (0..STEPS).for_each(|_| drop(game.play_next()));
        let world = &mut game.world;
        let (bare, entities) = (world.rules().kit("Bare").unwrap(), world.entities().collect::<Vec<_>>());
        // Without pools there are no bands.
        let kept: Vec<HoldId> = entities.iter().map(|&entity| world.set_kit(entity, bare).unwrap()).collect();
        ended += end_everything(world, &kept, &mut rng);
        for &entity in &entities {
            assert_eq!(world.tags(entity).unwrap().collect::<Vec<_>>(), []);
            assert_eq!(world.cues(entity).unwrap().collect::<Vec<_>>(), []);
            assert_eq!(world.abilities(entity).unwrap().collect::<Vec<_>>(), []);
            assert_eq!(world.holds(entity).unwrap().map(|view| view.name()).collect::<Vec<_>>(), ["Bare"]);
        }
    }
    assert_exercised("anything to end", ended);
}
