// Loading rules, and looking names up in them.

#pragma once

#include "command.hpp"

namespace statblock {

/// Where rules come from. Each call starts a layer that overrides those before it.
class Layers {
  public:
    /// A bundled pack: `adventure`, `survival` or `squad`.
    Layers &pack(std::string_view name) { return add(InputKind::Pack, name, {}, false); }
    /// A file or a folder, by its path in UTF-8.
    Layers &path(std::string_view path) { return add(InputKind::Path, path, {}, false); }
    /// A file in memory. The ending of its name tells its format.
    Layers &file(std::string_view name, std::string_view contents) {
        return add(InputKind::File, name, contents, false);
    }
    /// Another file of the same layer, as in one folder.
    Layers &and_file(std::string_view name, std::string_view contents) {
        return add(InputKind::File, name, contents, true);
    }

  private:
    friend class Rules;

    struct Input {
        InputKind kind;
        std::string name, contents;
        bool joins;
    };

    Layers &add(InputKind kind, std::string_view name, std::string_view contents, bool joins) {
        inputs_.push_back({kind, detail::terminated(name), std::string(contents), joins});
        return *this;
    }

    std::vector<Input> inputs_;
};

/// A compiled ruleset. Look names up once, and keep the ids.
class Rules : public detail::Object {
  public:
    using Object::Object;

    static Result<Rules> pack(std::string_view name) { return load(Layers().pack(name)); }

    /// A failure's message lists every mistake with its file and line.
    static Result<Rules> load(const Layers &layers) {
        std::vector<statblock_input> inputs;
        inputs.reserve(layers.inputs_.size());
        for (const auto &[kind, name, contents, joins] : layers.inputs_) {
            inputs.push_back({sizeof(statblock_input), detail::raw(kind), name.c_str(), contents.data(),
                              contents.size(), joins ? 1U : 0U, 0});
        }
        return detail::make<Rules>(statblock_rules_load, inputs.data(), inputs.size());
    }

    [[nodiscard]] Result<AttributeId> attribute(std::string_view name) const { return find<AttributeId>(name); }
    [[nodiscard]] Result<VitalId> vital(std::string_view name) const { return find<VitalId>(name); }
    [[nodiscard]] Result<TagId> tag(std::string_view name) const { return find<TagId>(name); }
    [[nodiscard]] Result<EffectId> effect(std::string_view name) const { return find<EffectId>(name); }
    [[nodiscard]] Result<KitId> kit(std::string_view name) const { return find<KitId>(name); }
    [[nodiscard]] Result<ItemId> item(std::string_view name) const { return find<ItemId>(name); }
    [[nodiscard]] Result<AreaId> area(std::string_view name) const { return find<AreaId>(name); }
    [[nodiscard]] Result<SurfaceId> surface(std::string_view name) const { return find<SurfaceId>(name); }
    [[nodiscard]] Result<AbilityId> ability(std::string_view name) const { return find<AbilityId>(name); }
    [[nodiscard]] Result<DamageTypeId> damage_type(std::string_view name) const { return find<DamageTypeId>(name); }
    [[nodiscard]] Result<ParamId> param(std::string_view name) const { return find<ParamId>(name); }
    [[nodiscard]] Result<ClockId> clock(std::string_view name) const { return find<ClockId>(name); }
    [[nodiscard]] Result<CueId> cue(std::string_view name) const { return find<CueId>(name); }
    [[nodiscard]] Result<FunctionId> function(std::string_view name) const { return find<FunctionId>(name); }
    [[nodiscard]] Result<CalculationId> calculation(std::string_view name) const { return find<CalculationId>(name); }

    /// Every definition of one kind, in the order of their names.
    template <class I> [[nodiscard]] Result<std::vector<I>> all() const {
        return detail::fill(std::vector<I>(), statblock_rules_all, handle(), detail::raw(id_kind<I>));
    }

    /// The name that a definition is defined under.
    template <class I> [[nodiscard]] Result<std::string> name(I id) const { return text(id, TextKind::Name); }
    /// What a HUD calls an effect or an ability.
    template <class I> [[nodiscard]] Result<std::string> label(I id) const { return text(id, TextKind::Label); }
    template <class I> [[nodiscard]] Result<std::string> description(I id) const {
        return text(id, TextKind::Description);
    }
    template <class I> [[nodiscard]] Result<std::string> icon(I id) const { return text(id, TextKind::Icon); }

#include "generated/rules.inc"

    /// The vital that plays a role, if any does.
    [[nodiscard]] Result<VitalId> role(Role role) const {
        return detail::get<VitalId>(statblock_rules_role, handle(), detail::raw(role));
    }
    /// A hash of what the rules say.
    [[nodiscard]] Result<std::uint64_t> fingerprint() const {
        return detail::get<std::uint64_t>(statblock_rules_fingerprint, handle());
    }
    /// The warnings and notes from loading.
    [[nodiscard]] Result<std::string> warnings() const { return detail::text(statblock_rules_warnings, handle()); }

    /// Compiles an effect for `World::apply_bulk`, or says why it does not fit.
    [[nodiscard]] Result<BulkEffect> compile_bulk(EffectId effect, const With &with = {}) const {
        const Command command = Command::apply(Entity::None, effect, with);
        return detail::make<BulkEffect>(statblock_rules_compile_bulk, handle(),
                                        detail::NativeCommands({&command, 1}).raw.data());
    }

  private:
    template <class I> [[nodiscard]] Result<I> find(std::string_view name) const {
        return detail::get<I>(statblock_rules_find, handle(), detail::raw(id_kind<I>),
                              detail::terminated(name).c_str());
    }

    template <class I> [[nodiscard]] Result<std::string> text(I id, TextKind kind) const {
        static_assert(id_kind<I> != IdKind::None || std::is_same_v<I, Id>, "only definitions have names");
        return detail::text(statblock_rules_text, handle(), detail::raw(id), detail::raw(kind));
    }
};

} // namespace statblock
