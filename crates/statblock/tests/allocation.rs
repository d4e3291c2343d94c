//! Once its buffers have grown, a world allocates nothing. Loading rules allocates in proportion to them.

mod large;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use statblock::{Entity, ErrorKind, EventKind, Hit, Rules, World};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    // Per thread, because the tests run side by side.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES_IN_USE: Cell<isize> = const { Cell::new(0) };
    static PEAK_BYTES: Cell<isize> = const { Cell::new(0) };
    static BYTES_EVER: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system allocator unchanged. The default `realloc` and `alloc_zeroed` use `alloc`.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES_IN_USE.set(BYTES_IN_USE.get() + layout.size() as isize);
        PEAK_BYTES.set(PEAK_BYTES.get().max(BYTES_IN_USE.get()));
        BYTES_EVER.set(BYTES_EVER.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES_IN_USE.set(BYTES_IN_USE.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

const RULES: &str = r#"
[attributes]
Speed = 1
Power = 1
Armour = 20
MaxHealth = "1000 + Armour"
Rank = 0

[vitals]
Health = { max = "MaxHealth", regen = 200, regen_delay = 0.2, bands = [{ tag = "State.Grazed", at_most = 0.99 }] }
Morale = { max = 100, depleted_tag = "State.Broken", bands = [{ tag = "State.Shaken", at_most = 0.5 }] }

[damage]
outgoing = "amount * source.Power"
types.Physical.mitigation = "amount * 100 / (100 + target.Armour)"

[cross_affects.Wary]
when = "State.Grazed"
effects = ["Slow"]

[effects.Slow]
status = "Status.Debuff.Slow"
duration = 0.7
magnitude = 0.6
neutral = 1
stacking = "strongest"
modifiers = [{ attribute = "Speed", multiply = "magnitude" }]

[effects.Rage]
status = "Status.Buff.Rage"
grants = ["State.Angry"]
duration = 0.3
stacking = { mode = "count", limit = 3, expire = "one" }
modifiers = [{ attribute = "Power", increase = 0.1 }, { attribute = "Armour", add = 5 }]

[effects.Poison]
status = "Status.Debuff.Poison"
duration = 1.5
period = 0.25
stacking = { mode = "refresh", per = "source" }
on_pulse = [{ damage = "2 * source.Power", type = "Physical" }]

[effects.Barrier]
status = "Status.Buff.Barrier"
duration = 1
absorb = { amount = 5 }

[effects.Thorns]
triggers = [{ on = "damaged", chance = 0.5, do = [{ damage = 1, to = "other" }] }]

[effects.Sway]
on_apply = [{ vital = "Morale", add = "magnitude" }, { base = "Rank", add = 1 }]

[effects.Dread]
period = 0.1
on_pulse = [{ vital = "Morale", add = -1 }]
"#;

struct Game {
    rules: Rules,
    world: World,
    entities: Arc<[Entity]>,
}

impl Game {
    fn new() -> Self {
        let rules = Rules::from_toml(RULES).unwrap();
        let mut world = World::new(rules.clone());
        let entities = (0..70).map(|_| world.spawn()).collect();
        Self { rules, world, entities }
    }

    /// Each entity applies these effects to the next.
    fn apply(&mut self, effects: &[&str]) {
        for pair in self.entities.windows(2) {
            for name in effects {
                self.world.apply(pair[1], self.rules.effect(name).unwrap().with().source(pair[0])).unwrap();
            }
        }
    }

    fn hit(&mut self) {
        let hit = Hit::new(30.0).damage_type(self.rules.damage_type("Physical").unwrap());
        for pair in self.entities.windows(2) {
            self.world.damage(pair[1], hit.clone().source(pair[0])).unwrap();
        }
    }

    fn play_a_second(&mut self) {
        (0..10).for_each(|_| assert!(self.world.advance(Duration::from_millis(100)).is_zero()));
    }

    /// Repeats a round until it is warm, and then expects it to raise these events without allocating.
    #[track_caller]
    fn assert_steady(&mut self, kinds: &[EventKind], mut round: impl FnMut(&mut Self)) {
        let mut rounds = || {
            for _ in 0..40 {
                round(self);
                for kind in kinds {
                    assert!(self.world.events().iter().any(|event| event.kind() == *kind), "no {kind:?}");
                }
                self.world.drain_events().for_each(drop);
            }
        };
        rounds();
        assert_eq!(allocations_in(rounds), 0);
    }
}

#[test]
fn the_counter_counts() {
    assert_eq!(allocations_in(|| drop(black_box(Box::new(1)))), 1);
    let mut list = vec![0_u8; 1];
    assert_eq!(allocations_in(|| black_box(&mut list).reserve(100)), 1);
    let mut game = Game::new();
    assert!(allocations_in(|| game.apply(&["Slow"])) > 0, "a cold world has to grow");
}

#[test]
fn applying_and_expiring() {
    use EventKind::*;
    Game::new().assert_steady(
        &[StatusApplied, StatusRemoved, AttributeChanged, TagLost, CueStopped],
        |game| {
            game.apply(&["Slow", "Rage", "Slow", "Rage", "Barrier"]);
            game.play_a_second();
        },
    );
}

#[test]
fn pulsing() {
    Game::new().assert_steady(&[EventKind::Pulse, EventKind::Damaged], |game| {
        game.apply(&["Poison"]);
        game.play_a_second();
    });
}

#[test]
fn hitting_through_shields_and_triggers_and_regenerating() {
    use EventKind::*;
    let mut game = Game::new();
    game.apply(&["Thorns"]);
    game.assert_steady(&[Damaged, StatusRemoved, TagGained, TagLost, VitalFull], |game| {
        game.apply(&["Barrier"]);
        game.hit();
        game.play_a_second();
    });
}

const REFUSING_RULES: &str = r#"
tags = ["State.Hidden"]
vitals.Health.max = 100
vitals.Mana.max = 10
kits.Mage = { abilities = ["Blink", "Meteor", "Finisher", "Ambush", "Channel", "Never", "Shout"], grants = ["Immune.Status.Burn"] }

[abilities]
Blink.cooldown = 100
Meteor.costs.Mana = 50
Finisher.gates = [{ vital = "Health", max = 20 }]
Ambush.requires = ["State.Hidden"]
Channel.active = 100
Never.if = "source.Health > 1000"
Shout.tags = ["Ability.Voice"]
Unlearned.cooldown = 1

[effects]
Burn = { status = "Status.Burn", duration = 1 }
Backstab = { requires = ["State.Hidden"], duration = 1 }
Gag = { duration = 100, stacking = "ignore", blocks = ["Ability.Voice"] }
Execute = { if = "target.Health < 20", duration = 1 }
"#;

#[test]
fn refusals() {
    use ErrorKind::*;
    let rules = Rules::from_toml(REFUSING_RULES).unwrap();
    let ability = |name| rules.ability(name).unwrap();
    let effect = |name| rules.effect(name).unwrap();
    let mut world = World::new(rules.clone());
    let [mage, corpse, gone] = [(); 3].map(|()| world.spawn_kit(rules.kit("Mage").unwrap()).unwrap());
    world.activate(mage, ability("Blink")).unwrap();
    world.activate(mage, ability("Channel")).unwrap();
    world.apply(mage, effect("Gag")).unwrap();
    world.kill(corpse, None).unwrap();
    world.despawn(gone).unwrap();

    let activations = [
        (mage, "Blink", Cooldown),
        (mage, "Meteor", Unpaid),
        (mage, "Finisher", Gated),
        (mage, "Ambush", Requirements),
        (mage, "Never", Requirements),
        (mage, "Shout", Requirements),
        (mage, "Channel", Busy),
        (mage, "Unlearned", NotGranted),
        (corpse, "Blink", Dead),
        (gone, "Blink", Stale),
    ];
    let activations = activations.map(|(user, name, kind)| (user, ability(name), kind));
    let applications = [
        (mage, "Burn", Immune),
        (mage, "Backstab", Requirements),
        (mage, "Gag", Denied),
        (mage, "Execute", Requirements),
        (gone, "Gag", Stale),
    ];
    let applications = applications.map(|(target, name, kind)| (target, effect(name), kind));
    let mut refuse_all = || {
        for (user, ability, kind) in activations {
            assert_eq!(world.activate(user, ability).unwrap_err().kind(), kind);
        }
        for (target, effect, kind) in applications {
            assert_eq!(world.apply(target, effect).unwrap_err().kind(), kind);
        }
        world.drain_events().for_each(drop);
    };
    refuse_all();
    assert_eq!(allocations_in(refuse_all), 0);
}

#[test]
fn reading_and_drawing_a_hud() {
    let mut game = Game::new();
    game.apply(&["Slow", "Rage", "Poison"]);
    game.hit();
    let Game { rules, world, entities } = &game;
    let (speed, health) = (rules.attribute("Speed").unwrap(), rules.vital("Health").unwrap());
    let debuff = rules.tag("Status.Debuff").unwrap();
    let read = || {
        for &entity in &entities[1..] {
            assert_eq!(world.value(entity, speed), Ok(0.6));
            assert!(world.vital(entity, health).unwrap().fraction() < 1.0);
            assert_eq!(world.anchor(entity, health).unwrap().unwrap().rate, 200.0);
            assert!(world.has_tag(entity, debuff).unwrap());
            let mut icons = 0;
            for view in world.statuses(entity).unwrap() {
                black_box((view.name(), view.icon(), view.stacks(), view.remaining()));
                icons += 1;
            }
            assert_eq!(icons, 3);
        }
    };
    assert_eq!(allocations_in(read), 0);
}

#[test]
fn bulk_effects() {
    let mut game = Game::new();
    let rules = game.rules.clone();
    game.entities.iter().for_each(|&entity| game.world.set_bulk(entity, true).unwrap());
    game.world.apply_bulk(&rules.compile_bulk(rules.effect("Dread").unwrap()).unwrap()).unwrap();
    let [fall, rise] = [-40.0, 200.0]
        .map(|change| rules.compile_bulk(rules.effect("Sway").unwrap().with().magnitude(change)).unwrap());
    game.assert_steady(&[EventKind::VitalDepleted, EventKind::VitalFull, EventKind::TagGained], |game| {
        game.play_a_second();
        (0..3).for_each(|_| assert_eq!(game.world.apply_bulk(&fall), Ok(None)));
        game.world.apply_bulk_to(&rise, game.entities.clone()).unwrap();
    });
}

#[test]
fn taking_and_restoring_snapshots() {
    let mut game = Game::new();
    let dread = game.rules.compile_bulk(game.rules.effect("Dread").unwrap()).unwrap();
    game.entities.iter().for_each(|&entity| game.world.set_bulk(entity, true).unwrap());
    game.world.apply_bulk(&dread).unwrap();
    let mut snapshot = game.world.snapshot();
    game.assert_steady(&[EventKind::Pulse, EventKind::StatusRemoved], |game| {
        game.apply(&["Slow", "Rage", "Poison"]);
        game.world.snapshot_into(&mut snapshot);
        game.hit();
        game.play_a_second();
        game.world.restore(&snapshot).unwrap();
        game.play_a_second();
    });
}

/// Plays ordinary frames.
fn play_frames(world: &mut World, seconds: u32, frames_a_second: u32) {
    for _ in 0..seconds * frames_a_second {
        world.advance(Duration::from_secs(1) / frames_a_second);
        world.drain_events().for_each(drop);
    }
}

#[test]
fn the_events_of_a_long_absence_leave_no_memory_behind() {
    let mut game = Game::new();
    game.world.apply(game.entities[0], game.rules.effect("Dread").unwrap()).unwrap();
    let before = BYTES_IN_USE.get();
    for frames_a_second in [1, 60, 1000] {
        game.world.catch_up(Duration::from_secs(10_000)).unwrap();
        assert!(BYTES_IN_USE.get() - before > 8_000_000);
        play_frames(&mut game.world, 10, frames_a_second);
        assert!(BYTES_IN_USE.get() - before < 1_100_000);
        assert_eq!(allocations_in(|| play_frames(&mut game.world, 10, frames_a_second)), 0);
    }
}

#[test]
fn a_burst_of_events_that_recurs_keeps_its_memory() {
    let rules = Rules::from_toml("innate = ['Tide'] \n effects.Tide.period = 20").unwrap();
    let mut world = World::new(rules);
    for _ in 0..20_000 {
        world.spawn();
    }
    play_frames(&mut world, 70, 10);
    assert_eq!(allocations_in(|| play_frames(&mut world, 70, 10)), 0);
}

/// What a review of this many definitions costs for each: allocations, their bytes, and the most bytes in use at once.
fn cost_of_a_review(definitions: usize) -> [f64; 3] {
    let layer = large::layer(definitions);
    let (in_use, ever) = (BYTES_IN_USE.get(), BYTES_EVER.get());
    PEAK_BYTES.set(in_use);
    let allocations = allocations_in(|| {
        let (rules, diagnostics) = Rules::review([layer], []);
        assert!(rules.is_some() && diagnostics.is_empty(), "{diagnostics:?}");
    });
    let peak = (PEAK_BYTES.get() - in_use) as usize;
    [allocations, BYTES_EVER.get() - ever, peak].map(|count| count as f64 / definitions as f64)
}

#[test]
fn a_review_allocates_in_proportion_to_the_rules() {
    let [small, large] = [350, 3_500].map(cost_of_a_review);
    for (small, large) in small.into_iter().zip(large) {
        assert!(large < 1.1 * small, "{small} for each of a few definitions, and {large} for each of many");
    }
    // A large ruleset is slow mostly for the memory that it touches.
    let [.., peak] = large;
    assert!(peak < 12_500.0, "{peak} bytes for each definition");
}
