//! Triggers, and the gameplay events that set them and abilities off.

use crate::api::Detail;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::TagIx;
use crate::engine::{Engine, Rank, Task};
use crate::formula::Who;
use crate::query::Happening;
use crate::rules::Listens;
use crate::rules::Occasion;
use crate::state::{InstanceFlag, InstanceKey, Slot};

/// Something that happened to an entity in the running transaction, which its triggers may answer.
#[derive(Clone, Copy)]
pub(crate) struct Raised {
    pub slot: Slot,
    pub occasion: Occasion,
    pub other: EntityRef,
    pub happening: Option<u32>,
}

impl Engine<'_> {
    /// `holder` may be nobody, or have despawned.
    #[inline(always)]
    pub(crate) fn raise(
        &mut self,
        holder: EntityRef,
        occasion: Occasion,
        other: EntityRef,
        happening: Option<u32>,
    ) {
        if self.book.rosters.all_listens.intersects(Listens::for_trigger(occasion))
            && let Some(slot) = self.state.find_local(holder)
        {
            self.transaction.raised.push(Raised { slot, occasion, other, happening });
        }
    }

    /// As [`Self::raise`], for when only a cross-affect can still bring the entity a trigger.
    #[inline(always)]
    pub(crate) fn raise_after_staging(
        &mut self,
        slot: Slot,
        occasion: Occasion,
        other: EntityRef,
        happening: u32,
    ) {
        let listens = Listens::for_trigger(occasion);
        let may_listen =
            self.state.listens(slot, listens) || self.book.rosters.cross_affect_listens.intersects(listens);
        if may_listen && !self.state.is_remote(slot) {
            self.transaction.raised.push(Raised { slot, occasion, other, happening: Some(happening) });
        }
    }

    pub(crate) fn emit(&mut self, slot: Slot, tag: TagIx, other: EntityRef, magnitude: f64) {
        let (book, holder) = (self.book, self.state.reference(slot));
        self.record(slot, Detail::Emitted { tag: book.id(tag), other: self.handle(other), magnitude });
        let tags = self.command.cells.add([tag.0.into()]);
        let happening =
            self.add_happening(Happening { magnitude, tags: (tags, 1), ..Happening::new(holder) });
        self.raise(holder, Occasion::Event(tag), other, Some(happening));
        for &ability in book.lineage(tag).flat_map(|tag| &book.tags[tag].activates) {
            // The grant may still come as this transaction settles, so the activation checks for itself.
            self.follow_up_at(slot, Rank::Trigger, (happening, u64::MAX), Task::Activate(ability));
        }
    }

    /// Turns what was raised into follow-ups, for the triggers that are in force now that all has settled.
    #[inline(never)]
    pub(crate) fn gather_triggers(&mut self) {
        let book = self.book;
        for position in 0..self.transaction.raised.len() {
            let raised @ Raised { slot, occasion, .. } = self.transaction.raised[position];
            let listens = Listens::for_trigger(occasion);
            if !self.state.listens(slot, listens) {
                continue;
            }
            let (rank, place, whatever_the_cause) = match occasion {
                Occasion::Lethal => (Rank::Lethal, position as u32, true),
                Occasion::Died | Occasion::DealtKill => (Rank::Trigger, u32::MAX, true),
                _ => (Rank::Trigger, raised.happening.unwrap_or(0), false),
            };
            let needs_chain = self.command.cause.is_triggered && !whatever_the_cause;
            for reference in self.state.among(slot, book.rosters.listeners(listens)) {
                let instance = self.state.instance(reference.at);
                let key = InstanceKey { slot, at: reference.at, serial: instance.serial };
                for (index, trigger) in book.effects[reference.effect].triggers.iter().enumerate() {
                    if instance.is(InstanceFlag::Counts)
                        && trigger.answers(book, occasion)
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
        raised: Raised,
    ) -> Result<(), Error> {
        let Some(instance) =
            self.state.live_instance(key).filter(|instance| instance.is(InstanceFlag::Counts))
        else {
            return Ok(());
        };
        let effect = &self.book.effects[instance.effect];
        let (trigger, ready) = (&effect.triggers[index], effect.layout.triggers[index]);
        let now = self.state.clock_now(key.slot, trigger.clock);
        // Once one `lethal` trigger has saved the holder, the others keep their cooldowns.
        let is_too_late = raised.occasion == Occasion::Lethal && !self.reader().is_dying(key.slot);
        if is_too_late || ready.is_some_and(|offset| self.state.cell(instance, offset) > now) {
            return Ok(());
        }
        let mut frame = self.instance_frame(key);
        frame.applier = frame.source;
        frame.source = frame.target;
        frame.other = raised.other;
        frame.event = raised.happening;
        if let Some(captured) = &mut frame.captured {
            captured.who = Who::Applier;
        }
        if let Some(scene) =
            raised.happening.and_then(|position| self.command.happenings[position as usize].scene)
        {
            frame.scene = Some(scene);
        }
        let viewed;
        let seen = if effect.live {
            viewed = self.viewed(&frame, true);
            &*viewed
        } else {
            &frame
        };
        let spot = frame.owner.key("triggers").at(index);
        if !self.passes(&trigger.condition, &trigger.chance, seen, spot)? {
            return Ok(());
        }
        if let Some((cooldown, offset)) = trigger.cooldown.as_ref().zip(ready) {
            let ready = now.saturating_add(self.seconds(cooldown, seen, spot)?);
            self.state.set_cell(key.at, offset, ready);
        }
        self.run_actions(&trigger.actions, &frame, "triggers.do")
    }
}
