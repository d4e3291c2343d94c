//! Shares fights out among threads, so that their number changes neither a result nor an error.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::error::Error;
use crate::settings::Seeds;

/// The most fights that a thread takes at once: some milliseconds of duels.
const BATCH: u64 = 128;
const THREADS: usize = 1024;

/// Fights to be made with every seed at each of some points, and what is added up of them.
pub(crate) trait Job: Sync {
    /// What a thread needs for one point. Each thread has its own, so that no memory that is written to is shared.
    type Arenas;
    type Totals: Clone + Default + Send;

    fn points(&self) -> usize;

    /// At one point.
    fn fights_per_seed(&self) -> u64 {
        1
    }

    fn prepare(&self, point: usize) -> Result<Self::Arenas, Error>;

    fn fight(&self, arenas: &mut Self::Arenas, point: usize, seeds: Seeds) -> Result<Self::Totals, Error>;

    /// The order of the calls must not matter.
    fn merge(totals: &mut Self::Totals, more: &Self::Totals);
}

/// The totals of each point. `progress` is told of the fights that have just finished, and may stop the rest.
pub(crate) fn run<J: Job>(
    job: &J,
    seeds: Seeds,
    threads: NonZeroUsize,
    progress: &(dyn Fn(u64) -> ControlFlow<()> + Sync),
) -> Result<Vec<J::Totals>, Error> {
    let (threads, points) = (threads.get().min(THREADS) as u64, job.points() as u64);
    // Small enough that the threads finish together, even with a few long fights.
    let size = (seeds.count() * points / (8 * threads)).min(BATCH / job.fights_per_seed()).max(1);
    let batches_per_point = seeds.count().div_ceil(size);
    let batches = batches_per_point * points;
    let (next, totals) = (AtomicU64::new(0), Mutex::new(vec![J::Totals::default(); job.points()]));
    let errors = Mutex::new(BTreeMap::new());
    let fight_batch = |kept: &mut Option<(usize, J::Arenas)>, batch: u64| {
        let point = (batch / batches_per_point) as usize;
        let first = seeds.first + batch % batches_per_point * size;
        let seeds = Seeds { first, last: seeds.last.min(first.saturating_add(size - 1)) };
        let (_, arenas) = match kept.take() {
            Some(arenas) if arenas.0 == point => kept.insert(arenas),
            _ => kept.insert((point, job.prepare(point)?)),
        };
        let more = job.fight(arenas, point, seeds)?;
        J::merge(&mut totals.lock().unwrap_or_else(PoisonError::into_inner)[point], &more);
        match progress(seeds.count() * job.fights_per_seed()) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error("the fights were stopped".to_owned())),
        }
    };
    let work = || {
        let mut kept = None;
        loop {
            let batch = next.fetch_add(1, Ordering::Relaxed);
            if batch >= batches {
                return;
            }
            if let Err(error) = fight_batch(&mut kept, batch) {
                // Every earlier batch has been taken and will be finished, so the first error is found.
                next.store(batches, Ordering::Relaxed);
                errors.lock().unwrap_or_else(PoisonError::into_inner).insert(batch, error);
            }
        }
    };
    thread::scope(|scope| {
        // The work of a thread that the system refuses falls to the others.
        (1..threads.min(batches)).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    match errors.into_inner().unwrap_or_else(PoisonError::into_inner).pop_first() {
        Some((_, error)) => Err(error),
        None => Ok(totals.into_inner().unwrap_or_else(PoisonError::into_inner)),
    }
}
