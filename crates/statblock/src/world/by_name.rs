//! The commands and reads that take ids, with names in their place.

use std::ops::{Deref, DerefMut};

use super::World;
#[allow(unused_imports, reason = "the records that rows of the table name")]
use super::{abilities::*, estimate::*, lookups::*};
use crate::api::table::types::*;
use crate::api::table::{command_table, parameter, read_table, resolved};
use crate::query::*;

/// A world whose methods take a name wherever they take an id. A name is looked up at each call.
///
/// ```
/// let mut world = statblock::World::new(statblock::Rules::pack("adventure")?);
/// let hero = world.spawn();
/// world.by_name_mut().modify(hero, "Stamina", -30.0)?;
/// assert_eq!(world.by_name().vital(hero, "Stamina")?.value, 70.0);
/// # Ok::<(), statblock::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ByName<W>(W);

impl World {
    /// For reads with names in place of ids.
    pub fn by_name(&self) -> ByName<&Self> {
        ByName(self)
    }

    /// For commands and reads with names in place of ids.
    pub fn by_name_mut(&mut self) -> ByName<&mut Self> {
        ByName(self)
    }
}

/// Writes a method only if one of its arguments can be a name.
macro_rules! method {
    ([] $($row:tt)*) => {};
    ([id $($more:ident)*] $($row:tt)*) => { method! { @write $($row)* } };
    ([named $($more:ident)*] $($row:tt)*) => { method! { @write $($row)* } };
    ([$other:ident $($more:ident)*] $($row:tt)*) => { method! { [$($more)*] $($row)* } };
    (@write [$($mutable:tt)?] $name:ident [$($argument:ident [$($mark:ident)?] $type:ty),*] $result:ty) => {
        #[doc = concat!("As [`World::", stringify!($name), "`].")]
        #[allow(clippy::redundant_locals, reason = "only some arguments can be names")]
        pub fn $name(&$($mutable)? self, $($argument: parameter!(ByName $($mark)? $type)),*) -> $result {
            $($(let $argument = resolved!(ByName $mark $argument self.0.rules());)?)*
            self.0.$name($($argument),*)
        }
    };
}

macro_rules! commands {
    ($(
        $(#[doc = $doc:literal])+
        #[command $route:tt]
        fn $name:ident($($(#[$mark:ident $($default:tt)?])? $argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
    )*) => {
        impl<W: DerefMut<Target = World>> ByName<W> {$(
            method! {
                [$($($mark)?)*] [mut] $name [$($argument [$($mark)?] $type),*] Result<commands!(@type $($result)?), Error>
            }
        )*}
    };
    (@type) => { () };
    (@type $result:ty) => { $result };
}

macro_rules! reads {
    (
        impl World {$(
            $(#[parts $parts:tt])?
            fn $name:ident($($(#[$mark:ident $($default:tt)?])? $argument:ident: $type:ty),* $(,)?) -> $result:ty;
        )*}
        impl Rules $rules:tt
    ) => {
        impl<W: Deref<Target = World>> ByName<W> {$(
            method! { [$($($mark)?)*] [] $name [$($argument [$($mark)?] $type),*] $result }
        )*}
    };
}

command_table!(commands);
read_table!(reads);
