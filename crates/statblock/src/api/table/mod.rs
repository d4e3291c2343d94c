//! The one description of every command, read and event.
//!
//! Each table is a macro that hands its rows to another, which writes the library's own types and methods.
//! `statblock-bindgen` reads the same rows as text, and writes C, C++, C#, JavaScript and Bevy from them.
//!
//! A mark before an argument says how Rust takes it:
//!
//! | Mark | `World` takes | `ByName` takes | `Command` takes |
//! |---|---|---|---|
//! | `#[named]` | whatever converts, or a name | the same | whatever converts |
//! | `#[id]` | an id | an id or a name | an id |
//! | `#[into]` | whatever converts | the same | the same |
//! | `#[boxed]` | whatever converts | the same | the same, and keeps it in a box |
//! | `#[borrowed]` | a reference | the same | the same, and keeps a clone |
//! | `#[default(1.0)]` | the value, which other languages let the caller leave out | the same | the same |
//!
//! `#[id]` cannot become `#[named]` once it is released: `rules.all().map(|id| world.value(entity, id))` infers the
//! kind of id from the parameter, and would no longer compile.

mod commands;
mod events;
mod options;
mod reads;

pub(crate) use commands::command_table;
pub(crate) use events::event_table;
pub(crate) use reads::read_table;

/// The types that rows name, for the files that expand a table.
#[allow(unused_imports, reason = "a type may be in no row")]
pub(crate) mod types {
    pub(crate) use std::sync::Arc;
    pub(crate) use std::time::Duration;

    pub(crate) use crate::api::*;
    pub(crate) use crate::base::error::{Error, Failure};
    pub(crate) use crate::base::handle::{BulkId, Entity, HoldId, InstanceId};
    pub(crate) use crate::base::ids::*;
    pub(crate) use crate::rules::{Operation, Role};
}

/// The type of a parameter of `World`, `ByName` or `Command`.
macro_rules! parameter {
    (ByName id $type:ty) => { impl NameOr<$type> };
    (Command named $type:ty) => { impl Into<$type> };
    ($owner:ident named $type:ty) => { impl NameOr<$type> };
    ($owner:ident into $type:ty) => { impl Into<$type> };
    ($owner:ident boxed $type:ty) => { impl Into<$type> };
    ($owner:ident borrowed $type:ty) => { &$type };
    ($owner:ident id $type:ty) => { $type };
    ($owner:ident default $type:ty) => { $type };
    ($owner:ident $type:ty) => { $type };
}

/// Looks up a parameter that may be a name.
macro_rules! resolved {
    (ByName id $value:ident $rules:expr) => {
        $value.resolve($rules)?
    };
    ($owner:ident named $value:ident $rules:expr) => {
        $value.resolve($rules)?
    };
    ($owner:ident $mark:ident $value:ident $rules:expr) => {
        $value
    };
}

pub(crate) use {parameter, resolved};
