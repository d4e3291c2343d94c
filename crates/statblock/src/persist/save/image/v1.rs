//! Version 1 of what saves contain. It is frozen: the binary form has no keys, so the order of these fields and
//! variants is the format. Later state is an [`Extension`](super::Extension).

use smallvec::SmallVec;

use super::List;

stored! {
    pub(crate) struct World<N> {
        /// The fingerprint of the rules that it ran on.
        pub rules: u64,
        pub now: u64,
        pub serial: u64,
        pub generator: u64,
        pub cross_affects: bool,
        /// The handles that the next spawns get, last first. After them come new slots.
        pub unused: List<u64>,
        pub entities: List<Body<N>>,
        pub bulk_runs: List<BulkRun<N>>,
    }

    /// One entity on its way to another world.
    #[cfg(feature = "save")]
    pub(crate) struct Traveller<N> {
        pub rules: u64,
        pub now: u64,
        pub entity: Body<N>,
    }

    pub(crate) struct Body<N> {
        pub handle: u64,
        pub birth: u64,
        pub dead: bool,
        pub bulk: bool,
        pub pace: Option<Pace>,
        /// Permanent changes.
        pub bases: List<(N, f64)>,
        /// The values that differ from the kit's. They are computed again, and stand only where that fails.
        pub attributes: List<(N, f64)>,
        pub vitals: List<Pool<N>>,
        pub loose_tags: List<(N, u32)>,
        /// These two follow from the rest; under other rules they tell what has come and gone.
        pub tags: List<N>,
        pub cues: List<N>,
        pub holds: List<Hold<N>>,
        pub instances: List<Instance<N>>,
        pub cooldowns: List<Cooldown<N>>,
        pub running: List<Running<N>>,
        pub diminished: List<Diminished<N>>,
    }

    /// Own time was `own` at the world's time `world`, and gains `rate` nanoseconds a second.
    pub(crate) struct Pace {
        pub world: u64,
        pub own: u64,
        pub rate: u64,
        /// The part of that which the host set.
        pub host_rate: u64,
    }

    pub(crate) struct Pool<N> {
        pub vital: N,
        /// While `max` is 0, the fraction to come back with.
        pub value: f64,
        pub since: u64,
        pub rate: f64,
        pub max: f64,
    }

    pub(crate) struct Hold<N> {
        pub serial: u64,
        pub of: HoldOf<N>,
        pub source: Option<u64>,
        pub parts: List<Part<N>>,
    }

    pub(crate) enum HoldOf<N> {
        Kit(N),
        Item(N),
        Area(N),
        Surface(N),
        CrossAffect(N),
        /// Of a running ability.
        User(N),
        Target(N),
        Effect(N),
        Custom { label: String, kind: N },
    }

    pub(crate) enum Part<N> {
        Magnitude(f64),
        Param(N, f64),
        Effect(N),
        /// The attribute, the operation and the value.
        Modifier(N, N, f64),
        Tag(N),
        Ability(N),
        AbilityParam(N, N, f64),
    }

    pub(crate) struct Instance<N> {
        pub effect: N,
        pub serial: u64,
        /// The serial of its hold, which for an innate effect is 0.
        pub hold: Option<u64>,
        pub source: Option<u64>,
        pub source_kind: N,
        pub magnitude: f64,
        pub stacks: u32,
        pub is: SmallVec<[Flag; 16]>,
        /// On the world's clock.
        pub began: u64,
        pub clock: Clock<N>,
        pub ends: Option<u64>,
        pub next_pulse: Option<u64>,
        pub values: List<Value<N>>,
    }

    #[derive(Copy, PartialEq)]
    pub(crate) enum Flag {
        Started,
        Counting,
        Suspended,
        Dormant,
        Spent,
        GivenMagnitude,
        FixedMagnitude,
        Failing,
        Unmet,
    }

    /// A named clock always reads one second; each tick takes a second off the times on it.
    pub(crate) enum Clock<N> {
        Own,
        World,
        Named(N),
    }

    /// One of the numbers that an instance keeps.
    pub(crate) enum Value<N> {
        Param { name: N, value: f64, given: bool },
        /// A `fixed` one came from an entity, a roll or a calculation.
        Modifier { attribute: N, operation: N, value: f64, fixed: bool },
        Capture(Capture<N>),
        Period(u64),
        /// What `expire = "one"` restarts with.
        Duration(u64),
        Shield(f64),
        /// The share of the magnitude that resistance let through.
        Resistance(f64),
        /// Boxed, since a scene is rare and more than twice the size of any other value.
        #[cfg_attr(feature = "save", serde(deserialize_with = "crate::persist::save::decode_limit::boxed"))]
        Scene(Box<Scene>),
        /// The serial of its latest application.
        Applied(u64),
        /// The `nth` of the effect's triggers with this `on`, counted from 0.
        TriggerReady { on: N, nth: u32, clock: Clock<N>, time: u64 },
    }

    /// `None` is an answer that was not finite.
    pub(crate) struct Capture<N> {
        pub query: Query<N>,
        pub snapshot: Option<f64>,
        pub last_seen: Option<f64>,
    }

    pub(crate) enum Query<N> {
        Attribute(N),
        Base(N),
        Has(N),
        Vital(N),
        Max(N),
        Fraction(N),
        Stacks(N),
        Total(N),
        Remaining(N),
        Shield(N),
    }

    pub(crate) struct Scene {
        pub origin: Option<[f64; 3]>,
        /// The position, the normal and the part.
        pub hit: Option<([f64; 3], [f64; 3], u64)>,
    }

    pub(crate) struct Cooldown<N> {
        /// `ability:<name>` or `group:<name>`.
        pub key: N,
        pub serial: u64,
        pub missing: u32,
        pub clock: Clock<N>,
        pub ready: u64,
        pub length: u64,
    }

    pub(crate) struct Running<N> {
        pub ability: N,
        pub serial: u64,
        pub ends: Option<u64>,
        pub params: List<(N, f64)>,
        pub scene: Option<Scene>,
        pub targets: List<u64>,
    }

    pub(crate) struct Diminished<N> {
        pub table: N,
        pub count: u32,
        pub resets: u64,
    }

    pub(crate) struct Activation<N> {
        pub ability: N,
        pub user: u64,
        pub params: List<(N, f64)>,
        pub captures: List<Capture<N>>,
        pub scene: Option<Scene>,
    }

    /// A periodic bulk effect. Its times are on the world's clock.
    pub(crate) struct BulkRun<N> {
        pub effect: N,
        pub serial: u64,
        pub magnitude: Option<f64>,
        pub params: List<(N, f64)>,
        pub next_pulse: u64,
        pub ends: Option<u64>,
        /// `None` is every entity that has opted in.
        pub targets: Option<List<u64>>,
    }
}
