//! All that the page shows of one entity.

use statblock::{AbilityId, AttributeId, Definition, Entity, Error, VitalId, World};
use statblock_values::{Describe, Names, Value, object};

const ROWS_PER_SECTION: usize = 100;

pub(crate) fn label(world: &World, entity: Entity) -> Option<&str> {
    world.label(entity).ok().filter(|label| !label.is_empty())
}

pub(crate) fn kit(world: &World, entity: Entity) -> Option<&str> {
    world.rules().name(world.kit(entity).ok()??)
}

/// The number that `{:?}` prints first for the entity, so that the game's own logs match the page.
pub(crate) fn number(entity: Entity) -> u32 {
    (entity.to_bits() as u32).wrapping_sub(1)
}

pub(crate) fn name(world: &World, entity: Entity) -> Value {
    object! { "text": label(world, entity).or(kit(world, entity)), "number": number(entity) }
}

/// Only rows whose name contains `filter`, in any case, are listed.
pub(crate) fn describe(world: &World, entity: Entity, filter: &str) -> Result<Value, Error> {
    let (rules, names) = (world.rules(), Names::of(world));
    let view = View { world, entity, filter: filter.trim().to_lowercase() };
    let pools = rules.all::<VitalId>().filter(|&pool| world.has_vital(entity, pool).unwrap_or(false));
    let instances = world.instances(entity)?.filter(|instance| view.shows_id(instance.effect()));
    let holds = world.holds(entity)?.filter(|hold| view.shows(hold.name()));
    let tags = world.tags(entity)?.filter(|&(tag, _)| view.shows_id(tag));
    Ok(object! {
        "entity": entity,
        "kit": kit(world, entity),
        "isDead": world.is_dead(entity)?,
        "timeScale": world.time_scale(entity)?,
        "pools": view.named_section(pools, View::pool)?,
        "attributes": view.named_section(rules.all(), View::attribute)?,
        "abilities": view.named_section(world.abilities(entity)?, View::ability)?,
        "effects": section(instances, |instance| Ok(instance.describe(names)))?,
        "holds": section(holds, |hold| Ok(hold.describe(names)))?,
        "tags": section(tags, |(tag, count)| Ok(object! { "name": tag.describe(names), "count": count }))?,
        "hits": newest_first(world.recent_hits(entity)?, names)?,
        "refusals": newest_first(world.recent_refusals(entity)?, names)?,
    })
}

/// The first rows, and how many more there are.
fn section<T>(
    mut items: impl Iterator<Item = T>,
    row: impl Fn(T) -> Result<Value, Error>,
) -> Result<Value, Error> {
    let rows = items.by_ref().take(ROWS_PER_SECTION).map(row).collect::<Result<_, _>>()?;
    Ok(object! { "rows": Value::List(rows), "more": items.count() })
}

fn newest_first(history: impl Iterator<Item = impl Describe>, names: Names<'_>) -> Result<Value, Error> {
    section(Vec::from_iter(history).into_iter().rev(), |entry| Ok(entry.describe(names)))
}

struct View<'a> {
    world: &'a World,
    entity: Entity,
    /// In lower case.
    filter: String,
}

impl View<'_> {
    fn shows(&self, name: &str) -> bool {
        self.filter.is_empty() || name.to_lowercase().contains(&self.filter)
    }

    fn shows_id(&self, id: impl Definition) -> bool {
        self.world.rules().name(id).is_some_and(|name| self.shows(name))
    }

    fn named_section<I: Definition>(
        &self,
        ids: impl Iterator<Item = I>,
        row: fn(&Self, I) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        section(ids.filter(|&id| self.shows_id(id)), |id| row(self, id))
    }

    fn pool(&self, pool: VitalId) -> Result<Value, Error> {
        let Self { world, entity, .. } = *self;
        Ok(object! {
            "name": world.rules().name(pool),
            "reading": world.vital(entity, pool)?.describe(Names::of(world)),
            "anchor": world.anchor(entity, pool)?.describe(Names::of(world)),
        })
    }

    fn attribute(&self, attribute: AttributeId) -> Result<Value, Error> {
        let Self { world, entity, .. } = *self;
        Ok(object! {
            "name": world.rules().name(attribute),
            "value": world.value(entity, attribute)?,
            "base": world.base(entity, attribute)?,
        })
    }

    fn ability(&self, ability: AbilityId) -> Result<Value, Error> {
        let Self { world, entity, .. } = *self;
        Ok(object! {
            "name": world.rules().name(ability),
            "charges": world.charges(entity, ability)?,
            "cooldown": world.cooldown(entity, ability)?,
            "cooldownDuration": world.cooldown_duration(entity, ability)?,
            "running": world.running(entity, ability)?,
            "refusal": world.can_activate(entity, ability).err().map(|error| error.to_string()),
        })
    }
}
