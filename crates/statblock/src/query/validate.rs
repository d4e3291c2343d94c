//! Checking all derived state against the records that it follows from. Tests run this after every transaction.
//!
//! It allocates nothing, so the tests that count allocations can have it on too.

use super::Reader;
use crate::base::ids::TagIx;
use crate::base::time::NEVER;
use crate::rules::{CounterKey, CounterKind, Listens};
use crate::state::{
    Cooldown, Counter, Flags, Held, InstanceFlag, InstanceKey, InstanceRef, Pool, PoolFlag, Slot, SparseKey,
    SparseRecord, State, Timer,
};

/// An entity with more records, or a world with more timers, is only partly checked: tests of limits and of growth
/// would take too long.
const MOST_RECORDS: usize = 100;
const MOST_TIMERS: usize = 300;

impl Reader<'_> {
    /// # Panics
    /// If anything that the entity stores to spare a search or a sum is wrong.
    pub(crate) fn validate(self, slot: Slot) {
        let state = self.state;
        let size = state.list::<InstanceRef>(slot).len()
            + state.list::<Counter>(slot).len()
            + state.list::<Held>(slot).len();
        if size > MOST_RECORDS {
            return;
        }
        self.validate_flags(slot);
        self.validate_order(slot);
        // A client is not shown all that its values follow from.
        if !self.host.is_replica() {
            self.validate_counters(slot);
            self.validate_attributes(slot);
            self.validate_pools(slot);
            self.validate_instances(slot);
        }
    }

    fn validate_flags(self, slot: Slot) {
        let derived = self.state.derived_flags(self.rules, slot);
        let may_linger = Flags::CUSTOM_MODIFIERS.difference(derived);
        assert_eq!(self.state.flags(slot).intersection(State::DERIVED_FLAGS).difference(may_linger), derived);
        let listens = self.state.derived_listens(self.rules, slot);
        assert!(
            Listens::all().iter().all(|bit| self.state.listens(slot, bit) == listens.contains(bit)),
            "{listens:?}"
        );
        assert!(self.state.flag(slot, Flags::LEASED) || self.state.leases(slot).next().is_none());
    }

    fn validate_order(self, slot: Slot) {
        let state = self.state;
        let instances = state.list::<InstanceRef>(slot);
        assert!(instances.is_sorted_by_key(|known| (known.effect, state.instance(known.at).serial)));
        assert!(state.list::<Counter>(slot).is_sorted_by(|a, b| a.counter < b.counter));
        assert!(state.list::<SparseRecord>(slot).is_sorted_by(|a, b| a.key() < b.key()));
        assert!(state.list::<Cooldown>(slot).is_sorted_by(|a, b| a.key < b.key));
        assert!(state.list::<Pool>(slot).is_sorted_by(|a, b| a.vital < b.vital));
        for reference in instances {
            let instance = state.instance(reference.at);
            assert!(
                instance.serial != 0
                    && (reference.effect, reference.hint) == (instance.effect, instance.serial as u16)
            );
        }
    }

    /// Visits each counter key once per cause that gives it to the entity, apart from loose tags.
    fn visit_counter_causes(self, slot: Slot, visit: &mut dyn FnMut(CounterKey)) {
        let rules = self.rules;
        let state = self.state;
        for reference in state.list::<InstanceRef>(slot) {
            if state.instance(reference.at).is(InstanceFlag::Counts) {
                rules.effects[reference.effect].layout.counters.iter().copied().for_each(&mut *visit);
            }
        }
        for held in state.list::<Held>(slot) {
            held.kind.contents(rules).into_iter().flat_map(|hold| hold.counters()).for_each(&mut *visit);
            state.items(held.parts).iter().filter_map(|part| part.counter()).for_each(&mut *visit);
        }
        for running in state.running_abilities(slot) {
            rules.abilities[running.ability].counters().for_each(&mut *visit);
        }
        for pool in state.pools(slot) {
            let vital = &rules.vitals[pool.vital];
            let bands = vital.bands.iter().enumerate().filter(|(index, _)| pool.bands >> index & 1 == 1);
            let tags = bands
                .map(|(_, band)| band.tag)
                .chain(vital.depleted_tag.filter(|_| pool.is(PoolFlag::Tagged)));
            tags.flat_map(|tag| vital.counters(tag)).for_each(&mut *visit);
        }
        if state.is_dead(slot) {
            visit(CounterKey::tag(rules.builtin.dead));
        }
    }

    fn validate_counters(self, slot: Slot) {
        self.visit_counter_causes(slot, &mut |counter| {
            assert!(self.state.count(slot, counter) > 0, "{counter:?} is missing")
        });
        for held in
            self.state.list::<Counter>(slot).iter().filter(|held| !held.counter.is(CounterKind::Loose))
        {
            let loose = CounterKey::of_tag(CounterKind::Loose, TagIx(held.counter.index()));
            let mut causes =
                if held.counter.is(CounterKind::Tag) { u64::from(self.state.count(slot, loose)) } else { 0 };
            self.visit_counter_causes(slot, &mut |counter| causes += u64::from(counter == held.counter));
            // Only a forged save comes near the top of a count, where it saturates.
            assert!(u64::from(held.count) == causes || causes > 1 << 31, "{held:?} has {causes} causes");
        }
    }

    fn validate_attributes(self, slot: Slot) {
        for attribute in self.rules.attributes.indices().take(MOST_RECORDS) {
            // An attribute whose formula fails keeps its last value, which cannot be checked.
            if let Ok(value) = self.aggregate(slot, attribute, &mut ()) {
                assert_eq!(
                    self.attribute(slot, attribute),
                    value,
                    "{}",
                    self.rules.names.attributes[attribute]
                );
            }
        }
    }

    fn validate_pools(self, slot: Slot) {
        let now = self.state.own_now(slot);
        for pool in self.state.pools(slot) {
            let vital = &self.rules.vitals[pool.vital];
            let mut fresh = pool;
            fresh.update_motion(vital, self.state.is_dead(slot));
            assert_eq!(pool.flags, fresh.flags, "{pool:?}");
            // The timer of a pool that is due at this instant may still be waiting, and the pool's bands with it.
            if pool.wake > now {
                let standing = pool.standing(vital, now);
                assert_eq!(
                    (pool.bands, pool.is(PoolFlag::Tagged)),
                    (standing.bands, standing.is_depleted),
                    "{pool:?}"
                );
                assert!(pool.wake <= standing.changes, "{pool:?} wakes too late");
                self.validate_timer(self.pool_timer(slot, pool.vital));
            }
            assert!(self.state.flag(slot, Flags::UNSETTLED) || !self.is_out_of_line(slot, &pool), "{pool:?}");
        }
    }

    fn validate_instances(self, slot: Slot) {
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let key = self.state.key_at(slot, position);
            let Some(instance) = self.state.live_instance(key) else { continue };
            let effect = &self.rules.effects[instance.effect];
            assert!(!self.has_wrong_flags(slot, instance), "{instance:?}");
            assert!(!instance.is(InstanceFlag::New) && !instance.is(InstanceFlag::Retimed), "{instance:?}");
            if let Some(source) = self
                .state
                .find(instance.source)
                .filter(|&source| effect.layout.tied_to_source && source != slot)
            {
                let links = self.state.list::<InstanceKey>(source);
                assert!(
                    links.len() > MOST_RECORDS || links.contains(&key),
                    "its source cannot find {instance:?}"
                );
            }
            self.validate_timer(self.instance_timer(key));
            self.validate_timer(self.spent_timer(key));
        }
        for running in self.state.running_abilities(slot) {
            self.validate_timer(self.running_timer(slot, running.ability));
            let ability = &self.rules.abilities[running.ability];
            let watched = running.named_targets(ability, self.state).filter(|_| ability.ends_with_target);
            for target in watched.filter_map(|target| self.state.find(target)) {
                let watcher = self.state.sparse_record(target, SparseKey::Watcher(running.serial));
                assert!(watcher.is_some(), "a target cannot find {running:?}");
            }
        }
    }

    /// Whatever is due later has a timer, except in a preview, where no time passes.
    fn validate_timer(self, timer: Option<Timer>) {
        let timers = &self.state.timers;
        if let Some(timer) = timer.filter(|timer| timer.time > self.state.now() && timer.time != NEVER)
            && !self.state.is_sandbox()
            && timers.len() <= MOST_TIMERS
        {
            assert!(timers.contains(&timer), "{timer:?} is not set");
        }
    }
}
