//! Numbers and formulas, and the range that each key allows.

use super::Reader;
use crate::base::{limits, number};
use crate::formula::{self, Formula, Problem, Scope, Vocabulary, Whose};
use crate::load::code::Code;
use crate::load::tree::{Node, Value};

/// What a key accepts. Only constants can be held to it before the game runs.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    low: f64,
    high: f64,
    whole: bool,
    /// The range in words.
    words: &'static str,
    /// A formula that is never finite fails its transaction, which rules may intend, so it only warns.
    may_fail: bool,
}

impl Wanted {
    pub(super) const ANY: Self =
        Self { low: f64::MIN, high: f64::MAX, whole: false, words: "a finite number", may_fail: false };
    pub(super) const BOUND: Self =
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY, words: "a number", ..Self::ANY };
    pub(super) const NOT_NEGATIVE: Self = Self { low: 0.0, words: "0 or more", ..Self::ANY };
    pub(super) const POSITIVE: Self = Self { low: f64::MIN_POSITIVE, words: "more than 0", ..Self::ANY };
    pub(super) const DURATION: Self = Self { high: f64::INFINITY, ..Self::NOT_NEGATIVE };
    pub(super) const PERIOD: Self = Self { low: 1e-9, words: "a nanosecond or more", ..Self::ANY };
    pub(super) const FRACTION: Self = Self { low: 0.0, high: 1.0, words: "from 0 to 1", ..Self::ANY };
    pub(super) const SOME_FRACTION: Self =
        Self { high: 1.0, words: "above 0 and at most 1", ..Self::POSITIVE };
    pub(super) const COUNT: Self =
        Self { low: 1.0, whole: true, words: "a whole number from 1", ..Self::ANY };
    const PRIORITY: Self = Self {
        low: i32::MIN as f64,
        high: i32::MAX as f64,
        whole: true,
        words: "a whole number within two billion of 0",
        may_fail: false,
    };

    pub(super) const fn or_failing(self) -> Self {
        Self { may_fail: true, ..self }
    }

    fn admits(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value) && (!self.whole || number::equal(value, number::round(value)))
    }
}

/// Stands in for a formula with a mistake. No comparison holds for it, so no second error follows.
pub(super) fn faulty() -> Formula {
    Formula::constant(f64::NAN)
}

impl Reader<'_> {
    /// `None` if the key is missing.
    pub(super) fn formula(&mut self, node: &Node, scope: Scope<'_>, wanted: Wanted) -> Option<Formula> {
        let formula = match &node.value {
            Value::Missing => return None,
            Value::Number(value) => Some(Formula::constant(*value)),
            Value::Text(text) if &**text == "inf" && wanted.high.is_infinite() => {
                Some(Formula::constant(f64::INFINITY))
            }
            Value::Text(text) => self.compile(node, text, 0, scope),
            Value::List(entries) => self.by_rank(node, entries, scope, wanted),
            _ => None,
        };
        formula.iter().for_each(|formula| self.note_queries(formula));
        let fits =
            |formula: &Formula| formula.as_constant().is_none_or(|value| self.check(node, value, wanted));
        Some(formula.filter(fits).unwrap_or_else(faulty))
    }

    pub(super) fn formula_or(
        &mut self,
        node: &Node,
        scope: Scope<'_>,
        wanted: Wanted,
        default: f64,
    ) -> Formula {
        self.formula(node, scope, wanted).unwrap_or_else(|| Formula::constant(default))
    }

    /// `None` if the key is missing, and NaN if it has a mistake.
    pub(super) fn constant(&mut self, node: &Node, wanted: Wanted) -> Option<f64> {
        self.formula(node, Scope::of(Whose::Nobody), wanted)?.as_constant()
    }

    pub(super) fn constants(&mut self, list: &Node, wanted: Wanted) -> Vec<f64> {
        self.list(list, |reader, item| reader.constant(item, wanted))
    }

    pub(super) fn priority(&mut self, table: &Node) -> i32 {
        self.constant(table.at("priority"), Wanted::PRIORITY)
            .map_or(0, |priority| number::round(priority) as i32)
    }

    /// Reports two bounds of a table, if both are known and they are the wrong way round.
    pub(super) fn check_order(&mut self, table: &Node, low: (&str, Option<f64>), high: (&str, Option<f64>)) {
        if let ((low_key, Some(low)), (high_key, Some(high))) = (low, high)
            && low > high
        {
            let message = format!("`{low_key}` ({low}) is above `{high_key}` ({high})");
            self.report.error(table.at(low_key).place, message, "swap them, or correct one");
        }
    }

    fn by_rank(
        &mut self,
        list: &Node,
        entries: &[Node],
        scope: Scope<'_>,
        wanted: Wanted,
    ) -> Option<Formula> {
        let Some(&(_, rank)) = scope.words.named.iter().find(|(name, _)| *name == "rank") else {
            self.report.error(
                list.place,
                "no rank is known here, so a list has no meaning",
                "write one number or formula; lists by rank belong to abilities and effects",
            );
            return None;
        };
        if !(1..=limits::RANKS).contains(&entries.len()) {
            let message = format!("a list by rank has from 1 to {} entries", limits::RANKS);
            self.report.error(list.place, message, "for more, write a formula or a curve of `rank`");
            return None;
        }
        Some(Formula::by_rank(
            rank,
            entries.iter().filter_map(|entry| self.formula(entry, scope, wanted)).collect(),
        ))
    }

    /// `text` starts at the byte `offset` of the node's text.
    pub(super) fn compile(
        &mut self,
        node: &Node,
        text: &str,
        offset: usize,
        scope: Scope<'_>,
    ) -> Option<Formula> {
        if self.report.is_full() || self.report.has_failed_before(node) {
            return None;
        }
        let vocabulary = Vocabulary { names: self.names, curves: &self.curves, functions: &self.functions };
        if let Some(observe) = &self.report.formula_observer {
            observe(text, vocabulary, scope);
        }
        formula::parse(text)
            .map_err(|problem| vec![problem])
            .and_then(|syntax| formula::compile(&syntax, vocabulary, scope))
            .map_err(|problems| {
                for problem in problems {
                    let span = problem.span.start + offset..problem.span.end + offset;
                    self.report.problem(node, Problem { span, ..problem });
                }
            })
            .ok()
    }

    /// Whether the constant can stay.
    fn check(&mut self, node: &Node, value: f64, wanted: Wanted) -> bool {
        if wanted.admits(value) {
            return true;
        }
        let look_for = "look for a division by zero, or a root or logarithm of a negative number";
        if value.is_finite() || (value.is_infinite() && wanted.high.is_infinite()) {
            let help = if wanted.high == 1.0 && value > 1.0 {
                "write a fraction: 25% is 0.25".to_owned()
            } else {
                format!("make it {}", wanted.words)
            };
            // `Debug` gives very large and very small numbers an exponent.
            let message = format!("expected {}, found {value:?}", wanted.words);
            self.report.error(node.place, message.trim_end_matches(".0"), help);
        } else if node.text().is_none() {
            let help = "only durations, `active` and an attribute's bounds can be `inf`, and nothing `nan`";
            self.report.error(node.place, "this number is not finite", help);
        } else if wanted.may_fail {
            self.report.warning(
                Code::NeverFinite,
                node.place,
                "this formula is never finite, so it will always fail",
                look_for,
            );
            return true;
        } else {
            self.report.error(node.place, "this formula is not finite", look_for);
        }
        false
    }
}
