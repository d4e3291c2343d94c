//! Holds that the host builds at run time.

use crate::api::{CustomHold, With};
use crate::base::error::{Error, ErrorKind, ParamTaker, finite};
use crate::base::ids::EffectIx;
use crate::base::limits;
use crate::engine::{Engine, ParamValues};
use crate::query::EvalContext;
use crate::state::{HoldKind, Part, Slot};

impl Engine<'_> {
    /// Gives the serial of the hold.
    pub(crate) fn take_custom_hold(
        &mut self,
        slot: Slot,
        With { what: hold, given }: &With<CustomHold>,
    ) -> Result<u64, Error> {
        let rules = self.rules;
        let kind = HoldKind::Custom(hold.kind);
        let effects: Vec<EffectIx> =
            hold.effects.iter().map(|effect| self.reader().index(effect.what)).collect::<Result<_, _>>()?;
        let parts = self.custom_parts(hold, &effects)?;
        let declares =
            |param| effects.iter().any(|&effect| rules.effects[effect].params.position(param).is_some());
        let (shared, shared_context) = self.given_to(slot, given, kind, declares)?;
        let serial = self.record_hold(slot, kind, shared_context.source, &parts, &hold.label)?;
        for (own, &effect) in hold.effects.iter().zip(&effects) {
            self.check_holdable(effect)?;
            let (mut values, context) = self.given(slot, &own.given, HoldKind::Effect(effect))?;
            values.magnitude = values.magnitude.or(shared.magnitude);
            values.params.insert_from_slice(0, &shared.params);
            let context = EvalContext {
                source: if context.source.is_none() { shared_context.source } else { context.source },
                source_kind: own.given.source_kind.unwrap_or(hold.kind),
                hit_context: context.hit_context.or(shared_context.hit_context),
                ..shared_context
            };
            self.hold_effect(slot, effect, serial, &values, &context, true)?;
        }
        Ok(serial)
    }

    fn custom_parts(&self, hold: &CustomHold, effects: &[EffectIx]) -> Result<Vec<Part>, Error> {
        let rules = self.rules;
        let reader = self.reader();
        let mut parts: Vec<Part> = effects.iter().copied().map(Part::Effect).collect();
        for &(attribute, operation, value) in &hold.modifiers {
            parts.push(Part::Modifier {
                attribute: reader.index(attribute)?,
                operation,
                value: finite("a modifier", value)?,
            });
        }
        for &tag in &hold.tags {
            parts.push(Part::Tag(reader.index(tag)?));
        }
        for (ability, params) in &hold.abilities {
            let ability = reader.index(*ability)?;
            let declares = |param| rules.abilities[ability].declares(param);
            let mut values = ParamValues::new();
            self.check_params(params, ParamTaker::Ability, declares, &mut values)?;
            parts.push(Part::Ability(ability));
            parts.extend(values.into_iter().map(|(param, value)| Part::AbilityParam(ability, param, value)));
        }
        if parts.len() > limits::CUSTOM_PARTS || hold.label.len() > limits::LABEL_BYTES {
            let (parts, bytes) = (limits::CUSTOM_PARTS, limits::LABEL_BYTES);
            let text = format_args!("a custom hold has at most {parts} parts and a label of {bytes} bytes");
            return Err(Error::text(ErrorKind::LimitReached, text));
        }
        Ok(parts)
    }
}
