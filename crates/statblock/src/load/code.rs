//! The kinds of warning. `docs/workbench.md` has a row for each.

/// What a warning is about. A warning cannot be reported without one, so `# allow:` can silence every warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    // From every load.
    DeadTag,
    Duplicate,
    EmptyVital,
    Feedback,
    FixedPeriod,
    HiddenWord,
    IdleImmunity,
    Ignored,
    NeverFinite,
    Placeholders,
    ShadowedParam,
    Unused,
    // From tables and imports.
    Altered,
    Encoding,
    NotImported,
    OddCell,
    Skipped,
    StrayRow,
    Uncalculated,
    // From a review only.
    Clamped,
    Misspelt,
    NoTarget,
    NoTell,
    SelfCancel,
    Unpayable,
    Untranslated,
}

impl Code {
    /// The word that follows `# allow:`. Rule files hold these words, so a word never changes.
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::DeadTag => "dead-tag",
            Self::Duplicate => "duplicate",
            Self::EmptyVital => "empty-vital",
            Self::Feedback => "feedback",
            Self::FixedPeriod => "fixed-period",
            Self::HiddenWord => "hidden-word",
            Self::IdleImmunity => "idle-immunity",
            Self::Ignored => "ignored",
            Self::NeverFinite => "never-finite",
            Self::Placeholders => "placeholders",
            Self::Untranslated => "untranslated",
            Self::ShadowedParam => "shadowed-param",
            Self::Unused => "unused",
            Self::Altered => "altered",
            Self::Encoding => "encoding",
            Self::NotImported => "not-imported",
            Self::OddCell => "odd-cell",
            Self::Skipped => "skipped",
            Self::StrayRow => "stray-row",
            Self::Uncalculated => "uncalculated",
            Self::Clamped => "clamped",
            Self::Misspelt => "misspelt",
            Self::NoTarget => "no-target",
            Self::NoTell => "no-tell",
            Self::SelfCancel => "self-cancel",
            Self::Unpayable => "unpayable",
        }
    }
}
