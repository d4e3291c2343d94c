//! From the caller's values to the library's.

use std::time::Duration;

use smallvec::SmallVec;
use statblock_values::AnyId;

use crate::command::{BULK_EFFECTS, HitData, Vector};
use crate::error::{Fault, Result};
use crate::handles::*;
use crate::memory::{List, Listed, Raw, Text, Value};
use crate::run::ACTIVATIONS;

/// A short list allocates nothing.
pub(crate) type Items<T> = SmallVec<[T; 8]>;

/// A type of the library that a `C` from the caller can stand for.
pub(crate) trait Cross<C>: Sized {
    /// `name` is that of the field or parameter, for a message.
    fn cross(value: C, name: &'static str) -> Result<Self>;
}

/// What was not given counts as 0.
pub(crate) fn required<C: Default, T: Cross<C>>(value: Option<C>, name: &'static str) -> Result<T> {
    T::cross(value.unwrap_or_default(), name)
}

pub(crate) fn optional<C, T: Cross<C>>(value: Option<C>, name: &'static str) -> Result<Option<T>> {
    value.map(|value| T::cross(value, name)).transpose()
}

pub(crate) fn list<C: Value, T: Cross<C>>(
    items: List<C>,
    count: usize,
    name: &'static str,
) -> Result<Items<T>> {
    items.each(count, name)?.map(|item| T::cross(item?, name)).collect()
}

macro_rules! crossings {
    ($($from:ty => $to:ty: |$value:ident, $name:pat_param| $body:expr;)*) => {$(
        impl Cross<$from> for $to {
            fn cross($value: $from, $name: &'static str) -> Result<Self> {
                $body
            }
        }
    )*};
}

crossings! {
    f64 => f64: |number, _| Ok(number);
    i32 => i32: |number, _| Ok(number);
    u32 => u32: |number, _| Ok(number);
    Bool => bool: |flag, _| Ok(flag.get());
    Time => Duration: |time, name| time.get(name);
    Text => String: |text, name| text.read(name).map(Into::into);
    Vector => [f64; 3]: |vector, _| Ok(vector.into());
    HitData => statblock::HitData: |hit, _| Ok(hit.into());
    Id => AnyId: |id, _| id.any();
    u64 => statblock::Activation: |handle, _| ACTIVATIONS.read(handle, |kept| Ok(kept.clone()));
    u64 => statblock::BulkEffect: |handle, _| BULK_EFFECTS.read(handle, |kept| Ok(kept.clone()));
}

impl<E: Listed + Into<Option<T>>, T> Cross<Raw<E>> for T {
    fn cross(value: Raw<E>, name: &'static str) -> Result<Self> {
        value.get()?.into().ok_or_else(|| Fault::invalid(format_args!("`{name}` is none")))
    }
}
