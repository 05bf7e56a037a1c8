#include "support.h"

#include "base/notifier.h"

static char heard[8];
static notify_handle cords[3];

/// Hearing "a" pulls it again, and cuts "c".
static void hear(void *reader)
{
    const char *name = reader;
    heard[strlen(heard)] = *name;
    if (*name == 'a' && strlen(heard) == 2) {
        notify_send(&cords[0]);
        notify_cancel(&cords[2]);
    }
}

TEST(readers_are_called_once_in_the_order_of_their_pulls_and_never_after_a_cut)
{
    uv_loop_t loop;
    notifier shared;
    uv_loop_init(&loop);
    notifier_open(&shared, &loop, hear);
    for (int i = 0; i < 3; i++)
        cords[i] = (notify_handle){.target = {&shared, &"abc"[i]}};

    notifier_begin_batch();
    for (const char *each = "babc"; *each; each++)
        notify_send(&cords[*each - 'a']);
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_string_equal(heard, "");
    notifier_end_batch();
    uv_run(&loop, UV_RUN_NOWAIT);
    notify_send(&cords[2]);
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_string_equal(heard, "baa");

    notifier_close(&shared);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_are_called_once_in_the_order_of_their_pulls_and_never_after_a_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
