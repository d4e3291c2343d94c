//! Every limit in one place. `docs/limits.md` tells users of them.

/// Bytes in one rule file.
pub(crate) const FILE_BYTES: usize = 16 << 20;
/// Words, signs and lines in one TOML file. Each can cost the parser an error of some hundred bytes.
pub(crate) const TOKENS: usize = 4_000_000;
/// Dots in the keys of one TOML file. Each can cost the parser a table of over a kilobyte.
pub(crate) const KEY_DOTS: usize = 500_000;
/// Filled cells in one table file, over all its sheets. Their text together is held to `FILE_BYTES`.
pub(crate) const CELLS: usize = 500_000;
/// Filled rows at the top of a sheet among which its header is looked for.
pub(crate) const HEADER_ROWS: usize = 100;
#[cfg(feature = "xlsx")]
pub(crate) const SHEETS: usize = 1_000;
/// Bytes that are unpacked from one workbook.
#[cfg(feature = "xlsx")]
pub(crate) const UNPACKED_BYTES: usize = 64 << 20;
/// Cell styles in one workbook. Excel allows 65,490.
#[cfg(feature = "xlsx")]
pub(crate) const CELL_STYLES: usize = 100_000;
/// Bytes in one number format. Excel allows 255 characters.
#[cfg(feature = "xlsx")]
pub(crate) const NUMBER_FORMAT_BYTES: usize = 1_024;
/// Bytes at the start of a file with another ending that are searched for a table's header.
pub(crate) const STRAY_BYTES: usize = 16 << 10;
/// Definitions of one kind. Below `u16::MAX`, which marks "none" in packed indices.
pub(crate) const DEFINITIONS: usize = 65_000;
/// Tags, with their parents and `Immune.` twins.
pub(crate) const TAGS: usize = 1_000_000;
/// Steps from a definition to its furthest ancestor by `extends`.
pub(crate) const ANCESTRY: usize = 32;
/// Numbers, texts, lists and tables that all definitions together copy from their parents, and the bytes of text in
/// those. Without them, a small file could multiply into gigabytes.
pub(crate) const INHERITED_VALUES: usize = 2_000_000;
pub(crate) const INHERITED_BYTES: usize = 32 << 20;
/// Params of one effect, ability or hit; one bit each records which the caller gave.
pub(crate) const PARAMS: usize = 64;
/// Modifiers, triggers and hooks of one effect. Each can add a cell to the effect's instances, and every trigger
/// that runs copies the cells.
pub(crate) const MODIFIERS: usize = 1_000;
pub(crate) const TRIGGERS: usize = 256;
/// Named values of one definition, trigger or hook, and likewise vars of one effect.
pub(crate) const NAMED_VALUES: usize = 64;
/// Conversions in `[damage]`; one bit each records which a part has been through.
pub(crate) const CONVERSIONS: usize = 64;
/// Parts that conversions can make of one type of damage, types in one hit, and pools that one type drains.
pub(crate) const HIT_PARTS: usize = 64;
/// Entries in one ability's `timeline`. A running ability keeps a time for each, and searches them for the next.
pub(crate) const TIMELINE: usize = 256;
/// Bands of one vital; one bit each records which are held.
pub(crate) const BANDS: usize = 32;
/// Steps in `fraction('Health', 20)`. A moving pool wakes at each.
pub(crate) const FRACTION_STEPS: u16 = 1000;
pub(crate) const FORMULA_BYTES: usize = 8192;
pub(crate) const FORMULA_DEPTH: usize = 128;
/// Operations in one evaluation, with every named function expanded.
pub(crate) const FORMULA_STEPS: usize = 20_000;
/// Bytes in the name of a definition, a tag or a cue.
pub(crate) const NAME_BYTES: usize = 256;
/// Bytes in a name in a save, which may have prefixes such as `Immune.Damage.` or `ability:`.
pub(crate) const STORED_NAME_BYTES: usize = 4 * NAME_BYTES;
/// Tables and lists inside each other.
pub(crate) const NESTING: usize = 48;
/// Derived bases that one read of `base("X")` evaluates.
pub(crate) const NESTED_BASES: usize = 32;
/// Values of its source that one instance or activation keeps.
pub(crate) const CAPTURES: usize = 256;
/// Errors that one load reports, and likewise warnings and notes together.
pub(crate) const DIAGNOSTICS: usize = 200;
/// Warnings or notes of one kind that an import shows before it folds the rest into a count.
pub(crate) const REPEATS: usize = 10;
/// Mistakes that are reported of one formula.
pub(crate) const FORMULA_PROBLEMS: usize = 8;

/// Entities in one world.
pub(crate) const ENTITIES: usize = 16_000_000;
/// Instances on one entity.
pub(crate) const INSTANCES: usize = 10_000;
/// Holds on one entity.
pub(crate) const HOLDS: usize = 10_000;
/// Effects, modifiers, tags, abilities and their params in one custom hold.
pub(crate) const CUSTOM_PARTS: usize = 1_000;
/// The label of an entity or of a custom hold.
pub(crate) const LABEL_BYTES: usize = 1_024;
/// Hits, and likewise refusals, in one entity's history.
pub(crate) const HISTORY: u32 = 256;
/// Actions in one transaction, with those of every effect that it applies and for every target.
pub(crate) const ACTIONS: u32 = 1_000_000;
/// Effects and hooks that lead to each other within one transaction.
pub(crate) const NESTED_EFFECTS: u32 = 32;
/// Owners that one kill is shared with.
pub(crate) const KILL_SHARERS: usize = 256;
/// Follow-ups that lead from one to the next.
pub(crate) const CHAIN_DEPTH: u32 = 64;
/// Follow-ups of one command or timer, besides `CHAIN_DEPTH` for each that it sets off itself.
pub(crate) const FOLLOW_UPS: usize = 10_000;
/// A follow-up counts once more against its limit for every this many transactions and actions that it runs.
/// `EFFORT_PER_TIMER` is the same for a timer. Otherwise the limits would multiply, to hours of work.
pub(crate) const EFFORT_PER_FOLLOW_UP: u64 = 256;
pub(crate) const EFFORT_PER_TIMER: u64 = 8;
/// So many steps of settling count as an action.
pub(crate) const SETTLING_STEPS_PER_EFFORT: usize = 4;
/// Steps in settling one entity, besides `SETTLING_STEPS_EACH` for each effect, hold and tag involved.
pub(crate) const SETTLING_STEPS: usize = 256;
pub(crate) const SETTLING_STEPS_EACH: usize = 16;
/// When more instances than this end on one entity at one instant, with no action, they end in one transaction. A
/// transaction for each would sum the modified attributes again every time.
pub(crate) const SEPARATE_ENDINGS: usize = 64;
pub(crate) const TIME_SCALE: f64 = 1_000.0;
/// The speed at which a cooldown returns.
pub(crate) const RECHARGE_SPEED: f64 = 1_000_000.0;
/// Activations by the rules that may wait undrained. Beyond that the oldest are dropped.
pub(crate) const UNDRAINED_ACTIVATIONS: usize = 100_000;
/// Pulses of one instance in one tick of a named clock.
pub(crate) const PULSES_PER_TICK: u64 = 1_000;
/// Events that may wait undrained, unless the host sets another limit.
pub(crate) const UNDRAINED_EVENTS: usize = 4_000_000;

/// A band that reverses its own pool's direction again within this many nanoseconds would do so for ever.
pub(crate) const CHATTER_NANOS: u64 = 1_000;
/// Times in one transaction that a new rate may start to refill the same empty pool.
pub(crate) const REFILLS: usize = 4;
/// Things that one world ever creates: entities, instances, holds, cooldowns. A timer has 60 bits for the serial.
pub(crate) const SERIALS: u64 = (1 << 60) - 1;
/// Timers that one `catch_up` may run.
pub(crate) const CATCH_UP_STEPS: u64 = 1_000_000_000;

/// Timers that one `advance` may run: a million, and for each that was waiting, 100 per second that has passed.
/// So an absence of any real length passes in one call, and a runaway period is stopped at once.
pub(crate) fn advance_steps(timers: usize, seconds: u64) -> u64 {
    const MOST: u64 = 200_000_000;
    (timers as u64).saturating_mul(seconds + 1).saturating_mul(100).saturating_add(1_000_000).min(MOST)
}

/// Vitals and bases that one bulk effect changes.
pub(crate) const BULK_LANES: usize = 8;
/// Periodic bulk effects that run at once.
pub(crate) const BULK_RUNS: usize = 10_000;
/// Bytes in a save, an exported entity or a recording.
#[cfg(feature = "save")]
pub(crate) const SAVE_BYTES: usize = 1 << 30;

/// Entity slots in a client's world. A server cannot replicate an entity whose index is this or higher.
#[cfg(feature = "replica")]
pub(crate) const REPLICA_SLOTS: u32 = 2_000_000;

/// No total of magnitudes below this can overflow, whatever the stacks and instances.
pub(crate) const SAFE_MAGNITUDE: f64 = 1e290;

/// The entries of one list by rank.
pub(crate) const RANKS: usize = 1_000;

/// The formulas in one tooltip.
pub(crate) const TOOLTIP_NUMBERS: usize = 256;
