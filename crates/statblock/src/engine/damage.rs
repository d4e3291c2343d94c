//! The funnel: immunity, `outgoing`, `mitigation`, shields, the pool.

use super::{Engine, Focused, Move};
use crate::api::{Detail, HitResult, RemovalCause};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{DamageTypeIx, ParamIx, TagIx, VitalIx};
use crate::base::number;
use crate::formula::Formula;
use crate::query::{EvalContext, EventPayload};
use crate::rules::{Listens, TriggerKind};
use crate::state::{CueSource, EffectCursor, Flags, InstanceFlag, InstanceKey, Owner, RuleLocation, Slot};

/// Damage or healing as its caller describes it.
pub(crate) struct HitSpec<'a> {
    pub amount: f64,
    pub kind: Option<DamageTypeIx>,
    pub tags: &'a [TagIx],
    /// The cell position from [`Engine::store_hit_params`]; `None` if all params have their defaults.
    pub params: Option<u32>,
}

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn add_payload(&mut self, payload: EventPayload) -> u32 {
        self.command.payloads.push(payload);
        self.command.payloads.len() as u32 - 1
    }

    /// Gives the position of the payload that will hold the result once the pools have changed.
    #[inline(never)]
    pub(crate) fn damage(
        &mut self,
        slot: Slot,
        spec: &HitSpec<'_>,
        from: &EvalContext,
    ) -> Result<u32, Error> {
        let rules = self.rules;
        let payload = self.begin_hit(slot, spec, from, true);
        if self.state.flag(slot, Flags::IMMUNE) {
            self.check_damage_immunity(slot, payload, from.source)?;
        }
        let owner = Owner::Damage(spec.kind);
        let kind = spec.kind.map(|kind| &rules.damage_types[kind]);
        let vital = self.hit_pool(slot, kind.map_or(rules.health, |kind| kind.vital))?;
        let outgoing = kind.map_or(&rules.funnel.outgoing, |kind| &kind.outgoing);
        let mut amount =
            self.funnel_step(outgoing, spec.amount, from, payload, slot, &owner.key("outgoing"))?;
        if let Some(kind) = kind {
            amount =
                self.funnel_step(&kind.mitigation, amount, from, payload, slot, &owner.key("mitigation"))?;
        }
        let meets_shields = kind.is_none_or(|kind| kind.shields);
        let is_shielded = meets_shields && self.state.listens(slot, Listens::SHIELD);
        let left = if is_shielded { self.absorb(slot, spec.kind, amount) } else { amount };
        let result = &mut self.command.payloads[payload as usize].result;
        result.after_mitigation = amount;
        result.absorbed = amount - left;
        self.stage_move(slot, vital, Move::Hit(-left, payload), from.source);
        Ok(payload)
    }

    pub(crate) fn heal(&mut self, slot: Slot, spec: &HitSpec<'_>, from: &EvalContext) -> Result<u32, Error> {
        let vital = self.hit_pool(slot, self.rules.health)?;
        let payload = self.begin_hit(slot, spec, from, false);
        let amount = self.funnel_step(
            &self.rules.funnel.healing,
            spec.amount,
            from,
            payload,
            slot,
            &Owner::Healing.key("formula"),
        )?;
        self.command.payloads[payload as usize].result.after_mitigation = amount;
        self.stage_move(slot, vital, Move::Hit(amount, payload), from.source);
        Ok(payload)
    }

    #[inline(always)]
    fn begin_hit(&mut self, slot: Slot, spec: &HitSpec<'_>, from: &EvalContext, is_damage: bool) -> u32 {
        let tags = if spec.tags.is_empty() { (0, 0) } else { self.store_hit_tags(spec.tags) };
        self.add_payload(EventPayload {
            target: self.state.reference(slot),
            result: HitResult { requested: spec.amount, ..HitResult::default() },
            magnitude: spec.amount,
            is_damage,
            kind: spec.kind,
            effect: from.owner.effect(),
            ability: from.ability,
            tags,
            params: spec.params,
            hit_context: from.hit_context,
        })
    }

    #[inline(never)]
    fn store_hit_tags(&mut self, tags: &[TagIx]) -> (u32, u32) {
        (self.command.cells.add(tags.iter().map(|tag| tag.0.into())), tags.len() as u32)
    }

    /// Puts all `[damage]` params into the cells, with `given` in place of the defaults, and gives where they start.
    #[inline(never)]
    pub(super) fn store_hit_params(&mut self, given: &[(ParamIx, f64)]) -> u32 {
        let value = |&(param, default): &(ParamIx, f64)| {
            given.iter().find(|given| given.0 == param).map_or(default, |given| given.1)
        };
        self.command.cells.add_numbers(self.rules.funnel.params.0.iter().map(value))
    }

    #[inline(always)]
    fn hit_pool(&self, slot: Slot, vital: Option<VitalIx>) -> Result<VitalIx, Error> {
        let vital = vital.ok_or_else(|| Error::fixed(ErrorKind::NoVital, "no vital has the health role"))?;
        self.reader().check_pool(slot, vital).map(|()| vital)
    }

    #[inline(always)]
    fn funnel_step(
        &self,
        formula: &Option<Formula>,
        amount: f64,
        from: &EvalContext,
        payload: u32,
        target: Slot,
        location: &RuleLocation,
    ) -> Result<f64, Error> {
        let Some(formula) = formula else { return Ok(amount) };
        let value = self.evaluate_for_hit(formula, from, payload, self.state.reference(target), amount);
        Ok(number::max(location.check(self.rules, value)?, 0.0))
    }

    #[inline(never)]
    fn check_damage_immunity(&mut self, slot: Slot, index: u32, source: EntityRef) -> Result<(), Error> {
        let rules = self.rules;
        let payload = self.command.payloads[index as usize];
        // Immunity to a status must not block the pulses of an existing instance, so only `Damage.` tags are inherited.
        let inherited =
            payload.inherited_tags(rules).filter(|&tag| rules.is_under(tag, rules.builtin.damage));
        let tags = payload
            .own_tags(rules, &self.command.cells.0)
            .chain(inherited)
            .flat_map(|tag| rules.lineage(tag));
        let Some(immunity) = self.reader().immunity(slot, tags.filter_map(|tag| rules.tags[tag].immunity))
        else {
            return Ok(());
        };
        let detail = Detail::DamageBlocked {
            damage_type: payload.kind.map(|kind| rules.id(kind)),
            result: payload.result,
            source: self.handle(source),
            immunity: rules.id(immunity),
        };
        self.record(slot, detail);
        self.play_cue(slot, rules.builtin.blocked_cue, CueSource { source, magnitude: 0.0 });
        self.raise(payload.target, TriggerKind::DamageBlocked, source, Some(index));
        Err(Error::named(ErrorKind::Immune, &rules.names.tags[immunity]))
    }

    /// Spends shields on an amount, and gives what is left of it.
    #[inline(never)]
    fn absorb(&mut self, slot: Slot, kind: Option<DamageTypeIx>, mut amount: f64) -> f64 {
        let rules = self.rules;
        // A shield from earlier in this transaction has not been reviewed yet.
        if let Some(dirty_index) = self.transaction.dirty_entities.find(self.state, slot) {
            let mut shields = EffectCursor::new(rules.effect_index.listeners(Listens::SHIELD));
            while let Some(effect) = shields.next_effect(self.state, slot) {
                if self.transaction.dirty_entities[dirty_index].find_effect(effect).is_ok() {
                    self.decide_which_count(
                        slot,
                        effect,
                        Focused::Listed(self.state.positions(slot, effect)),
                        false,
                    );
                }
            }
        }
        while amount > 0.0
            && let Some((key, offset)) = self.next_shield(slot, kind)
        {
            let instance = *self.state.instance(key.at);
            let shield = f64::from_bits(self.state.cell(&instance, offset));
            let is_used_up = number::at_least(amount, shield);
            self.mark_instance_dirty(instance.effect, key, instance.magnitude);
            self.state.set_cell(key.at, offset, if is_used_up { 0.0 } else { shield - amount }.to_bits());
            amount = if number::at_most(amount, shield) { 0.0 } else { amount - shield };
            if is_used_up && instance.hold().is_none() {
                self.end_instance(key, RemovalCause::Spent);
            }
        }
        amount
    }

    /// The shield that is spent next, and which of its cells has the amount.
    fn next_shield(&self, slot: Slot, kind: Option<DamageTypeIx>) -> Option<(InstanceKey, usize)> {
        let candidates = self
            .state
            .among(slot, self.rules.effect_index.listeners(Listens::SHIELD))
            .filter_map(|reference| {
                let effect = &self.rules.effects[reference.effect];
                let instance = self.state.instance(reference.at);
                let (absorb, offset) = effect.absorb.as_ref().zip(effect.layout.shield)?;
                let takes_type =
                    absorb.types.is_empty() || kind.is_some_and(|kind| absorb.types.contains(&kind));
                let is_spent = instance.hold().is_some() && self.state.shield(effect, instance) == 0.0;
                let key = InstanceKey { slot, at: reference.at, serial: instance.serial };
                (takes_type && !is_spent && instance.is(InstanceFlag::Counts)).then_some((
                    std::cmp::Reverse(absorb.priority),
                    key,
                    offset,
                ))
            });
        candidates.min().map(|(_, key, offset)| (key, offset))
    }

    /// Completes a hit's result, now that its pool has taken `dealt` of what was `offered`.
    #[inline(never)]
    pub(crate) fn report_hit(&mut self, slot: Slot, index: u32, by: EntityRef, offered: f64, dealt: f64) {
        let rules = self.rules;
        let payload = &mut self.command.payloads[index as usize];
        payload.result.dealt = dealt;
        payload.result.overkill =
            if offered <= dealt + number::dust_of_amount(dealt) { 0.0 } else { offered - dealt };
        let payload = &*payload;
        let target = payload.target;
        let entity = Entity::new(target, self.host.world_id);
        let source = || (!by.is_none()).then(|| Entity::new(by, entity.world));
        let effect = || payload.effect.map(|effect| rules.id(effect));
        let ability = || payload.ability.map(|ability| rules.id(ability));
        if payload.is_damage {
            self.events.push_in_place(self.state.now(), entity, || Detail::Damaged {
                damage_type: payload.kind.map(|kind| rules.id(kind)),
                result: payload.result,
                source: source(),
                effect: effect(),
                ability: ability(),
            });
            if rules.effect_index.all_listens.intersects(Listens::DAMAGED | Listens::DEALT_DAMAGE) {
                self.raise_after_staging(slot, TriggerKind::Damaged, by, index);
                if let Some(dealer) = self.state.find(by) {
                    self.raise_after_staging(dealer, TriggerKind::DealtDamage, target, index);
                }
            }
        } else {
            self.events.push_in_place(self.state.now(), entity, || Detail::Healed {
                result: payload.result,
                source: source(),
                effect: effect(),
                ability: ability(),
            });
            self.raise_after_staging(slot, TriggerKind::Healed, by, index);
        }
    }
}
