#include "cluster/patrol.h"

#include "cluster/custody.h"
#include "cluster/ledger.h"
#include "cluster/spread.h"

/// Two that both think so do no harm, since a deed changes only by compare-and-set.
static bool is_coordinator(cluster *node, arena *memory)
{
    peer_list peers = leases_list(&node->leases, memory);
    for (size_t i = 0; i < peers.count; i++) {
        if (peers.items[i].state == msg_NodeLease_State_SERVING)
            return node_id_equal(peers.items[i].id, node->self);
    }
    return false;
}

typedef struct rescue {
    cluster *node;
    deed_list orphans;
    const node_id *takers;
} rescue;

static void reassign(void *context, size_t index)
{
    const rescue *plan = context;
    named_deed orphan = plan->orphans.items[index];
    failure unused; // the next round tries again
    if (plan->takers[index].text[0])
        deeds_swap(&plan->node->deeds, orphan.world, &orphan.deed, orphan.deed.state,
                   plan->takers[index], &unused);
}

static deed_list find_orphans(cluster *node, deed_list all, arena *memory)
{
    deed_list orphans = {0};
    for (size_t i = 0; i < all.count; i++) {
        deed each = all.items[i].deed;
        if (each.state != DEED_UNREADABLE && !cluster_is_alive(node, each.node))
            *LIST_APPEND(orphans, memory) = all.items[i];
    }
    return orphans;
}

void patrol_go_round(void *context)
{
    cluster *node = context;
    arena memory = {0};
    bucket_catch_up(&node->tokens.bucket, UINT64_MAX);
    bucket_catch_up(&node->deeds.bucket, UINT64_MAX);

    deed_list all = deeds_list(&node->deeds, &memory);
    rescue plan = {node, .orphans = find_orphans(node, all, &memory)};
    if (plan.orphans.count > 0 && is_coordinator(node, &memory)) {
        plan.takers = spread_worlds(node, plan.orphans.count, false, &memory);
        crew_for_each(node->favours, plan.orphans.count, reassign, &plan);
    }

    string_list claimed = node_worlds(node, node->self, &memory);
    for (size_t i = 0; i < claimed.count; i++)
        custody_review(node, claimed.items[i], deeds_get(&node->deeds, claimed.items[i]));

    if (gazette_is_due(&node->gazette)) {
        msg_WorldList here = directory_list_here(node->worlds, &memory);
        for (size_t i = 0; i < here.worlds.count; i++) {
            const char *name = here.worlds.items[i].name;
            custody_review(node, name, deeds_get(&node->deeds, name));
        }
        gazette_publish(node->control, here);
    }
    arena_free(&memory);
}

void patrol_watch_leaders(void *context)
{
    cluster *node = context;
    arena memory = {0};
    if (is_coordinator(node, &memory))
        volumes_part_leaders(ledger_volumes(node->ledger));
    arena_free(&memory);
}

void patrol_watch_for_loss(void *context)
{
    cluster *node = context;
    arena memory = {0};
    bucket_repair(&node->tokens.bucket);
    bucket_repair(&node->deeds.bucket);
    string_list claimed = node_worlds(node, node->self, &memory);
    for (size_t i = 0; i < claimed.count && ledger_check(node->ledger, claimed.items[i]); i++) {
    }
    arena_free(&memory);
}
