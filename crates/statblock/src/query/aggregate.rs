//! The one sum that gives an attribute its value. An explanation is the same sum with a recorder attached.

use smallvec::SmallVec;

use super::Reader;
use crate::base::ids::{AttributeIx, GroupIx};
use crate::base::number;
use crate::base::sorted;
use crate::formula::Var;
use crate::rules::Operation;
use crate::rules::{SumTerm, TermValue};
use crate::state::{Flags, Held, InstanceFlag, Part, Slot};
use crate::state::{Instance, InstanceRef};

/// One modifier on one entity, with its stacks worked in.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub origin: Origin,
    pub operation: Operation,
    pub value: f64,
    /// Decides between overrides: the priority, then the latest application, then the last written.
    pub precedence: (i32, u64, u32),
}

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// The instance's place.
    Instance(u32),
    /// The position of a custom hold in its entity's list.
    Hold(usize),
}

pub(crate) trait Recorder {
    /// Whether it wants the terms that do not count as well.
    const IS_LISTENING: bool;

    /// `weight` is what its rank in a group leaves of it.
    fn term(&mut self, _term: &Term, _weight: Option<(GroupIx, f64)>) {}
    fn result(
        &mut self,
        _winner: Option<&Term>,
        _combined: f64,
        _finished: Option<f64>,
        _bounds: (f64, f64),
    ) {
    }
}

impl Recorder for () {
    const IS_LISTENING: bool = false;
}

pub(crate) struct Sums {
    add: f64,
    increase: f64,
    multiply: f64,
    add_final: f64,
    winner: Option<Term>,
}

impl Sums {
    pub(crate) const NONE: Self =
        Self { add: 0.0, increase: 0.0, multiply: 1.0, add_final: 0.0, winner: None };

    #[inline(always)]
    pub(crate) fn combine(&self, base: f64) -> f64 {
        (base + self.add) * (1.0 + self.increase) * self.multiply + self.add_final
    }

    #[inline(always)]
    fn include(&mut self, term: &Term, value: f64) {
        if term.operation == Operation::Override {
            self.winner = self.winner.filter(|winner| winner.precedence > term.precedence).or(Some(*term));
        }
        self.add_up(term.operation, value);
    }

    #[inline(always)]
    pub(crate) fn add_up(&mut self, operation: Operation, value: f64) {
        match operation {
            Operation::Add => self.add += value,
            Operation::Increase => self.increase += value,
            Operation::Multiply => self.multiply *= value,
            Operation::AddFinal => self.add_final += value,
            Operation::Override => {}
        }
    }
}

impl Term {
    /// The value that changes nothing.
    fn neutral(&self) -> f64 {
        f64::from(self.operation == Operation::Multiply)
    }
}

impl Reader<'_> {
    /// The attribute's value, or the key of the part that is not finite.
    ///
    /// Terms enter by effect, modifier and age, so the same instances always give the same bits.
    #[inline]
    pub(crate) fn aggregate<R: Recorder>(
        self,
        slot: Slot,
        attribute: AttributeIx,
        recorder: &mut R,
    ) -> Result<f64, &'static str> {
        let definition = &self.book.attributes[attribute];
        let mut sums = Sums::NONE;
        let mut grouped: Option<SmallVec<[(GroupIx, Term); 16]>> = None;
        // Both lists are sorted by effect, so one pass over the two finds every pair.
        let mut references = self.state.list::<InstanceRef>(slot);
        let mut terms = &self.book.rosters.sums[attribute].terms[..];
        while let (Some(reference), Some(term)) = (references.first(), terms.first()) {
            if reference.effect < term.effect {
                references = &references[sorted::leading(references, |known| known.effect < term.effect)..];
            } else if reference.effect > term.effect {
                terms = &terms[sorted::leading(terms, |known| known.effect < reference.effect)..];
            } else {
                for reference in references.iter().take_while(|known| known.effect == term.effect) {
                    let instance = self.state.instance(reference.at);
                    if !R::IS_LISTENING && !instance.is(InstanceFlag::Counts) {
                        continue;
                    }
                    let single = self.single_value(term, instance);
                    if !R::IS_LISTENING && term.is_plain && instance.stacks == 1 {
                        sums.add_up(term.operation, single);
                    } else {
                        let counts = instance.is(InstanceFlag::Counts);
                        let group = self.book.effects[term.effect].modifiers[usize::from(term.index)].group;
                        let term = self.term(reference.at, term.index.into(), single);
                        match group.filter(|_| counts && term.operation != Operation::Override) {
                            Some(group) => grouped.get_or_insert_default().push((group, term)),
                            None => {
                                recorder.term(&term, None);
                                if counts {
                                    sums.include(&term, term.value);
                                }
                            }
                        }
                    }
                }
                terms = &terms[1..];
            }
        }
        if self.state.flag(slot, Flags::CUSTOM_MODIFIERS) {
            self.include_custom(slot, attribute, &mut sums, recorder);
        }
        if let Some(grouped) = &mut grouped {
            self.include_grouped(grouped, &mut sums, recorder);
        }

        let (combined, finished) = match sums.winner {
            Some(winner) => (winner.value, None),
            None => {
                let base = self.base(Some(slot), attribute);
                if !base.is_finite() {
                    return Err("base");
                }
                let combined = sums.combine(base);
                (combined, definition.finish.as_ref().map(|finish| self.own(Some(slot), finish, combined)))
            }
        };
        let (min, max) = self.bounds(slot, attribute);
        recorder.result(sums.winner.as_ref(), combined, finished, (min, max));
        let value = number::clamp(finished.unwrap_or(combined), min, max);
        if !combined.is_finite() {
            Err("value")
        } else if finished.is_some_and(|finished| !finished.is_finite()) {
            Err("final")
        } else if !value.is_finite() {
            Err(if min < f64::INFINITY { "max" } else { "min" })
        } else {
            Ok(number::tidy(value))
        }
    }

    /// A modifier's number for one stack.
    #[inline(always)]
    fn single_value(self, term: &SumTerm, instance: &Instance) -> f64 {
        let kept = || self.state.kept_modifier(&self.book.effects[term.effect], instance, term.index.into());
        let stated = match term.value {
            TermValue::Constant(value) => value,
            TermValue::Magnitude => instance.magnitude,
            TermValue::Cell => return kept().unwrap_or(instance.magnitude),
        };
        if instance.is(InstanceFlag::Pinned) { kept().unwrap_or(stated) } else { stated }
    }

    /// `single` is the modifier's number for one stack.
    #[inline(always)]
    fn term(self, at: u32, index: usize, single: f64) -> Term {
        let instance = self.state.instance(at);
        let effect = &self.book.effects[instance.effect];
        let modifier = &effect.modifiers[index];
        let stacks = f64::from(instance.stacks);
        let (value, applied) = match modifier.operation {
            Operation::Override => (single, self.state.last_applied(effect, instance)),
            _ if instance.stacks == 1 || modifier.value.names(Var::Stacks) => (single, 0),
            Operation::Multiply => (libm::pow(single, stacks), 0),
            _ => (single * stacks, 0),
        };
        let precedence = (modifier.priority, applied, index as u32);
        Term { origin: Origin::Instance(at), operation: modifier.operation, value, precedence }
    }

    #[inline(never)]
    fn include_custom(self, slot: Slot, wanted: AttributeIx, sums: &mut Sums, recorder: &mut impl Recorder) {
        for (position, held) in self.state.list::<Held>(slot).iter().enumerate() {
            for (index, part) in (0..).zip(self.state.items(held.parts)) {
                if let Part::Modifier { attribute, operation, value } = *part
                    && attribute == wanted
                {
                    let term = Term {
                        origin: Origin::Hold(position),
                        operation,
                        value,
                        precedence: (0, held.serial, index),
                    };
                    recorder.term(&term, None);
                    sums.include(&term, value);
                }
            }
        }
    }

    #[inline(never)]
    fn include_grouped(self, terms: &mut [(GroupIx, Term)], sums: &mut Sums, recorder: &mut impl Recorder) {
        let ranking = |(group, term): &(GroupIx, Term)| (*group, term.operation, term.value < term.neutral());
        let distance = |(_, term): &(GroupIx, Term)| (term.value - term.neutral()).abs();
        // Equal terms are interchangeable, so an unstable sort gives the same bits.
        terms.sort_unstable_by(|a, b| ranking(a).cmp(&ranking(b)).then(distance(b).total_cmp(&distance(a))));
        for rivals in terms.chunk_by(|a, b| ranking(a) == ranking(b)) {
            for (rank, (group, term)) in rivals.iter().enumerate() {
                let weight = self.book.groups[*group].weights.get(rank).copied().unwrap_or(0.0);
                recorder.term(term, Some((*group, weight)));
                let weighted = term.neutral() + (term.value - term.neutral()) * weight;
                sums.include(term, if weight == 1.0 { term.value } else { weighted });
            }
        }
    }
}
