//! Starting and changing vars and shields with a rate, and ending the instances that they spend.

use crate::api::RemovalCause;
use crate::base::error::Error;
use crate::engine::{Engine, Rank, Task};
use crate::query::EvalContext;
use crate::rules::{Change, Effect, GaugeCell, GaugeCells, Gauged};
use crate::state::{InstanceFlag, InstanceKey, Slot};

impl Engine<'_> {
    /// What one cell of a var or a shield starts as. The context's cells must have the earlier cells of the table.
    pub(crate) fn start_of_gauge(
        &mut self,
        slot: Slot,
        effect: &Effect,
        gauged: Gauged,
        cell: GaugeCell,
        context: &EvalContext,
    ) -> Result<u64, Error> {
        let position = if let Gauged::Var(var) = gauged { var } else { effect.vars.len() };
        let gauge = effect.layout.gauges[position].1;
        let kept = |offset| self.command.cells.number(context.params, offset);
        let location = context.owner.key(if gauged == Gauged::Shield { "absorb" } else { "vars" });
        let formula = match (gauged, cell) {
            (_, GaugeCell::Since) => return Ok(self.state.own_now(slot)),
            (_, GaugeCell::Side) => {
                let is_below = gauge.bound.is_some_and(|bound| kept(gauge.value) < kept(bound));
                return Ok(if is_below { -1f64 } else { 1f64 }.to_bits());
            }
            (Gauged::Shield, GaugeCell::Value | GaugeCell::Bound) => return Ok(kept(gauge.value).to_bits()),
            (Gauged::Shield, GaugeCell::Rate) => {
                effect.absorb.as_ref().and_then(|absorb| absorb.rate.as_ref())
            }
            (Gauged::Var(var), GaugeCell::Value) => Some(&effect.vars[var].start),
            (Gauged::Var(var), GaugeCell::Rate) => effect.vars[var].rate.as_ref(),
            (Gauged::Var(var), GaugeCell::Bound) => effect.vars[var].ends_at.as_ref(),
        };
        formula.map_or(Ok(0), |formula| self.number(formula, context, &location).map(f64::to_bits))
    }

    /// Fills an application's cells of the vars, or else those of the shield.
    #[cold]
    pub(super) fn start_gauges(
        &mut self,
        slot: Slot,
        effect: &Effect,
        of_shield: bool,
        context: &EvalContext,
    ) -> Result<(), Error> {
        for cell in &effect.layout.cells {
            if let crate::rules::CellRole::Gauge(gauged, part) = cell.role
                && (gauged == Gauged::Shield) == of_shield
            {
                let bits = self.start_of_gauge(slot, effect, gauged, part, context)?;
                self.command.cells.set(context.params, cell.offset, bits);
            }
        }
        Ok(())
    }

    /// Anchors the number anew. The instance must be dirty already.
    pub(crate) fn set_gauge(&mut self, key: InstanceKey, gauge: &GaugeCells, value: f64) {
        self.state.set_cell(key.at, gauge.value, value.to_bits());
        if let Some((_, since)) = gauge.motion {
            self.state.set_cell(key.at, since, self.state.own_now(key.slot));
            self.state.instance_mut(key.at).set(InstanceFlag::Retimed, true);
        }
    }

    /// The action `var`. Its instance may have ended, and the context's copy of the cells then takes the change alone.
    pub(crate) fn change_var(
        &mut self,
        context: &EvalContext,
        var: usize,
        change: Change,
        amount: f64,
    ) -> Result<(), Error> {
        let Some((key, index)) = context.instance.zip(context.owner.effect()) else { return Ok(()) };
        let effect = &self.rules.effects[index];
        let gauge = &effect.layout.gauges[var].1;
        let now = self.state.own_now(key.slot);
        let old = crate::formula::Env::var(&self.env(context, 0.0), crate::formula::Var::Memory(var as u16));
        let value = context.owner.key("vars").check(self.rules, change.apply(old, amount))?;
        self.command.cells.set(context.params, gauge.value, value.to_bits());
        gauge.motion.into_iter().for_each(|(_, since)| self.command.cells.set(context.params, since, now));
        let Some(&instance) = self.state.live_instance(key) else { return Ok(()) };
        self.mark_instance_dirty(index, key, instance.magnitude);
        self.set_gauge(key, gauge, value);
        if effect.spent_at(self.state.cells(effect, &instance)) <= now {
            self.end_instance(key, RemovalCause::Spent);
        } else if effect.layout.follows {
            let dirty_index = self.mark_dirty(key.slot);
            self.transaction.dirty_entities[dirty_index].has_stale_live = true;
        }
        Ok(())
    }

    /// Has the instance end when a var or its shield reaches its end, which may be at once.
    #[cold]
    pub(crate) fn watch_gauges(&mut self, key: InstanceKey) {
        match self.reader().spent_timer(key) {
            Some(_) if self.is_spent_now(key) => {
                let place = Self::place_of(self.state.instance(key.at).effect, key.serial);
                self.follow_up_at(key.slot, Rank::Effect, place, Task::Spend(key));
            }
            timer => self.set_timer(timer),
        }
    }

    fn is_spent_now(&self, key: InstanceKey) -> bool {
        self.state.live_instance(key).is_some_and(|instance| {
            let effect = &self.rules.effects[instance.effect];
            effect.spent_at(self.state.cells(effect, instance)) <= self.state.own_now(key.slot)
        })
    }

    pub(crate) fn spend_if_due(&mut self, key: InstanceKey) {
        if self.is_spent_now(key) {
            self.transact_surely(|engine| engine.end_instance(key, RemovalCause::Spent));
        }
    }
}
