//! Typed hits between random entities.

use statblock::{DamageTypeId, Entity, EventKind, Hit};

use crate::data::{ARMOUR, ATTACK_POWER, ENTITIES, START_HEALTH, buffed_value};
use crate::random::Random;
use crate::scenes::Scene;
use crate::scenes::floor::Floor;
use crate::scenes::ours::Ours;
use crate::workload::{FLOOR, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "hit",
    summary: "One typed hit between random entities, through attack power and armour",
    unit: "ns",
    entities: ENTITIES,
    rounds: Rounds::TIMED,
    sides: &[Side::new::<OursHit>(OURS), Side::new::<FloorHit>(FLOOR)],
};

pub const RULES: &str = r#"
[damage]
outgoing = "amount * source.AttackPower"

[damage.types.Physical]
mitigation = "amount * 100 / (100 + target.Armour)"
"#;

pub const AMOUNT: f64 = 0.1;
const HITS_PER_FRAME: usize = 2_500;
const HITS_PER_ROUND: usize = 400 * HITS_PER_FRAME;

/// The formulas of [`RULES`].
pub fn dealt(attack_power: f64, armour: f64) -> f64 {
    AMOUNT * attack_power * 100.0 / (100.0 + armour)
}

/// The source and target of each hit in a round.
fn pairs(entities: usize) -> impl Iterator<Item = (usize, usize)> {
    let mut random = Random::default();
    (0..HITS_PER_ROUND).map(move |_| (random.below(entities), random.below(entities)))
}

fn check_after(rounds: usize, scene: &impl Scene) -> Result<()> {
    let mut loss_per_round = vec![0.0; scene.entity_count()];
    for (source, target) in pairs(scene.entity_count()) {
        loss_per_round[target] += dealt(buffed_value(source, ATTACK_POWER), buffed_value(target, ARMOUR));
    }
    check::health(scene, |entity| START_HEALTH - loss_per_round[entity] * rounds as f64)
}

pub struct OursHit {
    pub scene: Ours,
    pub physical: DamageTypeId,
    pairs: Vec<(Entity, Entity)>,
    rounds: usize,
    damaged_events: usize,
}

impl OursHit {
    /// The scene is a buffed one, and its rules include [`RULES`].
    pub fn in_scene(scene: Ours) -> Result<Self> {
        let entities = scene.entity_count();
        let physical = scene.world.rules().damage_type("Physical")?;
        let pairs =
            pairs(entities).map(|(source, target)| (scene.handles[source], scene.handles[target])).collect();
        Ok(Self { scene, physical, pairs, rounds: 0, damaged_events: 0 })
    }
}

impl Trial for OursHit {
    fn prepare(entities: usize) -> Result<Self> {
        Self::in_scene(Ours::buffed(entities, 0.0, RULES)?)
    }

    fn round(&mut self) -> Result<f64> {
        self.rounds += 1;
        time_per(HITS_PER_ROUND, || {
            for frame in self.pairs.chunks(HITS_PER_FRAME) {
                for &(source, target) in frame {
                    self.scene
                        .world
                        .damage(target, Hit::new(AMOUNT).damage_type(self.physical).source(source))?;
                }
                self.damaged_events += self.scene.frame(EventKind::Damaged);
            }
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check::count("damaged events", self.damaged_events, self.rounds * HITS_PER_ROUND)?;
        check_after(self.rounds, &self.scene)
    }
}

struct FloorHit {
    scene: Floor,
    pairs: Vec<(usize, usize)>,
    rounds: usize,
}

impl Trial for FloorHit {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { scene: Floor::buffed(entities), pairs: pairs(entities).collect(), rounds: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        self.rounds += 1;
        let units = self.scene.units.as_mut_slice();
        time_per(HITS_PER_ROUND, || {
            for &(source, target) in &self.pairs {
                let attack_power = units[source].attributes[ATTACK_POWER];
                let target = &mut units[target];
                target.health -= dealt(attack_power, target.attributes[ARMOUR]);
            }
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check_after(self.rounds, &self.scene)
    }
}
