//! Noting a hit's steps, for a world that explains hits.

use std::time::Duration;

use super::{HitPart, Passing};
use crate::api::{HitExplanation, HitStage, HitStep};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{DamageTypeIx, EffectIx, VitalIx};
use crate::base::sort;
use crate::engine::Engine;

/// A step of a hit of the running transaction.
pub(crate) struct NotedStep {
    payload: u32,
    /// Only a hit's first step has the source.
    source: EntityRef,
    step: HitStep,
}

impl Engine<'_> {
    #[cold]
    pub(super) fn begin_explanation(&mut self, payload: u32, source: EntityRef, parts: &[HitPart]) {
        for part in parts {
            let step = self.hit_step(HitStage::Requested, part.kind, None, None, part.amount);
            self.transaction.hit_steps.push(NotedStep { payload, source, step });
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn change_part(
        &mut self,
        hit: &Passing<'_>,
        part: &mut HitPart,
        amount: f64,
        stage: HitStage,
    ) {
        if self.events.history.is_on && amount != part.amount {
            self.push_step(hit.payload, stage, part.kind, None, amount);
        }
        part.amount = amount;
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn note_step(
        &mut self,
        payload: u32,
        stage: HitStage,
        kind: Option<DamageTypeIx>,
        effect: Option<EffectIx>,
        amount: f64,
    ) {
        if self.events.history.is_on {
            self.push_step(payload, stage, kind, effect, amount);
        }
    }

    #[cold]
    fn push_step(
        &mut self,
        payload: u32,
        stage: HitStage,
        kind: Option<DamageTypeIx>,
        effect: Option<EffectIx>,
        amount: f64,
    ) {
        let step = self.hit_step(stage, kind, effect, None, amount);
        self.transaction.hit_steps.push(NotedStep { payload, source: EntityRef::NONE, step });
    }

    fn hit_step(
        &self,
        stage: HitStage,
        kind: Option<DamageTypeIx>,
        effect: Option<EffectIx>,
        vital: Option<VitalIx>,
        amount: f64,
    ) -> HitStep {
        let rules = self.rules;
        HitStep {
            stage,
            damage_type: kind.map(|kind| rules.id(kind)),
            effect: effect.map(|effect| rules.id(effect)),
            vital: vital.map(|vital| rules.id(vital)),
            amount,
        }
    }

    /// Call once the transaction's pools have changed.
    #[cold]
    pub(crate) fn keep_explanations(&mut self) {
        let mut noted = std::mem::take(&mut self.transaction.hit_steps);
        // A hook's own hits begin later, but are noted in between.
        sort::by_key(&mut noted, |step| step.payload);
        for of_hit in noted.chunk_by(|one, next| one.payload == next.payload) {
            let payload = &self.command.payloads[of_hit[0].payload as usize];
            let mut steps: Vec<HitStep> = of_hit.iter().map(|noted| noted.step.clone()).collect();
            let pool = |kind, vital, lost| self.hit_step(HitStage::Pool, kind, None, vital, lost);
            let landings = payload.landings(&self.command.cells.0).filter(|landing| landing.lost > 0.0);
            steps.extend(landings.map(|landing| pool(Some(landing.kind), Some(landing.vital), landing.lost)));
            if payload.landings.1 == 0 && payload.result.dealt > 0.0 {
                steps.push(pool(payload.kind, payload.only_pool(self.rules), payload.result.dealt));
            }
            let explanation = HitExplanation {
                time: Duration::from_nanos(self.state.now()),
                target: Entity::new(payload.target, self.host.world_id),
                source: self.handle(of_hit[0].source),
                effect: payload.effect.map(|effect| self.rules.id(effect)),
                ability: payload.ability.map(|ability| self.rules.id(ability)),
                is_healing: !payload.is_damage,
                result: payload.result,
                steps,
            };
            self.events.history.keep(explanation);
        }
    }
}
