//! Random games under random rules that use every mechanic, with random things hidden.

use statblock::{AbilityId, AttributeId, Definition, EffectId, Layer, Rules, TagId, VitalId};
use statblock_net::View;

use crate::game::{Game, Line, millis, vital_events};
use crate::ledger::{assert_accounted, assert_balanced};
use crate::shared::generate::{self, Rng, Step, Style};

fn marks<I: Definition + Copy>(rules: &Rules, section: &str, chance: usize, random: &mut Rng) -> String {
    let mut text = format!("[visibility.{section}]\n");
    for name in rules.all::<I>().filter_map(|id| rules.name(id)) {
        if random.percent(chance) {
            text += &format!("{name:?} = {:?}\n", random.pick(&["public", "owner", "server"]));
        }
    }
    text
}

pub fn with_secrets(rules: &Rules, random: &mut Rng) -> Rules {
    let secrets = [
        marks::<AttributeId>(rules, "attributes", 30, random),
        marks::<VitalId>(rules, "vitals", 20, random),
        marks::<EffectId>(rules, "effects", 40, random),
        marks::<AbilityId>(rules, "abilities", 40, random),
        marks::<TagId>(rules, "tags", 10, random),
    ];
    Rules::from_layers([
        Layer::new().file("rules.toml", rules.to_toml()),
        Layer::new().file("secrets.toml", secrets.concat()),
    ])
    .unwrap()
}

#[test]
fn clients_follow_any_game() {
    let mut confirmed = 0;
    for seed in 0..crate::simulation::seeds() * 3 {
        let (mut source, mut random) = (generate::Game::new(seed, Style::Wild), Rng::new(seed, "secrets"));
        if seed % 2 == 1 {
            source.world.reload(with_secrets(source.world.rules(), &mut random)).unwrap();
        }
        let mut game = Game::new(seed);
        (game.world, game.frame) = (source.world.clone(), millis(50));
        let line = Line { jitter: millis(100), loss: 10, ..Line::round_trip(100) };
        let [owner, _] = [0, 1].map(|_| game.join(line, None));
        game.players[owner].client.world_mut().register("Native", generate::native).unwrap();
        while !game.players.iter().all(|player| player.client.is_connected()) {
            game.step();
        }
        // A change of owner loses that update's events, so some games have none.
        let owns_all = seed % 4 == 0;
        // For each entity: how many events the server had raised when it was first sent.
        let mut first_sent = std::collections::BTreeMap::new();
        for _ in 0..generate::STEPS {
            std::mem::swap(&mut source.world, &mut game.world);
            let step = source.choose();
            if !matches!(step, Step::Advance(span) if span > millis(5000)) {
                game.events.extend(source.play(&step).events);
            }
            std::mem::swap(&mut source.world, &mut game.world);
            let (player, entity) = (&mut game.players[owner], random.among(game.world.entities()));
            entity.into_iter().for_each(|entity| game.server.set_view(player.id, entity, View::Owner));
            for entity in game.world.entities().filter(|_| owns_all) {
                game.server.set_view(player.id, entity, View::Owner);
            }
            if let Some((user, ability)) = entity.zip(random.among(game.world.rules().all::<AbilityId>())) {
                let _ = player
                    .client
                    .activate(user, ability.at(random.among(game.world.entities()).unwrap_or(user)));
            }
            if random.percent(60) {
                game.step();
                for entity in game.world.entities() {
                    first_sent.entry(entity).or_insert(game.events.len());
                }
            }
        }
        game.run(millis(2000));
        game.assert_agreement();
        game.players.iter().for_each(|player| assert_balanced(&player.events, player.world()));
        confirmed += game.players[owner].answers().iter().filter(|&&answer| answer == "ok").count();
        for (&entity, &first) in first_sent.iter().filter(|_| seed % 2 == 0) {
            assert_eq!(
                vital_events(&game.players[1].events, entity, &[]),
                vital_events(&game.events[first..], entity, &[])
            );
        }
        game.players[owner].leave();
        for (&entity, &first) in first_sent.iter().filter(|_| owns_all) {
            assert_accounted(&game.players[owner], entity, &game.events[first..]);
        }
    }
    assert!(confirmed > 0);
}
