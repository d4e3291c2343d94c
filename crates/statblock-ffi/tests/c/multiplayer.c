// A server and a client, with their packets carried by hand.

#include "fixture.h"

static statblock_server server;
static statblock_client client;
static statblock_client_id player;
static int checks;

/// Allows nothing on an enemy that is already hurt.
static statblock_bool allow(void *user_data, statblock_world view, const statblock_request *request,
                            const statblock_entity *targets, size_t count) {
    (*(int *)user_data)++;
    CHECK(request->client == player && request->user == hero && count == 1);
    FAILS(TRY(KILL, .entity = hero), REENTRANT, "callback");
    FAILS(statblock_server_show_all(server, player, 0), REENTRANT, "callback");
    statblock_entity_info info = STATBLOCK_INIT(statblock_entity_info);
    statblock_reading health;
    OK(statblock_world_entity_info(view, targets[0], &info));
    OK(statblock_world_vital(view, targets[0], ID(VITAL, "Health"), &health));
    OK(statblock_server_refuse(view, "already hurt"));
    return info.kit != ID(KIT, "Goblin") || health.value == health.max;
}

static void play(int frames) {
    const statblock_time frame = STATBLOCK_SECONDS(0.05);
    unsigned char packet[STATBLOCK_MAX_PACKET];
    size_t length = 0;
    statblock_client_id to = 0;
    for (; frames > 0; frames--) {
        while (OK(statblock_client_poll_packet(client, packet, sizeof packet, &length)), length > 0) {
            OK(statblock_server_handle_packet(server, player, packet, length));
        }
        OK(statblock_server_advance(server, world, frame, allow, &checks, NULL));
        while (OK(statblock_server_poll_packet(server, &to, packet, sizeof packet, &length)), length > 0) {
            CHECK(to == player);
            OK(statblock_client_handle_packet(client, packet, length));
        }
        OK(statblock_client_advance(client, frame));
    }
}

static statblock_client_event client_hears(statblock_client_event_kind kind) {
    statblock_client_event event = STATBLOCK_INIT(statblock_client_event);
    do {
        OK(statblock_client_poll_event(client, &event));
        CHECK(event.kind != STATBLOCK_CLIENT_EVENT_NONE);
    } while (event.kind != kind);
    return event;
}

static statblock_server_event server_hears(statblock_server_event_kind kind) {
    statblock_server_event event = STATBLOCK_INIT(statblock_server_event);
    OK(statblock_server_poll_event(server, &event));
    CHECK(event.kind == kind);
    return event;
}

static void join(void) {
    const statblock_server_options options = {.size = sizeof options, .timeout = STATBLOCK_SECONDS(2)};
    OK(statblock_server_new(&options, &server));
    OK(statblock_client_new(rules, NULL, &client));
    OK(statblock_server_connect(server, &player));
    OK(statblock_server_show_all(server, player, 1));
    OK(statblock_server_set_view(server, player, hero, STATBLOCK_VIEW_OWNER));
    play(10);
    CHECK(server_hears(STATBLOCK_SERVER_EVENT_JOINED).client == player);
    client_hears(STATBLOCK_CLIENT_EVENT_JOINED);
    CHECK(client_hears(STATBLOCK_CLIENT_EVENT_APPEARED).entity == hero);
}

static void part(void) {
    OK(statblock_free(client));
    OK(statblock_free(server));
}

static void a_prediction_is_confirmed_or_undone(void) {
    join();
    statblock_command bolt =
        STATBLOCK_COMMAND(ACTIVATE, .entity = hero, .id = ID(ABILITY, "FrostBolt"), .target = goblin, .origin.z = 4);
    statblock_request_id request = 0;
    statblock_reading stamina;
    OK(statblock_client_predict(client, &bolt, &request));
    OK(statblock_world_vital(client, hero, ID(VITAL, "Stamina"), &stamina));
    CHECK(stamina.value == 80 && value_of(world, goblin, "MoveSpeed") == 1);
    play(10);
    CHECK(client_hears(STATBLOCK_CLIENT_EVENT_CONFIRMED).request == request &&
          value_of(client, goblin, "MoveSpeed") == 0.6);

    server_hears(STATBLOCK_SERVER_EVENT_ACTIVATED);
    statblock_request asked = STATBLOCK_INIT(statblock_request);
    statblock_entity entities[2];
    statblock_activation shot = 0;
    size_t count = 0;
    OK(statblock_server_event_request(server, &asked, entities, 1, &count));
    OK(statblock_server_event_activation(server, &shot));
    OK(statblock_activation_info(shot, &entities[1], NULL));
    CHECK(asked.ability == bolt.id && asked.has_origin && asked.origin.z == 4 && entities[0] == goblin &&
          entities[1] == hero);
    OK(statblock_free(shot));
    server_hears(STATBLOCK_SERVER_EVENT_NONE);
    FAILS(statblock_server_event_activation(server, &shot), INVALID, "not an activation");

    OK(statblock_client_request(client, &bolt, &request));
    bolt.id = ID(ABILITY, "Strike");
    OK(statblock_client_predict(client, &bolt, NULL));
    play(10);
    const statblock_client_event early = client_hears(STATBLOCK_CLIENT_EVENT_REFUSED);
    CHECK(early.request == request && early.refusal == STATBLOCK_REFUSAL_RULES && early.status == STATBLOCK_COOLDOWN);
    char message[32];
    OK(statblock_client_event_message(client, message, sizeof message, NULL));
    CHECK(message[0] == 0);
    CHECK(client_hears(STATBLOCK_CLIENT_EVENT_REFUSED).refusal == STATBLOCK_REFUSAL_TARGET && checks == 2);
    OK(statblock_client_event_message(client, message, sizeof message, NULL));
    CHECK(strcmp(message, "already hurt") == 0);
    FAILS(statblock_server_refuse(world, "outside a check"), BAD_HANDLE, "check");
    const statblock_client_event undone = client_hears(STATBLOCK_CLIENT_EVENT_MISPREDICTED);
    CHECK(undone.entity == hero && undone.prediction == STATBLOCK_PREDICTION_ACTIVATION && undone.ability == bolt.id);
    OK(statblock_world_can_activate(client, hero, bolt.id, NULL, 0));
    part();
}

static void a_client_reads_its_world_but_does_not_change_it(void) {
    join();
    statblock_bool owns = 0;
    statblock_client_info info = STATBLOCK_INIT(statblock_client_info);
    OK(statblock_client_owns(client, hero, &owns));
    OK(statblock_client_connection(client, &info));
    CHECK(owns && info.is_connected && info.server_time > 0);
    OK(statblock_client_predict(client, &STATBLOCK_COMMAND(STAND, .entity = hero, .id = ID(SURFACE, "Mud")), NULL));
    size_t count = 0;
    OK(statblock_world_event_count(client, &count));
    CHECK(count > 0 && value_of(client, hero, "MoveSpeed") == 0.6);

    const statblock_command kill = STATBLOCK_COMMAND(KILL, .entity = goblin);
    FAILS(statblock_world_run(client, &kill, NULL), NOT_AUTHORITY, "only the server");
    FAILS(statblock_world_advance(client, 1, NULL), NOT_AUTHORITY, "only the server");
    FAILS(statblock_server_update(server, client, 1, NULL, NULL), NOT_AUTHORITY, "only the server");
    FAILS(statblock_client_predict(client, &kill, NULL), NOT_AUTHORITY, "Kill");
    FAILS(statblock_client_advance(world, 1), BAD_HANDLE, "not a client");
    FAILS(statblock_client_handle_packet(client, "noise", 5), BAD_PACKET, "dropped");
    char small[100];
    CHECK(statblock_client_poll_packet(client, small, sizeof small, &count) == STATBLOCK_TOO_SMALL &&
          count == STATBLOCK_MAX_PACKET);
    part();
}

static void an_inspector_sees_abilities_and_cannot_use_them(void) {
    join();
    const statblock_command strike = STATBLOCK_COMMAND(ACTIVATE, .entity = goblin, .id = ID(ABILITY, "Strike"));
    statblock_id abilities[4];
    size_t count = 0;
    OK(statblock_world_abilities(client, goblin, abilities, LENGTH(abilities), &count));
    CHECK(count == 0);
    OK(statblock_server_set_default_view(server, player, STATBLOCK_VIEW_INSPECTOR));
    play(5);
    OK(statblock_world_abilities(client, goblin, abilities, LENGTH(abilities), &count));
    CHECK(count == 1 && abilities[0] == strike.id);
    CHECK(statblock_client_request(client, &strike, NULL) == STATBLOCK_NOT_AUTHORITY);
    part();
}

static void a_client_follows_a_reload(void) {
    join();
    statblock_rules patched = load_rules("attributes.Luck = 3");
    OK(statblock_world_reload(world, patched));
    OK(statblock_free(patched));
    play(10);
    client_hears(STATBLOCK_CLIENT_EVENT_RELOADED);
    OK(statblock_world_rules(client, &patched));
    double luck = 0;
    OK(statblock_world_value(client, hero, FIND(patched, ATTRIBUTE, "Luck"), &luck));
    CHECK(luck == 3);
    OK(statblock_free(patched));
    part();
}

static void each_side_hears_why_a_connection_ended(void) {
    char reason[128];
    join();
    OK(statblock_server_disconnect(server, player, "bedtime"));
    play(1);
    CHECK(client_hears(STATBLOCK_CLIENT_EVENT_LEFT).disconnect == STATBLOCK_DISCONNECT_KICKED);
    OK(statblock_client_reason(client, reason, sizeof reason, NULL));
    CHECK(strstr(reason, "bedtime"));
    part();

    join();
    OK(statblock_client_disconnect(client));
    unsigned char farewell[STATBLOCK_MAX_PACKET];
    size_t length = 0;
    OK(statblock_client_poll_packet(client, farewell, sizeof farewell, &length));
    OK(statblock_server_handle_packet(server, player, farewell, length));
    CHECK(server_hears(STATBLOCK_SERVER_EVENT_LEFT).disconnect == STATBLOCK_DISCONNECT_LEFT);
    part();

    join();
    for (int frame = 0; frame < 30; frame++) {
        OK(statblock_server_update(server, world, STATBLOCK_SECONDS(0.1), NULL, NULL));
    }
    CHECK(server_hears(STATBLOCK_SERVER_EVENT_LEFT).disconnect == STATBLOCK_DISCONNECT_TIMED_OUT);
    OK(statblock_server_event_reason(server, reason, sizeof reason, NULL));
    CHECK(reason[0] != 0);
    part();
}

int main(void) {
    void (*const tests[])(void) = {
        a_prediction_is_confirmed_or_undone,
        a_client_reads_its_world_but_does_not_change_it,
        an_inspector_sees_abilities_and_cannot_use_them,
        a_client_follows_a_reload,
        each_side_hears_why_a_connection_ended,
    };
    return run_tests(tests, LENGTH(tests));
}
