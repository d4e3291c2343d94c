// Plays crates/statblock-determinism/src/bin/bindings_scene.rs through the C interface.

#include "check.h"

#include <inttypes.h>

#define STEP(...) step(STATBLOCK_COMMAND(__VA_ARGS__))
#define ID(kind, name) FIND(rules, kind, name)

static statblock_rules rules;
static statblock_world world;

/// The buffer is small, so that most steps take several drains.
static void report(statblock_status status) {
    OK(status);
    statblock_event events[2] = {STATBLOCK_INIT(statblock_event)};
    for (size_t count = LENGTH(events); count == LENGTH(events);) {
        OK(statblock_world_drain_events(world, events, LENGTH(events), &count));
        for (size_t index = 0; index < count; index++) {
            char line[512];
            OK(statblock_world_event_text(world, index, line, sizeof line, NULL));
            puts(line);
        }
    }
    uint64_t hash = 0;
    OK(statblock_world_state_hash(world, &hash));
    printf("%016" PRIx64 "\n", hash);
}

static statblock_outcome step(statblock_command command) {
    statblock_outcome outcome = STATBLOCK_INIT(statblock_outcome);
    report(statblock_world_run(world, &command, &outcome));
    return outcome;
}

static statblock_status falloff(void *user_data, const statblock_context *context, double *result) {
    (void)user_data;
    double power = 0;
    double radius = 0;
    statblock_reading health;
    OK(statblock_context_captured(context->world, ID(ATTRIBUTE, "AttackPower"), &power));
    OK(statblock_context_param(context->world, ID(PARAM, "radius"), 0, &radius));
    OK(statblock_world_vital(context->world, context->target, ID(VITAL, "Health"), &health));
    const double aim = context->hit_data.position.y + context->hit_data.normal.z * (double)context->hit_data.part;
    *result = (context->input * power + aim) / (radius + context->origin.x) + health.value / 100;
    return STATBLOCK_OK;
}

static void play_effects(statblock_entity hero, statblock_entity boss) {
    const statblock_instance_id slowed =
        STEP(APPLY, .entity = hero, .id = ID(EFFECT, "Slow"), .source = boss, .magnitude = 0.5,
             .duration = STATBLOCK_SECONDS(2.5), .source_kind = STATBLOCK_SOURCE_ABILITY)
            .instance;
    const statblock_param bite = {ID(PARAM, "bite"), 1.5};
    STEP(APPLY, .entity = boss, .id = ID(EFFECT, "Venom"), .count = 2, .params = &bite, .param_count = 1);
    const statblock_hit_data skull = {{0, 2, 0}, {0, 0, 4}, 3};
    STEP(APPLY, .entity = boss, .id = ID(EFFECT, "Blast"), .source = hero, .origin.x = 2, .hit_data = skull);
    STEP(APPLY, .entity = hero, .id = ID(EFFECT, "Hex"));
    report(statblock_world_advance(world, STATBLOCK_SECONDS(1.5), NULL));
    STEP(REMOVE, .handle = slowed);
    CHECK(STEP(CLEANSE, .entity = boss, .id = ID(TAG, "Status.Debuff"), .count = 1).count == 1);
}

static void play_holds(statblock_entity hero, statblock_entity boss) {
    const statblock_hold_id held =
        STEP(HOLD, .entity = hero, .id = ID(EFFECT, "Haste"), .given = STATBLOCK_GIVEN_MAGNITUDE).hold;
    STEP(RELEASE, .handle = held);
    const statblock_param rank = {ID(PARAM, "rank"), 3};
    const uint32_t size = sizeof(statblock_part);
    const statblock_part bow[] = {
        {.size = size, .id = ID(ATTRIBUTE, "AttackPower"), .operation = STATBLOCK_OPERATION_INCREASE, .value = 0.25},
        {.size = size, .id = ID(EFFECT, "Focused"), .value = 1.5, .source = boss},
        {.size = size, .id = ID(TAG, "Surface.Ice")},
        {.size = size, .id = ID(ABILITY, "Arrow"), .params = &rank, .param_count = 1},
    };
    STEP(HOLD_CUSTOM, .entity = hero, .label = "Yew bow", .source_kind = STATBLOCK_SOURCE_ITEM, .parts = bow,
         .part_count = LENGTH(bow));
    STEP(EQUIP, .entity = hero, .id = ID(ITEM, "IronPlate"));
    CHECK(STEP(UNEQUIP, .entity = hero, .id = ID(ITEM, "IronPlate")).found);
    STEP(ENTER, .entity = hero, .id = ID(AREA, "PoisonBog"), .magnitude = 2);
    STEP(STAND, .entity = hero, .id = ID(SURFACE, "Mud"));
    STEP(TAG, .entity = hero, .id = ID(TAG, "Mood.Angry"));
    STEP(SET_CROSS_AFFECTS, .on = 0);
    STEP(UNTAG, .entity = hero, .id = ID(TAG, "Mood.Angry"));
    STEP(EMIT, .entity = hero, .id = ID(TAG, "Event.Shout"), .source = boss, .magnitude = 9);
    STEP(TICK, .entity = hero, .id = ID(CLOCK, "turn"));
    STEP(SET_TIME_SCALE, .entity = hero, .amount = 0.5);
    report(statblock_world_advance(world, STATBLOCK_SECONDS(2.1), NULL));
    STEP(LEAVE, .entity = hero, .id = ID(AREA, "PoisonBog"));
    STEP(STEP_OFF, .entity = hero);
}

static void play_fight(statblock_entity hero, statblock_entity boss) {
    const statblock_id stamina = ID(VITAL, "Stamina");
    STEP(MODIFY, .entity = hero, .id = stamina, .amount = -12);
    CHECK(STEP(DRAIN, .entity = hero, .id = stamina, .amount = 500).amount == 88);
    STEP(SET, .entity = hero, .id = stamina, .amount = 33);
    STEP(FILL, .entity = hero, .id = stamina);
    const statblock_tag_id critical = ID(TAG, "Hit.Critical");
    const statblock_param bonus = {ID(PARAM, "bonus"), 2};
    STEP(DAMAGE, .entity = hero, .amount = 10, .id = ID(DAMAGE_TYPE, "Physical"), .source = boss, .tags = &critical,
         .tag_count = 1, .params = &bonus, .param_count = 1);
    CHECK(STEP(HEAL, .entity = hero, .amount = 5, .source = hero).hit.dealt == 5);
    CHECK(STEP(ACTIVATE, .entity = hero, .id = ID(ABILITY, "Dodge")).activation == 0);
    STEP(CANCEL, .entity = hero, .id = ID(ABILITY, "Dodge"));

    statblock_activation shot = STEP(ACTIVATE, .entity = hero, .id = ID(ABILITY, "Arrow"), .target = boss,
                                     .targets = &hero, .target_count = 1, .on = 1)
                                    .activation;
    char bytes[256];
    size_t length = 0;
    OK(statblock_world_save_activation(world, shot, bytes, sizeof bytes, &length));
    OK(statblock_free(shot));
    OK(statblock_world_load_activation(world, bytes, length, &shot));
    STEP(REPORT_HIT, .entity = boss, .handle = shot, .origin.x = 1);
    OK(statblock_free(shot));

    const statblock_command both[] = {STATBLOCK_COMMAND(EQUIP, .entity = boss, .id = ID(ITEM, "IronPlate")),
                                      STATBLOCK_COMMAND(MODIFY, .entity = boss, .id = stamina, .amount = -1)};
    report(statblock_world_batch(world, both, LENGTH(both), NULL));
    STEP(KILL, .entity = boss, .source = hero);
    STEP(REVIVE, .entity = boss, .amount = 0.25);
}

static void play_bulk(statblock_entity hero, statblock_entity boss) {
    statblock_bulk_effect frost = 0;
    statblock_bulk_effect chill = 0;
    OK(statblock_rules_compile_bulk(rules, &STATBLOCK_COMMAND(APPLY, .id = ID(EFFECT, "Frost"), .magnitude = 4),
                                    &frost));
    OK(statblock_rules_compile_bulk(rules, &STATBLOCK_COMMAND(APPLY, .id = ID(EFFECT, "Chill")), &chill));
    STEP(SET_BULK, .entity = boss, .on = 1);
    const statblock_bulk_id run = STEP(APPLY_BULK, .handle = frost).bulk_run;
    const statblock_entity both[] = {hero, boss};
    STEP(APPLY_BULK_TO, .handle = chill, .targets = both, .target_count = LENGTH(both));
    OK(statblock_free(frost));
    OK(statblock_free(chill));
    report(statblock_world_advance(world, STATBLOCK_SECONDS(1.2), NULL));
    STEP(STOP_BULK, .handle = run);
}

static void play_saves(statblock_entity hero, statblock_entity boss) {
    static char saved[1 << 16];
    static char exported[1 << 16];
    size_t saved_length = 0;
    size_t exported_length = 0;
    statblock_snapshot snapshot = 0;
    OK(statblock_world_snapshot(world, &snapshot));
    OK(statblock_world_save(world, STATBLOCK_FORMAT_JSON, saved, sizeof saved, &saved_length));
    STEP(DESPAWN, .entity = boss);
    report(statblock_world_restore(world, snapshot));
    OK(statblock_world_export(world, hero, STATBLOCK_FORMAT_BINARY, exported, sizeof exported, &exported_length));
    statblock_entity twin = 0;
    report(statblock_world_import(world, exported, exported_length, &twin));
    report(statblock_world_load(world, saved, saved_length));
    const statblock_rules patched = load_rules("attributes.Armour.base = 5");
    report(statblock_world_reload(world, patched));
    OK(statblock_free(patched));
    OK(statblock_free(snapshot));
}

int main(void) {
    rules = load_rules("");
    OK(statblock_world_new(rules, 7, &world));
    OK(statblock_world_register(world, "Falloff", falloff, NULL, NULL));
    const statblock_entity hero = STEP(SPAWN, .id = ID(KIT, "Warrior")).entity;
    const statblock_entity boss = STEP(SPAWN, .id = 0).entity;
    STEP(SET_KIT, .entity = boss, .id = ID(KIT, "Boss"));
    play_effects(hero, boss);
    play_holds(hero, boss);
    play_fight(hero, boss);
    play_bulk(hero, boss);
    play_saves(hero, boss);
    report(statblock_world_reseed(world, 11));
    STEP(APPLY, .entity = boss, .id = ID(EFFECT, "Venom"));
    report(statblock_world_advance(world, STATBLOCK_SECONDS(9), NULL));
    OK(statblock_free(world));
    OK(statblock_free(rules));
    CHECK(statblock_object_count() == 0);
    return 0;
}
