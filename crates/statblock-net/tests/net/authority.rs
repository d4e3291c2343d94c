//! Joining, reloading and leaving, and a world that only the server changes.

use std::time::Duration;

use statblock::{Command, ErrorKind, EventKind, SaveErrorKind, World};
use statblock_net::{Client, ClientEvent, Disconnect, Server, ServerEvent};

use crate::game::{Game, Line, RULES, id, millis, rules_with};

#[test]
fn a_clients_world_refuses_every_change() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    let (save, export, snapshot) =
        (game.world.save(), game.world.export(hero).unwrap(), game.world.snapshot());
    let world = game.players[0].client.world_mut();
    let now = world.now();
    let refusal = world.damage(hero, 5.0).unwrap_err();
    assert_eq!(refusal.to_string(), "not_authority: this is a client's world, which only the server changes");
    assert_eq!(world.apply(hero, id!(effect "Haste")).unwrap_err().kind(), ErrorKind::NotAuthority);
    assert_eq!(world.batch(&[Command::despawn(hero)]).unwrap_err().error().kind(), ErrorKind::NotAuthority);
    assert_eq!(world.restore(&snapshot).unwrap_err().kind(), ErrorKind::NotAuthority);
    assert_eq!(world.load(&save).unwrap_err().kind(), SaveErrorKind::NotAuthority);
    assert_eq!(world.import(&export).unwrap_err().kind(), SaveErrorKind::NotAuthority);
    assert_eq!(world.reload(RULES.clone()).unwrap_err().kind(), SaveErrorKind::NotAuthority);
    let nobody = world.spawn();
    world.advance(millis(500));
    assert_eq!((world.contains(nobody), world.now(), world.entity_count()), (false, now, 2));
    assert_eq!(game.world.restore(&world.snapshot()).unwrap_err().kind(), ErrorKind::Foreign);
    game.assert_agreement();
}

#[test]
fn a_client_explains_and_previews() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    game.world.stand(hero, id!(surface "Mud")).unwrap();
    game.world.apply(hero, id!(effect "Haste").with().source(goblin)).unwrap();
    game.assert_agreement();
    let speed = id!(attribute "MoveSpeed");
    let expected = game.world.explain(hero, speed).unwrap();
    assert_eq!(game.players[0].world().explain(hero, speed).unwrap(), expected);
    let watched = game.players[1].world().explain(hero, speed).unwrap();
    assert_eq!((watched.value, watched.contributions.len(), watched.withheld), (expected.value, 2, false));

    let strike = Command::activate(hero, id!(ability "Strike").at(goblin));
    assert_eq!(game.players[0].world().preview(&strike).events(), game.world.preview(&strike).events());
}

#[test]
fn a_world_that_the_host_overwrites_is_made_again() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    *game.players[0].client.world_mut() = World::new(rules_with("attributes.Other = 1"));
    game.players[0].client.activate(hero, id!(ability "Blink")).unwrap();
    game.assert_agreement();
    assert_eq!(game.players[0].world().entity_count(), 2);
}

#[test]
fn other_rules_are_turned_away_with_the_reason() {
    let mut game = Game::new(1);
    game.join(Line::round_trip(100), None);
    game.players[0].client = Client::new(rules_with("attributes.Gold = 5"));
    game.run(millis(500));
    assert_eq!(game.players[0].left(), Some("rules"));
    assert!(matches!(game.notices[..], [ServerEvent::Left { reason: Disconnect::Rules, .. }]));
}

#[test]
fn another_protocol_version_is_turned_away_with_the_reason() {
    let (mut world, mut server, mut client) =
        (World::new(RULES.clone()), Server::new(), Client::new(RULES.clone()));
    let (id, mut hello) = (server.connect(), client.poll_packet().unwrap());
    // The layout of this packet is the same in every version.
    assert_eq!((hello.len(), &hello[..9]), (25, &[0, 2, 0, 0, 0, 0, 0, 0, 0][..]));
    hello[1] += 1;
    server.handle_packet(id, &hello).unwrap();
    server.advance(&mut world, Duration::ZERO);
    client.handle_packet(&server.poll_packet().unwrap().1).unwrap();
    client.advance(Duration::ZERO);
    assert!(matches!(client.poll_event(), Some(ClientEvent::Left { reason: Disconnect::Version, .. })));
}

#[test]
fn a_reload_reaches_the_clients_and_restarts_nothing() {
    let (mut game, hero, _) = Game::duel(Line { loss: 20, ..Line::round_trip(100) });
    game.world.stand(hero, id!(surface "Mud")).unwrap();
    game.run(millis(2000));
    game.players[1].events.clear();
    game.world.reload(rules_with("attributes.MoveSpeed.base = 2")).unwrap();
    game.assert_agreement();
    assert_eq!(game.players[1].take(EventKind::ALL), ["attribute_changed MoveSpeed"]);
    assert_eq!(game.players[1].notices.last(), Some(&ClientEvent::Reloaded));

    // New names make new ids, and a request that was made with the old ones is still understood.
    game.players[0].client.activate(hero, id!(ability "Blink")).unwrap();
    game.world.reload(rules_with("attributes.Aardvark = 1\nabilities.Abracadabra = {}")).unwrap();
    game.run(millis(2000));
    game.assert_agreement();
    assert_eq!(game.players[0].answers(), ["ok"]);
    assert_eq!(game.players[0].world().value(hero, id!(attribute "MoveSpeed")), Ok(0.6));
}

#[test]
fn clients_follow_a_server_that_loads_an_older_save() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    let save = game.world.save();
    game.world.despawn(goblin).unwrap();
    game.world.damage(hero, 50.0).unwrap();
    game.run(millis(3000));
    game.world.load(&save).unwrap();
    game.run(millis(1000));
    assert!(game.players[1].world().now().abs_diff(game.world.now()) < millis(20));
    assert!(game.players[1].world().contains(goblin));
    game.assert_agreement();
}

#[test]
fn each_side_learns_why_the_other_has_gone() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    game.players[0].client.activate(hero, id!(ability "Blink")).unwrap();
    game.server.disconnect(game.players[0].id, "cheating\u{1b}[2J");
    game.players[1].client.disconnect();
    game.run(millis(200));
    let kicked = Disconnect::Kicked("cheating [2J".to_owned());
    assert!(
        matches!(game.players[0].notices.last(), Some(ClientEvent::Left { reason, .. }) if *reason == kicked)
    );
    assert_eq!(game.players[0].answers(), ["disconnected"]);
    assert_eq!(game.players[0].world().charges(hero, id!(ability "Blink")), Ok(2));
    assert!(matches!(game.notices.last(), Some(ServerEvent::Left { reason: Disconnect::Left, .. })));

    let silent = game.join(Line::round_trip(100), None);
    game.run(millis(1000));
    game.players[silent].line.loss = 100;
    game.run(millis(9_500));
    assert!(game.players[silent].client.is_connected());
    game.run(millis(1000));
    assert_eq!(game.players[silent].left(), Some("timed_out"));
    assert!(matches!(game.notices.last(), Some(ServerEvent::Left { reason: Disconnect::TimedOut, .. })));
}
