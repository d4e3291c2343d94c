//! Applying a bulk effect, once or periodically.

use std::hint::black_box;
use std::sync::Arc;

use super::kernel::{self, Rows};
use crate::api::{BulkEffect, EventKind};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{BulkId, Entity, EntityRef};
use crate::base::limits;
use crate::base::time::Nanos;
use crate::engine::{Engine, Move, OnFault};
use crate::query::EvalContext;
use crate::rules::{Lane, Program};
use crate::state::{BLOCK, Deferred, Owner, Pool, Run, Slot, State};

/// One event per entity would cost more than the change itself, so a bulk effect raises none of these kinds.
const MUTED: [EventKind; 2] = [EventKind::VitalChanged, EventKind::AttributeChanged];

impl Engine<'_> {
    pub(crate) fn set_bulk(&mut self, entity: Entity, on: bool) -> Result<(), Error> {
        let slot = self.reader().slot(entity)?;
        self.state.note_change(slot);
        if on {
            self.state.join_swarm(slot);
        } else {
            self.take_leases_back(slot);
            self.state.leave_swarm(slot);
        }
        Ok(())
    }

    pub(crate) fn apply_bulk(
        &mut self,
        effect: &BulkEffect,
        targets: Option<&Arc<[Entity]>>,
    ) -> Result<Option<BulkId>, Error> {
        let reader = self.reader();
        let request = effect.request();
        targets
            .into_iter()
            .flat_map(|targets| &**targets)
            .try_for_each(|target| reader.check_world(target.world))?;
        let program = if effect.program.rules == self.rules.fingerprint {
            effect.program.clone()
        } else {
            Program::of_request(self.rules, request, reader.index(request.what)?, |param| {
                reader.index(param)
            })?
            .into()
        };
        let Some(period) = program.period else {
            self.run_program(&program, targets.map(|targets| &**targets));
            return Ok(None);
        };
        if self.state.swarm.runs().len() >= limits::BULK_RUNS {
            return Err(Error::text(
                ErrorKind::LimitReached,
                format_args!("a world runs {} bulk effects at once", limits::BULK_RUNS),
            ));
        }
        let now = self.state.now();
        let serial = self.state.next_serial()?;
        let next_pulse = now.saturating_add(period);
        let ends = now.saturating_add(program.duration);
        self.state.start_run(Run {
            serial,
            program: program.clone(),
            next_pulse,
            ends,
            targets: targets.cloned(),
        });
        if self.rules.effects[program.effect].pulse_on_apply && program.duration > 0 {
            self.run_program(&program, targets.map(|targets| &**targets));
        }
        Ok(Some(BulkId::new(serial, self.host.world_id)))
    }

    pub(crate) fn stop_bulk(&mut self, handle: BulkId) -> Result<(), Error> {
        self.reader().check_world(handle.world)?;
        self.state.take_run(handle.serial()).map(drop).ok_or(Error::plain(ErrorKind::Stale))
    }

    /// Gives how many entities the pulse visited.
    #[inline(never)]
    pub(crate) fn pulse_bulk(&mut self, serial: u64) -> usize {
        let Some(run) = self.state.take_run(serial) else { return 0 };
        let next_pulse = run.next_pulse.saturating_add(run.program.period.unwrap_or(Nanos::MAX));
        self.state.start_run(Run { next_pulse, ..run.clone() });
        self.run_program(&run.program, run.targets.as_deref());
        run.targets.map_or(self.state.swarm.members().len(), |targets| targets.len())
    }

    fn run_program(&mut self, program: &Program, targets: Option<&[Entity]>) {
        self.state.swarm.add_columns(&program.lanes);
        let Some(targets) = targets else { return self.run_on_members(program) };
        for target in targets {
            if let Some(slot) = self.state.find(target.reference())
                && !self.run_if_quiet(program, slot)
            {
                self.run_ordinarily(program, slot);
            }
        }
    }

    /// All quiet members change first, and then the loud ones in the order of their slots. Whether a member is quiet
    /// depends only on the state, not on leases or threads.
    fn run_on_members(&mut self, program: &Program) {
        self.state.note_swarm_change();
        if !self.rules.effects[program.effect].immunities.is_empty() {
            let mut next = 0;
            while let Some((row, slot)) = self.state.swarm.next_guarded(next) {
                next = row + 1;
                if self.is_immune(program, slot) {
                    self.take_leases_back(slot);
                }
            }
        }
        let mut loud = std::mem::take(&mut self.scratch.loud_rows);
        let mut others = std::mem::take(&mut self.scratch.loud_slots);
        let members = self.state.swarm.members().len();
        loud.resize(members.div_ceil(BLOCK), 0);
        kernel::sweep(program, Rows { loud: &mut loud, ..rows(self.state, program) });
        others.clear();
        // An effect without actions has no column that could flag immune members, so every row is checked.
        let unknown = if program.steps.is_empty() { u64::MAX } else { 0 };
        for (block, &bits) in loud.iter().enumerate().filter(|&(_, &bits)| bits | unknown != 0) {
            let members = &self.state.swarm.members()[block * BLOCK..];
            others.extend(kernel::set_bits(bits | unknown).filter_map(|bit| members.get(bit)));
        }
        self.fetch_early(program, &others);
        others.retain(|&slot| !self.run_if_quiet(program, slot));
        others.sort_unstable();
        for &slot in &others {
            self.run_ordinarily(program, slot);
            // Leasing here is cheaper than at the next application, since the entity's records are in the cache.
            self.lease(slot, &program.lanes);
        }
        self.scratch.loud_rows = loud;
        self.scratch.loud_slots = others;
    }

    /// Reads the records of scattered members in tight loops, where the cache misses overlap.
    fn fetch_early(&self, program: &Program, slots: &[Slot]) {
        /// Fetching more members would push the first ones out of the cache.
        const MOST: usize = 2_048;
        let slots = &slots[..slots.len().min(MOST)];
        for &slot in slots {
            black_box((self.state.swarm_row(slot), self.state.is_dead(slot)));
        }
        for &slot in slots {
            black_box(self.state.list::<Pool>(slot).first().map(|pool| (pool.value, pool.flags)));
        }
        for &slot in slots {
            black_box(program.lanes.first().map(|&lane| self.state.leased(slot, lane)));
        }
    }

    fn run_if_quiet(&mut self, program: &Program, slot: Slot) -> bool {
        let Some(row) = self.state.swarm_row(slot) else { return false };
        self.state.note_change(slot);
        !self.is_immune(program, slot)
            && self.lease(slot, &program.lanes)
            && kernel::run_row(program, &mut rows(self.state, program), row)
    }

    fn is_immune(&self, program: &Program, slot: Slot) -> bool {
        self.reader().immunity(slot, self.rules.effects[program.effect].immunities.iter().copied()).is_some()
    }

    fn run_ordinarily(&mut self, program: &Program, slot: Slot) {
        let owner = Owner::Effect(program.effect);
        if let Some(immunity) =
            self.reader().immunity(slot, self.rules.effects[program.effect].immunities.iter().copied())
        {
            let from = EvalContext::new(owner, EntityRef::NONE, EntityRef::NONE);
            if self.keeps_refusals() {
                let error = Error::named(ErrorKind::Immune, &self.rules.names.tags[immunity]);
                self.note_refused_effect(slot, "apply_bulk", program.effect, &from, &error);
            }
            // A periodic effect lies dormant, as a held effect would, rather than being blocked at every pulse.
            if program.period.is_none() {
                self.block(slot, program.effect, Some(immunity), &from);
            }
            return;
        }
        self.muting(&MUTED, |engine| {
            engine.transact_or_report(slot, OnFault::Refuse, |engine| {
                for (index, step) in program.steps.iter().enumerate() {
                    let change = step.change;
                    let amount = step.amount;
                    match step.lane {
                        Lane::Vital(vital) => {
                            engine.stage_move(slot, vital, Move::Change(change, amount), EntityRef::NONE)
                        }
                        Lane::Base(attribute) => {
                            let location = owner
                                .key(if program.period.is_some() { "on_pulse" } else { "on_apply" })
                                .at(index);
                            engine.defer(slot, Deferred::Base { attribute, change, amount, location });
                        }
                    }
                }
                Ok(())
            });
        });
        self.finish_command();
    }
}

fn rows<'a>(state: &'a mut State, program: &Program) -> Rows<'a> {
    let mut rows = Rows::default();
    for (position, (values, limits)) in state.swarm.columns_mut(&program.lanes).enumerate() {
        rows.values[position] = values;
        rows.limits[position] = limits;
    }
    rows
}
