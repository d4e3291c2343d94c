//! A value as JSON.

use std::fmt::{self, Write};

use crate::Value;

impl Value {
    /// On one line. What JSON lacks is a string: a handle as the digits of its bits, bytes in hexadecimal, and
    /// `Infinity`, `-Infinity` and `NaN`.
    pub fn to_json(&self) -> String {
        Json(self).to_string()
    }
}

struct Json<'a>(&'a Value);

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index > 0 { "," } else { "" };
        match self.0 {
            Value::Null => f.write_str("null"),
            Value::Flag(flag) => write!(f, "{flag}"),
            Value::Number(number) if number.is_finite() => write!(f, "{number}"),
            Value::Number(number) => quote(&number.to_string().replace("inf", "Infinity"), f),
            Value::Text(text) => quote(text, f),
            Value::Handle(_, bits) => write!(f, "\"{bits}\""),
            Value::Bytes(bytes) => {
                f.write_char('"')?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
                f.write_char('"')
            }
            Value::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{}", comma(index), Json(item))?;
                }
                f.write_char(']')
            }
            Value::Object(members) => {
                f.write_char('{')?;
                for (index, (key, value)) in members.iter().enumerate() {
                    f.write_str(comma(index))?;
                    quote(key, f)?;
                    write!(f, ":{}", Json(value))?;
                }
                f.write_char('}')
            }
        }
    }
}

fn quote(text: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_char('"')?;
    text.chars().try_for_each(|letter| match letter {
        '"' | '\\' => write!(f, "\\{letter}"),
        '\n' => f.write_str("\\n"),
        ..' ' => write!(f, "\\u{:04x}", letter as u32),
        _ => f.write_char(letter),
    })?;
    f.write_char('"')
}

#[cfg(test)]
mod tests {
    use crate::{Value, object};

    #[test]
    fn text_stays_text_and_what_json_lacks_is_a_string() {
        let numbers = Value::list([0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]);
        let value = object! { "a\"": "é\\\n\0", "n": numbers, "b": vec![0_u8, 255], "h": Value::Handle('e', u64::MAX) };
        let expected = concat!(
            r#"{"a\"":"é\\\n\u0000","n":[0.5,"Infinity","-Infinity","NaN"],"#,
            r#""b":"00ff","h":"18446744073709551615"}"#
        );
        assert_eq!(value.to_json(), expected);
    }
}
