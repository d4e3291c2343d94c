//! Reading tags, immunities and cues.

use super::Reader;
use crate::base::error::{Error, ErrorKind};
use crate::base::ids::{CueIx, TagIx};
use crate::rules::CounterKey;
use crate::state::{CueSource, Flags, InstanceFlag, InstanceRef, Slot};

impl Reader<'_> {
    /// Whether the entity holds the tag or one below it.
    #[inline(never)]
    pub(crate) fn has(self, slot: Slot, tag: TagIx) -> bool {
        self.state.has_tag(self.rules, slot, tag)
    }

    #[inline]
    pub(crate) fn first_held(self, slot: Slot, tags: &[TagIx]) -> Option<TagIx> {
        tags.iter().copied().find(|&tag| self.has(slot, tag))
    }

    #[inline]
    pub(crate) fn first_missing(self, slot: Slot, tags: &[TagIx]) -> Option<TagIx> {
        tags.iter().copied().find(|&tag| !self.has(slot, tag))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn check_tags(
        self,
        slot: Slot,
        requires: &[TagIx],
        blocked_by: &[TagIx],
    ) -> Result<(), Error> {
        let names = &self.rules.names.tags;
        if let Some(tag) = self.first_missing(slot, requires) {
            return Err(Error::missing(&names[tag]));
        }
        self.first_held(slot, blocked_by)
            .map_or(Ok(()), |tag| Err(Error::named(ErrorKind::Requirements, &names[tag])))
    }

    /// The source of the oldest instance that keeps a cue on, or else the user of the ability that does. This is a
    /// search, because the instance that started the cue may have ended while the transaction settled.
    pub(crate) fn behind_cue(self, slot: Slot, cue: CueIx) -> CueSource {
        let references = self.state.list::<InstanceRef>(slot).iter();
        let oldest = references
            .filter(|reference| self.rules.effects[reference.effect].cue == Some(cue))
            .map(|reference| self.state.instance(reference.at))
            .filter(|instance| instance.is(InstanceFlag::Counts))
            .min_by_key(|instance| instance.serial);
        oldest.map_or(CueSource { source: self.state.reference(slot), magnitude: 0.0 }, |instance| {
            CueSource { source: instance.source, magnitude: instance.magnitude }
        })
    }

    /// The first of these `Immune.` tags that the entity holds itself; one below it does not count.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn immunity(self, slot: Slot, immunities: impl IntoIterator<Item = TagIx>) -> Option<TagIx> {
        if !self.state.flag(slot, Flags::IMMUNE) {
            return None;
        }
        immunities.into_iter().find(|&tag| self.state.count(slot, CounterKey::tag(tag)) > 0)
    }
}
