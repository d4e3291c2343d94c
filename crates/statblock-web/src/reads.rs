//! Questions about one entity.

use statblock::World;

use crate::arguments::{Arguments, each};
use crate::commands::aim;
use crate::describe;
use crate::fault::Fault;
use crate::rules::role;
use crate::value::{Value, object};

pub(crate) fn read(world: &World, method: &str, arguments: &mut Arguments) -> Result<Value, Fault> {
    let (rules, entity) = (world.rules(), arguments.entity()?);
    macro_rules! named {
        ($kind:ident) => {
            arguments.id(stringify!($kind), rules, statblock::Rules::$kind)?
        };
    }
    Ok(match method {
        "value" => world.value(entity, named!(attribute))?.into(),
        "vital" => describe::reading(world.vital(entity, named!(vital))?),
        "hasTag" => world.has_tag(entity, named!(tag))?.into(),
        "contains" => world.contains(entity).into(),
        "kit" => world.kit(entity)?.and_then(|kit| rules.name(kit)).into(),
        "isDead" => world.is_dead(entity)?.into(),
        "timeScale" => world.time_scale(entity)?.into(),
        "base" => world.base(entity, named!(attribute))?.into(),
        "explain" => describe::explanation(&world.explain(entity, named!(attribute))?),
        "call" => {
            world.call(entity, named!(function), &each("arguments", arguments.next("arguments")?)?)?.into()
        }
        "tags" => Value::list(
            world.tags(entity)?.map(|(tag, count)| object! { "tag": rules.name(tag), "count": count }),
        ),
        "cues" => Value::list(world.cues(entity)?.map(|cue| rules.name(cue))),
        "vitalByRole" => describe::reading(world.vital_by_role(entity, role(arguments)?)?),
        "anchor" => world.anchor(entity, named!(vital))?.map(describe::anchor).into(),
        "statuses" => Value::list(world.statuses(entity)?.map(|view| describe::instance(view, rules))),
        "instances" => Value::list(world.instances(entity)?.map(|view| describe::instance(view, rules))),
        "holds" => Value::list(world.holds(entity)?.map(describe::hold)),
        "stacks" => world.stacks(entity, named!(effect))?.into(),
        "remaining" => world.remaining(entity, named!(effect))?.into(),
        "total" => world.total(entity, named!(effect))?.into(),
        "shield" => world.shield(entity, named!(effect))?.into(),
        "abilities" => Value::list(world.abilities(entity)?.map(|ability| rules.name(ability))),
        "canActivate" => world.can_activate(entity, aim(rules, arguments)?)?.into(),
        "score" => world.score(entity, aim(rules, arguments)?)?.into(),
        "bestAbility" => (world.best_ability(entity, arguments.next("target")?)?)
            .map(|(ability, score)| object! { "ability": rules.name(ability), "score": score })
            .into(),
        "charges" => world.charges(entity, named!(ability))?.into(),
        "cooldown" => world.cooldown(entity, named!(ability))?.into(),
        "running" => world.running(entity, named!(ability))?.into(),
        "export" => world.export(entity)?.into(),
        _ => return Err(Fault::misuse(format!("an entity has no `{method}`"))),
    })
}
