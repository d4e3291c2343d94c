//! A long seeded scene that uses every mechanic, and must give the same hash on every platform.

mod hash;
mod player;

use std::collections::BTreeSet;
use std::error::Error;

use statblock::{CalculationContext, EventKind, RemovalCause, Rules, World};

use hash::Hash;
use player::Player;

const RULES: &str = include_str!("rules.toml");
const ACTS: u32 = 40;
const TURNS_PER_ACT: u32 = 500;

/// What came of the scene.
pub struct Played {
    /// The hash of every result and event, and of all that a host can read after each act.
    pub behaviour: u64,
    /// The hash of the saved bytes after each act.
    pub format: u64,
    /// The world halfway through.
    pub save: Vec<u8>,
    /// The kinds of event that occurred.
    pub kinds: BTreeSet<EventKind>,
    /// The ways in which effects ended.
    pub causes: BTreeSet<RemovalCause>,
}

impl Played {
    /// Both hashes, as the file `pinned-hash` has them.
    pub fn hashes(&self) -> String {
        format!("behaviour {:016x}\nformat {:016x}", self.behaviour, self.format)
    }
}

/// Plays the scene. Given a [`Played::save`], from any platform, it plays the second half in a world loaded from that.
pub fn play(resume: Option<&[u8]>) -> Result<Played, Box<dyn Error>> {
    let rules = Rules::from_toml(RULES)?;
    let mut player = Player::new(new_world(&rules)?);
    let mut save = Vec::new();
    let mut format = Hash::default();
    for act in 0..ACTS {
        if act == ACTS / 2 {
            save = player.world.save();
            if let Some(bytes) = resume {
                player.world = new_world(&rules)?;
                player.world.load(bytes)?;
            }
        }
        if act == ACTS * 3 / 4 {
            player.world.reload(rebalanced()?)?;
        }
        (0..TURNS_PER_ACT).try_for_each(|_| player.take_turn())?;
        player.note_state()?;
        format.add(player.world.state_hash());
    }
    Ok(Played {
        behaviour: player.behaviour.0,
        format: format.0,
        save,
        kinds: player.kinds,
        causes: player.causes,
    })
}

fn new_world(rules: &Rules) -> Result<World, Box<dyn Error>> {
    let mut world = World::with_seed(rules.clone(), 0x5eed);
    world.register("Falloff", |context: &CalculationContext| {
        Ok(context.input() / (1.0 + context.origin().map_or(0.0, |[distance, ..]| distance)))
    })?;
    Ok(world)
}

fn rebalanced() -> Result<Rules, Box<dyn Error>> {
    let text = RULES.replace("3.3 * Strength", "2.9 * Strength").replace("Thorns", "Spikes");
    Ok(Rules::from_toml(&(text + "[renames.effects]\nThorns = \"Spikes\"\n"))?)
}
