#include "support.h"

#include "host/bell.h"

static char heard[8];
static cord cords[3];

/// Hearing "a" pulls it again, and cuts "c".
static void hear(void *reader)
{
    const char *name = reader;
    heard[strlen(heard)] = *name;
    if (*name == 'a' && strlen(heard) == 2) {
        cord_pull(&cords[0]);
        cord_cut(&cords[2]);
    }
}

TEST(readers_are_called_once_in_the_order_of_their_pulls_and_never_after_a_cut)
{
    uv_loop_t loop;
    bell shared;
    uv_loop_init(&loop);
    bell_open(&shared, &loop, hear);
    for (int i = 0; i < 3; i++)
        cords[i] = (cord){.calls = {&shared, &"abc"[i]}};

    bell_begin_round();
    for (const char *each = "babc"; *each; each++)
        cord_pull(&cords[*each - 'a']);
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_string_equal(heard, "");
    bell_end_round();
    uv_run(&loop, UV_RUN_NOWAIT);
    cord_pull(&cords[2]);
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_string_equal(heard, "baa");

    bell_close(&shared);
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
