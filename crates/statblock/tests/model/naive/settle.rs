//! Consequences: look at everything, change the first thing that is out of line, and start over.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::commands::Given;
use super::reactions::{Rank, Reaction};
use super::rules::{Effect, Modifier};
use super::scope::Context;
use super::sheet::{Sheet, any_under, is_under};
use super::state::{Held, Instance, Running, Serial, Sheets, State};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::values;

/// Rules that take longer are going round in circles.
pub const MOST_ROUNDS: usize = 60;

impl<'r> Model<'r> {
    /// Leaves the settled sheets in `before`.
    pub fn settle(&mut self, start: &Sheets) {
        self.before = self.sheets();
        let (mut ids, mut quiet) = (self.in_order_of_settling().into_iter().cycle(), 0);
        for _ in 0..MOST_ROUNDS {
            let Some(id) = ids.next().filter(|_| quiet < self.state.bodies.len()) else {
                return self.pending.touched.clear();
            };
            quiet += 1;
            let mut steps = 0;
            while self.switch_instance(id)
                || self.switch_cross_affect(id)
                || self.interrupt(id, &start[&id])
                || self.follow(id)
            {
                self.before.insert(id, Rc::new(self.sheet(id)));
                (quiet, steps) = (1, steps + 1);
                if steps > MOST_ROUNDS {
                    return self.run_away();
                }
            }
        }
        self.run_away();
    }

    /// Notes a change to an entity's instances, tags, grants or bases.
    pub fn touch(&mut self, id: Serial) {
        self.pending.touched.push(id);
    }

    /// The order decides which of the cross-affects that start in one transaction is the older.
    fn in_order_of_settling(&self) -> Vec<Serial> {
        let mut ids = self.state.ids();
        ids.sort_by_key(|id| self.pending.touched.iter().position(|it| it == id).unwrap_or(usize::MAX));
        ids
    }

    pub fn why_asleep(&self, instance: &Instance<'r>) -> Option<Name> {
        let (effect, sheet) = (instance.effect, &self.before[&instance.context.target]);
        if instance.hold.is_some() && !sheet.immunities(&effect.identity).is_empty() {
            Some("immune")
        } else if instance.hold.is_some()
            && (!sheet.has_all(&effect.requires) || sheet.has_any(&effect.blocked_by))
        {
            Some("requirements")
        } else if sheet.has_any(&effect.suspended_by)
            || !sheet.has_all(&effect.active_while)
            || instance.unmet
        {
            Some("suspended")
        } else {
            None
        }
    }

    /// Wakes the oldest instance that should be awake, or else puts one to sleep.
    fn switch_instance(&mut self, id: Serial) -> bool {
        let instances = self.state.body(id).instances.iter().enumerate();
        let wrong = instances
            .map(|(index, it)| (index, it.asleep, self.why_asleep(it)))
            .filter(|(_, is, should)| is != should);
        let first = wrong.min_by_key(|(.., should)| should.is_some());
        first
            .inspect(|&(index, _, should)| self.state.body_mut(id).instances[index].asleep = should)
            .is_some()
    }

    /// Takes the first cross-affect that should be held, or else releases one.
    fn switch_cross_affect(&mut self, id: Serial) -> bool {
        let body = self.state.body(id);
        let wrong = self.rules.cross_affects.iter().filter_map(|(&name, rule)| {
            let held =
                body.holds.iter().find(|hold| hold.what == Held::CrossAffect(name)).map(|hold| hold.id);
            let fits = |tag: &&Name| **tag == rule.when || rule.descendants && is_under(tag, rule.when);
            let silent =
                body.pools.iter().filter(|pool| !pool.vital.cross_affects).flat_map(|pool| &pool.tags);
            let (count, silent) =
                (self.before[&id].tags.iter().filter(fits).count(), silent.filter(fits).count());
            self.saw_if(count == silent && count > 0, "tag of a vital without cross-affects");
            (held.is_some() != (count > silent && !body.cross_affects_are_off)).then_some((held, name, rule))
        });
        let Some((held, name, rule)) = wrong.min_by_key(|(held, ..)| held.is_some()) else { return false };
        let reads_a_guess = held.is_none()
            && !rule.effects.is_empty()
            && self.pending.newborn != Some(id)
            && body.pools.iter().any(|pool| pool.is_new);
        self.has_read_a_guess |= reads_a_guess;
        self.saw(if held.is_some() { "cross-affect released" } else { "cross-affect taken" });
        match held {
            Some(hold) => self.release(id, hold),
            None => {
                self.pending.taker = Some(id);
                _ = self.take_hold(id, Held::CrossAffect(name), rule, &Given::default());
                self.pending.taker = None;
            }
        }
        true
    }

    /// Acts on the net change to each instance.
    pub fn conclude(&mut self) {
        let mut changed = BTreeSet::new();
        for id in self.state.ids() {
            self.set_pace(id);
            let body = self.state.body_mut(id);
            body.pools.iter_mut().for_each(|pool| pool.is_new = false);
            let has_changed = |it: &&Instance| it.unannounced || it.was_asleep != Some(it.asleep.is_some());
            changed.extend(body.instances.iter().filter(has_changed).map(|it| (it.effect.name, it.id)));
        }
        for (_, instance) in changed {
            self.conclude_instance(instance);
        }
    }

    fn conclude_instance(&mut self, id: Serial) {
        let old = self.state.instance(id).unwrap().clone();
        let (effect, is_awake) = (old.effect, old.asleep.is_none());
        let starts = old.unannounced && matches!(old.asleep, None | Some("suspended"));
        let resumes = old.was_asleep == Some(true) && is_awake && old.period.is_some();
        let instance = self.state.instance_mut(id);
        (instance.was_asleep, instance.unannounced) = (Some(!is_awake), old.unannounced && !starts);
        if resumes && effect.on_resume != "keep" {
            instance.next_pulse = instance.period;
        }
        self.saw_if(
            resumes,
            if effect.on_resume == "pulse" { "resumed with a pulse" } else { effect.on_resume },
        );
        if starts {
            self.announce(&old.context, self.state.body(old.context.target).kit, None);
            self.follow_with(Rank::Effect, &effect.on_apply, old.context.clone(), vec![old.context.target]);
        }
        let pulses_first = (starts || old.was_asleep.is_none()) && effect.pulse_on_apply;
        if (pulses_first || resumes && effect.on_resume == "pulse")
            && self.state.body(old.context.target).counts(&old)
        {
            self.saw_if(pulses_first, "pulse_on_apply");
            let birth = self.pending.births.iter().find(|birth| birth.0 == id);
            let lineage = birth.map_or(&self.lineage, |birth| &birth.1).clone();
            self.pending.reactions.push((Reaction::Pulse(id), lineage));
        }
    }

    /// Ends what a gained tag, a block or a lost grant ends. Says if there was any.
    fn interrupt(&mut self, id: Serial, start: &Sheet) -> bool {
        let (body, sheet) = (self.state.body(id), self.before[&id].clone());
        let is_news = |tag: &Name| !start.tags.contains(tag) && !self.pending.answered.contains(&(id, tag));
        let gained: Vec<_> = sheet.tags.iter().copied().filter(is_news).collect();
        let removed =
            body.instances.iter().filter(|it| it.hold.is_none() && any_under(&gained, &it.effect.removed_by));
        let removed: Vec<_> = removed.map(|it| it.id).collect();
        let reasons = body.running.iter().filter_map(|Running { ability, .. }| match () {
            () if any_under(&gained, &ability.cancelled_by) => Some((ability.name, "cancelled_by")),
            () if body.dead => Some((ability.name, "cancelled by death")),
            () if any_under(&ability.tags, &sheet.blocks) => Some((ability.name, "cancelled by a block")),
            () if !sheet.abilities.contains(&ability.name) => {
                Some((ability.name, "cancelled with its grant"))
            }
            () => None,
        });
        let cancelled: BTreeSet<_> = reasons.collect();

        self.pending.answered.extend(gained.iter().map(|&tag| (id, tag)));
        for &instance in &removed {
            self.saw("removed_by");
            self.end_instance(instance, "removed");
        }
        for &(ability, reason) in &cancelled {
            self.saw(reason);
            self.cancel(id, ability);
        }
        if !cancelled.is_empty() {
            self.before = self.sheets();
        }
        removed.len() + cancelled.len() > 0
    }

    /// Brings `active_if`, live magnitudes and live modifiers up to date. Says if any changed.
    fn follow(&mut self, id: Serial) -> bool {
        let mut has_moved = false;
        for index in 0..self.state.body(id).instances.len() {
            let old = &self.state.body(id).instances[index];
            let effect = old.effect;
            let is_live = |modifier: &Modifier| modifier.live.unwrap_or(effect.live);
            if old.follows.is_none() && effect.active_if.is_none() && !effect.modifiers.iter().any(is_live) {
                continue;
            }
            let mut context = Context { live: true, ..old.context.clone() };
            let unmet = self.holds_true(&effect.active_if, &context) != Ok(true);
            let mut is_failing = false;
            let mut or_last =
                |result: Outcome<f64>, last| result.inspect_err(|_| is_failing = true).unwrap_or(last);
            if let Some((formula, resistance)) = effect.magnitude.as_ref().zip(old.follows) {
                let source = context.captured.as_ref().unwrap();
                let modified =
                    self.evaluate(formula, &context).map(|it| self.modified_magnitude(source, effect, it));
                let magnitude = modified.map(|it| effect.resisted(it, resistance));
                context.magnitude = or_last(magnitude, context.magnitude);
            }
            let amounts = effect.modifiers.iter().zip(&old.amounts).map(|(modifier, &last)| {
                if is_live(modifier) && last.is_finite() {
                    or_last(self.evaluate(&modifier.amount, &context), last)
                } else {
                    last
                }
            });
            let amounts: Vec<_> = amounts.collect();
            self.saw_if(unmet != old.unmet, "active_if");
            self.saw_if(context.magnitude != old.context.magnitude, "live magnitude");
            self.saw_if(amounts != old.amounts, "live modifier");
            has_moved |=
                (unmet, context.magnitude, &amounts) != (old.unmet, old.context.magnitude, &old.amounts);
            if is_failing && !old.is_failing {
                self.saw("live formula kept its value");
                self.raise("formula_failed", id, values![]);
            }
            let new = &mut self.state.body_mut(id).instances[index];
            (new.unmet, new.context.magnitude, new.amounts, new.is_failing) =
                (unmet, context.magnitude, amounts, is_failing);
        }
        has_moved
    }
}

impl State<'_> {
    /// Whether effects on one entity switch each other in a circle, which can settle in more than one way.
    pub fn has_circle_of_switches(&self) -> bool {
        let switches = |from: &Effect, to: &Effect| {
            let tags = Vec::from_iter(from.status.iter().chain(&from.grants).copied());
            let tests = [&to.suspended_by, &to.active_while, &to.requires, &to.blocked_by];
            let sheet = Sheet { tags, ..Sheet::default() };
            tests.iter().any(|test| sheet.has_any(test)) || !sheet.immunities(&to.identity).is_empty()
        };
        self.bodies.iter().any(|body| {
            // Only a circle leaves effects that are all switched by one of the rest.
            let mut left = Vec::from_iter(body.instances.iter().map(|it| it.effect));
            while let Some(free) = left.iter().position(|to| !left.iter().any(|from| switches(from, to))) {
                left.remove(free);
            }
            !left.is_empty()
        })
    }
}
