//! How the modifiers in force combine, for an attribute or for a number of a hit, an ability or an effect.

use super::Model;
use super::formula::{at_most, greater};
use super::rules::{Effect, Rules, Subject};
use super::sheet::{Sheet, all_under};
use super::state::{Instance, Serial};
use super::tree::{Name, name};

/// One modifier in force, with its stacks.
#[derive(Clone)]
pub struct Term {
    pub subject: Subject,
    pub operation: Name,
    pub amount: f64,
    pub group: Option<Name>,
    pub precedence: (i64, Serial),
    /// Where it comes in a sum, which decides the last bit.
    pub place: (u8, Name, usize),
}

impl Term {
    fn distance(&self) -> f64 {
        self.amount - f64::from(self.operation == "multiply")
    }

    /// In a group, bonuses come before penalties, and each by size.
    pub fn rank(&self) -> f64 {
        match self.group.map(|_| self.distance()) {
            Some(distance) if distance < 0.0 => -1.0 / distance,
            distance => -distance.unwrap_or(0.0),
        }
    }
}

impl Instance<'_> {
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.effect.modifiers.iter().zip(&self.amounts).enumerate().map(|(index, (modifier, &amount))| {
            let times = if self.context.stacks == 1 || modifier.amount.names("stacks") {
                1
            } else {
                self.context.stacks
            };
            Term {
                subject: modifier.subject.clone(),
                operation: modifier.operation,
                amount: match modifier.operation {
                    "override" => amount,
                    "multiply" => libm::pow(amount, f64::from(times)),
                    _ => amount * f64::from(times),
                },
                group: modifier.group,
                precedence: (modifier.priority, self.applied),
                place: if modifier.group.is_some() { (2, "", 0) } else { (0, self.effect.name, index) },
            }
        })
    }
}

/// Gives the base after all operations but `override`, and the override that wins. The terms are in order.
pub fn combine(rules: &Rules, terms: &[&Term], base: f64) -> (f64, Option<f64>) {
    let (mut add, mut increase, mut multiply, mut add_final) = (0.0, 0.0, 1.0, 0.0);
    let mut winner: Option<&Term> = None;
    for (index, term) in terms.iter().enumerate() {
        let amount = weighted(rules, term, &terms[..index]);
        match term.operation {
            "add" => add += amount,
            "increase" => increase += amount,
            "multiply" => multiply *= amount,
            "add_final" => add_final += amount,
            _ if winner.is_some_and(|winner| winner.precedence > term.precedence) => {}
            _ => winner = Some(term),
        }
    }
    ((base + add) * (1.0 + increase) * multiply + add_final, winner.map(|term| term.amount))
}

fn weighted(rules: &Rules, term: &Term, earlier: &[&Term]) -> f64 {
    let Some(group) = term.group else { return term.amount };
    let ahead = earlier.iter().filter(|rival| {
        (rival.group, rival.operation) == (term.group, term.operation)
            && rival.distance() * term.distance() > 0.0
    });
    match rules.groups[group].get(ahead.count()).copied().unwrap_or(0.0) {
        1.0 => term.amount,
        weight => f64::from(term.operation == "multiply") + term.distance() * weight,
    }
}

impl Model<'_> {
    /// The holder's modifiers of `of` that reach a thing with these tags.
    fn reaching<'a>(&self, holder: &'a Sheet, of: Name, tags: &[Name], vital: Option<Name>) -> Vec<&'a Term> {
        let reaches = |it: &Subject| {
            it.name == of && all_under(tags, &it.tags) && it.vital.is_none_or(|only| Some(only) == vital)
        };
        let terms: Vec<_> = holder.terms.iter().filter(|term| reaches(&term.subject)).collect();
        if !terms.is_empty() {
            self.saw(name(&format!("modifier of {of}")));
        }
        terms
    }

    /// The number after the holder's modifiers, never below 0. Only an override changes an infinite base.
    pub fn modified(&self, holder: &Sheet, of: Name, tags: &[Name], base: f64) -> f64 {
        self.combined(&self.reaching(holder, of, tags, None), base)
    }

    pub fn modified_cost(&self, user: &Sheet, vital: Name, tags: &[Name], base: f64) -> f64 {
        self.combined(&self.reaching(user, "cost", tags, Some(vital)), base)
    }

    fn combined(&self, terms: &[&Term], base: f64) -> f64 {
        let (sum, overriding) = combine(self.rules, terms, base);
        greater(overriding.unwrap_or(if base.is_finite() { sum } else { base }), 0.0)
    }

    pub fn modified_magnitude(&self, source: &Sheet, effect: &Effect, magnitude: f64) -> f64 {
        let terms = self.reaching(source, "magnitude", &effect.identity, None);
        if terms.is_empty() {
            return magnitude;
        }
        let side = if at_most(effect.neutral, magnitude) { 1.0 } else { -1.0 };
        let (distance, overriding) = combine(self.rules, &terms, (magnitude - effect.neutral).abs());
        overriding.unwrap_or(effect.neutral + side * greater(distance, 0.0))
    }
}
