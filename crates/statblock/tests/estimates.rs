//! What `World::estimate_ability` and `World::estimate_effect` say, against arithmetic and against real fights.

#![cfg(feature = "save")]

#[allow(dead_code, unused_imports, reason = "the tests of the world use more of the generator")]
#[path = "world"]
mod shared {
    pub mod generate;
}

use std::time::Duration;

use shared::generate::{Game, Rng, STEPS, Style, assert_exercised, seeds};
use statblock::{
    AbilityId, Detail, EffectId, Entity, Error, ErrorKind, EstimatedTotals, NameExt, Rules, Spread, World,
};

const RULES: &str = r#"
clocks = ["turn"]
tags = ["Skill.Spell"]
attributes = { Crit = 0.25, Power = 10, Armour = 0, Tenacity = 0, Chill = 0 }
vitals = { Health = 1000, Mana = { max = 100, regen = 1 }, Barrier = { max = 40, start = "empty" } }

[damage]
conversions = [{ from = "Steel", to = "Cold", share = "source.Chill" }]

[damage.types]
Fire = {}
Cold = { mitigation = "amount / 2" }
Steel = { mitigation = "amount - target.Armour" }
Shock = { vitals = [{ vital = "Barrier", factor = 2 }, "Health"] }

[effects]
Burn = { duration = 4, period = 1, stacking = "strongest", magnitude = 5, on_pulse = [{ damage = "magnitude", type = "Fire" }] }
Bleed = { duration = 12, period = 1, on_pulse = [{ damage = "roll(1, 4)" }, { damage = 10, chance = 0.15 }] }
Doom = { duration = 600, on_expire = [{ damage = 70 }], on_remove = [{ heal = 7, to = "source" }] }
Rot = { period = 1, on_pulse = [{ damage = 1 }] }
Fuse = { period = 10, vars = { left = { start = 95, rate = -1, ends_at = 0 } }, on_pulse = [{ damage = 1 }] }
Ray = { period = 1, stacking = "strongest", on_pulse = [{ damage = 3 }] }
Venom = { clock = "turn", duration = 3, period = 1, on_pulse = [{ damage = 4 }] }
Blur = { duration = 1000, period = 0.000001, on_pulse = [{ damage = "roll(1, 2)" }] }
Echo = { duration = 1, on_expire = [{ damage = 1 }, { apply = "Echo" }] }
Mend = { on_apply = [{ heal = "roll(10, 20)" }] }
Stun = { blocks = ["Ability"] }
Ward = { absorb = 25 }
FireWard = { absorb = { amount = 25, types = ["Fire"] } }
Thorns = { triggers = [{ on = "damaged", do = [{ damage = 5, to = "other" }, { heal = 9 }] }] }
Vampire = { triggers = [{ on = "dealt_damage", do = [{ heal = "event.dealt / 10" }] }] }
Dodge = { hooks = [{ on = "incoming", chance = 0.2, block = true }] }
Cap = { hooks = [{ on = "unshielded", if = "amount > 50", set = 50 }] }
SpellShield = { hooks = [{ on = "ability", block = true }] }
Contagion = { hooks = [{ on = "effect", for = ["Hex"], do = [{ apply = "Ward" }] }] }

[effects.Hex]
tags = ["Hex"]
params = { depth = 2, width = 3 }
let = { bite = "params.depth * params.width" }
magnitude = 0.5
duration = 8
duration_resisted_by = "Tenacity"
period = { every = 3, partial = true }
stacking = "ignore"
on_pulse = [{ damage = "bite * pulse.share" }, { damage = 1, to = "source" }]

[effects.Talent]
modifiers = [
    { of = "damage", for = ["Damage.Fire"], increase = 0.5 },
    { of = "cost", for = ["Skill.Spell"], multiply = 0.5 },
    { of = "cooldown", add = -2 },
    { of = "recharge", increase = 1 },
    { of = "active", multiply = 0.5 },
    { of = "let.blast", add = 10 },
]

[abilities]
Smash = { let = { crit = "random() < source.Crit" }, do = [{ damage = "30 * (1 + crit)" }] }
Dice = { do = [{ damage = "roll(1, 6) + roll(1, 6)" }, { damage = 100, chance = 0.01 }] }
Gamble = { let = { face = "roll(1, 6)" }, do = [{ damage = "face * face", if = "face > 4" }, { heal = "face", to = "source" }] }
Spray = { do = [{ damage = "10 + 20 * random()" }] }
Rend = { do = [{ apply = "Bleed" }] }
Ignite = { do = [{ damage = "10 * target.stacks('Burn')" }, { apply = "Burn" }] }
Blade = { do = [{ damage = { Steel = 100, Fire = 50 } }] }
Arc = { do = [{ damage = { Shock = 30, Fire = 10 } }] }
Arrow = { on_hit = [{ damage = "source.Power" }] }
Volley = { do = [{ activate = "Arrow", free = true }, { activate = "Smash", free = true }] }
Beam = { active = 90, target_effects = ["Ray"] }
Stance = { active = "inf", timeline = [{ at = 100, do = [{ damage = 6 }] }] }
Ritual = { active = 3, active_clock = "turn", timeline = [{ at = 1, do = [{ apply = "Venom" }] }], on_end = [{ damage = 20 }] }
Dump = { costs = { Mana = 60 }, active = 5, on_end = [{ damage = "source.Mana" }] }
Vow = { costs = { Mana = 500 }, pay_at = "finish", active = 1, cooldown = 9, cooldown_from = "finish", on_end = [{ damage = "source.Mana" }] }
Split = { let = { share = "60 / targets + target.Armour" }, costs = { Mana = "5 * targets" }, do = [{ damage = "share" }] }
Rush = { target = "optional", do = [{ damage = 30 }, { damage = 8, to = "source" }] }
Broken = { do = [{ damage = "1 / source.Armour" }] }

[abilities.Meteor]
tags = ["Skill.Spell"]
target = "required"
params = { size = 1 }
let = { blast = "40 * params.size" }
costs = { Mana = "30 * params.size" }
cooldown = 12
charges = 2
active = 2
grants = ["State.Casting"]
do = [{ damage = 1 }]
timeline = [{ at = 1, do = [{ damage = 2 }] }]
on_end = [{ damage = "blast", type = "Fire" }, { apply = "Burn" }]
on_cancel = [{ damage = 500 }]
on_hit = [{ damage = 4 }]

[kits.Mage]
abilities = [
    { ability = "Meteor", size = 2 }, "Smash", "Dice", "Gamble", "Spray", "Rend", "Blade", "Volley", "Ritual", "Dump",
]
"#;

/// A mage and a troll.
fn duel() -> (World, Entity, Entity) {
    let mut world = World::new(Rules::from_toml(RULES).unwrap());
    let mage = world.spawn_kit("Mage").unwrap();
    let troll = world.spawn();
    (world, mage, troll)
}

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn totals(world: &World, user: Entity, ability: &str, target: Entity) -> EstimatedTotals {
    world.estimate_ability(user, ability.at(target)).unwrap().totals
}

/// Least, mean and most, without rounding error.
fn range(spread: Spread) -> [f64; 3] {
    [spread.least, spread.mean, spread.most].map(|amount| (amount * 1e10).round() / 1e10)
}

/// The damage of an ability that leaves nothing to chance.
#[track_caller]
fn damage(world: &World, user: Entity, ability: &str, target: Entity) -> f64 {
    let totals = totals(world, user, ability, target);
    assert!(
        !totals.is_sampled && !totals.is_cut_off && totals.damage.least == totals.damage.most,
        "{totals:?}"
    );
    totals.damage.mean
}

fn by_type<'a>(world: &'a World, totals: &EstimatedTotals) -> Vec<(&'a str, f64)> {
    let name = |id| world.rules().name(id).unwrap();
    totals
        .damage_by_type
        .iter()
        .map(|part| (part.damage_type.map_or("", name), range(part.amount)[1]))
        .collect()
}

#[test]
fn an_ability_has_its_costs_times_charges_and_declared_params() -> Result<(), Error> {
    let (world, mage, troll) = duel();
    let estimate = world.estimate_ability(mage, "Meteor".at(troll))?;
    let costs: Vec<_> = estimate.costs.iter().map(|cost| (cost.vital, cost.amount)).collect();
    let params: Vec<_> = estimate.params.iter().map(|param| (param.param, param.value)).collect();
    assert_eq!(costs, [(world.rules().vital("Mana")?, 60.0)]);
    assert_eq!(params, [(world.rules().param("size")?, 2.0)]);
    assert_eq!((estimate.cooldown, estimate.active, estimate.charges), (seconds(12), seconds(2), 2));
    assert_eq!(by_type(&world, &estimate.totals), [("", 1.0 + 2.0 + 4.0), ("Fire", 80.0 + 4.0 * 5.0)]);
    assert_eq!(range(estimate.totals.damage), [107.0; 3]);

    let plain = world.estimate_ability(mage, "Smash")?;
    assert_eq!((plain.cooldown, plain.active, plain.charges), (Duration::ZERO, Duration::ZERO, 1));
    assert_eq!((plain.costs, plain.params), (vec![], vec![]));
    Ok(())
}

#[test]
fn scoped_modifiers_reach_every_number() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    world.apply(mage, "Talent")?;
    let estimate = world.estimate_ability(mage, "Meteor".at(troll))?;
    assert_eq!(
        (estimate.costs[0].amount, estimate.cooldown, estimate.active),
        (30.0, seconds(5), seconds(1))
    );
    assert_eq!(estimate.totals.damage.mean, 7.0 + 1.5 * (90.0 + 20.0));

    let meteor = world.rules().ability("Meteor")?;
    world.activate(mage, meteor.at(troll))?;
    assert_eq!(world.cooldown_duration(mage, meteor)?, estimate.cooldown);
    Ok(())
}

#[test]
fn whether_an_ability_is_ready_makes_no_difference() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    let ready = world.estimate_ability(mage, "Meteor".at(troll))?;
    let assert_same = |world: &World, refusal: ErrorKind| {
        assert_eq!(world.can_activate(mage, "Meteor".at(troll)).unwrap_err().kind(), refusal);
        assert_eq!(world.estimate_ability(mage, "Meteor".at(troll)).unwrap(), ready, "{refusal:?}");
    };
    world.activate(mage, "Meteor".at(troll))?;
    assert_same(&world, ErrorKind::Busy);
    world.advance(seconds(3));
    assert_same(&world, ErrorKind::Unpaid);
    world.by_name_mut().fill(mage, "Mana")?;
    world.activate(mage, "Meteor".at(troll))?;
    world.advance(seconds(2));
    assert_same(&world, ErrorKind::Cooldown);
    world.apply(mage, "Stun")?;
    world.set_time_scale(mage, 0.0)?;
    world.set_time_scale(troll, 0.0)?;
    assert_same(&world, ErrorKind::Requirements);
    world.kill(mage, None)?;
    assert_same(&world, ErrorKind::Dead);

    let vow = world.estimate_ability(troll, "Vow")?;
    assert_eq!((vow.costs[0].amount, vow.cooldown, vow.totals.damage.mean), (500.0, seconds(9), 100.0));

    // Without a grant, the param has its default.
    assert_eq!(damage(&world, troll, "Meteor", troll), 67.0);
    Ok(())
}

#[test]
fn odds_on_either_side_of_even_give_their_exact_means() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    let cases = [
        (0.49, [30.0, 44.7, 60.0]),
        (0.51, [30.0, 45.3, 60.0]),
        (0.0001, [30.0, 30.003, 60.0]),
        (0.0, [30.0; 3]),
        (1.0, [60.0; 3]),
    ];
    for (odds, expected) in cases {
        world.set_base(mage, "Crit", odds)?;
        let totals = totals(&world, mage, "Smash", troll);
        assert_eq!((range(totals.damage), totals.is_sampled), (expected, false));
    }
    Ok(())
}

#[test]
fn rolls_and_chances_are_tried_one_by_one() {
    let (world, mage, troll) = duel();
    let dice = totals(&world, mage, "Dice", troll);
    assert_eq!((range(dice.damage), dice.is_sampled), ([2.0, 8.0, 112.0], false));
    let gamble = totals(&world, mage, "Gamble", troll);
    assert_eq!(range(gamble.damage), [0.0, 10.1666666667, 36.0]);
    assert_eq!(range(gamble.healing), [1.0, 3.5, 6.0]);
}

#[test]
fn too_many_outcomes_are_sampled_and_still_have_their_ends() {
    let (world, mage, troll) = duel();
    let rend = totals(&world, mage, "Rend", troll);
    assert_eq!((range(rend.damage), rend.is_sampled), ([12.0, 12.0 * (2.5 + 1.5), 12.0 * 14.0], true));
    let spray = totals(&world, mage, "Spray", troll);
    let is_close = range(spray.damage).iter().zip([10.0, 20.0, 30.0]).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(spray.is_sampled && is_close, "{spray:?}");
}

#[test]
fn a_hit_of_several_parts_is_told_by_type() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    let parts =
        |world: &World, ability| format!("{:?}", by_type(world, &totals(world, mage, ability, troll)));
    world.set_base(troll, "Armour", 20.0)?;
    assert_eq!(parts(&world, "Blade"), r#"[("Fire", 50.0), ("Steel", 80.0)]"#);
    world.set_base(mage, "Chill", 0.4)?;
    world.apply(troll, "FireWard")?;
    assert_eq!(parts(&world, "Blade"), r#"[("Cold", 20.0), ("Fire", 50.0), ("Steel", 40.0)]"#);

    // The barrier loses 40 to 20 of the shock.
    world.by_name_mut().fill(troll, "Barrier")?;
    assert_eq!(parts(&world, "Arc"), r#"[("Fire", 10.0), ("Shock", 50.0)]"#);
    Ok(())
}

#[test]
fn hooks_change_and_block_hits() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    world.apply(troll, "Cap")?;
    assert_eq!(range(totals(&world, mage, "Smash", troll).damage), [30.0, 35.0, 50.0]);
    world.apply(troll, "Dodge")?;
    assert_eq!(range(totals(&world, mage, "Smash", troll).damage), [0.0, 28.0, 50.0]);
    world.apply(troll, "SpellShield")?;
    assert_eq!(damage(&world, mage, "Meteor", troll), 0.0);
    Ok(())
}

#[test]
fn shields_and_a_dying_target_take_nothing_off() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    world.by_name_mut().set(troll, "Health", 1.0)?;
    assert_eq!(damage(&world, mage, "Meteor", troll), 107.0);
    assert_eq!(damage(&world, mage, "Blade", troll), 150.0);
    world.apply(troll, "Ward")?;
    assert_eq!(damage(&world, mage, "Meteor", troll), 107.0);
    world.kill(troll, None)?;
    assert_eq!(damage(&world, mage, "Meteor", troll), 0.0);
    Ok(())
}

#[test]
fn the_users_triggers_count_and_the_targets_do_not() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    world.apply(mage, "Vampire")?;
    world.apply(troll, "Thorns")?;
    let blade = totals(&world, mage, "Blade", troll);
    assert_eq!((blade.damage.mean, blade.healing.mean), (150.0, 15.0));
    Ok(())
}

#[test]
fn recoil_is_left_out_and_every_target_counts() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    assert_eq!(damage(&world, mage, "Rush", troll), 30.0);
    assert_eq!(world.estimate_ability(mage, "Rush")?.totals.damage.most, 0.0);
    assert_eq!(world.estimate_ability(mage, "Blade")?.totals.damage.most, 150.0);

    let ogre = world.spawn();
    world.set_base(ogre, "Armour", 3.0)?;
    let split = world.estimate_ability(mage, "Split".at(troll).at(ogre))?;
    assert_eq!((split.costs[0].amount, split.totals.damage.mean), (10.0, 63.0));
    assert_eq!(world.estimate_ability(mage, "Arrow".at(troll).at(ogre))?.totals.damage.mean, 20.0);
    Ok(())
}

#[test]
fn abilities_that_it_activates_count_with_their_hits() {
    let (world, mage, troll) = duel();
    assert_eq!(range(totals(&world, mage, "Volley", troll).damage), [40.0, 47.5, 70.0]);
}

#[test]
fn what_was_there_before_stands_still() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    world.apply(troll, "Burn".with().source(mage).magnitude(50.0))?;
    world.apply(troll, "Venom".with().source(mage))?;
    world.apply(troll, "Ray".with().source(mage).magnitude(50.0))?;
    world.activate(mage, "Meteor".at(troll))?;
    world.activate(mage, "Ritual".at(troll))?;
    assert_eq!(damage(&world, mage, "Ignite", troll), 10.0 + 20.0);
    assert_eq!(damage(&world, mage, "Beam", troll), 90.0 * 3.0);
    assert_eq!(world.estimate_effect(troll, "Venom".with().source(mage))?.totals.damage.mean, 12.0);

    // The cost is paid, and nothing regenerates during the cast.
    world.by_name_mut().set(mage, "Mana", 90.0)?;
    assert_eq!(damage(&world, mage, "Dump", troll), 30.0);
    Ok(())
}

#[test]
fn whatever_ends_is_followed_to_its_end() -> Result<(), Error> {
    let (world, mage, troll) = duel();
    assert_eq!(damage(&world, mage, "Ritual", troll), 12.0 + 20.0);
    assert_eq!(damage(&world, mage, "Stance", troll), 6.0);
    assert_eq!(world.estimate_ability(mage, "Stance")?.active, Duration::MAX);
    let doom = world.estimate_effect(troll, "Doom".with().source(mage))?.totals;
    assert_eq!((doom.damage.mean, doom.healing.mean, doom.is_cut_off), (70.0, 7.0, false));
    let fuse = world.estimate_effect(troll, "Fuse")?.totals;
    assert_eq!((fuse.damage.mean, fuse.is_cut_off), (9.0, false));
    Ok(())
}

#[test]
fn what_never_ends_is_cut_off() -> Result<(), Error> {
    let (world, _, troll) = duel();
    let rot = world.estimate_effect(troll, "Rot")?;
    assert_eq!((rot.duration, rot.totals.damage.mean, rot.totals.is_cut_off), (Duration::MAX, 60.0, true));
    let turns = world.estimate_effect(troll, "Venom".with().duration(Duration::MAX))?.totals;
    assert_eq!((turns.damage.mean, turns.is_cut_off), (240.0, true));
    for runaway in ["Blur", "Echo"] {
        let totals = world.estimate_effect(troll, runaway)?.totals;
        assert!(totals.is_cut_off && (1000.0..20_000.0).contains(&totals.damage.mean), "{totals:?}");
    }
    Ok(())
}

#[test]
fn an_effect_has_its_numbers_after_resistance() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    world.set_base(troll, "Tenacity", 0.5)?;
    world.apply(troll, "Contagion")?;
    world.apply(troll, "Hex")?;
    let hex = world.estimate_effect(troll, "Hex".with().source(mage).param("depth", 4.0))?;
    assert_eq!((hex.duration, hex.period, hex.magnitude), (seconds(4), Some(seconds(3)), 0.5));
    let params: Vec<_> =
        hex.params.iter().map(|param| (world.rules().name(param.param), param.value)).collect();
    assert_eq!(params, [(Some("depth"), 4.0), (Some("width"), 3.0)]);
    assert_eq!(range(hex.totals.damage), [16.0; 3]);

    let mend = world.estimate_effect(troll, "Mend")?;
    assert_eq!((mend.duration, mend.period), (Duration::ZERO, None));
    assert_eq!(range(mend.totals.healing), [10.0, 15.0, 20.0]);
    Ok(())
}

#[test]
fn bad_questions_are_errors() -> Result<(), Error> {
    let (mut world, mage, troll) = duel();
    let failure = world.estimate_ability(mage, "Broken".at(troll)).unwrap_err();
    assert!(failure.to_string().contains("Broken"), "{failure}");
    assert!(world.estimate_ability(mage, "Meteo").unwrap_err().to_string().contains("did you mean `Meteor`"));
    world.by_name_mut().tag(troll, "Immune.Hex")?;
    assert_eq!(world.estimate_effect(troll, "Hex").unwrap_err().kind(), ErrorKind::Immune);
    world.despawn(troll)?;
    assert_eq!(world.estimate_effect(troll, "Burn").unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(world.estimate_ability(mage, "Smash".at(troll)).unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(world.estimate_ability(troll, "Smash").unwrap_err().kind(), ErrorKind::Stale);
    Ok(())
}

/// What the user deals to the target and heals in one real use.
fn play(mut world: World, seed: u64, user: Entity, ability: &str, target: Entity) -> Result<[f64; 2], Error> {
    world.reseed(seed);
    let activation = world.activate(user, ability.at(target))?;
    let launched: Vec<_> = world.drain_activations().map(|launch| launch.activation).collect();
    for activation in launched.iter().chain([&activation]) {
        world.report_hit(activation, target)?;
    }
    world.advance(seconds(20));
    let mut sums = [0.0; 2];
    for event in world.drain_events() {
        match event.detail() {
            Detail::Damaged { result, source, .. } if *source == Some(user) => {
                sums[0] += result.absorbed + result.dealt;
            }
            Detail::Healed { result, source, .. } if *source == Some(user) => {
                sums[1] += result.after_mitigation
            }
            _ => {}
        }
    }
    Ok(sums)
}

#[test]
fn estimates_agree_with_many_real_uses() -> Result<(), Error> {
    const USES: u64 = 1000;
    let (mut world, mage, troll) = duel();
    for (entity, effect) in
        [(mage, "Talent"), (mage, "Vampire"), (troll, "Dodge"), (troll, "Cap"), (troll, "Ward")]
    {
        world.apply(entity, effect)?;
    }
    for ability in ["Smash", "Dice", "Gamble", "Spray", "Rend", "Blade", "Volley", "Meteor"] {
        let totals = totals(&world, mage, ability, troll);
        let uses = (0..USES).map(|seed| play(world.clone(), seed, mage, ability, troll));
        let uses = uses.collect::<Result<Vec<_>, _>>()?;
        for (column, spread) in [totals.damage, totals.healing].into_iter().enumerate() {
            let amounts = || uses.iter().map(|sums| sums[column]);
            let mean = amounts().sum::<f64>() / USES as f64;
            let variance =
                amounts().map(|amount| (amount - mean) * (amount - mean)).sum::<f64>() / USES as f64;
            let standard_error = (variance / USES as f64).sqrt();
            assert!((mean - spread.mean).abs() <= 4.0 * standard_error, "{ability}: {mean}, not {spread:?}");
            let range = spread.least - 1e-6..=spread.most + 1e-6;
            assert!(amounts().all(|amount| range.contains(&amount)), "{ability}: {spread:?}");
        }
    }
    Ok(())
}

#[test]
fn in_random_games_an_estimate_is_in_order_and_changes_nothing() {
    let mut dealing = 0;
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        let mut rng = Rng::new(seed, "estimates");
        (0..STEPS / 2).for_each(|_| drop(game.play_next()));
        let world = &game.world;
        let Some((user, target)) = rng.among(world.entities()).zip(rng.among(world.entities())) else {
            continue;
        };
        let ability = rng.among(world.rules().all::<AbilityId>()).unwrap();
        let effect = rng.among(world.rules().all::<EffectId>()).unwrap();
        let before = world.state_hash();
        let of_ability = world.estimate_ability(user, ability.at(target)).map(|estimate| estimate.totals);
        let of_effect =
            world.estimate_effect(target, effect.with().source(user)).map(|estimate| estimate.totals);
        for totals in [of_ability, of_effect].into_iter().flatten() {
            for Spread { least, mean, most, .. } in [totals.damage, totals.healing] {
                assert!(0.0 <= least && least <= mean && mean <= most, "seed {seed}: {totals:?}");
            }
            dealing += usize::from(totals.damage.most > 0.0);
        }
        assert_eq!((world.state_hash(), world.events().len()), (before, 0), "seed {seed}");
    }
    assert_exercised("estimates with damage", dealing);
}
