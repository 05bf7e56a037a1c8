/// Waits for several operations at once, such as writes to the journals of many worlds, and keeps
/// the first error. Any thread may finish one.
#ifndef SERVER_BASE_WAIT_GROUP_H
#define SERVER_BASE_WAIT_GROUP_H

#include <stdatomic.h>
#include <uv.h>

#include "base/failure.h"

typedef struct wait_group {
    atomic_size_t pending;
    _Atomic(failure *) error; ///< the first, or NULL
    void (*on_done)(void *context);
    void *context;
    uv_sem_t finished; ///< for wait_group_wait
} wait_group;

/// It starts with one operation pending, which the caller finishes once it has added the others.
void wait_group_init(wait_group *group, void (*on_done)(void *context), void *context);

void wait_group_add(wait_group *group);

/// `error` is NULL if all went well. After the last call the group may be gone.
void wait_group_done(wait_group *group, const failure *error);

/// Whether all went well. It leaves the group as all zeros, which it takes too.
bool wait_group_result(wait_group *group, failure *why);

/// The blocking form, which is not for the scheduler's threads. The first returns `group`, and the
/// second waits for all that was added to it.
wait_group *wait_group_begin(wait_group *group);
bool wait_group_wait(wait_group *group, failure *why);

#endif
