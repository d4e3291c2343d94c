//! Questions that change nothing.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use statblock::{
    AbilityId, Aim, Anchor, AttributeId, BatchError, Command, CueId, EffectId, Explanation, FunctionId,
    HoldView, InstanceView, KitId, Outcome, Preview, Reading, Role, TagId, VitalId,
};

use crate::{StatArg, StatError, StatWorld};

/// The argument in brackets may be a name or an id.
macro_rules! reads {
    ($(fn $name:ident($([$what:ident: $kind:ty])? $($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("As [`statblock::World::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(
            &self,
            entity: Entity,
            $($what: impl StatArg<$kind>,)?
            $($argument: $type),*
        ) -> Result<$result, StatError> {
            Ok(self.world().$name(self.handle(entity)?, $($what.resolve(self)?,)? $($argument),*)?)
        }
    )*};
}

/// Reads.
impl StatWorld {
    reads! {
        fn kit() -> Option<KitId>;
        fn is_dead() -> bool;
        fn is_bulk() -> bool;
        fn time_scale() -> f64;
        fn value([attribute: AttributeId]) -> f64;
        fn base([attribute: AttributeId]) -> f64;
        fn explain([attribute: AttributeId]) -> Explanation;
        fn call([function: FunctionId] arguments: &[f64]) -> f64;
        fn has_tag([tag: TagId]) -> bool;
        fn tags() -> impl Iterator<Item = (TagId, u32)>;
        fn cues() -> impl Iterator<Item = CueId>;
        fn vital([vital: VitalId]) -> Reading;
        fn vital_by_role(role: Role) -> Reading;
        fn has_vital([vital: VitalId]) -> bool;
        fn anchor([vital: VitalId]) -> Option<Anchor>;
        fn statuses() -> impl Iterator<Item = InstanceView<'_>>;
        fn instances() -> impl Iterator<Item = InstanceView<'_>>;
        fn holds() -> impl Iterator<Item = HoldView<'_>>;
        fn stacks([effect: EffectId]) -> u32;
        fn remaining([effect: EffectId]) -> Duration;
        fn total([effect: EffectId]) -> f64;
        fn shield([effect: EffectId]) -> f64;
        fn abilities() -> impl Iterator<Item = AbilityId>;
        fn can_activate([ability: Aim]) -> ();
        fn score([ability: Aim]) -> f64;
        fn charges([ability: AbilityId]) -> u32;
        fn cooldown([ability: AbilityId]) -> Duration;
        fn running([ability: AbilityId]) -> Option<Duration>;
    }

    /// Whether the entity has a stat block.
    pub fn contains(&self, entity: Entity) -> bool {
        self.handle(entity).is_ok_and(|handle| self.world().contains(handle))
    }

    /// As [`statblock::World::best_ability`].
    pub fn best_ability(
        &self,
        entity: Entity,
        target: Option<Entity>,
    ) -> Result<Option<(AbilityId, f64)>, StatError> {
        Ok(self.world().best_ability(self.handle(entity)?, self.handle_if_any(target)?)?)
    }

    /// As [`statblock::World::preview`]. A command takes [handles](Self::handle).
    pub fn preview(&self, command: &Command) -> Preview {
        self.world().preview(command)
    }

    /// As [`statblock::World::preview_batch`].
    pub fn preview_batch(&self, commands: &[Command]) -> Preview<Result<Vec<Outcome>, BatchError>> {
        self.world().preview_batch(commands)
    }
}
