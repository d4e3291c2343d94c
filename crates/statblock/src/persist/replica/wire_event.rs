//! The events that the server sends to clients, because no comparison of two states would show them.

use std::time::Duration;

use smallvec::{SmallVec, smallvec};

use super::records::{choice, deadline, float, index, optional, optional_word, party, party_words};
use super::wire::{Malformed, word_at};
use super::wire_labels::{self, Origin};
use crate::api::{Detail, EventKind, EventLog, HitResult, RemovalCause, SourceKind};
use crate::base::handle::{Entity, EntityRef, InstanceId};
use crate::base::ids::{AbilityId, DamageTypeId, DamageTypeIx, EffectId, Table, TagId, VitalIx};
use crate::base::time::{self, NEVER};
use crate::query::Reader;
use crate::rules::{Audience, DamageType, Listed, RuleSet};

macro_rules! forwarded {
    ($($kind:ident,)*) => {
        /// The kinds of event that the server sends. The discriminant is the kind's number on the wire.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Forwarded {
            $($kind,)*
        }

        impl Forwarded {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind,)*];

            /// One bit for each [`EventKind`].
            pub(crate) const KINDS: u64 = 0 $(| 1 << EventKind::$kind as u32)*;

            pub(crate) fn of(kind: EventKind) -> Option<Self> {
                match kind {
                    $(EventKind::$kind => Some(Self::$kind),)*
                    _ => None,
                }
            }

            pub(crate) fn kind(self) -> EventKind {
                match self {
                    $(Self::$kind => EventKind::$kind,)*
                }
            }
        }
    };
}

forwarded! {
    VitalChanged,
    VitalDepleted,
    VitalFull,
    Damaged,
    DamageBlocked,
    Healed,
    Died,
    Revived,
    Activated,
    AbilityEnded,
    CuePlayed,
    Pulse,
    StatusBlocked,
    StatusApplied,
    StatusRemoved,
    HealingBlocked,
    AbilityBlocked,
}

/// An event's words, with room for those of a hit.
pub(crate) type EventWords = SmallVec<[u64; 14]>;

/// The kinds of event that clients would get but that the server's world does not record: a bit for each number on
/// the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unrecorded(pub u64);

impl Unrecorded {
    pub(crate) fn of(log: &EventLog) -> Self {
        Self(Forwarded::ALL.iter().rfold(0, |bits, known| bits << 1 | u64::from(!log.records(known.kind()))))
    }

    pub(crate) fn contains(self, kind: EventKind) -> bool {
        Forwarded::of(kind).is_some_and(|known| self.0 >> known as u8 & 1 == 1)
    }
}

/// Who an event is written for.
#[derive(Clone, Copy)]
pub(crate) struct Listener {
    /// The listener's audience for the entity that the event happened to.
    audience: Audience,
    /// The listener's audience for the effect and the ability behind a hit or a healing: `Owner` if the listener owns
    /// the source or the target.
    of_cause: Audience,
}

impl Listener {
    pub(crate) fn of(audience: Audience) -> Self {
        Self { audience, of_cause: audience }
    }

    /// A client that owns a hit's source but not the hit's target.
    pub(crate) const SOURCE: Self = Self { audience: Audience::Public, of_cause: Audience::Owner };
}

/// The source of a hit or a healing. Only those events name the effect and the ability behind them.
pub(crate) fn causer(detail: &Detail) -> Option<Entity> {
    match *detail {
        Detail::Damaged { source, .. } | Detail::Healed { source, .. } => source,
        _ => None,
    }
}

pub(crate) fn is_of_vital(kind: EventKind) -> bool {
    matches!(kind, EventKind::VitalChanged | EventKind::VitalDepleted | EventKind::VitalFull)
}

/// Whether the audience may see any of the pools that a hit can change. The event of a hit of several parts has no
/// `kind`, but has the tag of each type.
fn reaches_shown_pool(
    rules: &RuleSet,
    audience: Audience,
    kind: Option<DamageTypeIx>,
    detail: &Detail,
) -> bool {
    let is_shown =
        |vital: Option<VitalIx>| vital.is_none_or(|vital| rules.visibility.vitals[vital] <= audience);
    let drains_shown = |kind: &DamageType| {
        is_shown(kind.vital) || kind.layers.iter().any(|&(vital, _)| is_shown(Some(vital)))
    };
    match (kind, detail) {
        (Some(kind), _) => drains_shown(&rules.damage_types[kind]),
        (None, Detail::Damaged { tags, .. }) if tags.len() > 1 => {
            let mut kinds =
                rules.damage_types.rows().iter().filter(|kind| tags.contains(&rules.id(kind.tag)));
            if kinds.clone().count() > 1 { kinds.any(drains_shown) } else { is_shown(rules.health) }
        }
        _ => is_shown(rules.health),
    }
}

/// Encodes an event. `None` if the listener must not learn of the event. The effect or ability behind a hit is left
/// blank if the listener may not see it.
pub(crate) fn words(rules: &RuleSet, listener: Listener, detail: &Detail) -> Option<EventWords> {
    let Listener { audience, of_cause } = listener;
    let visibility = &rules.visibility;
    let effect = |id| shown::<EffectId>(rules, &visibility.effects, audience, id);
    let ability = |id| shown::<AbilityId>(rules, &visibility.abilities, audience, id);
    let tag = |id| shown::<TagId>(rules, &visibility.tags, audience, id);
    let with_party = |entity: Option<Entity>, rest: &[u64]| {
        let party = party_words(entity.map_or(EntityRef::NONE, Entity::reference));
        let mut words = EventWords::from_slice(&party);
        words.extend_from_slice(rest);
        words
    };
    // An amount that equals the one before it, as most do, is written as 0, which takes the fewest bytes.
    let hit = |kind: Option<DamageTypeId>, result: HitResult, source, by: [u64; 2]| {
        let kind = kind.and_then(|kind| rules.index(kind));
        let [requested, mitigated, dealt] =
            [result.requested, result.after_mitigation, result.dealt].map(f64::to_bits);
        let absorbed = result.absorbed.to_bits();
        let overkill = result.overkill.to_bits();
        let dealt = unless_same(dealt, mitigated);
        let mitigated = unless_same(mitigated, requested);
        let rest = [requested, mitigated, dealt, absorbed, overkill, optional_word(kind), by[0], by[1]];
        reaches_shown_pool(rules, audience, kind, detail).then(|| with_party(source, &rest))
    };
    let behind = |effect_id: Option<EffectId>, ability_id: Option<AbilityId>| {
        let ability = ability_id.and_then(|id| shown(rules, &visibility.abilities, of_cause, id));
        let effect = effect_id.and_then(|id| shown(rules, &visibility.effects, of_cause, id));
        [optional_word(effect), optional_word(ability)]
    };
    Some(match *detail {
        Detail::VitalChanged { vital, old, new, max }
        | Detail::VitalDepleted { vital, old, new, max }
        | Detail::VitalFull { vital, old, new, max } => {
            let vital = shown(rules, &visibility.vitals, audience, vital)?;
            smallvec![vital.0.into(), old.to_bits(), new.to_bits(), max.to_bits()]
        }
        Detail::Damaged { damage_type, result, source, effect, ability, .. } => wire_labels::appended(
            hit(damage_type, result, source, behind(effect, ability))?,
            rules,
            of_cause,
            detail,
        ),
        Detail::DamageBlocked { damage_type, result, source, immunity } => {
            hit(damage_type, result, source, [tag(immunity)?.0.into(), 0])?
        }
        Detail::Healed { result, source, effect, ability, .. } => wire_labels::appended(
            hit(None, result, source, behind(effect, ability))?,
            rules,
            of_cause,
            detail,
        ),
        Detail::HealingBlocked { result, source } => hit(None, result, source, [0, 0])?,
        Detail::AbilityBlocked { ability: id, source } => with_party(source, &[ability(id)?.0.into()]),
        Detail::Died { killer } => with_party(killer, &[]),
        Detail::Revived {} => EventWords::new(),
        Detail::Activated { ability: id, target } => with_party(target, &[ability(id)?.0.into()]),
        Detail::AbilityEnded { ability: id, cancelled } => smallvec![ability(id)?.0.into(), cancelled.into()],
        Detail::CuePlayed { cue, source, magnitude } => with_party(
            source,
            &[shown(rules, &visibility.cues, audience, cue)?.0.into(), magnitude.to_bits()],
        ),
        Detail::Pulse { effect: id } => smallvec![effect(id)?.0.into()],
        Detail::StatusBlocked { effect: id, immunity, source, source_kind, .. } => {
            let immunity = if let Some(immunity) = immunity { Some(tag(immunity)?) } else { None };
            with_party(source, &[effect(id)?.0.into(), optional_word(immunity), source_kind as u64])
        }
        Detail::StatusApplied { effect: id, instance, magnitude, duration, source, source_kind, .. } => {
            let duration = deadline(duration.map_or(NEVER, time::from_duration));
            let rest = [
                effect(id)?.0.into(),
                instance.serial.into(),
                magnitude.to_bits(),
                duration,
                source_kind as u64,
            ];
            with_party(source, &rest)
        }
        Detail::StatusRemoved { effect: id, instance, cause, .. } => {
            smallvec![effect(id)?.0.into(), instance.serial.into(), cause as u64]
        }
        // A client works these out by comparing states.
        Detail::TotalChanged { .. }
        | Detail::AttributeChanged { .. }
        | Detail::TagGained { .. }
        | Detail::TagLost { .. }
        | Detail::CueStarted { .. }
        | Detail::CueStopped { .. } => return None,
        // Gameplay events and faults stay on the server.
        Detail::Emitted { .. }
        | Detail::PulseFailed { .. }
        | Detail::LimitReached { .. }
        | Detail::FormulaFailed { .. } => return None,
    })
}

/// The id's index, if the audience may see the definition. An event from before a reload may have an id of other
/// rules, which also gives `None`.
fn shown<I: Listed>(
    rules: &RuleSet,
    levels: &Table<I::Ix, Audience>,
    audience: Audience,
    id: I,
) -> Option<I::Ix> {
    rules.index(id).filter(|&index| levels[index] <= audience)
}

/// Swaps 0 and `usual`, so it is its own inverse.
fn unless_same(word: u64, usual: u64) -> u64 {
    if word == usual || word == 0 { word ^ usual } else { word }
}

/// Reads what [`words`] wrote. A status's time active and its holder's kit are left blank, since the client fills
/// those in from its own world.
pub(crate) fn detail(
    reader: Reader<'_>,
    entity: EntityRef,
    kind: Forwarded,
    words: &[u64],
) -> Result<Detail, Malformed> {
    let rules = reader.rules;
    let word = |index| word_at(words, index);
    let source = reader.handle(party(word(0), word(1)));
    let vital =
        || Ok((rules.id(index(&rules.vitals, word(0))?), float(word(1))?, float(word(2))?, float(word(3))?));
    let hit = || {
        let mitigated = unless_same(word(3), word(2));
        let result = HitResult {
            requested: float(word(2))?,
            after_mitigation: float(mitigated)?,
            dealt: float(unless_same(word(4), mitigated))?,
            absorbed: float(word(5))?,
            overkill: float(word(6))?,
        };
        Ok((optional(&rules.damage_types, word(7))?.map(|kind| rules.id(kind)), result))
    };
    let behind = || {
        let effect = optional(&rules.effects, word(8))?;
        let ability = optional(&rules.abilities, word(9))?;
        Ok((effect.map(|effect| rules.id(effect)), ability.map(|ability| rules.id(ability))))
    };
    let effect = |at| {
        let effect = index(&rules.effects, word(at))?;
        Ok((rules.id(effect), rules.effects[effect].status.map(|tag| rules.id(tag))))
    };
    let instance =
        |at| InstanceId { index: entity.index, serial: word(at) as u32, world: reader.host.world_id };
    Ok(match kind {
        Forwarded::VitalChanged => {
            vital().map(|(vital, old, new, max)| Detail::VitalChanged { vital, old, new, max })?
        }
        Forwarded::VitalDepleted => {
            vital().map(|(vital, old, new, max)| Detail::VitalDepleted { vital, old, new, max })?
        }
        Forwarded::VitalFull => {
            vital().map(|(vital, old, new, max)| Detail::VitalFull { vital, old, new, max })?
        }
        Forwarded::Damaged => {
            let ((damage_type, result), (effect, ability)) = (hit()?, behind()?);
            let (tags, params) =
                wire_labels::read(rules, words, Origin { damage: Some(damage_type), effect, ability })?;
            Detail::Damaged { damage_type, result, source, effect, ability, tags, params }
        }
        Forwarded::DamageBlocked => {
            let (damage_type, result) = hit()?;
            Detail::DamageBlocked {
                damage_type,
                result,
                source,
                immunity: rules.id(index(&rules.tags, word(8))?),
            }
        }
        Forwarded::Healed => {
            let (effect, ability) = behind()?;
            let (tags, params) = wire_labels::read(rules, words, Origin { damage: None, effect, ability })?;
            Detail::Healed { result: hit()?.1, source, effect, ability, tags, params }
        }
        Forwarded::HealingBlocked => Detail::HealingBlocked { result: hit()?.1, source },
        Forwarded::AbilityBlocked => {
            Detail::AbilityBlocked { ability: rules.id(index(&rules.abilities, word(2))?), source }
        }
        Forwarded::Died => Detail::Died { killer: source },
        Forwarded::Revived => Detail::Revived {},
        Forwarded::Activated => {
            Detail::Activated { ability: rules.id(index(&rules.abilities, word(2))?), target: source }
        }
        Forwarded::AbilityEnded => Detail::AbilityEnded {
            ability: rules.id(index(&rules.abilities, word(0))?),
            cancelled: word(1) != 0,
        },
        Forwarded::CuePlayed => Detail::CuePlayed {
            cue: rules.id(index(&rules.names.cues, word(2))?),
            source,
            magnitude: float(word(3))?,
        },
        Forwarded::Pulse => Detail::Pulse { effect: effect(0)?.0 },
        Forwarded::StatusBlocked => {
            let ((effect, status), immunity) =
                (effect(2)?, optional(&rules.tags, word(3))?.map(|tag| rules.id(tag)));
            Detail::StatusBlocked {
                effect,
                status,
                immunity,
                source,
                source_kind: choice(SourceKind::ALL, word(4))?,
            }
        }
        Forwarded::StatusApplied => {
            let ((effect, status), magnitude) = (effect(2)?, float(word(4))?);
            let duration = time::to_duration(deadline(word(5)));
            let source_kind = choice(SourceKind::ALL, word(6))?;
            let instance = instance(3);
            Detail::StatusApplied {
                effect,
                status,
                instance,
                magnitude,
                duration,
                source,
                source_kind,
                target_kind: None,
            }
        }
        Forwarded::StatusRemoved => {
            let ((effect, status), cause) = (effect(0)?, choice(RemovalCause::ALL, word(2))?);
            Detail::StatusRemoved {
                effect,
                status,
                instance: instance(1),
                cause,
                time_active: Duration::ZERO,
            }
        }
    })
}
