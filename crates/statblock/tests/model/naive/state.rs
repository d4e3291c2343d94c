//! All that the model remembers. Whatever follows from it is worked out again each time: see `sheet`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::rules::{Ability, Effect, Params, Vital};
use super::scope::Context;
use super::sheet::Sheet;
use super::tree::Name;

/// Entities, instances, holds and the rest are numbered from one count, in order of creation.
pub type Serial = u64;
/// Time left. It falls below zero when a clock jumps past the moment.
pub type Nanos = i64;
pub const SECOND: Nanos = 1_000_000_000;

#[derive(Clone, Default)]
pub struct State<'r> {
    pub now: Nanos,
    pub bodies: Vec<Body<'r>>,
    pub cross_affects_are_off: bool,
    pub serial: Serial,
    /// The serials of the hits that someone died of.
    pub fatal_hits: Vec<Serial>,
}

#[derive(Clone, Default)]
pub struct Body<'r> {
    pub id: Serial,
    pub kit: Option<Name>,
    pub permanent: BTreeMap<Name, f64>,
    pub loose_tags: Vec<Name>,
    pub pools: Vec<Pool<'r>>,
    pub instances: Vec<Instance<'r>>,
    pub holds: Vec<Hold>,
    pub running: Vec<Running<'r>>,
    pub cooldowns: BTreeMap<Name, Cooldown>,
    pub diminished: BTreeMap<Name, Diminished>,
    pub dead: bool,
    /// Health has run out, and `lethal` triggers have yet to answer.
    pub dying: bool,
    pub cross_affects_are_off: bool,
    pub host_scale: f64,
    /// Its own time was `own_then` at the world's time `then`, and has gained `pace` a second since.
    pub then: Nanos,
    pub own_then: Nanos,
    pub pace: Nanos,
}

#[derive(Clone)]
pub struct Pool<'r> {
    pub vital: &'r Vital,
    /// It has `value` until its owner's time is `since`, and then moves at `rate`.
    pub value: f64,
    pub since: Nanos,
    pub rate: f64,
    pub max: f64,
    pub fraction_before_no_room: f64,
    pub is_frozen: bool,
    /// It starts over if its maximum changes.
    pub is_new: bool,
    /// The owner's time at which its tags were last brought up to date.
    pub seen_at: Nanos,
    pub tags: Vec<Name>,
}

#[derive(Clone)]
pub struct Instance<'r> {
    pub id: Serial,
    pub effect: &'r Effect,
    pub hold: Option<Serial>,
    pub began: Nanos,
    pub applied: Serial,
    /// Its source, magnitude, stacks, params and what it captured.
    pub context: Context<'r>,
    /// With a magnitude that follows its formula, the resistance that it met.
    pub follows: Option<f64>,
    pub amounts: Vec<f64>,
    pub shield: f64,
    pub duration: Option<Nanos>,
    pub left: Option<Nanos>,
    pub period: Option<Nanos>,
    pub next_pulse: Option<Nanos>,
    pub trigger_waits: Vec<Nanos>,
    pub hook_waits: Vec<Nanos>,
    /// Why it is suspended or dormant.
    pub asleep: Option<Name>,
    /// Its `active_if` was false when last looked at.
    pub unmet: bool,
    /// A held one that has only been dormant so far.
    pub unannounced: bool,
    /// As of the last transaction; `None` in its first.
    pub was_asleep: Option<bool>,
    pub is_failing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    Innate,
    Kit(Name),
    Item(Name),
    Area(Name),
    Surface(Name),
    Effect(Name),
    CrossAffect(Name),
    /// With the serial of the run.
    Ability(Name, Serial),
    Custom,
}

#[derive(Clone)]
pub struct Hold {
    pub id: Serial,
    pub what: Held,
    pub source: Option<Serial>,
    pub gifts: Rc<Gifts>,
}

/// What a hold gives besides effects.
#[derive(Clone, Debug, Default)]
pub struct Gifts {
    pub tags: Vec<Name>,
    pub abilities: Vec<(Name, Params)>,
    /// Attribute, operation and amount.
    pub modifiers: Vec<(Name, Name, f64)>,
}

#[derive(Clone)]
pub struct Running<'r> {
    pub id: Serial,
    pub ability: &'r Ability,
    pub left: Option<Nanos>,
    pub context: Context<'r>,
    pub targets: Vec<Serial>,
}

#[derive(Clone)]
pub struct Cooldown {
    pub id: Serial,
    pub clock: Option<Name>,
    pub charges_away: u32,
    pub left: Nanos,
    pub length: Nanos,
}

#[derive(Clone, Default)]
pub struct Diminished {
    pub count: usize,
    /// It runs while no such effect is there.
    pub resets_in: Nanos,
}

pub type Sheets = BTreeMap<Serial, Rc<Sheet>>;

impl<'r> State<'r> {
    pub fn next_serial(&mut self) -> Serial {
        self.serial += 1;
        self.serial
    }

    pub fn find(&self, id: Serial) -> Option<&Body<'r>> {
        self.bodies.iter().find(|body| body.id == id)
    }

    pub fn body(&self, id: Serial) -> &Body<'r> {
        self.find(id).unwrap()
    }

    pub fn body_mut(&mut self, id: Serial) -> &mut Body<'r> {
        self.bodies.iter_mut().find(|body| body.id == id).unwrap()
    }

    pub fn ids(&self) -> Vec<Serial> {
        self.bodies.iter().map(|body| body.id).collect()
    }

    pub fn instance(&self, id: Serial) -> Option<&Instance<'r>> {
        self.bodies.iter().flat_map(|body| &body.instances).find(|instance| instance.id == id)
    }

    pub fn instance_mut(&mut self, id: Serial) -> &mut Instance<'r> {
        self.bodies
            .iter_mut()
            .flat_map(|body| &mut body.instances)
            .find(|instance| instance.id == id)
            .unwrap()
    }
}

impl<'r> Body<'r> {
    pub fn own_time(&self, now: Nanos) -> Nanos {
        self.own_then + (i128::from(now - self.then) * i128::from(self.pace) / i128::from(SECOND)) as Nanos
    }

    pub fn pool(&self, vital: Name) -> Option<&Pool<'r>> {
        self.pools.iter().find(|pool| pool.vital.name == vital)
    }

    pub fn pool_mut(&mut self, vital: Name) -> &mut Pool<'r> {
        self.pools.iter_mut().find(|pool| pool.vital.name == vital).unwrap()
    }
}

pub fn nanos(seconds: f64) -> Nanos {
    ((seconds * 1e9).round() as Nanos).max(0)
}

pub fn seconds(nanos: Nanos) -> f64 {
    nanos as f64 / 1e9
}

/// A span without an end is infinite.
pub fn seconds_of(span: Option<Nanos>) -> f64 {
    span.map_or(f64::INFINITY, seconds)
}

pub fn span_of(seconds: f64) -> Option<Nanos> {
    seconds.is_finite().then(|| nanos(seconds))
}
