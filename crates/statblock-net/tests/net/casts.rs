//! Running abilities and the wholes of timers, as clients see and predict them.

use statblock::{AbilityId, Entity, EventKind, HitData, World};

use crate::game::{Game, Line, millis, rules_with};

const RULES: &str = r#"
[attributes]
Omen = 0
Windup = 3

[effects]
Foretold = { modifiers = [{ attribute = "Omen", add = "magnitude" }] }
Glow = { status = "Status.Glow", duration = 5, stacking = "extend" }

[abilities.Comet]
target = "required"
active = "source.Windup"
costs = { Stamina = 30 }
pay_at = "finish"
cooldown = 6
cooldown_from = "finish"
recast = "restart"
ends_with_target = true
timeline = [{ at = 1, do = [{ apply = "Glow", to = "source" }] }, { at = 2, do = [{ activate = "Spark", free = true }] }]
on_hit = [{ damage = "source.Omen" }]

[abilities.Spark]
active = 0.5

[kits.Seer]
abilities = ["Comet"]

[visibility]
abilities = { Comet = "public" }
attributes = { Omen = "server" }
"#;

/// A seer and a victim. Client 0 owns the seer and client 1 watches.
fn duel() -> (Game, Entity, Entity, AbilityId) {
    let rules = rules_with(RULES);
    let mut game = Game::new(1);
    game.world = World::new(rules.clone());
    let seer = game.world.spawn_kit(rules.kit("Seer").unwrap()).unwrap();
    let victim = game.world.spawn();
    game.join(Line::round_trip(100), Some(seer));
    game.join(Line::round_trip(100), None);
    game.run(millis(5000));
    (game, seer, victim, rules.ability("Comet").unwrap())
}

#[test]
fn a_client_that_joins_late_has_the_wholes_and_the_aim() {
    let (mut game, seer, victim, comet) = duel();
    let glow = game.world.rules().effect("Glow").unwrap();
    let point = HitData::new([4.0, 5.0, 6.0], [0.0, 1.0, 0.0], 7);
    game.world.apply(seer, glow).unwrap();
    game.world.activate(seer, comet.at(victim).origin([1.0, 2.0, 3.0]).hit_data(point)).unwrap();
    game.run(millis(1500));
    let late = game.join(Line::round_trip(100), None);
    game.assert_agreement();

    let world = game.players[late].world();
    let cast = world.cast(seer, comet).unwrap().unwrap();
    assert_eq!((cast.remaining, cast.duration), (Some(millis(1500)), Some(millis(3000))));
    assert_eq!((cast.origin, cast.hit_data), (Some([1.0, 2.0, 3.0]), Some(point)));
    assert_eq!(cast.targets.iter().map(|target| target.to_bits()).collect::<Vec<_>>(), [victim.to_bits()]);
    assert_eq!(world.cooldown_duration(seer, comet), Ok(millis(6000)));
    let status = world.statuses(seer).unwrap().next().unwrap();
    assert_eq!((status.remaining(), status.duration()), (Some(millis(8500)), Some(millis(9000))));
}

#[test]
fn the_life_of_a_cast_is_predicted() {
    let (mut game, seer, victim, comet) = duel();
    game.players[0].client.activate(seer, comet.at(victim)).unwrap();
    game.run(millis(500));
    game.players[0].client.activate(seer, comet.at(victim)).unwrap();
    game.run(millis(3000));

    // The server has yet to finish the cast.
    let stamina = game.world.rules().vital("Stamina").unwrap();
    assert_eq!(game.world.vital(seer, stamina).unwrap().value, 100.0);
    assert!(game.players[0].world().vital(seer, stamina).unwrap().value < 71.0);
    game.run(millis(1000));
    game.assert_agreement();
    assert_eq!(game.players[0].mispredictions(seer), []);
    assert_eq!(
        game.players[0].take(&[EventKind::Activated, EventKind::AbilityEnded]),
        [
            "activated Comet",
            "ability_ended Comet",
            "activated Comet",
            "activated Spark",
            "ability_ended Spark",
            "ability_ended Comet"
        ]
    );
    assert_eq!(game.players[0].client.world_mut().drain_activations().len(), 0);
}

#[test]
fn the_death_of_a_target_cancels_a_predicted_cast() {
    let (mut game, seer, victim, comet) = duel();
    game.players[0].client.activate(seer, comet.at(victim)).unwrap();
    game.run(millis(500));
    game.world.kill(victim, None).unwrap();
    game.assert_agreement();
    let world = game.players[0].world();
    assert_eq!((world.running(seer, comet), world.charges(seer, comet)), (Ok(None), Ok(1)));
}

#[test]
fn no_byte_of_a_cast_depends_on_a_secret_that_it_keeps() {
    let bytes = |omen: f64| {
        let (mut game, seer, victim, comet) = duel();
        let foretold = game.world.rules().effect("Foretold").unwrap();
        game.players[1].received.clear();
        game.world.apply(seer, foretold.with().magnitude(omen)).unwrap();
        game.world.activate(seer, comet.at(victim)).unwrap();
        game.run(millis(500));
        assert!(game.players[1].world().cast(seer, comet).unwrap().is_some());
        // A packet starts with the random mark of its connection.
        game.players[1].received.iter().map(|packet| packet[5..].to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(bytes(7.0), bytes(8.0));
}
