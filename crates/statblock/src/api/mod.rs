//! What the host gives and gets: commands, their arguments and outcomes, events and readings.

mod bulk;
mod command;
mod event;
mod history;
mod hit_explanation;
mod name_or;
mod readings;
pub(crate) mod table;

pub use bulk::BulkEffect;
pub(crate) use command::CommandKind;
pub use command::arguments::{Activation, Aim, CustomHold, Hit, HitData, With};
pub(crate) use command::arguments::{ApplyArgs, HitContext};
pub use command::queue::{CommandQueue, Ticket};
pub use command::{BatchError, Command, Outcome};
pub use event::fields::{Field, NamedEvent};
pub use event::list::EventList;
pub(crate) use event::log::EventLog;
pub use event::trim::Trim;
pub use event::{Detail, Event, EventKind, HitStage, Limit, RemovalCause, SourceKind};
pub(crate) use history::History;
pub use history::PastRefusal;
pub use hit_explanation::{HitExplanation, HitStep};
pub use name_or::{NameExt, NameOr, NamedAim, NamedWith};
pub use readings::{Anchor, HitResult, Reading};
