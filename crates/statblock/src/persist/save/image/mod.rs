//! What saves contain: the types of version 1, and a list of extensions for all state that came later.
//!
//! `N` is a name: text, or in the binary form a position in a list of names. Times are nanoseconds on the clock
//! named beside them, and `None` is never. Entities are the bits of handles.

macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug)]
        #[cfg_attr(
            feature = "save",
            derive(serde::Serialize, serde::Deserialize),
            serde(rename_all = "snake_case", deny_unknown_fields)
        )]
        $item
    )*};
}

mod v1;

pub(crate) use v1::*;

/// Version 1 keeps its own name for the type, because errors about JSON of the wrong shape quote that name.
#[cfg(feature = "save")]
pub(crate) type ExportedEntity<N> = v1::Traveller<N>;

stored! {
    /// One fact that version 1 has no place for. Each names its subject: an entity by its handle, and an instance,
    /// a hold or a cooldown by its serial as well. It is written only where it differs from what version 1 implies.
    ///
    /// Add variants at the end and never change one, since the binary form stores a variant's position.
    pub(crate) enum Extension<N> {
        /// Added after the permanent change in `bases`.
        BaseRemainder { entity: u64, attribute: N, remainder: f64 },
        /// An answer of the source that only `stacking.limit` asks for.
        LimitCapture { entity: u64, instance: u64, capture: Capture<N> },
        /// A named value, a var, or another number of an instance. `role` is the cell's stored name.
        Cell { entity: u64, instance: u64, role: N, value: f64 },
        /// The whole time of the instance or the running ability with this serial.
        Duration { entity: u64, serial: u64, whole: u64 },
        /// What the `Activation` of a running ability keeps of the user.
        CastCaptures { entity: u64, serial: u64, captures: Vec<Capture<N>> },
        /// What the later keys of an ability add to a running use.
        Cast { entity: u64, serial: u64, cast: Cast<N> },
        /// The ability that started a group's cooldown.
        CooldownStarter { entity: u64, serial: u64, ability: N },
        /// From `since` on its clock, a cooldown gains `speed` nanoseconds a second. Its `ready` is in that time.
        CooldownSpeed { entity: u64, serial: u64, speed: u64, since: u64 },
        /// As `Cell`, for a time on the entity's own clock.
        TimeCell { entity: u64, instance: u64, role: N, time: u64 },
        /// The ability that applied an instance.
        Ability { entity: u64, instance: u64, ability: N },
        /// The host's label of the entity.
        Label { entity: u64, label: String },
    }

    /// Entities on their way to another world together, each once.
    #[cfg(feature = "save")]
    pub(crate) struct Group<N> {
        pub rules: u64,
        pub now: u64,
        pub entities: Vec<Body<N>>,
    }

    pub(crate) struct Cast<N> {
        /// The clock of the use's `ends`, and of `steps`.
        pub clock: Clock<N>,
        pub is_free: bool,
        pub has_no_target: bool,
        /// The length and the speed of a cooldown that begins when the use ends.
        pub held_charge: Option<(u64, u64)>,
        /// The costs to pay at the finish, by vital.
        pub owed: Vec<(N, f64)>,
        /// The entries of the timeline that are still to come: each one's position and time.
        pub steps: Vec<(u32, u64)>,
        /// The params and named values for each target after the first, if any named value reads `target`.
        pub later_params: Vec<Vec<(N, f64)>>,
    }
}

/// The version of a stored format.
pub(crate) type Version = u32;

/// The latest version: that of the newest kind of extension, or of the newest optional argument in a recording.
pub(crate) const LATEST: Version = 2;

impl<N> Extension<N> {
    /// The first version that has this kind, so that an earlier release can say that a save is too new.
    pub(crate) fn version(&self) -> Version {
        match self {
            Self::BaseRemainder { .. }
            | Self::LimitCapture { .. }
            | Self::Cell { .. }
            | Self::Duration { .. }
            | Self::CastCaptures { .. }
            | Self::Cast { .. }
            | Self::CooldownStarter { .. }
            | Self::CooldownSpeed { .. }
            | Self::TimeCell { .. }
            | Self::Ability { .. }
            | Self::Label { .. } => 2,
        }
    }

    /// Whether the state's hash covers the extension. A label is left out because no rule reads it. The others
    /// that are left out also arise under rules that version 1 could run, whose hashes must not change.
    pub(crate) fn is_hashed(&self) -> bool {
        !matches!(
            self,
            Self::Duration { .. }
                | Self::CastCaptures { .. }
                | Self::CooldownStarter { .. }
                | Self::Ability { .. }
                | Self::Label { .. }
        )
    }

    pub(crate) fn entity(&self) -> u64 {
        match *self {
            Self::BaseRemainder { entity, .. }
            | Self::LimitCapture { entity, .. }
            | Self::Cell { entity, .. }
            | Self::Duration { entity, .. }
            | Self::CastCaptures { entity, .. }
            | Self::Cast { entity, .. }
            | Self::CooldownStarter { entity, .. }
            | Self::CooldownSpeed { entity, .. }
            | Self::TimeCell { entity, .. }
            | Self::Ability { entity, .. }
            | Self::Label { entity, .. } => entity,
        }
    }
}

/// A world, an entity, a group or an activation, with its extensions.
pub(crate) struct Image<T, N> {
    pub contents: T,
    pub extensions: Vec<Extension<N>>,
}

#[cfg(feature = "save")]
impl<N> From<Image<ExportedEntity<N>, N>> for Image<Group<N>, N> {
    fn from(Image { contents, extensions }: Image<ExportedEntity<N>, N>) -> Self {
        let ExportedEntity { rules, now, entity } = contents;
        Self { contents: Group { rules, now, entities: vec![entity] }, extensions }
    }
}

impl<T, N> Image<T, N> {
    /// The earliest version that can hold the image.
    #[cfg(feature = "save")]
    pub(crate) fn version(&self) -> Version {
        self.extensions.iter().map(Extension::version).max().unwrap_or(1)
    }
}
