//! The record of a running ability.

use std::ops::Range;

use super::{Slot, Span, SparseKey, SparseRecord, State};
use crate::api::{Activation, HitContext};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::AbilityIx;
use crate::base::time::{NEVER, Nanos};
use crate::rules::{Ability, Effect};

/// An ability with `active`, until it ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Running {
    pub ability: AbilityIx,
    pub has_hit_context: bool,
    /// An `activate` action with `free` started the use, so the use needs no grant.
    pub is_free: bool,
    pub serial: u64,
    /// On the ability's `active_clock`.
    pub ends: Nanos,
    /// The whole of the running time.
    pub duration: Nanos,
    pub held_charge: HeldCharge,
    /// Laid out as [`RunningLayout`] says.
    pub cells: Span<u64>,
}

/// A charge that a running ability has taken, and whose cooldown begins when the ability ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct HeldCharge {
    /// 0 if no charge is held.
    pub length: Nanos,
    /// As [`Cooldown::speed`](super::Cooldown::speed).
    pub speed: u64,
}

/// Where the parts of a running ability lie in its cells. The ability's params come first. After these ranges
/// come the targets, and then a copy of the params for each target but the first, if the ability needs those.
pub(crate) struct RunningLayout {
    /// The answers to the ability's `captures`.
    pub captures: Range<usize>,
    /// Under `pay_at = "finish"`, what is owed for each of the ability's `costs`.
    pub costs: Range<usize>,
    /// When each entry of the `timeline` is due, or [`NEVER`] for one that is not waiting.
    pub steps: Range<usize>,
    /// Empty unless the host gave a hit context.
    pub hit_context: Range<usize>,
    cells_per_target: usize,
}

impl RunningLayout {
    #[inline]
    pub(crate) fn of(ability: &Ability, has_hit_context: bool) -> Self {
        let mut end = ability.params.len();
        let mut take = |len: usize| {
            end += len;
            end - len..end
        };
        Self {
            captures: take(ability.captures.len()),
            costs: take(if ability.pays_at_finish { ability.costs.len() } else { 0 }),
            steps: take(ability.timeline.len()),
            hit_context: take(if has_hit_context { Effect::CONTEXT_CELLS } else { 0 }),
            cells_per_target: ability.cells_per_target,
        }
    }

    /// The number of cells of a use with so many targets, at least one.
    #[cfg(feature = "replica")]
    pub(crate) fn len(&self, targets: usize) -> usize {
        self.hit_context.end + targets + (targets - 1) * self.cells_per_target
    }

    /// The number of targets of a use with so many cells.
    pub(crate) fn target_count(&self, len: usize) -> usize {
        (len - self.hit_context.end + self.cells_per_target) / (1 + self.cells_per_target)
    }

    fn targets(&self, len: usize) -> Range<usize> {
        self.hit_context.end..self.hit_context.end + self.target_count(len)
    }
}

impl Running {
    #[inline]
    pub(crate) fn layout(&self, ability: &Ability) -> RunningLayout {
        RunningLayout::of(ability, self.has_hit_context)
    }

    /// The cells that hold its targets. A use without a target has the one target [`EntityRef::NONE`].
    pub(crate) fn targets<'a>(&self, ability: &Ability, state: &'a State) -> &'a [u64] {
        let cells = state.items(self.cells);
        &cells[self.layout(ability).targets(cells.len())]
    }

    /// The copies of the params for the targets after the first.
    pub(crate) fn later_params<'a>(&self, ability: &Ability, state: &'a State) -> &'a [u64] {
        let cells = state.items(self.cells);
        &cells[self.layout(ability).targets(cells.len()).end..]
    }

    /// The targets that are entities, though some may have despawned.
    pub(crate) fn named_targets<'a>(
        &self,
        ability: &Ability,
        state: &'a State,
    ) -> impl Iterator<Item = EntityRef> + use<'a> {
        self.targets(ability, state)
            .iter()
            .copied()
            .map(EntityRef::from_bits)
            .filter(|target| !target.is_none())
    }

    pub(crate) fn hit_context(&self, ability: &Ability, state: &State) -> Option<HitContext> {
        let cells = &state.items(self.cells)[self.layout(ability).hit_context];
        self.has_hit_context.then(|| HitContext::from_cells(cells))
    }

    /// The time of what comes next, with the position of the timeline entry; without a position, the end comes next.
    #[inline]
    pub(crate) fn due(&self, ability: &Ability, state: &State) -> (Nanos, Option<usize>) {
        if ability.timeline.is_empty() {
            return (self.ends, None);
        }
        let steps = state.items(self.cells)[self.layout(ability).steps].iter().copied().zip(0..);
        match steps.min() {
            Some((time, position)) if time != NEVER && time <= self.ends => (time, Some(position)),
            _ => (self.ends, None),
        }
    }
}

/// On a target of a running ability with `ends_with_target`: which use to look at when the target dies or despawns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Watcher {
    /// The serial of the [`Running`].
    pub serial: u64,
    pub user: EntityRef,
    pub ability: AbilityIx,
}

/// An activation that the rules made, until the host drains it.
#[derive(Debug)]
pub(crate) struct Launch {
    pub time: Nanos,
    pub activation: Activation,
    pub target: Option<Entity>,
}

impl State {
    /// In the order of their names.
    pub(crate) fn running_abilities(&self, slot: Slot) -> impl Iterator<Item = Running> {
        self.running_from(slot, AbilityIx(0))
    }

    pub(crate) fn running_from(&self, slot: Slot, first: AbilityIx) -> impl Iterator<Item = Running> {
        let sparse_records = self.sparse_records_from(slot, SparseKey::Running(first)).iter();
        sparse_records.map_while(|record| {
            if let SparseRecord::Running(running) = record { Some(*running) } else { None }
        })
    }

    pub(crate) fn running(&self, slot: Slot, ability: AbilityIx) -> Option<Running> {
        self.running_from(slot, ability).next().filter(|running| running.ability == ability)
    }

    /// As [`Self::running`], unless the use with this serial has ended.
    pub(crate) fn running_use(&self, slot: Slot, ability: AbilityIx, serial: u64) -> Option<Running> {
        self.running(slot, ability).filter(|running| running.serial == serial)
    }

    /// Oldest first.
    pub(crate) fn watchers(&self, slot: Slot) -> impl Iterator<Item = Watcher> {
        let sparse_records = self.sparse_records_from(slot, SparseKey::Watcher(0)).iter();
        sparse_records.map_while(|record| {
            if let SparseRecord::Watcher(watcher) = record { Some(*watcher) } else { None }
        })
    }
}
