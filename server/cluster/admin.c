#include "cluster/admin.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/world_ops.h"

/// Without a world leaving the node. It allows for an election in NATS.
#define DRAIN_TIMEOUT (30 * SECOND)

enum {
    PAUSE_MS = 20,
    /// A checkpoint of a running world can remove the entries that are being read.
    READ_ATTEMPTS = 10,
};

static bool is_silent(const member *each, uint64_t since)
{
    return each->heard_at <= since;
}

static member_list await_renewals(cluster *admin, uint64_t since, arena *memory)
{
    for (;; uv_sleep(PAUSE_MS)) {
        kv_catch_up(&admin->membership.bucket, UINT64_MAX);
        member_list members = membership_list(&admin->membership, memory);
        bool is_waiting = false;
        for (size_t i = 0; i < members.count; i++)
            is_waiting |= is_silent(&members.items[i], since) &&
                          uv_hrtime() < since + members.items[i].lease_ms * MILLISECOND;
        if (!is_waiting)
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

msg_ClusterStatus cluster_status(cluster *admin, arena *memory)
{
    msg_ClusterStatus status = {.replicas = journal_store_replicas(admin->journal)};
    uint64_t since = uv_hrtime();
    member_list members = await_renewals(admin, since, memory);
    kv_catch_up(&admin->assignments.bucket, UINT64_MAX);
    assignment_list all = assignments_list(&admin->assignments, memory);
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

static bool check_capacity(msg_ClusterStatus status, const msg_ClusterStatus_Node *drained,
                           failure *why)
{
    size_t capacity = 0;
    for (size_t i = 0; i < status.nodes.count; i++) {
        const msg_ClusterStatus_Node *each = &status.nodes.items[i];
        if (each != drained && each->state == msg_NodeLease_State_SERVING)
            capacity += MAX_WORLDS - (each->worlds < MAX_WORLDS ? each->worlds : MAX_WORLDS);
    }
    return (capacity > 0 && capacity >= drained->worlds) ||
           fail(why, FAILURE_UNAVAILABLE, "no other node could take the worlds of \"%s\"",
                drained->name);
}

static size_t count_worlds(cluster *admin, node_id owner)
{
    arena memory = {0};
    kv_catch_up(&admin->assignments.bucket, UINT64_MAX);
    size_t count = assignments_of(&admin->assignments, owner, &memory).count;
    arena_free(&memory);
    return count;
}

static bool await_empty(cluster *admin, node_id drained, failure *why)
{
    uint64_t deadline = 0;
    for (size_t left, fewest = SIZE_MAX; (left = count_worlds(admin, drained)) > 0;
         uv_sleep(PAUSE_MS)) {
        if (left < fewest) {
            fewest = left;
            deadline = uv_hrtime() + DRAIN_TIMEOUT;
        }
        if (uv_hrtime() > deadline)
            return fail(why, FAILURE_UNAVAILABLE, "the node still has %zu worlds; its log says why",
                        left);
    }
    return true;
}

bool cluster_drain_node(cluster *admin, const char *node, failure *why)
{
    arena memory = {0};
    msg_ClusterStatus status = cluster_status(admin, &memory);
    const msg_ClusterStatus_Node *found = NULL;
    bool ok = find_node(status, node, &found, why) && check_capacity(status, found, why) &&
              rpc_drain(admin, node_id_of(found->id), why) &&
              await_empty(admin, node_id_of(found->id), why);
    arena_free(&memory);
    return ok;
}

bool cluster_move_world(cluster *admin, const char *name, const char *node, failure *why)
{
    arena memory = {0};
    const msg_ClusterStatus_Node *found = NULL;
    bool ok = find_node(cluster_status(admin, &memory), node, &found, why) &&
              (found->state == msg_NodeLease_State_SERVING ||
               fail(why, FAILURE_UNAVAILABLE, "\"%s\" is draining", found->name)) &&
              rpc_hand_over(admin, name, node_id_of(found->id), why);
    arena_free(&memory);
    return ok;
}

typedef struct side {
    const char *title;
    store *store;
    string_list worlds;
} side;

static bool has_name(string_list names, const char *name)
{
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], name) == 0)
            return true;
    }
    return false;
}

static side cluster_side(cluster *admin, arena *memory)
{
    side made = {"the cluster", .store = admin->journal};
    assignment_list all = assignments_list(&admin->assignments, memory);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].assignment.state != ASSIGNMENT_CREATING)
            *LIST_APPEND(made.worlds, memory) = all.items[i].world;
    }
    return made;
}

/// Leaves in `from` only those that are to be copied.
static bool choose(const transfer *plan, side *from, const side *to, failure *why)
{
    if (plan->only_world && !has_name(from->worlds, plan->only_world))
        return fail(why, FAILURE_NOT_FOUND, "%s has no world \"%s\"", from->title,
                    excerpt_of(span_of(plan->only_world)).text);
    if (plan->only_world)
        from->worlds = (string_list){(const char **)&plan->only_world, 1};
    for (size_t i = 0; i < from->worlds.count; i++) {
        if (!check_world_name(from->worlds.items[i], why))
            return false;
        if (!plan->replaces && has_name(to->worlds, from->worlds.items[i]))
            return fail(why, FAILURE_INVALID,
                        "%s already has a world \"%s\", so nothing was copied; use --replace, or "
                        "--world for another",
                        to->title, from->worlds.items[i]);
    }
    return true;
}

static bool read_world(const side *from, const char *name, history *whole, arena *memory,
                       failure *why)
{
    for (int attempt = 1; !from->store->type->read(from->store, name, whole, memory, why);
         attempt++) {
        if (why->kind != FAILURE_INVALID || attempt == READ_ATTEMPTS)
            return false;
        arena_free(memory);
    }
    return true;
}

static bool write_world(cluster *admin, const side *to, const char *name, history whole,
                        bool replaces, failure *why)
{
    if (to->store == admin->journal)
        return cluster_store_world(admin, name, whole, (node_id){0}, replaces, why);
    arena memory = {0};
    history replaced;
    if (replaces && to->store->type->read(to->store, name, &replaced, &memory, why))
        whole.first =
            history_last(&replaced) + 1; // a store takes no checkpoint with a lower number
    arena_free(&memory);
    store_write copy = {name, .added = whole};
    to->store->type->write(to->store, &copy, 1);
    *why = copy.why;
    return copy.outcome == WRITE_DURABLE;
}

static bool copy_all(cluster *admin, const transfer *plan, const side *from, const side *to,
                     failure *why)
{
    for (size_t i = 0; i < from->worlds.count; i++) {
        const char *name = from->worlds.items[i];
        arena memory = {0};
        history whole;
        failure cause;
        bool ok = read_world(from, name, &whole, &memory, &cause) &&
                  write_world(admin, to, name, whole, plan->replaces, &cause);
        arena_free(&memory);
        if (!ok)
            return fail(why, cause.kind, "world \"%s\": %s", name, cause.reason);
        plan->on_copied(name);
    }
    return true;
}

static bool copy_worlds(cluster *admin, const transfer *plan, bool is_import, failure *why)
{
    arena memory = {0};
    side shared = cluster_side(admin, &memory), folder = {"the folder", .store = plan->folder};
    side *from = is_import ? &folder : &shared, *to = is_import ? &shared : &folder;
    bool ok = plan->folder->type->list(plan->folder, &folder.worlds, &memory, why) &&
              choose(plan, from, to, why) &&
              (!is_import || membership_join(&admin->membership, why)) &&
              copy_all(admin, plan, from, to, why);
    arena_free(&memory);
    return ok;
}

bool cluster_import(cluster *admin, const transfer *plan, failure *why)
{
    return copy_worlds(admin, plan, true, why);
}

bool cluster_export(cluster *admin, const transfer *plan, failure *why)
{
    return copy_worlds(admin, plan, false, why);
}
