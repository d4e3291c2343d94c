// A world with a hero and a goblin, made anew for each test.

#ifndef FIXTURE_H
#define FIXTURE_H

#include "check.h"

#define ID(kind, name) FIND(rules, kind, name)
#define TRY(...) statblock_world_run(world, &STATBLOCK_COMMAND(__VA_ARGS__), NULL)
#define RUN(...) run(STATBLOCK_COMMAND(__VA_ARGS__))

static statblock_rules rules;
static statblock_world world;
static statblock_entity hero, goblin;

static inline statblock_outcome run(statblock_command command) {
    statblock_outcome outcome = STATBLOCK_INIT(statblock_outcome);
    OK(statblock_world_run(world, &command, &outcome));
    return outcome;
}

static inline double value_of(statblock_world in, statblock_entity entity, const char *attribute) {
    double value = -1;
    OK(statblock_world_value(in, entity, ID(ATTRIBUTE, attribute), &value));
    return value;
}

static inline uint64_t state_hash(void) {
    uint64_t hash = 0;
    OK(statblock_world_state_hash(world, &hash));
    return hash;
}

/// Each test must free all that it makes.
static inline int run_tests(void (*const tests[])(void), size_t count) {
    rules = load_rules("");
    for (size_t index = 0; index < count; index++) {
        OK(statblock_world_new(rules, 0, &world));
        hero = RUN(SPAWN, .id = ID(KIT, "Cleric")).entity;
        goblin = RUN(SPAWN, .id = ID(KIT, "Goblin")).entity;
        statblock_event events[16] = {STATBLOCK_INIT(statblock_event)};
        size_t drained = 0;
        OK(statblock_world_drain_events(world, events, LENGTH(events), &drained));
        tests[index]();
        OK(statblock_free(world));
        CHECK(statblock_object_count() == 1);
    }
    OK(statblock_free(rules));
    printf("%zu passed, 0 failed\n", count);
    return 0;
}

#endif
