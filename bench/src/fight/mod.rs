//! What the workloads that are whole fights share: the players, the tally and the check against the floor.

mod ours;

use std::marker::PhantomData;
use std::time::Duration;

use statblock::{Entity, World};

use crate::data::FRAMES_PER_SECOND;
use crate::workload::{Rounds, Trial, time_per};
use crate::{Result, check};
pub use ours::OursFight;

/// Rounded down, unlike the frame of the other workloads. The reference tally depends on it.
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAMES_PER_SECOND as u64);
const WARM_UP_FRAMES: usize = 10 * FRAMES_PER_SECOND;
pub const MEASURED_FRAMES: usize = 10 * FRAMES_PER_SECOND;
/// A fight warms up as it is prepared.
pub const ROUNDS: Rounds = Rounds { warm_up: 0, measured: 5 };
const FRAMES_BETWEEN_REQUESTS: usize = 30;
pub const SQUAD: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub requests: u64,
    pub used: u64,
    pub hits: u64,
    pub pulses: u64,
    pub statuses: u64,
    pub deaths: u64,
}

/// The rules and the cast of a fight.
pub trait Game {
    /// The same rules, written by hand.
    type Floor: Fight;

    const RULES: &str;
    /// Fighters take these in turn.
    const KITS: [&str; 4];
    /// The two vitals and then the two attributes that are compared, in the order of [`Fight::stats`].
    const STATS: [&str; 4];
    /// The measured frames of this many fighters give this tally.
    const REFERENCE: Option<(usize, Tally)> = None;

    /// Applies what links the fighters to each other, once all have spawned.
    fn link(_world: &mut World, _fighters: &[Entity]) -> Result<()> {
        Ok(())
    }

    /// Whom the user aims at, given another member of the squad drawn at random.
    fn target(_user: usize, drawn: usize) -> usize {
        drawn
    }
}

/// One implementation of a [`Game`].
pub trait Fight: Sized {
    fn new(fighters: usize) -> Result<Self>;

    /// Tries the ability that `choice` picks among the user's, and gives whether it was used.
    fn request(&mut self, user: usize, choice: usize, target: usize, tally: &mut Tally) -> bool;

    /// Moves time on by one frame, and revives the dead.
    fn end_frame(&mut self, tally: &mut Tally) -> Result<()>;

    fn stats(&self, fighter: usize) -> Result<[f64; 4]>;
}

/// A fight, and the players who drive it.
pub struct Battle<G, F> {
    game: PhantomData<G>,
    pub fight: F,
    fighters: usize,
    frame: usize,
    /// The state of the linear congruential generator that picks abilities and targets.
    seed: u64,
    /// Since the warm-up.
    tally: Tally,
}

impl<G: Game, F: Fight> Battle<G, F> {
    fn draw(&mut self) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as usize
    }

    pub fn play(&mut self, frames: usize) -> Result<()> {
        for _ in 0..frames {
            let first = self.frame % FRAMES_BETWEEN_REQUESTS;
            for user in (first..self.fighters).step_by(FRAMES_BETWEEN_REQUESTS) {
                let choice = self.draw();
                let squad_mate = (user + 1 + self.draw() % (SQUAD - 1)) % SQUAD;
                let target = G::target(user, user / SQUAD * SQUAD + squad_mate);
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

impl<G: Game, F: Fight> Trial for Battle<G, F> {
    fn prepare(entities: usize) -> Result<Self> {
        let fighters = entities / SQUAD * SQUAD;
        let mut battle = Self {
            game: PhantomData,
            fight: F::new(fighters)?,
            fighters,
            frame: 0,
            seed: 1,
            tally: Tally::default(),
        };
        battle.play(WARM_UP_FRAMES)?;
        battle.tally = Tally::default();
        Ok(battle)
    }

    fn round(&mut self) -> Result<f64> {
        let frames = MEASURED_FRAMES / ROUNDS.measured;
        Ok(time_per(frames, || self.play(frames))? / 1e3)
    }

    /// Compares the side with the reference tally at its size, and with the floor at the size of this run.
    fn check(&self) -> Result<()> {
        eprintln!("{:?}", self.tally);
        if let Some((fighters, tally)) = G::REFERENCE {
            check_tally(Self::finished(fighters)?.tally, tally)?;
        }
        let floor = Battle::<G, G::Floor>::finished(self.fighters)?;
        check_tally(self.tally, floor.tally)?;
        for fighter in 0..self.fighters {
            let found = self.fight.stats(fighter)?;
            let expected = floor.fight.stats(fighter)?;
            for (index, name) in G::STATS.iter().enumerate() {
                check::value(format_args!("{name} of fighter {fighter}"), found[index], expected[index])?;
            }
        }
        Ok(())
    }
}

fn check_tally(found: Tally, expected: Tally) -> Result<()> {
    if found == expected { Ok(()) } else { Err(format!("{found:?}, expected {expected:?}").into()) }
}
