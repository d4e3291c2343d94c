//! Everything that can be asked of an entity, worked out from nothing but its state.

use super::formula::{Formula, Scope, greater, lesser};
use super::modifiers::{Term, combine};
use super::rules::{Attribute, Params, Rules, Subject};
use super::state::{Body, Instance, Nanos, Serial, seconds};
use super::tree::Name;

#[derive(Clone, Default)]
pub struct Sheet {
    pub kit: Option<Name>,
    /// Name, value and base.
    pub attributes: Vec<(Name, f64, f64)>,
    /// Name, value and maximum.
    pub pools: Vec<(Name, f64, f64)>,
    /// Once for each count.
    pub tags: Vec<Name>,
    pub instances: Vec<Line>,
    /// The modifiers in force, in the order in which they are summed.
    pub terms: Vec<Term>,
    pub abilities: Vec<Name>,
    pub blocks: Vec<Name>,
    /// Name, source and magnitude, once for each cause: instances by age, then abilities.
    pub cues: Vec<(Name, Option<Serial>, f64)>,
}

#[derive(Clone, PartialEq)]
pub struct Line {
    pub id: Serial,
    pub effect: Name,
    pub source: Option<Serial>,
    pub counts: bool,
    pub stacks: f64,
    pub magnitude: f64,
    pub remaining: f64,
    pub shield: f64,
}

pub fn is_under(tag: &str, root: &str) -> bool {
    tag.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub fn any_under(tags: &[Name], roots: &[Name]) -> bool {
    roots.iter().any(|root| tags.iter().any(|tag| is_under(tag, root)))
}

pub fn all_under(tags: &[Name], roots: &[Name]) -> bool {
    roots.iter().all(|root| any_under(tags, &[root]))
}

impl Line {
    /// Text is an effect's name or, if no effect has that name, a tag of effects.
    pub fn matches(&self, rules: &Rules, text: Name) -> bool {
        if rules.effects.contains_key(text) {
            self.effect == text
        } else {
            any_under(&rules.effects[self.effect].identity, &[text])
        }
    }
}

impl Sheet {
    pub fn of(rules: &Rules, body: &Body, now: Nanos) -> Self {
        let mut sheet = Self { kit: body.kit, ..Self::default() };
        let mut terms = Vec::with_capacity(3 * body.instances.len());
        sheet.instances.reserve(body.instances.len());
        for instance in &body.instances {
            let (effect, context, counts) = (instance.effect, &instance.context, body.counts(instance));
            sheet.instances.push(Line {
                id: instance.id,
                effect: effect.name,
                source: context.source,
                counts,
                stacks: f64::from(context.stacks),
                magnitude: context.magnitude,
                remaining: seconds(instance.left.unwrap_or(0).max(0)),
                shield: instance.shield,
            });
            if counts {
                sheet.tags.extend(effect.status.iter().chain(&effect.grants));
                sheet.cues.extend(effect.cue.map(|cue| (cue, context.source, context.magnitude)));
                sheet.abilities.extend(effect.abilities.iter().map(|grant| grant.ability));
                sheet.blocks.extend(&effect.blocks);
                terms.extend(instance.terms());
            }
        }
        for hold in &body.holds {
            sheet.tags.extend(&hold.gifts.tags);
            sheet.abilities.extend(hold.gifts.abilities.iter().map(|grant| grant.0));
            terms.extend(hold.gifts.modifiers.iter().map(|&(name, operation, amount)| Term {
                subject: Subject { name, tags: Vec::new(), vital: None },
                operation,
                amount,
                group: None,
                precedence: (0, hold.id),
                place: (1, "", 0),
            }));
        }
        for running in &body.running {
            sheet.tags.extend(&running.ability.grants);
            sheet.cues.extend(running.ability.cue.map(|cue| (cue, Some(body.id), 0.0)));
        }
        for pool in &body.pools {
            sheet.tags.extend(&pool.tags);
            sheet.pools.push((pool.vital.name, pool.value_at(body.own_time(now)), pool.max));
        }
        sheet.tags.extend(body.loose_tags.iter().copied().chain(body.dead.then_some("State.Dead")));
        terms.sort_by(|a, b| a.place.cmp(&b.place).then_with(|| a.rank().total_cmp(&b.rank())));
        sheet.terms = terms;
        let kit_bases = body.kit.map_or(&[][..], |kit| &rules.kits[kit].bases);
        let sums = Sums { rules, body, kit_bases, rest: &sheet, value: None };
        sheet.attributes = rules.attributes.iter().map(|(name, it)| sums.attribute(name, it)).collect();
        sheet
    }

    pub fn has(&self, tag: Name) -> bool {
        self.tags.iter().any(|held| is_under(held, tag))
    }

    pub fn has_any(&self, tags: &[Name]) -> bool {
        any_under(&self.tags, tags)
    }

    pub fn has_all(&self, tags: &[Name]) -> bool {
        tags.iter().all(|tag| self.has(tag))
    }

    /// The `Immune.` tags that it holds against any of these.
    pub fn immunities(&self, tags: &[Name]) -> Vec<Name> {
        let blocks = |held: &Name| held.strip_prefix("Immune.").is_some_and(|root| any_under(tags, &[root]));
        self.tags.iter().copied().filter(blocks).collect()
    }

    pub fn pool(&self, vital: Name) -> Option<(f64, f64)> {
        self.pools.iter().find(|pool| pool.0 == vital).map(|&(_, value, max)| (value, max))
    }

    pub fn answer(&self, question: Name, subject: Name) -> f64 {
        let attribute = || self.attributes.iter().find(|attribute| attribute.0 == subject);
        let pool = || self.pool(subject).unwrap_or_default();
        let lines = || self.instances.iter().filter(|line| line.effect == subject);
        let counting = || lines().filter(|line| line.counts);
        match question {
            "value" => attribute().map_or_else(|| pool().0, |attribute| attribute.1),
            "base" => attribute().unwrap().2,
            "has" => f64::from(self.has(subject)),
            "max" => pool().1,
            "fraction" if pool().1 == 0.0 => 0.0,
            "fraction" => pool().0 / pool().1,
            "stacks" => lines().fold(0.0, |sum, line| sum + line.stacks),
            "remaining" => lines().map(|line| line.remaining).fold(0.0, greater),
            "total" => counting().fold(0.0, |sum, line| sum + line.magnitude * line.stacks),
            "shield" => counting().fold(0.0, |sum, line| sum + line.shield),
            _ => panic!("no question {question}"),
        }
    }
}

/// For the formulas of a vital, which use bare names.
impl Scope for Sheet {
    fn word(&self, _: Name) -> Option<f64> {
        None
    }

    fn ask(&self, _: Option<Name>, question: Name, subject: Name) -> f64 {
        self.answer(question, subject)
    }
}

impl<'r> Body<'r> {
    pub fn counts(&self, instance: &Instance) -> bool {
        let beats = |rival: &Instance| {
            rival.id != instance.id
                && rival.asleep.is_none()
                && rival.stacks_with(instance.effect, instance.context.source)
                && (rival.is_stronger_than(instance)
                    || rival.id < instance.id && !instance.is_stronger_than(rival))
        };
        instance.asleep.is_none()
            && (matches!(instance.effect.stacking.mode, "independent" | "count")
                || !self.instances.iter().any(beats))
    }

    pub fn counting(&self) -> impl Iterator<Item = &Instance<'r>> {
        self.instances.iter().filter(|instance| self.counts(instance))
    }

    /// The params that the newest grant sets, if anything grants the ability.
    pub fn grant(&self, ability: Name) -> Option<Params> {
        let by_holds = self.holds.iter().flat_map(|hold| {
            hold.gifts.abilities.iter().map(|(ability, params)| (hold.id, *ability, params))
        });
        let by_effects = self.counting().flat_map(|instance| {
            instance.effect.abilities.iter().map(|grant| (instance.id, grant.ability, &grant.params))
        });
        let grants = by_holds.chain(by_effects).filter(|grant| grant.1 == ability);
        grants.max_by_key(|grant| grant.0).map(|grant| grant.2.clone())
    }
}

/// Attributes, each by recursion into all that it names.
#[derive(Clone, Copy)]
struct Sums<'a> {
    rules: &'a Rules,
    body: &'a Body<'a>,
    kit_bases: &'a [(Name, Formula)],

    rest: &'a Sheet,
    value: Option<f64>,
}

impl Scope for Sums<'_> {
    fn word(&self, word: Name) -> Option<f64> {
        self.value.filter(|_| word == "value")
    }

    fn ask(&self, _: Option<Name>, question: Name, subject: Name) -> f64 {
        match question {
            "value" => self.attribute(subject, &self.rules.attributes[subject]).1,
            "base" => self.base(subject, &self.rules.attributes[subject]),
            _ => self.rest.answer(question, subject),
        }
    }
}

impl Sums<'_> {
    fn base(&self, name: Name, attribute: &Attribute) -> f64 {
        let formula =
            self.kit_bases.iter().find(|base| base.0 == name).map_or(&attribute.base, |base| &base.1);
        formula.value(self.rules, self) + self.body.permanent.get(name).unwrap_or(&0.0)
    }

    fn attribute(&self, name: Name, attribute: &Attribute) -> (Name, f64, f64) {
        let base = self.base(name, attribute);
        let evaluate = |formula: &Formula, value| formula.value(self.rules, &Self { value, ..*self });
        let terms: Vec<_> = self.rest.terms.iter().filter(|term| term.subject.name == name).collect();
        let (sum, overriding) = combine(self.rules, &terms, base);
        let finished = attribute.last_step.as_ref().map_or(sum, |formula| evaluate(formula, Some(sum)));
        let value = overriding.unwrap_or(finished);
        let value = attribute.min.as_ref().map_or(value, |min| greater(value, evaluate(min, None)));
        (name, attribute.max.as_ref().map_or(value, |max| lesser(value, evaluate(max, None))), base)
    }
}
