//! Saving the cells of an instance, by the table in its effect's layout.

use super::capture::{Capturer, handle};
use super::image::{Extension, List, Value};
use super::later_names;
use super::resolve::Spelling;
use crate::api::HitContext;
use crate::base::ids::{AttributeId, ParamId};
use crate::base::sort;
use crate::rules::{CellRole, Effect, GaugeCell, Modified, OnReload};
use crate::state::{Instance, Slot};

impl<N: Spelling> Capturer<'_, N> {
    /// Gives the values that version 1 has a place for, and adds the others to the extensions.
    pub(super) fn cells(&mut self, slot: Slot, effect: &Effect, instance: &Instance) -> List<Value<N>> {
        let reader = self.reader;
        let layout = &effect.layout;
        let cells = reader.state.cells(effect, instance);
        let entity = handle(reader.state.reference(slot));
        let mut values = Vec::with_capacity(cells.len());
        for cell in &layout.cells {
            // Only a pinned instance has cells past the layout's length.
            let Some(&bits) = cells.get(cell.offset) else { continue };
            let number = f64::from_bits(bits);
            let is_default = bits == cell.default;
            values.push(match cell.role {
                CellRole::Param(position) => Value::Param {
                    name: self.name_writer.name::<ParamId>(effect.params.0[position].0),
                    value: number,
                    given: layout.given_params.is_some_and(|offset| cells[offset] >> position & 1 == 1),
                },
                // `GivenParams` is saved with the params, and `LastSeen` with the captures.
                CellRole::GivenParams | CellRole::LastSeen(_) => continue,
                CellRole::Modifier(_) | CellRole::PinnedModifier(_) if number.is_nan() => continue,
                CellRole::Modifier(index) | CellRole::PinnedModifier(index) => {
                    self.modifier(effect, index, number)
                }
                CellRole::Capture(position) => {
                    let query = effect.captures[position];
                    let last_seen = self.last_seen(effect, instance, position);
                    if effect.limit_captures.contains(&query) {
                        self.extend(|name_writer| Extension::LimitCapture {
                            entity,
                            instance: instance.serial,
                            capture: name_writer.capture(query, number, last_seen),
                        });
                        continue;
                    }
                    Value::Capture(self.name_writer.capture(query, number, last_seen))
                }
                CellRole::Period => Value::Period(bits),
                CellRole::Duration => Value::Duration(bits),
                CellRole::Shield => Value::Shield(number),
                CellRole::Resistance | CellRole::Applied if is_default => continue,
                CellRole::Resistance => Value::Resistance(number),
                CellRole::Applied => Value::Applied(bits),
                CellRole::HitContext => {
                    let hit_context = HitContext::from_cells(&cells[cell.range()]);
                    if hit_context == HitContext::default() {
                        continue;
                    }
                    Value::Scene(Box::new(hit_context.into()))
                }
                CellRole::TriggerReady(index) => {
                    let trigger = &effect.triggers[index];
                    if bits <= reader.state.clock_now(slot, trigger.clock) {
                        continue;
                    }
                    let earlier = effect.triggers[..index].iter().filter(|earlier| earlier.on == trigger.on);
                    Value::TriggerReady {
                        on: self.name_writer.text(trigger.on.name(reader.rules)),
                        nth: earlier.count() as u32,
                        clock: self.name_writer.clock(trigger.clock),
                        time: bits,
                    }
                }
                // Loading restores the default, so no extension is needed and the save can stay at version 1.
                CellRole::Named(_) if is_default && cell.on_reload == OnReload::Keep => continue,
                CellRole::Named(_) | CellRole::Let(_) | CellRole::Gauge(..) => {
                    let name = effect.stored_name(reader.rules, cell.role).unwrap_or_default();
                    let instance = instance.serial;
                    self.extend(|name_writer| {
                        let role = name_writer.text(&name);
                        match cell.role {
                            CellRole::Gauge(_, GaugeCell::Since) => {
                                Extension::TimeCell { entity, instance, role, time: bits }
                            }
                            _ => Extension::Cell { entity, instance, role, value: number },
                        }
                    });
                    continue;
                }
            });
        }
        // Version 1 lists the captures straight after the modifiers, and the state's hash depends on that order.
        sort::by_key(&mut values, |value| {
            !matches!(value, Value::Param { .. } | Value::Modifier { .. } | Value::Capture(_))
        });
        List(values)
    }

    fn modifier(&mut self, effect: &Effect, index: usize, value: f64) -> Value<N> {
        let modifier = &effect.modifiers[index];
        let is_resolved = modifier.value.is_circumstantial()
            || modifier.calculation.is_some()
            || effect.magnitude_follows();
        let is_pinned = effect.layout.modifiers[index].is_none();
        Value::Modifier {
            attribute: match modifier.of {
                Modified::Attribute(attribute) => self.name_writer.name::<AttributeId>(attribute),
                Modified::Scoped { subject, .. } => {
                    self.name_writer.text(&later_names::of_subject(self.reader.rules, subject))
                }
            },
            operation: self.name_writer.operation(modifier.operation),
            value,
            fixed: (is_resolved && !modifier.live) || is_pinned,
        }
    }

    /// The source's answer for live formulas to use once the source is gone.
    fn last_seen(&self, effect: &Effect, instance: &Instance, position: usize) -> f64 {
        let state = self.reader.state;
        let layout = &effect.layout;
        let reads_live = layout.last_seen != layout.captures;
        let stays_behind =
            |source| self.exported.as_ref().is_some_and(|slots| slots.binary_search(&source).is_err());
        match state.find(instance.source) {
            // An exported entity leaves its source behind, as if the source had despawned now.
            Some(source) if reads_live && stays_behind(source) => {
                self.reader.kept_answer(Some(source), effect.captures[position])
            }
            _ => f64::from_bits(state.cell(instance, layout.last_seen + position)),
        }
    }
}
