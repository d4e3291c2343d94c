//! Telling the host what has changed.

use super::predict::engine;
use super::{Mirror, Presence};
use crate::api::{Detail, RemovalCause};
use crate::base::handle::{Entity, EntityRef};
use crate::base::time::{Nanos, SECOND};
use crate::query::Reader;
use crate::world::World;
use crate::world::replica::Malformed;
use crate::world::replica::played::Verdict;
use crate::world::replica::shown::{EventDiff, Shown};

/// A one-off cue that is older than this when it arrives, as after an outage, is not played.
const STALE_CUE: Nanos = SECOND;

impl Mirror {
    /// Raises the server's events. Call this after applying frames and before predicting, since an event that the
    /// server has sent needs no prediction.
    pub fn raise_heard(&mut self, now: Nanos) {
        self.heard.sort_by_key(|&(time, ..)| time);
        for (time, entity, detail) in std::mem::take(&mut self.heard) {
            match (&detail, self.played.confirm(entity, &detail)) {
                // `present` reports the end of an instance by comparing states, and needs only the cause.
                (&Detail::StatusRemoved { instance, cause, .. }, _) => {
                    let copy = self.copies.get_mut(&entity.index).filter(|copy| copy.entity == entity);
                    if let Some(copy) = copy {
                        copy.causes.push((instance.serial, cause));
                    }
                }
                (Detail::CuePlayed { .. }, _) if now.saturating_sub(time) > STALE_CUE => {}
                (Detail::StatusApplied { .. }, Verdict::OtherOutcome) => {
                    self.corrections.push((time, entity, detail));
                }
                (Detail::AbilityEnded { .. }, Verdict::OtherOutcome)
                | (Detail::VitalChanged { .. }, _)
                | (_, Verdict::NotPredicted) => self.raise(time, entity, detail),
                _ => {}
            }
        }
    }

    /// Skips a `status_applied` of an instance that the host does not know yet, since [`Self::present`] reports new
    /// instances.
    fn raise(&mut self, time: Nanos, entity: EntityRef, mut detail: Detail) {
        let holder = Entity::new(entity, self.world_id);
        if let Detail::StatusApplied { instance, target_kind, .. } = &mut detail {
            let copy = self.copies.get(&entity.index).filter(|copy| copy.entity == entity);
            let Some(handle) = copy.and_then(|copy| copy.shown.as_ref()?.handle_of(*instance)) else {
                return;
            };
            *instance = handle;
            *target_kind = self.world.kit(holder).ok().flatten();
        }
        self.world.events.push(time, holder, detail);
    }

    /// Brings the entities that the client does not own to the world's time, and raises an event for each change
    /// since the last call.
    pub fn present(&mut self, mut presence: impl FnMut(Presence)) -> Result<(), Malformed> {
        let now = self.world.state.now();
        let has_gone_back = now < std::mem::replace(&mut self.presented, now);
        for (entity, shown) in std::mem::take(&mut self.departed) {
            report(&mut self.world, entity, &[], Some(&shown), None);
            presence(Presence::Vanished(Entity::new(entity, self.world_id)));
        }
        for copy in self.copies.values_mut() {
            if !copy.is_owned() && (copy.expires <= now || has_gone_back) {
                copy.expires = engine(&mut self.world, &mut self.predicted).place(
                    copy.entity,
                    &copy.sheet,
                    copy.audience,
                )?;
                copy.has_news = true;
            }
            if let Some(slot) =
                self.world.state.find(copy.entity).filter(|_| std::mem::take(&mut copy.has_news))
            {
                let mut shown = Shown::of(self.world.reader(), slot, copy.audience);
                report(&mut self.world, copy.entity, &copy.causes, copy.shown.as_ref(), Some(&mut shown));
                if copy.shown.replace(shown).is_none() {
                    presence(Presence::Appeared(Entity::new(copy.entity, self.world_id)));
                }
                copy.causes.clear();
            }
        }
        for (time, entity, detail) in std::mem::take(&mut self.corrections) {
            self.raise(time, entity, detail);
        }
        Ok(())
    }
}

fn report(
    world: &mut World,
    entity: EntityRef,
    causes: &[(u32, RemovalCause)],
    old: Option<&Shown>,
    mut new: Option<&mut Shown>,
) {
    let World { rules, host, state, events, .. } = world;
    let reader = Reader::new(rules.compiled(), host, state);
    let handle = Entity::new(entity, host.world_id);
    let mut diff =
        EventDiff { reader, entity, causes, report: |detail| events.push(state.now(), handle, detail) };
    match (old, &mut new) {
        (old, Some(new)) => new.report(old, &mut diff),
        (Some(old), None) => old.report_removal(&mut diff),
        (None, None) => {}
    }
    if let Some(aliases) = &mut host.replica {
        for (serial, _) in old.into_iter().flat_map(Shown::aliases) {
            aliases.remove(&serial);
        }
        aliases.extend(new.iter().flat_map(|new| new.aliases()));
    }
}
