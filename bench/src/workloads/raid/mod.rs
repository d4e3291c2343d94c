//! A whole fight, with hooks, modifiers of hits, parts and pets.

mod floor;

use statblock::{Entity, World};

use crate::Result;
use crate::data::ENTITIES;
use crate::fight::{Battle, Game, OursFight, ROUNDS, SQUAD};
use crate::workload::{FLOOR, OURS, Side, Workload};
use floor::FloorRaid;

pub const WORKLOAD: Workload = Workload {
    name: "raid",
    summary: "Per frame: such a fight with hooks, modifiers of hits, parts and pets",
    unit: "us",
    entities: ENTITIES,
    rounds: ROUNDS,
    sides: &[Side::new::<Battle<Raid, OursFight<Raid>>>(OURS), Side::new::<Battle<Raid, FloorRaid>>(FLOOR)],
};

/// A squad is two teams, each with one fighter of every kit.
const TEAM: usize = SQUAD / 2;
// The places in a team.
const WARLOCK: usize = 0;
const DEMON: usize = 1;
const PALADIN: usize = 2;
const ROGUE: usize = 3;

struct Raid;

impl Game for Raid {
    type Floor = FloorRaid;

    const RULES: &str = include_str!("rules.toml");
    const KITS: [&str; TEAM] = ["Warlock", "Demon", "Paladin", "Rogue"];
    const STATS: [&str; 4] = ["Health", "Energy", "Souls", "Parries"];

    fn link(world: &mut World, fighters: &[Entity]) -> Result<()> {
        let minion = world.rules().effect("Minion")?;
        for team in fighters.chunks(TEAM) {
            world.apply(team[DEMON], minion.with().source(team[WARLOCK]))?;
        }
        Ok(())
    }

    /// The member of the other team who has the kit of the one drawn.
    fn target(user: usize, drawn: usize) -> usize {
        let other_team = (user / TEAM) ^ 1;
        other_team * TEAM + drawn % TEAM
    }
}
