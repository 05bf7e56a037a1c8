#include "room/errand.h"

#include <stdlib.h>

#include "room/commands.h"

typedef struct errand {
    scheduler *threads;
    struct registry *worlds;
    request *asked;
} errand;

static void serve(const errand *job)
{
    request *asked = job->asked;
    failure why;
    call apart = {.worlds = job->worlds, .why = &why, .saved = &asked->saved};
    if (!command_for(&asked->message)->serve(&apart, &asked->message))
        refuse_command(asked, why);
}

static void hand_back(void *context)
{
    const request *asked = context;
    inbox_post(asked->sender->world, request_create(REQUEST_ERRAND_DONE, asked->sender));
}

void errand_open(request *asked)
{
    asked->sender->awaited = asked;
    wait_group_init(&asked->saved, hand_back, asked);
}

void errand_finish(request *asked)
{
    wait_group_done(&asked->saved, NULL);
}

static uint64_t run(void *context)
{
    const errand *job = context;
    request *asked = job->asked;
    const command *kind = command_for(&asked->message);
    if (kind->launch) {
        kind->launch(job->threads, job->worlds, asked);
        return TASK_DONE;
    }
    if (asked->kind == REQUEST_ENCODED)
        request_decode(asked);
    else
        serve(job);
    errand_finish(asked);
    return TASK_DONE;
}

void errand_start(scheduler *threads, struct registry *worlds, request *asked)
{
    static const task_type running = {run, free};
    errand *job = allocate(sizeof *job);
    errand_open(asked);
    *job = (errand){threads, worlds, asked};
    task_wake(scheduler_add(threads, &running, job));
}
