//! Working out an application's numbers: its magnitude, its duration and the cells that its instance keeps.

use super::apply::{Application, ResolvedArgs};
use crate::base::error::{Error, Reason};
use crate::base::number;
use crate::base::time::{self, NEVER, Nanos};
use crate::engine::Engine;
use crate::formula::{Env, Var, Who};
use crate::query::{EvalContext, Feeds};
use crate::rules::{Effect, Let, LetStage, Subject};
use crate::state::{InstanceFlag, SparseRecord};

impl Engine<'_> {
    /// Gives `false` if the effect's `if` does not hold.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn resolve_magnitude(
        &mut self,
        application: &mut Application<'_>,
        values: &ResolvedArgs,
    ) -> Result<bool, Error> {
        let Application { slot, effect, context, flags, .. } = application;
        let location = context.owner.key("magnitude");
        // An `if` comes first where it can, so that it can guard the magnitude's formula.
        let waits = effect.condition.as_ref().is_some_and(|condition| {
            let mut named = Let::named_by(&effect.lets, condition);
            condition.names(Var::Magnitude) || named.any(|named| named.stage == LetStage::AfterMagnitude)
        });
        self.resolve_lets(effect, LetStage::AfterStacks, context)?;
        if !waits && !self.passes(&effect.condition, &None, context, &context.owner.key("if"))? {
            return Ok(false);
        }
        let mut is_fixed = values.is_fixed || values.calculation.is_some();
        let mut magnitude = match (values.magnitude, effect.magnitude.as_constant()) {
            (Some(given), _) => given,
            (None, Some(constant)) => location.check(self.rules, constant)?,
            (None, None) => {
                is_fixed |= effect.magnitude.is_fixed_once_resolved();
                self.number(&effect.magnitude, &self.viewed(context, effect.live), &location)?
            }
        };
        if let Some((calculation, location)) = values.calculation {
            magnitude = self.calculate(Some(calculation), magnitude, context, &location, Feeds::Instant)?;
        }
        if self.reader().may_modify(Subject::Magnitude) {
            let unmodified = magnitude;
            magnitude = self.modified_magnitude(effect, unmodified, context)?;
            is_fixed |= magnitude != unmodified;
        }
        if let Some(attribute) = effect.resisted_by {
            let share = 1.0 - self.reader().attribute(*slot, attribute);
            magnitude =
                context.owner.key("resisted_by").check(self.rules, effect.resisted(magnitude, share))?;
            if let Some(offset) = effect.layout.resistance {
                self.command.cells.set(context.params, offset, share.to_bits());
            }
        }
        context.magnitude = magnitude;
        self.resolve_lets(effect, LetStage::AfterMagnitude, context)?;
        let is_given = values.magnitude.is_some() || values.calculation.is_some();
        *flags = (u16::from(is_given) * InstanceFlag::GivenMagnitude as u16)
            | (u16::from(is_fixed) * InstanceFlag::FixedMagnitude as u16);
        Ok(!waits || self.passes(&effect.condition, &None, context, &context.owner.key("if"))?)
    }

    /// Before hooks and diminishing returns. `None` for an instant effect.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn resolve_duration(
        &mut self,
        application: &Application<'_>,
        values: &ResolvedArgs,
    ) -> Result<Option<Nanos>, Error> {
        let &Application { slot, effect, ref context, .. } = application;
        let mut duration = match (values.duration, &effect.duration) {
            _ if context.stacks == 0 => return Ok(Some(0)),
            (Some(given), _) => given,
            (None, Some(formula)) => self.seconds(formula, context, &context.owner.key("duration"))?,
            (None, None) => return Ok(None),
        };
        if self.reader().may_modify(Subject::Duration) {
            duration = self.modified_duration(application, duration);
        }
        if let Some(attribute) = effect.duration_resisted_by {
            duration = time::scale(duration, 1.0 - self.reader().attribute(slot, attribute));
        }

        Ok(Some(duration))
    }

    pub(super) fn diminish(
        &mut self,
        application: &Application<'_>,
        mut duration: Nanos,
    ) -> Result<Nanos, Error> {
        let rules = self.rules;
        let slot = application.slot;
        for &table in &application.effect.diminishing {
            let factors = &rules.diminishing[table].factors;
            match factors[self.reader().diminished(slot, table).min(factors.len() - 1)] {
                0.0 => return Err(self.block(slot, application.index, None, &application.context)),
                factor => duration = time::scale(duration, factor),
            }
        }
        for &table in &application.effect.diminishing {
            let count =
                (self.reader().diminished(slot, table) + 1).min(rules.diminishing[table].factors.len());
            self.state
                .set_sparse_record(slot, SparseRecord::Diminished { table, count: count as u32, resets: 0 });
        }
        Ok(duration)
    }

    /// Fills the cells that an instance keeps.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn resolve_lasting(
        &mut self,
        application: &Application<'_>,
        duration: Nanos,
    ) -> Result<(), Error> {
        if application.effect.layout.has_lasting_numbers {
            self.resolve_lasting_numbers(application, duration)?;
        }
        Ok(())
    }

    fn resolve_lasting_numbers(
        &mut self,
        application: &Application<'_>,
        duration: Nanos,
    ) -> Result<(), Error> {
        let Application { slot, effect, context, .. } = application;
        // An instance that is applied again keeps its vars.
        if !effect.vars.is_empty() && context.instance.is_none() {
            self.start_gauges(*slot, effect, false, context)?;
        }
        for (index, modifier) in effect.modifiers.iter().enumerate() {
            match effect.layout.modifiers[index] {
                Some(offset) => {
                    let value = self.resolve_modifier(effect, index, context)?;
                    self.command.cells.set(context.params, offset, value.to_bits());
                }
                // Only an override of a duration can be written as `inf`.
                None if modifier.subject().is_some()
                    && modifier.value.as_constant() == Some(f64::INFINITY) => {}
                None => {
                    let value = modifier.value.as_constant().unwrap_or(0.0);
                    context.owner.key("modifiers").at(index).check(self.rules, value)?;
                }
            }
        }
        if effect.period.is_some() || effect.layout.len > 0 {
            self.resolve_rest(effect, context, duration)?;
            if effect.moving_shield().is_some() {
                self.start_gauges(*slot, effect, true, context)?;
            }
        }
        Ok(())
    }

    pub(crate) fn resolve_modifier(
        &mut self,
        effect: &Effect,
        index: usize,
        context: &EvalContext,
    ) -> Result<f64, Error> {
        let modifier = &effect.modifiers[index];
        let location = context.owner.key("modifiers").at(index);
        let context = self.viewed(context, modifier.live);
        let input = self.number(&modifier.value, &context, &location)?;
        self.calculate(
            modifier.calculation,
            input,
            &context,
            &location,
            Feeds::Modifier(modifier.attribute()),
        )
    }

    /// [`NEVER`] if the effect has no period.
    pub(crate) fn resolve_period(&mut self, effect: &Effect, context: &EvalContext) -> Result<Nanos, Error> {
        let location = context.owner.key("period");
        let seconds = self.optional(&effect.period, context, &location)?;
        let modified = |seconds| {
            if effect.has_modified_period { self.modified_period(effect, seconds, context) } else { seconds }
        };
        let period = seconds.map(modified).map_or(NEVER, time::period_from_seconds);
        if period < effect.shortest_period() {
            let reason = format!("a period must be at least {}", time::to_seconds(effect.shortest_period()));
            return Err(location.failed(self.rules, None, Reason::Rejected(reason)));
        }
        Ok(period)
    }

    /// 0 if the effect has no shield.
    pub(crate) fn resolve_shield(&mut self, effect: &Effect, context: &EvalContext) -> Result<f64, Error> {
        let Some(absorb) = &effect.absorb else { return Ok(0.0) };
        Ok(number::max(self.number(&absorb.amount, context, &context.owner.key("absorb"))?, 0.0))
    }

    fn resolve_rest(&mut self, effect: &Effect, context: &EvalContext, duration: Nanos) -> Result<(), Error> {
        let layout = &effect.layout;
        let start = context.params;
        let period = self.resolve_period(effect, context)?;
        let shield = self.resolve_shield(effect, context)?;
        for (offset, bits) in
            [(layout.period, period), (layout.duration, duration), (layout.shield, shield.to_bits())]
        {
            if let Some(offset) = offset {
                self.command.cells.set(start, offset, bits);
            }
        }
        for (position, &query) in effect.captures.iter().enumerate() {
            let answer = number::keepable(self.env(context, 0.0).read(Who::Source, query)).to_bits();
            self.command.cells.set(start, layout.captures + position, answer);
            self.command.cells.set(start, layout.last_seen + position, answer);
        }
        for cell in &layout.named {
            let value = self.number(&cell.start, context, &context.owner.key(cell.name))?;
            self.command.cells.set(start, cell.offset, value.to_bits());
        }
        if let Some((offset, hit_context)) = layout.context.zip(context.hit_context) {
            self.command.cells.0.copy_within(
                hit_context as usize..hit_context as usize + Effect::CONTEXT_CELLS,
                start as usize + offset,
            );
        }
        Ok(())
    }
}
