//! Staging the actions of effects, abilities, triggers and vitals.

use super::{Blow, Engine, Move, Rank, Task, Values};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::EntityRef;
use crate::base::ids::ParamIx;
use crate::base::{limits, number};
use crate::formula::{Formula, Who};
use crate::query::{Feeds, Frame};
use crate::rules::{Action, ActionKind, Entry};
use crate::state::{Deferred, Slot, Spot};

impl Engine<'_> {
    #[inline]
    pub(crate) fn run_actions(
        &mut self,
        actions: &[Action],
        frame: &Frame,
        key: &'static str,
    ) -> Result<(), Error> {
        let spot = frame.owner.key(key);
        actions
            .iter()
            .enumerate()
            .try_for_each(|(index, action)| self.run_action(action, frame, spot.at(index), false))
    }

    /// Runs each action that is aimed at the target once for each of them, and the others once.
    pub(crate) fn run_actions_on(
        &mut self,
        actions: &[Action],
        frame: &Frame,
        targets: &[EntityRef],
        key: &'static str,
    ) -> Result<(), Error> {
        for (index, action) in actions.iter().enumerate() {
            let count = if action.to == Who::Target { targets.len() } else { 1 };
            for &target in targets.iter().take(count) {
                self.run_action(
                    action,
                    &Frame { target, ..*frame },
                    frame.owner.key(key).at(index),
                    count > 1,
                )?;
            }
        }
        Ok(())
    }

    fn run_action(
        &mut self,
        action: &Action,
        frame: &Frame,
        spot: Spot,
        for_each: bool,
    ) -> Result<(), Error> {
        self.work.actions += 1;
        if self.work.actions > limits::ACTIONS {
            let text = format_args!("one transaction ran over {} actions", limits::ACTIONS);
            return Err(Error::text(ErrorKind::LimitReached, text));
        }
        let viewed;
        let seen = if action.live {
            viewed = self.viewed(frame, true);
            &viewed
        } else {
            frame
        };
        let recipient = frame.party(action.to);
        let slot = self.state.find_local(recipient);
        if let ActionKind::Then(actions) = &action.kind {
            // It goes on without its target, since its own actions may be aimed elsewhere.
            if let Some(slot) = slot.or_else(|| self.state.find_local(frame.source))
                && self.passes(&action.condition, &action.chance, seen, spot)?
            {
                let frame = Frame { target: recipient, ..*frame };
                self.follow_up(slot, Rank::Then, Task::Then { actions: actions.clone(), frame, for_each });
            }
            return Ok(());
        }
        let Some(slot) = slot else { return Ok(()) };
        if !self.passes(&action.condition, &action.chance, seen, spot)? {
            return Ok(());
        }
        match self.stage_action(action, slot, seen, spot) {
            Err(error) if error.is_refusal() => Ok(()),
            result => result,
        }
    }

    #[inline]
    fn stage_action(&mut self, action: &Action, slot: Slot, frame: &Frame, spot: Spot) -> Result<(), Error> {
        let resolve = |engine: &mut Self, formula: &Formula, feeds: Feeds| {
            let input = engine.number(formula, frame, spot)?;
            engine.calculate(action.calculation, input, frame, spot, feeds)
        };
        let optional = |engine: &mut Self, formula: &Option<Formula>| {
            formula.as_ref().map(|formula| resolve(engine, formula, Feeds::Instant)).transpose()
        };
        match &action.kind {
            ActionKind::Vital { vital, change, amount } => {
                self.reader().check_pool(slot, *vital)?;
                let amount = resolve(self, amount, Feeds::Vital(*vital))?;
                self.stage_move(slot, *vital, Move::Change(*change, amount), frame.source);
            }
            ActionKind::Damage { amount, kind, tags, params } => {
                self.reader().check_alive(slot)?;
                let amount = number::max(resolve(self, amount, Feeds::Instant)?, 0.0);
                let params = self.resolve_params(params, frame, spot)?;
                self.damage(slot, &Blow { amount, kind: *kind, tags, params: &params }, frame)?;
            }
            ActionKind::Heal { amount, tags, params } => {
                self.reader().check_alive(slot)?;
                let amount = number::max(resolve(self, amount, Feeds::Instant)?, 0.0);
                let params = self.resolve_params(params, frame, spot)?;
                self.heal(slot, &Blow { amount, kind: None, tags, params: &params }, frame)?;
            }
            &ActionKind::Base { attribute, change, ref amount } => {
                let amount = resolve(self, amount, Feeds::Base(attribute))?;
                self.defer(slot, Deferred::Base { attribute, change, amount, spot });
            }
            ActionKind::Apply(entry) => {
                let values = Values {
                    calculation: action.calculation.map(|index| (index, spot)),
                    ..self.resolve_entry(entry, frame, spot)?
                };
                self.work.nesting += 1;
                if self.work.nesting > limits::NESTED_EFFECTS {
                    let text =
                        format_args!("effects applied each other over {} deep", limits::NESTED_EFFECTS);
                    return Err(Error::text(ErrorKind::LimitReached, text));
                }
                let applied = self.apply(slot, entry.effect, &values, frame);
                self.work.nesting -= 1;
                applied?;
            }
            ActionKind::Remove { effect, stacks } => {
                let stacks = optional(self, stacks)?.map(number::count);
                self.remove_stacks(slot, *effect, stacks)?;
            }
            ActionKind::Cooldown { ability, add } => {
                let seconds = resolve(self, add, Feeds::Instant)?;
                self.move_cooldown(slot, *ability, seconds);
            }
            ActionKind::Cleanse { tag, count } => {
                let count = optional(self, count)?.map(number::count);
                self.cleanse(slot, *tag, count);
            }
            ActionKind::Tag(tag) => self.add_loose_tag(slot, *tag),
            ActionKind::Untag(tag) => drop(self.take_loose_tag(slot, *tag)),
            ActionKind::Emit { tag, magnitude } => {
                let magnitude =
                    resolve(self, magnitude.as_ref().unwrap_or(&Formula::constant(0.0)), Feeds::Instant)?;
                self.emit(slot, *tag, frame.source, magnitude);
            }
            ActionKind::Stacks(change) => {
                let change = resolve(self, change, Feeds::Instant)?;
                if let Some(instance) = frame.instance {
                    self.change_stacks(instance, number::round(change) as i64)?;
                }
            }
            ActionKind::Then(_) => {}
        }
        Ok(())
    }

    /// Evaluates what an `apply` action or a hold gives its effect.
    pub(crate) fn resolve_entry(
        &mut self,
        entry: &Entry,
        frame: &Frame,
        spot: Spot,
    ) -> Result<Values, Error> {
        Ok(Values {
            magnitude: self.optional(&entry.magnitude, frame, spot)?,
            duration: entry
                .duration
                .as_ref()
                .map(|duration| self.seconds(duration, frame, spot))
                .transpose()?,
            stacks: self.optional(&entry.stacks, frame, spot)?.map(number::count),
            params: self.resolve_params(&entry.params, frame, spot)?,
            is_fixed: false,
            calculation: None,
        })
    }

    #[inline]
    fn resolve_params(
        &mut self,
        params: &[(ParamIx, Formula)],
        frame: &Frame,
        spot: Spot,
    ) -> Result<crate::engine::ParamValues, Error> {
        let mut values = crate::engine::ParamValues::new();
        for (param, formula) in params {
            values.push((*param, self.number(formula, frame, spot)?));
        }
        Ok(values)
    }
}
