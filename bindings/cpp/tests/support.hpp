// What the C++ tests share. A failed check ends the program.

#pragma once

#include <statblock/statblock.hpp>

#define CHECK(...) ((__VA_ARGS__) ? void() : fail(#__VA_ARGS__, __FILE__, __LINE__))

[[noreturn]] inline void fail(const char *condition, const char *file, int line) {
    std::fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, condition, statblock_last_message());
    std::abort();
}

/// The adventure pack, scene.toml from the working folder, and one more layer.
inline statblock::Rules load_rules(std::string_view top = "") {
    return *statblock::Rules::load(statblock::Layers().pack("adventure").path("scene.toml").file("top.toml", top));
}
