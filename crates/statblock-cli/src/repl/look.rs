//! The repl's commands that look at a world: `:entities` and `:history`.

use statblock::{Entity, Error, HitExplanation, PastRefusal, Role};
use statblock_scenario::{State, format_number, format_time};

use crate::terminal::{BOLD, FAINT, PLAIN, Terminal};

pub const NO_ENTITY: &str = "There is no entity.";

/// A line for each entity whose name, label or kit contains `filter`, in any letter case, up to `most` lines.
pub fn entities(state: State<'_>, filter: &str, most: usize, terminal: &mut Terminal) {
    let world = state.world();
    let filter = filter.to_lowercase();
    let mut matching = state.entities().filter(|&(name, entity)| {
        let texts = [name, world.label(entity).unwrap_or_default(), kit(state, entity).unwrap_or_default()];
        texts.iter().any(|text| text.to_lowercase().contains(&filter))
    });
    let shown: Vec<_> = matching.by_ref().take(most).collect();
    if shown.is_empty() {
        let nothing = if filter.is_empty() { NO_ENTITY } else { "No entity matches." };
        terminal.line(&[(FAINT, nothing)]);
    }
    let width = shown.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    for (name, entity) in shown {
        terminal.line(&[(BOLD, &format!("{name:width$}  ")), (PLAIN, &summary(state, entity))]);
    }
    let left_out = matching.count();
    if left_out > 0 {
        terminal.line(&[(FAINT, &format!("and {left_out} more, which `:entities [TEXT]` lists"))]);
    }
}

/// An entity's latest hits, and then its latest refusals.
pub fn history(state: State<'_>, entity: Entity, terminal: &mut Terminal) -> Result<(), Error> {
    let (world, name) = (state.world(), state.name(entity));
    let hits: Vec<_> = world.recent_hits(entity)?.map(|hit| (hit.time, hit_text(state, hit))).collect();
    let refusals = world.recent_refusals(entity)?.map(|refusal| (refusal.time, refusal_text(state, refusal)));
    for (title, entries) in [("Hits", hits), ("Refusals", refusals.collect())] {
        let none = if entries.is_empty() { " none" } else { "" };
        terminal.line(&[(BOLD, &format!("{title} on {name}:")), (PLAIN, none)]);
        for (time, text) in entries {
            let time = format!("  {}  ", format_time(time));
            let indent = format!("\n{:1$}", "", time.len());
            terminal.line(&[(FAINT, &time), (PLAIN, &text.replace('\n', &indent))]);
        }
    }
    Ok(())
}

/// A label in quotes, with escapes for whatever could break its line or pass for other text.
pub fn quoted(label: &str) -> String {
    format!("{label:?}")
}

fn kit<'a>(state: State<'a>, entity: Entity) -> Option<&'a str> {
    state.world().rules().name(state.world().kit(entity).ok()??)
}

fn summary(state: State<'_>, entity: Entity) -> String {
    let world = state.world();
    let label = world.label(entity).ok().filter(|label| !label.is_empty());
    let health = world.vital_by_role(entity, Role::Health).ok().filter(|reading| reading.max > 0.0);
    let statuses = world.statuses(entity).into_iter().flatten();
    let mut statuses: Vec<_> = statuses.filter_map(|status| world.rules().name(status.effect())).collect();
    statuses.sort_unstable();
    statuses.dedup();
    let parts = [
        label.map(quoted),
        kit(state, entity).map(str::to_owned),
        health.map(|health| format!("{}/{}", format_number(health.value), format_number(health.max))),
        (world.is_dead(entity) == Ok(true)).then(|| "dead".to_owned()),
        (!statuses.is_empty()).then(|| statuses.join(", ")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

fn hit_text(state: State<'_>, hit: &HitExplanation) -> String {
    let rules = state.world().rules();
    let causes = [hit.ability.and_then(|id| rules.name(id)), hit.effect.and_then(|id| rules.name(id))];
    let causes: Vec<_> = causes.into_iter().flatten().collect();
    let with = if causes.is_empty() { String::new() } else { format!(" with {}", causes.join(" and ")) };
    let text = hit.to_text(rules);
    let (total, steps) = text.split_at(text.find('\n').unwrap_or(text.len()));
    format!("{total}{}{with}{steps}", from(state, hit.source))
}

fn refusal_text(state: State<'_>, refusal: &PastRefusal) -> String {
    let PastRefusal { action, name, place, count, reason, .. } = refusal;
    let name = name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
    let place = place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
    let times = if *count > 1 { format!(", {count} times") } else { String::new() };
    format!("{action}{name}{}{place}{times}\n  {reason}", from(state, refusal.source))
}

fn from(state: State<'_>, source: Option<Entity>) -> String {
    source.map(|source| format!(" from {}", state.name(source))).unwrap_or_default()
}
