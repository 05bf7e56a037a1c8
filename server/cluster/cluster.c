#include "cluster/node.h"

#include "cluster/rpc.h"
#include "cluster/world_ops.h"

/// How long a node that starts waits for "default" to run somewhere.
#define START_PATIENCE (5 * SECOND)

static bool claim_default(cluster *node, failure *why)
{
    assignment seen = assignments_get(&node->assignments, DEFAULT_WORLD);
    return seen.state != ASSIGNMENT_NONE ||
           assignments_compare_and_set(&node->assignments, DEFAULT_WORLD, &seen, ASSIGNMENT_ACTIVE,
                                       node->self, why) != JS_FAILED;
}

static void set_directory(cluster *node, struct registry *worlds)
{
    uv_mutex_lock(&node->lock);
    node->worlds = worlds;
    uv_mutex_unlock(&node->lock);
}

static bool start(registry_backend *base, struct registry *worlds, struct sim first, failure *why)
{
    cluster *node = (cluster *)base;
    node->first_threads = first.options.threads;
    node->first_world = checkpoint_of(DEFAULT_WORLD, first);
    set_directory(node, worlds);
    if (!rpc_listen(node, why) || !world_stats_start(&node->world_stats, node->control, why) ||
        !membership_join(&node->membership, why) || !claim_default(node, why) ||
        !periodic_start(&node->patrol, why) || !periodic_start(&node->leader_watch, why) ||
        !periodic_start(&node->loss_watch, why))
        return false;
    for (uint64_t deadline = uv_hrtime() + START_PATIENCE;
         cluster_locate(node, DEFAULT_WORLD).is == WORLD_IN_TRANSIT && uv_hrtime() < deadline;)
        uv_sleep(2);
    return true;
}

static void stop(registry_backend *base)
{
    cluster *node = (cluster *)base;
    periodic_stop(&node->leader_watch);
    periodic_stop(&node->loss_watch);
    if (node->patrol.is_running)
        cluster_drain(node, NULL, NULL);
    thread_pool_stop(node->drain_pool);
    thread_pool_stop(node->op_pool);
    periodic_stop(&node->patrol);
    thread_pool_stop(node->rpc_pool);
    thread_pool_stop(node->reconcile_pool);
    set_directory(node, NULL);
}

static bool is_ready(registry_backend *base, failure *why)
{
    cluster *node = (cluster *)base;
    if (node->is_draining)
        return fail(why, FAILURE_UNAVAILABLE, "the node is draining");
    return nats_is_up(node->traffic, why) && membership_has_lease(&node->membership, why);
}

static bool has(registry_backend *base, const char *name)
{
    return assignments_get(&((cluster *)base)->assignments, name).state != ASSIGNMENT_NONE;
}

static msg_WorldList list(registry_backend *base, msg_WorldList here, arena *memory)
{
    return world_stats_list(&((cluster *)base)->world_stats, here, memory);
}

cluster *cluster_join(const cluster_settings *settings, room_settings *worlds, failure *why)
{
    static const registry_backend_ops type = {
        start, stop, is_ready, has, list, world_op_create, world_op_delete, world_op_gather,
    };
    cluster *node = node_open(settings, (member){.max_worlds = worlds->max_worlds}, true, why);
    if (!node || !(node->traffic = nats_connect(settings, "clients", why))) {
        cluster_close(node);
        return NULL;
    }
    node->base.type = &type;
    worlds->store = node->journal;
    worlds->registry_backend = &node->base;
    return node;
}

cluster *cluster_of(const room_settings *worlds)
{
    return (cluster *)worlds->registry_backend;
}

nats_conn *cluster_client_conn(cluster *joined)
{
    return joined->traffic;
}

node_id cluster_self(const cluster *joined)
{
    return joined->self;
}

token_store *cluster_open_tokens(cluster *joined)
{
    return &joined->tokens.base;
}

void cluster_set_address(cluster *joined, const char *url)
{
    membership_set_address(&joined->membership, url);
}

void cluster_set_clients(cluster *joined, uint32_t connections)
{
    membership_set_clients(&joined->membership, connections);
}

static bool runs_here(cluster *node, const char *name)
{
    uv_mutex_lock(&node->lock);
    bool runs = node->worlds && registry_has(node->worlds, name);
    uv_mutex_unlock(&node->lock);
    return runs;
}

location cluster_locate(cluster *joined, const char *name)
{
    assignment seen = assignments_get(&joined->assignments, name);
    if (seen.state == ASSIGNMENT_NONE || seen.state == ASSIGNMENT_CREATING)
        return (location){.is = WORLD_UNKNOWN};
    if (node_owns(joined, seen))
        return (location){runs_here(joined, name) ? WORLD_HERE : WORLD_IN_TRANSIT, seen.node,
                          seen.revision};
    member owner = membership_get(&joined->membership, seen.node);
    bool can_run = !owner.is_gone && owner.state != msg_NodeLease_State_VISITING;
    return (location){can_run ? WORLD_ELSEWHERE : WORLD_IN_TRANSIT, seen.node, seen.revision};
}

bool cluster_is_alive(cluster *joined, node_id node)
{
    return !membership_get(&joined->membership, node).is_gone;
}
