// Prints the transcript of crates/statblock-transcript. It takes the path of that crate's rules.

#include "check.h"

#include <inttypes.h>
#include <math.h>

#define ID(kind, name) FIND(rules, kind, name)
#define CUSTOM_HOLD .label = "Yew \"bow\"", .source_kind = STATBLOCK_SOURCE_ITEM, .parts = parts(), .part_count = 4

static statblock_rules rules;
static statblock_world world;
static statblock_entity hero, boss;
static statblock_instance_id instance;
static statblock_hold_id hold;
static statblock_bulk_id bulk_run;
static statblock_activation activation;
static statblock_bulk_effect compiled;
static statblock_event events[4096];
static char text[1 << 16];
static int is_muted;

static void mute(void) { is_muted = 1; }
static void unmute(void) { is_muted = 0; }

static void print(const char *lead, const char *words) {
    if (!is_muted) {
        printf("%s%s", lead, words);
    }
}

static void line(const char *title) { print("\n", title); }
static void print_text(const char *words) { print(" ", words); }

static void print_number(double number) {
    char digits[32] = "-";
    if (isfinite(number)) {
        snprintf(digits, sizeof digits, "%" PRId64, (int64_t)floor(number * 1e6 + 0.5));
    }
    print_text(digits);
}

static void print_time(statblock_time time) { print_number(time == STATBLOCK_FOREVER ? NAN : (double)time / 1e9); }

static void print_handle(uint64_t bits) {
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIu64, bits);
    print_text(bits == 0 ? "-" : digits);
}

static void print_id(statblock_id id) {
    char name[64] = "-";
    if (id != 0) {
        OK(statblock_rules_text(rules, id, STATBLOCK_TEXT_NAME, name, sizeof name, NULL));
    }
    print_text(name);
}

static int accepted(statblock_status status) {
    if (status != STATBLOCK_OK) {
        print_text(statblock_last_message());
    }
    return status == STATBLOCK_OK;
}

static size_t drain(void) {
    size_t count = 0;
    events[0].size = sizeof events[0];
    OK(statblock_world_drain_events(world, events, LENGTH(events), &count));
    CHECK(count < LENGTH(events));
    return count;
}

static void begin(const char *title) {
    line(title);
    OK(statblock_world_new(rules, 0, &world));
    OK(statblock_world_start_recording(world, 0));
}

static void finish(void) {
    size_t length = 0;
    uint32_t checksum = 0x811c9dc5;
    OK(statblock_world_stop_recording(world, text, sizeof text, &length));
    for (size_t at = 0; at < length; at++) {
        checksum = (checksum ^ (uint8_t)text[at]) * 0x01000193;
    }
    line("recording");
    print_number(checksum);
    OK(statblock_free(activation));
    OK(statblock_free(world));
}

/// It lasts until the next call.
static statblock_bulk_effect bulk_effect(const char *name) {
    OK(statblock_free(compiled));
    OK(statblock_rules_compile_bulk(rules, &STATBLOCK_COMMAND(APPLY, .id = ID(EFFECT, name)), &compiled));
    return compiled;
}

static const statblock_part *parts(void) {
    static statblock_param param;
    static statblock_part all[4];
    const uint32_t size = sizeof all[0];
    param = (statblock_param){ID(PARAM, "some_param"), 3};
    all[0] = (statblock_part){
        .size = size, .id = ID(ATTRIBUTE, "SomeAttribute"), .operation = STATBLOCK_OPERATION_INCREASE, .value = 0.25};
    all[1] = (statblock_part){.size = size, .id = ID(EFFECT, "Aura"), .value = 1.5, .stacks = 2};
    all[2] = (statblock_part){.size = size, .id = ID(TAG, "Mood.Calm")};
    all[3] = (statblock_part){.size = size, .id = ID(ABILITY, "Spare"), .params = &param, .param_count = 1};
    return all;
}

static void ask_anchor(void) {
    statblock_anchor anchor = STATBLOCK_INIT(statblock_anchor);
    OK(statblock_world_anchor(world, hero, ID(VITAL, "SomeVital"), &anchor));
    print_number(anchor.value);
    print_time(anchor.since);
    print_number(anchor.rate);
    print_number(anchor.max);
}

static void ask_explain(void) {
    statblock_explanation why = STATBLOCK_INIT(statblock_explanation);
    statblock_contribution steps[16] = {STATBLOCK_INIT(statblock_contribution)};
    size_t count = 0;
    OK(statblock_world_explain(world, hero, ID(ATTRIBUTE, "SomeAttribute"), &why, steps, LENGTH(steps), &count));
    print_number(why.base);
    print_number(why.value);
    print_number(steps[0].value);
}

static void ask_can_activate(void) {
    const char *const abilities[] = {"Channel", "Spare"};
    for (size_t at = 0; at < LENGTH(abilities); at++) {
        if (accepted(statblock_world_can_activate(world, hero, ID(ABILITY, abilities[at]), &boss, 1))) {
            print_text("-");
        }
    }
}

static void ask_score(void) {
    double score = 0;
    OK(statblock_world_score(world, hero, ID(ABILITY, "Spare"), &boss, 1, &score));
    print_number(score);
}

static void ask_best_ability(void) {
    statblock_ability_id best = 0;
    OK(statblock_world_best_ability(world, hero, boss, &best, NULL));
    print_id(best);
}

static void ask_drain_activations(void) {
    statblock_rule_activation made[4] = {STATBLOCK_INIT(statblock_rule_activation)};
    size_t count = 0;
    OK(statblock_world_drain_activations(world, made, LENGTH(made), &count));
    for (size_t at = 0; at < count; at++) {
        statblock_ability_id ability = 0;
        OK(statblock_activation_info(made[at].activation, NULL, &ability));
        OK(statblock_free(made[at].activation));
        print_time(made[at].time);
        print_id(ability);
        print_handle(made[at].target);
    }
}

#include <calls.h>

int main(int count, char **arguments) {
    CHECK(count == 2);
    const statblock_input input = {.size = sizeof input, .kind = STATBLOCK_INPUT_PATH, .name = arguments[1]};
    OK(statblock_rules_load(&input, 1, &rules));
    play();
    line("");
    OK(statblock_free(compiled));
    OK(statblock_free(rules));
    CHECK(statblock_object_count() == 0);
}
