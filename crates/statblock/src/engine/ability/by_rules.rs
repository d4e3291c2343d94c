//! Uses that the rules make without the game asking: `activate` actions and `on_event`.

use crate::api::Aim;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityId, AbilityIx};
use crate::base::limits;
use crate::engine::{Engine, OnFault, Rank, Task};
use crate::formula::Formula;
use crate::query::EvalContext;
use crate::rules::Action;
use crate::state::{Launch, RuleLocation, Slot};

/// A use that waits as a follow-up on its user.
#[derive(Clone, Copy)]
pub(crate) struct RuleUse {
    ability: AbilityIx,
    /// [`EntityRef::NONE`] names no target.
    target: EntityRef,
    is_free: bool,
    rank: Option<f64>,
    hit_context: Option<u32>,
}

impl RuleUse {
    pub(crate) fn on_event(ability: AbilityIx) -> Self {
        Self { ability, target: EntityRef::NONE, is_free: false, rank: None, hit_context: None }
    }
}

impl Engine<'_> {
    /// An `activate` action. It changes the actor first of all, so a client predicts it on another's entity too.
    #[inline(never)]
    pub(crate) fn stage_rule_use(
        &mut self,
        action: &Action,
        (ability, is_free, rank): (AbilityIx, bool, &Option<Formula>),
        target: EntityRef,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<(), Error> {
        if let Some(actor) = self.state.find_local(context.source)
            && self.state.find(target).is_some()
            && self.passes(&action.condition, &action.chance, context, location)?
        {
            let rank = self.optional(rank, context, location)?;
            let rule_use = RuleUse { ability, target, is_free, rank, hit_context: context.hit_context };
            self.follow_up(actor, Rank::Then, Task::Activate(rule_use));
        }
        Ok(())
    }

    pub(crate) fn run_rule_use(&mut self, slot: Slot, rule_use: RuleUse) {
        let user = self.reader().entity(slot);
        let mut aim = Aim::from(self.rules.id::<AbilityId>(rule_use.ability));
        aim.targets.extend(self.handle(rule_use.target));
        aim.rank = rule_use.rank;
        let activated = self.transact(OnFault::Refuse, |engine| {
            let mut checked = engine.check_use(user, &aim, None, rule_use.is_free)?;
            checked.hit_context = rule_use.hit_context;
            engine.stage_activation(&checked, &aim, None)
        });
        match activated {
            Err(error) => {
                self.note_refused_ability(slot, rule_use.ability, EntityRef::NONE, &error);
                self.report_fault(slot, &error);
            }
            Ok(_) if self.is_predicting() || self.rules.abilities[rule_use.ability].on_hit.is_empty() => {}
            Ok(staged) => {
                if self.state.launches.len() >= limits::UNDRAINED_ACTIVATIONS {
                    self.state.launches.pop_front();
                }
                let target = self.reader().first_target(rule_use.ability, user.reference(), &aim.targets);
                let launch = Launch {
                    time: self.state.now(),
                    activation: self.activation(staged),
                    target: self.handle(target),
                };
                self.state.launches.push_back(launch);
            }
        }
    }
}
