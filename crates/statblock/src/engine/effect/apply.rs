//! Applying an effect: the checks, and resolving its numbers.

use smallvec::SmallVec;

use crate::api::Detail;
use crate::base::error::{Error, ErrorKind, Reason};
use crate::base::ids::{CalculationIx, EffectIx, ParamIx, TagIx};
use crate::base::time::{self, NEVER, Nanos};
use crate::base::{limits, number};
use crate::engine::Engine;
use crate::formula::{Env, Var, Who};
use crate::query::{Feeds, Frame};
use crate::rules::Effect;
use crate::state::{Instance, InstanceFlag, InstanceKey, InstanceRef, Note, Owner, Slot, Spot, Tell};

pub(crate) type ParamValues = SmallVec<[(ParamIx, f64); 4]>;

/// What the host, an action or a hold gives an effect in place of its defaults.
#[derive(Default)]
pub(crate) struct Values {
    pub magnitude: Option<f64>,
    pub duration: Option<Nanos>,
    pub stacks: Option<u32>,
    /// Those that the effect does not declare are passed over.
    pub params: ParamValues,
    /// Whether a hold's entry worked the magnitude out, rather than stating it.
    pub is_fixed: bool,
    /// An `apply` action's, for the magnitude.
    pub calculation: Option<(CalculationIx, Spot)>,
}

/// One application with its numbers resolved. Its cells start at `frame.params`.
pub(super) struct Application<'a> {
    pub slot: Slot,
    pub index: EffectIx,
    pub effect: &'a Effect,
    pub frame: Frame,
    /// Those of an instance that tell where the magnitude came from.
    pub flags: u16,
}

impl<'a> Engine<'a> {
    /// Gives the instance that it made or landed on. `from` has the source and what was captured of it.
    pub(crate) fn apply(
        &mut self,
        slot: Slot,
        index: EffectIx,
        values: &Values,
        from: &Frame,
    ) -> Result<Option<InstanceKey>, Error> {
        let effect = &self.book.effects[index];
        if let Some(immunity) = self.reader().immunity(slot, effect.immunities.iter().copied()) {
            return Err(self.block(slot, index, Some(immunity), from));
        }
        self.reader().check_tags(slot, &effect.requires, &effect.blocked_by)?;
        if effect.is_bound_to_source() && !from.source.is_none() && self.state.find(from.source).is_none() {
            return Err(Error::plain(ErrorKind::Stale));
        }
        let mut application = self.begin_application(slot, index, values, from);
        let landing = self.plan_landing(&mut application)?;
        if !self.resolve_magnitude(&mut application, values)? {
            return Err(Error::false_if(&self.book.names.effects[index]));
        }
        let duration = self.resolve_duration(&application, values)?;
        if let Some(duration) = duration.filter(|&duration| duration > 0) {
            let instance = self.land(&mut application, landing, duration)?;
            self.check_total(instance)?;
            application.frame.instance = Some(instance);
        } else if let Some(cue) = effect.cue.filter(|_| duration.is_none()) {
            self.play_cue(slot, cue, Tell { source: from.source, magnitude: application.frame.magnitude });
        }
        self.run_actions(&effect.on_apply, &application.frame, "on_apply")?;
        if landing.overflows {
            self.run_actions(&effect.stacking.on_overflow, &application.frame, "stacking.on_overflow")?;
        }
        Ok(application.frame.instance)
    }

    /// Adds a hold's instance. With `start_now`, one that is not dormant runs `on_apply` in this transaction;
    /// otherwise nothing is staged unless all of it succeeds.
    pub(crate) fn hold_effect(
        &mut self,
        slot: Slot,
        index: EffectIx,
        hold: u64,
        values: &Values,
        from: &Frame,
        start_now: bool,
    ) -> Result<(), Error> {
        let effect = &self.book.effects[index];
        let mut application = self.begin_application(slot, index, values, from);
        application.frame.stacks =
            application.frame.stacks.min(self.stack_limit(effect, &application.frame)?);
        let is_wanted = self.resolve_magnitude(&mut application, values)?;
        if is_wanted {
            self.resolve_lasting(&application, NEVER)?;
        }
        let key = self.create_instance(&application, hold, InstanceFlag::Held as u16)?;
        if start_now {
            self.check_total(key)?;
        }
        if !is_wanted {
            let instance = self.state.instance_mut(key.at);
            instance.stacks = 0;
            instance.set(InstanceFlag::Spent, true);
        } else if let Some(immunity) = self.reader().immunity(slot, effect.immunities.iter().copied()) {
            self.block(slot, index, Some(immunity), from);
        } else if start_now && self.reader().dormancy(slot, effect).is_none() {
            self.state.instance_mut(key.at).set(InstanceFlag::Started, true);
            self.announce(key);
            self.run_actions(
                &effect.on_apply,
                &Frame { instance: Some(key), ..application.frame },
                "on_apply",
            )?;
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn block(
        &mut self,
        slot: Slot,
        index: EffectIx,
        immunity: Option<TagIx>,
        from: &Frame,
    ) -> Error {
        let book = self.book;
        let detail = Detail::StatusBlocked {
            effect: book.id(index),
            status: book.effects[index].status.map(|tag| book.id(tag)),
            immunity: immunity.map(|tag| book.id(tag)),
            source: self.handle(from.source),
            source_kind: from.source_kind,
        };
        self.record(slot, detail);
        self.play_cue(slot, book.builtin.blocked_cue, Tell { source: from.source, magnitude: 0.0 });
        match immunity {
            Some(tag) => Error::named(ErrorKind::Immune, &book.names.tags[tag]),
            None => Error::fixed(ErrorKind::Immune, "its returns have diminished to nothing"),
        }
    }

    /// Raises `status_applied` with what the instance has now.
    #[inline(never)]
    pub(crate) fn announce(&mut self, key: InstanceKey) {
        let book = self.book;
        let reader = self.reader();
        let instance = *self.state.instance(key.at);
        let effect = &book.effects[instance.effect];
        let left = time::until(instance.ends(), self.state.clock_now(key.slot, effect.clock));
        let handle = reader.instance_id(key);
        let source = reader.handle(instance.source);
        let kit = self.state.kit(key.slot);
        self.record_in_place(key.slot, || Detail::StatusApplied {
            effect: book.id(instance.effect),
            status: effect.status.map(|tag| book.id(tag)),
            instance: handle,
            magnitude: instance.magnitude,
            duration: time::to_duration(left),
            source,
            source_kind: instance.source_kind,
            target_kind: kit.map(|kit| book.id(kit)),
        });
    }

    #[inline(always)]
    pub(super) fn begin_application(
        &mut self,
        slot: Slot,
        index: EffectIx,
        values: &Values,
        from: &Frame,
    ) -> Application<'a> {
        let effect = &self.book.effects[index];
        let start = self.command.cells.end();
        if effect.layout.len > 0 {
            self.fill_params(effect, values);
        }
        let frame = Frame {
            source_kind: from.source_kind,
            // What a stacking limit sees, before the real one is resolved.
            magnitude: values.magnitude.or(effect.magnitude.as_constant()).unwrap_or(effect.neutral),
            stacks: values.stacks.unwrap_or(1),
            params: start,
            captured: from.captured.filter(|captured| captured.who == Who::Source),
            scene: from.scene,
            ability: from.ability,
            ..Frame::new(Owner::Effect(index), from.source, self.state.reference(slot))
        };
        Application { slot, index, effect, frame, flags: 0 }
    }

    #[inline(never)]
    fn fill_params(&mut self, effect: &Effect, values: &Values) {
        let cells = &mut self.command.cells;
        let start = cells.add_numbers(effect.params.0.iter().map(|&(_, default)| default));
        cells.0.resize(start as usize + effect.layout.len, 0);
        let mut given = 0;
        for &(param, value) in &values.params {
            if let Some(position) = effect.params.position(param) {
                cells.set(start, position, value.to_bits());
                given |= 1 << position;
            }
        }
        if let Some(offset) = effect.layout.given_params {
            cells.set(start, offset, given);
        }
    }

    /// Gives `false` if the effect's `if` does not hold.
    #[inline(always)]
    pub(super) fn resolve_magnitude(
        &mut self,
        application: &mut Application<'_>,
        values: &Values,
    ) -> Result<bool, Error> {
        let Application { slot, effect, frame, flags, .. } = application;
        let spot = frame.owner.key("magnitude");
        // An `if` comes first where it can, so that it can guard the magnitude's formula.
        let waits = effect.condition.as_ref().is_some_and(|condition| condition.names(Var::Magnitude));
        if !waits && !self.passes(&effect.condition, &None, frame, frame.owner.key("if"))? {
            return Ok(false);
        }
        let mut is_fixed = values.is_fixed || values.calculation.is_some();
        let mut magnitude = match (values.magnitude, effect.magnitude.as_constant()) {
            (Some(given), _) => given,
            (None, Some(constant)) => spot.check(self.book, constant)?,
            (None, None) => {
                is_fixed |= effect.magnitude.is_fixed_once_resolved();
                self.number(&effect.magnitude, &self.viewed(frame, effect.live), spot)?
            }
        };
        if let Some((calculation, spot)) = values.calculation {
            magnitude = self.calculate(Some(calculation), magnitude, frame, spot, Feeds::Instant)?;
        }
        if let Some(attribute) = effect.resisted_by {
            let share = 1.0 - self.reader().attribute(*slot, attribute);
            magnitude = frame.owner.key("resisted_by").check(self.book, effect.resisted(magnitude, share))?;
            if let Some(offset) = effect.layout.resistance {
                self.command.cells.set(frame.params, offset, share.to_bits());
            }
        }
        frame.magnitude = magnitude;
        let is_given = values.magnitude.is_some() || values.calculation.is_some();
        *flags = (u16::from(is_given) * InstanceFlag::GivenMagnitude as u16)
            | (u16::from(is_fixed) * InstanceFlag::FixedMagnitude as u16);
        Ok(!waits || self.passes(&effect.condition, &None, frame, frame.owner.key("if"))?)
    }

    /// `None` for an instant effect.
    #[inline(always)]
    fn resolve_duration(
        &mut self,
        application: &Application<'_>,
        values: &Values,
    ) -> Result<Option<Nanos>, Error> {
        let &Application { slot, effect, ref frame, .. } = application;
        let mut duration = match (values.duration, &effect.duration) {
            _ if frame.stacks == 0 => return Ok(Some(0)),
            (Some(given), _) => given,
            (None, Some(formula)) => self.seconds(formula, frame, frame.owner.key("duration"))?,
            (None, None) => return Ok(None),
        };
        if let Some(attribute) = effect.duration_resisted_by {
            duration = time::scale(duration, 1.0 - self.reader().attribute(slot, attribute));
        }
        if duration > 0 && !effect.diminishing.is_empty() {
            duration = self.diminish(application, duration)?;
        }
        Ok(Some(duration))
    }

    fn diminish(&mut self, application: &Application<'_>, mut duration: Nanos) -> Result<Nanos, Error> {
        let (book, slot) = (self.book, application.slot);
        for &table in &application.effect.diminishing {
            let factors = &book.diminishing[table].factors;
            match factors[self.reader().diminished(slot, table).min(factors.len() - 1)] {
                0.0 => return Err(self.block(slot, application.index, None, &application.frame)),
                factor => duration = time::scale(duration, factor),
            }
        }
        for &table in &application.effect.diminishing {
            let count =
                (self.reader().diminished(slot, table) + 1).min(book.diminishing[table].factors.len());
            self.state.set_note(slot, Note::Diminished { table, count: count as u32, resets: 0 });
        }
        Ok(duration)
    }

    /// Fills the cells that an instance keeps.
    #[inline(always)]
    pub(super) fn resolve_lasting(
        &mut self,
        application: &Application<'_>,
        duration: Nanos,
    ) -> Result<(), Error> {
        let Application { effect, frame, .. } = application;
        for (index, modifier) in effect.modifiers.iter().enumerate() {
            match effect.layout.modifiers[index] {
                Some(offset) => {
                    let value = self.resolve_modifier(effect, index, frame)?;
                    self.command.cells.set(frame.params, offset, value.to_bits());
                }
                None => {
                    let value = modifier.value.as_constant().unwrap_or(0.0);
                    frame.owner.key("modifiers").at(index).check(self.book, value)?;
                }
            }
        }
        if effect.period.is_some() || effect.layout.len > 0 {
            self.resolve_rest(effect, frame, duration)?;
        }
        Ok(())
    }

    pub(crate) fn resolve_modifier(
        &mut self,
        effect: &Effect,
        index: usize,
        frame: &Frame,
    ) -> Result<f64, Error> {
        let (modifier, spot) = (&effect.modifiers[index], frame.owner.key("modifiers").at(index));
        let frame = self.viewed(frame, modifier.live);
        let input = self.number(&modifier.value, &frame, spot)?;
        self.calculate(modifier.calculation, input, &frame, spot, Feeds::Modifier(modifier.attribute))
    }

    /// [`NEVER`] if it has none.
    pub(crate) fn resolve_period(&mut self, effect: &Effect, frame: &Frame) -> Result<Nanos, Error> {
        let spot = frame.owner.key("period");
        let period = self.optional(&effect.period, frame, spot)?.map_or(NEVER, time::period_from_seconds);
        if period < effect.shortest_period() {
            let reason = format!("a period must be at least {}", time::to_seconds(effect.shortest_period()));
            return Err(spot.failed(self.book, None, Reason::Rejected(reason)));
        }
        Ok(period)
    }

    /// 0 if it has none.
    pub(crate) fn resolve_shield(&mut self, effect: &Effect, frame: &Frame) -> Result<f64, Error> {
        let Some(absorb) = &effect.absorb else { return Ok(0.0) };
        Ok(number::max(self.number(&absorb.amount, frame, frame.owner.key("absorb"))?, 0.0))
    }

    fn resolve_rest(&mut self, effect: &Effect, frame: &Frame, duration: Nanos) -> Result<(), Error> {
        let (layout, start) = (&effect.layout, frame.params);
        let (period, shield) = (self.resolve_period(effect, frame)?, self.resolve_shield(effect, frame)?);
        for (offset, bits) in
            [(layout.period, period), (layout.duration, duration), (layout.shield, shield.to_bits())]
        {
            offset.into_iter().for_each(|offset| self.command.cells.set(start, offset, bits));
        }
        for (position, &query) in effect.captures.iter().enumerate() {
            let answer = number::keepable(self.env(frame, 0.0).read(Who::Source, query)).to_bits();
            self.command.cells.set(start, layout.captures + position, answer);
            self.command.cells.set(start, layout.last_seen + position, answer);
        }
        for cell in &layout.named {
            let value = self.number(&cell.start, frame, frame.owner.key(cell.name))?;
            self.command.cells.set(start, cell.offset, value.to_bits());
        }
        if let Some((offset, scene)) = layout.context.zip(frame.scene) {
            self.command
                .cells
                .0
                .copy_within(scene as usize..scene as usize + Effect::CONTEXT_CELLS, start as usize + offset);
        }
        Ok(())
    }

    /// `term` is when it ends, or the serial of its hold.
    #[inline(never)]
    pub(super) fn create_instance(
        &mut self,
        application: &Application<'_>,
        term: u64,
        flags: u16,
    ) -> Result<InstanceKey, Error> {
        let &Application { slot, index, effect, ref frame, .. } = application;
        if self.state.list::<InstanceRef>(slot).len() >= limits::INSTANCES {
            return Err(Error::text(
                ErrorKind::LimitReached,
                format_args!("an entity holds {} instances", limits::INSTANCES),
            ));
        }
        let serial = self.state.next_serial()?;
        // Before the instance is there, so that the touch sees the effect as it was.
        let key = InstanceKey { serial, slot, at: self.state.next_instance_place() };
        self.touch_instance(index, key, frame.magnitude);
        let cells = self.command.cells.slice(frame.params, effect.layout.len);
        let mut instance = Instance {
            serial,
            magnitude: frame.magnitude,
            source: frame.source,
            term,
            began: self.state.now(),
            next_pulse: self.state.clock_now(slot, effect.clock).saturating_add(effect.period_in(cells)),
            cells: 0,
            stacks: frame.stacks,
            effect: index,
            flags: application.flags | flags | InstanceFlag::New as u16 | InstanceFlag::Retimed as u16,
            source_kind: frame.source_kind,
        };
        // One that joins or replaces another goes on as that did, so there is no gap in what they grant. The first
        // waits for the transaction's result.
        let is_unmet = effect.active_if.is_some()
            && (self.reader().summary(slot, index).stacks == 0 || self.reader().is_unmet(slot, effect));
        instance.set(InstanceFlag::Unmet, is_unmet);
        let added = self.state.add_instance(slot, instance, cells);
        debug_assert_eq!(added, key);
        self.state.start_listening(self.book, slot, index);
        if effect.layout.tied_to_source {
            self.follow_source(key);
        }
        Ok(key)
    }
}
