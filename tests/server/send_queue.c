#include "support.h"

#include "client/send_queue.h"

/// It claims a size without having the bytes, and the test keeps a reference.
static message_buffer frame_of(size_t size)
{
    return (message_buffer){.references = 1, .bytes.size = size};
}

static void expect_next(send_queue *box, message_buffer *expected)
{
    message_buffer *taken = send_queue_pop(box);
    assert_ptr_equal(taken, expected);
    message_release(taken);
}

TEST(a_new_snapshot_drops_the_old_and_waits_behind_the_changes)
{
    message_buffer old = frame_of(1);
    message_buffer changes = frame_of(1);
    message_buffer fresh = frame_of(1);
    message_buffer reply = frame_of(1);
    send_queue box;
    send_queue_init(&box, (notify_target){0});
    send_queue_push_snapshot(&box, &old);
    send_queue_push(&box, &changes);
    send_queue_push_snapshot(&box, &fresh);
    send_queue_push(&box, &reply);
    assert_int_equal(old.references, 1);
    expect_next(&box, &changes);
    expect_next(&box, &fresh);
    expect_next(&box, &reply);
    expect_next(&box, NULL);
    send_queue_destroy(&box);
}

TEST(it_overflows_just_past_its_limit_not_counting_the_largest_frame)
{
    message_buffer huge = frame_of((size_t)3 * SEND_QUEUE_LIMIT);
    message_buffer quarter = frame_of(SEND_QUEUE_LIMIT / 4 - SEND_QUEUE_OVERHEAD);
    message_buffer straw = frame_of(0);
    send_queue box;
    send_queue_init(&box, (notify_target){0});
    send_queue_push(&box, &huge);
    send_queue_push_snapshot(&box, &huge);
    for (int i = 0; i < 4; i++)
        send_queue_push(&box, &quarter);
    assert_int_equal(box.state, SEND_QUEUE_OPEN);
    send_queue_push(&box, &straw);
    assert_int_equal(box.state, SEND_QUEUE_OVERFLOWED);
    send_queue_push(&box, &straw);
    expect_next(&box, NULL);
    assert_int_equal(huge.references + quarter.references + straw.references, 3);
    send_queue_destroy(&box);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_snapshot_drops_the_old_and_waits_behind_the_changes),
        cmocka_unit_test(it_overflows_just_past_its_limit_not_counting_the_largest_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
