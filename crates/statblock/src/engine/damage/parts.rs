//! The parts of a hit: converting them, leaving some out, and joining them.

use smallvec::SmallVec;

use super::Passing;
use crate::api::HitStage;
use crate::base::error::Error;
use crate::base::ids::{DamageTypeIx, TagIx, VitalIx};
use crate::base::number;
use crate::engine::Engine;
use crate::rules::RuleSet;
use crate::state::{Owner, Slot};

/// The amount of one type in a hit.
#[derive(Clone, Copy)]
pub(crate) struct HitPart {
    pub kind: Option<DamageTypeIx>,
    pub amount: f64,
    /// A bit for each conversion that the part has been through.
    via: u64,
}

pub(super) type Parts = SmallVec<[HitPart; 8]>;

impl HitPart {
    #[inline]
    pub(crate) fn new(kind: Option<DamageTypeIx>, amount: f64) -> Self {
        Self { kind, amount, via: 0 }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn first_pool(&self, rules: &RuleSet) -> Option<VitalIx> {
        self.kind.map_or(rules.health, |kind| rules.damage_types[kind].vital)
    }

    /// Each pool that the part drains, with its factor.
    pub(super) fn pools(&self, rules: &RuleSet) -> impl Iterator<Item = (VitalIx, f64)> {
        let layers = self.kind.map_or(&[][..], |kind| &rules.damage_types[kind].layers);
        let only = self.first_pool(rules).filter(|_| layers.is_empty());
        layers.iter().copied().chain(only.map(|vital| (vital, 1.0)))
    }

    /// Makes the parts add up to `amount`: in proportion, or equally if they are all 0.
    pub(crate) fn share_out(parts: &mut [Self], amount: f64) {
        let before = sum(parts);
        let count = parts.len() as f64;
        for part in parts.iter_mut().filter(|_| amount != before) {
            part.amount = if before > 0.0 { amount * (part.amount / before) } else { amount / count };
        }
    }

    pub(super) fn earlier_types(&self, rules: &RuleSet) -> impl Iterator<Item = DamageTypeIx> {
        rules.funnel.earlier_types(self.via)
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn sum(parts: &[HitPart]) -> f64 {
    let amounts = parts.iter().map(|part| part.amount);
    amounts.reduce(|sum, amount| number::min(sum + amount, f64::MAX)).unwrap_or(0.0)
}

/// Joins the parts of one type, and puts the types in the order of their names.
#[inline(never)]
pub(super) fn join(parts: &mut [HitPart]) -> &mut [HitPart] {
    parts.sort_unstable_by_key(|part| (part.kind, part.via));
    let joined: Parts = parts
        .chunk_by(|one, next| one.kind == next.kind)
        .map(|alike| HitPart::new(alike[0].kind, sum(alike)))
        .collect();
    overwrite(parts, &joined)
}

fn overwrite<'p>(parts: &'p mut [HitPart], fewer: &[HitPart]) -> &'p mut [HitPart] {
    let parts = &mut parts[..fewer.len()];
    parts.copy_from_slice(fewer);
    parts
}

impl Engine<'_> {
    pub(super) fn convert(&mut self, hit: &Passing<'_>, parts: &mut Parts) -> Result<(), Error> {
        let conversions = &self.rules.funnel.conversions;
        for (position, conversion) in conversions.iter().enumerate().filter(|_| !hit.is_raw) {
            if conversions[..position].iter().any(|earlier| earlier.from == conversion.from) {
                continue;
            }
            // A part that a later conversion makes is not there yet.
            let is_taken = |part: &HitPart| part.kind == Some(conversion.from) && part.via >> position == 0;
            if !parts.iter().any(is_taken) {
                continue;
            }
            let mut converted = Parts::new();
            for &part in parts.iter() {
                if is_taken(&part) {
                    self.convert_part(hit, part, &mut converted)?;
                } else {
                    converted.push(part);
                }
            }
            *parts = converted;
        }
        if self.events.history.is_on && parts.iter().any(|part| part.via != 0) {
            parts.iter().for_each(|part| {
                self.note_step(hit.payload, HitStage::Converted, part.kind, None, part.amount)
            });
        }
        Ok(())
    }

    /// Adds to `parts` what every conversion from the part's type makes of the part, and what is left of the part.
    fn convert_part(&mut self, hit: &Passing<'_>, part: HitPart, parts: &mut Parts) -> Result<(), Error> {
        let mut rates = SmallVec::<[_; 8]>::new();
        for (position, conversion) in self.rules.funnel.conversions.iter().enumerate() {
            if Some(conversion.from) == part.kind {
                let location = Owner::Damage(None).key("conversions").at(position);
                let share = self.evaluate_for_part(hit, &part, &conversion.share, &location)?;
                let extra = self.evaluate_for_part(hit, &part, &conversion.extra, &location)?;
                rates.push((position, conversion.to, share, extra));
            }
        }
        let all_shares = rates.iter().fold(0.0, |sum, &(_, _, share, _)| sum + share);
        let count = parts.len();
        for &(position, kind, share, extra) in &rates {
            let amount = part.amount * (share / number::max(all_shares, 1.0) + extra);
            let amount = Owner::Damage(None).key("conversions").at(position).check(self.rules, amount)?;
            if amount > 0.0 {
                parts.push(HitPart { kind: Some(kind), amount, via: part.via | 1 << position });
            }
        }
        // A part of 0 yields nothing, and stays so that the hit keeps a type.
        if !number::at_least(all_shares, 1.0) || parts.len() == count {
            parts.push(HitPart { amount: part.amount * number::max(1.0 - all_shares, 0.0), ..part });
        }
        Ok(())
    }

    /// Moves the other parts to the front, and gives their number. Fails if the victim is immune to every part.
    #[inline(never)]
    pub(super) fn drop_immune_parts(
        &mut self,
        hit: &Passing<'_>,
        parts: &mut [HitPart],
    ) -> Result<usize, Error> {
        let mut kept = Parts::new();
        let mut first_immunity = None;
        for part in &*parts {
            self.show_part(hit, part.kind);
            match self.damage_immunity(hit) {
                Some(immunity) => {
                    first_immunity.get_or_insert(immunity);
                    self.note_step(hit.payload, HitStage::Immune, part.kind, None, 0.0);
                }
                None => kept.push(*part),
            }
        }
        if kept.is_empty() {
            let types = join(parts);
            self.show_whole(hit, types);
            return Err(self.block_hit(hit, first_immunity));
        }
        Ok(overwrite(parts, &kept).len())
    }

    fn damage_immunity(&self, hit: &Passing<'_>) -> Option<TagIx> {
        let rules = self.rules;
        let payload = &self.command.payloads[hit.payload as usize];
        // Immunity to a status must not block the pulses of an existing instance, so only `Damage.` tags are inherited.
        let inherited =
            payload.inherited_tags(rules).filter(|&tag| rules.is_under(tag, rules.builtin.damage));
        let tags = payload
            .own_tags(rules, &self.command.cells.0)
            .chain(inherited)
            .flat_map(|tag| rules.lineage(tag));
        self.reader().immunity(hit.victim, tags.filter_map(|tag| rules.tags[tag].immunity))
    }

    /// Moves the other parts to the front, and gives their number. Fails if the victim has no pool for any part.
    #[cold]
    pub(super) fn drop_poolless_parts(&self, victim: Slot, parts: &mut [HitPart]) -> Result<usize, Error> {
        let has_pool = |part: &&HitPart| {
            part.pools(self.rules).any(|(vital, _)| self.hit_pool(victim, Some(vital)).is_ok())
        };
        let kept: Parts = parts.iter().filter(has_pool).copied().collect();
        if kept.is_empty() {
            self.hit_pool(victim, parts[0].first_pool(self.rules))?;
        }
        Ok(overwrite(parts, &kept).len())
    }
}
