#include "cluster/world_ops.h"

#include <stdlib.h>

#include "cluster/balancer.h"
#include "cluster/drain.h"
#include "cluster/reconciler.h"
#include "sim/checkpoint.h"

static bool adopt(cluster *node, const char *name, msg_NodeAnswer *answer, arena *memory,
                  failure *why)
{
    assignment seen = assignments_get(&node->assignments, name);
    if ((!node_owns(node, seen) && !assignments_fetch(&node->assignments, name, &seen, why)) ||
        !reconciler_sync(node, name, why))
        return false;
    answer->has_world = registry_describe(node->worlds, name, &answer->world, memory);
    return answer->has_world || fail(why, FAILURE_UNAVAILABLE, "the world has moved on");
}

bool world_op_serve(cluster *node, const msg_NodeCall *call, msg_NodeAnswer *answer, arena *memory,
                    failure *why)
{
    if (call->kind == msg_NodeCall_Kind_DRAIN) {
        cluster_drain(node, NULL, NULL);
        return true;
    }
    if (!check_world_name(span_of(call->world).data, why))
        return false;
    if (call->kind == msg_NodeCall_Kind_ADOPT)
        return adopt(node, call->world, answer, memory, why);
    if (call->kind == msg_NodeCall_Kind_ERASE)
        return reconciler_delete(node, call->world, why);
    return reconciler_hand_over(node, call->world, node_id_of(call->node), why);
}

typedef struct world_op world_op;

struct world_op {
    bool (*run)(world_op *self, failure *why);
    cluster *node;
    wait_group *done;
    char world[MAX_WORLD_NAME_BYTES + 2]; ///< so that a name that is too long stays so
    struct sim sim;
    string_list names;
};

static bool take_name(cluster *node, const char *name, bool replaces, assignment *held,
                      failure *why)
{
    js_status answer = JS_DENIED;
    for (int attempt = 0; answer == JS_DENIED && attempt < 3; attempt++) {
        *held = assignments_get(&node->assignments, name);
        if (held->state != ASSIGNMENT_NONE && !replaces)
            return fail_field(why, "name", "there is already a world \"%s\"", name);
        assignment_state state =
            held->state == ASSIGNMENT_ACTIVE ? ASSIGNMENT_ACTIVE : ASSIGNMENT_CREATING;
        answer =
            assignments_compare_and_set(&node->assignments, name, held, state, node->self, why);
    }
    return answer == JS_OK;
}

/// If it fails halfway, whoever reconciles the half-made world erases what was stored.
bool cluster_store_world(cluster *node, const char *name, history past, node_id target,
                         bool replaces, failure *why)
{
    if (!journal_store_has_space(node->journal, why))
        return false;
    assignment held;
    failure unused;
    reconciler_lock_world(node, name);
    bool is_taken = take_name(node, name, replaces, &held, why);
    bool ok = is_taken && journal_store_fence(node->journal, name, held.revision, why) == JS_OK &&
              journal_store_write(node->journal, (store_write){name, .added = past}, why) &&
              assignments_compare_and_set(&node->assignments, name, &held, ASSIGNMENT_ACTIVE,
                                          target, why) == JS_OK;
    if (is_taken)
        journal_store_write(node->journal, (store_write){name, .leaves = true}, &unused);
    reconciler_unlock_world(node, name);
    return ok;
}

static bool create(world_op *self, failure *why)
{
    buffer checkpoint = {0};
    checkpoint_save(&self->sim, &checkpoint);
    sim_free(&self->sim);
    history past = {1, .checkpoint = buffer_span(&checkpoint)};
    node_id target = balancer_reserve(self->node, true);
    bool ok = target.text[0]
                  ? cluster_store_world(self->node, self->world, past, target, false, why)
                  : fail(why, FAILURE_LIMIT, "every node has its limit of worlds, or is draining");
    balancer_release(self->node, target);
    buffer_free(&checkpoint);
    failure unused; // the world exists, and gets a node in any case
    if (ok)
        rpc_adopt(self->node, target, self->world, &unused);
    return ok;
}

static bool erase(world_op *self, failure *why)
{
    return rpc_delete(self->node, self->world, why) || failure_within(why, "name");
}

static void fetch(void *context, size_t index)
{
    const world_op *self = context;
    cluster *node = self->node;
    const char *name = span_of(self->names.items[index]).data;
    failure why;
    if (self->done->error || registry_has(node->worlds, name) ||
        assignments_get(&node->assignments, name).state == ASSIGNMENT_NONE ||
        rpc_hand_over(node, name, node->self, &why))
        return;
    failure_within_item(&why, "worlds", index);
    wait_group_add(self->done);
    wait_group_done(self->done, &why);
}

static bool gather(world_op *self, failure *why)
{
    if (self->node->is_draining)
        return fail(why, FAILURE_UNAVAILABLE, "the node is draining, and takes no worlds");
    thread_pool_for_each(self->node->op_pool, self->names.count, fetch, self);
    return true;
}

static void finish(world_op *self, const failure *error)
{
    wait_group_done(self->done, error);
    sim_free(&self->sim);
    free(self);
}

static void run(void *context)
{
    world_op *self = context;
    failure why;
    finish(self, self->run(self, &why) ? NULL : &why);
}

static void start(world_op wanted, const char *name)
{
    world_op *self = memcpy(allocate(sizeof *self), &wanted, sizeof wanted);
    snprintf(self->world, sizeof self->world, "%s", name);
    wait_group_add(self->done);
    if (thread_pool_submit(self->node->op_pool, run, self))
        return;
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "the node is stopping");
    finish(self, &why);
}

void world_op_create(registry_backend *base, const char *name, struct sim taken, wait_group *done)
{
    start((world_op){create, (cluster *)base, done, .sim = taken}, name);
}

void world_op_delete(registry_backend *base, const char *name, wait_group *done)
{
    start((world_op){erase, (cluster *)base, .done = done}, name);
}

void world_op_gather(registry_backend *base, string_list names, wait_group *done)
{
    start((world_op){gather, (cluster *)base, done, .names = names}, "");
}
