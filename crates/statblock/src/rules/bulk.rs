//! Compiling an effect for the bulk path, or saying why it does not fit.

use crate::base::error::{Error, finite};
use crate::base::ids::{AttributeIx, EffectIx, ParamIx, VitalIx};
use crate::base::time::{self, NEVER, Nanos};
use crate::base::{limits, sort};
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::rules::{Action, ActionKind, Change, Clock, Effect, Mode, RuleSet, Stacking};

/// What a column holds for each member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// The pool's value, beside its maximum.
    Vital(VitalIx),
    /// The permanent change, beside the rules' base.
    Base(AttributeIx),
}

#[derive(Debug)]
pub(crate) struct Program {
    /// The fingerprint of the rules that it was compiled for.
    pub rules: u64,
    pub effect: EffectIx,
    /// The magnitude and the params that the caller gave.
    pub magnitude: Option<f64>,
    pub params: Vec<(ParamIx, f64)>,
    pub period: Option<Nanos>,
    pub duration: Nanos,
    /// In the order written.
    pub(crate) steps: Vec<BulkStep>,
    /// The lanes that the steps change. Sorted, without repeats.
    pub(crate) lanes: Vec<Lane>,
}

#[derive(Debug)]
pub(crate) struct BulkStep {
    pub lane: Lane,
    /// Its lane's position in `lanes`.
    pub column: usize,
    pub change: Change,
    pub amount: f64,
    /// A vital's band bounds, as fractions.
    pub thresholds: Vec<f64>,
    /// An attribute's bounds.
    pub bounds: (f64, f64),
}

impl Program {
    pub(crate) fn compile(
        rules: &RuleSet,
        index: EffectIx,
        magnitude: Option<f64>,
        params: Vec<(ParamIx, f64)>,
        duration: Option<Nanos>,
    ) -> Result<Self, Error> {
        let effect = &rules.effects[index];
        let mut program = Self {
            rules: rules.fingerprint,
            effect: index,
            magnitude,
            params,
            period: None,
            duration: NEVER,
            steps: Vec::new(),
            lanes: Vec::new(),
        };
        let compiled = program.fill(rules, effect, duration);
        compiled.map_err(|reason| {
            Error::invalid(format_args!("`{}` cannot be a bulk effect: {reason}", rules.names.effects[index]))
        })?;
        Ok(program)
    }

    fn fill(&mut self, rules: &RuleSet, effect: &Effect, duration: Option<Nanos>) -> Result<(), String> {
        if let Some(key) = unfit_key(effect, duration.is_some()) {
            return Err(format!("it has {key}"));
        }
        let mut numbers = Numbers { effect, params: &self.params, magnitude: 0.0 };
        numbers.magnitude = self.magnitude.map_or_else(|| numbers.of(&effect.magnitude, "magnitude"), Ok)?;
        self.period = effect
            .period
            .as_ref()
            .map(|period| numbers.of(period, "period").map(time::period_from_seconds))
            .transpose()?;
        if self.period == Some(0) {
            return Err("its period is under a nanosecond".to_owned());
        }
        self.duration = match (duration, &effect.duration) {
            (None, Some(formula)) if formula.as_constant() != Some(f64::INFINITY) => {
                time::from_seconds(numbers.of(formula, "duration")?)
            }
            _ => duration.unwrap_or(NEVER),
        };
        let (key, actions) = if self.period.is_some() {
            ("on_pulse", &effect.on_pulse)
        } else {
            ("on_apply", &effect.on_apply)
        };
        for (position, action) in actions.iter().enumerate() {
            self.steps.push(step(rules, action, &mut numbers, &format!("{key}[{position}]"))?);
        }
        self.lanes = self.steps.iter().map(|step| step.lane).collect();
        sort::distinct(&mut self.lanes);
        if self.lanes.len() > limits::BULK_LANES {
            return Err(format!("it changes more than {} vitals and bases", limits::BULK_LANES));
        }
        self.steps
            .iter_mut()
            .for_each(|step| step.column = self.lanes.partition_point(|&lane| lane < step.lane));
        Ok(())
    }
}

/// The first key that needs an instance on each entity, or a look at the entity.
///
/// The patterns have no `..`, so a new field does not compile until it is allowed or refused here.
fn unfit_key(effect: &Effect, is_given_duration: bool) -> Option<&'static str> {
    let Effect {
        // Allowed: the bulk path runs these.
        magnitude: _,
        neutral: _,
        params: _,
        pulse_on_apply: _,
        on_pulse: _,
        tags: _,
        immunities: _,
        // Allowed: these matter only with a source, which a bulk effect never has, or with a refused key.
        ends_with_source: _,
        on_source_clock: _,
        live: _,
        on_resume: _,
        shares_kills: _,
        max_holders: _,
        has_live_period: _,
        // Allowed: text, and what is linked from the other keys.
        label: _,
        description: _,
        icon: _,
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
        // Checked below.
        status,
        grants,
        modifiers,
        blocks,
        abilities,
        triggers,
        absorb,
        cue,
        requires,
        blocked_by,
        condition,
        resisted_by,
        duration_resisted_by,
        suspended_by,
        active_while,
        active_if,
        removed_by,
        on_expire,
        on_remove,
        lets,
        rank,
        vars,
        has_partial_pulse,
        stacking,
        clock,
        diminishing,
        on_apply,
        period,
        duration,
    } = effect;
    let Stacking {
        mode,
        limit,
        // Allowed: these matter only with another mode or with a limit.
        per_source: _,
        restart_period: _,
        carry_over: _,
        max_duration: _,
        restart: _,
        deny: _,
        expire_one: _,
        on_overflow: _,
    } = stacking;
    let is_periodic = period.is_some();
    let keys = [
        ("a `status`", status.is_some()),
        ("`grants`", !grants.is_empty()),
        ("`modifiers`", !modifiers.is_empty()),
        ("`blocks`", !blocks.is_empty()),
        ("`abilities`", !abilities.is_empty()),
        ("`triggers` or `hooks`", !triggers.is_empty()),
        ("a rank", rank.is_some()),
        ("`let` or `vars`", !lets.is_empty() || !vars.is_empty()),
        ("`on_remove`", !on_remove.is_empty()),
        ("a partial pulse", *has_partial_pulse),
        ("`absorb`", absorb.is_some()),
        ("a `cue`", cue.is_some()),
        ("`requires` or `blocked_by`", !requires.is_empty() || !blocked_by.is_empty()),
        ("an `if`", condition.is_some()),
        ("`resisted_by` or `duration_resisted_by`", resisted_by.is_some() || duration_resisted_by.is_some()),
        ("`suspended_by` or `active_while`", !suspended_by.is_empty() || !active_while.is_empty()),
        ("an `active_if`", active_if.is_some()),
        ("`removed_by`", !removed_by.is_empty()),
        ("`on_expire`", !on_expire.is_empty()),
        ("`stacking`", *mode != Mode::Independent || limit.is_some()),
        ("a named `clock`", matches!(clock, Clock::Named(_))),
        ("diminishing returns", is_periodic && !diminishing.is_empty()),
        ("`on_apply` beside its pulses", is_periodic && !on_apply.is_empty()),
        ("a duration but no `period`", !is_periodic && (is_given_duration || duration.is_some())),
    ];
    keys.into_iter().find(|&(_, is_there)| is_there).map(|(key, _)| key)
}

fn step(
    rules: &RuleSet,
    action: &Action,
    numbers: &mut Numbers<'_>,
    place: &str,
) -> Result<BulkStep, String> {
    // `live` is allowed, since no formula of a bulk effect reads an entity.
    let Action { kind, to, link: _, from: _, condition, chance, calculation, live: _ } = action;
    let (lane, change, amount) = match kind {
        ActionKind::Vital { vital, change, amount } => (Lane::Vital(*vital), *change, amount),
        ActionKind::Base { attribute, change, amount } => (Lane::Base(*attribute), *change, amount),
        _ => return Err(format!("`{place}` is not a `vital` or a `base` action")),
    };
    let extras = [
        ("a calculation", calculation.is_some()),
        ("an `if`", condition.is_some()),
        ("a `chance`", chance.is_some()),
        ("a `to`", *to != Who::Target),
    ];
    if let Some((extra, _)) = extras.into_iter().find(|&(_, is_there)| is_there) {
        return Err(format!("`{place}` has {extra}"));
    }
    let mut step = BulkStep {
        lane,
        column: 0,
        change,
        amount: numbers.of(amount, place)?,
        thresholds: Vec::new(),
        bounds: (0.0, 0.0),
    };
    match lane {
        Lane::Vital(vital) => {
            step.thresholds = rules.vitals[vital]
                .bands
                .iter()
                .flat_map(|band| [band.at_least, band.at_most])
                .flatten()
                .collect()
        }
        // An attribute whose bounds are formulas is never leased, so the default is never used.
        Lane::Base(attribute) => {
            step.bounds = rules.attributes[attribute].constant_bounds().unwrap_or_default()
        }
    }
    Ok(step)
}

/// Evaluates the formulas that depend on nothing but the effect's own numbers.
struct Numbers<'a> {
    effect: &'a Effect,
    params: &'a [(ParamIx, f64)],
    magnitude: f64,
}

impl Numbers<'_> {
    fn of(&mut self, formula: &Formula, place: &str) -> Result<f64, String> {
        match formula.reads.first() {
            Some((Who::Source, _)) => Err(format!("`{place}` reads the source")),
            Some(_) => Err(format!("`{place}` reads the target")),
            None if formula.can_change() => Err(format!("`{place}` names a party")),
            None if formula.rolls => Err(format!("`{place}` rolls")),
            None => finite("it", formula.evaluate(self)).map_err(|_| format!("`{place}` is not finite")),
        }
    }
}

impl Env for Numbers<'_> {
    fn read(&self, _: Who, _: Query) -> f64 {
        f64::NAN
    }

    fn var(&self, var: Var) -> f64 {
        match var {
            Var::Magnitude => self.magnitude,
            Var::Stacks => 1.0,
            Var::Param(wanted) => {
                let mut values = self.params.iter().rev().chain(&self.effect.params.0);
                values.find(|(param, _)| *param == wanted).map_or(f64::NAN, |&(_, value)| value)
            }
            _ => f64::NAN,
        }
    }
}
