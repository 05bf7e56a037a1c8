#include "cluster/admin.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/rpc.h"
#include "nats/journal_store.h"

/// Without a world leaving the node. It allows for an election in NATS.
#define DRAIN_PATIENCE (30 * SECOND)

enum {
    PAUSE_MS = 20,
};

cluster *cluster_open_admin(const cluster_settings *settings, bool may_create, failure *why)
{
    return node_open(settings, (member){.state = msg_NodeLease_State_VISITING}, may_create, why);
}

static bool is_silent(const member *each, uint64_t since)
{
    return each->heard_at <= since;
}

static member_list call_roll(cluster *visited, uint64_t since, arena *memory)
{
    for (;; uv_sleep(PAUSE_MS)) {
        kv_catch_up(&visited->membership.bucket, UINT64_MAX);
        member_list members = membership_list(&visited->membership, memory);
        bool is_open = false;
        for (size_t i = 0; i < members.count; i++)
            is_open |= is_silent(&members.items[i], since) &&
                       uv_hrtime() < since + members.items[i].lease_ms * MILLISECOND;
        if (!is_open)
            return members;
    }
}

static int by_name(const void *left, const void *right)
{
    const msg_ClusterStatus_Node *a = left;
    const msg_ClusterStatus_Node *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->id, b->id);
}

static msg_ClusterStatus_Node describe(const member *each, bool has_answered, assignment_list all)
{
    msg_ClusterStatus_Node node = {.id = each->id.text,
                                   .name = each->name,
                                   .address = each->address,
                                   .version = each->version,
                                   .state = has_answered ? each->state : msg_NodeLease_State_SILENT,
                                   .clients = each->clients,
                                   .load_percent = each->load_percent};
    node.has_state = node.has_worlds = node.has_clients = node.has_load_percent = true;
    for (size_t i = 0; i < all.count; i++)
        node.worlds += node_id_equal(all.items[i].assignment.node, each->id);
    return node;
}

msg_ClusterStatus cluster_status(cluster *visited, arena *memory)
{
    msg_ClusterStatus status = {.replicas =
                                    journal_store_streams(visited->journal)->stream.replicas};
    uint64_t since = uv_hrtime();
    member_list members = call_roll(visited, since, memory);
    kv_catch_up(&visited->assignments.bucket, UINT64_MAX);
    assignment_list all = assignments_list(&visited->assignments, memory);
    for (size_t i = 0; i < members.count; i++)
        *LIST_APPEND(status.nodes, memory) =
            describe(&members.items[i], !is_silent(&members.items[i], since), all);
    if (status.nodes.count > 0)
        qsort(status.nodes.items, status.nodes.count, sizeof *status.nodes.items, by_name);
    for (size_t i = 0; i < all.count; i++)
        *LIST_APPEND(status.worlds, memory) =
            (msg_ClusterStatus_World){all.items[i].world, all.items[i].assignment.node.text};
    return status;
}

static bool find_node(msg_ClusterStatus status, const char *name,
                      const msg_ClusterStatus_Node **found, failure *why)
{
    size_t matches = 0;
    for (size_t i = 0; i < status.nodes.count; i++) {
        const msg_ClusterStatus_Node *each = &status.nodes.items[i];
        if (each->state <= msg_NodeLease_State_DRAINING &&
            (strcmp(each->name, name) == 0 || strcmp(each->id, name) == 0)) {
            *found = each;
            matches++;
        }
    }
    excerpt shown = excerpt_of(span_of(name));
    if (matches > 1)
        fail(why, FAILURE_INVALID, "%zu nodes are named \"%s\", so give the id of one", matches,
             shown.text);
    else if (matches == 0)
        fail(why, FAILURE_NOT_FOUND, "no node \"%s\" is running; see rotorwire cluster status",
             shown.text);
    return matches == 1;
}

static bool check_takers(msg_ClusterStatus status, const msg_ClusterStatus_Node *drained,
                         failure *why)
{
    size_t room = 0;
    for (size_t i = 0; i < status.nodes.count; i++) {
        const msg_ClusterStatus_Node *each = &status.nodes.items[i];
        if (each != drained && each->state == msg_NodeLease_State_SERVING)
            room += MAX_WORLDS - (each->worlds < MAX_WORLDS ? each->worlds : MAX_WORLDS);
    }
    return (room > 0 && room >= drained->worlds) ||
           fail(why, FAILURE_UNAVAILABLE, "no other node could take the worlds of \"%s\"",
                drained->name);
}

static size_t count_worlds(cluster *visited, node_id owner)
{
    arena memory = {0};
    kv_catch_up(&visited->assignments.bucket, UINT64_MAX);
    size_t count = node_worlds(visited, owner, &memory).count;
    arena_free(&memory);
    return count;
}

static bool await_empty(cluster *visited, node_id drained, failure *why)
{
    uint64_t deadline = 0;
    for (size_t left, fewest = SIZE_MAX; (left = count_worlds(visited, drained)) > 0;
         uv_sleep(PAUSE_MS)) {
        if (left < fewest) {
            fewest = left;
            deadline = uv_hrtime() + DRAIN_PATIENCE;
        }
        if (uv_hrtime() > deadline)
            return fail(why, FAILURE_UNAVAILABLE, "the node still has %zu worlds; its log says why",
                        left);
    }
    return true;
}

bool cluster_drain_node(cluster *visited, const char *node, failure *why)
{
    arena memory = {0};
    msg_ClusterStatus status = cluster_status(visited, &memory);
    const msg_ClusterStatus_Node *found = NULL;
    bool ok = find_node(status, node, &found, why) && check_takers(status, found, why) &&
              rpc_drain(visited, node_id_of(found->id), why) &&
              await_empty(visited, node_id_of(found->id), why);
    arena_free(&memory);
    return ok;
}

bool cluster_move_world(cluster *visited, const char *name, const char *node, failure *why)
{
    arena memory = {0};
    const msg_ClusterStatus_Node *found = NULL;
    bool ok = find_node(cluster_status(visited, &memory), node, &found, why) &&
              (found->state == msg_NodeLease_State_SERVING ||
               fail(why, FAILURE_UNAVAILABLE, "\"%s\" is draining", found->name)) &&
              rpc_hand_over(visited, name, node_id_of(found->id), why);
    arena_free(&memory);
    return ok;
}
