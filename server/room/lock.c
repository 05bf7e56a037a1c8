#include "room/lock.h"

#include "base/wait_group.h"
#include "room/recorder.h"
#include "room/room.h"

#define LOAN_PATIENCE (5 * SECOND)
/// For a `step`, or a command such as `createWorld`, whose sender would otherwise get no reply.
#define REPLY_PATIENCE (500 * MILLISECOND)

static struct room *borrow(struct registry *worlds, const char *name, failure *why)
{
    struct room *borrowed = NULL;
    uint64_t deadline = uv_hrtime() + LOAN_PATIENCE;
    while (registry_borrow(worlds, (string_list){&name, 1}, &borrowed, why) == 0) {
        if (why->kind == FAILURE_NOT_FOUND || uv_hrtime() > deadline) {
            fail(why, FAILURE_UNAVAILABLE, "the world is %s",
                 why->kind == FAILURE_NOT_FOUND ? "not running" : "busy with a lockstep");
            return NULL;
        }
        uv_sleep(1);
    }
    return borrowed;
}

static bool has_waiting_guest(stage *entered)
{
    EACH_CLIENT(each, &entered->audience)
    {
        if (each->awaited)
            return true;
    }
    return false;
}

static stage *enter_when_calm(struct room *borrowed)
{
    uint64_t deadline = uv_hrtime() + REPLY_PATIENCE;
    stage *entered = host_enter(borrowed);
    while (has_waiting_guest(entered) && uv_hrtime() < deadline) {
        host_leave(borrowed);
        uv_sleep(1);
        host_enter(borrowed);
    }
    return entered;
}

struct room *room_freeze(struct registry *worlds, const char *name, failure *why)
{
    struct room *held = borrow(worlds, name, why);
    if (!held)
        return NULL;
    wait_group saved;
    wait_group *durable = wait_group_begin(&saved);
    stage *entered = enter_when_calm(held);
    bool is_open = journal_is_open(entered->journal, why);
    if (is_open) {
        record_last_checkpoint(entered, ENTRY_CHECKPOINT);
        record_progress(entered, durable);
    }
    host_leave(held);
    if (wait_group_wait(&saved, why) && is_open)
        return held;
    room_unfreeze(held);
    return NULL;
}

void room_unfreeze(struct room *held)
{
    host_enter(held);
    host_give_back(held);
    task_wake(room_inbox(held)->reader);
    host_leave(held);
}
