//! A world as the scenario leaves it, ready to be fought in again and again.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use statblock::{
    AbilityId, EffectId, Entity, EventKind, Layer, Role, Rules, Snapshot, TagId, VitalId, World,
};
use statblock_scenario::{Case, Entry, Files, Options};
use toml::de::{DeTable, DeValue};

use crate::aim::{AimedAt, definition, field, items};
use crate::error::{Error, refuse};
use crate::numbers;
use crate::plan::Plan;
use crate::window::Window;

/// What a scenario ends with.
pub(crate) struct StartState {
    pub world: World,
    pub cast: Vec<(String, Entity)>,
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
        match report.into_world() {
            Some(_) if reloads => {
                refuse!("a scenario that sets up a fight cannot `reload`; give its rules with `use`")
            }
            Some(world) => Ok(Self { world, cast, warnings }),
            None => refuse!("the scenario makes no world"),
        }
    }
}

/// Each thread makes its own, so that they share no memory that is written to.
pub(crate) struct Arena {
    pub world: World,
    pub start: Snapshot,
    pub setup: FightSetup,
}

/// What stays the same from fight to fight.
pub(crate) struct FightSetup {
    pub fighters: Vec<Fighter>,
    /// In the order of their ids.
    usages: Vec<(AbilityId, AbilityUsage)>,
    /// The tags whose uptime is measured.
    pub statuses: BTreeSet<TagId>,
    pub health: Option<VitalId>,
    /// The tag `Ability`, which an ability's own hits have and the later pulses of its effects lack.
    pub ability_tag: Option<TagId>,
    pub began: Duration,
    pub time_limit: Duration,
    pub reaction: Duration,
    pub takes_best: bool,
}

pub(crate) struct Fighter {
    pub name: String,
    pub entity: Entity,
    pub side: usize,
    /// Those that it starts with.
    pub statuses: Vec<TagId>,
}

/// How an ability is used.
pub(crate) struct AbilityUsage {
    pub aim: AimedAt,
    /// Whether it waits for the game to report a hit.
    pub needs_hit: bool,
    /// Whether it keeps other abilities from being used while it runs.
    pub blocks: bool,
    /// Whether using it while it runs would start it over.
    pub restarts: bool,
    /// Whether nothing can let it be used again before its cooldown has run out on the world's clock.
    pub has_plain_cooldown: bool,
    pub windows: Vec<Window>,
}

impl FightSetup {
    pub(crate) fn position(&self, entity: Entity) -> Option<usize> {
        self.fighters.iter().position(|fighter| fighter.entity == entity)
    }

    pub(crate) fn usage(&self, ability: AbilityId) -> &AbilityUsage {
        &self.usages[self.usages.partition_point(|&(known, _)| known < ability)].1
    }
}

impl Arena {
    pub(crate) fn new(StartState { mut world, cast, .. }: StartState, plan: &Plan) -> Result<Self, Error> {
        use EventKind::*;
        let rules = world.rules().clone();
        let outline = numbers::outline(&rules);
        let (statuses, health) = (statuses(&rules, &outline), rules.role(Role::Health));
        let mut fighters = Vec::new();
        for (side, members) in plan.sides.iter().map(|side| &side.members).enumerate() {
            for name in members {
                let Some(&(_, entity)) = cast.iter().find(|(known, _)| known == name) else {
                    refuse!("`{name}` is not there at the end of the scenario");
                };
                if world.is_dead(entity)? || world.vital_by_role(entity, Role::Health)?.value == 0.0 {
                    refuse!(
                        "`{name}` is already down at the end of the scenario, which is where the fights begin"
                    );
                }
                let held = world.tags(entity)?.map(|(tag, _)| tag).filter(|tag| statuses.contains(tag));
                fighters.push(Fighter { name: name.clone(), entity, side, statuses: held.collect() });
            }
        }
        let cooldowns_keep_time = !outline.values().any(|section| moves_cooldowns(section.get_ref()))
            && !has_modifier_of(&outline, "recharge")
            && definition(&outline, "roles", "time_scale").is_none()
            && fighters.iter().all(|fighter| world.time_scale(fighter.entity) == Ok(1.0));
        let costs_are_plain = !has_modifier_of(&outline, "cost");
        let usages = rules.all::<AbilityId>().map(|ability| {
            let name = rules.name(ability).unwrap_or_default();
            let written = definition(&outline, "abilities", name);
            let lists = |key| written.is_some_and(|written| items(written, key).next().is_some());
            let lacks = |key| written.is_some_and(|written| field(written, key).is_none());
            let says = |key, word| written.and_then(|written| field(written, key)?.as_str()) == Some(word);
            let usage = AbilityUsage {
                aim: plan.aims.get(name).copied().unwrap_or(AimedAt::Enemy),
                needs_hit: lists("on_hit"),
                blocks: lists("blocks"),
                restarts: says("recast", "restart"),
                has_plain_cooldown: cooldowns_keep_time
                    && lacks("charges")
                    && lacks("clock")
                    && !says("cooldown_from", "finish"),
                windows: written
                    .map(|written| Window::all_of(written, &rules, costs_are_plain))
                    .unwrap_or_default(),
            };
            (ability, usage)
        });
        let mut usages: Vec<_> = usages.collect();
        usages.sort_by_key(|&(ability, _)| ability);
        let setup = FightSetup {
            fighters,
            usages,
            statuses,
            health,
            ability_tag: rules.tag("Ability").ok(),
            began: world.now(),
            time_limit: Duration::from_nanos(plan.time_limit_nanos),
            reaction: Duration::from_nanos(plan.reaction_nanos),
            takes_best: plan.takes_best,
        };
        let fates = [VitalChanged, VitalDepleted, Died, Revived];
        let measures = [Damaged, Activated, TagGained, TagLost];
        world.set_recorded_events(
            &[&fates[..], &measures, &[PulseFailed, FormulaFailed, LimitReached]].concat(),
        );
        Ok(Self { start: world.snapshot(), world, setup })
    }
}

/// Whether there is a `cooldown` action anywhere below.
fn moves_cooldowns(value: &DeValue<'_>) -> bool {
    match value {
        DeValue::Table(fields) => fields.values().any(|field| moves_cooldowns(field.get_ref())),
        DeValue::Array(items) => items
            .iter()
            .any(|item| field(item.get_ref(), "cooldown").is_some() || moves_cooldowns(item.get_ref())),
        _ => false,
    }
}

/// Whether an effect has a modifier with this `of`.
fn has_modifier_of(outline: &DeTable<'_>, subject: &str) -> bool {
    let effects = outline.get("effects").and_then(|effects| effects.get_ref().as_table());
    let mut modifiers =
        effects.into_iter().flatten().flat_map(|(_, effect)| items(effect.get_ref(), "modifiers"));
    modifiers.any(|modifier| field(modifier, "of").and_then(DeValue::as_str) == Some(subject))
}

/// Every effect's status, and the tags under `State`.
fn statuses(rules: &Rules, outline: &DeTable<'_>) -> BTreeSet<TagId> {
    let of_effects = rules.all::<EffectId>().filter_map(|effect| {
        rules.tag(field(definition(outline, "effects", rules.name(effect)?)?, "status")?.as_str()?).ok()
    });
    let states =
        rules.all::<TagId>().filter(|&tag| rules.name(tag).is_some_and(|name| name.starts_with("State.")));
    of_effects.chain(states).collect()
}
