//! What the rules show of each ability before any fight. Most of it only spares questions to the world, whose answers are
//! sure.

use std::collections::BTreeSet;

use statblock::{AbilityId, Rules};
use toml::de::{DeTable, DeValue};

use crate::aim::{AimedAt, definition, field, items};
use crate::plan::Plan;
use crate::window::{Window, constant};

/// How an ability is used.
#[derive(Clone)]
pub(crate) struct AbilityUsage {
    pub ability: AbilityId,
    pub aim: AimedAt,
    /// Whether it waits for the game to report a hit.
    pub needs_hit: bool,
    /// Whether it keeps other abilities from being used while it runs.
    pub blocks: bool,
    /// Whether using it while it runs would start it over.
    pub restarts: bool,
    /// Whether its score is above 0 whenever it can be used.
    pub is_always_wanted: bool,
    pub recharge: Recharge,
    /// Outside these it cannot be paid for.
    pub cost_windows: Vec<Window>,
    /// Outside these it scores 0.
    pub scorer_windows: Vec<Window>,
}

/// What the time to an ability's next charge, as the world gives it, says of when the ability can be used.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recharge {
    /// Nothing: there is no cooldown, or something may let the ability be used sooner.
    Unsure,
    /// The ability cannot be used before then.
    OneCharge,
    /// The same, if no charge is left.
    Charges,
}

/// Those of all abilities, in the order of their ids. `is_time_scaled` says whether a fighter starts with a time scale.
pub(crate) fn all(
    rules: &Rules,
    outline: &DeTable<'_>,
    plan: &Plan,
    is_time_scaled: bool,
) -> Vec<AbilityUsage> {
    let mut moved = BTreeSet::new();
    outline.values().for_each(|section| find_moved_cooldowns(section.get_ref(), &mut moved));
    let says = |written: &DeValue<'_>, key, word| field(written, key).and_then(DeValue::as_str) == Some(word);
    let cooldowns_keep_time = !is_time_scaled
        && definition(outline, "roles", "time_scale").is_none()
        && !has_modifier_of(outline, "recharge")
        // An action may name a tag in place of an ability.
        && moved.iter().all(|name| rules.ability(name).is_ok());
    let groups_keep_time = moved.is_empty()
        && !definitions(outline, "abilities").any(|written| {
            field(written, "cooldown_group").is_some() && says(written, "cooldown_from", "finish")
        });
    let costs_are_plain = !has_modifier_of(outline, "cost");
    let empty = DeValue::Table(DeTable::new());
    let usage = |ability| {
        let name = rules.name(ability).unwrap_or_default();
        let written = definition(outline, "abilities", name).unwrap_or(&empty);
        let lists = |key| items(written, key).next().is_some();
        let has = |key| field(written, key).is_some();
        let keeps_time = cooldowns_keep_time
            && !moved.contains(name)
            && if has("cooldown_group") { groups_keep_time } else { has("cooldown") }
            && !has("clock")
            && !says(written, "cooldown_from", "finish");
        AbilityUsage {
            ability,
            aim: plan.aims.get(name).copied().unwrap_or(AimedAt::Enemy),
            needs_hit: lists("on_hit"),
            blocks: lists("blocks"),
            restarts: says(written, "recast", "restart"),
            is_always_wanted: !lists("scorers")
                && field(written, "weight").map_or(Some(1.0), constant) > Some(0.0),
            recharge: match field(written, "charges").map(constant) {
                None if keeps_time => Recharge::OneCharge,
                Some(Some(_)) if keeps_time => Recharge::Charges,
                _ => Recharge::Unsure,
            },
            cost_windows: if costs_are_plain { Window::of_costs(written, rules) } else { Vec::new() },
            scorer_windows: Window::of_scorers(written, rules),
        }
    };
    let mut usages: Vec<_> = rules.all::<AbilityId>().map(usage).collect();
    usages.sort_by_key(|usage| usage.ability);
    usages
}

/// Whether a fighter may gain an ability during a fight. Only the game gives kits, items and surfaces.
pub(crate) fn can_grant_abilities(outline: &DeTable<'_>) -> bool {
    let mut givers =
        ["effects", "cross_affects", "areas"].into_iter().flat_map(|section| definitions(outline, section));
    givers.any(|written| items(written, "abilities").next().is_some())
}

fn definitions<'a>(
    outline: &'a DeTable<'a>,
    section: &str,
) -> impl Iterator<Item = &'a DeValue<'a>> + use<'a> {
    let table = outline.get(section).and_then(|section| section.get_ref().as_table());
    table.into_iter().flatten().map(|(_, written)| written.get_ref())
}

/// Adds what each `cooldown` action anywhere below names.
fn find_moved_cooldowns<'a>(value: &'a DeValue<'a>, names: &mut BTreeSet<&'a str>) {
    match value {
        DeValue::Table(fields) => {
            fields.values().for_each(|field| find_moved_cooldowns(field.get_ref(), names))
        }
        DeValue::Array(items) => {
            for item in items.iter().map(|item| item.get_ref()) {
                names.extend(field(item, "cooldown").map(|name| name.as_str().unwrap_or_default()));
                find_moved_cooldowns(item, names);
            }
        }
        _ => {}
    }
}

/// Whether an effect has a modifier with this `of`.
fn has_modifier_of(outline: &DeTable<'_>, subject: &str) -> bool {
    let mut modifiers = definitions(outline, "effects").flat_map(|effect| items(effect, "modifiers"));
    modifiers.any(|modifier| field(modifier, "of").and_then(DeValue::as_str) == Some(subject))
}
