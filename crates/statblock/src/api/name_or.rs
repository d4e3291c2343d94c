//! Names as arguments, in place of ids.

use smallvec::SmallVec;

use crate::api::table::types::*;
use crate::base::time;
use crate::rules::{Rules, UnknownName};

/// Whatever converts to a `T`, or the name of one. A name is looked up at each call, and an id spares that.
///
/// ```
/// use statblock::{NameExt, Rules, World};
///
/// let mut world = World::new(Rules::pack("adventure")?);
/// let hero = world.spawn_kit("Warrior")?;
/// world.apply(hero, "Slow".with().magnitude(0.5))?;
/// assert_eq!(world.by_name().stacks(hero, "Slow")?, 1);
/// assert_eq!(world.apply(hero, "Slwo").unwrap_err().to_string(), "unknown effect `Slwo`; did you mean `Slow`?");
/// # Ok::<(), statblock::Error>(())
/// ```
pub trait NameOr<T> {
    /// The value under these rules, as a [`Command`] takes it.
    fn resolve(self, rules: &Rules) -> Result<T, UnknownName>;
}

/// Gives a name what an id can be given.
pub trait NameExt<'a> {
    /// Starts giving an effect, a kit, an item, an area or a surface a source, a magnitude or params.
    fn with(self) -> NamedWith<'a>;

    /// Aims an ability at a target.
    fn at(self, target: Entity) -> NamedAim<'a>;
}

impl<'a> NameExt<'a> for &'a str {
    fn with(self) -> NamedWith<'a> {
        NamedWith { name: self, given: ApplyArgs::default(), params: SmallVec::new() }
    }

    fn at(self, target: Entity) -> NamedAim<'a> {
        NamedAim { ability: self, targets: SmallVec::new() }.at(target)
    }
}

/// A name with the values of a [`With`], from [`NameExt::with`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct NamedWith<'a> {
    name: &'a str,
    given: ApplyArgs,
    params: SmallVec<[(&'a str, f64); 1]>,
}

impl<'a> NamedWith<'a> {
    /// Who it comes from.
    pub fn source(mut self, source: Entity) -> Self {
        self.given.source = Some(source);
        self
    }

    /// Its strength, before resistance.
    pub fn magnitude(mut self, magnitude: f64) -> Self {
        self.given.magnitude = Some(magnitude);
        self
    }

    /// Sets a param that an effect declares.
    pub fn param(mut self, param: &'a str, value: f64) -> Self {
        self.params.push((param, value));
        self
    }

    /// How long an effect lasts, before resistance.
    pub fn duration(mut self, duration: Duration) -> Self {
        self.given.duration = Some(time::from_duration(duration));
        self
    }

    /// How many stacks an effect brings; at least 1.
    pub fn stacks(mut self, stacks: u32) -> Self {
        self.given.stacks = Some(stacks);
        self
    }

    /// What an effect's events say that it came from.
    pub fn source_kind(mut self, kind: SourceKind) -> Self {
        self.given.source_kind = Some(kind);
        self
    }
}

/// The name of an ability with its targets, from [`NameExt::at`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct NamedAim<'a> {
    ability: &'a str,
    targets: SmallVec<[Entity; 2]>,
}

impl NamedAim<'_> {
    /// Adds a target.
    pub fn at(mut self, target: Entity) -> Self {
        self.targets.push(target);
        self
    }
}

impl NameOr<Aim> for NamedAim<'_> {
    fn resolve(self, rules: &Rules) -> Result<Aim, UnknownName> {
        Ok(self.targets.into_iter().fold(rules.ability(self.ability)?.into(), Aim::at))
    }
}

macro_rules! names {
    ($($type:ty $(: $id:ty)?),*) => {$(
        impl<A: Into<$type>> NameOr<$type> for A {
            #[inline]
            fn resolve(self, _: &Rules) -> Result<$type, UnknownName> {
                Ok(self.into())
            }
        }

        impl NameOr<$type> for &str {
            fn resolve(self, rules: &Rules) -> Result<$type, UnknownName> {
                rules.find(self)$(.map(<$id>::into))?
            }
        }

        impl NameOr<$type> for &String {
            fn resolve(self, rules: &Rules) -> Result<$type, UnknownName> {
                self.as_str().resolve(rules)
            }
        }
    )*};
}

names!(
    AbilityId, AreaId, AttributeId, CalculationId, ClockId, CueId, DamageTypeId, EffectId, FunctionId, ItemId,
    KitId, ParamId, SurfaceId, TagId, VitalId, Aim: AbilityId
);

macro_rules! names_with_values {
    ($($id:ty),*) => {$(
        names!(With<$id>: $id);

        impl NameOr<With<$id>> for NamedWith<'_> {
            fn resolve(self, rules: &Rules) -> Result<With<$id>, UnknownName> {
                let mut with = With { what: rules.find(self.name)?, given: self.given };
                for (param, value) in self.params {
                    with = with.param(rules.param(param)?, value);
                }
                Ok(with)
            }
        }
    )*};
}

names_with_values!(AreaId, EffectId, ItemId, KitId, SurfaceId);
