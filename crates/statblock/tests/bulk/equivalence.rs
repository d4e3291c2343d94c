//! A bulk effect does what applying the effect to each entity in turn does.

use std::collections::BTreeSet;
use std::time::Duration;

use statblock::{
    Command, CustomHold, EffectId, Entity, ErrorKind, EventKind, KitId, Operation, Rules, SourceKind,
    VitalId, With, World,
};

use crate::rng::Rng;
use crate::twins::{RULES, Twins, assert_same_events};

const BULK_EFFECTS: [&str; 16] = [
    "AddHealth",
    "SetHealth",
    "ScaleHealth",
    "AddMana",
    "AddHeat",
    "Tire",
    "AddRank",
    "SetGold",
    "ScaleGold",
    "Inflate",
    "Destabilise",
    "Grow",
    "Quicken",
    "Nothing",
    "Train",
    "Storm",
];
const ORDINARY_EFFECTS: [&str; 10] = [
    "Promoted",
    "Vigour",
    "Withered",
    "Mending",
    "Warded",
    "Fireproof",
    "Bleeding",
    "Bribe",
    "Rebirth",
    "Backfire",
];
/// Round numbers land on bounds and bands, and the tiny ones within the dust beside them.
const AMOUNTS: [f64; 14] = [0.0, 0.1, 1e-10, 1e-9, 3e-9, 1.0, 5.0, 7.3, 10.0, 20.0, 35.0, 50.0, 90.0, 100.0];

fn amount(rng: &mut Rng) -> f64 {
    rng.pick(&AMOUNTS) * rng.pick(&[1.0, -1.0])
}

/// On every member, or on a list.
fn apply(twins: &mut Twins, effect: &With<EffectId>, list: Option<Vec<Entity>>) {
    let compiled = twins.rules.compile_bulk(effect.clone()).unwrap();
    let command = match &list {
        Some(list) => Command::apply_bulk_to(&compiled, list.clone()),
        None => Command::apply_bulk(&compiled),
    };
    twins.bulk.run(&command).unwrap();
    let mut failed = Vec::new();
    for entity in list.unwrap_or_else(|| twins.members()) {
        match twins.plain.apply(entity, effect.clone()).map_err(|error| error.kind()) {
            Ok(_) | Err(ErrorKind::Immune | ErrorKind::Stale) => {}
            Err(ErrorKind::CalculationFailed) => failed.push(entity),
            Err(kind) => panic!("{effect:?} gave {kind:?}"),
        }
    }
    // One entity's failure cannot be returned, so it is an event.
    let [mut bulk, mut plain] = twins.take_events();
    let [reported, also_plain] = [&mut bulk, &mut plain].map(|events| {
        let failures = events.extract_if(.., |event| event.kind() == EventKind::FormulaFailed);
        failures.map(|event| event.entity()).collect::<Vec<_>>()
    });
    assert_eq!((reported, also_plain), (failed, Vec::new()), "{effect:?}");
    assert_same_events(&[bulk, plain], &format!("{effect:?}"));
}

fn ordinary_command(rules: &Rules, entity: Entity, rng: &mut Rng) -> Command {
    let vital = rng.among(rules.all::<VitalId>()).unwrap();
    let effect = rules.effect(rng.pick(&ORDINARY_EFFECTS)).unwrap();
    let charm = CustomHold::new("Charm", SourceKind::Item);
    match rng.below(16) {
        0..=5 => Command::apply(entity, effect),
        6 => Command::set(entity, vital, amount(rng).abs()),
        7 => Command::modify(entity, vital, amount(rng)),
        8 => Command::damage(entity, amount(rng).abs()),
        9 => Command::set_kit(entity, rng.among(rules.all::<KitId>()).unwrap()),
        10 => Command::set_time_scale(entity, rng.pick(&[0.0, 0.5, 1.0, 3.0])),
        11 => Command::hold_custom(
            entity,
            charm.modifier(rules.attribute("Rank").unwrap(), Operation::Add, 2.5),
        ),
        12 => Command::kill(entity, None),
        _ => Command::revive(entity, 0.75),
    }
}

/// A copy that has been through a save has no columns, and must have the same bytes.
fn save_and_load(world: &mut World) {
    let bytes = world.save();
    world.load(&bytes).unwrap();
    assert!(world.save() == bytes, "a save depends on what is in columns");
}

fn step(twins: &mut Twins, everyone: &mut Vec<Entity>, variants: &[Rules], rng: &mut Rng) {
    let (entity, rules) = (rng.pick(everyone), twins.rules.clone());
    let effect = rules.effect(rng.pick(&BULK_EFFECTS)).unwrap().with().magnitude(amount(rng));
    match rng.below(40) {
        0..=14 => apply(twins, &effect, None),
        15..=17 => apply(twins, &effect, Some((0..rng.below(30)).map(|_| rng.pick(everyone)).collect())),
        18..=24 => (0..12).for_each(|_| twins.run(&ordinary_command(&rules, rng.pick(everyone), rng))),
        25..=27 => {
            let span = Duration::from_millis(rng.below(1500) as u64);
            assert_eq!(twins.bulk.advance(span), twins.plain.advance(span));
            assert_eq!(twins.bulk.events(), twins.plain.events());
        }
        28 => {
            let unpaid = Command::modify(entity, rules.vital("Mana").unwrap(), -1e3);
            let (batch, before) = ([Command::damage(entity, 3.0), unpaid], twins.bulk.state_hash());
            assert!(twins.bulk.batch(&batch).is_err());
            assert!(twins.bulk.apply(entity, rules.effect("Backfire").unwrap()).is_err());
            assert_eq!(twins.bulk.state_hash(), before);
        }
        29 | 30 => {
            let command = ordinary_command(&rules, entity, rng);
            assert_eq!(twins.bulk.preview(&command), twins.plain.preview(&command));
            let command = Command::apply_bulk(&rules.compile_bulk(effect).unwrap());
            let (preview, mut copy) = (twins.bulk.preview(&command), twins.bulk.clone());
            copy.run(&command).unwrap();
            assert!(preview.depends_on_chance() || preview.events() == copy.events());
        }
        31 | 32 => {
            assert_eq!(twins.bulk.set_bulk(entity, rng.percent(40)).is_ok(), twins.plain.contains(entity))
        }
        33 => twins.run(&Command::despawn(entity)),
        34 => everyone.push(twins.enlist(rng.below(12))),
        35 => save_and_load(&mut twins.bulk),
        36 => {
            let snapshots = [twins.bulk.snapshot(), twins.plain.snapshot()];
            twins.run(&Command::despawn(entity));
            twins.enlist(0);
            twins.take_events();
            apply(twins, &effect, None);
            twins.bulk.restore(&snapshots[0]).unwrap();
            twins.plain.restore(&snapshots[1]).unwrap();
        }
        37 => {
            twins.rules = rng.pick(variants);
            twins.bulk.reload(twins.rules.clone()).unwrap();
            twins.plain.reload(twins.rules.clone()).unwrap();
        }
        _ => twins.members().into_iter().for_each(|member| twins.run(&Command::revive(member, 1.0))),
    }
}

#[test]
fn bulk_equals_one_by_one_in_random_games() {
    let changed = RULES.replace("max = 60", "max = 45\nregen = 1").replace("Gold = 0", "Gold = 4\nAge = 1");
    let variants = [RULES, &changed].map(|text| Rules::from_toml(text).unwrap());
    let mut seen = BTreeSet::new();
    for seed in 0..16 {
        let (mut twins, mut rng) = (Twins::new(seed), Rng::new(seed, "bulk"));
        // Around one block of rows, so that joining and leaving cross its end.
        let mut everyone: Vec<_> = (0..rng.between(60, 70)).map(|_| twins.enlist(rng.below(12))).collect();
        twins.take_events();
        for turn in 0..150 {
            step(&mut twins, &mut everyone, &variants, &mut rng);
            let context = format!("seed {seed}, turn {turn}");
            assert_same_events(&twins.take_events(), &context);
            twins.assert_same_values(&context);
        }
        seen.extend(twins.seen);
    }
    use EventKind::*;
    for kind in [VitalDepleted, VitalFull, Died, TagGained, TagLost, StatusBlocked, Emitted, FormulaFailed] {
        assert!(seen.contains(&kind), "no {kind:?} was compared");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    /// More than two tasks' worth, so that the work splits twice, and no whole number of blocks.
    const MEMBERS: usize = 66_001;
    let (mut twins, mut rng) = (Twins::new(1), Rng::new(1, "threads"));
    let rules = twins.rules.clone();
    for _ in 0..MEMBERS {
        let member = twins.enlist(rng.below(100));
        twins.run(&Command::damage(member, rng.below(1000) as f64 / 10.0));
    }
    twins.take_events();
    let start = twins.bulk.clone();
    let effects = [("AddRank", 2.0), ("Storm", -3.0), ("Storm", 4.0), ("AddHealth", -9.0), ("AddRank", -1.5)]
        .map(|(name, magnitude)| rules.effect(name).unwrap().with().magnitude(magnitude));
    for effect in &effects {
        twins.members().into_iter().for_each(|member| drop(twins.plain.apply(member, effect.clone())));
    }
    let [_, expected] = twins.take_events();
    assert!(expected.iter().any(|event| event.kind() == EventKind::Died));
    let hashes = [1, 2, 8].map(|threads| {
        twins.bulk = start.clone();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for effect in &effects {
                twins.bulk.apply_bulk(&rules.compile_bulk(effect.clone()).unwrap()).unwrap();
            }
        });
        let ([found, _], context) = (twins.take_events(), format!("{threads} threads"));
        assert_same_events(&[found, expected.clone()], &context);
        twins.bulk.state_hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
    twins.assert_same_values("8 threads");
}

#[test]
fn changes_of_value_raise_no_events() {
    let mut twins = Twins::new(0);
    let (member, rules) = (twins.enlist(99), twins.rules.clone());
    twins.take_events();
    let storm = rules.compile_bulk(rules.effect("Storm").unwrap().with().magnitude(-24.0)).unwrap();
    twins.bulk.apply_bulk(&storm).unwrap();
    assert_eq!(twins.bulk.vital(member, rules.vital("Health").unwrap()).unwrap().value, 88.0);
    assert_eq!(twins.bulk.drain_events().map(|event| event.kind()).collect::<Vec<_>>(), [EventKind::TagLost]);
}

#[test]
fn an_exported_member_takes_its_values_along() {
    let mut twins = Twins::new(0);
    let (member, rules) = (twins.enlist(99), twins.rules.clone());
    let storm =
        rules.effect("Storm").unwrap().with().magnitude(-2.0).param(rules.param("share").unwrap(), 0.5);
    twins.take_events();
    apply(&mut twins, &storm, None);
    let mut elsewhere = World::new(rules.clone());
    let (arrived, _) = elsewhere.import(&twins.bulk.export(member).unwrap()).unwrap();
    assert_eq!(elsewhere.vital(arrived, rules.vital("Mana").unwrap()).unwrap().value, 30.0);
    assert_eq!(crate::twins::facts(&elsewhere, arrived), crate::twins::facts(&twins.plain, member));
    assert!(elsewhere.is_bulk(arrived).unwrap());
}

#[test]
fn a_bulk_effect_sets_a_huge_base_exactly() {
    let text = "attributes.Debt = 1e20 \n effects.Forgive.on_apply = [{ base = 'Debt', set = 25 }, { base = 'Debt', add = 1 }]";
    let rules = statblock::Rules::from_toml(text).unwrap();
    let mut world = statblock::World::new(rules.clone());
    let debtor = world.spawn();
    world.set_bulk(debtor, true).unwrap();
    for _ in 0..2 {
        world.apply_bulk(&rules.compile_bulk(rules.effect("Forgive").unwrap()).unwrap()).unwrap();
        assert_eq!(world.value(debtor, rules.attribute("Debt").unwrap()), Ok(26.0));
    }
}
