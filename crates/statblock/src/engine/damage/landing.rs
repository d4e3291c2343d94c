//! A hit meeting its pools.

use super::{HitPart, Passing};
use crate::base::handle::EntityRef;
use crate::base::ids::VitalIx;
use crate::base::number;
use crate::engine::{Engine, Move};
use crate::query::Landing;
use crate::state::Slot;

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn stage_landing(&mut self, hit: &Passing<'_>, parts: &[HitPart]) {
        let rules = self.rules;
        self.show_whole(hit, parts);
        if let [only] = parts
            && only.kind.is_none_or(|kind| rules.damage_types[kind].layers.is_empty())
            && let Some(vital) = only.first_pool(rules)
        {
            self.stage_move(hit.victim, vital, Move::Hit(-only.amount, hit.payload), hit.from.source);
        } else {
            self.stage_landings(hit, parts);
        }
    }

    #[inline(never)]
    fn stage_landings(&mut self, hit: &Passing<'_>, parts: &[HitPart]) {
        let start = self.command.cells.end();
        for part in parts {
            let mut amount = Some(part.amount);
            for (vital, factor) in part.pools(self.rules) {
                let kind = part.kind.unwrap_or_default();
                self.command
                    .cells
                    .add(Landing { kind, vital, factor, amount: amount.take(), lost: 0.0 }.to_cells());
            }
        }
        let count = (self.command.cells.end() - start) / Landing::CELLS as u32;
        self.command.payloads[hit.payload as usize].landings = (start, count);
        self.stage_move(hit.victim, VitalIx::default(), Move::Landings(hit.payload), hit.from.source);
    }

    /// Drains the pools of a hit that has several, and raises its one event.
    #[inline(never)]
    pub(crate) fn land_on_pools(&mut self, slot: Slot, payload: u32, by: EntityRef) {
        // A batch may have killed the victim or swapped its kit since the hit was staged.
        let has_pool = self.command.payloads[payload as usize]
            .landings(&self.command.cells.0)
            .any(|landing| self.state.pool_position(slot, landing.vital).is_ok());
        if self.state.is_dead(slot) || !has_pool {
            return;
        }
        let overkill = self.walk_landings(slot, payload, |engine, landing, wanted| {
            let is_layer = !engine.rules.damage_types[landing.kind].layers.is_empty();
            engine.drain_for_hit(slot, landing.vital, wanted, by, payload, is_layer)
        });
        let dealt =
            self.command.payloads[payload as usize].lost(self.rules, &self.command.cells.0, |_, _| true);
        self.report_result(slot, payload, by, dealt, overkill);
    }

    /// Offers each part to its pools in turn. `take` gives what a pool loses of what is wanted of it. Gives what no pool
    /// took.
    pub(crate) fn walk_landings(
        &mut self,
        slot: Slot,
        payload: u32,
        mut take: impl FnMut(&mut Self, &Landing, f64) -> f64,
    ) -> f64 {
        let (start, count) = self.command.payloads[payload as usize].landings;
        let mut overkill = 0.0;
        let mut rest = 0.0;
        for at in (start as usize..).step_by(Landing::CELLS).take(count as usize) {
            let mut landing = Landing::from_cells(&self.command.cells.0[at..]);
            if let Some(amount) = landing.amount {
                overkill += std::mem::replace(&mut rest, amount);
            }
            landing.lost = 0.0;
            if rest > 0.0 && self.state.pool_position(slot, landing.vital).is_ok() {
                let wanted = number::min(rest * landing.factor, f64::MAX);
                landing.lost = take(self, &landing, wanted);
                if landing.factor > 0.0 {
                    let is_all = wanted <= landing.lost + number::dust_of_amount(landing.lost);
                    rest = if is_all { 0.0 } else { rest - landing.lost / landing.factor };
                }
            }
            self.command.cells.0[at..][..Landing::CELLS].copy_from_slice(&landing.to_cells());
        }
        overkill + rest
    }
}
