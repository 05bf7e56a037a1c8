#include "cluster/node.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/patrol.h"
#include "cluster/reconciler.h"
#include "nats/journal_store.h"

enum {
    CREW_SIZE = 16,
    CLOSING_MS = 500,
};

static void on_deed_changed(void *context, const char *name)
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
    periodic_wake(&node->patrol);
}

static cluster *create(member own)
{
    cluster *node = allocate(sizeof *node);
    node->self = own.id;
    membership_init(&node->membership, own, on_nodes_changed, node);
    assignments_init(&node->assignments, on_deed_changed, node);
    kv_token_store_init(&node->tokens);
    world_stats_init(&node->world_stats, &node->assignments);
    periodic_init(&node->patrol, patrol_go_round, node, PATROL_INTERVAL);
    periodic_init(&node->leader_watch, patrol_watch_leaders, node, LEADER_WATCH_INTERVAL);
    periodic_init(&node->loss_watch, patrol_watch_for_loss, node, LOSS_WATCH_INTERVAL);
    node->drain_pool = thread_pool_create(1);
    node->op_pool = thread_pool_create(CREW_SIZE);
    node->rpc_pool = thread_pool_create(CREW_SIZE);
    node->reconcile_pool = thread_pool_create(CREW_SIZE);
    uv_mutex_init(&node->lock);
    uv_cond_init(&node->released);
    return node;
}

static bool introduce(member *own, const cluster_settings *settings, failure *why)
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

cluster *node_open(const cluster_settings *settings, member own, bool may_create, failure *why)
{
    if (!introduce(&own, settings, why))
        return NULL;
    cluster *node = create(own);
    node->control = nats_connect(settings, "storage", why);
    stream_options place = {node->control, settings->replicas, may_create};
    node->journal =
        node->control ? journal_store_open(place, &node->assignments, node->self, why) : NULL;
    place.replicas = node->journal ? journal_store_streams(node->journal)->stream.replicas : 0;
    if (node->journal && membership_open(&node->membership, place, why) &&
        assignments_open(&node->assignments, place, why) &&
        kv_token_store_open(&node->tokens, place, why))
        return node;
    cluster_close(node);
    return NULL;
}

string_list node_worlds(cluster *node, node_id owner, arena *memory)
{
    string_list names = {0};
    assignment_list all = assignments_list(&node->assignments, memory);
    for (size_t i = 0; i < all.count; i++) {
        if (node_id_equal(all.items[i].assignment.node, owner))
            *LIST_APPEND(names, memory) = all.items[i].world;
    }
    return names;
}

typedef struct parting {
    cluster *node;
    string_list worlds;
    atomic_bool has_failed;
} parting;

static void release(void *context, size_t index)
{
    parting *all = context;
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
    parting all = {node, .worlds = node_worlds(node, node->self, &memory)};
    thread_pool *threads = thread_pool_create(CREW_SIZE);
    failure unused;
    if (all.worlds.count > 0 && membership_has_lease(&node->membership, &unused))
        thread_pool_for_each(threads, all.worlds.count, release, &all);
    thread_pool_free(threads);
    arena_free(&memory);
}

void cluster_close(cluster *closed)
{
    if (!closed)
        return;
    release_all(closed);
    // First those that call the others.
    nats_unsubscribe(closed->calls);
    world_stats_stop(&closed->world_stats);
    kv_close(&closed->assignments.bucket);
    membership_destroy(&closed->membership);
    assignments_destroy(&closed->assignments);
    kv_token_store_destroy(&closed->tokens);
    world_stats_destroy(&closed->world_stats);
    periodic_destroy(&closed->patrol);
    periodic_destroy(&closed->leader_watch);
    periodic_destroy(&closed->loss_watch);
    thread_pool_free(closed->drain_pool);
    thread_pool_free(closed->op_pool);
    thread_pool_free(closed->rpc_pool);
    thread_pool_free(closed->reconcile_pool);
    store_close(closed->journal);
    nats_disconnect(closed->traffic);
    nats_disconnect(closed->control);
    // The library's threads must not still be using OpenSSL when that cleans up at exit.
    nats_CloseAndWait(CLOSING_MS);
    buffer_free(&closed->first_world);
    table_free(&closed->reconcile_states);
    table_free(&closed->reserved);
    uv_cond_destroy(&closed->released);
    uv_mutex_destroy(&closed->lock);
    free(closed);
}
