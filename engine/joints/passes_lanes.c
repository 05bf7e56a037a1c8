/// Takes a block of trees through a subtick: in from the bodies, through the solver, and out again.
#include "joints/tree_lanes.h"

/// A block's memory holds its nodes' states, its links, their rows and, unless it closes a loop,
/// its nodes.
RW_INLINE rw_solver_tree tree_of(const rw_tree_task *task, const rw_tree_block *block,
                                 rw_solver_node *spare)
{
    rw_link *links = (rw_link *)(rw_states_of(task, block) + block->node_count);
    rw_link *end = links + block->link_count;
    rw_solver_node *nodes =
        block->closes_loop ? spare : (rw_solver_node *)((rw_row *)end + block->row_count);
    return (rw_solver_tree){nodes, nodes + block->node_count, links, end, block->closes_loop};
}

/// The nodes of a loop-closing joint are the two spare ones, which stay in the cache from block to
/// block.
static rw_solver_tree load_velocities(const rw_tree_task *task, const rw_tree_block *block,
                                      rw_solver_node *spare)
{
    rw_solver_tree tree = tree_of(task, block, spare);
    for (uint32_t i = 0; i < block->node_count; i++) {
        rw_solver_node *node = &tree.nodes[i];
        node->state = &rw_states_of(task, block)[i];
        node->velocity =
            rw_load_spatial(RW_ROWS(task->states, rw_body_state, velocity, &node->state->slot));
        node->velocity_change = rw_spatial_zero();
    }
    if (tree.closes_loop)
        RW_EACH_SIDE (side)
            tree.links->nodes[side] = &spare[side];
    return tree;
}

/// What joints do to a velocity is added to the free velocity too, or it would pass for the work of
/// contacts, and be done again in the next substep. That is just the warm start that a loop-closing
/// joint needs, though.
RW_INLINE bool is_warm_started_with_contacts(const rw_tree_task *task, const rw_solver_tree *tree)
{
    return tree->closes_loop &&
           !task->raised; // where relaxing may be repeated outside the warm start
}

static void update_free_velocities(const rw_tree_task *task, const rw_solver_tree *tree)
{
    RW_EACH_NODE (node, tree) {
        rw_rows step_states =
            RW_ROWS(task->step_states, rw_step_state, free_velocity, &node->state->target);
        rw_spatial_vector free = rw_load_spatial(step_states);
        RW_EACH (i, RW_DOFS)
            free.c[i] += node->velocity_change.c[i];
        rw_store_spatial(step_states, node->state, &free);
    }
}

static void store_velocities(const rw_tree_task *task, const rw_solver_tree *tree)
{
    RW_EACH_NODE (node, tree)
        rw_store_spatial(RW_ROWS(task->states, rw_body_state, velocity, &node->state->target),
                         node->state, &node->velocity);
    if (!is_warm_started_with_contacts(task, tree))
        update_free_velocities(task, tree);
}

static rw_rows ball_rows(const rw_tree_block *block, size_t index)
{
    rw_rows rows;
    RW_EACH (lane, RW_LANES)
        rows.of[lane] = block->balls[lane] + index * (sizeof(rw_ball_state) / sizeof(rw_real));
    return rows;
}

static void prepare(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_load_nodes(task, block);
    rw_solver_node spare[2];
    rw_solver_tree tree = load_velocities(task, block, spare);
    rw_row *rows = (rw_row *)tree.links_end;
    for (uint32_t i = 0; i < block->link_count; i++) {
        rw_link *link = &tree.links[i];
        link->topology = &block->topologies[i];
        RW_EACH_SIDE (side)
            link->nodes[side] = &tree.nodes[link->topology->nodes[side]];
        link->ball = link->topology->is_ball ? (rw_ball_state *)rows : NULL;
        link->rows = link->ball ? rows + RW_BALL_STATE_ROWS : rows;
        link->factors = (rw_real *)(link->rows + rw_max_rows(link->topology));
        rows += rw_room_in_rows(link->topology);
        if (link->ball)
            rw_gather_long(link->ball->c, ball_rows(block, i), sizeof *link->ball);
        const size_t axes =
            RW_ROW_LENGTH(offsetof(rw_link_state, start.axes) / sizeof(rw_real)) * sizeof(rw_real);
        rw_gather_long((rw_real *)&link->state, rw_state_rows(block, i, 0), axes);
        const rw_link_settings *settings = &link->state.settings;
        if (link->topology->kind != RW_POINT_JOINT || link->ball ||
            rw_any(settings->upper < INFINITY))
            rw_gather_long((rw_real *)&link->state + axes / sizeof(rw_real),
                           rw_state_rows(block, i, axes), sizeof link->state - axes);
        link->breakable =
            rw_any((settings->break_force < INFINITY) | (settings->break_torque < INFINITY));
        link->has_broken = false;
        link->motor = link->limit = NULL;
        rw_write_rows(task, &tree, link, NULL);
    }
    rw_factor_tree(&tree);
}

static void warm_start(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_solver_node spare[2];
    rw_solver_tree tree = load_velocities(task, block, spare);
    rw_warm_start_tree(&tree);
    store_velocities(task, &tree);
}

/// The centripetal bias was that of the spins before. A second round, with those that the first has
/// given, keeps the energy and the anchors far better. Level 0 takes it only where the spins are
/// high.
static void correct_centripetal(const rw_tree_task *task, const rw_solver_tree *tree)
{
    const float least = RW_MIN_CORRECTED_TURN / task->substep;
    rw_mask lanes = task->raised ? RW_EVERY_LANE : (rw_mask){0};
    RW_EACH_NODE (node, tree)
        lanes |= rw_bivector_dot(node->velocity.angular, node->velocity.angular) > least * least;
    if (!rw_any(lanes))
        return;
    RW_EACH_LINK (link, tree)
        rw_correct_centripetal(link, task->substep, &lanes);
    rw_solve_tree(tree, false, task->substep, &lanes);
}

static void solve(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_solver_node spare[2];
    rw_solver_tree tree = load_velocities(task, block, spare);
    RW_EACH_LINK (link, &tree)
        if (link->has_armature)
            rw_add_armature_biases(link);
    if (!tree.closes_loop)
        rw_warm_start_tree(&tree);
    rw_mask lanes = RW_EVERY_LANE;
    rw_solve_tree(&tree, false, task->substep, &lanes);
    if (!tree.closes_loop || task->raised)
        correct_centripetal(task, &tree);
    store_velocities(task, &tree);
}

static void solve_again(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_solver_node spare[2];
    rw_solver_tree tree = load_velocities(task, block, spare);
    rw_mask lanes = rw_lanes_of(task->lanes);
    rw_solve_tree(&tree, false, task->substep, &lanes);
    store_velocities(task, &tree);
}

/// The next solve finds a tree's velocities anew, so relaxing can wait for the end of the subtick,
/// unless something acts on them before that or keeps what the bias gave.
RW_INLINE rw_mask must_relax(const rw_tree_task *task, const rw_tree_block *block,
                             const rw_solver_tree *tree)
{
    if (task->is_last || tree->closes_loop)
        return RW_EVERY_LANE;
    rw_mask lanes = rw_lanes_of(block->in_loop);
    RW_EACH_NODE (node, tree)
        lanes |= (rw_mask)node->state->touches;
    RW_EACH_LINK (link, tree) {
        const rw_link_settings *settings = &link->state.settings;
        if (link->ball)
            return RW_EVERY_LANE;
        if (link->breakable)
            lanes |= (settings->break_force < INFINITY) | (settings->break_torque < INFINITY);
        if (link->limit && link->topology->kind != RW_ROD_JOINT)
            lanes |= link->limit->impulse != 0;
    }
    return lanes;
}

/// Sets a link's force and torque: those of this substep, or the mean of this subtick.
static void measure(const rw_tree_task *task, rw_link *link, bool mean)
{
    rw_link_outcome *outcome = &link->state.outcome;
    float rate = 1 / (mean ? task->time : task->substep);
    rw_link_impulse sum = rw_no_link_impulse();
    RW_EACH_ROW (row, link->rows, link)
        rw_add_row_impulse(&sum, row, rate * (mean ? row->total : row->impulse));
    outcome->motor_force = link->motor ? rate * link->motor->total : rw_splat(0);
    outcome->motor_force +=
        rw_only_if(rw_drives_armature(&link->state.settings), link->state.settings.effort);
    if (link->ball && link->driven) {
        rw_bivector torque;
        RW_EACH_PLANE (p)
            torque.c[p] = rate * link->end[p - RW_PLANES].total;
        outcome->motor_force = rw_bivector_length(torque);
    }
    outcome->force = sum.linear;
    outcome->torque =
        rw_bivector_sub(sum.angular[RW_BODY], rw_wedge(link->levers[RW_BODY], sum.linear));
}

/// Returns whether it broke in any lane.
static bool break_if_overloaded(const rw_tree_task *task, rw_link *link)
{
    rw_link_outcome *outcome = &link->state.outcome;
    measure(task, link, false);
    rw_mask breaks = (rw_length(outcome->force) > link->state.settings.break_force) |
                     (rw_bivector_length(outcome->torque) > link->state.settings.break_torque);
    if (!rw_any(breaks))
        return false;
    outcome->broken |= (rw_word)breaks;
    link->has_broken = true;
    rw_drop_broken_rows(link);
    return true;
}

static void add_totals(const rw_solver_tree *tree, float sign)
{
    RW_EACH_LINK (link, tree)
        RW_EACH_ROW (row, link->rows, link)
            row->total += sign * row->impulse;
}

static void relax_lanes(const rw_tree_task *task, const rw_tree_block *block,
                        const rw_solver_tree *tree)
{
    rw_mask lanes = must_relax(task, block, tree);
    if (rw_any(lanes)) {
        rw_solve_tree(tree, true, task->substep, &lanes);
        store_velocities(task, tree);
    }
    add_totals(tree, 1);
    RW_EACH_LINK (link, tree)
        if (link->has_armature)
            rw_update_armatures(link);
}

static void relax(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_solver_node spare[2];
    rw_solver_tree tree = load_velocities(task, block, spare);
    if (is_warm_started_with_contacts(task, &tree))
        rw_add_velocity_changes(tree.links, 1);
    RW_EACH_NODE (node, &tree) // the guess is not needed yet
        node->guess =
            rw_load_spatial(RW_ROWS(task->step_states, rw_step_state, travel, &node->state->slot));
    RW_EACH_LINK (link, &tree)
        rw_write_rows(task, &tree, link,
                      (rw_spatial_vector[]){link->nodes[0]->guess, link->nodes[1]->guess});
    rw_factor_tree(&tree);
    relax_lanes(task, block, &tree);
    bool broke = false;
    RW_EACH_LINK (link, &tree)
        broke |= link->breakable && break_if_overloaded(task, link);
    if (broke)
        rw_factor_tree(&tree);
    if (is_warm_started_with_contacts(
            task, &tree)) { // with the rows as they now stand, and not as they did
        rw_add_velocity_changes(tree.links, -1);
        update_free_velocities(task, &tree);
    }
}

static void relax_again(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_solver_node spare[2];
    rw_solver_tree tree = load_velocities(task, block, spare);
    add_totals(&tree, -1);
    relax_lanes(task, block, &tree);
}

static void finish(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_solver_node spare[2];
    rw_solver_tree tree = tree_of(task, block, spare);
    for (uint32_t i = 0; i < block->link_count; i++) {
        rw_link *link = &tree.links[i];
        rw_link_outcome *outcome = &link->state.outcome;
        measure(task, link, true);
        RW_EACH (impulse_index, RW_JOINT_IMPULSES)
            outcome->impulses[impulse_index] = rw_splat(0);
        if (link->ball)
            link->ball->memory =
                (rw_ball_memory){.armature_spin = link->ball->memory.armature_spin};
        RW_EACH_ROW (row, link->rows, link) {
            *row->saved_impulse = row->impulse;
            if (row->rigid)
                outcome->error_speed =
                    rw_max(outcome->error_speed,
                           rw_only_if(row->free, rw_abs(row->impulse) * row->compliances[0]));
        }
        rw_store_outcome(block, i, outcome);
        if (link->ball)
            rw_scatter_used(block, link->ball->c, ball_rows(block, i), sizeof *link->ball);
    }
}

const rw_joint_solver *RW_IN_LANES(rw_tree_solver)(void)
{
    static const rw_joint_solver solver = {
        .lanes = RW_LANES,
        .state_size = sizeof(rw_node_state),
        .node_size = sizeof(rw_solver_node),
        .link_size = sizeof(rw_link),
        .row_size = sizeof(rw_row),
        .passes = {[RW_PREPARE_TREES] = prepare,
                   [RW_WARM_START_TREES] = warm_start,
                   [RW_SOLVE_TREES] = solve,
                   [RW_SOLVE_TREES_AGAIN] = solve_again,
                   [RW_RELAX_TREES] = relax,
                   [RW_RELAX_TREES_AGAIN] = relax_again,
                   [RW_FINISH_TREES] = finish},
    };
    return &solver;
}
