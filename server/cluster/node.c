#include "cluster/node.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/custody.h"
#include "cluster/ledger.h"
#include "cluster/patrol.h"

enum {
    CREW_SIZE = 16,
    CLOSING_MS = 500,
};

static void on_deed_changed(void *context, const char *name)
{
    cluster *node = context;
    deed now = deeds_get(&node->deeds, name);
    if (now.state == DEED_NONE)
        gazette_forget(&node->gazette, name);
    custody_review(node, name, now);
}

static void on_nodes_changed(void *context)
{
    cluster *node = context;
    rounds_wake(&node->patrol);
}

static cluster *create(peer own)
{
    cluster *node = allocate(sizeof *node);
    node->self = own.id;
    leases_init(&node->leases, own, on_nodes_changed, node);
    deeds_init(&node->deeds, on_deed_changed, node);
    shared_tokens_init(&node->tokens);
    gazette_init(&node->gazette, &node->deeds);
    rounds_init(&node->patrol, patrol_go_round, node, PATROL_INTERVAL);
    rounds_init(&node->leader_watch, patrol_watch_leaders, node, LEADER_WATCH_INTERVAL);
    rounds_init(&node->loss_watch, patrol_watch_for_loss, node, LOSS_WATCH_INTERVAL);
    node->drainer = crew_create(1);
    node->errands = crew_create(CREW_SIZE);
    node->favours = crew_create(CREW_SIZE);
    node->chores = crew_create(CREW_SIZE);
    uv_mutex_init(&node->lock);
    uv_cond_init(&node->released);
    return node;
}

static bool introduce(peer *own, const cluster_settings *settings, failure *why)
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

cluster *node_open(const cluster_settings *settings, peer own, bool may_create, failure *why)
{
    if (!introduce(&own, settings, why))
        return NULL;
    cluster *node = create(own);
    node->control = bus_connect(settings, "storage", why);
    premises place = {node->control, settings->replicas, may_create};
    node->ledger = node->control ? ledger_open(place, &node->deeds, node->self, why) : NULL;
    place.replicas = node->ledger ? ledger_volumes(node->ledger)->stream.replicas : 0;
    if (node->ledger && leases_open(&node->leases, place, why) &&
        deeds_open(&node->deeds, place, why) && shared_tokens_open(&node->tokens, place, why))
        return node;
    cluster_close(node);
    return NULL;
}

string_list node_worlds(cluster *node, node_id owner, arena *memory)
{
    string_list names = {0};
    deed_list all = deeds_list(&node->deeds, memory);
    for (size_t i = 0; i < all.count; i++) {
        if (node_id_equal(all.items[i].deed.node, owner))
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
    deed held = deeds_get(&all->node->deeds, name);
    failure unused;
    if (!all->has_failed && node_owns(all->node, held) &&
        deeds_swap(&all->node->deeds, name, &held, held.state, (node_id){0}, &unused) ==
            STREAM_FAILED)
        all->has_failed = true;
}

/// So that the next node to start need not wait for this one's lease to run out.
static void release_all(cluster *node)
{
    arena memory = {0};
    parting all = {node, .worlds = node_worlds(node, node->self, &memory)};
    crew *hands = crew_create(CREW_SIZE);
    failure unused;
    if (all.worlds.count > 0 && leases_are_renewed(&node->leases, &unused))
        crew_for_each(hands, all.worlds.count, release, &all);
    crew_free(hands);
    arena_free(&memory);
}

void cluster_close(cluster *closed)
{
    if (!closed)
        return;
    release_all(closed);
    // First those that call the others.
    bus_unsubscribe(closed->calls);
    gazette_stop(&closed->gazette);
    bucket_close(&closed->deeds.bucket);
    leases_destroy(&closed->leases);
    deeds_destroy(&closed->deeds);
    shared_tokens_destroy(&closed->tokens);
    gazette_destroy(&closed->gazette);
    rounds_destroy(&closed->patrol);
    rounds_destroy(&closed->leader_watch);
    rounds_destroy(&closed->loss_watch);
    crew_free(closed->drainer);
    crew_free(closed->errands);
    crew_free(closed->favours);
    crew_free(closed->chores);
    store_close(closed->ledger);
    bus_close(closed->traffic);
    bus_close(closed->control);
    // The library's threads must not still be using OpenSSL when that cleans up at exit.
    nats_CloseAndWait(CLOSING_MS);
    buffer_free(&closed->first_world);
    table_free(&closed->custody);
    table_free(&closed->promised);
    uv_cond_destroy(&closed->released);
    uv_mutex_destroy(&closed->lock);
    free(closed);
}
