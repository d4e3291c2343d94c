// How calls report failure.

#pragma once

#include "types.hpp"

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

/// Called when the value of a failed result is taken. Define it to use your engine's assertion; it must not return.
#ifndef STATBLOCK_FATAL
#define STATBLOCK_FATAL(message) (std::fprintf(stderr, "statblock: %s\n", message), std::abort())
#endif

namespace statblock {

/// Why a call failed.
struct Error {
    Status status = Status::Ok;
    /// What went wrong, in words.
    std::string message;
    /// The tag, vital, effect, area or ability that stood in the way.
    std::string subject;
    /// For a cooldown, the time until the next charge returns.
    Time wait{};
    /// Which command of a batch was refused.
    std::optional<std::size_t> index;

    /// The last failure on this thread.
    static Error last() {
        statblock_error_info info = STATBLOCK_INIT(statblock_error_info);
        statblock_last_error(&info);
        const auto index = info.index < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(info.index));
        return {static_cast<Status>(info.status), info.message, info.subject, Time(info.wait), index};
    }

    /// What a native calculation returns to fail its transaction.
    static Error rejection(std::string reason) { return {Status::CalculationFailed, std::move(reason), {}, {}, {}}; }
};

template <class T = void> class Result;

/// Success or an error. It may be ignored: a refused command has changed nothing.
template <> class Result<void> {
  public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    [[nodiscard]] bool ok() const { return error_.status == Status::Ok; }
    explicit operator bool() const { return ok(); }
    [[nodiscard]] Status status() const { return error_.status; }
    [[nodiscard]] const Error &error() const { return error_; }

    /// Ends the program with the error's message, if there is one.
    void value() const {
        if (!ok()) {
            STATBLOCK_FATAL(error_.message.c_str());
        }
    }

  private:
    Error error_;
};

/// A value or an error, in the manner of `std::expected`. Taking the value of a failure ends the program.
template <class T> class Result : public Result<void> {
  public:
    Result(T value) : value_(std::move(value)) {}
    Result(Error error) : Result<void>(std::move(error)) {}

    explicit operator bool() const {
        static_assert(!std::is_same_v<T, bool>,
                      "write *result for the answer, or result.ok() for whether there is one");
        return ok();
    }

    T &value() & {
        Result<void>::value();
        return *value_;
    }
    [[nodiscard]] const T &value() const & {
        Result<void>::value();
        return *value_;
    }
    /// By value, so that a range-for over a temporary is safe.
    T value() && { return std::move(value()); }
    [[nodiscard]] T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }

    T &operator*() & { return value(); }
    const T &operator*() const & { return value(); }
    T operator*() && { return std::move(value()); }
    T *operator->() { return &value(); }
    const T *operator->() const { return &value(); }

  private:
    std::optional<T> value_;
};

} // namespace statblock
