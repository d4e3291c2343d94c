//! The explanations that the page must ask for. Those of pools, effects and abilities come with their entity.

use statblock::{Detail, Entity, Error, Event, HitExplanation, World};
use statblock_values::{Describe, Names, Value, object};

use crate::entity;

const MOST_STEPS: usize = 500;

/// The steps are the lines of the library's own explanation, so the page and `statblock repl` use the same words.
pub(crate) fn attribute(world: &World, entity: Entity, name: &str) -> Result<Value, Error> {
    let explanation = world.explain(entity, world.rules().attribute(name)?)?;
    let source_name = |source| {
        let text = entity::label(world, source).or(entity::kit(world, source)).unwrap_or("entity");
        format!("{text} #{}", entity::number(source))
    };
    let text = explanation.display_with(source_name).to_string();
    let mut lines = text.lines().skip(1);
    let steps = Value::list(lines.by_ref().take(MOST_STEPS).map(step));
    Ok(object! { "value": explanation.value, "steps": object! { "rows": steps, "more": lines.count() } })
}

fn step(line: &str) -> Value {
    let (name, rest) = first_word(line);
    let (number, remark) = first_word(rest);
    object! { "name": name, "number": number, "remark": remark }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The steps of the hit that raised an event, or null once the event or the hit is forgotten.
pub(crate) fn hit(world: &World, event: Option<&Event>) -> Value {
    let find = |event: &Event| world.recent_hits(event.entity()).ok()?.find(|hit| has_raised(hit, event));
    event.and_then(find).describe(Names::of(world))
}

fn has_raised(hit: &HitExplanation, event: &Event) -> bool {
    let (is_healing, result, source) = match *event.detail() {
        Detail::Damaged { result, source, .. } | Detail::DamageBlocked { result, source, .. } => {
            (false, result, source)
        }
        Detail::Healed { result, source, .. } | Detail::HealingBlocked { result, source, .. } => {
            (true, result, source)
        }
        _ => return false,
    };
    let has_same_cause = match *event.detail() {
        Detail::Damaged { effect, ability, .. } | Detail::Healed { effect, ability, .. } => {
            (hit.effect, hit.ability) == (effect, ability)
        }
        _ => true,
    };
    let has_same_type = match *event.detail() {
        Detail::Damaged { damage_type: Some(damage_type), .. } => {
            hit.steps.iter().any(|step| step.damage_type == Some(damage_type))
        }
        _ => true,
    };
    (hit.time, hit.is_healing, hit.result, hit.source) == (event.time(), is_healing, result, source)
        && has_same_cause
        && has_same_type
}
