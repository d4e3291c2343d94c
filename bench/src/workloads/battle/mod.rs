//! A whole fight, with abilities, costs, triggers, shields and statuses.

mod floor;

use crate::data::ENTITIES;
use crate::fight::{Battle, Game, OursFight, ROUNDS, Tally};
use crate::workload::{FLOOR, OURS, Side, Workload};
use floor::FloorFight;

pub const WORKLOAD: Workload = Workload {
    name: "battle",
    summary: "Per frame: a fight in which everyone asks for an ability twice a second",
    unit: "us",
    entities: ENTITIES,
    rounds: ROUNDS,
    sides: &[
        Side::new::<Battle<Brawl, OursFight<Brawl>>>(OURS),
        Side::new::<Battle<Brawl, FloorFight>>(FLOOR),
    ],
};

pub struct Brawl;

impl Game for Brawl {
    type Floor = FloorFight;

    const RULES: &str = include_str!("rules.toml");
    const KITS: [&str; 4] = ["Warrior", "Rogue", "Mage", "Priest"];
    const STATS: [&str; 4] = ["Health", "Mana", "Armour", "MoveSpeed"];
    const REFERENCE: Option<(usize, Tally)> = Some((
        1_000,
        Tally { requests: 20_000, used: 6_641, hits: 9_753, pulses: 2_865, statuses: 5_218, deaths: 86 },
    ));
}
