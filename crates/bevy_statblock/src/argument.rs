//! Arguments in a game's own terms: names for ids, and Bevy entities for handles.

use bevy_ecs::entity::Entity;
use statblock::{AbilityId, Aim, AreaId, CustomHold, EffectId, Hit, ItemId, KitId, SurfaceId, With};

use crate::{StatError, StatWorld};

/// Whatever can stand for a `T` in a method of [`StatWorld`].
///
/// A name is looked up at each call, and an id from [`Rules`](statblock::Rules) spares that.
/// Implement it for an enum of your own to have the compiler check your spelling.
pub trait StatArg<T> {
    /// The value, under the world's present rules.
    fn resolve(self, stats: &StatWorld) -> Result<T, StatError>;
}

/// Lets a name, or types that convert, stand for an argument of a row of the table.
macro_rules! stat_arg {
    ($to:ty: name of $lookup:ident) => {
        impl StatArg<$to> for &str {
            fn resolve(self, stats: &StatWorld) -> Result<$to, StatError> {
                Ok(stats.rules().$lookup(self)?.into())
            }
        }
    };
    ($to:ty: $($from:ty),*) => {$(
        impl StatArg<$to> for $from {
            #[inline]
            fn resolve(self, _: &StatWorld) -> Result<$to, StatError> {
                Ok(self.into())
            }
        }
    )*};
}

impl<T> StatArg<With<T>> for With<T> {
    #[inline]
    fn resolve(self, _: &StatWorld) -> Result<Self, StatError> {
        Ok(self)
    }
}

/// Gives an effect, a hold or a hit its source: `stats.apply(goblin, "Slow".by(witch))`.
pub trait SourceExt: Sized {
    /// Who it comes from: `source` in formulas, and the one who gets the credit.
    fn by(self, source: Entity) -> By<Self> {
        By { what: self, source }
    }
}

impl SourceExt for &str {}
impl SourceExt for AreaId {}
impl SourceExt for CustomHold {}
impl SourceExt for EffectId {}
impl SourceExt for Hit {}
impl SourceExt for ItemId {}
impl SourceExt for KitId {}
impl SourceExt for SurfaceId {}
impl<T> SourceExt for With<T> {}

/// What [`SourceExt::by`] gives.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct By<A> {
    what: A,
    source: Entity,
}

impl<T, A: StatArg<With<T>>> StatArg<With<T>> for By<A> {
    fn resolve(self, stats: &StatWorld) -> Result<With<T>, StatError> {
        Ok(self.what.resolve(stats)?.source(stats.handle(self.source)?))
    }
}

impl<A: StatArg<Hit>> StatArg<Hit> for By<A> {
    fn resolve(self, stats: &StatWorld) -> Result<Hit, StatError> {
        Ok(self.what.resolve(stats)?.source(stats.handle(self.source)?))
    }
}

/// Gives an ability its targets: `stats.activate(hero, "FrostBolt".against(goblin))`.
pub trait AimExt: Sized {
    /// Adds a target, friend or foe. The cost is paid once, however many there are.
    fn against(self, target: Entity) -> Against<Self> {
        Against { ability: self, target }
    }
}

impl AimExt for &str {}
impl AimExt for AbilityId {}
impl AimExt for Aim {}
impl<A> AimExt for Against<A> {}

/// What [`AimExt::against`] gives.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Against<A> {
    ability: A,
    target: Entity,
}

impl<A: StatArg<Aim>> StatArg<Aim> for Against<A> {
    fn resolve(self, stats: &StatWorld) -> Result<Aim, StatError> {
        Ok(self.ability.resolve(stats)?.at(stats.handle(self.target)?))
    }
}
