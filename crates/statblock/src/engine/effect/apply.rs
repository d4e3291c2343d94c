//! Applying an effect: the checks, and making its instance.

use smallvec::SmallVec;

use crate::api::Detail;
use crate::base::error::{Error, ErrorKind};
use crate::base::ids::{CalculationIx, EffectIx, ParamIx, TagIx};
use crate::base::limits;
use crate::base::time::{self, NEVER, Nanos};
use crate::engine::Engine;
use crate::formula::Who;
use crate::query::EvalContext;
use crate::rules::{Effect, HookPoint, LetStage, Listens};
use crate::state::{
    CueSource, Instance, InstanceFlag, InstanceKey, InstanceRef, Owner, PackedAbility, RuleLocation, Slot,
};

pub(crate) type ParamValues = SmallVec<[(ParamIx, f64); 4]>;

/// What the host, an action or a hold gives an effect in place of its defaults.
#[derive(Default)]
pub(crate) struct ResolvedArgs {
    pub magnitude: Option<f64>,
    pub duration: Option<Nanos>,
    pub stacks: Option<u32>,
    /// Params that the effect does not declare are ignored.
    pub params: ParamValues,
    /// Whether the magnitude came from a formula in a hold's entry, rather than from a constant.
    pub is_fixed: bool,
    /// The calculation of an `apply` action, which the magnitude passes through.
    pub calculation: Option<(CalculationIx, RuleLocation)>,
}

/// One application with its numbers resolved. Its cells start at `context.params`.
pub(super) struct Application<'a> {
    pub slot: Slot,
    pub index: EffectIx,
    pub effect: &'a Effect,
    pub context: EvalContext,
    /// The [`InstanceFlag`] bits that say where the magnitude came from.
    pub flags: u16,
}

impl<'a> Engine<'a> {
    /// Gives the instance that was created or stacked onto. `from` has the source and the values captured from it.
    pub(crate) fn apply(
        &mut self,
        slot: Slot,
        index: EffectIx,
        values: &ResolvedArgs,
        from: &EvalContext,
    ) -> Result<Option<InstanceKey>, Error> {
        let effect = &self.rules.effects[index];
        if let Some(immunity) = self.reader().immunity(slot, effect.immunities.iter().copied()) {
            return Err(self.block(slot, index, Some(immunity), from));
        }
        self.reader().check_tags(slot, &effect.requires, &effect.blocked_by)?;
        if effect.is_bound_to_source() && !from.source.is_none() && self.state.find(from.source).is_none() {
            return Err(Error::plain(ErrorKind::Stale));
        }
        self.before_application(slot, index);
        let mut application = self.begin_application(slot, index, values, from);
        if effect.rank.is_some() {
            self.resolve_rank(&application, from)?;
        }
        self.resolve_lets(effect, LetStage::First, &application.context)?;
        let mut landing = self.plan_landing(&mut application)?;
        if !self.resolve_magnitude(&mut application, values)? {
            return Err(Error::false_if(&self.rules.names.effects[index]));
        }
        let mut duration = self.resolve_duration(&application, values)?;
        if self.has_hooks(slot, HookPoint::Effect) && application.context.stacks > 0 {
            duration = self.meet_effect_hooks(&application, duration)?;
            // A hook's actions may have ended or added the instance that this one was to land on.
            application.context.stacks = values.stacks.unwrap_or(1);
            landing = self.plan_landing(&mut application)?;
        }
        if let Some(undiminished) =
            duration.filter(|&duration| duration > 0 && !effect.diminishing.is_empty())
        {
            duration = Some(self.diminish(&application, undiminished)?);
        }
        if let Some(duration) = duration.filter(|&duration| duration > 0) {
            self.transaction.actor = from.source;
            let instance = self.land(&mut application, landing, duration)?;
            self.check_total(instance)?;
            application.context.instance = Some(instance);
            if effect.max_holders.is_some() {
                self.keep_within_max_holders(index, &application.context)?;
            }
        } else if duration.is_some() {
            self.note_empty_application(&application, from);
        } else if let Some(cue) = effect.cue {
            self.play_cue(
                slot,
                cue,
                CueSource { source: from.source, magnitude: application.context.magnitude },
            );
        }
        self.after_landing(index, &application.context, duration);
        if self.rules.effect_index.all_listens.intersects(Listens::APPLIED | Listens::RECEIVED) {
            self.raise_application(slot, &application.context);
        }
        self.run_actions(&effect.on_apply, &application.context, "on_apply")?;
        if landing.overflows {
            self.run_actions(&effect.stacking.on_overflow, &application.context, "stacking.on_overflow")?;
        }
        Ok(application.context.instance)
    }

    /// Adds a hold's instance. With `start_now`, an instance that is not dormant runs `on_apply` in this transaction.
    /// Without `start_now`, a failure stages nothing.
    pub(crate) fn hold_effect(
        &mut self,
        slot: Slot,
        index: EffectIx,
        hold: u64,
        values: &ResolvedArgs,
        from: &EvalContext,
        start_now: bool,
    ) -> Result<(), Error> {
        let effect = &self.rules.effects[index];
        if start_now {
            self.before_application(slot, index);
        }
        let mut application = self.begin_application(slot, index, values, from);
        if effect.rank.is_some() {
            self.resolve_rank(&application, from)?;
        }
        self.resolve_lets(effect, LetStage::First, &application.context)?;
        application.context.stacks =
            application.context.stacks.min(self.stack_limit(effect, &application.context)?);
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
            if self.keeps_refusals() {
                let error = Error::false_if(&self.rules.names.effects[index]);
                self.note_refused_effect(slot, "hold", index, from, &error);
            }
        } else if let Some(immunity) = self.reader().immunity(slot, effect.immunities.iter().copied()) {
            let error = self.block(slot, index, Some(immunity), from);
            self.note_refused_effect(slot, "hold", index, from, &error);
        } else if start_now && self.reader().dormancy(slot, effect).is_none() {
            self.state.instance_mut(key.at).set(InstanceFlag::Started, true);
            self.announce(key);
            self.run_actions(
                &effect.on_apply,
                &EvalContext { instance: Some(key), ..application.context },
                "on_apply",
            )?;
        } else if self.keeps_refusals()
            && let Err(error) = self.reader().check_tags(slot, &effect.requires, &effect.blocked_by)
        {
            self.note_refused_effect(slot, "hold", index, from, &error);
        }
        Ok(())
    }

    /// An application without time or without stacks is no error, but leaves no instance.
    #[cold]
    fn note_empty_application(&mut self, application: &Application<'_>, from: &EvalContext) {
        let reason =
            if application.context.stacks == 0 { "it adds no stack" } else { "its duration comes to 0" };
        let error = Error::fixed(ErrorKind::Denied, reason);
        self.note_refused_effect(application.slot, "apply", application.index, from, &error);
    }

    #[cold]
    pub(crate) fn block(
        &mut self,
        slot: Slot,
        index: EffectIx,
        immunity: Option<TagIx>,
        from: &EvalContext,
    ) -> Error {
        let rules = self.rules;
        let detail = Detail::StatusBlocked {
            effect: rules.id(index),
            status: rules.effects[index].status.map(|tag| rules.id(tag)),
            immunity: immunity.map(|tag| rules.id(tag)),
            source: self.handle(from.source),
            source_kind: from.source_kind,
        };
        self.record(slot, detail);
        self.play_cue(slot, rules.builtin.blocked_cue, CueSource { source: from.source, magnitude: 0.0 });
        match immunity {
            Some(tag) => Error::named(ErrorKind::Immune, &rules.names.tags[tag]),
            None => Error::fixed(ErrorKind::Immune, "its returns have diminished to nothing"),
        }
    }

    /// Raises `status_applied` with what the instance has now.
    #[inline(never)]
    pub(crate) fn announce(&mut self, key: InstanceKey) {
        let rules = self.rules;
        let reader = self.reader();
        let instance = *self.state.instance(key.at);
        let effect = &rules.effects[instance.effect];
        let left = time::until(instance.ends(), self.state.clock_now(key.slot, effect.clock));
        let handle = reader.instance_id(key);
        let source = reader.handle(instance.source);
        let kit = self.state.kit(key.slot);
        self.record_in_place(key.slot, || Detail::StatusApplied {
            effect: rules.id(instance.effect),
            status: effect.status.map(|tag| rules.id(tag)),
            instance: handle,
            magnitude: instance.magnitude,
            duration: time::to_duration(left),
            source,
            source_kind: instance.source_kind,
            target_kind: kit.map(|kit| rules.id(kit)),
        });
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn begin_application(
        &mut self,
        slot: Slot,
        index: EffectIx,
        values: &ResolvedArgs,
        from: &EvalContext,
    ) -> Application<'a> {
        let effect = &self.rules.effects[index];
        let start = self.command.cells.end();
        if effect.layout.len > 0 {
            self.fill_params(effect, values);
        }
        let context = EvalContext {
            source_kind: from.source_kind,
            // A provisional magnitude for the stacking limit, which is evaluated before the real one is resolved.
            magnitude: values.magnitude.or(effect.magnitude.as_constant()).unwrap_or(effect.neutral),
            stacks: values.stacks.unwrap_or(1),
            params: start,
            captured: from.captured.filter(|captured| captured.who == Who::Source),
            hit_context: from.hit_context,
            ability: from.ability,
            has_ability_tags: from.has_ability_tags,
            ..EvalContext::new(Owner::Effect(index), from.source, self.state.reference(slot))
        };
        Application { slot, index, effect, context, flags: 0 }
    }

    #[inline(never)]
    fn fill_params(&mut self, effect: &Effect, values: &ResolvedArgs) {
        let cells = &mut self.command.cells;
        let start = cells.end();
        cells.0.resize(start as usize + effect.layout.len, 0);
        for (position, &(_, default)) in effect.params.0.iter().enumerate() {
            cells.set(start, position, default.to_bits());
        }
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

    /// `expires_or_hold` is when the instance ends, or the serial of its hold.
    #[inline(never)]
    pub(super) fn create_instance(
        &mut self,
        application: &Application<'_>,
        expires_or_hold: u64,
        flags: u16,
    ) -> Result<InstanceKey, Error> {
        let &Application { slot, index, effect, ref context, .. } = application;
        if self.state.list::<InstanceRef>(slot).len() >= limits::INSTANCES {
            return Err(Error::text(
                ErrorKind::LimitReached,
                format_args!("an entity holds {} instances", limits::INSTANCES),
            ));
        }
        let serial = self.state.next_serial()?;
        // Mark the effect dirty before adding the instance, so that the saved summary is the one from before.
        let key = InstanceKey { serial, slot, at: self.state.next_instance_place() };
        self.mark_instance_dirty(index, key, context.magnitude);
        let cells = self.command.cells.slice(context.params, effect.layout.len);
        let now = self.state.clock_now(slot, effect.clock);
        let mut instance = Instance {
            serial,
            magnitude: context.magnitude,
            source: context.source,
            expires_or_hold,
            duration: expires_or_hold.saturating_sub(now),
            began: self.state.now(),
            next_pulse: now.saturating_add(effect.period_in(cells)),
            cells: 0,
            stacks: context.stacks,
            effect: index,
            flags: application.flags | flags | InstanceFlag::New as u16 | InstanceFlag::Retimed as u16,
            source_kind: context.source_kind,
            ability: PackedAbility::new(context.ability),
        };
        // A new instance shares the `active_if` verdict of the instances that it joins or replaces, so what they grant
        // has no gap. An effect's first instance stays unmet until the transaction settles.
        let is_unmet = effect.active_if.is_some()
            && (self.reader().summary(slot, index).stacks == 0 || self.reader().is_unmet(slot, effect));
        instance.set(InstanceFlag::Unmet, is_unmet);
        let added = self.state.add_instance(slot, instance, cells);
        debug_assert_eq!(added, key);
        self.state.start_listening(self.rules, slot, index);
        if effect.layout.tied_to_source {
            self.follow_source(key);
        }
        if effect.pulse_on_apply && self.transaction.dirty_entities.is_in_hook {
            self.transaction.lineages.push((serial, self.command.cause.lineage));
        }
        Ok(key)
    }
}
