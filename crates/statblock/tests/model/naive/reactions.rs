//! What runs after a transaction, each as one of its own: death, a vital's actions, `then` and triggers.

use std::rc::Rc;

use super::death::Emptied;
use super::rules::{Ability, Action, Response};
use super::scope::{Context, Happening};
use super::sheet::{all_under, is_under};
use super::state::{Instance, Serial, nanos};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::values;

/// Chains that are longer are left to the tests of limits.
const DEEPEST_CHAIN: usize = 24;
const MOST_EVENTS: usize = 3_000;
/// A place among the occasions that no serial reaches.
const AFTER_ALL_EVENTS: Serial = Serial::MAX / 2;

/// The order among the reactions to one transaction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Lethal,
    Death,
    Vital,
    Cancel,
    Effect,
    Then,
    Trigger,
}

/// A trigger or a hook: its instance, and its place in the effect's list.
#[derive(Clone, Copy, PartialEq)]
pub enum Responder {
    Trigger(Serial, usize),
    Hook(Serial, usize),
}

#[derive(Clone)]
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

impl Reaction<'_> {
    /// Reactions with one key keep the order in which they arose. Serials of entities are in the order of spawning.
    fn order(&self) -> (Rank, Serial, Serial) {
        match *self {
            Self::Trigger(_, instance, _, Occasion { on: "lethal", .. }) => (Rank::Lethal, 0, instance),
            Self::Succumb(ref emptied) => (Rank::Death, 0, emptied.id),
            Self::Actions(rank @ (Rank::Vital | Rank::Cancel), _, ref context, _) => {
                (rank, 0, context.source.unwrap())
            }
            Self::Actions(rank, ..) => (rank, 0, 0),
            Self::Pulse(_) => (Rank::Effect, 0, 0),
            Self::Then { .. } | Self::Finish(..) => (Rank::Then, 0, 0),
            Self::Trigger(place, instance, ..) => (Rank::Trigger, place, instance),
            Self::Activate(place, ..) => (Rank::Trigger, place, Serial::MAX),
        }
    }
}

impl<'r> Instance<'r> {
    /// What the formulas of its triggers and hooks see.
    pub fn context_of_response(&self, other: Option<Serial>, event: &Rc<Happening>) -> Context<'r> {
        Context {
            source: Some(self.context.target),
            other,
            applier: self.context.source,
            in_reaction: true,
            event: Some(event.clone()),
            scene: if event.scene == 0.0 { self.context.scene } else { event.scene },
            ..self.context.clone()
        }
    }
}

impl<'r> Model<'r> {
    pub fn occur(&mut self, occasion: Occasion) {
        self.pending.occasions.push((occasion, self.lineage.clone()));
    }

    pub fn follow_up(&mut self, reaction: Reaction<'r>) {
        self.pending.reactions.push((reaction, self.lineage.clone()));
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
            self.follow_up(Reaction::Actions(rank, actions, context, targets));
        }
    }

    pub fn react(
        &mut self,
        mut reactions: Vec<(Reaction<'r>, Vec<Responder>)>,
        damage: &[(Serial, Rc<Happening>)],
    ) {
        if self.depth >= DEEPEST_CHAIN || self.events.len() > MOST_EVENTS || self.is_running_away() {
            return self.run_away();
        }
        reactions.sort_by_key(|(reaction, _)| reaction.order());
        self.depth += 1;
        for (reaction, lineage) in reactions {
            let outer = std::mem::replace(&mut self.lineage, lineage);
            match reaction {
                Reaction::Succumb(emptied) => self.force(|model| model.succumb(emptied)),
                Reaction::Actions(rank, actions, context, targets) => {
                    let owner = context.source.filter(|_| rank == Rank::Cancel);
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
            self.lineage = outer;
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
        for (occasion, lineage) in std::mem::take(&mut self.pending.occasions) {
            let place = match occasion.on {
                "died" => AFTER_ALL_EVENTS,
                "dealt_kill" => AFTER_ALL_EVENTS + self.pending.distances.pop_front().unwrap(),
                _ => occasion.event.serial,
            };
            let reactions = self.answers_to(&occasion, place, &lineage);
            self.pending.reactions.extend(reactions.into_iter().map(|reaction| (reaction, lineage.clone())));
        }
    }

    fn answers_to(&self, occasion: &Occasion, place: Serial, lineage: &[Responder]) -> Vec<Reaction<'r>> {
        let Some(body) = self.state.find(occasion.holder) else { return Vec::new() };
        let is_chained = self.triggered && !matches!(occasion.on, "lethal" | "died" | "dealt_kill");
        let mut reactions = Vec::new();
        for instance in body.counting().filter(|it| occasion.event.instance != Some(it.id)) {
            for (index, trigger) in instance.effect.triggers.iter().enumerate() {
                let Response { on, tags, .. } = &trigger.response;
                if !is_under(occasion.on, on) || !all_under(&occasion.event.tags, tags) {
                    continue;
                }
                if trigger.chains_once && lineage.contains(&Responder::Trigger(instance.id, index)) {
                    self.saw("trigger met its own doing");
                } else if !is_chained || trigger.chain || trigger.chains_once {
                    self.saw_if(is_chained, "chain");
                    reactions.push(Reaction::Trigger(place, instance.id, index, occasion.clone()));
                }
            }
        }
        let abilities = self.rules.abilities.values();
        let mut waiting: Vec<_> =
            abilities.filter(|it| it.on_event.is_some_and(|tag| is_under(occasion.on, tag))).collect();
        waiting.sort_by_key(|ability| std::cmp::Reverse(ability.on_event));
        reactions.extend(waiting.into_iter().map(|it| Reaction::Activate(place, occasion.holder, it)));
        reactions
    }

    /// Works out the named values of a trigger or a hook, and says whether its `if` and `chance` let it run.
    pub fn responds(&self, response: &Response, context: &mut Context<'r>) -> Outcome<bool> {
        self.name_values(&response.named, context)?;
        Ok(self.holds_true(&response.condition, context)? && self.is_lucky(&response.chance, context)?)
    }

    fn run_trigger(&mut self, id: Serial, index: usize, occasion: &Occasion) {
        let Some(instance) = self.state.instance(id) else { return };
        let (trigger, holder) = (&instance.effect.triggers[index].response, occasion.holder);
        if !self.state.body(holder).counts(instance)
            || occasion.on == "lethal" && !self.state.body(holder).dying
        {
            return;
        }
        if instance.trigger_waits[index] > 0 {
            return self.saw("trigger on cooldown");
        }
        let mut context = instance.context_of_response(occasion.other, &occasion.event);
        self.lineage.push(Responder::Trigger(id, index));
        self.attempt(holder, |model| {
            if !model.responds(trigger, &mut context)? {
                return Ok(());
            }
            model.saw(super::tree::name(&format!("on {}", trigger.on.split('.').next().unwrap())));
            let wait = model.optional(&trigger.cooldown, &context)?.map_or(0, nanos);
            model.state.instance_mut(id).trigger_waits[index] = wait;
            model.act(&trigger.actions, &context)
        });
    }
}
