//! What runs after a transaction, each as one of its own: death, a vital's actions, `then` and triggers.

use std::rc::Rc;

use super::death::Emptied;
use super::rules::{Ability, Action};
use super::scope::{Context, Happening};
use super::sheet::is_under;
use super::state::{Serial, nanos};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::values;

/// Chains that are longer are left to the tests of limits.
const DEEPEST_CHAIN: usize = 24;
const MOST_EVENTS: usize = 3_000;

/// The order among the reactions to one transaction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Lethal,
    Death,
    Vital,
    Effect,
    Then,
    Trigger,
}

pub enum Reaction<'r> {
    Succumb(Emptied),
    Actions(Rank, &'r [Action], Context<'r>, Vec<Serial>),
    Pulse(Serial),
    Then {
        owner: Serial,
        actions: &'r [Action],
        context: Context<'r>,
        is_one_of_several: bool,
    },
    /// The end of an ability whose `active` is 0.
    Finish(Serial, Name),
    /// With its place among the occasions, the instance, and which of its triggers.
    Trigger(Serial, Serial, usize, Occasion),
    Activate(Serial, Serial, &'r Ability),
}

/// Something that triggers can wait for.
#[derive(Clone)]
pub struct Occasion {
    pub on: Name,
    pub holder: Serial,
    pub other: Option<Serial>,
    pub event: Rc<Happening>,
}

impl<'r> Model<'r> {
    pub fn occur(&mut self, occasion: Occasion) {
        self.pending.occasions.push(occasion);
    }

    pub fn follow_with(
        &mut self,
        rank: Rank,
        actions: &'r [Action],
        context: Context<'r>,
        targets: Vec<Serial>,
    ) {
        if !actions.is_empty() {
            self.saw_if(rank == Rank::Vital, "actions of a vital");
            self.pending.reactions.push(Reaction::Actions(rank, actions, context, targets));
        }
    }

    pub fn react(&mut self, mut reactions: Vec<Reaction<'r>>, damage: &[(Serial, Rc<Happening>)]) {
        if self.depth >= DEEPEST_CHAIN || self.events.len() > MOST_EVENTS || self.is_running_away() {
            return self.run_away();
        }
        reactions.sort_by_key(|reaction| match *reaction {
            Reaction::Trigger(place, instance, _, Occasion { on: "lethal", .. }) => {
                (Rank::Lethal, place, instance)
            }
            Reaction::Succumb(_) => (Rank::Death, 0, 0),
            Reaction::Actions(rank, ..) => (rank, 0, 0),
            Reaction::Pulse(_) => (Rank::Effect, 0, 0),
            Reaction::Then { .. } | Reaction::Finish(..) => (Rank::Then, 0, 0),
            Reaction::Trigger(place, instance, ..) => (Rank::Trigger, place, instance),
            Reaction::Activate(place, ..) => (Rank::Trigger, place, Serial::MAX),
        });
        self.depth += 1;
        for reaction in reactions {
            match reaction {
                Reaction::Succumb(emptied) => self.force(|model| model.succumb(emptied)),
                Reaction::Actions(rank, actions, context, targets) => {
                    let owner = context.source.filter(|_| rank == Rank::Effect && context.effect.is_none());
                    self.attempt(owner.unwrap_or(context.target), |model| {
                        model.act_on(actions, &context, &targets)
                    });
                }
                Reaction::Pulse(id) => self.pulse(id),
                Reaction::Then { owner, actions, mut context, is_one_of_several } => {
                    let last = damage.iter().rev().find(|hit| !is_one_of_several || hit.0 == context.target);
                    context.event = last.map(|hit| hit.1.clone()).or(context.event);
                    self.attempt(owner, |model| model.act(actions, &context));
                }
                Reaction::Finish(user, ability) => self.finish(user, ability),
                Reaction::Trigger(_, instance, index, occasion) => {
                    let was_triggered = std::mem::replace(&mut self.triggered, true);
                    self.run_trigger(instance, index, &occasion);
                    self.triggered = was_triggered;
                }
                Reaction::Activate(_, user, ability) => {
                    let is_activated =
                        self.attempt(user, |model| model.activate(user, ability, &[], 0.0).map(drop));
                    self.saw_if(is_activated, "on_event");
                }
            }
        }
        self.depth -= 1;
    }

    /// Runs a transaction that nobody asked for, so that its failure is an event. Says if it went through.
    pub fn attempt(&mut self, owner: Serial, change: impl FnOnce(&mut Self) -> Outcome) -> bool {
        self.transact(change).outcome.map_err(|failure| self.report_failure(failure, owner)).is_ok()
    }

    pub fn report_failure(&mut self, failure: Name, entity: Serial) {
        match failure {
            "calculation_failed" => self.raise("formula_failed", entity, values![]),
            "limit_reached" => self.raise("limit_reached", entity, values!["transaction"]),
            _ => {}
        }
    }

    pub fn pulse(&mut self, id: Serial) {
        let Some(instance) = self.state.instance(id).cloned() else { return };
        let (effect, target) = (instance.effect, instance.context.target);
        if !self.state.body(target).counts(&instance) {
            return self.saw("skipped pulse");
        }
        let receipt = self.transact(|model| {
            model.raise("pulse", target, values![effect.name]);
            model.act(&effect.on_pulse, &instance.context)
        });
        match receipt.outcome {
            Err("calculation_failed") => self.raise("pulse_failed", target, values![effect.name]),
            Err(failure) => self.report_failure(failure, target),
            Ok(()) => {}
        }
    }

    /// Finds the triggers and abilities that answer a transaction which has settled.
    pub fn gather_triggers(&mut self) {
        for (position, occasion) in std::mem::take(&mut self.pending.occasions).into_iter().enumerate() {
            let Some(body) = self.state.find(occasion.holder) else { continue };
            let (place, always) = match occasion.on {
                "lethal" => (position as Serial, true),
                "died" | "dealt_kill" => (Serial::MAX, true),
                _ => (occasion.event.serial, false),
            };
            for instance in body.counting() {
                for (index, trigger) in instance.effect.triggers.iter().enumerate() {
                    if is_under(occasion.on, trigger.on) && (always || trigger.chain || !self.triggered) {
                        self.saw_if(self.triggered && !always, "chain");
                        self.pending.reactions.push(Reaction::Trigger(
                            place,
                            instance.id,
                            index,
                            occasion.clone(),
                        ));
                    }
                }
            }
            let abilities = self.rules.abilities.values();
            let mut waiting: Vec<_> =
                abilities.filter(|it| it.on_event.is_some_and(|tag| is_under(occasion.on, tag))).collect();
            waiting.sort_by_key(|ability| std::cmp::Reverse(ability.on_event));
            self.pending
                .reactions
                .extend(waiting.into_iter().map(|it| Reaction::Activate(place, occasion.holder, it)));
        }
    }

    fn run_trigger(&mut self, id: Serial, index: usize, occasion: &Occasion) {
        let Some(instance) = self.state.instance(id) else { return };
        let (trigger, holder) = (&instance.effect.triggers[index], occasion.holder);
        if !self.state.body(holder).counts(instance)
            || occasion.on == "lethal" && !self.state.body(holder).dying
        {
            return;
        }
        if instance.trigger_waits[index] > 0 {
            return self.saw("trigger on cooldown");
        }
        let context = Context {
            source: Some(holder),
            other: occasion.other,
            applier: instance.context.source,
            in_trigger: true,
            event: Some(occasion.event.clone()),
            scene: if occasion.event.scene == 0.0 { instance.context.scene } else { occasion.event.scene },
            ..instance.context.clone()
        };
        self.attempt(holder, |model| {
            if !model.holds_true(&trigger.condition, &context)?
                || !model.is_lucky(&trigger.chance, &context)?
            {
                return Ok(());
            }
            model.saw(super::tree::name(&format!("on {}", trigger.on.split('.').next().unwrap())));
            let wait = model.optional(&trigger.cooldown, &context)?.map_or(0, nanos);
            model.state.instance_mut(id).trigger_waits[index] = wait;
            model.act(&trigger.actions, &context)
        });
    }
}
