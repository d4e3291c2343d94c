//! Many fights, on many threads.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use statblock::{ClockId, Entity, Rules};
use statblock_scenario::{Case, Files};

use crate::aim::{self, AimedAt};
use crate::arena::{Arena, StartState};
use crate::error::{Error, refuse};
use crate::fight::Move;
use crate::numbers::{self, Slot};
use crate::plan::Plan;
use crate::results::{Results, Tally};
use crate::scoreboard::Measure;
use crate::settings::{Seeds, Settings};
use crate::sums::Sums;

/// The most fights that a thread takes at once: some milliseconds of duels.
const BATCH: u64 = 128;
const THREADS: usize = 1024;
/// Who deals the damage that no fighter does. No entity can have this name.
pub(crate) const WORLD: &str = "(world)";

/// Fights that start where a scenario ends.
///
/// ```
/// # use statblock_scenario::{Case, Disk};
/// # use statblock_sim::{Settings, Simulation};
/// let cases = Case::parse("duel.scenario", "use squad \n spawn knight Knight \n spawn skeleton Skeleton");
/// let simulation = Simulation::new(&cases[0], &Disk, &Settings::default())?;
/// let results = simulation.run("10".parse()?, std::num::NonZero::<usize>::MIN, |_fights_done| {})?;
/// assert!(results.to_text().contains("Win rate"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulation {
    case: Case,
    rules: Rules,
    /// One for each sweep.
    slots: Vec<Slot>,
    plan: Plan,
    warnings: Vec<String>,
}

impl Simulation {
    /// Plays the scenario, and checks that a fight can start with every value of the sweeps.
    pub fn new(case: &Case, files: &dyn Files, settings: &Settings) -> Result<Self, Error> {
        let start = StartState::original(case, files)?;
        let (plan, rules) = (Plan::new(&start, settings)?, start.world.rules().clone());
        let mut slots: Vec<Slot> = Vec::new();
        for sweep in &plan.sweeps {
            let slot = Slot::find(&rules, &sweep.path)?;
            if slots.iter().any(|known| known.overlaps(&slot)) {
                refuse!("`{}` is swept twice", sweep.path);
            }
            slots.push(slot);
        }
        let warnings = warnings(&start, &plan, settings)?;
        let mut simulation = Self { case: case.clone(), rules, slots, plan, warnings };
        let hash = |point| Ok(format!("{:016x}", simulation.arena(point)?.world.state_hash()));
        simulation.plan.starts = (0..simulation.plan.points()).map(hash).collect::<Result<_, Error>>()?;
        Ok(simulation)
    }

    /// What may make the results mean less than they seem to. Each is ready to print.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How many fights [`Self::run`] makes of these seeds: one for each, at each point of the sweeps.
    pub fn fights(&self, seeds: Seeds) -> u64 {
        seeds.count() * self.plan.points() as u64
    }

    /// Fights. The threads call `progress` with the number of fights that they have just finished.
    /// Neither the results nor the error depend on the number of threads.
    pub fn run(
        &self,
        seeds: Seeds,
        threads: NonZeroUsize,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Results, Error> {
        let threads = threads.get().min(THREADS) as u64;
        // Small enough that the threads finish together, even with a few long fights.
        let size = (self.fights(seeds) / (8 * threads)).clamp(1, BATCH);
        let batches_per_point = seeds.count().div_ceil(size);
        let batches = batches_per_point * self.plan.points() as u64;
        let (next, tallies) = (AtomicU64::new(0), Mutex::new(vec![Tally::default(); self.plan.points()]));
        let errors = Mutex::new(BTreeMap::new());
        let work = || {
            let mut kept = None;
            loop {
                let batch = next.fetch_add(1, Ordering::Relaxed);
                if batch >= batches {
                    return;
                }
                let (point, first) =
                    ((batch / batches_per_point) as usize, seeds.first + batch % batches_per_point * size);
                let seeds = Seeds { first, last: seeds.last.min(first.saturating_add(size - 1)) };
                match self.fight_batch(&mut kept, point, seeds) {
                    Ok(tally) => tallies.lock().unwrap_or_else(PoisonError::into_inner)[point].merge(&tally),
                    Err(error) => {
                        // Every earlier batch has been taken and will be finished, so the first error is found.
                        next.store(batches, Ordering::Relaxed);
                        errors.lock().unwrap_or_else(PoisonError::into_inner).insert(batch, error);
                    }
                }
                progress(seeds.count());
            }
        };
        thread::scope(|scope| {
            // The work of a thread that the system refuses falls to the others.
            (1..threads.min(batches)).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
        if let Some((_, error)) = errors.into_inner().unwrap_or_else(PoisonError::into_inner).pop_first() {
            return Err(error);
        }
        Ok(Results::new(
            self.plan.clone(),
            seeds,
            tallies.into_inner().unwrap_or_else(PoisonError::into_inner),
        ))
    }

    /// One fight, as the lines that play it when they are put after the scenario's own.
    pub fn transcript(&self, seed: u64) -> Result<String, Error> {
        if !self.slots.is_empty() {
            refuse!("a scenario cannot hold a sweep; put the value in the rules to see a fight with it");
        }
        let mut arena = self.arena(0)?;
        let (rules, began) = (arena.world.rules().clone(), arena.setup.began);
        let names: BTreeMap<Entity, String> =
            arena.setup.fighters.iter().map(|fighter| (fighter.entity, fighter.name.clone())).collect();
        let at = |time: Duration| format!("at {}.{:09}", time.as_secs(), time.subsec_nanos());
        let word = |ability| word(rules.name(ability).unwrap_or_default());
        let mut lines = format!("# The fight with seed {seed}.\nseed {seed}\n");
        let scoreboard = arena.fight(seed, &mut |time, action| match action {
            Move::Cancel { user, ability } => {
                lines += &format!("{} cancel {} {}\n", at(time), names[&user], word(ability))
            }
            Move::Activate { user, ability, targets, hits } => {
                let targets: Vec<_> = targets.iter().map(|target| names[target].as_str()).collect();
                lines += &format!(
                    "{} activate {} {} target={}",
                    at(time),
                    names[&user],
                    word(ability),
                    targets.join(",")
                );
                lines += if hits { " as last_activation\n" } else { "\n" };
            }
            Move::Hit { target, refusal } => {
                let outcome = refusal.map(|kind| format!(" => {}", kind.name())).unwrap_or_default();
                lines += &format!("hit last_activation {}{outcome}\n", names[&target]);
            }
        })?;
        let outcome = scoreboard
            .winner()
            .map_or("It is a draw".to_owned(), |side| format!("{} wins", self.plan.sides[side].name));
        Ok(format!("{lines}{}\n# {outcome}.\n", at(began + scoreboard.length())))
    }

    fn arena(&self, point: usize) -> Result<Arena, Error> {
        numbers::rewrite(&self.rules, &self.slots, &self.plan.values(point))
            .and_then(|rules| Arena::new(StartState::under(&self.case, rules)?, &self.plan))
            .map_err(|error| self.plan.blame(point, error))
    }

    /// `kept` is the thread's arena, with its point.
    fn fight_batch(
        &self,
        kept: &mut Option<(usize, Arena)>,
        point: usize,
        seeds: Seeds,
    ) -> Result<Tally, Error> {
        let (_, arena) = match kept.take() {
            Some(arena) if arena.0 == point => kept.insert(arena),
            _ => kept.insert((point, self.arena(point)?)),
        };
        let (mut tally, mut measures) = (Tally::default(), BTreeMap::<_, Sums>::new());
        for seed in seeds.first..=seeds.last {
            let scoreboard =
                arena.fight(seed, &mut |_, _| {}).map_err(|error| self.plan.blame(point, error))?;
            if let Some(side) = scoreboard.winner() {
                tally
                    .wins
                    .entry(self.plan.sides[side].name.clone())
                    .or_default()
                    .add(scoreboard.length().as_secs_f64());
            }
            for (position, measure, amount) in scoreboard.amounts() {
                measures.entry((position, measure)).or_default().add(amount);
            }
        }
        let rules = arena.world.rules();
        for ((position, measure), sums) in measures {
            let name = |name: Option<&str>| name.unwrap_or_default().to_owned();
            let (table, what) = match measure {
                Measure::Damage(Some(ability), _) => (&mut tally.damage, name(rules.name(ability))),
                // An effect may share its name with an ability.
                Measure::Damage(None, Some(effect)) => {
                    (&mut tally.damage, name(rules.name(effect)) + " (effect)")
                }
                Measure::Damage(None, None) => (&mut tally.damage, "(other)".to_owned()),
                Measure::Uses(ability) => (&mut tally.uses, name(rules.name(ability))),
                Measure::Uptime(tag) => (&mut tally.uptime, name(rules.name(tag))),
            };
            let who = arena.setup.fighters.get(position).map_or(WORLD, |fighter| &fighter.name);
            table.entry(who.to_owned()).or_default().entry(what).or_default().merge(&sums);
        }
        Ok(tally)
    }
}

/// A name as a scenario writes it.
fn word(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        name.to_owned()
    } else {
        format!("\"{name}\"")
    }
}

fn warnings(start: &StartState, plan: &Plan, settings: &Settings) -> Result<Vec<String>, Error> {
    let (world, rules) = (&start.world, start.world.rules());
    let (outline, mut warnings, mut unclear) =
        (numbers::outline(rules), start.warnings.clone(), BTreeSet::new());
    for (name, entity) in start.cast.iter().filter(|(name, _)| plan.fighters().any(|fighter| fighter == name))
    {
        let abilities: Vec<_> = world.abilities(*entity)?.filter_map(|ability| rules.name(ability)).collect();
        if abilities.iter().all(|&ability| plan.aims.get(ability) == Some(&AimedAt::Nobody)) {
            warnings.push(format!("warning: `{name}` has no ability to choose, so it only takes hits"));
        }
        let is_stated = |ability: &str| settings.aims.iter().any(|(stated, _)| stated == ability);
        unclear.extend(
            abilities.into_iter().filter(|name| !is_stated(name) && aim::guess(&outline, name).is_none()),
        );
    }
    warnings.extend(unclear.into_iter().map(|ability| {
        format!("warning: `{ability}` may help or harm its target, and is aimed at an enemy; state its aim to be sure")
    }));
    let clocks = rules.all::<ClockId>().filter_map(|clock| rules.name(clock));
    warnings.extend(clocks.map(|clock| format!("warning: the clock `{clock}` does not tick during a fight")));
    Ok(warnings)
}
