//! What must have come up, so that agreement on it means something.

use statblock::{ErrorKind, EventKind, RemovalCause};

use crate::game::Tally;

/// As the model notes them, a topic to a line.
const MECHANICS: &str = "
    roll, chance missed, native calculation, linear calculation, formula calculation
    unregistered calculation, calculation rejected
    independent, strongest, merge, refresh, replace, extend, count, ignore, per source
    carry_over, max_duration, restart_period, overflow, deny, one stack expired, modifier that names stacks
    resisted_by, duration_resisted_by, duration of zero, diminishing returns, diminished to immunity
    suspended, weaker, immune, requirements, active_if, keep, restart, resumed with a pulse, removed_by
    live magnitude, live modifier, live formula kept its value, despawned source, ends_with_source
    pulse_on_apply, skipped pulse, on_expire, due on a named clock, time scale by attribute
    held while immune, hold without its effect, same surface
    cross-affect taken, cross-affect released, tag of a vital without cross-affects
    damage, heal, vital, base, apply, remove, cleanse, cooldown, tag, untag, emit, stacks, then
    target, source, other, applier, refused action, shield, held shield spent
    regen_delay, regenerated in full, decayed to nothing, keep_fraction, keep_value, keep_missing
    emptied by its maximum, depleted_event, actions of a vital, saved from death, downed
    on damaged, on damage_blocked, on dealt_damage, on healed, on dealt_kill, on died, on activated
    on lethal, on Event, chain, trigger on cooldown
    several targets, charges in turn, cooldown moved, scorer, on_hit, on_event, on_end, on_cancel
    effects of a running ability, cancels, cancelled_by, cancelled by death, cancelled by a block
    cancelled with its grant
    holders, source_of, from, by, question of a party, shares_kills, max_holders
    modifier of damage, modifier of damage_taken, modifier of healing, modifier of healing_taken
    modifier of cost, modifier of cooldown, modifier of active
    modifier of duration, modifier of duration_taken, modifier of period, modifier of magnitude
    hook on dealing, hook on incoming, hook on mitigated, hook on unshielded, hook on healing, hook on effect
    hook on ability, block on dealing, block on unshielded, block on healing, block on effect, block on ability
    hook on cooldown, hook of several holds, hook that failed, hook met its own doing
    several parts, immune part, conversion, shares over 1, layered pool, raw
    on dealt_healing, on applied, on received, trigger met its own doing, named value, random";

pub fn missing(tally: &Tally) -> Vec<String> {
    let mechanics = MECHANICS.split([',', '\n']).map(str::trim).filter(|name| !name.is_empty());
    let events = EventKind::ALL.iter().map(|kind| kind.name());
    let causes = RemovalCause::ALL.iter().map(|cause| cause.name());
    // Only a client's world lacks authority.
    let refusals = ErrorKind::ALL.iter().filter(|&&kind| kind != ErrorKind::NotAuthority);
    let refusals = refusals.map(|kind| format!("refused: {}", kind.name()));
    let all = mechanics.chain(events).chain(causes).map(String::from).chain(refusals);
    all.filter(|name| !tally.seen.contains_key(name.as_str())).collect()
}
