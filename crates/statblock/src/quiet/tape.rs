//! A damage type's formulas as a flat list of steps, where they are plain arithmetic on the amount and attributes.
//!
//! Walking a formula's tree costs a call for each operator. The steps are the same operations in the same order.

use crate::engine::Reader;
use crate::formula::{Arithmetic, Expr, Query, Var, Who};
use crate::ids::AttributeIx;
use crate::number;
use crate::rules::DamageType;
use crate::store::{Slot, State};

/// A power of two, so that a mask stands in for a bounds check.
const REGISTERS: usize = 16;

type Register = u8;

#[derive(Debug, Default)]
pub(crate) struct Tape {
    /// The first holds the running amount, and those of constants are filled in.
    registers: [f64; REGISTERS],
    used: Register,
    /// Each with whether it is the source's.
    reads: Vec<(Register, bool, AttributeIx)>,
    /// For each formula: its steps, and where its result is.
    formulas: Vec<(Vec<Step>, Register)>,
}

#[derive(Debug)]
struct Step {
    operator: Arithmetic,
    left: Register,
    right: Register,
    result: Register,
}

impl Tape {
    pub(crate) fn of(kind: &DamageType) -> Option<Self> {
        let mut tape = Self { used: 1, ..Self::default() };
        for formula in kind.outgoing.iter().chain(&kind.mitigation) {
            let mut steps = Vec::new();
            let result = tape.add(&formula.expr, &mut steps)?;
            tape.formulas.push((steps, result));
        }
        Some(tape)
    }

    fn add(&mut self, expr: &Expr, steps: &mut Vec<Step>) -> Option<Register> {
        if let Expr::Var(Var::Input) = expr {
            return Some(0);
        }
        let result = Some(self.used).filter(|&next| usize::from(next) < REGISTERS)?;
        self.used += 1;
        match *expr {
            Expr::Number(value) => self.registers[usize::from(result)] = value,
            Expr::Read(who @ (Who::Source | Who::Target), Query::Attribute(attribute)) => {
                self.reads.push((result, who == Who::Source, attribute));
            }
            Expr::Arithmetic(operator, ref sides) => {
                let (left, right) = (self.add(&sides[0], steps)?, self.add(&sides[1], steps)?);
                steps.push(Step { operator, left, right, result });
            }
            _ => return None,
        }
        Some(result)
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    pub(super) fn fetch(&self, state: &State, source: Slot, target: Slot) {
        for &(_, is_source, attribute) in &self.reads {
            state.fetch_attribute(if is_source { source } else { target }, attribute);
        }
    }

    /// The amount after the funnel. A failure is left to the full path, which names it.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(super) fn run(
        &self,
        reader: Reader<'_>,
        source: Option<Slot>,
        target: Slot,
        mut amount: f64,
    ) -> Option<f64> {
        let (mut registers, at) = (self.registers, |register: Register| usize::from(register) % REGISTERS);
        for &(register, is_source, attribute) in &self.reads {
            registers[at(register)] = match if is_source { source } else { Some(target) } {
                Some(slot) => reader.attribute(slot, attribute),
                None => reader.book.attributes[attribute].default,
            };
        }
        for (steps, result) in &self.formulas {
            registers[0] = amount;
            for step in steps {
                registers[at(step.result)] =
                    step.operator.apply(registers[at(step.left)], registers[at(step.right)]);
            }
            let value = Some(registers[at(*result)]).filter(|value| value.is_finite())?;
            amount = number::max(number::tidy(value), 0.0);
        }
        Some(amount)
    }
}
