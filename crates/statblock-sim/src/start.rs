//! What a scenario leaves for the fights to begin with.

use std::path::Path;

use statblock::{Entity, ForcedDice, Layer, Rules, World};
use statblock_scenario::{Case, Entry, Files, Options, Priority};

use crate::error::{Error, refuse};

#[derive(Clone)]
pub(crate) struct StartState {
    pub world: World,
    pub cast: Vec<(String, Entity)>,
    pub priorities: Vec<Priority>,
    /// Those of the rules.
    pub warnings: Vec<String>,
}

impl StartState {
    /// Plays the scenario as it is written.
    pub(crate) fn original(case: &Case, files: &dyn Files) -> Result<Self, Error> {
        Self::play(case, files, true)
    }

    /// Plays it under other rules, for which its expectations were not written.
    pub(crate) fn under(case: &Case, rules: Rules) -> Result<Self, Error> {
        struct Unread;
        impl Files for Unread {
            fn layer(&self, _: &Path) -> Result<Layer, String> {
                Ok(Layer::new())
            }
        }
        Self::play(&case.clone().with_rules(rules), &Unread, false)
    }

    pub(crate) fn entity(&self, name: &str) -> Option<Entity> {
        self.cast.iter().find(|(known, _)| known == name).map(|&(_, entity)| entity)
    }

    pub(crate) fn priorities_of(&self, entity: Entity) -> impl Iterator<Item = &Priority> {
        self.priorities.iter().filter(move |priority| priority.entity == entity)
    }

    /// Of the world's state, and of what a save leaves out: forced dice and priority lists. Without those it is the
    /// state's own hash.
    pub(crate) fn hash(&self) -> u64 {
        let dice = self.world.forced_dice();
        let mut rest = if dice == ForcedDice::default() { String::new() } else { format!("{dice:?}\n") };
        for (name, entity) in &self.cast {
            for priority in self.priorities_of(*entity) {
                let ability = self.world.rules().name(priority.ability).unwrap_or_default();
                rest += &format!("{name} {ability} {}\n", priority.formula());
            }
        }
        // FNV-1a, since the standard library's hashes may change from one Rust to the next.
        rest.bytes().fold(self.world.state_hash(), |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    }

    fn play(case: &Case, files: &dyn Files, is_strict: bool) -> Result<Self, Error> {
        let (mut cast, mut warnings, mut reloads) = (Vec::new(), Vec::new(), false);
        let report = case.run(files, Options::default(), &mut |entry| match entry {
            Entry::State(state) => cast = state.entities().map(|(name, id)| (name.to_owned(), id)).collect(),
            Entry::Warning(warning) => warnings.push(warning.to_string()),
            Entry::Command { text, .. } => reloads |= text.split_whitespace().next() == Some("reload"),
            _ => {}
        });
        if let Some(failure) = report.failures().iter().find(|failure| is_strict || failure.is_fatal()) {
            refuse!("the scenario fails\n{failure}");
        }
        let priorities = report.priorities().to_vec();
        match report.into_world() {
            Some(_) if reloads => {
                refuse!("a scenario that sets up a fight cannot `reload`; give its rules with `use`")
            }
            Some(world) => Ok(Self { world, cast, priorities, warnings }),
            None => refuse!("the scenario makes no world"),
        }
    }
}
