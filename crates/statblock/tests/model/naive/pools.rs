//! Vitals: their movement, their changes, and what reaching a bound means.

use std::rc::Rc;

use super::death::Emptied;
use super::formula::{at_most, greater, lesser};
use super::funnel::Blow;
use super::reactions::{Rank, Responder};
use super::rules::Vital;
use super::scope::{Context, Happening};

use super::sheet::Sheet;
use super::state::{Body, Nanos, Pool, Serial, nanos, seconds};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::values;

#[derive(Clone)]
pub enum Change<'r> {
    Add(f64),
    /// All of it, or the transaction is refused.
    Spend(f64),
    Set(f64),
    Multiply(f64),
    Kill,
    Revive(f64),
    Hit(Box<Blow<'r>>),
}

impl Change<'_> {
    /// The value that a change other than a hit leaves in a pool.
    fn applied_to(&self, old: f64, max: f64) -> f64 {
        let wanted = match *self {
            Self::Add(amount) => old + amount,
            Self::Spend(amount) => old - amount,
            Self::Set(value) => value,
            Self::Multiply(factor) => old * factor,
            Self::Kill => 0.0,
            Self::Revive(fraction) => max * fraction,
            Self::Hit(_) => panic!("a hit can reach several pools"),
        };
        bounded(wanted, max)
    }
}

#[derive(Clone)]
pub struct PoolChange<'r> {
    target: Serial,
    vital: Name,
    change: Change<'r>,
    source: Option<Serial>,
    command: Option<usize>,
    lineage: Vec<Responder>,
}

/// Within the pool, and without dust at either end.
pub fn bounded(value: f64, max: f64) -> f64 {
    match value {
        _ if at_most(value, 0.0) => 0.0,
        _ if at_most(max, value) => max,
        _ => value,
    }
}

impl<'r> Pool<'r> {
    fn new(vital: &'r Vital, model: &Model, sheet: &Sheet, now: Nanos) -> Self {
        let max = greater(vital.max.value(model.rules, sheet), 0.0);
        let start = vital.start.value(model.rules, sheet);
        Self {
            vital,
            value: bounded(start, max),
            since: now,
            rate: vital.regen.value(model.rules, sheet),
            max,
            fraction_before_no_room: bounded(start, 1.0),
            is_frozen: false,
            is_new: true,
            seen_at: now,
            tags: Vec::new(),
        }
    }

    fn is_moving(&self) -> bool {
        let can_rise = self.value < self.max && (self.value > 0.0 || self.vital.regen_from_empty);
        !self.is_frozen && (self.rate < 0.0 && self.value > 0.0 || self.rate > 0.0 && can_rise)
    }

    /// How far it has moved past a level, where what floating point blurs counts as 0.
    fn beyond(&self, level: f64, time: Nanos) -> f64 {
        let distance = (self.value + self.rate * seconds(time - self.since) - level) * self.rate.signum();
        if distance.abs() <= lesser(self.max * 1e-14, self.rate.abs() * 0.5e-9) { 0.0 } else { distance }
    }

    pub fn value_at(&self, time: Nanos) -> f64 {
        match () {
            () if self.has_arrived(time) => self.goal(),
            () if self.is_moving() && time > self.since => {
                self.value + self.rate * seconds(time - self.since)
            }
            () => self.value,
        }
    }

    fn goal(&self) -> f64 {
        if self.rate > 0.0 { self.max } else { 0.0 }
    }

    fn has_arrived(&self, time: Nanos) -> bool {
        self.is_moving() && time > self.since && self.beyond(self.goal(), time) >= 0.0
    }

    fn is_depleted(&self, time: Nanos) -> bool {
        self.value == 0.0 && !(self.is_moving() && time >= self.since)
    }

    /// For each band, whether the pool is within its lower edge and within its upper one.
    fn sides(&self, time: Nanos) -> impl Iterator<Item = (bool, bool)> {
        let is_within = move |fraction: f64, inward: f64| {
            let edge = fraction * if self.max == 0.0 { 1.0 } else { self.max };
            let was_within = at_most(edge * inward, self.value * inward);
            match self.is_moving() && time > self.since {
                true if self.rate * inward > 0.0 => was_within || self.beyond(edge, time) >= 0.0,
                true => was_within && self.beyond(edge, time) <= 0.0,
                false => was_within,
            }
        };
        self.vital
            .bands
            .iter()
            .map(move |band| (is_within(band.at_least, 1.0), is_within(band.at_most, -1.0)))
    }

    /// Whether it has met a bound or a band's edge since it was last looked at.
    pub fn has_news(&self, time: Nanos) -> bool {
        self.is_moving()
            && (self.has_arrived(time)
                || self.vital.depleted_tag.is_some()
                    && self.is_depleted(time) != self.is_depleted(self.seen_at)
                || self.sides(time).ne(self.sides(self.seen_at)))
    }

    fn show(&mut self, time: Nanos, is_dying: bool) {
        let bands = self.vital.bands.iter().zip(self.sides(time)).filter(|(_, side)| *side == (true, true));
        let depleted = self.vital.depleted_tag.filter(|_| self.is_depleted(time) && !is_dying);
        self.tags = bands.map(|(band, _)| band.tag).chain(depleted).collect();
        self.seen_at = time;
    }

    pub fn anchor(&mut self, value: f64, time: Nanos) {
        (self.value, self.since) = (value, self.since.max(time));
    }
}

impl<'r> Model<'r> {
    /// An entity without a kit, and with nothing on it.
    pub fn sheet_of_nobody(&self) -> Sheet {
        let mut body = Body::default();
        let sheet = Sheet::of(self.rules, &body, 0);
        body.pools = self.vitals_of(None).map(|vital| Pool::new(vital, self, &sheet, 0)).collect();
        Sheet::of(self.rules, &body, 0)
    }

    fn vitals_of(&self, kit: Option<Name>) -> impl Iterator<Item = &'r Vital> + use<'r> {
        let listed = kit.and_then(|kit| self.rules.kits[kit].vitals.as_ref());
        self.rules.vitals.values().filter(move |vital| listed.is_none_or(|names| names.contains(&vital.name)))
    }

    /// Takes away the pools that an entity's kit lacks, and starts those that are missing.
    pub fn give_pools(&mut self, id: Serial) {
        let body = self.state.body(id);
        if body.pools.iter().map(|pool| pool.vital.name).ne(self.vitals_of(body.kit).map(|vital| vital.name))
        {
            let sheet = self.sheet(id);
            let pool = |vital: &'r Vital| {
                body.pool(vital.name).cloned().unwrap_or_else(|| self.new_pool(id, vital, &sheet))
            };
            self.state.body_mut(id).pools = self.vitals_of(body.kit).map(pool).collect();
        }
    }

    fn new_pool(&self, id: Serial, vital: &'r Vital, sheet: &Sheet) -> Pool<'r> {
        let body = self.state.body(id);
        let pool =
            Pool { is_frozen: body.dead, ..Pool::new(vital, self, sheet, body.own_time(self.state.now)) };
        if body.dead && vital.name == self.rules.health {
            Pool { value: 0.0, fraction_before_no_room: 0.0, ..pool }
        } else {
            pool
        }
    }

    /// Gives every pool the maximum and rate of its owner's attributes. Says if any changed.
    pub fn fit_pools(&mut self) -> bool {
        let mut has_changed = false;
        for id in self.state.ids() {
            for index in 0..self.state.body(id).pools.len() {
                let old = &self.state.body(id).pools[index];
                let (mut new, vital) = (self.new_pool(id, old.vital, &self.before[&id]), old.vital.name);
                if old.is_new {
                    new.is_new = self.pending.newborn == Some(id);
                    new.show(new.since, false);
                    has_changed |= (old.max, old.value, &old.tags) != (new.max, new.value, &new.tags);
                    self.state.body_mut(id).pools[index] = new;
                } else if (old.max, old.rate) != (new.max, new.rate) {
                    self.refit(id, &new);
                    self.show_pool(id, vital);
                    has_changed = true;
                }
            }
        }

        has_changed
    }

    fn refit(&mut self, id: Serial, fresh: &Pool<'r>) {
        let (vital, time, max) = (fresh.vital, fresh.since, fresh.max);
        self.look_at_pool(id, vital.name);
        let stays_empty = self.state.body(id).dead && vital.name == self.rules.health;
        let pool = self.state.body_mut(id).pool_mut(vital.name);
        let (old, old_max) = (pool.value_at(time), pool.max);
        if old_max > 0.0 {
            pool.fraction_before_no_room = old / old_max;
        }
        let new = match vital.on_max_change {
            _ if max == old_max || stays_empty => bounded(old, max),
            "keep_fraction" if old_max > 0.0 => bounded(old * max / old_max, max),
            "keep_fraction" => bounded(pool.fraction_before_no_room * max, max),
            "keep_value" => bounded(old, max),
            _ => bounded(max - (old_max - old), max),
        };
        pool.anchor(new, time);
        (pool.max, pool.rate) = (max, fresh.rate);
        self.saw_if(max != old_max, vital.on_max_change);
        self.saw_if(old > 0.0 && new == 0.0, "emptied by its maximum");
        self.moved(id, vital.name, (old, old_max), None, Rc::default());
    }

    pub fn show_pool(&mut self, id: Serial, vital: Name) {
        let (now, is_health) = (self.state.now, vital == self.rules.health);
        let body = self.state.body_mut(id);
        let (time, is_dying) = (body.own_time(now), body.dying && is_health);
        let pool = body.pool_mut(vital);
        let tags = pool.tags.clone();
        pool.show(time, is_dying);
        if pool.tags != tags {
            self.touch(id);
        }
    }

    /// Notices where regeneration or decay has taken a pool.
    pub fn look_at_pool(&mut self, id: Serial, vital: Name) {
        let time = self.state.body(id).own_time(self.state.now);
        let pool = self.state.body_mut(id).pool_mut(vital);
        if pool.has_arrived(time) {
            let (old, new) = ((pool.value, pool.max), pool.goal());
            pool.anchor(new, time);
            self.saw(if new == 0.0 { "decayed to nothing" } else { "regenerated in full" });
            self.moved(id, vital, old, None, Rc::default());
        }
        self.show_pool(id, vital);
    }

    pub fn check_pool(&self, target: Serial, vital: Name) -> Outcome {
        match self.state.body(target) {
            body if body.dead => Err("dead"),
            _ if self.before[&target].pool(vital).is_none() => Err("no_vital"),
            _ => Ok(()),
        }
    }

    /// Pools change last, once their maxima are known. Gives the number of the change.
    pub fn queue_change(
        &mut self,
        target: Serial,
        vital: Name,
        change: Change<'r>,
        source: Option<Serial>,
    ) -> Outcome<usize> {
        if !matches!(change, Change::Kill | Change::Revive(_)) {
            self.check_pool(target, vital)?;
        }
        if let Change::Spend(amount) = change
            && !self.pending.is_batch
            && !at_most(amount, self.before[&target].answer("value", vital))
        {
            return Err("unpaid");
        }
        Ok(self.queue(target, vital, change, source))
    }

    /// As `queue_change`, without its checks.
    pub fn queue(
        &mut self,
        target: Serial,
        vital: Name,
        change: Change<'r>,
        source: Option<Serial>,
    ) -> usize {
        let command = self.pending.command;
        let lineage = self.lineage.clone();
        self.pending.pool_changes.push(PoolChange { target, vital, change, source, command, lineage });
        self.pending.pool_changes.len() - 1
    }

    /// The pools from before the transaction, after the changes that wait.
    pub fn pools_so_far(&self, id: Serial) -> Vec<(Name, f64, f64)> {
        let mut pools = self.before[&id].pools.clone();
        for waiting in self.pending.pool_changes.iter().filter(|waiting| waiting.target == id) {
            if let Change::Hit(blow) = &waiting.change {
                self.drain(blow, &mut pools);
            } else if let Some((_, value, max)) = pools.iter_mut().find(|pool| pool.0 == waiting.vital) {
                *value = waiting.change.applied_to(*value, *max);
            }
        }
        pools
    }

    pub fn change_pool(&mut self, waiting: PoolChange<'r>) -> Outcome {
        let PoolChange { target, vital, change, source, command, lineage } = waiting;
        let time = self.state.body(target).own_time(self.state.now);
        if let Change::Spend(amount) = change
            && self.pending.is_batch
            && !self.state.body(target).pool(vital).is_some_and(|pool| at_most(amount, pool.value_at(time)))
        {
            self.pending.command = command;
            return Err("unpaid");
        }
        if let Change::Revive(_) = change {
            self.set_dead(target, false);
            self.raise("revived", target, values![]);
        }
        let outer = std::mem::replace(&mut self.lineage, lineage);
        let event = match &change {
            Change::Hit(blow) => self.take_blow(blow),
            _ => Rc::new(Happening {
                dealt: self.move_pool(target, vital, &change, source),
                ..Happening::default()
            }),
        };
        if let Change::Kill = change {
            self.kill(target, source);
        }
        self.lineage = outer;
        self.pending
            .damage
            .iter_mut()
            .filter(|hit| hit.1.serial == event.serial)
            .for_each(|hit| hit.1 = event.clone());
        self.pending.results.push(event);
        Ok(())
    }

    /// The name, value and maximum of a pool that can change now.
    fn open_pool(&mut self, id: Serial, vital: Name) -> Option<(Name, f64, f64)> {
        let body = self.state.body(id);
        let time = body.own_time(self.state.now);
        body.pool(vital).filter(|_| !body.dead)?;
        self.look_at_pool(id, vital);
        self.state.body(id).pool(vital).map(|pool| (vital, pool.value_at(time), pool.max))
    }

    /// Gives how far the pool moved.
    fn move_pool(&mut self, id: Serial, vital: Name, change: &Change<'r>, source: Option<Serial>) -> f64 {
        let Some((_, old, max)) = self.open_pool(id, vital) else { return 0.0 };
        let new = change.applied_to(old, max);
        if new != old || matches!(change, Change::Set(_) | Change::Revive(_) | Change::Kill) {
            self.set_value(id, vital, new, new < old);
        }
        if new != old {
            self.moved(id, vital, (old, max), source, Rc::default());
        }
        self.show_pool(id, vital);
        (new - old).abs()
    }

    fn take_blow(&mut self, blow: &Blow<'r>) -> Rc<Happening> {
        let id = blow.cause.target;
        let mut before: Vec<(Name, f64, f64)> = Vec::new();
        for (vital, _) in blow.parts.iter().flat_map(|part| part.layers(self.rules)) {
            if before.iter().all(|pool| pool.0 != vital) {
                before.extend(self.open_pool(id, vital));
            }
        }
        if before.is_empty() {
            return Rc::new(blow.event.clone());
        }
        let (event, steps) = self.drain(blow, &mut before);
        let event = Rc::new(event);
        self.tell_of_hit(blow, &event);
        for (vital, new) in steps {
            let (_, old, max) = self.open_pool(id, vital).unwrap();
            self.set_value(id, vital, new, !blow.heals);
            self.moved(id, vital, (old, max), blow.cause.source, event.clone());
            self.show_pool(id, vital);
        }
        event
    }

    fn set_value(&mut self, id: Serial, vital: Name, value: f64, is_loss: bool) {
        let time = self.state.body(id).own_time(self.state.now);
        let delay = nanos(self.rules.vitals[vital].regen_delay.value(self.rules, &*self.before[&id]));
        let pool = self.state.body_mut(id).pool_mut(vital);
        pool.anchor(value, time);
        pool.is_new = false;
        if pool.vital.delay_on_gain || is_loss {
            pool.since = time + delay;
            self.saw_if(delay > 0, "regen_delay");
        }
    }

    fn moved(
        &mut self,
        id: Serial,
        vital: Name,
        (old, old_max): (f64, f64),
        by: Option<Serial>,
        event: Rc<Happening>,
    ) {
        let &Pool { vital, value: new, max, .. } = self.state.body(id).pool(vital).unwrap();
        if new == old {
            return;
        }
        self.raise("vital_changed", id, values![vital.name, old, new, max]);
        if vital.name == self.rules.health {
            self.state.body_mut(id).dying = new == 0.0;
            self.pending.emptied.retain(|emptied| emptied.id != id);
            self.pending.emptied.extend((new == 0.0).then_some(Emptied {
                id,
                old,
                by,
                event,
                lineage: self.lineage.clone(),
            }));
        } else if new == 0.0 {
            self.deplete(id, vital, old, by);
        }
        if new == max && new > old && (old < old_max || old_max == 0.0) {
            self.raise("vital_full", id, values![vital.name, old, new, max]);
            self.follow_with(Rank::Vital, &vital.on_full, Context::own(id), vec![id]);
        }
    }

    pub fn deplete(&mut self, id: Serial, vital: &'r Vital, old: f64, by: Option<Serial>) {
        let max = self.state.body(id).pool(vital.name).unwrap().max;
        self.raise("vital_depleted", id, values![vital.name, old, 0.0, max]);
        self.follow_with(Rank::Vital, &vital.on_depleted, Context::own(id), vec![id]);
        if let Some(tag) = vital.depleted_event {
            self.saw("depleted_event");
            self.emit(id, tag, by, 0.0);
        }
    }
}
