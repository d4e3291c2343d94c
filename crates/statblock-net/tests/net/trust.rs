//! Clients that lie, flood or stall, and packets that are garbled.

use std::time::Duration;

use statblock::{AttributeId, Command, ErrorKind, EventKind, World};
use statblock_net::{ClientEvent, Disconnect, Request, Server, ServerEvent, ServerOptions, View};

use crate::game::{Game, Line, RULES, Random, id, millis};

fn reasons(game: &Game) -> Vec<&Disconnect> {
    game.notices
        .iter()
        .filter_map(|notice| if let ServerEvent::Left { reason, .. } = notice { Some(reason) } else { None })
        .collect()
}

#[test]
fn a_client_can_only_use_what_it_owns_on_what_it_sees() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    let (id, shoot) = (game.players[0].id, id!(ability "Shoot"));
    assert_eq!(
        game.players[0].client.request(goblin, id!(ability "Strike")).unwrap_err().kind(),
        ErrorKind::NotAuthority
    );
    let mut ask = |aim: statblock::Aim, arrange: &dyn Fn(&mut Game)| {
        game.players[0].client.request(hero, aim).unwrap();
        arrange(&mut game);
        game.run(millis(300));
    };
    ask(id!(ability "Smite").at(goblin), &|_| {});
    ask(statblock::AbilityId::from_bits(77).into(), &|_| {});
    ask(shoot.at(statblock::Entity::from_bits(99 << 32 | 50)), &|_| {});
    ask(shoot.at(goblin), &|game| game.allows = |_, request| request.targets().is_empty());
    ask(shoot.at(goblin), &|game| {
        game.allows = |_, _| true;
        game.server.set_view(id, goblin, View::Hidden);
    });
    ask(shoot.into(), &|game| game.server.set_view(id, hero, View::Public));
    assert_eq!(
        game.players[0].answers(),
        ["not_granted", "foreign", "target", "target", "target", "not_owner"]
    );
    assert_eq!(game.count(EventKind::Activated), 0);
}

#[test]
fn the_hosts_check_can_say_why_it_refuses() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    let checks: [fn(&World, &Request) -> bool; 4] = [
        |_, request| request.refuse("out of range"),
        |_, _| false,
        |_, request| request.refuse(&format!("\x1b{}", "é".repeat(200))),
        |_, request| request.refuse("overruled") || request.targets().len() == 1,
    ];
    for check in checks {
        game.allows = check;
        game.players[0].client.activate(hero, id!(ability "Shoot").at(goblin)).unwrap();
        game.run(millis(300));
    }
    assert_eq!(game.players[0].answers(), ["target", "target", "target", "ok"]);
    let messages = game.players[0].notices.iter().filter_map(|notice| match notice {
        ClientEvent::Refused { message, .. } => Some(message.as_deref()),
        _ => None,
    });
    let shortened = format!(" {}", "é".repeat(127));
    assert_eq!(messages.collect::<Vec<_>>(), [Some("out of range"), None, Some(&shortened)]);
}

#[test]
fn what_the_server_would_not_take_is_refused_before_it_is_sent() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    let (client, shoot) = (&mut game.players[0].client, id!(ability "Shoot"));
    let crowd = |count| (0..count).fold(shoot.at(goblin), |aim, _| aim.at(goblin));
    assert_eq!(
        client.request(hero, crowd(64)).unwrap_err().to_string(),
        "invalid: a request has too many targets"
    );
    assert_eq!(
        client.request(hero, shoot.at(goblin).origin([f64::NAN; 3])).unwrap_err().kind(),
        ErrorKind::Invalid
    );
    client.request(hero, crowd(63)).unwrap();
    game.run(millis(300));
    assert_eq!(game.players[0].answers(), ["ok"]);
}

#[test]
fn replayed_packets_do_nothing() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    game.players[0].client.activate(hero, id!(ability "Shoot")).unwrap();
    game.run(millis(1000));
    let (recorded, [owner, watcher]) =
        (game.players[0].sent.clone(), [0, 1].map(|player| game.players[player].id));
    recorded.iter().for_each(|packet| game.server.handle_packet(owner, packet).unwrap());
    assert!(game.server.handle_packet(watcher, recorded.last().unwrap()).is_err());
    game.run(millis(1000));
    assert_eq!(game.count(EventKind::Activated), 1);
    game.assert_agreement();
}

/// A packet of the connection that `sample` is from, with `stream` as one chunk.
fn forged(sample: &[u8], chunk: u8, stream: &[u8]) -> Vec<u8> {
    let len = [stream.len() as u8 | 0x80, (stream.len() >> 7) as u8];
    [&[3], &sample[1..5], &[0, 0, chunk], &len, stream].concat()
}

/// A request with this id, below 16,384, for no ability of no entity.
fn request(id: u16) -> [u8; 15] {
    [14, 0, id as u8 | 0x80, (id >> 7) as u8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
}

#[test]
fn repeated_oversized_and_endless_messages_end_the_connection() {
    let protocol = |cause: &str| Disconnect::Protocol(cause.to_owned());
    let flood: Vec<u8> = (1..2000).flat_map(request).collect();
    let streams = [
        ([request(1), request(1)].concat(), protocol("a request is repeated")),
        (vec![0xff, 0xff, 0x7f], protocol("a message is too long")),
        (vec![1, 0], protocol("it ends too soon")),
        (flood, Disconnect::Flooding),
    ];
    for (stream, expected) in streams {
        let (mut game, ..) = Game::duel(Line::round_trip(100));
        let (id, sample) = (game.players[0].id, game.players[0].sent.last().unwrap().clone());
        assert!(game.server.handle_packet(id, &forged(&sample, 0, &[0; 1200])).is_err());
        assert!(game.server.handle_packet(id, &forged(&sample, 64, &[0])).is_err());
        for (chunk, bytes) in (0..).zip(stream.chunks(1000)) {
            let _ = game.server.handle_packet(id, &forged(&sample, chunk, bytes));
        }
        game.run(millis(200));
        assert_eq!((reasons(&game), game.players[0].left()), (vec![&expected], Some(expected.name())));
        assert!(game.players[1].client.is_connected());
    }
}

#[test]
fn requests_beyond_the_rate_or_long_overdue_are_refused() {
    let mut game = Game::new(1);
    game.server = Server::with_options(ServerOptions::default().requests_per_second(5));
    let hero = game.spawn("Ranger");
    game.join(Line::round_trip(100), Some(hero));
    game.run(millis(1000));
    for _ in 0..8 {
        game.players[0].client.activate(hero, id!(ability "Salve")).unwrap();
    }
    game.run(millis(2000));
    assert_eq!(game.players[0].answers(), [&["too_frequent"; 3][..], &["ok"; 5]].concat());

    game.players[0].line.loss = 100;
    game.players[0].client.activate(hero, id!(ability "Salve")).unwrap();
    game.run(millis(3000));
    game.players[0].line.loss = 0;
    game.assert_agreement();
    assert_eq!(game.players[0].answers().last(), Some(&"too_late"));
}

#[test]
fn a_client_that_stops_reading_is_dropped_at_the_limit() {
    let mut game = Game::new(1);
    game.server = Server::with_options(ServerOptions::default().backlog(10_000).timeout(Duration::MAX));
    let hero = game.spawn("Ranger");
    game.join(Line::round_trip(100), Some(hero));
    game.run(millis(1000));
    game.players[0].line.loss = 100;
    let before = game.payload(0);
    let mut most = 0;
    while let Some(traffic) = game.server.traffic(game.players[0].id) {
        most = traffic.payload - before;
        game.world.set(hero, id!(vital "Stamina"), game.random.below(100) as f64).unwrap();
        game.step();
    }
    assert!((9_000..=10_000).contains(&most), "{most}");
    assert_eq!(reasons(&game), [&Disconnect::TooSlow]);
}

fn garble(packet: &mut Vec<u8>, random: &mut Random) {
    // The head is spared, so that most get past the first checks.
    let at = 5 + random.below(packet.len() as u64 - 5) as usize;
    match random.below(8) {
        0 => packet.truncate(at),
        1 | 2 => packet[at] = random.pick(&[0, 1, 3, 7, 0x7f, 0x80, 0xff]),
        3 | 4 => packet[at] ^= 1 << random.below(8),
        _ => packet[at] = random.below(256) as u8,
    }
}

/// Each packet may be changed on its way, in both directions, while the client asks, reads and previews.
#[test]
fn garbled_packets_never_panic_either_side() {
    let mut ended = 0;
    for seed in 0..crate::simulation::seeds() * 25 {
        let (mut game, mut client) = (Game::new(seed), statblock_net::Client::new(RULES.clone()));
        let (cast, id) = ([game.spawn("Ranger"), game.spawn("Ranger")], game.server.connect());
        game.server.show_all(id, true);
        game.server.set_view(id, cast[0], View::Owner);
        let is_upward = seed % 4 == 0;
        for _ in 0..25 {
            (0..3).for_each(|_| crate::simulation::meddle(&mut game, &cast));
            let ability = game.random.pick(&crate::simulation::ABILITIES);
            let _ = client.activate(cast[0], id!(ability ability).at(game.random.pick(&cast)));
            while let Some(mut packet) = client.poll_packet() {
                if is_upward && game.random.percent(30) {
                    garble(&mut packet, &mut game.random);
                }
                let _ = game.server.handle_packet(id, &packet);
            }
            game.server.advance(&mut game.world, millis(100));
            while let Some((_, mut packet)) = game.server.poll_packet() {
                if !is_upward && game.random.percent(30) {
                    garble(&mut packet, &mut game.random);
                }
                let _ = client.handle_packet(&packet);
            }
            client.advance(millis(100));
            let world = client.world();
            for entity in world.entities() {
                world
                    .explain(entity, game.random.pick(&RULES.all::<AttributeId>().collect::<Vec<_>>()))
                    .unwrap();
                world.preview(&Command::despawn(entity));
                world.best_ability(entity, None).ok();
                client.find_difference(&game.world);
            }
        }
        assert!(!client.world().save().is_empty());
        ended += u64::from(!client.is_connected());
    }
    assert!(ended > 0, "no fault reached a frame or a request");
}
