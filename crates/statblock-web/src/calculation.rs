//! Native calculations whose code is a JavaScript function.

use std::cell::RefCell;

use statblock::{CalculationContext, NativeCalculation, Reason, Rules};

use crate::arguments::Arguments;
use crate::fault::Fault;
use crate::value::{Value, object};
use crate::{abi, describe};

thread_local! {
    /// Those of the world that is being called. A context has ids, and JavaScript wants names.
    static RULES: RefCell<Option<Rules>> = const { RefCell::new(None) };
}

/// By the name that JavaScript keeps the function under.
pub(crate) struct JsCalculation(pub String);

impl NativeCalculation for JsCalculation {
    fn calculate(&self, context: &CalculationContext<'_>) -> Result<f64, Reason> {
        let rules = RULES.with_borrow(Clone::clone).ok_or(Reason::NotRegistered)?;
        match abi::ask_host(
            &Value::List(vec![self.0.as_str().into(), calculation_input(context, &rules)]),
            context,
        ) {
            Value::Number(number) => Ok(number),
            Value::Text(reason) => Err(Reason::Rejected(reason)),
            _ => Err(Reason::NotRegistered),
        }
    }
}

pub(crate) fn name_with(rules: &Rules) {
    RULES.set(Some(rules.clone()));
}

/// What the function asks of its context.
pub(crate) fn answer(context: &CalculationContext<'_>, arguments: &mut Arguments) -> Result<Value, Fault> {
    let (method, world) = (arguments.take_method(), context.world());
    let rules = RULES.with_borrow(Clone::clone).ok_or_else(|| Fault::misuse("no world is running".into()))?;
    macro_rules! named {
        ($kind:ident) => {
            arguments.id(stringify!($kind), &rules, statblock::Rules::$kind)?
        };
    }
    Ok(match method.as_str() {
        "param" => context.param(named!(param)).into(),
        "captured" => context.captured(named!(attribute))?.into(),
        "capturedVital" => context.captured_vital(named!(vital))?.into(),
        "value" => world.value(arguments.entity()?, named!(attribute))?.into(),
        "base" => world.base(arguments.entity()?, named!(attribute))?.into(),
        "hasTag" => world.has_tag(arguments.entity()?, named!(tag))?.into(),
        "vital" => describe::reading(world.vital(arguments.entity()?, named!(vital))?),
        "stacks" => world.stacks(arguments.entity()?, named!(effect))?.into(),
        "remaining" => world.remaining(arguments.entity()?, named!(effect))?.into(),
        "total" => world.total(arguments.entity()?, named!(effect))?.into(),
        "shield" => world.shield(arguments.entity()?, named!(effect))?.into(),
        _ => return Err(Fault::misuse(format!("a context has no method `{method}`"))),
    })
}

fn calculation_input(context: &CalculationContext<'_>, rules: &Rules) -> Value {
    object! {
        "input": context.input(),
        "now": context.world().now(),
        "source": context.source(),
        "target": context.target(),
        "effect": context.effect().and_then(|effect| rules.name(effect)),
        "ability": context.ability().and_then(|ability| rules.name(ability)),
        "magnitude": context.magnitude(),
        "stacks": context.stacks(),
        "origin": context.origin().map(Value::list),
        "hitData": context.hit_data().map(|hit| object! {
            "position": Value::list(hit.position), "normal": Value::list(hit.normal), "part": hit.part as f64,
        }),
    }
}
