//! Triggers, and the gameplay events that set them and abilities off.

use crate::api::Detail;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::TagIx;
use crate::engine::ability::RuleUse;
use crate::engine::{Cause, Engine, Rank, Task};
use crate::formula::Who;
use crate::query::{EvalContext, EventPayload};
use crate::rules::{Chain, Effect, Listens, Trigger, TriggerKind};
use crate::state::{Instance, InstanceFlag, InstanceKey, RuleLocation, Slot};

/// Where the triggers of a death stand among those of hits and events, which go by the position of the payload.
const AFTER_ALL_HITS: u32 = 1 << 31;

/// Something that happened to an entity in the running transaction, which its triggers may answer.
#[derive(Clone, Copy)]
pub(crate) struct PendingTrigger {
    pub slot: Slot,
    pub trigger_kind: TriggerKind,
    pub other: EntityRef,
    pub payload: Option<u32>,
    /// For `dealt_kill`: how many links of `shares_kills` lie between the killer and the entity.
    pub distance: u32,
    /// For `applied` and `received`: the serial of the instance, which does not answer its own application. Else 0.
    pub applied: u64,
    /// The hooks and triggers that led to it, as in [`Cause`].
    pub lineage: u32,
}

/// A hook or a trigger of one instance that has led to something.
#[derive(Clone, Copy)]
pub(crate) struct Lineage {
    serial: u64,
    /// The position in the effect's `triggers`.
    index: usize,
    /// What led to it in turn, as in [`Cause`].
    earlier: u32,
}

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn pending_trigger(
        &self,
        slot: Slot,
        trigger_kind: TriggerKind,
        other: EntityRef,
        payload: Option<u32>,
    ) -> PendingTrigger {
        let lineage = self.command.cause.lineage;
        PendingTrigger { slot, trigger_kind, other, payload, distance: 0, applied: 0, lineage }
    }

    /// `holder` may be nobody, or have despawned.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn raise(
        &mut self,
        holder: EntityRef,
        trigger_kind: TriggerKind,
        other: EntityRef,
        payload: Option<u32>,
    ) {
        if trigger_kind == TriggerKind::Died {
            self.tell_watchers_of_death(holder);
        }
        if self.rules.effect_index.all_listens.intersects(Listens::for_trigger(trigger_kind))
            && let Some(slot) = self.state.find_local(holder)
        {
            let raised = self.pending_trigger(slot, trigger_kind, other, payload);
            self.transaction.raised.push(raised);
        }
    }

    /// As [`Self::raise`], but skips an entity that is not listening: after staging, only a cross-affect can add a
    /// trigger.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn raise_after_staging(
        &mut self,
        slot: Slot,
        trigger_kind: TriggerKind,
        other: EntityRef,
        payload: u32,
    ) {
        let listens = Listens::for_trigger(trigger_kind);
        let may_listen = self.state.listens(slot, listens)
            || self.rules.effect_index.cross_affect_listens.intersects(listens);
        if may_listen && !self.state.is_remote(slot) {
            let raised = self.pending_trigger(slot, trigger_kind, other, Some(payload));
            self.transaction.raised.push(raised);
        }
    }

    pub(crate) fn emit(&mut self, slot: Slot, tag: TagIx, other: EntityRef, magnitude: f64) {
        let rules = self.rules;
        let holder = self.state.reference(slot);
        self.record(slot, Detail::Emitted { tag: rules.id(tag), other: self.handle(other), magnitude });
        let tags = self.command.cells.add([tag.0.into()]);
        let payload =
            self.add_payload(EventPayload { magnitude, tags: (tags, 1), ..EventPayload::new(holder) });
        self.raise(holder, TriggerKind::Event(tag), other, Some(payload));
        for &ability in rules.lineage(tag).flat_map(|tag| &rules.tags[tag].activates) {
            // The ability may yet be granted as this transaction settles, so the follow-up checks the grant.
            let task = Task::Activate(RuleUse::on_event(ability));
            self.follow_up_at(slot, Rank::Trigger, (payload, u64::MAX), task);
        }
    }

    /// Turns pending triggers into follow-ups, for the instances that count once everything has settled.
    #[inline(never)]
    pub(crate) fn gather_triggers(&mut self) {
        let rules = self.rules;
        for position in 0..self.transaction.raised.len() {
            let raised @ PendingTrigger { slot, trigger_kind, lineage, .. } =
                self.transaction.raised[position];
            let listens = Listens::for_trigger(trigger_kind);
            if !self.state.listens(slot, listens) {
                continue;
            }
            let (rank, place, whatever_the_cause) = match trigger_kind {
                TriggerKind::Lethal => (Rank::Lethal, 0, true),
                TriggerKind::Died | TriggerKind::DealtKill => {
                    (Rank::Trigger, AFTER_ALL_HITS + raised.distance, true)
                }
                _ => (Rank::Trigger, raised.payload.unwrap_or(0), false),
            };
            let needs_chain = self.command.cause.is_triggered && !whatever_the_cause;
            let payload = raised.payload.map(|position| &self.command.payloads[position as usize]);
            let has_tag =
                |&tag| payload.is_some_and(|payload| payload.has(rules, &self.command.cells.0, tag));
            for reference in self.state.among(slot, rules.effect_index.listeners(listens)) {
                let instance = self.state.instance(reference.at);
                let key = InstanceKey { slot, at: reference.at, serial: instance.serial };
                for (index, trigger) in rules.effects[reference.effect].triggers.iter().enumerate() {
                    if instance.is(InstanceFlag::Counts)
                        && trigger.answers(rules, trigger_kind)
                        && key.serial != raised.applied
                        && match trigger.chain {
                            Chain::Never => !needs_chain,
                            Chain::Once => !self.has_led_to(lineage, key, index),
                            Chain::Always => true,
                        }
                        && trigger.tags.iter().all(has_tag)
                    {
                        let task = Task::Trigger {
                            instance: key,
                            index,
                            other: raised.other,
                            payload: raised.payload,
                            is_lethal: rank == Rank::Lethal,
                        };
                        self.transaction.follow_up(
                            Cause { lineage, ..self.command.cause },
                            slot,
                            rank,
                            (place, key.serial),
                            task,
                        );
                    }
                }
            }
        }
        self.transaction.raised.clear();
    }

    #[inline(never)]
    pub(crate) fn run_trigger(
        &mut self,
        key: InstanceKey,
        index: usize,
        other: EntityRef,
        payload: Option<u32>,
        is_lethal: bool,
    ) -> Result<(), Error> {
        // Once one `lethal` trigger has saved the holder, the others keep their cooldowns.
        let is_too_late = is_lethal && !self.reader().is_dying(key.slot);
        let Some(instance) = self.ready_to_react(key, index).filter(|_| !is_too_late) else { return Ok(()) };
        let effect = &self.rules.effects[instance.effect];
        let trigger = &effect.triggers[index];
        let mut context = self.reaction_context(key, other, payload);
        context.locals = self.command.cells.end();
        let seen = self.viewed(&context, effect.live);
        let location = context.owner.key("triggers").at(index);
        if !self.is_reacting(trigger, &seen, &location)? {
            return Ok(());
        }
        self.start_reaction_cooldown(key, effect, index, &seen, &location)?;
        if trigger.chain == Chain::Once {
            self.join_lineage(key, index);
        }
        self.run_actions(&trigger.actions, &context, "triggers.do")
    }

    /// The instance, if it is in force and this trigger or hook of it is not cooling down.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn ready_to_react(&self, key: InstanceKey, index: usize) -> Option<Instance> {
        let instance = self.state.live_instance(key).filter(|instance| instance.is(InstanceFlag::Counts))?;
        let effect = &self.rules.effects[instance.effect];
        let is_cooling = effect.layout.triggers[index].is_some_and(|offset| {
            self.state.cell(instance, offset) > self.state.clock_now(key.slot, effect.triggers[index].clock)
        });
        (!is_cooling).then_some(*instance)
    }

    /// The context of a trigger or a hook, in which `source` is the holder.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn reaction_context(
        &mut self,
        key: InstanceKey,
        other: EntityRef,
        payload: Option<u32>,
    ) -> EvalContext {
        let mut context = self.instance_context(key);
        context.applier = context.source;
        context.source = context.target;
        context.other = other;
        context.event = payload;
        if let Some(captured) = &mut context.captured {
            captured.who = Who::Applier;
        }
        let of_event = payload.and_then(|position| self.command.payloads[position as usize].hit_context);
        context.hit_context = of_event.or(context.hit_context);
        context
    }

    /// Works out the named values, and then `if` and `chance`. The context's locals must be the last of the cells.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn is_reacting(
        &mut self,
        trigger: &Trigger,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<bool, Error> {
        for named in &trigger.lets {
            let value = self.number(&named.formula, context, location)?;
            self.command.cells.0.push(value.to_bits());
        }
        self.passes(&trigger.condition, &trigger.chance, context, location)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn start_reaction_cooldown(
        &mut self,
        key: InstanceKey,
        effect: &Effect,
        index: usize,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<(), Error> {
        let trigger = &effect.triggers[index];
        if let Some((cooldown, offset)) = trigger.cooldown.as_ref().zip(effect.layout.triggers[index]) {
            let ready = self
                .state
                .clock_now(key.slot, trigger.clock)
                .saturating_add(self.seconds(cooldown, context, location)?);
            self.state.set_cell(key.at, offset, ready);
            self.state.note_change(key.slot);
        }
        Ok(())
    }

    /// Notes that all that follows comes of this trigger or hook.
    pub(crate) fn join_lineage(&mut self, key: InstanceKey, index: usize) {
        self.command.lineage.push(Lineage { serial: key.serial, index, earlier: self.command.cause.lineage });
        self.command.cause.lineage = self.command.lineage.len() as u32;
    }

    pub(crate) fn has_led_to(&self, lineage: u32, key: InstanceKey, index: usize) -> bool {
        let entry = |lineage: u32| self.command.lineage.get(lineage.checked_sub(1)? as usize);
        let mut chain = std::iter::successors(entry(lineage), |known| entry(known.earlier));
        chain.any(|known| known.serial == key.serial && known.index == index)
    }

    /// Raises `received` on the holder and then `applied` on the source, as a hit raises `damaged` first.
    #[inline(never)]
    pub(super) fn raise_application(&mut self, slot: Slot, context: &EvalContext) {
        let payload = Some(self.effect_payload(context));
        let applied = context.instance.map_or(0, |key| key.serial);
        let source = self.state.find_local(context.source);
        let of_source =
            source.map(|source| self.pending_trigger(source, TriggerKind::Applied, context.target, payload));
        let of_holder = self.pending_trigger(slot, TriggerKind::Received, context.source, payload);
        self.transaction.raised.extend(
            [of_holder].into_iter().chain(of_source).map(|raised| PendingTrigger { applied, ..raised }),
        );
    }

    /// An application as `event` shows it.
    pub(super) fn effect_payload(&mut self, context: &EvalContext) -> u32 {
        let payload = EventPayload::new(context.target);
        self.add_payload(EventPayload {
            effect: context.owner.effect(),
            magnitude: context.magnitude,
            hit_context: context.hit_context,
            ..payload
        })
    }
}
