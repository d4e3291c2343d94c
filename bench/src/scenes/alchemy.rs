//! `bevy_alchemy` with `immediate_stats`, laid out as in its `decaying_speed` example.

use std::time::Duration;

use bevy_alchemy::{AlchemyPlugin, EffectCommandsExt, EffectTimer, Effecting, Lifetime};
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use immediate_stats::{
    ImmediateStatsPlugin, Modifier, ResetComponentPlugin, Stat, StatContainer, StatSystems,
};

use super::Scene;
use crate::Result;
use crate::data::{
    ARMOUR, ATTACK_POWER, ATTRIBUTES, BASE, BUFF_DURATION, EVASION, FRAME, MOVE_SPEED, START_HEALTH, bonus,
};

/// One component per attribute, so that a system touches only those it needs.
#[derive(Component)]
pub struct Attribute<const INDEX: usize>(pub Stat);

impl<const INDEX: usize> StatContainer for Attribute<INDEX> {
    fn reset_modifiers(&mut self) {
        self.0.reset_modifiers();
    }
}

#[derive(Component)]
pub struct Health(pub f64);

/// An effect on the attribute of the same index.
#[derive(Component, Clone)]
pub struct Modifies<const INDEX: usize>(pub Modifier);

type ReadStat = fn(&World, Entity) -> Option<Stat>;

macro_rules! attributes {
    ($($index:literal)*) => {
        #[derive(Bundle)]
        struct Attributes($(Attribute<$index>),*);

        impl Attributes {
            const READERS: [ReadStat; ATTRIBUTES.len()] =
                [$(|world, entity| Some(world.get::<Attribute<$index>>(entity)?.0)),*];

            fn at_base() -> Self {
                Self($(Attribute::<$index>(Stat::new(BASE))),*)
            }

            fn reset_every_frame(app: &mut App) {
                $(app.add_plugins(ResetComponentPlugin::<Attribute<$index>>::new());)*
            }
        }
    };
}

attributes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18);

pub struct Alchemy {
    pub app: App,
    pub handles: Vec<Entity>,
}

impl Alchemy {
    pub fn new(entities: usize) -> Self {
        let mut app = App::new();
        app.add_plugins((AlchemyPlugin, ImmediateStatsPlugin)).init_resource::<Time>();
        Attributes::reset_every_frame(&mut app);
        let spawn = |_| app.world_mut().spawn((Attributes::at_base(), Health(START_HEALTH))).id();
        let handles = (0..entities).map(spawn).collect();
        Self { app, handles }
    }

    pub fn buffed(entities: usize) -> Self {
        let mut scene = Self::new(entities);
        scene.buff::<ARMOUR>();
        scene.buff::<ATTACK_POWER>();
        scene.buff::<EVASION>();
        scene.buff::<MOVE_SPEED>();
        // Modifiers show only after an update.
        scene.advance(Duration::ZERO);
        scene
    }

    /// Adds the system that puts [`Modifies`] effects in force.
    pub fn allow_modifiers<const INDEX: usize>(&mut self) {
        self.app.add_systems(Update, apply_modifiers::<INDEX>.in_set(StatSystems::Modify));
    }

    /// Queues the effect, as a system would. The next frame applies it.
    pub fn apply(&mut self, target: Entity, effect: impl Bundle + Clone) {
        self.app.world_mut().commands().entity(target).with_effect(effect);
    }

    pub fn frame(&mut self) {
        self.advance(FRAME);
    }

    fn advance(&mut self, span: Duration) {
        let world = self.app.world_mut();
        world.flush();
        world.resource_mut::<Time>().advance_by(span);
        self.app.update();
    }

    fn buff<const INDEX: usize>(&mut self) {
        self.allow_modifiers::<INDEX>();
        for entity in 0..self.handles.len() {
            let modifier = Modifies::<INDEX>(Modifier::from_bonus(bonus(entity, INDEX)));
            self.apply(self.handles[entity], (Lifetime::new(BUFF_DURATION), modifier));
            // A queue grown to hold the whole setup would count against its memory.
            self.app.world_mut().flush();
        }
    }
}

fn apply_modifiers<const INDEX: usize>(
    effects: Query<(&Effecting, &Modifies<INDEX>)>,
    mut targets: Query<&mut Attribute<INDEX>>,
) {
    for (target, effect) in effects {
        if let Ok(mut attribute) = targets.get_mut(target.0) {
            attribute.0.apply(effect.0);
        }
    }
}

impl Scene for Alchemy {
    fn entity_count(&self) -> usize {
        self.handles.len()
    }

    fn attribute(&self, entity: usize, attribute: usize) -> Result<f64> {
        let stat = Attributes::READERS[attribute](self.app.world(), self.handles[entity]);
        Ok(stat.ok_or("an entity has lost an attribute")?.total().into())
    }

    fn health(&self, entity: usize) -> Result<f64> {
        Ok(self.app.world().get::<Health>(self.handles[entity]).ok_or("an entity has lost its health")?.0)
    }
}
