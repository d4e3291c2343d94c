//! The library's side: orders become its commands, and what it tells becomes facts.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::{
    AbilityId, Activation, Aim, AttributeId, CalculationContext, Command, CustomHold, Definition, Detail,
    EffectId, Entity, Event, HitData, HitResult, HoldId, InstanceId, Operation, Outcome, ParamId, Rules,
    SourceKind, VitalId, With, World,
};

use crate::fact::{Fact, Reply, Value, values};
use crate::naive::rules::OPERATIONS;
use crate::naive::state::{Held, Nanos, Serial};
use crate::naive::{Custom, Given, Hit, Order};

pub struct Real<'r> {
    rules: &'r Rules,
    pub world: World,
    /// By the model's serials, the despawned too.
    pub entities: Vec<(Serial, Entity)>,
    pub handles: BTreeMap<Serial, u64>,
    activations: Vec<Activation>,
}

fn nanos(duration: Duration) -> Nanos {
    duration.as_nanos().try_into().unwrap_or(Nanos::MAX)
}

fn amounts(result: &HitResult) -> Vec<Value<'static>> {
    values![result.requested, result.after_mitigation, result.absorbed, result.dealt, result.overkill]
}

fn source_kind(name: &str) -> SourceKind {
    *SourceKind::ALL.iter().find(|kind| kind.name() == name).unwrap()
}

/// Commands.
impl<'r> Real<'r> {
    pub fn new(rules: &'r Rules, seed: u64) -> Self {
        let mut world = World::with_seed(rules.clone(), seed);
        let native = |context: &CalculationContext| {
            let scene = context.origin().map_or(0.0, |[x, ..]| x)
                + context.hit_data().map_or(0, |hit| hit.part) as f64;
            Ok(context.input() * (1.0 + (scene + f64::from(context.stacks())) / 64.0))
        };
        world.register("Native", native).unwrap();
        Self { rules, world, entities: Vec::new(), handles: BTreeMap::new(), activations: Vec::new() }
    }

    /// An entity that it spawns is known as `newborn`.
    pub fn run(&mut self, orders: &[(Serial, Order)], newborn: Serial) -> Reply {
        let commands: Vec<_> = orders.iter().map(|(id, order)| self.command(*id, order)).collect();
        let outcomes = match &commands[..] {
            [command] => vec![self.world.run(command).map_err(|error| (Some(0), error.kind().name()))?],
            _ => self.world.batch(&commands).map_err(|error| (error.index(), error.error().kind().name()))?,
        };
        let replies = outcomes.into_iter().map(|outcome| match outcome {
            Outcome::Done => values![],
            Outcome::Spawned(entity) => {
                self.entities.push((newborn, entity));
                values![newborn]
            }
            Outcome::Applied(instance) => values![instance.map(|id| Value::Handle(id.to_bits()))],
            Outcome::Held(hold) => values![Value::Handle(hold.to_bits())],
            Outcome::Found(found) => values![found],
            Outcome::Cleansed(count) => values![f64::from(count)],
            Outcome::Drained(amount) => values![amount],
            Outcome::Hit(result) => amounts(&result),
            Outcome::Activated(activation) => {
                self.activations.push(activation);
                values![]
            }
            outcome => panic!("{outcome:?}"),
        });
        Ok(replies.collect())
    }

    fn entity(&self, id: Serial) -> Entity {
        self.entities.iter().find(|entity| entity.0 == id).map_or(Entity::from_bits(0), |entity| entity.1)
    }

    fn command(&self, id: Serial, order: &Order) -> Command {
        let (rules, entity) = (self.rules, self.entity(id));
        let (tag, vital) = (|name| rules.tag(name).unwrap(), |name| rules.vital(name).unwrap());
        let other = |id: Option<Serial>| id.map(|id| self.entity(id));
        match *order {
            Order::Spawn(None, _) => Command::spawn(),
            Order::Spawn(Some(kit), ref given) => {
                Command::spawn_kit(self.with(rules.kit(kit).unwrap().with(), given))
            }
            Order::Despawn => Command::despawn(entity),
            Order::Tick(clock) => Command::tick(entity, rules.clock(clock).unwrap()),
            Order::SetTimeScale(scale) => Command::set_time_scale(entity, scale),
            Order::SetCrossAffects(on) => Command::set_cross_affects(on),
            Order::Apply(effect, ref given) => Command::apply(entity, self.effect(effect, given)),
            Order::ApplyForeign => Command::apply(entity, EffectId::from_bits(1)),
            Order::Remove(instance) => Command::remove(InstanceId::from_bits(self.handles[&instance])),
            Order::Cleanse(name, count) => Command::cleanse(entity, tag(name), count),
            Order::Take(what, ref given) => match what {
                Held::Kit(name) => {
                    Command::set_kit(entity, self.with(rules.kit(name).unwrap().with(), given))
                }
                Held::Item(name) => {
                    Command::equip(entity, self.with(rules.item(name).unwrap().with(), given))
                }
                Held::Area(name) => {
                    Command::enter(entity, self.with(rules.area(name).unwrap().with(), given))
                }
                Held::Surface(name) => {
                    Command::stand(entity, self.with(rules.surface(name).unwrap().with(), given))
                }
                Held::Effect(name) => Command::hold(entity, self.effect(name, given)),
                _ => panic!("a host cannot take {what:?}"),
            },
            Order::HoldCustom(ref custom, ref given) => {
                Command::hold_custom(entity, self.with(self.custom(custom).with(), given))
            }
            Order::Release(hold) => Command::release(HoldId::from_bits(self.handles[&hold])),
            Order::Unequip(item) => Command::unequip(entity, rules.item(item).unwrap()),
            Order::Leave(area) => Command::leave(entity, rules.area(area).unwrap()),
            Order::StepOff => Command::step_off(entity),
            Order::Tag(name) => Command::tag(entity, tag(name)),
            Order::Untag(name) => Command::untag(entity, tag(name)),
            Order::Emit(name, from, magnitude) => Command::emit(entity, tag(name), other(from), magnitude),
            Order::Modify(name, delta) => Command::modify(entity, vital(name), delta),
            Order::Drain(name, amount) => Command::drain(entity, vital(name), amount),
            Order::Set(name, value) => Command::set(entity, vital(name), value),
            Order::Fill(name) => Command::fill(entity, vital(name)),
            Order::Damage(ref hit) => Command::damage(entity, self.hit(hit)),
            Order::Heal(ref hit) => Command::heal(entity, self.hit(hit)),
            Order::Kill(killer) => Command::kill(entity, other(killer)),
            Order::Revive(fraction) => Command::revive(entity, fraction),
            Order::Activate(ability, ref targets, has_origin) => {
                let aim = Aim::from(rules.ability(ability).unwrap());
                let aim = targets.iter().fold(aim, |aim, &id| aim.at(self.entity(id)));
                Command::activate(entity, if has_origin { aim.origin([5.0, 0.0, 0.0]) } else { aim })
            }
            Order::Cancel(ability) => Command::cancel(entity, rules.ability(ability).unwrap()),
            Order::ReportHit(activation) => Command::report_hit(&self.activations[activation], entity),
        }
    }

    fn params(&self, params: &[(&str, f64)]) -> Vec<(ParamId, f64)> {
        params.iter().map(|&(name, value)| (self.rules.param(name).unwrap(), value)).collect()
    }

    fn with<T>(&self, with: With<T>, given: &Given) -> With<T> {
        let with = given.source.into_iter().fold(with, |with, id| with.source(self.entity(id)));
        let with = given.magnitude.into_iter().fold(with, With::magnitude);
        let with = self
            .params(&given.params)
            .into_iter()
            .fold(with, |with, (param, value)| with.param(param, value));
        if given.has_scene {
            with.origin([3.0, 0.0, 0.0]).hit_data(HitData::new([0.0; 3], [0.0; 3], 2))
        } else {
            with
        }
    }

    fn effect(&self, name: &str, given: &Given) -> With<EffectId> {
        let with = self.with(self.rules.effect(name).unwrap().with(), given);
        let duration = given.duration.map(|seconds| seconds.map_or(Duration::MAX, Duration::from_secs_f64));
        let with =
            given.stacks.into_iter().fold(duration.into_iter().fold(with, With::duration), With::stacks);
        given.source_kind.map(source_kind).into_iter().fold(with, With::source_kind)
    }

    fn custom(&self, custom: &Custom) -> CustomHold {
        let operations = [
            Operation::Add,
            Operation::Increase,
            Operation::Multiply,
            Operation::AddFinal,
            Operation::Override,
        ];
        let mut hold = CustomHold::new("Loot", source_kind(custom.kind));
        for &(attribute, operation, amount) in &custom.gifts.modifiers {
            let operation = operations[OPERATIONS.iter().position(|name| *name == operation).unwrap()];
            hold = hold.modifier(self.rules.attribute(attribute).unwrap(), operation, amount);
        }
        for (ability, params) in &custom.gifts.abilities {
            hold = hold.ability(self.rules.ability(ability).unwrap(), &self.params(params));
        }
        let hold = custom.gifts.tags.iter().fold(hold, |hold, tag| hold.tag(self.rules.tag(tag).unwrap()));
        custom.effects.iter().fold(hold, |hold, (effect, given)| hold.effect(self.effect(effect, given)))
    }

    fn hit(&self, hit: &Hit) -> statblock::Hit {
        let real = statblock::Hit::new(hit.parts[0].1);
        let real = hit.parts[0]
            .0
            .iter()
            .fold(real, |real, name| real.damage_type(self.rules.damage_type(name).unwrap()));
        let real = hit.parts[1..].iter().fold(real, |real, &(name, amount)| {
            real.part(self.rules.damage_type(name.unwrap()).unwrap(), amount)
        });
        let real = if hit.raw { real.raw() } else { real };
        let real = hit.source.iter().fold(real, |real, &id| real.source(self.entity(id)));
        let real = hit.tags.iter().fold(real, |real, tag| real.tag(self.rules.tag(tag).unwrap()));
        self.params(&hit.params).into_iter().fold(real, |real, (param, value)| real.param(param, value))
    }
}

/// Facts.
impl<'r> Real<'r> {
    fn name<I: Definition>(&self, id: I) -> &'r str {
        self.rules.name(id).unwrap()
    }

    fn maybe<I: Definition>(&self, id: Option<I>) -> Option<&'r str> {
        id.map(|id| self.name(id))
    }

    fn serial(&self, entity: Option<Entity>) -> Option<Serial> {
        let find = |entity: Entity| self.entities.iter().rev().find(|it| it.1.to_bits() == entity.to_bits());
        entity.map(|entity| find(entity).map_or(0, |it| it.0))
    }

    pub fn drain_events(&mut self) -> Vec<Fact<'r>> {
        let facts = self.world.events().iter().map(|event| self.event(event)).collect();
        self.world.drain_events().for_each(drop);
        facts
    }

    fn event(&self, event: &Event) -> Fact<'r> {
        let who = |entity| self.serial(entity);
        let values = match *event.detail() {
            Detail::StatusApplied {
                effect,
                status,
                instance,
                magnitude,
                duration,
                source,
                source_kind,
                target_kind,
                ..
            } => {
                let what = values![
                    self.name(effect),
                    self.maybe(status),
                    Value::Handle(instance.to_bits()),
                    magnitude
                ];
                [what, values![duration.map(nanos), who(source), source_kind.name(), self.maybe(target_kind)]]
                    .concat()
            }
            Detail::StatusBlocked { effect, status, immunity, source, source_kind, .. } => {
                values![
                    self.name(effect),
                    self.maybe(status),
                    self.maybe(immunity),
                    who(source),
                    source_kind.name()
                ]
            }
            Detail::StatusRemoved { effect, status, instance, cause, time_active, .. } => {
                let instance = Value::Handle(instance.to_bits());
                values![self.name(effect), self.maybe(status), instance, cause.name(), nanos(time_active)]
            }
            Detail::TotalChanged { effect, total, .. } => values![self.name(effect), total],
            Detail::Pulse { effect, .. } | Detail::PulseFailed { effect, .. } => values![self.name(effect)],
            Detail::AttributeChanged { attribute, old, new, .. } => values![self.name(attribute), old, new],
            Detail::TagGained { tag, .. } | Detail::TagLost { tag, .. } => values![self.name(tag)],
            Detail::VitalChanged { vital, old, new, max, .. }
            | Detail::VitalDepleted { vital, old, new, max, .. }
            | Detail::VitalFull { vital, old, new, max, .. } => values![self.name(vital), old, new, max],
            Detail::Damaged { damage_type, result, source, effect, ability, .. } => [
                values![self.maybe(damage_type), who(source), self.maybe(effect), self.maybe(ability)],
                amounts(&result),
            ]
            .concat(),
            Detail::Healed { result, source, effect, ability, .. } => [
                values![Value::Nothing, who(source), self.maybe(effect), self.maybe(ability)],
                amounts(&result),
            ]
            .concat(),
            Detail::DamageBlocked { damage_type, result, source, immunity, .. } => {
                [values![self.maybe(damage_type), who(source), self.name(immunity)], amounts(&result)]
                    .concat()
            }
            Detail::HealingBlocked { result, source, .. } => {
                [values![who(source)], amounts(&result)].concat()
            }
            Detail::AbilityBlocked { ability, source, .. } => values![self.name(ability), who(source)],
            Detail::Died { killer, .. } => values![who(killer)],
            Detail::Revived { .. } | Detail::FormulaFailed { .. } => values![],
            Detail::Activated { ability, target, .. } => values![self.name(ability), who(target)],
            Detail::AbilityEnded { ability, cancelled, .. } => values![self.name(ability), cancelled],
            Detail::CueStarted { cue, source, magnitude, .. }
            | Detail::CueStopped { cue, source, magnitude, .. }
            | Detail::CuePlayed { cue, source, magnitude, .. } => {
                values![self.name(cue), who(source), magnitude]
            }
            Detail::Emitted { tag, other, magnitude, .. } => values![self.name(tag), who(other), magnitude],
            Detail::LimitReached { limit, .. } => values![limit.name()],
            ref detail => panic!("the model does not know {detail:?}"),
        };
        Fact {
            time: nanos(event.time()),
            kind: event.kind().name(),
            entity: who(Some(event.entity())).unwrap(),
            values,
        }
    }

    pub fn readout(&self) -> Vec<Fact<'_>> {
        let (mut facts, time) = (Vec::new(), nanos(self.world.now()));
        for &(id, entity) in self.entities.iter().filter(|entity| self.world.contains(entity.1)) {
            self.read_entity(entity, &mut |kind, values| facts.push(Fact { time, kind, entity: id, values }))
                .unwrap();
        }
        facts
    }

    fn read_entity<'a>(
        &'a self,
        entity: Entity,
        note: &mut dyn FnMut(&'static str, Vec<Value<'a>>),
    ) -> Result<(), statblock::Error> {
        let (world, rules) = (&self.world, self.rules);
        note(
            "entity",
            values![self.maybe(world.kit(entity)?), world.is_dead(entity)?, world.time_scale(entity)?],
        );
        for it in world.instances(entity)? {
            let (handle, inactive) =
                (Value::Handle(it.id().to_bits()), it.inactive().map(|reason| reason.name()));
            let mut values = values![
                self.name(it.effect()),
                handle,
                inactive,
                self.serial(it.source()),
                it.source_kind().name()
            ];
            values.extend(values![
                it.magnitude(),
                f64::from(it.stacks()),
                it.remaining().map(nanos),
                it.shield()
            ]);
            values.extend(rules.all().filter_map(|param| it.param(param)).map(Value::from));
            note("instance", values);
        }
        for hold in world.holds(entity)? {
            note(
                "hold",
                values![hold.name(), Value::Handle(hold.id().to_bits()), self.serial(hold.source())],
            );
        }
        let tags =
            world.tags(entity)?.flat_map(|(tag, count)| (0..count).map(move |_| self.name(tag))).collect();
        for (kind, mut names) in
            [("tags", tags), ("cues", Vec::from_iter(world.cues(entity)?.map(|cue| self.name(cue))))]
        {
            names.sort_unstable();
            note(kind, names.into_iter().map(Value::from).collect());
        }
        for attribute in rules.all::<AttributeId>() {
            note(
                "attribute",
                values![
                    self.name(attribute),
                    world.value(entity, attribute)?,
                    world.base(entity, attribute)?
                ],
            );
        }
        for vital in rules.all::<VitalId>().filter(|&vital| world.has_vital(entity, vital) == Ok(true)) {
            let reading = world.vital(entity, vital)?;
            note("vital", values![self.name(vital), reading.value, reading.max]);
        }
        for ability in rules.all::<AbilityId>() {
            let refusal = world.can_activate(entity, ability).err().map(|error| error.kind().name());
            let (charges, wait) =
                (f64::from(world.charges(entity, ability)?), nanos(world.cooldown(entity, ability)?));
            let running = world.running(entity, ability)?.map(nanos);
            note(
                "ability",
                values![self.name(ability), refusal, world.score(entity, ability)?, charges, wait, running],
            );
        }
        Ok(())
    }
}
