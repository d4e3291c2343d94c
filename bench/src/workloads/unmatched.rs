//! What modifiers and hooks cost a hit that they cannot match.

use std::fmt::Write;

use statblock::Hit;

use super::hit::{self, AMOUNT, OursHit};
use crate::data::{ARMOUR, ATTACK_POWER, buffed_value};
use crate::scenes::ours::Ours;
use crate::workload::{OURS, Rounds, Side, Trial, Workload};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "unmatched",
    summary: "One hit between entities with 200 modifiers and hooks that cannot match it, and with none",
    unit: "ns",
    entities: MOST_ENTITIES,
    rounds: Rounds::TIMED,
    sides: &[Side::new::<Unmatched<true>>(OURS), Side::new::<Unmatched<false>>("bare")],
};

/// Each entity has 200 instances, so a larger crowd would mostly test the machine's memory.
const MOST_ENTITIES: usize = 1_000;

/// Each school is a tag, with one talent of every kind.
const SCHOOLS: usize = 25;

/// The key of an effect, and its one entry without the `for`. Each doubles a hit that matches.
const TALENTS: [(&str, &str); 8] = [
    ("modifiers", r#"of = "damage", increase = 1"#),
    ("modifiers", r#"of = "damage", multiply = 2"#),
    ("modifiers", r#"of = "damage_taken", increase = 1"#),
    ("modifiers", r#"of = "damage_taken", multiply = 2"#),
    ("hooks", r#"on = "dealing", multiply = 2"#),
    ("hooks", r#"on = "incoming", multiply = 2"#),
    ("hooks", r#"on = "mitigated", multiply = 2"#),
    ("hooks", r#"on = "unshielded", multiply = 2"#),
];

fn talent_name(school: usize, talent: usize) -> String {
    format!("School{school}Talent{talent}")
}

fn rules() -> Result<String> {
    let mut toml = String::from(hit::RULES);
    for school in 0..SCHOOLS {
        writeln!(toml, "[abilities.Spell{school}]\ntags = [\"School{school}\"]")?;
        for (talent, (key, entry)) in TALENTS.iter().enumerate() {
            writeln!(toml, "[effects.{}]", talent_name(school, talent))?;
            writeln!(toml, r#"{key} = [{{ {entry}, for = ["School{school}"] }}]"#)?;
        }
    }
    Ok(toml)
}

struct Unmatched<const HAS_TALENTS: bool> {
    hits: OursHit,
}

impl<const HAS_TALENTS: bool> Unmatched<HAS_TALENTS> {
    fn learn_talents(scene: &mut Ours) -> Result<()> {
        for school in 0..SCHOOLS {
            for talent in 0..TALENTS.len() {
                let effect = scene.world.rules().effect(&talent_name(school, talent))?;
                for &entity in &scene.handles {
                    scene.world.apply(entity, effect)?;
                }
                scene.world.drain_events().for_each(drop);
            }
        }
        Ok(())
    }

    /// Shows that the talents are in force, on a copy of the world.
    fn check_matching_hit(&self) -> Result<()> {
        let OursHit { scene, physical, .. } = &self.hits;
        let mut world = scene.world.clone();
        let school = world.rules().tag("School0")?;
        let hit = Hit::new(AMOUNT).damage_type(*physical).source(scene.handles[0]).tag(school);
        let found = world.damage(scene.handles[1], hit)?.dealt;
        let plain = hit::dealt(buffed_value(0, ATTACK_POWER), buffed_value(1, ARMOUR));
        let factor = if HAS_TALENTS { 1 << TALENTS.len() } else { 1 };
        check::value("a hit that matches", found, plain * f64::from(factor))
    }
}

impl<const HAS_TALENTS: bool> Trial for Unmatched<HAS_TALENTS> {
    fn prepare(entities: usize) -> Result<Self> {
        let entities = entities.min(MOST_ENTITIES);
        let mut scene = Ours::buffed(entities, 0.0, &rules()?)?;
        if HAS_TALENTS {
            Self::learn_talents(&mut scene)?;
        }
        Ok(Self { hits: OursHit::in_scene(scene)? })
    }

    fn round(&mut self) -> Result<f64> {
        self.hits.round()
    }

    fn check(&self) -> Result<()> {
        self.hits.check()?;
        self.check_matching_hit()
    }
}
