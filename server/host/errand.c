#include "host/errand.h"

#include <stdlib.h>

#include "host/command_table.h"

typedef struct errand {
    pool *threads;
    struct directory *worlds;
    request *asked;
} errand;

static void serve(const errand *job)
{
    request *asked = job->asked;
    failure why;
    call apart = {.worlds = job->worlds, .why = &why};
    if (!command_for(&asked->message)->serve(&apart, &asked->message)) {
        failure_within(&why, command_name(&asked->message));
        request_refuse(asked, &why);
    }
}

void errand_finish(request *asked)
{
    inbox_post(asked->sender->world, request_create(REQUEST_ERRAND_DONE, asked->sender));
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

void errand_start(pool *threads, struct directory *worlds, request *asked)
{
    static const task_type running = {run, free};
    errand *job = allocate(sizeof *job);
    *job = (errand){threads, worlds, asked};
    task_wake(pool_add(threads, &running, job));
}
