//! What a formula reads as `event`.

use crate::api::HitResult;
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, DamageTypeIx, EffectIx, ParamIx, TagIx, VitalIx};
use crate::formula::EventField;
use crate::rules::{RuleSet, TagList};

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
    /// Whether it has the tags of `ability`, which a later pulse has not.
    pub has_ability_tags: bool,
    /// The start and number of the tags of its types, in the cells. While there are any, they stand in for `kind`.
    pub types: (u32, u32),
    /// The start and number of its [`Landing`]s in the cells; none for a hit of one part on one pool.
    pub landings: (u32, u32),
    pub after_outgoing: f64,
    /// Whether the target has died of it.
    pub has_killed: bool,
    /// Where the payloads end of all that its hooks have done; 0 if it has met none.
    pub inner_end: u32,
}

/// One part of a hit meeting one pool.
#[derive(Clone, Copy)]
pub(crate) struct Landing {
    pub kind: DamageTypeIx,
    pub vital: VitalIx,
    pub factor: f64,
    /// What the part comes with. `None` for the later pools of a part, which get what the earlier ones left.
    pub amount: Option<f64>,
    /// Filled in once the pool has changed.
    pub lost: f64,
}

impl Landing {
    pub(crate) const CELLS: usize = 4;

    pub(crate) fn to_cells(self) -> [u64; Self::CELLS] {
        let indices = u64::from(self.kind.0) << 16 | u64::from(self.vital.0);
        [indices, self.factor.to_bits(), self.amount.unwrap_or(f64::NAN).to_bits(), self.lost.to_bits()]
    }

    pub(crate) fn from_cells(cells: &[u64]) -> Self {
        let [factor, amount, lost] = [1, 2, 3].map(|offset| f64::from_bits(cells[offset]));
        let amount = Some(amount).filter(|amount| !amount.is_nan());
        Self {
            kind: DamageTypeIx((cells[0] >> 16) as u16),
            vital: VitalIx(cells[0] as u16),
            factor,
            amount,
            lost,
        }
    }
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
            has_ability_tags: true,
            types: (0, 0),
            landings: (0, 0),
            after_outgoing: 0.0,
            has_killed: false,
            inner_end: 0,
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
            EventField::AfterOutgoing => self.after_outgoing,
            EventField::Killed => self.has_killed.into(),
        }
    }

    pub(crate) fn landings(&self, cells: &[u64]) -> impl Iterator<Item = Landing> {
        let own = &cells[self.landings.0 as usize..][..self.landings.1 as usize * Landing::CELLS];
        own.chunks(Landing::CELLS).map(Landing::from_cells)
    }

    /// The one pool of a hit without landings.
    pub(crate) fn only_pool(&self, rules: &RuleSet) -> Option<VitalIx> {
        self.kind.map_or(rules.health, |kind| rules.damage_types[kind].vital)
    }

    /// What pools lost to the damage, over the types and pools that match.
    pub(crate) fn lost(
        &self,
        rules: &RuleSet,
        cells: &[u64],
        matches: impl Fn(Option<DamageTypeIx>, Option<VitalIx>) -> bool,
    ) -> f64 {
        if self.landings.1 == 0 {
            return if self.is_damage && matches(self.kind, self.only_pool(rules)) {
                self.result.dealt
            } else {
                0.0
            };
        }
        let matching =
            self.landings(cells).filter(|landing| matches(Some(landing.kind), Some(landing.vital)));
        matching.fold(0.0, |sum, landing| sum + landing.lost)
    }

    /// Every tag that `has` tests.
    pub(crate) fn all_tags(&self, rules: &RuleSet, cells: &[u64]) -> TagList {
        // `collect` would step through the chained lists one call at a time.
        let mut tags = TagList::new();
        self.own_tags(rules, cells).chain(self.inherited_tags(rules)).for_each(|tag| tags.push(tag));
        tags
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
    #[inline]
    pub(crate) fn own_tags(&self, rules: &RuleSet, cells: &[u64]) -> impl Iterator<Item = TagIx> {
        let kind = (self.is_damage && self.types.1 == 0)
            .then(|| self.kind.map_or(rules.builtin.damage, |kind| rules.damage_types[kind].tag));
        let given = &cells[self.tags.0 as usize..][..self.tags.1 as usize];
        let types = &cells[self.types.0 as usize..][..self.types.1 as usize];
        kind.into_iter().chain(types.iter().chain(given).map(|&tag| TagIx(tag as u32)))
    }

    /// The tags of the effect and the ability that caused the hit or event.
    pub(crate) fn inherited_tags(&self, rules: &RuleSet) -> impl Iterator<Item = TagIx> {
        let of_effect = self.effect.map_or(&[][..], |effect| &rules.effects[effect].tags);
        let ability = self.ability.filter(|_| self.has_ability_tags);
        let of_ability = ability.map_or(&[][..], |ability| &rules.abilities[ability].tags);
        of_effect.iter().chain(of_ability).copied()
    }
}
