//! One small game that uses every part of the stored formats.

use statblock::{
    Activation, CalculationContext, Command, CustomHold, Entity, Hit, HitData, Operation, Reason, Rules,
    SourceKind, World,
};

use crate::seconds;

pub const RULES: &str = include_str!("../fixtures/v1/rules.toml");

pub struct Scene {
    pub world: World,
    pub knight: Entity,
    pub mage: Entity,
    /// The mage's `Bolt`, still in flight.
    pub bolt: Activation,
}

/// The rules' native calculation: the input, and as much again for each unit of the origin's x.
pub fn far(context: &CalculationContext<'_>) -> Result<f64, Reason> {
    Ok(context.input() * (1.0 + context.origin().map_or(0.0, |[x, ..]| x)))
}

pub fn empty_world(rules: &str) -> World {
    let mut world = World::with_seed(Rules::from_toml(rules).unwrap(), 7);
    world.register("Far", far).unwrap();
    world
}

impl Scene {
    /// The game at 3.5 s.
    pub fn new() -> Self {
        Self::play(empty_world(RULES)).unwrap()
    }

    pub fn play(mut world: World) -> Result<Self, Box<dyn std::error::Error>> {
        let rules = world.rules().clone();
        let (effect, rank) = (|name| rules.effect(name).unwrap(), rules.param("rank")?);
        let (bolt, fire) = (rules.ability("Bolt")?, rules.damage_type("Fire")?);
        let hit_data = HitData::new([1.0, 2.0, 3.0], [0.0, 1.0, 0.0], 4);

        let (knight, mage) = (world.spawn_kit(rules.kit("Knight")?)?, world.spawn_kit(rules.kit("Mage")?)?);
        let [ghost, corpse, soldier] = [(); 3].map(|()| world.spawn());
        world.apply(knight, effect("Stun"))?;
        world.apply(soldier, effect("Link").with().source(ghost))?;
        world.despawn(ghost)?;
        world.kill(corpse, Some(knight))?;
        world.set_bulk(soldier, true)?;
        world.set_time_scale(soldier, 0.5)?;
        world.apply_bulk(&rules.compile_bulk(effect("Frost").with().magnitude(2.0).param(rank, 3.0))?)?;
        world.apply_bulk_to(&rules.compile_bulk(effect("Frost"))?, [soldier])?;
        world.advance(seconds(1.0));

        world.hold(knight, effect("Ward"))?;
        world.damage(knight, Hit::new(21.0).damage_type(fire).param(rules.param("pierce")?, 1.0))?;
        for name in ["Train", "Luck", "Ward", "Guard", "Doom", "Sprint", "Slow", "Brittle"] {
            world.apply(knight, effect(name))?;
        }
        for name in ["Burn", "Hex", "Link", "Leash"] {
            world.apply(knight, effect(name).with().source(mage))?;
        }
        world.apply(knight, effect("Rage").with().stacks(2))?;
        world.apply(knight, effect("Rage"))?;
        world.apply(knight, effect("Snipe").with().origin([2.0, 0.0, 0.0]).hit_data(hit_data))?;
        world.batch(&[
            Command::equip(knight, rules.item("Ring")?.with().magnitude(3.0).param(rank, 2.0)),
            Command::enter(knight, rules.area("Rain")?.with().source(mage)),
            Command::stand(knight, rules.surface("Mud")?),
        ])?;
        let loot = CustomHold::new("Sword of Dawn", SourceKind::Item)
            .effect(effect("Guard"))
            .modifier(rules.attribute("Power")?, Operation::Multiply, 1.5)
            .tag(rules.tag("Mark.Lucky")?)
            .ability(bolt, &[(rank, 3.0)]);
        world.hold_custom(knight, loot)?;
        world.tag(knight, rules.tag("Mark.Wet")?)?;
        world.tick(knight, rules.clock("turn")?)?;
        world.activate(knight, bolt)?;
        world.damage(knight, Hit::new(8.0).damage_type(fire).source(mage))?;
        world.advance(seconds(1.0));

        world.apply(mage, effect("Might"))?;
        world.activate(mage, rules.ability("Beam")?.at(knight).origin([0.0, 0.0, 1.0]))?;
        let bolt = world.activate(mage, bolt.at(knight).origin([1.0, 0.0, 0.0]).hit_data(hit_data))?;
        world.advance(seconds(1.5));
        world.drain_events().for_each(drop);
        Ok(Self { world, knight, mage, bolt })
    }
}

/// Fails unless each condition holds of the entity `it`.
#[track_caller]
pub fn expect(world: &World, it: Entity, conditions: &[&str]) {
    for condition in conditions {
        let evaluation = world.evaluate(condition, &[("it", it)]).unwrap();
        let found: Vec<f64> = evaluation.unmet.iter().map(|part| part.actual).collect();
        assert!(evaluation.holds, "at {:?}, `{condition}` is false: found {found:?}", world.now());
    }
}
