//! Arguments that need the rules: a name or an id, and whatever contains one.

use statblock::*;
use statblock_values::{AnyId, IdKind, Named, Names, Value};

use crate::arguments::{Options, mismatch, one_of, read};
use crate::fault::Fault;
use crate::generated::with_effect_options;

/// An id crosses as one number: the 48 bits of its name's key, and then this many for its kind.
const KIND_BITS: u32 = 5;
/// The low bits of the library's id, which only speed up a lookup.
const HINT_BITS: u32 = 16;

pub(crate) trait FromJs: Sized {
    /// `name` is that of the argument, for a message.
    fn from_js(name: &str, value: Value, names: Names<'_>) -> Result<Self, Fault>;
}

/// An optional object of numbers by name.
pub(crate) struct Pairs<I>(pub Vec<(I, f64)>);

pub(crate) fn to_number(kind: u32, bits: u64) -> f64 {
    (bits >> HINT_BITS << KIND_BITS | u64::from(kind)) as f64
}

/// `None` unless it is an id of this kind.
pub(crate) fn from_number<I: IdKind>(number: f64) -> Option<I> {
    let (kind, bits) = split(number);
    (kind == I::NUMBER).then(|| I::unpack(bits))
}

fn split(number: f64) -> (u32, u64) {
    let whole = if number.fract() == 0.0 { number as u64 } else { 0 };
    (whole as u32 % (1 << KIND_BITS), whole >> KIND_BITS << HINT_BITS)
}

pub(crate) fn id<I: IdKind>(name: &str, value: Value, names: Names<'_>) -> Result<I, Fault> {
    let id = match &value {
        Value::Text(text) => Some(I::find(names.rules, text)?),
        Value::Number(number) => from_number(*number),
        _ => None,
    };
    id.ok_or_else(|| mismatch(name, "a name or an id of its kind", &value))
}

impl FromJs for AnyId {
    fn from_js(name: &str, value: Value, _: Names<'_>) -> Result<Self, Fault> {
        let Value::Number(number) = value else { return Err(mismatch(name, "an id", &value)) };
        let (kind, bits) = split(number);
        Self::unpack(kind, bits).ok_or_else(|| mismatch(name, "an id", &value))
    }
}

pub(crate) fn named<E: Named>(name: &str, value: Value) -> Result<E, Fault> {
    Ok(one_of(E::WHAT, &read::<String>(name, value)?, E::NAMES, |(_, name)| name)?.0)
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl FromJs for $type {
            fn from_js(name: &str, value: Value, _: Names<'_>) -> Result<Self, Fault> {
                read(name, value)
            }
        }
    )*};
}

plain!(
    bool,
    f64,
    i32,
    u32,
    String,
    std::time::Duration,
    [f64; 3],
    HitData,
    Entity,
    InstanceId,
    HoldId,
    BulkId,
    Options
);

impl<T: FromJs> FromJs for Option<T> {
    fn from_js(name: &str, value: Value, names: Names<'_>) -> Result<Self, Fault> {
        if value == Value::Null { Ok(None) } else { T::from_js(name, value, names).map(Some) }
    }
}

impl<T: FromJs> FromJs for Vec<T> {
    fn from_js(name: &str, value: Value, names: Names<'_>) -> Result<Self, Fault> {
        read::<Vec<Value>>(name, value)?.into_iter().map(|item| T::from_js(name, item, names)).collect()
    }
}

impl<I: IdKind> FromJs for Pairs<I> {
    fn from_js(name: &str, value: Value, names: Names<'_>) -> Result<Self, Fault> {
        let table = read::<Option<Options>>(name, value)?.map_or(Ok(Vec::new()), Options::into_table)?;
        let pairs = table.into_iter().map(|(key, number)| Ok((I::find(names.rules, &key)?, number)));
        pairs.collect::<Result<_, Fault>>().map(Self)
    }
}

impl FromJs for Activation {
    fn from_js(name: &str, value: Value, names: Names<'_>) -> Result<Self, Fault> {
        let data: Vec<u8> = read::<Options>(name, value)?.get("data")?;
        let world = names.world.ok_or_else(|| Fault::misuse("an activation needs a world".into()))?;
        Ok(world.load_activation(&data)?)
    }
}

impl FromJs for CustomHold {
    fn from_js(name: &str, value: Value, names: Names<'_>) -> Result<Self, Fault> {
        read::<Options>(name, value)?.use_up(|parts| custom_hold(parts, names))
    }
}

fn custom_hold(parts: &mut Options, names: Names<'_>) -> Result<CustomHold, Fault> {
    let kind = parts.take::<Option<SourceKind>>("kind", names)?.unwrap_or(SourceKind::Item);
    let mut hold = CustomHold::new(parts.get::<String>("label")?, kind);
    for effect in parts.list::<Options>("effects")? {
        let with = |part: &mut Options| {
            with_effect_options(part.take::<EffectId>("effect", names)?.with(), part, names)
        };
        hold = hold.effect(effect.use_up(with)?);
    }
    for modifier in parts.list::<Options>("modifiers")? {
        hold = modifier.use_up(|part| {
            Ok(hold.modifier(
                part.take("attribute", names)?,
                part.take("operation", names)?,
                part.get("value")?,
            ))
        })?;
    }
    hold = parts.take::<Option<Vec<TagId>>>("tags", names)?.into_iter().flatten().fold(hold, CustomHold::tag);
    for ability in parts.list::<Options>("abilities")? {
        hold = ability.use_up(|part| {
            Ok(hold.ability(part.take("ability", names)?, &part.take::<Pairs<ParamId>>("params", names)?.0))
        })?;
    }
    Ok(hold)
}
