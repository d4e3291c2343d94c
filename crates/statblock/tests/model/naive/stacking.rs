//! What a second application does.

use super::rules::Effect;
use super::scope::Context;
use super::state::{Instance, Nanos, Serial, nanos, seconds};
use super::{Model, Outcome};

impl<'r> Model<'r> {
    /// The instances that an application stacks with, oldest first.
    fn peers(&self, context: &Context<'r>) -> Vec<&Instance<'r>> {
        let instances = self.state.body(context.target).instances.iter();
        instances
            .filter(|it| it.hold.is_none() && it.stacks_with(context.effect.unwrap(), context.source))
            .collect()
    }

    /// Sets `stacks` to the count after this application, and says whether that overflows.
    pub fn count_stacks(&self, context: &mut Context<'r>) -> Outcome<bool> {
        let effect = context.effect.unwrap();
        let wanted = match (effect.stacking.mode, self.peers(context).first()) {
            ("ignore", Some(_)) => {
                self.saw("ignore");
                return Err("denied");
            }
            ("count", Some(old)) => old.context.stacks + context.stacks,
            ("extend", Some(old)) => old.context.stacks,
            _ => context.stacks,
        };
        context.stacks = effect.within_limit(wanted);
        let overflows = wanted > context.stacks;
        self.saw_if(overflows && effect.stacking.deny, "deny");
        if overflows && effect.stacking.deny { Err("denied") } else { Ok(overflows) }
    }

    /// Gives the instance that the application lands on, and sets the resulting stacks.
    pub fn stack(&mut self, mut new: Instance<'r>, stacks: &mut u32) -> Outcome<Serial> {
        self.touch(new.context.target);
        let (rule, mode) = (&new.effect.stacking, new.effect.stacking.mode);
        let old = self.peers(&new.context).into_iter().find(|old| match mode {
            "independent" | "strongest" => false,
            "merge" => old.left.is_some() && new.left.is_some(),
            _ => true,
        });
        let old = old.cloned();
        if mode != "extend" || old.is_none() {
            self.resolve(&mut new)?;
        }
        let Some(old) = old else { return Ok(self.add_instance(new)) };
        self.saw(mode);
        self.saw_if(rule.per_source, "per source");
        let (left, applied) = (new.left, new.applied);
        let mut kept = match mode {
            "replace" => {
                self.end_instance(old.id, "replaced");
                return Ok(self.add_instance(new));
            }
            "merge" if old.is_stronger_than(&new) => Instance { left: left.max(old.left), ..old.clone() },
            "merge" => Instance { left: left.max(old.left), ..new },
            "refresh" => {
                let carried =
                    |left| old.left.unwrap_or(Nanos::MAX).clamp(0, nanos(seconds(left) * rule.carry_over));
                self.saw_if(rule.carry_over > 0.0, "carry_over");
                Instance { left: left.map(|left| left + carried(left)), ..new }
            }
            "extend" => {
                let most = self.span(&rule.max_duration, &new.context)?.map(nanos);
                let sum = old.left.zip(left).map(|(old, more)| old.max(0) + more);
                self.saw_if(most.is_some() && sum > most, "max_duration");
                let capped = most.map_or(sum, |most| Some(sum.unwrap_or(most).min(most)));
                Instance {
                    left: old.left.and_then(|old| capped.map(|capped| capped.max(old))),
                    ..old.clone()
                }
            }
            _ if rule.restart => new,
            _ => Instance { left: old.left, ..new },
        };
        (kept.id, kept.context.instance, kept.began, kept.applied) =
            (old.id, Some(old.id), old.began, applied);
        (kept.asleep, kept.was_asleep, kept.unmet, kept.trigger_waits) =
            (old.asleep, old.was_asleep, old.unmet, old.trigger_waits);
        kept.hook_waits = old.hook_waits;
        kept.next_pulse = if rule.restart_period { kept.period } else { old.next_pulse };
        self.saw_if(rule.restart_period && kept.period.is_some(), "restart_period");
        *stacks = kept.context.stacks;
        *self.state.instance_mut(old.id) = kept;
        Ok(old.id)
    }

    fn add_instance(&mut self, new: Instance<'r>) -> Serial {
        let (id, rule, context) = (new.id, &new.effect.stacking, new.context.clone());
        self.pending.births.push((id, self.lineage.clone()));
        self.state.body_mut(context.target).instances.push(new);
        let peers = self.peers(&context);
        let is_over = |default| peers.len() > rule.limit.unwrap_or(default) as usize;
        let leaver = match rule.mode {
            "independent" if is_over(u32::MAX) => peers[0],
            "strongest" if is_over(32) => {
                let weakest = peers.iter().filter(|it| !peers.iter().any(|rival| it.is_stronger_than(rival)));
                weakest.min_by_key(|it| it.left.unwrap_or(Nanos::MAX)).unwrap()
            }
            _ => return id,
        };
        self.saw(rule.mode);
        self.end_instance(leaver.id, "replaced");
        id
    }
}

impl Effect {
    pub fn within_limit(&self, stacks: u32) -> u32 {
        stacks.min(self.stacking.limit.filter(|_| self.stacking.mode == "count").unwrap_or(u32::MAX))
    }
}
