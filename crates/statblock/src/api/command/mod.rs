//! Commands as values, for batches, queues, previews and recordings.

pub(super) mod arguments;
mod inspect;
pub(super) mod queue;

use std::fmt;

use self::inspect::Parties;
use crate::api::event::fields::{Describe, Fields};
use crate::api::table::types::*;
use crate::api::table::{command_table, parameter};
use crate::rules::Rules;

/// A change that has not been made yet. Each constructor matches the [`World`](crate::World) method of its name.
///
/// ```
/// # use statblock::{Command, Rules, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let hero = world.spawn();
/// # let (boots, plate) = (rules.item("TrailBoots")?, rules.item("IronPlate")?);
/// # world.equip(hero, boots)?;
/// // One transaction: both happen, or neither.
/// world.batch(&[Command::unequip(hero, boots), Command::equip(hero, plate)])?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Command(pub(crate) CommandKind);

/// The type in which a command keeps an argument.
macro_rules! kept_type {
    (boxed $type:ty) => { Box<$type> };
    ($mark:ident $type:ty) => { $type };
    ($type:ty) => { $type };
}

macro_rules! kept_value {
    (named $value:ident) => {
        $value.into()
    };
    (into $value:ident) => {
        $value.into()
    };
    (boxed $value:ident) => {
        Box::new($value.into())
    };
    (borrowed $value:ident) => {
        $value.clone()
    };
    ($mark:ident $value:ident) => {
        $value
    };
    ($value:ident) => {
        $value
    };
}

/// The flags of a row.
#[derive(Clone, Copy, Default)]
struct Flags {
    global: bool,
    only_ends: bool,
}

macro_rules! commands {
    ($(
        $(#[doc = $doc:literal])+
        #[command($number:literal, $variant:ident $(-> $outcome:ident)? $(, $flag:ident)* $(; $($route:tt)*)?)]
        fn $name:ident($($(#[$mark:ident $($default:tt)?])? $argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
    )*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum CommandKind {
            $($variant($(kept_type!($($mark)? $type)),*),)*
        }

        impl Command {
            $(
                #[doc = concat!("As [`World::", stringify!($name), "`](crate::World::", stringify!($name), ").")]
                #[inline]
                pub fn $name($($argument: parameter!(Command $($mark)? $type)),*) -> Self {
                    Self(CommandKind::$variant($(kept_value!($($mark)? $argument)),*))
                }
            )*

            /// The name of its constructor, such as `set_kit`.
            pub fn name(&self) -> &'static str {
                match self.0 { $(CommandKind::$variant(..) => stringify!($name),)* }
            }

            /// Its arguments by name, and then the optional values that were given, with names in place of ids.
            ///
            /// ```
            /// # use statblock::{Command, Rules, World};
            /// # let rules = Rules::pack("adventure")?;
            /// # let hero = World::new(rules.clone()).spawn();
            /// let command = Command::apply(hero, rules.effect("Slow")?.with().magnitude(0.5));
            /// let words: Vec<_> = command.arguments(&rules).iter().map(|(key, value)| format!("{key}={value}")).collect();
            /// assert_eq!(words[1..], ["effect=Slow", "magnitude=0.5"]);
            /// # Ok::<(), statblock::Error>(())
            /// ```
            pub fn arguments<'a>(&'a self, rules: &'a Rules) -> Vec<(&'static str, Field<'a>)> {
                let mut fields = Fields::new(rules);
                match &self.0 {$(
                    CommandKind::$variant($($argument),*) => {
                        $($argument.describe(stringify!($argument), &mut fields);)*
                    }
                )*}
                fields.list
            }
        }

        impl CommandKind {
            #[inline]
            #[allow(clippy::needless_update, reason = "a row may have every flag")]
            fn flags(&self) -> Flags {
                match self { $(Self::$variant(..) => Flags { $($flag: true,)* ..Flags::default() },)* }
            }

            /// Visits every entity that it names; for an instance or a hold, only the index of its entity is known.
            pub(crate) fn entities(&self, visit: &mut impl FnMut(u32)) {
                match self {$(
                    Self::$variant($($argument),*) => { $($argument.parties(visit);)* }
                )*}
            }
        }
    };
}

command_table!(commands);

impl CommandKind {
    /// Whether it concerns the world as a whole, so that [`Self::entities`] does not tell what it reaches.
    pub(crate) fn is_global(&self) -> bool {
        self.flags().global
    }

    /// Whether it only ends something.
    #[inline]
    pub(crate) fn only_ends(&self) -> bool {
        self.flags().only_ends
    }
}

/// What a command gave back: the same as the [`World`](crate::World) method of its name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The command has nothing to tell.
    Done,
    /// The new entity.
    Spawned(Entity),
    /// The instance, unless the effect was instant.
    Applied(Option<InstanceId>),
    /// The hold.
    Held(HoldId),
    /// Whether there was anything to release, take or cancel.
    Found(bool),
    /// How many effects `cleanse` removed, or how many instances `cleanse_from` did.
    Cleansed(u32),
    /// What a drain took.
    Drained(f64),
    /// What became of damage or healing.
    Hit(HitResult),
    /// The activation.
    Activated(Activation),
    /// The running bulk effect, unless it was instant.
    AppliedBulk(Option<BulkId>),
}

/// The command that made a batch fail. No command of the batch took effect.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchError {
    pub(crate) index: Option<usize>,
    pub(crate) error: Error,
}

impl BatchError {
    /// Its position in the batch; `None` if the fault lies in what the commands would lead to together.
    pub fn index(&self) -> Option<usize> {
        self.index
    }

    /// Why it was refused.
    pub fn error(&self) -> &Error {
        &self.error
    }
}

impl fmt::Display for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(f, "command {index} of the batch: {}", self.error),
            None => write!(f, "the batch: {}", self.error),
        }
    }
}

impl std::error::Error for BatchError {}
