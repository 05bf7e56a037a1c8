#include "joints/plan.h"

struct rw_draft_link {
    uint64_t key; ///< to sort by
    uint32_t index;
    uint32_t nodes[2];
    uint32_t order; ///< within its group
    bool loose;
};

struct rw_draft_node {
    uint32_t slot;
    uint32_t leader; ///< of a union-find
    uint32_t degree; ///< counts the tree's links to other dynamic bodies that have no order yet
    uint32_t links;  ///< their indices, xored: the index itself once one is left
    bool met;
};

static int compare_drafts(const void *a, const void *b)
{
    return RW_COMPARE(((const rw_draft_link *)a)->key, ((const rw_draft_link *)b)->key);
}

/// By id, but springs last: where a loop must be cut, they suffer least from it.
static void gather_awake(const rw_world *world, rw_joint_plan *plan)
{
    plan->draft_links.count = 0;
    rw_reserve(&plan->node_of_slot, world->bodies.all.count);
    for (uint32_t i = 0; i < world->bodies.awake.count; i++) {
        uint32_t slot = world->bodies.awake.items[i];
        if (!rw_yields(world, slot))
            continue;
        plan->node_of_slot.items[slot] = RW_NONE;
        RW_EACH_JOINT_END (end, world, slot) {
            const rw_joint_record *record = rw_joint_at(world, end / 2);
            uint64_t soft = record->joint.kind == RW_SPRING_JOINT;
            if (!record->joint.disabled && rw_leading_slot(world, record) == slot)
                *rw_append(&plan->draft_links) =
                    (rw_draft_link){.key = soft << 32 | record->joint.id, .index = end / 2};
        }
    }
    rw_sort(&plan->draft_links, compare_drafts);
}

static uint32_t node_for(const rw_world *world, rw_joint_plan *plan, uint32_t slot)
{
    uint32_t node = plan->draft_nodes.count;
    if (rw_yields(world, slot)) {
        if (plan->node_of_slot.items[slot] != RW_NONE)
            return plan->node_of_slot.items[slot];
        plan->node_of_slot.items[slot] = node;
    }
    *rw_append(&plan->draft_nodes) = (rw_draft_node){.slot = slot, .leader = node};
    return node;
}

static uint32_t leader_of(rw_draft_node *nodes, uint32_t node)
{
    while (nodes[node].leader != node)
        node = nodes[node].leader = nodes[nodes[node].leader].leader;
    return node;
}

/// Grows the trees. A link to what does not yield closes no loop, and can be solved first.
static void span(const rw_world *world, rw_joint_plan *plan)
{
    plan->draft_nodes.count = 0;
    for (uint32_t i = 0; i < plan->draft_links.count; i++) {
        rw_draft_link *link = &plan->draft_links.items[i];
        const rw_joint_record *record = rw_joint_at(world, link->index);
        RW_EACH_SIDE (side)
            link->nodes[side] = node_for(world, plan, record->slots[side]);
        rw_draft_node *nodes = plan->draft_nodes.items;
        uint32_t a = leader_of(nodes, link->nodes[0]), b = leader_of(nodes, link->nodes[1]);
        nodes[b].leader = a;
        link->loose = a == b || record->joint.kind == RW_DRAG_JOINT;
        link->order = link->loose ? 2 * RW_MAX_JOINTS + i : i;
        if (link->loose || !rw_yields(world, record->slots[0]) ||
            !rw_yields(world, record->slots[1]))
            continue;
        RW_EACH_SIDE (side) {
            nodes[link->nodes[side]].degree++;
            nodes[link->nodes[side]].links ^= i;
        }
    }
}

/// Orders the links between dynamic bodies by cutting off one leaf after another.
static void prune(rw_joint_plan *plan)
{
    rw_draft_node *nodes = plan->draft_nodes.items;
    uint32_t order = RW_MAX_JOINTS;
    for (uint32_t start = 0; start < plan->draft_nodes.count; start++) {
        for (uint32_t leaf = start; nodes[leaf].degree == 1;) {
            uint32_t index = nodes[leaf].links;
            rw_draft_link *link = &plan->draft_links.items[index];
            link->order = order++;
            nodes[leaf].degree = 0;
            leaf ^= link->nodes[0] ^ link->nodes[1];
            nodes[leaf].degree--;
            nodes[leaf].links ^= index;
        }
    }
    for (uint32_t i = 0; i < plan->draft_links.count; i++) {
        rw_draft_link *link = &plan->draft_links.items[i];
        link->key = (uint64_t)leader_of(nodes, link->nodes[0]) << 32 | link->order;
    }
    rw_sort(&plan->draft_links, compare_drafts);
}

static uint32_t most_rows(rw_joint_kind kind)
{
    static const uint8_t rows[RW_JOINT_KIND_COUNT] = {
        [RW_POINT_JOINT] = RW_DIM + 1,       [RW_HINGE_JOINT] = RW_FREEDOMS + 2,
        [RW_SLIDER_JOINT] = RW_FREEDOMS + 2, [RW_WELD_JOINT] = RW_FREEDOMS,
        [RW_ROD_JOINT] = RW_DIM + 1,         [RW_ROPE_JOINT] = RW_DIM + 1,
        [RW_SPRING_JOINT] = RW_DIM + 3,      [RW_DRAG_JOINT] = RW_DIM,
    };
    return rows[kind];
}

static void lay_out(const rw_world *world, rw_joint_plan *plan)
{
    const rw_draft_link *drafts = plan->draft_links.items;
    uint32_t count = plan->links.count = plan->draft_links.count;
    plan->rows.count = plan->groups.count = 0;
    for (uint32_t i = 0; i < count; i++)
        plan->rows.count += most_rows(rw_joint_at(world, drafts[i].index)->joint.kind);
    rw_reserve(&plan->rows, plan->rows.count);
    rw_reserve(&plan->links, count);
    rw_reserve(&plan->nodes, plan->draft_nodes.count);

    rw_row *rows = plan->rows.items;
    for (uint32_t i = 0; i < count; i++) {
        rw_joint_link *link = &plan->links.items[i];
        *link = (rw_joint_link){rw_joint_at(world, drafts[i].index), .rows = rows,
                                .loose = drafts[i].loose};
        link->kind = (uint8_t)link->record->joint.kind;
        rows += most_rows(link->kind);
        if (i == 0 || drafts[i].key >> 32 != drafts[i - 1].key >> 32)
            *rw_append(&plan->groups) = (rw_group){{link, link}, link};
        rw_group *group = &plan->groups.items[plan->groups.count - 1];
        group->all.end++;
        group->first_loose += !link->loose;
        RW_EACH_SIDE (side) {
            rw_draft_node *draft = &plan->draft_nodes.items[drafts[i].nodes[side]];
            rw_joint_node *node = link->nodes[side] = &plan->nodes.items[drafts[i].nodes[side]];
            node->slot = draft->slot;
            node->group = plan->groups.count - 1;
            link->keeps[side] = !draft->met;
            link->first[side] = !draft->met || link->loose;
            draft->met = true;
        }
    }
    for (uint32_t i = count; i-- > 0;) {
        rw_joint_link *link = &plan->links.items[i];
        RW_EACH_SIDE (side) {
            bool *met = &plan->draft_nodes.items[drafts[i].nodes[side]].met;
            link->last[side] = *met;
            *met &= link->loose;
        }
    }
}

rw_joint_plan *rw_plan_joints(rw_world *world)
{
    rw_joint_plan *plan = world->joints->plan;
    if (world->joints->planned)
        return plan;
    gather_awake(world, plan);
    span(world, plan);
    prune(plan);
    lay_out(world, plan);
    world->joints->planned = true;
    return plan;
}

void rw_joint_plan_destroy(rw_joint_plan *plan)
{
    free(plan->groups.items);
    free(plan->links.items);
    free(plan->nodes.items);
    free(plan->rows.items);
    free(plan->draft_links.items);
    free(plan->draft_nodes.items);
    free(plan->node_of_slot.items);
    free(plan->due.items);
    free(plan);
}
