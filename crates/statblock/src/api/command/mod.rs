//! Commands as values, for batches, queues, previews and recordings.

pub(super) mod arguments;
pub(super) mod queue;

use std::fmt;
use std::sync::Arc;

use crate::api::{Activation, Aim, BulkEffect, CustomHold, Hit, HitResult, With};
use crate::base::error::Error;
use crate::base::handle::{BulkId, Entity, HoldId, InstanceId};
use crate::base::ids::*;

/// A change that has not been made yet. Each constructor matches the [`World`](crate::World) method of its name.
///
/// ```
/// # use statblock::{Command, Rules, World};
/// # let rules = Rules::pack("adventure")?;
/// # let mut world = World::new(rules.clone());
/// # let hero = world.spawn();
/// # let (boots, plate) = (rules.item("TrailBoots")?, rules.item("IronPlate")?);
/// # world.equip(hero, boots)?;
/// // One transaction: both happen, or neither.
/// world.batch(&[Command::unequip(hero, boots), Command::equip(hero, plate)])?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Command(pub(crate) CommandKind);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CommandKind {
    Spawn(Option<With<KitId>>),
    Despawn(Entity),
    SetKit(Entity, With<KitId>),
    Apply(Entity, With<EffectId>),
    Remove(InstanceId),
    Cleanse(Entity, TagId, Option<u32>),
    Hold(Entity, With<EffectId>),
    HoldCustom(Entity, Box<With<CustomHold>>),
    Release(HoldId),
    Equip(Entity, With<ItemId>),
    Unequip(Entity, ItemId),
    Enter(Entity, With<AreaId>),
    Leave(Entity, AreaId),
    Stand(Entity, With<SurfaceId>),
    StepOff(Entity),
    Tag(Entity, TagId),
    Untag(Entity, TagId),
    Emit(Entity, TagId, Option<Entity>, f64),
    Modify(Entity, VitalId, f64),
    Drain(Entity, VitalId, f64),
    Set(Entity, VitalId, f64),
    Fill(Entity, VitalId),
    Damage(Entity, Hit),
    Heal(Entity, Hit),
    Kill(Entity, Option<Entity>),
    Revive(Entity, f64),
    Activate(Entity, Aim),
    Cancel(Entity, AbilityId),
    ReportHit(Activation, Entity),
    Tick(Entity, ClockId),
    SetTimeScale(Entity, f64),
    SetCrossAffects(bool),
    SetBulk(Entity, bool),
    ApplyBulk(BulkEffect, Option<Arc<[Entity]>>),
    StopBulk(BulkId),
}

/// What a command gave back: the same as the [`World`](crate::World) method of its name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The command has nothing to tell.
    Done,
    /// The new entity.
    Spawned(Entity),
    /// The instance, unless the effect was instant.
    Applied(Option<InstanceId>),
    /// The hold.
    Held(HoldId),
    /// Whether there was anything to release, take or cancel.
    Found(bool),
    /// How many effects a cleanse removed.
    Cleansed(u32),
    /// What a drain took.
    Drained(f64),
    /// What became of damage or healing.
    Hit(HitResult),
    /// The activation.
    Activated(Activation),
    /// The running bulk effect, unless it was instant.
    AppliedBulk(Option<BulkId>),
}

/// The command that made a batch fail. No command of the batch took effect.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchError {
    pub(crate) index: Option<usize>,
    pub(crate) error: Error,
}

impl BatchError {
    /// Its position in the batch; `None` if the fault lies in what the commands would lead to together.
    pub fn index(&self) -> Option<usize> {
        self.index
    }

    /// Why it was refused.
    pub fn error(&self) -> &Error {
        &self.error
    }
}

impl fmt::Display for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(f, "command {index} of the batch: {}", self.error),
            None => write!(f, "the batch: {}", self.error),
        }
    }
}

impl std::error::Error for BatchError {}

impl Command {
    /// As [`World::spawn`](crate::World::spawn).
    pub fn spawn() -> Self {
        Self(CommandKind::Spawn(None))
    }
}

impl CommandKind {
    /// Whether it concerns the world as a whole, so that [`Self::entities`] does not tell what it reaches.
    pub(crate) fn is_global(&self) -> bool {
        use CommandKind::*;
        matches!(self, Spawn(_) | SetCrossAffects(_) | SetBulk(..) | ApplyBulk(..) | StopBulk(_))
    }

    /// Visits every entity that it names; for an instance or a hold, only the index of its entity is known.
    pub(crate) fn entities(&self, visit: &mut impl FnMut(u32)) {
        use CommandKind::*;
        let (entity, other) = match self {
            Spawn(kit) => (None, kit.as_ref().and_then(|kit| kit.given.source)),
            SetCrossAffects(_) | SetBulk(..) | ApplyBulk(..) | StopBulk(_) => (None, None),
            Remove(InstanceId { index, .. }) | Release(HoldId { index, .. }) => return visit(*index),
            SetKit(entity, With { given, .. })
            | Apply(entity, With { given, .. })
            | Hold(entity, With { given, .. })
            | Equip(entity, With { given, .. })
            | Enter(entity, With { given, .. })
            | Stand(entity, With { given, .. }) => (Some(entity), given.source),
            HoldCustom(entity, hold) => {
                hold.what
                    .effects
                    .iter()
                    .filter_map(|effect| effect.given.source)
                    .for_each(|source| visit(source.index));
                (Some(entity), hold.given.source)
            }
            Damage(entity, hit) | Heal(entity, hit) => (Some(entity), hit.source),
            Emit(entity, _, other, _) | Kill(entity, other) => (Some(entity), *other),
            Activate(entity, aim) => {
                aim.targets.iter().for_each(|target| visit(target.index));
                (Some(entity), None)
            }
            ReportHit(activation, target) => (Some(target), Some(activation.user)),
            Despawn(entity)
            | Cleanse(entity, ..)
            | Unequip(entity, _)
            | Leave(entity, _)
            | StepOff(entity)
            | Tag(entity, _)
            | Untag(entity, _)
            | Modify(entity, ..)
            | Drain(entity, ..)
            | Set(entity, ..)
            | Fill(entity, _)
            | Revive(entity, _)
            | Cancel(entity, _)
            | Tick(entity, _)
            | SetTimeScale(entity, _) => (Some(entity), None),
        };
        entity.copied().into_iter().chain(other).for_each(|entity| visit(entity.index));
    }
}
