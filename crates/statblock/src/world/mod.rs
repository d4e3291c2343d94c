//! [`World`], through which the host runs commands and reads state.

pub(crate) mod abilities;
mod by_name;
mod commands;
mod condition;
mod console;
pub(crate) mod estimate;
mod forced_dice;
mod last_hit;
pub(crate) mod lookups;
mod preview;
mod reads;
#[cfg_attr(not(feature = "save"), path = "no_recorder.rs")]
mod recorder;
mod reload;
#[cfg(feature = "save")]
mod replay;
#[cfg(feature = "replica")]
#[doc(hidden)]
pub mod replica;
#[cfg(feature = "save")]
mod saving;
mod tooltip;
#[cfg(feature = "save")]
mod travel;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use by_name::ByName;
pub use condition::Condition;
pub use console::{Bindings, Comparison, Evaluation, EvaluationError};
pub use preview::Preview;
pub use reload::Snapshot;
#[cfg(feature = "save")]
pub use replay::{Replay, ReplayError};
pub use tooltip::{Tooltip, TooltipPart};
#[cfg(feature = "save")]
pub use travel::ImportedGroup;

use crate::api::{Event, EventKind, EventLog};
use crate::base::error::{Error, ErrorKind};
use crate::base::time;
use crate::engine::{Engine, Overrun, RunMode, Work};
use crate::query::{Host, NativeCalculation, Reader};
use crate::rules::Rules;
use crate::state::State;

/// Every entity's stat block, on one clock.
///
/// A world does nothing by itself: commands change it, [`World::advance`] moves its time, and
/// [`World::drain_events`] tells what happened. Reads take `&self`, so many threads can share it.
/// A clone is an independent world that accepts the same handles.
///
/// ```
/// let rules = statblock::Rules::pack("adventure")?;
/// let mut world = statblock::World::new(rules.clone());
/// let hero = world.spawn();
/// world.apply(hero, rules.effect("Poisoned")?)?;
/// world.advance(std::time::Duration::from_secs(2));
/// assert_eq!(world.vital(hero, rules.vital("Health")?)?.value, 94.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct World {
    pub(crate) rules: Rules,
    pub(crate) host: Host,
    pub(crate) state: State,
    pub(crate) events: EventLog,
    pub(crate) work: Work,
    #[cfg(feature = "save")]
    recorder: Option<Box<recorder::Recorder>>,
}

impl World {
    /// An empty world at time 0, with the seed 0.
    pub fn new(rules: Rules) -> Self {
        Self::with_seed(rules, 0)
    }

    /// An empty world whose rolls and chances follow from `seed`.
    pub fn with_seed(rules: Rules, seed: u64) -> Self {
        Self {
            rules,
            host: Host::new(),
            state: State::new(seed),
            events: EventLog::default(),
            work: Work::default(),
            #[cfg(feature = "save")]
            recorder: None,
        }
    }

    /// The rules that it runs on.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Starts the generator again from a seed.
    pub fn reseed(&mut self, seed: u64) {
        self.state.globals.generator.0 = seed;
        self.record_reseed(seed);
    }

    /// Supplies the code of a calculation that the rules declare with `native = true`.
    /// It stays registered through loads and reloads.
    pub fn register(
        &mut self,
        name: &str,
        calculation: impl NativeCalculation + 'static,
    ) -> Result<(), Error> {
        self.host.natives.register(self.rules.compiled(), name, Arc::new(calculation))
    }

    /// The time since the world began.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.state.now())
    }

    /// Moves time on, and runs everything due up to and including the new moment. How a span is cut into
    /// calls changes no value and no event. With nothing due it costs the same for any number of entities.
    ///
    /// Returns the part of the span that is left, which is zero unless the call used up the work that it may do;
    /// a `limit_reached` event then says so, and another call goes on from there. For hours or days, use
    /// [`World::catch_up`]. The clock stops after 292 years.
    /// A client's world follows the server's clock, and ignores this.
    #[inline]
    pub fn advance(&mut self, span: Duration) -> Duration {
        if self.host.is_replica() { Duration::ZERO } else { self.pass_time(span, Overrun::Stop) }
    }

    /// Lets a long absence pass: all of it, or else the error says so. It is [`World::advance`] with room for a
    /// billion pulses and expiries.
    ///
    /// A span that would take more is `limit_reached` as soon as that shows. [`World::now`] then tells how far the
    /// world has come, with everything up to that moment done, and the world can go on from there.
    ///
    /// ```
    /// # let mut world = statblock::World::new(statblock::Rules::pack("adventure")?);
    /// world.catch_up(std::time::Duration::from_secs(30 * 24 * 3600))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn catch_up(&mut self, span: Duration) -> Result<(), Error> {
        self.host.check_authority()?;
        let start = self.now();
        self.pass_time(span, Overrun::FinishIfFeasible);
        let passed = self.now() - start;
        if passed == span {
            return Ok(());
        }
        Err(Error::text(
            ErrorKind::LimitReached,
            format_args!("only {passed:?} of {span:?} could pass in one call"),
        ))
    }

    /// Gives the part of the span that is left.
    #[inline]
    fn pass_time(&mut self, span: Duration, overrun: Overrun) -> Duration {
        let start = self.state.now();
        let is_done = self.engine().advance(start.saturating_add(time::from_duration(span)), overrun);
        let passed = Duration::from_nanos(self.state.now() - start);
        self.record_advance(passed);
        if is_done { Duration::ZERO } else { span - passed }
    }

    /// The events since the last drain, oldest first.
    pub fn events(&self) -> &[Event] {
        self.events.events()
    }

    /// Takes the events since the last drain, oldest first. Dropping the iterator discards the rest.
    #[inline]
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.events.drain(self.state.now())
    }

    /// Moves the events since the last drain to the end of a list, so that a loop over them can use the world.
    ///
    /// ```
    /// # let mut world = statblock::World::new(statblock::Rules::pack("adventure")?);
    /// # let hero = world.spawn();
    /// # world.damage(hero, 500.0)?;
    /// let mut events = Vec::new();
    /// world.drain_events_into(&mut events);
    /// for event in events.drain(..) {
    ///     if event.kind() == statblock::EventKind::Died {
    ///         world.revive(event.entity(), 1.0)?;
    ///     }
    /// }
    /// assert!(!world.is_dead(hero)?);
    /// # Ok::<(), statblock::Error>(())
    /// ```
    pub fn drain_events_into(&mut self, events: &mut Vec<Event>) {
        events.extend(self.drain_events());
    }

    /// Records only these kinds of event from now on; at first all are recorded. The game plays the same.
    pub fn set_recorded_events(&mut self, kinds: &[EventKind]) {
        self.events.record_only(kinds);
    }

    /// Sets how many events may wait undrained before later ones are dropped; at first 4,000,000.
    pub fn set_event_limit(&mut self, limit: usize) {
        self.events.set_limit(limit);
    }

    #[inline]
    pub(crate) fn engine(&mut self) -> Engine<'_> {
        Engine::new(
            self.rules.compiled(),
            &self.host,
            &mut self.state,
            &mut self.work,
            &mut self.events,
            RunMode::Live,
        )
    }

    #[inline]
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader::new(self.rules.compiled(), &self.host, &self.state)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut world = f.debug_struct("World");
        world
            .field("rules", &self.rules)
            .field("now", &self.now())
            .field("entities", &self.entity_count())
            .finish()
    }
}
