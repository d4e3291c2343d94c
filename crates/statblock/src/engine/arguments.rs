//! Checking what the host gives with an effect, a hold or a hit.

use super::{Engine, HitPart, ParamValues, ResolvedArgs};
use crate::api::{ApplyArgs, Hit, HitContext};
use crate::base::error::{Error, ErrorKind, ParamTaker, finite, non_negative};
use crate::base::handle::EntityRef;
use crate::base::ids::{DamageTypeId, ParamId, ParamIx, TagIx};
use crate::base::limits;
use crate::query::EvalContext;
use crate::state::{HoldKind, Owner, Slot};
use smallvec::SmallVec;

impl Engine<'_> {
    /// Gives a hit's tags, and where its params start in the cells.
    #[inline(never)]
    pub(super) fn check_hit_extras(
        &mut self,
        hit: &Hit,
    ) -> Result<(SmallVec<[TagIx; 8]>, Option<u32>), Error> {
        let tags = hit.tags.iter().map(|&tag| self.reader().index(tag)).collect::<Result<_, _>>()?;
        let mut params = ParamValues::new();
        let declares = |param| self.rules.funnel.params.position(param).is_some();
        self.check_params(&hit.params, ParamTaker::Hit, declares, &mut params)?;
        Ok((tags, (!params.is_empty()).then(|| self.store_hit_params(&params))))
    }

    /// Gives one part for each type, in the order of the types' names.
    #[inline(never)]
    pub(super) fn check_parts(
        &self,
        first: HitPart,
        more: &[(DamageTypeId, f64)],
    ) -> Result<SmallVec<[HitPart; 4]>, Error> {
        if more.len() + usize::from(first.kind.is_some()) > limits::HIT_PARTS {
            return Err(Error::text(
                ErrorKind::LimitReached,
                format_args!("a hit has at most {} parts", limits::HIT_PARTS),
            ));
        }
        if first.kind.is_none() && first.amount > 0.0 {
            return Err(Error::invalid("each part of a hit of several parts needs a damage type"));
        }
        let mut parts: SmallVec<[HitPart; 4]> = first.kind.map(|_| first).into_iter().collect();
        for &(kind, amount) in more {
            let kind = Some(self.reader().index(kind)?);
            let amount = non_negative("damage", amount)?;
            match parts.binary_search_by_key(&kind, |part| part.kind) {
                Ok(position) => parts[position].amount += amount,
                Err(position) => parts.insert(position, HitPart::new(kind, amount)),
            }
        }
        non_negative("damage", parts.iter().map(|part| part.amount).sum())?;
        Ok(parts)
    }

    /// Checks what the host gave with an effect or a hold.
    pub(crate) fn given(
        &mut self,
        slot: Slot,
        given: &ApplyArgs,
        taker: HoldKind,
    ) -> Result<(ResolvedArgs, EvalContext), Error> {
        let rules = self.rules;
        let declares =
            |param| taker.effects(rules).any(|effect| rules.effects[effect].params.position(param).is_some());
        self.given_to(slot, given, taker, declares)
    }

    pub(crate) fn given_to(
        &mut self,
        slot: Slot,
        given: &ApplyArgs,
        taker: HoldKind,
        declares: impl Fn(ParamIx) -> bool,
    ) -> Result<(ResolvedArgs, EvalContext), Error> {
        let mut values = ResolvedArgs::default();
        let mut context = EvalContext::new(Owner::Hold(taker), EntityRef::NONE, self.state.reference(slot));
        context.source_kind = taker.source_kind();
        self.check_given(given, declares, &mut values, &mut context)?;
        Ok((values, context))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn check_given(
        &mut self,
        given: &ApplyArgs,
        declares: impl Fn(ParamIx) -> bool,
        values: &mut ResolvedArgs,
        context: &mut EvalContext,
    ) -> Result<(), Error> {
        if given.stacks == Some(0) {
            return Err(Error::fixed(ErrorKind::Invalid, "an application brings at least 1 stack"));
        }
        if let Some(magnitude) = given.magnitude {
            values.magnitude = Some(finite("a magnitude", magnitude)?);
        }
        values.duration = given.duration;
        values.stacks = given.stacks;
        if !given.params.is_empty() {
            self.check_params(&given.params, ParamTaker::Effect, declares, &mut values.params)?;
        }
        if let Some(rank) = given.rank {
            values.params.extend(self.rules.rank.zip(Some(finite("a rank", rank)?)));
        }
        context.source_kind = given.source_kind.unwrap_or(context.source_kind);
        context.hit_context = self.hit_context(given.hit_context.as_deref())?;
        context.source = self.reader().party(given.source)?;
        Ok(())
    }

    /// Checks the host's params, and adds them to `values`.
    #[inline(never)]
    pub(crate) fn check_params(
        &self,
        given: &[(ParamId, f64)],
        taker: ParamTaker,
        declares: impl Fn(ParamIx) -> bool,
        values: &mut ParamValues,
    ) -> Result<(), Error> {
        for &(param, value) in given {
            let param = self.reader().index(param)?;
            if !declares(param) {
                return Err(Error::unknown_param(taker, &self.rules.names.params[param]));
            }
            values.retain(|(earlier, _)| *earlier != param);
            values.push((param, finite("a param", value)?));
        }
        Ok(())
    }

    /// Checks the host's origin and hit data, and gives their place in the cells.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn hit_context(&mut self, hit_context: Option<&HitContext>) -> Result<Option<u32>, Error> {
        hit_context.map(|hit_context| self.store_hit_context(hit_context)).transpose()
    }

    fn store_hit_context(&mut self, hit_context: &HitContext) -> Result<u32, Error> {
        let vectors = hit_context
            .origin
            .into_iter()
            .chain(hit_context.hit_data.into_iter().flat_map(|hit| [hit.position, hit.normal]));
        vectors.flatten().try_for_each(|coordinate| finite("a coordinate", coordinate).map(drop))?;
        Ok(self.command.cells.add(hit_context.to_cells()))
    }
}
