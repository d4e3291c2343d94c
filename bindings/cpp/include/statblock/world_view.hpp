// Reading a world.

#pragma once

#include "command.hpp"

namespace statblock {

/// How an attribute comes to its value, with every modifier, counting or not.
struct Breakdown : Explanation {
    std::vector<Contribution> contributions;
};

/// What commands would do.
struct Preview {
    /// One for each command, or their refusal.
    Result<std::vector<Outcome>> outcomes;
    /// Every event that they would raise, those of triggers and deaths included.
    std::vector<Event> events;
    /// Whether they met a roll or a chance, and so may go another way.
    bool depends_on_chance;
};

/// The reads of a `World` or a `Client`. It owns nothing; once that is gone, it gives `Status::BadHandle`.
///
/// A function that gives a list reuses the memory of one that is moved in.
class WorldView {
  public:
    WorldView() = default;
    explicit WorldView(statblock_world handle) : handle_(handle) {}

    /// For the C interface.
    [[nodiscard]] statblock_world handle() const { return handle_; }

#include "generated/world_view.inc"

    /// Its kit, its time scale, and whether it is dead.
    [[nodiscard]] Result<EntityInfo> entity_info(Entity entity) const {
        return detail::get<EntityInfo>(statblock_world_entity_info, handle_, detail::raw(entity));
    }
    /// Whether it has the pool, and how that moves.
    [[nodiscard]] Result<Anchor> anchor(Entity entity, VitalId vital) const {
        return detail::get<Anchor>(statblock_world_anchor, handle_, detail::raw(entity), detail::raw(vital));
    }
    /// All the effect's instances, taken together.
    [[nodiscard]] Result<EffectInfo> effect_info(Entity entity, EffectId effect) const {
        return detail::get<EffectInfo>(statblock_world_effect_info, handle_, detail::raw(entity), detail::raw(effect));
    }
    [[nodiscard]] Result<double> instance_param(Entity entity, InstanceId instance, ParamId param) const {
        return detail::get<double>(statblock_world_instance_param, handle_, detail::raw(entity), detail::raw(instance),
                                   detail::raw(param));
    }
    /// Its charges, cooldown and running time.
    [[nodiscard]] Result<AbilityInfo> ability_info(Entity entity, AbilityId ability) const {
        return detail::get<AbilityInfo>(statblock_world_ability_info, handle_, detail::raw(entity),
                                        detail::raw(ability));
    }
    /// The activation of an ability that is running, or else an empty one.
    [[nodiscard]] Result<Activation> cast_activation(Entity entity, AbilityId ability) const {
        return detail::make<Activation>(statblock_world_cast_activation, handle_, detail::raw(entity),
                                        detail::raw(ability));
    }
    /// The same on every platform. It costs as much as a save.
    [[nodiscard]] Result<std::uint64_t> state_hash() const {
        return detail::get<std::uint64_t>(statblock_world_state_hash, handle_);
    }

    /// An attribute of many entities in one call.
    [[nodiscard]] Result<std::vector<double>> values(Span<Entity> entities, AttributeId attribute,
                                                     std::vector<double> reuse = {}) const {
        return each(statblock_world_values, entities, attribute, std::move(reuse));
    }
    /// A pool of many entities in one call.
    [[nodiscard]] Result<std::vector<Reading>> vitals(Span<Entity> entities, VitalId vital,
                                                      std::vector<Reading> reuse = {}) const {
        return each(statblock_world_vitals, entities, vital, std::move(reuse));
    }

    /// The name of a hold's definition, or a custom hold's label.
    [[nodiscard]] Result<std::string> hold_name(Entity entity, HoldId hold) const {
        return detail::text(statblock_world_hold_name, handle_, detail::raw(entity), detail::raw(hold));
    }

    /// The refusal that activating would meet in its checks. It allocates nothing; `Error::last` has the details.
    [[nodiscard]] Status can_activate(Entity entity, AbilityId ability, Span<Entity> targets = {}) const {
        return static_cast<Status>(statblock_world_can_activate(handle_, detail::raw(entity), detail::raw(ability),
                                                                detail::as_native(targets.data()), targets.size()));
    }
    /// How much an AI should want to use the ability now; 0 if it cannot.
    [[nodiscard]] Result<double> score(Entity entity, AbilityId ability, Span<Entity> targets = {}) const {
        return detail::get<double>(statblock_world_score, handle_, detail::raw(entity), detail::raw(ability),
                                   detail::as_native(targets.data()), targets.size());
    }
    /// The granted ability with the highest score, if any scores.
    [[nodiscard]] Result<AbilityId> best_ability(Entity entity, Entity target = Entity::None) const {
        return detail::get<AbilityId>([&](statblock_ability_id *best) {
            return statblock_world_best_ability(handle_, detail::raw(entity), detail::raw(target), best, nullptr);
        });
    }

    [[nodiscard]] Result<Breakdown> explain(Entity entity, AttributeId attribute) const {
        Explanation steps;
        auto contributions = detail::fill(std::vector<Contribution>(), statblock_world_explain, handle_,
                                          detail::raw(entity), detail::raw(attribute), detail::as_native(&steps));
        return contributions ? Result<Breakdown>({steps, *std::move(contributions)}) : contributions.error();
    }
    /// The same as a small table.
    [[nodiscard]] Result<std::string> explain_text(Entity entity, AttributeId attribute) const {
        return detail::text(statblock_world_explain_text, handle_, detail::raw(entity), detail::raw(attribute));
    }

    /// Tells what a command would do, without doing it or using a random number.
    [[nodiscard]] Preview preview(const Command &command) const { return preview(Span<Command>(&command, 1)); }
    /// The same for a batch.
    [[nodiscard]] Preview preview(Span<Command> commands) const {
        constexpr std::size_t usual = 32;
        const detail::NativeCommands converted(commands);
        std::vector<Outcome> outcomes(commands.size());
        std::vector<Event> events(usual);
        for (;;) {
            std::size_t chances = 0;
            std::size_t count = 0;
            const statblock_status status = statblock_world_preview(
                handle_, converted.raw.data(), commands.size(), detail::as_native(outcomes.data()), &chances,
                detail::as_native(events.data()), events.size(), &count);
            events.resize(count);
            if (status == STATBLOCK_OK) {
                return {std::move(outcomes), std::move(events), chances > 0};
            }
            if (status != STATBLOCK_TOO_SMALL) {
                return {Error::last(), std::move(events), chances > 0};
            }
        }
    }

    /// The whole state. It is made twice unless `reuse` has the capacity for it.
    [[nodiscard]] Result<Bytes> save(Format format = Format::Binary, Bytes reuse = {}) const {
        return detail::fill(std::move(reuse), statblock_world_save, handle_, detail::raw(format));
    }
    /// One entity, for importing into another world. It stays in this one.
    [[nodiscard]] Result<Bytes> export_entity(Entity entity, Format format = Format::Binary) const {
        return detail::fill(Bytes(), statblock_world_export, handle_, detail::raw(entity), detail::raw(format));
    }
    /// Several entities with the effects between them, for importing into another world. They stay in this one.
    [[nodiscard]] Result<Bytes> export_group(Span<Entity> entities) const {
        return detail::fill(Bytes(), statblock_world_export_group, handle_, detail::as_native(entities.data()),
                            entities.size());
    }

  private:
    template <class F, class I, class T>
    Result<std::vector<T>> each(F function, Span<Entity> entities, I id, std::vector<T> results) const {
        results.resize(entities.size());
        if (function(handle_, detail::as_native(entities.data()), entities.size(), detail::raw(id),
                     detail::as_native(results.data())) != STATBLOCK_OK) {
            return Error::last();
        }
        return results;
    }

    statblock_world handle_ = 0;
};

} // namespace statblock
