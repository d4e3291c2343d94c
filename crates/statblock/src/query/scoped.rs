//! What an entity's modifiers with `of` make of a number.

use smallvec::SmallVec;

use super::aggregate::{Origin, Sums, Term};
use super::{ContextEnv, Reader};
use crate::base::ids::TagIx;
use crate::base::number;
use crate::base::time::{self, NEVER, Nanos};
use crate::formula::{Query, ScopedField, Who};
use crate::rules::{Listens, Operation, Subject, SumTerm, TermValue};
use crate::state::{InstanceFlag, Slot};

/// Any number of modifiers as one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ScopedSum {
    add: f64,
    factor: f64,
    add_final: f64,
    /// The override that wins.
    replacement: Option<f64>,
}

impl ScopedSum {
    pub(crate) const NONE: Self = Self { add: 0.0, factor: 1.0, add_final: 0.0, replacement: None };

    /// The result may be negative, or not finite.
    pub(crate) fn apply(self, base: f64) -> f64 {
        self.replacement.unwrap_or((base + self.add) * self.factor + self.add_final)
    }

    pub(crate) fn at_least_zero(self, base: f64) -> f64 {
        number::max(self.apply(base), 0.0)
    }

    /// Only an override changes an endless time, and only an override makes one.
    pub(crate) fn of_time(self, nanos: Nanos) -> Nanos {
        match self.replacement {
            Some(seconds) if seconds >= f64::MAX => NEVER,
            None if nanos == NEVER || self == Self::NONE => nanos,
            _ => time::from_seconds(self.at_least_zero(time::to_seconds(nanos))).min(NEVER - 1),
        }
    }

    /// Changes the distance from `neutral`, which stays on its side.
    pub(crate) fn of_magnitude(self, magnitude: f64, neutral: f64) -> f64 {
        if self == Self::NONE {
            return magnitude;
        }
        // Dust below `neutral` must not turn a bonus into a penalty.
        let side = if number::at_least(magnitude, neutral) { 1.0 } else { -1.0 };
        self.replacement.unwrap_or(neutral + side * self.at_least_zero((magnitude - neutral).abs()))
    }

    /// As a snapshot keeps it: NaN for no override, and the largest finite number for `inf`.
    pub(super) fn field(self, field: ScopedField) -> f64 {
        match field {
            ScopedField::Add => self.add,
            ScopedField::Factor => self.factor,
            ScopedField::AddFinal => self.add_final,
            ScopedField::Override => self.replacement.map_or(f64::NAN, |value| number::min(value, f64::MAX)),
        }
    }
}

impl Reader<'_> {
    /// Whether any modifier in the rules is of this subject's kind. Callers ask first, to spare gathering tags.
    #[inline]
    pub(crate) fn may_modify(self, subject: Subject) -> bool {
        self.rules.effect_index.all_listens.intersects(Listens::for_subject(subject))
    }

    /// As [`Self::may_modify`], for one entity. A modifier that the transaction has ended still counts.
    pub(crate) fn may_have_modifiers(self, slot: Slot, subject: Subject) -> bool {
        self.state.listens(slot, Listens::for_subject(subject)) || self.unseen_changes(slot).is_some()
    }

    /// The entity's modifiers of this subject that meet a thing with these tags.
    pub(crate) fn scoped_sum(self, slot: Slot, subject: Subject, tags: &[TagIx]) -> ScopedSum {
        let rules = self.rules;
        let Some(sets) =
            self.may_have_modifiers(slot, subject).then(|| rules.scoped.modifiers(subject)).flatten()
        else {
            return ScopedSum::NONE;
        };
        let mut terms = SmallVec::<[_; 8]>::new();
        for set in sets.matching(&sets.deciding(rules, tags)) {
            self.visit_seen(slot, &set.effects, |instance, cells| {
                let effect = &rules.effects[instance.effect];
                for index in set.members_in(instance.effect).filter(|_| instance.is(InstanceFlag::Counts)) {
                    let modifier = &effect.modifiers[index];
                    if modifier.subject() != Some(subject) && modifier.subject() != Some(Subject::Cost(None))
                    {
                        continue;
                    }
                    let term = SumTerm::of(instance.effect, effect, index);
                    let stated =
                        if let TermValue::Constant(value) = term.value { value } else { instance.magnitude };
                    let single = instance.kept_modifier(effect, cells, index).unwrap_or(stated);
                    let applied =
                        effect.layout.applied.map_or(0, |offset| cells[offset]).max(instance.serial);
                    let term = Term {
                        origin: Origin::Unrecorded,
                        operation: modifier.operation,
                        value: term.stacked(single, instance.stacks),
                        precedence: (modifier.priority, applied, index as u32),
                    };
                    terms.push(((instance.effect, index, instance.serial), modifier.group, term));
                }
            });
        }
        if terms.is_empty() {
            return ScopedSum::NONE;
        }
        // The order of an attribute's sum, so that the bits do not depend on how the terms were found.
        terms.sort_unstable_by_key(|&(order, ..)| order);
        let mut sums = Sums::NONE;
        let mut grouped = SmallVec::<[_; 8]>::new();
        for &(_, group, term) in &terms {
            match group {
                Some(group) => grouped.push((group, term)),
                None => sums.add_up(term.operation, term.value),
            }
        }
        if !grouped.is_empty() {
            self.include_grouped(&mut grouped, &mut sums, &mut ());
        }
        let overrides =
            terms.iter().map(|(.., term)| term).filter(|term| term.operation == Operation::Override);
        ScopedSum {
            add: sums.add,
            factor: (1.0 + sums.increase) * sums.multiply,
            add_final: sums.add_final,
            replacement: overrides.max_by_key(|term| term.precedence).map(|term| term.value),
        }
    }
}

impl ContextEnv<'_> {
    /// As [`Reader::scoped_sum`] for the context's source, from the snapshot if the context has one.
    pub(crate) fn scoped_sum_of_source(&self, subject: Subject, tags: &[TagIx]) -> ScopedSum {
        self.kept_scoped_sum(subject, tags).unwrap_or_else(|| {
            let source = self.reader.state.find(self.context.source);
            source.map_or(ScopedSum::NONE, |source| self.reader.scoped_sum(source, subject, tags))
        })
    }

    fn kept_scoped_sum(&self, subject: Subject, tags: &[TagIx]) -> Option<ScopedSum> {
        let rules = self.reader.rules;
        let captured = self.context.captured.filter(|captured| captured.who == Who::Source)?;
        let deciding = rules.scoped.modifiers(subject)?.deciding(rules, tags);
        let is_wanted = |query: &Query| {
            let Query::Scoped(snapshot, _) = *query else { return false };
            let snapshot = &rules.scoped.snapshots[snapshot as usize];
            snapshot.subject == subject && snapshot.tags[..] == deciding[..]
        };
        let first = captured.at as usize + captured.owner.captures(rules).iter().position(is_wanted)?;
        let [add, factor, add_final, replacement] =
            ScopedField::ALL.map(|field| f64::from_bits(self.cells[first + field as usize]));
        Some(ScopedSum {
            add,
            factor,
            add_final,
            replacement: Some(replacement).filter(|value| !value.is_nan()),
        })
    }
}
