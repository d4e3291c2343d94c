//! A wait tells of its events when they are over. A copy of the world follows behind, from one change to the next.

use std::time::Duration;

use statblock::{Anchor, Entity, Inactive, InstanceId, VitalId, World};

pub(crate) const NANOSECOND: Duration = Duration::from_nanos(1);

#[derive(Debug)]
pub(crate) struct Shadow {
    world: World,
    /// Goes ahead of `world` to see whether anything changes, since a world cannot go back.
    scout: Option<World>,
}

/// What can change without an event, such as a pool's rate or an instance's stacks.
#[derive(Default, PartialEq)]
struct Fingerprint {
    anchors: Vec<Option<Anchor>>,
    instances: Vec<(InstanceId, u32, Option<Inactive>)>,
}

impl Shadow {
    pub(crate) fn new(world: &World) -> Self {
        let mut world = world.clone();
        world.set_recorded_events(&[]);
        drop(world.stop_recording());
        Self { world, scout: None }
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    pub(crate) fn advance_to(&mut self, time: Duration) {
        advance_to(&mut self.world, time);
    }

    /// Goes to the first moment at which one of the entities changes, or else to `limit`. Says whether one changed.
    pub(crate) fn advance_to_change(&mut self, limit: Duration, entities: &[Entity]) -> bool {
        if limit <= self.world.now() {
            return false;
        }
        let before = Fingerprint::of(&self.world, entities);
        let scout = self.scout.get_or_insert_with(|| self.world.clone());
        advance_to(scout, limit);
        if Fingerprint::of(scout, entities) == before {
            self.advance_to(limit);
            return false;
        }
        // The stride starts short, so that finding an early change does not cost a long wait's work.
        let (mut unchanged_at, mut changed_at, mut stride) = (self.world.now(), limit, NANOSECOND);
        while changed_at - unchanged_at > NANOSECOND {
            let time = unchanged_at + stride.min((changed_at - unchanged_at) / 2);
            let mut trial = self.world.clone();
            advance_to(&mut trial, time);
            if Fingerprint::of(&trial, entities) == before {
                (self.world, unchanged_at) = (trial, time);
                stride = stride.saturating_mul(16);
            } else {
                changed_at = time;
            }
        }
        self.advance_to(changed_at);
        true
    }
}

impl Fingerprint {
    fn of(world: &World, entities: &[Entity]) -> Self {
        let mut fingerprint = Self::default();
        for &entity in entities {
            let anchors = world.rules().all::<VitalId>().map(|vital| world.anchor(entity, vital).ok()?);
            fingerprint.anchors.extend(anchors);
            for instance in world.instances(entity).into_iter().flatten() {
                fingerprint.instances.push((instance.id(), instance.stacks(), instance.inactive()));
            }
        }
        fingerprint
    }
}

/// One call of `advance` may use up its work before the time is reached.
fn advance_to(world: &mut World, time: Duration) {
    let mut span = time.saturating_sub(world.now());
    while !span.is_zero() {
        let left = world.advance(span);
        span = if left < span { left } else { Duration::ZERO };
    }
}
