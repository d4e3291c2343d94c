//! Anchors, events and clocks.

use statblock::{Detail, EventKind, RemovalCause};

use crate::game::{Game, Line, id, millis, vital_events};

#[test]
fn moving_bars_and_running_timers_cost_no_bytes() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    let (stamina, rage) = (id!(vital "Stamina"), id!(vital "Rage"));
    game.world.set(hero, stamina, 0.0).unwrap();
    game.world.fill(hero, rage).unwrap();
    game.world.apply(hero, id!(effect "Haste").with().duration(millis(60_000))).unwrap();
    game.step();
    let before = [game.payload(0), game.payload(1)];
    game.run(millis(4000));
    let watcher = game.players[1].world();
    assert!(watcher.now().abs_diff(game.world.now()) <= millis(10));
    let mut server_then = game.world.clone();
    server_then.advance(game.players[0].world().now() - game.world.now());
    assert_eq!(game.players[0].world().vital(hero, stamina), server_then.vital(hero, stamina));
    assert_eq!(
        game.players[0].world().remaining(hero, id!(effect "Haste")),
        server_then.remaining(hero, id!(effect "Haste"))
    );

    // Stamina loses its depleted tag and fills, and rage leaves its band and empties.
    game.run(millis(9000));
    assert_eq!([game.payload(0), game.payload(1)], before);
    for (player, vitals) in [(0, &["Stamina", "Rage"][..]), (1, &["Stamina"])] {
        assert_eq!(
            vital_events(&game.players[player].events, hero, vitals),
            vital_events(&game.events, hero, vitals)
        );
    }
    assert_eq!(game.count(EventKind::VitalFull), 2);
    assert_eq!(game.players[1].take(&[EventKind::TagLost]), ["tag_lost State.Exhausted"]);
    game.assert_agreement();
}

#[test]
fn a_pool_that_is_saved_at_the_last_moment_is_not_depleted_on_a_slow_client() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(600));
    let rage = id!(vital "Rage");
    game.world.set(hero, rage, 10.0).unwrap();
    game.run(millis(990));
    assert_eq!(game.players[0].world().vital(hero, rage).unwrap().value, 0.0);
    game.world.modify(hero, rage, 40.0).unwrap();
    game.run(millis(1000));
    assert_eq!(
        vital_events(&game.players[0].events, hero, &["Rage"]),
        vital_events(&game.events, hero, &["Rage"])
    );
    assert_eq!(game.count(EventKind::VitalDepleted), 0);
}

#[test]
fn depletion_reaches_clients_but_its_gameplay_event_does_not() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    game.world.set(hero, id!(vital "Rage"), 5.0).unwrap();
    game.run(millis(1500));
    assert_eq!(game.count(EventKind::Emitted), 1);
    assert_eq!(
        game.players[0].take(&[EventKind::VitalDepleted, EventKind::Emitted]),
        ["vital_depleted Rage"]
    );
}

#[test]
fn several_hits_in_one_frame_and_a_despawn_are_all_told() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    for _ in 0..3 {
        game.world.damage(goblin, statblock::Hit::new(15.0).source(hero)).unwrap();
    }
    game.world.despawn(goblin).unwrap();
    game.run(millis(200));
    let one_offs = |events: &[statblock::Event]| {
        let is_lasting = |event: &&statblock::Event| {
            use EventKind::*;
            matches!(event.kind(), TagGained | AttributeChanged | StatusRemoved)
        };
        events.iter().filter(|event| !is_lasting(event)).cloned().collect::<Vec<_>>()
    };
    assert_eq!((game.count(EventKind::Damaged), game.count(EventKind::Died)), (3, 1));
    assert_eq!(one_offs(&game.players[1].events), one_offs(&game.events));
    assert!(!game.players[1].world().contains(goblin));
}

#[test]
fn a_status_is_told_with_its_reapplication_and_the_cause_of_its_end() {
    let (mut game, _, goblin) = Game::duel(Line::round_trip(100));
    let slow = id!(effect "Slow");
    for _ in 0..2 {
        game.world.apply(goblin, slow).unwrap();
        game.run(millis(500));
    }
    game.world.cleanse(goblin, id!(tag "Status.Debuff"), None).unwrap();
    game.run(millis(500));
    game.world.apply(goblin, slow).unwrap();
    game.run(millis(6000));
    let story = |events: &[statblock::Event]| {
        let line = |event: &statblock::Event| match *event.detail() {
            Detail::StatusApplied { instance, .. } => Some((instance, None)),
            Detail::StatusRemoved { instance, cause, .. } => Some((instance, Some(cause))),
            _ => None,
        };
        events.iter().filter_map(line).collect::<Vec<_>>()
    };
    let causes: Vec<_> = story(&game.events).into_iter().map(|(_, cause)| cause).collect();
    assert_eq!(causes, [None, None, Some(RemovalCause::Cleansed), None, Some(RemovalCause::Expired)]);
    assert_eq!(story(&game.players[1].events), story(&game.events));
}

#[test]
fn a_status_costs_at_most_forty_bytes_from_start_to_end() {
    let (mut game, _, goblin) = Game::duel(Line::round_trip(100));
    let before = game.payload(1);
    game.world.apply(goblin, id!(effect "Slow")).unwrap();
    game.run(millis(6000));
    assert_eq!(game.players[1].take(&[EventKind::StatusRemoved]), ["status_removed Slow"]);
    assert!(game.payload(1) - before <= 40, "{}", game.payload(1) - before);
}

#[test]
fn the_clock_is_estimated_through_jitter_and_never_runs_backwards() {
    let (mut game, ..) = Game::duel(Line { jitter: millis(60), loss: 10, ..Line::round_trip(200) });
    let mut last = [0, 1].map(|player| game.players[player].world().now());
    for _ in 0..1000 {
        game.step();
        for (player, last) in game.players.iter().zip(&mut last) {
            assert!(player.client.server_time().abs_diff(game.world.now()) < millis(25));
            assert!(std::mem::replace(last, player.world().now()) < player.world().now());
        }
    }
    assert!((millis(200)..millis(260)).contains(&game.players[0].client.round_trip()));
}

#[test]
fn time_scales_and_bulk_effects_are_followed() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    game.world.set_bulk(goblin, true).unwrap();
    game.world.set_time_scale(hero, 0.3).unwrap();
    game.world.set(hero, id!(vital "Stamina"), 90.0).unwrap();
    game.world
        .apply_bulk(&crate::game::RULES.compile_bulk(id!(effect "Rich").with().magnitude(3.0)).unwrap())
        .unwrap();
    game.run(millis(8000));
    game.assert_agreement();
    assert_eq!(game.count(EventKind::VitalFull), 1);
    assert_eq!(
        vital_events(&game.players[1].events, hero, &["Stamina"]),
        vital_events(&game.events, hero, &["Stamina"])
    );
}

#[test]
fn a_large_world_arrives_over_a_poor_line_within_a_small_backlog() {
    let mut game = Game::new(1);
    game.server =
        statblock_net::Server::with_options(statblock_net::ServerOptions::default().backlog(20_000));
    game.frame = millis(50);
    for _ in 0..1000 {
        game.spawn("Goblin");
    }
    game.join(Line { jitter: millis(50), loss: 20, duplication: 10, ..Line::round_trip(50) }, None);
    game.run(millis(5000));
    assert!(game.payload(0) > 20_000);
    assert_eq!(game.players[0].world().entity_count(), 1000);
    game.assert_agreement();
}

#[test]
fn a_pool_that_fills_just_before_a_despawn_is_told() {
    let (mut game, _, goblin) = Game::duel(Line::round_trip(100));
    game.world.set(goblin, id!(vital "Stamina"), 99.0).unwrap();
    while game.count(EventKind::VitalFull) == 0 {
        game.step();
    }
    game.world.despawn(goblin).unwrap();
    game.run(millis(200));
    assert_eq!(vital_events(&game.players[1].events, goblin, &[]), vital_events(&game.events, goblin, &[]));
}

#[test]
fn an_outage_does_not_slow_the_repeats_after_it() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    let stamina = id!(vital "Stamina");
    game.players[1].line.loss = 100;
    for value in 0..500 {
        game.world.set(hero, stamina, f64::from(value % 90)).unwrap();
        game.step();
    }
    game.players[1].line.loss = 0;
    game.run(millis(1000));
    game.players[1].line.loss = 100;
    game.world.set(hero, stamina, 95.0).unwrap();
    game.step();
    game.players[1].line.loss = 0;
    game.run(millis(300));
    assert_eq!(game.players[1].world().vital(hero, stamina).unwrap().value, 95.0);
}

#[test]
fn a_running_server_differs_only_by_what_a_client_has_not_heard() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(120));
    for entity in [hero, goblin] {
        game.world.set(entity, id!(vital "Stamina"), 0.0).unwrap();
        game.world.apply(entity, id!(effect "Haste").with().duration(millis(60_000))).unwrap();
    }
    game.run(millis(100));
    let differing = |game: &Game| {
        let find = |player: &crate::game::Player| player.client.find_difference(&game.world);
        game.players.iter().map(|player| find(player).map(|(entity, _)| entity)).collect::<Vec<_>>()
    };
    // The bars leave their delay, lose their depleted tag and fill.
    for _ in 0..100 {
        game.run(millis(130));
        assert_eq!(differing(&game), [None, None]);
    }
    assert_eq!(game.count(EventKind::VitalFull), 2);
    game.players[0].client.activate(hero, id!(ability "Blink")).unwrap();
    assert_eq!(differing(&game), [None, None]);
    game.run(millis(300));

    game.players.iter_mut().for_each(|player| player.line.loss = 100);
    for entity in [goblin, hero] {
        game.world.drain(entity, id!(vital "Stamina"), 0.001).unwrap();
        game.run(millis(500));
        assert_eq!(differing(&game), [Some(entity); 2]);
    }
}
