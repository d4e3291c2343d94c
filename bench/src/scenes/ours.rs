//! statblock, through its public API.

use std::fmt::Write;
use std::hint::black_box;

use statblock::{AttributeId, Entity, EventKind, Rules, VitalId, World};

use super::Scene;
use crate::Result;
use crate::data::{ATTRIBUTES, BASE, BUFF_DURATION, BUFFED, FRAME, MAX_HEALTH, START_HEALTH, bonus};

pub struct Ours {
    pub world: World,
    pub handles: Vec<Entity>,
    pub attributes: Vec<AttributeId>,
    health: VitalId,
}

impl Ours {
    /// `more_rules` is TOML that goes beside the attributes, the vital and the buffs.
    pub fn new(entities: usize, regen: f64, more_rules: &str) -> Result<Self> {
        let rules = Rules::from_toml(&(common_rules(regen)? + more_rules))?;
        let attributes = ATTRIBUTES.iter().map(|name| Ok(rules.attribute(name)?)).collect::<Result<_>>()?;
        let health = rules.vital("Health")?;
        let mut world = World::new(rules);
        let handles = (0..entities).map(|_| world.spawn()).collect();
        Ok(Self { world, handles, attributes, health })
    }

    pub fn buffed(entities: usize, regen: f64, more_rules: &str) -> Result<Self> {
        let mut scene = Self::new(entities, regen, more_rules)?;
        for attribute in BUFFED {
            let buff = scene.world.rules().effect(&buff_name(attribute))?;
            for (entity, &handle) in scene.handles.iter().enumerate() {
                scene.world.apply(handle, buff.with().magnitude(bonus(entity, attribute).into()))?;
                // A buffer grown to hold the whole setup would count against its memory.
                scene.world.drain_events().for_each(drop);
            }
        }
        Ok(scene)
    }

    /// Advances one frame and drains all its events. Gives how many were of this kind.
    #[inline]
    pub fn frame(&mut self, counted: EventKind) -> usize {
        self.world.advance(FRAME);
        self.world.drain_events().filter(|event| black_box(event).kind() == counted).count()
    }
}

fn buff_name(attribute: usize) -> String {
    format!("{}Buff", ATTRIBUTES[attribute])
}

fn common_rules(regen: f64) -> Result<String> {
    let mut toml = String::from("[attributes]\n");
    for name in ATTRIBUTES {
        writeln!(toml, "{name} = {BASE}")?;
    }
    writeln!(toml, "[vitals.Health]\nmax = {MAX_HEALTH}\nstart = {START_HEALTH}\nregen = {regen}")?;
    for attribute in BUFFED {
        writeln!(toml, "[effects.{}]\nduration = {}", buff_name(attribute), BUFF_DURATION.as_secs())?;
        writeln!(toml, r#"modifiers = [{{ attribute = "{}", add = "magnitude" }}]"#, ATTRIBUTES[attribute])?;
    }
    Ok(toml)
}

impl Scene for Ours {
    fn entity_count(&self) -> usize {
        self.handles.len()
    }

    fn attribute(&self, entity: usize, attribute: usize) -> Result<f64> {
        Ok(self.world.value(self.handles[entity], self.attributes[attribute])?)
    }

    fn health(&self, entity: usize) -> Result<f64> {
        Ok(self.world.vital(self.handles[entity], self.health)?.value)
    }
}
