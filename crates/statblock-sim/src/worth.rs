//! What each attribute is worth to a fighter: the same fights again, with a little more of it.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use statblock::{AttributeId, CustomHold, Entity, Operation, Reading, SourceKind, VitalId, World};

use crate::arena::Arena;
use crate::error::{Error, hint, refuse};
use crate::estimate::Estimate;
use crate::outcomes::{self, Outcome, Outcomes};
use crate::plan::Plan;
use crate::settings::Seeds;
use crate::simulation::Simulation;
use crate::start::StartState;
use crate::sums::Sums;
use crate::threads::{self, Job};

/// Each thread keeps a world for each.
const MOST_ATTRIBUTES: usize = 1_000;

/// What [`Simulation::worth`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Worth {
    /// The win rate of the fighter's side, without any gain.
    pub win_rate: Estimate,
    /// The seconds of a mean fight, without any gain.
    pub length: Estimate,
    /// The best first: by the win rate, and then by ending fights sooner or, for a side that mostly loses, later.
    /// Those that changed no fight come last.
    pub attributes: Vec<AttributeWorth>,
    pub(crate) plan: Plan,
    pub(crate) seeds: Seeds,
    pub(crate) fighter: String,
    pub(crate) side: String,
    /// Whether a fight without any gain reached the time limit.
    pub(crate) has_timeouts: bool,
}

/// What a gain in one attribute changes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttributeWorth {
    /// Its name.
    pub attribute: String,
    /// Its value as the fights begin, without the gain.
    pub before: f64,
    /// Its value with the gain, after the fighter's other modifiers and the attribute's bounds.
    pub after: f64,
    /// The change in the win rate of the fighter's side, from -1 to 1.
    pub win_rate: Estimate,
    /// The change in the seconds of a mean fight.
    pub length: Estimate,
    /// How many fights had another length or result.
    pub changed_fights: u64,
}

impl Simulation {
    /// Ranks attributes by what a gain in each does for a fighter. Every seed is fought without a gain and with each, and
    /// the threads change nothing.
    ///
    /// `gains` has the attributes to rank, each with the amount to add. If it is empty, every attribute gains a tenth.
    /// `progress` is told of the fights that have just finished. If it breaks, the ranking ends with an error.
    pub fn worth(
        &self,
        fighter: &str,
        gains: &[(String, f64)],
        seeds: Seeds,
        threads: NonZeroUsize,
        progress: impl Fn(u64) -> ControlFlow<()> + Sync,
    ) -> Result<Worth, Error> {
        outcomes::check_seeds(seeds)?;
        self.plan.check_one_point()?;
        let comparison = Comparison::new(self, fighter, gains)?;
        let totals = threads::run(&comparison, seeds, threads, &progress)?.pop().unwrap_or_default();

        let (win_rate, offset) = (totals.plain.win_rate(), self.plan.time_limit().as_secs_f64());
        let attributes =
            comparison.variants.iter().zip(&totals.changes).map(|(variant, changes)| AttributeWorth {
                attribute: variant.attribute.clone(),
                before: variant.before,
                after: variant.after,
                win_rate: Estimate::change_of_rate(changes.won, changes.lost, seeds.count()),
                length: Estimate::mean(&changes.lengths, seeds.count(), f64::MAX).minus(offset),
                changed_fights: changes.fights,
            });
        let mut attributes: Vec<_> = attributes.collect();
        let longer = if win_rate.value < Some(0.5) { 1.0 } else { -1.0 };
        let merit = |worth: &AttributeWorth| {
            (worth.changed_fights > 0, worth.win_rate.value, worth.length.value.map(|change| change * longer))
        };
        attributes
            .sort_by(|one, other| merit(other).partial_cmp(&merit(one)).unwrap_or(std::cmp::Ordering::Equal));
        Ok(Worth {
            win_rate,
            length: totals.plain.length(),
            attributes,
            plan: self.plan.clone(),
            seeds,
            fighter: fighter.to_owned(),
            side: self.plan.sides[comparison.side].name.clone(),
            has_timeouts: totals.plain.timed_out > 0,
        })
    }
}

/// The fights as they are, beside those with each gain.
struct Comparison<'a> {
    plan: &'a Plan,
    side: usize,
    plain: Arena,
    variants: Vec<Variant>,
}

/// The fights with one gain.
#[derive(Clone)]
struct Variant {
    attribute: String,
    before: f64,
    after: f64,
    arena: Arena,
}

#[derive(Clone, Default)]
struct Totals {
    plain: Outcomes,
    /// One for each variant, or none before any fight.
    changes: Vec<Changes>,
}

/// How the fights with a gain differ from those without, seed by seed.
#[derive(Clone, Default)]
struct Changes {
    /// The fights that differ at all.
    fights: u64,
    /// The fights that are won only with the gain.
    won: u64,
    /// The fights that are won only without it.
    lost: u64,
    /// The seconds by which each fight is longer, plus the time limit, since sums take no negative number.
    lengths: Sums,
}

impl<'a> Comparison<'a> {
    fn new(simulation: &'a Simulation, fighter: &str, gains: &[(String, f64)]) -> Result<Self, Error> {
        let (plan, start) = (&simulation.plan, simulation.start_at(0)?);
        let side = plan.sides.iter().position(|side| side.members.iter().any(|member| member == fighter));
        let Some((side, entity)) = side.zip(start.entity(fighter)) else {
            refuse!("there is no fighter `{fighter}`{}", hint(fighter, plan.fighters().map(String::as_str)));
        };
        let gains =
            if gains.is_empty() { tenths(&start.world, entity)? } else { stated(&start.world, gains)? };
        if !(1..=MOST_ATTRIBUTES).contains(&gains.len()) {
            refuse!("a ranking takes from 1 to {MOST_ATTRIBUTES} attributes, and there are {}", gains.len());
        }
        let variant = |&(attribute, gain): &(AttributeId, f64)| {
            let name = start.world.rules().name(attribute).unwrap_or_default();
            Variant::new(start.clone(), plan, entity, attribute, gain).map_err(|error| blame(name, error))
        };
        let variants = gains.iter().map(variant).collect::<Result<_, _>>()?;
        Ok(Self { plan, side, variants, plain: Arena::new(start, plan)?.without_measures() })
    }
}

impl Variant {
    /// Adds to the attribute as a piece of gear would. A pool whose maximum changes stays as full as it was.
    fn new(
        mut start: StartState,
        plan: &Plan,
        entity: Entity,
        attribute: AttributeId,
        gain: f64,
    ) -> Result<Self, Error> {
        let world = &mut start.world;
        let before = world.value(entity, attribute)?;
        let read = |vital| Ok((vital, world.vital(entity, vital)?));
        let pools: Vec<(VitalId, Reading)> = world.rules().all().map(read).collect::<Result<_, Error>>()?;
        world.hold_custom(
            entity,
            CustomHold::new("gain", SourceKind::Item).modifier(attribute, Operation::Add, gain),
        )?;
        for (vital, old) in pools {
            let max = world.vital(entity, vital)?.max;
            if max != old.max && old.max > 0.0 {
                world.set(entity, vital, old.fraction() * max)?;
            }
        }
        drop(world.drain_events());
        Ok(Self {
            attribute: world.rules().name(attribute).unwrap_or_default().to_owned(),
            before,
            after: world.value(entity, attribute)?,
            arena: Arena::new(start, plan)?.without_measures(),
        })
    }
}

impl Job for Comparison<'_> {
    type Arenas = (Arena, Vec<Variant>);
    type Totals = Totals;

    fn points(&self) -> usize {
        1
    }

    fn fights_per_seed(&self) -> u64 {
        1 + self.variants.len() as u64
    }

    fn prepare(&self, _: usize) -> Result<Self::Arenas, Error> {
        Ok((self.plain.clone(), self.variants.clone()))
    }

    fn fight(&self, (plain, variants): &mut Self::Arenas, _: usize, seeds: Seeds) -> Result<Totals, Error> {
        let time_limit = self.plan.time_limit();
        let mut totals = Totals { changes: vec![Changes::default(); variants.len()], ..Totals::default() };
        for seed in seeds.first..=seeds.last {
            let without = Outcome::of(&plain.fight(seed, &mut |_, _| {})?, self.side);
            totals.plain.add(without, time_limit);
            for (Variant { arena, attribute, .. }, changes) in variants.iter_mut().zip(&mut totals.changes) {
                let scoreboard =
                    arena.fight(seed, &mut |_, _| {}).map_err(|error| blame(attribute, error))?;
                let with = Outcome::of(&scoreboard, self.side);
                changes.fights += u64::from(with != without);
                changes.won += u64::from(with.is_won && !without.is_won);
                changes.lost += u64::from(without.is_won && !with.is_won);
                changes.lengths.add((time_limit + with.length - without.length).as_secs_f64());
            }
        }
        Ok(totals)
    }

    fn merge(totals: &mut Totals, more: &Totals) {
        totals.plain.merge(&more.plain);
        totals.changes.resize_with(more.changes.len(), Changes::default);
        for (changes, more) in totals.changes.iter_mut().zip(&more.changes) {
            changes.fights += more.fights;
            changes.won += more.won;
            changes.lost += more.lost;
            changes.lengths.merge(&more.lengths);
        }
    }
}

fn blame(attribute: &str, error: Error) -> Error {
    Error(format!("with the gain in `{attribute}`: {error}"))
}

/// For each attribute a tenth of its value. One that is 0 gains a tenth of its `max`, or else 1.
fn tenths(world: &World, entity: Entity) -> Result<Vec<(AttributeId, f64)>, Error> {
    let rules = world.rules();
    let tenth = |attribute| {
        let value = world.value(entity, attribute)?.abs();
        let max = rules.definition(attribute).and_then(|written| written.get("max")?.as_number());
        let size = [Some(value), max].into_iter().flatten().find(|size| size.is_finite() && *size > 0.0);
        Ok((attribute, size.map_or(1.0, |size| size / 10.0)))
    };
    rules.all().map(tenth).collect()
}

fn stated(world: &World, gains: &[(String, f64)]) -> Result<Vec<(AttributeId, f64)>, Error> {
    let find = |(name, gain): &(String, f64)| {
        if !gain.is_finite() || *gain == 0.0 {
            refuse!("the gain in `{name}` must be a finite number other than 0");
        }
        Ok((world.rules().attribute(name).map_err(|unknown| Error(unknown.to_string()))?, *gain))
    };
    gains.iter().map(find).collect()
}
