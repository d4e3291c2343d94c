//! From the library's values to a script's. `generated` has the ids, the enums and most records.

use std::borrow::Cow;
use std::time::Duration;

use godot::meta::Element;
use godot::prelude::*;
use statblock::{
    Activation, BulkId, Entity, Event, Explanation, Failure, HitData, HoldId, HoldView, InstanceId, RuleValue,
};
use statblock_values::{Describe, Value};

use crate::classes::StatActivation;
use crate::generated::add_event_fields;
use crate::names::{Names, word};
use crate::state::state;

pub trait ToScript {
    /// Null stands for none.
    fn to_script(&self, names: &Names) -> Variant;
}

/// For a result with a static type, whose empty value stands for none.
///
/// In gdext 0.5.5, only the relaxed conversion to a packed array checks the type of its value.
pub fn typed<T: FromGodot + Default>(value: Variant) -> T {
    if value.is_nil() { T::default() } else { value.try_to_relaxed().unwrap_or_default() }
}

/// An entity without a node is left out.
pub fn typed_list<T: Element + FromGodot>(items: impl Iterator<Item = Variant>) -> Array<T> {
    items.filter_map(|item| item.try_to().ok()).collect()
}

pub fn list(items: impl Iterator<Item = Variant>) -> Variant {
    items.collect::<VarArray>().to_variant()
}

/// A dictionary whose keys are the user's names. These are `String`s, as they would be from JSON.
pub fn table(members: impl Iterator<Item = (Variant, Variant)>) -> Variant {
    members
        .map(|(name, value)| (name.stringify().to_variant(), value))
        .collect::<VarDictionary>()
        .to_variant()
}

pub fn record(members: &[(&'static str, Variant)]) -> Variant {
    let mut record = VarDictionary::new();
    add_members(&mut record, members);
    record.to_variant()
}

pub fn add_members(record: &mut VarDictionary, members: &[(&'static str, Variant)]) {
    for (name, value) in members {
        record.set(&word(name).variant, value);
    }
}

/// Gives null, and Godot pushes an error, if the function cannot take the argument. `Callable::call` would be silent
/// about that, and give the empty value of the function's result type.
pub fn call_script(function: &Callable, argument: Variant) -> Variant {
    VarArray::from(&[argument]).functional_ops().map(function).front().unwrap_or_default()
}

pub fn seconds(span: Duration) -> f64 {
    if span == Duration::MAX { f64::INFINITY } else { span.as_secs_f64() }
}

macro_rules! plain {
    ($($($type:ty),+: |$value:ident| $converted:expr;)*) => {$($(
        impl ToScript for $type {
            fn to_script(&self, _: &Names) -> Variant {
                let $value = self;
                $converted.to_variant()
            }
        }
    )+)*};
}

plain! {
    bool, f64, i32, u32, String: |value| value;
    str: |text| GString::from(text);
    u64, usize: |count| *count as i64;
    Duration: |span| seconds(*span);
    [f64; 3]: |vector| Vector3::from_array(vector.map(|part| part as real));
    [u8]: |bytes| PackedByteArray::from(bytes);
    InstanceId, HoldId, BulkId: |handle| handle.to_bits().cast_signed();
    Entity: |entity| state().links.with_node(*entity, Gd::to_variant).unwrap_or_default();
    Activation: |activation| Gd::from_object(StatActivation::of(activation.clone()));
}

impl<T: ToScript + ?Sized> ToScript for &T {
    fn to_script(&self, names: &Names) -> Variant {
        T::to_script(self, names)
    }
}

impl<T: ToScript> ToScript for Option<T> {
    fn to_script(&self, names: &Names) -> Variant {
        self.as_ref().map_or_else(Variant::nil, |value| value.to_script(names))
    }
}

impl ToScript for HitData {
    fn to_script(&self, names: &Names) -> Variant {
        record(&[
            ("position", self.position.to_script(names)),
            ("normal", self.normal.to_script(names)),
            ("part", self.part.to_script(names)),
        ])
    }
}

impl ToScript for Event {
    fn to_script(&self, names: &Names) -> Variant {
        let mut fields = typed(record(&[
            ("kind", word(self.kind().name()).variant.clone()),
            ("time", self.time().to_script(names)),
            ("entity", self.entity().to_script(names)),
        ]));
        add_event_fields(self.detail(), names, &mut fields);
        fields.to_variant()
    }
}

/// These have the shape that `statblock-values` gives them for every language.
macro_rules! described {
    ($($type:ty),*) => {$(
        impl ToScript for $type {
            fn to_script(&self, names: &Names) -> Variant {
                self.describe(statblock_values::Names::of_rules(&names.rules)).to_script(names)
            }
        }
    )*};
}

described!(Explanation, Failure, HoldView<'_>, RuleValue);

impl ToScript for Value {
    fn to_script(&self, names: &Names) -> Variant {
        match self {
            Self::Null => Variant::nil(),
            Self::Flag(flag) => flag.to_variant(),
            Self::Number(number) => number.to_variant(),
            Self::Text(text) => text.to_variant(),
            Self::Bytes(bytes) => bytes.to_script(names),
            Self::Handle('e', bits) => Entity::from_bits(*bits).to_script(names),
            Self::Handle(_, bits) => bits.cast_signed().to_variant(),
            Self::List(items) => list(items.iter().map(|item| item.to_script(names))),
            Self::Object(members) => {
                let members = members.iter().map(|(name, value)| (member_name(name), value.to_script(names)));
                members.collect::<VarDictionary>().to_variant()
            }
        }
    }
}

/// The library's own keys are the borrowed ones, and are in camel case.
fn member_name(name: &statblock_values::Key) -> Variant {
    match name {
        Cow::Borrowed(own) => StringName::from(&GString::from(*own).to_snake_case()).to_variant(),
        Cow::Owned(users) => users.to_variant(),
    }
}
