//! The raid's `rules.toml`, written by hand. Nothing in it pulses, so every timer is just a deadline.

#![expect(clippy::disallowed_methods, reason = "the floor is plain Rust, and no NaN can arise in it")]

use std::time::Duration;

use super::{DEMON, PALADIN, ROGUE, TEAM, WARLOCK};
use crate::Result;
use crate::fight::{FRAME, Fight, Tally};

const MAX_HEALTH: f64 = 400.0;
const MAX_ENERGY: f64 = 60.0;

#[derive(Clone, Copy)]
enum Ability {
    Bite,
    Bolt,
    Curse,
    Dodge,
    Mend,
    Smite,
    Stab,
}

/// By the place in a team: each ability, with its cooldown in milliseconds after `Pyromancy`.
const ABILITIES: [&[(Ability, u64)]; TEAM] = [
    &[(Ability::Bolt, 750), (Ability::Curse, 3_000)],
    &[(Ability::Bite, 1_000)],
    &[(Ability::Mend, 6_000), (Ability::Smite, 1_500)],
    &[(Ability::Dodge, 5_000), (Ability::Stab, 1_000)],
];

#[derive(Clone, Default)]
struct Fighter {
    health: f64,
    energy: f64,
    souls: u32,
    parries: u32,
    /// When each of its abilities can next be used.
    ready_at: [Duration; 2],
    /// Whom a warlock cursed last.
    cursed: usize,
    curse_ends: Duration,
    frenzy_ends: Duration,
    parry_ends: Duration,
}

/// The parts of a hit.
#[derive(Clone, Copy)]
struct Parts {
    fire: f64,
    physical: f64,
}

pub struct FloorRaid {
    now: Duration,
    fighters: Vec<Fighter>,
    dead: Vec<usize>,
}

/// The fighter in that place of the same team.
fn team_mate(fighter: usize, place: usize) -> usize {
    fighter / TEAM * TEAM + place
}

impl FloorRaid {
    fn perform(&mut self, ability: Ability, user: usize, target: usize, tally: &mut Tally) {
        let now = self.now;
        match ability {
            Ability::Bite => {
                let frenzy = if now < self.fighters[user].frenzy_ends { 1.5 } else { 1.0 };
                self.swing(user, target, Parts { fire: 0.0, physical: 25.3 * frenzy }, tally);
            }
            Ability::Bolt => self.land(user, target, Parts { fire: 41.0 * 1.5, physical: 0.0 }, tally),
            Ability::Curse => {
                self.fighters[user].cursed = target;
                self.fighters[user].curse_ends = now + Duration::from_secs(4);
                self.fighters[team_mate(user, DEMON)].frenzy_ends = now + Duration::from_secs(3);
                tally.statuses += 2;
            }
            Ability::Dodge => {
                self.fighters[user].parry_ends = now + Duration::from_secs(3);
                tally.statuses += 1;
            }
            Ability::Mend => {
                self.heal(user, 40.0);
                self.fighters[user].energy = MAX_ENERGY;
            }
            Ability::Smite => self.swing(user, target, Parts { fire: 19.0, physical: 31.0 }, tally),
            Ability::Stab => {
                let amount = if self.fighters[target].health < 141.7 { 47.0 * 1.5 } else { 47.0 };
                self.swing(user, target, Parts { fire: amount * 0.25, physical: amount * 0.75 }, tally);
            }
        }
    }

    /// A hit with a weapon, which can be parried.
    fn swing(&mut self, attacker: usize, victim: usize, parts: Parts, tally: &mut Tally) {
        let defender = &mut self.fighters[victim];
        if self.now < defender.parry_ends {
            defender.parry_ends = Duration::ZERO;
            defender.parries += 1;
        } else {
            self.land(attacker, victim, parts, tally);
        }
    }

    /// The victim's side of a typed hit.
    fn land(&mut self, attacker: usize, victim: usize, parts: Parts, tally: &mut Tally) {
        let is_paladin = victim % TEAM == PALADIN;
        let physical_share = if is_paladin { 100.0 / 160.0 * 0.8 } else { 100.0 / 120.0 };
        let mut amount = (parts.fire * 0.93 + parts.physical * physical_share) * self.curse(attacker, victim);
        if victim % TEAM == WARLOCK {
            let demon = team_mate(victim, DEMON);
            let shared = amount / 4.0 * self.curse(attacker, demon);
            self.wound(attacker, demon, 0.0, shared, tally);
            amount *= 0.75;
        }
        if is_paladin {
            amount = amount.min(37.3);
        }
        let to_energy = amount.min(self.fighters[victim].energy);
        self.wound(attacker, victim, to_energy, amount - to_energy, tally);
    }

    /// The factor that the attacker's own curse gives a hit.
    fn curse(&self, attacker: usize, victim: usize) -> f64 {
        let attacker = &self.fighters[attacker];
        if attacker.cursed == victim && self.now < attacker.curse_ends { 1.25 } else { 1.0 }
    }

    /// Takes a hit off the pools, and runs the triggers.
    fn wound(&mut self, attacker: usize, victim: usize, to_energy: f64, to_health: f64, tally: &mut Tally) {
        tally.hits += 1;
        let wounded = &mut self.fighters[victim];
        let lost_health = to_health.min(wounded.health);
        wounded.energy -= to_energy;
        wounded.health -= lost_health;
        if wounded.health == 0.0 {
            self.dead.push(victim);
            if matches!(attacker % TEAM, WARLOCK | DEMON) {
                self.fighters[team_mate(attacker, WARLOCK)].souls += 1;
            }
        }
        if attacker % TEAM == ROGUE {
            self.heal(attacker, (to_energy + lost_health) / 10.0);
        }
    }

    fn heal(&mut self, fighter: usize, amount: f64) {
        let health = &mut self.fighters[fighter].health;
        *health = (*health + amount).min(MAX_HEALTH);
    }
}

impl Fight for FloorRaid {
    fn new(count: usize) -> Result<Self> {
        let fighter = Fighter { health: MAX_HEALTH, energy: MAX_ENERGY, ..Fighter::default() };
        Ok(Self { now: Duration::ZERO, fighters: vec![fighter; count], dead: Vec::new() })
    }

    /// Everyone in the squad is alive here: a squad has at most one request in a frame, and the dead rise at its end.
    fn request(&mut self, user: usize, choice: usize, target: usize, tally: &mut Tally) -> bool {
        let abilities = ABILITIES[user % TEAM];
        let slot = choice % abilities.len();
        let (ability, cooldown) = abilities[slot];
        let ready_at = &mut self.fighters[user].ready_at[slot];
        if self.now < *ready_at {
            return false;
        }
        *ready_at = self.now + Duration::from_millis(cooldown);
        self.perform(ability, user, target, tally);
        true
    }

    fn end_frame(&mut self, tally: &mut Tally) -> Result<()> {
        self.now += FRAME;
        for fighter in self.dead.drain(..) {
            tally.deaths += 1;
            self.fighters[fighter].health = MAX_HEALTH;
        }
        Ok(())
    }

    fn stats(&self, fighter: usize) -> Result<[f64; 4]> {
        let fighter = &self.fighters[fighter];
        Ok([fighter.health, fighter.energy, fighter.souls.into(), fighter.parries.into()])
    }
}
