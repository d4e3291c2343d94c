//! Finding holds, and a hold as the host sees it.

use std::fmt;

use super::Reader;
use crate::api::SourceKind;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, HoldId};
use crate::base::ids::{AbilityId, AreaId, CrossAffectIx, EffectId, ItemId, KitId, SurfaceId, TagIx};
use crate::rules::{CounterKey, CounterKind};
use crate::state::{Held, HoldKind, Slot};

impl<'a> Reader<'a> {
    pub(crate) fn hold_id(self, slot: Slot, serial: u64) -> HoldId {
        HoldId { index: self.state.reference(slot).index, serial: serial as u32, world: self.host.world_id }
    }

    /// The hold's entity, and the hold's position in that entity's list.
    pub(crate) fn find_hold(self, handle: HoldId) -> Result<(Slot, usize), Error> {
        self.check_world(handle.world)?;
        let position =
            |slot| self.state.list::<Held>(slot).iter().rposition(|held| held.serial as u32 == handle.serial);
        let found = self.state.find_index(handle.index).and_then(|slot| Some((slot, position(slot)?)));
        found.ok_or_else(|| Error::plain(ErrorKind::Stale))
    }

    /// A custom hold's label, or else the name of its definition.
    pub(crate) fn label(self, held: &Held) -> &'a str {
        let custom = || str::from_utf8(self.state.items(held.label)).unwrap_or_default();
        held.kind.definition(self.rules).1.map(|name| &**name).unwrap_or_else(custom)
    }

    pub(crate) fn describe_hold(self, slot: Slot, serial: u64) -> Option<String> {
        if serial == HoldKind::INNATE_SERIAL {
            return Some("innate".to_owned());
        }
        let held = self.state.held(slot, serial)?;
        let kind = match held.kind {
            HoldKind::Effect(_) => return Some("the host".to_owned()),
            HoldKind::Kit(_) => "kit",
            HoldKind::CrossAffect(_) => "cross-affect",
            kind => kind.source_kind().name(),
        };
        Some(format!("{kind} {}", self.label(held)))
    }

    pub(crate) fn hold_view(self, slot: Slot, position: usize) -> HoldView<'a> {
        HoldView { reader: self, slot, held: &self.state.list::<Held>(slot)[position] }
    }

    pub(crate) fn hold_views(self, slot: Slot) -> impl Iterator<Item = HoldView<'a>> {
        self.state.list::<Held>(slot).iter().map(move |held| HoldView { reader: self, slot, held })
    }
}

/// One hold on an entity. It borrows the world.
#[derive(Clone, Copy)]
pub struct HoldView<'a> {
    reader: Reader<'a>,
    slot: Slot,
    held: &'a Held,
}

/// What a hold is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HoldSource {
    /// The entity's kit.
    Kit(KitId),
    /// An equipped item.
    Item(ItemId),
    /// An area that the entity is in.
    Area(AreaId),
    /// The surface underfoot.
    Surface(SurfaceId),
    /// One effect that the host holds.
    Effect(EffectId),
    /// A cross-affect. It comes and goes with its tag, so the host cannot release it.
    CrossAffect,
    /// A running ability, of this entity or aimed at it. The host cancels that rather than releasing the hold.
    Ability(AbilityId),
    /// A hold built at run time.
    Custom(SourceKind),
}

impl<'a> HoldView<'a> {
    /// Its handle.
    pub fn id(&self) -> HoldId {
        self.reader.hold_id(self.slot, self.held.serial)
    }

    /// What it is.
    pub fn what(&self) -> HoldSource {
        let rules = self.reader.rules;
        match self.held.kind {
            HoldKind::Kit(kit) => HoldSource::Kit(rules.id(kit)),
            HoldKind::Item(item) => HoldSource::Item(rules.id(item)),
            HoldKind::Area(area) => HoldSource::Area(rules.id(area)),
            HoldKind::Surface(surface) => HoldSource::Surface(rules.id(surface)),
            HoldKind::Effect(effect) => HoldSource::Effect(rules.id(effect)),
            HoldKind::CrossAffect(_) => HoldSource::CrossAffect,
            HoldKind::User(ability) | HoldKind::Target(ability) => HoldSource::Ability(rules.id(ability)),
            kind @ (HoldKind::Custom(_) | HoldKind::Innate) => HoldSource::Custom(kind.source_kind()),
        }
    }

    /// The name of its definition, or a custom hold's label.
    pub fn name(&self) -> &'a str {
        self.reader.label(self.held)
    }

    /// The source that it was taken with.
    pub fn source(&self) -> Option<Entity> {
        self.reader.handle(self.held.source)
    }
}

impl fmt::Debug for HoldView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HoldView").field("what", &self.what()).field("name", &self.name()).finish()
    }
}

impl Reader<'_> {
    /// Whether one of the entity's tags calls for a cross-affect that is not held.
    pub(crate) fn lacks_cross_affect(self, slot: Slot) -> bool {
        let holds = self.state.list::<Held>(slot);
        self.cross_affects_of_tags(slot).any(|index| {
            self.wants_cross_affect(slot, index)
                && holds.iter().all(|held| held.kind != HoldKind::CrossAffect(index))
        })
    }

    /// The cross-affects that the entity's tags could set off, with repeats.
    pub(crate) fn cross_affects_of_tags(self, slot: Slot) -> impl Iterator<Item = CrossAffectIx> {
        let held = self.state.counters_of(slot, CounterKind::Tag).iter();
        let tags = held.flat_map(|held| self.rules.lineage(TagIx(held.counter.index())));
        tags.flat_map(|tag| &self.rules.tags[tag].cross_affects).copied()
    }

    pub(crate) fn wants_cross_affect(self, slot: Slot, index: CrossAffectIx) -> bool {
        let cross_affect = &self.rules.cross_affects[index];
        let end = if cross_affect.descendants {
            self.rules.tags[cross_affect.when].end
        } else {
            TagIx(cross_affect.when.0 + 1)
        };
        let mut tags =
            self.state.counters_in(slot, CounterKey::tag(cross_affect.when)..CounterKey::tag(end)).iter();
        let exempt_count = |counter: CounterKey| {
            self.state.count(slot, CounterKey::of_tag(CounterKind::NoCrossAffect, TagIx(counter.index())))
        };
        self.state.globals.cross_affects && tags.any(|held| held.count > exempt_count(held.counter))
    }
}
