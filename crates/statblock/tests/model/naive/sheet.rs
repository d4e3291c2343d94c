//! Everything that can be asked of an entity, worked out from nothing but its state.

use super::formula::{Formula, Scope, greater, lesser};
use super::rules::{Attribute, Params, Rules};
use super::state::{Body, Instance, Nanos, Serial, seconds};
use super::tree::Name;

#[derive(Default)]
pub struct Sheet {
    pub kit: Option<Name>,
    /// Name, value and base.
    pub attributes: Vec<(Name, f64, f64)>,
    /// Name, value and maximum.
    pub pools: Vec<(Name, f64, f64)>,
    /// Once for each count.
    pub tags: Vec<Name>,
    pub instances: Vec<Line>,
    pub abilities: Vec<Name>,
    pub blocks: Vec<Name>,
    /// Name, source and magnitude, once for each cause: instances by age, then abilities.
    pub cues: Vec<(Name, Option<Serial>, f64)>,
}

#[derive(PartialEq)]
pub struct Line {
    pub effect: Name,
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

impl Sheet {
    pub fn of(rules: &Rules, body: &Body, now: Nanos) -> Self {
        let mut sheet = Self { kit: body.kit, ..Self::default() };
        let mut parts = Vec::with_capacity(3 * body.instances.len());
        sheet.instances.reserve(body.instances.len());
        for instance in &body.instances {
            let (effect, context, counts) = (instance.effect, &instance.context, body.counts(instance));
            sheet.instances.push(Line {
                effect: effect.name,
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
                parts.extend(instance.parts());
            }
        }
        for hold in &body.holds {
            sheet.tags.extend(&hold.gifts.tags);
            sheet.abilities.extend(hold.gifts.abilities.iter().map(|grant| grant.0));
            parts.extend(hold.gifts.modifiers.iter().map(|&(attribute, operation, amount)| Part {
                attribute,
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
        parts.sort_by(|a, b| a.place.cmp(&b.place).then_with(|| a.rank().total_cmp(&b.rank())));
        let kit_bases = body.kit.map_or(&[][..], |kit| &rules.kits[kit].bases);
        let sums = Sums { rules, body, kit_bases, parts: &parts, rest: &sheet, value: None };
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

/// One modifier in force, with its stacks.
struct Part {
    attribute: Name,
    operation: Name,
    amount: f64,
    group: Option<Name>,
    precedence: (i64, Serial),
    /// Where it comes in a sum, which decides the last bit.
    place: (u8, Name, usize),
}

impl Part {
    fn distance(&self) -> f64 {
        self.amount - f64::from(self.operation == "multiply")
    }

    /// In a group, bonuses come before penalties, and each by size.
    fn rank(&self) -> f64 {
        match self.group.map(|_| self.distance()) {
            Some(distance) if distance < 0.0 => -1.0 / distance,
            distance => -distance.unwrap_or(0.0),
        }
    }
}

impl Instance<'_> {
    fn parts(&self) -> impl Iterator<Item = Part> {
        self.effect.modifiers.iter().zip(&self.amounts).enumerate().map(|(index, (modifier, &amount))| {
            let times = if self.context.stacks == 1 || modifier.amount.names("stacks") {
                1
            } else {
                self.context.stacks
            };
            Part {
                attribute: modifier.attribute,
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

/// Attributes, each by recursion into all that it names.
#[derive(Clone, Copy)]
struct Sums<'a> {
    rules: &'a Rules,
    body: &'a Body<'a>,
    kit_bases: &'a [(Name, Formula)],
    parts: &'a [Part],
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
        let (mut add, mut increase, mut multiply, mut add_final) = (0.0, 0.0, 1.0, 0.0);
        let mut winner: Option<&Part> = None;
        for (index, part) in self.parts.iter().enumerate().filter(|(_, part)| part.attribute == name) {
            match part.operation {
                "add" => add += self.weighted(index),
                "increase" => increase += self.weighted(index),
                "multiply" => multiply *= self.weighted(index),
                "add_final" => add_final += self.weighted(index),
                _ if winner.is_some_and(|winner| winner.precedence > part.precedence) => {}
                _ => winner = Some(part),
            }
        }
        let sum = (base + add) * (1.0 + increase) * multiply + add_final;
        let finished = attribute.last_step.as_ref().map_or(sum, |formula| evaluate(formula, Some(sum)));
        let value = winner.map_or(finished, |part| part.amount);
        let value = attribute.min.as_ref().map_or(value, |min| greater(value, evaluate(min, None)));
        (name, attribute.max.as_ref().map_or(value, |max| lesser(value, evaluate(max, None))), base)
    }

    fn weighted(&self, index: usize) -> f64 {
        let part = &self.parts[index];
        let Some(group) = part.group else { return part.amount };
        let ahead = self.parts[..index].iter().filter(|rival| {
            (rival.group, rival.attribute, rival.operation) == (part.group, part.attribute, part.operation)
                && rival.distance() * part.distance() > 0.0
        });
        match self.rules.groups[group].get(ahead.count()).copied().unwrap_or(0.0) {
            1.0 => part.amount,
            weight => f64::from(part.operation == "multiply") + part.distance() * weight,
        }
    }
}
