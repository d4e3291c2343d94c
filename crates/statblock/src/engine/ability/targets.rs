//! What differs from target to target: whether hooks let an ability through, and its named values.

use crate::api::Detail;
use crate::base::error::Error;
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityIx, ParamIx};
use crate::engine::{Engine, hook};
use crate::formula::Var;
use crate::query::{EvalContext, EventPayload, Targets};
use crate::rules::{Ability, HookPoint, Let};
use crate::state::{CueSource, Owner, Slot};

impl Engine<'_> {
    /// Drops the targets whose hooks block the ability, and gives the context of the first that is left, and all that are. The copies of
    /// the params for the other targets follow that context's in the cells.
    ///
    /// The list is never left empty: a use that reaches nobody has the one target [`EntityRef::NONE`], for which only
    /// the actions that are aimed elsewhere run.
    #[inline(never)]
    pub(super) fn narrow_targets(
        &mut self,
        index: AbilityIx,
        context: &EvalContext,
        others: &[Entity],
    ) -> Result<(EvalContext, Targets), Error> {
        let ability = &self.rules.abilities[index];
        let mut targets = Targets::new();
        for target in std::iter::once(context.target).chain(others.iter().map(|other| other.reference())) {
            let guarded = self
                .state
                .find_local(target)
                .filter(|&slot| self.has_hooks(slot, HookPoint::Ability) && ability.acts_on_targets());
            if guarded.map_or(Ok(true), |slot| self.passes_ability_hooks(slot, index, context))? {
                targets.push(target);
            }
        }
        let Some(&first) = targets.first() else {
            targets.push(EntityRef::NONE);
            return Ok((EvalContext { target: EntityRef::NONE, ..*context }, targets));
        };
        if ability.cells_per_target == 0 {
            return Ok((EvalContext { target: first, ..*context }, targets));
        }
        let narrowed = EvalContext { target: first, params: self.command.cells.end(), ..*context };
        for (position, &target) in targets.iter().enumerate() {
            let shared = context.params as usize;
            self.command.cells.0.extend_from_within(shared..shared + ability.cells_per_target);
            if position > 0 || target != context.target {
                let own = self.for_target(&narrowed, position, target);
                self.renew_lets(ability, &own, |named| named.reads_target)?;
            }
        }
        Ok((narrowed, targets))
    }

    /// The context for the target at this position of a use, given that for the first.
    #[inline]
    pub(crate) fn for_target(&self, first: &EvalContext, position: usize, target: EntityRef) -> EvalContext {
        let stride = if let Owner::Ability(ability) = first.owner {
            self.rules.abilities[ability].cells_per_target
        } else {
            0
        };
        EvalContext { target, params: first.params + (position * stride) as u32, ..*first }
    }

    #[inline(never)]
    pub(super) fn passes_ability_hooks(
        &mut self,
        holder: Slot,
        index: AbilityIx,
        context: &EvalContext,
    ) -> Result<bool, Error> {
        let user = context.source;
        let target = self.state.reference(holder);
        if target == user {
            return Ok(true);
        }
        let payload = self.add_payload(EventPayload {
            ability: Some(index),
            hit_context: context.hit_context,
            ..EventPayload::new(target)
        });
        let passes = self.run_hooks(holder, HookPoint::Ability, user, payload, 0.0, &mut [])?.is_some();
        if !passes {
            self.note_refused_ability(holder, index, user, &hook::blocked());
            self.record(
                holder,
                Detail::AbilityBlocked { ability: self.rules.id(index), source: self.handle(user) },
            );
            self.play_cue(holder, self.rules.builtin.blocked_cue, CueSource { source: user, magnitude: 0.0 });
        }
        Ok(passes)
    }

    /// Takes the params of a reported hit, and works out anew the named values that read those or the target.
    pub(super) fn renew_for_hit(
        &mut self,
        ability: &Ability,
        given: &[(ParamIx, f64)],
        context: &EvalContext,
    ) -> Result<(), Error> {
        let mut outdated = 0_u128;
        for &(param, value) in given {
            let Some(position) = ability.params.position(param) else { continue };
            self.command.cells.set(context.params, position, value.to_bits());
            for (named, bit) in ability.lets.iter().zip(0..) {
                let is_outdated = named.param != self.rules.rank && named.formula.names(Var::Param(param));
                outdated |= u128::from(is_outdated) << bit;
            }
        }
        self.renew_lets(ability, context, |named| named.reads_target || named.needs & outdated != 0)
    }

    /// Also works out the named values that have no number yet: at the start, or once a reload has added them.
    pub(super) fn renew_lets(
        &mut self,
        ability: &Ability,
        context: &EvalContext,
        is_outdated: impl Fn(&Let) -> bool,
    ) -> Result<(), Error> {
        for named in &ability.lets {
            if is_outdated(named) || self.command.cells.number(context.params, named.offset.into()).is_nan() {
                self.resolve_let(named, &ability.tags, context)?;
            }
        }
        Ok(())
    }
}
