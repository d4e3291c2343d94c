//! What `statblock-bindgen` writes from the API's table, and the macros that its lists expand.

#![allow(unused_variables, clippy::all, reason = "every row has the same form")]

use godot::prelude::*;
use statblock_values::AnyId;

use crate::arguments::{FromScript, read};
use crate::fault::Fault;
use crate::names::{Id, Kind, Names, enum_name, enum_value};
use crate::results::ToScript;

macro_rules! ids {
    ($($kind:ident($id:ident) $name:literal;)*) => {
        pub const KINDS: &[Kind] = &[$(
            Kind { name: $name, find: |names, name| names.id(name).map(AnyId::$kind), list: Names::all::<statblock::$id> },
        )*];

        $(
            impl Id for statblock::$id {
                fn bits(self) -> u64 {
                    self.to_bits()
                }
            }

            impl FromScript for statblock::$id {
                fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
                    names.id(&read(label, value, names)?)
                }
            }

            impl ToScript for statblock::$id {
                fn to_script(&self, names: &Names) -> Variant {
                    names.name(*self).to_variant()
                }
            }
        )*
    };
}

macro_rules! enums {
    ($($name:ident),*) => {$(
        impl FromScript for statblock::$name {
            fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
                enum_value(&read(label, value, names)?)
            }
        }

        impl ToScript for statblock::$name {
            fn to_script(&self, _: &Names) -> Variant {
                enum_name(*self)
            }
        }
    )*};
}

mod methods;

include!("values.rs");
