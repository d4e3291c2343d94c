//! Finding out which predictions were wrong.

use super::Mirror;
use crate::api::Detail;
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::AbilityId;
use crate::base::time::{Nanos, SECOND};
use crate::persist::replica::wire_event::Unrecorded;
use crate::world::replica::played::Topic;

/// The longest span by which an outdated prediction is advanced to find its expected cooldowns.
const LOOK_AHEAD: Nanos = SECOND;

/// Predicted cooldowns, each with the time on its own clock until all charges are back.
#[derive(Debug, Default)]
pub struct Cooldowns(Vec<(EntityRef, AbilityId, Nanos)>);

/// Where a function takes `settled`, the server has sent all events up to that time and answered all requests.
impl Mirror {
    /// The server has run a request.
    pub fn accept(&mut self, request: u64) {
        self.played.accept(request);
    }

    /// Cancels the abilities that a refused request was predicted to start. The next [`Self::rewind`] undoes the
    /// request's other changes.
    pub fn refuse(&mut self, request: u64) {
        self.played.refuse(request);
        self.cancel_undone();
    }

    /// Drops the predictions that are due. A frame that restarts has no events to check predictions against.
    pub fn forget_predictions(&mut self, settled: Nanos) {
        self.played.forget(settled, |_| true);
    }

    /// Drops the due predictions of events that the server does not record. Call this before a replay, which would
    /// match those predictions with later events.
    pub fn forget_unrecorded(&mut self, settled: Nanos, unrecorded: Unrecorded) {
        self.played.forget(settled, |kind| unrecorded.contains(kind));
    }

    /// What the predicted cooldowns would be at `now` without the latest frames. A cooldown has no events, so it is
    /// checked as state. A [`Self::rewind`] must follow.
    pub fn expected_cooldowns(&mut self, now: Nanos) -> Cooldowns {
        let is_near = now.checked_sub(self.world.state.now()).is_some_and(|span| span <= LOOK_AHEAD);
        if self.predicted_cooldowns.is_empty() || !is_near {
            return Cooldowns::default();
        }
        self.engine().advance(now, crate::engine::Overrun::Stop);
        self.predicted.truncate(0);
        let expect = |&(entity, ability)| Some((entity, ability, self.recharge_time(entity, ability)?));
        Cooldowns(self.predicted_cooldowns.iter().filter_map(expect).collect())
    }

    /// Call it after a replay. `report` is given each prediction that has turned out wrong.
    pub fn judge(&mut self, settled: Nanos, expected: Cooldowns, mut report: impl FnMut(Entity, Topic)) {
        self.played.reject_overdue(settled);
        self.cancel_undone();
        for (entity, ability, time) in expected.0 {
            if self.recharge_time(entity, ability).is_some_and(|real| real != time) {
                self.predicted_cooldowns.remove(&(entity, ability));
                self.played.wrong.push((entity, Topic::Cooldown(ability)));
            }
        }
        self.predicted_cooldowns.retain(|&(entity, ability)| self.played.awaits(entity, ability));
        for (entity, topic) in self.played.wrong.drain(..) {
            report(Entity::new(entity, self.world_id), topic);
        }
    }

    /// `None` if the world lacks the entity or the ability.
    fn recharge_time(&self, entity: EntityRef, ability: AbilityId) -> Option<Nanos> {
        let rules = self.rules.compiled();
        let state = &self.world.state;
        let slot = state.find_local(entity)?;
        let key = rules.abilities[rules.index(ability)?].cooldown_key;
        let Some(cooldown) = state.cooldown(slot, key) else { return Some(0) };
        let next_charge = cooldown.left(state.clock_now(slot, cooldown.clock));
        let later_charges = cooldown.length.saturating_mul(cooldown.missing.saturating_sub(1).into());
        Some(next_charge.saturating_add(later_charges))
    }

    fn cancel_undone(&mut self) {
        let rules = self.rules.compiled();
        let now = self.world.state.now();
        for (entity, ability) in self.played.undone.drain(..) {
            if rules.index(ability).is_some_and(|index| rules.abilities[index].active.is_some()) {
                let detail = Detail::AbilityEnded { ability, cancelled: true };
                self.world.events.push(now, Entity::new(entity, self.world_id), detail);
            }
        }
    }
}
