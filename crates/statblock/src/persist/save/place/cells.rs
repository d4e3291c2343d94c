//! Loading the cells of an instance, by the table in its effect's layout.

use smallvec::{SmallVec, smallvec};

use super::Placer;
use crate::base::ids::{AttributeId, ParamId, TagId};
use crate::persist::save::adapt::CellRows;
use crate::persist::save::error::ensure;
use crate::persist::save::image::Value;
use crate::persist::save::resolve::{Spelling, finite};
use crate::persist::save::{SaveError, later_names};
use crate::rules::{CellRole, Effect, GaugeCell, Layout, Modified, OnReload, TriggerKind};
use crate::state::Slot;

/// What the extensions of an image hold about one instance.
pub(super) struct InstanceExtensions<N> {
    pub values: Vec<Value<N>>,
    pub named_cells: Vec<(N, f64)>,
    pub time_cells: Vec<(N, u64)>,
    pub ability: Option<N>,
}

impl<N> Default for InstanceExtensions<N> {
    fn default() -> Self {
        Self { values: Vec::new(), named_cells: Vec::new(), time_cells: Vec::new(), ability: None }
    }
}

/// An instance's cells under the rules in force.
pub(super) struct LoadedCells<'a> {
    pub cells: SmallVec<[u64; 16]>,
    /// The cells that adapting must work out, because the image has no value for them or an outdated one.
    pub missing_cells: CellRows,
    layout: &'a Layout,
    has_new_rules: bool,
}

impl<'a> LoadedCells<'a> {
    fn defaults(layout: &'a Layout, has_new_rules: bool) -> Self {
        let mut cells: SmallVec<_> = smallvec![0; layout.len];
        let mut missing_cells = CellRows::new();
        for (row, cell) in (0..).zip(&layout.cells).filter(|(_, cell)| cell.offset < layout.len) {
            cells[cell.range()].fill(cell.default);
            match cell.on_reload {
                OnReload::KeepOrResolve | OnReload::Resolve => missing_cells.push(row),
                OnReload::Keep | OnReload::Reset => {}
            }
        }
        Self { cells, missing_cells, layout, has_new_rules }
    }

    /// Ignores a role that the effect does not have. `is_fixed` means that the value did not come from the old rules,
    /// so new rules do not outdate it.
    fn store(&mut self, role: CellRole, bits: u64, is_fixed: bool) {
        let Some(cell) = self.layout.cell(role) else { return };
        let is_outdated = self.has_new_rules && !is_fixed;
        match cell.on_reload {
            OnReload::Reset if is_outdated => {}
            // The old value stands only if the new formula fails.
            OnReload::Resolve if is_outdated => self.cells[cell.offset] = bits,
            OnReload::Keep | OnReload::KeepOrResolve | OnReload::Reset | OnReload::Resolve => {
                self.cells[cell.offset] = bits;
                self.missing_cells.retain(|row| self.layout.cells[*row as usize].role != role);
            }
        }
    }
}

impl<N: Spelling> Placer<'_, N> {
    pub(super) fn cells<'e>(
        &mut self,
        slot: Slot,
        effect: &'e Effect,
        values: &[Value<N>],
        extensions: &InstanceExtensions<N>,
    ) -> Result<LoadedCells<'e>, SaveError> {
        let mut loaded = LoadedCells::defaults(&effect.layout, self.fixups.has_new_rules);
        let mut matched_modifiers: SmallVec<[bool; 16]> = smallvec![false; effect.modifiers.len()];
        for value in values.iter().chain(&extensions.values) {
            self.value(slot, effect, value, &mut matched_modifiers, &mut loaded)?;
        }
        for (name, value) in &extensions.named_cells {
            if let Some(role) = self.role_named(effect, name, false)? {
                loaded.store(role, finite(*value)?.to_bits(), false);
            }
        }
        for (name, time) in &extensions.time_cells {
            ensure!(*time <= self.state.own_now(slot), "a var or a shield was set in the future");
            if let Some(role) = self.role_named(effect, name, true)? {
                loaded.store(role, *time, true);
            }
        }
        Ok(loaded)
    }

    /// `None` if new rules have dropped the cell.
    fn role_named(&self, effect: &Effect, name: &N, is_time: bool) -> Result<Option<CellRole>, SaveError> {
        let name = self.resolver.text(name)?;
        let mut roles = effect
            .layout
            .cells
            .iter()
            .map(|cell| cell.role)
            .filter(|role| matches!(role, CellRole::Gauge(_, GaugeCell::Since)) == is_time);
        let found =
            roles.find(|&role| effect.stored_name(self.rules, role).is_some_and(|known| known == name));
        ensure!(
            found.is_some() || self.fixups.has_new_rules,
            "its effect has no cell `{}`",
            name.escape_debug()
        );
        Ok(found)
    }

    fn value(
        &mut self,
        slot: Slot,
        effect: &Effect,
        value: &Value<N>,
        matched_modifiers: &mut [bool],
        loaded: &mut LoadedCells<'_>,
    ) -> Result<(), SaveError> {
        let layout = &effect.layout;
        match value {
            Value::Param { name, value, given } => {
                let param = self.resolver.find::<ParamId>(name)?;
                let bits = finite(*value)?.to_bits();
                let position = param.and_then(|param| effect.params.position(param));
                if let Some((position, mask)) = position.zip(layout.given_params) {
                    loaded.cells[mask] |= u64::from(*given) << position;
                    loaded.store(CellRole::Param(position), bits, *given);
                }
            }
            Value::Modifier { attribute, operation, value, fixed } => {
                let name = self.resolver.text(attribute)?;
                let attribute = if later_names::is_later(name) {
                    None
                } else {
                    self.resolver.find::<AttributeId>(attribute)?
                };
                let operation = self.resolver.operation(operation)?;
                let candidates = (0..effect.modifiers.len()).filter(|&index| {
                    let modifier = &effect.modifiers[index];
                    let is_same = match modifier.of {
                        Modified::Attribute(known) => Some(known) == attribute,
                        Modified::Scoped { subject, .. } => {
                            later_names::of_subject(self.rules, subject) == name
                        }
                    };
                    !matched_modifiers[index] && is_same && modifier.operation == operation
                });
                let has_cell = |index: usize| layout.modifiers[index].is_some();
                let best = candidates.min_by_key(|&index| !has_cell(index));
                let Some(index) = best.filter(|&index| *fixed || has_cell(index)) else { return Ok(()) };
                matched_modifiers[index] = true;
                let bits = finite(*value)?.to_bits();
                if has_cell(index) {
                    // Settling evaluates a live modifier anyway.
                    loaded.store(
                        CellRole::Modifier(index),
                        bits,
                        *fixed || effect.modifiers[index].follows(),
                    );
                } else {
                    loaded.cells.resize(layout.len + effect.modifiers.len(), f64::NAN.to_bits());
                    loaded.store(CellRole::PinnedModifier(index), bits, true);
                }
            }
            Value::Capture(capture) => {
                if let Some(position) = self.resolver.capture_position(&effect.captures, &capture.query)? {
                    let bits = |answer: Option<f64>| answer.map_or(Ok(f64::NAN), finite).map(f64::to_bits);
                    loaded.store(CellRole::LastSeen(position), bits(capture.last_seen)?, true);
                    loaded.store(CellRole::Capture(position), bits(capture.snapshot)?, true);
                }
            }
            Value::Period(period) => {
                ensure!(*period > 0, "its period is 0");
                loaded.store(CellRole::Period, *period, false);
            }
            Value::Duration(duration) => {
                ensure!(*duration > 0, "its duration is 0");
                loaded.store(CellRole::Duration, *duration, false);
            }
            Value::Shield(amount) => {
                ensure!(*amount >= 0.0, "its shield is {amount}");
                loaded.store(CellRole::Shield, finite(*amount)?.to_bits(), false);
            }
            Value::Resistance(share) => loaded.store(CellRole::Resistance, finite(*share)?.to_bits(), true),
            Value::Applied(serial) => loaded.store(CellRole::Applied, self.serial(*serial)?, true),
            Value::Scene(hit_context) => {
                if let Some(cell) = layout.cell(CellRole::HitContext) {
                    loaded.cells[cell.range()].copy_from_slice(&hit_context.checked()?.to_cells());
                }
            }
            Value::TriggerReady { on, nth, clock, time } => {
                let on = self.resolver.text(on)?;
                let tag = self.rules.find_renamed::<TagId>(on).map(TriggerKind::Event);
                let mut alike = (effect.triggers.iter().enumerate())
                    .filter(|(_, trigger)| trigger.on.name(self.rules) == on || Some(trigger.on) == tag);
                if let Some((index, trigger)) = alike.nth(*nth as usize) {
                    let ready = self.retime(slot, Some(*time), clock, trigger.clock)?;
                    loaded.store(CellRole::TriggerReady(index), ready, true);
                }
            }
        }
        Ok(())
    }
}
