//! Effects: every outside influence on an entity.

use super::{Action, Book, Followers, Grant, Mark, Modifier, Params};
use crate::base::ids::{AttributeIx, ClockIx, CueIx, DamageTypeIx, DiminishingIx, TagIx};
use crate::base::limits;
use crate::base::names::Name;
use crate::base::time::{self, NEVER, Nanos};
use crate::formula::{Formula, Query};

#[derive(Debug)]
pub(crate) struct Effect {
    pub status: Option<TagIx>,
    /// `status` and `tags` together.
    pub tags: Vec<TagIx>,
    /// `status` and `grants` together.
    pub grants: Vec<TagIx>,
    pub blocks: Vec<TagIx>,
    /// Seconds. Without the key: infinity for an effect that lasts, and `None` for an instant one.
    pub duration: Option<Formula>,
    pub magnitude: Formula,
    pub neutral: f64,
    pub params: Params,
    pub resisted_by: Option<AttributeIx>,
    pub duration_resisted_by: Option<AttributeIx>,
    pub modifiers: Vec<Modifier>,
    pub abilities: Vec<Grant>,
    pub triggers: Vec<Trigger>,
    pub absorb: Option<Absorb>,
    pub period: Option<Formula>,
    pub pulse_on_apply: bool,
    pub on_apply: Vec<Action>,
    pub on_pulse: Vec<Action>,
    pub on_expire: Vec<Action>,
    pub requires: Vec<TagIx>,
    pub blocked_by: Vec<TagIx>,
    /// The key `if`.
    pub condition: Option<Formula>,
    pub suspended_by: Vec<TagIx>,
    pub active_while: Vec<TagIx>,
    /// Reads only the holder.
    pub active_if: Option<Formula>,
    pub on_resume: OnResume,
    pub removed_by: Vec<TagIx>,
    pub ends_with_source: bool,
    /// `capture = "live"`.
    pub live: bool,
    pub stacking: Stacking,
    pub clock: Clock,
    /// `clock_of = "source"`; only with a named clock.
    pub on_source_clock: bool,
    /// Its own `cue`, or `Cue.<status>`.
    pub cue: Option<CueIx>,
    /// The key `name`.
    pub label: Option<Name>,
    pub description: Option<Name>,
    pub icon: Option<Name>,

    /// Linked: `Immune.X` for each X that one of `tags` is or is below, most specific first.
    pub immunities: Vec<TagIx>,
    /// Linked: the `[diminishing]` tables that one of `tags` falls under.
    pub diminishing: Vec<DiminishingIx>,
    /// Linked: what reads its `stacks(..)` or `total(..)`.
    pub followers: Followers,
    /// Linked: the source's answers that an instance keeps. Sorted, without repeats.
    ///
    /// That is every query to `source` made later than the application: by `on_pulse`, `on_expire`, a live
    /// magnitude, a live modifier or one that names `stacks`, and by `on_apply` (a held effect runs it when it
    /// wakes). It covers their `then`, their calculations, the funnel's formulas for their damage and healing,
    /// and all that the effects which they `apply` ask of `source` in turn. Queries to `applier` in triggers
    /// belong here too.
    pub captures: Vec<Query>,
    /// Linked: those of `captures` that only `stacking.limit` needs. Version 1 of a save has no place for these.
    pub limit_captures: Vec<Query>,
    /// Linked: whether any of those later formulas, or a trigger that it could set off, uses a native calculation.
    pub uses_native: bool,
    /// Linked: whether a formula, the host's code or its own `active_if` may ask about its instances during a transaction.
    pub is_queried: bool,
    /// Linked, by [`Effect::lay_out`].
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnResume {
    Keep,
    Restart,
    Pulse,
}

/// What a duration or a cooldown is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// The entity's own time, which its time scale stretches.
    Own,
    World,
    Named(ClockIx),
}

#[derive(Debug)]
pub(crate) struct Stacking {
    pub mode: Mode,
    pub per_source: bool,
    /// Instances for `independent` and `strongest` (32 unless the rules say), stacks for `count`.
    pub limit: Option<Formula>,
    pub restart_period: bool,
    /// `refresh` only.
    pub carry_over: Option<Formula>,
    /// `extend` only.
    pub max_duration: Option<Formula>,
    /// `count` only, as are the three below.
    pub restart: bool,
    pub deny: bool,
    pub expire_one: bool,
    pub on_overflow: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Independent,
    Strongest,
    Merge,
    Refresh,
    Replace,
    Extend,
    Count,
    Ignore,
}

impl Mode {
    /// Whether only the strongest of several instances counts.
    #[inline]
    pub(crate) fn competes(self) -> bool {
        !matches!(self, Self::Independent | Self::Count)
    }

    /// Whether a second application can land on an existing instance.
    pub(crate) fn reapplies(self) -> bool {
        matches!(self, Self::Merge | Self::Refresh | Self::Extend | Self::Count)
    }
}

#[derive(Debug)]
pub(crate) struct Absorb {
    pub amount: Formula,
    /// Empty absorbs every type.
    pub types: Vec<DamageTypeIx>,
    pub priority: i32,
}

#[derive(Debug)]
pub(crate) struct Trigger {
    pub on: Occasion,
    /// The key `if`.
    pub condition: Option<Formula>,
    pub chance: Option<Formula>,
    pub cooldown: Option<Formula>,
    pub clock: Clock,
    pub chain: bool,
    /// The key `do`.
    pub actions: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occasion {
    Damaged,
    DamageBlocked,
    DealtDamage,
    Healed,
    DealtKill,
    Died,
    Activated,
    Lethal,
    Event(TagIx),
}

impl Occasion {
    pub(crate) const WORDS: [(&'static str, Self); 8] = [
        ("damaged", Self::Damaged),
        ("damage_blocked", Self::DamageBlocked),
        ("dealt_damage", Self::DealtDamage),
        ("healed", Self::Healed),
        ("dealt_kill", Self::DealtKill),
        ("died", Self::Died),
        ("activated", Self::Activated),
        ("lethal", Self::Lethal),
    ];

    /// As `on` spells it.
    pub(crate) fn name(self, book: &Book) -> &str {
        match self {
            Self::Event(tag) => &book.names.tags[tag],
            _ => Self::WORDS.iter().find(|(_, known)| *known == self).map_or("", |(word, _)| word),
        }
    }
}

/// A `[diminishing.Name]` definition.
#[derive(Debug)]
pub(crate) struct Diminishing {
    pub tags: Vec<TagIx>,
    /// At least one; the last repeats.
    pub factors: Vec<f64>,
    /// Seconds.
    pub reset: f64,
}

/// Where an instance keeps the numbers that its definition cannot hold for it. Its params come first.
/// A simple effect needs none.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// One bit for each param that the caller gave.
    pub given_params: Option<usize>,
    /// For each modifier, unless it is a constant or the magnitude.
    pub modifiers: Vec<Option<usize>>,
    pub captures: usize,
    /// The source as it was when it despawned, for live formulas. Without any, the same cells as `captures`.
    pub last_seen: usize,
    /// In nanoseconds, unless it is a constant.
    pub period: Option<usize>,
    /// In nanoseconds, for `expire = "one"`.
    pub duration: Option<usize>,
    pub shield: Option<usize>,
    /// The share of the magnitude that resistance let through.
    pub resistance: Option<usize>,
    /// The host's origin and hit data, for native calculations.
    pub context: Option<usize>,
    /// The cells before this one are an application's values, which a reapplication may replace.
    pub values: usize,
    /// The serial of the latest application.
    pub applied: Option<usize>,
    /// For each trigger with a cooldown: when it is ready again.
    pub triggers: Vec<Option<usize>>,
    pub len: usize,

    /// What an instance that counts adds to its holder.
    pub marks: Vec<Mark>,
    /// Whether its magnitude or a modifier follows what it reads.
    pub follows: bool,
    /// Its period, unless that is in a cell.
    pub fixed_period: Nanos,
    /// Whether its source must be able to find it.
    pub tied_to_source: bool,
}

impl Effect {
    /// The cells that the host's origin and hit data take.
    pub(crate) const CONTEXT_CELLS: usize = 11;

    /// Fills in `layout`, once everything else is linked.
    pub(crate) fn lay_out(&mut self) {
        let follows = self.magnitude_follows() || self.modifiers.iter().any(Modifier::follows);
        let later = [&self.on_apply, &self.on_pulse, &self.on_expire].into_iter().flatten();
        let mut later = later.chain(self.triggers.iter().flat_map(|trigger| &trigger.actions));
        let reads_again =
            !self.captures.is_empty() && (self.live || follows || later.any(Action::reads_live));

        let mut len = self.params.len();
        let mut take = |cells: usize| {
            len += cells;
            len - cells
        };
        let mut take_if = |needed: bool| needed.then(|| take(1));
        let given_params = take_if(self.params.len() > 0);
        let is_plain = |modifier: &Modifier| {
            let is_magnitude = modifier.value.is_magnitude() && (modifier.live || !self.magnitude_follows());
            modifier.calculation.is_none() && (modifier.value.as_constant().is_some() || is_magnitude)
        };
        let modifiers = self.modifiers.iter().map(|modifier| take_if(!is_plain(modifier))).collect();
        let period = take_if(self.period.as_ref().is_some_and(|period| period.as_constant().is_none()));
        let duration = take_if(self.stacking.expire_one);
        let shield = take_if(self.absorb.is_some());
        let resistance = take_if(self.resisted_by.is_some());
        let captures = take(self.captures.len());
        let last_seen = if reads_again { take(self.captures.len()) } else { captures };
        let context = self.uses_native.then(|| take(Self::CONTEXT_CELLS));
        let values = take(0);
        let applied = self.stacking.mode.reapplies().then(|| take(1));
        let triggers =
            self.triggers.iter().map(|trigger| trigger.cooldown.as_ref().map(|_| take(1))).collect();

        let marks = (self.grants.iter().copied().map(Mark::tag))
            .chain(self.blocks.iter().map(|&tag| Mark::of_tag(super::MarkKind::Block, tag)))
            .chain(self.abilities.iter().map(|grant| Mark::ability(grant.ability)))
            .chain(self.cue.map(Mark::cue))
            .collect();
        let tied_to_source = self.ends_with_source || self.on_source_clock || reads_again;
        self.layout = Layout {
            given_params,
            modifiers,
            captures,
            last_seen,
            period,
            duration,
            shield,
            resistance,
            context,
            values,
            applied,
            triggers,
            len,
            marks,
            follows,
            fixed_period: self
                .period
                .as_ref()
                .and_then(Formula::as_constant)
                .map_or(NEVER, time::period_from_seconds)
                .max(self.shortest_period()),
            tied_to_source,
        };
    }

    /// Whether one of its own actions changes its stacks.
    pub(crate) fn counts_itself(&self) -> bool {
        let lists = [&self.on_apply, &self.on_pulse]
            .into_iter()
            .chain(self.triggers.iter().map(|trigger| &trigger.actions));
        lists.flatten().any(Action::changes_stacks)
    }

    /// Whether `stacking.limit` is read after the application.
    pub(crate) fn rereads_limit(&self) -> bool {
        let overflows = self.stacking.on_overflow.iter().any(Action::changes_stacks);
        self.stacking.mode == Mode::Count && (self.counts_itself() || overflows)
    }

    /// Whether its magnitude is worked out again when what it reads changes. A roll is made only once.
    pub(crate) fn magnitude_follows(&self) -> bool {
        self.live && !self.magnitude.reads.is_empty() && !self.magnitude.rolls
    }
}

impl Modifier {
    pub(crate) fn follows(&self) -> bool {
        self.live && !self.value.reads.is_empty()
    }
}

impl Effect {
    /// A magnitude of which resistance lets this share through.
    pub(crate) fn resisted(&self, magnitude: f64, share: f64) -> f64 {
        if share == 1.0 { magnitude } else { self.neutral + (magnitude - self.neutral) * share }
    }

    /// Whether it ends when its source despawns.
    #[inline]
    pub(crate) fn is_bound_to_source(&self) -> bool {
        self.ends_with_source || self.on_source_clock
    }

    /// Ticks are run one pulse at a time, with no limit on the work to stop them.
    #[inline]
    pub(crate) fn shortest_period(&self) -> Nanos {
        if let Clock::Named(_) = self.clock { time::SECOND / limits::PULSES_PER_TICK } else { 1 }
    }

    /// The period of an instance with these cells; [`NEVER`] if it has none.
    #[inline]
    pub(crate) fn period_in(&self, cells: &[u64]) -> Nanos {
        self.layout
            .period
            .map_or(self.layout.fixed_period, |offset| cells[offset].max(self.shortest_period()))
    }
}

impl Effect {
    /// How far an instance is from doing nothing; for a shield, how much it can absorb.
    #[inline]
    pub(crate) fn strength(&self, magnitude: f64, shield: f64) -> f64 {
        if self.absorb.is_some() { shield } else { (magnitude - self.neutral).abs() }
    }
}

impl Trigger {
    pub(crate) fn answers(&self, book: &Book, occasion: Occasion) -> bool {
        match (self.on, occasion) {
            (Occasion::Event(wanted), Occasion::Event(tag)) => book.is_under(tag, wanted),
            (wanted, occasion) => wanted == occasion,
        }
    }
}
