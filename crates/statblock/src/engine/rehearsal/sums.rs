//! Adding up the hits of one run. Outside a rehearsal, each call costs one test of a pointer.

use std::collections::BTreeMap;

use crate::base::handle::EntityRef;
use crate::base::ids::DamageTypeIx;
use crate::base::number;
use crate::engine::{Engine, HitPart};

/// What one run has dealt and healed.
#[derive(Default)]
pub(crate) struct Sums {
    pub damage: BTreeMap<Option<DamageTypeIx>, f64>,
    pub healing: f64,
    /// Whether the run stopped while something that it started had more to do.
    pub is_cut_off: bool,
}

impl Engine<'_> {
    /// Call before a hit of several parts meets the shields.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn note_parts(&mut self, payload: u32, parts: &[HitPart]) {
        if let Some(rehearsal) = &mut self.rehearsal {
            let noted = &mut rehearsal.run.parts;
            noted.retain(|&(earlier, _)| earlier != payload);
            noted.extend(parts.iter().map(|&part| (payload, part)));
        }
    }

    /// Call once a hit has its result.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn count_hit(&mut self, payload: u32, by: EntityRef) {
        if self.is_rehearsing() {
            self.add_to_sums(payload, by);
        }
    }

    #[cold]
    fn add_to_sums(&mut self, position: u32, by: EntityRef) {
        let Some(rehearsal) = &mut self.rehearsal else { return };
        let subject = rehearsal.subject;
        let sums = &mut rehearsal.run.sums;
        let hit = &self.command.payloads[position as usize];
        let is_of_subject = by == subject.actor
            || (hit.ability.is_some() && hit.ability == subject.ability)
            || (hit.effect.is_some() && hit.effect == subject.effect);
        let is_recoil = hit.is_damage && hit.target == subject.actor && !subject.is_on_actor;
        if !is_of_subject || is_recoil {
            return;
        }
        let unlanded = hit.result.absorbed + hit.result.overkill;
        if !hit.is_damage {
            sums.healing += hit.result.dealt + unlanded;
            return;
        }
        if hit.types.1 == 0 {
            *sums.damage.entry(hit.kind).or_default() += hit.result.dealt + unlanded;
            return;
        }
        // A hit keeps only the sum of what no pool took. That sum is shared by how much of each part no pool took.
        let parts = rehearsal.run.parts.iter().filter(|(payload, _)| *payload == position);
        let lost = |part: &HitPart| hit.lost(self.rules, &self.command.cells.0, |kind, _| kind == part.kind);
        let missing = |part: &HitPart| number::max(part.amount - lost(part), f64::MIN_POSITIVE);
        let all_missing: f64 = parts.clone().map(|(_, part)| missing(part)).sum();
        for (_, part) in parts {
            let share = if number::at_most(unlanded, 0.0) { 0.0 } else { missing(part) / all_missing };
            *sums.damage.entry(part.kind).or_default() += lost(part) + unlanded * share;
        }
    }
}
