// Recordings, queues, and what is stored or handed out beside a world.

#include "fixture.h"

#include <pthread.h>

static unsigned char bytes[1 << 17];

static statblock_status scaled(void *user_data, const statblock_context *context, double *result) {
    *result = context->input * *(const double *)user_data;
    return STATBLOCK_OK;
}

static void a_recording_waits_for_room_and_replays_with_the_worlds_calculations(void) {
    double factor = 2;
    size_t length = 1;
    OK(statblock_world_register(world, "Falloff", scaled, &factor, NULL));
    OK(statblock_world_stop_recording(world, NULL, 0, &length));
    CHECK(length == 0);
    OK(statblock_world_start_recording(world, 1));
    RUN(TAG, .entity = hero, .id = ID(TAG, "Mood.Angry"));
    RUN(APPLY, .entity = goblin, .id = ID(EFFECT, "Blast"));
    const uint64_t recorded = state_hash();
    FAILS(statblock_world_stop_recording(world, bytes, 8, &length), TOO_SMALL, "buffer");
    RUN(DESPAWN, .entity = goblin);
    OK(statblock_world_stop_recording(world, bytes, length, &length));

    const uint64_t before = state_hash();
    factor = 3;
    FAILS(statblock_world_replay(world, bytes, length), DIVERGED, "apply");
    CHECK(statblock_world_replay(world, bytes, length - 1) == STATBLOCK_TRUNCATED);
    CHECK(state_hash() == before && before != recorded);
    factor = 2;
    OK(statblock_world_replay(world, bytes, length));
    CHECK(state_hash() == recorded);
    RUN(APPLY, .entity = hero, .id = ID(EFFECT, "Blast"));
}

static void *push_a_hundred(void *queue) {
    const statblock_command sip =
        STATBLOCK_COMMAND(MODIFY, .entity = hero, .id = ID(VITAL, "Stamina"), .amount = -0.25);
    for (int left = 100; left > 0; left--) {
        OK(statblock_queue_push(*(const statblock_queue *)queue, &sip, NULL));
    }
    return NULL;
}

static void a_queue_takes_commands_from_threads_and_answers_by_ticket(void) {
    statblock_queue queue = 0;
    statblock_ticket spawn = 0;
    statblock_ticket dodge = 0;
    pthread_t threads[2];
    OK(statblock_queue_new(&queue));
    for (size_t at = 0; at < LENGTH(threads); at++) {
        CHECK(pthread_create(&threads[at], NULL, push_a_hundred, &queue) == 0);
    }
    OK(statblock_queue_push(queue, &STATBLOCK_COMMAND(SPAWN, .id = ID(KIT, "Goblin")), &spawn));
    OK(statblock_queue_push(queue, &STATBLOCK_COMMAND(ACTIVATE, .entity = goblin, .id = ID(ABILITY, "Dodge")), &dodge));
    FAILS(statblock_queue_push(queue, &STATBLOCK_COMMAND(SPAWN, .amount = 1), NULL), INVALID, "takes no `amount`");
    for (size_t at = 0; at < LENGTH(threads); at++) {
        CHECK(pthread_join(threads[at], NULL) == 0);
    }

    statblock_bool is_done = 1;
    OK(statblock_ticket_is_done(spawn, &is_done));
    CHECK(!is_done);
    FAILS(statblock_ticket_result(spawn, NULL), INVALID, "not run");
    size_t count = 0;
    OK(statblock_world_run_queue(world, queue, &count));
    statblock_reading stamina;
    OK(statblock_world_vital(world, hero, ID(VITAL, "Stamina"), &stamina));
    CHECK(count == 202 && stamina.value == stamina.max - 50);
    statblock_outcome outcome = STATBLOCK_INIT(statblock_outcome);
    OK(statblock_ticket_result(spawn, &outcome));
    CHECK(value_of(world, outcome.entity, "MoveSpeed") == 1);
    FAILS(statblock_ticket_result(dodge, NULL), NOT_GRANTED, "Dodge");
    OK(statblock_free(spawn));
    OK(statblock_free(dodge));
    OK(statblock_free(queue));
    FAILS(statblock_world_run_queue(world, queue, NULL), BAD_HANDLE, "freed");
}

static void loot_passes_through_bytes_to_another_entity(void) {
    const statblock_part edge = {
        .size = sizeof edge, .id = ID(ATTRIBUTE, "Armour"), .operation = STATBLOCK_OPERATION_ADD, .value = 17};
    statblock_hold_id hold = RUN(HOLD_CUSTOM, .entity = hero, .label = "Helm", .parts = &edge, .part_count = 1).hold;
    const double before = value_of(world, goblin, "Armour");
    size_t length = 0;
    OK(statblock_world_save_custom_hold(world, hold, bytes, sizeof bytes, &length));
    CHECK(statblock_world_hold_saved(world, goblin, bytes, length - 1, &hold) == STATBLOCK_TRUNCATED);
    OK(statblock_world_hold_saved(world, goblin, bytes, length, &hold));
    CHECK(value_of(world, goblin, "Armour") == before + 17);
    RUN(RELEASE, .handle = hold);
    CHECK(value_of(world, goblin, "Armour") == before);
}

static void a_running_ability_has_a_whole_and_an_activation(void) {
    const statblock_rules slow_casts = load_rules("abilities.Dodge = { active = 2, cooldown = 5 }");
    const statblock_id dodge = ID(ABILITY, "Dodge");
    const statblock_entity warrior = RUN(SPAWN, .id = ID(KIT, "Warrior")).entity;
    statblock_activation activation = 1;
    OK(statblock_world_reload(world, slow_casts));
    OK(statblock_world_cast_activation(world, warrior, dodge, &activation));
    CHECK(activation == 0);
    RUN(ACTIVATE, .entity = warrior, .id = dodge);
    OK(statblock_world_advance(world, STATBLOCK_SECONDS(0.5), NULL));

    statblock_ability_info info = STATBLOCK_INIT(statblock_ability_info);
    OK(statblock_world_ability_info(world, warrior, dodge, &info));
    CHECK(info.remaining == STATBLOCK_SECONDS(1.5) && info.duration == STATBLOCK_SECONDS(2));
    CHECK(info.cooldown == STATBLOCK_SECONDS(4.5) && info.cooldown_duration == STATBLOCK_SECONDS(5));
    statblock_entity user = 0;
    OK(statblock_world_cast_activation(world, warrior, dodge, &activation));
    OK(statblock_activation_info(activation, &user, NULL));
    CHECK(user == warrior);
    OK(statblock_free(activation));
    OK(statblock_free(slow_casts));
}

static void an_estimate_takes_only_its_kind_of_command(void) {
    char text[8];
    size_t length = 0;
    const statblock_command slow = STATBLOCK_COMMAND(APPLY, .entity = hero, .id = ID(EFFECT, "Slow"));
    FAILS(statblock_world_estimate_ability_json(world, &slow, text, sizeof text, NULL), INVALID, "must be Activate");
    FAILS(statblock_world_estimate_effect_json(world, &slow, text, sizeof text, &length), TOO_SMALL, "buffer");
    CHECK(length > sizeof text);
    FAILS(statblock_rules_definition_json(rules, 0, text, sizeof text, NULL), INVALID, "none");
}

static void a_group_arrives_with_its_labels_and_sources(void) {
    size_t length = 0;
    const statblock_entity party[] = {goblin, hero};
    RUN(APPLY, .entity = goblin, .id = ID(EFFECT, "Slow"), .source = hero);
    OK(statblock_world_set_label(world, goblin, "Rex"));
    OK(statblock_world_export_group(world, party, LENGTH(party), bytes, sizeof bytes, &length));
    FAILS(statblock_world_import_group(world, bytes, length - 1), TRUNCATED, "truncated");
    OK(statblock_world_import_group(world, bytes, length));

    statblock_arrival arrivals[2];
    size_t count = 0;
    CHECK(statblock_world_arrivals(world, arrivals, 1, &count) == STATBLOCK_TOO_SMALL && count == 2);
    OK(statblock_world_arrivals(world, arrivals, LENGTH(arrivals), &count));
    CHECK(arrivals[0].old_entity == hero && arrivals[1].old_entity == goblin && arrivals[0].new_entity != hero);
    statblock_instance_info slow = STATBLOCK_INIT(statblock_instance_info);
    char label[8];
    OK(statblock_world_statuses(world, arrivals[1].new_entity, &slow, 1, &count));
    OK(statblock_world_label(world, arrivals[1].new_entity, label, sizeof label, NULL));
    CHECK(slow.source == arrivals[0].new_entity && strcmp(label, "Rex") == 0);
}

static void a_snapshot_saves_the_state_that_it_was_taken_in(void) {
    size_t length = 0;
    statblock_snapshot snapshot = 0;
    const uint64_t before = state_hash();
    OK(statblock_world_snapshot(world, &snapshot));
    RUN(DESPAWN, .entity = goblin);
    OK(statblock_snapshot_save(snapshot, bytes, sizeof bytes, &length));
    OK(statblock_world_load(world, bytes, length));
    CHECK(state_hash() == before);
    OK(statblock_free(snapshot));
    FAILS(statblock_snapshot_save(snapshot, bytes, sizeof bytes, &length), BAD_HANDLE, "freed");
}

int main(void) {
    void (*const tests[])(void) = {
        a_recording_waits_for_room_and_replays_with_the_worlds_calculations,
        a_queue_takes_commands_from_threads_and_answers_by_ticket,
        loot_passes_through_bytes_to_another_entity,
        a_running_ability_has_a_whole_and_an_activation,
        an_estimate_takes_only_its_kind_of_command,
        a_group_arrives_with_its_labels_and_sources,
        a_snapshot_saves_the_state_that_it_was_taken_in,
    };
    return run_tests(tests, LENGTH(tests));
}
