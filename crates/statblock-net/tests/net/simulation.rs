//! Eight clients on bad lines, with an outage and a rejoin. `STATBLOCK_SEEDS` sets the number of runs.

use std::time::Duration;

use statblock::{Command, CustomHold, EffectId, Entity, Hit, Operation, SourceKind, VitalId};
use statblock_net::{ClientEvent, View};

use crate::game::{Game, Line, RULES, id, millis, vital_events};
use crate::ledger::{assert_accounted, assert_balanced};

pub const ABILITIES: [&str; 11] =
    ["Dodge", "Strike", "FrostBolt", "Mend", "Shoot", "Blink", "Salve", "Channel", "Cast", "Gamble", "Jab"];

pub fn seeds() -> u64 {
    std::env::var("STATBLOCK_SEEDS").map_or(4, |seeds| seeds.parse().unwrap())
}

/// One random command of the server's host. Many are refused.
pub fn meddle(game: &mut Game, cast: &[Entity]) {
    let random = &mut game.random;
    let (entity, other, amount) = (random.pick(cast), random.pick(cast), random.below(400) as f64 / 7.0);
    let effect = random.pick(&RULES.all::<EffectId>().collect::<Vec<_>>());
    let vital = random.pick(&RULES.all::<VitalId>().collect::<Vec<_>>());
    let (item, area) = (
        id!(item random.pick(&["TrailBoots", "IronPlate"])),
        id!(area random.pick(&["FrostCloud", "PoisonBog"])),
    );
    let command = match random.below(20) {
        0..=3 => Command::apply(entity, effect.with().source(other)),
        4 => Command::apply(
            entity,
            effect.with().magnitude(amount / 20.0).duration(millis(random.below(3000))),
        ),
        5 | 6 => {
            Command::damage(entity, Hit::new(amount).source(other).damage_type(id!(damage_type "Physical")))
        }
        7 => Command::heal(entity, amount),
        8 | 9 => Command::drain(entity, vital, amount * 2.0),
        10 => Command::modify(entity, vital, amount),
        11 => Command::stand(entity, id!(surface random.pick(&["Mud", "Ice", "HotPlate"]))),
        12 if random.percent(50) => Command::equip(entity, item),
        12 => Command::unequip(entity, item),
        13 if random.percent(40) => Command::enter(entity, area),
        13 => Command::leave(entity, area),
        14 => Command::cleanse(entity, id!(tag "Status"), None),
        15 => Command::revive(entity, 0.5),
        16 => Command::set_time_scale(entity, random.pick(&[0.0, 0.3, 1.0, 1.0, 2.0])),
        17 => Command::activate(entity, id!(ability random.pick(&ABILITIES)).at(other)),
        18 => {
            let ring = CustomHold::new("Ring of the Long Name", SourceKind::Item).tag(id!(tag "Surface.Ice"));
            let attribute = id!(attribute random.pick(&["Luck", "Gold", "MaxHealth", "StaminaRegen"]));
            Command::hold_custom(entity, ring.modifier(attribute, Operation::Add, amount))
        }
        _ => Command::set_kit(entity, id!(kit random.pick(&["Ranger", "Ranger", "Cleric"]))),
    };
    let _ = game.world.run(&command);
}

fn play(seed: u64) {
    let mut game = Game::new(seed);
    game.frame = Duration::from_nanos(game.random.pick(&[33_333_333, 50_000_000]));
    let heroes: Vec<_> = (0..8).map(|_| game.spawn("Ranger")).collect();
    let mut cast: Vec<_> = heroes.iter().copied().chain((0..3).map(|_| game.spawn("Shaman"))).collect();
    for &hero in &heroes {
        let delay = game.random.below(301);
        let line = Line {
            delay: millis(delay),
            jitter: millis(game.random.below(301 - delay)),
            loss: 20,
            duplication: 10,
        };
        game.join(line, Some(hero));
    }
    while !game.players.iter().all(|player| player.client.is_connected()) {
        game.step();
    }
    game.events.clear();

    let frames = |seconds: u64| seconds * 1_000_000_000 / game.frame.as_nanos() as u64;
    let (total, outage) = (frames(12), frames(5));
    let (outage_from, rejoin_at) = (game.random.below(total - outage), game.random.below(total));
    let (cut_off, rejoiner) = (game.random.below(8) as usize, game.random.below(8) as usize);
    let mut asked = [0; 8];
    for frame in 0..total {
        game.players[cut_off].line.loss =
            if (outage_from..outage_from + outage).contains(&frame) { 100 } else { 20 };
        if frame == rejoin_at {
            game.rejoin(rejoiner, heroes[rejoiner]);
            (asked[rejoiner], game.players[rejoiner].notices) = Default::default();
        }
        (0..game.random.below(3)).for_each(|_| meddle(&mut game, &cast));
        let (number, monster) = (game.random.below(8) as usize, 8 + game.random.below(3) as usize);
        let (ability, target) = (id!(ability game.random.pick(&ABILITIES)), game.random.pick(&cast));
        let (player, hero) = (&mut game.players[number], heroes[number]);
        match game.random.below(40) {
            0 => {
                game.world.despawn(cast[monster]).unwrap();
                cast[monster] = game.spawn("Goblin");
            }
            1 | 2 => game.server.set_view(
                player.id,
                cast[monster],
                game.random.pick(&[View::Hidden, View::Public, View::Owner]),
            ),
            3 | 4 => {
                drop(player.client.predict_surface(hero, game.random.pick(&[None, Some(id!(surface "Mud"))])))
            }
            5..=7 => {
                let running = id!(ability game.random.pick(&["Channel", "Cast"]));
                asked[number] += usize::from(player.client.cancel(hero, running).is_ok());
            }
            _ => asked[number] += usize::from(player.client.activate(hero, ability.at(target)).is_ok()),
        }
        game.step();
    }
    game.players[cut_off].line.loss = 20;
    for player in &game.players {
        cast[8..].iter().for_each(|&monster| game.server.set_view(player.id, monster, View::Public));
    }
    game.run(millis(2000));
    game.is_paused = true;
    for _ in 0..400 {
        if game.players.iter().zip(asked).any(|(player, asked)| player.answers().len() < asked) {
            game.step();
        }
    }
    game.assert_agreement();

    for (number, player) in game.players.iter().enumerate() {
        assert!(player.world().entities().eq(game.world.entities()));
        assert!(!player.notices.iter().any(|notice| matches!(notice, ClientEvent::Left { .. })));
        assert_eq!(player.answers().len(), asked[number]);
        assert_balanced(&player.events, player.world());
        for &hero in heroes.iter().filter(|_| number != rejoiner) {
            let vitals =
                &["Health", "Stamina", "Stance", "Rage"][..if hero == heroes[number] { 4 } else { 3 }];
            assert_eq!(vital_events(&player.events, hero, vitals), vital_events(&game.events, hero, vitals));
        }
    }
    assert!(game.players.iter().any(|player| player.answers().contains(&"ok")));
    assert!(game.players.iter().zip(&heroes).any(|(player, &hero)| !player.mispredictions(hero).is_empty()));
    for (number, player) in game.players.iter_mut().enumerate().filter(|&(number, _)| number != rejoiner) {
        player.leave();
        assert_accounted(player, heroes[number], &game.events);
    }
}

#[test]
fn every_client_ends_equal_to_the_server() {
    for seed in 0..seeds() {
        assert!(std::panic::catch_unwind(|| play(seed)).is_ok(), "with the seed {seed}");
    }
}

#[test]
fn without_delay_no_client_ever_differs_from_a_running_server() {
    for seed in 0..seeds() {
        let (mut game, hero, goblin) = Game::duel(Line::default());
        game.random.0 = seed;
        game.frame = millis(50);
        for frame in 0..100 {
            (0..game.random.below(2)).for_each(|_| meddle(&mut game, &[hero, goblin]));
            let ability = id!(ability game.random.pick(&ABILITIES));
            let _ = game.players[0].client.activate(hero, ability.at(goblin));
            game.step();
            for player in &game.players {
                assert_eq!(player.client.find_difference(&game.world), None, "seed {seed}, frame {frame}");
            }
        }
    }
}
