//! Events with names in place of ids, for logs and telemetry.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use super::{Detail, Event};
use crate::api::HitResult;
use crate::base::error::Failure;
use crate::base::handle::{Entity, InstanceId};
use crate::rules::{Definition, Rules};

/// One value that an event carries.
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
        use Detail::*;
        let rules = self.rules;
        match self.event.detail {
            StatusApplied { effect, .. }
            | StatusBlocked { effect, .. }
            | StatusRemoved { effect, .. }
            | TotalChanged { effect, .. }
            | Pulse { effect }
            | PulseFailed { effect, .. } => rules.name(effect),
            AttributeChanged { attribute, .. } => rules.name(attribute),
            TagGained { tag } | TagLost { tag } | Emitted { tag, .. } => rules.name(tag),
            VitalChanged { vital, .. } | VitalDepleted { vital, .. } | VitalFull { vital, .. } => {
                rules.name(vital)
            }
            Damaged { damage_type, .. } | DamageBlocked { damage_type, .. } => rules.name(damage_type?),
            Activated { ability, .. } | AbilityEnded { ability, .. } | AbilityBlocked { ability, .. } => {
                rules.name(ability)
            }
            CueStarted { cue, .. } | CueStopped { cue, .. } | CuePlayed { cue, .. } => rules.name(cue),
            Healed { .. }
            | HealingBlocked { .. }
            | Died { .. }
            | Revived {}
            | LimitReached { .. }
            | FormulaFailed { .. } => None,
        }
    }

    /// Everything that it carries, by the names of [`Detail`]'s fields. A hit's result and a failure are spread
    /// into their parts.
    pub fn fields(&self) -> Vec<(&'static str, Field<'a>)> {
        let mut fields = Fields { rules: self.rules, list: Vec::new() };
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
            Field::Number(number) => write!(f, " {key}={number}"),
            Field::Flag(flag) => write!(f, " {key}={flag}"),
            Field::Text(text) => write!(f, " {key}={}", text.escape_debug()),
            Field::Entity(entity) => write!(f, " {key}={entity:?}"),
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

pub(super) struct Fields<'a> {
    rules: &'a Rules,
    list: Vec<(&'static str, Field<'a>)>,
}

impl<'a> Fields<'a> {
    pub(super) fn push(&mut self, key: &'static str, field: Field<'a>) {
        self.list.push((key, field));
    }

    fn text(&mut self, key: &'static str, text: Option<&'a str>) {
        self.push(key, text.map_or(Field::None, |text| Field::Text(text.into())));
    }
}

pub(super) trait Describe {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>);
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
}

impl<I: Definition> Describe for I {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        fields.text(key, fields.rules.name(*self));
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe<'a>(&'a self, key: &'static str, fields: &mut Fields<'a>) {
        match self {
            Some(value) => value.describe(key, fields),
            None => fields.push(key, Field::None),
        }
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
