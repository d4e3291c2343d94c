//! Handles, ids and time
//!
//! Each handle and id is 64 bits, and 0 stands for none.

use std::time::Duration;

use statblock_values::AnyId;

use crate::cross::Cross;
use crate::error::{Fault, Result};

/// 0 is false, and anything else true. The library gives 0 or 1.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Bool(u32);

/// Nanoseconds; never negative. On a named clock a second is a tick.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Time(i64);

plain!(Bool, Time);

objects! {
    /// A compiled ruleset. It never changes, and a world does not need its handle kept.
    pub struct Rules;
    /// Every entity's stat block, on one clock.
    pub struct World;
    /// A copy of a world's state, for rolling back.
    pub struct Snapshot;
    /// An ability's user and params as they were at its activation, for a projectile to carry.
    pub struct Activation;
    /// An effect compiled for very many entities at once.
    pub struct BulkEffect;
    /// Commands from any thread, which wait until a world runs them.
    pub struct Queue;
    /// Where the result of a queued command arrives.
    pub struct Ticket;
}

handles! {
    /// One body with a stat block. It is the same on every machine and after a save, and stale once despawned.
    pub struct Entity;
    /// One lasting application of an effect. It is stale once that has ended.
    pub struct InstanceId;
    /// A kit, item, area, surface or other hold on an entity. It is stale once released.
    pub struct HoldId;
    /// A periodic bulk effect that is running.
    pub struct BulkId;
}

mirrored_handles!(Entity, InstanceId, HoldId, BulkId);

/// The id of a definition of any kind. An id knows its kind, so one in the wrong place is refused.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Id(u64);

plain!(Id);

/// The library keeps a hint in these bits, which a reload changes. Here the kind takes their place, so that an id
/// follows from its kind and its name alone.
const KIND_MASK: u64 = 0xffff;

/// Declares the ids and `IdKind`, whose values are their names without `Id`.
macro_rules! ids {
    ($($(#[$doc:meta])* $kind:ident = $number:literal => $name:ident, $find:ident;)*) => {
        enums! { pub enum IdKind { None = 0, $($kind = $number,)* } }

        $(
            opaque!($(#[$doc])* $name);
            from_option!($name);

            impl From<statblock::$name> for $name {
                fn from(id: statblock::$name) -> Self {
                    Self(id.to_bits() & !KIND_MASK | $number)
                }
            }

            impl Cross<Id> for statblock::$name {
                fn cross(id: Id, _: &'static str) -> Result<Self> {
                    id.try_into()
                }
            }

            impl Cross<$name> for statblock::$name {
                fn cross(id: $name, _: &'static str) -> Result<Self> {
                    id.try_into()
                }
            }

            impl From<statblock::$name> for Id {
                fn from(id: statblock::$name) -> Self {
                    Self($name::from(id).0)
                }
            }

            impl TryFrom<Id> for statblock::$name {
                type Error = Fault;

                fn try_from(id: Id) -> Result<Self> {
                    id.bits_as(IdKind::$kind).map(Self::from_bits)
                }
            }

            impl TryFrom<$name> for statblock::$name {
                type Error = Fault;

                fn try_from(id: $name) -> Result<Self> {
                    Id(id.0).try_into()
                }
            }
        )*

        impl IdKind {
            pub(crate) fn find(self, rules: &statblock::Rules, name: &str) -> Result<Id> {
                match self {
                    Self::None => Err(Fault::invalid("`kind` is none")),
                    $(Self::$kind => Ok(rules.$find(name)?.into()),)*
                }
            }

            pub(crate) fn all(self, rules: &statblock::Rules) -> Result<Vec<Id>> {
                match self {
                    Self::None => Err(Fault::invalid("`kind` is none")),
                    $(Self::$kind => Ok(rules.all::<statblock::$name>().map(Id::from).collect()),)*
                }
            }
        }

        impl Id {
            pub(crate) fn name(self, rules: &statblock::Rules) -> Option<&str> {
                match self.kind() {
                    IdKind::None => None,
                    $(IdKind::$kind => rules.name(statblock::$name::from_bits(self.0 & !KIND_MASK)),)*
                }
            }
        }
    };
}

ids! {
    /// An attribute of the rules.
    Attribute = 1 => AttributeId, attribute;
    /// A vital of the rules.
    Vital = 2 => VitalId, vital;
    /// A tag of the rules.
    Tag = 3 => TagId, tag;
    /// An effect of the rules.
    Effect = 4 => EffectId, effect;
    /// A kit of the rules.
    Kit = 5 => KitId, kit;
    /// An item of the rules.
    Item = 6 => ItemId, item;
    /// An area of the rules.
    Area = 7 => AreaId, area;
    /// A surface of the rules.
    Surface = 8 => SurfaceId, surface;
    /// An ability of the rules.
    Ability = 9 => AbilityId, ability;
    /// A damage type of the rules.
    DamageType = 10 => DamageTypeId, damage_type;
    /// The name of a param.
    Param = 11 => ParamId, param;
    /// A named clock.
    Clock = 12 => ClockId, clock;
    /// A cue of the rules.
    Cue = 13 => CueId, cue;
    /// A named function of the rules.
    Function = 14 => FunctionId, function;
    /// A calculation of the rules.
    Calculation = 15 => CalculationId, calculation;
}

include!("generated/types.rs");

impl Id {
    pub(crate) fn any(self) -> Result<AnyId> {
        AnyId::unpack(self.kind() as u32, self.0 & !KIND_MASK).ok_or_else(|| Fault::invalid("the id is none"))
    }

    pub(crate) fn kind(self) -> IdKind {
        crate::memory::Listed::from_number((self.0 & KIND_MASK) as u32).unwrap_or_default()
    }

    fn bits_as(self, kind: IdKind) -> Result<u64> {
        match self.kind() {
            given if given == kind => Ok(self.0 & !KIND_MASK),
            given => Err(Fault::invalid(format_args!("an id of the kind {kind:?} is needed, not {given:?}"))),
        }
    }
}

impl Entity {
    pub(crate) fn optional(self) -> Option<statblock::Entity> {
        (self.0 != 0).then(|| self.get())
    }
}

impl Bool {
    pub(crate) fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool {
    fn from(flag: bool) -> Self {
        Self(flag.into())
    }
}

impl Time {
    const FOREVER: Self = Self(i64::MAX);

    pub(crate) fn unless_zero(self, name: &str) -> Result<Option<Duration>> {
        self.get(name).map(|duration| Some(duration).filter(|duration| !duration.is_zero()))
    }

    pub(crate) fn get(self, name: &str) -> Result<Duration> {
        match self {
            Self::FOREVER => Ok(Duration::MAX),
            Self(nanos @ 0..) => Ok(Duration::from_nanos(nanos as u64)),
            Self(nanos) => Err(Fault::invalid(format_args!("`{name}` must be at least 0, not {nanos} ns"))),
        }
    }
}

impl From<Duration> for Time {
    fn from(duration: Duration) -> Self {
        duration.as_nanos().try_into().map_or(Self::FOREVER, Self)
    }
}

/// `None` has no end.
impl From<Option<Duration>> for Time {
    fn from(duration: Option<Duration>) -> Self {
        duration.map_or(Self::FOREVER, Self::from)
    }
}
