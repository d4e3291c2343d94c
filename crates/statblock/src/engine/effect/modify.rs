//! What named values, scoped modifiers and hooks do to an application.

use super::apply::Application;
use crate::base::error::Error;
use crate::base::ids::TagIx;
use crate::base::time::{self, NEVER, Nanos};
use crate::engine::{Engine, hook};
use crate::query::{EvalContext, ScopedSum};
use crate::rules::{Effect, HookPoint, Let, LetStage, Subject};

impl Engine<'_> {
    /// Fills the application's cell of the rank, unless the caller has given one. `from` is what applies the effect.
    #[inline(never)]
    pub(super) fn resolve_rank(
        &mut self,
        application: &Application<'_>,
        from: &EvalContext,
    ) -> Result<(), Error> {
        let Application { effect, context, .. } = application;
        let Some((rank, mask)) = effect.rank.as_ref().zip(effect.layout.given_params) else { return Ok(()) };
        let given = self.command.cells.slice(context.params, mask + 1)[mask];
        if given >> rank.position & 1 == 1 {
            return Ok(());
        }
        let stated = self.optional(&rank.formula, context, &context.owner.key("rank"))?;
        let inherited = || from.param(self.rules, &self.command.cells.0, self.rules.rank?);
        if let Some(value) = stated.or_else(inherited) {
            self.command.cells.set(context.params, rank.position, value.to_bits());
            // From here on the rank counts as given, so that a reload keeps it.
            self.command.cells.set(context.params, mask, given | 1 << rank.position);
        }
        Ok(())
    }

    /// Fills the application's cells of the named values of one stage.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn resolve_lets(
        &mut self,
        effect: &Effect,
        stage: LetStage,
        context: &EvalContext,
    ) -> Result<(), Error> {
        for named in effect.lets.iter().filter(|named| named.stage == stage) {
            self.resolve_let(named, &effect.tags, context)?;
        }
        Ok(())
    }

    /// Works a named value of an effect or an ability out, with its source's modifiers, and puts it into the cells.
    #[inline(never)]
    pub(crate) fn resolve_let(
        &mut self,
        named: &Let,
        tags: &[TagIx],
        context: &EvalContext,
    ) -> Result<f64, Error> {
        let location = context.owner.key("let");
        let base = self.number(&named.formula, context, &location)?;
        let sum =
            named.param.map_or(ScopedSum::NONE, |name| self.sum_of_source(Subject::Let(name), tags, context));
        let value = location.check(self.rules, sum.apply(base))?;
        self.command.cells.set(context.params, named.offset.into(), value.to_bits());
        Ok(value)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn sum_of_source(&self, subject: Subject, tags: &[TagIx], context: &EvalContext) -> ScopedSum {
        if self.reader().may_modify(subject) {
            self.env(context, 0.0).scoped_sum_of_source(subject, tags)
        } else {
            ScopedSum::NONE
        }
    }

    #[inline(never)]
    pub(super) fn modified_magnitude(
        &self,
        effect: &Effect,
        magnitude: f64,
        context: &EvalContext,
    ) -> Result<f64, Error> {
        let sum = self.sum_of_source(Subject::Magnitude, &effect.tags, context);
        context.owner.key("magnitude").check(self.rules, sum.of_magnitude(magnitude, effect.neutral))
    }

    #[inline(never)]
    pub(super) fn modified_duration(&self, application: &Application<'_>, duration: Nanos) -> Nanos {
        let tags = &application.effect.tags;
        let given = self.sum_of_source(Subject::Duration, tags, &application.context).of_time(duration);
        self.reader().scoped_sum(application.slot, Subject::DurationTaken, tags).of_time(given)
    }

    /// A period that would become too short to run stays as it is.
    #[inline(never)]
    pub(super) fn modified_period(&self, effect: &Effect, seconds: f64, context: &EvalContext) -> f64 {
        let modified = self.sum_of_source(Subject::Period, &effect.tags, context).apply(seconds);
        let can_run = modified.is_finite() && time::period_from_seconds(modified) >= effect.shortest_period();
        if can_run { modified } else { seconds }
    }

    /// Gives the duration that the holder's `effect` hooks leave. `None` is an instant effect, and stays one.
    #[inline(never)]
    pub(super) fn meet_effect_hooks(
        &mut self,
        application: &Application<'_>,
        duration: Option<Nanos>,
    ) -> Result<Option<Nanos>, Error> {
        let Application { slot, index, context, .. } = application;
        let amount = duration
            .map_or(0.0, |nanos| if nanos == NEVER { f64::INFINITY } else { time::to_seconds(nanos) });
        let payload = self.effect_payload(context);
        let Some(changed) =
            self.run_hooks(*slot, HookPoint::Effect, context.source, payload, amount, &mut [])?
        else {
            self.block(*slot, *index, None, context);
            return Err(hook::blocked());
        };
        Ok(duration.map(|nanos| if changed == amount { nanos } else { time::from_seconds(changed) }))
    }
}
