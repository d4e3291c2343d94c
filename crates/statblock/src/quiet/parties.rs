//! What the formulas of a quiet change can ask, answered without a frame.

use super::pool::Route;
use crate::damage::Happening;
use crate::effect::Instance;
use crate::engine::Reader;
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::handle::EntityRef;
use crate::number;
use crate::store::Slot;

pub(super) struct Parties<'a> {
    pub reader: Reader<'a>,
    pub source: Option<Slot>,
    pub target: Slot,
    /// For a pulse.
    pub instance: Option<&'a Instance>,
    pub route: Route,
    /// The funnel's running amount.
    pub amount: f64,
}

impl Parties<'_> {
    /// The amount after the funnel's formulas.
    #[inline]
    pub(super) fn through(&mut self, formulas: [Option<&Formula>; 2]) -> Option<f64> {
        let [first, second] = formulas;
        for formula in first.iter().chain(&second) {
            self.amount = number::max(self.number(formula)?, 0.0);
        }
        Some(self.amount)
    }

    /// A failure is left to the full path, which names it.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(super) fn number(&mut self, formula: &Formula) -> Option<f64> {
        Some(number::tidy(formula.evaluate(self))).filter(|value| value.is_finite())
    }

    #[inline(never)]
    fn read_any(&self, who: Who, query: Query) -> f64 {
        if who != Who::Source {
            return self.reader.answer(Some(self.target), query);
        }
        let captured = self.instance.and_then(|instance| {
            let effect = &self.reader.book.effects[instance.effect];
            Some(
                self.reader
                    .state
                    .cell(instance, effect.layout.captures + effect.captures.binary_search(&query).ok()?),
            )
        });
        captured.map_or_else(|| self.reader.answer(self.source, query), f64::from_bits)
    }

    #[inline(never)]
    fn rare_var(&self, var: Var) -> f64 {
        let (book, instance) = (self.reader.book, self.instance);
        let value = match var {
            Var::Magnitude => instance.map(|instance| instance.magnitude),
            Var::Stacks => instance.map(|instance| instance.stacks.into()),
            Var::Param(param) => instance.and_then(|instance| {
                Some(f64::from_bits(
                    self.reader.state.cell(instance, book.effects[instance.effect].params.position(param)?),
                ))
            }),
            Var::EventParam(param) => Some(Happening::param(None, book, &[], param)),
            Var::EventHas(tag) => {
                let (is_damage, kind) =
                    if let Route::Damage(kind) = self.route { (true, kind) } else { (false, None) };
                let effect = instance.map(|instance| instance.effect);
                Some(
                    Happening { is_damage, kind, effect, ..Happening::new(EntityRef::NONE) }
                        .has(book, &[], tag)
                        .into(),
                )
            }
            Var::Input | Var::Event(_) => None,
        };
        value.unwrap_or(f64::NAN)
    }
}

impl Env for Parties<'_> {
    #[cfg_attr(not(statblock_small), inline(always))]
    fn read(&self, who: Who, query: Query) -> f64 {
        let slot = if who == Who::Source {
            self.source.filter(|_| self.instance.is_none())
        } else {
            Some(self.target)
        };
        if let (Some(slot), Query::Attribute(attribute)) = (slot, query)
            && let Some(value) = self.reader.state.in_dense_column(slot, attribute)
        {
            return value;
        }
        self.read_any(who, query)
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    fn var(&self, var: Var) -> f64 {
        if let Var::Input = var { self.amount } else { self.rare_var(var) }
    }
}
