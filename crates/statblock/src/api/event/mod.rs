//! What happened, in order, for the host to drain.

pub(super) mod fields;
pub(super) mod list;
pub(super) mod log;
pub(super) mod trim;

use crate::api::table::event_table;
use crate::api::table::types::*;
use crate::base::time::Nanos;
use crate::rules::Rules;

/// Something that happened to one entity.
///
/// ```
/// # use statblock::{Detail, Rules, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let hero = world.spawn();
/// world.apply(hero, rules.effect("Haste")?)?;
/// for event in world.drain_events() {
///     if let Detail::AttributeChanged { old, new, .. } = *event.detail() {
///         assert_eq!((old, new), (1.0, 1.3));
///     }
///     println!("{}", event.named(&rules));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Event {
    #[cfg_attr(feature = "serde", serde(rename = "nanos"))]
    pub(crate) time: Nanos,
    pub(crate) entity: Entity,
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub(crate) detail: Detail,
}

/// A larger event is copied by a call, which a game would pay for each event that it drains.
#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Event>() <= 128);

impl Event {
    /// The world's time at which it happened, however the host cut time into steps.
    #[inline]
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.time)
    }

    /// The entity that it happened to.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Its kind, without what it carries.
    #[inline]
    pub fn kind(&self) -> EventKind {
        self.detail.kind()
    }

    /// What it carries.
    #[inline]
    pub fn detail(&self) -> &Detail {
        &self.detail
    }
}

macro_rules! events {
    ($(
        $(#[doc = $doc:literal])+
        $number:literal $kind:ident $name:literal { $($(#[doc = $field_doc:literal])+ $field:ident: $type:ty,)* }
    )*) => {
        const _: () = { $(assert!(EventKind::$kind as u32 + 1 == $number, "an event's number is its position");)* };

        /// What an [`Event`] carries.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(tag = "kind", rename_all = "snake_case"))]
        #[non_exhaustive]
        #[repr(u8)] // So that the kind is read off, not worked out.
        pub enum Detail {$(
            $(#[doc = $doc])+
            #[non_exhaustive]
            $kind { $($(#[doc = $field_doc])+ $field: $type,)* },
        )*}

        /// The kinds of [`Event`], for choosing which to record.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum EventKind {$($(#[doc = $doc])+ $kind,)*}

        impl EventKind {
            /// Every kind. Later releases may add more.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its name in scenarios and logs, such as `status_applied`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }
        }

        impl Detail {
            #[inline]
            pub(crate) fn kind(&self) -> EventKind {
                match self { $(Self::$kind { .. } => EventKind::$kind,)* }
            }

            fn subject<'a>(&self, rules: &'a Rules) -> Option<&'a str> {
                match self {$(
                    Self::$kind { $($field,)* } => {
                        let fields: &[&dyn fields::Describe] = &[$($field),*];
                        fields.first()?.name_in(rules)
                    }
                )*}
            }

            fn describe<'a>(&'a self, fields: &mut fields::Fields<'a>) {
                match self {$(
                    Self::$kind { $($field,)* } => {
                        $(fields::Describe::describe($field, stringify!($field), fields);)*
                    }
                )*}
            }
        }
    };
}

event_table!(events);

macro_rules! named_enums {
    ($(#[doc = $doc:literal] $type:ident { $(#[doc = $variant_doc:literal] $variant:ident $name:literal,)* })*) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        pub enum $type {$(#[doc = $variant_doc] $variant,)*}

        impl $type {
            /// Every value. Later releases may add more.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in logs.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl fields::Describe for $type {
            fn describe<'a>(&'a self, key: &'static str, fields: &mut fields::Fields<'a>) {
                fields.push(key, Field::Text(self.name().into()));
            }
        }
    )*};
}

named_enums! {
    /// What an effect came from. An effect passes it on to those that it applies.
    SourceKind {
        /// The host, a kit, a vital, a cross-affect or the innate list.
        World "world",
        /// An ability.
        Ability "ability",
        /// An area.
        Area "area",
        /// A surface.
        Surface "surface",
        /// An item.
        Item "item",
    }
    /// A step on a hit's way, in the order of the steps.
    HitStage {
        /// A part as it was asked for.
        Requested "requested",
        /// A part as conversions left it.
        Converted "converted",
        /// An immunity left this part out.
        Immune "immune",
        /// After the source's `damage` or `healing` modifiers.
        Modifiers "modifiers",
        /// After the formula `outgoing`.
        Outgoing "outgoing",
        /// After a `dealing` hook.
        Dealing "dealing",
        /// After an `incoming` hook.
        Incoming "incoming",
        /// After the formula `mitigation`, or that of `[healing]`.
        Mitigation "mitigation",
        /// After the target's `damage_taken` or `healing_taken` modifiers.
        ModifiersTaken "modifiers_taken",
        /// After a `mitigated` hook.
        Mitigated "mitigated",
        /// What a shield left.
        Shield "shield",
        /// After an `unshielded` hook.
        Unshielded "unshielded",
        /// After a `healing` hook.
        Healing "healing",
        /// A hook blocked the hit.
        Blocked "blocked",
        /// What a pool lost or gained.
        Pool "pool",
    }
    /// Why an instance ended.

    RemovalCause {
        /// Its time ran out.
        Expired "expired",
        /// A cleanse took it.
        Cleansed "cleansed",
        /// Its hold was released.
        Released "released",
        /// The host, a `remove` action or a `removed_by` tag took it.
        Removed "removed",
        /// Stacking gave its place to another instance.
        Replaced "replaced",
        /// Its shield or its stacks were used up.
        Spent "spent",
        /// Its holder despawned, or the source that it ends with.
        Despawned "despawned",
    }
    /// What a `limit_reached` event cut off.
    Limit {
        /// Triggers or other follow-ups that kept setting each other off.
        Chain "chain",
        /// Tags, effects and live values that kept changing each other.
        Settling "settling",
        /// A transaction with too many actions, or with effects nested too deep. It changed nothing.
        Transaction "transaction",
        /// One `advance` had too much to do and stopped early. Nothing is lost: advance again.
        Advance "advance",
        /// Too many events were left undrained. Later ones are dropped until the next drain.
        Events "events",
    }
}
