/// Hands all of a node's worlds to the others, a few at a time, so that none waits in a queue while
/// it stands still.
#include <stdlib.h>

#include "base/log.h"
#include "cluster/balancer.h"
#include "cluster/reconciler.h"
#include "cluster/rpc.h"

enum {
    AT_ONCE = 4,
    FRUITLESS_PASSES = 3,
    PAUSE_MS = 100,
};

typedef struct drain {
    cluster *node;
    void (*on_drained)(void *context);
    void *context;
    string_list worlds;
    atomic_size_t next, moved;
    atomic_bool is_stuck; ///< for want of NATS, or of another node
} drain;

static void hand_over(drain *self, const char *name)
{
    cluster *node = self->node;
    failure why;
    node_id taker = balancer_reserve(node, false);
    if (!taker.text[0] || !membership_has_lease(&node->membership, &why))
        self->is_stuck = true;
    bool has_left = !self->is_stuck && reconciler_hand_over(node, name, taker, &why);
    balancer_release(node, taker);
    self->moved += has_left;
    bool is_welcome = membership_get(&node->membership, taker).state == msg_NodeLease_State_SERVING;
    if (has_left ? is_welcome && !rpc_adopt(node, taker, name, &why) : !self->is_stuck)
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
    self->worlds = node_worlds(self->node, self->node->self, &memory);
    self->next = self->moved = 0;
    thread_pool_for_each(self->node->rpc_pool, AT_ONCE, work, self);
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
    for (int fruitless = 0; fruitless < FRUITLESS_PASSES && make_pass(self) && !self->is_stuck;) {
        fruitless += self->moved == 0;
        uv_sleep(self->moved == 0 ? PAUSE_MS : 0);
    }
    finish(self);
}

void cluster_drain(cluster *joined, void (*on_drained)(void *context), void *context)
{
    drain *self = allocate(sizeof *self);
    *self = (drain){joined, on_drained, .context = context};
    if (!atomic_exchange(&joined->is_draining, true))
        log_info(NULL, "the node is draining");
    if (!joined->worlds || !thread_pool_submit(joined->drain_pool, run, self))
        finish(self);
}
