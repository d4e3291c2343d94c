// Generated from crates/statblock-ffi/src by its test `generated`. Do not edit.

#pragma once

#include <statblock.h>

#include <chrono>
#include <cstdint>

namespace statblock {

/// Nanoseconds; never negative. On a named clock a second is a tick.
using Time = std::chrono::duration<std::int64_t, std::nano>;

/// One body with a stat block. It is the same on every machine and after a save, and stale once despawned.
enum class Entity : std::uint64_t { None };

/// One lasting application of an effect. It is stale once that has ended.
enum class InstanceId : std::uint64_t { None };

/// A kit, item, area, surface or other hold on an entity. It is stale once released.
enum class HoldId : std::uint64_t { None };

/// A periodic bulk effect that is running.
enum class BulkId : std::uint64_t { None };

/// The id of a definition of any kind. An id knows its kind, so one in the wrong place is refused.
enum class Id : std::uint64_t { None };

/// An attribute of the rules.
enum class AttributeId : std::uint64_t { None };

/// A vital of the rules.
enum class VitalId : std::uint64_t { None };

/// A tag of the rules.
enum class TagId : std::uint64_t { None };

/// An effect of the rules.
enum class EffectId : std::uint64_t { None };

/// A kit of the rules.
enum class KitId : std::uint64_t { None };

/// An item of the rules.
enum class ItemId : std::uint64_t { None };

/// An area of the rules.
enum class AreaId : std::uint64_t { None };

/// A surface of the rules.
enum class SurfaceId : std::uint64_t { None };

/// An ability of the rules.
enum class AbilityId : std::uint64_t { None };

/// A damage type of the rules.
enum class DamageTypeId : std::uint64_t { None };

/// The name of a param.
enum class ParamId : std::uint64_t { None };

/// A named clock.
enum class ClockId : std::uint64_t { None };

/// A cue of the rules.
enum class CueId : std::uint64_t { None };

/// A named function of the rules.
enum class FunctionId : std::uint64_t { None };

/// A calculation of the rules.
enum class CalculationId : std::uint64_t { None };

/// The kinds of definition.
enum class IdKind : std::uint32_t {
    /// None of these.
    None = 0,
    /// An attribute of the rules.
    Attribute = 1,
    /// A vital of the rules.
    Vital = 2,
    /// A tag of the rules.
    Tag = 3,
    /// An effect of the rules.
    Effect = 4,
    /// A kit of the rules.
    Kit = 5,
    /// An item of the rules.
    Item = 6,
    /// An area of the rules.
    Area = 7,
    /// A surface of the rules.
    Surface = 8,
    /// An ability of the rules.
    Ability = 9,
    /// A damage type of the rules.
    DamageType = 10,
    /// The name of a param.
    Param = 11,
    /// A named clock.
    Clock = 12,
    /// A cue of the rules.
    Cue = 13,
    /// A named function of the rules.
    Function = 14,
    /// A calculation of the rules.
    Calculation = 15,
};

/// How a call went. From 1 to 99 the game said no, which happens in normal play. From 100 the call was a mistake, and
/// from 200 its data could not be used.
enum class Status : std::uint32_t {
    /// It was done.
    Ok = 0,
    /// The entity has despawned, or the instance, hold or bulk run has ended.
    Stale = 1,
    /// The target is immune. This is the one refusal that raises an event.
    Immune = 2,
    /// A required tag is missing, a blocking one is present, or an `if` is false.
    Requirements = 3,
    /// The effect's stacking refuses, or the change does not apply to the entity's state.
    Denied = 4,
    /// A spend or a cost cannot be paid in full.
    Unpaid = 5,
    /// The entity does not have that vital.
    NoVital = 6,
    /// The entity is dead.
    Dead = 7,
    /// The area does not affect this entity.
    Unaffected = 8,
    /// Nothing grants the ability.
    NotGranted = 9,
    /// The ability is running, or one that blocks it is.
    Busy = 10,
    /// One of the ability's gates is shut.
    Gated = 11,
    /// The ability has no charge left.
    Cooldown = 12,
    /// A formula or a calculation failed.
    CalculationFailed = 13,
    /// It would pass one of the library's limits.
    LimitReached = 14,
    /// The world is a client's, which only its server changes; or the client does not own the entity.
    NotAuthority = 15,
    /// An argument makes no sense: NaN, negative, an id of the wrong kind, or not for this call.
    Invalid = 100,
    /// The id, activation or snapshot is from other rules.
    Foreign = 101,
    /// A pointer that is needed is null.
    NullPointer = 102,
    /// An object's handle is 0, freed, or of another kind.
    BadHandle = 103,
    /// Text is not UTF-8.
    BadText = 104,
    /// A callback called into a world or a server, other than to read the world that it was given.
    Reentrant = 105,
    /// The buffer is too small. The count or length that is needed has been written.
    TooSmall = 106,
    /// The library has a bug, and caught it. An object that it was changing can only be freed.
    Panicked = 107,
    /// The rules have errors. The message lists them with their files and lines.
    BadRules = 200,
    /// The rules define nothing of that kind and name.
    UnknownName = 201,
    /// It is another kind of data.
    WrongFormat = 202,
    /// The data, or a field that is set, is from a later release.
    Newer = 203,
    /// The data ends early.
    Truncated = 204,
    /// The data fails its checksum, or does not decode.
    Corrupted = 205,
    /// The data is over a limit.
    TooLarge = 206,
    /// The data decodes, but cannot be true.
    Contradictory = 207,
    /// The data needs something that these rules lack.
    Incompatible = 208,
    /// A packet was damaged or not for this connection, and has been dropped. It is safe to carry on.
    BadPacket = 209,
};

/// Where rules are read from.
enum class InputKind : std::uint32_t {
    /// The bundled pack of this name.
    Pack = 0,
    /// The file or folder at this path.
    Path = 1,
    /// A file in memory. The ending of its name tells its format.
    File = 2,
};

/// What can be asked about a definition.
enum class TextKind : std::uint32_t {
    /// The name that it is defined under.
    Name = 0,
    /// An effect's or ability's `name`, or else the name that it is defined under.
    Label = 1,
    /// An effect's or ability's `description`, or else nothing.
    Description = 2,
    /// An effect's or ability's `icon`, or else nothing.
    Icon = 3,
};

/// The part that a vital plays in `[roles]`.
enum class Role : std::uint32_t {
    /// None of these.
    None = 0,
    /// Takes damage and healing.
    Health = 1,
    /// Pays for effort.
    Stamina = 2,
};

/// What a command does. Each acts on `entity` unless it says otherwise. "With values" stands for `source`, `magnitude`,
/// `params`, `origin` and `hit_data`.
enum class CommandKind : std::uint32_t {
    /// Not a command.
    None = 0,
    /// Makes an entity, bare or with the kit `id` with values. Gives `entity`, and takes none.
    Spawn = 1,
    /// Ends everything on the entity, and frees it.
    Despawn = 2,
    /// Swaps its kit for `id`, with values. Gives `hold`.
    SetKit = 3,
    /// Applies the effect `id` with values, `duration`, `count` stacks and `source_kind`. Gives `instance`, unless it
    /// is instant.
    Apply = 4,
    /// Ends the instance `handle`. Takes no entity.
    Remove = 5,
    /// Removes the effects under the tag `id`, or only the latest `count`. Gives `count`.
    Cleanse = 6,
    /// Holds the effect `id` until it is released; takes what applying does. Gives `hold`.
    Hold = 7,
    /// Takes a hold made of `parts`, with a `label`, a `source_kind` and values. Gives `hold`.
    HoldCustom = 8,
    /// Releases the hold `handle`. Takes no entity.
    Release = 9,
    /// Equips the item `id`, with values. Gives `hold`.
    Equip = 10,
    /// Releases the newest hold of the item `id`. Gives `found`.
    Unequip = 11,
    /// Enters the area `id`, with values. Gives `hold`.
    Enter = 12,
    /// Releases the newest hold of the area `id`. Gives `found`.
    Leave = 13,
    /// Stands on the surface `id`, with values; the same one again does nothing. Gives `hold`.
    Stand = 14,
    /// Stands on no surface. Gives `found`.
    StepOff = 15,
    /// Adds one count of the loose tag `id`.
    Tag = 16,
    /// Takes one count of the loose tag `id`. Gives `found`.
    Untag = 17,
    /// Raises the gameplay event `id`, a tag, with `source` as the other party and a `magnitude`.
    Emit = 18,
    /// Adds `amount` to the vital `id`. A spend must be paid in full.
    Modify = 19,
    /// Takes up to `amount` from the vital `id`. Gives `amount`.
    Drain = 20,
    /// Sets the vital `id` to `amount`.
    Set = 21,
    /// Sets the vital `id` to its maximum.
    Fill = 22,
    /// Deals `amount` of the damage type `id`, or of none, with `source`, `tags`, `params`, `origin` and `hit_data`.
    /// Gives `hit`.
    Damage = 23,
    /// Heals by `amount`; takes what damage does, but for a type. Gives `hit`.
    Heal = 24,
    /// Kills, with `source` as the killer.
    Kill = 25,
    /// Revives at the fraction `amount` of its health.
    Revive = 26,
    /// Uses the ability `id` on `target` and `targets`, or else on itself, with `origin` and `hit_data`. Gives
    /// `activation` if `on`.
    Activate = 27,
    /// Cancels the running ability `id`. Gives `found`.
    Cancel = 28,
    /// Runs on the entity the `on_hit` actions of the activation `handle`, with `origin` and `hit_data`.
    ReportHit = 29,
    /// Moves the named clock `id` on by a tick.
    Tick = 30,
    /// Runs its own time at `amount` times the world's.
    SetTimeScale = 31,
    /// Switches every cross-affect `on` or off. Takes no entity.
    SetCrossAffects = 32,
    /// Opts it in to bulk effects if `on`, or else out.
    SetBulk = 33,
    /// Applies the bulk effect `handle` to all that have opted in. Takes no entity. Gives `bulk_run` if it is periodic.
    ApplyBulk = 34,
    /// The same, to `targets`.
    ApplyBulkTo = 35,
    /// Stops the bulk run `handle`. Takes no entity.
    StopBulk = 36,
};

/// An optional field counts as given if it is not 0. To give a 0, add its flag to `given`.
enum class Given : std::uint32_t {
    /// No flag.
    None = 0,
    /// `magnitude`, or a part's `value`.
    Magnitude = 1,
    /// `duration`.
    Duration = 2,
    /// `count`, or a part's `stacks`.
    Count = 4,
    /// `origin`.
    Origin = 8,
    /// `hit_data`.
    HitData = 16,
};

/// What an effect came from.
enum class SourceKind : std::uint32_t {
    /// None of these.
    None = 0,
    /// The host, a kit, a vital, a cross-affect or the innate list.
    World = 1,
    /// An ability.
    Ability = 2,
    /// An area.
    Area = 3,
    /// A surface.
    Surface = 4,
    /// An item.
    Item = 5,
};

/// How a modifier's number enters its attribute.
enum class Operation : std::uint32_t {
    /// None of these.
    None = 0,
    /// Added to the base.
    Add = 1,
    /// A percentage that sums with others of its kind: 0.25 is +25%.
    Increase = 2,
    /// A factor that compounds with others of its kind: 1.25 is +25%.
    Multiply = 3,
    /// Added after the multiplications.
    AddFinal = 4,
    /// Replaces everything inside the clamp.
    Override = 5,
};

/// A point or a direction in the host's own space. Only native calculations read it.
struct Vector {
    /// The first coordinate.
    double x{};
    /// The second.
    double y{};
    /// The third.
    double z{};
};
static_assert(sizeof(Vector) == sizeof(statblock_vector));

/// What the host's collision test found. Only native calculations read it.
struct HitData {
    /// Where it hit.
    Vector position{};
    /// The surface's normal there.
    Vector normal{};
    /// The host's own number for what was hit: a bone, a collider, a material.
    uint64_t part{};
};
static_assert(sizeof(HitData) == sizeof(statblock_hit_data));

/// The value of a param.
struct Param {
    /// Which param.
    ParamId id{};
    /// Its value.
    double value{};
};
static_assert(sizeof(Param) == sizeof(statblock_param));

/// What happened. Each kind names the fields that it sets; the others are 0. Later releases may add kinds.
enum class EventKind : std::uint32_t {
    /// None of these.
    None = 0,
    /// A lasting effect was applied: `effect`, `tag`, `instance`, `magnitude`, `duration`, `source`, `source_kind`,
    /// `kit`.
    StatusApplied = 1,
    /// An effect met an immunity: `effect`, `tag`, `immunity`, `source`, `source_kind`.
    StatusBlocked = 2,
    /// An instance ended: `effect`, `tag`, `instance`, `cause`, and as `duration` how long it lasted.
    StatusRemoved = 3,
    /// An effect's sum of magnitude times stacks changed: `effect`, `new_value`.
    TotalChanged = 4,
    /// A periodic effect pulsed: `effect`.
    Pulse = 5,
    /// A pulse was skipped: `effect`. The event's text says why.
    PulseFailed = 6,
    /// An attribute has another value: `attribute`, `old_value`, `new_value`.
    AttributeChanged = 7,
    /// A tag's count rose from 0: `tag`.
    TagGained = 8,
    /// A tag's count fell to 0: `tag`.
    TagLost = 9,
    /// A pool was changed, or arrived at a bound: `vital`, `old_value`, `new_value`, `max`.
    VitalChanged = 10,
    /// A pool fell to zero: `vital`, `old_value`, `new_value`, `max`.
    VitalDepleted = 11,
    /// A pool rose to its maximum: `vital`, `old_value`, `new_value`, `max`.
    VitalFull = 12,
    /// A hit went through the funnel: `damage_type`, `hit`, `source`, `effect`, `ability`.
    Damaged = 13,
    /// A hit met an immunity: `damage_type`, `hit`, `source`, `immunity`.
    DamageBlocked = 14,
    /// Healing went through the funnel: `hit`, `source`, `effect`, `ability`.
    Healed = 15,
    /// The entity died: the killer as `source`.
    Died = 16,
    /// The entity was revived.
    Revived = 17,
    /// The entity used an ability: `ability`, `target`.
    Activated = 18,
    /// A running ability stopped: `ability`, `cancelled`.
    AbilityEnded = 19,
    /// A lasting cue began: `cue`, `source`, `magnitude`.
    CueStarted = 20,
    /// A lasting cue ended: `cue`, `source`, `magnitude`.
    CueStopped = 21,
    /// A one-off cue: `cue`, `source`, `magnitude`.
    CuePlayed = 22,
    /// A gameplay event was raised: `tag`, the other party as `source`, `magnitude`.
    Emitted = 23,
    /// Something that would not end was cut off: `limit`.
    LimitReached = 24,
    /// A formula failed where nothing could be refused. The event's text says which and why.
    FormulaFailed = 25,
};

/// Why an instance ended.
enum class RemovalCause : std::uint32_t {
    /// None of these.
    None = 0,
    /// Its time ran out.
    Expired = 1,
    /// A cleanse took it.
    Cleansed = 2,
    /// Its hold was released.
    Released = 3,
    /// The host, a `remove` action or a `removed_by` tag took it.
    Removed = 4,
    /// Stacking gave its place to another instance.
    Replaced = 5,
    /// Its shield or its stacks were used up.
    Spent = 6,
    /// Its holder despawned, or the source that it ends with.
    Despawned = 7,
};

/// What was cut off.
enum class Limit : std::uint32_t {
    /// None of these.
    None = 0,
    /// Follow-ups that kept setting each other off.
    Chain = 1,
    /// Tags, effects and live values that kept changing each other.
    Settling = 2,
    /// A transaction that was too large. It changed nothing.
    Transaction = 3,
    /// One advance that had too much to do. Advance again.
    Advance = 4,
    /// Events, because too many were left undrained.
    Events = 5,
};

/// What became of damage or healing.
struct HitResult {
    /// The amount before any formula.
    double requested{};
    /// After `outgoing` and `mitigation`, or after the healing formula.
    double after_mitigation{};
    /// What shields took of that.
    double absorbed{};
    /// What the pool lost or gained.
    double dealt{};
    /// What was left over once the pool was empty or full.
    double overkill{};
};
static_assert(sizeof(HitResult) == sizeof(statblock_hit_result));

/// Something that happened to one entity. Its kind says which fields count.
struct Event {
    /// The size of this struct in your header.
    uint32_t size = sizeof(Event);
    /// What happened.
    EventKind kind{};
    /// The world's time at which it did, which may lie inside the frame.
    Time time{};
    /// To whom.
    Entity entity{};
    /// Who caused it.
    Entity source{};
    /// An ability's first target.
    Entity target{};
    /// The effect that it is about, or that is behind it.
    EffectId effect{};
    /// The instance of that effect.
    InstanceId instance{};
    /// The tag that it is about, or the effect's status.
    TagId tag{};
    /// The tag that blocked it; none for diminishing returns.
    TagId immunity{};
    /// The attribute that changed.
    AttributeId attribute{};
    /// The vital that changed.
    VitalId vital{};
    /// The type of damage.
    DamageTypeId damage_type{};
    /// The ability that it is about, or that is behind it.
    AbilityId ability{};
    /// The cue to start, stop or play.
    CueId cue{};
    /// The entity's kit.
    KitId kit{};
    /// How long an effect lasts, which may be forever, or lasted.
    Time duration{};
    /// The strength, after resistance.
    double magnitude{};
    /// The value before.
    double old_value{};
    /// The value now.
    double new_value{};
    /// The pool's maximum.
    double max{};
    /// What became of the damage or healing.
    HitResult hit{};
    /// What the effect came from.
    SourceKind source_kind{};
    /// Why the instance ended.
    RemovalCause cause{};
    /// What was cut off.
    Limit limit{};
    /// Whether the ability stopped before its time was up.
    statblock_bool cancelled{};
};
static_assert(sizeof(Event) == sizeof(statblock_event));

/// What a command gave back. Its kind says which field counts.
struct Outcome {
    /// The size of this struct in your header.
    uint32_t size = sizeof(Outcome);
    /// Whether there was anything to release, take or cancel.
    statblock_bool found{};
    /// The new entity.
    Entity entity{};
    /// The instance that an effect made or landed on.
    InstanceId instance{};
    /// The hold that was taken.
    HoldId hold{};
    /// The periodic bulk effect that was started.
    BulkId bulk_run{};
    /// The activation, if the command asked for it. Free it.
    statblock_activation activation{};
    /// How many effects a cleanse removed.
    uint64_t count{};
    /// What a drain took.
    double amount{};
    /// What became of damage or healing.
    HitResult hit{};
};
static_assert(sizeof(Outcome) == sizeof(statblock_outcome));

/// Why an instance or a modifier does not count; none if it does.
enum class Inactive : std::uint32_t {
    /// None of these.
    None = 0,
    /// A stronger instance counts in its place, or stronger modifiers fill its group.
    Weaker = 1,
    /// Its `suspended_by`, `active_while` or `active_if` says so.
    Suspended = 2,
    /// It is held, and the holder is immune.
    Immune = 3,
    /// It is held, and its `requires` or `blocked_by` fails.
    Requirements = 4,
    /// An override decides the attribute.
    Overridden = 5,
};

/// What a hold is.
enum class HoldKind : std::uint32_t {
    /// One that was built at run time.
    Custom = 0,
    /// The entity's kit.
    Kit = 1,
    /// An equipped item.
    Item = 2,
    /// An area that the entity is in.
    Area = 3,
    /// The surface underfoot.
    Surface = 4,
    /// One effect that the host holds.
    Effect = 5,
    /// A cross-affect, which comes and goes with its tag.
    CrossAffect = 6,
    /// A running ability, of this entity or aimed at it.
    Ability = 7,
};

/// What an entity is.
struct EntityInfo {
    /// The size of this struct in your header.
    uint32_t size = sizeof(EntityInfo);
    /// Whether it has died and not been revived.
    statblock_bool is_dead{};
    /// Its kit, if it has one.
    KitId kit{};
    /// How fast its own time runs.
    double time_scale{};
    /// Whether it has opted in to bulk effects.
    statblock_bool is_bulk{};
    /// Always 0.
    uint32_t reserved{};
};
static_assert(sizeof(EntityInfo) == sizeof(statblock_entity_info));

/// A tag that an entity holds.
struct TagCount {
    /// The tag.
    TagId tag{};
    /// How many times it is held.
    uint64_t count{};
};
static_assert(sizeof(TagCount) == sizeof(statblock_tag_count));

/// A pool at one moment.
struct Reading {
    /// From 0 to the maximum.
    double value{};
    /// At least 0.
    double max{};
};
static_assert(sizeof(Reading) == sizeof(statblock_reading));

/// What a pool's value is computed from, so that a HUD can draw a smooth bar.
struct Anchor {
    /// The size of this struct in your header.
    uint32_t size = sizeof(Anchor);
    /// Whether the entity has this pool. If not, the rest is 0.
    statblock_bool exists{};
    /// The value up to `since`.
    double value{};
    /// The world's time from which it moves. It lies ahead during a delay.
    Time since{};
    /// Per second of the world's time.
    double rate{};
    /// The maximum.
    double max{};
};
static_assert(sizeof(Anchor) == sizeof(statblock_anchor));

/// All the instances of one effect on an entity, taken together.
struct EffectInfo {
    /// The size of this struct in your header.
    uint32_t size = sizeof(EffectInfo);
    /// The sum of their stacks.
    uint32_t stacks{};
    /// The longest time left among those that are timed.
    Time remaining{};
    /// The sum of magnitude times stacks over those that count.
    double total{};
    /// What those that count can still absorb.
    double shield{};
};
static_assert(sizeof(EffectInfo) == sizeof(statblock_effect_info));

/// One instance of an effect on an entity.
struct InstanceInfo {
    /// The size of this struct in your header.
    uint32_t size = sizeof(InstanceInfo);
    /// At least 1.
    uint32_t stacks{};
    /// Its handle.
    InstanceId id{};
    /// Its effect, whose label, description and icon the rules give.
    EffectId effect{};
    /// The effect's status tag.
    TagId tag{};
    /// Its strength, after resistance.
    double magnitude{};
    /// The time left on its clock, which may be forever.
    Time remaining{};
    /// The named clock that it runs on, if any.
    ClockId clock{};
    /// What its shield can still absorb.
    double shield{};
    /// Who applied it.
    Entity source{};
    /// The hold that keeps it there.
    HoldId hold{};
    /// What it came from.
    SourceKind source_kind{};
    /// Why it does not count.
    Inactive inactive{};
};
static_assert(sizeof(InstanceInfo) == sizeof(statblock_instance_info));

/// One hold on an entity.
struct HoldInfo {
    /// The size of this struct in your header.
    uint32_t size = sizeof(HoldInfo);
    /// What it is.
    HoldKind kind{};
    /// Its handle.
    HoldId id{};
    /// Its kit, item, area, surface, effect or ability.
    Id definition{};
    /// The source that it was taken with.
    Entity source{};
};
static_assert(sizeof(HoldInfo) == sizeof(statblock_hold_info));

/// One ability of an entity, for its button.
struct AbilityInfo {
    /// The size of this struct in your header.
    uint32_t size = sizeof(AbilityInfo);
    /// How many charges are ready.
    uint32_t charges{};
    /// The time until the next charge returns; 0 if none is away.
    Time cooldown{};
    /// How long it has left to run, which may be forever.
    Time remaining{};
    /// Whether it is running.
    statblock_bool is_running{};
    /// Always 0.
    uint32_t reserved{};
};
static_assert(sizeof(AbilityInfo) == sizeof(statblock_ability_info));

/// The steps from an attribute's base to its value.
struct Explanation {
    /// The size of this struct in your header.
    uint32_t size = sizeof(Explanation);
    /// Whether the entity's kit gives the base.
    statblock_bool is_from_kit{};
    /// The base that the rules or the kit give.
    double base{};
    /// What `base` actions have added to that for good.
    double permanent{};
    /// The base with the contributions that count.
    double combined{};
    /// What the `final` formula made of that; the same if there is none.
    double finished{};
    /// The lower bound, or minus infinity.
    double min{};
    /// The upper bound, or infinity.
    double max{};
    /// The value that the game sees.
    double value{};
    /// Whether this is a client that is not told all of the steps.
    statblock_bool is_withheld{};
    /// Always 0.
    uint32_t reserved{};
};
static_assert(sizeof(Explanation) == sizeof(statblock_explanation));

/// One modifier of an attribute, counting or not.
struct Contribution {
    /// The size of this struct in your header.
    uint32_t size = sizeof(Contribution);
    /// How it enters.
    Operation operation{};
    /// Its number, with stacks worked in.
    double value{};
    /// The weight of its rank in its group; 1 if it has none.
    double weight{};
    /// Its effect; none for a custom hold's plain modifier.
    EffectId effect{};
    /// The instance of that effect.
    InstanceId instance{};
    /// The hold that keeps it there.
    HoldId hold{};
    /// Who applied it.
    Entity source{};
    /// The tag that suspends it, makes it immune or is missing.
    TagId tag{};
    /// The instance's stacks.
    uint32_t stacks{};
    /// Why it does not count.
    Inactive inactive{};
};
static_assert(sizeof(Contribution) == sizeof(statblock_contribution));

/// What a calculation is asked about.
struct Context {
    /// The size of this struct in your header.
    uint32_t size = sizeof(Context);
    /// Which modifier or action it is, counted from 0.
    uint32_t index{};
    /// The world as it was before the transaction, until the calculation returns.
    statblock_world world{};
    /// The modifier's or action's resolved number.
    double input{};
    /// Who it comes from. That entity may have despawned.
    Entity source{};
    /// Who it is aimed at.
    Entity target{};
    /// The effect whose modifier or action it is.
    EffectId effect{};
    /// The ability whose action it is, or that applies the effect.
    AbilityId ability{};
    /// The attribute of a modifier or a `base` action.
    AttributeId attribute{};
    /// The vital of a `vital` action.
    VitalId vital{};
    /// The effect's magnitude.
    double magnitude{};
    /// The effect's stacks.
    uint32_t stacks{};
    /// Whether it feeds a lasting modifier rather than an instant change.
    statblock_bool is_lasting{};
    /// Whether the command gave an origin.
    statblock_bool has_origin{};
    /// Whether the command gave hit data.
    statblock_bool has_hit_data{};
    /// Where it came from.
    Vector origin{};
    /// What it hit.
    HitData hit_data{};
};
static_assert(sizeof(Context) == sizeof(statblock_context));

/// How a save is written. Every later release opens both.
enum class Format : std::uint32_t {
    /// Compact, with a checksum.
    Binary = 0,
    /// UTF-8 JSON for people and tools, without a zero at its end.
    Json = 1,
};

/// One connection of a server. Calls pass over one that has ended.
enum class ClientId : std::uint64_t { None };

/// What a client gets of an entity.
enum class View : std::uint32_t {
    /// Nothing.
    Hidden = 0,
    /// What the rules leave public.
    Public = 1,
    /// All that is not server-only, and the right to use its abilities.
    Owner = 2,
};

/// Why a connection ended.
enum class Disconnect : std::uint32_t {
    /// It has not.
    None = 0,
    /// The two speak different versions of the protocol.
    Version = 1,
    /// The two have different rules.
    Rules = 2,
    /// The client left.
    Left = 3,
    /// The server's host ended it.
    Kicked = 4,
    /// Nothing came from the other side for too long.
    TimedOut = 5,
    /// The client fell too far behind in reading.
    TooSlow = 6,
    /// The client sent far more requests than it may.
    Flooding = 7,
    /// One side could not make sense of the other's messages.
    Protocol = 8,
};

/// What happened on a server. Later releases may add kinds.
enum class ServerEventKind : std::uint32_t {
    /// No event is left.
    None = 0,
    /// A client has the same rules and protocol, and is being sent the world.
    Joined = 1,
    /// A connection has ended.
    Left = 2,
    /// A client's request has activated an ability. This is the moment to launch its projectile.
    Activated = 3,
};

/// A client's wish to use an ability.
struct Request {
    /// The size of this struct in your header.
    uint32_t size = sizeof(Request);
    /// Whether the client gave an origin.
    statblock_bool has_origin{};
    /// Who asks.
    ClientId client{};
    /// The entity that is to use the ability.
    Entity user{};
    /// The ability.
    AbilityId ability{};
    /// Where the client says that it comes from.
    Vector origin{};
    /// What the client says that it hit.
    HitData hit_data{};
    /// Whether the client gave hit data.
    statblock_bool has_hit_data{};
    /// Always 0.
    uint32_t reserved{};
};
static_assert(sizeof(Request) == sizeof(statblock_request));

/// Something that happened on a server.
struct ServerEvent {
    /// The size of this struct in your header.
    uint32_t size = sizeof(ServerEvent);
    /// What happened.
    ServerEventKind kind{};
    /// To whom.
    ClientId client{};
    /// Why the client left.
    Disconnect disconnect{};
    /// Always 0.
    uint32_t reserved{};
};
static_assert(sizeof(ServerEvent) == sizeof(statblock_server_event));

/// One request of a client.
enum class RequestId : std::uint64_t { None };

/// Why a request did not happen.
enum class Refusal : std::uint32_t {
    /// It was not refused.
    None = 0,
    /// The server's world refused it, with the event's `status`.
    Rules = 1,
    /// The client does not own the entity.
    NotOwner = 2,
    /// The client does not see a target, or the host's check said no.
    Target = 3,
    /// The client has asked too often.
    TooFrequent = 4,
    /// It reached the server too long after it was made.
    TooLate = 5,
    /// The connection ended before the answer came, so the server may or may not have run it.
    Disconnected = 6,
};

/// What happened on a client. Later releases may add kinds.
enum class ClientEventKind : std::uint32_t {
    /// No event is left.
    None = 0,
    /// The server has accepted the client, and its first frame has arrived.
    Joined = 1,
    /// The connection has ended: `disconnect`. The world stays as it is.
    Left = 2,
    /// An `entity` has come into view.
    Appeared = 3,
    /// An `entity` has despawned or gone out of view.
    Vanished = 4,
    /// The world has the server's new rules, and its events carry their ids.
    Reloaded = 5,
    /// The server has run a `request`.
    Confirmed = 6,
    /// A `request` did not happen, and what was predicted of it is undone: `refusal`, `status`.
    Refused = 7,
    /// A `prediction` about an owned `entity` was wrong. The world's reads are right again.
    Mispredicted = 8,
};

/// Something that a client showed ahead of the server. Later releases may add kinds.
enum class Prediction : std::uint32_t {
    /// The event is not about a prediction.
    None = 0,
    /// The `ability` was used.
    Activation = 1,
    /// The `ability` ran its full time, or was cancelled.
    AbilityEnd = 2,
    /// Using the `ability` left it with a certain cooldown.
    Cooldown = 3,
    /// The `effect` was applied, with a certain magnitude and duration.
    Status = 4,
    /// An instance of the `effect` ended, for a certain cause.
    StatusEnd = 5,
    /// The `effect` pulsed.
    Pulse = 6,
    /// The one-off `cue` played, with a certain magnitude.
    Cue = 7,
    /// The `vital` changed.
    Vital = 8,
};

/// How a client's connection stands.
struct ClientInfo {
    /// The size of this struct in your header.
    uint32_t size = sizeof(ClientInfo);
    /// Whether it has joined and not left.
    statblock_bool is_connected{};
    /// Its estimate of the server's time.
    Time server_time{};
    /// The shortest recent time to the server and back.
    Time round_trip{};
};
static_assert(sizeof(ClientInfo) == sizeof(statblock_client_info));

/// Something that happened on a client. Its kind says which fields count.
struct ClientEvent {
    /// The size of this struct in your header.
    uint32_t size = sizeof(ClientEvent);
    /// What happened.
    ClientEventKind kind{};
    /// The entity that appeared, vanished or was mispredicted.
    Entity entity{};
    /// The request that was answered.
    RequestId request{};
    /// Why it did not happen.
    Refusal refusal{};
    /// What the server's world said to it.
    Status status{};
    /// Why the connection ended.
    Disconnect disconnect{};
    /// Always 0.
    uint32_t reserved{};
    /// What was predicted wrongly.
    Prediction prediction{};
    /// Always 0.
    uint32_t reserved_2{};
    /// The ability that the prediction was about.
    AbilityId ability{};
    /// The effect that the prediction was about.
    EffectId effect{};
    /// The cue that the prediction was about.
    CueId cue{};
    /// The vital that the prediction was about.
    VitalId vital{};
};
static_assert(sizeof(ClientEvent) == sizeof(statblock_client_event));

/// The kind of definition that a type of id stands for.
template <class T> inline constexpr IdKind id_kind = IdKind::None;
template <> inline constexpr IdKind id_kind<AttributeId> = IdKind::Attribute;
template <> inline constexpr IdKind id_kind<VitalId> = IdKind::Vital;
template <> inline constexpr IdKind id_kind<TagId> = IdKind::Tag;
template <> inline constexpr IdKind id_kind<EffectId> = IdKind::Effect;
template <> inline constexpr IdKind id_kind<KitId> = IdKind::Kit;
template <> inline constexpr IdKind id_kind<ItemId> = IdKind::Item;
template <> inline constexpr IdKind id_kind<AreaId> = IdKind::Area;
template <> inline constexpr IdKind id_kind<SurfaceId> = IdKind::Surface;
template <> inline constexpr IdKind id_kind<AbilityId> = IdKind::Ability;
template <> inline constexpr IdKind id_kind<DamageTypeId> = IdKind::DamageType;
template <> inline constexpr IdKind id_kind<ParamId> = IdKind::Param;
template <> inline constexpr IdKind id_kind<ClockId> = IdKind::Clock;
template <> inline constexpr IdKind id_kind<CueId> = IdKind::Cue;
template <> inline constexpr IdKind id_kind<FunctionId> = IdKind::Function;
template <> inline constexpr IdKind id_kind<CalculationId> = IdKind::Calculation;

} // namespace statblock
