//! The values that a caller can give with a command.

use std::time::Duration;

use smallvec::SmallVec;

use crate::api::SourceKind;
use crate::base::handle::Entity;
use crate::base::ids::*;
use crate::base::time::{self, Nanos};
use crate::rules::Operation;

/// An effect, item, area, surface or kit with the values that the caller gives it. A bare id converts to one.
///
/// ```
/// # use statblock::{Rules, World};
/// # use std::time::Duration;
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let (hero, witch) = (world.spawn(), world.spawn());
/// let slow = rules.effect("Slow")?;
/// world.apply(hero, slow.with().source(witch).magnitude(0.5).duration(Duration::from_secs(2)))?;
/// world.enter(hero, rules.area("FrostCloud")?.with().magnitude(0.8))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct With<T> {
    pub(crate) what: T,
    pub(crate) given: ApplyArgs,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ApplyArgs {
    pub source: Option<Entity>,
    pub magnitude: Option<f64>,
    pub duration: Option<Nanos>,
    pub stacks: Option<u32>,
    pub source_kind: Option<SourceKind>,
    pub params: SmallVec<[(ParamId, f64); 1]>,
    pub hit_context: Option<Box<HitContext>>,
    pub rank: Option<f64>,
}

/// What the host knows of where something happened. Only native calculations read it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct HitContext {
    pub origin: Option<[f64; 3]>,
    pub hit_data: Option<HitData>,
}

/// What the host's collision test found. The library only passes it on to native calculations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HitData {
    /// Where it hit.
    pub position: [f64; 3],
    /// The surface's normal there.
    pub normal: [f64; 3],
    /// The host's own number for what was hit: a bone, a collider, a material.
    pub part: u64,
}

impl HitData {
    /// Takes the fields in order.
    pub fn new(position: [f64; 3], normal: [f64; 3], part: u64) -> Self {
        Self { position, normal, part }
    }
}

macro_rules! hit_context_methods {
    ($($field:ident).+) => {
        /// Where it came from, for native calculations.
        pub fn origin(mut self, origin: [f64; 3]) -> Self {
            self.$($field).+.get_or_insert_default().origin = Some(origin);
            self
        }

        /// What it hit, for native calculations.
        pub fn hit_data(mut self, hit_data: HitData) -> Self {
            self.$($field).+.get_or_insert_default().hit_data = Some(hit_data);
            self
        }
    };
}

macro_rules! with {
    ($($id:ty),*) => {$(
        impl $id {
            /// Starts giving it a source, a magnitude or params.
            #[inline]
            pub fn with(self) -> With<Self> {
                With { what: self, given: ApplyArgs::default() }
            }
        }

        impl From<$id> for With<$id> {
            #[inline]
            fn from(id: $id) -> Self {
                id.with()
            }
        }
    )*};
}

with!(EffectId, KitId, ItemId, AreaId, SurfaceId);

impl<T> With<T> {
    /// Who it comes from: `source` in formulas, and the one who gets the credit.
    pub fn source(mut self, source: Entity) -> Self {
        self.given.source = Some(source);
        self
    }

    /// Its strength, before resistance. On a hold, that of every effect in it.
    pub fn magnitude(mut self, magnitude: f64) -> Self {
        self.given.magnitude = Some(magnitude);
        self
    }

    /// Its rank, in place of the one that the rules give. On a hold, that of every effect in it. An effect that has no
    /// use for a rank ignores it.
    pub fn rank(mut self, rank: f64) -> Self {
        self.given.rank = Some(rank);
        self
    }

    /// Sets a param that the effect declares. On a hold, for every effect in it that does.
    pub fn param(mut self, param: ParamId, value: f64) -> Self {
        self.given.params.push((param, value));
        self
    }

    hit_context_methods!(given.hit_context);
}

impl With<EffectId> {
    /// How long it lasts, before resistance; on a named clock a second is a tick.
    /// [`Duration::MAX`] lasts until removed. A held effect ignores it.
    pub fn duration(mut self, duration: Duration) -> Self {
        self.given.duration = Some(time::from_duration(duration));
        self
    }

    /// How many stacks it brings; at least 1.
    pub fn stacks(mut self, stacks: u32) -> Self {
        self.given.stacks = Some(stacks);
        self
    }

    /// What its events say that it came from, if not [`SourceKind::World`].
    pub fn source_kind(mut self, kind: SourceKind) -> Self {
        self.given.source_kind = Some(kind);
        self
    }
}

/// An amount of damage or healing on its way into the funnel. A bare number converts to one.
///
/// ```
/// # use statblock::{Hit, Rules, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// let (warrior, goblin) = (world.spawn_kit(rules.kit("Warrior")?)?, world.spawn());
/// let hit = Hit::new(50.0).damage_type(rules.damage_type("Physical")?).source(goblin);
/// assert_eq!(world.damage(warrior, hit)?.dealt, 40.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Hit {
    pub(crate) amount: f64,
    pub(crate) damage_type: Option<DamageTypeId>,
    pub(crate) source: Option<Entity>,
    pub(crate) tags: SmallVec<[TagId; 2]>,
    pub(crate) params: SmallVec<[(ParamId, f64); 1]>,
    pub(crate) hit_context: Option<Box<HitContext>>,
    /// These two are `None` until set, since a recording stores only what is set.
    pub(crate) parts: Option<Vec<(DamageTypeId, f64)>>,
    pub(crate) is_raw: Option<bool>,
}

impl Hit {
    /// The amount before any formula; at least 0.
    #[inline]
    pub fn new(amount: f64) -> Self {
        Self {
            amount,
            damage_type: None,
            source: None,
            tags: SmallVec::new(),
            params: SmallVec::new(),
            hit_context: None,
            parts: None,
            is_raw: None,
        }
    }

    /// Damage without a type skips mitigation. Healing has none.
    #[inline]
    pub fn damage_type(mut self, damage_type: DamageTypeId) -> Self {
        self.damage_type = Some(damage_type);
        self
    }

    /// Adds a part of this type. A hit of several parts needs a type for each, so start from `Hit::new(0.0)` or give
    /// the first amount its [`Self::damage_type`].
    pub fn part(mut self, damage_type: DamageTypeId, amount: f64) -> Self {
        self.parts.get_or_insert_default().push((damage_type, amount));
        self
    }

    /// Skips conversions, the source's modifiers, `outgoing` and `dealing` hooks, for an amount that is passed on.
    pub fn raw(mut self) -> Self {
        self.is_raw = Some(true);
        self
    }

    /// Who deals it.
    #[inline]
    pub fn source(mut self, source: Entity) -> Self {
        self.source = Some(source);
        self
    }

    /// Adds a tag for `event.has(..)`.
    pub fn tag(mut self, tag: TagId) -> Self {
        self.tags.push(tag);
        self
    }

    /// Sets a param that `[damage]` declares.
    pub fn param(mut self, param: ParamId, value: f64) -> Self {
        self.params.push((param, value));
        self
    }

    hit_context_methods!(hit_context);
}

impl From<f64> for Hit {
    #[inline]
    fn from(amount: f64) -> Self {
        Self::new(amount)
    }
}

/// An ability with its targets. A bare id converts to one whose target is its user.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Aim {
    pub(crate) ability: AbilityId,
    pub(crate) targets: SmallVec<[Entity; 2]>,
    pub(crate) rank: Option<f64>,
    pub(crate) hit_context: Option<Box<HitContext>>,
}

impl AbilityId {
    /// Aims the ability at a target.
    #[inline]
    pub fn at(self, target: Entity) -> Aim {
        Aim {
            ability: self,
            targets: SmallVec::from_buf_and_len([target; 2], 1),
            rank: None,
            hit_context: None,
        }
    }
}

impl Aim {
    /// With none named, the user is the target.
    #[inline]
    pub(crate) fn first_target(&self, user: Entity) -> Entity {
        self.targets.first().copied().unwrap_or(user)
    }

    #[inline]
    pub(crate) fn other_targets(&self) -> &[Entity] {
        self.targets.get(1..).unwrap_or_default()
    }

    /// The rank of this use, in place of the one that the grant or the rules give.
    pub fn rank(mut self, rank: f64) -> Self {
        self.rank = Some(rank);
        self
    }

    /// Adds a target. The cost is paid once, and each action aimed at the target runs for each.
    #[inline]
    pub fn at(mut self, target: Entity) -> Self {
        self.targets.push(target);
        self
    }

    hit_context_methods!(hit_context);
}

impl From<AbilityId> for Aim {
    #[inline]
    fn from(ability: AbilityId) -> Self {
        Self { ability, targets: SmallVec::new(), rank: None, hit_context: None }
    }
}

/// An ability's user and params as they were when it was activated.
///
/// A projectile carries one and hands it to [`World::report_hit`](crate::World::report_hit), once for each
/// entity that it hits. The world keeps nothing, so a miss costs nothing and the user may despawn meanwhile.
///
/// ```
/// let text = "vitals.Health = 9 \n abilities.Shoot.on_hit = [{ damage = 4 }] \n kits.Archer.abilities = ['Shoot']";
/// let rules = statblock::Rules::from_toml(text)?;
/// let mut world = statblock::World::new(rules.clone());
/// let (archer, deer) = (world.spawn_kit(rules.kit("Archer")?)?, world.spawn());
/// let arrow = world.activate(archer, rules.ability("Shoot")?)?;
/// world.report_hit(&arrow, deer)?;
/// assert_eq!(world.vital(deer, rules.vital("Health")?)?.value, 5.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Activation {
    pub(crate) ability: AbilityId,
    pub(crate) user: Entity,
    /// The fingerprint of the rules that lay out `values`.
    pub(crate) rules: u64,
    /// The ability's params, then its captures.
    pub(crate) values: SmallVec<[f64; 2]>,
    pub(crate) hit_context: Option<Box<HitContext>>,
}

/// Compares the values by their bits, since NaN stands for a value that is absent.
impl PartialEq for Activation {
    fn eq(&self, other: &Self) -> bool {
        let Self { ability, user, rules, values, hit_context } = self;
        (*ability, *user, *rules, hit_context) == (other.ability, other.user, other.rules, &other.hit_context)
            && values.iter().map(|value| value.to_bits()).eq(other.values.iter().map(|value| value.to_bits()))
    }
}

impl Activation {
    /// The ability that was activated.
    pub fn ability(&self) -> AbilityId {
        self.ability
    }

    /// Who activated it.
    pub fn user(&self) -> Entity {
        self.user
    }

    hit_context_methods!(hit_context);
}

/// A hold built while the game runs, such as loot with rolled affixes.
///
/// ```
/// # use statblock::{CustomHold, Operation, Rules, SourceKind, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let (hero, armour) = (world.spawn(), rules.attribute("Armour")?);
/// let helm = CustomHold::new("Helm of the Hare", SourceKind::Item)
///     .modifier(armour, Operation::Add, 17.0)
///     .effect(rules.effect("Haste")?.with().magnitude(1.1));
/// let worn = world.hold_custom(hero, helm)?;
/// assert_eq!(world.value(hero, armour)?, 17.0);
/// world.release(worn)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct CustomHold {
    pub(crate) label: String,
    pub(crate) kind: SourceKind,
    pub(crate) effects: Vec<With<EffectId>>,
    pub(crate) modifiers: Vec<(AttributeId, Operation, f64)>,
    pub(crate) tags: Vec<TagId>,
    pub(crate) abilities: Vec<(AbilityId, Vec<(ParamId, f64)>)>,
}

impl CustomHold {
    /// An empty hold. Explanations show the label, and events the kind.
    pub fn new(label: impl Into<String>, kind: SourceKind) -> Self {
        let label = label.into();
        Self {
            label,
            kind,
            effects: Vec::new(),
            modifiers: Vec::new(),
            tags: Vec::new(),
            abilities: Vec::new(),
        }
    }

    /// Holds an effect. Its own values come before those given to the hold as a whole.
    pub fn effect(mut self, effect: impl Into<With<EffectId>>) -> Self {
        self.effects.push(effect.into());
        self
    }

    /// Adds a plain modifier, which needs no effect in the rules.
    pub fn modifier(mut self, attribute: AttributeId, operation: Operation, value: f64) -> Self {
        self.modifiers.push((attribute, operation, value));
        self
    }

    /// Grants a tag.
    pub fn tag(mut self, tag: TagId) -> Self {
        self.tags.push(tag);
        self
    }

    /// Grants an ability, and sets those of its params.
    pub fn ability(mut self, ability: AbilityId, params: &[(ParamId, f64)]) -> Self {
        self.abilities.push((ability, params.to_vec()));
        self
    }

    /// Starts giving it a source, a magnitude or params.
    pub fn with(self) -> With<Self> {
        With { what: self, given: ApplyArgs::default() }
    }
}

impl From<CustomHold> for With<CustomHold> {
    fn from(hold: CustomHold) -> Self {
        hold.with()
    }
}
