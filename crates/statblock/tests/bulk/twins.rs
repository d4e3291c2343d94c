//! Two worlds that take the same commands, except that only the first uses the bulk path.

use std::collections::BTreeSet;

use statblock::{AttributeId, Command, Entity, Event, EventKind, KitId, Rules, TagId, VitalId, World};

pub const RULES: &str = include_str!("rules.toml");

#[derive(Clone)]
pub struct Twins {
    pub rules: Rules,
    pub bulk: World,
    pub plain: World,
    /// The kinds of event that have been compared.
    pub seen: BTreeSet<EventKind>,
}

impl Twins {
    pub fn new(seed: u64) -> Self {
        let rules = Rules::from_toml(RULES).unwrap();
        let bulk = World::with_seed(rules.clone(), seed);
        Self { rules, plain: bulk.clone(), bulk, seen: BTreeSet::new() }
    }

    /// Spawns a member with the `n`th kit, or with none if there are fewer.
    pub fn enlist(&mut self, n: usize) -> Entity {
        let kit = self.rules.all::<KitId>().nth(n);
        let [entity, twin] = [&mut self.bulk, &mut self.plain].map(|world| match kit {
            Some(kit) => world.spawn_kit(kit).unwrap(),
            None => world.spawn(),
        });
        assert_eq!(entity, twin);
        self.bulk.set_bulk(entity, true).unwrap();
        entity
    }

    pub fn members(&self) -> Vec<Entity> {
        self.bulk.entities().filter(|&entity| self.bulk.is_bulk(entity).unwrap()).collect()
    }

    /// An ordinary command must give the same result and every one of the same events.
    pub fn run(&mut self, command: &Command) {
        let before = (self.bulk.events().len(), self.plain.events().len());
        assert_eq!(self.bulk.run(command), self.plain.run(command), "{command:?}");
        assert_eq!(self.bulk.events()[before.0..], self.plain.events()[before.1..], "{command:?}");
    }

    /// Drains both, without the kinds that bulk effects leave out.
    pub fn take_events(&mut self) -> [Vec<Event>; 2] {
        use EventKind::{AttributeChanged, Pulse, VitalChanged};
        let is_told = |event: &Event| ![VitalChanged, AttributeChanged, Pulse].contains(&event.kind());
        let events: [Vec<_>; 2] =
            [&mut self.bulk, &mut self.plain].map(|world| world.drain_events().filter(is_told).collect());
        self.seen.extend(events[0].iter().map(Event::kind));
        events
    }

    pub fn assert_same_values(&self, context: &str) {
        assert!(self.bulk.entities().eq(self.plain.entities()), "{context}");
        for entity in self.bulk.entities() {
            assert_eq!(facts(&self.bulk, entity), facts(&self.plain, entity), "{context}: {entity:?}");
        }
    }
}

pub fn assert_same_events([bulk, plain]: &[Vec<Event>; 2], context: &str) {
    let same = bulk.iter().zip(plain).take_while(|(bulk, plain)| bulk == plain).count();
    assert_eq!(bulk.get(same), plain.get(same), "{context}: event {same}");
}

/// The bits of every number, the tags, and whether it is dead.
pub fn facts(world: &World, entity: Entity) -> (Vec<u64>, Vec<(TagId, u32)>, bool) {
    let mut numbers = Vec::new();
    for attribute in world.rules().all::<AttributeId>() {
        numbers.push(world.value(entity, attribute).unwrap().to_bits());
        numbers.push(world.base(entity, attribute).unwrap().to_bits());
    }
    for vital in world.rules().all::<VitalId>() {
        let reading = world.vital(entity, vital).unwrap();
        numbers.extend([reading.value.to_bits(), reading.max.to_bits()]);
    }
    (numbers, world.tags(entity).unwrap().collect(), world.is_dead(entity).unwrap())
}
