// Changes as values, for running, batching and previewing.

#pragma once

#include "detail.hpp"

#include <string_view>

namespace statblock {

/// An effect compiled for very many entities at once.
class BulkEffect : public detail::Object {
  public:
    using Object::Object;
};

/// An ability's user and params as they were at its activation, for a projectile to carry.
class Activation : public detail::Object {
  public:
    using Object::Object;

    [[nodiscard]] Result<Entity> user() const {
        const auto ask = [this](statblock_entity *user) { return statblock_activation_info(handle(), user, nullptr); };
        return detail::get<Entity>(ask);
    }
    [[nodiscard]] Result<AbilityId> ability() const {
        return detail::get<AbilityId>(statblock_activation_info, handle(), nullptr);
    }
};

/// The optional values of a command. One that it has no use for makes it `Status::Invalid`.
class With {
  public:
    /// Who it comes from, and who gets the credit.
    With &source(Entity source) {
        raw_.source = detail::raw(source);
        return *this;
    }
    /// The strength of an effect, or of all in a hold.
    With &magnitude(double magnitude) {
        raw_.magnitude = magnitude;
        return given(Given::Magnitude);
    }
    /// How long an effect lasts, which may be `forever`.
    With &duration(Time duration) {
        raw_.duration = duration.count();
        return given(Given::Duration);
    }
    With &stacks(std::uint32_t stacks) {
        raw_.count = stacks;
        return given(Given::Count);
    }
    /// What events say that an effect came from.
    With &source_kind(SourceKind kind) {
        raw_.source_kind = detail::raw(kind);
        return *this;
    }
    With &param(ParamId param, double value) {
        params_.push_back({param, value});
        return *this;
    }
    /// Adds a tag to a hit.
    With &tag(TagId tag) {
        tags_.push_back(tag);
        return *this;
    }
    /// Adds a target of an ability.
    With &target(Entity target) {
        if (raw_.target != 0 || target == Entity::None || !targets_.empty()) {
            return targets({target});
        }
        raw_.target = detail::raw(target);
        return *this;
    }
    With &targets(Span<Entity> targets) {
        targets_.insert(targets_.end(), targets.begin(), targets.end());
        return *this;
    }
    /// Where it came from, for native calculations.
    With &origin(Vector origin) {
        raw_.origin = flat(origin);
        return given(Given::Origin);
    }
    /// What it hit, for native calculations.
    With &hit_data(const HitData &hit) {
        raw_.hit_data = {flat(hit.position), flat(hit.normal), hit.part};
        return given(Given::HitData);
    }

  private:
    friend class Command;
    friend class CustomHold;

    static statblock_vector flat(Vector vector) { return {vector.x, vector.y, vector.z}; }
    With &given(Given flag) {
        raw_.given |= detail::raw(flag);
        return *this;
    }

    statblock_command raw_ = STATBLOCK_INIT(statblock_command);
    std::vector<Param> params_;
    std::vector<TagId> tags_;
    std::vector<Entity> targets_;
};

/// A hold built while the game runs, such as loot with rolled affixes.
class CustomHold {
  public:
    /// Explanations show the label, and events the kind.
    explicit CustomHold(std::string_view label, SourceKind kind = SourceKind::Item)
        : label_(detail::terminated(label)), kind_(kind) {}

    /// Adds a plain modifier, which needs no effect in the rules.
    CustomHold &modifier(AttributeId attribute, Operation operation, double value) {
        add(attribute, With().magnitude(value)).operation = detail::raw(operation);
        return *this;
    }
    /// Holds an effect, with a source, a magnitude, stacks and params.
    CustomHold &effect(EffectId effect, const With &with = {}) {
        add(effect, with);
        return *this;
    }
    CustomHold &tag(TagId tag) {
        add(tag, {});
        return *this;
    }
    /// Grants an ability, with params.
    CustomHold &ability(AbilityId ability, const With &with = {}) {
        add(ability, with);
        return *this;
    }

  private:
    friend class Command;

    template <class I> statblock_part &add(I id, const With &with) {
        const statblock_command &values = with.raw_;
        params_.push_back(with.params_);
        parts_.push_back({sizeof(statblock_part), values.given, detail::raw(id), values.magnitude, 0, values.count,
                          values.source, nullptr, with.params_.size()});
        return parts_.back();
    }

    std::string label_;
    SourceKind kind_;
    std::vector<statblock_part> parts_;
    /// Those of each part.
    std::vector<std::vector<Param>> params_;
};

/// A change that has not been made yet. Each function matches the method of `World` of its name.
/// It does not keep an activation or a bulk effect alive.
class Command {
  public:
    static Command spawn() { return {CommandKind::Spawn, Entity::None, Id::None}; }
    static Command spawn(KitId kit, const With &with = {}) { return {CommandKind::Spawn, Entity::None, kit, with}; }
    static Command despawn(Entity entity) { return {CommandKind::Despawn, entity, Id::None}; }
    static Command set_kit(Entity entity, KitId kit, const With &with = {}) {
        return {CommandKind::SetKit, entity, kit, with};
    }
    static Command apply(Entity entity, EffectId effect, const With &with = {}) {
        return {CommandKind::Apply, entity, effect, with};
    }
    static Command remove(InstanceId instance) {
        return Command(CommandKind::Remove, Entity::None, Id::None).on(detail::raw(instance));
    }
    static Command cleanse(Entity entity, TagId tag) { return {CommandKind::Cleanse, entity, tag}; }
    static Command cleanse(Entity entity, TagId tag, std::uint32_t count) {
        return {CommandKind::Cleanse, entity, tag, With().stacks(count)};
    }
    static Command hold(Entity entity, EffectId effect, const With &with = {}) {
        return {CommandKind::Hold, entity, effect, with};
    }
    static Command hold(Entity entity, CustomHold custom, const With &with = {}) {
        return Command(CommandKind::HoldCustom, entity, Id::None, with).holding(std::move(custom));
    }
    static Command release(HoldId hold) {
        return Command(CommandKind::Release, Entity::None, Id::None).on(detail::raw(hold));
    }
    static Command equip(Entity entity, ItemId item, const With &with = {}) {
        return {CommandKind::Equip, entity, item, with};
    }
    static Command unequip(Entity entity, ItemId item) { return {CommandKind::Unequip, entity, item}; }
    static Command enter(Entity entity, AreaId area, const With &with = {}) {
        return {CommandKind::Enter, entity, area, with};
    }
    static Command leave(Entity entity, AreaId area) { return {CommandKind::Leave, entity, area}; }
    static Command stand(Entity entity, SurfaceId surface, const With &with = {}) {
        return {CommandKind::Stand, entity, surface, with};
    }
    static Command step_off(Entity entity) { return {CommandKind::StepOff, entity, Id::None}; }
    static Command tag(Entity entity, TagId tag) { return {CommandKind::Tag, entity, tag}; }
    static Command untag(Entity entity, TagId tag) { return {CommandKind::Untag, entity, tag}; }
    static Command emit(Entity entity, TagId event, const With &with = {}) {
        return {CommandKind::Emit, entity, event, with};
    }
    static Command modify(Entity entity, VitalId vital, double delta) {
        return Command(CommandKind::Modify, entity, vital).by(delta);
    }
    static Command drain(Entity entity, VitalId vital, double amount) {
        return Command(CommandKind::Drain, entity, vital).by(amount);
    }
    static Command set(Entity entity, VitalId vital, double value) {
        return Command(CommandKind::Set, entity, vital).by(value);
    }
    static Command fill(Entity entity, VitalId vital) { return {CommandKind::Fill, entity, vital}; }
    static Command damage(Entity entity, double amount, DamageTypeId type = DamageTypeId::None, const With &with = {}) {
        return Command(CommandKind::Damage, entity, type, with).by(amount);
    }
    static Command heal(Entity entity, double amount, const With &with = {}) {
        return Command(CommandKind::Heal, entity, Id::None, with).by(amount);
    }
    static Command kill(Entity entity, Entity killer = Entity::None) {
        return {CommandKind::Kill, entity, Id::None, With().source(killer)};
    }
    static Command revive(Entity entity, double fraction) {
        return Command(CommandKind::Revive, entity, Id::None).by(fraction);
    }
    static Command activate(Entity entity, AbilityId ability, const With &with = {}) {
        return {CommandKind::Activate, entity, ability, with};
    }
    static Command launch(Entity entity, AbilityId ability, const With &with = {}) {
        return Command(CommandKind::Activate, entity, ability, with).switched(true);
    }
    static Command cancel(Entity entity, AbilityId ability) { return {CommandKind::Cancel, entity, ability}; }
    static Command report_hit(const Activation &activation, Entity target, const With &with = {}) {
        return Command(CommandKind::ReportHit, target, Id::None, with).on(activation.handle());
    }
    static Command tick(Entity entity, ClockId clock) { return {CommandKind::Tick, entity, clock}; }
    static Command set_time_scale(Entity entity, double scale) {
        return Command(CommandKind::SetTimeScale, entity, Id::None).by(scale);
    }
    static Command set_cross_affects(bool on) {
        return Command(CommandKind::SetCrossAffects, Entity::None, Id::None).switched(on);
    }
    static Command set_bulk(Entity entity, bool on) {
        return Command(CommandKind::SetBulk, entity, Id::None).switched(on);
    }
    static Command apply_bulk(const BulkEffect &effect) {
        return Command(CommandKind::ApplyBulk, Entity::None, Id::None).on(effect.handle());
    }
    static Command apply_bulk(const BulkEffect &effect, Span<Entity> targets) {
        return Command(CommandKind::ApplyBulkTo, Entity::None, Id::None, With().targets(targets)).on(effect.handle());
    }
    static Command stop_bulk(BulkId bulk_run) {
        return Command(CommandKind::StopBulk, Entity::None, Id::None).on(detail::raw(bulk_run));
    }

    /// For the C interface. It points into this command and into `parts`.
    [[nodiscard]] statblock_command to_c(std::vector<statblock_part> &parts) const {
        statblock_command raw = with_.raw_;
        raw.params = detail::as_native(with_.params_.data());
        raw.param_count = with_.params_.size();
        raw.tags = detail::as_native(with_.tags_.data());
        raw.tag_count = with_.tags_.size();
        raw.targets = detail::as_native(with_.targets_.data());
        raw.target_count = with_.targets_.size();
        if (hold_) {
            parts = hold_->parts_;
            for (std::size_t index = 0; index < parts.size(); index++) {
                parts[index].params = detail::as_native(hold_->params_[index].data());
            }
            raw.parts = parts.data();
            raw.part_count = parts.size();
            raw.label = hold_->label_.c_str();
            raw.source_kind = detail::raw(hold_->kind_);
        }
        return raw;
    }

  private:
    template <class I> Command(CommandKind kind, Entity entity, I id, With with = {}) : with_(std::move(with)) {
        with_.raw_.kind = detail::raw(kind);
        with_.raw_.entity = detail::raw(entity);
        with_.raw_.id = detail::raw(id);
    }

    Command &&on(std::uint64_t handle) && {
        with_.raw_.handle = handle;
        return std::move(*this);
    }
    Command &&by(double amount) && {
        with_.raw_.amount = amount;
        return std::move(*this);
    }
    Command &&switched(bool on) && {
        with_.raw_.on = on ? 1 : 0;
        return std::move(*this);
    }
    Command &&holding(CustomHold hold) && {
        hold_ = std::move(hold);
        return std::move(*this);
    }

    With with_;
    std::optional<CustomHold> hold_;
};

namespace detail {

/// Commands in the C interface's form. They point into those that they were made from.
struct NativeCommands {
    explicit NativeCommands(Span<Command> commands) : parts(commands.size()) {
        raw.reserve(commands.size());
        for (const Command &command : commands) {
            raw.push_back(command.to_c(parts[raw.size()]));
        }
    }

    std::vector<std::vector<statblock_part>> parts;
    std::vector<statblock_command> raw;
};

} // namespace detail
} // namespace statblock
