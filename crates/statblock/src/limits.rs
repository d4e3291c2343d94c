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
