//! A HUD that is kept by events alone, and must end up showing what the reads say.

use std::collections::BTreeSet;

use statblock::{AbilityId, Detail, EffectId, Entity, Event, EventKind, World};
use statblock_net::Prediction;

use crate::game::Player;

/// Each lasting thing starts once and ends once, and those that are left are the world's.
pub fn assert_balanced(events: &[Event], world: &World) {
    let mut open = BTreeSet::new();
    for event in events {
        let entity = event.entity();
        let (is_sound, what) = match *event.detail() {
            // A status may be applied again.
            Detail::StatusApplied { instance, .. } => {
                open.insert((entity, 0, instance.to_bits()));
                continue;
            }
            Detail::StatusRemoved { instance, .. } => {
                (open.remove(&(entity, 0, instance.to_bits())), "status")
            }
            Detail::CueStarted { cue, .. } => (open.insert((entity, 1, cue.to_bits())), "cue"),
            Detail::CueStopped { cue, .. } => (open.remove(&(entity, 1, cue.to_bits())), "cue"),
            _ => continue,
        };
        assert!(is_sound, "a {what} is out of turn: {}", event.named(world.rules()));
    }
    let mut expected = BTreeSet::new();
    for entity in world.entities() {
        let started = world.instances(entity).unwrap().map(|view| (entity, 0, view.id().to_bits()));
        let dormant = |id| {
            world
                .instances(entity)
                .unwrap()
                .any(|view| view.id().to_bits() == id && view.inactive().is_some())
        };
        // A held effect that has been dormant from its start has not been announced.
        expected.extend(started.filter(|key| open.contains(key) || !dormant(key.2)));
        expected.extend(world.cues(entity).unwrap().map(|cue| (entity, 1, cue.to_bits())));
    }
    assert_eq!(open, expected);
}

/// What an owner was told of an entity, less what was reported as mispredicted, is what happened on the server.
/// The player must have left.
pub fn assert_accounted(owner: &Player, entity: Entity, real: &[Event]) {
    let rules = owner.world().rules();
    let reports = owner.mispredictions(entity);
    let reported = |prediction| reports.iter().filter(|&&report| report == prediction).count();
    let count = |events: &[Event], kind, subject, outcome: Option<bool>| {
        let has_outcome = |event: &Event| match *event.detail() {
            Detail::AbilityEnded { cancelled, .. } => outcome.is_none_or(|wanted| wanted == cancelled),
            _ => true,
        };
        let of_kind = events.iter().filter(|event| event.entity() == entity && event.kind() == kind);
        of_kind.filter(|event| event.named(rules).subject() == subject && has_outcome(event)).count()
    };
    for effect in rules.all::<EffectId>() {
        let name = rules.name(effect);
        let [told, happened] =
            [&owner.events, real].map(|events| count(events, EventKind::Pulse, name, None));
        assert_eq!(told, happened + reported(Prediction::Pulse(effect)), "pulses of {name:?}");
    }
    for ability in rules.all::<AbilityId>() {
        let name = rules.name(ability);
        let both = |kind, outcome| [&owner.events, real].map(|events| count(events, kind, name, outcome));
        let undone = reported(Prediction::Activation(ability));
        let [told, happened] = both(EventKind::Activated, None);
        assert_eq!(told, happened + undone, "activations of {name:?}");

        // An ability that does not run has no ends. Any other is cancelled for each activation that is undone.
        let [told, happened] = both(EventKind::AbilityEnded, None);
        let extra = if told == 0 { 0 } else { undone };
        assert_eq!(told, happened + extra + reported(Prediction::AbilityEnd(ability)), "ends of {name:?}");
        for cancelled in [false, true] {
            let [told, happened] = both(EventKind::AbilityEnded, Some(cancelled));
            assert!(told >= happened, "an end of {name:?} with cancelled = {cancelled} was never told");
        }
    }
}
