//! The library's results as the objects that `js/types.ts` and `js/events.ts` declare.

use statblock::*;

use crate::fault::Fault;
use crate::value::{Key, Value, object};

pub(crate) fn outcome(world: &World, outcome: Outcome) -> Result<Value, Fault> {
    Ok(match outcome {
        Outcome::Spawned(entity) => entity.into(),
        Outcome::Applied(instance) => instance.into(),
        Outcome::Held(hold) => hold.into(),
        Outcome::Found(is_found) => is_found.into(),
        Outcome::Cleansed(count) => count.into(),
        Outcome::Drained(amount) => amount.into(),
        Outcome::AppliedBulk(run) => run.into(),
        Outcome::Hit(hit) => object! {
            "requested": hit.requested,
            "afterMitigation": hit.after_mitigation,
            "absorbed": hit.absorbed,
            "dealt": hit.dealt,
            "overkill": hit.overkill,
        },
        // An activation crosses as its saved bytes, which need no freeing and stay valid after a reload.
        Outcome::Activated(activation) => object! {
            "ability": world.rules().name(activation.ability()),
            "user": activation.user(),
            "data": world.save_activation(&activation)?,
        },
        _ => Value::Null,
    })
}

pub(crate) fn outcomes(world: &World, all: Vec<Outcome>) -> Result<Value, Fault> {
    all.into_iter().map(|each| outcome(world, each)).collect::<Result<_, _>>().map(Value::List)
}

pub(crate) fn event(event: &Event, rules: &Rules) -> Value {
    let mut members: Vec<(Key, Value)> = vec![
        ("kind".into(), event.kind().name().into()),
        ("time".into(), event.time().into()),
        ("entity".into(), event.entity().into()),
    ];
    members
        .extend(event.named(rules).fields().into_iter().map(|(key, value)| (camel_case(key), field(value))));
    Value::Object(members)
}

pub(crate) fn changes(changes: &Changes) -> Value {
    Value::list(changes.iter().map(|it| object! { "section": it.section, "old": it.old, "new": it.new }))
}

pub(crate) fn reading(reading: Reading) -> Value {
    object! { "value": reading.value, "max": reading.max, "fraction": reading.fraction() }
}

pub(crate) fn anchor(anchor: Anchor) -> Value {
    object! { "value": anchor.value, "since": anchor.since, "rate": anchor.rate, "max": anchor.max }
}

pub(crate) fn instance(view: InstanceView<'_>, rules: &Rules) -> Value {
    object! {
        "id": view.id(),
        "effect": rules.name(view.effect()),
        "status": view.status().and_then(|tag| rules.name(tag)),
        "name": view.name(),
        "description": view.description(),
        "icon": view.icon(),
        "magnitude": view.magnitude(),
        "stacks": view.stacks(),
        "source": view.source(),
        "sourceKind": view.source_kind().name(),
        "remaining": view.remaining(),
        "clock": view.clock().and_then(|clock| rules.name(clock)),
        "shield": view.shield(),
        "hold": view.hold(),
        "inactive": view.inactive().map(Inactive::name),
    }
}

pub(crate) fn hold(view: HoldView<'_>) -> Value {
    let kind = match view.what() {
        HoldSource::Kit(_) => "kit",
        HoldSource::Item(_) => "item",
        HoldSource::Area(_) => "area",
        HoldSource::Surface(_) => "surface",
        HoldSource::Effect(_) => "effect",
        HoldSource::CrossAffect => "cross_affect",
        HoldSource::Ability(_) => "ability",
        _ => "custom",
    };
    object! { "id": view.id(), "kind": kind, "name": view.name(), "source": view.source() }
}

pub(crate) fn explanation(why: &Explanation) -> Value {
    object! {
        "attribute": why.attribute.as_str(),
        "base": why.base,
        "kit": why.kit.as_deref(),
        "permanent": why.permanent,
        "contributions": Value::list(why.contributions.iter().map(contribution)),
        "combined": why.combined,
        "finished": why.finished,
        "min": why.min,
        "max": why.max,
        "value": why.value,
        "text": why.to_string(),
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

fn field(field: Field<'_>) -> Value {
    match field {
        Field::Number(number) => number.into(),
        Field::Flag(flag) => flag.into(),
        Field::Text(text) => text.into_owned().into(),
        Field::Entity(entity) => entity.into(),
        Field::Instance(instance) => instance.into(),
        _ => Value::Null,
    }
}

fn camel_case(key: &'static str) -> Key {
    if !key.contains('_') {
        return key.into();
    }
    let letters =
        key.bytes().zip(std::iter::once(0).chain(key.bytes())).filter(|&(letter, _)| letter != b'_');
    letters
        .map(|(letter, before)| if before == b'_' { letter.to_ascii_uppercase() } else { letter } as char)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A kind that the library gains would otherwise reach JavaScript without a type.
    #[test]
    fn typescript_declares_every_kind() {
        let declared = [include_str!("../js/events.ts"), include_str!("../js/errors.ts")].concat();
        let names = (EventKind::ALL.iter().map(|kind| format!(" {}: ", kind.name())))
            .chain(ErrorKind::ALL.iter().map(|kind| format!("{:?}", kind.name())))
            .chain(SourceKind::ALL.iter().map(|kind| format!("{:?}", kind.name())))
            .chain(RemovalCause::ALL.iter().map(|kind| format!("{:?}", kind.name())))
            .chain(Limit::ALL.iter().map(|kind| format!("{:?}", kind.name())));
        assert_eq!(names.filter(|name| !declared.contains(name)).collect::<Vec<_>>(), [""; 0]);
    }
}
