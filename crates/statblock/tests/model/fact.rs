//! The plain form in which both sides tell their results, events and state.

use crate::naive::state::{Nanos, Serial};

/// Numbers may differ by this much, or by this share of their size, since the order of a sum is not fixed.
const TOLERANCE: f64 = 1e-7;

#[derive(Clone, Debug)]
pub struct Fact<'a> {
    pub time: Nanos,
    pub kind: &'static str,
    pub entity: Serial,
    pub values: Vec<Value<'a>>,
}

/// What each command gave back; or which one was refused, and how.
pub type Reply = Result<Vec<Vec<Value<'static>>>, (Option<usize>, &'static str)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Nothing,
    Flag(bool),
    Name(&'a str),
    Number(f64),
    Time(Nanos),
    Entity(Serial),
    /// An instance or a hold: a serial in the model, and the bits of a handle in the library.
    Handle(u64),
    /// The rules allow each of these.
    OneOf(Vec<&'a str>),
    /// The rules allow anything.
    Any,
}

macro_rules! values {
    ($($value:expr),*) => { vec![$($crate::fact::Value::from($value)),*] };
}
pub(crate) use values;

macro_rules! conversions {
    ($($type:ty => $variant:ident),*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}
conversions!(bool => Flag, &'a str => Name, f64 => Number, Nanos => Time, Serial => Entity);

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nothing, Into::into)
    }
}

impl<'a> Value<'a> {
    pub fn one_of(names: &[&'a str]) -> Self {
        if names.is_empty() { Self::Nothing } else { Self::OneOf(names.to_vec()) }
    }

    /// Whether the library's value is what this one of the model's allows. Handles are paired elsewhere.
    pub fn allows(&self, real: &Value) -> bool {
        match (self, real) {
            (Self::Any, _) | (Self::Handle(_), Value::Handle(_)) => true,
            (Self::OneOf(names), Value::Name(name)) => names.contains(name),
            (Self::Number(a), Value::Number(b)) => is_close(*a, *b),
            _ => self == real,
        }
    }
}

pub fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= TOLERANCE * (1.0 + a.abs())
}

pub fn all_allow(naive: &[Value], real: &[Value]) -> bool {
    naive.len() == real.len() && naive.iter().zip(real).all(|(naive, real)| naive.allows(real))
}

impl Fact<'_> {
    pub fn allows(&self, real: &Fact) -> bool {
        (self.time, self.kind, self.entity) == (real.time, real.kind, real.entity)
            && all_allow(&self.values, &real.values)
    }
}

impl std::fmt::Display for Fact<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} #{} {}", self.time, self.entity, self.kind)?;
        self.values.iter().try_for_each(|value| match value {
            Value::Nothing => write!(f, " -"),
            Value::Name(name) => write!(f, " {name}"),
            Value::Number(number) => write!(f, " {number}"),
            Value::Time(nanos) => write!(f, " {nanos}ns"),
            Value::Entity(id) => write!(f, " #{id}"),
            Value::Handle(bits) => write!(f, " @{}", bits % 100_000),
            value => write!(f, " {value:?}"),
        })
    }
}
