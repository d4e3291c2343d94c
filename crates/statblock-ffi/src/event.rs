//! Events
//!
//! They wait in order until you drain them, so no game code runs in the middle of a change.

use std::collections::VecDeque;

use statblock::{Detail, Trim};

use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::inspector::Inspector;
use crate::memory::{List, Out, OutList, OutText, Raw};

/// What became of damage or healing.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HitResult {
    /// The amount before any formula.
    requested: f64,
    /// After `outgoing` and `mitigation`, or after the healing formula.
    after_mitigation: f64,
    /// What shields took of that.
    absorbed: f64,
    /// What the pool lost or gained.
    dealt: f64,
    /// What was left over once the pool was empty or full.
    overkill: f64,
}

include!("generated/events.rs");

growable!(Event);

/// How many events wait to be drained.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_event_count(world: World, count: Out<usize>) -> Status {
    guard(|| {
        world.with_world_mut(|parts| {
            count.write("count", parts.inbox.events.len() - parts.inbox.drained + parts.world.events().len())
        })
    })
}

/// Takes up to `capacity` events, oldest first. When `count` is less than that, none is left.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_drain_events(
    world: World,
    events: OutList<Event>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    guard(|| world.with_world_mut(|parts| parts.inbox.drain(parts.world, events, capacity, count)))
}

/// An event of the last drain, counted from 0, as a line for a log.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_event_text(
    world: World,
    index: usize,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let text = world
            .with_world_mut(|parts| Ok(parts.inbox.get(index)?.named(parts.world.rules()).to_string()))?;
        buffer.write(capacity, length, &text)
    })
}

/// Records only these kinds of event from now on; at first all are recorded. The game plays the same.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_set_recorded_events(
    world: World,
    kinds: List<Raw<EventKind>>,
    count: usize,
) -> Status {
    guard(|| {
        let mut recorded = Vec::new();
        for kind in kinds.each(count, "kinds")? {
            recorded.extend(Option::<statblock::EventKind>::from(kind?.get()?));
        }
        world.with_world_mut(|parts| {
            parts.world.set_recorded_events(&recorded);
            Ok(())
        })
    })
}

/// Sets how many events may wait undrained before later ones are dropped; at first 4,000,000.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_set_event_limit(world: World, limit: usize) -> Status {
    guard(|| {
        world.with_world_mut(|parts| {
            parts.world.set_event_limit(limit);
            Ok(())
        })
    })
}

/// The events of the last drain, and then those that had no room in it.
#[derive(Default)]
pub(crate) struct Inbox {
    events: VecDeque<statblock::Event>,
    drained: usize,
    trim: Trim,
    /// Those that had no room in the last drain of activations.
    pub(crate) activations: VecDeque<statblock::RuleActivation>,
    /// Sees each event before the inbox takes it from the world.
    pub(crate) inspector: Option<Inspector>,
}

impl Inbox {
    pub(crate) fn drain(
        &mut self,
        world: &mut statblock::World,
        events: OutList<Event>,
        capacity: usize,
        count: Out<usize>,
    ) -> Result {
        let (room, count) = (events.open(capacity, "events")?, count.open("count")?);
        self.inspector.iter_mut().for_each(|inspector| inspector.copy_events(world));
        self.next_batch(world, capacity);
        self.inspector.iter_mut().for_each(|inspector| inspector.update(world));
        self.events.range(..self.drained).enumerate().for_each(|(index, event)| room.put(index, event));
        count.set(self.drained);
        Ok(())
    }

    /// Drops the events of the last drain, and marks up to `capacity` of the next as drained.
    fn next_batch(&mut self, world: &mut statblock::World, capacity: usize) {
        self.events.drain(..self.drained);
        // While the inbox can fill a batch, newer events stay in the world, where the event limit counts them.
        if self.events.len() < capacity {
            self.events.extend(world.drain_events());
            self.trim.before_drain(&mut self.events, world.now().as_nanos() as u64);
        }
        self.drained = self.events.len().min(capacity);
    }

    /// An event of the last drain.
    fn get(&self, index: usize) -> Result<&statblock::Event> {
        self.events.get(index).filter(|_| index < self.drained).ok_or_else(|| {
            Fault::invalid(format_args!("the last drain gave {} events, so none is at {index}", self.drained))
        })
    }

    pub(crate) fn clear(&mut self) {
        self.events.clear();
        self.drained = 0;
        self.activations.clear();
    }
}

impl From<&statblock::Event> for Event {
    fn from(event: &statblock::Event) -> Self {
        let (kind, time, entity) = (event.kind().into(), event.time().into(), event.entity().into());
        let mut flat = Self { kind, time, entity, ..Self::default() };
        flat.set_detail(event.detail());
        flat
    }
}

impl From<statblock::HitResult> for HitResult {
    fn from(result: statblock::HitResult) -> Self {
        let statblock::HitResult { requested, after_mitigation, absorbed, dealt, overkill, .. } = result;
        Self { requested, after_mitigation, absorbed, dealt, overkill }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inbox_gives_back_the_memory_of_each_long_absence() {
        use std::time::Duration;

        const BATCH: usize = 256;
        const PULSES: usize = 50_000;
        let rules = "vitals.Health = 1e9\neffects.Poison = { period = 1, on_pulse = [{ damage = 1 }] }";
        let mut world = statblock::World::new(statblock::Rules::from_toml(rules).unwrap());
        let entity = world.spawn();
        world.apply(entity, world.rules().effect("Poison").unwrap()).unwrap();
        world.set_recorded_events(&[statblock::EventKind::Pulse]);
        world.drain_events().for_each(drop);
        let mut inbox = Inbox::default();
        let mut play = |inbox: &mut Inbox, span: Duration| {
            assert_eq!(world.advance(span), Duration::ZERO);
            let mut events = 0;
            loop {
                inbox.next_batch(&mut world, BATCH);
                events += inbox.drained;
                if inbox.drained < BATCH {
                    return events;
                }
            }
        };
        for _ in 0..2 {
            assert_eq!(play(&mut inbox, Duration::from_secs(PULSES as u64)), PULSES);
            assert!(inbox.events.capacity() >= PULSES);
            let pulses: usize = (0..100).map(|_| play(&mut inbox, Duration::from_millis(100))).sum();
            assert_eq!(pulses, 10);
            assert!(inbox.events.capacity() < PULSES / 4, "{}", inbox.events.capacity());
        }
    }
}
