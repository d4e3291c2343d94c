//! Jumps in the game's time, which are neither silence nor delay.

use std::time::Duration;

use statblock::{Entity, EventKind};
use statblock_net::{Disconnect, ServerEvent};

use crate::game::{FRAME, Game, Line, id, millis};

const NIGHT: Duration = Duration::from_secs(8 * 3600);

fn timeouts(game: &mut Game) -> usize {
    game.notices.extend(std::iter::from_fn(|| game.server.poll_event()));
    let is_timeout =
        |notice: &&ServerEvent| matches!(notice, ServerEvent::Left { reason: Disconnect::TimedOut, .. });
    game.notices.iter().filter(is_timeout).count()
}

fn sleep(game: &mut Game, span: Duration) {
    assert_eq!(game.server.advance(&mut game.world, span), Duration::ZERO);
}

/// Both clients keep the server's time from frame to frame, and a request runs at the moment of its prediction.
fn assert_in_step(game: &mut Game, hero: Entity) {
    for _ in 0..100 {
        game.step();
        for player in &game.players {
            assert!(player.client.server_time().abs_diff(game.world.now()) <= millis(20));
            assert!(player.world().now().abs_diff(game.world.now()) <= millis(120));
        }
    }
    let asked = game.players[0].world().now();
    game.players[0].client.activate(hero, id!(ability "Shoot")).unwrap();
    game.run(millis(300));
    let activation = game.events.iter().rfind(|event| event.kind() == EventKind::Activated);
    assert_eq!(activation.unwrap().time(), asked);
    game.assert_agreement();
}

#[test]
fn clients_follow_a_jump_as_soon_as_they_hear_of_it() {
    let by_the_host = |game: &mut Game, span| {
        game.world.advance(span);
    };
    for jump in [sleep, by_the_host] {
        for span in [millis(1500), millis(11_000), NIGHT] {
            let (mut game, hero, _) = Game::duel(Line::round_trip(120));
            jump(&mut game, span);
            game.run(millis(80));
            assert_in_step(&mut game, hero);
        }
    }
}

#[test]
fn clients_that_are_given_the_jump_too_stay_connected() {
    for frames_later in [0, 3, 30] {
        let (mut game, hero, _) = Game::duel(Line::round_trip(120));
        sleep(&mut game, NIGHT);
        game.run(FRAME * frames_later);
        game.players.iter_mut().for_each(|player| player.client.advance(NIGHT));
        game.run(millis(1000));
        assert_in_step(&mut game, hero);
    }
}

#[test]
fn a_night_can_pass_at_a_minute_a_frame() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(120));
    for _ in 0..480 {
        sleep(&mut game, Duration::from_secs(60));
        game.step();
    }
    game.run(millis(500));
    assert_in_step(&mut game, hero);
}

#[test]
fn a_request_that_a_jump_overtakes_is_not_late() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(120));
    game.players[0].client.activate(hero, id!(ability "Shoot")).unwrap();
    sleep(&mut game, NIGHT);
    game.run(millis(1000));
    assert_eq!(game.players[0].answers(), ["ok"]);
    assert_eq!(game.players[0].take(&[EventKind::Activated]), ["activated Shoot"]);
}

#[test]
fn a_night_of_pulses_is_abridged_to_fit_the_backlog() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(120));
    game.server =
        statblock_net::Server::with_options(statblock_net::ServerOptions::default().backlog(100_000));
    game.players.clear();
    game.join(Line::round_trip(120), Some(hero));
    game.run(millis(2000));
    game.world.apply(hero, id!(effect "Mending").with().duration(NIGHT / 10)).unwrap();
    game.world.apply(goblin, id!(effect "Hexed").with().duration(NIGHT)).unwrap();
    sleep(&mut game, NIGHT);
    game.run(millis(1000));
    assert_eq!(game.count(EventKind::Died), 1);
    let told = game.players[0].take(&[EventKind::Pulse, EventKind::Died]);
    assert_eq!(told.iter().filter(|event| *event == "pulse Mending").count(), 16);
    assert!(told.contains(&"died -".to_owned()));
    assert_in_step(&mut game, hero);
}

#[test]
fn a_host_that_stalls_does_not_blame_the_other_side() {
    let (mut game, ..) = Game::duel(Line::round_trip(120));
    for player in &mut game.players {
        player.client.advance(millis(11_000));
        game.server.handle_packet(player.id, &player.client.poll_packet().unwrap()).unwrap();
    }
    game.server.update(&mut game.world, millis(11_000));
    game.run(millis(1000));
    assert_eq!(timeouts(&mut game), 0);
    game.assert_agreement();
}

#[test]
fn silence_still_times_out_at_any_length_of_step() {
    type Pass = fn(&mut Game, Duration);
    let update: Pass = |game, span| game.server.update(&mut game.world, span);
    let cases: [(Pass, Duration, usize); 4] =
        [(sleep, millis(1000), 10), (sleep, NIGHT, 40), (update, millis(1000), 10), (update, NIGHT, 1)];
    for (pass, span, steps) in cases {
        let (mut game, ..) = Game::duel(Line::round_trip(0));
        game.players.iter_mut().for_each(|player| player.line.loss = 100);
        game.step();
        for _ in 1..steps {
            pass(&mut game, span);
        }
        assert_eq!(timeouts(&mut game), 0);
        pass(&mut game, span);
        assert_eq!(timeouts(&mut game), 2);

        let client = &mut game.players[0].client;
        (0..30).for_each(|_| client.advance(NIGHT));
        assert!(client.is_connected());
        (0..10).for_each(|_| client.advance(NIGHT));
        assert!(!client.is_connected());
    }
}
