//! A whole fight, with abilities, costs, triggers, shields and statuses.

mod floor;
mod ours;

use std::time::Duration;

use crate::data::{ENTITIES, FRAMES_PER_SECOND};
use crate::workload::{FLOOR, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};
use floor::FloorFight;
use ours::OursFight;

pub const WORKLOAD: Workload = Workload {
    name: "battle",
    summary: "Per frame: a fight in which everyone asks for an ability twice a second",
    unit: "us",
    entities: ENTITIES,
    rounds: Rounds { warm_up: 0, measured: ROUNDS },
    sides: &[Side::new::<Battle<OursFight>>(OURS), Side::new::<Battle<FloorFight>>(FLOOR)],
};

/// Rounded down, unlike the frame of the other workloads. The reference tally depends on it.
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAMES_PER_SECOND as u64);
const WARM_UP_FRAMES: usize = 10 * FRAMES_PER_SECOND;
const MEASURED_FRAMES: usize = 10 * FRAMES_PER_SECOND;
const ROUNDS: usize = 5;
const FRAMES_BETWEEN_REQUESTS: usize = 30;
const SQUAD: usize = 8;

/// The measured frames of this many fighters give this tally.
const REFERENCE: (usize, Tally) =
    (1_000, Tally { requests: 20_000, used: 6_641, hits: 9_753, pulses: 2_865, statuses: 5_218, deaths: 86 });

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tally {
    requests: u64,
    used: u64,
    hits: u64,
    pulses: u64,
    statuses: u64,
    deaths: u64,
}

/// The vitals and attributes that are compared, in the order of [`Fight::stats`].
const STATS: [&str; 4] = ["Health", "Mana", "Armour", "MoveSpeed"];

/// One implementation of `rules.toml`. Fighters are a warrior, a rogue, a mage and a priest, over and over.
trait Fight: Sized {
    fn new(fighters: usize) -> Result<Self>;

    /// Tries the ability that `choice` picks among the user's, and gives whether it was used.
    fn request(&mut self, user: usize, choice: usize, target: usize, tally: &mut Tally) -> bool;

    /// Moves time on by one frame, and revives the dead.
    fn end_frame(&mut self, tally: &mut Tally) -> Result<()>;

    fn stats(&self, fighter: usize) -> Result<[f64; STATS.len()]>;
}

/// A fight, and the players who drive it.
struct Battle<F> {
    fight: F,
    fighters: usize,
    frame: usize,
    /// The state of the linear congruential generator that picks abilities and targets.
    seed: u64,
    /// Since the warm-up.
    tally: Tally,
}

impl<F: Fight> Battle<F> {
    fn draw(&mut self) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as usize
    }

    fn play(&mut self, frames: usize) -> Result<()> {
        for _ in 0..frames {
            let first = self.frame % FRAMES_BETWEEN_REQUESTS;
            for user in (first..self.fighters).step_by(FRAMES_BETWEEN_REQUESTS) {
                let choice = self.draw();
                let squad_mate = (user + 1 + self.draw() % (SQUAD - 1)) % SQUAD;
                let target = user / SQUAD * SQUAD + squad_mate;
                let was_used = self.fight.request(user, choice, target, &mut self.tally);
                self.tally.requests += 1;
                self.tally.used += u64::from(was_used);
            }
            self.fight.end_frame(&mut self.tally)?;
            self.frame += 1;
        }
        Ok(())
    }

    /// A battle after all of its frames, none of them timed.
    fn finished(fighters: usize) -> Result<Self> {
        let mut battle = Self::prepare(fighters)?;
        battle.play(MEASURED_FRAMES)?;
        Ok(battle)
    }
}

impl<F: Fight> Trial for Battle<F> {
    fn prepare(entities: usize) -> Result<Self> {
        let fighters = entities / SQUAD * SQUAD;
        let mut battle =
            Self { fight: F::new(fighters)?, fighters, frame: 0, seed: 1, tally: Tally::default() };
        battle.play(WARM_UP_FRAMES)?;
        battle.tally = Tally::default();
        Ok(battle)
    }

    fn round(&mut self) -> Result<f64> {
        let frames = MEASURED_FRAMES / ROUNDS;
        Ok(time_per(frames, || self.play(frames))? / 1e3)
    }

    /// Compares the side with the reference tally at its size, and with the floor at the size of this run.
    fn check(&self) -> Result<()> {
        eprintln!("{:?}", self.tally);
        let (reference_fighters, reference_tally) = REFERENCE;
        check_tally(Self::finished(reference_fighters)?.tally, reference_tally)?;
        let floor = Battle::<FloorFight>::finished(self.fighters)?;
        check_tally(self.tally, floor.tally)?;
        for fighter in 0..self.fighters {
            let found = self.fight.stats(fighter)?;
            let expected = floor.fight.stats(fighter)?;
            for (index, name) in STATS.iter().enumerate() {
                check::value(format_args!("{name} of fighter {fighter}"), found[index], expected[index])?;
            }
        }
        Ok(())
    }
}

fn check_tally(found: Tally, expected: Tally) -> Result<()> {
    if found == expected { Ok(()) } else { Err(format!("{found:?}, expected {expected:?}").into()) }
}
