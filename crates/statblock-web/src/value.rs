//! JavaScript's plain values, and the bytes that they cross as. `js/codec.ts` is the other end.
//!
//! A value is one byte for its type, then its contents. Numbers and lengths are little-endian. Unlike JSON, this
//! carries saves without encoding them, and infinities and NaN as they are.

use std::borrow::Cow;
use std::time::Duration;

pub(crate) type Key = Cow<'static, str>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Both `null` and `undefined`.
    Null,
    Flag(bool),
    Number(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Object(Vec<(Key, Value)>),
}

/// An object literal: `object! { "name": value }`.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::value::Value::object(&[$($key),*], &mut [$($value.into()),*])
    };
}
pub(crate) use object;

impl Value {
    #[inline(never)]
    pub(crate) fn object(keys: &[&'static str], values: &mut [Self]) -> Self {
        let take =
            |(&key, value): (&&'static str, &mut Self)| (key.into(), std::mem::replace(value, Self::Null));
        Self::Object(keys.iter().zip(values).map(take).collect())
    }

    pub(crate) fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::gather(&mut items.into_iter().map(Into::into))
    }

    #[inline(never)]
    fn gather(items: &mut dyn Iterator<Item = Self>) -> Self {
        Self::List(items.collect())
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.push(0),
            Self::Flag(flag) => out.push(1 + u8::from(*flag)),
            Self::Number(number) => {
                out.push(3);
                out.extend_from_slice(&number.to_le_bytes());
            }
            Self::Text(text) => put_run(4, text.as_bytes(), out),
            Self::Bytes(bytes) => put_run(5, bytes, out),
            Self::List(items) => {
                put_head(6, items.len(), out);
                items.iter().for_each(|item| item.encode(out));
            }
            Self::Object(members) => {
                put_head(7, members.len(), out);
                for (key, value) in members {
                    put_run(4, key.as_bytes(), out);
                    value.encode(out);
                }
            }
        }
    }

    /// Takes one value off the front. The writer limits how deep they nest.
    pub(crate) fn decode(bytes: &mut &[u8]) -> Option<Self> {
        Some(match *bytes.split_off_first()? {
            0 => Self::Null,
            1 => Self::Flag(false),
            2 => Self::Flag(true),
            3 => Self::Number(f64::from_le_bytes(take(bytes)?)),
            4 => Self::Text(String::from_utf8(take_run(bytes)?).ok()?),
            5 => Self::Bytes(take_run(bytes)?),
            6 => Self::List((0..take_length(bytes)?).map(|_| Self::decode(bytes)).collect::<Option<_>>()?),
            7 => Self::Object((0..take_length(bytes)?).map(|_| take_member(bytes)).collect::<Option<_>>()?),
            _ => return None,
        })
    }
}

fn put_head(tag: u8, length: usize, out: &mut Vec<u8>) {
    out.push(tag);
    out.extend_from_slice(&(length as u32).to_le_bytes());
}

fn put_run(tag: u8, bytes: &[u8], out: &mut Vec<u8>) {
    put_head(tag, bytes.len(), out);
    out.extend_from_slice(bytes);
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    take(bytes).map(|length| u32::from_le_bytes(length) as usize)
}

fn take_run(bytes: &mut &[u8]) -> Option<Vec<u8>> {
    let length = take_length(bytes)?;
    bytes.split_off(..length).map(<[u8]>::to_vec)
}

fn take_member(bytes: &mut &[u8]) -> Option<(Key, Value)> {
    let Value::Text(key) = Value::decode(bytes)? else { return None };
    Some((key.into(), Value::decode(bytes)?))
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
    count: u32 => Self::Number(count.into());
    count: usize => Self::Number(count as f64);
    text: &str => Self::Text(text.to_owned());
    text: String => Self::Text(text);
    bytes: Vec<u8> => Self::Bytes(bytes);
    span: Duration => Self::Number(if span == Duration::MAX { f64::INFINITY } else { span.as_secs_f64() });
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_decodes_only_from_all_of_its_bytes() {
        let value =
            object! { "é": Value::list([f64::INFINITY, -0.5]), "b": vec![1_u8, 2], "c": (), "d": true };
        let mut bytes = Vec::new();
        value.encode(&mut bytes);
        assert_eq!(Value::decode(&mut &bytes[..]), Some(value));
        assert!((0..bytes.len()).all(|length| Value::decode(&mut &bytes[..length]).is_none()));
    }
}
