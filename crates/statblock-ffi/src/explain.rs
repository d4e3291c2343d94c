//! Explanations

use crate::error::{Status, guard};
use crate::handles::*;
use crate::memory::{Out, OutList, OutText};

/// The steps from an attribute's base to its value.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Explanation {
    size: u32,
    /// Whether the entity's kit gives the base.
    is_from_kit: Bool,
    /// The base that the rules or the kit give.
    base: f64,
    /// What `base` actions have added to that for good.
    permanent: f64,
    /// The base with the contributions that count.
    combined: f64,
    /// What the `final` formula made of that; the same if there is none.
    finished: f64,
    /// The lower bound, or minus infinity.
    min: f64,
    /// The upper bound, or infinity.
    max: f64,
    /// The value that the game sees.
    value: f64,
    /// Whether this is a client that is not told all of the steps.
    is_withheld: Bool,
    reserved: u32,
}

/// One modifier of an attribute, counting or not.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Contribution {
    size: u32,
    /// How it enters.
    operation: Operation,
    /// Its number, with stacks worked in.
    value: f64,
    /// The weight of its rank in its group; 1 if it has none.
    weight: f64,
    /// Its effect; none for a custom hold's plain modifier.
    effect: EffectId,
    /// The instance of that effect.
    instance: InstanceId,
    /// The hold that keeps it there.
    hold: HoldId,
    /// Who applied it.
    source: Entity,
    /// The tag that suspends it, makes it immune or is missing.
    tag: TagId,
    /// The instance's stacks.
    stacks: u32,
    /// Why it does not count.
    inactive: Inactive,
}

growable!(Explanation, Contribution);

/// How an attribute comes to its value, with every modifier in the order of the operations.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_explain(
    world: World,
    entity: Entity,
    attribute: AttributeId,
    explanation: Out<Explanation>,
    contributions: OutList<Contribution>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    guard(|| {
        world.read(|world| {
            let why = world.explain(entity.get(), attribute.try_into()?)?;
            explanation.write("explanation", &why)?;
            let flat =
                why.contributions.iter().map(|contribution| Contribution::new(contribution, world.rules()));
            contributions.write("contributions", capacity, count, flat)
        })
    })
}

/// The same as a small table of text.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_explain_text(
    world: World,
    entity: Entity,
    attribute: AttributeId,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let why = world.read(|world| Ok(world.explain(entity.get(), attribute.try_into()?)?))?;
        buffer.write(capacity, length, &why.to_string())
    })
}

impl From<&statblock::Explanation> for Explanation {
    fn from(why: &statblock::Explanation) -> Self {
        Self {
            size: 0,
            is_from_kit: why.kit.is_some().into(),
            base: why.base,
            permanent: why.permanent,
            combined: why.combined,
            finished: why.finished.unwrap_or(why.combined),
            min: why.min.unwrap_or(f64::NEG_INFINITY),
            max: why.max.unwrap_or(f64::INFINITY),
            value: why.value,
            is_withheld: why.withheld.into(),
            reserved: 0,
        }
    }
}

impl Contribution {
    fn new(contribution: &statblock::Contribution, rules: &statblock::Rules) -> Self {
        let from = &contribution.from;
        Self {
            size: 0,
            operation: contribution.operation.into(),
            value: contribution.value,
            weight: contribution.group.as_ref().map_or(1.0, |(_, weight)| *weight),
            effect: from.instance.and_then(|_| rules.effect(&from.name).ok()).into(),
            instance: from.instance.into(),
            hold: from.hold.into(),
            source: from.source.into(),
            tag: contribution.tag.as_ref().and_then(|tag| rules.tag(tag).ok()).into(),
            stacks: from.stacks,
            inactive: contribution.inactive.into(),
        }
    }
}
