//! Applying, stacking and ending effects.

use std::rc::Rc;

use super::commands::Given;
use super::formula::{Formula, at_most, greater};
use super::hooks::{Blocked, Passage};
use super::reactions::Occasion;
use super::rules::Effect;
use super::scope::{Context, Happening, filled};
use super::sheet::any_under;
use super::state::{Diminished, Instance, Nanos, Serial, nanos, seconds, seconds_of, span_of};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::{Value, values};

const DEEPEST_NESTING: usize = 32;

impl Effect {
    pub fn is_tied_to_source(&self) -> bool {
        self.ends_with_source || self.on_sources_clock
    }

    pub fn resisted(&self, magnitude: f64, resistance: f64) -> f64 {
        if resistance == 0.0 {
            magnitude
        } else {
            self.neutral + (magnitude - self.neutral) * (1.0 - resistance)
        }
    }
}

fn scaled(duration: Option<Nanos>, factor: f64) -> Option<Nanos> {
    duration.map(|it| nanos(seconds(it) * factor))
}

impl Context<'_> {
    /// The application of its effect, as hooks and triggers see it.
    fn application(&self) -> Happening {
        let Self { magnitude, scene, instance, .. } = *self;
        Happening {
            magnitude,
            scene,
            instance,
            tags: self.effect.unwrap().identity.clone(),
            ..Happening::default()
        }
    }
}

impl Formula {
    fn rolls(&self) -> bool {
        matches!(self, Self::Call(_, name, arguments) if *name == "roll" || arguments.iter().any(Self::rolls))
    }
}

impl Instance<'_> {
    pub fn stacks_with(&self, effect: &Effect, source: Option<Serial>) -> bool {
        std::ptr::eq(self.effect, effect) && (!effect.stacking.per_source || self.context.source == source)
    }

    pub fn is_stronger_than(&self, rival: &Self) -> bool {
        let strength = |it: &Self| {
            if it.effect.absorb.is_some() {
                it.shield
            } else {
                (it.context.magnitude - it.effect.neutral).abs()
            }
        };
        !at_most(strength(self), strength(rival))
    }
}

impl<'r> Model<'r> {
    /// The context of an application, before its magnitude is known. It inherits from `cause`.
    pub fn context_for(
        &self,
        effect: &'r Effect,
        target: Serial,
        given: &Given,
        cause: &Context<'r>,
    ) -> Context<'r> {
        let is_hearsay = cause.source.is_some_and(|source| self.state.find(source).is_none());
        let is_live = effect.live || effect.modifiers.iter().any(|modifier| modifier.live == Some(true));
        self.leave_open(is_hearsay && is_live, "a live effect from a despawned source");
        Context {
            source: cause.source,
            target,
            captured: (cause.captured.is_some() && !cause.in_reaction && (!cause.live || is_hearsay))
                .then(|| self.read(cause, "source")),
            live: effect.live,
            is_hearsay,
            magnitude: given.magnitude.unwrap_or(effect.neutral),
            stacks: given.stacks.unwrap_or(1),
            params: Rc::new(filled(&effect.params, &given.params)),
            effect: Some(effect),
            ability: cause.ability,
            is_later: cause.is_later,
            source_kind: cause.source_kind,
            scene: cause.scene,
            ..Context::default()
        }
    }

    pub fn block(&mut self, context: &Context<'r>, immunities: &[Name]) {
        let (effect, source) = (context.effect.unwrap(), context.source);
        let values =
            values![effect.name, effect.status, Value::one_of(immunities), source, context.source_kind];
        self.raise("status_blocked", context.target, values);
        self.raise("cue_played", context.target, values!["Cue.Status.Blocked", source, 0.0]);
    }

    /// An instance with its magnitude, which is not on anyone yet.
    pub fn draft(&mut self, mut context: Context<'r>, given: &Given) -> Outcome<Instance<'r>> {
        let (effect, id) = (context.effect.unwrap(), self.state.next_serial());
        self.pending.applied_to.push(context.target);
        let formula = effect.magnitude.as_ref().filter(|_| given.magnitude.is_none());
        let magnitude = formula.map_or(Ok(context.magnitude), |formula| self.evaluate(formula, &context))?;
        let magnitude = self.calculate(given.calculation, magnitude, &context.frozen())?;
        let magnitude = self.modified_magnitude(&self.read(&context.frozen(), "source"), effect, magnitude);
        let resistance = self.resistance(effect.resisted_by, context.target);
        context.magnitude = effect.resisted(magnitude, resistance);
        self.saw_if(resistance != 0.0, "resisted_by");
        Ok(Instance {
            id,
            effect,
            hold: None,
            began: self.state.now,
            applied: id,
            context,
            follows: formula
                .filter(|formula| effect.live && !formula.rolls() && given.calculation.is_none())
                .map(|_| resistance),
            amounts: Vec::new(),
            shield: 0.0,
            duration: None,
            left: None,
            period: None,
            next_pulse: None,
            trigger_waits: vec![0; effect.triggers.len()],
            hook_waits: vec![0; effect.hooks.len()],
            asleep: Some("new"),
            unmet: false,
            unannounced: false,
            was_asleep: None,
            is_failing: false,
        })
    }

    fn resistance(&self, attribute: Option<Name>, target: Serial) -> f64 {
        attribute.map_or(0.0, |attribute| self.before[&target].answer("value", attribute))
    }

    /// Works out what an instance keeps.
    pub fn resolve(&self, instance: &mut Instance<'r>) -> Outcome {
        let (effect, frozen) = (instance.effect, instance.context.frozen());
        instance.amounts = (0..effect.modifiers.len())
            .map(|index| self.modifier_amount(&instance.context, index))
            .collect::<Outcome<_>>()?;
        instance.shield = greater(self.optional(&effect.absorb, &frozen)?.unwrap_or(0.0), 0.0);
        let period = self.optional(&effect.period, &frozen)?.map(|written| {
            let modified = self.modified(&self.read(&frozen, "source"), "period", &effect.identity, written);
            if modified == 0.0 { written } else { modified }
        });
        // Rounded down, so that pulses which fill a duration all fit in it.
        instance.period = period.map(|period| (period * 1e9 * (1.0 + 1e-15)) as Nanos);
        instance.next_pulse = instance.period;
        let is_first = self.read(&frozen, "target").answer("stacks", effect.name) == 0.0;
        instance.unmet =
            effect.active_if.is_some() && is_first || self.holds_true(&effect.active_if, &frozen) != Ok(true);
        let captured = Some(self.read(&frozen, "source"));
        instance.context =
            Context { captured, is_later: true, instance: Some(instance.id), ..instance.context.clone() };
        Ok(())
    }

    fn modifier_amount(&self, context: &Context<'r>, index: usize) -> Outcome<f64> {
        let modifier = &context.effect.unwrap().modifiers[index];
        if let Formula::Number(f64::INFINITY) = modifier.amount {
            return Ok(f64::INFINITY);
        }
        let context = Context { live: modifier.live.unwrap_or(context.live), ..context.clone() };
        self.calculate(modifier.calculation, self.evaluate(&modifier.amount, &context)?, &context)
    }

    pub fn apply(
        &mut self,
        name: Name,
        target: Serial,
        given: &Given,
        cause: &Context<'r>,
    ) -> Outcome<Option<Serial>> {
        self.land(self.context_for(&self.rules.effects[name], target, given, cause), given)
    }

    /// Runs an application or a hook inside the action that has led to it.
    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.pending.nesting >= DEEPEST_NESTING {
            return Err("limit_reached");
        }
        self.pending.nesting += 1;
        let outcome = run(self);
        self.pending.nesting -= 1;
        outcome
    }

    fn land(&mut self, mut context: Context<'r>, given: &Given) -> Outcome<Option<Serial>> {
        let (effect, target) = (context.effect.unwrap(), context.target);
        let sheet = self.before[&target].clone();
        let immunities = sheet.immunities(&effect.identity);
        if !immunities.is_empty() {
            self.block(&context, &immunities);
            return Err("immune");
        }
        if !sheet.has_all(&effect.requires) || sheet.has_any(&effect.blocked_by) {
            return Err("requirements");
        }
        if context.is_hearsay && effect.is_tied_to_source() {
            return Err("stale");
        }
        self.count_stacks(&mut context)?;
        if !self.holds_true(&effect.condition, &context.frozen())? {
            return Err("requirements");
        }
        let mut new = self.draft(context, given)?;
        let mut context = new.context.clone();
        let duration = if effect.lasts { self.duration(&context.frozen(), given)? } else { Some(0) };
        let duration = self.meet_effect_hooks(&context, duration)?;
        // The hooks may have ended or added the instance to land on, and whatever they have applied is older.
        context.stacks = given.stacks.unwrap_or(1);
        let overflows = self.count_stacks(&mut context)?;
        new.context.stacks = context.stacks;
        new.id = self.state.next_serial();
        new.applied = new.id;
        if effect.lasts {
            let duration = self.diminish(&context, duration)?;
            self.saw_if(duration == Some(0), "duration of zero");
            if duration != Some(0) {
                (new.duration, new.left) = (duration, duration);
                let id = self.stack(new, &mut context.stacks)?;
                context.instance = Some(id);
                // A new instance may be the one that a limit evicts.
                let landed = self.state.instance(id).map(|it| (it.context.clone(), it.left));
                let (landed, left) = landed.unwrap_or((context.clone(), duration));
                self.announce(&landed, sheet.kit, left.map(|left| left.max(0)));
                self.limit_holders(effect, context.source);
            }
        } else if let Some(cue) = effect.cue {
            self.raise("cue_played", target, values![cue, context.source, context.magnitude]);
        }
        self.tell_of_application(&context);
        self.act(&effect.on_apply, &context)?;
        if overflows {
            self.saw("overflow");
            self.act(&effect.stacking.on_overflow, &context)?;
        }
        Ok(context.instance)
    }

    /// After modifiers and resistance.
    fn duration(&self, context: &Context<'r>, given: &Given) -> Outcome<Option<Nanos>> {
        let (effect, target) = (context.effect.unwrap(), context.target);

        let written = given.duration.map_or_else(|| self.span(&effect.duration, context), Ok)?.map(nanos);
        let mut modified = written;
        for (party, of) in [("source", "duration"), ("target", "duration_taken")] {
            modified = span_of(self.modified(
                &self.read(context, party),
                of,
                &effect.identity,
                seconds_of(modified),
            ));
        }
        let duration = scaled(modified, 1.0 - self.resistance(effect.duration_resisted_by, target));
        self.saw_if(duration != modified, "duration_resisted_by");
        Ok(duration)
    }

    fn meet_effect_hooks(
        &mut self,
        context: &Context<'r>,
        duration: Option<Nanos>,
    ) -> Outcome<Option<Nanos>> {
        let event = Rc::new(context.application());
        let passage = Passage { on: "effect", holder: Some(context.target), other: context.source, event };
        let mut amount = [seconds_of(duration)];
        if let Err(Blocked) = self.pass(&passage, &mut amount)? {
            self.block(context, &[]);
            return Err("immune");
        }
        Ok(span_of(amount[0]))
    }

    fn tell_of_application(&mut self, context: &Context<'r>) {
        let event = Rc::new(Happening { serial: self.state.next_serial(), ..context.application() });
        let Context { target, source, .. } = *context;
        self.occur(Occasion { on: "received", holder: target, other: source, event: event.clone() });
        if let Some(holder) = source {
            self.occur(Occasion { on: "applied", holder, other: Some(target), event });
        }
    }

    fn diminish(&mut self, context: &Context<'r>, mut duration: Option<Nanos>) -> Outcome<Option<Nanos>> {
        let (effect, target) = (context.effect.unwrap(), context.target);
        for (name, rule) in &self.rules.diminishing {
            if duration != Some(0) && any_under(&effect.identity, &rule.tags) {
                let diminished = self.state.body_mut(target).diminished.entry(name).or_default();
                let factor = rule.factors[diminished.count.min(rule.factors.len() - 1)];
                if factor == 0.0 {
                    self.saw("diminished to immunity");
                    self.block(context, &[]);
                    return Err("immune");
                }
                *diminished = Diminished { count: diminished.count + 1, resets_in: nanos(rule.reset) };
                duration = scaled(duration, factor);
                self.saw_if(factor != 1.0, "diminishing returns");
            }
        }
        Ok(duration)
    }

    pub fn announce(&mut self, context: &Context<'r>, kit: Option<Name>, duration: Option<Nanos>) {
        let effect = context.effect.unwrap();
        let (instance, source) = (Value::Handle(context.instance.unwrap()), context.source);
        let values = values![
            effect.name,
            effect.status,
            instance,
            context.magnitude,
            duration,
            source,
            context.source_kind,
            kit
        ];
        self.raise("status_applied", context.target, values);
    }

    pub fn end_instance(&mut self, id: Serial, cause: Name) {
        let instances = &mut self.state.body_mut(self.state.instance(id).unwrap().context.target).instances;
        let Instance { effect, context, began, unannounced, .. } =
            instances.remove(instances.iter().position(|it| it.id == id).unwrap());
        self.touch(context.target);
        if !unannounced {
            self.saw(cause);
            let values =
                values![effect.name, effect.status, Value::Handle(id), cause, self.state.now - began];
            self.raise("status_removed", context.target, values);
        }
    }

    /// Gives an instance another count, at which it may end.
    pub fn recount(&mut self, id: Serial, stacks: i64, cause: Name) -> Outcome {
        let mut instance = self.state.instance(id).unwrap().clone();
        if stacks <= 0 {
            self.end_instance(id, cause);
            return Ok(());
        }
        let stacks = instance.effect.within_limit(stacks as u32);
        if std::mem::replace(&mut instance.context.stacks, stacks) == stacks {
            return Ok(());
        }
        for (index, modifier) in instance.effect.modifiers.iter().enumerate() {
            if modifier.amount.names("stacks") {
                self.saw("modifier that names stacks");
                instance.amounts[index] = self.modifier_amount(&instance.context, index)?;
            }
        }
        self.touch(instance.context.target);
        *self.state.instance_mut(id) = instance;
        Ok(())
    }

    /// The instances that no hold keeps there, oldest first.
    pub fn applied_instances(&self, target: Serial, wanted: impl Fn(&Instance) -> bool) -> Vec<Instance<'r>> {
        self.state
            .body(target)
            .instances
            .iter()
            .filter(|it| it.hold.is_none() && wanted(it))
            .cloned()
            .collect()
    }

    pub fn cleanse(
        &mut self,
        target: Serial,
        tag: Name,
        count: Option<u32>,
        reaches: impl Fn(&Instance) -> bool,
    ) -> u32 {
        let mut cleansed = 0;
        while Some(cleansed) != count {
            let found =
                self.applied_instances(target, |it| any_under(&it.effect.identity, &[tag]) && reaches(it));
            let Some(newest) = found.iter().max_by_key(|instance| instance.applied) else { break };
            for instance in found.iter().filter(|instance| instance.effect.name == newest.effect.name) {
                self.end_instance(instance.id, "cleansed");
            }
            cleansed += 1;
        }
        cleansed
    }
}
