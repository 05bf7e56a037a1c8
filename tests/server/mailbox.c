#include "support.h"

#include "host/mailbox.h"

/// It claims a size without having the bytes, and the test keeps a reference.
static frame frame_of(size_t size)
{
    return (frame){.references = 1, .bytes.size = size};
}

static void expect_next(mailbox *box, frame *expected)
{
    frame *taken = mailbox_take(box);
    assert_ptr_equal(taken, expected);
    frame_release(taken);
}

TEST(a_new_snapshot_drops_the_old_and_waits_behind_the_changes)
{
    frame old = frame_of(1);
    frame changes = frame_of(1);
    frame fresh = frame_of(1);
    frame reply = frame_of(1);
    mailbox box;
    mailbox_init(&box, (summons){0});
    mailbox_post_snapshot(&box, &old);
    mailbox_post(&box, &changes);
    mailbox_post_snapshot(&box, &fresh);
    mailbox_post(&box, &reply);
    assert_int_equal(old.references, 1);
    expect_next(&box, &changes);
    expect_next(&box, &fresh);
    expect_next(&box, &reply);
    expect_next(&box, NULL);
    mailbox_destroy(&box);
}

TEST(it_overflows_just_past_its_limit_not_counting_the_largest_frame)
{
    frame huge = frame_of((size_t)3 * MAILBOX_LIMIT);
    frame quarter = frame_of(MAILBOX_LIMIT / 4 - MAILBOX_FRAME_OVERHEAD);
    frame straw = frame_of(0);
    mailbox box;
    mailbox_init(&box, (summons){0});
    mailbox_post(&box, &huge);
    mailbox_post_snapshot(&box, &huge);
    for (int i = 0; i < 4; i++)
        mailbox_post(&box, &quarter);
    assert_int_equal(box.state, MAILBOX_OPEN);
    mailbox_post(&box, &straw);
    assert_int_equal(box.state, MAILBOX_OVERFLOWED);
    mailbox_post(&box, &straw);
    expect_next(&box, NULL);
    assert_int_equal(huge.references + quarter.references + straw.references, 3);
    mailbox_destroy(&box);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_snapshot_drops_the_old_and_waits_behind_the_changes),
        cmocka_unit_test(it_overflows_just_past_its_limit_not_counting_the_largest_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
