// The C interface's conventions, each written once.

#pragma once

#include "result.hpp"

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace statblock {

/// The time of what has no end.
inline constexpr Time forever{STATBLOCK_FOREVER};

/// An engine's delta time, to the nearest nanosecond. What is too long is forever, and NaN is refused when used.
constexpr Time seconds(double count) {
    constexpr double longest = 9e9;
    return count >= longest ? forever
           : count >= 0     ? std::chrono::round<Time>(std::chrono::duration<double>(count))
                            : Time(-1);
}

/// Borrowed elements, as C++20's `std::span`. Any contiguous container converts to one.
template <class T> class Span {
  public:
    constexpr Span() = default;
    constexpr Span(const T *data, std::size_t size) : data_(data), size_(size) {}
    /// Only for an argument: the list ends with its statement.
    constexpr Span(const std::initializer_list<T> &list) : Span(list.begin(), list.size()) {}
    template <class C, class = std::enable_if_t<
                           std::is_convertible_v<decltype(std::data(std::declval<const C &>())), const T *>>>
    constexpr Span(const C &container) : Span(std::data(container), std::size(container)) {}

    [[nodiscard]] constexpr const T *data() const { return data_; }
    [[nodiscard]] constexpr std::size_t size() const { return size_; }
    [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
    [[nodiscard]] constexpr const T *begin() const { return data_; }
    [[nodiscard]] constexpr const T *end() const { return data_ + size_; }
    constexpr const T &operator[](std::size_t index) const { return data_[index]; }

  private:
    const T *data_ = nullptr;
    std::size_t size_ = 0;
};

using Bytes = std::vector<std::uint8_t>;

namespace detail {

template <class E> constexpr auto raw(E value) { return static_cast<std::underlying_type_t<E>>(value); }

inline statblock_vector flat(Vector vector) { return {vector.x, vector.y, vector.z}; }
inline statblock_hit_data flat(const HitData &hit) { return {flat(hit.position), flat(hit.normal), hit.part}; }

/// A number that is left out.
inline constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// Passes one of our types where the library takes the C type of the same layout.
template <class T> struct AsNative {
    T *pointer;

    template <class C> operator C *() const {
        static_assert(sizeof(C) == sizeof(T));
        return reinterpret_cast<C *>(pointer);
    }
};

template <class T> AsNative<T> as_native(T *pointer) { return {pointer}; }

inline Result<> result(statblock_status status) { return status == STATBLOCK_OK ? Result<>() : Error::last(); }

/// Calls a function that has no result.
template <class F, class... A> Result<> perform(F function, A... arguments) { return result(function(arguments...)); }

/// Calls a function whose last parameter is its result.
template <class T, class F, class... A> Result<T> get(F function, A... arguments) {
    std::conditional_t<std::is_same_v<T, bool>, statblock_bool, T> value{};
    if (function(arguments..., as_native(&value)) != STATBLOCK_OK) {
        return Error::last();
    }
    return static_cast<T>(value);
}

/// Calls a function that ends in a flag for whether there is a result, and that result.
template <class T, class F, class... A> Result<std::optional<T>> maybe(F function, A... arguments) {
    statblock_bool exists = 0;
    const Result<T> value = get<T>(function, arguments..., &exists);
    if (!value.ok()) {
        return value.error();
    }
    return exists != 0 ? std::optional<T>(*value) : std::nullopt;
}

/// Calls a function that ends in a buffer, its capacity and a count, until the buffer is large enough.
template <class C, class F, class... A> Result<C> fill(C items, F function, A... arguments) {
    constexpr std::size_t usual = 8;
    for (std::size_t count = items.capacity() > usual ? items.capacity() : usual;;) {
        // Text has a zero after its count.
        items.resize(count + std::is_same_v<C, std::string>);
        statblock_status status = STATBLOCK_OK;
        if constexpr (std::is_same_v<C, Bytes>) {
            status = function(arguments..., items.data(), items.size(), &count);
        } else {
            status = function(arguments..., as_native(items.data()), items.size(), &count);
        }
        if (status == STATBLOCK_OK) {
            items.resize(count);
            return items;
        }
        if (status != STATBLOCK_TOO_SMALL) {
            return Error::last();
        }
    }
}

template <class F, class... A> Result<std::string> text(F function, A... arguments) {
    return fill(std::string(), function, arguments...);
}

/// The library would read only up to a zero, so one inside is passed as a byte that it refuses as bad text.
inline std::string terminated(std::string_view text) {
    std::string copy(text);
    for (char &letter : copy) {
        letter = letter == '\0' ? '\xff' : letter;
    }
    return copy;
}

/// Owns one of the library's objects. One that is empty or moved from gives `Status::BadHandle`.
class Object {
  public:
    Object() = default;
    /// Takes over a handle from the C interface.
    explicit Object(std::uint64_t handle) : handle_(handle) {}
    Object(const Object &) = delete;
    Object(Object &&other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
    Object &operator=(const Object &) = delete;
    Object &operator=(Object &&other) noexcept {
        statblock_free(std::exchange(handle_, std::exchange(other.handle_, 0)));
        return *this;
    }
    ~Object() { statblock_free(handle_); }

    /// For the C interface. It stays this object's.
    [[nodiscard]] std::uint64_t handle() const { return handle_; }

  private:
    std::uint64_t handle_ = 0;
};

/// Calls a function whose last parameter is a new object.
template <class T, class F, class... A> Result<T> make(F function, A... arguments) {
    std::uint64_t handle = 0;
    if (function(arguments..., &handle) != STATBLOCK_OK) {
        return Error::last();
    }
    return T(handle);
}

} // namespace detail
} // namespace statblock
