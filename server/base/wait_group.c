#include "base/wait_group.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void wait_group_init(wait_group *group, void (*on_done)(void *context), void *context)
{
    *group = (wait_group){.pending = 1, .on_done = on_done, .context = context};
}

void wait_group_add(wait_group *group)
{
    group->pending++;
}

void wait_group_done(wait_group *group, const failure *error)
{
    if (error) {
        failure *none = NULL, *copy = memcpy(allocate(sizeof *copy), error, sizeof *copy);
        if (!atomic_compare_exchange_strong(&group->error, &none, copy))
            free(copy);
    }
    if (--group->pending == 0)
        group->on_done(group->context);
}

bool wait_group_result(wait_group *group, failure *why)
{
    failure *error = group->error;
    bool ok = error == NULL;
    if (!ok)
        *why = *error;
    free(error);
    *group = (wait_group){0};
    return ok;
}

static void post(void *semaphore)
{
    uv_sem_post(semaphore);
}

wait_group *wait_group_begin(wait_group *group)
{
    wait_group_init(group, post, &group->finished);
    uv_sem_init(&group->finished, 0);
    return group;
}

bool wait_group_wait(wait_group *group, failure *why)
{
    wait_group_done(group, NULL);
    uv_sem_wait(&group->finished);
    uv_sem_destroy(&group->finished);
    return wait_group_result(group, why);
}
