//! The host's code for native calculations.

use std::sync::Arc;

use super::CalculationContext;
use crate::base::error::{Error, Reason};
use crate::base::ids::{AttributeIx, CalculationId, Ix, VitalIx};
use crate::base::names::Name;
use crate::rules::{Method, RuleSet, UnknownName};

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
    /// `None` for a modifier with `of`.
    Modifier(Option<AttributeIx>),
    Base(AttributeIx),
    Vital(VitalIx),
    /// The amount of a hit, which the payload at this position describes.
    Hit(u32),
    Instant,
}

/// The host's calculations, by name, so that they survive a reload.
#[derive(Clone, Default)]
pub(crate) struct Natives {
    registered: Vec<(Name, Arc<dyn NativeCalculation>)>,
    /// The same, by their index in the current rules.
    pub by_index: Vec<Option<Arc<dyn NativeCalculation>>>,
}

impl Natives {
    pub(crate) fn register(
        &mut self,
        rules: &RuleSet,
        name: &str,
        calculation: Arc<dyn NativeCalculation>,
    ) -> Result<(), Error> {
        let names = &rules.names.calculations;
        let index = names
            .find(name)
            .ok_or_else(|| Error::invalid(UnknownName::new("calculation", name, names.nearest(name))))?;
        if !matches!(rules.calculations[index].method, Method::Native { .. }) {
            return Err(Error::invalid(format_args!(
                "the calculation `{name}` does not have `native = true`"
            )));
        }
        self.registered.retain(|(known, _)| **known != *name);
        self.registered.push((names[index].clone(), calculation));
        self.bind(rules);
        Ok(())
    }

    pub(crate) fn bind(&mut self, rules: &RuleSet) {
        self.by_index = vec![None; rules.calculations.len()];
        for (name, calculation) in &self.registered {
            if let Some(index) = rules.find_renamed::<CalculationId>(name) {
                self.by_index[index.get()] = Some(calculation.clone());
            }
        }
    }
}
