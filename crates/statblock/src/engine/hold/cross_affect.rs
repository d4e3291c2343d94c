//! Cross-affects: holds that come and go with a tag.

use crate::base::handle::EntityRef;
use crate::base::sort;
use crate::engine::{Engine, OnFault, ResolvedArgs};
use crate::query::{EvalContext, Reader};
use crate::state::{DirtyIx, Held, HoldKind, Owner, Slot};

impl Engine<'_> {
    /// Takes or releases one cross-affect, in the order of their names. All that are to be taken come first, so
    /// that a tag which passes from one chain of causes to another is never missing in between.
    #[inline(never)]
    pub(crate) fn review_cross_affects(&mut self, dirty_index: DirtyIx) {
        let slot = self.transaction.dirty_entities[dirty_index].slot;
        let is_cut_off = self.transaction.dirty_entities[dirty_index].is_cut_off;
        let mut queue =
            std::mem::take(&mut self.transaction.dirty_entities[dirty_index].cross_affects_to_review);
        let holds = self.state.list::<Held>(slot);
        let held = |index| holds.iter().rposition(|held| held.kind == HoldKind::CrossAffect(index));
        queue.retain(|&index| match self.reader().wants_cross_affect(slot, index) {
            true => held(index).is_none() && !is_cut_off,
            false => held(index).is_some(),
        });
        let next = queue.iter().map(|&index| (held(index).is_some(), index)).min();
        queue.retain(|&index| next.is_some_and(|(_, next)| index != next));
        self.transaction.dirty_entities[dirty_index].cross_affects_to_review = queue;
        match next.map(|(_, index)| (held(index), index)) {
            Some((Some(position), _)) => self.release_hold(slot, position),
            Some((None, index)) => {
                self.freshen_attributes(dirty_index);
                if self.rules.effect_index.has_counted_holders {
                    self.review_holders_elsewhere(slot);
                }
                self.take_cross_affect(slot, HoldKind::CrossAffect(index));
            }
            None => {}
        }
    }

    fn take_cross_affect(&mut self, slot: Slot, kind: HoldKind) {
        let values = ResolvedArgs::default();
        let context = EvalContext::new(Owner::Hold(kind), EntityRef::NONE, self.state.reference(slot));
        let serial = self.add_hold(slot, kind, &values, EntityRef::NONE);
        let taken = serial
            .and_then(|serial| self.hold_entries(slot, kind, serial, &values, &context, OnFault::Report));
        taken.unwrap_or_else(|error| self.report_fault(slot, &error));
    }

    pub(crate) fn switch_cross_affects(&mut self, on: bool) {
        if self.state.globals.cross_affects != on {
            self.state.note_world_change();
        }
        if std::mem::replace(&mut self.state.globals.cross_affects, on) == on
            || self.rules.cross_affects.len() == 0
        {
            return;
        }
        let mut slots: Vec<Slot> = self.state.slots().collect();
        if !self.host.replays_version_1 {
            sort::by_key(&mut slots, |&slot| self.state.birth(slot));
        }
        for slot in slots {
            self.transact_surely(|engine| engine.queue_cross_affects(slot));
            self.finish_command();
        }
    }

    /// Queues for review each cross-affect that the entity has or that one of its tags could set off.
    pub(crate) fn queue_cross_affects(&mut self, slot: Slot) {
        let dirty_index = self.mark_dirty(slot);
        let held = self.state.list::<Held>(slot).iter().filter_map(|held| match held.kind {
            HoldKind::CrossAffect(index) => Some(index),
            _ => None,
        });
        let wanted = Reader::new(self.rules, self.host, self.state).cross_affects_of_tags(slot);
        self.transaction.dirty_entities[dirty_index].cross_affects_to_review.extend(wanted.chain(held));
    }
}
