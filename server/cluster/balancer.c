#include "cluster/balancer.h"

enum {
    /// In percent. Smaller differences in load are noise, and the number of worlds decides.
    LOAD_STEP = 10,
};

typedef struct candidate {
    const member *node;
    uint32_t worlds;
} candidate;

typedef LIST(candidate) candidates;

static void count_assignment(void *context, const assignment *each)
{
    const candidates *all = context;
    for (size_t i = 0; each->state == ASSIGNMENT_ACTIVE && i < all->count; i++)
        all->items[i].worlds += node_id_equal(all->items[i].node->id, each->node);
}

static candidates find_candidates(cluster *node, arena *memory)
{
    candidates all = {0};
    member_list members = membership_list(&node->membership, memory);
    for (size_t i = 0; i < members.count; i++) {
        const member *each = &members.items[i];
        const uint32_t *reserved = map_find(&node->reserved, span_of(each->id.text));
        bool is_leaving = node->is_draining && node_id_equal(each->id, node->self);
        if (each->state == msg_NodeLease_State_SERVING && !is_leaving)
            *LIST_APPEND(all, memory) = (candidate){each, reserved ? *reserved : 0};
    }
    assignments_for_each(&node->assignments, count_assignment, &all);
    return all;
}

/// A world counts as one percent of a machine, so that a burst of them, which no load shows yet, is
/// spread too. A node that has missed renewals may be dead, and comes last.
static uint64_t score_of(const candidate *each, uint64_t now)
{
    const member *node = each->node;
    bool is_late = now > node->heard_at + node->lease_ms * MILLISECOND / 2;
    return (is_late ? 2 * MAX_WORLDS : 0) + node->load_percent / LOAD_STEP * LOAD_STEP +
           each->worlds;
}

static node_id choose(candidates all, bool is_new)
{
    candidate *best = NULL;
    uint64_t now = uv_hrtime();
    for (size_t i = 0; i < all.count; i++) {
        candidate *each = &all.items[i];
        if (each->worlds < (is_new ? each->node->max_worlds : MAX_WORLDS) &&
            (!best || score_of(each, now) < score_of(best, now)))
            best = each;
    }
    if (!best)
        return (node_id){0};
    best->worlds++;
    return best->node->id;
}

node_id *balancer_place(cluster *node, size_t count, bool are_new, arena *memory)
{
    uv_mutex_lock(&node->lock);
    candidates all = find_candidates(node, memory);
    uv_mutex_unlock(&node->lock);
    node_id *chosen = arena_allocate(memory, count * sizeof *chosen);
    for (size_t i = 0; i < count; i++)
        chosen[i] = choose(all, are_new);
    return chosen;
}

node_id balancer_reserve(cluster *node, bool is_new)
{
    arena memory = {0};
    uv_mutex_lock(&node->lock);
    node_id chosen = choose(find_candidates(node, &memory), is_new);
    ++*(uint32_t *)map_ensure(&node->reserved, span_of(chosen.text), sizeof(uint32_t));
    uv_mutex_unlock(&node->lock);
    arena_free(&memory);
    return chosen;
}

void balancer_release(cluster *node, node_id reserved)
{
    uv_mutex_lock(&node->lock);
    if (--*(uint32_t *)map_find(&node->reserved, span_of(reserved.text)) == 0)
        map_remove(&node->reserved, map_find(&node->reserved, span_of(reserved.text)));
    uv_mutex_unlock(&node->lock);
}
