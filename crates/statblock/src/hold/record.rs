//! The record of one hold, and ways to find and describe it.

use std::fmt;

use crate::engine::Reader;
use crate::error::{Error, ErrorKind};
use crate::event::SourceKind;
use crate::handle::{Entity, EntityRef, HoldId};
use crate::ids::*;
use crate::names::Name;
use crate::rules::{Book, Hold, Mark, Operation};
use crate::store::{Slot, Span, State};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Held {
    pub serial: u64,
    pub kind: HoldKind,
    pub source: EntityRef,
    /// What the rules cannot say for it.
    pub parts: Span<Part>,
    /// A custom hold's, in UTF-8.
    pub label: Span<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HoldKind {
    /// Every entity has it, so none stores it.
    Innate,
    Kit(KitIx),
    Item(ItemIx),
    Area(AreaIx),
    Surface(SurfaceIx),
    CrossAffect(CrossAffectIx),
    /// On the user of a running ability.
    User(AbilityIx),
    /// On one of its targets; the source is the user.
    Target(AbilityIx),
    Effect(EffectIx),
    Custom(SourceKind),
}

/// A value that a hold was taken with, or a piece of a custom hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Magnitude(f64),
    Param(ParamIx, f64),
    Effect(EffectIx),
    Modifier { attribute: AttributeIx, operation: Operation, value: f64 },
    Tag(TagIx),
    Ability(AbilityIx),
    AbilityParam(AbilityIx, ParamIx, f64),
}

impl Part {
    pub(crate) fn mark(self) -> Option<Mark> {
        match self {
            Self::Tag(tag) => Some(Mark::tag(tag)),
            Self::Ability(ability) => Some(Mark::ability(ability)),
            _ => None,
        }
    }
}

impl HoldKind {
    /// What an innate instance has for the serial of its hold; real serials start at 1.
    pub(crate) const INNATE_SERIAL: u64 = 0;

    pub(crate) fn contents(self, book: &Book) -> Option<&Hold> {
        Some(match self {
            Self::Innate => &book.innate,
            Self::Kit(kit) => &book.kits[kit].hold,
            Self::Item(item) => &book.items[item],
            Self::Area(area) => &book.areas[area].hold,
            Self::Surface(surface) => &book.surfaces[surface],
            Self::CrossAffect(cross_affect) => &book.cross_affects[cross_affect].hold,
            Self::User(ability) => &book.abilities[ability].user_hold,
            Self::Target(ability) => &book.abilities[ability].target_hold,
            Self::Effect(_) | Self::Custom(_) => return None,
        })
    }

    /// The effects that the rules give it.
    pub(crate) fn effects(self, book: &Book) -> impl Iterator<Item = EffectIx> {
        let listed = self.contents(book).into_iter().flat_map(|hold| &hold.effects).map(|entry| entry.effect);
        listed.chain(if let Self::Effect(effect) = self { Some(effect) } else { None })
    }

    #[inline]
    pub(crate) fn source_kind(self) -> SourceKind {
        match self {
            Self::Item(_) => SourceKind::Item,
            Self::Area(_) => SourceKind::Area,
            Self::Surface(_) => SourceKind::Surface,
            Self::User(_) | Self::Target(_) => SourceKind::Ability,
            Self::Custom(kind) => kind,
            _ => SourceKind::World,
        }
    }

    /// Its section of the rules, and its name there.
    pub(crate) fn definition(self, book: &Book) -> (&'static str, Option<&Name>) {
        let names = &book.names;
        match self {
            Self::Innate => ("innate", None),
            Self::Kit(kit) => ("kits", Some(&names.kits[kit])),
            Self::Item(item) => ("items", Some(&names.items[item])),
            Self::Area(area) => ("areas", Some(&names.areas[area])),
            Self::Surface(surface) => ("surfaces", Some(&names.surfaces[surface])),
            Self::CrossAffect(cross_affect) => ("cross_affects", Some(&names.cross_affects[cross_affect])),
            Self::User(ability) | Self::Target(ability) => ("abilities", Some(&names.abilities[ability])),
            Self::Effect(effect) => ("effects", Some(&names.effects[effect])),
            Self::Custom(_) => ("custom", None),
        }
    }
}

impl State {
    pub(crate) fn held(&self, slot: Slot, serial: u64) -> Option<&Held> {
        let holds = self.list::<Held>(slot);
        holds.binary_search_by_key(&serial, |held| held.serial).ok().map(|position| &holds[position])
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn hold_id(self, slot: Slot, serial: u64) -> HoldId {
        HoldId { index: self.state.reference(slot).index, serial: serial as u32, world: self.host.mark }
    }

    /// Its entity, and its position in that entity's list.
    pub(crate) fn find_hold(self, handle: HoldId) -> Result<(Slot, usize), Error> {
        self.check_mark(handle.world)?;
        let position =
            |slot| self.state.list::<Held>(slot).iter().rposition(|held| held.serial as u32 == handle.serial);
        let found = self.state.find_index(handle.index).and_then(|slot| Some((slot, position(slot)?)));
        found.ok_or_else(|| Error::plain(ErrorKind::Stale))
    }

    /// A custom hold's label, or else the name of its definition.
    pub(crate) fn label(self, held: &Held) -> &'a str {
        let custom = || str::from_utf8(self.state.items(held.label)).unwrap_or_default();
        held.kind.definition(self.book).1.map(|name| &**name).unwrap_or_else(custom)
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
        let book = self.reader.book;
        match self.held.kind {
            HoldKind::Kit(kit) => HoldSource::Kit(book.id(kit)),
            HoldKind::Item(item) => HoldSource::Item(book.id(item)),
            HoldKind::Area(area) => HoldSource::Area(book.id(area)),
            HoldKind::Surface(surface) => HoldSource::Surface(book.id(surface)),
            HoldKind::Effect(effect) => HoldSource::Effect(book.id(effect)),
            HoldKind::CrossAffect(_) => HoldSource::CrossAffect,
            HoldKind::User(ability) | HoldKind::Target(ability) => HoldSource::Ability(book.id(ability)),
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
