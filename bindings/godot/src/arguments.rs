//! From a script's values to the library's. A dictionary has no types, so each mistake is named here.

use std::time::Duration;

use godot::builtin::{AnyArray, AnyDictionary};
use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use statblock::{
    BulkId, CustomHold, EffectId, Entity, EventKind, HitData, HoldId, InstanceId, ParamId, SourceKind, TagId,
};

use crate::classes::{StatActivation, StatBlock};
use crate::fault::{Fault, shortened};
use crate::generated::with_effect_options;
use crate::names::{Id, Names, one_of, word};
use crate::state::state;

pub trait FromScript: Sized {
    /// `label` names the argument, for a message.
    fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault>;
}

pub fn read<T: FromScript>(label: &str, value: &impl ToGodot, names: &Names) -> Result<T, Fault> {
    T::from_script(label, &value.to_variant(), names)
}

fn mismatch(label: &str, expected: &str, value: &Variant) -> Fault {
    let found = match value.get_type() {
        VariantType::NIL => "null".into(),
        VariantType::BOOL | VariantType::INT | VariantType::FLOAT | VariantType::OBJECT => value.to_string(),
        VariantType::STRING | VariantType::STRING_NAME => format!("{:?}", shortened(&value.to_string())),
        other => format!("a value of the type {}", godot::global::type_string(other.ord().into())),
    };
    Fault::Mistake(format!("`{label}` must be {expected}, not {found}"))
}

/// gdext allows a default only for the types that no call can change, which leaves out dictionaries and null.
macro_rules! with_default {
    ($(#[$doc:meta])* $name:ident($via:ty) = $default:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name($via);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl GodotConvert for $name {
            type Via = $via;

            fn godot_shape() -> GodotShape {
                <$via>::godot_shape()
            }
        }

        impl ToGodot for $name {
            type Pass = ByValue;

            fn to_godot(&self) -> $via {
                self.0.clone()
            }
        }

        impl FromGodot for $name {
            fn try_from_godot(via: $via) -> Result<Self, ConvertError> {
                Ok(Self(via))
            }
        }

        // SAFETY: a default is only ever read, and no method gives its argument back to a script.
        #[expect(unsafe_code)]
        unsafe impl GodotImmutable for $name {}
    };
}

with_default! {
    /// A dictionary that may be left out.
    Options(AnyDictionary) = VarDictionary::new().upcast_any_dictionary()
}

with_default! {
    /// An argument that may be null or left out.
    Optional(Variant) = Variant::nil()
}

impl Options {
    /// A key that `take` does not ask for is a mistake, so that a typo does not pass in silence. So is an `omitted` one.
    pub fn read<T>(
        &self,
        names: &Names,
        omitted: &[&str],
        take: impl FnOnce(&mut Fields<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut fields = Fields { given: &self.0, unread: self.0.len(), omitted, asked: Vec::new(), names };
        let taken = take(&mut fields)?;
        if fields.unread == 0 { Ok(taken) } else { Err(fields.unknown_key()) }
    }
}

/// A dictionary that is being taken apart.
pub struct Fields<'a> {
    given: &'a AnyDictionary,
    unread: usize,
    omitted: &'a [&'a str],
    asked: Vec<&'static str>,
    names: &'a Names,
}

impl Fields<'_> {
    pub fn take<T: FromScript>(&mut self, name: &'static str) -> Result<Option<T>, Fault> {
        if self.unread == 0 || self.omitted.contains(&name) {
            return Ok(None);
        }
        self.asked.push(name);
        let Some(value) = self.given.get(&word(name).variant) else { return Ok(None) };
        self.unread -= 1;
        Option::from_script(name, &value, self.names)
    }

    fn require<T: FromScript>(&mut self, name: &'static str) -> Result<T, Fault> {
        self.take(name)?.ok_or_else(|| Fault::Mistake(format!("the key `{name}` is missing")))
    }

    fn list<T: FromScript>(&mut self, name: &'static str) -> Result<Vec<T>, Fault> {
        Ok(self.take(name)?.unwrap_or_default())
    }

    fn unknown_key(&self) -> Fault {
        let mut keys = self.given.keys_shared().map(|given| given.to_string());
        let unknown = keys.find(|given| !self.asked.contains(&given.as_str())).unwrap_or_default();
        Fault::unknown("option", &unknown, self.asked.iter().copied())
    }
}

/// A dictionary of numbers by name.
pub struct Pairs<I>(pub Vec<(I, f64)>);

impl<I> Default for Pairs<I> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

macro_rules! readers {
    ($($type:ty, $expected:literal: |$value:ident| $read:expr;)*) => {$(
        impl FromScript for $type {
            fn from_script(label: &str, $value: &Variant, _: &Names) -> Result<Self, Fault> {
                $read.ok_or_else(|| mismatch(label, $expected, $value))
            }
        }
    )*};
}

readers! {
    bool, "true or false": |value| value.try_to().ok();
    f64, "a number": |value| number(value);
    i32, "a whole number that fits 32 bits": |value| whole(value);
    u32, "a whole number from 0 to 4294967295": |value| whole(value);
    u64, "a whole number from 0": |value| whole(value);
    usize, "a whole number from 0": |value| whole(value);
    StringName, "a name": |value| name(value);
    String, "a String": |value| name(value).map(|text| text.to_string());
    Vec<u8>, "a PackedByteArray": |value| value.try_to_relaxed::<PackedByteArray>().ok().map(|bytes| bytes.to_vec());
    Duration, "a number of seconds, at least 0": |value| number(value).and_then(span);
    [f64; 3], "a Vector2 or a Vector3": |value| vector(value);
    Options, "a Dictionary": |value| value.try_to().ok();
    InstanceId, "an instance's id": |value| bits(value).map(Self::from_bits);
    HoldId, "a hold's id": |value| bits(value).map(Self::from_bits);
    BulkId, "a bulk effect's id": |value| bits(value).map(Self::from_bits);
}

pub fn number(value: &Variant) -> Option<f64> {
    match value.get_type() {
        VariantType::INT => value.try_to::<i64>().ok().map(|whole| whole as f64),
        _ => value.try_to().ok(),
    }
}

/// JSON gives every number as a float.
fn whole<T: TryFrom<i64>>(value: &Variant) -> Option<T> {
    let from_float = || value.try_to::<f64>().ok().filter(|float| *float == *float as i64 as f64);
    value.try_to::<i64>().ok().or_else(|| from_float().map(|float| float as i64))?.try_into().ok()
}

fn bits(value: &Variant) -> Option<u64> {
    value.try_to::<i64>().ok().map(i64::cast_unsigned)
}

fn name(value: &Variant) -> Option<StringName> {
    match value.get_type() {
        VariantType::STRING => value.try_to::<GString>().ok().map(|text| (&text).into()),
        _ => value.try_to().ok(),
    }
}

fn span(seconds: f64) -> Option<Duration> {
    (seconds >= 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn vector(value: &Variant) -> Option<[f64; 3]> {
    let vector = match value.get_type() {
        VariantType::VECTOR2 | VariantType::VECTOR2I => {
            value.try_to_relaxed::<Vector2>().map(|flat| Vector3::new(flat.x, flat.y, 0.0))
        }
        _ => value.try_to_relaxed::<Vector3>(),
    };
    vector.ok().map(|vector| vector.to_array().map(f64::from))
}

/// A freed object is not null: it must not turn an attack on a freed target into one without a target.
impl<T: FromScript> FromScript for Option<T> {
    fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
        let is_null = value.object_id_unchecked().is_none() && value.is_nil();
        if is_null { Ok(None) } else { T::from_script(label, value, names).map(Some) }
    }
}

impl<T: FromScript> FromScript for Vec<T> {
    fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
        let items = value.try_to_relaxed::<AnyArray>().map_err(|_| mismatch(label, "an Array", value))?;
        items.iter_shared().map(|item| T::from_script(label, &item, names)).collect()
    }
}

impl<I: Id> FromScript for Pairs<I> {
    fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
        let pair = |(name, number): (Variant, Variant)| {
            Ok((names.id(&read(label, &name, names)?)?, read(&name.to_string(), &number, names)?))
        };
        Options::from_script(label, value, names)?
            .0
            .iter_shared()
            .map(pair)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// A node that is freed or not spawned gives a stale handle, which the world knows what to make of.
impl FromScript for Entity {
    fn from_script(label: &str, value: &Variant, _: &Names) -> Result<Self, Fault> {
        let stale = Self::from_bits(0);
        let not_a_block = || mismatch(label, "a StatBlock, or a node with one as a child", value);
        let id = value.object_id_unchecked().ok_or_else(not_a_block)?;
        let state = state();
        if let Some(entity) = state.links.entity_of(id) {
            return Ok(entity);
        }
        if !id.lookup_validity() {
            return Ok(stale);
        }
        let block = StatBlock::of(value.clone()).ok_or_else(not_a_block)?;
        Ok(StatBlock::entity(&block, &state).unwrap_or(stale))
    }
}

impl FromScript for statblock::Activation {
    fn from_script(label: &str, value: &Variant, _: &Names) -> Result<Self, Fault> {
        let given = value.try_to::<Gd<StatActivation>>();
        given.map_err(|_| mismatch(label, "a StatActivation", value))?.bind().activation()
    }
}

impl FromScript for EventKind {
    fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
        one_of("event", &read(label, value, names)?, Self::ALL, |kind| kind.name()).copied()
    }
}

impl FromScript for HitData {
    fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
        Options::from_script(label, value, names)?.read(names, &[], |hit| {
            let (position, normal, part) = (hit.take("position")?, hit.take("normal")?, hit.take("part")?);
            Ok(Self::new(position.unwrap_or_default(), normal.unwrap_or_default(), part.unwrap_or(0)))
        })
    }
}

impl FromScript for CustomHold {
    fn from_script(label: &str, value: &Variant, names: &Names) -> Result<Self, Fault> {
        Options::from_script(label, value, names)?.read(names, &[], |parts| custom_hold(parts, names))
    }
}

fn custom_hold(parts: &mut Fields<'_>, names: &Names) -> Result<CustomHold, Fault> {
    let label: String = parts.require("label")?;
    let mut hold = CustomHold::new(label, parts.take("kind")?.unwrap_or(SourceKind::Item));
    for effect in parts.list::<Options>("effects")? {
        let with =
            |part: &mut Fields<'_>| with_effect_options(part.require::<EffectId>("effect")?.with(), part);
        hold = hold.effect(effect.read(names, &["duration"], with)?);
    }
    for modifier in parts.list::<Options>("modifiers")? {
        hold = modifier.read(names, &[], |part| {
            Ok(hold.modifier(part.require("attribute")?, part.require("operation")?, part.require("value")?))
        })?;
    }
    hold = parts.list::<TagId>("tags")?.into_iter().fold(hold, CustomHold::tag);
    for ability in parts.list::<Options>("abilities")? {
        hold = ability.read(names, &[], |part| {
            let ability = part.require("ability")?;
            Ok(hold.ability(ability, &part.take::<Pairs<ParamId>>("params")?.unwrap_or_default().0))
        })?;
    }
    Ok(hold)
}
