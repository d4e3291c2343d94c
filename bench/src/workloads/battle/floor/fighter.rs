//! One fighter of the hand-written battle. A status is a deadline, and pools catch up when they are touched.

pub type Nanos = u64;

pub const SECOND: Nanos = 1_000_000_000;

const HEALTH_REGEN: f64 = 2.0;
const HEALTH_REGEN_DELAY: Nanos = 4 * SECOND;
const MANA_REGEN: f64 = 8.0;
/// Numbers this close count as equal, as they do in statblock.
const EPSILON: f64 = 1e-9;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Class {
    #[default]
    Warrior,
    Rogue,
    Mage,
    Priest,
}

/// A status whose stacks all expire together.
#[derive(Clone, Default)]
pub struct Stacks {
    count: u8,
    until: Nanos,
}

impl Stacks {
    pub fn add(&mut self, now: Nanos, limit: u8, duration: Nanos) {
        self.count = limit.min(self.at(now) + 1);
        self.until = now + duration;
    }

    fn at(&self, now: Nanos) -> u8 {
        if now < self.until { self.count } else { 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Burn {
    pub until: Nanos,
    pub next_pulse: Nanos,
}

#[derive(Clone, Default)]
pub struct Fighter {
    pub class: Class,
    /// The time up to which the pools have regenerated. Every read is of this moment.
    now: Nanos,
    pub health: f64,
    health_regen_from: Nanos,
    pub mana: f64,
    pub is_dead: bool,
    /// When each of the class's two abilities is off cooldown.
    pub ready_at: [Nanos; 2],
    pub thorns_ready_at: Nanos,
    /// When the fireball that is being cast lands.
    pub cast_ends: Option<Nanos>,
    pub stunned_until: Nanos,
    slowed_until: Nanos,
    /// A slow that Last Stand's tenacity has weakened.
    weakly_slowed_until: Nanos,
    pub sunder: Stacks,
    fury: Stacks,
    ward: f64,
    ward_until: Nanos,
    /// One for each mage of the squad.
    pub burns: [Option<Burn>; 2],
}

impl Fighter {
    pub fn new(class: Class) -> Self {
        let mut fighter = Self { class, ..Self::default() };
        fighter.health = fighter.max_health();
        fighter.mana = fighter.max_mana();
        fighter
    }

    fn strength(&self) -> f64 {
        match self.class {
            Class::Warrior => 25.0,
            Class::Rogue => 18.0 * (1.0 + 0.1 * f64::from(self.fury.count)),
            Class::Mage | Class::Priest => 10.0,
        }
    }

    fn intellect(&self) -> f64 {
        match self.class {
            Class::Warrior | Class::Rogue => 10.0,
            Class::Mage => 30.0,
            Class::Priest => 25.0,
        }
    }

    fn max_health(&self) -> f64 {
        400.0 + 10.0 * self.strength()
    }

    fn max_mana(&self) -> f64 {
        60.0 + 4.0 * self.intellect()
    }

    pub fn attack_power(&self) -> f64 {
        1.0 + self.strength() / 50.0
    }

    pub fn spell_power(&self) -> f64 {
        1.0 + self.intellect() / 50.0
    }

    pub fn haste(&self) -> f64 {
        1.0 + 0.05 * f64::from(self.fury.count)
    }

    fn is_in_last_stand(&self) -> bool {
        matches!(self.class, Class::Warrior | Class::Priest)
            && self.health <= 0.35 * self.max_health() + EPSILON
    }

    pub fn armour(&self) -> f64 {
        let plate = if self.class == Class::Warrior { 25.0 } else { 0.0 };
        let last_stand = if self.is_in_last_stand() { 30.0 } else { 0.0 };
        20.0 + plate + last_stand - 4.0 * f64::from(self.sunder.at(self.now))
    }

    pub fn move_speed(&self) -> f64 {
        let base = if self.class == Class::Warrior { 0.9 } else { 1.0 };
        if self.now < self.slowed_until {
            base * 0.7
        } else if self.now < self.weakly_slowed_until {
            base * 0.79
        } else {
            base
        }
    }

    /// Call before anything reads or changes the fighter.
    pub fn catch_up(&mut self, now: Nanos) {
        if self.fury.count > 0 && self.fury.until <= now {
            self.regenerate(self.fury.until);
            self.change_fury(|fury| fury.count = 0);
        }
        self.regenerate(now);
    }

    fn regenerate(&mut self, until: Nanos) {
        if !self.is_dead {
            let seconds_since = |start: Nanos| until.saturating_sub(start) as f64 / SECOND as f64;
            let health_gain = HEALTH_REGEN * seconds_since(self.now.max(self.health_regen_from));
            self.health = self.max_health().min(self.health + health_gain);
            self.mana = self.max_mana().min(self.mana + MANA_REGEN * seconds_since(self.now));
        }
        self.now = until;
    }

    pub fn add_fury(&mut self) {
        let now = self.now;
        self.change_fury(|fury| fury.add(now, 3, 4 * SECOND));
    }

    /// Fury moves the maximum of health, which keeps its fraction.
    fn change_fury(&mut self, change: impl FnOnce(&mut Stacks)) {
        let fraction = self.health / self.max_health();
        change(&mut self.fury);
        self.health = fraction * self.max_health();
    }

    pub fn add_slow(&mut self) {
        let until = self.now + 3 * SECOND;
        if self.is_in_last_stand() {
            self.weakly_slowed_until = until;
        } else {
            self.slowed_until = until;
        }
    }

    pub fn add_ward(&mut self, amount: f64) {
        self.ward = amount;
        self.ward_until = self.now + 6 * SECOND;
    }

    /// Gives whether there was enough.
    pub fn spend_mana(&mut self, cost: f64) -> bool {
        let can_pay = self.mana >= cost - EPSILON;
        if can_pay {
            self.mana -= cost;
        }
        can_pay
    }

    /// Gives the health lost, after the ward has taken its share.
    pub fn take_damage(&mut self, amount: f64) -> f64 {
        let absorbed = if self.now < self.ward_until { amount.min(self.ward) } else { 0.0 };
        self.ward -= absorbed;
        let dealt = self.health.min(amount - absorbed);
        self.change_health(-dealt);
        if self.health <= EPSILON {
            self.is_dead = true;
            self.cast_ends = None;
            self.burns = [None; 2];
        }
        dealt
    }

    pub fn heal(&mut self, amount: f64) {
        if !self.is_dead {
            self.change_health(amount.min(self.max_health() - self.health));
        }
    }

    fn change_health(&mut self, change: f64) {
        if change.abs() > EPSILON {
            self.health += change;
            self.health_regen_from = self.now + HEALTH_REGEN_DELAY;
        }
    }

    pub fn revive(&mut self) {
        self.is_dead = false;
        self.health = self.max_health();
    }
}
