//! The bytes that plain values cross as. `js/codec.ts` is the other end.
//!
//! A value is one byte for its type, then its contents. Numbers and lengths are little-endian. Unlike JSON, this
//! carries saves without encoding them, and infinities and NaN as they are.

use statblock_values::{Key, Value};

pub(crate) fn encode(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(0),
        Value::Flag(flag) => out.push(1 + u8::from(*flag)),
        Value::Number(number) => {
            out.push(3);
            out.extend_from_slice(&number.to_le_bytes());
        }
        Value::Text(text) => put_run(4, text.as_bytes(), out),
        // A string such as `e1v3`: a number cannot hold its 64 bits, and JSON cannot hold a bigint.
        Value::Handle(letter, bits) => {
            put_run(4, format!("{letter}{}v{}", *bits as u32, bits >> 32).as_bytes(), out)
        }
        Value::Bytes(bytes) => put_run(5, bytes, out),
        Value::List(items) => {
            put_head(6, items.len(), out);
            items.iter().for_each(|item| encode(item, out));
        }
        Value::Object(members) => {
            put_head(7, members.len(), out);
            for (key, value) in members {
                put_run(4, key.as_bytes(), out);
                encode(value, out);
            }
        }
    }
}

/// Takes one value off the front. The writer limits how deep they nest.
pub(crate) fn decode(bytes: &mut &[u8]) -> Option<Value> {
    Some(match *bytes.split_off_first()? {
        0 => Value::Null,
        1 => Value::Flag(false),
        2 => Value::Flag(true),
        3 => Value::Number(f64::from_le_bytes(take(bytes)?)),
        4 => Value::Text(String::from_utf8(take_run(bytes)?).ok()?),
        5 => Value::Bytes(take_run(bytes)?),
        6 => Value::List((0..take_length(bytes)?).map(|_| decode(bytes)).collect::<Option<_>>()?),
        7 => Value::Object((0..take_length(bytes)?).map(|_| take_member(bytes)).collect::<Option<_>>()?),
        _ => return None,
    })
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
    let Value::Text(key) = decode(bytes)? else { return None };
    Some((key.into(), decode(bytes)?))
}

#[cfg(test)]
mod tests {
    use statblock_values::object;

    use super::*;

    #[test]
    fn a_value_decodes_only_from_all_of_its_bytes() {
        let value =
            object! { "é": Value::list([f64::INFINITY, -0.5]), "b": vec![1_u8, 2], "c": (), "d": true };
        let mut bytes = Vec::new();
        encode(&value, &mut bytes);
        assert_eq!(decode(&mut &bytes[..]), Some(value));
        assert!((0..bytes.len()).all(|length| decode(&mut &bytes[..length]).is_none()));
    }
}
