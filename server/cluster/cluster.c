#include "cluster/cluster.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/drain.h"
#include "cluster/reconciler.h"
#include "cluster/rpc.h"
#include "cluster/world_ops.h"
#include "sim/checkpoint.h"

/// How long a node that starts waits for "default" to run somewhere.
#define START_TIMEOUT (5 * SECOND)
#define RECONCILE_INTERVAL (250 * MILLISECOND)
#define WATCH_INTERVAL SECOND

enum {
    POOL_THREADS = 16,
    CLOSE_TIMEOUT_MS = 500,
};

static void on_assignment_changed(void *context, const char *name)
{
    cluster *node = context;
    assignment now = assignments_get(&node->assignments, name);
    if (now.state == ASSIGNMENT_NONE)
        world_stats_remove(&node->world_stats, name);
    reconciler_enqueue(node, name, now);
}

static void on_nodes_changed(void *context)
{
    cluster *node = context;
    periodic_wake(&node->reconciler);
}

static cluster *create(member own)
{
    cluster *node = allocate(sizeof *node);
    node->self = own.id;
    membership_init(&node->membership, own, on_nodes_changed, node);
    assignments_init(&node->assignments, on_assignment_changed, node);
    kv_token_store_init(&node->tokens);
    world_stats_init(&node->world_stats, &node->assignments);
    periodic_init(&node->reconciler, reconciler_run, node, RECONCILE_INTERVAL);
    periodic_init(&node->leader_watch, reconciler_watch_leaders, node, WATCH_INTERVAL);
    periodic_init(&node->loss_watch, reconciler_watch_for_loss, node, WATCH_INTERVAL);
    node->drain_pool = thread_pool_create(1);
    node->op_pool = thread_pool_create(POOL_THREADS);
    node->rpc_pool = thread_pool_create(POOL_THREADS);
    node->reconcile_pool = thread_pool_create(POOL_THREADS);
    uv_mutex_init(&node->lock);
    uv_cond_init(&node->world_unlocked);
    return node;
}

static bool identify(member *own, const cluster_settings *settings, failure *why)
{
    unsigned char random[NODE_ID_DIGITS / 2];
    if (uv_random(NULL, NULL, random, sizeof random, 0, NULL) != 0)
        return fail(why, FAILURE_UNAVAILABLE, "the system gives no random numbers");
    write_hex(own->id.text, random, sizeof random);
    char machine[UV_MAXHOSTNAMESIZE] = "node";
    uv_os_gethostname(machine, &(size_t){sizeof machine});
    snprintf(own->name, sizeof own->name, "%.*s", MAX_NODE_NAME_BYTES,
             settings->node_name ? settings->node_name : machine);
    own->lease_ms = settings->lease_ms;
    return true;
}

static js_status check_owner(void *context, const char *name, failure *why)
{
    cluster *node = context;
    assignment seen;
    if (!assignments_fetch(&node->assignments, name, &seen, why))
        return JS_FAILED;
    return node_owns(node, seen) ? JS_OK : JS_DENIED;
}

static cluster *open_node(const cluster_settings *settings, member own, bool may_create,
                          failure *why)
{
    if (!identify(&own, settings, why))
        return NULL;
    cluster *node = create(own);
    node->control = nats_connect(settings, "storage", why);
    stream_options options = {node->control, settings->replicas, may_create};
    node->journal = node->control ? journal_store_open(options, check_owner, node, why) : NULL;
    options.replicas = node->journal ? journal_store_replicas(node->journal) : 0;
    if (node->journal && membership_open(&node->membership, options, why) &&
        assignments_open(&node->assignments, options, why) &&
        kv_token_store_open(&node->tokens, options, why))
        return node;
    cluster_close(node);
    return NULL;
}

typedef struct release_job {
    cluster *node;
    string_list worlds;
    atomic_bool has_failed;
} release_job;

static void release(void *context, size_t index)
{
    release_job *all = context;
    const char *name = all->worlds.items[index];
    assignment held = assignments_get(&all->node->assignments, name);
    failure unused;
    if (!all->has_failed && node_owns(all->node, held) &&
        assignments_compare_and_set(&all->node->assignments, name, &held, held.state, (node_id){0},
                                    &unused) == JS_FAILED)
        all->has_failed = true;
}

/// So that the next node to start need not wait for this one's lease to run out.
static void release_all(cluster *node)
{
    arena memory = {0};
    release_job all = {node, .worlds = assignments_of(&node->assignments, node->self, &memory)};
    thread_pool *threads = thread_pool_create(POOL_THREADS);
    failure unused;
    if (all.worlds.count > 0 && membership_has_lease(&node->membership, &unused))
        thread_pool_for_each(threads, all.worlds.count, release, &all);
    thread_pool_free(threads);
    arena_free(&memory);
}

void cluster_close(cluster *node)
{
    if (!node)
        return;
    release_all(node);
    // First those that call the others.
    nats_unsubscribe(node->rpc_subscription);
    world_stats_stop(&node->world_stats);
    kv_close(&node->assignments.bucket);
    membership_destroy(&node->membership);
    assignments_destroy(&node->assignments);
    kv_token_store_destroy(&node->tokens);
    world_stats_destroy(&node->world_stats);
    periodic_destroy(&node->reconciler);
    periodic_destroy(&node->leader_watch);
    periodic_destroy(&node->loss_watch);
    thread_pool_free(node->drain_pool);
    thread_pool_free(node->op_pool);
    thread_pool_free(node->rpc_pool);
    thread_pool_free(node->reconcile_pool);
    store_close(node->journal);
    nats_disconnect(node->traffic);
    nats_disconnect(node->control);
    // The library's threads must not still be using OpenSSL when that cleans up at exit.
    nats_CloseAndWait(CLOSE_TIMEOUT_MS);
    buffer_free(&node->first_world);
    map_free(&node->reconcile_states);
    map_free(&node->reserved);
    uv_cond_destroy(&node->world_unlocked);
    uv_mutex_destroy(&node->lock);
    free(node);
}

static bool claim_default(cluster *node, failure *why)
{
    assignment seen = assignments_get(&node->assignments, DEFAULT_WORLD);
    return seen.state != ASSIGNMENT_NONE ||
           assignments_compare_and_set(&node->assignments, DEFAULT_WORLD, &seen, ASSIGNMENT_ACTIVE,
                                       node->self, why) != JS_FAILED;
}

static void set_registry(cluster *node, struct registry *worlds)
{
    uv_mutex_lock(&node->lock);
    node->worlds = worlds;
    uv_mutex_unlock(&node->lock);
}

static bool start(registry_backend *base, struct registry *worlds, room_def first, failure *why)
{
    cluster *node = (cluster *)base;
    node->first_threads = first.sim.options.threads;
    checkpoint_save(&first.sim, &node->first_world);
    room_def_free(&first);
    set_registry(node, worlds);
    if (!rpc_listen(node, world_op_serve, why) ||
        !world_stats_start(&node->world_stats, node->control, why) ||
        !membership_join(&node->membership, why) || !claim_default(node, why) ||
        !periodic_start(&node->reconciler, why) || !periodic_start(&node->leader_watch, why) ||
        !periodic_start(&node->loss_watch, why))
        return false;
    for (uint64_t deadline = uv_hrtime() + START_TIMEOUT;
         cluster_locate(node, DEFAULT_WORLD).kind == WORLD_IN_TRANSIT && uv_hrtime() < deadline;)
        uv_sleep(2);
    return true;
}

static void stop(registry_backend *base)
{
    cluster *node = (cluster *)base;
    periodic_stop(&node->leader_watch);
    periodic_stop(&node->loss_watch);
    if (node->reconciler.is_running)
        cluster_drain(node, NULL, NULL);
    thread_pool_stop(node->drain_pool);
    thread_pool_stop(node->op_pool);
    periodic_stop(&node->reconciler);
    thread_pool_stop(node->rpc_pool);
    thread_pool_stop(node->reconcile_pool);
    set_registry(node, NULL);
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
    cluster *node = open_node(settings, (member){.max_worlds = worlds->max_worlds}, true, why);
    if (!node || !(node->traffic = nats_connect(settings, "clients", why))) {
        cluster_close(node);
        return NULL;
    }
    node->base.type = &type;
    worlds->store = node->journal;
    worlds->registry_backend = &node->base;
    return node;
}

cluster *cluster_open_admin(const cluster_settings *settings, bool may_create, failure *why)
{
    return open_node(settings, (member){.state = msg_NodeLease_State_VISITING}, may_create, why);
}

static bool runs_here(cluster *node, const char *name)
{
    uv_mutex_lock(&node->lock);
    bool runs = node->worlds && registry_has(node->worlds, name);
    uv_mutex_unlock(&node->lock);
    return runs;
}

location cluster_locate(cluster *node, const char *name)
{
    assignment seen = assignments_get(&node->assignments, name);
    if (seen.state == ASSIGNMENT_NONE || seen.state == ASSIGNMENT_CREATING)
        return (location){.kind = WORLD_UNKNOWN};
    if (node_owns(node, seen))
        return (location){runs_here(node, name) ? WORLD_HERE : WORLD_IN_TRANSIT, seen.node,
                          seen.revision};
    member owner = membership_get(&node->membership, seen.node);
    bool can_run = !owner.is_gone && owner.state != msg_NodeLease_State_VISITING;
    return (location){can_run ? WORLD_ELSEWHERE : WORLD_IN_TRANSIT, seen.node, seen.revision};
}
