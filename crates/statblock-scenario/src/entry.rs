//! A run as data.

use std::time::Duration;

use statblock::{Diagnostic, Entity, Event, Field, InstanceId, Rules, World};

use crate::failure::Failure;
use crate::line::Line;
use crate::roster::Roster;
use crate::runner::Runner;
use crate::text::did_you_mean;

/// Is told of everything in a run, in order. What it ignores costs next to nothing.
pub type Observer<'a> = dyn FnMut(Entry<'_>) + 'a;

/// One thing that a run did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Entry<'a> {
    /// The rules loaded, but with this warning.
    Warning(&'a Diagnostic),
    /// A comment that has a line to itself, without its `#`.
    Comment(&'a str),
    /// A command ran or was refused. Its events follow.
    #[non_exhaustive]
    Command {
        /// The world's time.
        time: Duration,
        /// Where it is written.
        line: &'a Line,
        /// The command, without its `at`, outcome and comment.
        text: &'a str,
        /// The amount that it gave, or 0 if it found nothing to act on.
        number: Option<f64>,
        /// Why it was refused.
        refusal: Option<&'a str>,
    },
    /// Some events. A long wait comes in many parts.
    Events(Happenings<'a>),
    /// An `expect` held.
    #[non_exhaustive]
    Met {
        /// The world's time.
        time: Duration,
        /// What was expected.
        formula: &'a str,
    },
    /// What `print` or `explain` says, or what a `load` or a `reload` renamed and dropped.
    #[non_exhaustive]
    Output {
        /// The world's time.
        time: Duration,
        /// One line or several.
        text: &'a str,
    },
    /// A line failed.
    Failure(&'a Failure),
    /// How things stand at the end of a wait or of a line, once the world has started.
    State(State<'a>),
}

/// A world with the scenario's names for its entities.
#[derive(Clone, Copy, Debug)]
pub struct State<'a> {
    world: &'a World,
    roster: &'a Roster,
}

impl<'a> State<'a> {
    /// The world. Its events have all been told.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The entities that have not despawned, with their names, in the order of [`World::entities`].
    pub fn entities(&self) -> impl Iterator<Item = (&'a str, Entity)> + use<'a> {
        let roster = self.roster;
        self.world.entities().map(move |entity| (roster.name(entity), entity))
    }

    /// The scenario's name for an entity, even one that has despawned.
    pub fn name(&self, entity: Entity) -> &'a str {
        self.roster.name(entity)
    }

    /// The entity of a name, or else the nearest name as a question, if any is near.
    #[doc(hidden)]
    pub fn find(&self, name: &str) -> Result<Entity, Option<String>> {
        self.roster.find(name).ok_or_else(|| did_you_mean(name, self.roster.names()))
    }
}

impl Runner {
    pub(crate) fn state(&self) -> Entry<'_> {
        Entry::State(self.named_world())
    }

    pub(crate) fn named_world(&self) -> State<'_> {
        State { world: &self.world, roster: &self.roster }
    }
}

/// Events in the order in which they happened.
#[derive(Clone, Copy, Debug)]
pub struct Happenings<'a> {
    pub(crate) events: &'a [Event],
    pub(crate) rules: &'a Rules,
    pub(crate) roster: &'a Roster,
    /// The instances that an entity has just spawned with, and that do not count yet.
    pub(crate) dormant: &'a [InstanceId],
}

impl<'a> Happenings<'a> {
    /// Each of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Happening<'a>> + use<'a> {
        let among = *self;
        (0..self.events.len()).map(move |index| Happening { among, index })
    }
}

/// An event with the names of the rules and the scenario. It prints in plain words, without its entity.
#[derive(Clone, Copy, Debug)]
pub struct Happening<'a> {
    pub(crate) among: Happenings<'a>,
    pub(crate) index: usize,
}

impl<'a> Happening<'a> {
    /// The library's event.
    pub fn event(&self) -> &'a Event {
        &self.among.events[self.index]
    }

    /// The scenario's name for the entity that it happened to.
    pub fn entity(&self) -> &'a str {
        self.name(self.event().entity())
    }

    /// The effect, attribute, tag, vital, damage type, ability or cue that it is about.
    pub fn subject(&self) -> Option<&'a str> {
        self.event().named(self.among.rules).subject()
    }

    /// As [`NamedEvent::fields`](statblock::NamedEvent::fields), with entities as their names.
    pub fn fields(&self) -> Vec<(&'static str, Field<'a>)> {
        let mut fields = self.event().named(self.among.rules).fields();
        for (_, field) in &mut fields {
            if let Field::Entity(entity) = *field {
                *field = Field::Text(self.name(entity).into());
            }
        }
        fields
    }

    pub(crate) fn name(&self, entity: Entity) -> &'a str {
        self.among.roster.name(entity)
    }
}
