//! Gives random commands, and hashes all that comes back.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Debug;
use std::time::Duration;

use statblock::{
    AbilityId, Activation, AreaId, AttributeId, Command, CustomHold, DamageTypeId, Definition, Detail,
    EffectId, Entity, EventKind, Hit, ItemId, KitId, Operation, Outcome, RemovalCause, SourceKind, SurfaceId,
    VitalId, World,
};

use crate::hash::Hash;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CAST: usize = 12;

pub(crate) struct Player {
    pub world: World,
    pub behaviour: Hash,
    pub kinds: BTreeSet<EventKind>,
    pub causes: BTreeSet<RemovalCause>,
    random: u64,
    projectile: Option<Activation>,
}

impl Player {
    pub(crate) fn new(world: World) -> Self {
        Self {
            world,
            behaviour: Hash::default(),
            kinds: BTreeSet::new(),
            causes: BTreeSet::new(),
            random: 0,
            projectile: None,
        }
    }

    fn note(&mut self, fact: impl Debug) {
        self.behaviour.add(fact);
    }

    /// Hashes all that a host can read of the world, which does not depend on any stored format.
    pub(crate) fn note_state(&mut self) -> Result<()> {
        let world = &self.world;
        let hash = &mut self.behaviour;
        for entity in world.entities() {
            hash.add((entity, world.kit(entity)?, world.is_dead(entity)?, world.time_scale(entity)?));
            for attribute in world.rules().all::<AttributeId>() {
                hash.add((world.value(entity, attribute)?, world.base(entity, attribute)?));
            }
            for vital in world.rules().all::<VitalId>() {
                hash.add(world.anchor(entity, vital)?);
            }
            for instance in world.instances(entity)? {
                hash.add((instance.id(), instance, instance.shield()));
            }
            for ability in world.rules().all::<AbilityId>() {
                hash.add((
                    world.charges(entity, ability)?,
                    world.cooldown(entity, ability)?,
                    world.running(entity, ability)?,
                ));
            }
            hash.add(world.tags(entity)?.collect::<Vec<_>>());
            hash.add(world.holds(entity)?.collect::<Vec<_>>());
        }
        Ok(())
    }

    pub(crate) fn take_turn(&mut self) -> Result<()> {
        while self.world.entity_count() < CAST {
            let kit = self.any::<KitId>();
            let entity = if self.below(8) == 0 { self.world.spawn() } else { self.world.spawn_kit(kit)? };
            self.world.set_bulk(entity, true)?;
        }
        let (entity, other) = (self.anyone(), self.anyone());
        match self.below(200) {
            0..30 => {
                let span = Duration::from_nanos(self.below(600_000_000) as u64);
                self.world.advance(span);
            }
            30..33 => {
                let batch = [self.command(entity, other)?, self.command(other, entity)?];
                let result = self.world.batch(&batch);
                self.note(result.map(|outcomes| outcomes.len()).map_err(|error| error.error().kind()));
            }
            33..36 => {
                let command = self.command(entity, other)?;
                self.note(self.world.preview(&command).events());
            }
            36..40 => self.note(self.world.best_ability(entity, Some(other))?),
            40 => {
                let snapshot = self.world.snapshot();
                self.world.despawn(entity)?;
                self.world.restore(&snapshot)?;
            }
            41 => {
                let bytes = self.world.export(entity)?;
                self.world.despawn(entity)?;
                self.world.import(&bytes)?;
            }
            _ => {
                let command = self.command(entity, other)?;
                match self.world.run(&command) {
                    Ok(Outcome::Activated(activation)) => self.projectile = Some(activation),
                    result => self.note(result.map_err(|error| error.kind())),
                }
            }
        }
        for event in self.world.drain_events().collect::<Vec<_>>() {
            self.kinds.insert(event.kind());
            if let Detail::StatusRemoved { cause, .. } = event.detail() {
                self.causes.insert(*cause);
            }
            self.note(event);
        }
        Ok(())
    }

    fn command(&mut self, entity: Entity, other: Entity) -> Result<Command> {
        let (rules, amount) = (self.world.rules().clone(), self.below(3_000) as f64 / 97.0);
        let (effect, vital) = (self.any::<EffectId>().with().source(other), self.any::<VitalId>());
        let hit = Hit::new(amount).source(other);
        let holds: Vec<_> = self.world.holds(entity)?.map(|hold| hold.id()).collect();
        let instances: Vec<_> = self.world.instances(entity)?.map(|instance| instance.id()).collect();
        Ok(match self.below(100) {
            0..22 => Command::apply(entity, effect.origin([amount / 10.0, 0.0, 0.0])),
            22..26 => Command::apply(entity, effect.magnitude(amount / 13.0).stacks(2)),
            26..32 => Command::damage(entity, hit.damage_type(self.any::<DamageTypeId>())),
            32..35 => Command::heal(entity, hit),
            35..47 => Command::activate(entity, self.any::<AbilityId>().at(other)),
            47 => Command::activate(entity, self.any::<AbilityId>().at(other).at(self.anyone())),
            48 => Command::cancel(entity, self.any::<AbilityId>()),
            49..51 => match self.projectile.take() {
                Some(activation) => Command::report_hit(&activation, other),
                None => Command::damage(entity, hit),
            },
            51 => Command::modify(entity, vital, amount - 15.0),
            52 => Command::drain(entity, vital, amount * 2.0),
            53 => Command::set(entity, vital, amount),
            54 => Command::fill(entity, vital),
            55 => Command::equip(entity, self.any::<ItemId>()),
            56 => Command::unequip(entity, self.any::<ItemId>()),
            57 => Command::enter(entity, self.any::<AreaId>().with().source(other)),
            58 => Command::leave(entity, self.any::<AreaId>()),
            59 => Command::stand(entity, self.any::<SurfaceId>()),
            60 => Command::step_off(entity),
            61 => Command::hold(entity, effect),
            62 => {
                let loot = CustomHold::new("Loot", SourceKind::Item).effect(rules.effect("Barrier")?);
                Command::hold_custom(
                    entity,
                    loot.modifier(self.any::<AttributeId>(), Operation::Increase, amount / 50.0),
                )
            }
            63..68 if !holds.is_empty() => Command::release(holds[self.below(holds.len())]),
            68 if !instances.is_empty() => Command::remove(instances[self.below(instances.len())]),
            69 => Command::cleanse(entity, rules.tag("Status")?, Some(2)),
            70 => Command::tag(entity, rules.tag("Mood.Calm")?),
            71..73 => Command::untag(entity, rules.tag("Mood.Calm")?),
            73 => Command::emit(entity, rules.tag("Event.Shout")?, Some(other), amount),
            74 => Command::set_time_scale(entity, [0.0, 0.3, 1.0, 1.0, 1.7][self.below(5)]),
            75 => Command::set_cross_affects(self.below(4) > 0),
            76 => Command::set_kit(entity, self.any::<KitId>()),
            77 => Command::kill(entity, Some(other)),
            78 => Command::despawn(entity),
            79 => Command::set_bulk(entity, self.below(2) == 0),
            80..82 => Command::apply_bulk(
                &rules.compile_bulk(rules.effect("Rally")?.with().magnitude(amount / 3.0))?,
            ),
            82 => Command::apply_bulk_to(&rules.compile_bulk(rules.effect("Dread")?)?, [entity, other]),
            83..92 => Command::revive(entity, 0.7),
            _ => Command::tick(entity, rules.clock("turn")?),
        })
    }

    /// SplitMix64, in 64 bits whatever the size of `usize`.
    fn below(&mut self, end: usize) -> usize {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = (self.random ^ (self.random >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) % end as u64) as usize
    }

    fn any<I: Definition + Copy>(&mut self) -> I {
        let all: Vec<I> = self.world.rules().all().collect();
        all[self.below(all.len())]
    }

    fn anyone(&mut self) -> Entity {
        let all: Vec<_> = self.world.entities().collect();
        all[self.below(all.len())]
    }
}
