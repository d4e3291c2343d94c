//! A save: the world's own, and the keys by which nodes find their entities in it.
//!
//! Its bytes are `MAGIC`, the version as four bytes with the lowest first, `Contents` in postcard's format, and the CRC-32 of
//! all that, likewise in four bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use statblock::{Entity, Rules};

use crate::fault::Fault;
use crate::game::{Game, Role};
use crate::links::Link;
use crate::signals::Notice;
use crate::state::State;

const MAGIC: &[u8; 8] = b"SBGODOT\0";
const VERSION: u32 = 1;

/// Each key with the bits of its entity, and the world's save.
type Contents<'a> = (Vec<(&'a str, u64)>, &'a [u8]);

impl State {
    pub fn save(&self) -> Result<Vec<u8>, Fault> {
        let world = self.with_world(|world| Ok(world.save()))?;
        let by_key = self.links.by_key.borrow();
        let keys = by_key.iter().map(|(key, entity)| (key.as_str(), entity.to_bits())).collect();
        let contents: Contents<'_> = (keys, &world);
        let head = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        let mut bytes =
            postcard::to_extend(&contents, head).map_err(|error| Fault::Mistake(error.to_string()))?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Only the entities that have a key come back, since no node could find the others.
    pub fn load(&self, bytes: &[u8]) -> Result<(), Fault> {
        let (keys, saved) = open(bytes)?;
        let mut game = self.game()?;
        let world = game.world_mut();
        world.load(saved)?;
        let keys_by_entity: BTreeMap<_, _> =
            keys.into_iter().map(|(key, bits)| (Entity::from_bits(bits), key)).collect();
        let (kept, keyless): (Vec<_>, Vec<_>) =
            world.entities().partition(|it| keys_by_entity.contains_key(it));
        for entity in keyless {
            world.despawn(entity).ok();
        }
        // The handles in these events are those of the saved game, which no node has yet.
        world.drain_events().for_each(drop);
        game.owed = Default::default();
        drop(game);
        self.repopulate(kept.into_iter().map(|entity| (keys_by_entity[&entity].into(), entity)).collect());
        self.outbox.push(Notice::Loaded);
        Ok(())
    }

    pub fn reset(&self, rules: Rules, seed: u64) -> Result<(), Fault> {
        let mut game = self.game()?;
        if !matches!(game.role, Role::Alone) {
            return Err(Fault::Mistake("the world of a server or a client cannot be reset".into()));
        }
        *game = Game::new(rules, seed);
        self.adopt_world(&mut game);
        drop(game);
        self.repopulate(BTreeMap::new());
        Ok(())
    }

    /// Gives each node that was spawned an entity of the world that has replaced the old one.
    fn repopulate(&self, by_key: BTreeMap<String, Entity>) {
        let was_spawned = self.unbind_all();
        let is_saved = |link: &&Arc<Link>| by_key.contains_key(&*link.save_key.borrow());
        let saved: Vec<_> = self.links.all().iter().filter(is_saved).cloned().collect();
        self.links.by_key.replace(by_key);
        let by_age: BTreeMap<_, _> =
            was_spawned.into_iter().chain(saved).map(|link| (link.id, link)).collect();
        self.retry_failed();
        by_age.values().filter(|link| !link.is_spawned.get()).for_each(|link| self.start(link));
    }
}

fn open(bytes: &[u8]) -> Result<Contents<'_>, Fault> {
    let refuse = |why: &str| Fault::Mistake(why.into());
    let rest =
        bytes.strip_prefix(MAGIC).ok_or_else(|| refuse("these bytes are not from `StatWorld.save`"))?;
    let damaged = || refuse("the save is cut short or damaged");
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let is_whole =
        bytes.split_last_chunk().is_some_and(|(summed, sum)| crc32fast::hash(summed).to_le_bytes() == *sum);
    match u32::from_le_bytes(*version) {
        VERSION if is_whole => postcard::from_bytes(rest).map_err(|_| damaged()),
        VERSION => Err(damaged()),
        other => Err(refuse(&format!("the save has version {other}, and this add-on opens up to {VERSION}"))),
    }
}
