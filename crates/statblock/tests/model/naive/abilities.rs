//! Using abilities, their cooldowns, and their scores.

use std::rc::Rc;

use super::commands::Given;
use super::formula::{at_most, greater};
use super::hooks::{Blocked, Passage};
use super::pools::Change;
use super::reactions::{Occasion, Rank, Reaction};
use super::rules::{Ability, Action, Gauge, Whom};
use super::scope::{Context, Happening, NOBODY, filled};
use super::sheet::{Sheet, any_under};
use super::state::{Cooldown, Gifts, Held, Nanos, Running, Serial, nanos, seconds, seconds_of, span_of};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::values;

/// Whether any of the actions does something to the target.
fn aims(actions: &[Action]) -> bool {
    actions.iter().any(|it| it.to == Whom::Party("target") && (it.verb != "then" || aims(&it.then)))
}

impl<'r> Model<'r> {
    /// The checks, in order. Gives the context for the first target, and the costs.
    pub fn check(
        &self,
        user: Serial,
        ability: &'r Ability,
        targets: &[Serial],
    ) -> Outcome<(Context<'r>, Vec<(Name, f64)>)> {
        let (body, sheet) = (self.state.body(user), &self.before[&user]);
        let grant = self.pending.start.as_ref().map_or(body, |start| start.body(user)).grant(ability.name);
        let context = Context {
            source: Some(user),
            target: targets[0],
            stacks: 1,
            params: Rc::new(filled(&ability.params, &grant.unwrap_or_default())),
            targets: targets.len(),
            ability: Some(ability),
            source_kind: "ability",
            ..Context::default()
        };
        let refuse = |is_refused: bool, refusal| if is_refused { Err(refusal) } else { Ok(()) };
        refuse(!sheet.abilities.contains(&ability.name), "not_granted")?;
        refuse(body.dead, "dead")?;
        refuse(!sheet.has_all(&ability.requires) || sheet.has_any(&ability.blocked_by), "requirements")?;
        refuse(any_under(&ability.tags, &sheet.blocks), "requirements")?;
        for &target in targets {
            refuse(!self.before[&target].has_all(&ability.target_requires), "requirements")?;
            refuse(
                !self.holds_true(&ability.condition, &Context { target, ..context.clone() })?,
                "requirements",
            )?;
        }
        let is_in_the_way =
            |it: &Running| it.ability.name == ability.name || any_under(&ability.tags, &it.ability.blocks);
        refuse(body.running.iter().any(is_in_the_way), "busy")?;
        for gate in &ability.gates {
            let level = self.level(gate, sheet, false);
            refuse(
                level.is_some_and(|level| !at_most(gate.min, level) || !at_most(level, gate.max)),
                "gated",
            )?;
        }
        refuse(self.charges(user, ability) == 0, "cooldown")?;
        let mut costs = Vec::new();
        for (vital, cost) in &ability.costs {
            let cost =
                self.modified_cost(sheet, vital, &ability.tags, greater(self.evaluate(cost, &context)?, 0.0));
            refuse(
                !sheet.pool(vital).is_some_and(|(value, _)| self.pending.is_batch || at_most(cost, value)),
                "unpaid",
            )?;
            costs.push((*vital, cost));
        }
        Ok((context, costs))
    }

    pub fn charges(&self, user: Serial, ability: &Ability) -> u32 {
        let cooldown = self.state.body(user).cooldowns.get(ability.cooldown_group);
        ability.charges.saturating_sub(cooldown.map_or(0, |cooldown| cooldown.charges_away))
    }

    fn level(&self, gauge: &Gauge, sheet: &Sheet, is_fraction: bool) -> Option<f64> {
        let by_role = |role| if role == "health" { self.rules.health } else { self.rules.stamina };
        let (value, max) = match gauge.role {
            Some(role) => sheet.pool(by_role(role)).unwrap_or((100.0, 100.0)),
            None => sheet.pool(gauge.vital?)?,
        };
        Some(match gauge.fraction.unwrap_or(is_fraction) {
            true if max == 0.0 => 0.0,
            true => value / max,
            false => value,
        })
    }

    pub fn score(&self, context: &Context<'r>) -> f64 {
        let (ability, sheet) = (context.ability.unwrap(), self.read(context, "source"));
        let factors = ability.scorers.iter().map(|scorer| {
            match (self.level(scorer, &sheet, true), &scorer.range[..]) {
                (Some(level), &[zero, from, to, end]) if !at_most(from, level) || !at_most(level, to) => {
                    self.saw("scorer");
                    let ramp = if level < from {
                        (level - zero) / (from - zero)
                    } else {
                        (end - level) / (end - to)
                    };
                    if ramp > 0.0 { libm::pow(ramp, scorer.exponent) } else { 0.0 }
                }
                _ => 1.0,
            }
        });
        self.evaluate(&ability.weight, context).unwrap() * factors.product::<f64>()
    }

    /// Gives what a projectile would carry.
    pub fn activate(
        &mut self,
        user: Serial,
        ability: &'r Ability,
        aimed_at: &[Serial],
        scene: f64,
    ) -> Outcome<Context<'r>> {
        let targets = if aimed_at.is_empty() { &[user] } else { aimed_at };
        let (context, costs) = self.check(user, ability, targets)?;
        let mut context = Context { scene, ..context };
        self.saw_if(targets.len() > 1, "several targets");
        for (vital, cost) in costs {
            self.queue_change(user, vital, Change::Spend(cost), Some(user)).map_err(|_| "unpaid")?;
        }
        let written = self.optional(&ability.cooldown, &context)?;
        let modified = written
            .map(|it| self.modified(&self.before[&user], "cooldown", &ability.tags, seconds(nanos(it))));
        if let Some(length) = modified.map(nanos).filter(|&length| length > 0) {
            let fresh = Cooldown {
                id: self.state.next_serial(),
                clock: ability.clock,
                charges_away: 0,
                left: length,
                length,
            };
            let cooldown = self.state.body_mut(user).cooldowns.entry(ability.cooldown_group).or_insert(fresh);
            (cooldown.charges_away, cooldown.length) = (cooldown.charges_away + 1, length);
        }
        for rival in self.rules.abilities.values().filter(|it| any_under(&it.tags, &ability.cancels)) {
            let was_running = self.cancel(user, rival.name);
            self.saw_if(was_running, "cancels");
        }
        self.raise("activated", user, values![ability.name, Some(targets[0])]);
        let event = Rc::new(Happening {
            serial: self.state.next_serial(),
            tags: ability.tags.clone(),
            ..Happening::default()
        });
        self.occur(Occasion { on: "activated", holder: user, other: Some(targets[0]), event });
        let meets_hooks =
            aims(&ability.actions) || aims(&ability.on_end) || !ability.target_effects.is_empty();
        let mut reached = Vec::new();
        for &target in targets {
            if !(meets_hooks && self.is_warded(target, &context)?) {
                reached.push(target);
            }
        }
        // The actions that are aimed elsewhere run even if every target has blocked the ability.
        let targets = if reached.is_empty() { &[NOBODY] } else { &reached[..] };
        context.target = targets[0];
        if ability.active.is_some() {
            self.start(ability, &context, targets)?;
        } else if let Some(cue) = ability.cue {
            self.raise("cue_played", user, values![cue, Some(user), 0.0]);
        }
        self.act_on(&ability.actions, &context, targets)?;
        let captured = Some(self.before[&user].clone());
        Ok(Context { captured, is_hearsay: true, ..context })
    }

    /// Says whether a hook of the target blocks the ability.
    pub fn is_warded(&mut self, target: Serial, context: &Context<'r>) -> Outcome<bool> {
        let ability = context.ability.unwrap();
        let event =
            Rc::new(Happening { tags: ability.tags.clone(), scene: context.scene, ..Happening::default() });
        let holder = Some(target).filter(|_| context.source != Some(target));
        let passed =
            self.pass(&Passage { on: "ability", holder, other: context.source, event }, &mut [0.0])?;
        if let Err(Blocked) = passed {
            self.raise("ability_blocked", target, values![ability.name, context.source]);
            self.raise("cue_played", target, values!["Cue.Status.Blocked", context.source, 0.0]);
        }
        Ok(passed.is_err())
    }

    fn start(&mut self, ability: &'r Ability, context: &Context<'r>, targets: &[Serial]) -> Outcome {
        let (id, user) = (self.state.next_serial(), context.source.unwrap());
        let written = seconds_of(self.span(&ability.active, context)?.map(nanos));
        let left = span_of(self.modified(&self.before[&user], "active", &ability.tags, written));
        let running = Running { id, ability, left, context: context.clone(), targets: targets.to_vec() };
        self.state.body_mut(user).running.push(running);
        self.touch_user(user, ability);
        if left == Some(0) {
            self.follow_up(Reaction::Finish(user, ability.name));
        }
        let on_targets = targets
            .iter()
            .filter(|&&target| target != NOBODY)
            .map(|&target| (target, &ability.target_effects));
        for (target, effects) in
            [(user, &ability.effects)].into_iter().chain(on_targets).filter(|it| !it.1.is_empty())
        {
            self.saw("effects of a running ability");
            let hold = self.add_hold(target, Held::Ability(ability.name, id), Some(user), Gifts::default());
            for effect in effects {
                self.hold_listed(hold, effect, &Given::default(), &Context { target, ..context.clone() })?;
            }
        }
        Ok(())
    }

    /// Takes it off the list of those that run, and leaves its holds.
    pub fn stop(&mut self, user: Serial, name: Name, is_cancelled: bool) -> Option<Running<'r>> {
        let all = &mut self.state.body_mut(user).running;
        let running = all.remove(all.iter().position(|running| running.ability.name == name)?);
        self.touch_user(user, running.ability);
        self.raise("ability_ended", user, values![name, is_cancelled]);
        Some(running)
    }

    fn touch_user(&mut self, user: Serial, ability: &Ability) {
        if !ability.grants.is_empty() || ability.cue.is_some() {
            self.touch(user);
        }
    }

    fn release_holds_of(&mut self, running: &Running) {
        for &holder in running.context.source.iter().chain(&running.targets) {
            while self.state.find(holder).is_some()
                && self.release_newest(holder, |what| what == Held::Ability(running.ability.name, running.id))
            {
            }
        }
    }

    /// Says whether it was running.
    pub fn cancel(&mut self, user: Serial, name: Name) -> bool {
        let Some(running) = self.stop(user, name, true) else { return false };
        self.release_holds_of(&running);
        self.saw_if(!running.ability.on_cancel.is_empty(), "on_cancel");
        self.follow_with(Rank::Cancel, &running.ability.on_cancel, running.context, running.targets);
        true
    }

    /// Its time is up. If its last actions fail, it ends without them.
    pub fn finish(&mut self, user: Serial, name: Name) {
        let end = |model: &mut Self, actions: &'r [Action]| {
            let Some(running) = model.stop(user, name, false) else { return Ok(()) };
            model.release_holds_of(&running);
            model.saw_if(!actions.is_empty(), "on_end");
            model.act_on(actions, &running.context, &running.targets)
        };
        let actions = &self.rules.abilities[name].on_end;
        if !self.attempt(user, |model| end(model, actions)) {
            self.attempt(user, |model| end(model, &[]));
        }
    }

    pub fn move_cooldown(&mut self, user: Serial, ability: Name, seconds: f64) {
        let group = self.rules.abilities[ability].cooldown_group;
        if let Some(cooldown) = self.state.body_mut(user).cooldowns.get_mut(group) {
            cooldown.left += (seconds * 1e9).round() as Nanos;
            self.saw("cooldown moved");
            self.return_charges(user, group);
        }
    }

    pub fn return_charges(&mut self, user: Serial, group: Name) {
        let cooldowns = &mut self.state.body_mut(user).cooldowns;
        let cooldown = cooldowns.get_mut(group).unwrap();
        while cooldown.left <= 0 && cooldown.charges_away > 0 {
            cooldown.charges_away -= 1;
            cooldown.left += cooldown.length;
        }
        if cooldown.charges_away == 0 {
            cooldowns.remove(group);
        } else {
            self.saw("charges in turn");
        }
    }
}
