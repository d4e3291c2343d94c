//! Events with names in place of ids, for logs and telemetry.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use super::Event;
use crate::api::{EventList, HitResult};
use crate::base::error::Failure;
use crate::base::handle::{BulkId, Entity, HoldId, InstanceId};
use crate::rules::{Definition, Operation, Rules};

/// One value that an event or a command carries.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
#[non_exhaustive]
pub enum Field<'a> {
    /// No source, no status, no end.
    None,
    /// Times are in seconds.
    Number(f64),
    /// A yes or no.
    Flag(bool),
    /// The name of a definition, a cause or a kind.
    Text(Cow<'a, str>),
    /// Another entity.
    Entity(Entity),
    /// An instance.
    Instance(InstanceId),
    /// A hold.
    Hold(HoldId),
    /// A running bulk effect.
    Bulk(BulkId),
    /// Several values. A param is a list of its name and its value.
    List(Vec<Field<'a>>),
}

/// Prints the value as a log shows it.
impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Text(text) => write!(f, "{}", text.escape_debug()),
            Self::Entity(entity) => write!(f, "{entity:?}"),
            Self::Instance(instance) => write!(f, "{instance:?}"),
            Self::Hold(hold) => write!(f, "{hold:?}"),
            Self::Bulk(run) => write!(f, "{run:?}"),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(","))
            }
        }
    }
}

/// An event with its names looked up. It prints as one line, and with the `serde` feature it serializes as a
/// flat map: `time` in seconds, `entity`, `kind`, then its fields.
#[derive(Clone, Copy, Debug)]
pub struct NamedEvent<'a> {
    event: &'a Event,
    rules: &'a Rules,
}

impl Event {
    /// Looks up its names in the rules that the world had when it happened.
    pub fn named<'a>(&'a self, rules: &'a Rules) -> NamedEvent<'a> {
        NamedEvent { event: self, rules }
    }
}

impl<'a> NamedEvent<'a> {
    /// The name of the effect, attribute, tag, vital, damage type, ability or cue that it is about.
    pub fn subject(&self) -> Option<&'a str> {
        self.event.detail.subject(self.rules)
    }

    /// Everything that it carries, by the names of [`Detail`](crate::Detail)'s fields.
    /// A hit's result and a failure are spread into their parts.
    pub fn fields(&self) -> Vec<(&'static str, Field<'a>)> {
        let mut fields = Fields::new(self.rules);
        self.event.detail.describe(&mut fields);
        fields.list
    }
}

impl fmt::Display for NamedEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let event = self.event;
        write!(f, "{}s {:?} {}", event.time().as_secs_f64(), event.entity, event.kind().name())?;
        self.fields().iter().try_for_each(|(key, field)| match field {
            Field::None | Field::Instance(_) => Ok(()),
            Field::List(items) if items.is_empty() => Ok(()),
            _ => write!(f, " {key}={field}"),
        })
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for NamedEvent<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let head = [
            ("time", Field::Number(self.event.time().as_secs_f64())),
            ("entity", Field::Entity(self.event.entity)),
            ("kind", Field::Text(self.event.kind().name().into())),
        ];
        serializer.collect_map(head.into_iter().chain(self.fields()))
    }
}

pub(crate) struct Fields<'a> {
    rules: &'a Rules,
    pub(crate) list: Vec<(&'static str, Field<'a>)>,
}

impl<'a> Fields<'a> {
    pub(crate) fn new(rules: &'a Rules) -> Self {
        Self { rules, list: Vec::new() }
    }

    /// Pushes what `describe` pushes as one list.
    pub(crate) fn nest(&mut self, key: &'static str, describe: impl FnOnce(&mut Self)) {
        let mut inner = Self::new(self.rules);
        describe(&mut inner);
        self.push(key, Field::List(inner.list.into_iter().map(|(_, field)| field).collect()));
    }

    pub(crate) fn push(&mut self, key: &'static str, field: Field<'a>) {
        self.list.push((key, field));
    }

    fn text(&mut self, key: &'static str, text: Option<&'a str>) {
        self.push(key, text.map_or(Field::None, |text| Field::Text(text.into())));
    }
}

pub(crate) trait Describe {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>);

    /// Only an id has a name.
    fn name_in<'a>(&self, _: &'a Rules) -> Option<&'a str> {
        None
    }
}

macro_rules! describe {
    ($($type:ty => $field:expr;)*) => {$(
        impl Describe for $type {
            fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
                fields.push(key, $field(*self));
            }
        }
    )*};
}

describe! {
    f64 => Field::Number;
    bool => Field::Flag;
    Duration => |duration: Duration| Field::Number(duration.as_secs_f64());
    Entity => Field::Entity;
    InstanceId => Field::Instance;
    HoldId => Field::Hold;
    BulkId => Field::Bulk;
    u32 => |count: u32| Field::Number(count.into());
    i32 => |count: i32| Field::Number(count.into());
    Operation => |operation: Operation| Field::Text(operation.name().into());
}

impl<I: Definition> Describe for I {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        fields.text(key, self.name_in(fields.rules));
    }

    fn name_in<'a>(&self, rules: &'a Rules) -> Option<&'a str> {
        rules.name(*self)
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        match self {
            Some(value) => value.describe(key, fields),
            None => fields.push(key, Field::None),
        }
    }

    fn name_in<'a>(&self, rules: &'a Rules) -> Option<&'a str> {
        self.as_ref()?.name_in(rules)
    }
}

impl<T: Describe> Describe for [T] {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        fields.nest(key, |list| self.iter().for_each(|item| item.describe(key, list)));
    }
}

impl<T: Describe> Describe for EventList<T> {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        (**self).describe(key, fields);
    }
}

impl<A: Describe, B: Describe> Describe for (A, B) {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        fields.nest(key, |pair| {
            self.0.describe(key, pair);
            self.1.describe(key, pair);
        });
    }
}

impl Describe for HitResult {
    fn describe<'a>(&'a self, _: &'static str, fields: &mut Fields<'a>) {
        fields.push("requested", Field::Number(self.requested));
        fields.push("after_mitigation", Field::Number(self.after_mitigation));
        fields.push("absorbed", Field::Number(self.absorbed));
        fields.push("dealt", Field::Number(self.dealt));
        fields.push("overkill", Field::Number(self.overkill));
    }
}

impl Describe for Box<Failure> {
    fn describe<'a>(&'a self, _: &'static str, fields: &mut Fields<'a>) {
        fields.push("place", Field::Text(self.place().to_string().into()));
        fields.text("calculation", self.calculation());
        fields.push("reason", Field::Text(self.reason().to_string().into()));
    }
}
