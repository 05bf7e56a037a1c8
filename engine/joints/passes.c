/// The joints' part in a subtick: packs the trees into blocks, and runs the solver on each colour.
#include "joints/passes.h"

#include <string.h>

#include "joints/couplings.h"
#include "joints/plan.h"
#include "joints/store.h"
#include "joints/tuning.h"
#include "world/level.h"
#include "world/monitor.h"

enum {
    LINKS_PER_SLICE = 64
};

static uint32_t count_of(rw_range range)
{
    return range.end - range.begin;
}

typedef struct group_job {
    const rw_world *world;
    const rw_joint_batch *batch;
    void (*on_links)(const rw_world *, rw_range);
    void (*on_group)(const rw_world *, const rw_joint_group *);
} group_job;

static const rw_joint_group *group_at(const group_job *job, uint32_t index)
{
    return &job->world->joints->plan->groups.items[job->batch->groups.items[index]];
}

/// The slice is one of all the batch's links, so threads share a large group.
static void link_slice(void *context, rw_slice slice)
{
    const group_job *job = context;
    rw_range own = rw_range_of(slice, job->batch->link_count);
    for (uint32_t i = 0, before = 0; before < own.end; i++) {
        rw_range links = group_at(job, i)->links;
        uint32_t after = before + count_of(links);
        links.begin += own.begin > before ? own.begin - before : 0;
        links.end -= after > own.end ? after - own.end : 0;
        job->on_links(job->world, links);
        before = after;
    }
}

static void group_slice(void *context, rw_slice slice)
{
    const group_job *job = context;
    RW_EACH_IN (i, rw_range_of(slice, job->batch->groups.count))
        job->on_group(job->world, group_at(job, i));
}

static void run_on_groups(const rw_world *world, void (*on_links)(const rw_world *, rw_range),
                          void (*on_group)(const rw_world *, const rw_joint_group *))
{
    group_job job = {world, rw_due_joints(world), on_links, on_group};
    rw_workers_run(world->workers, job.batch->link_count, 2 * LINKS_PER_SLICE, link_slice, &job);
    rw_workers_run(world->workers, job.batch->link_count, 4 * LINKS_PER_SLICE, group_slice, &job);
}

static bool fit_together(const rw_joint_plan *plan, const rw_joint_tree *a, const rw_joint_tree *b)
{
    return a->color == b->color && a->topology == b->topology &&
           count_of(a->links) == count_of(b->links) &&
           memcmp(&plan->topologies.items[a->links.begin], &plan->topologies.items[b->links.begin],
                  count_of(a->links) * sizeof(rw_link_topology)) == 0;
}

static const rw_joint_solver *solver_for(const rw_world *world, const rw_joint_tree *tree,
                                         uint32_t count)
{
    bool is_pin = world->joints->plan->topologies.items[tree->links.begin].is_pin &&
                  world->subtick.batch == 0;
#ifdef RW_HAS_8_LANES
    if (count > 4 && world->contact_solver->lanes == 8)
        return is_pin ? rw_pin_solver_8() : rw_tree_solver_8();
#endif
    (void)count;
    return is_pin ? rw_pin_solver_4() : rw_tree_solver_4();
}

/// Makes a block of the first of these trees and those that fit with it. Returns its memory's size.
static size_t add_block(const rw_world *world, const uint32_t *indices, uint32_t most)
{
    rw_joint_plan *plan = world->joints->plan;
    const rw_joint_tree *first = &plan->trees.items[indices[0]];
    uint32_t count = 1;
    while (count < most && count < world->contact_solver->lanes &&
           fit_together(plan, first, &plan->trees.items[indices[count]]))
        count++;
    const rw_joint_solver *solver = solver_for(world, first, count);
    rw_tree_block *block = rw_append(&plan->blocks);
    *block = (rw_tree_block){solver,
                             &plan->topologies.items[first->links.begin],
                             count_of(first->links),
                             count_of(first->nodes),
                             first->rows,
                             count,
                             .closes_loop = first->color > 0};
    for (uint32_t lane = solver->lanes; lane-- > 0;) {
        rw_joint_tree *tree = &plan->trees.items[indices[lane < count ? lane : 0]];
        tree->block = plan->blocks.count - 1;
        tree->lane = lane;
        block->links[lane] = (float *)&plan->link_states.items[tree->links.begin];
        if (plan->ball_states.capacity >= plan->links.count)
            block->balls[lane] = plan->ball_states.items[tree->links.begin].c;
        block->nodes[lane] = &plan->tree_nodes.items[tree->nodes.begin];
        block->in_loop |= (uint32_t)plan->groups.items[tree->group].has_loop << lane;
    }
    size_t size =
        block->node_count * (solver->state_size + (block->closes_loop ? 0 : solver->node_size)) +
        block->link_count * solver->link_size + first->rows * solver->row_size;
    return (size + RW_CACHE_LINE - 1) / RW_CACHE_LINE * RW_CACHE_LINE;
}

static void pack_blocks(const rw_world *world)
{
    rw_joint_plan *plan = world->joints->plan;
    const rw_indices *trees = &rw_due_joints(world)->trees;
    if (plan->packed == trees)
        return;
    plan->packed = trees;
    plan->blocks.count = plan->colors.count = 0;
    size_t size = 0;
    for (uint32_t at = 0, color = RW_NONE; at < trees->count;) {
        if (color != plan->trees.items[trees->items[at]].color)
            *rw_append(&plan->colors) = (rw_range){plan->blocks.count, plan->blocks.count};
        color = plan->trees.items[trees->items[at]].color;
        size_t own = add_block(world, &trees->items[at], trees->count - at);
        rw_tree_block *block =
            &plan->blocks.items[plan->colors.items[plan->colors.count - 1].end++];
        block->offset = size;
        size += own;
        at += block->count;
    }
    bool wastes = world->bodies.raised_count == 0 && 4 * size + (1 << 20) < plan->memory_size;
    if (size > plan->memory_size || wastes) {
        rw_free(plan->memory);
        plan->memory_size = size + size / 16;
        plan->memory = rw_allocate_aligned(plan->memory_size);
    }
}

typedef struct block_job {
    const rw_world *world;
    rw_tree_task task;
    rw_tree_pass pass;
    rw_range blocks;
} block_job;

static void block_slice(void *context, rw_slice slice)
{
    const block_job *job = context;
    const rw_tree_block *blocks = &job->world->joints->plan->blocks.items[job->blocks.begin];
    RW_EACH_IN (i, rw_range_of(slice, count_of(job->blocks)))
        if (rw_report_solving(job->world))
            blocks[i].solver->passes[job->pass](&job->task, &blocks[i]);
}

static void run_on_trees(const rw_world *world, rw_tree_pass pass)
{
    const rw_joint_plan *plan = world->joints->plan;
    block_job job = {world, rw_tree_task_of(world), pass, {0}};
    for (uint32_t i = 0; i < plan->colors.count; i++) {
        job.blocks = plan->colors.items[i];
        const rw_tree_block *first = &plan->blocks.items[job.blocks.begin];
        if (pass != RW_WARM_START_TREES || first->closes_loop)
            rw_workers_run(world->workers, count_of(job.blocks) * first->link_count * first->count,
                           LINKS_PER_SLICE, block_slice, &job);
    }
}

static void prepare(const rw_world *world)
{
    rw_joint_plan *plan = world->joints->plan;
    const rw_indices *groups = &rw_due_joints(world)->groups;
    plan->substeps_left = world->subtick.substeps;
    run_on_groups(world, rw_load_links, rw_load_group);
    plan->damped.count = 0;
    for (uint32_t i = 0; i < groups->count; i++)
        RW_EACH_IN (node, plan->groups.items[groups->items[i]].nodes)
            if (plan->nodes.items[node].spin_retention < 1 && plan->nodes.items[node].is_dynamic)
                *rw_append(&plan->damped) = node;
    pack_blocks(world);
    run_on_trees(world, RW_PREPARE_TREES);
    rw_prepare_couplings(world);
}

static void solve(const rw_world *world)
{
    rw_joint_plan *plan = world->joints->plan;
    bool is_first = plan->substeps_left-- == world->subtick.substeps;
    for (uint32_t i = 0; i < plan->damped.count; i++) {
        const rw_joint_node *node = &plan->nodes.items[plan->damped.items[i]];
        rw_bivector *spin = &world->bodies.states[node->slot].velocity.angular;
        rw_bivector *free = &world->bodies.step_states[node->slot].free_velocity.angular;
        rw_bivector loss = rw_bivector_scale(*spin, 1 - node->spin_retention);
        *spin = rw_bivector_sub(*spin, loss);
        *free = rw_bivector_sub(*free, loss);
    }
    if (is_first || world->subtick.batch != 0)
        run_on_trees(world, RW_WARM_START_TREES);
    rw_warm_start_couplings(world);
    run_on_trees(world, RW_SOLVE_TREES);
    rw_solve_couplings(world);
}

static void relax(const rw_world *world)
{
    rw_follow_couplings(world);
    run_on_trees(world, RW_RELAX_TREES);
}

static void remove_broken(rw_world *world)
{
    const rw_joint_plan *plan = world->joints->plan;
    const rw_indices *groups = &rw_due_joints(world)->groups;
    rw_indices broken = {0};
    for (uint32_t i = 0; i < groups->count; i++)
        RW_EACH_IN (link, plan->groups.items[groups->items[i]].links)
            if (plan->link_states.items[link].outcome.broken)
                *rw_append(&broken) = plan->links.items[link].record->joint.id;
    rw_sort(&broken, rw_compare_indices);
    for (uint32_t i = 0; i < broken.count; i++) {
        uint32_t index = rw_id_map_find(&world->joints->by_id, broken.items[i]);
        const rw_joint *joint = &rw_joint_at(world, index)->joint;
        const rw_body *body = rw_body_at(world, rw_joint_at(world, index)->slots[RW_BODY]);
        rw_log_event(&world->events, RW_JOINT_BROKEN, body->id, joint->bodies[RW_BASE],
                     rw_to_world(&body->pose, joint->anchors[RW_BODY]), (rw_vector){0})
            ->joint = joint->id;
        rw_remove_joint_at(world, index, true);
    }
    rw_free(broken.items);
}

static void finish(rw_world *world)
{
    run_on_trees(world, RW_FINISH_TREES);
    if (rw_is_stopped(world))
        return;
    run_on_groups(world, rw_store_links, rw_store_group);
    rw_finish_couplings(world);
    if (atomic_exchange(&world->joints->plan->has_broken, false))
        remove_broken(world);
}

void rw_run_on_joints(rw_world *world, rw_joint_pass pass)
{
    if (!world->joints || rw_is_stopped(world))
        return;
    rw_plan_joints(world);
    if (rw_due_joints(world)->link_count == 0)
        return;
    if (pass == RW_PREPARE_JOINTS)
        prepare(world);
    else if (pass == RW_SOLVE_JOINTS)
        solve(world);
    else if (pass == RW_FINISH_JOINTS)
        finish(world);
    else if (pass == RW_RELAX_JOINTS)
        relax(world);
    else
        run_on_trees(world, RW_RELAX_TREES_AGAIN);
}

uint32_t rw_due_joint_count(const rw_world *world)
{
    return world->joints ? rw_due_joints(world)->link_count : 0;
}

void rw_propagate_through_joints(rw_world *world, uint32_t slot_a, uint32_t slot_b)
{
    const rw_joint_group *groups[] = {rw_group_of(world, slot_a), rw_group_of(world, slot_b)};
    for (int side = groups[0] == groups[1]; side < 2; side++)
        if (groups[side] && count_of(groups[side]->links) <= RW_MAX_BOUNCE_JOINTS)
            RW_EACH_IN (i, groups[side]->trees)
                rw_solve_tree_again(world, &world->joints->plan->trees.items[i]);
}
