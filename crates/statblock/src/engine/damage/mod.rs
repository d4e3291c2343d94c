//! The funnel: a hit's steps from top to bottom. Each step that the rules do not use costs one test of a bit.

mod explain;
mod labels;
mod landing;
mod parts;
mod shield;

pub(crate) use explain::NotedStep;
pub(crate) use labels::LabelCache;
pub(crate) use parts::HitPart;
use parts::Parts;

use super::{Engine, Move};
use crate::api::{Detail, EventKind, HitResult, HitStage};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{DamageTypeIx, ParamIx, TagIx, VitalIx};
use crate::base::number;
use crate::formula::Formula;
use crate::query::{EvalContext, EventPayload, ScopedSum};
use crate::rules::{HookPoint, Listens, Subject, TriggerKind};
use crate::state::{CueSource, Flags, Owner, RuleLocation, Slot};

/// Damage or healing as its caller describes it.
pub(crate) struct HitSpec<'a> {
    /// At least one, in the order of the types' names. Healing has one, without a type.
    pub parts: &'a [HitPart],
    pub tags: &'a [TagIx],
    /// The cell position from [`Engine::store_hit_params`]; `None` if all params have their defaults.
    pub params: Option<u32>,
    /// Whether the hit skips the source's side.
    pub is_raw: bool,
}

/// A hit on its way.
struct Passing<'a> {
    victim: Slot,
    /// The position of the hit's payload.
    payload: u32,
    from: &'a EvalContext,
    is_raw: bool,
    /// Whether the hit has one part that keeps its type, so that `event` always shows that part.
    is_one_part: bool,
}

impl Passing<'_> {
    /// The parts that are left after a step that drops parts. Such a step fails if no part is left, so a hit of one
    /// part stays whole.
    #[inline]
    fn first_parts<'p>(&self, parts: &'p mut [HitPart], count: usize) -> &'p mut [HitPart] {
        if self.is_one_part { parts } else { &mut parts[..count] }
    }
}

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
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
        let hit = Passing {
            victim: slot,
            payload: self.begin_hit(slot, spec, from, true),
            from,
            is_raw: spec.is_raw,
            is_one_part: true,
        };
        match *spec.parts {
            [only] if !self.rules.funnel.converts(only.kind) => self.funnel(&hit, &mut [only])?,
            _ => self.funnel_many(&Passing { is_one_part: false, ..hit }, spec.parts)?,
        }
        Ok(hit.payload)
    }

    /// Apart from its caller, so that the compiler drops the funnel's loops for a hit of one part.
    #[inline(never)]
    fn funnel_many(&mut self, hit: &Passing<'_>, requested: &[HitPart]) -> Result<(), Error> {
        let mut parts = Parts::from_slice(requested);
        self.convert(hit, &mut parts)?;
        self.funnel(hit, &mut parts)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn funnel(&mut self, hit: &Passing<'_>, mut parts: &mut [HitPart]) -> Result<(), Error> {
        let rules = self.rules;
        let mut listens = rules.effect_index.all_listens;
        if listens.intersects(Listens::ANY_HOOK | Listens::MODIFIES_DAMAGE | Listens::MODIFIES_DAMAGE_TAKEN) {
            listens = self.met_by_hit(hit, parts);
        }
        if self.state.flag(hit.victim, Flags::IMMUNE) {
            let kept = self.drop_immune_parts(hit, parts)?;
            parts = hit.first_parts(parts, kept);
        }
        let has_its_pool = match parts {
            [only] => only
                .first_pool(rules)
                .is_some_and(|vital| self.state.pool_position(hit.victim, vital).is_ok()),
            _ => false,
        };
        if !has_its_pool {
            let kept = self.drop_poolless_parts(hit.victim, parts)?;
            parts = hit.first_parts(parts, kept);
        }
        if listens.contains(Listens::MODIFIES_DAMAGE) && !hit.is_raw {
            self.modify(hit, Subject::Damage, parts)?;
        }
        if parts.len() > 1 {
            parts = parts::join(parts);
        }
        for part in parts.iter_mut().filter(|_| !hit.is_raw) {
            let outgoing =
                part.kind.map_or(&rules.funnel.outgoing, |kind| &rules.damage_types[kind].outgoing);
            self.step(hit, part, outgoing, HitStage::Outgoing, &Owner::Damage(part.kind).key("outgoing"))?;
        }
        if listens.contains(Listens::HOOK_DEALING) && !hit.is_raw {
            self.meet_hooks(hit, HookPoint::Dealing, parts)?;
        }
        self.command.payloads[hit.payload as usize].after_outgoing = parts::sum(parts);
        if listens.contains(Listens::HOOK_INCOMING) {
            self.meet_hooks(hit, HookPoint::Incoming, parts)?;
        }
        for part in parts.iter_mut() {
            if let Some(kind) = part.kind {
                let location = Owner::Damage(part.kind).key("mitigation");
                self.step(hit, part, &rules.damage_types[kind].mitigation, HitStage::Mitigation, &location)?;
            }
        }
        if listens.contains(Listens::MODIFIES_DAMAGE_TAKEN) {
            self.modify(hit, Subject::DamageTaken, parts)?;
        }
        if listens.contains(Listens::HOOK_MITIGATED) {
            self.meet_hooks(hit, HookPoint::Mitigated, parts)?;
        }
        let after_mitigation = parts::sum(parts);
        if parts.len() > 1 {
            self.note_parts(hit.payload, parts);
        }
        if self.state.listens(hit.victim, Listens::SHIELD) {
            self.absorb(hit, parts);
        }
        let absorbed = after_mitigation - parts::sum(parts);
        let result = &mut self.command.payloads[hit.payload as usize].result;
        result.after_mitigation = after_mitigation;
        result.absorbed = absorbed;
        if listens.contains(Listens::HOOK_UNSHIELDED) {
            self.meet_hooks(hit, HookPoint::Unshielded, parts)?;
        }
        self.stage_landing(hit, parts);
        Ok(())
    }

    /// The steps at which some modifier or hook in the rules could match the hit.
    #[inline(never)]
    fn met_by_hit(&self, hit: &Passing<'_>, parts: &[HitPart]) -> Listens {
        let rules = self.rules;
        let payload = &self.command.payloads[hit.payload as usize];
        let types = parts.iter().flat_map(|part| part.kind.into_iter().chain(part.earlier_types(rules)));
        let tags = payload.own_tags(rules, &self.command.cells.0).chain(payload.inherited_tags(rules));
        rules.scoped.met_by(tags.chain(types.map(|kind| rules.damage_types[kind].tag)))
    }

    pub(crate) fn heal(&mut self, slot: Slot, spec: &HitSpec<'_>, from: &EvalContext) -> Result<u32, Error> {
        let rules = self.rules;
        let listens = rules.effect_index.all_listens;
        let vital = self.hit_pool(slot, rules.health)?;
        let hit = Passing {
            victim: slot,
            payload: self.begin_hit(slot, spec, from, false),
            from,
            is_raw: spec.is_raw,
            is_one_part: true,
        };
        let mut parts = [spec.parts[0]];
        if listens.contains(Listens::MODIFIES_HEALING) && !hit.is_raw {
            self.modify(&hit, Subject::Healing, &mut parts)?;
        }
        self.command.payloads[hit.payload as usize].after_outgoing = parts[0].amount;
        self.step(
            &hit,
            &mut parts[0],
            &rules.funnel.healing,
            HitStage::Mitigation,
            &Owner::Healing.key("formula"),
        )?;
        if listens.contains(Listens::MODIFIES_HEALING) {
            self.modify(&hit, Subject::HealingTaken, &mut parts)?;
        }
        if listens.contains(Listens::HOOK_HEALING) {
            self.meet_hooks(&hit, HookPoint::Healing, &mut parts)?;
        }
        self.command.payloads[hit.payload as usize].result.after_mitigation = parts[0].amount;
        self.stage_move(slot, vital, Move::Hit(parts[0].amount, hit.payload), from.source);
        Ok(hit.payload)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn begin_hit(&mut self, slot: Slot, spec: &HitSpec<'_>, from: &EvalContext, is_damage: bool) -> u32 {
        let payload = self.describe_hit(self.state.reference(slot), spec, from, is_damage);
        if self.events.history.is_on {
            self.begin_explanation(payload, from.source, spec.parts);
        }
        payload
    }

    /// Gives the position of the hit's new payload.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn describe_hit(
        &mut self,
        target: EntityRef,
        spec: &HitSpec<'_>,
        from: &EvalContext,
        is_damage: bool,
    ) -> u32 {
        let tags = if spec.tags.is_empty() { (0, 0) } else { self.store_hit_tags(spec.tags) };
        let requested = parts::sum(spec.parts);
        self.add_payload(EventPayload {
            result: HitResult { requested, ..HitResult::default() },
            magnitude: requested,
            is_damage,
            kind: spec.parts[0].kind,
            effect: from.owner.effect(),
            ability: from.ability,
            has_ability_tags: from.has_ability_tags,
            tags,
            params: spec.params,
            hit_context: from.hit_context,
            ..EventPayload::new(target)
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

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn hit_pool(&self, slot: Slot, vital: Option<VitalIx>) -> Result<VitalIx, Error> {
        let vital = vital.ok_or_else(|| Error::fixed(ErrorKind::NoVital, "no vital has the health role"))?;
        self.reader().check_pool(slot, vital).map(|()| vital)
    }

    /// Makes `event` show one part alone.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn show_part(&mut self, hit: &Passing<'_>, kind: Option<DamageTypeIx>) {
        if hit.is_one_part {
            return;
        }
        let payload = &mut self.command.payloads[hit.payload as usize];
        payload.kind = kind;
        payload.types = (0, 0);
    }

    /// Makes `event` show the types of all these parts.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn show_whole(&mut self, hit: &Passing<'_>, parts: &[HitPart]) {
        if let [only] = parts {
            return self.show_part(hit, only.kind);
        }
        let tags = parts.iter().filter_map(|part| Some(self.rules.damage_types[part.kind?].tag.0.into()));
        let start = self.command.cells.add(tags);
        let payload = &mut self.command.payloads[hit.payload as usize];
        payload.kind = None;
        payload.types = (start, self.command.cells.end() - start);
    }

    /// One of the funnel's formulas, for one part.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn evaluate_for_part(
        &mut self,
        hit: &Passing<'_>,
        part: &HitPart,
        formula: &Formula,
        location: &RuleLocation,
    ) -> Result<f64, Error> {
        self.show_part(hit, part.kind);
        let value = self.evaluate_for_hit(
            formula,
            hit.from,
            hit.payload,
            self.state.reference(hit.victim),
            part.amount,
        );
        Ok(number::max(location.check(self.rules, value)?, 0.0))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn step(
        &mut self,
        hit: &Passing<'_>,
        part: &mut HitPart,
        formula: &Option<Formula>,
        stage: HitStage,
        location: &RuleLocation,
    ) -> Result<(), Error> {
        if let Some(formula) = formula {
            let amount = self.evaluate_for_part(hit, part, formula, location)?;
            self.change_part(hit, part, amount, stage);
        }
        Ok(())
    }

    /// Passes each part through the scoped modifiers of the source or of the victim.
    #[inline(never)]
    fn modify(&mut self, hit: &Passing<'_>, subject: Subject, parts: &mut [HitPart]) -> Result<(), Error> {
        let rules = self.rules;
        let is_of_source = matches!(subject, Subject::Damage | Subject::Healing);
        let stage = if is_of_source { HitStage::Modifiers } else { HitStage::ModifiersTaken };
        let holder = if is_of_source { self.state.find(hit.from.source) } else { Some(hit.victim) };
        let has_snapshot = is_of_source && hit.from.captured.is_some();
        let may_modify =
            has_snapshot || holder.is_some_and(|holder| self.reader().may_have_modifiers(holder, subject));
        for part in parts {
            self.show_part(hit, part.kind);
            let mut sum = ScopedSum::NONE;
            if may_modify {
                let mut tags =
                    self.command.payloads[hit.payload as usize].all_tags(rules, &self.command.cells.0);
                sum = if is_of_source {
                    part.earlier_types(rules).for_each(|kind| tags.push(rules.damage_types[kind].tag));
                    self.env(hit.from, 0.0).scoped_sum_of_source(subject, &tags)
                } else {
                    self.reader().scoped_sum(hit.victim, subject, &tags)
                };
            }
            let owner = if matches!(subject, Subject::Damage | Subject::DamageTaken) {
                Owner::Damage(part.kind)
            } else {
                Owner::Healing
            };
            let amount = owner.key("modifiers").check(rules, sum.at_least_zero(part.amount))?;
            self.change_part(hit, part, amount, stage);
        }
        Ok(())
    }

    /// Passes the whole hit through the hooks of one point, and shares their change among the parts.
    #[inline(never)]
    fn meet_hooks(
        &mut self,
        hit: &Passing<'_>,
        point: HookPoint,
        parts: &mut [HitPart],
    ) -> Result<(), Error> {
        let is_of_source = point == HookPoint::Dealing;
        let holder = if is_of_source { self.state.find(hit.from.source) } else { Some(hit.victim) };
        let Some(holder) =
            holder.filter(|&holder| self.has_hooks(holder, point) && !self.state.is_remote(holder))
        else {
            return Ok(());
        };
        let other = if is_of_source { self.state.reference(hit.victim) } else { hit.from.source };
        self.show_whole(hit, parts);
        let passed = self.run_hooks(holder, point, other, hit.payload, parts::sum(parts), parts)?;
        self.command.payloads[hit.payload as usize].inner_end = self.command.payloads.len() as u32;
        passed.map(drop).ok_or_else(|| self.block_hit(hit, None))
    }

    /// `immunity` is `None` if a hook has blocked the hit.
    #[cold]
    fn block_hit(&mut self, hit: &Passing<'_>, immunity: Option<TagIx>) -> Error {
        let rules = self.rules;
        let payload = self.command.payloads[hit.payload as usize];
        let result = payload.result;
        let source = self.handle(hit.from.source);
        if payload.is_damage {
            let damage_type = payload.kind.map(|kind| rules.id(kind));
            let immunity = rules.id(immunity.or(rules.effect_index.immune).unwrap_or_default());
            self.record(hit.victim, Detail::DamageBlocked { damage_type, result, source, immunity });
            self.raise(payload.target, TriggerKind::DamageBlocked, hit.from.source, Some(hit.payload));
        } else {
            self.record(hit.victim, Detail::HealingBlocked { result, source });
        }
        self.play_cue(
            hit.victim,
            rules.builtin.blocked_cue,
            CueSource { source: hit.from.source, magnitude: 0.0 },
        );
        immunity
            .map_or_else(super::hook::blocked, |tag| Error::named(ErrorKind::Immune, &rules.names.tags[tag]))
    }

    /// Completes the result of a hit on one pool, now that the pool has taken `dealt` of what was `offered`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn report_hit(&mut self, slot: Slot, index: u32, by: EntityRef, offered: f64, dealt: f64) {
        let overkill = if offered <= dealt + number::dust_of_amount(dealt) { 0.0 } else { offered - dealt };
        self.report_result(slot, index, by, dealt, overkill);
    }

    #[inline(never)]
    fn report_result(&mut self, slot: Slot, index: u32, by: EntityRef, dealt: f64, overkill: f64) {
        let rules = self.rules;
        let payload = &mut self.command.payloads[index as usize];
        payload.result.dealt = dealt;
        payload.result.overkill = overkill;
        self.count_hit(index, by);
        let payload = &self.command.payloads[index as usize];
        let target = payload.target;
        let entity = Entity::new(target, self.host.world_id);
        let source = || (!by.is_none()).then(|| Entity::new(by, entity.world));
        let effect = || payload.effect.map(|effect| rules.id(effect));
        let ability = || payload.ability.map(|ability| rules.id(ability));
        let is_damage = payload.is_damage;
        if self.events.records(if is_damage { EventKind::Damaged } else { EventKind::Healed }) {
            let labels = self.scratch.labels.of(rules, payload, &self.command.cells.0);
            let now = self.state.now();
            if is_damage {
                self.events.push_recorded(now, entity, || Detail::Damaged {
                    damage_type: payload.kind.map(|kind| rules.id(kind)),
                    result: payload.result,
                    source: source(),
                    effect: effect(),
                    ability: ability(),
                    tags: labels.tags.clone(),
                    params: labels.params.clone(),
                });
            } else {
                self.events.push_recorded(now, entity, || Detail::Healed {
                    result: payload.result,
                    source: source(),
                    effect: effect(),
                    ability: ability(),
                    tags: labels.tags.clone(),
                    params: labels.params.clone(),
                });
            }
        }
        let (taken, given) = if is_damage {
            (TriggerKind::Damaged, TriggerKind::DealtDamage)
        } else {
            (TriggerKind::Healed, TriggerKind::DealtHealing)
        };
        let is_answered = |kind| rules.effect_index.all_listens.intersects(Listens::for_trigger(kind));
        if is_answered(taken) {
            self.raise_after_staging(slot, taken, by, index);
        }
        if is_answered(given)
            && let Some(dealer) = self.state.find(by)
        {
            self.raise_after_staging(dealer, given, target, index);
        }
    }
}
