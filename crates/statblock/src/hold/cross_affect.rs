//! Cross-affects: holds that come and go with a tag.

use super::{Held, HoldKind};
use crate::effect::Values;
use crate::engine::{Engine, Frame, OnFault, Owner, Reader, TouchIx};
use crate::handle::EntityRef;
use crate::ids::{CrossAffectIx, TagIx};
use crate::rules::{Mark, MarkKind};
use crate::store::Slot;

impl Reader<'_> {
    /// Whether one of the entity's tags calls for a cross-affect that is not held.
    pub(crate) fn lacks_cross_affect(self, slot: Slot) -> bool {
        let holds = self.state.list::<Held>(slot);
        self.cross_affects_of_tags(slot).any(|index| {
            self.wants_cross_affect(slot, index)
                && holds.iter().all(|held| held.kind != HoldKind::CrossAffect(index))
        })
    }

    /// Those that the entity's tags could set off, with repeats.
    fn cross_affects_of_tags(self, slot: Slot) -> impl Iterator<Item = CrossAffectIx> {
        let held = self.state.marks_of(slot, MarkKind::Tag).iter();
        let tags = held.flat_map(|held| self.book.lineage(TagIx(held.mark.index())));
        tags.flat_map(|tag| &self.book.tags[tag].cross_affects).copied()
    }

    fn wants_cross_affect(self, slot: Slot, index: CrossAffectIx) -> bool {
        let cross_affect = &self.book.cross_affects[index];
        let end = if cross_affect.descendants {
            self.book.tags[cross_affect.when].end
        } else {
            TagIx(cross_affect.when.0 + 1)
        };
        let mut tags = self.state.marks_in(slot, Mark::tag(cross_affect.when)..Mark::tag(end)).iter();
        let quiet = |mark: Mark| self.state.count(slot, Mark::of_tag(MarkKind::Quiet, TagIx(mark.index())));
        self.state.globals.cross_affects && tags.any(|held| held.count > quiet(held.mark))
    }
}

impl Engine<'_> {
    /// Takes or releases one cross-affect, in the order of their names. All that are to be taken come first, so
    /// that a tag which passes from one chain of causes to another is never missing in between.
    pub(crate) fn review_cross_affects(&mut self, touch: TouchIx) {
        let (slot, is_cut_off) = (self.work.touches[touch].slot, self.work.touches[touch].is_cut_off);
        let mut queue = std::mem::take(&mut self.work.touches[touch].cross_affects_to_review);
        let holds = self.state.list::<Held>(slot);
        let held = |index| holds.iter().rposition(|held| held.kind == HoldKind::CrossAffect(index));
        queue.retain(|&index| match self.reader().wants_cross_affect(slot, index) {
            true => held(index).is_none() && !is_cut_off,
            false => held(index).is_some(),
        });
        let next = queue.iter().map(|&index| (held(index).is_some(), index)).min();
        queue.retain(|&index| next.is_some_and(|(_, next)| index != next));
        self.work.touches[touch].cross_affects_to_review = queue;
        match next.map(|(_, index)| (held(index), index)) {
            Some((Some(position), _)) => self.release_hold(slot, position),
            Some((None, index)) => {
                self.freshen_attributes(touch);
                self.take_cross_affect(slot, HoldKind::CrossAffect(index));
            }
            None => {}
        }
    }

    fn take_cross_affect(&mut self, slot: Slot, kind: HoldKind) {
        let (values, frame) =
            (Values::default(), Frame::new(Owner::Hold(kind), EntityRef::NONE, self.state.reference(slot)));
        let serial = self.add_hold(slot, kind, &values, EntityRef::NONE);
        let taken =
            serial.and_then(|serial| self.hold_entries(slot, kind, serial, &values, &frame, OnFault::Report));
        taken.unwrap_or_else(|error| self.report_fault(slot, &error));
    }

    pub(crate) fn switch_cross_affects(&mut self, on: bool) {
        if std::mem::replace(&mut self.state.globals.cross_affects, on) == on
            || self.book.cross_affects.len() == 0
        {
            return;
        }
        for index in 0..self.state.slot_count() {
            if let Some(slot) = self.state.find_index(index) {
                self.transact_or_report(slot, OnFault::Report, |engine| {
                    engine.queue_cross_affects(slot);
                    Ok(())
                });
                self.finish_command();
            }
        }
    }

    /// Queues for review each cross-affect that the entity has or that one of its tags could set off.
    pub(crate) fn queue_cross_affects(&mut self, slot: Slot) {
        let touch = self.touch(slot);
        let held = self.state.list::<Held>(slot).iter().filter_map(|held| match held.kind {
            HoldKind::CrossAffect(index) => Some(index),
            _ => None,
        });
        let wanted = Reader::new(self.book, self.host, self.state).cross_affects_of_tags(slot);
        self.work.touches[touch].cross_affects_to_review.extend(wanted.chain(held));
    }
}
