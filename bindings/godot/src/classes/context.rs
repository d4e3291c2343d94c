use godot::prelude::*;
use statblock::{CalculationContext, NativeCalculation, Reason};

use super::StatBlock;
use crate::arguments::number;
use crate::fault::Fault;
use crate::names::Names;
use crate::results::{ToScript, call_script, typed};
use crate::state::{ask, state};

/// By the name that the state keeps the function under, since the library's calculations must be `Send`.
pub struct ScriptCalculation(pub String);

impl NativeCalculation for ScriptCalculation {
    fn calculate(&self, context: &CalculationContext<'_>) -> Result<f64, Reason> {
        let state = state();
        let function = state.calculations.borrow().get(&self.0).cloned().ok_or(Reason::NotRegistered)?;
        if !function.is_valid() {
            return Err(Reason::Rejected("its function's object has been freed".into()));
        }
        let argument = Gd::from_object(StatContext).to_variant();
        let answer = state.loans.calculation.lend(context, || call_script(&function, argument));
        number(&answer)
            .ok_or_else(|| Reason::Rejected(format!("its function gave {answer}, which is no number")))
    }
}

/// What a calculation can ask while it runs.
///
/// It can also call `value`, `base`, `has_tag`, `vital`, `stacks`, `remaining`, `total` and `shield` of any `StatBlock`,
/// and `StatWorld.now`. It cannot give commands.
#[derive(GodotClass)]
#[class(no_init)]
pub struct StatContext;

fn tell<T: ToScript, R: FromGodot + Default>(read: impl FnOnce(&CalculationContext<'_>) -> T) -> R {
    look_up(|context, _| Ok(read(context)))
}

fn look_up<T: ToScript, R: FromGodot + Default>(
    read: impl FnOnce(&CalculationContext<'_>, &Names) -> Result<T, Fault>,
) -> R {
    ask("StatContext", |state, names| {
        let answer = state.with_calculation(|context| read(context, names));
        let answer = answer.ok_or_else(|| Fault::Mistake("its calculation has ended".into()))??;
        Ok(typed(answer.to_script(names)))
    })
}

#[godot_api]
impl StatContext {
    /// The number that the rules have worked out so far.
    #[func(gd_self)]
    fn input(_this: Gd<Self>) -> f64 {
        tell(|context| context.input())
    }

    /// Who it comes from, or null.
    #[func(gd_self)]
    fn source(_this: Gd<Self>) -> Option<Gd<StatBlock>> {
        tell(|context| context.source())
    }

    /// Who it lands on; null while that one is spawning.
    #[func(gd_self)]
    fn target(_this: Gd<Self>) -> Option<Gd<StatBlock>> {
        tell(|context| context.target())
    }

    /// The effect that asks, if any does.
    #[func(gd_self)]
    fn effect(_this: Gd<Self>) -> StringName {
        tell(|context| context.effect())
    }

    /// The ability behind it, if there is one.
    #[func(gd_self)]
    fn ability(_this: Gd<Self>) -> StringName {
        tell(|context| context.ability())
    }

    /// The effect's magnitude.
    #[func(gd_self)]
    fn magnitude(_this: Gd<Self>) -> f64 {
        tell(|context| context.magnitude())
    }

    /// The effect's stacks.
    #[func(gd_self)]
    fn stacks(_this: Gd<Self>) -> i64 {
        tell(|context| context.stacks())
    }

    /// The command's `origin` as a Vector3, or null.
    #[func(gd_self)]
    fn origin(_this: Gd<Self>) -> Variant {
        tell(|context| context.origin())
    }

    /// The command's `hit_data`, with `position`, `normal` and `part`; empty for none.
    #[func(gd_self)]
    fn hit_data(_this: Gd<Self>) -> VarDictionary {
        tell(|context| context.hit_data())
    }

    /// A param of the effect or the ability; 0 if it has no such one.
    #[func(gd_self)]
    fn param(_this: Gd<Self>, param: StringName) -> f64 {
        look_up(|context, names| Ok(context.param(names.id(&param)?)))
    }

    /// An attribute of the source that the calculation's `captures` names.
    #[func(gd_self)]
    fn captured(_this: Gd<Self>, attribute: StringName) -> f64 {
        look_up(|context, names| Ok(context.captured(names.id(&attribute)?)?))
    }

    /// A vital of the source that the calculation's `captures` names.
    #[func(gd_self)]
    fn captured_vital(_this: Gd<Self>, vital: StringName) -> f64 {
        look_up(|context, names| Ok(context.captured_vital(names.id(&vital)?)?))
    }

    /// Whether the hit whose amount it works out has a tag.
    #[func(gd_self)]
    fn hit_has_tag(_this: Gd<Self>, tag: StringName) -> bool {
        look_up(|context, names| names.id(&tag).map(|tag| context.hit().map(|hit| hit.has(tag))))
    }

    /// A param of that hit; 0 without a hit.
    #[func(gd_self)]
    fn hit_param(_this: Gd<Self>, param: StringName) -> f64 {
        look_up(|context, names| names.id(&param).map(|param| context.hit().and_then(|hit| hit.param(param))))
    }

    /// Whether what a trigger, a hook or a `then` answers has a tag.
    #[func(gd_self)]
    fn event_has_tag(_this: Gd<Self>, tag: StringName) -> bool {
        look_up(|context, names| names.id(&tag).map(|tag| context.event().map(|event| event.has(tag))))
    }

    /// A param of that event; 0 without an event.
    #[func(gd_self)]
    fn event_param(_this: Gd<Self>, param: StringName) -> f64 {
        look_up(|context, names| {
            names.id(&param).map(|param| context.event().and_then(|event| event.param(param)))
        })
    }
}
