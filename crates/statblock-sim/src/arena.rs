//! A world as the scenario leaves it, ready to be fought in again and again.

use std::time::Duration;

use statblock::{AbilityId, EffectId, Entity, EventKind, Role, Rules, Snapshot, TagId, VitalId, World};
use statblock_scenario::Priority;
use toml::de::DeTable;

use crate::aim::{definition, field};
use crate::error::{Error, refuse};
use crate::fight::Scratch;
use crate::numbers;
use crate::plan::Plan;
use crate::start::StartState;
use crate::usage::{self, AbilityUsage};

/// The events that say who wins and when, and those that stop a run.
const FATES: [EventKind; 7] = {
    use EventKind::*;
    [VitalChanged, VitalDepleted, Died, Revived, PulseFailed, FormulaFailed, LimitReached]
};
/// The events behind all other figures.
const MEASURES: [EventKind; 4] =
    [EventKind::Damaged, EventKind::Activated, EventKind::TagGained, EventKind::TagLost];

#[derive(Clone)]
pub(crate) struct Arena {
    pub world: World,
    pub start: Snapshot,
    pub setup: FightSetup,
    pub scratch: Scratch,
}

/// What stays the same from fight to fight.
#[derive(Clone)]
pub(crate) struct FightSetup {
    pub fighters: Vec<Fighter>,
    /// In the order of their ids.
    pub usages: Vec<AbilityUsage>,
    pub can_grant_abilities: bool,
    /// The tags whose uptime is measured, sorted.
    pub statuses: Vec<TagId>,
    pub health: Option<VitalId>,
    /// The tag `Ability`, which an ability's own hits have and the later pulses of its effects lack.
    pub ability_tag: Option<TagId>,
    pub began: Duration,
    pub time_limit: Duration,
    pub reaction: Duration,
    pub takes_best: bool,
}

#[derive(Clone)]
pub(crate) struct Fighter {
    pub name: String,
    pub entity: Entity,
    pub side: usize,
    /// Those that it starts with.
    pub statuses: Vec<TagId>,
    /// Empty if it chooses by score.
    pub priorities: Vec<Priority>,
}

impl FightSetup {
    pub(crate) fn position(&self, entity: Entity) -> Option<usize> {
        self.fighters.iter().position(|fighter| fighter.entity == entity)
    }

    /// The ability's position in `usages`.
    pub(crate) fn usage_of(&self, ability: AbilityId) -> usize {
        self.usages.partition_point(|usage| usage.ability < ability)
    }
}

impl Arena {
    pub(crate) fn new(start: StartState, plan: &Plan) -> Result<Self, Error> {
        let rules = start.world.rules().clone();
        let outline = numbers::outline(&rules);
        let statuses = statuses(&rules, &outline);
        let mut fighters = Vec::new();
        for (side, members) in plan.sides.iter().map(|side| &side.members).enumerate() {
            for name in members {
                fighters.push(Fighter::new(&start, name, side, &statuses)?);
            }
        }
        let mut world = start.world;
        let is_time_scaled = fighters.iter().any(|fighter| world.time_scale(fighter.entity) != Ok(1.0));
        let setup = FightSetup {
            fighters,
            usages: usage::all(&rules, &outline, plan, is_time_scaled),
            can_grant_abilities: usage::can_grant_abilities(&outline),
            statuses,
            health: rules.role(Role::Health),
            ability_tag: rules.tag("Ability").ok(),
            began: world.now(),
            time_limit: plan.time_limit(),
            reaction: Duration::from_nanos(plan.reaction_nanos),
            takes_best: plan.takes_best,
        };
        // A scenario keeps the steps of every hit, which would be an eighth of a fight's work.
        world.set_history_length(0)?;
        world.set_recorded_events(&[&FATES[..], &MEASURES].concat());
        Ok(Self { start: world.snapshot(), scratch: Scratch::new(&world, &setup)?, world, setup })
    }

    /// For fights of which only the winner and the length are read.
    pub(crate) fn without_measures(mut self) -> Self {
        self.world.set_recorded_events(&FATES);
        self
    }
}

impl Fighter {
    fn new(start: &StartState, name: &str, side: usize, statuses: &[TagId]) -> Result<Self, Error> {
        let world = &start.world;
        let Some(entity) = start.entity(name) else {
            refuse!("`{name}` is not there at the end of the scenario");
        };
        if world.is_dead(entity)? || world.vital_by_role(entity, Role::Health)?.value == 0.0 {
            refuse!("`{name}` is already down at the end of the scenario, which is where the fights begin");
        }
        let priorities: Vec<_> = start.priorities_of(entity).cloned().collect();
        let names_the_despawned = |priority: &&Priority| {
            priority
                .condition
                .iter()
                .flat_map(|condition| condition.entities())
                .any(|named| !world.contains(named))
        };
        if let Some(priority) = priorities.iter().find(names_the_despawned) {
            let failure = priority.blame(
                "this condition names an entity that has despawned",
                "name one that fights, or `target`",
            );
            refuse!("the scenario fails\n{failure}");
        }
        let held = world.tags(entity)?.map(|(tag, _)| tag).filter(|tag| statuses.contains(tag));
        Ok(Self { name: name.to_owned(), entity, side, statuses: held.collect(), priorities })
    }
}

/// Every effect's status, and the tags under `State`, sorted.
fn statuses(rules: &Rules, outline: &DeTable<'_>) -> Vec<TagId> {
    let of_effects = rules.all::<EffectId>().filter_map(|effect| {
        rules.tag(field(definition(outline, "effects", rules.name(effect)?)?, "status")?.as_str()?).ok()
    });
    let states =
        rules.all::<TagId>().filter(|&tag| rules.name(tag).is_some_and(|name| name.starts_with("State.")));
    let mut statuses: Vec<_> = of_effects.chain(states).collect();
    statuses.sort();
    statuses.dedup();
    statuses
}
