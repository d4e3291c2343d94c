//! The interface, as text. None of it remembers anything.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::{AbilityId, Detail, Entity, Error, Event, Rules, Spread, VitalId, World};

/// How far back a death recap looks.
const RECAP: Duration = Duration::from_secs(5);
const BAR_CELLS: usize = 6;

pub fn say(world: &World, time: Duration, entity: Entity, text: &str) -> Result<(), Error> {
    println!("{:5.2}s {:6} {text}", time.as_secs_f64(), name(world, entity)?);
    Ok(())
}

pub fn name(world: &World, entity: Entity) -> Result<&str, Error> {
    Ok(world.kit(entity)?.and_then(|kit| world.rules().name(kit)).unwrap_or("?"))
}

fn ability_name(rules: &Rules, ability: AbilityId) -> &str {
    rules.ability_label(ability).map_or("?", |label| label.name)
}

/// What an ability would cost and do, whether or not it is ready.
pub fn tooltip(world: &World, user: Entity, ability: AbilityId, target: Entity) -> Result<String, Error> {
    let rules = world.rules();
    let estimate = world.estimate_ability(user, ability.at(target))?;
    let mut phrases = Vec::new();
    for cost in &estimate.costs {
        phrases.push(format!("{} {}", cost.amount, rules.name(cost.vital).unwrap_or("?")));
    }
    if !estimate.active.is_zero() {
        phrases.push(format!("{:?} cast", estimate.active));
    }
    phrases.push(format!("{:?} cooldown", estimate.cooldown));
    for damage in &estimate.totals.damage_by_type {
        let damage_type = damage.damage_type.and_then(|id| rules.name(id)).unwrap_or("pure");
        phrases.push(format!("{damage_type} damage {}", range(damage.amount)));
    }
    if estimate.totals.healing.most > 0.0 {
        phrases.push(format!("healing {}", range(estimate.totals.healing)));
    }
    Ok(format!("{}: {}", ability_name(rules, ability), phrases.join(", ")))
}

fn range(Spread { least, mean, most, .. }: Spread) -> String {
    format!("{least:.0} to {most:.0} ({mean:.1} on average)")
}

/// Pools, cast bars, cooldown sweeps and statuses.
pub fn unit_frame(world: &World, entity: Entity) -> Result<String, Error> {
    let rules = world.rules();
    let mut parts = Vec::new();
    for vital in rules.all::<VitalId>() {
        if world.has_vital(entity, vital)? {
            let pool = world.vital(entity, vital)?;
            parts.push(format!("{} {:.0}/{:.0}", rules.name(vital).unwrap_or("?"), pool.value, pool.max));
        }
    }
    for cast in world.casts(entity)? {
        if let Some((left, whole)) = cast.remaining.zip(cast.duration) {
            parts.push(format!("casting {} {}", ability_name(rules, cast.ability), bar(whole - left, whole)));
        }
    }
    for ability in world.abilities(entity)? {
        let left = world.cooldown(entity, ability)?;
        if !left.is_zero() {
            let share = left.div_duration_f64(world.cooldown_duration(entity, ability)?);
            parts.push(format!("{} {:.0}% dark", ability_name(rules, ability), 100.0 * share));
        }
    }
    parts.extend(statuses(world, entity)?);
    Ok(format!("| {}", parts.join(" | ")))
}

pub fn statuses(world: &World, entity: Entity) -> Result<Vec<String>, Error> {
    let texts = world.statuses(entity)?.map(|status| match status.remaining().zip(status.duration()) {
        Some((left, whole)) => format!("{} {}", status.name(), bar(left, whole)),
        None => format!("{} {}", status.name(), status.magnitude()),
    });
    Ok(texts.collect())
}

fn bar(part: Duration, whole: Duration) -> String {
    let filled = (part.div_duration_f64(whole) * BAR_CELLS as f64).round() as usize;
    format!("[{:.<BAR_CELLS$}]", "#".repeat(filled))
}

pub fn floating_text(rules: &Rules, event: &Event) -> Result<Option<String>, Error> {
    Ok(match event.detail() {
        Detail::Damaged { result, params, .. } => {
            let mark = if params.contains(&(rules.param("crit")?, 1.0)) { " CRIT!" } else { "" };
            Some(format!("-{:.0}{mark}", result.after_mitigation))
        }
        Detail::Healed { result, .. } => Some(format!("+{:.0}", result.dealt)),
        _ => None,
    })
}

/// The last seconds of damage by attacker and ability, pulses included, and then the steps of the killing blow.
pub fn death_recap(world: &World, victim: Entity, combat_log: &[Event]) -> Result<String, Error> {
    let rules = world.rules();
    let mut sums = BTreeMap::new();
    for event in
        combat_log.iter().filter(|event| event.entity() == victim && event.time() + RECAP > world.now())
    {
        if let Detail::Damaged { result, source: Some(source), ability: Some(ability), effect, .. } =
            event.detail()
        {
            let through = effect.and_then(|effect| rules.name(effect));
            *sums.entry((name(world, *source)?, ability_name(rules, *ability), through)).or_insert(0.0) +=
                result.dealt;
        }
    }
    let mut lines = vec![format!("dies. The last {RECAP:?}:")];
    for ((attacker, ability, through), dealt) in sums {
        let through = through.map(|effect| format!(", through {effect}")).unwrap_or_default();
        lines.push(format!("{dealt:4.0} from the {attacker}'s {ability}{through}"));
    }
    if let Some(blow) = world.last_hit(victim)? {
        let steps = blow.steps.iter().map(|step| {
            let damage_type = step.damage_type.and_then(|id| rules.name(id)).unwrap_or("all");
            format!("{} {damage_type} {:.0}", step.stage.name(), step.amount)
        });
        lines.push(format!("The killing blow: {}", steps.collect::<Vec<_>>().join(", ")));
    }
    Ok(lines.join("\n                "))
}
