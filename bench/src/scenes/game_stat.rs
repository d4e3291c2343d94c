//! `game_stat`, with the queue of expiries that it leaves to its user.

use std::collections::VecDeque;
use std::time::Duration;

use game_stat::prelude::{Stat, StatModifier, StatModifierHandle};

use super::Scene;
use crate::Result;
use crate::data::{ATTRIBUTES, BASE, BUFF_DURATION, BUFFED, FRAME, START_HEALTH, bonus};

/// As in the crate's examples. Further modifiers move to the heap.
const INLINE_MODIFIERS: usize = 2;

pub struct Unit {
    pub attributes: [Stat<INLINE_MODIFIERS>; ATTRIBUTES.len()],
    health: f64,
}

pub struct GameStat {
    pub units: Vec<Unit>,
    /// A workload's effects all last equally long, so the cheapest queue keeps them in order.
    expiries: VecDeque<(u64, StatModifierHandle)>,
    now_nanos: u64,
}

impl GameStat {
    pub fn new(entities: usize) -> Self {
        let unit = |_| Unit { attributes: std::array::from_fn(|_| Stat::from(BASE)), health: START_HEALTH };
        Self { units: (0..entities).map(unit).collect(), expiries: VecDeque::new(), now_nanos: 0 }
    }

    pub fn buffed(entities: usize) -> Self {
        let mut scene = Self::new(entities);
        for entity in 0..entities {
            for attribute in BUFFED {
                scene.apply(
                    entity,
                    attribute,
                    StatModifier::Flat(bonus(entity, attribute) as f32),
                    BUFF_DURATION,
                );
            }
        }
        scene
    }

    #[inline]
    pub fn apply(&mut self, entity: usize, attribute: usize, modifier: StatModifier, duration: Duration) {
        let handle = self.units[entity].attributes[attribute].add_modifier(modifier);
        self.expiries.push_back((self.now_nanos + duration.as_nanos() as u64, handle));
    }

    /// Dropping its handle is what removes a modifier.
    pub fn frame(&mut self) {
        self.now_nanos += FRAME.as_nanos() as u64;
        while self.expiries.front().is_some_and(|(due, _)| *due <= self.now_nanos) {
            self.expiries.pop_front();
        }
    }
}

impl Scene for GameStat {
    fn entity_count(&self) -> usize {
        self.units.len()
    }

    fn attribute(&self, entity: usize, attribute: usize) -> Result<f64> {
        Ok(self.units[entity].attributes[attribute].value().into())
    }

    fn health(&self, entity: usize) -> Result<f64> {
        Ok(self.units[entity].health)
    }
}
