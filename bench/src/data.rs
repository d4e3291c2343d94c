//! The entities that every side starts from. Attributes are whole numbers, which all sides hold exactly.

use std::time::Duration;

pub const ENTITIES: usize = 100_000;

pub const FRAMES_PER_SECOND: usize = 60;
/// Rounded up, so that 60 frames are never short of a second.
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(FRAMES_PER_SECOND as u64));

pub const ATTRIBUTES: [&str; 19] = [
    "Accuracy",
    "Agility",
    "Armour",
    "AttackPower",
    "AttackSpeed",
    "Block",
    "CastSpeed",
    "CritChance",
    "CritDamage",
    "Evasion",
    "FireResistance",
    "FrostResistance",
    "Intellect",
    "JumpHeight",
    "Luck",
    "MoveSpeed",
    "SpellPower",
    "Strength",
    "Tenacity",
];
pub const ARMOUR: usize = 2;
pub const ATTACK_POWER: usize = 3;
pub const EVASION: usize = 9;
pub const MOVE_SPEED: usize = 15;

pub const BASE: i32 = 100;

/// Far from both bounds, so that no workload empties or fills the pool.
pub const START_HEALTH: f64 = 1e7;
pub const MAX_HEALTH: f64 = 2e7;

/// The attributes that a buffed entity has one timed effect on.
pub const BUFFED: [usize; 4] = [ARMOUR, ATTACK_POWER, EVASION, MOVE_SPEED];
pub const BUFF_DURATION: Duration = Duration::from_secs(3600);

/// What a buff adds. It varies, so that a check notices the wrong entity or attribute being read.
pub fn bonus(entity: usize, attribute: usize) -> i32 {
    1 + ((entity * 7 + attribute) % 53) as i32
}

pub fn buffed_value(entity: usize, attribute: usize) -> f64 {
    f64::from(if BUFFED.contains(&attribute) { BASE + bonus(entity, attribute) } else { BASE })
}
