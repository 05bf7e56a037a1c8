#include "cluster/patrol.h"

#include "cluster/balancer.h"
#include "cluster/reconciler.h"
#include "nats/journal_store.h"

/// Two that both think so do no harm, since a deed changes only by compare-and-set.
static bool is_coordinator(cluster *node, arena *memory)
{
    member_list members = membership_list(&node->membership, memory);
    for (size_t i = 0; i < members.count; i++) {
        if (members.items[i].state == msg_NodeLease_State_SERVING)
            return node_id_equal(members.items[i].id, node->self);
    }
    return false;
}

typedef struct rescue {
    cluster *node;
    assignment_list orphans;
    const node_id *takers;
} rescue;

static void reassign(void *context, size_t index)
{
    const rescue *plan = context;
    named_assignment orphan = plan->orphans.items[index];
    failure unused; // the next round tries again
    if (plan->takers[index].text[0])
        assignments_compare_and_set(&plan->node->assignments, orphan.world, &orphan.assignment,
                                    orphan.assignment.state, plan->takers[index], &unused);
}

static assignment_list find_orphans(cluster *node, assignment_list all, arena *memory)
{
    assignment_list orphans = {0};
    for (size_t i = 0; i < all.count; i++) {
        assignment each = all.items[i].assignment;
        if (each.state != ASSIGNMENT_UNREADABLE && !cluster_is_alive(node, each.node))
            *LIST_APPEND(orphans, memory) = all.items[i];
    }
    return orphans;
}

void patrol_go_round(void *context)
{
    cluster *node = context;
    arena memory = {0};
    kv_catch_up(&node->tokens.bucket, UINT64_MAX);
    kv_catch_up(&node->assignments.bucket, UINT64_MAX);

    assignment_list all = assignments_list(&node->assignments, &memory);
    rescue plan = {node, .orphans = find_orphans(node, all, &memory)};
    if (plan.orphans.count > 0 && is_coordinator(node, &memory)) {
        plan.takers = balancer_place(node, plan.orphans.count, false, &memory);
        thread_pool_for_each(node->rpc_pool, plan.orphans.count, reassign, &plan);
    }

    string_list claimed = node_worlds(node, node->self, &memory);
    for (size_t i = 0; i < claimed.count; i++)
        reconciler_enqueue(node, claimed.items[i],
                           assignments_get(&node->assignments, claimed.items[i]));

    if (world_stats_is_due(&node->world_stats)) {
        msg_WorldList here = registry_list_here(node->worlds, &memory);
        for (size_t i = 0; i < here.worlds.count; i++) {
            const char *name = here.worlds.items[i].name;
            reconciler_enqueue(node, name, assignments_get(&node->assignments, name));
        }
        world_stats_publish(node->control, here);
    }
    arena_free(&memory);
}

void patrol_watch_leaders(void *context)
{
    cluster *node = context;
    arena memory = {0};
    if (is_coordinator(node, &memory))
        journal_separate_leaders(journal_store_streams(node->journal));
    arena_free(&memory);
}

void patrol_watch_for_loss(void *context)
{
    cluster *node = context;
    arena memory = {0};
    kv_repair(&node->tokens.bucket);
    kv_repair(&node->assignments.bucket);
    string_list claimed = node_worlds(node, node->self, &memory);
    for (size_t i = 0; i < claimed.count && journal_store_verify(node->journal, claimed.items[i]);
         i++) {
    }
    arena_free(&memory);
}
