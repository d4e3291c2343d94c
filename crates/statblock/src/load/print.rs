//! Writes a merged tree back as TOML.

use std::fmt::{self, Write};

use super::tree::{Node, Value};

impl Node {
    /// One file that loads to the same rules: a table for each section, and a line for each definition.
    pub(super) fn to_toml(&self) -> String {
        let is_section = |(_, node): &(_, &Node)| matches!(node.value, Value::Table(_));
        let line =
            |(key, node): (&crate::base::names::Name, &Node)| format!("{} = {}\n", Key(key), Inline(node));
        let loose = self.fields().filter(|field| !is_section(field)).map(line);
        let sections = self.fields().filter(is_section);
        let sections = sections.flat_map(|(key, section)| {
            std::iter::once(format!("\n[{}]\n", Key(key))).chain(section.fields().map(line))
        });
        loose.chain(sections).collect()
    }
}

pub(super) struct Key<'a>(pub &'a str);
pub(super) struct Quoted<'a>(pub &'a str);
pub(super) struct Number(pub f64);
struct Inline<'a>(&'a Node);

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_bare =
            !self.0.is_empty() && self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_bare { f.write_str(self.0) } else { Quoted(self.0).fmt(f) }
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|c| match c {
            '"' | '\\' => write!(f, "\\{c}"),
            _ if is_unprintable(c) => write!(f, "\\u{:04x}", u32::from(c)),
            _ => f.write_char(c),
        })?;
        f.write_char('"')
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(number) = *self;
        if number == libm::trunc(number) && number.abs() < 1e15 {
            write!(f, "{number}")
        } else {
            write!(f, "{number:?}")
        }
    }
}

/// Whether a terminal would obey the character, or reorder text because of it.
pub(super) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl fmt::Display for Inline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |position: usize| if position == 0 { "" } else { ", " };
        match &self.0.value {
            // Rules with either of these do not load.
            Value::Missing | Value::Broken => Ok(()),
            Value::Flag(flag) => write!(f, "{flag}"),
            Value::Number(number) => Number(*number).fmt(f),
            Value::Text(text) => Quoted(text).fmt(f),
            Value::List(items) => {
                f.write_char('[')?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(position, item)| write!(f, "{}{}", separator(position), Inline(item)))?;
                f.write_char(']')
            }
            Value::Table(fields) => {
                f.write_str("{ ")?;
                let mut fields = fields.iter().enumerate();
                fields.try_for_each(|(position, (key, node))| {
                    write!(f, "{}{} = {}", separator(position), Key(key), Inline(node))
                })?;
                f.write_str(" }")
            }
        }
    }
}
