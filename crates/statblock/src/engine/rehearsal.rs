//! Running an ability or an effect for an estimate.
//!
//! A rehearsal is the ordinary engine on a preview's sandbox. It differs from the game in three ways: its dice follow
//! a [`Script`], its time passes only for what it has started, and it makes the few exceptions in `exceptions.rs`.

mod exceptions;
mod odds;
mod script;
mod sums;
mod time;

pub(crate) use script::{Plan, Script};
pub(crate) use sums::Sums;

use super::{Engine, HitPart, Move, OnFault};
use crate::api::{Activation, Aim, CommandKind, With};
use crate::base::error::Error;
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityIx, EffectId, EffectIx, VitalIx};
use crate::base::time::{Nanos, SECOND};
use crate::state::{Flags, Slot};

pub(crate) struct Rehearsal {
    subject: Subject,
    pub script: Script,
    pub run: Run,
}

/// What an estimate is about: an ability or an effect, and who is behind it.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub ability: Option<AbilityIx>,
    pub effect: Option<EffectIx>,
    /// The user of the ability, or the source of the effect if it has one.
    pub actor: EntityRef,
    /// Whether the actor is a target too. Otherwise damage to the actor is recoil.
    pub is_on_actor: bool,
}

/// What lasts for one run.
#[derive(Default)]
pub(crate) struct Run {
    /// The last serial from before the run. Whatever has a later serial was started by the run.
    old_serial: u64,
    /// The numbers of the effect that is the subject.
    pub applied: Option<Applied>,
    pub sums: Sums,
    /// The parts of each hit that has several, as they met the shields, by the position of the hit's payload.
    parts: Vec<(u32, HitPart)>,
}

/// The numbers that an application worked out.
pub(crate) struct Applied {
    pub magnitude: f64,
    /// `None` for an instant effect.
    pub duration: Option<Nanos>,
    pub period: Nanos,
    /// In the order of the effect's params.
    pub params: Vec<f64>,
}

impl Rehearsal {
    pub(crate) fn new(subject: Subject) -> Self {
        Self { subject, script: Script::default(), run: Run::default() }
    }
}

impl<'a> Engine<'a> {
    /// Makes the engine of a sandbox follow the rehearsal, in a new run.
    pub(crate) fn rehearsing(mut self, rehearsal: &'a mut Rehearsal) -> Self {
        rehearsal.run = Run { old_serial: self.state.globals.serial, ..Run::default() };
        self.rehearsal = Some(rehearsal);
        self
    }

    /// Lets time pass on every entity of the sandbox, even if the game has paused the entity.
    pub(crate) fn reset_time_scales(&mut self) {
        for slot in self.everyone() {
            if self.state.flag(slot, Flags::TIME_SCALED) {
                self.store_time_scale(slot, SECOND);
            }
        }
    }

    /// Takes away a running use of the ability, without running `on_cancel`.
    pub(crate) fn forget_use(&mut self, slot: Slot, ability: AbilityIx) {
        self.transact_surely(|engine| _ = engine.cancel_ability(slot, ability));
        self.command.jobs.clear();
        self.finish_command();
    }

    /// Takes away the instances of the effect, without running `on_remove`.
    pub(crate) fn forget_instances(&mut self, slot: Slot, effect: EffectIx) {
        let old_serial = self.state.globals.serial;
        self.transact_surely(|engine| engine.end_old_instances(slot, effect, old_serial));
        self.command.jobs.clear();
        self.finish_command();
    }

    /// Uses the ability without its checks, reports one hit on each target, and lets all that follows run out. The
    /// user pays as much of `costs` as the pools have.
    pub(crate) fn rehearse_ability(
        &mut self,
        user: Entity,
        aim: &Aim,
        costs: &[(VitalIx, f64)],
    ) -> Result<(), Error> {
        let (slot, index) = self.reader().aimed(user, aim)?;
        let ability = &self.rules.abilities[index];
        let activation = self.transact(OnFault::Refuse, |engine| {
            let unchecked = engine.prepare_use(user, aim, None, true)?;
            for &(vital, cost) in costs.iter().filter(|_| !ability.pays_at_finish) {
                engine.stage_move(slot, vital, Move::spend(cost, None), user.reference());
            }
            let staged = engine.stage_activation(&unchecked, aim, None)?;
            Ok(engine.activation(staged))
        });
        self.finish_command();
        let activation = activation?;
        if !ability.on_hit.is_empty() {
            let first = self.handle(self.reader().first_target(index, user.reference(), &aim.targets));
            for &target in first.iter().chain(aim.other_targets()) {
                self.rehearse_hit(activation.clone(), target)?;
            }
        }
        self.run_out();
        Ok(())
    }

    /// A hit that a hook blocks is no error.
    fn rehearse_hit(&mut self, activation: Activation, target: Entity) -> Result<(), Error> {
        match self.run(&CommandKind::ReportHit(activation, target)) {
            Err(error) if !error.is_refusal() => Err(error),
            _ => Ok(()),
        }
    }

    /// Applies the effect, and lets all that follows run out.
    pub(crate) fn rehearse_effect(&mut self, target: Entity, effect: &With<EffectId>) -> Result<(), Error> {
        self.run_apply(target, effect)?;
        self.run_out();
        Ok(())
    }

    /// A sandbox has no unused slots.
    fn everyone(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.state.slot_count()).map(Slot)
    }
}
