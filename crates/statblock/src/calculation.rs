//! Calculations: the last word on a modifier's or an action's number.

use std::cell::Cell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use crate::command::{HitData, Scene};
use crate::engine::{Engine, Frame, FrameEnv, Reader, Spot};
use crate::error::{Error, Reason};
use crate::formula::{Env, Query, Who};
use crate::handle::Entity;
use crate::ids::*;
use crate::names::Name;
use crate::number;
use crate::rules::{Book, Effect, Listed, Method, UnknownName};
use crate::store::State;
use crate::vital::Reading;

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

/// All that a [`NativeCalculation`] may look at. The world in it is as it was before the transaction.
pub struct CalculationContext<'a> {
    env: FrameEnv<'a>,
    outer: Option<&'a State>,
    index: Option<u32>,
    feeds: Feeds,
}

/// The occasion.
impl CalculationContext<'_> {
    /// The modifier's or action's resolved number.
    pub fn input(&self) -> f64 {
        self.env.input
    }

    /// Who it comes from. That entity may have despawned; [`Self::captured`] still answers.
    pub fn source(&self) -> Option<Entity> {
        self.env.reader.handle(self.env.frame.source)
    }

    /// Who it is aimed at.
    pub fn target(&self) -> Entity {
        Entity::new(self.env.frame.target, self.env.reader.host.mark)
    }

    /// The effect whose modifier or action it is.
    pub fn effect(&self) -> Option<EffectId> {
        self.env.frame.owner.effect().map(|effect| self.env.reader.book.id(effect))
    }

    /// The ability whose action it is, or that applies the effect in this transaction.
    pub fn ability(&self) -> Option<AbilityId> {
        self.env.frame.ability.map(|ability| self.env.reader.book.id(ability))
    }

    /// Which modifier or action it is, counted from 0.
    pub fn index(&self) -> usize {
        self.index.unwrap_or(0) as usize
    }

    /// The attribute of a modifier or a `base` action.
    pub fn attribute(&self) -> Option<AttributeId> {
        if let Feeds::Modifier(attribute) | Feeds::Base(attribute) = self.feeds {
            Some(self.env.reader.book.id(attribute))
        } else {
            None
        }
    }

    /// The vital of a `vital` action.
    pub fn vital(&self) -> Option<VitalId> {
        if let Feeds::Vital(vital) = self.feeds { Some(self.env.reader.book.id(vital)) } else { None }
    }

    /// Whether it feeds a lasting modifier rather than an instant change.
    pub fn is_lasting(&self) -> bool {
        matches!(self.feeds, Feeds::Modifier(_))
    }

    /// The effect's magnitude.
    pub fn magnitude(&self) -> f64 {
        self.env.frame.magnitude
    }

    /// The effect's stacks.
    pub fn stacks(&self) -> u32 {
        self.env.frame.stacks
    }

    /// A param of the effect or ability, if it declares it.
    pub fn param(&self, param: ParamId) -> Option<f64> {
        self.env.frame.param(self.env.reader.book, self.env.cells, self.env.reader.index(param).ok()?)
    }

    /// The origin that the host gave. A lasting effect keeps it for its pulses, and a trigger gets that of its hit.
    pub fn origin(&self) -> Option<[f64; 3]> {
        self.scene().origin
    }

    /// The hit data that the host gave, kept likewise.
    pub fn hit_data(&self) -> Option<HitData> {
        self.scene().hit_data
    }

    /// The source's attribute as `source.X` would read it here. List it in the calculation's `captures` for a
    /// snapshot to keep it; otherwise it is read as it is now.
    pub fn captured(&self, attribute: AttributeId) -> Result<f64, Error> {
        Ok(self.env.read(Who::Source, Query::Attribute(self.env.reader.index(attribute)?)))
    }

    /// As [`Self::captured`], for a vital's value.
    pub fn captured_vital(&self, vital: VitalId) -> Result<f64, Error> {
        Ok(self.env.read(Who::Source, Query::Vital(self.env.reader.index(vital)?)))
    }

    /// Any entity's stat block.
    pub fn world(&self) -> WorldView<'_> {
        WorldView { reader: self.env.reader, outer: self.outer }
    }

    fn scene(&self) -> Scene {
        let cells = |start: u32| &self.env.cells[start as usize..][..Effect::CONTEXT_CELLS];
        self.env.frame.scene.map(|start| Scene::from_cells(cells(start))).unwrap_or_default()
    }
}

impl fmt::Debug for CalculationContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CalculationContext")
            .field("input", &self.input())
            .field("target", &self.target())
            .finish_non_exhaustive()
    }
}

/// A read-only world inside a calculation. Each method answers as [`World`](crate::World)'s of the same name.
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    reader: Reader<'a>,
    outer: Option<&'a State>,
}

impl WorldView<'_> {
    /// The time since the world began.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.reader.state.now())
    }

    /// An attribute's value.
    pub fn value(&self, entity: Entity, attribute: AttributeId) -> Result<f64, Error> {
        self.ask(entity, attribute, Query::Attribute)
    }

    /// An attribute's base with its permanent changes.
    pub fn base(&self, entity: Entity, attribute: AttributeId) -> Result<f64, Error> {
        self.ask(entity, attribute, Query::Base)
    }

    /// Whether the entity has this tag or one below it.
    pub fn has_tag(&self, entity: Entity, tag: TagId) -> Result<bool, Error> {
        Ok(self.ask(entity, tag, Query::Has)? != 0.0)
    }

    /// A pool. An entity without it reads 0 throughout.
    pub fn vital(&self, entity: Entity, vital: VitalId) -> Result<Reading, Error> {
        Ok(Reading {
            value: self.ask(entity, vital, Query::Vital)?,
            max: self.ask(entity, vital, Query::Max)?,
        })
    }

    /// An effect's stacks, summed over all its instances.
    pub fn stacks(&self, entity: Entity, effect: EffectId) -> Result<u32, Error> {
        Ok(self.ask(entity, effect, Query::Stacks)? as u32)
    }

    /// The longest remaining time among an effect's timed instances.
    pub fn remaining(&self, entity: Entity, effect: EffectId) -> Result<Duration, Error> {
        Ok(Duration::from_nanos(crate::time::from_seconds(self.ask(entity, effect, Query::Remaining)?)))
    }

    /// Magnitude × stacks, summed over an effect's instances that count.
    pub fn total(&self, entity: Entity, effect: EffectId) -> Result<f64, Error> {
        self.ask(entity, effect, Query::Total)
    }

    /// What an effect's instances that count can still absorb.
    pub fn shield(&self, entity: Entity, effect: EffectId) -> Result<f64, Error> {
        self.ask(entity, effect, Query::Shield)
    }

    fn ask<I: Listed>(&self, entity: Entity, id: I, query: fn(I::Ix) -> Query) -> Result<f64, Error> {
        let Reader { book, host, .. } = self.reader;
        let answer = self.reader.ask(entity, id, query);
        self.outer
            .filter(|_| answer.is_err())
            .map_or(answer, |outer| Reader::new(book, host, outer).ask(entity, id, query))
    }
}

impl fmt::Debug for WorldView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldView").field("now", &self.now()).finish_non_exhaustive()
    }
}
