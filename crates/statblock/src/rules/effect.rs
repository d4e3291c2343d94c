//! Effects: every outside influence on an entity.

use super::{
    Action, Dependents, Element, EvaluatedKey, Grant, HookChange, Layout, Let, Memory, Modifier, Moment,
    Params, Rank, Trigger,
};
use crate::base::ids::{AttributeIx, ClockIx, CueIx, DamageTypeIx, DiminishingIx, TagIx};
use crate::base::limits;
use crate::base::names::Name;
use crate::base::time::{self, Nanos};
use crate::formula::{Formula, Query, Var, Who};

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
    /// The declared params, and then the rank, if the effect has one.
    pub params: Params,
    pub rank: Option<Rank>,
    pub resisted_by: Option<AttributeIx>,
    pub duration_resisted_by: Option<AttributeIx>,
    pub modifiers: Vec<Modifier>,
    pub abilities: Vec<Grant>,
    /// The triggers, and then the hooks.
    pub triggers: Vec<Trigger>,
    /// In the order in which they are worked out.
    pub lets: Vec<Let>,
    /// In the order of their names.
    pub vars: Vec<Memory>,
    pub shares_kills: bool,
    pub max_holders: Option<Formula>,
    pub absorb: Option<Absorb>,
    pub period: Option<Formula>,
    /// `period.capture = "live"`.
    pub has_live_period: bool,
    /// `period.partial`.
    pub has_partial_pulse: bool,
    pub pulse_on_apply: bool,
    pub on_apply: Vec<Action>,
    pub on_pulse: Vec<Action>,
    pub on_expire: Vec<Action>,
    pub on_remove: Vec<Action>,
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
    pub dependents: Dependents,
    /// Linked: what reads `holders(..)` of it, on the source of an instance.
    pub holder_dependents: Dependents,
    /// Linked: whether its source must find its instances, for `holders` or `max_holders`.
    pub has_counted_holders: bool,
    /// Linked: whether a command can lead from an instance to its source, by `source_of` or `shares_kills`.
    pub leads_to_source: bool,
    /// Linked: whether a transaction keeps its instances as they were, for what reads them one by one.
    pub is_read_by_instance: bool,
    /// Linked: whether any modifier of `period` can match it.
    pub has_modified_period: bool,
    /// Linked: the source's answers that an instance keeps. Sorted, without repeats.
    ///
    /// That is every query to the source by a key that can be read after the application, including the queries
    /// of its calculations, of the funnel, and of the effects that it applies.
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
    pub rate: Option<Formula>,
    /// Empty absorbs every type.
    pub types: Vec<DamageTypeIx>,
    pub priority: i32,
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

impl Effect {
    /// The causes that `ended` can test, as `status_removed` names them.
    pub(crate) const ENDINGS: [&'static str; 7] =
        ["expired", "cleansed", "released", "removed", "replaced", "spent", "despawned"];

    /// Every key that holds a formula or actions, with the moment at which it is read.
    pub(crate) fn evaluated_keys(&self) -> Vec<EvaluatedKey<'_>> {
        let Self {
            rank,
            duration,
            magnitude,
            modifiers,
            triggers,
            lets,
            vars,
            max_holders,
            absorb,
            period,
            has_live_period,
            on_remove,
            on_apply,
            on_pulse,
            on_expire,
            condition,
            active_if,
            live,
            stacking,
            // These hold no formula and no action.
            status: _,
            tags: _,
            grants: _,
            blocks: _,
            neutral: _,
            params: _,
            resisted_by: _,
            duration_resisted_by: _,
            abilities: _,
            shares_kills: _,
            has_partial_pulse: _,
            pulse_on_apply: _,
            requires: _,
            blocked_by: _,
            suspended_by: _,
            active_while: _,
            on_resume: _,
            removed_by: _,
            ends_with_source: _,
            clock: _,
            on_source_clock: _,
            cue: _,
            label: _,
            description: _,
            icon: _,
            // These are linked.
            immunities: _,
            diminishing: _,
            dependents: _,
            holder_dependents: _,
            has_counted_holders: _,
            leads_to_source: _,
            is_read_by_instance: _,
            has_modified_period: _,
            captures: _,
            limit_captures: _,
            uses_native: _,
            is_queried: _,
            layout: _,
        } = self;
        let Stacking {
            mode,
            limit,
            carry_over,
            max_duration,
            on_overflow,
            per_source: _,
            restart_period: _,
            restart: _,
            deny: _,
            expire_one: _,
        } = stacking;
        let shield = absorb
            .iter()
            .flat_map(|Absorb { amount, rate, types: _, priority: _ }| rate.iter().chain([amount]));
        let memory = vars
            .iter()
            .flat_map(|Memory { start, rate, ends_at, name: _ }| rate.iter().chain(ends_at).chain([start]));

        let key = |name, moment, elements| EvaluatedKey { name, moment, source: Some(Who::Source), elements };
        let magnitude_moment = if *live { Moment::Followed } else { Moment::Application };
        let period_moment = if *has_live_period { Moment::Pulse } else { Moment::Application };
        let mut keys = vec![
            key(
                "rank",
                Moment::Application,
                Element::of_formulas(rank.iter().flat_map(|rank| &rank.formula)),
            ),
            key("let", Moment::Application, Element::of_lets(lets)),
            key("vars", Moment::Application, Element::of_formulas(memory)),
            key("max_holders", Moment::Application, Element::of_formulas(max_holders)),
            key("if", Moment::Application, Element::of_formulas(condition)),
            key("magnitude", magnitude_moment, Element::of_formulas([magnitude])),
            key("duration", Moment::Application, Element::of_formulas(duration)),
            key("period", period_moment, Element::of_formulas(period)),
            key("absorb", Moment::Application, Element::of_formulas(shield)),
            key("stacking.carry_over", Moment::Application, Element::of_formulas(carry_over)),
            key("stacking.max_duration", Moment::Application, Element::of_formulas(max_duration)),
            key("stacking.on_overflow", Moment::Application, Element::of_actions(on_overflow)),
            key("on_apply", Moment::Start, Element::of_actions(on_apply)),
            key("on_pulse", Moment::Pulse, Element::of_actions(on_pulse)),
            key("on_expire", Moment::Expiry, Element::of_actions(on_expire)),
            key("on_remove", Moment::Ending, Element::of_actions(on_remove)),
            EvaluatedKey {
                source: None,
                ..key("active_if", Moment::Followed, Element::of_formulas(active_if))
            },
        ];
        for Modifier { value, calculation, live, of: _, operation: _, priority: _, group: _ } in modifiers {
            let moment = if *live {
                Moment::Followed
            } else if value.names(Var::Stacks) {
                Moment::StacksChange
            } else {
                Moment::Application
            };
            let mut elements = Element::of_formulas([value]);
            elements.extend(calculation.map(Element::Calculation));
            keys.push(key("modifiers", moment, elements));
        }
        for trigger in triggers {
            let Trigger {
                on,
                lets,
                condition,
                chance,
                cooldown,
                actions,
                change,
                tags: _,
                clock: _,
                chain: _,
                priority: _,
            } = trigger;
            let mut elements = Element::of_actions(actions);
            elements.extend(Element::of_lets(lets));
            elements.extend(condition.iter().chain(chance).chain(cooldown).map(Element::Formula));
            if let HookChange::Amount(_, number) = change {
                elements.push(Element::Formula(number));
            }
            let name = if on.is_hook() { "hooks" } else { "triggers" };
            // In a trigger or a hook, `source` is the holder.
            keys.push(EvaluatedKey { source: Some(Who::Applier), ..key(name, Moment::Trigger, elements) });
        }
        let rereads_limit = *mode == Mode::Count && keys.iter().any(EvaluatedKey::changes_stacks);
        let limit_moment = if rereads_limit { Moment::StacksChange } else { Moment::Application };
        keys.push(key(EvaluatedKey::STACK_LIMIT, limit_moment, Element::of_formulas(limit)));
        keys
    }

    /// Whether its magnitude is worked out again when what it reads changes. A roll is made only once.
    pub(crate) fn magnitude_follows(&self) -> bool {
        self.live && self.magnitude.can_change() && !self.magnitude.rolls
    }
}

impl Modifier {
    pub(crate) fn follows(&self) -> bool {
        self.live && self.value.can_change()
    }
}

impl Effect {
    /// The params that a caller can set by name.
    pub(crate) fn declared_params(&self) -> &[(crate::base::ids::ParamIx, f64)] {
        &self.params.0[..self.rank.as_ref().map_or(self.params.len(), |rank| rank.position)]
    }

    /// The attribute of each modifier that has one.
    #[inline]
    pub(crate) fn modified_attributes(&self) -> impl Iterator<Item = AttributeIx> {
        self.modifiers.iter().filter_map(Modifier::attribute)
    }

    /// The magnitude after resistance. `share` is how much of its distance from `neutral` remains.
    pub(crate) fn resisted(&self, magnitude: f64, share: f64) -> f64 {
        if share == 1.0 { magnitude } else { self.neutral + (magnitude - self.neutral) * share }
    }

    /// Whether it ends when its source despawns.
    #[inline]
    pub(crate) fn is_bound_to_source(&self) -> bool {
        self.ends_with_source || self.on_source_clock
    }

    /// A named clock has a least period, because a tick runs all its pulses and no limit on work stops them.
    #[inline]
    pub(crate) fn shortest_period(&self) -> Nanos {
        if let Clock::Named(_) = self.clock { time::SECOND / limits::PULSES_PER_TICK } else { 1 }
    }

    /// The period of an instance with these cells; [`time::NEVER`] if it has none.
    #[inline]
    pub(crate) fn period_in(&self, cells: &[u64]) -> Nanos {
        self.layout
            .period
            .map_or(self.layout.fixed_period, |offset| cells[offset].max(self.shortest_period()))
    }

    /// How far an instance is from doing nothing; for a shield, how much it can absorb.
    #[inline]
    pub(crate) fn strength(&self, magnitude: f64, shield: f64) -> f64 {
        if self.absorb.is_some() { shield } else { (magnitude - self.neutral).abs() }
    }
}
