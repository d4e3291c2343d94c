//! Native calculations whose code is a JavaScript function.

use std::cell::RefCell;

use statblock::{CalculationContext, NativeCalculation, Reason, Rules};
use statblock_values::{Describe, Names, Value, object};

use crate::abi;
use crate::arguments::Arguments;
use crate::fault::Fault;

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
    let names = Names::of_rules(&rules);
    Ok(match method.as_str() {
        "param" => context.param(arguments.take("param", names)?).into(),
        "hitHasTag" => {
            let tag = arguments.take("tag", names)?;
            context.hit().is_some_and(|hit| hit.has(tag)).into()
        }
        "hitParam" => {
            let param = arguments.take("param", names)?;
            context.hit().and_then(|hit| hit.param(param)).into()
        }
        "eventHasTag" => {
            let tag = arguments.take("tag", names)?;
            context.event().is_some_and(|event| event.has(tag)).into()
        }
        "eventParam" => {
            let param = arguments.take("param", names)?;
            context.event().and_then(|event| event.param(param)).into()
        }
        "captured" => context.captured(arguments.take("attribute", names)?)?.into(),
        "capturedVital" => context.captured_vital(arguments.take("vital", names)?)?.into(),
        "value" => world.value(arguments.entity()?, arguments.take("attribute", names)?)?.into(),
        "base" => world.base(arguments.entity()?, arguments.take("attribute", names)?)?.into(),
        "hasTag" => world.has_tag(arguments.entity()?, arguments.take("tag", names)?)?.into(),
        "vital" => world.vital(arguments.entity()?, arguments.take("vital", names)?)?.describe(names),
        "stacks" => world.stacks(arguments.entity()?, arguments.take("effect", names)?)?.into(),
        "remaining" => world.remaining(arguments.entity()?, arguments.take("effect", names)?)?.into(),
        "total" => world.total(arguments.entity()?, arguments.take("effect", names)?)?.into(),
        "shield" => world.shield(arguments.entity()?, arguments.take("effect", names)?)?.into(),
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
        "origin": context.origin(),
        "hitData": context.hit_data().describe(Names::of_rules(rules)),
    }
}
