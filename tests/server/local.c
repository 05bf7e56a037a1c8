/// The clients' tests hold a local host against the daemon. These are for the sanitizers.
#include <stdatomic.h>
#include <stdio.h>

#include "local/local.h"
#include "support.h"

static char last_reply[1 << 16];
static atomic_int welcomes;

static void deliver(uint32_t client, bool is_json, const void *bytes, size_t size)
{
    (void)client;
    assert_true(is_json);
    welcomes += strncmp(bytes, "{\"welcome\"", 10) == 0;
    if (strncmp(bytes, "{\"reply\"", 8) == 0)
        snprintf(last_reply, sizeof last_reply, "%.*s", (int)size, (const char *)bytes);
}

static const char *ask(local_host *host, uint32_t client, const char *message)
{
    local_send(host, client, true, message, strlen(message));
    return last_reply;
}

#define SCENE "{\"dimension\":2,\"bodies\":[{\"ball\":{\"radius\":1}}]}"
#define LATER "{\"schedule\":{\"delay\":5,\"commands\":[{\"remove\":{\"body\":1}}]}}"

TEST(rewind_brings_back_a_schedule_and_a_reset_ends_the_marks)
{
    local_host *host = local_open(deliver, 1);
    uint32_t client = local_connect(host, "default", true, false);
    assert_contains(ask(host, client, "{\"step\":{}}"), "no world");
    ask(host, client,
        "{\"createWorld\":{\"name\":\"default\",\"paused\":true,\"scene\":" SCENE "}}");
    ask(host, client, LATER);
    uint32_t mark = local_mark(host, client);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(local_read_poses(host, client)[3], 1);
        local_run(host, client, 5);
        assert_int_equal(local_read_poses(host, client)[3], 0);
        assert_true(local_rewind(host, client, mark));
    }
    ask(host, client, "{\"reset\":{}}");
    assert_false(local_rewind(host, client, mark));
    local_mark(host, client);
    ask(host, client, LATER);
    local_close(host);
}

TEST(lockstep_on_threads_resets_some_worlds_or_is_refused_whole)
{
    local_host *host = local_open(deliver, 2);
    uint32_t client = local_connect(host, "d", true, true);
    char message[512];
    for (int name = 'a'; name <= 'd'; name++) {
        snprintf(message, sizeof message,
                 "{\"createWorld\":{\"name\":\"%c\",\"paused\":true,\"scene\":%s}}", name, SCENE);
        ask(host, client, message);
    }
#define LOCKSTEP(forces)                                                                           \
    "{\"lockstep\":{\"worlds\":[\"a\",\"b\",\"c\",\"d\"],\"ticks\":40,\"resets\":{\"worlds\":[0,"  \
    "3]},"                                                                                         \
    "\"actions\":{\"bodies\":[1],\"forces\":[0,0," forces ",0,0]}}}"
    assert_contains(ask(host, client, LOCKSTEP("1,0,1e30,0")), "worlds[2].actions.bodies[0].force");
    welcomes = 0;
    assert_contains(ask(host, client, LOCKSTEP("1,0,1,0")),
                    "\"ticks\":[\"0\",\"40\",\"40\",\"0\"]");
    assert_int_equal(welcomes, 1);
    ask(host, client, "{\"deleteWorld\":{\"name\":\"d\"}}");
    assert_false(local_has_world(host, client));
    local_close(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewind_brings_back_a_schedule_and_a_reset_ends_the_marks),
        cmocka_unit_test(lockstep_on_threads_resets_some_worlds_or_is_refused_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
