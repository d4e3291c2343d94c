//! The battle on statblock.

use statblock::{AbilityId, Entity, EventKind, Rules, World};

use super::{FRAME, Fight, STATS, Tally};
use crate::Result;

const KITS: [&str; 4] = ["Warrior", "Rogue", "Mage", "Priest"];

pub struct OursFight {
    world: World,
    fighters: Vec<(Entity, Vec<AbilityId>)>,
    dead: Vec<Entity>,
}

impl Fight for OursFight {
    fn new(count: usize) -> Result<Self> {
        let mut world = World::new(Rules::from_toml(include_str!("rules.toml"))?);
        let mut fighters = Vec::new();
        for kit in KITS.iter().cycle().take(count) {
            let entity = world.spawn_kit(world.rules().kit(kit)?)?;
            fighters.push((entity, world.abilities(entity)?.collect()));
        }
        Ok(Self { world, fighters, dead: Vec::new() })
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

    fn stats(&self, fighter: usize) -> Result<[f64; STATS.len()]> {
        let entity = self.fighters[fighter].0;
        let rules = self.world.rules();
        let vital = |name| -> Result<f64> { Ok(self.world.vital(entity, rules.vital(name)?)?.value) };
        let attribute = |name| -> Result<f64> { Ok(self.world.value(entity, rules.attribute(name)?)?) };
        let [health, mana, armour, speed] = STATS;
        Ok([vital(health)?, vital(mana)?, attribute(armour)?, attribute(speed)?])
    }
}
