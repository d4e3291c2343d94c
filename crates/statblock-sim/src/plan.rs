//! All that decides a fight but its seed. Results merge only if their plans are equal.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use statblock::{AbilityId, Entity, TagId};

use crate::aim::{self, AimedAt};
use crate::error::{Error, hint, refuse};
use crate::numbers;
use crate::settings::{POINTS, SWEEPS, Settings, Sweep};
use crate::start::StartState;

const FIGHTERS: usize = 256;
const LONGEST: Duration = Duration::from_secs(24 * 3600);
const SHORTEST: Duration = Duration::from_millis(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Plan {
    /// The release that fought. Another may fight differently.
    pub release: String,
    /// Their fingerprint, before any sweep.
    pub rules: String,
    /// Every entity's name, in the world's order.
    pub cast: Vec<String>,
    pub sides: Vec<Side>,
    /// By ability. Any other is aimed at an enemy.
    pub aims: BTreeMap<String, AimedAt>,
    pub time_limit_nanos: u64,
    pub reaction_nanos: u64,
    pub takes_best: bool,
    pub sweeps: Vec<Sweep>,
    /// The hash of all that the scenario leaves for the fights, for each point.
    pub starts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Side {
    pub name: String,
    pub members: Vec<String>,
}

impl Plan {
    /// One without its `starts` yet.
    pub(crate) fn new(start: &StartState, settings: &Settings) -> Result<Self, Error> {
        let nanos = |what: &str, time: Duration| {
            if !(SHORTEST..=LONGEST).contains(&time) {
                refuse!(
                    "the {what} must be from {} to {} seconds",
                    SHORTEST.as_secs_f64(),
                    LONGEST.as_secs()
                );
            }
            Ok(time.as_nanos() as u64)
        };
        let plan = Self {
            release: env!("CARGO_PKG_VERSION").to_owned(),
            rules: format!("{:016x}", start.world.rules().fingerprint()),
            cast: start.cast.iter().map(|(name, _)| name.clone()).collect(),
            sides: sides(start, &settings.sides)?,
            aims: aims(start, &settings.aims)?,
            time_limit_nanos: nanos("time limit", settings.time_limit)?,
            reaction_nanos: nanos("reaction time", settings.reaction)?,
            takes_best: settings.takes_best,
            sweeps: settings.sweeps.clone(),
            starts: Vec::new(),
        };
        plan.check_size()?;
        Ok(plan)
    }

    pub(crate) fn check_size(&self) -> Result<(), Error> {
        if self.sweeps.len() > SWEEPS || !(1..=POINTS).contains(&self.points()) {
            refuse!("there may be {SWEEPS} sweeps, with {POINTS} combinations of their values");
        }
        if self.sides.len() < 2 {
            refuse!(
                "a fight needs two sides; spawn at least two entities, and name the sides if they share a team"
            );
        }
        if self.sides.len().max(self.fighters().count()) > FIGHTERS {
            refuse!("a fight has at most {FIGHTERS} fighters");
        }
        Ok(())
    }

    /// For a search or a ranking, where a sweep can only fix another number.
    pub(crate) fn check_one_point(&self) -> Result<(), Error> {
        match self.sweeps.iter().find(|sweep| sweep.values.len() > 1) {
            Some(sweep) => refuse!("a search or a ranking takes only one value for `{}`", sweep.path),
            None => Ok(()),
        }
    }

    pub(crate) fn time_limit(&self) -> Duration {
        Duration::from_nanos(self.time_limit_nanos)
    }

    pub(crate) fn fighters(&self) -> impl Iterator<Item = &String> {
        self.sides.iter().flat_map(|side| &side.members)
    }

    /// How many combinations the sweeps have. Without any there is one.
    pub(crate) fn points(&self) -> usize {
        self.sweeps.iter().map(|sweep| sweep.values.len()).fold(1, usize::saturating_mul)
    }

    /// Each sweep's value at a point. The last changes fastest.
    pub(crate) fn values(&self, mut point: usize) -> Vec<f64> {
        let mut values = Vec::new();
        for sweep in self.sweeps.iter().rev() {
            values.insert(0, sweep.values[point % sweep.values.len()]);
            point /= sweep.values.len();
        }
        values
    }

    /// Says at which point an error arose.
    pub(crate) fn blame(&self, point: usize, error: Error) -> Error {
        let settings = self.sweeps.iter().zip(self.values(point));
        let settings: Vec<_> = settings.map(|(sweep, value)| format!("`{}={value}`", sweep.path)).collect();
        if settings.is_empty() { error } else { Error(format!("with {}: {error}", settings.join(" and "))) }
    }

    /// The first way in which it differs from another, in words.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let Self {
            release,
            rules,
            cast,
            sides,
            aims,
            time_limit_nanos,
            reaction_nanos,
            takes_best,
            sweeps,
            starts,
        } = other;
        let differences = [
            (self.release != *release, "release of statblock"),
            (self.rules != *rules, "rules"),
            (self.sweeps != *sweeps, "sweeps"),
            (self.cast != *cast || self.starts != *starts, "scenario"),
            (self.sides != *sides, "sides"),
            (self.aims != *aims, "aims"),
            (self.time_limit_nanos != *time_limit_nanos, "time limit"),
            (self.reaction_nanos != *reaction_nanos, "reaction time"),
            (self.takes_best != *takes_best, "way of choosing abilities"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

fn sides(start: &StartState, named: &[Vec<String>]) -> Result<Vec<Side>, Error> {
    let mut sides: Vec<Side> = Vec::new();
    for words in named {
        let members = words.iter().map(|word| members(start, word)).collect::<Result<Vec<_>, _>>()?.concat();
        if members.is_empty() {
            refuse!("nobody is on the side `{}`", words.join(","));
        }
        sides.push(Side { name: words.join("+"), members });
    }
    let mut seen = BTreeSet::new();
    if let Some(twice) = sides.iter().flat_map(|side| &side.members).find(|member| !seen.insert(*member)) {
        refuse!("`{twice}` is named twice among the sides");
    }
    for (name, entity) in start.cast.iter().filter(|_| named.is_empty()) {
        let team = team(start, *entity)?.unwrap_or(name);
        match sides.iter_mut().take(FIGHTERS).find(|side| side.name == team) {
            Some(side) => side.members.push(name.clone()),
            None => sides.push(Side { name: team.to_owned(), members: vec![name.clone()] }),
        }
    }
    Ok(sides)
}

fn team(start: &StartState, entity: Entity) -> Result<Option<&str>, Error> {
    let mut tags = start.world.tags(entity)?.filter_map(|(tag, _)| start.world.rules().name(tag));
    Ok(tags.find(|tag| tag.starts_with("Team.")))
}

/// The entity of that name, or those with that tag.
fn members(start: &StartState, word: &str) -> Result<Vec<String>, Error> {
    let (rules, names) = (start.world.rules(), start.cast.iter().map(|(name, _)| name.as_str()));
    if names.clone().any(|name| name == word) {
        return Ok(vec![word.to_owned()]);
    }
    let Ok(tag) = rules.tag(word) else {
        let tags = rules.all::<TagId>().filter_map(|tag| rules.name(tag));
        refuse!("there is no entity or tag `{word}` to put on a side{}", hint(word, names.chain(tags)));
    };
    let tagged = start.cast.iter().filter(|(_, entity)| start.world.has_tag(*entity, tag) == Ok(true));
    Ok(tagged.map(|(name, _)| name.clone()).collect())
}

fn aims(start: &StartState, stated: &[(String, AimedAt)]) -> Result<BTreeMap<String, AimedAt>, Error> {
    let rules = start.world.rules();
    let outline = numbers::outline(rules);
    let names = rules.all::<AbilityId>().filter_map(|ability| rules.name(ability));
    let mut aims: BTreeMap<_, _> =
        names.filter_map(|name| Some((name.to_owned(), aim::guess(&outline, name)?))).collect();
    for (name, aim) in stated {
        rules.ability(name).map_err(|unknown| Error(unknown.to_string()))?;
        aims.insert(name.clone(), *aim);
    }
    aims.retain(|_, aim| *aim != AimedAt::Enemy);
    Ok(aims)
}
