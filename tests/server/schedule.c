#include "support.h"

#include <stdlib.h>

#include "sim/schedule.h"

static failure why;

static bool add(agenda *plans, uint64_t tick, const msg_Batch *batch)
{
    return agenda_add(plans, tick, batch, NULL, MAX_APPOINTMENTS, &why);
}

TEST(it_holds_its_limit_of_appointments_and_has_room_again_once_one_is_due)
{
    agenda plans = {0};
    msg_Batch empty = {0};
    for (uint64_t tick = MAX_APPOINTMENTS; tick > 0; tick--)
        assert_true(add(&plans, tick, &empty));
    assert_false(add(&plans, 1, &empty));
    assert_int_equal(why.kind, FAILURE_LIMIT);

    assert_null(agenda_take_due(&plans, 0));
    appointment *due = agenda_take_due(&plans, 1);
    assert_int_equal(due->id, MAX_APPOINTMENTS);
    free(due);
    assert_true(add(&plans, 1, &empty));
    agenda_free(&plans);
}

TEST(it_holds_its_limit_of_bytes_and_has_room_again_once_one_is_cancelled)
{
    size_t size = MAX_AGENDA_SIZE / 8 - 64;
    char *bytes = allocate(size);
    msg_ClientMessage command = {.which_command = msg_ClientMessage_restore_tag,
                                 .restore.checkpoint = {bytes, size}};
    msg_Batch eighth = {.commands = {&command, 1}};
    agenda plans = {0};
    for (int i = 0; i < 8; i++)
        assert_true(add(&plans, 1, &eighth));
    assert_false(add(&plans, 1, &eighth));
    free(agenda_take(&plans, 3));
    assert_true(add(&plans, 1, &eighth));
    agenda_free(&plans);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_holds_its_limit_of_appointments_and_has_room_again_once_one_is_due),
        cmocka_unit_test(it_holds_its_limit_of_bytes_and_has_room_again_once_one_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
