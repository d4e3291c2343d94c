//! Who sees what.

use statblock::{Detail, Entity, ErrorKind, EventKind, Hit, Rules};
use statblock_net::{ClientEvent, View};

use crate::game::{Game, Line, RULES, id, millis};
use crate::ledger::assert_balanced;

/// What each client receives of a duel in which `secrets` has played, without the random marks of a connection.
fn bytes_after(secrets: impl Fn(&mut Game, Entity, Entity)) -> [Vec<Vec<u8>>; 2] {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    game.players.iter_mut().for_each(|player| player.received.clear());
    secrets(&mut game, hero, goblin);
    game.run(millis(7000));
    game.assert_agreement();
    [0, 1].map(|player| game.players[player].received.iter().map(|packet| packet[5..].to_vec()).collect())
}

#[test]
fn no_byte_depends_on_what_a_client_may_not_see() {
    let give = |effect: &'static str, to_hero: bool, amount: f64| {
        bytes_after(move |game, hero, goblin| {
            let (holder, victim) = if to_hero { (hero, goblin) } else { (goblin, hero) };
            game.world.apply(holder, id!(effect effect).with().magnitude(amount)).unwrap();
            // The curse keeps its source's gold and luck.
            game.world.apply(victim, id!(effect "Hexed").with().source(holder)).unwrap();
        })
    };
    assert_eq!(give("Lucky", true, 7.0), give("Lucky", true, 8.0));
    assert_eq!(give("Lucky", false, 7.0), give("Lucky", false, 8.0));
    assert_eq!(give("Rich", false, 7.0), give("Rich", false, 8.0));
    let [poor, rich] = [7.0, 8.0].map(|amount| give("Rich", true, amount));
    assert_ne!(poor[0], rich[0]);
    assert_eq!(poor[1], rich[1]);

    let nothing = bytes_after(|_, _, _| {});
    let raging = bytes_after(|game, hero, _| game.world.fill(hero, id!(vital "Rage")).unwrap());
    assert_ne!(raging[0], nothing[0]);
    assert_eq!(raging[1], nothing[1]);
    let out_of_sight = |amount: f64| {
        bytes_after(move |game, _, goblin| {
            (0..2).for_each(|player| game.server.set_view(game.players[player].id, goblin, View::Hidden));
            game.world.damage(goblin, amount).unwrap();
        })
    };
    assert_eq!(out_of_sight(1.0), out_of_sight(2.0));
}

/// The effect and ability of each hit and healing that a client has been told of.
fn causes(game: &mut Game, player: usize) -> Vec<(Option<&'static str>, Option<&'static str>)> {
    let cause = |detail: &Detail| match *detail {
        Detail::Damaged { effect, ability, .. } | Detail::Healed { effect, ability, .. } => {
            Some((effect.and_then(|id| RULES.name(id)), ability.and_then(|id| RULES.name(id))))
        }
        _ => None,
    };
    let events = std::mem::take(&mut game.players[player].events);
    events.iter().filter_map(|event| cause(event.detail())).collect()
}

#[test]
fn both_parties_to_a_hit_learn_its_cause_and_nobody_else() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    let (attacker, watcher) = (0, 1);
    let victim = game.join(Line::round_trip(100), Some(goblin));
    game.run(millis(1000));
    let jab = (Some("Sting"), Some("Jab"));
    let unknown = (None, None);

    game.players[attacker].client.activate(hero, id!(ability "Jab").at(goblin)).unwrap();
    game.run(millis(300));
    assert_eq!(causes(&mut game, attacker), [jab; 2]);
    assert_eq!(causes(&mut game, victim), [jab; 2]);
    assert_eq!(causes(&mut game, watcher), [unknown; 2]);

    // In one update: another's hit, a public ability, a server-only effect and ability, and the attacker's despawn.
    let stranger = game.spawn("Ranger");
    game.world.activate(stranger, id!(ability "Jab").at(goblin)).unwrap();
    game.world.activate(hero, id!(ability "Jab").at(goblin)).unwrap();
    game.world.activate(hero, id!(ability "Shoot").at(goblin)).unwrap();
    game.world.apply(goblin, id!(effect "Curse").with().source(hero)).unwrap();
    game.world.activate(hero, id!(ability "Smite").at(goblin)).unwrap();
    game.world.despawn(hero).unwrap();
    game.run(millis(300));
    let rest = [(None, Some("Shoot")), unknown, unknown];
    assert_eq!(causes(&mut game, attacker), [&[unknown, unknown, jab, jab][..], &rest].concat());
    assert_eq!(causes(&mut game, victim), [&[jab; 4][..], &rest].concat());
    assert_eq!(causes(&mut game, watcher), [&[unknown; 4][..], &rest].concat());
}

#[test]
fn no_byte_tells_of_a_hidden_cause() {
    let plain = |amount: f64| {
        bytes_after(move |game, hero, goblin| {
            let hit = Hit::new(amount).source(hero).damage_type(id!(damage_type "Poison"));
            game.world.damage(goblin, hit).unwrap();
        })
    };
    let cursed = bytes_after(|game, hero, goblin| {
        game.world.apply(goblin, id!(effect "Curse").with().source(hero)).unwrap();
    });
    assert_eq!(cursed, plain(3.0));
    assert_ne!(cursed, plain(4.0));
}

#[test]
fn a_server_only_effect_shows_only_in_the_value_that_it_changes() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(100));
    game.world.apply(hero, id!(effect "Jinxed")).unwrap();
    game.assert_agreement();
    for player in &mut game.players {
        assert_eq!(player.take(EventKind::ALL), ["attribute_changed MoveSpeed"]);
        assert_eq!(player.world().has_tag(hero, id!(tag "Status.Debuff")), Ok(false));
        let why = player.world().explain(hero, id!(attribute "MoveSpeed")).unwrap();
        assert_eq!((why.value, why.withheld), (0.5, true));
        assert!(
            why.to_string().ends_with("server    0.5      with steps that this client is not shown"),
            "{why}"
        );
    }
}

#[test]
fn only_an_owner_has_holds_cooldowns_and_private_numbers() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    game.world.equip(hero, id!(item "IronPlate")).unwrap();
    game.world.apply(hero, id!(effect "Rich").with().magnitude(9.0)).unwrap();
    game.world.activate(hero, id!(ability "FrostBolt").at(goblin)).unwrap();
    game.assert_agreement();
    let facts = |game: &Game, player: usize| {
        let world = game.players[player].world();
        let values = ["Armour", "Gold"].map(|name| world.value(hero, id!(attribute name)).unwrap());
        let cooling = !world.cooldown(hero, id!(ability "FrostBolt")).unwrap().is_zero();
        (
            values,
            world.holds(hero).unwrap().count(),
            cooling,
            world.has_vital(hero, id!(vital "Rage")).unwrap(),
        )
    };
    assert_eq!(facts(&game, 0), ([20.0, 9.0], 2, true, true));
    assert_eq!(facts(&game, 1), ([20.0, 0.0], 0, false, false));

    game.server.set_view(game.players[0].id, hero, View::Public);
    game.server.set_view(game.players[1].id, hero, View::Owner);
    game.assert_agreement();
    assert_eq!((facts(&game, 0).0, facts(&game, 1).0), ([20.0, 0.0], [20.0, 9.0]));
    assert!(!game.players[0].notices.iter().any(|notice| matches!(notice, ClientEvent::Vanished { .. })));
}

#[test]
fn an_inspector_sees_everything_and_can_do_nothing() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    let inspector = 1;
    let id = game.players[inspector].id;
    game.server.set_default_view(id, View::Inspector);
    game.run(millis(200));
    game.players[inspector].events.clear();
    game.world.equip(hero, id!(item "IronPlate")).unwrap();
    game.world.apply(hero, id!(effect "Lucky").with().magnitude(9.0)).unwrap();
    game.world.apply(hero, id!(effect "Jinxed")).unwrap();
    game.world.activate(hero, id!(ability "Blink")).unwrap();
    game.world.activate(hero, id!(ability "Smite").at(goblin)).unwrap();
    game.assert_agreement();

    let player = &mut game.players[inspector];
    let world = player.world();
    assert_eq!(world.value(hero, id!(attribute "Luck")), Ok(9.0));
    assert_eq!(world.holds(hero).unwrap().count(), 2);
    assert_eq!(world.charges(hero, id!(ability "Blink")), game.world.charges(hero, id!(ability "Blink")));
    assert!(!world.explain(hero, id!(attribute "MoveSpeed")).unwrap().withheld);
    assert_eq!(
        player.take(&[EventKind::Activated, EventKind::StatusApplied]),
        [
            "activated Blink",
            "activated Smite",
            "status_applied Haste",
            "status_applied Jinxed",
            "status_applied Plated"
        ]
    );
    assert!(!player.notices.iter().any(|notice| matches!(notice, ClientEvent::Vanished { .. })));
    assert!(!player.client.owns(hero));
    assert_eq!(
        player.client.request(hero, id!(ability "Shoot")).unwrap_err().kind(),
        ErrorKind::NotAuthority
    );
    assert_eq!(game.players[0].world().value(hero, id!(attribute "Luck")), Ok(0.0));

    // The client sends this request as the hero's owner, and has become an inspector by the time the server reads it.
    game.players[0].client.request(hero, id!(ability "Shoot")).unwrap();
    game.server.set_view(game.players[0].id, hero, View::Inspector);
    game.server.set_default_view(id, View::Public);
    game.run(millis(300));
    game.assert_agreement();
    assert_eq!(game.players[0].answers(), ["not_owner"]);
    assert_eq!(game.players[inspector].world().value(hero, id!(attribute "Luck")), Ok(0.0));
}

#[test]
fn a_late_joiner_gets_what_lasts_and_no_bursts() {
    let (mut game, hero, goblin) = Game::duel(Line::round_trip(100));
    game.server.set_view(game.players[1].id, goblin, View::Hidden);
    game.world.apply(goblin, id!(effect "Slow")).unwrap();
    game.world.activate(hero, id!(ability "Shoot").at(goblin)).unwrap();
    game.run(millis(2000));
    let late = game.join(Line::round_trip(100), None);
    game.server.set_view(game.players[1].id, goblin, View::Public);
    game.players[1].events.clear();
    game.run(millis(1000));
    for player in [1, late] {
        let player = &mut game.players[player];
        assert!(
            player.world().remaining(goblin, id!(effect "Slow")).unwrap().abs_diff(millis(2000))
                <= millis(20)
        );
        assert_balanced(&player.events, player.world());
        let mut told = player.take(EventKind::ALL);
        told.retain(|event| !event.starts_with("tag_gained Body"));
        let lasting = ["status_applied Slow", "total_changed Slow", "tag_gained Status.Debuff.Slow"];
        assert_eq!(told, [&lasting[..], &["cue_started Cue.Status.Debuff.Slow"]].concat());
    }

    game.server.show_all(game.players[late].id, false);
    game.run(millis(200));
    assert_eq!(game.players[late].world().entity_count(), 0);
    assert_eq!(
        game.players[late].take(EventKind::ALL),
        ["status_removed Slow", "cue_stopped Cue.Status.Debuff.Slow"]
    );
}

#[test]
fn a_mark_on_an_unknown_name_or_with_an_unknown_word_is_an_error() {
    let error = |mark: &str| {
        Rules::from_toml(&format!("attributes.Gold = 1\nvisibility.attributes = {mark}")).unwrap_err()
    };
    let typo = error("{ Glod = \"owner\" }").to_string();
    assert!(typo.contains(":2:27: error") && typo.contains("did you mean `Gold`?"), "{typo}");
    assert!(error("{ Gold = \"private\" }").to_string().contains("`server`"));
}
