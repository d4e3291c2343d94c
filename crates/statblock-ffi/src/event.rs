//! Events
//!
//! They wait in order until you drain them, so no game code runs in the middle of a change.

use std::collections::VecDeque;

use statblock::{Detail, Trim};

use crate::command::SourceKind;
use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::memory::{List, Out, OutList, OutText, Raw};

mirrored_enums! {
    /// What happened. Each kind names the fields that it sets; the others are 0. Later releases may add kinds.
    pub enum EventKind {
        /// A lasting effect was applied: `effect`, `tag`, `instance`, `magnitude`, `duration`, `source`,
        /// `source_kind`, `kit`.
        StatusApplied = 1,
        /// An effect met an immunity: `effect`, `tag`, `immunity`, `source`, `source_kind`.
        StatusBlocked = 2,
        /// An instance ended: `effect`, `tag`, `instance`, `cause`, and as `duration` how long it lasted.
        StatusRemoved = 3,
        /// An effect's sum of magnitude times stacks changed: `effect`, `new_value`.
        TotalChanged = 4,
        /// A periodic effect pulsed: `effect`.
        Pulse = 5,
        /// A pulse was skipped: `effect`. The event's text says why.
        PulseFailed = 6,
        /// An attribute has another value: `attribute`, `old_value`, `new_value`.
        AttributeChanged = 7,
        /// A tag's count rose from 0: `tag`.
        TagGained = 8,
        /// A tag's count fell to 0: `tag`.
        TagLost = 9,
        /// A pool was changed, or arrived at a bound: `vital`, `old_value`, `new_value`, `max`.
        VitalChanged = 10,
        /// A pool fell to zero: `vital`, `old_value`, `new_value`, `max`.
        VitalDepleted = 11,
        /// A pool rose to its maximum: `vital`, `old_value`, `new_value`, `max`.
        VitalFull = 12,
        /// A hit went through the funnel: `damage_type`, `hit`, `source`, `effect`, `ability`.
        Damaged = 13,
        /// A hit met an immunity: `damage_type`, `hit`, `source`, `immunity`.
        DamageBlocked = 14,
        /// Healing went through the funnel: `hit`, `source`, `effect`, `ability`.
        Healed = 15,
        /// The entity died: the killer as `source`.
        Died = 16,
        /// The entity was revived.
        Revived = 17,
        /// The entity used an ability: `ability`, `target`.
        Activated = 18,
        /// A running ability stopped: `ability`, `cancelled`.
        AbilityEnded = 19,
        /// A lasting cue began: `cue`, `source`, `magnitude`.
        CueStarted = 20,
        /// A lasting cue ended: `cue`, `source`, `magnitude`.
        CueStopped = 21,
        /// A one-off cue: `cue`, `source`, `magnitude`.
        CuePlayed = 22,
        /// A gameplay event was raised: `tag`, the other party as `source`, `magnitude`.
        Emitted = 23,
        /// Something that would not end was cut off: `limit`.
        LimitReached = 24,
        /// A formula failed where nothing could be refused. The event's text says which and why.
        FormulaFailed = 25,
    }

    /// Why an instance ended.
    pub enum RemovalCause {
        /// Its time ran out.
        Expired = 1,
        /// A cleanse took it.
        Cleansed = 2,
        /// Its hold was released.
        Released = 3,
        /// The host, a `remove` action or a `removed_by` tag took it.
        Removed = 4,
        /// Stacking gave its place to another instance.
        Replaced = 5,
        /// Its shield or its stacks were used up.
        Spent = 6,
        /// Its holder despawned, or the source that it ends with.
        Despawned = 7,
    }

    /// What was cut off.
    pub enum Limit {
        /// Follow-ups that kept setting each other off.
        Chain = 1,
        /// Tags, effects and live values that kept changing each other.
        Settling = 2,
        /// A transaction that was too large. It changed nothing.
        Transaction = 3,
        /// One advance that had too much to do. Advance again.
        Advance = 4,
        /// Events, because too many were left undrained.
        Events = 5,
    }
}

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

/// Something that happened to one entity. Its kind says which fields count.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Event {
    size: u32,
    /// What happened.
    kind: EventKind,
    /// The world's time at which it did, which may lie inside the frame.
    time: Time,
    /// To whom.
    entity: Entity,
    /// Who caused it.
    source: Entity,
    /// An ability's first target.
    target: Entity,
    /// The effect that it is about, or that is behind it.
    effect: EffectId,
    /// The instance of that effect.
    instance: InstanceId,
    /// The tag that it is about, or the effect's status.
    tag: TagId,
    /// The tag that blocked it; none for diminishing returns.
    immunity: TagId,
    /// The attribute that changed.
    attribute: AttributeId,
    /// The vital that changed.
    vital: VitalId,
    /// The type of damage.
    damage_type: DamageTypeId,
    /// The ability that it is about, or that is behind it.
    ability: AbilityId,
    /// The cue to start, stop or play.
    cue: CueId,
    /// The entity's kit.
    kit: KitId,
    /// How long an effect lasts, which may be forever, or lasted.
    duration: Time,
    /// The strength, after resistance.
    magnitude: f64,
    /// The value before.
    old_value: f64,
    /// The value now.
    new_value: f64,
    /// The pool's maximum.
    max: f64,
    /// What became of the damage or healing.
    hit: HitResult,
    /// What the effect came from.
    source_kind: SourceKind,
    /// Why the instance ended.
    cause: RemovalCause,
    /// What was cut off.
    limit: Limit,
    /// Whether the ability stopped before its time was up.
    cancelled: Bool,
}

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
        let text = world.with_world_mut(|parts| parts.inbox.text(index, parts.world.rules()))?;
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
        self.next_batch(world, capacity);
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

    pub(crate) fn text(&self, index: usize, rules: &statblock::Rules) -> Result<String> {
        let event = self.events.get(index).filter(|_| index < self.drained);
        event.map(|event| event.named(rules).to_string()).ok_or_else(|| {
            Fault::invalid(format_args!("the last drain gave {} events, so none is at {index}", self.drained))
        })
    }

    pub(crate) fn clear(&mut self) {
        self.events.clear();
        self.drained = 0;
    }
}

/// For each kind, which of the library's fields goes to which of ours.
macro_rules! copy_fields {
    ($detail:expr, $flat:ident; $($kind:ident { $($from:ident: $to:ident),* })*) => {
        match *$detail {
            $(Detail::$kind { $($from,)* .. } => { $($flat.$to = $from.into();)* })*
            _ => {}
        }
    };
}

impl From<&statblock::Event> for Event {
    fn from(event: &statblock::Event) -> Self {
        let (kind, time, entity) = (event.kind().into(), event.time().into(), event.entity().into());
        let mut flat = Self { kind, time, entity, ..Self::default() };
        copy_fields! { event.detail(), flat;
            StatusApplied {
                effect: effect, status: tag, instance: instance, magnitude: magnitude, duration: duration,
                source: source, source_kind: source_kind, target_kind: kit
            }
            StatusBlocked { effect: effect, status: tag, immunity: immunity, source: source, source_kind: source_kind }
            StatusRemoved { effect: effect, status: tag, instance: instance, cause: cause, time_active: duration }
            TotalChanged { effect: effect, total: new_value }
            Pulse { effect: effect }
            PulseFailed { effect: effect }
            AttributeChanged { attribute: attribute, old: old_value, new: new_value }
            TagGained { tag: tag }
            TagLost { tag: tag }
            VitalChanged { vital: vital, old: old_value, new: new_value, max: max }
            VitalDepleted { vital: vital, old: old_value, new: new_value, max: max }
            VitalFull { vital: vital, old: old_value, new: new_value, max: max }
            Damaged { damage_type: damage_type, result: hit, source: source, effect: effect, ability: ability }
            DamageBlocked { damage_type: damage_type, result: hit, source: source, immunity: immunity }
            Healed { result: hit, source: source, effect: effect, ability: ability }
            Died { killer: source }
            Activated { ability: ability, target: target }
            AbilityEnded { ability: ability, cancelled: cancelled }
            CueStarted { cue: cue, source: source, magnitude: magnitude }
            CueStopped { cue: cue, source: source, magnitude: magnitude }
            CuePlayed { cue: cue, source: source, magnitude: magnitude }
            Emitted { tag: tag, other: source, magnitude: magnitude }
            LimitReached { limit: limit }
        }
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
    fn every_value_that_an_event_can_carry_has_a_number() {
        assert!(statblock::EventKind::ALL.iter().all(|&kind| EventKind::from(kind) != EventKind::None));
        assert!(statblock::SourceKind::ALL.iter().all(|&kind| SourceKind::from(kind) != SourceKind::None));
        assert!(
            statblock::RemovalCause::ALL.iter().all(|&cause| RemovalCause::from(cause) != RemovalCause::None)
        );
        assert!(statblock::Limit::ALL.iter().all(|&limit| Limit::from(limit) != Limit::None));
    }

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
