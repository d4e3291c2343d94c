//! Saving, loading and reloading a large world under large rules.

use statblock::{AbilityId, EffectId, KitId, Rules, World};

use crate::workload::{Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "saves",
    summary: "Each entity's share of a save, a load and a reload, under 5,000 effects and 2,000 abilities",
    unit: "ns",
    entities: 50_000,
    rounds: Rounds { warm_up: 1, measured: 5 },
    sides: &[Side::new::<Saving>("save"), Side::new::<Loading>("load"), Side::new::<Reloading>("reload")],
};

const ATTRIBUTES: usize = 200;
const EFFECTS: usize = 5_000;
const ABILITIES: usize = 2_000;
const KITS: usize = 500;
const EFFECTS_ON_EACH: usize = 8;

/// `first_base` is the only difference between the two rulesets that a reload switches.
fn rules(first_base: usize) -> Result<Rules> {
    let stat = |n: usize| format!("CombatRating{}", n % ATTRIBUTES);
    let mut text = format!("vitals = {{ Health = '100 + {}', Mana = 100 }}\n", stat(1));
    for n in 0..ATTRIBUTES {
        text += &format!("attributes.{} = {}\n", stat(n), if n == 0 { first_base } else { 10 });
    }
    for n in 0..EFFECTS {
        text += &format!(
            "[effects.LingeringEnchantment{n}]\nstatus = 'Status.Buff.School{}.Enchantment{n}'\nduration = 60\n\
             params = {{ potency = 2 }}\n\
             modifiers = [{{ attribute = '{}', add = 'params.potency + source.{} / 10' }}, {{ attribute = '{}', multiply = 1.1 }}]\n",
            n % 8,
            stat(n),
            stat(n + 1),
            stat(n + 2),
        );
    }
    for n in 0..ABILITIES {
        text += &format!("[abilities.Incantation{n}]\ncooldown = 30\ncosts = {{ Mana = 5 }}\n");
    }
    for n in 0..KITS {
        let abilities: Vec<_> = (0..4).map(|own| format!("Incantation{}", 4 * n + own)).collect();
        text += &format!("[kits.Creature{n}]\nbase = {{ {} = 20 }}\nabilities = {abilities:?}\n", stat(n));
    }
    Ok(Rules::from_toml(&text)?)
}

/// Each entity has a kit, eight effects from its neighbour, and one cooldown.
fn world(entities: usize) -> Result<World> {
    let rules = rules(10)?;
    let kits: Vec<KitId> = rules.all().collect();
    let effects: Vec<EffectId> = rules.all().collect();
    let mut world = World::new(rules);
    world.set_recorded_events(&[]);
    let mut neighbour = world.spawn();
    for n in 1..entities {
        let entity = world.spawn();
        world.set_kit(entity, kits[n % KITS])?;
        for own in 0..EFFECTS_ON_EACH {
            world.apply(entity, effects[(n * 37 + own * 613) % EFFECTS].with().source(neighbour))?;
        }
        let ability: Option<AbilityId> = world.abilities(entity)?.next();
        world.activate(entity, ability.ok_or("the kit has no ability")?)?;
        neighbour = entity;
    }
    Ok(world)
}

fn check_same(world: &World, save: &[u8]) -> Result<()> {
    check::count("saves that differ", usize::from(world.save() != save), 0)
}

struct Saving {
    world: World,
    save: Vec<u8>,
}

impl Trial for Saving {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { world: world(entities)?, save: Vec::new() })
    }

    fn round(&mut self) -> Result<f64> {
        time_per(self.world.entity_count(), || {
            self.save = self.world.save();
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        let mut loaded = World::new(self.world.rules().clone());
        loaded.load(&self.save)?;
        check::count("entities", loaded.entity_count(), self.world.entity_count())
    }
}

struct Loading {
    world: World,
    save: Vec<u8>,
    entities: usize,
}

impl Trial for Loading {
    fn prepare(entities: usize) -> Result<Self> {
        let saved = world(entities)?;
        Ok(Self { world: World::new(saved.rules().clone()), save: saved.save(), entities })
    }

    fn round(&mut self) -> Result<f64> {
        time_per(self.entities, || Ok(self.world.load(&self.save).map(drop)?))
    }

    fn check(&self) -> Result<()> {
        check_same(&self.world, &self.save)
    }
}

struct Reloading {
    world: World,
    next_rules: Rules,
    /// From before the first round. An even number of rounds leads back to these rules.
    save: Vec<u8>,
}

impl Trial for Reloading {
    fn prepare(entities: usize) -> Result<Self> {
        let world = world(entities)?;
        Ok(Self { save: world.save(), world, next_rules: rules(11)? })
    }

    fn round(&mut self) -> Result<f64> {
        let rules = std::mem::replace(&mut self.next_rules, self.world.rules().clone());
        time_per(self.world.entity_count(), || Ok(self.world.reload(rules).map(drop)?))
    }

    fn check(&self) -> Result<()> {
        check_same(&self.world, &self.save)
    }
}
