// Each mistake that a caller can make is a status with a message, and changes nothing.

#include "fixture.h"

#include <math.h>

static void null_pointers_are_refused_before_anything_happens(void) {
    const uint64_t before = state_hash();
    statblock_id id = 0;
    size_t count = 0;
    FAILS(statblock_rules_find(rules, STATBLOCK_ID_EFFECT, NULL, &id), NULL_POINTER, "`name`");
    FAILS(statblock_rules_pack("adventure", NULL), NULL_POINTER, "`rules`");
    FAILS(statblock_world_new(rules, 0, NULL), NULL_POINTER, "`world`");
    FAILS(statblock_world_run(world, NULL, NULL), NULL_POINTER, "`command`");
    FAILS(statblock_world_value(world, hero, ID(ATTRIBUTE, "Armour"), NULL), NULL_POINTER, "`value`");
    FAILS(statblock_world_drain_events(world, NULL, 4, &count), NULL_POINTER, "`events`");
    FAILS(statblock_world_load(world, NULL, 30), NULL_POINTER, "`bytes`");
    FAILS(statblock_world_snapshot(world, NULL), NULL_POINTER, "`snapshot`");
    FAILS(TRY(DAMAGE, .entity = hero, .amount = 1, .tag_count = 1), NULL_POINTER, "`tags`");
    FAILS(TRY(HOLD_CUSTOM, .entity = hero), NULL_POINTER, "`label`");
    char bytes[1024];
    OK(statblock_world_export(world, hero, STATBLOCK_FORMAT_BINARY, bytes, sizeof bytes, &count));
    FAILS(statblock_world_import(world, bytes, count, NULL), NULL_POINTER, "`entity`");
    FAILS(statblock_world_load(world, bytes, SIZE_MAX), INVALID, "cannot have");
    CHECK(state_hash() == before);
}

static void stale_handles_are_refused(void) {
    statblock_world gone = 0;
    statblock_world successor = 0;
    statblock_time now = 0;
    OK(statblock_world_new(rules, 0, &gone));
    OK(statblock_free(gone));
    OK(statblock_world_new(rules, 0, &successor));
    FAILS(statblock_world_now(gone, &now), BAD_HANDLE, "has been freed");
    FAILS(statblock_free(gone), BAD_HANDLE, "has been freed");
    OK(statblock_world_now(successor, &now));
    OK(statblock_free(successor));
    OK(statblock_free(0));
    FAILS(statblock_world_now(0, &now), BAD_HANDLE, "is 0");
    FAILS(statblock_world_now(rules, &now), BAD_HANDLE, "another kind");
    FAILS(statblock_world_now(world | 0xffffff, &now), BAD_HANDLE, "World");
    FAILS(statblock_world_restore(world, world), BAD_HANDLE, "Snapshot");
    FAILS(statblock_free(hero), BAD_HANDLE, "not of an object");
    FAILS(TRY(REPORT_HIT, .entity = hero), BAD_HANDLE, "Activation");

    const statblock_hold_id worn = RUN(EQUIP, .entity = goblin, .id = ID(ITEM, "IronPlate")).hold;
    RUN(DESPAWN, .entity = goblin);
    statblock_bool contains = 1;
    OK(statblock_world_contains(world, goblin, &contains));
    CHECK(!contains);
    FAILS(TRY(RELEASE, .handle = worn), STALE, "stale");
    const statblock_entity both[] = {hero, goblin};
    double values[2];
    FAILS(statblock_world_values(world, both, 2, ID(ATTRIBUTE, "Armour"), values), STALE, "entities[1]");
}

static void bad_text_and_names_say_where(void) {
    statblock_id id = 0;
    statblock_rules loaded = 0;
    FAILS(statblock_rules_find(rules, STATBLOCK_ID_EFFECT, "Sl\xffow", &id), BAD_TEXT, "`name` is not UTF-8 at byte 2");
    FAILS(TRY(HOLD_CUSTOM, .entity = hero, .label = "\xc3"), BAD_TEXT, "`label`");
    FAILS(statblock_rules_find(rules, STATBLOCK_ID_EFFECT, "Slwo", &id), UNKNOWN_NAME, "did you mean `Slow`?");
    FAILS(statblock_rules_pack("adventur", &loaded), BAD_RULES, "adventure");

    const char text[] = "attributes.Power = { bsae = 10 }";
    statblock_input inputs[2] = {STATBLOCK_INIT(statblock_input), STATBLOCK_INIT(statblock_input)};
    inputs[0].kind = STATBLOCK_INPUT_FILE;
    inputs[0].name = "mine.toml";
    inputs[0].bytes = text;
    inputs[0].length = strlen(text);
    FAILS(statblock_rules_load(inputs, 1, &loaded), BAD_RULES, "mine.toml:1:22");
    FAILS(statblock_rules_load(inputs, 2, &loaded), NULL_POINTER, "inputs[1]: `name`");
    inputs[0].bytes = "# \xff";
    inputs[0].length = 3;
    FAILS(statblock_rules_load(inputs, 1, &loaded), BAD_RULES, "not UTF-8");

    inputs[0].bytes = "attributes.Power = 1";
    inputs[0].length = strlen(inputs[0].bytes);
    inputs[1] = inputs[0];
    inputs[1].name = "yours.toml";
    inputs[1].joins = 1;
    FAILS(statblock_rules_load(inputs, 2, &loaded), BAD_RULES, "Power");
    CHECK(id == 0 && loaded == 0);
}

static void senseless_commands_are_refused(void) {
    const uint64_t before = state_hash();
    const statblock_id slow = ID(EFFECT, "Slow");
    FAILS(TRY(NONE, .entity = hero), INVALID, "`kind`");
    statblock_command unknown = STATBLOCK_COMMAND(NONE, .entity = hero);
    unknown.kind = 999;
    FAILS(statblock_world_run(world, &unknown, NULL), INVALID, "999 is no CommandKind");
    FAILS(TRY(APPLY, .entity = hero, .id = ID(ITEM, "IronPlate")), INVALID, "kind Effect is needed, not Item");
    FAILS(TRY(APPLY, .entity = hero, .id = slow, .amount = 0.5), INVALID, "Apply takes no `amount`");
    FAILS(TRY(APPLY, .entity = hero, .id = slow, .duration = -1), INVALID, "`duration`");
    FAILS(TRY(APPLY, .entity = hero, .id = slow, .magnitude = NAN), INVALID, "finite");
    FAILS(TRY(APPLY, .entity = hero, .id = slow, .given = 1024), INVALID, "`given`");
    FAILS(TRY(APPLY, .entity = hero, .id = slow + (1ULL << 32)), FOREIGN, "ruleset");
    const statblock_part part = {.size = sizeof part, .id = ID(ATTRIBUTE, "Armour"), .value = 1};
    FAILS(TRY(HOLD_CUSTOM, .entity = hero, .label = "", .parts = &part, .part_count = 1), INVALID,
          "parts[0]: a modifier");
    FAILS(statblock_world_advance(world, -1, NULL), INVALID, "`span`");
    statblock_bulk_effect bulk = 0;
    FAILS(statblock_rules_compile_bulk(rules, &STATBLOCK_COMMAND(APPLY, .id = slow), &bulk), INVALID, "Slow");
    CHECK(state_hash() == before);
}

static void small_buffers_tell_what_they_need(void) {
    size_t length = 0;
    FAILS(statblock_world_save(world, STATBLOCK_FORMAT_BINARY, NULL, 0, &length), TOO_SMALL, "`buffer`");
    unsigned char *bytes = malloc(length);
    CHECK(bytes != NULL);
    CHECK(statblock_world_save(world, STATBLOCK_FORMAT_BINARY, bytes, length - 1, &length) == STATBLOCK_TOO_SMALL);
    OK(statblock_world_save(world, STATBLOCK_FORMAT_BINARY, bytes, length, &length));
    CHECK(statblock_world_load(world, bytes, length - 1) == STATBLOCK_TRUNCATED);
    bytes[length - 1] ^= 1;
    CHECK(statblock_world_load(world, bytes, length) == STATBLOCK_CORRUPTED);
    free(bytes);

    const statblock_hold_id hold = RUN(HOLD_CUSTOM, .entity = hero, .label = "Bl\xc3\xa5").hold;
    char name[5];
    CHECK(statblock_world_hold_name(world, hero, hold, NULL, 0, &length) == STATBLOCK_TOO_SMALL && length == 4);
    CHECK(statblock_world_hold_name(world, hero, hold, name, 4, &length) == STATBLOCK_TOO_SMALL);
    CHECK(length == 4 && strcmp(name, "Bl") == 0);
    OK(statblock_world_hold_name(world, hero, hold, name, 5, NULL));

    statblock_entity entities[2] = {0, 0};
    CHECK(statblock_world_entities(world, entities, 1, &length) == STATBLOCK_TOO_SMALL);
    CHECK(length == 2 && entities[0] == hero && entities[1] == 0);
    FAILS(statblock_world_event_text(world, 99, name, sizeof name, NULL), INVALID, "none is at 99");
}

static void callers_with_older_and_newer_headers_are_served(void) {
    struct older_event {
        uint32_t size, kind;
        int64_t time;
        uint64_t entity;
    } older[2] = {STATBLOCK_INIT(struct older_event)};
    statblock_command *shorter = malloc(sizeof *shorter);
    CHECK(shorter != NULL);
    memset(shorter, 0xff, sizeof *shorter);
    shorter->size = offsetof(statblock_command, handle);
    shorter->kind = STATBLOCK_COMMAND_APPLY;
    shorter->entity = goblin;
    shorter->id = ID(EFFECT, "Slow");
    OK(statblock_world_run(world, shorter, NULL));
    free(shorter);
    size_t count = 0;
    OK(statblock_world_drain_events(world, (statblock_event *)(void *)older, LENGTH(older), &count));
    CHECK(count == 2 && older[1].size == sizeof older[1] && older[0].entity == goblin && older[1].entity == goblin);

    struct {
        statblock_command known;
        uint64_t later;
    } command = {STATBLOCK_COMMAND(DAMAGE, .entity = goblin, .amount = 3), 0};
    struct {
        statblock_outcome known;
        uint64_t later;
    } outcome = {{.size = sizeof outcome}, 7};
    command.known.size = sizeof command;
    OK(statblock_world_run(world, &command.known, &outcome.known));
    CHECK(outcome.known.hit.dealt == 3 && outcome.later == 0 && outcome.known.size == sizeof outcome);
    command.later = 1;
    FAILS(statblock_world_run(world, &command.known, NULL), NEWER, "later release");

    const uint64_t before = state_hash();
    statblock_command pair[2] = {STATBLOCK_COMMAND(KILL, .entity = goblin)};
    outcome.known.size = 0;
    FAILS(statblock_world_run(world, pair, &outcome.known), INVALID, "the `size` of `outcome` is 0");
    FAILS(statblock_world_batch(world, pair, 2, NULL), INVALID, "commands[1]");
    CHECK(state_hash() == before);
}

typedef struct probe {
    int calls, releases;
    statblock_world view;
    const char *reason;
    statblock_status answer;
} probe;

static statblock_status meddle(void *user_data, const statblock_context *context, double *result) {
    probe *state = user_data;
    state->calls++;
    state->view = context->world;
    statblock_time now = 0;
    uint64_t hash = 0;
    FAILS(TRY(KILL, .entity = hero), REENTRANT, "callback");
    FAILS(statblock_world_now(world, &now), REENTRANT, "callback");
    FAILS(statblock_free(world), REENTRANT, "callback");
    FAILS(statblock_world_advance(context->world, 1, NULL), REENTRANT, "callback");
    FAILS(statblock_world_state_hash(context->world, &hash), REENTRANT, "callback");
    CHECK(value_of(context->world, context->target, "MaxHealth") == 40 && *result == 12);
    CHECK(context->effect == ID(EFFECT, "Blast") && context->has_origin && !context->has_hit_data);
    if (state->reason) {
        OK(statblock_context_reject(context->world, state->reason));
    }
    *result = 2;
    return state->answer;
}

static void count_release(void *user_data) {
    ((probe *)user_data)->releases++;
    FAILS(TRY(KILL, .entity = hero), REENTRANT, "callback");
}

static void a_calculation_cannot_call_into_the_world(void) {
    const statblock_command blast =
        STATBLOCK_COMMAND(APPLY, .entity = goblin, .id = ID(EFFECT, "Blast"), .given = STATBLOCK_GIVEN_ORIGIN);
    FAILS(statblock_world_run(world, &blast, NULL), CALCULATION_FAILED, "not registered");
    probe state = {0};
    OK(statblock_world_register(world, "Falloff", meddle, &state, count_release));
    OK(statblock_world_run(world, &blast, NULL));
    statblock_reading health;
    FAILS(statblock_world_vital(state.view, goblin, ID(VITAL, "Health"), &health), BAD_HANDLE, "calculation");
    state.answer = STATBLOCK_DENIED;
    FAILS(statblock_world_run(world, &blast, NULL), CALCULATION_FAILED, "it returned Denied");
    state.reason = "out of range";
    FAILS(statblock_world_run(world, &blast, NULL), CALCULATION_FAILED, "rejected: out of range");
    OK(statblock_world_vital(world, goblin, ID(VITAL, "Health"), &health));
    CHECK(health.value == 38 && state.calls == 3 && state.releases == 0);

    FAILS(statblock_world_register(world, "Faloff", meddle, &state, count_release), INVALID, "`Falloff`");
    FAILS(statblock_world_register(world, "Falloff", NULL, &state, count_release), NULL_POINTER, "`calculate`");
    OK(statblock_world_register(world, "Falloff", meddle, &state, count_release));
    CHECK(state.releases == 3);
    OK(statblock_free(world));
    world = 0;
    CHECK(state.releases == 4);
}

int main(void) {
    void (*const tests[])(void) = {
        null_pointers_are_refused_before_anything_happens,
        stale_handles_are_refused,
        bad_text_and_names_say_where,
        senseless_commands_are_refused,
        small_buffers_tell_what_they_need,
        callers_with_older_and_newer_headers_are_served,
        a_calculation_cannot_call_into_the_world,
    };
    return run_tests(tests, LENGTH(tests));
}
