//! Running an ability or an effect for an estimate.
//!
//! A rehearsal is the ordinary engine on a preview's sandbox. It differs from the game in three ways: its dice follow
//! a [`Script`], its time passes only for what it has started, and it makes the few exceptions in `exceptions.rs`.

mod exceptions;
mod odds;
mod script;
mod time;

pub(crate) use script::{Plan, Script};

use super::{Engine, OnFault};
use crate::api::{Aim, With};
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::{AbilityIx, EffectId, EffectIx};
use crate::base::time::{Nanos, SECOND, until};
use crate::state::{Cooldown, Flags, Slot};

#[derive(Default)]
pub(crate) struct Rehearsal {
    pub script: Script,
    pub run: Run,
}

/// What lasts for one run.
#[derive(Default)]
pub(crate) struct Run {
    /// The last serial from before the run. Whatever has a later serial was started by the run.
    old_serial: u64,
    /// The user, and the ability that is asked about.
    subject: Option<(Slot, AbilityIx)>,
    /// The abilities whose hits count: the one that is asked about, then those that it activates.
    abilities: Vec<AbilityIx>,
    /// The effects whose hits count: those that are asked about or applied by something that counts.
    effects: Vec<EffectIx>,
    /// The numbers of the run's first application.
    pub applied: Option<Applied>,
    /// Whether the run stopped while something that it started had more to do.
    pub is_cut_off: bool,
}

impl Run {
    /// Whether what this effect or ability does is part of what is asked about.
    pub(crate) fn counts(&self, effect: Option<EffectIx>, ability: Option<AbilityIx>) -> bool {
        effect.is_some_and(|effect| self.effects.contains(&effect))
            || ability.is_some_and(|ability| self.abilities.contains(&ability))
    }
}

/// The numbers that an activation worked out.
pub(crate) struct Activated {
    pub cooldown: Nanos,
    pub active: Option<Nanos>,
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

impl<'a> Engine<'a> {
    /// Makes the engine of a sandbox follow the rehearsal, in a new run.
    pub(crate) fn rehearsing(mut self, rehearsal: &'a mut Rehearsal) -> Self {
        rehearsal.run = Run { old_serial: self.state.globals.serial, ..Run::default() };
        self.rehearsal = Some(rehearsal);
        self
    }

    /// Lets time pass on every entity of the sandbox, even if the game has paused the entity.
    pub(crate) fn reset_time_scales(&mut self) {
        for slot in (0..self.state.slot_count()).map(Slot) {
            if self.state.flag(slot, Flags::TIME_SCALED) {
                self.store_time_scale(slot, SECOND);
            }
        }
    }

    /// Takes away a running use of the ability and its cooldown, without any consequences.
    pub(crate) fn forget_uses(&mut self, slot: Slot, ability: AbilityIx) {
        if self.state.running(slot, ability).is_some() {
            self.transact_surely(|engine| {
                engine.cancel_ability(slot, ability);
            });
            self.command.jobs.clear();
            self.finish_command();
        }
        let key = self.rules.abilities[ability].cooldown_key;
        if let Some(position) = self.state.list::<Cooldown>(slot).iter().position(|known| known.key == key) {
            self.state.remove::<Cooldown>(slot, position);
        }
    }

    /// Uses the ability, reports one hit on each target, and lets all that follows run out.
    pub(crate) fn rehearse_ability(&mut self, user: Entity, aim: &Aim) -> Result<Activated, Error> {
        let (slot, index) = self.reader().aimed(user, aim)?;
        let ability = &self.rules.abilities[index];
        if let Some(rehearsal) = &mut self.rehearsal {
            rehearsal.run.subject = Some((slot, index));
        }
        let staged = self.transact(OnFault::Refuse, |engine| {
            let checked = engine.check_activation(user, aim, None)?;
            let staged = engine.stage_activation(&checked, aim, None)?;
            Ok((engine.activation(staged), engine.activated(slot, index)))
        });
        self.finish_command();
        let (activation, activated) = staged?;
        if !ability.on_hit.is_empty() {
            for &target in std::iter::once(&aim.first_target(user)).chain(aim.other_targets()) {
                let landed =
                    self.transact(OnFault::Refuse, |engine| engine.land_hit(&activation, target, &[]));
                self.finish_command();
                landed?;
            }
        }
        self.run_out();
        Ok(activated)
    }

    fn activated(&self, slot: Slot, index: AbilityIx) -> Activated {
        let key = self.rules.abilities[index].cooldown_key;
        // The stored record keeps its length even if the ability's own actions have given the charge back.
        let cooldown = self.state.list::<Cooldown>(slot).iter().find(|stored| stored.key == key);
        Activated {
            cooldown: cooldown.map_or(0, |cooldown| cooldown.length),
            active: self
                .state
                .running(slot, index)
                .map(|running| until(running.ends, self.state.own_now(slot))),
        }
    }

    /// Applies the effect, and lets all that follows run out.
    pub(crate) fn rehearse_effect(&mut self, target: Entity, effect: &With<EffectId>) -> Result<(), Error> {
        self.run_apply(target, effect)?;
        self.run_out();
        Ok(())
    }
}
