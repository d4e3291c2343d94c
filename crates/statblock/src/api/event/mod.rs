//! What happened, in order, for the host to drain.

pub(super) mod fields;
pub(super) mod log;
pub(super) mod trim;

use std::time::Duration;

use crate::api::{Field, HitResult};
use crate::base::error::Failure;
use crate::base::handle::{Entity, InstanceId};
use crate::base::ids::{AbilityId, AttributeId, CueId, DamageTypeId, EffectId, KitId, TagId, VitalId};
use crate::base::time::Nanos;

/// Something that happened to one entity.
///
/// ```
/// # use statblock::{Detail, Rules, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let hero = world.spawn();
/// world.apply(hero, rules.effect("Haste")?)?;
/// for event in world.drain_events() {
///     if let Detail::AttributeChanged { old, new, .. } = *event.detail() {
///         assert_eq!((old, new), (1.0, 1.3));
///     }
///     println!("{}", event.named(&rules));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Event {
    #[cfg_attr(feature = "serde", serde(rename = "nanos"))]
    pub(crate) time: Nanos,
    pub(crate) entity: Entity,
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub(crate) detail: Detail,
}

impl Event {
    /// The world's time at which it happened, however the host cut time into steps.
    #[inline]
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.time)
    }

    /// The entity that it happened to.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Its kind, without what it carries.
    #[inline]
    pub fn kind(&self) -> EventKind {
        self.detail.kind()
    }

    /// What it carries.
    #[inline]
    pub fn detail(&self) -> &Detail {
        &self.detail
    }
}

macro_rules! events {
    ($(#[doc = $doc:literal] $kind:ident $name:literal { $(#[doc = $field_doc:literal] $field:ident: $type:ty,)* })*) => {
        /// What an [`Event`] carries.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(tag = "kind", rename_all = "snake_case"))]
        #[non_exhaustive]
        #[repr(u8)] // So that the kind is read off, not worked out.
        pub enum Detail {$(
            #[doc = $doc]
            #[non_exhaustive]
            $kind { $(#[doc = $field_doc] $field: $type,)* },
        )*}

        /// The kinds of [`Event`], for choosing which to record.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum EventKind {$(#[doc = $doc] $kind,)*}

        impl EventKind {
            /// Every kind. Later releases may add more.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its name in scenarios and logs, such as `status_applied`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }
        }

        impl Detail {
            #[inline(always)]
            pub(crate) fn kind(&self) -> EventKind {
                match self { $(Self::$kind { .. } => EventKind::$kind,)* }
            }

            fn describe<'a>(&'a self, fields: &mut fields::Fields<'a>) {
                match self {$(
                    Self::$kind { $($field,)* } => {
                        $(fields::Describe::describe($field, stringify!($field), fields);)*
                    }
                )*}
            }
        }
    };
}

events! {
    /// A lasting effect was applied, anew or again. A held one says so when it is first not dormant.
    StatusApplied "status_applied" {
        /// The effect.
        effect: EffectId,
        /// Its status tag.
        status: Option<TagId>,
        /// The instance that was made or reapplied.
        instance: InstanceId,
        /// The magnitude that the instance has now, after resistance and stacking.
        magnitude: f64,
        /// The time that the instance has left now; `None` lasts until removed.
        duration: Option<Duration>,
        /// The instance's source: who applied the values that it has now.
        source: Option<Entity>,
        /// What it came from.
        source_kind: SourceKind,
        /// The kit of the entity that it was applied to.
        target_kind: Option<KitId>,
    }
    /// An effect met an immunity, or a hook blocked it.
    StatusBlocked "status_blocked" {
        /// The effect.
        effect: EffectId,
        /// Its status tag.
        status: Option<TagId>,
        /// The `Immune.` tag that blocked it; `None` for a hook or diminishing returns.
        immunity: Option<TagId>,
        /// Who tried to apply it.
        source: Option<Entity>,
        /// What it came from.
        source_kind: SourceKind,
    }
    /// An instance ended.
    StatusRemoved "status_removed" {
        /// The effect.
        effect: EffectId,
        /// Its status tag.
        status: Option<TagId>,
        /// The instance, which is now stale.
        instance: InstanceId,
        /// Why it ended.
        cause: RemovalCause,
        /// The world's time since the instance began.
        time_active: Duration,
    }
    /// The sum of magnitude × stacks over an effect's instances that count has changed.
    TotalChanged "total_changed" {
        /// The effect.
        effect: EffectId,
        /// The new sum.
        total: f64,
    }
    /// A periodic effect pulsed.
    Pulse "pulse" {
        /// The effect.
        effect: EffectId,
    }
    /// A pulse was skipped because a formula or calculation failed. The effect goes on.
    PulseFailed "pulse_failed" {
        /// The effect.
        effect: EffectId,
        /// What failed.
        failure: Box<Failure>,
    }
    /// A transaction left an attribute with another value.
    AttributeChanged "attribute_changed" {
        /// The attribute.
        attribute: AttributeId,
        /// Its value before.
        old: f64,
        /// Its value now.
        new: f64,
    }
    /// A tag's count rose from 0. Its parents raise no event.
    TagGained "tag_gained" {
        /// The tag.
        tag: TagId,
    }
    /// A tag's count fell to 0.
    TagLost "tag_lost" {
        /// The tag.
        tag: TagId,
    }
    /// A pool was changed, or arrived at a bound by regenerating or decaying.
    VitalChanged "vital_changed" {
        /// The vital.
        vital: VitalId,
        /// Its value before; for an arrival, the value that it set out from.
        old: f64,
        /// Its value now.
        new: f64,
        /// Its maximum.
        max: f64,
    }
    /// A pool fell to zero.
    VitalDepleted "vital_depleted" {
        /// The vital.
        vital: VitalId,
        /// Its value before.
        old: f64,
        /// Zero.
        new: f64,
        /// Its maximum.
        max: f64,
    }
    /// A pool rose to its maximum.
    VitalFull "vital_full" {
        /// The vital.
        vital: VitalId,
        /// Its value before.
        old: f64,
        /// Its value now.
        new: f64,
        /// Its maximum.
        max: f64,
    }
    /// A hit went through the funnel, even if shields took all of it.
    Damaged "damaged" {
        /// The type of damage.
        damage_type: Option<DamageTypeId>,
        /// What became of the amount.
        result: HitResult,
        /// Who dealt it.
        source: Option<Entity>,
        /// The effect behind it.
        effect: Option<EffectId>,
        /// The ability behind it.
        ability: Option<AbilityId>,
    }
    /// A hit met an immunity, or a hook blocked it.
    DamageBlocked "damage_blocked" {
        /// The type of damage.
        damage_type: Option<DamageTypeId>,
        /// All zero but for `requested`.
        result: HitResult,
        /// Who dealt it.
        source: Option<Entity>,
        /// The `Immune.` tag that blocked it; for a hook, `Immune` itself.
        immunity: TagId,
    }
    /// Healing went through the funnel.
    Healed "healed" {
        /// What became of the amount.
        result: HitResult,
        /// Who healed.
        source: Option<Entity>,
        /// The effect behind it.
        effect: Option<EffectId>,
        /// The ability behind it.
        ability: Option<AbilityId>,
    }
    /// The entity died.
    Died "died" {
        /// The source of what emptied its health.
        killer: Option<Entity>,
    }
    /// The entity was revived.
    Revived "revived" {}
    /// The entity used an ability.
    Activated "activated" {
        /// The ability.
        ability: AbilityId,
        /// Its first target.
        target: Option<Entity>,
    }
    /// A running ability stopped.
    AbilityEnded "ability_ended" {
        /// The ability.
        ability: AbilityId,
        /// Whether it stopped before its time was up.
        cancelled: bool,
    }
    /// A lasting cue began. Overlapping instances share one start and one stop.
    CueStarted "cue_started" {
        /// The cue.
        cue: CueId,
        /// The source of the instance that started it.
        source: Option<Entity>,
        /// That instance's magnitude.
        magnitude: f64,
    }
    /// A lasting cue ended.
    CueStopped "cue_stopped" {
        /// The cue.
        cue: CueId,
        /// The source of the last instance that kept it on.
        source: Option<Entity>,
        /// That instance's magnitude.
        magnitude: f64,
    }
    /// A one-off cue, from an instant effect, an ability or an immunity.
    CuePlayed "cue_played" {
        /// The cue.
        cue: CueId,
        /// Who caused it.
        source: Option<Entity>,
        /// The effect's magnitude, or 0.
        magnitude: f64,
    }
    /// A gameplay event was raised on the entity.
    Emitted "emitted" {
        /// The event's tag.
        tag: TagId,
        /// The other party.
        other: Option<Entity>,
        /// The magnitude that it was given, or 0.
        magnitude: f64,
    }
    /// Something that would not end was cut off.
    LimitReached "limit_reached" {
        /// What was cut off.
        limit: Limit,
    }
    /// A formula failed where nothing could be refused. It keeps its last value, or its actions are skipped.
    FormulaFailed "formula_failed" {
        /// What failed.
        failure: Box<Failure>,
    }
    /// A hook blocked healing.
    HealingBlocked "healing_blocked" {
        /// All zero but for `requested`.
        result: HitResult,
        /// Who healed.
        source: Option<Entity>,
    }
    /// A hook kept another's ability off the entity.
    AbilityBlocked "ability_blocked" {
        /// The ability.
        ability: AbilityId,
        /// Its user.
        source: Option<Entity>,
    }
}

macro_rules! named_enums {
    ($(#[doc = $doc:literal] $type:ident { $(#[doc = $variant_doc:literal] $variant:ident $name:literal,)* })*) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        pub enum $type {$(#[doc = $variant_doc] $variant,)*}

        impl $type {
            /// Every value. Later releases may add more.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in logs.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl fields::Describe for $type {
            fn describe<'a>(&'a self, key: &'static str, fields: &mut fields::Fields<'a>) {
                fields.push(key, Field::Text(self.name().into()));
            }
        }
    )*};
}

named_enums! {
    /// What an effect came from. An effect passes it on to those that it applies.
    SourceKind {
        /// The host, a kit, a vital, a cross-affect or the innate list.
        World "world",
        /// An ability.
        Ability "ability",
        /// An area.
        Area "area",
        /// A surface.
        Surface "surface",
        /// An item.
        Item "item",
    }
    /// A step on a hit's way, in the order of the steps.
    HitStage {
        /// A part as it was asked for.
        Requested "requested",
        /// A part as conversions left it.
        Converted "converted",
        /// An immunity left this part out.
        Immune "immune",
        /// After the source's `damage` or `healing` modifiers.
        Modifiers "modifiers",
        /// After the formula `outgoing`.
        Outgoing "outgoing",
        /// After a `dealing` hook.
        Dealing "dealing",
        /// After an `incoming` hook.
        Incoming "incoming",
        /// After the formula `mitigation`, or that of `[healing]`.
        Mitigation "mitigation",
        /// After the target's `damage_taken` or `healing_taken` modifiers.
        ModifiersTaken "modifiers_taken",
        /// After a `mitigated` hook.
        Mitigated "mitigated",
        /// What a shield left.
        Shield "shield",
        /// After an `unshielded` hook.
        Unshielded "unshielded",
        /// After a `healing` hook.
        Healing "healing",
        /// A hook blocked the hit.
        Blocked "blocked",
        /// What a pool lost or gained.
        Pool "pool",
    }
    /// Why an instance ended.

    RemovalCause {
        /// Its time ran out.
        Expired "expired",
        /// A cleanse took it.
        Cleansed "cleansed",
        /// Its hold was released.
        Released "released",
        /// The host, a `remove` action or a `removed_by` tag took it.
        Removed "removed",
        /// Stacking gave its place to another instance.
        Replaced "replaced",
        /// Its shield or its stacks were used up.
        Spent "spent",
        /// Its holder despawned, or the source that it ends with.
        Despawned "despawned",
    }
    /// What a `limit_reached` event cut off.
    Limit {
        /// Triggers or other follow-ups that kept setting each other off.
        Chain "chain",
        /// Tags, effects and live values that kept changing each other.
        Settling "settling",
        /// A transaction with too many actions, or with effects nested too deep. It changed nothing.
        Transaction "transaction",
        /// One `advance` had too much to do and stopped early. Nothing is lost: advance again.
        Advance "advance",
        /// Too many events were left undrained. Later ones are dropped until the next drain.
        Events "events",
    }
}
