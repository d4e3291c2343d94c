//! What a formula reads as `event`.

use crate::api::HitResult;
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, DamageTypeIx, EffectIx, ParamIx, TagIx};
use crate::formula::EventField;
use crate::rules::RuleSet;

/// A hit, an activation or a gameplay event, as formulas read it through `event`.
#[derive(Clone, Copy)]
pub(crate) struct EventPayload {
    pub target: EntityRef,
    pub result: HitResult,
    /// For a hit, the amount requested.
    pub magnitude: f64,
    pub is_damage: bool,
    pub kind: Option<DamageTypeIx>,
    pub effect: Option<EffectIx>,
    pub ability: Option<AbilityIx>,
    /// The start and number of the tags that it was given, in the cells.
    pub tags: (u32, u32),
    /// Where the values of all `[damage]` params start in the cells, unless they are the defaults.
    pub params: Option<u32>,
    /// Where the host's origin and hit data start in the cells.
    pub hit_context: Option<u32>,
}

impl EventPayload {
    #[inline]
    pub(crate) fn new(target: EntityRef) -> Self {
        let result = HitResult::default();
        Self {
            target,
            result,
            magnitude: 0.0,
            is_damage: false,
            kind: None,
            effect: None,
            ability: None,
            tags: (0, 0),
            params: None,
            hit_context: None,
        }
    }

    pub(crate) fn field(&self, field: EventField) -> f64 {
        match field {
            EventField::Requested => self.result.requested,
            EventField::AfterMitigation => self.result.after_mitigation,
            EventField::Absorbed => self.result.absorbed,
            EventField::Dealt => self.result.dealt,
            EventField::Overkill => self.result.overkill,
            EventField::Magnitude => self.magnitude,
        }
    }

    pub(crate) fn has(&self, rules: &RuleSet, cells: &[u64], wanted: TagIx) -> bool {
        self.own_tags(rules, cells).chain(self.inherited_tags(rules)).any(|tag| rules.is_under(tag, wanted))
    }

    pub(crate) fn param(payload: Option<&Self>, rules: &RuleSet, cells: &[u64], param: ParamIx) -> f64 {
        let Some(position) = rules.funnel.params.position(param) else { return f64::NAN };
        match payload.and_then(|payload| payload.params) {
            Some(start) => f64::from_bits(cells[start as usize + position]),
            None => rules.funnel.params.0[position].1,
        }
    }

    /// The damage type's tag, and the tags that the hit or event was given.
    pub(crate) fn own_tags(&self, rules: &RuleSet, cells: &[u64]) -> impl Iterator<Item = TagIx> {
        let kind = self
            .is_damage
            .then(|| self.kind.map_or(rules.builtin.damage, |kind| rules.damage_types[kind].tag));
        let given = &cells[self.tags.0 as usize..][..self.tags.1 as usize];
        kind.into_iter().chain(given.iter().map(|&tag| TagIx(tag as u32)))
    }

    /// The tags of the effect and the ability that caused the hit or event.
    pub(crate) fn inherited_tags(&self, rules: &RuleSet) -> impl Iterator<Item = TagIx> {
        let of_effect = self.effect.into_iter().flat_map(|effect| &rules.effects[effect].tags);
        of_effect.chain(self.ability.into_iter().flat_map(|ability| &rules.abilities[ability].tags)).copied()
    }
}
