//! Triggers, and the gameplay events that set them and abilities off.

use crate::api::Detail;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::TagIx;
use crate::engine::ability::RuleUse;
use crate::engine::{Engine, Rank, Task};
use crate::formula::Who;
use crate::query::EventPayload;
use crate::rules::{Listens, TriggerKind};
use crate::state::{InstanceFlag, InstanceKey, Slot};

/// Something that happened to an entity in the running transaction, which its triggers may answer.
#[derive(Clone, Copy)]
pub(crate) struct PendingTrigger {
    pub slot: Slot,
    pub trigger_kind: TriggerKind,
    pub other: EntityRef,
    pub payload: Option<u32>,
}

impl Engine<'_> {
    /// `holder` may be nobody, or have despawned.
    #[inline(always)]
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
            self.transaction.raised.push(PendingTrigger { slot, trigger_kind, other, payload });
        }
    }

    /// As [`Self::raise`], but skips an entity that is not listening: after staging, only a cross-affect can add a
    /// trigger.
    #[inline(always)]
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
            self.transaction.raised.push(PendingTrigger {
                slot,
                trigger_kind,
                other,
                payload: Some(payload),
            });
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
            let raised @ PendingTrigger { slot, trigger_kind, .. } = self.transaction.raised[position];
            let listens = Listens::for_trigger(trigger_kind);
            if !self.state.listens(slot, listens) {
                continue;
            }
            let (rank, place, whatever_the_cause) = match trigger_kind {
                TriggerKind::Lethal => (Rank::Lethal, position as u32, true),
                TriggerKind::Died | TriggerKind::DealtKill => (Rank::Trigger, u32::MAX, true),
                _ => (Rank::Trigger, raised.payload.unwrap_or(0), false),
            };
            let needs_chain = self.command.cause.is_triggered && !whatever_the_cause;
            for reference in self.state.among(slot, rules.effect_index.listeners(listens)) {
                let instance = self.state.instance(reference.at);
                let key = InstanceKey { slot, at: reference.at, serial: instance.serial };
                for (index, trigger) in rules.effects[reference.effect].triggers.iter().enumerate() {
                    if instance.is(InstanceFlag::Counts)
                        && trigger.answers(rules, trigger_kind)
                        && (trigger.chain || !needs_chain)
                    {
                        let task = Task::Trigger { instance: key, index, raised };
                        self.transaction.follow_up(self.command.cause, slot, rank, (place, key.serial), task);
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
        raised: PendingTrigger,
    ) -> Result<(), Error> {
        let Some(instance) =
            self.state.live_instance(key).filter(|instance| instance.is(InstanceFlag::Counts))
        else {
            return Ok(());
        };
        let effect = &self.rules.effects[instance.effect];
        let trigger = &effect.triggers[index];
        let ready = effect.layout.triggers[index];
        let now = self.state.clock_now(key.slot, trigger.clock);
        // Once one `lethal` trigger has saved the holder, the others keep their cooldowns.
        let is_too_late = raised.trigger_kind == TriggerKind::Lethal && !self.reader().is_dying(key.slot);
        if is_too_late || ready.is_some_and(|offset| self.state.cell(instance, offset) > now) {
            return Ok(());
        }
        let mut context = self.instance_context(key);
        context.applier = context.source;
        context.source = context.target;
        context.other = raised.other;
        context.event = raised.payload;
        if let Some(captured) = &mut context.captured {
            captured.who = Who::Applier;
        }
        if let Some(hit_context) =
            raised.payload.and_then(|position| self.command.payloads[position as usize].hit_context)
        {
            context.hit_context = Some(hit_context);
        }
        let viewed;
        let seen = if effect.live {
            viewed = self.viewed(&context, true);
            &*viewed
        } else {
            &context
        };
        let location = context.owner.key("triggers").at(index);
        if !self.passes(&trigger.condition, &trigger.chance, seen, &location)? {
            return Ok(());
        }
        if let Some((cooldown, offset)) = trigger.cooldown.as_ref().zip(ready) {
            let ready = now.saturating_add(self.seconds(cooldown, seen, &location)?);
            self.state.set_cell(key.at, offset, ready);
        }
        self.run_actions(&trigger.actions, &context, "triggers.do")
    }
}
