//! Tags and the other counted marks, and what their coming and going sets off.

use super::Engine;
use crate::api::{Detail, RemovalCause};
use crate::base::ids::{CueIx, TagIx};
use crate::base::sorted;
use crate::query::Reader;
use crate::rules::{Mark, MarkKind};
use crate::state::{Among, Deferred, Flags, Slot, Tell, TouchIx, TouchedMark};

impl Engine<'_> {
    #[inline]
    pub(crate) fn defer_marks(
        &mut self,
        slot: Slot,
        marks: impl IntoIterator<Item = Mark>,
        add: bool,
        by: Tell,
    ) {
        let mut marks = marks.into_iter().peekable();
        if marks.peek().is_some() {
            let touch = self.touch(slot);
            self.transaction.touches[touch].deferred.extend(marks.map(|mark| Deferred::Mark {
                mark,
                add,
                by,
            }));
        }
    }

    pub(crate) fn add_loose_tag(&mut self, slot: Slot, tag: TagIx) {
        self.state.change_count(slot, Mark::of_tag(MarkKind::Loose, tag), true);
        self.defer_marks(slot, [Mark::tag(tag)], true, Tell::NONE);
    }

    /// Says whether there was one.
    pub(crate) fn take_loose_tag(&mut self, slot: Slot, tag: TagIx) -> bool {
        let had_one = self.state.change_count(slot, Mark::of_tag(MarkKind::Loose, tag), false) > 0;
        self.defer_marks(slot, had_one.then_some(Mark::tag(tag)), false, Tell::NONE);
        had_one
    }

    #[inline(never)]
    pub(crate) fn change_mark(&mut self, index: TouchIx, mark: Mark, add: bool, by: Tell) {
        let book = self.book;
        let slot = self.transaction.touches[index].slot;
        let before = self.state.change_count(slot, mark, add);
        let (kind, tag) = (mark.kind(), TagIx(mark.index()));
        let touch = &mut self.transaction.touches[index];
        // A cross-affect ignores quiet counts, so any count can be the one that starts or ends it.
        let is_watched = matches!(kind, MarkKind::Tag | MarkKind::Quiet) && book.rosters.is_watched[tag];
        if is_watched && book.cross_affects.len() > 0 {
            let cross_affects = book.lineage(tag).flat_map(|tag| &book.tags[tag].cross_affects);
            touch.cross_affects_to_review.extend(cross_affects);
        }
        if before != u32::from(!add) || kind == MarkKind::Quiet {
            return;
        }
        match sorted::search(&touch.marks, mark, |touched| touched.mark) {
            Ok(position) => {
                touch.marks[position].is_held = add;
                touch.marks[position].by = by;
            }
            Err(position) => {
                let touched = TouchedMark { mark, was_held: !add, is_held: add, is_noticed: false, by };
                sorted::insert(&mut touch.marks, position, touched);
            }
        }
        touch.has_new_marks = true;
        touch.has_watched_marks |= is_watched;
        if is_watched {
            self.tag_flipped(index, tag);
        }
    }

    #[inline(never)]
    fn tag_flipped(&mut self, index: TouchIx, flipped: TagIx) {
        let book = self.book;
        let slot = self.transaction.touches[index].slot;
        if let Some(immune) = book.rosters.immune.filter(|&immune| book.is_under(flipped, immune)) {
            self.state.set_flag(slot, Flags::IMMUNE, self.reader().has(slot, immune));
        }
        for tag in book.lineage(flipped).map(|tag| &book.tags[tag]) {
            self.transaction.touches[index].tell(book, &tag.followers);
            let mut conditional = Among::new(&tag.conditions);
            while let Some(effect) = conditional.next_effect(self.state, slot) {
                self.touch_effect(slot, effect);
            }
        }
    }

    /// Ends what the marks of this transaction end: effects that a new tag removes, and running abilities.
    #[inline(never)]
    pub(crate) fn notice_marks(&mut self, index: TouchIx) {
        let book = self.book;
        let slot = self.transaction.touches[index].slot;
        for position in 0..self.transaction.touches[index].marks.len() {
            let touched = &mut self.transaction.touches[index].marks[position];
            let is_gained = !touched.was_held && touched.is_held && touched.mark.is(MarkKind::Tag);
            if !is_gained || std::mem::replace(&mut touched.is_noticed, true) {
                continue;
            }
            let gained = TagIx(touched.mark.index());
            for tag in book.lineage(gained).take_while(|&tag| book.rosters.is_watched[tag]) {
                let mut removed = Among::new(&book.tags[tag].removes);
                while let Some(effect) = removed.next_effect(self.state, slot) {
                    self.end_unheld(slot, effect, RemovalCause::Removed);
                }
            }
            self.cancel_where(slot, |_, _, ability| book.any_under(&[gained], &ability.cancelled_by));
        }
        self.cancel_where(slot, |reader, index, _| reader.check_usable(slot, index).is_err());
    }

    #[inline(never)]
    pub(crate) fn report_marks(&mut self, index: TouchIx) {
        let touch = &self.transaction.touches[index];
        let reader = Reader::new(self.book, self.host, self.state);
        let entity = reader.entity(touch.slot);
        let now = self.state.now();
        for touched in touch.marks.iter().filter(|touched| touched.was_held != touched.is_held) {
            if touched.mark.is(MarkKind::Tag) {
                let tag = self.book.id(TagIx(touched.mark.index()));
                if touched.is_held {
                    self.events.push_in_place(now, entity, || Detail::TagGained { tag });
                } else {
                    self.events.push_in_place(now, entity, || Detail::TagLost { tag });
                }
            } else if touched.mark.is(MarkKind::Cue) {
                let index = CueIx(touched.mark.index());
                let cue = self.book.id(index);
                let Tell { source, magnitude } =
                    if touched.is_held { reader.behind_cue(touch.slot, index) } else { touched.by };
                let source = reader.handle(source);
                if touched.is_held {
                    self.events.push_in_place(now, entity, || Detail::CueStarted { cue, source, magnitude });
                } else {
                    self.events.push_in_place(now, entity, || Detail::CueStopped { cue, source, magnitude });
                }
            }
        }
    }

    pub(crate) fn play_cue(&mut self, slot: Slot, cue: CueIx, Tell { source, magnitude }: Tell) {
        self.record(
            slot,
            Detail::CuePlayed { cue: self.book.id(cue), source: self.handle(source), magnitude },
        );
    }
}
