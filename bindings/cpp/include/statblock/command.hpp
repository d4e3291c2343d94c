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
    /// Adds a target of an ability.
    With &target(Entity target) {
        if (raw_.target != 0 || target == Entity::None || !targets_.empty()) {
            return targets({target});
        }
        raw_.target = detail::raw(target);
        return *this;
    }

#include "generated/with.inc"

  private:
    friend class Command;
    friend class CustomHold;

    statblock_command raw_ = STATBLOCK_INIT(statblock_command);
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
#include "generated/command.inc"

    static Command cleanse(Entity entity, TagId tag) { return {CommandKind::Cleanse, entity, tag, {}}; }
    static Command cleanse(Entity entity, TagId tag, std::uint32_t count) {
        return {CommandKind::Cleanse, entity, tag, With().stacks(count)};
    }
    static Command emit(Entity entity, TagId event, const With &with = {}) {
        return {CommandKind::Emit, entity, event, with};
    }
    static Command launch(Entity entity, AbilityId ability, const With &with = {}) {
        Command command = activate(entity, ability, with);
        command.with_.raw_.on = 1;
        return command;
    }

    /// For the C interface. It points into this command and into `parts`.
    [[nodiscard]] statblock_command to_c(std::vector<statblock_part> &parts) const {
        statblock_command raw = with_.to_c();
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
    Command(CommandKind kind, With with) : with_(std::move(with)) { with_.raw_.kind = detail::raw(kind); }
    Command(CommandKind kind, Entity entity, TagId tag, With with) : Command(kind, std::move(with)) {
        with_.raw_.entity = detail::raw(entity);
        with_.raw_.id = detail::raw(tag);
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
