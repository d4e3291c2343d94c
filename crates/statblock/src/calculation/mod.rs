//! Calculations: the last word on a modifier's or an action's number.

mod context;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use context::{CalculationContext, WorldView};

use crate::engine::{Engine, Frame, Spot};
use crate::error::{Error, Reason};
use crate::ids::*;
use crate::names::Name;
use crate::number;
use crate::rules::{Book, Method, UnknownName};

/// The host's code for a calculation with `native = true`. A closure will do.
///
/// It must give the same answer for the same context, or saves, previews and replays will disagree.
///
/// ```
/// use statblock::{CalculationContext, Reason, Rules, World};
///
/// let rules = Rules::from_toml(r#"
///     vitals.Health.max = 100
///     calculations.Falloff.native = true
///     effects.Blast.on_apply = [{ damage = 60, calculation = "Falloff" }]
/// "#)?;
/// let mut world = World::new(rules.clone());
/// world.register("Falloff", |context: &CalculationContext| {
///     let [distance, ..] = context.origin().ok_or(Reason::Rejected("no origin".into()))?;
///     Ok(context.input() / (1.0 + distance))
/// })?;
/// let hero = world.spawn();
/// world.apply(hero, rules.effect("Blast")?.with().origin([2.0, 0.0, 0.0]))?;
/// assert_eq!(world.vital(hero, rules.vital("Health")?)?.value, 80.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait NativeCalculation: Send + Sync {
    /// The final number. An error, a panic or a number that is not finite fails the whole transaction.
    fn calculate(&self, context: &CalculationContext<'_>) -> Result<f64, Reason>;
}

impl<F: Fn(&CalculationContext<'_>) -> Result<f64, Reason> + Send + Sync> NativeCalculation for F {
    fn calculate(&self, context: &CalculationContext<'_>) -> Result<f64, Reason> {
        self(context)
    }
}

/// What a calculation's result goes into.
#[derive(Clone, Copy)]
pub(crate) enum Feeds {
    Modifier(AttributeIx),
    Base(AttributeIx),
    Vital(VitalIx),
    Instant,
}

/// The host's calculations, by name, so that they survive a reload.
#[derive(Clone, Default)]
pub(crate) struct Natives {
    registered: Vec<(Name, Arc<dyn NativeCalculation>)>,
    /// The same, by their index in the current rules.
    by_index: Vec<Option<Arc<dyn NativeCalculation>>>,
}

impl Natives {
    pub(crate) fn register(
        &mut self,
        book: &Book,
        name: &str,
        calculation: Arc<dyn NativeCalculation>,
    ) -> Result<(), Error> {
        let names = &book.names.calculations;
        let index = names
            .find(name)
            .ok_or_else(|| Error::invalid(UnknownName::new("calculation", name, names.nearest(name))))?;
        if !matches!(book.calculations[index].method, Method::Native { .. }) {
            return Err(Error::invalid(format_args!(
                "the calculation `{name}` does not have `native = true`"
            )));
        }
        self.registered.retain(|(known, _)| **known != *name);
        self.registered.push((names[index].clone(), calculation));
        self.bind(book);
        Ok(())
    }

    pub(crate) fn bind(&mut self, book: &Book) {
        self.by_index = vec![None; book.calculations.len()];
        for (name, calculation) in &self.registered {
            if let Some(index) = book.find_renamed::<CalculationId>(name) {
                self.by_index[index.get()] = Some(calculation.clone());
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Idle,
    Running,
    Violated,
}

thread_local! {
    /// Host code can reach another world, or a clone of this one. It holds nothing between calls.
    static NESTING: Cell<Nesting> = const { Cell::new(Nesting::Idle) };
}

impl Engine<'_> {
    /// Passes `input` through a calculation, if there is one.
    #[inline]
    pub(crate) fn calculate(
        &mut self,
        calculation: Option<CalculationIx>,
        input: f64,
        frame: &Frame,
        spot: Spot,
        feeds: Feeds,
    ) -> Result<f64, Error> {
        let Some(index) = calculation else { return Ok(input) };
        self.run_calculation(index, input, frame, spot, feeds)
            .map_err(|reason| spot.failed(self.book, calculation, reason))
    }

    #[inline(never)]
    fn run_calculation(
        &self,
        index: CalculationIx,
        input: f64,
        frame: &Frame,
        spot: Spot,
        feeds: Feeds,
    ) -> Result<f64, Reason> {
        if NESTING.get() != Nesting::Idle {
            NESTING.set(Nesting::Violated);
            return Err(Reason::Recursive);
        }
        let finite =
            |value: f64| if value.is_finite() { Ok(number::tidy(value)) } else { Err(Reason::NotFinite) };
        let (calculation, mut env) = (&self.book.calculations[index], self.env(frame, input));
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
                let context = CalculationContext { env, outer: self.outer, index: spot.index, feeds };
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
