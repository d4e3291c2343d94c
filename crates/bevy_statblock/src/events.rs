//! What happened, in Bevy's terms. Each type here is both a message and an event for observers.
//!
//! An event is published after the fact, so its entity may have despawned since: the end of a block ends its
//! statuses and cues, and those events still name the entity that had it.

use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::{Entity, EntityEvent, Event, Message, World};
use statblock::*;

use crate::links::Links;
use crate::publish::announce;

/// Every event of every kind, in the order in which they happened: for a combat log or telemetry.
/// It derefs to the library's own event, in which entities are handles.
#[derive(Message, Event, Clone, Debug, PartialEq)]
pub struct StatEvent {
    event: statblock::Event,
    entity: Option<Entity>,
    other: Option<Entity>,
}

impl StatEvent {
    /// The entity that it happened to. A block without one raises only this kind of event.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// The source, killer, target or other party, if there is one and it has an entity.
    pub fn other(&self) -> Option<Entity> {
        self.other
    }

    pub(crate) fn new(event: statblock::Event, links: &Links) -> Self {
        let other = other_party(event.detail()).and_then(|other| links.addressee(other));
        Self { entity: links.addressee(event.entity()), other, event }
    }

    pub(crate) fn publish(self, world: &mut World) {
        announce(world, self.clone());
        if let Some(entity) = self.entity {
            self.publish_by_kind(entity, world);
        }
    }
}

impl Deref for StatEvent {
    type Target = statblock::Event;

    fn deref(&self) -> &Self::Target {
        &self.event
    }
}

/// Rules have taken effect: the first, or those of a reload.
#[derive(Message, Event, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RulesLoaded {
    /// The names in use that a reload renamed or dropped.
    pub changes: Changes,
}

/// Rule assets could not be used. The rules from before, if there are any, stay in force. It prints as it is logged.
#[derive(Message, Event, Clone, Debug, PartialEq)]
pub struct RulesRejected {
    pub(crate) report: String,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl RulesRejected {
    /// The mistakes in the files. There are none if the trouble was in getting at them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for RulesRejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// A type for each variant of [`Detail`]. `with` names the field that holds a second entity.
macro_rules! kinds {
    ($(
        $(#[$doc:meta])+
        $kind:ident { $($(#[$about:meta])+ $field:ident: $type:ty,)* } $(with $other:ident)?;
    )*) => {
        $(
            $(#[$doc])+
            #[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct $kind {
                /// The entity that it happened to.
                pub entity: Entity,
                /// The stat world's time at which it happened, which may lie inside a step.
                pub time: Duration,
                $(
                    $(#[$about])+
                    pub $field: $type,
                )*
                $(
                    /// The other party, unless there is none or it had despawned before.
                    pub $other: Option<Entity>,
                )?
            }
        )*

        pub(crate) fn register(app: &mut App) {
            app.add_message::<StatEvent>().add_message::<RulesLoaded>().add_message::<RulesRejected>();
            $(app.add_message::<$kind>();)*
        }

        fn other_party(detail: &Detail) -> Option<statblock::Entity> {
            match *detail {
                $($(Detail::$kind { $other, .. } => $other,)?)*
                _ => None,
            }
        }

        impl StatEvent {
            fn publish_by_kind(&self, entity: Entity, world: &mut World) {
                let time = self.time();
                match self.detail().clone() {
                    $(Detail::$kind { $($field,)* .. } => {
                        announce(world, $kind { entity, time, $($field,)* $($other: self.other)? });
                    })*
                    _ => {}
                }
            }
        }
    };
}

include!("events/generated.rs");
