#include "cluster/node.h"

#include "cluster/calls.h"
#include "cluster/errands.h"

/// How long a node that starts waits for "default" to run somewhere.
#define START_PATIENCE (5 * SECOND)

static bool claim_default(cluster *node, failure *why)
{
    deed seen = deeds_get(&node->deeds, DEFAULT_WORLD);
    return seen.state != DEED_NONE || deeds_swap(&node->deeds, DEFAULT_WORLD, &seen, DEED_LIVING,
                                                 node->self, why) != STREAM_FAILED;
}

static void set_directory(cluster *node, directory *worlds)
{
    uv_mutex_lock(&node->lock);
    node->worlds = worlds;
    uv_mutex_unlock(&node->lock);
}

static bool start(placement *base, directory *worlds, production first, failure *why)
{
    cluster *node = (cluster *)base;
    node->first_threads = first.options.threads;
    node->first_world = checkpoint_of(DEFAULT_WORLD, first);
    set_directory(node, worlds);
    if (!calls_listen(node, why) || !gazette_start(&node->gazette, node->control, why) ||
        !leases_hold(&node->leases, why) || !claim_default(node, why) ||
        !rounds_start(&node->patrol, why) || !rounds_start(&node->leader_watch, why) ||
        !rounds_start(&node->loss_watch, why))
        return false;
    for (uint64_t deadline = uv_hrtime() + START_PATIENCE;
         cluster_locate(node, DEFAULT_WORLD).is == WORLD_IN_TRANSIT && uv_hrtime() < deadline;)
        uv_sleep(2);
    return true;
}

static void stop(placement *base)
{
    cluster *node = (cluster *)base;
    rounds_stop(&node->leader_watch);
    rounds_stop(&node->loss_watch);
    if (node->patrol.is_running)
        cluster_drain(node, NULL, NULL);
    crew_stop(node->drainer);
    crew_stop(node->errands);
    rounds_stop(&node->patrol);
    crew_stop(node->favours);
    crew_stop(node->chores);
    set_directory(node, NULL);
}

static bool is_ready(placement *base, failure *why)
{
    cluster *node = (cluster *)base;
    if (node->is_draining)
        return fail(why, FAILURE_UNAVAILABLE, "the node is draining");
    return bus_is_up(node->traffic, why) && leases_are_renewed(&node->leases, why);
}

static bool has(placement *base, const char *name)
{
    return deeds_get(&((cluster *)base)->deeds, name).state != DEED_NONE;
}

static msg_WorldList list(placement *base, msg_WorldList here, arena *memory)
{
    return gazette_list(&((cluster *)base)->gazette, here, memory);
}

cluster *cluster_join(const cluster_settings *settings, host_settings *worlds, failure *why)
{
    static const placement_type type = {
        start, stop, is_ready, has, list, errand_create, errand_erase, errand_gather,
    };
    cluster *node = node_open(settings, (peer){.max_worlds = worlds->max_worlds}, true, why);
    if (!node || !(node->traffic = bus_connect(settings, "clients", why))) {
        cluster_close(node);
        return NULL;
    }
    node->base.type = &type;
    worlds->store = node->ledger;
    worlds->placement = &node->base;
    return node;
}

cluster *cluster_of(const host_settings *worlds)
{
    return (cluster *)worlds->placement;
}

bus *cluster_bus(cluster *joined)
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

void cluster_tell_address(cluster *joined, const char *url)
{
    leases_set_address(&joined->leases, url);
}

void cluster_tell_clients(cluster *joined, uint32_t connections)
{
    leases_set_clients(&joined->leases, connections);
}

static bool runs_here(cluster *node, const char *name)
{
    uv_mutex_lock(&node->lock);
    bool runs = node->worlds && directory_has(node->worlds, name);
    uv_mutex_unlock(&node->lock);
    return runs;
}

location cluster_locate(cluster *joined, const char *name)
{
    deed seen = deeds_get(&joined->deeds, name);
    if (seen.state == DEED_NONE || seen.state == DEED_UNBORN)
        return (location){.is = WORLD_UNKNOWN};
    if (node_owns(joined, seen))
        return (location){runs_here(joined, name) ? WORLD_HERE : WORLD_IN_TRANSIT, seen.node,
                          seen.revision};
    peer owner = leases_peer(&joined->leases, seen.node);
    bool can_run = !owner.is_gone && owner.state != msg_NodeLease_State_VISITING;
    return (location){can_run ? WORLD_ELSEWHERE : WORLD_IN_TRANSIT, seen.node, seen.revision};
}

bool cluster_is_alive(cluster *joined, node_id node)
{
    return !leases_peer(&joined->leases, node).is_gone;
}
