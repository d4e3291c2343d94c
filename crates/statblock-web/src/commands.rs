//! From a request to a [`Command`]. The same names serve a method, a batch and a preview.

use std::time::Duration;

use statblock::*;

use crate::arguments::{Arguments, Options, one_of, quoted, source_kind};
use crate::fault::Fault;
use crate::value::Value;

/// Passes each option that is given through the builder's method.
macro_rules! take {
    ($options:ident => $builder:ident { $($key:literal: $method:ident($type:ty)),* }) => {$(
        if let Some(value) = $options.get::<Option<$type>>($key)? {
            $builder = $builder.$method(value);
        }
    )*};
}

pub(crate) fn command(world: &World, method: &str, arguments: &mut Arguments) -> Result<Command, Fault> {
    let rules = world.rules();
    Ok(match method {
        "spawn" => match arguments.next::<Option<String>>("kit")? {
            Some(kit) => Command::spawn_kit(held(rules, rules.kit(&kit)?.with(), arguments)?),
            None => Command::spawn(),
        },
        "remove" => Command::remove(arguments.next("instance")?),
        "release" => Command::release(arguments.next("hold")?),
        "reportHit" => {
            let data: Vec<u8> = arguments.next::<Options>("activation")?.get("data")?;
            let (mut activation, target) = (world.load_activation(&data)?, arguments.next("target")?);
            let activation = arguments.options(|options| {
                take!(options => activation { "origin": origin([f64; 3]), "hitData": hit_data(HitData) });
                Ok(activation)
            })?;
            Command::report_hit(&activation, target)
        }
        "setCrossAffects" => Command::set_cross_affects(arguments.next("on")?),
        "applyBulk" => {
            let effect = arguments.text("effect")?;
            let (effect, targets) = arguments.options(|options| {
                Ok((application(rules, &effect, options)?, options.get::<Option<Vec<Value>>>("targets")?))
            })?;
            let effect = rules.compile_bulk(effect)?;
            match targets {
                Some(targets) => Command::apply_bulk_to(&effect, crate::arguments::each("targets", targets)?),
                None => Command::apply_bulk(&effect),
            }
        }
        "stopBulk" => Command::stop_bulk(arguments.next("run")?),
        _ => return on_entity(rules, method, arguments),
    })
}

/// A command that was given as an array.
pub(crate) fn from_array(world: &World, array: Value) -> Result<Command, Fault> {
    let mut arguments = Arguments::new(array)?;
    command(world, &arguments.take_method(), &mut arguments)
}

pub(crate) fn aim(rules: &Rules, arguments: &mut Arguments) -> Result<Aim, Fault> {
    let mut aim = Aim::from(rules.ability(&arguments.text("ability")?)?);
    arguments.options(|options| {
        take!(options => aim { "target": at(Entity), "origin": origin([f64; 3]), "hitData": hit_data(HitData) });
        Ok(options.list("targets")?.into_iter().fold(aim, Aim::at))
    })
}

fn on_entity(rules: &Rules, method: &str, arguments: &mut Arguments) -> Result<Command, Fault> {
    // An unknown method is reported as that, whatever its first argument is.
    let entity = arguments.entity();
    macro_rules! named {
        ($kind:ident) => {
            arguments.id(stringify!($kind), rules, statblock::Rules::$kind)?
        };
    }
    Ok(match method {
        "despawn" => Command::despawn(entity?),
        "setKit" => Command::set_kit(entity?, held(rules, named!(kit).with(), arguments)?),
        "apply" => {
            let (entity, effect) = (entity?, arguments.text("effect")?);
            Command::apply(entity, arguments.options(|options| application(rules, &effect, options))?)
        }
        "cleanse" => Command::cleanse(entity?, named!(tag), arguments.next("count")?),
        "hold" => {
            let entity = entity?;
            let effect = arguments.text("effect")?;
            Command::hold(entity, arguments.options(|options| held_effect(rules, &effect, options))?)
        }
        "holdCustom" => {
            let (entity, parts) = (entity?, arguments.next::<Options>("hold")?);
            let hold = parts.use_up(|parts| custom_hold(rules, parts))?;
            Command::hold_custom(entity, held(rules, hold.with(), arguments)?)
        }
        "equip" => Command::equip(entity?, held(rules, named!(item).with(), arguments)?),
        "unequip" => Command::unequip(entity?, named!(item)),
        "enter" => Command::enter(entity?, held(rules, named!(area).with(), arguments)?),
        "leave" => Command::leave(entity?, named!(area)),
        "stand" => Command::stand(entity?, held(rules, named!(surface).with(), arguments)?),
        "stepOff" => Command::step_off(entity?),
        "tag" => Command::tag(entity?, named!(tag)),
        "untag" => Command::untag(entity?, named!(tag)),
        "emit" => {
            let (entity, event) = (entity?, named!(tag));
            arguments.options(|options| {
                let (other, magnitude) = (options.get("other")?, options.get::<Option<f64>>("magnitude")?);
                Ok(Command::emit(entity, event, other, magnitude.unwrap_or(0.0)))
            })?
        }
        "modify" => Command::modify(entity?, named!(vital), arguments.next("delta")?),
        "drain" => Command::drain(entity?, named!(vital), arguments.next("amount")?),
        "set" => Command::set(entity?, named!(vital), arguments.next("value")?),
        "fill" => Command::fill(entity?, named!(vital)),
        "damage" => Command::damage(entity?, hit(rules, arguments)?),
        "heal" => Command::heal(entity?, hit(rules, arguments)?),
        "kill" => Command::kill(entity?, arguments.next("killer")?),
        "revive" => Command::revive(entity?, arguments.next::<Option<f64>>("fraction")?.unwrap_or(1.0)),
        "activate" => Command::activate(entity?, aim(rules, arguments)?),
        "cancel" => Command::cancel(entity?, named!(ability)),
        "tick" => Command::tick(entity?, named!(clock)),
        "setTimeScale" => Command::set_time_scale(entity?, arguments.next("scale")?),
        "setBulk" => Command::set_bulk(entity?, arguments.next("on")?),
        _ => return Err(Fault::misuse(format!("unknown command {}", quoted(method)))),
    })
}

fn held<T>(rules: &Rules, what: With<T>, arguments: &mut Arguments) -> Result<With<T>, Fault> {
    arguments.options(|options| given(rules, what, options))
}

fn given<T>(rules: &Rules, mut what: With<T>, options: &mut Options) -> Result<With<T>, Fault> {
    take!(options => what {
        "source": source(Entity),
        "magnitude": magnitude(f64),
        "origin": origin([f64; 3]),
        "hitData": hit_data(HitData)
    });
    Ok(params(rules, options)?.into_iter().fold(what, |what, (param, value)| what.param(param, value)))
}

fn application(rules: &Rules, effect: &str, options: &mut Options) -> Result<With<EffectId>, Fault> {
    let mut effect = held_effect(rules, effect, options)?;
    take!(options => effect { "duration": duration(Duration) });
    Ok(effect)
}

/// Takes every option of an effect but `duration`, which a hold would ignore.
fn held_effect(rules: &Rules, effect: &str, options: &mut Options) -> Result<With<EffectId>, Fault> {
    let mut effect = given(rules, rules.effect(effect)?.with(), options)?;
    take!(options => effect { "stacks": stacks(u32) });
    if let Some(kind) = options.get::<Option<String>>("sourceKind")? {
        effect = effect.source_kind(source_kind(&kind)?);
    }
    Ok(effect)
}

fn hit(rules: &Rules, arguments: &mut Arguments) -> Result<Hit, Fault> {
    let mut hit = Hit::new(arguments.next("amount")?);
    arguments.options(|options| {
        take!(options => hit { "source": source(Entity), "origin": origin([f64; 3]), "hitData": hit_data(HitData) });
        if let Some(name) = options.get::<Option<String>>("type")? {
            hit = hit.damage_type(rules.damage_type(&name)?);
        }
        for name in options.list::<String>("tags")? {
            hit = hit.tag(rules.tag(&name)?);
        }
        Ok(params(rules, options)?.into_iter().fold(hit, |hit, (param, value)| hit.param(param, value)))
    })
}

fn params(rules: &Rules, options: &mut Options) -> Result<Vec<(ParamId, f64)>, Fault> {
    options.table("params")?.into_iter().map(|(name, value)| Ok((rules.param(&name)?, value))).collect()
}

fn custom_hold(rules: &Rules, parts: &mut Options) -> Result<CustomHold, Fault> {
    use Operation::*;
    let kind =
        parts.get::<Option<String>>("kind")?.map_or(Ok(SourceKind::Item), |kind| source_kind(&kind))?;
    let mut hold = CustomHold::new(parts.get::<String>("label")?, kind);
    for effect in parts.list::<Options>("effects")? {
        hold = hold.effect(effect.use_up(|part| application(rules, &part.get::<String>("effect")?, part))?);
    }
    for modifier in parts.list::<Options>("modifiers")? {
        hold = modifier.use_up(|part| {
            let (attribute, operation) = (part.get::<String>("attribute")?, part.get::<String>("operation")?);
            let all = [Add, Increase, Multiply, AddFinal, Override];
            let operation = one_of("operation", &operation, &all, Operation::name)?;
            Ok(hold.modifier(rules.attribute(&attribute)?, operation, part.get("value")?))
        })?;
    }
    for name in parts.list::<String>("tags")? {
        hold = hold.tag(rules.tag(&name)?);
    }
    for ability in parts.list::<Options>("abilities")? {
        hold = ability.use_up(|part| {
            Ok(hold.ability(rules.ability(&part.get::<String>("ability")?)?, &params(rules, part)?))
        })?;
    }
    Ok(hold)
}
