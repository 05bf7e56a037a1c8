#include "cluster/drain.h"

#include <stdlib.h>

#include "base/log.h"
#include "cluster/balancer.h"
#include "cluster/reconciler.h"
#include "cluster/rpc.h"

enum {
    PARALLEL_HAND_OVERS = 4,
    MAX_FAILED_PASSES = 3,
    PAUSE_MS = 100,
};

typedef struct drain {
    cluster *node;
    void (*on_drained)(void *context);
    void *context;
    string_list worlds;
    atomic_size_t next, moved;
    atomic_bool is_stuck; ///< since NATS is away, or there is no other node
} drain;

static void hand_over(drain *self, const char *name)
{
    cluster *node = self->node;
    failure why;
    node_id target = balancer_reserve(node, false);
    if (!target.text[0] || !membership_has_lease(&node->membership, &why))
        self->is_stuck = true;
    bool has_left = !self->is_stuck && reconciler_hand_over(node, name, target, &why);
    balancer_release(node, target);
    self->moved += has_left;
    bool is_serving =
        membership_get(&node->membership, target).state == msg_NodeLease_State_SERVING;
    if (has_left ? is_serving && !rpc_adopt(node, target, name, &why) : !self->is_stuck)
        log_warning(name, "was not handed over smoothly: %s", failure_describe(&why).text);
}

static void work(void *context, size_t worker)
{
    (void)worker;
    drain *self = context;
    for (size_t index; !self->is_stuck && (index = self->next++) < self->worlds.count;)
        hand_over(self, self->worlds.items[index]);
}

/// Returns whether it found any. Another node may have sent some before it heard of the draining.
static bool make_pass(drain *self)
{
    arena memory = {0};
    self->worlds = assignments_of(&self->node->assignments, self->node->self, &memory);
    self->next = self->moved = 0;
    thread_pool_for_each(self->node->rpc_pool, PARALLEL_HAND_OVERS, work, self);
    arena_free(&memory);
    return self->worlds.count > 0;
}

static void finish(drain *self)
{
    if (self->on_drained)
        self->on_drained(self->context);
    free(self);
}

static void run(void *context)
{
    drain *self = context;
    membership_set_state(&self->node->membership, msg_NodeLease_State_DRAINING);
    for (int failed = 0; failed < MAX_FAILED_PASSES && make_pass(self) && !self->is_stuck;) {
        failed += self->moved == 0;
        uv_sleep(self->moved == 0 ? PAUSE_MS : 0);
    }
    finish(self);
}

void cluster_drain(cluster *node, void (*on_drained)(void *context), void *context)
{
    drain *self = allocate(sizeof *self);
    *self = (drain){node, on_drained, .context = context};
    if (!atomic_exchange(&node->is_draining, true))
        log_info(NULL, "the node is draining");
    if (!node->worlds || !thread_pool_submit(node->drain_pool, run, self))
        finish(self);
}
