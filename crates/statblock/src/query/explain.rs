//! Why an attribute has the value that it has.

use std::fmt;

use super::{Inactive, Origin, Reader, Recorder, Term};
use crate::base::handle::{Entity, HoldId, InstanceId};
use crate::base::ids::{AttributeIx, GroupIx};
use crate::base::sort;
use crate::rules::Operation;
use crate::state::{Held, InstanceFlag, InstanceKey, Slot};

/// Every step from an attribute's base to its value. It prints as a small table.
///
/// ```
/// # use statblock::{Rules, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let hero = world.spawn();
/// world.stand(hero, rules.surface("Mud")?)?;
/// let why = world.explain(hero, rules.attribute("MoveSpeed")?)?;
/// assert!(why.to_string().contains("Slow, held by surface Mud"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The attribute's name.
    pub attribute: String,
    /// The base that the rules or the kit give.
    pub base: f64,
    /// The kit, if it gives this base.
    pub kit: Option<String>,
    /// What `base` actions have added to that for good.
    pub permanent: f64,
    /// Every modifier, counting or not, in the order of the operations.
    pub contributions: Vec<Contribution>,
    /// The base with the contributions that count.
    pub combined: f64,
    /// What the `final` formula made of that, if it has one and nothing overrides it.
    pub finished: Option<f64>,
    /// The lower bound.
    pub min: Option<f64>,
    /// The upper bound.
    pub max: Option<f64>,
    /// The value that the game sees.
    pub value: f64,
    /// On a client: whether the server has steps that it does not show, so that these do not add up to `value`.
    pub withheld: bool,
}

/// One modifier in an [`Explanation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// How it enters.
    pub operation: Operation,
    /// Its number, with stacks worked in.
    pub value: f64,
    /// What it comes from.
    pub from: Contributor,
    /// Its group, and the weight of its rank there.
    pub group: Option<(String, f64)>,
    /// Why it does not count; `None` if it does.
    pub inactive: Option<Inactive>,
    /// The tag that suspends it, makes it immune or is missing.
    pub tag: Option<String>,
    /// Whether the entity lacks `tag`, rather than has it.
    is_tag_missing: bool,
}

/// What a [`Contribution`] comes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contributor {
    /// The effect's name, or a custom hold's label.
    pub name: String,
    /// The instance; a custom hold's plain modifier has none.
    pub instance: Option<InstanceId>,
    /// The instance's stacks.
    pub stacks: u32,
    /// The hold that keeps it there.
    pub hold: Option<HoldId>,
    /// That hold in words, such as "surface Mud" or "innate".
    pub held_by: Option<String>,
    /// Who applied it.
    pub source: Option<Entity>,
}

struct Explainer<'a> {
    reader: Reader<'a>,
    slot: Slot,
    explanation: Explanation,
    precedences: Vec<(i32, u64, u32)>,
}

impl Reader<'_> {
    pub(crate) fn explain(self, slot: Slot, attribute: AttributeIx) -> Explanation {
        let change = self.permanent_change(slot, attribute);
        let gives_base = |&kit: &_| self.rules.kits[kit].bases.iter().any(|&(known, _)| known == attribute);
        let value = self.attribute(slot, attribute);
        let explanation = Explanation {
            attribute: self.rules.names.attributes[attribute].to_string(),
            base: self.rules_base(Some(slot), attribute),
            kit: self.state.kit(slot).filter(gives_base).map(|kit| self.rules.names.kits[kit].to_string()),
            permanent: change.difference + change.remainder,
            contributions: Vec::new(),
            combined: f64::NAN,
            finished: None,
            min: None,
            max: None,
            value,
            withheld: false,
        };
        let mut explainer = Explainer { reader: self, slot, explanation, precedences: Vec::new() };
        // A failing attribute keeps its last value; the steps then show where it fails.
        let computed = self.aggregate(slot, attribute, &mut explainer);
        explainer.explanation.withheld = computed.is_ok_and(|computed| computed != value);
        debug_assert!(self.host.is_replica() || !explainer.explanation.withheld, "the cache is out of date");
        sort::by_key(&mut explainer.explanation.contributions, |contribution| contribution.operation);
        explainer.explanation
    }
}

impl Recorder for Explainer<'_> {
    const IS_LISTENING: bool = true;

    fn term(&mut self, term: &Term, weight: Option<(GroupIx, f64)>) {
        let reader = self.reader;
        let slot = self.slot;
        let names = &self.reader.rules.names;
        let (from, inactive, tag) = match term.origin {
            Origin::Instance(at) => {
                let instance = reader.state.instance(at);
                if instance.is(InstanceFlag::Spent) {
                    return;
                }
                let view = reader.instance_view(InstanceKey { slot, at, serial: instance.serial });
                let from = Contributor {
                    name: names.effects[instance.effect].to_string(),
                    instance: Some(view.id()),
                    stacks: instance.stacks,
                    hold: view.hold(),
                    held_by: instance.hold().and_then(|serial| reader.describe_hold(slot, serial)),
                    source: view.source(),
                };
                let (inactive, tag) = reader.why_inactive(slot, instance).unzip();
                (from, inactive, tag.flatten())
            }
            Origin::Unrecorded => return,
            Origin::Hold(position) => {
                let held = &reader.state.list::<Held>(slot)[position];
                let hold = Some(reader.hold_id(slot, held.serial));
                let source = reader.handle(held.source);
                let name = reader.label(held).to_owned();
                (Contributor { name, instance: None, stacks: 1, hold, held_by: None, source }, None, None)
            }
        };
        self.precedences.push(term.precedence);
        self.explanation.contributions.push(Contribution {
            operation: term.operation,
            value: term.value,
            from,
            group: weight.map(|(group, weight)| (names.groups[group].to_string(), weight)),
            inactive: inactive.or(weight.filter(|&(_, weight)| weight == 0.0).map(|_| Inactive::Weaker)),
            tag: tag.map(|tag| names.tags[tag].to_string()),
            is_tag_missing: tag.is_some_and(|tag| !reader.has(slot, tag)),
        });
    }

    fn result(
        &mut self,
        winner: Option<&Term>,
        combined: f64,
        finished: Option<f64>,
        (min, max): (f64, f64),
    ) {
        let explanation = &mut self.explanation;
        explanation.combined = combined;
        explanation.finished = finished;
        explanation.min = min.is_finite().then_some(min);
        explanation.max = max.is_finite().then_some(max);
        let Some(winner) = winner else { return };
        for (contribution, precedence) in explanation.contributions.iter_mut().zip(&self.precedences) {
            if contribution.operation != Operation::Override || *precedence != winner.precedence {
                contribution.inactive.get_or_insert(Inactive::Overridden);
            }
        }
    }
}

impl Explanation {
    /// Prints as `Display` does, with the host's names for the sources.
    pub fn display_with<N: fmt::Display>(&self, name: impl Fn(Entity) -> N) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, &|entity| name(entity).to_string()))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, name: &dyn Fn(Entity) -> String) -> fmt::Result {
        write!(f, "{} = {}", plain(&self.attribute), short(self.value))?;
        let mut row = |step: &str, value: f64, remark: String| {
            write!(f, "\n{}", format!("  {step:<9} {:<8} {}", short(value), plain(&remark)).trim_end())
        };
        row("base", self.base, self.kit.as_ref().map(|kit| format!("kit {kit}")).unwrap_or_default())?;
        if self.permanent != 0.0 {
            row("permanent", self.permanent, String::new())?;
        }
        for contribution in &self.contributions {
            row(contribution.operation.name(), contribution.value, contribution.describe(name))?;
        }
        if self.withheld {
            return row("server", self.value, "with steps that this client is not shown".to_owned());
        }
        if let Some(finished) = self.finished {
            row("final", finished, format!("from {}", short(self.combined)))?;
        }
        if self.min.is_some() || self.max.is_some() {
            let bound = |bound: Option<f64>| bound.map(short).unwrap_or_default();
            let unclamped = self.finished.unwrap_or(self.combined);
            let from =
                if unclamped == self.value { String::new() } else { format!("from {}, ", short(unclamped)) };
            row("clamp", self.value, format!("{from}within {}..{}", bound(self.min), bound(self.max)))?;
        }
        Ok(())
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &|entity| format!("{entity:?}"))
    }
}

impl Contribution {
    fn describe(&self, name: &dyn Fn(Entity) -> String) -> String {
        let from = &self.from;
        let parts = [
            Some(from.name.clone()),
            (from.stacks > 1).then(|| format!("{} stacks", from.stacks)),
            from.held_by
                .as_ref()
                .map(|hold| if from.hold.is_some() { format!("held by {hold}") } else { hold.clone() }),
            from.source.map(|source| format!("from {}", name(source))),
            self.group.as_ref().map(|(group, weight)| format!("weight {} in group {group}", short(*weight))),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let Some(why) = self.inactive else { return text };
        let cause = match &self.tag {
            None => String::new(),
            Some(tag) if self.is_tag_missing => format!(", lacks {tag}"),
            Some(tag) if why == Inactive::Requirements => format!(", blocked by {tag}"),
            Some(tag) => format!(", {tag}"),
        };
        format!("{text} (does not count: {}{cause})", why.name())
    }
}

/// Without the dust in the last digits.
fn short(value: f64) -> String {
    match format!("{value:.11e}").parse::<f64>().ok() {
        Some(rounded) if rounded.abs() < 1e15 && (rounded == 0.0 || rounded.abs() > 1e-9) => {
            rounded.to_string()
        }
        _ => format!("{value:e}"),
    }
}

/// Names come from users, so their control characters must not reach a terminal.
fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() }).collect()
}
