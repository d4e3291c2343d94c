//! A second world that takes the same commands and must never differ, though it crosses time in small steps, or
//! is saved and loaded after every line.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use statblock::{AttributeId, Entity, Event, VitalId, World};

use crate::entry::{Happening, Happenings};
use crate::number::{self, exact_seconds};
use crate::roster::Roster;

const SHORTEST_STEP: Duration = Duration::from_micros(1);
/// A year at 60 frames a second just fits.
const MOST_STEPS: u128 = 2_000_000_000;

/// The length of a frame: at least a microsecond. It parses from seconds, as in `"0.016".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step(Duration);

/// Text that is no usable [`Step`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepError;

impl fmt::Display for StepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a step is a finite number of seconds, at least {}, such as 0.016",
            exact_seconds(SHORTEST_STEP)
        )
    }
}

impl std::error::Error for StepError {}

impl FromStr for Step {
    type Err = StepError;

    fn from_str(text: &str) -> Result<Self, StepError> {
        number::parse_seconds(text)
            .filter(|step| (SHORTEST_STEP..Duration::MAX).contains(step))
            .map(Self)
            .ok_or(StepError)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", exact_seconds(self.0))
    }
}

/// Running in lockstep keeps no history, and finds a difference on the line where it arises.
pub(crate) struct ShadowWorld {
    pub world: World,
    pub step: Option<Step>,
    pub roundtrip: bool,
}

impl ShadowWorld {
    pub(crate) fn can_reach(&self, time: Duration) -> Result<(), String> {
        let Some(step) = self.step else { return Ok(()) };
        match time.as_nanos() / step.0.as_nanos() {
            steps if steps > MOST_STEPS => {
                Err(format!("reaching this time would take {steps} steps of {step}"))
            }
            _ => Ok(()),
        }
    }

    /// Replaces the world with a new one that has loaded its save.
    pub(crate) fn reopen(&mut self) -> Result<(), String> {
        let mut world = World::new(self.world.rules().clone());
        world
            .load(&self.world.save())
            .map_err(|error| format!("the world's own save does not load: {error}"))?;
        world.force_dice(self.world.forced_dice());
        self.world = world;
        Ok(())
    }

    /// Catches up with the original, and compares the events that wait in both.
    pub(crate) fn follow(&mut self, original: &World, roster: &Roster) -> Result<(), String> {
        let step = self.step.map_or(Duration::MAX, |step| step.0);
        while self.world.now() < original.now() {
            if !self.world.advance(step.min(original.now() - self.world.now())).is_zero() {
                return Err(format!("{}, the rules ran away", self.manner()));
            }
        }
        let (expected, found) = (original.events(), self.world.events());
        let describe = |events: &[Event], index: usize| {
            let happening = Happening {
                among: Happenings { events, rules: original.rules(), roster, dormant: &[] },
                index,
            };
            events.get(index).map_or("nothing".to_owned(), |event| {
                let (time, fields) = (exact_seconds(event.time()), happening.fields());
                format!("{} on {} at {time}s {fields:?}", event.kind().name(), happening.entity())
            })
        };
        let index = first_difference(expected, found);
        let outcome = index
            .map_or(Ok(()), |index| Err(self.complain(describe(expected, index), describe(found, index))));
        drop(self.world.drain_events());
        outcome
    }

    /// Compares every entity's attributes, vitals, tags and instances to the bit, and then all that a save holds.
    pub(crate) fn compare_state(&self, original: &World, roster: &Roster) -> Result<(), String> {
        for entity in original.entities() {
            let [expected, found] =
                [original, &self.world].map(|world| facts(world, entity).unwrap_or_default());
            if let Some(index) = first_difference(&expected, &found) {
                let describe = |facts: &[Fact<'_>]| {
                    facts
                        .get(index)
                        .map_or("nothing".to_owned(), |fact| format!("{}'s {fact}", roster.name(entity)))
                };
                return Err(self.complain(describe(&expected), describe(&found)));
            }
        }
        if original.save() == self.world.save() {
            return Ok(());
        }
        let texts = [original, &self.world].map(World::save_json);
        let [expected, found] = texts.each_ref().map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
        let index = first_difference(&expected, &found).unwrap_or_default();
        let describe = |lines: &[&str]| {
            format!("`{}` on line {} of its save", lines.get(index).unwrap_or(&""), index + 1)
        };
        Err(self.complain(describe(&expected), describe(&found)))
    }

    pub(crate) fn complain(&self, expected: String, found: String) -> String {
        let plainly = if self.roundtrip { "otherwise" } else { "in one step" };
        format!("{} there is {found}, but {plainly} {expected}", self.manner())
    }

    fn manner(&self) -> String {
        let saves = self.roundtrip.then(|| "with a save and a load after every line".to_owned());
        let steps = self.step.map(|step| format!("in steps of {step}"));
        steps.into_iter().chain(saves).collect::<Vec<_>>().join(" and ")
    }
}

pub(crate) fn first_difference<T: PartialEq>(a: &[T], b: &[T]) -> Option<usize> {
    (0..a.len().max(b.len())).find(|&index| a.get(index) != b.get(index))
}

#[derive(PartialEq)]
struct Fact<'a> {
    subject: &'a str,
    aspect: &'static str,
    value: Value,
}

#[derive(PartialEq)]
enum Value {
    Bits(u64),
    Time(Option<Duration>),
}

impl fmt::Display for Fact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = match self.value {
            Value::Bits(bits) => f64::from_bits(bits).to_string(),
            Value::Time(time) => time.map_or("none".to_owned(), exact_seconds),
        };
        write!(f, "{} with {} {value}", self.subject, self.aspect)
    }
}

fn facts(world: &World, entity: Entity) -> Result<Vec<Fact<'_>>, statblock::Error> {
    let (rules, mut facts) = (world.rules(), Vec::new());
    let mut add = |subject: Option<_>, aspect, value| {
        facts.push(Fact { subject: subject.unwrap_or(""), aspect, value })
    };
    let bits = |value: f64| Value::Bits(value.to_bits());
    for attribute in rules.all::<AttributeId>() {
        add(rules.name(attribute), "value", bits(world.value(entity, attribute)?));
        add(rules.name(attribute), "base", bits(world.base(entity, attribute)?));
    }
    for vital in rules.all::<VitalId>() {
        let reading = world.vital(entity, vital)?;
        add(rules.name(vital), "value", bits(reading.value));
        add(rules.name(vital), "max", bits(reading.max));
    }
    for (tag, count) in world.tags(entity)? {
        add(rules.name(tag), "count", bits(count.into()));
    }
    for instance in world.instances(entity)? {
        let effect = rules.name(instance.effect());
        add(effect, "magnitude", bits(instance.magnitude()));
        add(effect, "stacks", bits(instance.stacks().into()));
        add(effect, "counting", bits(instance.inactive().is_none().into()));
        add(effect, "time left", Value::Time(instance.remaining()));
    }
    for ability in world.abilities(entity)? {
        add(rules.name(ability), "cooldown", Value::Time(Some(world.cooldown(entity, ability)?)));
        add(rules.name(ability), "running time left", Value::Time(world.running(entity, ability)?));
    }
    Ok(facts)
}

#[cfg(test)]
mod tests {
    use statblock::Rules;

    use super::*;

    #[test]
    fn a_twin_that_strays_is_named_by_event_and_by_state() {
        let rules = Rules::pack("adventure").unwrap();
        let (mut world, mut roster) = (World::new(rules.clone()), Roster::default());
        let (hero, stamina) = (world.spawn(), rules.vital("Stamina").unwrap());
        roster.add_entity("hero", hero);
        let mut shadow = ShadowWorld { world: world.clone(), step: "0.5".parse().ok(), roundtrip: false };
        assert_eq!(shadow.compare_state(&world, &roster), Ok(()));

        shadow.world.reseed(7);
        assert!(shadow.compare_state(&world, &roster).unwrap_err().contains(r#"`"generator": 7,`"#));

        world.set(hero, stamina, 50.0).unwrap();
        shadow.world.set(hero, stamina, 50.0_f64.next_up()).unwrap();
        assert!(shadow.follow(&world, &roster).unwrap_err().contains("vital_changed on hero at 0s"));
        assert!(
            shadow
                .compare_state(&world, &roster)
                .unwrap_err()
                .contains("hero's Stamina with value 50.00000000000001")
        );
    }
}
