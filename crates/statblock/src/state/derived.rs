//! What an entity stores only to spare a search, and how that follows from its records.

use super::{Cached, Flags, Held, InstanceRef, Note, Part, Slot, State};
use crate::base::ids::{EffectIx, TagIx};
use crate::rules::{Book, Listens, Mark, MarkKind};

impl State {
    /// Works out an entity's flags afresh. Call it once the records of a load, an import, a client or a preview are
    /// in place; the engine keeps them up to date from there.
    pub(crate) fn rebuild_derived(&mut self, book: &Book, slot: Slot) {
        let flags = self.derived_flags(book, slot);
        self.hot_mut(slot).flags = self.flags(slot).difference(Self::DERIVED_FLAGS) | flags;
        self.rebuild_listens(book, slot);
    }

    /// The flags that follow from the records alone.
    pub(crate) const DERIVED_FLAGS: Flags = Flags::all()
        .difference(Flags::DEAD.union(Flags::REMOTE).union(Flags::LEASED).union(Flags::UNSETTLED));

    pub(crate) fn derived_flags(&self, book: &Book, slot: Slot) -> Flags {
        let mut flags: Flags = self.list::<Note>(slot).iter().map(|note| note.key().flag()).collect();
        let mut parts = self.list::<Held>(slot).iter().flat_map(|held| self.items(held.parts));
        flags.set(Flags::CUSTOM_MODIFIERS, parts.any(|part| matches!(part, Part::Modifier { .. })));
        flags.set(Flags::IMMUNE, book.rosters.immune.is_some_and(|immune| self.has_tag(book, slot, immune)));
        flags.set(Flags::BLOCKED, self.has_mark_in(slot, Mark::all(MarkKind::Block)));
        flags.set(Flags::LISTS_VALUES, !self.list::<Cached>(slot).is_empty());
        flags
    }

    pub(crate) fn rebuild_listens(&mut self, book: &Book, slot: Slot) {
        self.hot_mut(slot).listens = self.derived_listens(book, slot);
    }

    pub(crate) fn derived_listens(&self, book: &Book, slot: Slot) -> Listens {
        self.list::<InstanceRef>(slot)
            .iter()
            .map(|reference| book.rosters.listens[reference.effect])
            .collect()
    }

    /// Call when the entity has gained an instance of this effect.
    #[inline]
    pub(crate) fn start_listening(&mut self, book: &Book, slot: Slot, effect: EffectIx) {
        let listens = book.rosters.listens[effect];
        if !self.hot[slot.get()].listens.contains(listens) {
            self.hot_mut(slot).listens |= listens;
        }
    }

    /// Call when the entity has lost instances of this effect.
    #[inline]
    pub(crate) fn stop_listening(&mut self, book: &Book, slot: Slot, effect: EffectIx) {
        if !book.rosters.listens[effect].is_empty() && self.positions(slot, effect).is_empty() {
            self.rebuild_listens(book, slot);
        }
    }

    /// Whether the entity holds the tag or one below it.
    #[inline]
    pub(crate) fn has_tag(&self, book: &Book, slot: Slot, tag: TagIx) -> bool {
        self.has_mark_in(slot, Mark::tag(tag)..Mark::tag(book.tags[tag].end))
    }
}
