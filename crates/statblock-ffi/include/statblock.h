// statblock: the stats, status effects, vitals and abilities of a game. docs/c.md is the manual.
// Generated from crates/statblock-ffi/src by its test `generated`. Do not edit.
//
// Statuses  A call that can fail returns one, and statblock_last_message() then says why.
// Objects   Where a comment says to free a result, pass it to statblock_free. Using it after that is an error.
// Pointers  The library keeps none after a call, but for a calculation's. None may be null unless its comment says so,
//           or its count is 0.
// Structs   One that begins with `size` may gain fields in a later release. Start it as STATBLOCK_INIT, whether you or
//           the library fills it in. In an array for results, the first element's size stands for all.
// Lists     A function with `capacity` and `count` writes what fits, and sets `count` to how many there are. If that is
//           more, it returns STATBLOCK_TOO_SMALL. Bytes are written whole or not at all.
// Text      It is UTF-8 and ends in a zero, even if it was cut short. `length` leaves the zero out, and may be null.

#ifndef STATBLOCK_H
#define STATBLOCK_H

#include <stddef.h>
#include <stdint.h>

/// The release of this header, in the form of statblock_version().
#define STATBLOCK_VERSION 1000

/// The time of what has no end.
#define STATBLOCK_FOREVER INT64_MAX

/// The most bytes that a packet has.
#define STATBLOCK_MAX_PACKET 1200

/// Seconds as a statblock_time, to the nearest nanosecond.
#define STATBLOCK_SECONDS(seconds) ((statblock_time)(0.5 + 1e9 * (seconds)))

/// An initializer that sets a struct's size, and the rest to 0.
#ifdef __cplusplus
#define STATBLOCK_INIT(type) ([] { type blank{}; blank.size = sizeof blank; return blank; }())
#else
#define STATBLOCK_INIT(type) {.size = sizeof(type)}

/// A command in one expression: STATBLOCK_COMMAND(APPLY, .entity = goblin, .id = slow).
#define STATBLOCK_COMMAND(name, ...) \
    ((statblock_command){.size = sizeof(statblock_command), .kind = STATBLOCK_COMMAND_##name, __VA_ARGS__})
#endif

#ifdef __cplusplus
extern "C" {
#endif

// ==== Handles, ids and time ====
// Each handle and id is 64 bits, and 0 stands for none.

/// 0 is false, and anything else true. The library gives 0 or 1.
typedef uint32_t statblock_bool;

/// Nanoseconds; never negative. On a named clock a second is a tick.
typedef int64_t statblock_time;

/// A compiled ruleset. It never changes, and a world does not need its handle kept.
typedef uint64_t statblock_rules;

/// Every entity's stat block, on one clock.
typedef uint64_t statblock_world;

/// A copy of a world's state, for rolling back.
typedef uint64_t statblock_snapshot;

/// An ability's user and params as they were at its activation, for a projectile to carry.
typedef uint64_t statblock_activation;

/// An effect compiled for very many entities at once.
typedef uint64_t statblock_bulk_effect;

/// One body with a stat block. It is the same on every machine and after a save, and stale once despawned.
typedef uint64_t statblock_entity;

/// One lasting application of an effect. It is stale once that has ended.
typedef uint64_t statblock_instance_id;

/// A kit, item, area, surface or other hold on an entity. It is stale once released.
typedef uint64_t statblock_hold_id;

/// A periodic bulk effect that is running.
typedef uint64_t statblock_bulk_id;

/// The id of a definition of any kind. An id knows its kind, so one in the wrong place is refused.
typedef uint64_t statblock_id;

/// An attribute of the rules.
typedef uint64_t statblock_attribute_id;

/// A vital of the rules.
typedef uint64_t statblock_vital_id;

/// A tag of the rules.
typedef uint64_t statblock_tag_id;

/// An effect of the rules.
typedef uint64_t statblock_effect_id;

/// A kit of the rules.
typedef uint64_t statblock_kit_id;

/// An item of the rules.
typedef uint64_t statblock_item_id;

/// An area of the rules.
typedef uint64_t statblock_area_id;

/// A surface of the rules.
typedef uint64_t statblock_surface_id;

/// An ability of the rules.
typedef uint64_t statblock_ability_id;

/// A damage type of the rules.
typedef uint64_t statblock_damage_type_id;

/// The name of a param.
typedef uint64_t statblock_param_id;

/// A named clock.
typedef uint64_t statblock_clock_id;

/// A cue of the rules.
typedef uint64_t statblock_cue_id;

/// A named function of the rules.
typedef uint64_t statblock_function_id;

/// A calculation of the rules.
typedef uint64_t statblock_calculation_id;

/// The kinds of definition.
typedef uint32_t statblock_id_kind;
enum {
    /// None of these.
    STATBLOCK_ID_NONE = 0,
    /// An attribute of the rules.
    STATBLOCK_ID_ATTRIBUTE = 1,
    /// A vital of the rules.
    STATBLOCK_ID_VITAL = 2,
    /// A tag of the rules.
    STATBLOCK_ID_TAG = 3,
    /// An effect of the rules.
    STATBLOCK_ID_EFFECT = 4,
    /// A kit of the rules.
    STATBLOCK_ID_KIT = 5,
    /// An item of the rules.
    STATBLOCK_ID_ITEM = 6,
    /// An area of the rules.
    STATBLOCK_ID_AREA = 7,
    /// A surface of the rules.
    STATBLOCK_ID_SURFACE = 8,
    /// An ability of the rules.
    STATBLOCK_ID_ABILITY = 9,
    /// A damage type of the rules.
    STATBLOCK_ID_DAMAGE_TYPE = 10,
    /// The name of a param.
    STATBLOCK_ID_PARAM = 11,
    /// A named clock.
    STATBLOCK_ID_CLOCK = 12,
    /// A cue of the rules.
    STATBLOCK_ID_CUE = 13,
    /// A named function of the rules.
    STATBLOCK_ID_FUNCTION = 14,
    /// A calculation of the rules.
    STATBLOCK_ID_CALCULATION = 15,
};

// ==== Statuses and the last error ====
// A call that fails changes nothing, and leaves its results unwritten unless it says otherwise.

/// How a call went. From 1 to 99 the game said no, which happens in normal play. From 100 the call was a mistake, and
/// from 200 its data could not be used.
typedef uint32_t statblock_status;
enum {
    /// It was done.
    STATBLOCK_OK = 0,
    /// The entity has despawned, or the instance, hold or bulk run has ended.
    STATBLOCK_STALE = 1,
    /// The target is immune. This is the one refusal that raises an event.
    STATBLOCK_IMMUNE = 2,
    /// A required tag is missing, a blocking one is present, or an `if` is false.
    STATBLOCK_REQUIREMENTS = 3,
    /// The effect's stacking refuses, or the change does not apply to the entity's state.
    STATBLOCK_DENIED = 4,
    /// A spend or a cost cannot be paid in full.
    STATBLOCK_UNPAID = 5,
    /// The entity does not have that vital.
    STATBLOCK_NO_VITAL = 6,
    /// The entity is dead.
    STATBLOCK_DEAD = 7,
    /// The area does not affect this entity.
    STATBLOCK_UNAFFECTED = 8,
    /// Nothing grants the ability.
    STATBLOCK_NOT_GRANTED = 9,
    /// The ability is running, or one that blocks it is.
    STATBLOCK_BUSY = 10,
    /// One of the ability's gates is shut.
    STATBLOCK_GATED = 11,
    /// The ability has no charge left.
    STATBLOCK_COOLDOWN = 12,
    /// A formula or a calculation failed.
    STATBLOCK_CALCULATION_FAILED = 13,
    /// It would pass one of the library's limits.
    STATBLOCK_LIMIT_REACHED = 14,
    /// The world is a client's, which only its server changes; or the client does not own the entity.
    STATBLOCK_NOT_AUTHORITY = 15,
    /// An argument makes no sense: NaN, negative, an id of the wrong kind, or not for this call.
    STATBLOCK_INVALID = 100,
    /// The id, activation or snapshot is from other rules.
    STATBLOCK_FOREIGN = 101,
    /// A pointer that is needed is null.
    STATBLOCK_NULL_POINTER = 102,
    /// An object's handle is 0, freed, or of another kind.
    STATBLOCK_BAD_HANDLE = 103,
    /// Text is not UTF-8.
    STATBLOCK_BAD_TEXT = 104,
    /// A callback called into a world or a server, other than to read the world that it was given.
    STATBLOCK_REENTRANT = 105,
    /// The buffer is too small. The count or length that is needed has been written.
    STATBLOCK_TOO_SMALL = 106,
    /// The library has a bug, and caught it. An object that it was changing can only be freed.
    STATBLOCK_PANICKED = 107,
    /// The rules have errors. The message lists them with their files and lines.
    STATBLOCK_BAD_RULES = 200,
    /// The rules define nothing of that kind and name.
    STATBLOCK_UNKNOWN_NAME = 201,
    /// It is another kind of data.
    STATBLOCK_WRONG_FORMAT = 202,
    /// The data, or a field that is set, is from a later release.
    STATBLOCK_NEWER = 203,
    /// The data ends early.
    STATBLOCK_TRUNCATED = 204,
    /// The data fails its checksum, or does not decode.
    STATBLOCK_CORRUPTED = 205,
    /// The data is over a limit.
    STATBLOCK_TOO_LARGE = 206,
    /// The data decodes, but cannot be true.
    STATBLOCK_CONTRADICTORY = 207,
    /// The data needs something that these rules lack.
    STATBLOCK_INCOMPATIBLE = 208,
    /// A packet was damaged or not for this connection, and has been dropped. It is safe to carry on.
    STATBLOCK_BAD_PACKET = 209,
};

/// The last failure on a thread. Its text is the library's, and lasts until the next failure on that thread.
typedef struct statblock_error_info {
    /// The size of this struct in your header.
    uint32_t size;
    /// What the call returned.
    statblock_status status;
    /// For a cooldown, the time until the next charge returns.
    statblock_time wait;
    /// Which command of a batch was refused; -1 if it was no single one.
    int64_t index;
    /// What went wrong, in words.
    const char *message;
    /// The name of the tag, vital, effect, area or ability that stood in the way; or empty.
    const char *subject;
} statblock_error_info;

/// What the last failure on this thread was, in words; never null. It lasts until the next failure on this thread.
const char *statblock_last_message(void);

/// Everything about the last failure on this thread.
statblock_status statblock_last_error(statblock_error_info *error);

// ==== The library ====

/// The library's release, as major * 1000000 + minor * 1000 + patch. Any from `STATBLOCK_VERSION` on will do.
uint32_t statblock_version(void);

/// Frees an object of any kind, once calls that use it on other threads have returned. 0 is accepted.
statblock_status statblock_free(uint64_t object);

/// How many objects have been made and not freed, for finding leaks.
size_t statblock_object_count(void);

// ==== Rules ====
// Look names up once and keep the ids. They are valid with all rules that define the same names, and in a world that
// has reloaded from those.

/// Where rules are read from.
typedef uint32_t statblock_input_kind;
enum {
    /// The bundled pack of this name.
    STATBLOCK_INPUT_PACK = 0,
    /// The file or folder at this path.
    STATBLOCK_INPUT_PATH = 1,
    /// A file in memory. The ending of its name tells its format.
    STATBLOCK_INPUT_FILE = 2,
};

/// What can be asked about a definition.
typedef uint32_t statblock_text_kind;
enum {
    /// The name that it is defined under.
    STATBLOCK_TEXT_NAME = 0,
    /// An effect's or ability's `name`, or else the name that it is defined under.
    STATBLOCK_TEXT_LABEL = 1,
    /// An effect's or ability's `description`, or else nothing.
    STATBLOCK_TEXT_DESCRIPTION = 2,
    /// An effect's or ability's `icon`, or else nothing.
    STATBLOCK_TEXT_ICON = 3,
};

/// The part that a vital plays in `[roles]`.
typedef uint32_t statblock_role;
enum {
    /// None of these.
    STATBLOCK_ROLE_NONE = 0,
    /// Takes damage and healing.
    STATBLOCK_ROLE_HEALTH = 1,
    /// Pays for effort.
    STATBLOCK_ROLE_STAMINA = 2,
};

/// A pack, a path or a file of rules. Each starts a layer that overrides those before it, unless it joins.
typedef struct statblock_input {
    /// The size of this struct in your header.
    uint32_t size;
    /// What `name` names.
    statblock_input_kind kind;
    /// The name of the pack or file, or the path.
    const char *name;
    /// A file's contents.
    const void *bytes;
    /// How many bytes those are.
    uint64_t length;
    /// Whether a file joins the layer before it, as the files of one folder do.
    statblock_bool joins;
    /// Always 0.
    uint32_t reserved;
} statblock_input;

/// Loads a bundled pack: `adventure`, `survival` or `squad`. Free the result.
statblock_status statblock_rules_pack(const char *name, statblock_rules *rules);

/// Loads rules from inputs, lowest layer first. Free the result.
statblock_status statblock_rules_load(const statblock_input *inputs, size_t count, statblock_rules *rules);

/// The warnings and notes from loading, as a compiler would print them; empty if there were none.
statblock_status statblock_rules_warnings(statblock_rules rules, char *buffer, size_t capacity, size_t *length);

/// A hash of what the rules say. Comments, spacing and the split into files do not change it.
statblock_status statblock_rules_fingerprint(statblock_rules rules, uint64_t *fingerprint);

/// Finds a definition. If there is none, the message suggests the nearest name.
statblock_status statblock_rules_find(statblock_rules rules, statblock_id_kind kind, const char *name,
    statblock_id *id);

/// Every definition of one kind, in the order of their names.
statblock_status statblock_rules_all(statblock_rules rules, statblock_id_kind kind, statblock_id *ids, size_t capacity,
    size_t *count);

/// A definition's name, or what a HUD shows of it.
statblock_status statblock_rules_text(statblock_rules rules, statblock_id id, statblock_text_kind kind, char *buffer,
    size_t capacity, size_t *length);

/// The vital that plays a role, or 0.
statblock_status statblock_rules_role(statblock_rules rules, statblock_role role, statblock_vital_id *vital);

// ==== Worlds ====
// Any thread may use a world. Reads run side by side, and a change waits until it has the world to itself.

/// Makes an empty world at time 0, whose rolls follow from the seed. Free the result.
statblock_status statblock_world_new(statblock_rules rules, uint64_t seed, statblock_world *world);

/// The rules that it runs on now. Free the result.
statblock_status statblock_world_rules(statblock_world world, statblock_rules *rules);

/// Starts the generator again from a seed.
statblock_status statblock_world_reseed(statblock_world world, uint64_t seed);

/// Moves time on, and runs everything that is due. `left`, which may be null, is 0 unless runaway rules used up the
/// work of one call; another call goes on from there.
statblock_status statblock_world_advance(statblock_world world, statblock_time span, statblock_time *left);

// ==== Commands ====
// One struct describes every change, so the same value can be run, batched or previewed. Leave what a kind does not use
// at 0: anything else is refused as invalid.

/// What a command does. Each acts on `entity` unless it says otherwise. "With values" stands for `source`, `magnitude`,
/// `params`, `origin` and `hit_data`.
typedef uint32_t statblock_command_kind;
enum {
    /// Not a command.
    STATBLOCK_COMMAND_NONE = 0,
    /// Makes an entity, bare or with the kit `id` with values. Gives `entity`, and takes none.
    STATBLOCK_COMMAND_SPAWN = 1,
    /// Ends everything on the entity, and frees it.
    STATBLOCK_COMMAND_DESPAWN = 2,
    /// Swaps its kit for `id`, with values. Gives `hold`.
    STATBLOCK_COMMAND_SET_KIT = 3,
    /// Applies the effect `id` with values, `duration`, `count` stacks and `source_kind`. Gives `instance`, unless it
    /// is instant.
    STATBLOCK_COMMAND_APPLY = 4,
    /// Ends the instance `handle`. Takes no entity.
    STATBLOCK_COMMAND_REMOVE = 5,
    /// Removes the effects under the tag `id`, or only the latest `count`. Gives `count`.
    STATBLOCK_COMMAND_CLEANSE = 6,
    /// Holds the effect `id` until it is released; takes what applying does. Gives `hold`.
    STATBLOCK_COMMAND_HOLD = 7,
    /// Takes a hold made of `parts`, with a `label`, a `source_kind` and values. Gives `hold`.
    STATBLOCK_COMMAND_HOLD_CUSTOM = 8,
    /// Releases the hold `handle`. Takes no entity.
    STATBLOCK_COMMAND_RELEASE = 9,
    /// Equips the item `id`, with values. Gives `hold`.
    STATBLOCK_COMMAND_EQUIP = 10,
    /// Releases the newest hold of the item `id`. Gives `found`.
    STATBLOCK_COMMAND_UNEQUIP = 11,
    /// Enters the area `id`, with values. Gives `hold`.
    STATBLOCK_COMMAND_ENTER = 12,
    /// Releases the newest hold of the area `id`. Gives `found`.
    STATBLOCK_COMMAND_LEAVE = 13,
    /// Stands on the surface `id`, with values; the same one again does nothing. Gives `hold`.
    STATBLOCK_COMMAND_STAND = 14,
    /// Stands on no surface. Gives `found`.
    STATBLOCK_COMMAND_STEP_OFF = 15,
    /// Adds one count of the loose tag `id`.
    STATBLOCK_COMMAND_TAG = 16,
    /// Takes one count of the loose tag `id`. Gives `found`.
    STATBLOCK_COMMAND_UNTAG = 17,
    /// Raises the gameplay event `id`, a tag, with `source` as the other party and a `magnitude`.
    STATBLOCK_COMMAND_EMIT = 18,
    /// Adds `amount` to the vital `id`. A spend must be paid in full.
    STATBLOCK_COMMAND_MODIFY = 19,
    /// Takes up to `amount` from the vital `id`. Gives `amount`.
    STATBLOCK_COMMAND_DRAIN = 20,
    /// Sets the vital `id` to `amount`.
    STATBLOCK_COMMAND_SET = 21,
    /// Sets the vital `id` to its maximum.
    STATBLOCK_COMMAND_FILL = 22,
    /// Deals `amount` of the damage type `id`, or of none, with `source`, `tags`, `params`, `origin` and `hit_data`.
    /// Gives `hit`.
    STATBLOCK_COMMAND_DAMAGE = 23,
    /// Heals by `amount`; takes what damage does, but for a type. Gives `hit`.
    STATBLOCK_COMMAND_HEAL = 24,
    /// Kills, with `source` as the killer.
    STATBLOCK_COMMAND_KILL = 25,
    /// Revives at the fraction `amount` of its health.
    STATBLOCK_COMMAND_REVIVE = 26,
    /// Uses the ability `id` on `target` and `targets`, or else on itself, with `origin` and `hit_data`. Gives
    /// `activation` if `on`.
    STATBLOCK_COMMAND_ACTIVATE = 27,
    /// Cancels the running ability `id`. Gives `found`.
    STATBLOCK_COMMAND_CANCEL = 28,
    /// Runs on the entity the `on_hit` actions of the activation `handle`, with `origin` and `hit_data`.
    STATBLOCK_COMMAND_REPORT_HIT = 29,
    /// Moves the named clock `id` on by a tick.
    STATBLOCK_COMMAND_TICK = 30,
    /// Runs its own time at `amount` times the world's.
    STATBLOCK_COMMAND_SET_TIME_SCALE = 31,
    /// Switches every cross-affect `on` or off. Takes no entity.
    STATBLOCK_COMMAND_SET_CROSS_AFFECTS = 32,
    /// Opts it in to bulk effects if `on`, or else out.
    STATBLOCK_COMMAND_SET_BULK = 33,
    /// Applies the bulk effect `handle` to all that have opted in. Takes no entity. Gives `bulk_run` if it is periodic.
    STATBLOCK_COMMAND_APPLY_BULK = 34,
    /// The same, to `targets`.
    STATBLOCK_COMMAND_APPLY_BULK_TO = 35,
    /// Stops the bulk run `handle`. Takes no entity.
    STATBLOCK_COMMAND_STOP_BULK = 36,
};

/// An optional field counts as given if it is not 0. To give a 0, add its flag to `given`.
typedef uint32_t statblock_given;
enum {
    /// No flag.
    STATBLOCK_GIVEN_NONE = 0,
    /// `magnitude`, or a part's `value`.
    STATBLOCK_GIVEN_MAGNITUDE = 1,
    /// `duration`.
    STATBLOCK_GIVEN_DURATION = 2,
    /// `count`, or a part's `stacks`.
    STATBLOCK_GIVEN_COUNT = 4,
    /// `origin`.
    STATBLOCK_GIVEN_ORIGIN = 8,
    /// `hit_data`.
    STATBLOCK_GIVEN_HIT_DATA = 16,
};

/// What an effect came from.
typedef uint32_t statblock_source_kind;
enum {
    /// None of these.
    STATBLOCK_SOURCE_NONE = 0,
    /// The host, a kit, a vital, a cross-affect or the innate list.
    STATBLOCK_SOURCE_WORLD = 1,
    /// An ability.
    STATBLOCK_SOURCE_ABILITY = 2,
    /// An area.
    STATBLOCK_SOURCE_AREA = 3,
    /// A surface.
    STATBLOCK_SOURCE_SURFACE = 4,
    /// An item.
    STATBLOCK_SOURCE_ITEM = 5,
};

/// How a modifier's number enters its attribute.
typedef uint32_t statblock_operation;
enum {
    /// None of these.
    STATBLOCK_OPERATION_NONE = 0,
    /// Added to the base.
    STATBLOCK_OPERATION_ADD = 1,
    /// A percentage that sums with others of its kind: 0.25 is +25%.
    STATBLOCK_OPERATION_INCREASE = 2,
    /// A factor that compounds with others of its kind: 1.25 is +25%.
    STATBLOCK_OPERATION_MULTIPLY = 3,
    /// Added after the multiplications.
    STATBLOCK_OPERATION_ADD_FINAL = 4,
    /// Replaces everything inside the clamp.
    STATBLOCK_OPERATION_OVERRIDE = 5,
};

/// A point or a direction in the host's own space. Only native calculations read it.
typedef struct statblock_vector {
    /// The first coordinate.
    double x;
    /// The second.
    double y;
    /// The third.
    double z;
} statblock_vector;

/// What the host's collision test found. Only native calculations read it.
typedef struct statblock_hit_data {
    /// Where it hit.
    statblock_vector position;
    /// The surface's normal there.
    statblock_vector normal;
    /// The host's own number for what was hit: a bone, a collider, a material.
    uint64_t part;
} statblock_hit_data;

/// The value of a param.
typedef struct statblock_param {
    /// Which param.
    statblock_param_id id;
    /// Its value.
    double value;
} statblock_param;

/// One part of a custom hold. The kind of its id tells what it is: a modifier of an attribute, a held effect, or the
/// grant of a tag or an ability.
typedef struct statblock_part {
    /// The size of this struct in your header.
    uint32_t size;
    /// Flags for the fields that are given as 0.
    uint32_t given;
    /// The attribute, effect, tag or ability.
    statblock_id id;
    /// A modifier's number, or an effect's magnitude.
    double value;
    /// A modifier's operation.
    statblock_operation operation;
    /// An effect's stacks.
    uint32_t stacks;
    /// Who an effect comes from.
    statblock_entity source;
    /// An effect's or ability's params.
    const statblock_param *params;
    /// How many those are.
    size_t param_count;
} statblock_part;

/// A change that has not been made yet. Its kind says which fields count.
typedef struct statblock_command {
    /// The size of this struct in your header.
    uint32_t size;
    /// What to do.
    statblock_command_kind kind;
    /// To whom.
    statblock_entity entity;
    /// With which definition.
    statblock_id id;
    /// With which instance, hold, activation, bulk effect or bulk run.
    uint64_t handle;
    /// Who it comes from: `source` in formulas, and the one who gets the credit.
    statblock_entity source;
    /// An ability's first target.
    statblock_entity target;
    /// How much.
    double amount;
    /// The strength of an effect, or of all in a hold, in place of their own.
    double magnitude;
    /// How long an effect lasts, in place of its own time. `STATBLOCK_FOREVER` lasts until removed.
    statblock_time duration;
    /// How many stacks to bring, or effects to cleanse.
    uint32_t count;
    /// Flags for the fields that are given as 0.
    uint32_t given;
    /// What events say that an effect came from.
    statblock_source_kind source_kind;
    /// A switch.
    statblock_bool on;
    /// Where it came from.
    statblock_vector origin;
    /// What it hit.
    statblock_hit_data hit_data;
    /// Values for the params that the effects or `[damage]` declare.
    const statblock_param *params;
    /// How many those are.
    size_t param_count;
    /// A hit's tags, for `event.has(..)`.
    const statblock_tag_id *tags;
    /// How many those are.
    size_t tag_count;
    /// An ability's further targets, or those of a bulk effect.
    const statblock_entity *targets;
    /// How many those are.
    size_t target_count;
    /// What a custom hold is made of.
    const statblock_part *parts;
    /// How many those are.
    size_t part_count;
    /// A custom hold's name in explanations.
    const char *label;
    /// Always 0.
    size_t reserved;
} statblock_command;

/// Compiles an effect for the bulk commands, or says why it does not fit. `effect` is a command that would apply it,
/// without an entity. Free the result.
statblock_status statblock_rules_compile_bulk(statblock_rules rules, const statblock_command *effect,
    statblock_bulk_effect *bulk_effect);

// ==== Events ====
// They wait in order until you drain them, so no game code runs in the middle of a change.

/// What happened. Each kind names the fields that it sets; the others are 0. Later releases may add kinds.
typedef uint32_t statblock_event_kind;
enum {
    /// None of these.
    STATBLOCK_EVENT_NONE = 0,
    /// A lasting effect was applied: `effect`, `tag`, `instance`, `magnitude`, `duration`, `source`, `source_kind`,
    /// `kit`.
    STATBLOCK_EVENT_STATUS_APPLIED = 1,
    /// An effect met an immunity: `effect`, `tag`, `immunity`, `source`, `source_kind`.
    STATBLOCK_EVENT_STATUS_BLOCKED = 2,
    /// An instance ended: `effect`, `tag`, `instance`, `cause`, and as `duration` how long it lasted.
    STATBLOCK_EVENT_STATUS_REMOVED = 3,
    /// An effect's sum of magnitude times stacks changed: `effect`, `new_value`.
    STATBLOCK_EVENT_TOTAL_CHANGED = 4,
    /// A periodic effect pulsed: `effect`.
    STATBLOCK_EVENT_PULSE = 5,
    /// A pulse was skipped: `effect`. The event's text says why.
    STATBLOCK_EVENT_PULSE_FAILED = 6,
    /// An attribute has another value: `attribute`, `old_value`, `new_value`.
    STATBLOCK_EVENT_ATTRIBUTE_CHANGED = 7,
    /// A tag's count rose from 0: `tag`.
    STATBLOCK_EVENT_TAG_GAINED = 8,
    /// A tag's count fell to 0: `tag`.
    STATBLOCK_EVENT_TAG_LOST = 9,
    /// A pool was changed, or arrived at a bound: `vital`, `old_value`, `new_value`, `max`.
    STATBLOCK_EVENT_VITAL_CHANGED = 10,
    /// A pool fell to zero: `vital`, `old_value`, `new_value`, `max`.
    STATBLOCK_EVENT_VITAL_DEPLETED = 11,
    /// A pool rose to its maximum: `vital`, `old_value`, `new_value`, `max`.
    STATBLOCK_EVENT_VITAL_FULL = 12,
    /// A hit went through the funnel: `damage_type`, `hit`, `source`, `effect`, `ability`.
    STATBLOCK_EVENT_DAMAGED = 13,
    /// A hit met an immunity: `damage_type`, `hit`, `source`, `immunity`.
    STATBLOCK_EVENT_DAMAGE_BLOCKED = 14,
    /// Healing went through the funnel: `hit`, `source`, `effect`, `ability`.
    STATBLOCK_EVENT_HEALED = 15,
    /// The entity died: the killer as `source`.
    STATBLOCK_EVENT_DIED = 16,
    /// The entity was revived.
    STATBLOCK_EVENT_REVIVED = 17,
    /// The entity used an ability: `ability`, `target`.
    STATBLOCK_EVENT_ACTIVATED = 18,
    /// A running ability stopped: `ability`, `cancelled`.
    STATBLOCK_EVENT_ABILITY_ENDED = 19,
    /// A lasting cue began: `cue`, `source`, `magnitude`.
    STATBLOCK_EVENT_CUE_STARTED = 20,
    /// A lasting cue ended: `cue`, `source`, `magnitude`.
    STATBLOCK_EVENT_CUE_STOPPED = 21,
    /// A one-off cue: `cue`, `source`, `magnitude`.
    STATBLOCK_EVENT_CUE_PLAYED = 22,
    /// A gameplay event was raised: `tag`, the other party as `source`, `magnitude`.
    STATBLOCK_EVENT_EMITTED = 23,
    /// Something that would not end was cut off: `limit`.
    STATBLOCK_EVENT_LIMIT_REACHED = 24,
    /// A formula failed where nothing could be refused. The event's text says which and why.
    STATBLOCK_EVENT_FORMULA_FAILED = 25,
};

/// Why an instance ended.
typedef uint32_t statblock_removal_cause;
enum {
    /// None of these.
    STATBLOCK_REMOVAL_CAUSE_NONE = 0,
    /// Its time ran out.
    STATBLOCK_REMOVAL_CAUSE_EXPIRED = 1,
    /// A cleanse took it.
    STATBLOCK_REMOVAL_CAUSE_CLEANSED = 2,
    /// Its hold was released.
    STATBLOCK_REMOVAL_CAUSE_RELEASED = 3,
    /// The host, a `remove` action or a `removed_by` tag took it.
    STATBLOCK_REMOVAL_CAUSE_REMOVED = 4,
    /// Stacking gave its place to another instance.
    STATBLOCK_REMOVAL_CAUSE_REPLACED = 5,
    /// Its shield or its stacks were used up.
    STATBLOCK_REMOVAL_CAUSE_SPENT = 6,
    /// Its holder despawned, or the source that it ends with.
    STATBLOCK_REMOVAL_CAUSE_DESPAWNED = 7,
};

/// What was cut off.
typedef uint32_t statblock_limit;
enum {
    /// None of these.
    STATBLOCK_LIMIT_NONE = 0,
    /// Follow-ups that kept setting each other off.
    STATBLOCK_LIMIT_CHAIN = 1,
    /// Tags, effects and live values that kept changing each other.
    STATBLOCK_LIMIT_SETTLING = 2,
    /// A transaction that was too large. It changed nothing.
    STATBLOCK_LIMIT_TRANSACTION = 3,
    /// One advance that had too much to do. Advance again.
    STATBLOCK_LIMIT_ADVANCE = 4,
    /// Events, because too many were left undrained.
    STATBLOCK_LIMIT_EVENTS = 5,
};

/// What became of damage or healing.
typedef struct statblock_hit_result {
    /// The amount before any formula.
    double requested;
    /// After `outgoing` and `mitigation`, or after the healing formula.
    double after_mitigation;
    /// What shields took of that.
    double absorbed;
    /// What the pool lost or gained.
    double dealt;
    /// What was left over once the pool was empty or full.
    double overkill;
} statblock_hit_result;

/// Something that happened to one entity. Its kind says which fields count.
typedef struct statblock_event {
    /// The size of this struct in your header.
    uint32_t size;
    /// What happened.
    statblock_event_kind kind;
    /// The world's time at which it did, which may lie inside the frame.
    statblock_time time;
    /// To whom.
    statblock_entity entity;
    /// Who caused it.
    statblock_entity source;
    /// An ability's first target.
    statblock_entity target;
    /// The effect that it is about, or that is behind it.
    statblock_effect_id effect;
    /// The instance of that effect.
    statblock_instance_id instance;
    /// The tag that it is about, or the effect's status.
    statblock_tag_id tag;
    /// The tag that blocked it; none for diminishing returns.
    statblock_tag_id immunity;
    /// The attribute that changed.
    statblock_attribute_id attribute;
    /// The vital that changed.
    statblock_vital_id vital;
    /// The type of damage.
    statblock_damage_type_id damage_type;
    /// The ability that it is about, or that is behind it.
    statblock_ability_id ability;
    /// The cue to start, stop or play.
    statblock_cue_id cue;
    /// The entity's kit.
    statblock_kit_id kit;
    /// How long an effect lasts, which may be forever, or lasted.
    statblock_time duration;
    /// The strength, after resistance.
    double magnitude;
    /// The value before.
    double old_value;
    /// The value now.
    double new_value;
    /// The pool's maximum.
    double max;
    /// What became of the damage or healing.
    statblock_hit_result hit;
    /// What the effect came from.
    statblock_source_kind source_kind;
    /// Why the instance ended.
    statblock_removal_cause cause;
    /// What was cut off.
    statblock_limit limit;
    /// Whether the ability stopped before its time was up.
    statblock_bool cancelled;
} statblock_event;

/// How many events wait to be drained.
statblock_status statblock_world_event_count(statblock_world world, size_t *count);

/// Takes up to `capacity` events, oldest first. When `count` is less than that, none is left.
statblock_status statblock_world_drain_events(statblock_world world, statblock_event *events, size_t capacity,
    size_t *count);

/// An event of the last drain, counted from 0, as a line for a log.
statblock_status statblock_world_event_text(statblock_world world, size_t index, char *buffer, size_t capacity,
    size_t *length);

/// Records only these kinds of event from now on; at first all are recorded. The game plays the same.
statblock_status statblock_world_set_recorded_events(statblock_world world, const statblock_event_kind *kinds,
    size_t count);

/// Sets how many events may wait undrained before later ones are dropped; at first 4,000,000.
statblock_status statblock_world_set_event_limit(statblock_world world, size_t limit);

// ==== Running commands ====

/// What a command gave back. Its kind says which field counts.
typedef struct statblock_outcome {
    /// The size of this struct in your header.
    uint32_t size;
    /// Whether there was anything to release, take or cancel.
    statblock_bool found;
    /// The new entity.
    statblock_entity entity;
    /// The instance that an effect made or landed on.
    statblock_instance_id instance;
    /// The hold that was taken.
    statblock_hold_id hold;
    /// The periodic bulk effect that was started.
    statblock_bulk_id bulk_run;
    /// The activation, if the command asked for it. Free it.
    statblock_activation activation;
    /// How many effects a cleanse removed.
    uint64_t count;
    /// What a drain took.
    double amount;
    /// What became of damage or healing.
    statblock_hit_result hit;
} statblock_outcome;

/// Runs a command as one transaction, and then whatever that sets off. `outcome` may be null.
statblock_status statblock_world_run(statblock_world world, const statblock_command *command,
    statblock_outcome *outcome);

/// Runs commands as one transaction: all read the state from before it, and if one is refused, nothing changes.
/// Spawning, despawning, ticks, time scales, the cross-affect switch and the bulk commands cannot be batched.
/// `outcomes` is null, or has room for `count`.
statblock_status statblock_world_batch(statblock_world world, const statblock_command *commands, size_t count,
    statblock_outcome *outcomes);

/// Tells what one command, or several as a batch, would do, without doing it or using a random number.
///
/// It returns the status that they would have. Even if that is a refusal, it writes the `events` that they would raise,
/// and how many `chances` and rolls they met; for each it took the middle or the likelier side. `outcomes` is null or
/// has room for `command_count`, and gets no activation. `chances` may be null.
statblock_status statblock_world_preview(statblock_world world, const statblock_command *commands, size_t command_count,
    statblock_outcome *outcomes, size_t *chances, statblock_event *events, size_t capacity, size_t *count);

/// Who activated which ability. Either result may be null.
statblock_status statblock_activation_info(statblock_activation activation, statblock_entity *user,
    statblock_ability_id *ability);

// ==== Reading a world ====

/// Why an instance or a modifier does not count; none if it does.
typedef uint32_t statblock_inactive;
enum {
    /// None of these.
    STATBLOCK_INACTIVE_NONE = 0,
    /// A stronger instance counts in its place, or stronger modifiers fill its group.
    STATBLOCK_INACTIVE_WEAKER = 1,
    /// Its `suspended_by`, `active_while` or `active_if` says so.
    STATBLOCK_INACTIVE_SUSPENDED = 2,
    /// It is held, and the holder is immune.
    STATBLOCK_INACTIVE_IMMUNE = 3,
    /// It is held, and its `requires` or `blocked_by` fails.
    STATBLOCK_INACTIVE_REQUIREMENTS = 4,
    /// An override decides the attribute.
    STATBLOCK_INACTIVE_OVERRIDDEN = 5,
};

/// What a hold is.
typedef uint32_t statblock_hold_kind;
enum {
    /// One that was built at run time.
    STATBLOCK_HOLD_CUSTOM = 0,
    /// The entity's kit.
    STATBLOCK_HOLD_KIT = 1,
    /// An equipped item.
    STATBLOCK_HOLD_ITEM = 2,
    /// An area that the entity is in.
    STATBLOCK_HOLD_AREA = 3,
    /// The surface underfoot.
    STATBLOCK_HOLD_SURFACE = 4,
    /// One effect that the host holds.
    STATBLOCK_HOLD_EFFECT = 5,
    /// A cross-affect, which comes and goes with its tag.
    STATBLOCK_HOLD_CROSS_AFFECT = 6,
    /// A running ability, of this entity or aimed at it.
    STATBLOCK_HOLD_ABILITY = 7,
};

/// What an entity is.
typedef struct statblock_entity_info {
    /// The size of this struct in your header.
    uint32_t size;
    /// Whether it has died and not been revived.
    statblock_bool is_dead;
    /// Its kit, if it has one.
    statblock_kit_id kit;
    /// How fast its own time runs.
    double time_scale;
    /// Whether it has opted in to bulk effects.
    statblock_bool is_bulk;
    /// Always 0.
    uint32_t reserved;
} statblock_entity_info;

/// A tag that an entity holds.
typedef struct statblock_tag_count {
    /// The tag.
    statblock_tag_id tag;
    /// How many times it is held.
    uint64_t count;
} statblock_tag_count;

/// A pool at one moment.
typedef struct statblock_reading {
    /// From 0 to the maximum.
    double value;
    /// At least 0.
    double max;
} statblock_reading;

/// What a pool's value is computed from, so that a HUD can draw a smooth bar.
typedef struct statblock_anchor {
    /// The size of this struct in your header.
    uint32_t size;
    /// Whether the entity has this pool. If not, the rest is 0.
    statblock_bool exists;
    /// The value up to `since`.
    double value;
    /// The world's time from which it moves. It lies ahead during a delay.
    statblock_time since;
    /// Per second of the world's time.
    double rate;
    /// The maximum.
    double max;
} statblock_anchor;

/// All the instances of one effect on an entity, taken together.
typedef struct statblock_effect_info {
    /// The size of this struct in your header.
    uint32_t size;
    /// The sum of their stacks.
    uint32_t stacks;
    /// The longest time left among those that are timed.
    statblock_time remaining;
    /// The sum of magnitude times stacks over those that count.
    double total;
    /// What those that count can still absorb.
    double shield;
} statblock_effect_info;

/// One instance of an effect on an entity.
typedef struct statblock_instance_info {
    /// The size of this struct in your header.
    uint32_t size;
    /// At least 1.
    uint32_t stacks;
    /// Its handle.
    statblock_instance_id id;
    /// Its effect, whose label, description and icon the rules give.
    statblock_effect_id effect;
    /// The effect's status tag.
    statblock_tag_id tag;
    /// Its strength, after resistance.
    double magnitude;
    /// The time left on its clock, which may be forever.
    statblock_time remaining;
    /// The named clock that it runs on, if any.
    statblock_clock_id clock;
    /// What its shield can still absorb.
    double shield;
    /// Who applied it.
    statblock_entity source;
    /// The hold that keeps it there.
    statblock_hold_id hold;
    /// What it came from.
    statblock_source_kind source_kind;
    /// Why it does not count.
    statblock_inactive inactive;
} statblock_instance_info;

/// One hold on an entity.
typedef struct statblock_hold_info {
    /// The size of this struct in your header.
    uint32_t size;
    /// What it is.
    statblock_hold_kind kind;
    /// Its handle.
    statblock_hold_id id;
    /// Its kit, item, area, surface, effect or ability.
    statblock_id definition;
    /// The source that it was taken with.
    statblock_entity source;
} statblock_hold_info;

/// One ability of an entity, for its button.
typedef struct statblock_ability_info {
    /// The size of this struct in your header.
    uint32_t size;
    /// How many charges are ready.
    uint32_t charges;
    /// The time until the next charge returns; 0 if none is away.
    statblock_time cooldown;
    /// How long it has left to run, which may be forever.
    statblock_time remaining;
    /// Whether it is running.
    statblock_bool is_running;
    /// Always 0.
    uint32_t reserved;
} statblock_ability_info;

/// The time since the world began. A calculation may ask.
statblock_status statblock_world_now(statblock_world world, statblock_time *now);

/// Whether the entity is in the world.
statblock_status statblock_world_contains(statblock_world world, statblock_entity entity, statblock_bool *contains);

/// Every entity, in an order that is the same on every machine.
statblock_status statblock_world_entities(statblock_world world, statblock_entity *entities, size_t capacity,
    size_t *count);

/// An entity's kit and state.
statblock_status statblock_world_entity_info(statblock_world world, statblock_entity entity,
    statblock_entity_info *info);

/// An attribute's value. It is cached, so reading it every frame is fine. A calculation may ask.
statblock_status statblock_world_value(statblock_world world, statblock_entity entity, statblock_attribute_id attribute,
    double *value);

/// An attribute's value for each of `count` entities, in one call. At a stale one it stops.
statblock_status statblock_world_values(statblock_world world, const statblock_entity *entities, size_t count,
    statblock_attribute_id attribute, double *values);

/// An attribute's base with its permanent changes, and without modifiers. A calculation may ask.
statblock_status statblock_world_base(statblock_world world, statblock_entity entity, statblock_attribute_id attribute,
    double *base);

/// Calls one of the rules' named functions on the entity.
statblock_status statblock_world_call(statblock_world world, statblock_entity entity, statblock_function_id function,
    const double *arguments, size_t count, double *result);

/// Whether the entity has this tag or one below it. A calculation may ask.
statblock_status statblock_world_has_tag(statblock_world world, statblock_entity entity, statblock_tag_id tag,
    statblock_bool *has);

/// The tags that the entity holds, without their parents.
statblock_status statblock_world_tags(statblock_world world, statblock_entity entity, statblock_tag_count *tags,
    size_t capacity, size_t *count);

/// The lasting cues that are on.
statblock_status statblock_world_cues(statblock_world world, statblock_entity entity, statblock_cue_id *cues,
    size_t capacity, size_t *count);

/// A pool as it is now. An entity without it reads 0 of 0. A calculation may ask.
statblock_status statblock_world_vital(statblock_world world, statblock_entity entity, statblock_vital_id vital,
    statblock_reading *reading);

/// A pool of each of `count` entities, in one call. At a stale one it stops.
statblock_status statblock_world_vitals(statblock_world world, const statblock_entity *entities, size_t count,
    statblock_vital_id vital, statblock_reading *readings);

/// The pool that plays a role. An entity without it reads 100 of 100.
statblock_status statblock_world_vital_by_role(statblock_world world, statblock_entity entity, statblock_role role,
    statblock_reading *reading);

/// Whether the entity has a pool, and how that moves.
statblock_status statblock_world_anchor(statblock_world world, statblock_entity entity, statblock_vital_id vital,
    statblock_anchor *anchor);

/// An effect's stacks, time left, total and shield. A calculation may ask.
statblock_status statblock_world_effect_info(statblock_world world, statblock_entity entity, statblock_effect_id effect,
    statblock_effect_info *info);

/// What a HUD shows: each instance that has a status and counts.
statblock_status statblock_world_statuses(statblock_world world, statblock_entity entity,
    statblock_instance_info *statuses, size_t capacity, size_t *count);

/// Every instance on the entity, counting or not, by effect and then by age.
statblock_status statblock_world_instances(statblock_world world, statblock_entity entity,
    statblock_instance_info *instances, size_t capacity, size_t *count);

/// The value of a param that an instance's effect declares.
statblock_status statblock_world_instance_param(statblock_world world, statblock_entity entity,
    statblock_instance_id instance, statblock_param_id param, double *value);

/// Every hold on the entity but the innate one, oldest first.
statblock_status statblock_world_holds(statblock_world world, statblock_entity entity, statblock_hold_info *holds,
    size_t capacity, size_t *count);

/// The name of a hold's definition, or a custom hold's label.
statblock_status statblock_world_hold_name(statblock_world world, statblock_entity entity, statblock_hold_id hold,
    char *buffer, size_t capacity, size_t *length);

/// The abilities that the entity has been granted, in the order of their names.
statblock_status statblock_world_abilities(statblock_world world, statblock_entity entity,
    statblock_ability_id *abilities, size_t capacity, size_t *count);

/// An ability's charges, cooldown and running time.
statblock_status statblock_world_ability_info(statblock_world world, statblock_entity entity,
    statblock_ability_id ability, statblock_ability_info *info);

/// Returns the refusal that activating the ability on these targets, or else on its user, would meet in its checks.
statblock_status statblock_world_can_activate(statblock_world world, statblock_entity entity,
    statblock_ability_id ability, const statblock_entity *targets, size_t count);

/// How much an AI should want to use the ability on these targets now; 0 if it cannot.
statblock_status statblock_world_score(statblock_world world, statblock_entity entity, statblock_ability_id ability,
    const statblock_entity *targets, size_t count, double *score);

/// The granted ability with the highest score against a target, or else on the entity itself; 0 if none scores. `score`
/// may be null.
statblock_status statblock_world_best_ability(statblock_world world, statblock_entity entity, statblock_entity target,
    statblock_ability_id *ability, double *score);

// ==== Explanations ====

/// The steps from an attribute's base to its value.
typedef struct statblock_explanation {
    /// The size of this struct in your header.
    uint32_t size;
    /// Whether the entity's kit gives the base.
    statblock_bool is_from_kit;
    /// The base that the rules or the kit give.
    double base;
    /// What `base` actions have added to that for good.
    double permanent;
    /// The base with the contributions that count.
    double combined;
    /// What the `final` formula made of that; the same if there is none.
    double finished;
    /// The lower bound, or minus infinity.
    double min;
    /// The upper bound, or infinity.
    double max;
    /// The value that the game sees.
    double value;
    /// Whether this is a client that is not told all of the steps.
    statblock_bool is_withheld;
    /// Always 0.
    uint32_t reserved;
} statblock_explanation;

/// One modifier of an attribute, counting or not.
typedef struct statblock_contribution {
    /// The size of this struct in your header.
    uint32_t size;
    /// How it enters.
    statblock_operation operation;
    /// Its number, with stacks worked in.
    double value;
    /// The weight of its rank in its group; 1 if it has none.
    double weight;
    /// Its effect; none for a custom hold's plain modifier.
    statblock_effect_id effect;
    /// The instance of that effect.
    statblock_instance_id instance;
    /// The hold that keeps it there.
    statblock_hold_id hold;
    /// Who applied it.
    statblock_entity source;
    /// The tag that suspends it, makes it immune or is missing.
    statblock_tag_id tag;
    /// The instance's stacks.
    uint32_t stacks;
    /// Why it does not count.
    statblock_inactive inactive;
} statblock_contribution;

/// How an attribute comes to its value, with every modifier in the order of the operations.
statblock_status statblock_world_explain(statblock_world world, statblock_entity entity,
    statblock_attribute_id attribute, statblock_explanation *explanation, statblock_contribution *contributions,
    size_t capacity, size_t *count);

/// The same as a small table of text.
statblock_status statblock_world_explain_text(statblock_world world, statblock_entity entity,
    statblock_attribute_id attribute, char *buffer, size_t capacity, size_t *length);

// ==== Native calculations ====
// A calculation runs on the thread whose call needs it, in the middle of a transaction. It may use the rules and read
// the world in its context; any other call into a world is refused as reentrant. It must return: no exception and no
// `longjmp` may leave it.

/// What a calculation is asked about.
typedef struct statblock_context {
    /// The size of this struct in your header.
    uint32_t size;
    /// Which modifier or action it is, counted from 0.
    uint32_t index;
    /// The world as it was before the transaction, until the calculation returns.
    statblock_world world;
    /// The modifier's or action's resolved number.
    double input;
    /// Who it comes from. That entity may have despawned.
    statblock_entity source;
    /// Who it is aimed at.
    statblock_entity target;
    /// The effect whose modifier or action it is.
    statblock_effect_id effect;
    /// The ability whose action it is, or that applies the effect.
    statblock_ability_id ability;
    /// The attribute of a modifier or a `base` action.
    statblock_attribute_id attribute;
    /// The vital of a `vital` action.
    statblock_vital_id vital;
    /// The effect's magnitude.
    double magnitude;
    /// The effect's stacks.
    uint32_t stacks;
    /// Whether it feeds a lasting modifier rather than an instant change.
    statblock_bool is_lasting;
    /// Whether the command gave an origin.
    statblock_bool has_origin;
    /// Whether the command gave hit data.
    statblock_bool has_hit_data;
    /// Where it came from.
    statblock_vector origin;
    /// What it hit.
    statblock_hit_data hit_data;
} statblock_context;

/// Writes the final number to `result`, which starts as the input. Any status but OK fails the whole transaction. It
/// must give the same answer for the same context, or saves, previews and replays will disagree.
typedef statblock_status (*statblock_calculate)(void *user_data, const statblock_context *context, double *result);

/// Lets go of a calculation's `user_data`.
typedef void (*statblock_release)(void *user_data);

/// Supplies the code of a calculation that the rules declare with `native = true`. It stays through loads and reloads.
///
/// `release` may be null. Otherwise it is called once: when the calculation is replaced, its world is freed, or this
/// call fails. Previews on several threads call `calculate` at the same time.
statblock_status statblock_world_register(statblock_world world, const char *name, statblock_calculate calculate,
    void *user_data, statblock_release release);

/// Inside a calculation, given the `world` of its context: a param of the effect or ability, or else `fallback`.
statblock_status statblock_context_param(statblock_world world, statblock_param_id param, double fallback,
    double *value);

/// Inside a calculation: the source's attribute or vital, as `source.X` would read it there.
statblock_status statblock_context_captured(statblock_world world, statblock_id id, double *value);

/// Inside a calculation: fails it for this reason, whatever it returns.
statblock_status statblock_context_reject(statblock_world world, const char *reason);

// ==== Saving, reloading and rolling back ====
// A save is made anew for each call, so keep a buffer that is large enough rather than asking for the length first.

/// How a save is written. Every later release opens both.
typedef uint32_t statblock_format;
enum {
    /// Compact, with a checksum.
    STATBLOCK_FORMAT_BINARY = 0,
    /// UTF-8 JSON for people and tools, without a zero at its end.
    STATBLOCK_FORMAT_JSON = 1,
};

/// The whole state. It holds names, not the rules.
statblock_status statblock_world_save(statblock_world world, statblock_format format, void *buffer, size_t capacity,
    size_t *length);

/// Replaces the state with a save's, under this world's rules, and discards the undrained events.
statblock_status statblock_world_load(statblock_world world, const void *bytes, size_t length);

/// A hash of the whole state and the rules, which is the same on every platform. It costs as much as a save.
statblock_status statblock_world_state_hash(statblock_world world, uint64_t *hash);

/// One entity, for importing into another world. It stays in this one.
statblock_status statblock_world_export(statblock_world world, statblock_entity entity, statblock_format format,
    void *buffer, size_t capacity, size_t *length);

/// Spawns an exported entity, with new handles and the times that it had left.
statblock_status statblock_world_import(statblock_world world, const void *bytes, size_t length,
    statblock_entity *entity);

/// An activation, to store with a projectile that is in flight when the game is saved.
statblock_status statblock_world_save_activation(statblock_world world, statblock_activation activation, void *buffer,
    size_t capacity, size_t *length);

/// Opens a saved activation under this world's rules. Free the result.
statblock_status statblock_world_load_activation(statblock_world world, const void *bytes, size_t length,
    statblock_activation *activation);

/// Swaps the rules. Handles stay valid, and so do the ids of what still exists. Events carry the new rules' ids, so
/// drain first, and look ids up again if you compare them with those.
statblock_status statblock_world_reload(statblock_world world, statblock_rules rules);

/// A line for each name in use that the last load, import or reload renamed or dropped; empty if there was none.
statblock_status statblock_world_changes(statblock_world world, char *buffer, size_t capacity, size_t *length);

/// Copies the state, for this process and these rules only. Free the result.
statblock_status statblock_world_snapshot(statblock_world world, statblock_snapshot *snapshot);

/// Overwrites a snapshot, and reuses its memory.
statblock_status statblock_world_snapshot_into(statblock_world world, statblock_snapshot snapshot);

/// Goes back to a snapshot, and discards the undrained events.
statblock_status statblock_world_restore(statblock_world world, statblock_snapshot snapshot);

// ==== The server of a multiplayer game ====
// A server stands beside your world and opens no socket. You carry its packets, which may be lost, repeated or
// reordered. docs/multiplayer.md explains what clients see and predict.

/// The connections of a host to its clients.
typedef uint64_t statblock_server;

/// One connection of a server. Calls pass over one that has ended.
typedef uint64_t statblock_client_id;

/// What a client gets of an entity.
typedef uint32_t statblock_view;
enum {
    /// Nothing.
    STATBLOCK_VIEW_HIDDEN = 0,
    /// What the rules leave public.
    STATBLOCK_VIEW_PUBLIC = 1,
    /// All that is not server-only, and the right to use its abilities.
    STATBLOCK_VIEW_OWNER = 2,
};

/// Why a connection ended.
typedef uint32_t statblock_disconnect;
enum {
    /// It has not.
    STATBLOCK_DISCONNECT_NONE = 0,
    /// The two speak different versions of the protocol.
    STATBLOCK_DISCONNECT_VERSION = 1,
    /// The two have different rules.
    STATBLOCK_DISCONNECT_RULES = 2,
    /// The client left.
    STATBLOCK_DISCONNECT_LEFT = 3,
    /// The server's host ended it.
    STATBLOCK_DISCONNECT_KICKED = 4,
    /// Nothing came from the other side for too long.
    STATBLOCK_DISCONNECT_TIMED_OUT = 5,
    /// The client fell too far behind in reading.
    STATBLOCK_DISCONNECT_TOO_SLOW = 6,
    /// The client sent far more requests than it may.
    STATBLOCK_DISCONNECT_FLOODING = 7,
    /// One side could not make sense of the other's messages.
    STATBLOCK_DISCONNECT_PROTOCOL = 8,
};

/// What happened on a server. Later releases may add kinds.
typedef uint32_t statblock_server_event_kind;
enum {
    /// No event is left.
    STATBLOCK_SERVER_EVENT_NONE = 0,
    /// A client has the same rules and protocol, and is being sent the world.
    STATBLOCK_SERVER_EVENT_JOINED = 1,
    /// A connection has ended.
    STATBLOCK_SERVER_EVENT_LEFT = 2,
    /// A client's request has activated an ability. This is the moment to launch its projectile.
    STATBLOCK_SERVER_EVENT_ACTIVATED = 3,
};

/// A server's limits. A field that is 0 keeps its default.
typedef struct statblock_server_options {
    /// The size of this struct in your header.
    uint32_t size;
    /// How many requests a client may make in a second, and at once; 60.
    uint32_t requests_per_second;
    /// How long a client may send nothing before it is dropped; 10 s.
    statblock_time timeout;
    /// How many bytes may wait for a client before it is dropped; 8 MiB.
    uint64_t backlog;
} statblock_server_options;

/// A client's wish to use an ability.
typedef struct statblock_request {
    /// The size of this struct in your header.
    uint32_t size;
    /// Whether the client gave an origin.
    statblock_bool has_origin;
    /// Who asks.
    statblock_client_id client;
    /// The entity that is to use the ability.
    statblock_entity user;
    /// The ability.
    statblock_ability_id ability;
    /// Where the client says that it comes from.
    statblock_vector origin;
    /// What the client says that it hit.
    statblock_hit_data hit_data;
    /// Whether the client gave hit data.
    statblock_bool has_hit_data;
    /// Always 0.
    uint32_t reserved;
} statblock_request;

/// Something that happened on a server.
typedef struct statblock_server_event {
    /// The size of this struct in your header.
    uint32_t size;
    /// What happened.
    statblock_server_event_kind kind;
    /// To whom.
    statblock_client_id client;
    /// Why the client left.
    statblock_disconnect disconnect;
    /// Always 0.
    uint32_t reserved;
} statblock_server_event;

/// Says whether a request may go ahead, by range, line of sight, teams and whatever else only the host knows. Until it
/// returns it may read the `world` that it is given; any other call into a world or a server is refused as reentrant.
typedef statblock_bool (*statblock_allow)(void *user_data, statblock_world world, const statblock_request *request,
    const statblock_entity *targets, size_t count);

/// Makes a server without clients. `options` may be null. Free the result.
statblock_status statblock_server_new(const statblock_server_options *options, statblock_server *server);

/// Makes room for a client that your transport has accepted. It sees nothing until it is given views.
statblock_status statblock_server_connect(statblock_server server, statblock_client_id *client);

/// Ends a connection. The client is told the first 256 bytes of the reason.
statblock_status statblock_server_disconnect(statblock_server server, statblock_client_id client, const char *reason);

/// Sets what a client gets of an entity, from the next advance on and until the entity despawns.
statblock_status statblock_server_set_view(statblock_server server, statblock_client_id client, statblock_entity entity,
    statblock_view view);

/// Makes a client's view of every entity that has not been given one public, or else hidden.
statblock_status statblock_server_show_all(statblock_server server, statblock_client_id client, statblock_bool on);

/// Takes a packet from a client. One that is refused as a bad packet has done no harm.
statblock_status statblock_server_handle_packet(statblock_server server, statblock_client_id client, const void *bytes,
    size_t length);

/// Advances the world in place of statblock_world_advance. On the way it runs each request at the moment at which its
/// client predicted it. Without `allow`, any target that the client sees will do. `left` may be null.
statblock_status statblock_server_advance(statblock_server server, statblock_world world, statblock_time span,
    statblock_allow allow, void *user_data, statblock_time *left);

/// The same, but only the connections' time moves on: for a world that is paused, or that you advance yourself.
statblock_status statblock_server_update(statblock_server server, statblock_world world, statblock_time elapsed,
    statblock_allow allow, void *user_data);

/// Takes the next packet to send, and tells to whom; `length` is 0 when none is left. Poll until then after each
/// advance. The buffer needs room for `STATBLOCK_MAX_PACKET`.
statblock_status statblock_server_poll_packet(statblock_server server, statblock_client_id *client, void *buffer,
    size_t capacity, size_t *length);

/// Takes the next event, oldest first.
statblock_status statblock_server_poll_event(statblock_server server, statblock_server_event *event);

/// If the event last polled is that a client left: why, in words.
statblock_status statblock_server_event_reason(statblock_server server, char *buffer, size_t capacity, size_t *length);

/// If the event last polled is an activation: what the client asked, and its targets.
statblock_status statblock_server_event_request(statblock_server server, statblock_request *request,
    statblock_entity *targets, size_t capacity, size_t *count);

/// If the event last polled is an activation: that, for a projectile to carry. Free the result.
statblock_status statblock_server_event_activation(statblock_server server, statblock_activation *activation);

// ==== A client of a multiplayer game ====

/// A connection to a server, and a world that only the server changes. Pass it as the world to read it, to drain its
/// events and to register calculations. Its entities have the handles that they have on the server.
typedef uint64_t statblock_client;

/// One request of a client.
typedef uint64_t statblock_request_id;

/// Why a request did not happen.
typedef uint32_t statblock_refusal;
enum {
    /// It was not refused.
    STATBLOCK_REFUSAL_NONE = 0,
    /// The server's world refused it, with the event's `status`.
    STATBLOCK_REFUSAL_RULES = 1,
    /// The client does not own the entity.
    STATBLOCK_REFUSAL_NOT_OWNER = 2,
    /// The client does not see a target, or the host's check said no.
    STATBLOCK_REFUSAL_TARGET = 3,
    /// The client has asked too often.
    STATBLOCK_REFUSAL_TOO_FREQUENT = 4,
    /// It reached the server too long after it was made.
    STATBLOCK_REFUSAL_TOO_LATE = 5,
    /// The connection ended before the answer came, so the server may or may not have run it.
    STATBLOCK_REFUSAL_DISCONNECTED = 6,
};

/// What happened on a client. Later releases may add kinds.
typedef uint32_t statblock_client_event_kind;
enum {
    /// No event is left.
    STATBLOCK_CLIENT_EVENT_NONE = 0,
    /// The server has accepted the client, and its first frame has arrived.
    STATBLOCK_CLIENT_EVENT_JOINED = 1,
    /// The connection has ended: `disconnect`. The world stays as it is.
    STATBLOCK_CLIENT_EVENT_LEFT = 2,
    /// An `entity` has come into view.
    STATBLOCK_CLIENT_EVENT_APPEARED = 3,
    /// An `entity` has despawned or gone out of view.
    STATBLOCK_CLIENT_EVENT_VANISHED = 4,
    /// The world has the server's new rules, and its events carry their ids.
    STATBLOCK_CLIENT_EVENT_RELOADED = 5,
    /// The server has run a `request`.
    STATBLOCK_CLIENT_EVENT_CONFIRMED = 6,
    /// A `request` did not happen, and what was predicted of it is undone: `refusal`, `status`.
    STATBLOCK_CLIENT_EVENT_REFUSED = 7,
    /// A `prediction` about an owned `entity` was wrong. The world's reads are right again.
    STATBLOCK_CLIENT_EVENT_MISPREDICTED = 8,
};

/// Something that a client showed ahead of the server. Later releases may add kinds.
typedef uint32_t statblock_prediction;
enum {
    /// The event is not about a prediction.
    STATBLOCK_PREDICTION_NONE = 0,
    /// The `ability` was used.
    STATBLOCK_PREDICTION_ACTIVATION = 1,
    /// The `ability` ran its full time, or was cancelled.
    STATBLOCK_PREDICTION_ABILITY_END = 2,
    /// Using the `ability` left it with a certain cooldown.
    STATBLOCK_PREDICTION_COOLDOWN = 3,
    /// The `effect` was applied, with a certain magnitude and duration.
    STATBLOCK_PREDICTION_STATUS = 4,
    /// An instance of the `effect` ended, for a certain cause.
    STATBLOCK_PREDICTION_STATUS_END = 5,
    /// The `effect` pulsed.
    STATBLOCK_PREDICTION_PULSE = 6,
    /// The one-off `cue` played, with a certain magnitude.
    STATBLOCK_PREDICTION_CUE = 7,
    /// The `vital` changed.
    STATBLOCK_PREDICTION_VITAL = 8,
};

/// A client's settings. A field that is 0 keeps its default.
typedef struct statblock_client_options {
    /// The size of this struct in your header.
    uint32_t size;
    /// Always 0.
    uint32_t reserved;
    /// How long the server may send nothing before the client gives up; 10 s.
    statblock_time timeout;
    /// How much earlier than needed a request aims to reach the server; 20 ms.
    statblock_time margin;
} statblock_client_options;

/// How a client's connection stands.
typedef struct statblock_client_info {
    /// The size of this struct in your header.
    uint32_t size;
    /// Whether it has joined and not left.
    statblock_bool is_connected;
    /// Its estimate of the server's time.
    statblock_time server_time;
    /// The shortest recent time to the server and back.
    statblock_time round_trip;
} statblock_client_info;

/// Something that happened on a client. Its kind says which fields count.
typedef struct statblock_client_event {
    /// The size of this struct in your header.
    uint32_t size;
    /// What happened.
    statblock_client_event_kind kind;
    /// The entity that appeared, vanished or was mispredicted.
    statblock_entity entity;
    /// The request that was answered.
    statblock_request_id request;
    /// Why it did not happen.
    statblock_refusal refusal;
    /// What the server's world said to it.
    statblock_status status;
    /// Why the connection ended.
    statblock_disconnect disconnect;
    /// Always 0.
    uint32_t reserved;
    /// What was predicted wrongly.
    statblock_prediction prediction;
    /// Always 0.
    uint32_t reserved_2;
    /// The ability that the prediction was about.
    statblock_ability_id ability;
    /// The effect that the prediction was about.
    statblock_effect_id effect;
    /// The cue that the prediction was about.
    statblock_cue_id cue;
    /// The vital that the prediction was about.
    statblock_vital_id vital;
} statblock_client_event;

/// Makes a client that is about to join a server with the same rules. `options` may be null. Free the result.
statblock_status statblock_client_new(statblock_rules rules, const statblock_client_options *options,
    statblock_client *client);

/// Takes a packet from the server. One that is refused as a bad packet has done no harm.
statblock_status statblock_client_handle_packet(statblock_client client, const void *bytes, size_t length);

/// Takes in what the server has sent, and moves the world on. Call it each frame with the time that has passed.
statblock_status statblock_client_advance(statblock_client client, statblock_time span);

/// Makes a change to an owned entity at once. A command that activates or cancels goes to the server, which confirms or
/// refuses the `request` later. One that stands or steps off is not sent, and gives 0. `request` may be null.
statblock_status statblock_client_predict(statblock_client client, const statblock_command *command,
    statblock_request_id *request);

/// Sends a command that activates, and shows nothing until the server has answered. `request` may be null.
statblock_status statblock_client_request(statblock_client client, const statblock_command *command,
    statblock_request_id *request);

/// Takes the next packet to send; `length` is 0 when none is left. Poll until then at the end of each frame. The buffer
/// needs room for `STATBLOCK_MAX_PACKET`.
statblock_status statblock_client_poll_packet(statblock_client client, void *buffer, size_t capacity, size_t *length);

/// Takes the next event of the connection, oldest first.
statblock_status statblock_client_poll_event(statblock_client client, statblock_client_event *event);

/// Why the connection ended, in words, once that event has been polled; empty before.
statblock_status statblock_client_reason(statblock_client client, char *buffer, size_t capacity, size_t *length);

/// Whether it is connected, and the server's time.
statblock_status statblock_client_connection(statblock_client client, statblock_client_info *info);

/// Whether the server has made the client the entity's owner.
statblock_status statblock_client_owns(statblock_client client, statblock_entity entity, statblock_bool *owns);

/// Leaves. Poll for packets once more, so that the server is told.
statblock_status statblock_client_disconnect(statblock_client client);

#ifdef __cplusplus
}
#endif

#endif
