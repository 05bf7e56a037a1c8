#include "joints/plan.h"

#include <string.h>

#include "core/hash.h"
#include "joints/tuning.h"
#include "world/level.h"

struct rw_draft_link {
    uint64_t key; ///< to sort by
    uint32_t index;
    uint32_t nodes[2];
    uint32_t order; ///< within its group
    bool closes_loop;
};

struct rw_draft_node {
    uint32_t slot;
    uint32_t parent; ///< of a union-find
    uint32_t degree; ///< counts the tree's links to other dynamic bodies that have no order yet
    uint32_t links;  ///< their indices, xored: the index itself once one is left
    uint32_t index;  ///< in the plan, or RW_NONE
    uint32_t tree, tree_index; ///< the last tree that has it, and where in that
    uint32_t last_link;        ///< of that tree
    uint64_t colors;           ///< a bit for each of the first, which its loop-closing links have
    uint32_t top_color;
};

static int compare_drafts(const void *a, const void *b)
{
    return RW_COMPARE(((const rw_draft_link *)a)->key, ((const rw_draft_link *)b)->key);
}

static int compare_records(const void *a, const void *b)
{
    return RW_COMPARE((*(rw_joint_record *const *)a)->joint.id,
                      (*(rw_joint_record *const *)b)->joint.id);
}

/// By id, but springs last: where a loop must be cut, they suffer least from it.
static void gather_awake(const rw_world *world, rw_joint_plan *plan)
{
    plan->draft_links.count = plan->couplings.count = 0;
    rw_reserve(&plan->node_of_slot, world->bodies.all.count);
    for (uint32_t i = 0; i < world->bodies.awake.count; i++) {
        uint32_t slot = world->bodies.awake.items[i];
        if (!rw_is_dynamic(world, slot))
            continue;
        plan->node_of_slot.items[slot] = RW_NONE;
        RW_EACH_JOINT_END (end, world, slot) {
            rw_joint_record *record = rw_joint_at(world, end / 2);
            uint64_t soft = record->joint.kind == RW_SPRING_JOINT;
            if (record->joint.disabled || rw_leading_slot(world, record) != slot)
                continue;
            if (rw_is_coupling(record->joint.kind))
                *rw_append(&plan->couplings) = record;
            else
                *rw_append(&plan->draft_links) =
                    (rw_draft_link){.key = soft << 32 | record->joint.id, .index = end / 2};
        }
    }
    rw_sort(&plan->draft_links, compare_drafts);
    rw_sort(&plan->couplings, compare_records);
}

static uint32_t node_for(const rw_world *world, rw_joint_plan *plan, uint32_t slot)
{
    uint32_t node = plan->draft_nodes.count;
    if (rw_is_dynamic(world, slot)) {
        if (plan->node_of_slot.items[slot] != RW_NONE)
            return plan->node_of_slot.items[slot];
        plan->node_of_slot.items[slot] = node;
    }
    *rw_append(&plan->draft_nodes) =
        (rw_draft_node){.slot = slot, .parent = node, .index = RW_NONE, .tree = RW_NONE};
    return node;
}

static uint32_t root_of(rw_draft_node *nodes, uint32_t node)
{
    while (nodes[node].parent != node)
        node = nodes[node].parent = nodes[nodes[node].parent].parent;
    return node;
}

/// Grows the trees. A link to a fixed body closes no loop, and can be solved first.
static void build_spanning_trees(const rw_world *world, rw_joint_plan *plan)
{
    plan->draft_nodes.count = 0;
    for (uint32_t i = 0; i < plan->draft_links.count; i++) {
        rw_draft_link *link = &plan->draft_links.items[i];
        const rw_joint_record *record = rw_joint_at(world, link->index);
        RW_EACH_SIDE (side)
            link->nodes[side] = node_for(world, plan, record->slots[side]);
        rw_draft_node *nodes = plan->draft_nodes.items;
        uint32_t a = root_of(nodes, link->nodes[0]), b = root_of(nodes, link->nodes[1]);
        nodes[b].parent = a;
        link->closes_loop = a == b || record->joint.kind == RW_DRAG_JOINT;
        link->order = link->closes_loop ? 2 * RW_MAX_JOINTS + i : i;
        if (link->closes_loop || !rw_is_dynamic(world, record->slots[0]) ||
            !rw_is_dynamic(world, record->slots[1]))
            continue;
        RW_EACH_SIDE (side) {
            nodes[link->nodes[side]].degree++;
            nodes[link->nodes[side]].links ^= i;
        }
    }
}

/// Orders the links between dynamic bodies by cutting off one leaf after another.
static void order_leaves_first(rw_joint_plan *plan)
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
        link->key = (uint64_t)root_of(nodes, link->nodes[0]) << 32 | link->order;
    }
    rw_sort(&plan->draft_links, compare_drafts);
}

static bool is_net(const rw_world *world, const rw_joint_plan *plan, rw_range links)
{
    uint32_t count = links.end - links.begin, closes_loop = 0;
    float lightest = INFINITY, heaviest = 0;
    RW_EACH_IN (i, links) {
        const rw_draft_link *link = &plan->draft_links.items[i];
        closes_loop += link->closes_loop;
        RW_EACH_SIDE (side) {
            uint32_t slot = plan->draft_nodes.items[link->nodes[side]].slot;
            if (rw_is_dynamic(world, slot)) {
                lightest = rw_min(lightest, rw_body_at(world, slot)->mass);
                heaviest = rw_max(heaviest, rw_body_at(world, slot)->mass);
            }
        }
    }
    return count > RW_LARGEST_EXACT_NET && 4 * closes_loop >= count &&
           heaviest <= RW_NET_MASS_RATIO * lightest;
}

/// The lowest above 0 that neither node has, or past 63 one above all that they have.
static uint32_t take_color(rw_draft_node *a, rw_draft_node *b)
{
    uint64_t unused = ~(a->colors | b->colors | 1);
    uint32_t top = a->top_color > b->top_color ? a->top_color : b->top_color;
    uint32_t color = unused ? (uint32_t)__builtin_ctzll(unused) : top + 1;
    RW_EACH_SIDE (side) {
        rw_draft_node *node = side ? b : a;
        node->colors |= unused & -unused;
        node->top_color = color > node->top_color ? color : node->top_color;
    }
    return color;
}

static void add_node(const rw_world *world, rw_joint_plan *plan, rw_draft_node *draft)
{
    bool is_dynamic = rw_is_dynamic(world, draft->slot);
    draft->index = plan->nodes.count;
    *rw_append(&plan->nodes) =
        (rw_joint_node){.slot = draft->slot, .group = plan->groups.count, .is_dynamic = is_dynamic};
    if (is_dynamic)
        plan->node_of_slot.items[draft->slot] = draft->index;
}

static void add_tree(const rw_world *world, rw_joint_plan *plan, rw_range links, bool closes_loop)
{
    rw_draft_node *drafts = plan->draft_nodes.items;
    rw_joint_tree tree = {links, {plan->tree_nodes.count, 0}, .group = plan->groups.count};
    RW_EACH_IN (i, links) {
        const rw_draft_link *draft = &plan->draft_links.items[i];
        rw_joint_link *link = &plan->links.items[i];
        rw_link_topology *topology = &plan->topologies.items[i];
        *link = (rw_joint_link){rw_joint_at(world, draft->index), .closes_loop = closes_loop};
        *topology = (rw_link_topology){.kind = (uint16_t)link->record->joint.kind,
                                       .is_pin = closes_loop && rw_only_pins(&link->record->joint),
                                       .is_ball = link->record->joint.is_ball,
                                       .last = {true, true}};
        tree.rows += rw_room_in_rows(topology);
        if (topology->is_ball) {
            rw_reserve(&plan->ball_states, plan->links.count);
            plan->ball_states.items[i] = (rw_ball_state){.c = {0}};
        }
        RW_EACH_SIDE (side) {
            rw_draft_node *node = &drafts[draft->nodes[side]];
            if (node->index == RW_NONE)
                add_node(world, plan, node);
            topology->first[side] = node->tree != plan->trees.count;
            if (topology->first[side]) {
                node->tree = plan->trees.count;
                node->tree_index = plan->tree_nodes.count - tree.nodes.begin;
                *rw_append(&plan->tree_nodes) = node->index;
            } else {
                rw_link_topology *earlier = &plan->topologies.items[node->last_link];
                earlier->last[earlier->nodes[RW_BODY] == node->tree_index] = false;
            }
            node->last_link = i;
            topology->nodes[side] = node->tree_index;
            link->nodes[side] = node->index;
        }
        if (closes_loop)
            tree.color = take_color(&drafts[draft->nodes[0]], &drafts[draft->nodes[1]]);
    }
    tree.nodes.end = plan->tree_nodes.count;
    tree.topology = rw_hash_bytes(0, &plan->topologies.items[links.begin],
                                  (links.end - links.begin) * sizeof(rw_link_topology));
    *rw_append(&plan->trees) = tree;
}

static void add_group(const rw_world *world, rw_joint_plan *plan, rw_range links)
{
    rw_joint_group group = {links, {plan->nodes.count, 0}, {plan->trees.count, 0}, false};
    rw_range exact = {links.begin, links.begin}, closes_loop = links;
    if (is_net(world, plan, links)) {
        // By id, since the order of cutting off leaves would need more colours.
        RW_EACH_IN (i, links)
            plan->draft_links.items[i].key =
                rw_joint_at(world, plan->draft_links.items[i].index)->joint.id;
        qsort(&plan->draft_links.items[links.begin], links.end - links.begin, sizeof(rw_draft_link),
              compare_drafts);
    } else {
        while (exact.end < links.end && !plan->draft_links.items[exact.end].closes_loop)
            closes_loop.begin = ++exact.end;
    }
    if (exact.end > exact.begin)
        add_tree(world, plan, exact, false);
    RW_EACH_IN (i, closes_loop)
        add_tree(world, plan, (rw_range){i, i + 1}, true);
    group.has_loop = closes_loop.end > closes_loop.begin;
    group.nodes.end = plan->nodes.count;
    group.trees.end = plan->trees.count;
    *rw_append(&plan->groups) = group;
}

static int compare_trees(const void *first, const void *second)
{
    const rw_joint_tree *a = *(const rw_joint_tree *const *)first;
    const rw_joint_tree *b = *(const rw_joint_tree *const *)second;
    if (a->color != b->color)
        return RW_COMPARE(a->color, b->color);
    return a->topology != b->topology ? RW_COMPARE(a->topology, b->topology) : RW_COMPARE(a, b);
}

static void lay_out(const rw_world *world, rw_joint_plan *plan)
{
    const rw_draft_link *drafts = plan->draft_links.items;
    uint32_t count = plan->links.count = plan->draft_links.count;
    plan->groups.count = plan->trees.count = plan->nodes.count = plan->tree_nodes.count = 0;
    rw_reserve(&plan->links, count);
    rw_reserve(&plan->topologies, count);
    rw_reserve(&plan->link_states, count);
    rw_reserve(&plan->node_states, plan->draft_nodes.count);
    if (count > 0) { // their padding goes into the lanes too
        memset(plan->link_states.items, 0, count * sizeof(rw_link_state));
        memset(plan->node_states.items, 0, plan->draft_nodes.count * sizeof(rw_node_state));
    }
    for (rw_range links = {0, 0}; links.end < count; links.begin = links.end) {
        while (links.end < count && drafts[links.end].key >> 32 == drafts[links.begin].key >> 32)
            links.end++;
        add_group(world, plan, links);
    }
    plan->sorted_trees.count = 0;
    for (uint32_t i = 0; i < plan->trees.count; i++)
        *rw_append(&plan->sorted_trees) = &plan->trees.items[i];
    rw_sort(&plan->sorted_trees, compare_trees);
}

rw_joint_plan *rw_plan_joints(rw_world *world)
{
    rw_joint_plan *plan = world->joints->plan;
    if (world->joints->planned)
        return plan;
    gather_awake(world, plan);
    build_spanning_trees(world, plan);
    order_leaves_first(plan);
    lay_out(world, plan);
    world->joints->planned = true;
    world->joints->has_batches = false;
    return plan;
}

static rw_joint_batch *batch_of(const rw_world *world, const rw_joint_group *group)
{
    rw_joint_plan *plan = world->joints->plan;
    uint32_t slot = rw_leading_slot(world, plan->links.items[group->links.begin].record);
    return &plan->batches[rw_batch_of(rw_body_at(world, slot))];
}

const rw_joint_batch *rw_due_joints(const rw_world *world)
{
    rw_joint_plan *plan = world->joints->plan;
    if (!world->joints->has_batches) {
        for (rw_joint_batch *batch = plan->batches; batch < plan->batches + RW_BATCHES; batch++)
            batch->groups.count = batch->trees.count = batch->link_count = 0;
        for (uint32_t i = 0; i < plan->groups.count; i++) {
            const rw_joint_group *group = &plan->groups.items[i];
            rw_joint_batch *batch = batch_of(world, group);
            *rw_append(&batch->groups) = i;
            batch->link_count += group->links.end - group->links.begin;
        }
        for (uint32_t i = 0; i < plan->sorted_trees.count; i++) {
            const rw_joint_tree *tree = plan->sorted_trees.items[i];
            rw_joint_batch *batch = batch_of(world, &plan->groups.items[tree->group]);
            *rw_append(&batch->trees) = (uint32_t)(tree - plan->trees.items);
        }
        world->joints->has_batches = true;
        plan->packed = NULL;
    }
    return &plan->batches[world->subtick.batch];
}

const rw_joint_group *rw_group_of(const rw_world *world, uint32_t slot)
{
    if (!rw_is_dynamic(world, slot) || rw_body_at(world, slot)->first_joint == RW_NONE)
        return NULL;
    const rw_joint_plan *plan = world->joints->plan;
    uint32_t node = plan->node_of_slot.items[slot];
    return node == RW_NONE ? NULL : &plan->groups.items[plan->nodes.items[node].group];
}

rw_tree_task rw_tree_task_of(const rw_world *world)
{
    const rw_joint_plan *plan = world->joints->plan;
    return (rw_tree_task){
        (float *)world->bodies.states,
        (float *)world->bodies.step_states,
        (float *)plan->node_states.items,
        plan->memory,
        .substep = world->subtick.substep,
        .time = world->subtick.time,
        // A tree is as rigid at any level, and a higher rate would fling what had bent.
        .bias_rate = RW_JOINT_BAUMGARTE / world->substep_time,
        .raised = world->subtick.batch != 0,
        .is_last = plan->substeps_left == 0,
    };
}

void rw_solve_tree_again(const rw_world *world, const rw_joint_tree *tree)
{
    const rw_tree_block *block = &world->joints->plan->blocks.items[tree->block];
    rw_tree_task task = rw_tree_task_of(world);
    task.lanes = 1U << tree->lane;
    block->solver->passes[RW_SOLVE_TREES_AGAIN](&task, block);
}

void rw_joint_plan_destroy(rw_joint_plan *plan)
{
    void *arrays[] = {plan->groups.items,
                      plan->trees.items,
                      plan->tree_nodes.items,
                      plan->links.items,
                      plan->topologies.items,
                      plan->link_states.items,
                      plan->nodes.items,
                      plan->node_states.items,
                      plan->draft_links.items,
                      plan->draft_nodes.items,
                      plan->sorted_trees.items,
                      plan->node_of_slot.items,
                      plan->blocks.items,
                      plan->colors.items,
                      plan->damped.items,
                      plan->ball_states.items,
                      plan->couplings.items,
                      plan->due_couplings.items,
                      plan->memory};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        rw_free(arrays[i]);
    for (int batch = 0; batch < RW_BATCHES; batch++) {
        rw_free(plan->batches[batch].groups.items);
        rw_free(plan->batches[batch].trees.items);
    }
    rw_free(plan);
}
