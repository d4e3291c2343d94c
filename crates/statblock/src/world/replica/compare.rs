//! Comparing a client's world with the server's, through the reads that a host has.

use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::{AbilityId, AttributeId, EffectId, Id, Table, VitalId};
use crate::rules::Audience;
use crate::world::World;
use crate::world::abilities::Cast;

/// Describes the first fact about an entity that the client has wrong, or knows although the fact is hidden.
pub fn difference(server: &World, client: &World, entity: Entity, audience: Audience) -> Option<String> {
    // The handle may carry the client's `WorldId`, which the server would refuse as foreign.
    let entity = Entity::from_bits(entity.to_bits());
    let [expected, found] = [(server, audience), (client, Audience::Server)].map(|(world, audience)| {
        facts(world, entity, audience).unwrap_or_else(|error| vec![format!("is {}", error.kind().name())])
    });
    let position =
        (0..expected.len().max(found.len())).find(|&index| expected.get(index) != found.get(index))?;
    let [expected, found] =
        [&expected, &found].map(|facts| facts.get(position).map_or("nothing more", String::as_str));
    Some(format!("the client has {found}, but the server {expected}"))
}

/// Floats are printed in full, so equal text means equal bits.
fn facts(world: &World, entity: Entity, audience: Audience) -> Result<Vec<String>, Error> {
    fn sees<I: Id>(levels: &Table<I::Ix, Audience>, audience: Audience, id: I) -> bool {
        levels[id.unpack().0] <= audience
    }
    let rules = world.rules();
    let compiled = world.rules.compiled();
    let visibility = &compiled.visibility;
    let kit = world.kit(entity)?;
    let mut facts = vec![
        format!("the kit {:?}", kit.and_then(|kit| rules.name(kit))),
        format!("dead = {}", world.is_dead(entity)?),
        format!("bulk = {}", world.is_bulk(entity)?),
        format!("a time scale of {}", world.time_scale(entity)?),
    ];
    let mut add = |name: Option<&str>, fact: std::fmt::Arguments<'_>| {
        facts.push(format!("{} {fact}", name.unwrap_or("")))
    };
    for id in rules.all::<AttributeId>() {
        let index = id.unpack().0;
        let slot = world.reader().slot(entity)?;
        let (value, change) = match sees(&visibility.attributes, audience, id) {
            true => (world.value(entity, id)?, world.reader().permanent_change(slot, index)),
            false => (compiled.kit_value(world.state.kit(slot), index), Default::default()),
        };
        add(rules.name(id), format_args!("= {value:?}, with a permanent change of {change:?}"));
    }
    for id in rules.all::<VitalId>().filter(|&id| sees(&visibility.vitals, audience, id)) {
        if let Some(anchor) = world.anchor(entity, id)? {
            add(rules.name(id), format_args!("= {:?}, from {anchor:?}", world.vital(entity, id)?.value));
        }
    }
    for (id, count) in world.tags(entity)?.filter(|&(id, _)| sees(&visibility.tags, audience, id)) {
        add(rules.name(id), format_args!("with a count of {count}"));
    }
    for id in world.cues(entity)?.filter(|&id| sees(&visibility.cues, audience, id)) {
        add(rules.name(id), format_args!("playing"));
    }
    for view in
        world.instances(entity)?.filter(|view| sees::<EffectId>(&visibility.effects, audience, view.effect()))
    {
        let counts = view.inactive().is_none();
        let source = view.source();
        let numbers = (view.magnitude(), view.stacks(), view.shield(), view.remaining(), view.duration());
        add(
            rules.name(view.effect()),
            format_args!(
                "with magnitude, stacks, shield and times {numbers:?}, counts = {counts}, from {source:?}"
            ),
        );
    }
    let granted: Vec<_> = world.abilities(entity)?.collect();
    for id in rules.all::<AbilityId>().filter(|&id| sees(&visibility.abilities, audience, id)) {
        let times = (world.cooldown(entity, id)?, world.running(entity, id)?);
        if granted.contains(&id) || times.1.is_some() {
            add(rules.name(id), format_args!("with cooldown and running time {times:?}"));
            add(
                rules.name(id),
                format_args!("with a whole cooldown of {:?}", world.cooldown_duration(entity, id)?),
            );
        }
        if let Some(Cast { duration, targets, origin, hit_data, .. }) = world.cast(entity, id)? {
            add(
                rules.name(id),
                format_args!("running for {duration:?} at {targets:?}, {origin:?}, {hit_data:?}"),
            );
        }
    }
    Ok(facts)
}
