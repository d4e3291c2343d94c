//! Picks steps from what a world shows. Most make sense; some are stale, foreign or invalid.

use std::time::Duration;

use statblock::{
    AbilityId, Activation, Aim, AreaId, AttributeId, Command, CustomHold, Definition, EffectId, Entity, Hit,
    HitData, HoldId, InstanceId, Operation, Outcome, SourceKind, TagId, With, World,
};

use super::{Record, Reply, Rng, Step};

const FEWEST_ENTITIES: usize = 2;
const MOST_ENTITIES: usize = 4;
const OPERATIONS: [Operation; 5] =
    [Operation::Add, Operation::Increase, Operation::Multiply, Operation::AddFinal, Operation::Override];

pub struct Player {
    rng: Rng,
    /// The despawned too.
    entities: Vec<Entity>,
    activations: Vec<Activation>,
}

impl Player {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed, "steps"), entities: Vec::new(), activations: Vec::new() }
    }

    pub fn remember(&mut self, record: &Record, world: &World) {
        for launch in &record.launches {
            // The round trip takes the world's mark off the user's handle.
            let bytes = world.save_activation(&launch.activation).unwrap();
            self.activations.push(world.load_activation(&bytes).unwrap());
        }
        match &record.reply {
            Reply::Ran(Ok(Outcome::Spawned(entity))) => self.entities.push(*entity),
            Reply::Ran(Ok(Outcome::Activated(activation))) => self.activations.push(activation.clone()),
            _ => {}
        }
    }

    pub fn choose(&mut self, world: &World) -> Step {
        if world.entity_count() < FEWEST_ENTITIES {
            return Step::Run(self.spawn(world));
        }
        let entity = self.entity(world);
        Step::Run(match self.rng.below(100) {
            0..16 => return Step::Advance(self.span()),
            16..26 => {
                return Step::Batch((0..self.rng.between(2, 4)).map(|_| self.transaction(world)).collect());
            }
            26..29 if world.entity_count() < MOST_ENTITIES => self.spawn(world),
            29 | 30 => Command::despawn(entity),
            31..35 => Command::tick(entity, self.any(world)),
            35..38 => Command::set_time_scale(entity, self.rng.pick(&[0.0, 0.5, 1.0, 1.0 / 3.0, 2.0, 1.7])),
            38 => Command::set_cross_affects(self.rng.percent(65)),
            _ => self.transaction(world),
        })
    }

    /// A command that applies an effect, takes a hold or adds a loose tag.
    pub fn addition(&mut self, world: &World) -> Command {
        let entity = self.entity(world);
        match self.rng.below(20) {
            0 | 1 => Command::hold(entity, self.effect(world)),
            2 => {
                let hold = self.custom_hold(world).with();
                Command::hold_custom(entity, self.given(world, hold))
            }
            3 | 4 => Command::equip(entity, self.any_with(world)),
            5 | 6 => Command::enter(entity, self.any_with(world)),
            7 => Command::stand(entity, self.any_with(world)),
            8 | 9 => Command::tag(entity, self.loose_tag(world)),
            _ => Command::apply(entity, self.effect(world)),
        }
    }

    /// A command that can be part of a batch.
    fn transaction(&mut self, world: &World) -> Command {
        let (entity, other) = (self.entity(world), self.entity(world));
        if world.is_dead(entity) == Ok(true) && self.rng.percent(50) {
            return Command::revive(entity, self.rng.pick(&[0.3, 1.0]));
        }
        let amount =
            if self.rng.percent(3) { f64::NAN } else { self.rng.pick(&[0.0, 0.1, 5.0, 12.5, 30.0, 90.0]) };
        match self.rng.below(110) {
            100.. => self.edit(world, entity),
            0..34 => self.addition(world),
            34..48 => self.ending(world, entity),
            48..64 => Command::activate(entity, self.aim(world, entity)),
            64..67 if !self.activations.is_empty() => {
                let activation = self.rng.pick(&self.activations);
                if self.rng.percent(60) {
                    Command::report_hit(&activation, entity)
                } else {
                    Command::report_hit_with(
                        &activation,
                        entity,
                        [(world.rules().param("rank").unwrap(), 5.0)],
                    )
                }
            }
            67..70 => Command::set_kit(entity, self.any_with(world)),
            70..73 => Command::emit(
                entity,
                self.tag_under(world, "Event"),
                self.rng.percent(70).then_some(other),
                amount,
            ),
            73..76 => Command::modify(entity, self.any(world), amount * self.rng.pick(&[1.0, -1.0, -1.0])),
            76..79 => Command::drain(entity, self.any(world), amount),
            79 | 80 => Command::set(entity, self.any(world), amount),
            81 => Command::fill(entity, self.any(world)),
            82 => Command::kill(entity, self.rng.percent(70).then_some(other)),
            83 => Command::revive(entity, 0.5),
            84 if self.rng.percent(30) => Command::apply(entity, EffectId::from_bits(1)),
            85..89 => Command::heal(entity, self.maybe_raw(Hit::new(amount).source(other))),
            _ => Command::damage(entity, self.hit(world, amount)),
        }
    }

    /// A command that does what an action of the rules can.
    fn edit(&mut self, world: &World, entity: Entity) -> Command {
        let instance = self.rng.among(world.instances(entity).into_iter().flatten());
        let handle = InstanceId::from_bits(instance.map_or(0, |view| view.id().to_bits()));
        let effect = instance.map_or_else(|| self.any(world), |view| view.effect());
        let source = self.entity(world);
        match self.rng.below(12) {
            0 => Command::set_base(entity, self.any::<AttributeId>(world), self.rng.pick(&[2.0, 9.5])),
            1 => Command::add_base(entity, self.any::<AttributeId>(world), self.rng.pick(&[-1.5, 0.7])),
            2 | 3 => Command::remove_effect(entity, effect, self.rng.percent(50).then_some(source)),
            4 | 5 => Command::add_stacks(handle, self.rng.pick(&[-2, -1, 1, 2])),
            6 | 7 => Command::set_remaining(handle, self.span()),
            8 | 9 => Command::set_cooldown(entity, self.any::<AbilityId>(world), self.span()),
            10 => Command::leave_from(entity, self.any::<AreaId>(world), source),
            _ => {
                let count = self.rng.pick(&[None, Some(1)]);
                Command::cleanse_from(entity, self.tag_under(world, "Kind"), count, source)
            }
        }
    }

    fn ending(&mut self, world: &World, entity: Entity) -> Command {
        let instance =
            self.rng.among(world.instances(entity).into_iter().flatten().map(|view| view.id().to_bits()));
        let hold = self.rng.among(world.holds(entity).into_iter().flatten().map(|view| view.id().to_bits()));
        let tag = self.rng.among(world.tags(entity).into_iter().flatten().map(|(tag, _)| tag));
        match self.rng.below(14) {
            0 | 1 => Command::remove(InstanceId::from_bits(instance.unwrap_or(0))),
            2..6 => Command::release(HoldId::from_bits(hold.unwrap_or(0))),
            6 => Command::cleanse(entity, self.tag_under(world, "Kind"), self.rng.pick(&[None, Some(1)])),
            7 => Command::unequip(entity, self.any(world)),
            8 => Command::leave(entity, self.any(world)),
            9 => Command::step_off(entity),
            10 => Command::cancel(entity, self.any(world)),
            _ => Command::untag(entity, tag.unwrap_or_else(|| self.loose_tag(world))),
        }
    }

    fn spawn(&mut self, world: &World) -> Command {
        if self.rng.percent(15) { Command::spawn() } else { Command::spawn_kit(self.any_with(world)) }
    }

    /// Round spans make things fall due at one instant, and odd ones between nanoseconds.
    fn span(&mut self) -> Duration {
        match self.rng.below(3) {
            0 => Duration::from_nanos(self.rng.below(3_000_000_000) as u64),
            _ => Duration::from_millis(self.rng.pick(&[0, 250, 500, 1000, 1000, 2000, 5000])),
        }
    }

    fn entity(&mut self, world: &World) -> Entity {
        let entity = if self.rng.percent(2) {
            self.rng.among(self.entities.clone())
        } else {
            self.rng.among(world.entities())
        };
        Entity::from_bits(entity.map_or(0, Entity::to_bits))
    }

    fn any<I: Definition + Clone>(&mut self, world: &World) -> I {
        self.rng.among(world.rules().all::<I>()).expect("the rules define every kind")
    }

    fn any_with<I: Definition + Clone + Into<With<I>>>(&mut self, world: &World) -> With<I> {
        let with = self.any::<I>(world).into();
        self.given(world, with)
    }

    fn tag_under(&mut self, world: &World, root: &str) -> TagId {
        let rules = world.rules();
        let tags = rules.all().filter(|&tag: &TagId| rules.name(tag).unwrap().starts_with(root));
        self.rng.among(tags).expect(root)
    }

    fn loose_tag(&mut self, world: &World) -> TagId {
        let root = self.rng.pick(&["Mark", "Mark", "Mark", "Mark", "Immune.Kind", "Immune.Damage"]);
        self.tag_under(world, root)
    }

    fn given<T>(&mut self, world: &World, mut with: With<T>) -> With<T> {
        if world.entity_count() > 0 && self.rng.percent(65) {
            with = with.source(self.entity(world));
        }
        if self.rng.percent(30) {
            with = with.magnitude(self.rng.pick(&[0.3, 0.6, 1.0, 1.4, 2.2]));
        }
        if self.rng.percent(10) {
            with = with.param(world.rules().param("rank").unwrap(), 4.0);
        }
        if self.rng.percent(20) {
            with = with.origin([3.0, 0.0, 1.0]).hit_data(HitData::new([1.0; 3], [0.0, 1.0, 0.0], 2));
        }
        with
    }

    fn effect(&mut self, world: &World) -> With<EffectId> {
        let mut effect = self.any_with::<EffectId>(world);
        if self.rng.percent(20) {
            effect = effect.duration(if self.rng.percent(20) { Duration::MAX } else { self.span() });
        }
        if self.rng.percent(15) {
            effect = effect.stacks(self.rng.between(2, 3) as u32);
        }
        if self.rng.percent(10) {
            effect = effect.source_kind(self.rng.pick(SourceKind::ALL));
        }
        effect
    }

    fn custom_hold(&mut self, world: &World) -> CustomHold {
        let mut hold =
            CustomHold::new(format!("Loot {}", self.rng.below(100)), self.rng.pick(SourceKind::ALL));
        for _ in 0..self.rng.between(1, 4) {
            hold = match self.rng.below(5) {
                0 => hold.effect(self.effect(world)),
                1 => hold.tag(self.loose_tag(world)),
                2 => hold.ability(self.any(world), &[(world.rules().param("rank").unwrap(), 2.0)]),
                _ => hold.modifier(
                    self.any(world),
                    self.rng.pick(&OPERATIONS),
                    self.rng.pick(&[0.0, 0.1, 0.7, 1.9]),
                ),
            };
        }
        hold
    }

    fn aim(&mut self, world: &World, user: Entity) -> Aim {
        let granted = self.rng.among(world.abilities(user).into_iter().flatten());
        let ability: AbilityId = granted.filter(|_| self.rng.percent(95)).unwrap_or_else(|| self.any(world));
        let aim = (0..self.rng.pick(&[0, 1, 1, 2, 3]))
            .fold(Aim::from(ability), |aim, _| aim.at(self.entity(world)));
        if self.rng.percent(20) { aim.origin([5.0, 0.0, 0.0]) } else { aim }
    }

    fn hit(&mut self, world: &World, amount: f64) -> Hit {
        let mut hit = Hit::new(amount);
        if self.rng.percent(75) {
            hit = hit.damage_type(self.any(world));
            while self.rng.percent(20) {
                hit = hit.part(self.any(world), self.rng.pick(&[0.0, 4.0, 25.0]));
            }
        }
        if self.rng.percent(75) {
            hit = hit.source(self.entity(world));
        }
        if self.rng.percent(20) {
            hit = hit.tag(self.tag_under(world, "Skill")).param(world.rules().param("pierce").unwrap(), 3.0);
        }
        self.maybe_raw(hit)
    }

    fn maybe_raw(&mut self, hit: Hit) -> Hit {
        if self.rng.percent(10) { hit.raw() } else { hit }
    }
}
