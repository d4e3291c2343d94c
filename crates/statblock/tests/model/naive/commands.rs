//! What a host can ask for.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::pools::Change;
use super::rules::Params;
use super::scope::Context;
use super::state::{Body, Gifts, Held, Serial};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::{Reply, Value, values};

/// A command to an entity, which is named beside it.
#[derive(Clone, Debug)]
pub enum Order {
    Spawn(Option<Name>, Given),
    Despawn,
    Tick(Name),
    SetTimeScale(f64),
    SetCrossAffects(bool),
    Apply(Name, Given),
    /// An effect of another ruleset.
    ApplyForeign,
    Remove(Serial),
    Cleanse(Name, Option<u32>),
    /// A kit, an item, an area, a surface or an effect.
    Take(Held, Given),
    HoldCustom(Custom, Given),
    Release(Serial),
    Unequip(Name),
    Leave(Name),
    StepOff,
    Tag(Name),
    Untag(Name),
    Emit(Name, Option<Serial>, f64),
    Modify(Name, f64),
    Drain(Name, f64),
    Set(Name, f64),
    Fill(Name),
    Damage(Hit),
    Heal(Hit),
    Kill(Option<Serial>),
    Revive(f64),
    /// With whether it has an origin.
    Activate(Name, Vec<Serial>, bool),
    Cancel(Name),
    /// With the number of an earlier activation.
    ReportHit(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Given {
    pub source: Option<Serial>,
    pub magnitude: Option<f64>,
    /// In seconds. The inner `None` lasts until removed.
    pub duration: Option<Option<f64>>,
    pub stacks: Option<u32>,
    pub source_kind: Option<Name>,
    pub params: Params,
    /// An origin at x = 3, and a hit on part 2.
    pub has_scene: bool,
    /// That of an `apply` action.
    pub calculation: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    /// The type and the amount of each.
    pub parts: Vec<(Option<Name>, f64)>,
    pub raw: bool,
    pub source: Option<Serial>,
    pub tags: Vec<Name>,
    pub params: Params,
}

#[derive(Clone, Debug)]
pub struct Custom {
    pub kind: Name,
    pub effects: Vec<(Name, Given)>,
    pub gifts: Gifts,
}

const SCENE: f64 = 5.0;

impl Given {
    pub fn context<'r>(&self, target: Serial, kind: Name) -> Context<'r> {
        let (source_kind, scene) =
            (self.source_kind.unwrap_or(kind), if self.has_scene { SCENE } else { 0.0 });
        Context { source: self.source, target, stacks: 1, source_kind, scene, ..Context::default() }
    }
}

/// A command's result, which for a pool is known only once the transaction is over.
enum Answer<'r> {
    Plain(Vec<Value<'static>>),
    Drained(usize),
    Hit(usize),
    Activated(Box<Context<'r>>),
}

impl Order {
    fn others(&self) -> Vec<Serial> {
        match self {
            Self::Spawn(_, given) | Self::Apply(_, given) | Self::Take(_, given) => {
                Vec::from_iter(given.source)
            }
            Self::HoldCustom(custom, given) => {
                custom.effects.iter().filter_map(|effect| effect.1.source).chain(given.source).collect()
            }
            Self::Emit(_, other, _) | Self::Kill(other) => Vec::from_iter(*other),
            Self::Damage(hit) | Self::Heal(hit) => Vec::from_iter(hit.source),
            Self::Activate(_, targets, _) => targets.clone(),
            _ => Vec::new(),
        }
    }

    fn is_invalid(&self) -> bool {
        let is_no_amount = |amount: f64| !amount.is_finite() || amount < 0.0;
        match *self {
            Self::Emit(_, _, number) | Self::Modify(_, number) | Self::Set(_, number) => !number.is_finite(),
            Self::Drain(_, amount) => is_no_amount(amount),
            Self::Damage(ref hit) | Self::Heal(ref hit) => hit.parts.iter().any(|part| is_no_amount(part.1)),
            Self::Revive(fraction) => !(fraction > 0.0 && fraction <= 1.0),
            _ => false,
        }
    }
}

impl<'r> Model<'r> {
    /// Runs one command, or several as a batch.
    pub fn run(&mut self, orders: &[(Serial, Order)]) -> Reply {
        if let [(id, ref order @ (Order::Tick(_) | Order::Despawn | Order::SetCrossAffects(_)))] = *orders {
            match *order {
                Order::SetCrossAffects(on) => self.switch_cross_affects(on),
                _ if self.state.find(id).is_none() => return Err((Some(0), "stale")),
                Order::Tick(clock) => self.tick(id, clock),
                _ => self.despawn(id),
            }
            return Ok(vec![values![]]);
        }
        let receipt = self.transact(|model| {
            model.pending.is_batch = orders.len() > 1;
            model.pending.start = model.pending.is_batch.then(|| model.state.clone());
            let numbered = orders.iter().enumerate().map(|(index, (id, order))| {
                model.pending.command = Some(index);
                model.obey(*id, order)
            });
            match numbered.collect::<Outcome<Vec<_>>>() {
                // The one refusal that shows, and that triggers answer.
                Err("immune") if orders.len() == 1 => Ok(None),
                answers => answers.map(Some),
            }
        });
        let answers = receipt
            .outcome
            .map_err(|refusal| (receipt.failed_command, refusal))?
            .ok_or((Some(0), "immune"))?;
        let replies = answers.into_iter().map(|answer| match answer {
            Answer::Plain(values) => values,
            Answer::Drained(index) => values![receipt.results[index].dealt],
            Answer::Hit(index) => receipt.results[index].result(),
            Answer::Activated(context) => {
                self.activations.push(*context);
                values![]
            }
        });
        Ok(replies.collect())
    }

    fn obey(&mut self, id: Serial, order: &Order) -> Outcome<Answer<'r>> {
        let is_aimed = !matches!(order, Order::Spawn(..) | Order::Remove(_) | Order::Release(_));
        if order.others().into_iter().chain(is_aimed.then_some(id)).any(|id| self.state.find(id).is_none()) {
            return Err("stale");
        }
        if order.is_invalid() {
            return Err("invalid");
        }
        let plain = |value: Value<'static>| Ok(Answer::Plain(vec![value]));
        match *order {
            Order::Spawn(kit, ref given) => return plain(Some(self.spawn(kit, given)?).into()),
            Order::Despawn | Order::Tick(_) | Order::SetCrossAffects(_) => {
                panic!("{order:?} is no transaction")
            }
            Order::SetTimeScale(scale) => self.state.body_mut(id).host_scale = scale,
            Order::Apply(effect, ref given) => {
                return plain(
                    self.apply(effect, id, given, &given.context(id, "world"))?
                        .map_or(Value::Nothing, Value::Handle),
                );
            }
            Order::ApplyForeign => return Err("foreign"),
            Order::Remove(instance) => match self.state.instance(instance).ok_or("stale")?.hold {
                Some(_) => return Err("denied"),
                None => self.end_instance(instance, "removed"),
            },
            Order::Cleanse(tag, count) => {
                return plain(f64::from(self.cleanse(id, tag, count, |_| true)).into());
            }
            Order::Take(what, ref given) => return plain(Value::Handle(self.take(id, what, given)?)),
            Order::HoldCustom(ref custom, ref given) => {
                return plain(Value::Handle(self.take_custom(id, custom, given)?));
            }
            Order::Release(hold) => {
                let mut holds =
                    self.state.bodies.iter().flat_map(|body| body.holds.iter().map(|hold| (body.id, hold)));
                match holds
                    .find(|(_, held)| held.id == hold)
                    .map(|(id, held)| (id, held.what))
                    .ok_or("stale")?
                {
                    (_, Held::CrossAffect(_) | Held::Ability(..)) => return Err("denied"),
                    (holder, _) => self.release(holder, hold),
                }
            }
            Order::Unequip(item) => {
                return plain(self.release_newest(id, |what| what == Held::Item(item)).into());
            }
            Order::Leave(area) => {
                return plain(self.release_newest(id, |what| what == Held::Area(area)).into());
            }
            Order::StepOff => {
                return plain(self.release_newest(id, |what| matches!(what, Held::Surface(_))).into());
            }
            Order::Tag(tag) => self.tag(id, tag),
            Order::Untag(tag) => return plain(self.untag(id, tag).into()),
            Order::Emit(tag, other, magnitude) => self.emit(id, tag, other, magnitude),
            Order::Modify(vital, delta) => {
                self.queue_change(
                    id,
                    vital,
                    if delta < 0.0 { Change::Spend(-delta) } else { Change::Add(delta) },
                    None,
                )?;
            }
            Order::Drain(vital, amount) => {
                return self.queue_change(id, vital, Change::Add(-amount), None).map(Answer::Drained);
            }
            Order::Set(vital, value) => drop(self.queue_change(id, vital, Change::Set(value), None)?),
            Order::Fill(vital) => drop(self.queue_change(id, vital, Change::Add(f64::INFINITY), None)?),
            Order::Damage(ref hit) | Order::Heal(ref hit) => {
                let context = Given { source: hit.source, ..Given::default() }.context(id, "world");
                return self.hit(matches!(order, Order::Heal(_)), hit, &context).map(Answer::Hit);
            }
            Order::Kill(_) if self.state.body(id).dead => return Err("dead"),
            Order::Kill(killer) => drop(self.queue_change(id, self.rules.health, Change::Kill, killer)?),
            Order::Revive(fraction) => self.revive(id, fraction)?,
            Order::Activate(ability, ref targets, has_origin) => {
                let scene = if has_origin { SCENE } else { 0.0 };
                return Ok(Answer::Activated(Box::new(self.activate(
                    id,
                    &self.rules.abilities[ability],
                    targets,
                    scene,
                )?)));
            }
            Order::Cancel(ability) => return plain(self.cancel(id, ability).into()),
            Order::ReportHit(activation) => {
                let context = Context { target: id, ..self.activations[activation].clone() };
                if self.is_warded(id, &context)? {
                    return Err("immune");
                }
                self.saw_if(!context.ability.unwrap().on_hit.is_empty(), "on_hit");
                self.act(&context.ability.unwrap().on_hit, &context)?;
            }
        }
        Ok(Answer::Plain(values![]))
    }

    fn spawn(&mut self, kit: Option<Name>, given: &Given) -> Outcome<Serial> {
        let (rules, id, then) = (self.rules, self.state.next_serial(), self.state.now);
        let cross_affects_are_off = self.state.cross_affects_are_off;
        self.state.bodies.push(Body {
            id,
            kit,
            host_scale: 1.0,
            then,
            cross_affects_are_off,
            ..Body::default()
        });
        self.pending.newborn = Some(id);
        self.give_pools(id);
        // There is no state from before, so its effects see the kit's own bases and tags.
        let hold = kit.map(|kit| self.add_listed_hold(id, Held::Kit(kit), &rules.kits[kit], given));
        self.before.insert(id, Rc::new(self.sheet(id)));
        if let Some((kit, hold)) = kit.zip(hold) {
            self.hold_all(id, hold, Held::Kit(kit), &rules.kits[kit].effects, given)?;
        }
        let innate = self.add_hold(id, Held::Innate, None, Gifts::default());
        self.hold_all(id, innate, Held::Innate, &rules.innate, &Given::default()).map(|()| id)
    }

    /// What it leaves on others ends in a transaction each: its abilities' holds, then effects by age.
    fn despawn(&mut self, id: Serial) {
        let (last, body) = (self.sheet(id), self.state.body(id).clone());
        body.instances.iter().for_each(|instance| self.end_instance(instance.id, "despawned"));
        let stopped: Vec<_> =
            self.rules.abilities.keys().filter_map(|name| self.stop(id, name, true)).collect();
        for cue in last.cues.iter().map(|cue| cue.0).collect::<BTreeSet<_>>() {
            self.raise("cue_stopped", id, values![cue, Value::Nothing, 0.0]);
        }
        self.state.bodies.retain(|body| body.id != id);
        self.before.remove(&id);
        self.despawned.insert(id, Rc::new(last));
        let instances = self.state.bodies.iter().flat_map(|body| &body.instances);
        let tied = instances.filter(|it| it.effect.is_tied_to_source() && it.context.source == Some(id));
        let tied: BTreeSet<_> = tied.map(|it| it.id).collect();
        // Its sources have one holder fewer.
        self.force(|_| {});
        for running in stopped {
            for &target in running.targets.iter().filter(|&&target| target != id) {
                if self.state.find(target).is_some() {
                    self.force(|model| {
                        _ = model.release_newest(target, |what| {
                            what == Held::Ability(running.ability.name, running.id)
                        })
                    });
                }
            }
        }
        for instance in tied {
            if self.state.instance(instance).is_some_and(|it| it.context.source == Some(id)) {
                self.saw("ends_with_source");
                self.force(|model| model.end_instance(instance, "despawned"));
            }
        }
    }

    fn switch_cross_affects(&mut self, on: bool) {
        self.state.cross_affects_are_off = !on;
        for id in self.state.ids() {
            self.force(|model| model.state.body_mut(id).cross_affects_are_off = !on);
        }
    }

    fn take(&mut self, id: Serial, what: Held, given: &Given) -> Outcome<Serial> {
        let rules = self.rules;
        let holdable = match what {
            Held::Kit(kit) => {
                self.release_newest(id, |what| matches!(what, Held::Kit(_)));
                self.state.body_mut(id).kit = Some(kit);
                self.give_pools(id);
                &rules.kits[kit]
            }
            Held::Item(item) => &rules.items[item],
            Held::Area(area) => {
                let affects = &rules.areas[area].affects;
                if !affects.is_empty() && !self.before[&id].has_any(affects) {
                    return Err("unaffected");
                }
                &rules.areas[area]
            }
            Held::Surface(surface) => {
                if let Some(same) = self.state.body(id).holds.iter().find(|hold| hold.what == what) {
                    self.saw("same surface");
                    return Ok(same.id);
                }
                self.release_newest(id, |what| matches!(what, Held::Surface(_)));
                &rules.surfaces[surface]
            }
            Held::Effect(effect) => {
                let hold = self.add_hold(id, what, given.source, Gifts::default());
                return self.hold_effect(hold, effect, given, &given.context(id, "world")).map(|()| hold);
            }
            _ => panic!("a host cannot take {what:?}"),
        };
        self.take_hold(id, what, holdable, given)
    }

    fn revive(&mut self, id: Serial, fraction: f64) -> Outcome {
        let is_downed = self.before[&id].pool(self.rules.health).is_some_and(|(value, _)| value == 0.0);
        if !self.state.body(id).dead && !is_downed {
            return Err("denied");
        }
        self.queue_change(id, self.rules.health, Change::Revive(fraction), None).map(drop)
    }
}
