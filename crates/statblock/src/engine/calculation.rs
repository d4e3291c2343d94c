//! Calculations: the last word on a modifier's or an action's number.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Engine, RunMode};
use crate::base::error::{Error, Reason};
use crate::base::ids::*;
use crate::base::number;
use crate::query::{CalculationContext, EvalContext, Feeds};
use crate::rules::Method;
use crate::state::RuleLocation;

#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Idle,
    Running,
    Violated,
}

thread_local! {
    /// Per thread, because host code can reach another world or a clone of this one. `Idle` between calculations.
    static NESTING: Cell<Nesting> = const { Cell::new(Nesting::Idle) };
}

impl Engine<'_> {
    /// Passes `input` through a calculation, if there is one.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn calculate(
        &mut self,
        calculation: Option<CalculationIx>,
        input: f64,
        context: &EvalContext,
        location: &RuleLocation,
        feeds: Feeds,
    ) -> Result<f64, Error> {
        let Some(index) = calculation else { return Ok(input) };
        self.run_calculation(index, input, context, location, feeds)
            .map_err(|reason| location.failed(self.rules, calculation, reason))
    }

    #[inline(never)]
    fn run_calculation(
        &self,
        index: CalculationIx,
        input: f64,
        context: &EvalContext,
        location: &RuleLocation,
        feeds: Feeds,
    ) -> Result<f64, Reason> {
        if NESTING.get() != Nesting::Idle {
            NESTING.set(Nesting::Violated);
            return Err(Reason::Recursive);
        }
        let finite =
            |value: f64| if value.is_finite() { Ok(number::tidy(value)) } else { Err(Reason::NotFinite) };
        let calculation = &self.rules.calculations[index];
        let mut env = self.env(context, input);
        if let Some(condition) = &calculation.reject_if
            && !number::equal(finite(condition.evaluate(&mut env))?, 0.0)
        {
            return Err(Reason::Rejected(
                calculation.reason.as_deref().unwrap_or("`reject_if` holds").to_owned(),
            ));
        }
        finite(match &calculation.method {
            Method::Linear { scale, bias } => input * scale + bias,
            Method::Formula(formula) => formula.evaluate(&mut env),
            Method::Native { .. } => {
                let native = self
                    .host
                    .natives
                    .by_index
                    .get(index.get())
                    .and_then(Option::as_ref)
                    .ok_or(Reason::NotRegistered)?;
                let context = CalculationContext {
                    env,
                    outer: if let RunMode::Preview { real } = self.mode { Some(real) } else { None },
                    index: location.index,
                    feeds,
                };
                NESTING.set(Nesting::Running);
                // Unwinding through a staged transaction would leave the world half changed.
                let result = catch_unwind(AssertUnwindSafe(|| native.calculate(&context)));
                match NESTING.replace(Nesting::Idle) {
                    Nesting::Violated => Err(Reason::Recursive),
                    _ => result.unwrap_or_else(|_| Err(Reason::Rejected("it panicked".to_owned()))),
                }?
            }
        })
    }
}
