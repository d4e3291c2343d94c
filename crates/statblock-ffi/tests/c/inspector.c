// The inspector, with the test in the place of a browser. The library needs the feature `inspector`.

#include "fixture.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FRAME_MILLISECONDS = 5, MOST_FRAMES = 12000, TEXT_BYTES = 4096 };

static char address[128], response[TEXT_BYTES];
static size_t hits_drained;

static uint16_t start(statblock_bool allow_commands, uint32_t port) {
    OK(statblock_world_start_inspector(world, allow_commands, port));
    OK(statblock_world_inspector_address(world, address, sizeof address, NULL));
    return (uint16_t)strtoul(strrchr(address, ':') + 1, NULL, 10);
}

/// The buffer is small, so that one frame takes several drains.
static void drain(void) {
    statblock_event event = STATBLOCK_INIT(statblock_event);
    for (size_t count = 1; count == 1;) {
        OK(statblock_world_drain_events(world, &event, 1, &count));
        hits_drained += count == 1 && event.kind == STATBLOCK_EVENT_DAMAGED;
    }
}

/// Plays frames until the whole response has come.
static void ask(uint16_t port, const char *question) {
    const struct sockaddr_in server = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
    struct pollfd browser = {.fd = socket(AF_INET, SOCK_STREAM, 0), .events = POLLIN};
    CHECK(browser.fd >= 0 && connect(browser.fd, (const struct sockaddr *)&server, sizeof server) == 0);
    char request[TEXT_BYTES];
    snprintf(request, sizeof request,
             "POST %sask HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nConnection: close\r\nContent-Length: %zu\r\n\r\n%s",
             strchr(strrchr(address, ':'), '/'), port, strlen(question), question);
    CHECK(write(browser.fd, request, strlen(request)) == (ssize_t)strlen(request));
    for (int frame = 0; poll(&browser, 1, FRAME_MILLISECONDS) == 0; frame++) {
        CHECK(frame < MOST_FRAMES);
        drain();
    }
    memset(response, 0, sizeof response);
    CHECK(recv(browser.fd, response, sizeof response - 1, MSG_WAITALL) > 0);
    close(browser.fd);
}

static void hurt_the_goblin(uint16_t port) {
    char command[128];
    snprintf(command, sizeof command, "{\"ask\":\"command\",\"verb\":\"damage\",\"number\":5,\"entity\":\"%llu\"}",
             (unsigned long long)goblin);
    ask(port, command);
}

static void the_page_and_the_game_each_get_every_event_once(void) {
    const uint16_t port = start(1, 0);
    hits_drained = 0;
    RUN(DAMAGE, .entity = goblin, .amount = 3);
    hurt_the_goblin(port);
    CHECK(strstr(response, "\"dealt\":5"));
    ask(port, "{\"ask\":\"events\",\"after\":0}");
    size_t hits_shown = 0;
    for (const char *hit = response; (hit = strstr(hit + 1, "\"damaged\"")) != NULL;) {
        hits_shown++;
    }
    CHECK(hits_shown == 2 && hits_drained == 2);
}

static void commands_must_be_allowed(void) {
    const uint64_t before = state_hash();
    hurt_the_goblin(start(0, 0));
    CHECK(strstr(response, "does not allow commands") && state_hash() == before);
}

static void an_inspector_starts_once_and_frees_its_port(void) {
    FAILS(statblock_world_start_inspector(world, 0, 70000), INVALID, "65535");
    const uint16_t port = start(0, 0);
    FAILS(statblock_world_start_inspector(world, 0, 0), INVALID, "already");
    OK(statblock_world_stop_inspector(world));
    OK(statblock_world_inspector_address(world, address, sizeof address, NULL));
    CHECK(address[0] == 0 && start(0, port) == port);
}

int main(void) {
    void (*const tests[])(void) = {the_page_and_the_game_each_get_every_event_once, commands_must_be_allowed,
                                   an_inspector_starts_once_and_frees_its_port};
    return run_tests(tests, LENGTH(tests));
}
