// What the C tests share. A failed check ends the program.

#ifndef CHECK_H
#define CHECK_H

#include <statblock.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) check((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == STATBLOCK_OK)
#define FAILS(call, status, words) CHECK((call) == STATBLOCK_##status && strstr(statblock_last_message(), words))
#define FIND(rules, kind, name) find(rules, STATBLOCK_ID_##kind, name)

static inline void check(int holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, condition, statblock_last_message());
        abort();
    }
}

static inline statblock_id find(statblock_rules rules, statblock_id_kind kind, const char *name) {
    statblock_id id = 0;
    OK(statblock_rules_find(rules, kind, name, &id));
    return id;
}

/// The adventure pack, scene.toml from the working folder, and one more layer.
static inline statblock_rules load_rules(const char *top) {
    const uint32_t size = sizeof(statblock_input);
    const statblock_input inputs[] = {
        {.size = size, .kind = STATBLOCK_INPUT_PACK, .name = "adventure"},
        {.size = size, .kind = STATBLOCK_INPUT_PATH, .name = "scene.toml"},
        {.size = size, .kind = STATBLOCK_INPUT_FILE, .name = "top.toml", .bytes = top, .length = strlen(top)},
    };
    statblock_rules rules = 0;
    OK(statblock_rules_load(inputs, LENGTH(inputs), &rules));
    return rules;
}

#endif
