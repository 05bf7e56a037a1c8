/// Solves pins: loop-closing joints that only hold two anchors together, of which nets are made.
/// The equations are those of the general solver. But a pin's n rows lie along the axes, so one
/// n x n matrix stands for them, in a quarter of the memory.
#include "joints/block_lanes.h"

typedef struct pin {
    rw_vector start_arms[2], start_gap;
    rw_vector arms[2];
    rw_tensor factors; ///< L D L' of its inverse mass: L beside the diagonal, and 1 / D on it
    rw_vector compliance, bias;
    rw_vector impulse; ///< so far in this substep
    rw_vector total;   ///< of those in this subtick
    rw_real angle;     ///< of a hinge, at the start
} pin;

/// A block of pins with its bodies' velocities, for one pass.
typedef struct pin_pass {
    const rw_tree_task *task;
    const rw_node_state *nodes;
    pin *pin;
    rw_spatial_vector velocities[2];
} pin_pass;

RW_INLINE pin_pass begin_pass(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_node_state *nodes = rw_states_of(task, block);
    pin_pass pass;
    pass.task = task;
    pass.nodes = nodes;
    pass.pin = (pin *)(nodes + 2);
    RW_EACH_SIDE (side)
        pass.velocities[side] =
            rw_load_spatial(RW_ROWS(task->states, rw_body_state, velocity, &nodes[side].slot));
    return pass;
}

RW_INLINE void end_pass(const pin_pass *pass)
{
    RW_EACH_SIDE (side)
        rw_store_spatial(
            RW_ROWS(pass->task->states, rw_body_state, velocity, &pass->nodes[side].slot),
            &pass->nodes[side], &pass->velocities[side]);
}

RW_INLINE void apply_impulse(pin_pass *pass, rw_vector on_body)
{
    RW_EACH_SIDE (side) {
        rw_vector own = side == RW_BODY ? on_body : rw_negate(on_body);
        rw_spatial_vector change = rw_response_of(
            &pass->nodes[side], &(rw_spatial_vector){{own, rw_wedge(pass->pin->arms[side], own)}});
        RW_EACH (i, RW_DOFS)
            pass->velocities[side].c[i] += change.c[i];
    }
}

RW_INLINE rw_tensor factor(rw_tensor matrix)
{
    RW_EACH_AXIS (k) {
        rw_real pivot = RW_ENTRY(&matrix, k, k) = 1 / RW_ENTRY(&matrix, k, k);
        RW_EACH (i, RW_DIM - 1 - k) {
            int row = RW_DIM - 1 - i;
            rw_real multiple = RW_ENTRY(&matrix, row, k) * pivot;
            RW_EACH (j, row - k)
                RW_ENTRY(&matrix, row, row - j) -= multiple * RW_ENTRY(&matrix, row - j, k);
            RW_ENTRY(&matrix, row, k) = multiple;
        }
    }
    return matrix;
}

RW_INLINE rw_vector divide(rw_vector v, const rw_tensor *factors)
{
    RW_EACH_AXIS (i)
        RW_EACH (k, i)
            v.c[i] -= RW_ENTRY(factors, i, k) * v.c[k];
    RW_EACH_AXIS (back) {
        int i = RW_DIM - 1 - back;
        v.c[i] *= RW_ENTRY(factors, i, i);
        RW_EACH (k, back)
            v.c[i] -= RW_ENTRY(factors, i + 1 + k, i) * v.c[i + 1 + k];
    }
    return v;
}

/// Sets the pin up for where its bodies now are.
RW_INLINE void place_pin(const pin_pass *pass, const rw_joint_frames *frames)
{
    const float h = pass->task->substep;
    rw_tensor inverse_mass = {0};
    rw_vector rough = {0}, bias;
    RW_EACH_AXIS (i)
        bias.c[i] = rw_limit_speed(RW_LOOP_JOINT_BAUMGARTE / h * frames->gap.c[i]);
    RW_EACH_SIDE (side) {
        const rw_node_state *node = &pass->nodes[side];
        rw_vector arm = pass->pin->arms[side] = frames->arms[side];
        inverse_mass = rw_tensor_add(inverse_mass, rw_inertia_at(&node->inverse_inertia, arm));
        rw_real square = rw_dot(arm, arm);
        RW_EACH_AXIS (i) {
            RW_ENTRY(&inverse_mass, i, i) += node->inverse_mass.c[i];
            rough.c[i] += node->rough_inverse_mass +
                          node->rough_inverse_inertia * (square - arm.c[i] * arm.c[i]);
        }
        rw_vector centripetal = rw_centripetal_at(arm, pass->velocities[side].angular, h);
        bias = side == RW_BODY ? rw_add(bias, centripetal) : rw_sub(bias, centripetal);
    }
    rw_vector compliance = rw_scale(rough, rw_splat(RW_LOOP_JOINT_COMPLIANCE));
    RW_EACH_AXIS (i)
        RW_ENTRY(&inverse_mass, i, i) += compliance.c[i];
    pass->pin->factors = factor(inverse_mass);
    pass->pin->compliance = compliance;
    pass->pin->bias = bias;
}

RW_INLINE void solve_lanes(pin_pass *pass, bool relaxing, rw_mask lanes)
{
    pin *own = pass->pin;
    rw_vector excess = {0};
    if (!relaxing)
        excess = rw_add(own->bias, rw_stretch(own->impulse, own->compliance));
    RW_EACH_SIDE (side) {
        const rw_spatial_vector *velocity = &pass->velocities[side];
        rw_vector at_anchor =
            rw_add(velocity->linear, rw_contract(own->arms[side], velocity->angular));
        excess = side == RW_BODY ? rw_add(excess, at_anchor) : rw_sub(excess, at_anchor);
    }
    rw_vector change = divide(excess, &own->factors);
    RW_EACH_AXIS (i)
        change.c[i] = rw_only_if(lanes, -change.c[i]);
    own->impulse = rw_add(own->impulse, change);
    apply_impulse(pass, change);
    end_pass(pass);
}

static void prepare(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_load_nodes(task, block);
    pin_pass pass = begin_pass(task, block);
    bool is_hinge = RW_DIM == 2 && block->topologies->kind == RW_HINGE_JOINT;
    rw_link_state state;
    const size_t arms = RW_ROW_LENGTH(3 * RW_DIM) * sizeof(rw_real);
    rw_gather_long(state.start_row, rw_state_rows(block, 0, offsetof(rw_link_state, start)),
                   is_hinge ? sizeof state.start_row : arms);
    rw_gather(state.outcome.c, rw_state_rows(block, 0, offsetof(rw_link_state, outcome)).of,
              RW_ROW_LENGTH(1 + RW_DIM));
    RW_EACH_SIDE (side)
        pass.pin->start_arms[side] = state.start.arms[side];
    pass.pin->start_gap = state.start.gap;
    RW_EACH_AXIS (i)
        pass.pin->impulse.c[i] = state.outcome.impulses[i];
    pass.pin->total = (rw_vector){0};
    pass.pin->angle = state.outcome.angle;
    if (is_hinge)
        pass.pin->angle =
            rw_joint_coordinate_of(RW_HINGE_JOINT, &state.start, state.outcome.angle).position;
    place_pin(&pass, &state.start);
}

static void warm_start(const rw_tree_task *task, const rw_tree_block *block)
{
    pin_pass pass = begin_pass(task, block);
    apply_impulse(&pass, pass.pin->impulse);
    end_pass(&pass);
}

static void solve(const rw_tree_task *task, const rw_tree_block *block)
{
    pin_pass pass = begin_pass(task, block);
    solve_lanes(&pass, false, RW_EVERY_LANE);
}

static void solve_again(const rw_tree_task *task, const rw_tree_block *block)
{
    pin_pass pass = begin_pass(task, block);
    solve_lanes(&pass, false, rw_lanes_of(task->lanes));
}

/// The next warm start is the velocity less the free one, and must be that of the turned arm.
RW_INLINE void turn_warm_start(const pin_pass *pass, int side, rw_vector arm)
{
    const rw_node_state *node = &pass->nodes[side];
    rw_vector shift = rw_sub(arm, pass->pin->arms[side]);
    rw_bivector torque = rw_wedge(side == RW_BODY ? rw_negate(shift) : shift, pass->pin->impulse);
    rw_rows rows = RW_ROWS(pass->task->step_states, rw_step_state, free_velocity, &node->target);
    rw_spatial_vector free = rw_load_spatial(rows);
    free.angular = rw_bivector_add(free.angular, rw_inertia_apply(&node->inverse_inertia, torque));
    rw_store_spatial(rows, node, &free);
}

static void relax(const rw_tree_task *task, const rw_tree_block *block)
{
    pin_pass pass = begin_pass(task, block);
    rw_joint_frames frames;
    frames.gap = pass.pin->start_gap;
    rw_spatial_vector travels[2];
    RW_EACH_SIDE (side) {
        travels[side] = rw_load_spatial(
            RW_ROWS(task->step_states, rw_step_state, travel, &pass.nodes[side].slot));
        frames.arms[side] = pass.pin->start_arms[side];
        rw_turn_side(&frames, side, travels[side].angular, 0);
        if (!task->is_last)
            turn_warm_start(&pass, side, frames.arms[side]);
    }
    frames.gap = rw_add(frames.gap, rw_sub(travels[RW_BODY].linear, travels[RW_BASE].linear));
    if (task->is_last && RW_DIM == 2 && block->topologies->kind == RW_HINGE_JOINT)
        pass.pin->angle += travels[RW_BODY].angular.c[0] - travels[RW_BASE].angular.c[0];
    place_pin(&pass, &frames);
    solve_lanes(&pass, true, RW_EVERY_LANE);
    pass.pin->total = rw_add(pass.pin->total, pass.pin->impulse);
}

static void finish(const rw_tree_task *task, const rw_tree_block *block)
{
    const pin *own = (const pin *)(rw_states_of(task, block) + 2);
    rw_link_outcome outcome;
    RW_EACH (i, (int)(sizeof outcome / sizeof(rw_real)))
        outcome.c[i] = rw_splat(0);
    outcome.angle = own->angle;
    outcome.force = rw_scale(own->total, rw_splat(1 / task->time));
    RW_EACH_AXIS (i) {
        outcome.impulses[i] = own->impulse.c[i];
        outcome.error_speed =
            rw_max(outcome.error_speed, rw_abs(own->impulse.c[i]) * own->compliance.c[i]);
    }
    rw_store_outcome(block, 0, &outcome);
}

const rw_joint_solver *RW_IN_LANES(rw_pin_solver)(void)
{
    static const rw_joint_solver solver = {
        .lanes = RW_LANES,
        .state_size = sizeof(rw_node_state),
        .link_size = sizeof(pin),
        .passes = {[RW_PREPARE_TREES] = prepare,
                   [RW_WARM_START_TREES] = warm_start,
                   [RW_SOLVE_TREES] = solve,
                   [RW_SOLVE_TREES_AGAIN] = solve_again,
                   [RW_RELAX_TREES] = relax,
                   [RW_FINISH_TREES] = finish},
    };
    return &solver;
}
