//! What a host would believe of a world if it only listened to events.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use statblock::{
    AbilityId, AttributeId, CueId, Detail, EffectId, Entity, Event, Inactive, InstanceId, TagId, World,
};

pub struct Ledger {
    accounts: BTreeMap<Entity, Account>,
    latest: Duration,
    /// Whether shields, pools and overkill share exactly the mitigated damage. An `unshielded` hook or a pool's
    /// `factor` changes the amount after that step. In such rules, the test of explanations checks hit by hit.
    conserves_damage: bool,
}

#[derive(Default)]
struct Account {
    /// A spawn tells no values, so each is learnt when first seen.
    attributes: BTreeMap<AttributeId, f64>,
    tags: BTreeSet<TagId>,
    cues: BTreeSet<CueId>,
    instances: BTreeSet<InstanceId>,
    totals: BTreeMap<EffectId, f64>,
    running: BTreeSet<AbilityId>,
    is_dead: bool,
}

impl Ledger {
    pub fn new(world: &World) -> Self {
        let text = world.rules().to_toml();
        let conserves_damage = !text.contains("unshielded") && !text.contains("factor =");
        Self { accounts: BTreeMap::new(), latest: Duration::ZERO, conserves_damage }
    }

    /// Follows the events of one step, and fails unless they lead to the world as it is after it.
    pub fn follow(&mut self, events: &[Event], world: &World) {
        for event in events {
            assert!((self.latest..=world.now()).contains(&event.time()), "out of order: {event:?}");
            self.latest = event.time();
            let makes_sense = self
                .accounts
                .entry(event.entity())
                .or_default()
                .follow(event.detail(), self.conserves_damage);
            assert!(makes_sense, "does not follow from earlier events: {event:?}");
        }
        for (entity, account) in self.accounts.extract_if(.., |&entity, _| !world.contains(entity)) {
            assert_eq!(account.cues, BTreeSet::new(), "cues outlive {entity:?}");
            assert_eq!(account.instances, BTreeSet::new(), "instances outlive {entity:?}");
        }
        for entity in world.entities() {
            self.accounts.entry(entity).or_default().compare(world, entity);
        }
    }
}

impl Account {
    /// Says whether the event is possible after those before it.
    fn follow(&mut self, detail: &Detail, conserves_damage: bool) -> bool {
        match *detail {
            Detail::AttributeChanged { attribute, old, new, .. } => {
                old != new
                    && self
                        .attributes
                        .insert(attribute, new)
                        .is_none_or(|known| known.to_bits() == old.to_bits())
            }
            Detail::TagGained { tag, .. } => self.tags.insert(tag),
            Detail::TagLost { tag, .. } => self.tags.remove(&tag),
            Detail::CueStarted { cue, .. } => self.cues.insert(cue),
            Detail::CueStopped { cue, .. } => self.cues.remove(&cue),
            Detail::StatusApplied { instance, .. } => {
                self.instances.insert(instance);
                true
            }
            Detail::StatusRemoved { instance, .. } => self.instances.remove(&instance),
            Detail::TotalChanged { effect, total, .. } => {
                self.totals.insert(effect, total).unwrap_or(0.0) != total
            }
            Detail::Activated { ability, .. } => {
                self.running.insert(ability);
                true
            }
            Detail::AbilityEnded { ability, .. } => self.running.remove(&ability),
            Detail::Died { .. } => !std::mem::replace(&mut self.is_dead, true),
            Detail::Revived { .. } => {
                self.is_dead = false;
                true
            }
            Detail::VitalChanged { old, new, max, .. } => old != new && (0.0..=max).contains(&new),
            Detail::VitalDepleted { old, new, .. } => old > 0.0 && new == 0.0,
            Detail::VitalFull { old, new, max, .. } => old < new && new == max,
            Detail::Damaged { result, .. } | Detail::Healed { result, .. } => {
                let parts = [result.absorbed, result.dealt, result.overkill];
                let is_whole = (parts.iter().sum::<f64>() - result.after_mitigation).abs()
                    <= 1e-8 * (1.0 + result.after_mitigation);
                let may_differ = !conserves_damage && matches!(detail, Detail::Damaged { .. });
                !self.is_dead && (is_whole || may_differ) && parts.iter().all(|part| part.is_sign_positive())
            }
            _ => true,
        }
    }

    fn compare(&mut self, world: &World, entity: Entity) {
        let rules = world.rules();
        for attribute in rules.all() {
            let value = world.value(entity, attribute).unwrap();
            let told = *self.attributes.entry(attribute).or_insert(value);
            assert_eq!(
                told.to_bits(),
                value.to_bits(),
                "{attribute:?} of {entity:?}: told {told}, is {value}"
            );
        }
        assert_eq!(
            self.tags,
            world.tags(entity).unwrap().map(|(tag, _)| tag).collect(),
            "tags of {entity:?}"
        );
        assert_eq!(self.cues, world.cues(entity).unwrap().collect(), "cues of {entity:?}");
        assert_eq!(Ok(self.is_dead), world.is_dead(entity), "death of {entity:?}");
        // A held effect is not announced while it has only ever been dormant.
        let announced = world.instances(entity).unwrap().filter(|view| {
            self.instances.contains(&view.id())
                || !matches!(view.inactive(), Some(Inactive::Immune | Inactive::Requirements))
        });
        assert_eq!(self.instances, announced.map(|view| view.id()).collect(), "instances of {entity:?}");
        for effect in rules.all() {
            let told = self.totals.get(&effect).copied().unwrap_or(0.0);
            assert_eq!(Ok(told), world.total(entity, effect), "total of {effect:?} on {entity:?}");
        }
        for ability in rules.all().filter(|&ability| world.running(entity, ability).unwrap().is_some()) {
            assert!(self.running.contains(&ability), "{ability:?} runs on {entity:?} untold");
        }
    }
}
