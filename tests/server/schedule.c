#include "support.h"

#include <stdlib.h>

#include "sim/schedule.h"

static failure why;

static bool add(schedule_queue *queue, uint64_t tick, const msg_Batch *batch)
{
    return schedule_add(queue, tick, batch, NULL, MAX_SCHEDULES, &why);
}

TEST(it_holds_its_limit_of_schedules_and_has_room_again_once_one_is_due)
{
    schedule_queue queue = {0};
    msg_Batch empty = {0};
    for (uint64_t tick = MAX_SCHEDULES; tick > 0; tick--)
        assert_true(add(&queue, tick, &empty));
    assert_false(add(&queue, 1, &empty));
    assert_int_equal(why.kind, FAILURE_LIMIT);

    assert_null(schedule_take_due(&queue, 0));
    scheduled_batch *due = schedule_take_due(&queue, 1);
    assert_int_equal(due->ref.id, MAX_SCHEDULES);
    free(due);
    assert_true(add(&queue, 1, &empty));
    schedule_queue_free(&queue);
}

TEST(it_holds_its_limit_of_bytes_and_has_room_again_once_one_is_cancelled)
{
    size_t size = MAX_SCHEDULED_BYTES / 8 - 64;
    char *bytes = allocate(size);
    msg_ClientMessage command = {.which_command = msg_ClientMessage_restore_tag,
                                 .restore.checkpoint = {bytes, size}};
    msg_Batch eighth = {.commands = {&command, 1}};
    schedule_queue queue = {0};
    for (int i = 0; i < 8; i++)
        assert_true(add(&queue, 1, &eighth));
    assert_false(add(&queue, 1, &eighth));
    free(schedule_take(&queue, 3));
    assert_true(add(&queue, 1, &eighth));
    schedule_queue_free(&queue);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_holds_its_limit_of_schedules_and_has_room_again_once_one_is_due),
        cmocka_unit_test(it_holds_its_limit_of_bytes_and_has_room_again_once_one_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
