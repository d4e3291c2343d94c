//! Python's values as arguments of the library. `generated.rs` adds the ids and the enums.

use std::time::Duration;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMapping, PyMemoryView, PyString};
use statblock::*;
use statblock_values::{AnyId, Names};

use crate::arguments::{wrong_type, wrong_value};
use crate::fault::Result;
use crate::to_python::Object;

pub(crate) trait FromPython: Sized {
    /// `name` is that of the argument, for a message.
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self>;
}

/// Each with the words that complete "`name` must be".
macro_rules! extracted {
    ($($type:ty: $expected:literal,)*) => {$(
        impl FromPython for $type {
            fn from_python(name: &str, value: &Object<'_>, _: Names<'_>) -> Result<Self> {
                value.extract().map_err(|error: PyErr| {
                    let is_too_large = error.is_instance_of::<PyOverflowError>(value.py());
                    if is_too_large { wrong_value(name, $expected, value) } else { wrong_type(name, $expected, value) }
                })
            }
        }
    )*};
}

extracted! {
    bool: "True or False",
    f64: "a number",
    i32: "a whole number that fits 32 bits",
    u32: "a whole number from 0 to 4294967295",
    u64: "a whole number from 0 that fits 64 bits",
    usize: "a whole number from 0 that fits 64 bits",
}

impl FromPython for String {
    fn from_python(name: &str, value: &Object<'_>, _: Names<'_>) -> Result<Self> {
        text(name, value).map(Into::into)
    }
}

pub(crate) fn text<'a>(name: &str, value: &'a Object<'_>) -> Result<&'a str> {
    Ok(value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?.to_str()?)
}

pub(crate) fn duration(name: &str, value: &Object<'_>) -> Result<Duration> {
    let seconds: f64 = value.extract().map_err(|_| wrong_type(name, "a number of seconds", value))?;
    if seconds >= 0.0 {
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    } else {
        Err(wrong_value(name, "a number of seconds, at least 0", value))
    }
}

impl FromPython for Duration {
    fn from_python(name: &str, value: &Object<'_>, _: Names<'_>) -> Result<Self> {
        duration(name, value)
    }
}

pub(crate) fn bytes(name: &str, value: &Object<'_>) -> Result<Vec<u8>> {
    let view = PyMemoryView::from(value).map_err(|_| wrong_type(name, "bytes", value))?;
    Ok(PyByteArray::from(&view)?.to_vec())
}

impl FromPython for Vec<u8> {
    fn from_python(name: &str, value: &Object<'_>, _: Names<'_>) -> Result<Self> {
        bytes(name, value)
    }
}

impl FromPython for [f64; 3] {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        Vec::from_python(name, value, names)?
            .try_into()
            .map_err(|_| wrong_value(name, "three numbers", value))
    }
}

impl<T: FromPython> FromPython for Option<T> {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        if value.is_none() { Ok(None) } else { T::from_python(name, value, names).map(Some) }
    }
}

impl<T: FromPython> FromPython for Vec<T> {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        let item_name = format!("{name}[..]");
        items(name, value)?.iter().map(|item| T::from_python(&item_name, item, names)).collect()
    }
}

/// Only of what has a length: a generator may be endless, or may call the world that is reading it.
pub(crate) fn items<'py>(name: &str, value: &Object<'py>) -> Result<Vec<Object<'py>>> {
    if value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>() || value.len().is_err() {
        return Err(wrong_type(name, "a list", value));
    }
    Ok(value.try_iter()?.collect::<PyResult<_>>()?)
}

impl<K: FromPython, V: FromPython> FromPython for Vec<(K, V)> {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        let mapping = value.cast::<PyMapping>().map_err(|_| wrong_type(name, "a dict", value))?;
        let (key_name, value_name) = (format!("{name}.keys()"), format!("{name}[..]"));
        let pair = |item: Object<'_>| {
            let key = K::from_python(&key_name, &item.get_item(0)?, names)?;
            Ok((key, V::from_python(&value_name, &item.get_item(1)?, names)?))
        };
        mapping.items()?.into_iter().map(pair).collect()
    }
}

impl FromPython for AnyId {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        let mistake = || wrong_type(name, "an id, such as `rules.effect(name)` gives", value);
        let kind = value.getattr("_kind").and_then(|kind| kind.extract()).map_err(|_| mistake())?;
        let bits = Self::find(kind, names.rules, text(name, value)?).ok_or_else(mistake)??;
        Self::unpack(kind, bits).ok_or_else(mistake)
    }
}

impl FromPython for BulkEffect {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        match value.cast::<crate::rules::BulkEffect>() {
            Ok(compiled) => Ok(compiled.get().0.clone()),
            Err(_) => Ok(names.rules.compile_bulk(EffectId::from_python(name, value, names)?)?),
        }
    }
}

/// An instance of one of the package's dataclasses.
struct Record<'a, 'py> {
    value: &'a Object<'py>,
    names: Names<'a>,
}

impl<'a, 'py> Record<'a, 'py> {
    fn of(class: &str, name: &str, value: &'a Object<'py>, names: Names<'a>) -> Result<Self> {
        if !value.is_instance(&value.py().import("statblock")?.getattr(class)?)? {
            return Err(wrong_type(name, &format!("a `{class}`"), value));
        }
        Ok(Self { value, names })
    }

    fn get<T: FromPython>(&self, member: &str) -> Result<T> {
        T::from_python(member, &self.value.getattr(member)?, self.names)
    }

    /// Visits each record in a member that is a list of them.
    fn each<T>(
        &self,
        member: &str,
        class: &str,
        read: impl Fn(Record<'_, 'py>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let item_name = format!("{member}[..]");
        let items = items(member, &self.value.getattr(member)?)?;
        items.iter().map(|item| read(Record::of(class, &item_name, item, self.names)?)).collect()
    }
}

impl FromPython for HitData {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        let hit = Record::of("HitData", name, value, names)?;
        Ok(Self::new(hit.get("position")?, hit.get("normal")?, hit.get("part")?))
    }
}

impl FromPython for Activation {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        let data: Vec<u8> = Record::of("Activation", name, value, names)?.get("data")?;
        let world = names.world.ok_or_else(|| wrong_type(name, "given to a world", value))?;
        Ok(world.load_activation(&data)?)
    }
}

impl FromPython for CustomHold {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        let given = Record::of("CustomHold", name, value, names)?;
        let mut hold = Self::new(given.get::<String>("label")?, given.get("kind")?);
        for effect in given.each("effects", "CustomEffect", |part| custom_effect(&part))? {
            hold = hold.effect(effect);
        }
        let modifier =
            |part: Record<'_, '_>| Ok((part.get("attribute")?, part.get("operation")?, part.get("value")?));
        for (attribute, operation, value) in given.each("modifiers", "CustomModifier", modifier)? {
            hold = hold.modifier(attribute, operation, value);
        }
        for tag in given.get::<Vec<TagId>>("tags")? {
            hold = hold.tag(tag);
        }
        let grant =
            |part: Record<'_, '_>| Ok((part.get("ability")?, part.get::<Vec<(ParamId, f64)>>("params")?));
        for (ability, params) in given.each("abilities", "CustomGrant", grant)? {
            hold = hold.ability(ability, &params);
        }
        Ok(hold)
    }
}

fn custom_effect(part: &Record<'_, '_>) -> Result<With<EffectId>> {
    let mut effect = part.get::<EffectId>("effect")?.with().stacks(part.get("stacks")?);
    if let Some(magnitude) = part.get("magnitude")? {
        effect = effect.magnitude(magnitude);
    }
    if let Some(rank) = part.get("rank")? {
        effect = effect.rank(rank);
    }
    for (param, value) in part.get::<Vec<(ParamId, f64)>>("params")? {
        effect = effect.param(param, value);
    }
    Ok(effect)
}
