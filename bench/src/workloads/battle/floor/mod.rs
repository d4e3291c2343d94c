//! The battle written by hand: `rules.toml` as plain Rust, with no data and no events.
#![expect(clippy::disallowed_methods, reason = "the floor is plain Rust, and no NaN can arise in it")]

mod fighter;

use std::collections::VecDeque;

use crate::Result;
use crate::fight::{FRAME, Fight, SQUAD, Tally};
use crate::random::Random;
use fighter::{Burn, Class, Fighter, Nanos, SECOND};

const CLASSES: [Class; 4] = [Class::Warrior, Class::Rogue, Class::Mage, Class::Priest];
const CAST_TIME: Nanos = SECOND * 8 / 10;

#[derive(Clone, Copy)]
enum Ability {
    Strike,
    Bash,
    Fireball,
    Chill,
    Protect,
}

/// In order of name, as statblock lists them.
fn abilities(class: Class) -> [Ability; 2] {
    match class {
        Class::Warrior => [Ability::Bash, Ability::Strike],
        Class::Rogue => [Ability::Chill, Ability::Strike],
        Class::Mage => [Ability::Chill, Ability::Fireball],
        Class::Priest => [Ability::Protect, Ability::Strike],
    }
}

#[derive(Clone, Copy, PartialEq)]
enum DamageType {
    Physical,
    Fire,
}

/// A fireball's landing or a burn's pulse. It is ignored if the cast or the burn has ended by then.
struct Timer {
    due: Nanos,
    mage: usize,
    target: usize,
}

pub struct FloorFight {
    fighters: Vec<Fighter>,
    now: Nanos,
    dice: Random,
    /// All timers of one queue wait equally long, so each queue is in order of time.
    casts: VecDeque<Timer>,
    pulses: VecDeque<Timer>,
    dead: Vec<usize>,
}

impl FloorFight {
    fn fighter(&mut self, index: usize) -> &mut Fighter {
        let fighter = &mut self.fighters[index];
        fighter.catch_up(self.now);
        fighter
    }

    fn roll(&mut self, low: f64, high: f64) -> f64 {
        low + (self.dice.fraction() * (high - low + 1.0)).floor()
    }

    /// Checks the ability, and takes its cost and its cooldown.
    fn pay(&mut self, user: usize, slot: usize) -> Option<Ability> {
        let now = self.now;
        let user = &mut self.fighters[user];
        if user.is_dead || now < user.stunned_until || now < user.ready_at[slot] {
            return None;
        }
        user.catch_up(now);
        let ability = abilities(user.class)[slot];
        let (cost, cooldown) = match ability {
            Ability::Strike => (0.0, (SECOND as f64 / user.haste()).round() as Nanos),
            Ability::Bash => (20.0, 6 * SECOND),
            Ability::Fireball => (20.0, 2 * SECOND),
            Ability::Chill => (10.0, 3 * SECOND),
            Ability::Protect => (25.0, 5 * SECOND),
        };
        if !user.spend_mana(cost) {
            return None;
        }
        user.ready_at[slot] = now + cooldown;
        Some(ability)
    }

    fn perform(&mut self, ability: Ability, user: usize, target: usize, tally: &mut Tally) {
        let now = self.now;
        match ability {
            Ability::Strike => {
                let amount = self.roll(20.0, 30.0);
                let sunders = self.dice.fraction() < 0.5;
                self.hit(user, target, amount, DamageType::Physical, tally);
                if sunders {
                    self.fighters[target].sunder.add(now, 5, 6 * SECOND);
                    tally.statuses += 1;
                }
            }
            Ability::Bash => {
                self.hit(user, target, 15.0, DamageType::Physical, tally);
                self.fighters[target].stunned_until = now + SECOND;
                self.fighters[target].cast_ends = None;
                tally.statuses += 1;
            }
            Ability::Fireball => {
                let due = now + CAST_TIME;
                self.fighters[user].cast_ends = Some(due);
                self.casts.push_back(Timer { due, mage: user, target });
            }
            Ability::Chill => {
                self.fighter(target).add_slow();
                tally.statuses += 1;
                self.hit(user, target, 10.0, DamageType::Fire, tally);
            }
            Ability::Protect => {
                let power = self.fighters[user].spell_power();
                let target = self.fighter(target);
                target.heal(20.0 * power);
                target.add_ward(40.0 * power);
                tally.statuses += 1;
            }
        }
    }

    /// A typed hit, and the triggers that it sets off.
    fn hit(&mut self, source: usize, target: usize, amount: f64, kind: DamageType, tally: &mut Tally) {
        let amount = match kind {
            DamageType::Physical => {
                amount * self.fighters[source].attack_power() * 100.0
                    / (100.0 + self.fighter(target).armour())
            }
            DamageType::Fire => (amount * self.fighters[source].spell_power() * 0.9).max(1.0),
        };
        let Some(dealt) = self.damage(target, amount, tally) else { return };
        let is_thorny = kind == DamageType::Physical && self.fighters[target].class == Class::Warrior;
        // The triggers of the fighter that spawned first run first.
        if is_thorny && target < source {
            self.thorns(target, source, tally);
        }
        if self.fighters[source].class == Class::Rogue {
            self.fighters[source].heal(dealt * 0.1);
            if self.dice.fraction() < 0.25 {
                self.fighters[source].add_fury();
                tally.statuses += 1;
            }
        }
        if is_thorny && target > source {
            self.thorns(target, source, tally);
        }
    }

    fn thorns(&mut self, warrior: usize, attacker: usize, tally: &mut Tally) {
        if self.fighters[warrior].thorns_ready_at <= self.now {
            self.fighters[warrior].thorns_ready_at = self.now + SECOND;
            self.damage(attacker, 4.0, tally);
        }
    }

    /// Gives the health lost, unless the target was dead already.
    fn damage(&mut self, target: usize, amount: f64, tally: &mut Tally) -> Option<f64> {
        let fighter = self.fighter(target);
        if fighter.is_dead {
            return None;
        }
        let dealt = fighter.take_damage(amount);
        if fighter.is_dead {
            self.dead.push(target);
        }
        tally.hits += 1;
        Some(dealt)
    }

    fn burn(&mut self, mage: usize, target: usize) -> &mut Option<Burn> {
        &mut self.fighters[target].burns[mage % SQUAD / CLASSES.len()]
    }

    fn land_fireball(&mut self, Timer { due, mage, target }: Timer, tally: &mut Tally) {
        if self.fighters[mage].cast_ends != Some(due) {
            return;
        }
        let until = due + 4 * SECOND;
        match self.burn(mage, target) {
            Some(burn) if due < burn.until => burn.until = until,
            burn => {
                *burn = Some(Burn { until, next_pulse: due + SECOND });
                self.pulses.push_back(Timer { due: due + SECOND, mage, target });
            }
        }
        tally.statuses += 1;
        let amount = self.roll(35.0, 45.0);
        self.hit(mage, target, amount, DamageType::Fire, tally);
    }

    fn pulse(&mut self, Timer { due, mage, target }: Timer, tally: &mut Tally) {
        let Some(burn) = self.burn(mage, target) else { return };
        if burn.next_pulse != due || burn.until < due {
            return;
        }
        burn.next_pulse = due + SECOND;
        self.pulses.push_back(Timer { due: due + SECOND, mage, target });
        tally.pulses += 1;
        self.hit(mage, target, 6.0, DamageType::Fire, tally);
    }
}

impl Fight for FloorFight {
    fn new(count: usize) -> Result<Self> {
        Ok(Self {
            fighters: CLASSES.into_iter().cycle().take(count).map(Fighter::new).collect(),
            now: 0,
            dice: Random::default(),
            casts: VecDeque::new(),
            pulses: VecDeque::new(),
            dead: Vec::new(),
        })
    }

    fn request(&mut self, user: usize, choice: usize, target: usize, tally: &mut Tally) -> bool {
        let Some(ability) = self.pay(user, choice % 2) else { return false };
        self.perform(ability, user, target, tally);
        true
    }

    fn end_frame(&mut self, tally: &mut Tally) -> Result<()> {
        let end = self.now + FRAME.as_nanos() as Nanos;
        loop {
            let next_cast = self.casts.front().map_or(Nanos::MAX, |cast| cast.due);
            if let Some(pulse) = self.pulses.pop_front_if(|pulse| pulse.due <= end.min(next_cast)) {
                self.now = pulse.due;
                self.pulse(pulse, tally);
            } else if let Some(cast) = self.casts.pop_front_if(|cast| cast.due <= end) {
                self.now = cast.due;
                self.land_fireball(cast, tally);
            } else {
                break;
            }
        }
        self.now = end;
        while let Some(dead) = self.dead.pop() {
            self.fighter(dead).revive();
            tally.deaths += 1;
        }
        Ok(())
    }

    fn stats(&self, fighter: usize) -> Result<[f64; 4]> {
        let mut fighter = self.fighters[fighter].clone();
        fighter.catch_up(self.now);
        Ok([fighter.health, fighter.mana, fighter.armour(), fighter.move_speed()])
    }
}
