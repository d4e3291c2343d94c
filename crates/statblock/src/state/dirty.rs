//! What a transaction has done to each entity: what is left to settle, and what things were before it.

use std::cmp::Reverse;

use super::{Instance, RuleLocation, Slot, State, Summary};
use crate::base::handle::EntityRef;
use crate::base::ids::{AttributeIx, CrossAffectIx, EffectIx, KitIx, VitalIx};
use crate::base::sorted;
use crate::rules::{Change, CounterKey, Dependents, RuleSet};

/// A change that formulas could see, and so waits until all of them have been evaluated.
#[derive(Clone, Copy)]
pub(crate) enum Deferred {
    Counter { counter: CounterKey, add: bool, by: CueSource },
    Base { attribute: AttributeIx, change: Change, amount: f64, location: RuleLocation },
    Kit(Option<KitIx>),
}

/// What a cue's event says of the instance behind it.
#[derive(Clone, Copy)]
pub(crate) struct CueSource {
    pub source: EntityRef,
    pub magnitude: f64,
}

impl CueSource {
    pub(crate) const NONE: Self = Self { source: EntityRef::NONE, magnitude: 0.0 };
}

#[derive(Clone, Copy)]
pub(crate) struct DirtyCounter {
    pub counter: CounterKey,
    pub was_held: bool,
    pub is_held: bool,
    /// Whether `removed_by` and `cancelled_by` have seen it gained.
    pub is_noticed: bool,
    pub by: CueSource,
}

#[derive(Clone, Copy)]
pub(crate) struct DirtyEffect {
    pub effect: EffectIx,
    /// The summary from before the transaction. Making one visits every instance, so this is `None` unless a formula
    /// may read it or the total may change.
    pub before: Option<Summary>,
    /// The start and end of its instances in [`DirtyEntities::earlier`], if the rules read them one by one.
    pub earlier: Option<(u32, u32)>,
    pub focus: Focus,
    pub is_queued: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct DirtyAttribute {
    pub attribute: AttributeIx,
    /// Its value before the transaction.
    pub old: f64,
    pub new: f64,
}

/// Which of an effect's instances a transaction may have changed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Focus {
    /// Only this instance, which may have ended. For an instance that competes with no other.
    One {
        serial: u64,
        at: u32,
    },
    All,
}

#[derive(Default)]
pub(crate) struct DirtyEntity {
    pub slot: Slot,
    pub is_spawning: bool,

    /// Sorted by effect.
    pub effects: Vec<DirtyEffect>,
    /// Sorted by counter key.
    pub counters: Vec<DirtyCounter>,
    /// Sorted by attribute.
    pub attributes: Vec<DirtyAttribute>,

    /// For hooks: the levels that the pool changes staged so far would give.
    pub staged_levels: Vec<(VitalIx, f64)>,

    pub deferred: Vec<Deferred>,
    pub effects_to_review: Queue<EffectIx>,
    pub cross_affects_to_review: Vec<CrossAffectIx>,
    /// By falling rank, so that the last depends on none of the others.
    pub stale_attributes: Vec<(u32, AttributeIx)>,
    /// Sorted.
    pub stale_vitals: Vec<VitalIx>,
    pub has_new_counters: bool,
    /// Whether any of `counters` is a tag that the rules watch.
    pub has_watched_counters: bool,
    /// Something that live effects read has changed, on this entity or on the source of one of its instances.
    pub has_stale_live: bool,
    /// Something that live effects read has changed on this entity, which may be the source of instances elsewhere.
    pub must_invalidate_sourced: bool,

    /// Steps of settling so far. Past the limit, effects may stop but not start, so that settling ends.
    pub steps: usize,
    pub is_cut_off: bool,
    /// Settling has taken twice the allowed steps, so maxima no longer follow their formulas.
    pub has_frozen_maxima: bool,
    pub has_rested_pool: bool,
    /// Whether the pool whose timer is running has been brought to rest on the edge of a band.
    pub has_rested_at_band: bool,
    /// One entry for each time that a new rate has started to refill an empty pool.
    pub refills: Vec<VitalIx>,
    is_queued: bool,
}

impl DirtyEntity {
    #[inline]
    pub(crate) fn stale_attribute(&mut self, rules: &RuleSet, attribute: AttributeIx) {
        let key = (rules.attributes[attribute].rank, attribute);
        if let Err(position) =
            sorted::search(&self.stale_attributes, Reverse(key.0), |&(rank, _)| Reverse(rank))
        {
            sorted::insert(&mut self.stale_attributes, position, key);
        }
    }

    pub(crate) fn stale_vital(&mut self, vital: VitalIx) {
        if let Err(position) = self.stale_vitals.binary_search(&vital) {
            self.stale_vitals.insert(position, vital);
        }
    }

    /// Marks these dependents as stale.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn invalidate(&mut self, rules: &RuleSet, dependents: &Dependents) {
        if !dependents.is_empty() {
            self.invalidate_each(rules, dependents);
        }
    }

    fn invalidate_each(&mut self, rules: &RuleSet, dependents: &Dependents) {
        dependents.attributes.iter().for_each(|&attribute| self.stale_attribute(rules, attribute));
        dependents.vitals.iter().for_each(|&vital| self.stale_vital(vital));
        if dependents.live && !self.is_cut_off {
            self.has_stale_live = true;
            self.must_invalidate_sourced = true;
        }
    }

    #[inline]
    pub(crate) fn find_effect(&self, effect: EffectIx) -> Result<usize, usize> {
        sorted::search(&self.effects, effect, |changed| changed.effect)
    }

    #[inline]
    fn reset(&mut self, slot: Slot) {
        self.effects.clear();
        self.counters.clear();
        self.attributes.clear();
        self.deferred.clear();
        self.staged_levels.clear();
        self.effects_to_review.clear();
        self.cross_affects_to_review.clear();
        self.stale_attributes.clear();
        self.stale_vitals.clear();
        self.refills.clear();
        self.slot = slot;
        self.steps = 0;
        self.is_spawning = false;
        self.has_new_counters = false;
        self.has_watched_counters = false;
        self.has_stale_live = false;
        self.must_invalidate_sourced = false;
        self.is_cut_off = false;
        self.has_frozen_maxima = false;
        self.has_rested_pool = false;
        self.has_rested_at_band = false;
        self.is_queued = false;
    }
}

/// A position in [`DirtyEntities`].
#[derive(Clone, Copy)]
pub(crate) struct DirtyIx(usize);

/// The entities that the running transaction has marked dirty, in the order of marking.
#[derive(Default)]
pub(crate) struct DirtyEntities {
    /// Entries past `len` are kept for their capacity.
    all: Vec<DirtyEntity>,
    len: usize,
    unsettled: Queue<DirtyIx>,
    /// Copies of instances from before the transaction. Their cells are in `earlier_cells`.
    pub earlier: Vec<Instance>,
    pub earlier_cells: Vec<u64>,
    /// Whether a hook is running. Its formulas see what earlier actions have staged.
    pub is_in_hook: bool,
    /// While a hook is running: the entity of each change that has been deferred, so that a failure can take it back.
    pub deferred_in_hook: Vec<DirtyIx>,
}

impl DirtyEntities {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn indices(&self) -> impl Iterator<Item = DirtyIx> + use<> {
        (0..self.len).map(DirtyIx)
    }

    #[inline]
    pub(crate) fn find(&self, state: &State, slot: Slot) -> Option<DirtyIx> {
        let hint = state.dirty_hint(slot);
        (hint < self.len && self.all[hint].slot == slot).then_some(DirtyIx(hint))
    }

    /// The entity's record, which is made if there is none.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn record_of(&mut self, state: &mut State, slot: Slot) -> DirtyIx {
        self.find(state, slot).unwrap_or_else(|| {
            if self.len == self.all.len() {
                self.grow();
            }
            self.all[self.len].reset(slot);
            state.set_dirty_hint(slot, self.len);
            state.note_change(slot);
            self.len += 1;
            DirtyIx(self.len - 1)
        })
    }

    /// The entity's record, queued to be settled.
    #[inline]
    pub(crate) fn mark_dirty(&mut self, state: &mut State, slot: Slot) -> DirtyIx {
        let index = self.record_of(state, slot);
        if !std::mem::replace(&mut self[index].is_queued, true) {
            self.unsettled.push_back(index);
        }
        index
    }

    #[cold]
    fn grow(&mut self) {
        self.all.push(DirtyEntity::default());
    }

    /// The entity keeps `is_queued` until [`Self::settled`], so that settling it does not queue it again.
    #[inline]
    pub(crate) fn next_unsettled(&mut self) -> Option<DirtyIx> {
        self.unsettled.pop_front()
    }

    #[inline]
    pub(crate) fn settled(&mut self, index: DirtyIx) {
        self[index].is_queued = false;
    }

    #[inline]
    pub(crate) fn are_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
        self.unsettled.clear();
        self.earlier.clear();
        self.earlier_cells.clear();
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn defer(&mut self, index: DirtyIx, change: Deferred) {
        self[index].deferred.push(change);
        if self.is_in_hook {
            self.deferred_in_hook.push(index);
        }
    }

    /// Copies an effect's instances as they are, and gives their start and end in `earlier`.
    #[cold]
    pub(crate) fn keep_earlier(
        &mut self,
        rules: &RuleSet,
        state: &State,
        slot: Slot,
        effect: EffectIx,
    ) -> (u32, u32) {
        let start = self.earlier.len() as u32;
        for (_, instance) in state.instances_of(slot, effect) {
            self.earlier.push(Instance { cells: self.earlier_cells.len() as u32, ..*instance });
            self.earlier_cells.extend_from_slice(state.cells(&rules.effects[effect], instance));
        }
        (start, self.earlier.len() as u32)
    }
}

impl std::ops::Index<DirtyIx> for DirtyEntities {
    type Output = DirtyEntity;

    #[inline]
    fn index(&self, index: DirtyIx) -> &DirtyEntity {
        &self.all[index.0]
    }
}

impl std::ops::IndexMut<DirtyIx> for DirtyEntities {
    #[inline]
    fn index_mut(&mut self, index: DirtyIx) -> &mut DirtyEntity {
        &mut self.all[index.0]
    }
}

/// First in, first out. The queue is cleared for each transaction, so it needs no ring buffer.
pub(crate) struct Queue<T> {
    items: Vec<T>,
    next: usize,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { items: Vec::new(), next: 0 }
    }
}

impl<T: Copy> Queue<T> {
    #[inline]
    pub(crate) fn push_back(&mut self, item: T) {
        self.items.push(item);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn pop_front(&mut self) -> Option<T> {
        let item = *self.items.get(self.next)?;
        self.next += 1;
        Some(item)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.next == self.items.len()
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn clear(&mut self) {
        self.items.clear();
        self.next = 0;
    }
}
