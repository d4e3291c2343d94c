//! What an interface asks of a client's world: hits that describe themselves, sweeps and estimates.

use statblock::{Detail, Entity, Event, NameExt, World};

use crate::game::{Game, Line, millis, rules_with};

const RULES: &str = r#"
tags = ["Skill.Hex", "Lingering"]
attributes = { Luck = 0.49, Malice = 10 }
damage.params = { crit = 0 }

[effects.Blight]
tags = ["Lingering"]
duration = 2
period = 1
stacking = "refresh"
on_pulse = [{ damage = 3 }, { heal = 1, to = "source" }]

[effects.Spite]
modifiers = [{ of = "damage", for = ["Skill.Hex"], increase = 0.5 }]

[abilities.Hex]
tags = ["Skill.Hex"]
costs = { Stamina = 20 }
cooldown = 8
let = { crit = "random() < source.Luck" }
do = [{ damage = "source.Malice * (1 + crit)", params = { crit = "crit" } }, { apply = "Blight" }]

[kits.Witch]
abilities = ["Hex"]
effects = ["Spite"]

[visibility]
abilities = { Hex = "public" }
effects = { Blight = "public" }
"#;

/// A witch and a victim. Client 0 owns the witch and client 1 watches.
fn duel() -> (Game, Entity, Entity) {
    let mut game = Game::new(1);
    game.world = World::new(rules_with(RULES));
    let witch = game.world.spawn_kit("Witch").unwrap();
    let victim = game.world.spawn();
    game.join(Line::round_trip(100), Some(witch));
    game.join(Line::round_trip(100), None);
    game.run(millis(5000));
    (game, witch, victim)
}

fn hits(world: &World, events: &[Event]) -> Vec<String> {
    let rules = world.rules();
    let describe = |event: &Event| match event.detail() {
        Detail::Damaged { ability, tags, params, .. } | Detail::Healed { ability, tags, params, .. } => {
            let ability = ability.and_then(|id| rules.name(id)).unwrap_or("-");
            let tags: Vec<_> = tags.iter().map(|&tag| rules.name(tag).unwrap()).collect();
            let is_crit = params.contains(&(rules.param("crit").unwrap(), 1.0));
            Some(format!("{} {ability} [{}] {is_crit}", event.kind().name(), tags.join(" ")))
        }
        _ => None,
    };
    let mut hits: Vec<_> = events.iter().filter_map(describe).collect();
    hits.sort();
    hits
}

#[test]
fn a_hit_describes_itself_on_clients_as_on_the_server() {
    let (mut game, witch, victim) = duel();
    game.world.set_base(witch, "Luck", 1.0).unwrap();
    game.world.activate(witch, "Hex".at(victim)).unwrap();
    game.run(millis(1500));
    game.assert_agreement();
    let expected = [
        "damaged Hex [Ability Damage Skill.Hex] true",
        "damaged Hex [Damage Lingering] false",
        "healed Hex [Lingering] false",
    ];
    assert_eq!(hits(&game.world, &game.events), expected);
    for player in &game.players {
        assert_eq!(hits(player.world(), &player.events), expected);
    }
}

#[test]
fn an_owner_that_joins_late_has_the_sweep_and_the_servers_estimate() {
    let (mut game, witch, victim) = duel();
    let hex = game.world.rules().ability("Hex").unwrap();
    game.world.activate(witch, hex.at(victim)).unwrap();
    game.run(millis(1000));
    game.rejoin(0, witch);
    game.assert_agreement();

    let world = game.players[0].world();
    assert_eq!(world.cooldown(witch, hex), Ok(millis(7000)));
    assert_eq!(world.cooldown_duration(witch, hex), Ok(millis(8000)));
    let estimate = world.estimate_ability(witch, hex.at(victim)).unwrap();
    assert_eq!(estimate, game.world.estimate_ability(witch, hex.at(victim)).unwrap());
    let damage = estimate.totals.damage;
    assert_eq!((damage.least, damage.most, estimate.totals.healing.mean), (21.0, 36.0, 2.0));
    assert!((damage.mean - 28.35).abs() < 1e-12, "{damage:?}");
    let blight = "Blight".with().source(witch);
    assert_eq!(world.estimate_effect(victim, blight.clone()), game.world.estimate_effect(victim, blight));
    game.assert_agreement();
}

#[test]
fn a_predicted_use_leaves_the_estimate_as_it_was() {
    let (mut game, witch, victim) = duel();
    let hex = game.world.rules().ability("Hex").unwrap();
    let before = game.world.estimate_ability(witch, hex.at(victim)).unwrap();
    game.players[0].client.activate(witch, hex.at(victim)).unwrap();
    for _ in 0..20 {
        assert_eq!(game.players[0].world().estimate_ability(witch, hex.at(victim)).unwrap(), before);
        game.step();
    }
}
