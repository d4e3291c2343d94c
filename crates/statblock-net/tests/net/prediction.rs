//! A client's own abilities.

use std::time::Duration;

use statblock::{Entity, ErrorKind, EventKind, World};
use statblock_net::ServerEvent;

use crate::game::{Game, Line, id, millis};
use crate::ledger::assert_balanced;

const ONE_OFFS: &[EventKind] =
    &[EventKind::Activated, EventKind::AbilityEnded, EventKind::CuePlayed, EventKind::Pulse];
const LASTING: &[EventKind] =
    &[EventKind::StatusApplied, EventKind::StatusRemoved, EventKind::CueStarted, EventKind::CueStopped];

/// Stamina, speed and charges of Blink.
fn facts(world: &World, hero: Entity) -> (f64, f64, u32) {
    let stamina = world.vital(hero, id!(vital "Stamina")).unwrap().value;
    (
        stamina,
        world.value(hero, id!(attribute "MoveSpeed")).unwrap(),
        world.charges(hero, id!(ability "Blink")).unwrap(),
    )
}

#[test]
fn cost_charge_and_effect_show_at_once_and_the_confirmation_changes_nothing() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(200));
    let owner = &mut game.players[0];
    let asked = owner.world().now();
    owner.client.activate(hero, id!(ability "Blink")).unwrap();
    assert_eq!(facts(owner.world(), hero), (90.0, 1.3, 1));
    let handle = owner.world().statuses(hero).unwrap().next().unwrap().id();
    for _ in 0..90 {
        game.step();
        let world = game.players[0].world();
        assert_eq!(
            (facts(world, hero), world.statuses(hero).unwrap().next().unwrap().id()),
            ((90.0, 1.3, 1), handle)
        );
        assert_eq!(world.cooldown(hero, id!(ability "Blink")), Ok(asked + millis(2000) - world.now()));
    }
    assert_eq!(game.players[0].answers(), ["ok"]);
    assert_eq!(game.events[0].time(), asked);
    game.run(millis(1000));
    assert_balanced(&game.players[0].events, game.players[0].world());
    let expected = [
        "activated Blink",
        "cue_played Cue.Blink",
        "status_applied Haste",
        "cue_started Cue.Status.Buff.Haste",
        "status_removed Haste",
        "cue_stopped Cue.Status.Buff.Haste",
    ];
    assert_eq!(game.players[0].take(&[ONE_OFFS, LASTING].concat()), expected);
}

#[test]
fn pulses_and_expiry_run_before_the_server_has_heard() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(1000));
    let health = |game: &Game| game.players[0].world().vital(hero, id!(vital "Health")).unwrap().value;
    game.world.damage(hero, 100.0).unwrap();
    game.run(millis(1000));
    game.players[0].client.activate(hero, id!(ability "Salve")).unwrap();
    for expected in [105.0, 110.0, 115.0, 115.0] {
        game.run(millis(100));
        assert_eq!(health(&game), expected);
    }
    assert_eq!(game.count(EventKind::Activated), 0);
    assert_eq!(game.players[0].world().statuses(hero).unwrap().count(), 0);
    for _ in 0..200 {
        game.step();
        assert_eq!(health(&game), 115.0);
    }
    let mut told = game.players[0].take(&[ONE_OFFS, &LASTING[..2]].concat());
    told.sort();
    let pulse = "pulse Mending";
    assert_eq!(
        told,
        ["activated Salve", pulse, pulse, pulse, "status_applied Mending", "status_removed Mending"]
    );
}

#[test]
fn a_refusal_undoes_all_of_it() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(200));
    game.world.apply(hero, id!(effect "Stunned").with().duration(millis(180))).unwrap();
    let owner = &mut game.players[0];
    owner.client.activate(hero, id!(ability "Blink")).unwrap();
    owner.client.activate(hero, id!(ability "Channel").at(goblin)).unwrap();
    assert_eq!(owner.world().value(hero, id!(attribute "Armour")), Ok(25.0));
    game.run(millis(500));
    let owner = &mut game.players[0];
    assert_eq!(owner.answers(), ["requirements"; 2]);
    assert_eq!(facts(owner.world(), hero), (100.0, 1.0, 2));
    assert_eq!(owner.world().running(hero, id!(ability "Channel")), Ok(None));
    assert_balanced(&owner.events, owner.world());
    assert_eq!(owner.take(&[EventKind::AbilityEnded, EventKind::VitalChanged]), ["ability_ended Channel"]);
    game.assert_agreement();
}

#[test]
fn nothing_is_predicted_of_others_and_a_cancel_is() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(200));
    let (channel, owner) = (id!(ability "Channel"), &mut game.players[0]);
    owner.client.activate(hero, id!(ability "FrostBolt").at(goblin)).unwrap();
    owner.client.activate(hero, channel.at(goblin)).unwrap();
    assert_eq!(owner.world().vital(goblin, id!(vital "Health")).unwrap().value, 40.0);
    assert_eq!(owner.world().statuses(goblin).unwrap().count(), 0);
    game.run(millis(300));
    let owner = &mut game.players[0];
    assert_eq!(owner.world().statuses(goblin).unwrap().count(), 2);
    owner.client.cancel(hero, channel).unwrap();
    assert_eq!(
        (owner.world().running(hero, channel), owner.world().statuses(goblin).unwrap().count()),
        (Ok(None), 2)
    );
    game.run(millis(300));
    assert_eq!(game.players[0].take(&[EventKind::AbilityEnded]), ["ability_ended Channel"]);
    assert_eq!(game.world.running(hero, channel), Ok(None));
    game.assert_agreement();
}

#[test]
fn a_death_waits_for_the_server() {
    let mut game = Game::new(1);
    let goblin = game.spawn("Goblin");
    game.join(Line::round_trip(400), Some(goblin));
    game.run(millis(3000));
    game.world.apply(goblin, id!(effect "Poisoned").with().magnitude(50.0)).unwrap();
    game.run(millis(990));
    let world = game.players[0].world();
    assert_eq!(
        (world.vital(goblin, id!(vital "Health")).unwrap().value, world.is_dead(goblin)),
        (0.0, Ok(false))
    );
    game.world.cleanse(goblin, id!(tag "Status.Debuff"), None).unwrap();
    game.assert_agreement();
    assert_eq!(game.players[0].take(&[EventKind::Died, EventKind::VitalDepleted]), [""; 0]);
}

/// When the server fired, in the 10 s from its first shot, with the trigger pulled in every frame.
fn shots(
    line: Line,
    frame: Duration,
    pull: impl Fn(&mut statblock_net::Client, Entity),
) -> (Vec<Duration>, Game) {
    let (mut game, hero, _) = Game::duel(line);
    game.frame = frame;
    for _ in 0..millis(11_000).as_nanos() / frame.as_nanos() {
        pull(&mut game.players[0].client, hero);
        game.step();
    }
    let times: Vec<_> = game
        .events
        .iter()
        .filter(|event| event.kind() == EventKind::Activated)
        .map(|event| event.time())
        .collect();
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= millis(500)));
    (times.iter().map(|&time| time - times[0]).filter(|&time| time < millis(10_000)).collect(), game)
}

#[test]
fn latency_does_not_lower_the_rate_of_fire() {
    let shoot = |client: &mut statblock_net::Client, hero| {
        assert!(
            client
                .activate(hero, id!(ability "Shoot"))
                .err()
                .is_none_or(|error| error.kind() == ErrorKind::Cooldown)
        );
    };
    let rough = Line { jitter: millis(40), loss: 10, duplication: 10, ..Line::round_trip(60) };
    for line in [Line::round_trip(0), Line::round_trip(100), Line::round_trip(700), rough] {
        for frame in [millis(10), Duration::from_nanos(16_666_667)] {
            let (times, mut game) = shots(line, frame, shoot);
            assert_eq!(times.len(), 20, "{times:?}");
            game.run(millis(2000));
            let fired = game.count(EventKind::Activated);
            assert_eq!(game.players[0].answers(), vec!["ok"; fired]);
            assert_eq!(game.players[0].take(&[EventKind::CuePlayed]).len(), fired);
        }
    }
}

#[test]
fn a_client_that_asks_faster_gets_no_more() {
    let (times, game) = shots(Line::round_trip(100), millis(10), |client, hero| {
        drop(client.request(hero, id!(ability "Shoot")))
    });
    assert_eq!(times.len(), 20);
    assert!(game.players[0].answers().contains(&"cooldown"));
}

#[test]
fn the_host_gets_the_activation_for_its_projectile() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    game.players[0].client.activate(hero, id!(ability "Shoot").at(goblin).origin([1.0, 2.5, -0.1])).unwrap();
    game.run(millis(200));
    let Some(ServerEvent::Activated { client, activation, request, .. }) = game.notices.last() else {
        panic!()
    };
    assert_eq!((*client, activation.user(), request.targets()), (game.players[0].id, hero, &[goblin][..]));
    assert_eq!((request.origin(), request.hit_data()), (Some([1.0, 2.5, -0.1]), None));
}

#[test]
fn a_paused_world_still_answers() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    game.is_paused = true;
    game.players[0].client.activate(hero, id!(ability "Blink")).unwrap();
    game.run(millis(1000));
    game.players[0].client.activate(hero, id!(ability "Blink")).unwrap();
    game.assert_agreement();
    assert_eq!((game.players[0].answers(), facts(&game.world, hero)), (vec!["ok"; 2], (80.0, 1.3, 0)));
}

#[test]
fn a_predicted_surface_holds_until_the_server_agrees_or_has_had_time_to() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(200));
    let (mud, speed) = (id!(surface "Mud"), |game: &Game| facts(game.players[0].world(), hero).1);
    for (surface, expected) in [(Some(mud), 0.6), (None, 1.0)] {
        for frame in 0..100 {
            game.players[0].client.predict_surface(hero, surface).unwrap();
            assert_eq!(speed(&game), expected, "{frame}");
            if frame == 15 {
                surface
                    .map_or(game.world.step_off(hero).map(drop), |mud| game.world.stand(hero, mud).map(drop))
                    .unwrap();
            }
            game.step();
        }
    }
    assert_eq!(game.players[0].take(&LASTING[..2]), ["status_applied Slow", "status_removed Slow"]);

    game.players[0].client.predict_surface(hero, Some(mud)).unwrap();
    game.run(millis(1100));
    assert_eq!(speed(&game), 1.0);
}
