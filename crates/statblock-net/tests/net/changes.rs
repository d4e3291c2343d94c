//! A server looks only at what has changed. In tests, each update panics if it has missed anything.

use std::time::Duration;

use statblock::{Entity, Rules, World};
use statblock_net::{Client, Server, View};

use crate::game::{FRAME, Game, Line, RULES, id, millis};
use crate::random_rules::with_secrets;
use crate::shared::generate::{self, Rng, Step, Style};

/// A client for each audience, all of which have joined.
fn with_every_audience(world: World) -> Game {
    let mut game = Game::new(1);
    game.world = world;
    // The server captures every entity that has an event, which would hide a change that the change log has missed.
    game.world.set_recorded_events(&[]);
    for view in [View::Public, View::Owner, View::Inspector] {
        let player = game.join(Line::default(), None);
        game.server.set_default_view(game.players[player].id, view);
    }
    game.run(FRAME * 3);
    game
}

#[test]
fn no_change_is_missed_in_any_game() {
    for seed in generate::seeds() {
        let mut source = generate::Game::new(seed, Style::Wild);
        let mut random = Rng::new(seed, "secrets");
        if seed % 2 == 1 {
            source.world.reload(with_secrets(source.world.rules(), &mut random)).unwrap();
        }
        let mut game = with_every_audience(source.world.clone());
        game.players[1].client.world_mut().register("Native", generate::native).unwrap();
        game.frame = millis(70);
        let mut earlier = game.world.snapshot();
        for _ in 0..generate::STEPS {
            std::mem::swap(&mut source.world, &mut game.world);
            let step = source.choose();
            if !matches!(step, Step::Advance(span) if span > millis(5000)) {
                source.play(&step);
            }
            std::mem::swap(&mut source.world, &mut game.world);
            game.server.update(&mut game.world, Duration::ZERO);
            let world = &mut game.world;
            match (random.below(60), random.among(world.entities())) {
                (0, _) => earlier = world.snapshot(),
                (1, _) => world.restore(&earlier).unwrap(),
                (2, _) => drop(world.load(&world.save()).unwrap()),
                (3, _) => drop(world.reload(world.rules().clone()).unwrap()),
                (4, Some(entity)) => drop(world.import(&world.export(entity).unwrap()).unwrap()),
                _ => {}
            }
            game.step();
        }
        game.assert_agreement();
        game.players.iter().for_each(|player| assert!(player.world().entities().eq(game.world.entities())));
    }
}

#[test]
fn a_world_that_is_replaced_at_the_same_moment_reaches_clients() {
    type Replace = fn(&mut World, World);
    let ways: [Replace; 4] = [
        |world, other| *world = other,
        |world, other| world.clone_from(&other),
        |world, other| world.restore(&other.snapshot()).unwrap(),
        |world, other| drop(world.load(&other.save()).unwrap()),
    ];
    for replace in ways {
        let mut game = with_every_audience(World::new(RULES.clone()));
        let [hero, goblin, _] = ["Ranger", "Goblin", "Goblin"].map(|kit| game.spawn(kit));
        game.assert_agreement();
        let mut other = game.world.clone();
        other.damage(hero, 5.0).unwrap();
        other.despawn(goblin).unwrap();
        other.spawn();
        other.spawn();
        replace(&mut game.world, other);
        game.assert_agreement();
        game.players.iter().for_each(|player| assert!(player.world().entities().eq(game.world.entities())));
    }
}

#[test]
fn a_server_can_go_back_to_a_world_that_it_served_before() {
    let (mut game, hero, _) = Game::duel(Line::default());
    let mut other = game.world.clone();
    other.damage(hero, 5.0).unwrap();
    for _ in 0..3 {
        std::mem::swap(&mut game.world, &mut other);
        game.assert_agreement();
    }
}

#[test]
fn two_servers_on_one_world_both_see_every_change() {
    let (mut game, hero, _) = Game::duel(Line::default());
    let mut second = Server::new();
    let id = second.connect();
    second.show_all(id, true);
    second.handle_packet(id, &Client::new(RULES.clone()).poll_packet().unwrap()).unwrap();
    for _ in 0..3 {
        game.world.damage(hero, 5.0).unwrap();
        let before = second.traffic(id).unwrap().payload;
        second.update(&mut game.world, FRAME);
        assert!(second.traffic(id).unwrap().payload > before);
        game.assert_agreement();
    }
}

#[test]
fn a_bulk_effect_reaches_clients_each_time() {
    let mut game = with_every_audience(World::new(RULES.clone()));
    let swarm: Vec<Entity> = (0..3).map(|_| game.spawn("Goblin")).collect();
    swarm.iter().for_each(|&member| game.world.set_bulk(member, true).unwrap());
    let rich = RULES.compile_bulk(id!(effect "Rich").with().magnitude(3.0)).unwrap();
    for _ in 0..3 {
        game.world.apply_bulk(&rich).unwrap();
        game.step();
        game.world.apply_bulk_to(&rich, &swarm[..1]).unwrap();
        game.step();
    }
    game.assert_agreement();
    let gold = |member| game.players[1].world().value(member, id!(attribute "Gold")).unwrap();
    assert_eq!([gold(swarm[0]), gold(swarm[2])], [18.0, 9.0]);
}

/// Under such rules, neither command writes to any list of an entity.
#[test]
fn an_import_and_a_switch_of_cross_affects_are_noticed_under_bare_rules() {
    let mut game = with_every_audience(World::new(Rules::from_toml("attributes.Gold = 0").unwrap()));
    let first = game.world.spawn();
    game.step();
    let (second, _) = game.world.import(&game.world.export(first).unwrap()).unwrap();
    game.step();
    assert!(game.players.iter().all(|player| player.world().contains(second)));

    let owner = 1;
    let before = game.payload(owner);
    game.world.set_cross_affects(false).unwrap();
    game.step();
    assert!(game.payload(owner) > before);
}
