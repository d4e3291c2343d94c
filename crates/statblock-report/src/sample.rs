//! A moment of the run, with the scenario's names for its entities.

use std::collections::BTreeMap;

use statblock::{Entity, HoldId, HoldSource, HoldView, InstanceView, SourceKind, World};

/// How many events, instances or sources one list shows.
pub(crate) const LISTED: usize = 12;

pub(crate) struct Sample<'a> {
    pub world: &'a World,
    pub names: &'a BTreeMap<Entity, String>,
    pub command: Option<&'a str>,
}

/// Tells where the instances on one entity come from.
pub(crate) struct Sources<'a> {
    sample: &'a Sample<'a>,
    holds: BTreeMap<HoldId, HoldView<'a>>,
}

impl Sample<'_> {
    pub(crate) fn name(&self, entity: Entity) -> &str {
        self.names.get(&entity).map_or("someone", String::as_str)
    }

    pub(crate) fn sources(&self, entity: Entity) -> Sources<'_> {
        let holds = self.world.holds(entity).into_iter().flatten();
        Sources { sample: self, holds: holds.map(|hold| (hold.id(), hold)).collect() }
    }
}

impl Sources<'_> {
    /// `surface Mud`, or `ability FrostBolt by hero`.
    pub(crate) fn describe(&self, instance: &InstanceView<'_>) -> String {
        let rules = self.sample.world.rules();
        let hold = instance.hold().and_then(|hold| self.holds.get(&hold));
        let ability = instance.ability().and_then(|ability| rules.name(ability));
        let effect = rules.name(instance.effect()).unwrap_or_default();
        let means = match (hold, ability, instance.source_kind()) {
            (Some(hold), ..) => format!("{} {}", hold_kind(hold), hold.name()),
            (None, Some(ability), _) => format!("ability {ability}"),
            (None, None, SourceKind::World) => format!("effect {effect}"),
            (None, None, kind) => format!("effect {effect} ({})", kind.name()),
        };
        match instance.source() {
            Some(source) => format!("{means} by {}", self.sample.name(source)),
            None => means,
        }
    }
}

fn hold_kind(hold: &HoldView<'_>) -> &'static str {
    match hold.what() {
        HoldSource::Kit(_) => "kit",
        HoldSource::Item(_) => "item",
        HoldSource::Area(_) => "area",
        HoldSource::Surface(_) => "surface",
        HoldSource::CrossAffect => "cross-affect",
        HoldSource::Ability(_) => "ability",
        HoldSource::Effect(_) => "held effect",
        _ => "hold",
    }
}
