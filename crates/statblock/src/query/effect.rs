//! Reading effects: their sums, why an instance does not count, and what is due next.

use super::{Inactive, Reader};
use crate::api::{Detail, RemovalCause};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::InstanceId;
use crate::base::ids::{DiminishingIx, EffectIx, TagIx};
use crate::base::number;
use crate::base::time::{NEVER, Nanos, TICK_NOW};
use crate::rules::{Clock, Effect, Listens, TriggerKind};
use crate::state::{
    Instance, InstanceFlag, InstanceKey, InstanceRef, Phase, Slot, SparseKey, SparseRecord, Summary, Timer,
    TimerOrder,
};

impl Reader<'_> {
    #[inline]
    pub(crate) fn instance_id(self, key: InstanceKey) -> InstanceId {
        InstanceId {
            index: self.state.reference(key.slot).index,
            serial: key.serial as u32,
            world: self.host.world_id,
        }
    }

    pub(crate) fn find_instance(self, handle: InstanceId) -> Result<InstanceKey, Error> {
        self.check_world(handle.world)?;
        let found = self.state.find_index(handle.index).and_then(|slot| {
            let candidates = self
                .state
                .list::<InstanceRef>(slot)
                .iter()
                .filter(|known| known.hint == handle.serial as u16);
            let mut keys = candidates.map(|&InstanceRef { at, .. }| InstanceKey {
                slot,
                at,
                serial: self.state.instance(at).serial,
            });
            keys.find(|&key| key.serial as u32 == handle.serial && self.state.live_instance(key).is_some())
        });
        found.ok_or_else(|| Error::plain(ErrorKind::Stale))
    }

    /// While a transaction is staged, the summary is of the instances as they were before the transaction.
    pub(crate) fn summary(self, slot: Slot, effect: EffectIx) -> Summary {
        let before =
            self.unseen_changes(slot).and_then(|dirty| dirty.effects[dirty.find_effect(effect).ok()?].before);
        before.unwrap_or_else(|| self.current_summary(slot, effect))
    }

    /// As [`Self::current_summary`], with only the total unless something may ask for the rest.
    #[inline]
    pub(crate) fn summary_to_keep(self, slot: Slot, effect: EffectIx) -> Summary {
        if self.rules.effects[effect].is_queried {
            self.current_summary(slot, effect)
        } else {
            Summary { total: self.current_total(slot, effect), ..Summary::default() }
        }
    }

    /// Magnitude × stacks over the instances that count.
    pub(crate) fn current_total(self, slot: Slot, effect: EffectIx) -> f64 {
        let counting =
            self.state.instances_of(slot, effect).filter(|(_, instance)| instance.is(InstanceFlag::Counts));
        counting.fold(0.0, |total, (_, instance)| total + instance.magnitude * f64::from(instance.stacks))
    }

    #[inline]
    pub(crate) fn current_summary(self, slot: Slot, effect: EffectIx) -> Summary {
        let definition = &self.rules.effects[effect];
        let mut summary = Summary::default();
        let mut last_end = 0;
        for (_, instance) in self.state.instances_of(slot, effect) {
            summary.stacks += u64::from(instance.stacks);
            if instance.ends() != NEVER {
                last_end = last_end.max(instance.ends());
            }
            if instance.is(InstanceFlag::Counts) {
                summary.total += instance.magnitude * f64::from(instance.stacks);
                summary.shield += self.state.shield(slot, definition, instance);
            }
        }
        Summary {
            remaining: last_end.saturating_sub(self.state.clock_now(slot, definition.clock)),
            ..summary
        }
    }

    /// How many effects of a `[diminishing]` table have landed in a row.
    pub(crate) fn diminished(self, slot: Slot, table: DiminishingIx) -> usize {
        let Some(SparseRecord::Diminished { count, resets, .. }) =
            self.state.sparse_record(slot, SparseKey::Diminished(table))
        else {
            return 0;
        };
        let mut members = self.state.among(slot, &self.rules.effect_index.diminished[table]);
        let goes_on = self.state.own_now(slot) < resets
            || members.any(|member| self.state.instance(member.at).hold().is_none());
        if goes_on { count as usize } else { 0 }
    }

    /// The event of an instance's end; `None` if `status_applied` was never raised for the instance.
    pub(crate) fn end_of(self, key: InstanceKey, cause: RemovalCause) -> Option<Detail> {
        let instance = self.state.instance(key.at);
        let handle = self.instance_id(key);
        instance
            .is(InstanceFlag::Started)
            .then(|| instance.end_event(self.rules, handle, cause, self.state.now()))
    }

    /// The tag whose presence or absence suspends the effect.
    #[inline]
    pub(crate) fn suspension(self, slot: Slot, effect: &Effect) -> Option<TagIx> {
        self.first_held(slot, &effect.suspended_by).or_else(|| self.first_missing(slot, &effect.active_while))
    }

    /// Whether the effect has an `active_if` that does not hold.
    pub(crate) fn is_unmet(self, slot: Slot, effect: &Effect) -> bool {
        let value = effect.active_if.as_ref().map(|condition| self.own(Some(slot), condition, 0.0));
        value.is_some_and(|value| value.is_nan() || number::equal(value, 0.0))
    }

    /// Why the effect lies dormant if it is held.
    #[inline]
    pub(crate) fn dormancy(self, slot: Slot, effect: &Effect) -> Option<(Inactive, TagIx)> {
        let unmet = || {
            self.first_missing(slot, &effect.requires).or_else(|| self.first_held(slot, &effect.blocked_by))
        };
        let immunity = self.immunity(slot, effect.immunities.iter().copied());
        immunity
            .map(|tag| (Inactive::Immune, tag))
            .or_else(|| unmet().map(|tag| (Inactive::Requirements, tag)))
    }

    /// Why an instance does not count, with the tag that is to blame.
    pub(crate) fn why_inactive(self, slot: Slot, instance: &Instance) -> Option<(Inactive, Option<TagIx>)> {
        let effect = &self.rules.effects[instance.effect];
        if instance.is(InstanceFlag::Counts) {
            None
        } else if instance.is(InstanceFlag::Dormant) {
            let (why, tag) = self.dormancy(slot, effect).unzip();
            Some((why.unwrap_or(Inactive::Requirements), tag))
        } else if instance.is(InstanceFlag::Suspended) {
            Some((Inactive::Suspended, self.suspension(slot, effect)))
        } else {
            Some((Inactive::Weaker, None))
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn instance_timer(self, key: InstanceKey) -> Option<Timer> {
        let instance = self.state.live_instance(key)?;
        let (due, phase) = instance.due();
        let time = self.state.world_time(key.slot, self.rules.effects[instance.effect].clock, due);
        Some(Timer { time, order: TimerOrder::new(phase, key.serial), slot: key.slot, subject: key.at })
    }

    /// When a var or a fading shield will end the instance.
    pub(crate) fn spent_timer(self, key: InstanceKey) -> Option<Timer> {
        let instance = self.state.live_instance(key)?;
        let effect = &self.rules.effects[instance.effect];
        let due = Some(effect.spent_at(self.state.cells(effect, instance))).filter(|&due| due != NEVER)?;
        let time = self.state.world_time(key.slot, Clock::Own, due);
        Some(Timer {
            time,
            order: TimerOrder::new(Phase::Spent, key.serial),
            slot: key.slot,
            subject: key.at,
        })
    }

    /// Whether the instance's time is up at this instant, with nothing to do but end.
    pub(crate) fn expires_plainly_now(self, key: InstanceKey) -> bool {
        let instance = self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        let is_due = |timer: Timer| timer.time <= self.state.now() && timer.order.phase() == Phase::Expiry;
        effect.on_expire.is_empty()
            && !effect.has_partial_pulse
            && !(effect.stacking.expire_one && instance.stacks > 1)
            && self.instance_timer(key).is_some_and(is_due)
    }

    /// What an instance on a named clock has still to do in the running tick.
    pub(crate) fn due_on_tick(self, key: InstanceKey) -> Option<(Nanos, Phase)> {
        Some(self.state.live_instance(key)?.due()).filter(|&(due, _)| due <= TICK_NOW)
    }

    pub(crate) fn has_trigger(self, slot: Slot, trigger_kind: TriggerKind) -> bool {
        self.state.among(slot, self.rules.effect_index.listeners(Listens::for_trigger(trigger_kind))).any(
            |reference| {
                let mut triggers = self.rules.effects[reference.effect].triggers.iter();
                self.state.instance(reference.at).is(InstanceFlag::Counts)
                    && triggers.any(|trigger| trigger.answers(self.rules, trigger_kind))
            },
        )
    }
}
