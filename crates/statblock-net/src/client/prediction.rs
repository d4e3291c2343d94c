//! What a client can be wrong about.

use statblock::replica::Topic;
use statblock::{AbilityId, CueId, EffectId, VitalId};

/// Something that a client showed ahead of the server. See [`ClientEvent::Mispredicted`](crate::ClientEvent).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Prediction {
    /// The ability was used.
    Activation(AbilityId),
    /// The ability ran its full time, or was cancelled.
    AbilityEnd(AbilityId),
    /// Using the ability left it with a certain cooldown.
    Cooldown(AbilityId),
    /// The effect was applied, with a certain magnitude and duration.
    Status(EffectId),
    /// An instance of the effect ended, for a certain cause.
    StatusEnd(EffectId),
    /// The effect pulsed.
    Pulse(EffectId),
    /// The one-off cue played, with a certain magnitude.
    Cue(CueId),
    /// The vital changed.
    Vital(VitalId),
}

impl Prediction {
    pub(super) fn about(topic: Topic) -> Self {
        match topic {
            Topic::Activation(ability) => Self::Activation(ability),
            Topic::AbilityEnd(ability) => Self::AbilityEnd(ability),
            Topic::Cooldown(ability) => Self::Cooldown(ability),
            Topic::Status(effect) => Self::Status(effect),
            Topic::StatusEnd(effect) => Self::StatusEnd(effect),
            Topic::Pulse(effect) => Self::Pulse(effect),
            Topic::Cue(cue) => Self::Cue(cue),
            Topic::Vital(vital) => Self::Vital(vital),
        }
    }
}
