//! Evaluating formulas inside a transaction, with its dice.

use super::Engine;
use crate::base::error::Error;
use crate::base::random::Dice;
use crate::base::time::{self, NEVER, Nanos};
use crate::formula::Formula;
use crate::formula::Who;
use crate::query::{Captured, Frame, FrameEnv};
use crate::state::{InstanceKey, Owner, Spot};

impl Engine<'_> {
    /// A finite number, or the failure that names `spot`.
    #[inline]
    pub(crate) fn number(&mut self, formula: &Formula, frame: &Frame, spot: Spot) -> Result<f64, Error> {
        self.number_of(formula, frame, 0.0, spot)
    }

    /// As [`Self::number`], with the running `amount` or `input`.
    #[inline]
    pub(crate) fn number_of(
        &mut self,
        formula: &Formula,
        frame: &Frame,
        input: f64,
        spot: Spot,
    ) -> Result<f64, Error> {
        let value = match formula.as_constant() {
            Some(value) => value,
            None if formula.rolls => self.with_dice(spot, |engine, dice| {
                let mut env = FrameEnv { dice: *dice, ..engine.env(frame, input) };
                let value = formula.evaluate(&mut env);
                *dice = env.dice;
                value
            }),
            None => formula.evaluate(&mut self.env(frame, input)),
        };
        spot.check(self.book, value)
    }

    #[inline]
    pub(crate) fn optional(
        &mut self,
        formula: &Option<Formula>,
        frame: &Frame,
        spot: Spot,
    ) -> Result<Option<f64>, Error> {
        formula.as_ref().map(|formula| self.number(formula, frame, spot)).transpose()
    }

    /// Only a written `inf` is endless; a formula that overflows has failed.
    #[inline]
    pub(crate) fn seconds(&mut self, formula: &Formula, frame: &Frame, spot: Spot) -> Result<Nanos, Error> {
        match formula.as_constant() {
            Some(f64::INFINITY) => Ok(NEVER),
            _ => self.number(formula, frame, spot).map(time::from_seconds),
        }
    }

    /// Whether an `if` holds and then a `chance` comes up; either may be absent.
    #[inline]
    pub(crate) fn passes(
        &mut self,
        condition: &Option<Formula>,
        chance: &Option<Formula>,
        frame: &Frame,
        spot: Spot,
    ) -> Result<bool, Error> {
        if self.optional(condition, frame, spot)?.is_some_and(|value| crate::base::number::equal(value, 0.0))
        {
            return Ok(false);
        }
        let chance = self.optional(chance, frame, spot)?;
        Ok(chance.is_none_or(|chance| self.with_dice(spot, |_, dice| dice.happens(chance))))
    }

    #[inline]
    pub(crate) fn env<'e>(&'e self, frame: &'e Frame, input: f64) -> FrameEnv<'e> {
        FrameEnv { happenings: &self.work.happenings, input, ..self.reader().env(frame, &self.work.cells.0) }
    }

    /// The frame for a formula with `capture = "live"`, which looks past the snapshot at the source itself.
    #[inline]
    pub(crate) fn viewed(&self, frame: &Frame, live: bool) -> Frame {
        let Some(captured) = frame.captured.filter(|_| live) else { return *frame };
        let is_gone = self.state.find(frame.party(captured.who)).is_none();
        Frame { captured: is_gone.then_some(Captured { at: captured.last_seen, ..captured }), ..*frame }
    }

    #[inline(never)]
    fn with_dice<T>(&mut self, spot: Spot, draw: impl FnOnce(&Self, &mut Dice) -> T) -> T {
        let generator = self.work.chances.is_none().then_some(self.state.globals.generator);
        let mut dice = Dice { generator, drew: false };
        let result = draw(self, &mut dice);
        if let Some(generator) = dice.generator {
            self.state.globals.generator = generator;
        } else if let Some(chances) = self.work.chances.as_mut().filter(|_| dice.drew) {
            chances.push(spot.place(self.book));
        }
        result
    }
}

impl Engine<'_> {
    /// The frame for an instance's later formulas, over a copy of its cells.
    #[inline]
    pub(crate) fn instance_frame(&mut self, key: InstanceKey) -> Frame {
        let instance = self.state.instance(key.at);
        let (owner, effect) = (Owner::Effect(instance.effect), &self.book.effects[instance.effect]);
        let (layout, start) = (&effect.layout, self.work.cells.end());
        if layout.len > 0 {
            self.work.cells.0.extend_from_slice(self.state.cells(effect, instance));
        }
        let place = |offset: usize| start + offset as u32;
        let captured = Captured {
            owner,
            who: Who::Source,
            at: place(layout.captures),
            last_seen: place(layout.last_seen),
        };
        Frame {
            source_kind: instance.source_kind,
            magnitude: instance.magnitude,
            stacks: instance.stacks,
            params: start,
            captured: (!effect.captures.is_empty()).then_some(captured),
            scene: layout.context.filter(|&offset| self.state.cell(instance, offset) != 0).map(place),
            instance: Some(key),
            ..Frame::new(owner, instance.source, self.state.reference(key.slot))
        }
    }
}
