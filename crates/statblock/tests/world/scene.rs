//! A small world for examples, addressed by names.

use std::fmt::Debug;
use std::time::Duration;

use statblock::{
    AbilityId, AttributeId, EffectId, Entity, Error, ErrorKind, Event, EventKind, Rules, TagId, VitalId,
    World,
};

/// Two entities without kits, and no event waiting.
pub fn scene(text: &str) -> (World, Names, Entity, Entity) {
    let rules = Rules::from_toml(text).unwrap_or_else(|error| panic!("{error}"));
    let mut world = World::new(rules.clone());
    let (hero, foe) = (world.spawn(), world.spawn());
    world.drain_events().for_each(drop);
    (world, Names(rules), hero, foe)
}

/// Looks up names that must exist.
#[derive(Clone)]
pub struct Names(pub Rules);

macro_rules! lookups {
    ($($kind:ident -> $id:ty,)*) => {
        impl Names {$(
            #[track_caller]
            pub fn $kind(&self, name: &str) -> $id {
                self.0.$kind(name).unwrap()
            }
        )*}
    };
}

lookups! {
    ability -> AbilityId,
    attribute -> AttributeId,
    effect -> EffectId,
    item -> statblock::ItemId,
    kit -> statblock::KitId,
    param -> statblock::ParamId,
    tag -> TagId,
    vital -> VitalId,
}

pub fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

#[track_caller]
pub fn refusal(result: Result<impl Debug, Error>) -> ErrorKind {
    result.unwrap_err().kind()
}

/// Drains the events, and keeps those of one kind.
pub fn drain_kind(world: &mut World, kind: EventKind) -> Vec<Event> {
    world.drain_events().filter(|event| event.kind() == kind).collect()
}

/// Drains the events, each as its kind and subject.
pub fn drain_headlines(world: &mut World) -> Vec<String> {
    let rules = world.rules().clone();
    let headline = |event: Event| match event.named(&rules).subject() {
        Some(subject) => format!("{} {subject}", event.kind().name()),
        None => event.kind().name().to_owned(),
    };
    world.drain_events().map(headline).collect()
}
