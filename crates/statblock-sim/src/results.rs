//! What fights came to, in a form that can be stored and merged without loss.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, refuse};
use crate::plan::Plan;
use crate::settings::{SEEDS, Seeds};
use crate::sums::Sums;

const FORMAT: &str = "statblock-sim";
const VERSION: u32 = 1;

/// The outcome of some seeds of a [`Simulation`](crate::Simulation).
#[derive(Clone, Debug, PartialEq)]
pub struct Results(pub(crate) Part);

/// As it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Part {
    format: String,
    version: u32,
    /// Rising, with a gap between each and the next.
    pub seeds: Vec<Seeds>,
    pub plan: Plan,
    pub points: Vec<Tally>,
}

/// By fighter, and then by ability, effect or status.
pub(crate) type ByFighter = BTreeMap<String, BTreeMap<String, Sums>>;

/// The fights at one point of the sweeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tally {
    /// The seconds of the fights that each side won. The other fights were draws.
    pub wins: BTreeMap<String, Sums>,
    pub damage: ByFighter,
    pub uses: ByFighter,
    pub uptime: ByFighter,
}

impl Tally {
    pub(crate) fn merge(&mut self, other: &Self) {
        let merge = |ours: &mut BTreeMap<String, Sums>, theirs: &BTreeMap<String, Sums>| {
            theirs.iter().for_each(|(name, sums)| ours.entry(name.clone()).or_default().merge(sums));
        };
        merge(&mut self.wins, &other.wins);
        let pairs = [
            (&mut self.damage, &other.damage),
            (&mut self.uses, &other.uses),
            (&mut self.uptime, &other.uptime),
        ];
        for (ours, theirs) in pairs {
            theirs.iter().for_each(|(name, sums)| merge(ours.entry(name.clone()).or_default(), sums));
        }
    }

    /// The fights that some side won.
    pub(crate) fn decided(&self) -> u64 {
        self.wins.values().map(|sums| sums.fights).fold(0, u64::saturating_add)
    }

    fn is_possible(&self, plan: &Plan, fights: u64) -> bool {
        let measures = [&self.damage, &self.uses, &self.uptime].into_iter().flat_map(BTreeMap::values);
        let mut all = measures.chain([&self.wins]).flat_map(BTreeMap::values);
        self.decided() <= fights
            && self.wins.keys().all(|name| plan.sides.iter().any(|side| side.name == *name))
            && all.all(|sums| sums.fights <= fights && sums.is_possible())
    }
}

impl Results {
    pub(crate) fn new(plan: Plan, seeds: Seeds, points: Vec<Tally>) -> Self {
        Self(Part { format: FORMAT.to_owned(), version: VERSION, seeds: vec![seeds], plan, points })
    }

    /// The seeds that were fought, as rising ranges. More than one means that some between them are missing.
    pub fn seeds(&self) -> &[Seeds] {
        &self.0.seeds
    }

    /// Adds the results of other seeds, to give exactly what one run of them all would.
    /// It refuses, and changes nothing, if a seed is in both or if they come from different simulations.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if let Some(what) = self.0.plan.difference(&other.0.plan) {
            refuse!("they differ in the {what}");
        }
        self.0.seeds = join([self.seeds(), other.seeds()].concat())?;
        self.0.points.iter_mut().zip(&other.0.points).for_each(|(ours, theirs)| ours.merge(theirs));
        Ok(())
    }

    /// As a part, which is JSON, for [`Self::from_part`].
    pub fn to_part(&self) -> String {
        // Only a map with other keys than text could fail.
        serde_json::to_string_pretty(&self.0).unwrap_or_default() + "\n"
    }

    /// Reads a part.
    pub fn from_part(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head {
            format: String,
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let unreadable = |error| Error(format!("it is damaged, or is no part of a simulation: {error}"));
        let Head { format, version } = serde_json::from_str(text).map_err(unreadable)?;
        if format != FORMAT {
            refuse!("it is no part of a simulation");
        }
        if version != VERSION {
            refuse!("it has version {version}, and this statblock reads version {VERSION}; update statblock");
        }
        let mut part: Part = serde_json::from_str(text).map_err(unreadable)?;
        part.plan.check_size()?;
        part.seeds = join(part.seeds)?;
        let (plan, fights) = (&part.plan, part.fights());
        let is_whole = fights > 0 && [part.points.len(), plan.starts.len()] == [plan.points(); 2];
        if !is_whole || !part.points.iter().all(|tally| tally.is_possible(plan, fights)) {
            refuse!("it is damaged: its sums do not fit its seeds and sweeps");
        }
        Ok(Self(part))
    }
}

impl Part {
    /// At each point.
    pub(crate) fn fights(&self) -> u64 {
        self.seeds.iter().map(|seeds| seeds.count()).sum()
    }
}

fn join(mut ranges: Vec<Seeds>) -> Result<Vec<Seeds>, Error> {
    if ranges.iter().map(|seeds| seeds.count()).fold(0, u64::saturating_add) > SEEDS {
        refuse!("there may be at most {SEEDS} seeds");
    }
    ranges.sort_by_key(|seeds| seeds.first);
    let mut joined: Vec<Seeds> = Vec::new();
    for next in ranges {
        match joined.last_mut() {
            Some(known) if next.first <= known.last => {
                refuse!("the seeds {} would count twice", Seeds { last: known.last.min(next.last), ..next });
            }
            Some(known) if next.first - 1 == known.last => known.last = next.last,
            _ => joined.push(next),
        }
    }
    Ok(joined)
}
