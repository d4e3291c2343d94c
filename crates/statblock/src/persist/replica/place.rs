//! Making an entity in a client's world from its sheet.

use super::anchors::Anchors;
use super::capture::COUNTER_KINDS;
use super::records::{self, Body, Hold, ensure, float, index};
use super::sheet::{Kind, Row, Sheet};
use super::wire::Malformed;
use crate::base::handle::EntityRef;
use crate::base::ids::TagIx;
use crate::base::time::{NEVER, Nanos};
use crate::engine::Engine;
use crate::rules::{Audience, CounterKey, CounterKind};
use crate::state::{BaseChange, Flags, Held, InstanceFlag, InstanceRef, Running, Slot, SparseRecord};

impl Engine<'_> {
    /// Frees the entity at this index, if there is one, without raising an event.
    pub(crate) fn clear_place(&mut self, index: u32) {
        let Some(slot) = self.state.find_index(index) else { return };
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let InstanceRef { effect, at, .. } = self.state.list(slot)[position];
            self.state.free_instance(&self.rules.effects[effect], at);
        }
        self.discard_holds(slot);
        for position in 0..self.state.list::<SparseRecord>(slot).len() {
            if let SparseRecord::Running(running) = self.state.list(slot)[position] {
                self.state.release(running.cells);
            }
        }
        self.state.vacate(slot);
    }

    /// Creates the entity as it stands at the world's present time. Gives the world's time at which a pool next
    /// changes its tags or reaches a bound. After an error the entity is incomplete, but safe to read.
    pub(crate) fn place(
        &mut self,
        entity: EntityRef,
        sheet: &Sheet,
        audience: Audience,
    ) -> Result<Nanos, Malformed> {
        let rules = self.rules;
        let now = self.state.now();
        let body = Body::of(rules, sheet)?;
        let anchors = Anchors::of(rules, sheet)?;
        self.clear_place(entity.index);
        let slot = self.state.occupy(entity);
        self.state.set_kit(slot, body.kit);
        self.state.set_birth(slot, body.birth);
        self.state.set_flag(slot, Flags::DEAD, body.is_dead);
        self.state.set_flag(slot, Flags::REMOTE, audience != Audience::Owner);
        if body.is_bulk {
            self.state.join_swarm(slot);
        }
        if audience == Audience::Owner {
            self.state.globals.cross_affects = body.cross_affects;
        }
        if let Some(time_scale) = records::time_scale(sheet)? {
            self.state.set_sparse_record(slot, SparseRecord::TimeScale(time_scale));
        }
        let mut changes = NEVER;
        for pool in anchors.pools_at(sheet, now) {
            let pool = pool?;
            changes = changes.min(anchors.world_at(pool.wake));
            self.state.push(slot, pool);
        }
        sheet.rows().try_for_each(|row| self.place_row(slot, row))?;
        sheet.implied_counters(rules, now, |counter| {
            if rules.shows_counter(audience, counter) {
                self.state.add_count(slot, counter, 1);
            }
        })?;
        self.state.rebuild_derived(rules, slot);
        self.state.tidy_values();
        Ok(changes)
    }

    fn place_row(&mut self, slot: Slot, row: Row<'_>) -> Result<(), Malformed> {
        let rules = self.rules;
        let state = &mut *self.state;
        match row.key.kind {
            Kind::Body | Kind::TimeScale | Kind::Pool => {}
            Kind::Instance => {
                let mut instance = records::instance(rules, row)?;
                // Pulses from long ago would all run in one instant, which no limit interrupts.
                if instance.is(InstanceFlag::Counts) {
                    let now = state.clock_now(slot, rules.effects[instance.effect].clock);
                    instance.next_pulse = instance.next_pulse.max(now + 1);
                }
                state.add_instance(slot, instance, &records::cells(rules, &instance, row));
            }
            Kind::Attribute => {
                state.set_cached(slot, index(&rules.attributes, row.key.index)?, Some(float(row.word(0))?));
            }
            Kind::Base => {
                let change = BaseChange { difference: float(row.word(0))?, remainder: float(row.word(1))? };
                state.set_base_change(slot, index(&rules.attributes, row.key.index)?, change);
            }
            Kind::Counter => {
                let kinds = COUNTER_KINDS.len() as u32;
                let (which, kind) = (row.key.index / kinds, COUNTER_KINDS[(row.key.index % kinds) as usize]);
                let known = match kind {
                    CounterKind::Cue => rules.names.cues.len(),
                    CounterKind::Ability => rules.abilities.len(),
                    _ => rules.tags.len(),
                };
                ensure((which as usize) < known)?;
                state.add_count(
                    slot,
                    CounterKey::of_tag(kind, TagIx(which)),
                    records::count(row.word(0))?.saturating_add(1),
                );
            }
            Kind::Hold => {
                let (Hold { kind, source, parts, label }, serial) =
                    (Hold::of(rules, row)?, records::serial(row.key.serial)?);

                let held = Held { serial, kind, source, parts: state.add(&parts), label: state.add(&label) };
                state.push(slot, held);
            }
            Kind::Cooldown => state.set_cooldown(slot, records::cooldown(rules, row)?),
            Kind::Running => {
                let (running, cells) = records::running(rules, row)?;
                let running = Running { cells: state.add(&cells), ..running };
                state.set_sparse_record(slot, SparseRecord::Running(running));
            }
            Kind::Diminished => {
                let table = index(&rules.diminishing, row.key.index)?;
                let count = records::count(row.word(0))?;
                state.set_sparse_record(slot, SparseRecord::Diminished { table, count, resets: row.word(1) });
            }
        }
        Ok(())
    }
}
