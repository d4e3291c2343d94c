//! Takes a request apart. Plain JavaScript has no types, so each mistake is named here.

use std::time::Duration;

use statblock::{BulkId, Entity, HitData, HoldId, InstanceId};
use statblock_values::{Key, Names, Value};

use crate::fault::Fault;
use crate::from_js::FromJs;

/// The largest whole number that JavaScript holds exactly.
const SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A method's name and its arguments.
pub(crate) struct Arguments {
    method: String,
    rest: std::vec::IntoIter<Value>,
}

/// An object of options. A key that nothing takes is a mistake, so that a typo does not pass in silence.
pub(crate) struct Options {
    members: Vec<(Key, Value)>,
    known: Vec<&'static str>,
}

/// What an argument can be read as.
pub(crate) trait Argument: Sized {
    /// Completes "`name` must be".
    const EXPECTED: &'static str;

    /// Takes what it needs out of the value, or leaves it whole to be quoted.
    fn read(value: &mut Value) -> Option<Self>;
}

impl Arguments {
    pub(crate) fn new(request: Value) -> Result<Self, Fault> {
        let mut rest = read::<Vec<Value>>("command", request)?.into_iter();
        Ok(Self { method: read("command[0]", rest.next().unwrap_or(Value::Null))?, rest })
    }

    pub(crate) fn take_method(&mut self) -> String {
        std::mem::take(&mut self.method)
    }

    pub(crate) fn next<T: Argument>(&mut self, name: &str) -> Result<T, Fault> {
        read(name, self.rest.next().unwrap_or(Value::Null))
    }

    pub(crate) fn text(&mut self, name: &str) -> Result<String, Fault> {
        self.next(name)
    }

    /// As [`Self::next`], for what may be or contain a name.
    pub(crate) fn take<T: FromJs>(&mut self, name: &str, names: Names<'_>) -> Result<T, Fault> {
        T::from_js(name, self.rest.next().unwrap_or(Value::Null), names)
    }

    /// Whether the last argument is an object with this key.
    pub(crate) fn has_option(&self, key: &str) -> bool {
        matches!(self.rest.as_slice().last(), Some(Value::Object(members)) if members.iter().any(|(own, _)| own == key))
    }

    pub(crate) fn entity(&mut self) -> Result<Entity, Fault> {
        self.next("entity")
    }

    /// Reads the next argument as options, all of which `take` must use.
    pub(crate) fn options<T>(
        &mut self,
        take: impl FnOnce(&mut Options) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.next::<Option<Options>>("options")?.unwrap_or(Options::of(Vec::new())).use_up(take)
    }
}

impl Options {
    pub(crate) fn get<T: Argument>(&mut self, key: &'static str) -> Result<T, Fault> {
        read(key, self.remove(key))
    }

    /// As [`Self::get`], for what may be or contain a name.
    pub(crate) fn take<T: FromJs>(&mut self, key: &'static str, names: Names<'_>) -> Result<T, Fault> {
        T::from_js(key, self.remove(key), names)
    }

    /// An optional list.
    pub(crate) fn list<T: Argument>(&mut self, key: &'static str) -> Result<Vec<T>, Fault> {
        each(key, self.get::<Option<Vec<Value>>>(key)?.unwrap_or_default())
    }

    /// An optional object whose keys are the user's own.
    pub(crate) fn table<T: Argument>(&mut self, key: &'static str) -> Result<Vec<(Key, T)>, Fault> {
        self.get::<Option<Self>>(key)?.map_or(Ok(Vec::new()), Self::into_table)
    }

    pub(crate) fn into_table<T: Argument>(self) -> Result<Vec<(Key, T)>, Fault> {
        self.members.into_iter().map(|(key, value)| read(&key, value).map(|value| (key, value))).collect()
    }

    pub(crate) fn use_up<T>(mut self, take: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let taken = take(&mut self)?;
        self.refuse_rest().map(|()| taken)
    }

    fn of(members: Vec<(Key, Value)>) -> Self {
        Self { members, known: Vec::new() }
    }

    fn remove(&mut self, key: &'static str) -> Value {
        if self.members.is_empty() {
            return Value::Null;
        }
        self.known.push(key);
        let position = self.members.iter().position(|(given, _)| given == key);
        position.map_or(Value::Null, |position| self.members.remove(position).1)
    }

    fn refuse_rest(&self) -> Result<(), Fault> {
        let Some((key, _)) = self.members.first() else { return Ok(()) };
        Err(Fault::misuse(format!(
            "unknown option {}; the options are {}",
            quoted(key),
            self.known.join(", ")
        )))
    }
}

pub(crate) fn each<T: Argument>(name: &str, items: Vec<Value>) -> Result<Vec<T>, Fault> {
    items.into_iter().map(|item| read(name, item)).collect()
}

/// Finds the value of an enum by its name.
pub(crate) fn one_of<T: Copy>(
    what: &str,
    name: &str,
    all: &[T],
    spell: fn(T) -> &'static str,
) -> Result<T, Fault> {
    all.iter().copied().find(|&known| spell(known) == name).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(spell).collect();
        Fault::misuse(format!("unknown {what} {}; write one of {}", quoted(name), names.join(", ")))
    })
}

pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(80)])
}

pub(crate) fn read<T: Argument>(name: &str, mut value: Value) -> Result<T, Fault> {
    T::read(&mut value).ok_or_else(|| mismatch(name, T::EXPECTED, &value))
}

pub(crate) fn mismatch(name: &str, expected: &str, value: &Value) -> Fault {
    let found = match value {
        Value::Null => "nothing".into(),
        Value::Flag(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => quoted(text),
        Value::Handle(..) => "a handle".into(),
        Value::Bytes(_) => "bytes".into(),
        Value::List(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
    };
    Fault::misuse(format!("`{name}` must be {expected}, not {found}"))
}

macro_rules! arguments {
    ($($type:ty, $expected:literal: $pattern:pat => $read:expr;)*) => {$(
        impl Argument for $type {
            const EXPECTED: &'static str = $expected;

            fn read(value: &mut Value) -> Option<Self> {
                if let $pattern = value { $read } else { None }
            }
        }
    )*};
}

arguments! {
    bool, "true or false": Value::Flag(flag) => Some(*flag);
    f64, "a number": Value::Number(number) => Some(*number);
    u32, "a whole number from 0 to 4294967295": Value::Number(number) => whole(*number)?.try_into().ok();
    i32, "a whole number that fits 32 bits": Value::Number(number) =>
        Some(*number as i32).filter(|whole| f64::from(*whole) == *number);
    String, "a string": Value::Text(text) => Some(std::mem::take(text));
    Vec<u8>, "a Uint8Array": Value::Bytes(bytes) => Some(std::mem::take(bytes));
    Vec<Value>, "an array": Value::List(items) => Some(std::mem::take(items));
    Options, "an object": Value::Object(members) => Some(Options::of(std::mem::take(members)));
    Duration, "a number of seconds, at least 0": Value::Number(seconds) =>
        (*seconds >= 0.0).then(|| Duration::try_from_secs_f64(*seconds).unwrap_or(Duration::MAX));
    [f64; 3], "an array of three numbers": Value::List(items) => match items[..] {
        [Value::Number(x), Value::Number(y), Value::Number(z)] => Some([x, y, z]),
        _ => None,
    };
    HitData, "an object with `position`, `normal` and `part`": Value::Object(members) =>
        Options::of(members.clone())
            .use_up(|hit| Ok(HitData::new(hit.get("position")?, hit.get("normal")?, hit.get("part")?)))
            .ok();
}

impl Argument for u64 {
    const EXPECTED: &'static str = "a whole number from 0 that fits 64 bits";

    fn read(value: &mut Value) -> Option<Self> {
        match value {
            Value::Number(number) => whole(*number),
            // A bigint crosses as its digits.
            Value::Text(digits) => digits.parse().ok(),
            _ => None,
        }
    }
}

impl<T: Argument> Argument for Option<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn read(value: &mut Value) -> Option<Self> {
        if matches!(value, Value::Null) { Some(None) } else { T::read(value).map(Some) }
    }
}

fn whole(number: f64) -> Option<u64> {
    ((0.0..=SAFE_INTEGER).contains(&number) && number.fract() == 0.0).then_some(number as u64)
}

/// A handle is a string such as `e1v3`.
macro_rules! handles {
    ($($type:ident $letter:literal $expected:literal;)*) => {$(
        impl Argument for $type {
            const EXPECTED: &'static str = $expected;

            fn read(value: &mut Value) -> Option<Self> {
                handle_bits($letter, value).map(Self::from_bits)
            }
        }
    )*};
}

handles! {
    Entity 'e' "an entity";
    InstanceId 'i' "an instance";
    HoldId 'h' "a hold";
    BulkId 'b' "a running bulk effect";
}

fn handle_bits(letter: char, value: &Value) -> Option<u64> {
    let Value::Text(text) = value else { return None };
    let (low, high) = text.strip_prefix(letter)?.split_once('v')?;
    Some(u64::from(high.parse::<u32>().ok()?) << 32 | u64::from(low.parse::<u32>().ok()?))
}
