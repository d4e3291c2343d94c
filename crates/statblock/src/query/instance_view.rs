//! An instance as the host sees it.

use std::fmt;
use std::time::Duration;

use super::Reader;
use crate::api::SourceKind;
use crate::base::handle::{Entity, HoldId, InstanceId};
use crate::base::ids::{AbilityId, ClockId, EffectId, ParamId, TagId};
use crate::base::time;
use crate::rules::{Clock, Effect};
use crate::state::{HoldKind, Instance, InstanceFlag, InstanceKey, InstanceRef, Slot};

/// One instance of an effect on an entity. It borrows the world, and no method allocates.
#[derive(Clone, Copy)]
pub struct InstanceView<'a> {
    reader: Reader<'a>,
    key: InstanceKey,
    instance: &'a Instance,
    effect: &'a Effect,
}

/// Why an instance or a modifier does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Inactive {
    /// A stronger instance counts in its place, or stronger modifiers fill its group.
    Weaker,
    /// Its `suspended_by`, `active_while` or `active_if` says so.
    Suspended,
    /// It is held, and the holder is immune.
    Immune,
    /// It is held, and its `requires` or `blocked_by` fails.
    Requirements,
    /// An override decides the attribute.
    Overridden,
}

impl Inactive {
    /// Its name in explanations.
    pub fn name(self) -> &'static str {
        match self {
            Self::Weaker => "weaker",
            Self::Suspended => "suspended",
            Self::Immune => "immune",
            Self::Requirements => "requirements",
            Self::Overridden => "overridden",
        }
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn instance_view(self, key: InstanceKey) -> InstanceView<'a> {
        let instance = self.state.instance(key.at);
        InstanceView { reader: self, key, instance, effect: &self.rules.effects[instance.effect] }
    }

    pub(crate) fn instance_views(self, slot: Slot) -> impl Iterator<Item = InstanceView<'a>> {
        let positions = 0..self.state.list::<InstanceRef>(slot).len();
        let views = positions.map(move |position| self.instance_view(self.state.key_at(slot, position)));
        views.filter(|view| !view.instance.is(InstanceFlag::Spent))
    }
}

impl<'a> InstanceView<'a> {
    /// Its handle.
    pub fn id(&self) -> InstanceId {
        let alias = self.reader.host.replica.as_ref().and_then(|aliases| aliases.get(&self.key.serial));
        InstanceId {
            serial: alias.copied().unwrap_or(self.key.serial as u32),
            ..self.reader.instance_id(self.key)
        }
    }

    /// Its effect.
    pub fn effect(&self) -> EffectId {
        self.reader.rules.id(self.instance.effect)
    }

    /// The effect's status tag.
    pub fn status(&self) -> Option<TagId> {
        self.effect.status.map(|tag| self.reader.rules.id(tag))
    }

    /// The effect's `name`, or else the name that it is defined under.
    pub fn name(&self) -> &'a str {
        self.effect.label.as_ref().unwrap_or(&self.reader.rules.names.effects[self.instance.effect])
    }

    /// The effect's `description`.
    pub fn description(&self) -> Option<&'a str> {
        self.effect.description.as_deref()
    }

    /// The effect's `icon`.
    pub fn icon(&self) -> Option<&'a str> {
        self.effect.icon.as_deref()
    }

    /// Its strength, after resistance.
    pub fn magnitude(&self) -> f64 {
        self.instance.magnitude
    }

    /// At least 1.
    pub fn stacks(&self) -> u32 {
        self.instance.stacks
    }

    /// Who applied it. That entity may have despawned since.
    pub fn source(&self) -> Option<Entity> {
        self.reader.handle(self.instance.source)
    }

    /// What it came from.
    pub fn source_kind(&self) -> SourceKind {
        self.instance.source_kind
    }

    /// The time left on its clock; `None` if it lasts until removed or released.
    pub fn remaining(&self) -> Option<Duration> {
        time::to_duration(time::until(
            self.instance.ends(),
            self.reader.state.clock_now(self.key.slot, self.effect.clock),
        ))
    }

    /// The whole of which [`Self::remaining`] is the rest: the time that it had left when an application or a lost
    /// stack last set that time. `None` if it lasts until removed or released.
    pub fn duration(&self) -> Option<Duration> {
        Some(self.remaining()?.max(Duration::from_nanos(self.instance.duration)))
    }

    /// The named clock that it runs on, where each second of [`Self::remaining`] is one tick.
    pub fn clock(&self) -> Option<ClockId> {
        if let Clock::Named(clock) = self.effect.clock { Some(self.reader.rules.id(clock)) } else { None }
    }

    /// What its shield can still absorb; 0 without one.
    pub fn shield(&self) -> f64 {
        self.reader.state.shield(self.key.slot, self.effect, self.instance)
    }

    /// The value of a param that its effect declares.
    pub fn param(&self, param: ParamId) -> Option<f64> {
        let position = self.effect.params.position(self.reader.index(param).ok()?)?;
        Some(f64::from_bits(self.reader.state.cell(self.instance, position)))
    }

    /// Its rank; 1 if its effect has no use for one.
    pub fn rank(&self) -> f64 {
        self.effect
            .rank
            .as_ref()
            .map_or(1.0, |rank| f64::from_bits(self.reader.state.cell(self.instance, rank.position)))
    }

    /// Each of its effect's `vars` with its value now, in the order of their names.
    pub fn vars(&self) -> impl Iterator<Item = (&'a str, f64)> + use<'a> {
        let &Self { reader, key, instance, effect } = self;
        let cells = reader.state.cells(effect, instance);
        let now = reader.state.own_now(key.slot);
        effect
            .vars
            .iter()
            .enumerate()
            .map(move |(position, var)| (&*var.name, effect.var_in(cells, position, now)))
    }

    /// The ability that applied it, itself or through other effects. Only the holder's owner knows this on a client.
    pub fn ability(&self) -> Option<AbilityId> {
        self.instance.ability.get().map(|ability| self.reader.rules.id(ability))
    }

    /// The hold that keeps it there. An innate effect has none that could be released.
    pub fn hold(&self) -> Option<HoldId> {
        let serial = self.instance.hold().filter(|&serial| serial != HoldKind::INNATE_SERIAL)?;
        Some(self.reader.hold_id(self.key.slot, serial))
    }

    /// Why it does not count; `None` if it does.
    pub fn inactive(&self) -> Option<Inactive> {
        self.reader.why_inactive(self.key.slot, self.instance).map(|(why, _)| why)
    }
}

impl fmt::Debug for InstanceView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InstanceView")
            .field("name", &self.name())
            .field("magnitude", &self.magnitude())
            .field("stacks", &self.stacks())
            .field("source", &self.source())
            .field("remaining", &self.remaining())
            .field("inactive", &self.inactive())
            .finish()
    }
}
