//! The types whose value is not simply their public fields. `generated.rs` has the others.

use std::time::Duration;

use statblock::*;

use crate::{Value, generated, object};

/// What gives ids their names.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    /// The rules that the ids are from.
    pub rules: &'a Rules,
    /// An activation needs a world to be saved or loaded.
    pub world: Option<&'a World>,
}

impl<'a> Names<'a> {
    /// Those of a world's present rules.
    pub fn of(world: &'a World) -> Self {
        Self { rules: world.rules(), world: Some(world) }
    }

    /// For values without an activation.
    pub fn of_rules(rules: &'a Rules) -> Self {
        Self { rules, world: None }
    }
}

/// Whatever the library gives back.
pub trait Describe {
    /// With names in place of ids, and keys in camel case.
    fn describe(&self, names: Names<'_>) -> Value;
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Describe for $type {
            fn describe(&self, _: Names<'_>) -> Value {
                self.to_owned().into()
            }
        }
    )*};
}

plain!(
    (),
    bool,
    f64,
    i32,
    u32,
    u64,
    usize,
    str,
    String,
    [f64; 3],
    Duration,
    Entity,
    InstanceId,
    HoldId,
    BulkId
);

impl<T: Describe + ?Sized> Describe for &T {
    fn describe(&self, names: Names<'_>) -> Value {
        T::describe(self, names)
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe(&self, names: Names<'_>) -> Value {
        self.as_ref().map_or(Value::Null, |value| value.describe(names))
    }
}

impl Describe for Event {
    fn describe(&self, names: Names<'_>) -> Value {
        let head = object! { "kind": self.kind().name(), "time": self.time(), "entity": self.entity() };
        let mut members = Vec::new();
        for part in [head].into_iter().chain(generated::details(self.detail(), names)) {
            if let Value::Object(more) = part {
                members.extend(more);
            }
        }
        Value::Object(members)
    }
}

impl Describe for RuleValue {
    #[expect(clippy::only_used_in_recursion, reason = "the trait's signature")]
    fn describe(&self, names: Names<'_>) -> Value {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => Value::list(items.iter().map(|item| item.describe(names))),
            Self::Table(fields) => {
                Value::table(fields.iter().map(|(key, value)| (key.as_str().into(), value.describe(names))))
            }
            _ => Value::Null,
        }
    }
}

/// It crosses as its saved bytes, which need no freeing and stay valid after a reload.
impl Describe for Activation {
    fn describe(&self, names: Names<'_>) -> Value {
        let data = names.world.and_then(|world| world.save_activation(self).ok());
        object! { "ability": self.ability().describe(names), "user": self.user(), "data": data }
    }
}

impl Describe for HitData {
    fn describe(&self, _: Names<'_>) -> Value {
        object! { "position": self.position, "normal": self.normal, "part": self.part }
    }
}

impl Describe for Failure {
    fn describe(&self, _: Names<'_>) -> Value {
        object! {
            "place": self.place().to_string(),
            "calculation": self.calculation(),
            "reason": self.reason().to_string(),
        }
    }
}

impl Describe for HoldView<'_> {
    fn describe(&self, _: Names<'_>) -> Value {
        let kind = match self.what() {
            HoldSource::Kit(_) => "kit",
            HoldSource::Item(_) => "item",
            HoldSource::Area(_) => "area",
            HoldSource::Surface(_) => "surface",
            HoldSource::Effect(_) => "effect",
            HoldSource::CrossAffect => "cross_affect",
            HoldSource::Ability(_) => "ability",
            _ => "custom",
        };
        object! { "id": self.id(), "kind": kind, "name": self.name(), "source": self.source() }
    }
}

impl Describe for Explanation {
    fn describe(&self, _: Names<'_>) -> Value {
        object! {
            "attribute": self.attribute.as_str(),
            "base": self.base,
            "kit": self.kit.as_deref(),
            "permanent": self.permanent,
            "contributions": Value::list(self.contributions.iter().map(contribution)),
            "combined": self.combined,
            "finished": self.finished,
            "min": self.min,
            "max": self.max,
            "value": self.value,
            "text": self.to_string(),
        }
    }
}

fn contribution(part: &Contribution) -> Value {
    object! {
        "operation": part.operation.name(),
        "value": part.value,
        "name": part.from.name.as_str(),
        "instance": part.from.instance,
        "stacks": part.from.stacks,
        "hold": part.from.hold,
        "heldBy": part.from.held_by.as_deref(),
        "source": part.from.source,
        "group": part.group.as_ref().map(|(name, weight)| object! { "name": name.as_str(), "weight": *weight }),
        "inactive": part.inactive.map(Inactive::name),
        "tag": part.tag.as_deref(),
    }
}
