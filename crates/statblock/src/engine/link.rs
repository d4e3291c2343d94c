//! Instances as links between a source and a holder: acting along them, counting and limiting them, and sharing kills.

use smallvec::SmallVec;

use super::{Engine, PendingTrigger};
use crate::api::RemovalCause;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::EffectIx;
use crate::base::{number, sort};
use crate::query::EvalContext;
use crate::rules::{Listens, Party, TriggerKind};
use crate::state::{InstanceFlag, InstanceKey, Slot};

impl Engine<'_> {
    /// The party may be nobody, or have despawned.
    fn party(&self, party: Party, context: &EvalContext) -> EntityRef {
        match party {
            Party::Nobody => EntityRef::NONE,
            Party::Named(who) => context.party(who),
            Party::SourceOf(matcher) => self.reader().source_of(context.source, matcher),
        }
    }

    /// The context in which `from` does what an action says. The actor's snapshot says nothing of that party.
    #[cold]
    pub(super) fn in_name_of(&self, from: Party, context: &EvalContext) -> EvalContext {
        let source = Some(self.party(from, context)).filter(|&party| self.state.find(party).is_some());
        EvalContext { source: source.unwrap_or(EntityRef::NONE), captured: None, ..*context }
    }

    /// Which instances an action's `by` lets through.
    pub(super) fn sources_for(&self, by: Option<Party>, context: &EvalContext) -> Sources {
        match by.map(|by| (by, self.party(by, context))) {
            None => Sources::Any,
            Some((Party::Nobody, _)) => Sources::Only(EntityRef::NONE),
            Some((_, party)) if party.is_none() => Sources::None,
            Some((_, party)) => Sources::Only(party),
        }
    }

    /// Tells the source that what its `holders` counts may have changed.
    pub(crate) fn recount_holders(&mut self, source: EntityRef, effect: EffectIx) {
        let rules = self.rules;
        if let Some(source) = self.state.find_local(source) {
            let dirty_index = self.mark_dirty(source);
            self.transaction.dirty_entities[dirty_index]
                .invalidate(rules, &rules.effects[effect].holder_dependents);
        }
    }

    /// The sources whose values follow whether this entity is alive, each with the effect that links the two.
    pub(crate) fn counting_sources(&self, slot: Slot) -> SmallVec<[(EntityRef, EffectIx); 8]> {
        let references = self.state.among(slot, self.rules.effect_index.listeners(Listens::HOLDER_COUNTED));
        references.map(|reference| (self.state.instance(reference.at).source, reference.effect)).collect()
    }

    /// Ends the source's instances of the effect on the entities where it applied them longest ago.
    #[cold]
    pub(crate) fn keep_within_max_holders(
        &mut self,
        index: EffectIx,
        context: &EvalContext,
    ) -> Result<(), Error> {
        let effect = &self.rules.effects[index];
        let most = self.optional(&effect.max_holders, context, &context.owner.key("max_holders"))?;
        let Some((most, source)) = most.zip(self.state.find(context.source)) else { return Ok(()) };
        let is_counted = |instance: &crate::state::Instance| {
            instance.effect == index && instance.source == context.source && instance.hold().is_none()
        };
        let own = self.state.instances_of(source, index).map(|(key, _)| key);
        let keys = self.state.list::<InstanceKey>(source).iter().copied().chain(own);
        let applications = keys.filter_map(|key| {
            let instance = self.state.live_instance(key).filter(|instance| is_counted(instance))?;
            Some((key.slot, self.state.last_applied(effect, instance)))
        });
        let mut latest: SmallVec<[(Slot, u64); 16]> = applications.collect();
        sort::by(&mut latest, |a, b| b.cmp(a));
        latest.dedup_by_key(|&mut (slot, _)| slot);
        sort::by_key(&mut latest, |&(_, applied)| applied);
        latest.truncate(latest.len().saturating_sub(number::count(most).max(1) as usize));
        for (slot, _) in latest {
            self.end_where(slot, index, RemovalCause::Replaced, is_counted);
        }
        Ok(())
    }

    /// Raises `dealt_kill` on each owner up the chain of `shares_kills`, once, the nearest first.
    #[cold]
    pub(crate) fn share_kill(&mut self, killer: EntityRef, victim: EntityRef, payload: Option<u32>) {
        let sharing = self.rules.effect_index.listeners(Listens::SHARES_KILLS);
        let mut credited: SmallVec<[(Slot, u32); 8]> =
            self.state.find(killer).map(|slot| (slot, 0)).into_iter().collect();
        let mut next = 0;
        while let Some(&(slot, distance)) = credited.get(next) {
            next += 1;
            let links = self.state.among(slot, sharing).map(|reference| self.state.instance(reference.at));
            for owner in links
                .filter(|link| link.is(InstanceFlag::Counts))
                .filter_map(|link| self.state.find_local(link.source))
            {
                if credited.len() <= crate::base::limits::KILL_SHARERS
                    && credited.iter().all(|&(known, _)| known != owner)
                {
                    credited.push((owner, distance + 1));
                    let trigger = self.pending_trigger(owner, TriggerKind::DealtKill, victim, payload);
                    self.transaction.raised.push(PendingTrigger { distance: distance + 1, ..trigger });
                }
            }
        }
    }
}

/// A choice of instances by who applied them.
#[derive(Clone, Copy)]
pub(crate) enum Sources {
    Any,
    /// [`EntityRef::NONE`] stands for the instances without a source.
    Only(EntityRef),
    None,
}

impl Sources {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn include(self, source: EntityRef) -> bool {
        match self {
            Self::Any => true,
            Self::Only(only) => only == source,
            Self::None => false,
        }
    }
}
