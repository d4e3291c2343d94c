//! A fight on statblock.

use std::marker::PhantomData;

use statblock::{AbilityId, Entity, EventKind, Rules, World};

use super::{FRAME, Fight, Game, Tally};
use crate::Result;

pub struct OursFight<G> {
    game: PhantomData<G>,
    pub world: World,
    fighters: Vec<(Entity, Vec<AbilityId>)>,
    dead: Vec<Entity>,
}

impl<G: Game> Fight for OursFight<G> {
    fn new(count: usize) -> Result<Self> {
        let mut world = World::new(Rules::from_toml(G::RULES)?);
        let mut fighters = Vec::new();
        for kit in G::KITS.iter().cycle().take(count) {
            let entity = world.spawn_kit(world.rules().kit(kit)?)?;
            fighters.push((entity, world.abilities(entity)?.collect()));
        }
        let entities: Vec<Entity> = fighters.iter().map(|(entity, _)| *entity).collect();
        G::link(&mut world, &entities)?;
        Ok(Self { game: PhantomData, world, fighters, dead: Vec::new() })
    }

    fn request(&mut self, user: usize, choice: usize, target: usize, _: &mut Tally) -> bool {
        let (user, abilities) = &self.fighters[user];
        let ability = abilities[choice % abilities.len()];
        self.world.activate(*user, ability.at(self.fighters[target].0)).is_ok()
    }

    fn end_frame(&mut self, tally: &mut Tally) -> Result<()> {
        self.world.advance(FRAME);
        for event in self.world.drain_events() {
            match event.kind() {
                EventKind::Damaged => tally.hits += 1,
                EventKind::Pulse => tally.pulses += 1,
                EventKind::StatusApplied => tally.statuses += 1,
                EventKind::Died => self.dead.push(event.entity()),
                _ => {}
            }
        }
        for entity in self.dead.drain(..) {
            tally.deaths += 1;
            self.world.revive(entity, 1.0)?;
        }
        Ok(())
    }

    fn stats(&self, fighter: usize) -> Result<[f64; 4]> {
        let entity = self.fighters[fighter].0;
        let rules = self.world.rules();
        let vital = |name| -> Result<f64> { Ok(self.world.vital(entity, rules.vital(name)?)?.value) };
        let attribute = |name| -> Result<f64> { Ok(self.world.value(entity, rules.attribute(name)?)?) };
        let [first_vital, second_vital, first_attribute, second_attribute] = G::STATS;
        Ok([
            vital(first_vital)?,
            vital(second_vital)?,
            attribute(first_attribute)?,
            attribute(second_attribute)?,
        ])
    }
}
