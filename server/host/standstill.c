#include "host/standstill.h"

#include "host/host.h"
#include "host/recorder.h"
#include "host/vigil.h"

#define LOAN_PATIENCE (5 * SECOND)
/// For a `step`, or a command such as `createWorld`, whose sender would otherwise get no reply.
#define REPLY_PATIENCE (500 * MILLISECOND)

static host *borrow(directory *worlds, const char *name, failure *why)
{
    host *borrowed = NULL;
    uint64_t deadline = uv_hrtime() + LOAN_PATIENCE;
    while (directory_borrow(worlds, (string_list){&name, 1}, &borrowed, why) == 0) {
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
    EACH_GUEST(each, &entered->audience)
    {
        if (each->awaited)
            return true;
    }
    return false;
}

static stage *enter_when_calm(host *borrowed)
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

host *standstill_begin(directory *worlds, const char *name, failure *why)
{
    host *held = borrow(worlds, name, why);
    if (!held)
        return NULL;
    vigil saved;
    receipt *durable = vigil_begin(&saved);
    stage *entered = enter_when_calm(held);
    bool is_open = journal_is_open(entered->journal, why);
    if (is_open) {
        record_last_checkpoint(entered, ENTRY_CHECKPOINT);
        record_progress(entered, durable);
    }
    host_leave(held);
    if (vigil_end(&saved, why) && is_open)
        return held;
    standstill_end(held);
    return NULL;
}

void standstill_end(host *held)
{
    host_enter(held);
    host_give_back(held);
    task_wake(host_inbox(held)->reader);
    host_leave(held);
}
