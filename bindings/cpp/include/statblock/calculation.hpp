// Native calculations.

#pragma once

#include "world_view.hpp"

#include <cstring>
#include <exception>

namespace statblock {

/// What a native calculation is asked about. It is good only until that returns.
struct Calculation : Context {
    /// The world as it was before the transaction. It answers `now`, `value`, `base`, `has_tag`, `vital`, and
    /// `effect_info` and its parts; any other call into a world is `Status::Reentrant`.
    [[nodiscard]] WorldView view() const { return WorldView(world); }

    /// A param of the effect or ability, if it declares it.
    [[nodiscard]] Result<double> param(ParamId param, double fallback = 0) const {
        return detail::get<double>(statblock_context_param, world, detail::raw(param), fallback);
    }

    /// Whether the hit that it feeds has this tag or one below it. Without a hit, it has none.
    [[nodiscard]] Result<bool> hit_has_tag(TagId tag) const {
        return detail::get<bool>(statblock_context_hit_has_tag, world, detail::raw(tag));
    }
    /// A param of the hit that it feeds.
    [[nodiscard]] Result<double> hit_param(ParamId param, double fallback = 0) const {
        return detail::get<double>(statblock_context_hit_param, world, detail::raw(param), fallback);
    }

    /// Whether the hit or the event that a trigger, a hook or a `then` answers has this tag or one below it.
    [[nodiscard]] Result<bool> event_has_tag(TagId tag) const {
        return detail::get<bool>(statblock_context_event_has_tag, world, detail::raw(tag));
    }
    /// A param of that hit or event.
    [[nodiscard]] Result<double> event_param(ParamId param, double fallback = 0) const {
        return detail::get<double>(statblock_context_event_param, world, detail::raw(param), fallback);
    }

    /// The source's attribute, as `source.X` would read it here.
    [[nodiscard]] Result<double> captured(AttributeId id) const {
        return detail::get<double>(statblock_context_captured, world, detail::raw(id));
    }
    [[nodiscard]] Result<double> captured(VitalId id) const {
        return detail::get<double>(statblock_context_captured, world, detail::raw(id));
    }
};

namespace detail {

/// A struct that the library lends to a callback, which may be longer than ours.
template <class T, class C> T copy_of(const C *lent) {
    T copy;
    std::memcpy(static_cast<void *>(&copy), lent, sizeof copy);
    return copy;
}

/// No exception may pass through the library, so one becomes an error.
template <class T, class F> Result<T> caught(F call) noexcept {
#if defined(__cpp_exceptions)
    try {
        return call();
    } catch (const std::exception &exception) {
        return Error::rejection(exception.what());
    } catch (...) {
        return Error::rejection("it threw an exception");
    }
#else
    return call();
#endif
}

template <class F>
statblock_status calculate(void *callable, const statblock_context *context, double *number) noexcept {
    const Result<double> answer =
        caught<double>([&] { return (*static_cast<F *>(callable))(Calculation{copy_of<Context>(context)}); });
    if (!answer) {
        statblock_context_reject(context->world, answer.error().message.c_str());
        return STATBLOCK_CALCULATION_FAILED;
    }
    *number = *answer;
    return STATBLOCK_OK;
}

template <class F> void destroy(void *callable) noexcept { delete static_cast<F *>(callable); }

} // namespace detail
} // namespace statblock
