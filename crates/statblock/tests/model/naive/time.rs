//! Time, without a queue: every timer counts down, and all are searched for the next that is due.

use super::Model;

use super::sheet::any_under;
use super::state::{Body, Instance, Nanos, SECOND, Serial, nanos, seconds};
use super::tree::Name;

/// More in one advance is a band that keeps turning its pool round.
const MOST_STOPS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    World,
    Own(Serial),
    Named(Serial, Name),
}

/// In the order in which they run at one instant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Pool(Serial, Name),
    Pulse(Serial),
    Expiry(Serial),
    Charge(Serial, Serial, Name),
    End(Serial, Serial, Name),
}

impl Clock {
    fn of(owner: Serial, name: Option<Name>) -> Self {
        match name {
            None => Self::Own(owner),
            Some("world") => Self::World,
            Some(name) => Self::Named(owner, name),
        }
    }
}

impl Instance<'_> {
    fn clock(&self) -> Clock {
        let source = self.context.source.filter(|_| self.effect.on_sources_clock);
        Clock::of(source.unwrap_or(self.context.target), self.effect.clock)
    }
}

/// The first moment after `from` and up to `to` at which something holds that then goes on holding.
fn first_moment(mut from: Nanos, mut to: Nanos, holds: impl Fn(Nanos) -> bool) -> Nanos {
    if holds(to) {
        while to - from > 1 {
            let middle = from + (to - from) / 2;
            if holds(middle) { to = middle } else { from = middle }
        }
    }
    to
}

impl<'r> Model<'r> {
    pub fn advance(&mut self, span: Nanos) {
        let end = self.state.now + span;
        self.run_due(None);
        let mut stops = 0;
        while self.state.now < end && !self.is_running_away() {
            stops += 1;
            if stops > MOST_STOPS {
                self.run_away();
            }
            let (now, next) = (self.state.now, self.next_stop(end));
            self.count_down(Clock::World, next - now);
            for id in self.state.ids() {
                let body = self.state.body(id);
                self.count_down(Clock::Own(id), body.own_time(next) - body.own_time(now));
            }
            self.state.now = next;
            self.run_due(None);
        }
    }

    pub fn tick(&mut self, id: Serial, clock: Name) {
        self.count_down(Clock::Named(id, clock), SECOND);
        self.run_due(Some(Clock::Named(id, clock)));
    }

    pub fn set_pace(&mut self, id: Serial) {
        let factor =
            self.rules.time_scale.map_or(1.0, |attribute| self.before[&id].answer("value", attribute));
        let (now, body) = (self.state.now, self.state.body_mut(id));
        let pace = nanos(seconds(nanos(body.host_scale)) * factor).min(1000 * SECOND);
        if pace != body.pace {
            (body.own_then, body.then, body.pace) = (body.own_time(now), now, pace);
            self.saw_if(factor != 1.0, "time scale by attribute");
        }
    }

    fn timers(&self) -> Vec<(Clock, Nanos, Due)> {
        let mut timers = Vec::new();
        for Body { id, instances, cooldowns, running, .. } in &self.state.bodies {
            for it in instances {
                let pulse = it.next_pulse.filter(|&pulse| it.left.is_none_or(|left| pulse <= left));
                timers.extend(pulse.map(|left| (it.clock(), left, Due::Pulse(it.id))));
                timers.extend(it.left.map(|left| (it.clock(), left, Due::Expiry(it.id))));
            }
            for (group, it) in cooldowns {
                timers.push((Clock::of(*id, it.clock), it.left, Due::Charge(it.id, *id, group)));
            }
            for it in running {
                timers.extend(
                    it.left.map(|left| (Clock::Own(*id), left, Due::End(it.id, *id, it.ability.name))),
                );
            }
        }
        timers
    }

    fn next_stop(&self, mut stop: Nanos) -> Nanos {
        let now = self.state.now;
        let mut timers = self.timers();
        timers.sort_by_key(|timer| timer.1);
        for (clock, left, _) in timers {
            match clock {
                Clock::World => stop = stop.min(now + left),
                Clock::Own(id) => {
                    let body = self.state.body(id);
                    let due = body.own_time(now) + left;
                    stop = first_moment(now, stop, |time| body.own_time(time) >= due);
                }
                Clock::Named(..) => {}
            }
        }
        for body in &self.state.bodies {
            for pool in &body.pools {
                stop = first_moment(now, stop, |time| pool.has_news(body.own_time(time)));
            }
        }
        stop
    }

    fn count_down(&mut self, clock: Clock, span: Nanos) {
        for body in &mut self.state.bodies {
            let runs = |name| Clock::of(body.id, name) == clock;
            for instance in &mut body.instances {
                if instance.clock() == clock {
                    instance.left.iter_mut().chain(&mut instance.next_pulse).for_each(|left| *left -= span);
                }
                let triggers =
                    instance.effect.triggers.iter().map(|it| &it.response).zip(&mut instance.trigger_waits);
                let hooks = instance.effect.hooks.iter().map(|it| &it.response).zip(&mut instance.hook_waits);
                triggers
                    .chain(hooks)
                    .filter(|(response, _)| runs(response.clock))
                    .for_each(|(_, wait)| *wait -= span);
            }
            body.cooldowns.values_mut().filter(|it| runs(it.clock)).for_each(|it| it.left -= span);
            if runs(None) {
                body.running.iter_mut().flat_map(|it| &mut it.left).for_each(|left| *left -= span);
                body.diminished.retain(|name, it| {
                    let tags = &self.rules.diminishing[name].tags;
                    let goes_on = body
                        .instances
                        .iter()
                        .any(|it| it.hold.is_none() && any_under(&it.effect.identity, tags));
                    it.resets_in -= if goes_on { 0 } else { span };
                    goes_on || it.resets_in > 0
                });
            }
        }
    }

    /// Runs what is due on a named clock, or else on all the others.
    fn run_due(&mut self, named: Option<Clock>) {
        // An instance finishes the tick that it began, even if it gets another source and so another clock.
        let ticked =
            Vec::from_iter(self.timers().into_iter().filter(|timer| Some(timer.0) == named).map(|it| it.2));
        let was_ticked = |due| match due {
            Due::Pulse(id) | Due::Expiry(id) => {
                ticked.contains(&Due::Pulse(id)) || ticked.contains(&Due::Expiry(id))
            }
            _ => false,
        };
        while !self.is_running_away() {
            let is_wanted = |clock| named.map_or(!matches!(clock, Clock::Named(..)), |named| clock == named);
            let timers = self
                .timers()
                .into_iter()
                .filter(|&(clock, left, due)| left <= 0 && (is_wanted(clock) || was_ticked(due)));
            let mut due: Vec<_> = timers
                .map(|(_, left, due)| {
                    (if named.is_some() && due < Due::Charge(0, 0, "") { left } else { 0 }, due)
                })
                .collect();
            for body in self.state.bodies.iter().filter(|_| named.is_none()) {
                let pools = body.pools.iter().filter(|pool| pool.has_news(body.own_time(self.state.now)));
                due.extend(pools.map(|pool| (0, Due::Pool(body.id, pool.vital.name))));
            }
            let Some((_, first)) = due.into_iter().min() else { return };
            self.saw_if(named.is_some(), "due on a named clock");
            self.before = self.sheets();
            self.fire(first);
        }
    }

    fn fire(&mut self, due: Due) {
        match due {
            Due::Pool(id, vital) => self.force(|model| model.look_at_pool(id, vital)),
            Due::Pulse(id) => {
                let instance = self.state.instance_mut(id);
                instance.next_pulse =
                    instance.next_pulse.zip(instance.period).map(|(left, period)| left + period);
                self.pulse(id);
            }
            Due::Expiry(id) => self.expire(id),
            Due::Charge(_, user, group) => self.return_charges(user, group),
            Due::End(_, user, ability) => self.finish(user, ability),
        }
    }

    fn expire(&mut self, id: Serial) {
        let Instance { effect, context, left, duration, .. } = self.state.instance(id).unwrap().clone();
        if effect.stacking.expires_one && context.stacks > 1 {
            self.saw("one stack expired");
            return self.force(|model| {
                model.state.instance_mut(id).left =
                    left.zip(duration).map(|(left, duration)| left + duration);
                let recounted = model.recount(id, i64::from(context.stacks) - 1, "expired");
                recounted.unwrap_or_else(|failure| model.report_failure(failure, context.target));
            });
        }
        self.saw_if(!effect.on_expire.is_empty(), "on_expire");
        let has_ended = self.attempt(context.target, |model| {
            model.end_instance(id, "expired");
            model.act(&effect.on_expire, &context)
        });
        if !has_ended {
            self.force(|model| model.end_instance(id, "expired"));
        }
    }
}
