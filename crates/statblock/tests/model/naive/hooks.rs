//! Hooks, which change a hit, a heal, an effect or an ability on its way.

use std::cmp::Reverse;
use std::rc::Rc;

use super::formula::{Formula, greater};
use super::reactions::Responder;
use super::rules::Hook;
use super::scope::{Context, Happening, finite};
use super::sheet::{Sheet, all_under};
use super::state::{Body, Instance, Serial, nanos};
use super::tree::{Name, name};
use super::{Model, Outcome};

/// A thing on its way past one entity's hooks.
pub struct Passage {
    pub on: Name,
    pub holder: Option<Serial>,
    pub other: Option<Serial>,
    pub event: Rc<Happening>,
}

/// A hook has ended the walk.
pub struct Blocked;

impl<'r> Model<'r> {
    /// An entity in the middle of a transaction: what has been applied is in force, unless the tags from before
    /// the transaction say otherwise.
    pub fn body_so_far(&self, id: Serial) -> Body<'r> {
        let mut body = self.state.body(id).clone();
        body.instances.iter_mut().for_each(|it| it.asleep = self.why_asleep(it));
        body
    }

    /// Instances and pools as earlier actions left them, and the rest from before the transaction.
    pub fn sheet_so_far(&self, id: Serial) -> Sheet {
        let Sheet { instances, terms, .. } = Sheet::of(self.rules, &self.body_so_far(id), self.state.now);
        Sheet { instances, terms, pools: self.pools_so_far(id), ..Sheet::clone(&self.before[&id]) }
    }

    /// The instances whose hooks run, each with the stacks that its hooks see.
    fn hook_holders(&self, id: Serial) -> Vec<(Serial, u32)> {
        let body = self.body_so_far(id);
        let is_pooled = |it: &Instance| it.hold.is_some() && it.effect.stacking.mode == "count";
        let mut found = Vec::new();
        for instance in body.counting().filter(|it| !it.effect.hooks.is_empty()) {
            let joins = |it: &&Instance| {
                is_pooled(instance) && is_pooled(it) && it.effect.name == instance.effect.name
            };
            let pool: Vec<_> = body.counting().filter(|it| it.id == instance.id || joins(it)).collect();
            self.saw_if(pool.len() > 1, "hook of several holds");
            if pool[0].id == instance.id {
                found.push((instance.id, pool.iter().map(|it| it.context.stacks).sum()));
            }
        }
        found
    }

    /// Takes the amounts of a thing's parts through the hooks of one stage.
    pub fn pass(&mut self, passage: &Passage, amounts: &mut [f64]) -> Outcome<Result<(), Blocked>> {
        let Some(holder) = passage.holder.filter(|&id| self.state.find(id).is_some()) else {
            return Ok(Ok(()));
        };
        let mut due = Vec::new();
        for (id, _) in self.hook_holders(holder) {
            for (index, hook) in self.state.instance(id).unwrap().effect.hooks.iter().enumerate() {
                if hook.response.on == passage.on && all_under(&passage.event.tags, &hook.response.tags) {
                    due.push((Reverse(hook.priority), id, index));
                }
            }
        }
        due.sort_unstable();
        for (_, id, index) in due {
            let amount = amounts.iter().sum();
            let Some(context) = self.context_of_hook(passage, id, index, amount) else { continue };
            let hook = &context.effect.unwrap().hooks[index];
            let saved = (self.state.clone(), self.pending.clone(), self.events.len(), self.dice.get());
            let was_in_hook = std::mem::replace(&mut self.pending.is_in_hook, true);
            let outcome = self.nested(|model| model.run_hook(hook, index, context));
            self.pending.is_in_hook = was_in_hook;
            match outcome {
                Ok(None) => {}
                Ok(Some(_)) if hook.blocks => {
                    self.saw(name(&format!("block on {}", passage.on)));
                    return Ok(Err(Blocked));
                }
                Ok(Some(changed)) => share(amounts, changed),
                Err("calculation_failed") => {
                    (self.state, self.pending) = (saved.0, saved.1);
                    self.events.truncate(saved.2);
                    self.dice.set(saved.3);
                    self.saw("hook that failed");
                    self.report_failure("calculation_failed", holder);
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(Ok(()))
    }

    /// `None` if the hook cannot run now.
    fn context_of_hook(
        &self,
        passage: &Passage,
        id: Serial,
        index: usize,
        amount: f64,
    ) -> Option<Context<'r>> {
        let (_, stacks) = self.hook_holders(passage.holder?).into_iter().find(|it| it.0 == id)?;
        let instance = self.state.instance(id)?;
        if instance.hook_waits[index] > 0 {
            self.saw("hook on cooldown");
            return None;
        }
        if self.lineage.contains(&Responder::Hook(id, index)) {
            self.saw("hook met its own doing");
            return None;
        }
        let context = instance.context_of_response(passage.other, &passage.event);
        Some(Context { amount, stacks, ..context })
    }

    /// Gives the amount that goes on, or `None` if the hook's `if` or `chance` said no.
    fn run_hook(&mut self, hook: &'r Hook, index: usize, mut context: Context<'r>) -> Outcome<Option<f64>> {
        let id = context.instance.unwrap();
        if !self.responds(&hook.response, &mut context)? {
            return Ok(None);
        }
        self.saw(name(&format!("hook on {}", hook.response.on)));
        let changed = self.changed_amount(hook, &context)?;
        let wait = self.optional(&hook.response.cooldown, &context)?.map_or(0, nanos);
        self.state.instance_mut(id).hook_waits[index] = wait;
        self.lineage.push(Responder::Hook(id, index));
        let outcome = self.act(&hook.response.actions, &context);
        self.lineage.pop();
        outcome.map(|()| Some(changed))
    }

    fn changed_amount(&self, hook: &Hook, context: &Context<'r>) -> Outcome<f64> {
        let (change, number) = match &hook.change {
            None => return Ok(context.amount),
            Some(("set", Formula::Number(f64::INFINITY))) => return Ok(f64::INFINITY),
            Some((change, formula)) => (*change, self.evaluate(formula, context)?),
        };
        let changed = match change {
            "set" => number,
            _ if context.amount.is_infinite() => return Ok(context.amount),
            "add" => context.amount + number,
            _ => context.amount * number,
        };
        finite(greater(changed, 0.0))
    }
}

/// Gives the parts a new sum: in proportion, or equally if they have none.
fn share(amounts: &mut [f64], changed: f64) {
    let sum: f64 = amounts.iter().sum();
    let count = amounts.len();
    for amount in amounts.iter_mut().filter(|_| changed != sum) {
        *amount = if count == 1 || sum == 0.0 { changed / count as f64 } else { *amount * (changed / sum) };
    }
}
