//! Every limit in one place. `docs/limits.md` tells users of them.

/// Bytes in one rule file.
pub(crate) const FILE_BYTES: usize = 16 << 20;
/// Definitions of one kind. Below `u16::MAX`, which marks "none" in packed indices.
pub(crate) const DEFINITIONS: usize = 65_000;
/// Tags, with their parents and `Immune.` twins.
pub(crate) const TAGS: usize = 1_000_000;
/// Params of one effect, ability or hit; one bit each records which the caller gave.
pub(crate) const PARAMS: usize = 64;
/// Bands of one vital; one bit each records which are held.
pub(crate) const BANDS: usize = 32;
pub(crate) const FORMULA_BYTES: usize = 8192;
pub(crate) const FORMULA_DEPTH: usize = 128;
/// Operations in one evaluation, with every named function expanded.
pub(crate) const FORMULA_STEPS: usize = 20_000;
/// Bytes in the name of a definition, a tag or a cue.
pub(crate) const NAME_BYTES: usize = 256;
/// Tables and lists inside each other.
pub(crate) const NESTING: usize = 48;
/// Derived bases that one read of `base("X")` evaluates.
pub(crate) const NESTED_BASES: usize = 32;
/// Values of its source that one instance or activation keeps.
pub(crate) const CAPTURES: usize = 256;
/// Errors that one load reports, and likewise warnings and notes together.
pub(crate) const DIAGNOSTICS: usize = 200;
/// Mistakes that are reported of one formula.
pub(crate) const FORMULA_PROBLEMS: usize = 8;
