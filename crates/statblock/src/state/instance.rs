//! The record of one lasting application, and ways to find it.

use std::ops::Range;
use std::time::Duration;

use super::journal::{Journaled, Undo};
use super::{Phase, Slot, Span, State};
use crate::api::{Detail, RemovalCause, SourceKind};
use crate::base::handle::{EntityRef, InstanceId};
use crate::base::ids::{AbilityIx, EffectIx};
use crate::base::sorted;
use crate::base::sorted::leading;
use crate::base::time::{NEVER, Nanos};
use crate::rules::{Effect, RuleSet};

/// Times are on the effect's clock, except `began`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instance {
    /// 0 once its place is free.
    pub serial: u64,
    pub magnitude: f64,
    pub source: EntityRef,
    /// When it ends, or for a held one the serial of its hold.
    pub expires_or_hold: u64,
    /// The time that it had left when that time was last set. Only reads use it, and only if the instance has an end.
    pub duration: Nanos,
    /// In the world's time.
    pub began: Nanos,
    pub next_pulse: Nanos,
    /// Where its cells start; the effect's layout says what is in them.
    pub cells: u32,
    pub stacks: u32,
    pub effect: EffectIx,
    pub flags: u16,
    pub source_kind: SourceKind,
    /// The ability behind the latest application.
    pub ability: PackedAbility,
}

/// An optional ability in two bytes, so that an instance fits a cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackedAbility(u16);

impl PackedAbility {
    pub(crate) const NONE: Self = Self(u16::MAX);

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn new(ability: Option<AbilityIx>) -> Self {
        ability.map_or(Self::NONE, |ability| Self(ability.0))
    }

    #[inline]
    pub(crate) fn get(self) -> Option<AbilityIx> {
        (self != Self::NONE).then_some(AbilityIx(self.0))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum InstanceFlag {
    Held = 1,
    /// A held instance that has ended. It stays, empty, so that a reload does not bring it back.
    Spent = 1 << 1,
    /// `status_applied` has been raised and `on_apply` run.
    Started = 1 << 2,
    Suspended = 1 << 3,
    Dormant = 1 << 4,
    Counts = 1 << 5,
    /// The instance's counters have been added to its holder.
    Granting = 1 << 6,
    /// The caller or a hold gave the magnitude.
    GivenMagnitude = 1 << 7,
    /// The magnitude came from an entity, a roll or a calculation, so new rules leave it alone.
    FixedMagnitude = 1 << 8,
    /// A live formula is failing, and the fault has been reported.
    Failing = 1 << 9,
    /// `WasCounting` and `WasPaused` are as the last transaction left them, so that only net changes move pulses.
    WasCounting = 1 << 10,
    WasPaused = 1 << 11,
    /// `New` and `Retimed` last only until the end of the transaction.
    New = 1 << 12,
    Retimed = 1 << 13,
    /// Its `active_if` was false when last looked at, or has not been looked at yet.
    Unmet = 1 << 14,
    /// A reload has made a constant of a modifier that the instance resolved from an entity. To keep the resolved
    /// value, the instance has one more cell for each modifier, with the value or NaN.
    Pinned = 1 << 15,
}

impl Instance {
    #[inline]
    pub(crate) fn is(&self, flag: InstanceFlag) -> bool {
        self.flags & flag as u16 != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, flag: InstanceFlag, on: bool) {
        self.flags = self.flags & !(flag as u16) | if on { flag as u16 } else { 0 };
    }

    #[inline]
    pub(crate) fn is_paused(&self) -> bool {
        self.is(InstanceFlag::Suspended) || self.is(InstanceFlag::Dormant)
    }

    #[inline]
    pub(crate) fn hold(&self) -> Option<u64> {
        self.is(InstanceFlag::Held).then_some(self.expires_or_hold)
    }

    #[inline]
    fn cell_count(&self, effect: &Effect) -> usize {
        effect.layout.len + if self.is(InstanceFlag::Pinned) { effect.modifiers.len() } else { 0 }
    }

    /// The value that it stores for a modifier; `None` if the rules or the magnitude give the value.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn kept_modifier(&self, effect: &Effect, cells: &[u64], index: usize) -> Option<f64> {
        let pinned = self.is(InstanceFlag::Pinned).then_some(effect.layout.len + index);
        Some(f64::from_bits(cells[effect.layout.modifiers[index].or(pinned)?]))
            .filter(|value| !value.is_nan())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn end_event(
        &self,
        rules: &RuleSet,
        handle: InstanceId,
        cause: RemovalCause,
        now: Nanos,
    ) -> Detail {
        Detail::StatusRemoved {
            effect: rules.id(self.effect),
            status: rules.effects[self.effect].status.map(|tag| rules.id(tag)),
            instance: handle,
            cause,
            time_active: Duration::from_nanos(now.saturating_sub(self.began)),
        }
    }

    #[inline]
    pub(crate) fn ends(&self) -> Nanos {
        if self.is(InstanceFlag::Held) { NEVER } else { self.expires_or_hold }
    }
}

/// An entry in an entity's list of instances.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InstanceRef {
    pub effect: EffectIx,
    /// The low bits of the serial, so that finding a handle looks at few instances.
    pub hint: u16,
    /// Its place, which does not change while it lasts.
    pub at: u32,
}

/// Names an instance that may have ended since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InstanceKey {
    pub serial: u64,
    pub slot: Slot,
    pub at: u32,
}

/// What formulas can ask about one effect on one entity.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    pub stacks: u64,
    pub total: f64,
    pub remaining: Nanos,
    pub shield: f64,
}

/// Walks those effects of a sorted list that an entity has. Instances may come and go during the walk.
pub(crate) struct EffectCursor<'a>(&'a [EffectIx]);

impl<'a> EffectCursor<'a> {
    #[inline]
    pub(crate) fn new(effects: &'a [EffectIx]) -> Self {
        Self(effects)
    }

    #[inline]
    pub(crate) fn next_effect(&mut self, state: &State, slot: Slot) -> Option<EffectIx> {
        if self.0.is_empty() {
            return None;
        }
        let effect = align(&mut state.list(slot), &mut self.0)?.effect;
        self.0 = &self.0[1..];
        Some(effect)
    }
}

/// Skips ahead in two sorted lists until they start with the same effect. The cost follows the shorter list.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn align(references: &mut &[InstanceRef], effects: &mut &[EffectIx]) -> Option<InstanceRef> {
    loop {
        let reference = *references.first()?;
        let wanted = *effects.first()?;
        if reference.effect == wanted {
            return Some(reference);
        } else if reference.effect < wanted {
            *references = sorted::skip(references, |known| known.effect < wanted);
        } else {
            *effects = sorted::skip(effects, |&known| known < reference.effect);
        }
    }
}

impl State {
    #[inline]
    pub(crate) fn instance(&self, at: u32) -> &Instance {
        self.item(at)
    }

    #[inline]
    pub(crate) fn instance_mut(&mut self, at: u32) -> &mut Instance {
        self.item_mut(at)
    }

    /// As a change through [`Self::instance_mut`], with less to journal.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn set_instance_flags(&mut self, at: u32, flags: u16) {
        let instance = Instance::arena_mut(&mut self.arenas).get_unjournaled(at);
        let old = std::mem::replace(&mut instance.flags, flags);
        if old != flags {
            self.journal.push(|| Undo::InstanceFlags { at, flags: old });
        }
    }

    #[inline]
    pub(crate) fn live_instance(&self, key: InstanceKey) -> Option<&Instance> {
        Some(self.instance(key.at))
            .filter(|instance| instance.serial == key.serial && !instance.is(InstanceFlag::Spent))
    }

    #[inline]
    pub(crate) fn key_at(&self, slot: Slot, position: usize) -> InstanceKey {
        let at = self.list::<InstanceRef>(slot)[position].at;
        InstanceKey { slot, at, serial: self.instance(at).serial }
    }

    /// The positions of an effect's instances in the entity's list.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn positions(&self, slot: Slot, effect: EffectIx) -> Range<usize> {
        let references = self.list::<InstanceRef>(slot);
        let start = leading(references, |known| known.effect < effect);
        start..start + leading(&references[start..], |known| known.effect == effect)
    }

    /// Where an instance of this effect is in its entity's list, or would be.
    #[inline]
    pub(crate) fn position(&self, effect: EffectIx, key: InstanceKey) -> usize {
        let is_before = |known: &InstanceRef| {
            known.effect < effect || (known.effect == effect && self.instance(known.at).serial < key.serial)
        };
        leading(self.list(key.slot), is_before)
    }

    /// An effect's instances, oldest first.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn instances_of(
        &self,
        slot: Slot,
        effect: EffectIx,
    ) -> impl Iterator<Item = (InstanceKey, &Instance)> {
        let references = self.list::<InstanceRef>(slot);
        let from_first = &references[leading(references, |known| known.effect < effect)..];
        from_first.iter().take_while(move |known| known.effect == effect).map(
            move |&InstanceRef { at, .. }| {
                let instance = self.instance(at);
                (InstanceKey { slot, at, serial: instance.serial }, instance)
            },
        )
    }

    /// Whether the entity has an instance of the effect besides `key`, which need not exist yet.
    pub(crate) fn has_other_instance(&self, effect: EffectIx, key: InstanceKey) -> bool {
        let references = self.list::<InstanceRef>(key.slot);
        let from_first = &references[leading(references, |known| known.effect < effect)..];
        from_first.iter().take_while(|known| known.effect == effect).any(|known| known.at != key.at)
    }

    /// The entity's instances of the effects in a sorted list. The cost follows the shorter of the two lists.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn among<'a>(
        &'a self,
        slot: Slot,
        mut effects: &'a [EffectIx],
    ) -> impl Iterator<Item = InstanceRef> {
        let mut references = self.list::<InstanceRef>(slot);
        std::iter::from_fn(move || {
            let reference = align(&mut references, &mut effects)?;
            references = &references[1..];
            Some(reference)
        })
    }

    #[inline]
    pub(crate) fn cell(&self, instance: &Instance, offset: usize) -> u64 {
        *self.item(instance.cells + offset as u32)
    }

    #[inline]
    pub(crate) fn set_cell(&mut self, at: u32, offset: usize, bits: u64) {
        *self.item_mut(self.instance(at).cells + offset as u32) = bits;
    }

    #[inline]
    pub(crate) fn cells(&self, effect: &Effect, instance: &Instance) -> &[u64] {
        u64::arena(&self.arenas).slice(instance.cells, instance.cell_count(effect))
    }

    /// What its shield can still absorb.
    #[inline]
    pub(crate) fn shield(&self, slot: Slot, effect: &Effect, instance: &Instance) -> f64 {
        if effect.layout.shield.is_none() {
            0.0
        } else {
            effect.shield_in(self.cells(effect, instance), || self.own_now(slot))
        }
    }

    /// The serial of its latest application.
    pub(crate) fn last_applied(&self, effect: &Effect, instance: &Instance) -> u64 {
        effect.layout.applied.map_or(0, |offset| self.cell(instance, offset)).max(instance.serial)
    }

    /// The place that [`Self::add_instance`] will use next.
    #[inline]
    pub(crate) fn next_instance_place(&self) -> u32 {
        Instance::arena(&self.arenas).next_single()
    }

    /// Stores an instance as the newest of its effect.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn add_instance(&mut self, slot: Slot, instance: Instance, cells: &[u64]) -> InstanceKey {
        let Instance { effect, serial, .. } = instance;
        let cells = self.add(cells).start();
        let at = self.add(&[Instance { cells, ..instance }]).start();
        let position = leading(self.list::<InstanceRef>(slot), |known| known.effect <= effect);
        self.insert(slot, position, InstanceRef { effect, hint: serial as u16, at });
        InstanceKey { slot, at, serial }
    }

    /// Frees an instance without taking it out of its entity's list.
    #[inline]
    pub(crate) fn free_instance(&mut self, effect: &Effect, at: u32) {
        let instance = self.instance(at);
        self.release(Span::<u64>::at(instance.cells, instance.cell_count(effect)));
        self.instance_mut(at).serial = 0;
        self.release(Span::<Instance>::at(at, 1));
    }

    /// Takes the freed instances at these positions out of the entity's list.
    pub(crate) fn unlist_freed(&mut self, slot: Slot, positions: Range<usize>) {
        let mut kept = positions.start;
        for position in positions.clone() {
            let reference = self.list::<InstanceRef>(slot)[position];
            if self.instance(reference.at).serial != 0 {
                *self.entry_mut(slot, kept) = reference;
                kept += 1;
            }
        }
        self.remove_range::<InstanceRef>(slot, kept..positions.end);
    }

    #[inline]
    pub(crate) fn strength(&self, slot: Slot, effect: &Effect, instance: &Instance) -> f64 {
        effect.strength(instance.magnitude, self.shield(slot, effect, instance))
    }
}

impl Instance {
    /// The instance's next pulse or its expiry, whichever comes first. An instance that does not count has no pulses.
    #[inline]
    pub(crate) fn due(&self) -> (Nanos, Phase) {
        if self.is(InstanceFlag::Counts) && self.next_pulse <= self.ends() {
            (self.next_pulse, Phase::Pulse)
        } else {
            (self.ends(), Phase::Expiry)
        }
    }
}
