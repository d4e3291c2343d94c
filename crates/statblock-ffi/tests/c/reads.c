// What the scene's hash cannot show: the values that come back.

#include "fixture.h"

#include <math.h>
#include <pthread.h>

static void rules_name_and_list_their_definitions(void) {
    CHECK(statblock_version() == STATBLOCK_VERSION);
    char text[64];
    const statblock_id bolt = ID(ABILITY, "FrostBolt");
    const char *const expected[] = {"FrostBolt", "Frost Bolt", "Hurts and slows.", "frost_bolt"};
    for (statblock_text_kind kind = STATBLOCK_TEXT_NAME; kind <= STATBLOCK_TEXT_ICON; kind++) {
        OK(statblock_rules_text(rules, bolt, kind, text, sizeof text, NULL));
        CHECK(strcmp(text, expected[kind]) == 0);
    }
    statblock_id vitals[4];
    size_t count = 0;
    OK(statblock_rules_all(rules, STATBLOCK_ID_VITAL, vitals, LENGTH(vitals), &count));
    statblock_vital_id stamina = 0;
    OK(statblock_rules_role(rules, STATBLOCK_ROLE_STAMINA, &stamina));
    CHECK(count == 3 && vitals[0] == ID(VITAL, "Health") && vitals[1] == stamina);

    statblock_rules pack = 0;
    uint64_t fingerprints[2];
    OK(statblock_rules_pack("adventure", &pack));
    OK(statblock_rules_fingerprint(rules, &fingerprints[0]));
    OK(statblock_rules_fingerprint(pack, &fingerprints[1]));
    OK(statblock_rules_warnings(pack, text, sizeof text, &count));
    CHECK(fingerprints[0] != fingerprints[1] && count == 0);
    OK(statblock_free(pack));
}

static void a_hud_reads_statuses_and_holds(void) {
    const statblock_param bite = {ID(PARAM, "bite"), 2.5};
    const statblock_instance_id venom = RUN(APPLY, .entity = hero, .id = ID(EFFECT, "Venom"), .source = goblin,
                                            .count = 3, .params = &bite, .param_count = 1)
                                            .instance;
    const statblock_hold_id mud = RUN(STAND, .entity = hero, .id = ID(SURFACE, "Mud")).hold;
    OK(statblock_world_advance(world, STATBLOCK_SECONDS(0.5), NULL));

    statblock_instance_info list[4] = {STATBLOCK_INIT(statblock_instance_info)};
    size_t count = 0;
    OK(statblock_world_statuses(world, hero, list, LENGTH(list), &count));
    CHECK(count == 2 && list[0].tag == ID(TAG, "Status.Debuff.Slow") && list[0].magnitude == 0.6);
    CHECK(list[0].remaining == STATBLOCK_FOREVER && list[0].hold == mud &&
          list[0].source_kind == STATBLOCK_SOURCE_SURFACE);
    CHECK(list[1].id == venom && list[1].effect == ID(EFFECT, "Venom") && list[1].stacks == 3);
    CHECK(list[1].remaining == STATBLOCK_SECONDS(3.5) && list[1].source == goblin);
    OK(statblock_world_instances(world, hero, list, LENGTH(list), &count));
    CHECK(count == 3 && list[0].effect == ID(EFFECT, "Downed") && list[0].inactive == STATBLOCK_INACTIVE_SUSPENDED);
    double number = 0;
    OK(statblock_world_instance_param(world, hero, venom, bite.id, &number));
    CHECK(number == 2.5);

    statblock_effect_info effect = STATBLOCK_INIT(statblock_effect_info);
    RUN(APPLY, .entity = goblin, .id = ID(EFFECT, "Hex"), .magnitude = 4);
    OK(statblock_world_effect_info(world, goblin, ID(EFFECT, "Hex"), &effect));
    CHECK(effect.stacks == 1 && effect.remaining == STATBLOCK_SECONDS(2) && effect.total == 4 && effect.shield == 7);

    statblock_hold_info holds[4] = {STATBLOCK_INIT(statblock_hold_info)};
    OK(statblock_world_holds(world, hero, holds, LENGTH(holds), &count));
    CHECK(count == 2 && holds[1].id == mud && holds[1].kind == STATBLOCK_HOLD_SURFACE &&
          holds[1].definition == ID(SURFACE, "Mud"));
    char name[8];
    OK(statblock_world_hold_name(world, hero, mud, name, sizeof name, NULL));
    CHECK(strcmp(name, "Mud") == 0);
}

static void tags_and_cues_are_listed(void) {
    RUN(APPLY, .entity = hero, .id = ID(EFFECT, "Slow"));
    statblock_tag_count tags[4];
    statblock_cue_id cue = 0;
    statblock_bool has = 0;
    size_t count = 0;
    OK(statblock_world_tags(world, hero, tags, LENGTH(tags), &count));
    CHECK(count == 2 && tags[0].tag == ID(TAG, "Body.Player") && tags[0].count == 1);
    OK(statblock_world_cues(world, hero, &cue, 1, &count));
    OK(statblock_world_has_tag(world, hero, ID(TAG, "Status.Debuff"), &has));
    CHECK(count == 1 && cue == ID(CUE, "Cue.Status.Debuff.Slow") && has);
}

static void numbers_are_read_one_by_one_or_many_at_once(void) {
    RUN(APPLY, .entity = goblin, .id = ID(EFFECT, "Slow"), .magnitude = 0.5);
    RUN(MODIFY, .entity = hero, .id = ID(VITAL, "Stamina"), .amount = -30);
    statblock_entity all[2];
    size_t count = 0;
    OK(statblock_world_entities(world, all, LENGTH(all), &count));
    double speeds[2];
    statblock_reading healths[2];
    OK(statblock_world_values(world, all, count, ID(ATTRIBUTE, "MoveSpeed"), speeds));
    OK(statblock_world_vitals(world, all, count, ID(VITAL, "Health"), healths));
    CHECK(count == 2 && speeds[0] == 1 && speeds[1] == 0.5 && healths[0].value == 100 && healths[1].max == 40);

    const double tuned = 6;
    OK(statblock_world_base(world, goblin, ID(ATTRIBUTE, "MoveSpeed"), &speeds[0]));
    OK(statblock_world_call(world, goblin, ID(FUNCTION, "move_speed"), &tuned, 1, &speeds[1]));
    OK(statblock_world_vital_by_role(world, hero, STATBLOCK_ROLE_STAMINA, &healths[0]));
    CHECK(speeds[0] == 1 && speeds[1] == 3 && healths[0].value == 70);
    statblock_anchor anchor = STATBLOCK_INIT(statblock_anchor);
    OK(statblock_world_anchor(world, hero, ID(VITAL, "Stamina"), &anchor));
    CHECK(anchor.exists && anchor.value == 70 && anchor.since == STATBLOCK_SECONDS(1) && anchor.rate == 10 &&
          anchor.max == 100);

    statblock_entity_info info = STATBLOCK_INIT(statblock_entity_info);
    RUN(KILL, .entity = goblin);
    OK(statblock_world_entity_info(world, goblin, &info));
    CHECK(info.is_dead && !info.is_bulk && info.kit == ID(KIT, "Goblin") && info.time_scale == 1);
}

static void abilities_tell_their_state(void) {
    const statblock_ability_id strike = ID(ABILITY, "Strike");
    statblock_ability_id granted[4];
    size_t count = 0;
    double scores[2];
    OK(statblock_world_abilities(world, goblin, granted, LENGTH(granted), &count));
    OK(statblock_world_best_ability(world, goblin, hero, &granted[1], &scores[0]));
    OK(statblock_world_score(world, goblin, strike, &hero, 1, &scores[1]));
    CHECK(count == 1 && granted[0] == strike && granted[1] == strike && scores[0] > 0 && scores[0] == scores[1]);
    OK(statblock_world_can_activate(world, goblin, strike, &hero, 1));

    const statblock_activation blow = RUN(ACTIVATE, .entity = goblin, .id = strike, .target = hero, .on = 1).activation;
    statblock_entity user = 0;
    OK(statblock_activation_info(blow, &user, &granted[2]));
    CHECK(user == goblin && granted[2] == strike);
    OK(statblock_free(blow));
    FAILS(statblock_world_can_activate(world, goblin, strike, &hero, 1), COOLDOWN, "returns in 1 s");
    statblock_error_info error = STATBLOCK_INIT(statblock_error_info);
    OK(statblock_last_error(&error));
    CHECK(error.status == STATBLOCK_COOLDOWN && error.wait == STATBLOCK_SECONDS(1) && error.index == -1);

    statblock_ability_info info = STATBLOCK_INIT(statblock_ability_info);
    OK(statblock_world_ability_info(world, goblin, strike, &info));
    CHECK(info.charges == 0 && info.cooldown == STATBLOCK_SECONDS(1) && !info.is_running);
    RUN(ACTIVATE, .entity = hero, .id = ID(ABILITY, "Dodge"));
    OK(statblock_world_ability_info(world, hero, ID(ABILITY, "Dodge"), &info));
    CHECK(info.is_running && info.remaining == STATBLOCK_SECONDS(0.4));
}

static void events_carry_their_fields(void) {
    const statblock_event_kind kinds[] = {STATBLOCK_EVENT_STATUS_APPLIED, STATBLOCK_EVENT_STATUS_REMOVED,
                                          STATBLOCK_EVENT_DAMAGED, STATBLOCK_EVENT_VITAL_CHANGED};
    OK(statblock_world_set_recorded_events(world, kinds, LENGTH(kinds)));
    const statblock_instance_id slow = RUN(APPLY, .entity = goblin, .id = ID(EFFECT, "Slow"), .source = hero).instance;
    OK(statblock_world_advance(world, STATBLOCK_SECONDS(6), NULL));
    RUN(DAMAGE, .entity = goblin, .amount = 45, .id = ID(DAMAGE_TYPE, "Fire"));

    statblock_event e[4] = {STATBLOCK_INIT(statblock_event)};
    size_t count = 0;
    OK(statblock_world_drain_events(world, e, 1, &count));
    CHECK(count == 1 && e[0].kind == STATBLOCK_EVENT_STATUS_APPLIED && e[0].entity == goblin && e[0].source == hero);
    CHECK(e[0].instance == slow && e[0].magnitude == 0.6 && e[0].duration == STATBLOCK_SECONDS(5) &&
          e[0].kit == ID(KIT, "Goblin"));
    OK(statblock_world_event_count(world, &count));
    CHECK(count == 3);
    OK(statblock_world_drain_events(world, e, LENGTH(e), &count));
    CHECK(count == 3 && e[0].cause == STATBLOCK_REMOVAL_CAUSE_EXPIRED && e[0].time == STATBLOCK_SECONDS(5));
    const statblock_event *hit = e[1].kind == STATBLOCK_EVENT_DAMAGED ? &e[1] : &e[2];
    const statblock_event *pool = hit == &e[1] ? &e[2] : &e[1];
    CHECK(hit->damage_type == ID(DAMAGE_TYPE, "Fire") && hit->hit.dealt == 40 && hit->hit.overkill == 5 &&
          hit->source == 0);
    CHECK(pool->vital == ID(VITAL, "Health") && pool->old_value == 40 && pool->new_value == 0 && pool->max == 40);
}

static void a_restore_discards_events_that_had_no_room(void) {
    statblock_snapshot snapshot = 0;
    OK(statblock_world_snapshot(world, &snapshot));
    RUN(APPLY, .entity = hero, .id = ID(EFFECT, "Haste"));
    OK(statblock_world_snapshot_into(world, snapshot));
    RUN(APPLY, .entity = hero, .id = ID(EFFECT, "Rooted"));
    statblock_event event = STATBLOCK_INIT(statblock_event);
    size_t count = 0;
    OK(statblock_world_drain_events(world, &event, 1, &count));
    OK(statblock_world_restore(world, snapshot));
    OK(statblock_world_drain_events(world, &event, 1, &count));
    CHECK(count == 0 && value_of(world, hero, "MoveSpeed") == 1.3);
    OK(statblock_free(snapshot));

    OK(statblock_world_set_event_limit(world, 0));
    RUN(DAMAGE, .entity = hero, .amount = 1);
    OK(statblock_world_drain_events(world, &event, 1, &count));
    CHECK(count == 1 && event.limit == STATBLOCK_LIMIT_EVENTS);
}

static void a_value_is_explained(void) {
    const statblock_hold_id mud = RUN(STAND, .entity = hero, .id = ID(SURFACE, "Mud")).hold;
    RUN(TAG, .entity = hero, .id = ID(TAG, "State.Dodging"));
    statblock_explanation why = STATBLOCK_INIT(statblock_explanation);
    statblock_contribution parts[4] = {STATBLOCK_INIT(statblock_contribution)};
    size_t count = 0;
    OK(statblock_world_explain(world, hero, ID(ATTRIBUTE, "MoveSpeed"), &why, parts, LENGTH(parts), &count));
    CHECK(why.base == 1 && why.value == 1 && why.min == 0 && why.max == 3 && !why.is_from_kit);
    CHECK(parts[0].effect == ID(EFFECT, "Slow") && parts[0].operation == STATBLOCK_OPERATION_MULTIPLY &&
          parts[0].hold == mud);
    CHECK(parts[0].value == 0.6 && parts[0].inactive == STATBLOCK_INACTIVE_SUSPENDED &&
          parts[0].tag == ID(TAG, "State.Dodging"));
    OK(statblock_world_explain(world, goblin, ID(ATTRIBUTE, "MaxHealth"), &why, NULL, 0, &count));
    CHECK(why.is_from_kit && isinf(why.max) && count == 0);
    char text[512];
    OK(statblock_world_explain_text(world, hero, ID(ATTRIBUTE, "MoveSpeed"), text, sizeof text, NULL));
    CHECK(strstr(text, "Slow, held by surface Mud") != NULL);
}

static void a_preview_changes_nothing(void) {
    const uint64_t before = state_hash();
    const statblock_command blows[] = {
        STATBLOCK_COMMAND(DAMAGE, .entity = goblin, .amount = 45),
        STATBLOCK_COMMAND(MODIFY, .entity = hero, .id = ID(VITAL, "Stamina"), .amount = -500)};
    statblock_outcome outcomes[2] = {STATBLOCK_INIT(statblock_outcome)};
    statblock_event events[16] = {STATBLOCK_INIT(statblock_event)};
    size_t chances = 9;
    size_t count = 0;
    OK(statblock_world_preview(world, blows, 1, outcomes, &chances, events, LENGTH(events), &count));
    int deaths = 0;
    for (size_t index = 0; index < count; index++) {
        deaths += events[index].kind == STATBLOCK_EVENT_DIED;
    }
    CHECK(outcomes[0].hit.dealt == 40 && chances == 0 && deaths == 1);
    FAILS(statblock_world_preview(world, blows, 2, outcomes, NULL, events, LENGTH(events), &count), UNPAID,
          "command 1");
    statblock_error_info error = STATBLOCK_INIT(statblock_error_info);
    OK(statblock_last_error(&error));
    CHECK(count == 0 && error.index == 1 && strcmp(error.subject, "Stamina") == 0 && state_hash() == before);
}

static void a_reload_reports_what_it_dropped(void) {
    RUN(APPLY, .entity = hero, .id = ID(EFFECT, "Haste"));
    RUN(APPLY, .entity = hero, .id = ID(EFFECT, "Hex"));
    const statblock_rules patched = load_rules("effects.Hex.delete = true");
    OK(statblock_world_reload(world, patched));
    OK(statblock_free(patched));
    char text[128];
    OK(statblock_world_changes(world, text, sizeof text, NULL));
    CHECK(strstr(text, "`Hex` no longer exists") && value_of(world, hero, "MoveSpeed") == 1.3);
}

static void *hurt_and_read(void *unused) {
    for (int turn = 0; turn < 40; turn++) {
        RUN(DAMAGE, .entity = hero, .amount = 0.5);
        CHECK(value_of(world, hero, "MoveSpeed") == 1);
    }
    CHECK(statblock_last_message()[0] == 0);
    return unused;
}

static void threads_share_a_world_but_not_their_errors(void) {
    FAILS(TRY(FILL, .entity = 0, .id = ID(VITAL, "Health")), STALE, "stale");
    pthread_t threads[4];
    for (size_t index = 0; index < LENGTH(threads); index++) {
        CHECK(pthread_create(&threads[index], NULL, hurt_and_read, NULL) == 0);
    }
    for (size_t index = 0; index < LENGTH(threads); index++) {
        CHECK(pthread_join(threads[index], NULL) == 0);
    }
    statblock_reading health;
    OK(statblock_world_vital(world, hero, ID(VITAL, "Health"), &health));
    CHECK(health.value == 20);
}

int main(void) {
    void (*const tests[])(void) = {
        rules_name_and_list_their_definitions,
        a_hud_reads_statuses_and_holds,
        tags_and_cues_are_listed,
        numbers_are_read_one_by_one_or_many_at_once,
        abilities_tell_their_state,
        events_carry_their_fields,
        a_restore_discards_events_that_had_no_room,
        a_value_is_explained,
        a_preview_changes_nothing,
        a_reload_reports_what_it_dropped,
        threads_share_a_world_but_not_their_errors,
    };
    return run_tests(tests, LENGTH(tests));
}
