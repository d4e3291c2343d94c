//! A world's state as text, through its public interface. Numbers print so that different bits differ.

use std::fmt::Write;
use std::time::Duration;

use statblock::{AbilityId, AttributeId, ClockId, Definition, Entity, Event, ParamId, VitalId, World};

macro_rules! line {
    ($text:expr, $($format:tt)*) => { writeln!($text, $($format)*).unwrap() };
}

/// All that a host can read now, one fact to a line, without the events that wait.
pub fn observe(world: &World) -> String {
    let mut text = format!("now {:?}\n", world.now());
    for entity in world.entities() {
        observe_entity(world, entity, &mut text);
    }
    text
}

/// As [`observe`], and what shows only later in a world under generated rules: the next handles, the next
/// random number, and what its timers and named clocks will do. The world itself is not changed.
pub fn observe_with_future(world: &World) -> String {
    let (mut text, mut future, rules) = (observe(world), world.clone(), world.rules());
    future.drain_events().for_each(drop);
    let newcomer = future.spawn();
    line!(text, "next {newcomer:?} {:?}", future.apply(newcomer, rules.effect("Probe").unwrap()));
    for entity in world.entities() {
        rules.all::<ClockId>().for_each(|clock| future.tick(entity, clock).unwrap());
    }
    future.advance(Duration::from_secs(3));
    text + &describe(future.events())
}

/// One event to a line.
pub fn describe(events: &[Event]) -> String {
    events.iter().map(|event| format!("{event:?}\n")).collect()
}

/// Fails with the first line that differs.
#[track_caller]
pub fn assert_same(what: &str, left: &str, right: &str) {
    if left != right {
        let same = left.lines().zip(right.lines()).take_while(|(left, right)| left == right).count();
        let [left, right] = [left, right].map(|text| text.lines().nth(same).unwrap_or("nothing"));
        panic!("{what}, at line {same}:\n  left: {left}\n right: {right}");
    }
}

fn name(world: &World, id: impl Definition) -> &str {
    world.rules().name(id).unwrap()
}

fn observe_entity(world: &World, entity: Entity, text: &mut String) {
    let (rules, who) = (world.rules(), format!("{entity:?}"));
    let kit = world.kit(entity).unwrap().map(|kit| name(world, kit));
    line!(text, "{who} kit {kit:?} dead {:?} scale {:?}", world.is_dead(entity), world.time_scale(entity));
    for attribute in rules.all::<AttributeId>() {
        let why = world.explain(entity, attribute).unwrap();
        let values = (world.value(entity, attribute), world.base(entity, attribute), why.permanent);
        line!(text, "{who} {} {values:?}", why.attribute);
        for part in &why.contributions {
            let facts =
                (part.operation, part.value, part.from.instance, part.from.hold, &part.group, part.inactive);
            line!(text, "{who} {} from {} {facts:?}", why.attribute, part.from.name);
        }
    }
    for vital in rules.all::<VitalId>() {
        line!(
            text,
            "{who} {} {:?} {:?}",
            name(world, vital),
            world.vital(entity, vital),
            world.anchor(entity, vital)
        );
    }
    for (tag, count) in world.tags(entity).unwrap() {
        line!(text, "{who} tag {} {count}", name(world, tag));
    }
    for cue in world.cues(entity).unwrap() {
        line!(text, "{who} cue {}", name(world, cue));
    }
    for view in world.instances(entity).unwrap() {
        let params: Vec<f64> = rules.all::<ParamId>().filter_map(|param| view.param(param)).collect();
        line!(
            text,
            "{who} {:?} {view:?} {:?}",
            view.id(),
            (view.hold(), view.source_kind(), view.shield(), params)
        );
        let vars: Vec<_> = view.vars().collect();
        line!(
            text,
            "{who} {:?} {vars:?} of {:?}",
            view.id(),
            view.ability().map(|ability| name(world, ability))
        );
    }
    for view in world.holds(entity).unwrap() {
        line!(text, "{who} {:?} {view:?} {:?}", view.id(), view.source());
    }
    let granted: Vec<AbilityId> = world.abilities(entity).unwrap().collect();
    for ability in rules.all::<AbilityId>() {
        let times =
            (world.charges(entity, ability), world.cooldown(entity, ability), world.running(entity, ability));
        let usable = granted
            .contains(&ability)
            .then(|| (world.can_activate(entity, ability), world.score(entity, ability)));
        line!(text, "{who} {} {times:?} {usable:?}", name(world, ability));
        if let Some(cast) = world.cast(entity, ability).unwrap() {
            line!(text, "{who} casts {:?}", (cast.duration, cast.targets, cast.origin));
        }
    }
}
