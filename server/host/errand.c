#include "host/errand.h"

#include <stdlib.h>

#include "host/command_table.h"

typedef struct errand {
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

static uint64_t run(void *context)
{
    const errand *job = context;
    request *asked = job->asked;
    if (asked->kind == REQUEST_ENCODED)
        request_decode(asked);
    else
        serve(job);
    inbox_post(asked->sender->world, request_create(REQUEST_ERRAND_DONE, asked->sender));
    return TASK_DONE;
}

void errand_start(pool *threads, struct directory *worlds, request *asked)
{
    static const task_type running = {run, free};
    errand *job = allocate(sizeof *job);
    *job = (errand){worlds, asked};
    task_wake(pool_add(threads, &running, job));
}
