//! One page of the list of entities. A search is spread over as many updates as it needs.

use std::vec;

use serde::Deserialize;
use statblock::{Entity, Role, World};
use statblock_values::{Describe, Names, Value, object};

use crate::entity;

const ROWS_PER_PAGE: usize = 50;
const SEARCHED_PER_UPDATE: usize = 1_000;

#[derive(Deserialize)]
pub(crate) struct Query {
    search: String,
    page: usize,
}

pub(crate) struct Listing {
    query: Query,
    /// The entities that the search has yet to look at; `None` before its first update.
    unsearched: Option<vec::IntoIter<Entity>>,
    found: Vec<Entity>,
}

impl Listing {
    pub(crate) fn new(query: Query) -> Self {
        Self { query, unsearched: None, found: Vec::new() }
    }

    /// Does one update's share of the work, and gives the page if that was the last.
    pub(crate) fn advance(&mut self, world: &World) -> Option<Value> {
        let search = self.query.search.trim();
        if search.is_empty() {
            return Some(page(world, self.query.page, world.entity_count(), world.entities()));
        }
        // A world cannot resume a walk over its entities, so the search keeps a copy of the handles.
        let unsearched = self.unsearched.get_or_insert_with(|| Vec::from_iter(world.entities()).into_iter());
        self.found.extend(unsearched.take(SEARCHED_PER_UPDATE).filter(matcher(world, search)));
        let is_done = unsearched.len() == 0;
        is_done.then(|| page(world, self.query.page, self.found.len(), self.found.iter().copied()))
    }
}

/// Finds a part of a label or of a kit's name in any case, an entity's number, or the exact name of a tag or an effect.
fn matcher<'a>(world: &'a World, search: &str) -> impl Fn(&Entity) -> bool + 'a {
    let (tag, effect) = (world.rules().tag(search).ok(), world.rules().effect(search).ok());
    let number = search.strip_prefix('#').and_then(|digits| digits.parse().ok());
    let lowercase = search.to_lowercase();
    move |&candidate| {
        let texts = [entity::label(world, candidate), entity::kit(world, candidate)];
        texts.into_iter().flatten().any(|text| text.to_lowercase().contains(&lowercase))
            || number == Some(entity::number(candidate))
            || tag.is_some_and(|tag| world.has_tag(candidate, tag).unwrap_or(false))
            || effect.is_some_and(|effect| world.stacks(candidate, effect).is_ok_and(|stacks| stacks > 0))
    }
}

/// A page beyond the end gives the last, since the list may have shrunk.
fn page(world: &World, wanted: usize, total: usize, entities: impl Iterator<Item = Entity>) -> Value {
    let pages = total.div_ceil(ROWS_PER_PAGE).max(1);
    let page = wanted.min(pages - 1);
    let rows = rows(world, entities.skip(page * ROWS_PER_PAGE));
    object! { "rows": rows, "total": total, "page": page, "pages": pages }
}

/// The rows of the first page of these entities.
pub(crate) fn rows(world: &World, entities: impl Iterator<Item = Entity>) -> Value {
    Value::list(entities.take(ROWS_PER_PAGE).filter_map(|entity| row(world, entity)))
}

/// `None` for an entity that has despawned since the search found it.
fn row(world: &World, entity: Entity) -> Option<Value> {
    let is_dead = world.is_dead(entity).ok()?;
    let pool =
        world.rules().role(Role::Health).filter(|&pool| world.has_vital(entity, pool).unwrap_or(false));
    let health = pool.and_then(|pool| world.vital(entity, pool).ok());
    Some(object! { "entity": entity, "isDead": is_dead, "health": health.describe(Names::of(world)) })
}
