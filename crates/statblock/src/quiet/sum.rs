//! The sum of an attribute that has no formula, group or override, with what it needs of the rules in one place.

use crate::attribute::Sums;
use crate::effect::{InstanceFlag, InstanceRef};
use crate::ids::{AttributeIx, EffectIx};
use crate::number;
use crate::rules::{Book, Operation};
use crate::store::{Flag, Note, Slot, State};

/// It looks at each instance of the entity, where the full sum skips to those that matter.
const MOST_INSTANCES: usize = 8;

#[derive(Debug)]
pub(crate) struct PlainSum {
    base: f64,
    min: f64,
    max: f64,
    /// Each effect's one modifier, with its number unless that is the magnitude. Sorted.
    modifiers: Vec<(EffectIx, Operation, Option<f64>)>,
    /// Whether any kit gives another base.
    depends_on_kit: bool,
}

impl PlainSum {
    pub(crate) fn of(book: &Book, attribute: AttributeIx, depends_on_kit: bool) -> Option<Self> {
        let definition =
            Some(&book.attributes[attribute]).filter(|definition| definition.finish.is_none())?;
        let plain = |&index: &EffectIx| {
            let effect = &book.effects[index];
            let mut own = effect
                .modifiers
                .iter()
                .zip(&effect.layout.modifiers)
                .filter(|(known, _)| known.attribute == attribute);
            let (modifier, cell) = own.next().filter(|_| own.next().is_none())?;
            let is_plain =
                cell.is_none() && modifier.group.is_none() && modifier.operation != Operation::Override;
            is_plain.then(|| (index, modifier.operation, modifier.value.as_constant()))
        };
        Some(Self {
            base: definition.base.as_constant()?,
            min: definition.min.as_constant()?,
            max: definition.max.as_constant()?,
            modifiers: definition.modified_by.iter().filter_map(plain).collect(),
            depends_on_kit,
        })
    }

    /// `None` leaves it to the full sum. The entity must not be leased.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(super) fn value(
        &self,
        book: &Book,
        state: &State,
        slot: Slot,
        attribute: AttributeIx,
    ) -> Option<f64> {
        let references = state.list::<InstanceRef>(slot);
        if references.len() > MOST_INSTANCES
            || state.flag(slot, Flag::CustomModifiers)
            || state
                .list::<Note>(slot)
                .iter()
                .any(|note| matches!(*note, Note::Base(known, _) if known == attribute))
        {
            return None;
        }
        let mut sums = Sums::NONE;
        for reference in references {
            let Ok(position) = self.modifiers.binary_search_by_key(&reference.effect, |&(effect, ..)| effect)
            else {
                if book.attributes[attribute].modified_by.binary_search(&reference.effect).is_ok()
                    && state.instance(reference.at).is(InstanceFlag::Counts)
                {
                    return None;
                }
                continue;
            };
            let ((_, operation, constant), instance) =
                (self.modifiers[position], state.instance(reference.at));
            if instance.is(InstanceFlag::Counts) {
                if instance.stacks != 1 || instance.is(InstanceFlag::Pinned) {
                    return None;
                }
                sums.add_up(operation, constant.unwrap_or(instance.magnitude));
            }
        }
        let base = if self.depends_on_kit {
            book.base_formula(state.kit(slot), attribute).as_constant()?
        } else {
            self.base
        };
        let combined = sums.combine(base);
        let value = number::clamp(combined, self.min, self.max);
        (combined.is_finite() && value.is_finite()).then_some(number::tidy(value))
    }
}
