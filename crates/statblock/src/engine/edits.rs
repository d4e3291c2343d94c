//! The commands with which the host does what an action of the rules can.

use std::time::Duration;

use super::{Engine, Sources};
use crate::api::RemovalCause;
use crate::base::error::{Error, ErrorKind, finite};
use crate::base::handle::{Entity, InstanceId};
use crate::base::ids::{AttributeId, EffectId};
use crate::base::time::{self, NEVER};
use crate::rules::Change;
use crate::state::{Deferred, Owner};

impl Engine<'_> {
    pub(super) fn stage_base(
        &mut self,
        entity: Entity,
        attribute: AttributeId,
        change: Change,
        amount: f64,
    ) -> Result<(), Error> {
        let slot = self.reader().slot(entity)?;
        let attribute = self.reader().index(attribute)?;
        let amount = finite("a change to a base", amount)?;
        if self.rules.attributes[attribute].is_derived() {
            let name = &self.rules.names.attributes[attribute];
            return Err(Error::invalid(format_args!("`{name}` is derived, so its base cannot change")));
        }
        self.defer(
            slot,
            Deferred::Base { attribute, change, amount, location: Owner::Attribute(attribute).key("base") },
        );
        Ok(())
    }

    pub(super) fn remove_effect(
        &mut self,
        entity: Entity,
        effect: EffectId,
        source: Option<Entity>,
    ) -> Result<bool, Error> {
        let reader = self.reader();
        let slot = reader.slot(entity)?;
        let effect = reader.index(effect)?;
        source.map_or(Ok(()), |source| reader.check_world(source.world))?;
        let by = source.map_or(Sources::Any, |source| Sources::Only(source.reference()));
        let is_found = self
            .state
            .instances_of(slot, effect)
            .any(|(_, instance)| instance.hold().is_none() && by.include(instance.source));
        self.end_unheld(slot, effect, by, RemovalCause::Removed);
        Ok(is_found)
    }

    pub(super) fn add_stacks(&mut self, instance: InstanceId, delta: i32) -> Result<(), Error> {
        let key = self.reader().find_instance(instance)?;
        // A reload would give the instance the stacks of its hold again.
        if self.state.instance(key.at).hold().is_some() {
            return Err(Error::fixed(
                ErrorKind::Denied,
                "a held instance has the stacks that its hold gives",
            ));
        }
        self.change_stacks(key, delta.into())
    }

    pub(super) fn set_remaining(&mut self, instance: InstanceId, remaining: Duration) -> Result<(), Error> {
        let key = self.reader().find_instance(instance)?;
        if self.state.instance(key.at).ends() == NEVER {
            return Err(Error::fixed(ErrorKind::Denied, "a held or endless instance has no time to set"));
        }
        self.set_time_left(key, time::from_duration(remaining));
        Ok(())
    }
}
