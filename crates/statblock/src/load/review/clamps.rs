//! Modifiers that an attribute's bounds cut short on every kind of entity.

use super::{Review, shown};
use crate::base::ids::{AttributeIx, Table};
use crate::base::number;
use crate::load::code::Code;
use crate::load::tree::{Place, Value};
use crate::rules::{Modifier, Operation};

/// Modifiers of one effect that are tried with each magnitude that it is given.
const MODIFIERS_TRIED: usize = 16;

/// The least and the most that each attribute is at rest, over all kits and none.
type Spans = Table<AttributeIx, [f64; 2]>;

impl Review<'_> {
    pub(super) fn clamps(&mut self) {
        let rules = self.rules;
        let mut spans: Spans = rules.attributes.rows().iter().map(|known| [known.default; 2]).collect();
        for &(attribute, value) in rules.kits.rows().iter().flat_map(|kit| &kit.values) {
            let [least, most] = spans[attribute];
            spans[attribute] = [number::min(least, value), number::max(most, value)];
        }
        for (index, effect) in rules.effects.iter() {
            let name = &rules.names.effects[index];
            let node = self.tree.at("effects").at(name);
            for (modifier, written) in effect.modifiers.iter().zip(node.at("modifiers").items()) {
                if let Some(amount) = modifier.value.as_constant() {
                    self.clamp(modifier, amount, written.at(modifier.operation.name()).place, &spans);
                }
            }
            let by_magnitude = effect.modifiers.iter().filter(|modifier| modifier.value.is_magnitude());
            let by_magnitude: Vec<_> = by_magnitude.take(MODIFIERS_TRIED).collect();
            let entries = self.references.entries.get(&**name).into_iter().flatten().copied();
            for giver in entries.chain([node]).filter(|giver| !giver.has("calculation")) {
                let magnitude = giver.at("magnitude");
                if let Value::Number(amount) = magnitude.value {
                    by_magnitude
                        .iter()
                        .for_each(|modifier| self.clamp(modifier, amount, magnitude.place, &spans));
                }
            }
        }
    }

    fn clamp(&mut self, modifier: &Modifier, amount: f64, place: Place, spans: &Spans) {
        let Some(index) = modifier.attribute() else { return };
        let attribute = &self.rules.attributes[index];
        if attribute.finish.is_some() || modifier.calculation.is_some() {
            return;
        }
        let min = attribute.min.as_constant().unwrap_or(f64::NEG_INFINITY);
        let max = attribute.max.as_constant().unwrap_or(f64::INFINITY);
        let (results, help) = match modifier.operation {
            Operation::Multiply => (spans[index].map(|value| value * amount), "+25% is 1.25 here"),
            Operation::Increase => (spans[index].map(|value| value * (1.0 + amount)), "+25% is 0.25 here"),
            Operation::Override => ([amount; 2], "an override is clamped too"),
            // A flat amount is often meant to offset others, so it is only suspect if no value has room for it.
            Operation::Add | Operation::AddFinal => {
                ([min + amount, max + amount], "it is wider than the range")
            }
        };
        let nearest = |pick: fn(f64, f64) -> f64| pick(results[0], results[1]);
        let (key, bound, result) = if !number::at_most(nearest(number::min), max) {
            ("max", max, nearest(number::min))
        } else if !number::at_least(nearest(number::max), min) {
            ("min", min, nearest(number::max))
        } else {
            return;
        };
        if result.is_finite() && bound.is_finite() {
            let name = &self.rules.names.attributes[index];
            let operation = modifier.operation.name();
            let amount = shown(amount);
            let result = shown(result);
            let bound = shown(bound);
            let message =
                format!("`{operation}` of {amount} takes `{name}` to {result}, past its `{key}` of {bound}");
            self.report.warning(
                Code::Clamped,
                place,
                message,
                format!("change the number or the `{key}`; {help}"),
            );
        }
    }
}
