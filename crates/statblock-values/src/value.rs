//! What both JSON and JavaScript can hold.

use std::borrow::Cow;
use std::mem::replace;
use std::time::Duration;

use statblock::{BulkId, Entity, HoldId, InstanceId};

/// The name of an object's member.
pub type Key = Cow<'static, str>;

/// A plain value.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Nothing.
    Null,
    /// True or false.
    Flag(bool),
    /// A time is in seconds.
    Number(f64),
    /// Text or a name.
    Text(String),
    /// Stored data.
    Bytes(Vec<u8>),
    /// A letter for its kind, and its bits.
    Handle(char, u64),
    /// Values in order.
    List(Vec<Value>),
    /// Members in order.
    Object(Vec<(Key, Value)>),
}

/// An object literal: `object! { "name": value }`.
#[macro_export]
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::Value::object(&mut [$(($key, $value.into())),*])
    };
}

/// These are kept out of line, since the WebAssembly module calls each from a great many places.
impl Value {
    /// Takes the members' values.
    #[inline(never)]
    pub fn object(members: &mut [(&'static str, Self)]) -> Self {
        Self::Object(
            members.iter_mut().map(|(key, value)| ((*key).into(), replace(value, Self::Null))).collect(),
        )
    }

    /// A list of whatever converts.
    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        let mut items = items.into_iter();
        Self::gather(&mut || items.next().map(Into::into))
    }

    /// An object whose keys are the user's names. A key that is no text is left out.
    pub fn table(members: impl IntoIterator<Item = (Self, Self)>) -> Self {
        Self::gather_table(&mut members.into_iter())
    }

    #[inline(never)]
    fn gather(next_item: &mut dyn FnMut() -> Option<Self>) -> Self {
        Self::List(std::iter::from_fn(next_item).collect())
    }

    #[inline(never)]
    fn gather_table(members: &mut dyn Iterator<Item = (Self, Self)>) -> Self {
        let named = members.filter_map(|(key, value)| match key {
            Self::Text(key) => Some((key.into(), value)),
            _ => None,
        });
        Self::Object(named.collect())
    }
}

macro_rules! conversions {
    ($($name:tt: $type:ty => $value:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($name: $type) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    _: () => Self::Null;
    flag: bool => Self::Flag(flag);
    number: f64 => Self::Number(number);
    count: i32 => Self::Number(count.into());
    count: u32 => Self::Number(count.into());
    count: u64 => Self::Number(count as f64);
    count: usize => Self::Number(count as f64);
    text: &str => Self::Text(text.to_owned());
    text: String => Self::Text(text);
    bytes: Vec<u8> => Self::Bytes(bytes);
    vector: [f64; 3] => Self::list(vector);
    span: Duration => Self::Number(if span == Duration::MAX { f64::INFINITY } else { span.as_secs_f64() });
    entity: Entity => Self::Handle('e', entity.to_bits());
    instance: InstanceId => Self::Handle('i', instance.to_bits());
    hold: HoldId => Self::Handle('h', hold.to_bits());
    run: BulkId => Self::Handle('b', run.to_bits());
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
