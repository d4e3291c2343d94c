//! Many entities coming into many views at once.

use statblock::Entity;
use statblock_net::View;

use crate::game::{Game, Line};

const CROWD: usize = 100;
const ENTITIES: usize = 250;
const ENTRIES_PER_UPDATE: usize = 10_000;

fn counts(game: &Game) -> Vec<usize> {
    game.players.iter().map(|player| player.world().entity_count()).collect()
}

#[test]
fn a_crowd_joins_over_several_updates_each_with_its_own_entity_first() {
    for shows_all in [false, true] {
        let mut game = Game::new(1);
        let entities: Vec<Entity> = (0..ENTITIES).map(|_| game.world.spawn()).collect();
        let hero = entities[ENTITIES - 1];
        for _ in 0..CROWD {
            let player = game.join(Line::default(), None);
            let id = game.players[player].id;
            game.server.show_all(id, shows_all);
            for &entity in entities.iter().filter(|_| !shows_all) {
                game.server.set_view(id, entity, View::Public);
            }
            game.server.set_view(id, hero, View::Owner);
        }
        game.step();
        assert!(game.players.iter().all(|player| player.client.owns(hero)));
        assert!(counts(&game).iter().sum::<usize>() <= ENTRIES_PER_UPDATE + CROWD);
        assert!(counts(&game).iter().all(|&count| count >= ENTRIES_PER_UPDATE / CROWD * 9 / 10));

        // Entities that have arrived and entities that still wait both change, despawn and are replaced.
        for position in [0, ENTITIES - 3] {
            game.world.despawn(entities[position]).unwrap();
            game.world.damage(entities[position + 1], 5.0).unwrap();
            let successor = game.world.spawn();
            for player in game.players.iter().filter(|_| !shows_all) {
                game.server.set_view(player.id, successor, View::Public);
            }
        }
        (0..3).for_each(|_| game.step());
        assert_eq!(counts(&game), [ENTITIES; CROWD]);
        for player in &game.players {
            assert_eq!(player.client.find_difference(&game.world), None);
        }
    }
}

#[test]
fn a_crowd_does_not_hold_up_a_client_that_is_playing() {
    let mut game = Game::new(1);
    for _ in 0..ENTITIES {
        game.world.spawn();
    }
    let veteran = game.join(Line::default(), None);
    game.step();
    for _ in 0..CROWD {
        game.join(Line::default(), None);
    }
    let goblin = game.spawn("Goblin");
    game.step();
    assert!(game.players[veteran].world().contains(goblin));
    assert!(counts(&game)[1..].iter().all(|&count| count < ENTITIES));
}
