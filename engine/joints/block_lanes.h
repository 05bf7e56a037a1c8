/// What both solvers of joints need: the way into vector lanes and out again, and the turning of
/// arms.
#ifndef RW_JOINTS_BLOCK_LANES_H
#define RW_JOINTS_BLOCK_LANES_H

#include "dynamics/gather.h"
#include "joints/biases.h"
#include "joints/solver.h"

#define RW_EVERY_LANE (~(rw_mask){0})

RW_INLINE rw_mask rw_lanes_of(uint32_t bits)
{
    rw_mask lanes;
    RW_EACH (lane, RW_LANES)
        lanes[lane] = -(int32_t)(bits >> lane & 1);
    return lanes;
}

/// A velocity and a spin, or an impulse and an angular one, with no padding.
typedef union rw_spatial_vector {
    struct {
        rw_vector linear;
        rw_bivector angular;
    };
    rw_real c[RW_DOFS];
} rw_spatial_vector;

/// Negative zeros, for which a compiler uses registers instead of filling memory.
RW_INLINE rw_spatial_vector rw_spatial_zero(void)
{
    rw_spatial_vector zeros;
    RW_EACH (i, RW_DOFS)
        zeros.c[i] = rw_splat(-0.0f);
    return zeros;
}

RW_INLINE rw_real rw_spatial_dot(const rw_spatial_vector *a, const rw_spatial_vector *b)
{
    return rw_dot(a->linear, b->linear) + rw_bivector_dot(a->angular, b->angular);
}

/// A block's memory begins with these.
RW_INLINE rw_node_state *rw_states_of(const rw_tree_task *task, const rw_tree_block *block)
{
    return (rw_node_state *)(task->memory + block->offset);
}

RW_INLINE rw_spatial_vector rw_load_spatial(rw_rows rows)
{
    rw_movement movement = rw_load_movement(rows);
    return (rw_spatial_vector){{movement.linear, movement.angular}};
}

/// Lanes whose node is not dynamic write to a spare row, since another thread may be reading its
/// own.
RW_INLINE void rw_store_spatial(rw_rows rows, const rw_node_state *node,
                                const rw_spatial_vector *vector)
{
    float spare[RW_MOTION_LENGTH];
    RW_EACH (lane, RW_LANES)
        rows.of[lane] = node->target[lane] == 0 ? spare : rows.of[lane];
    rw_store_movement(rows, &(rw_movement){vector->linear, vector->angular});
}

/// The floats from `offset` of a link's state, in each lane.
RW_INLINE rw_rows rw_state_rows(const rw_tree_block *block, size_t index, size_t offset)
{
    rw_rows rows;
    RW_EACH (lane, RW_LANES)
        rows.of[lane] =
            block->links[lane] + (index * sizeof(rw_link_state) + offset) / sizeof(rw_real);
    return rows;
}

static inline void rw_load_nodes(const rw_tree_task *task, const rw_tree_block *block)
{
    rw_word used = (rw_word)rw_lanes_of((1U << block->count) - 1);
    for (uint32_t i = 0; i < block->node_count; i++) {
        rw_rows rows;
        RW_EACH (lane, RW_LANES)
            rows.of[lane] =
                task->nodes + block->nodes[lane][i] * (sizeof(rw_node_state) / sizeof(rw_real));
        rw_node_state *state = &rw_states_of(task, block)[i];
        rw_gather_long(state->c, rows, sizeof *state);
        state->target &= used;
    }
}

/// Spare lanes repeat the first, but have not seen its bodies' impulses, so they are left out.
RW_INLINE void rw_scatter_used(const rw_tree_block *block, const rw_real *lanes, rw_rows rows,
                               size_t size)
{
    float unused[(sizeof(rw_link_outcome) + sizeof(rw_ball_state)) / sizeof(rw_real)];
    for (uint32_t lane = block->count; lane < RW_LANES; lane++)
        rows.of[lane] = unused;
    rw_scatter(lanes, rows.of, size / sizeof(rw_real));
}

RW_INLINE void rw_store_outcome(const rw_tree_block *block, size_t index,
                                const rw_link_outcome *outcome)
{
    rw_scatter_used(block, outcome->c,
                    rw_state_rows(block, index, offsetof(rw_link_state, outcome)), sizeof *outcome);
}

/// What an impulse does to a body by itself.
RW_INLINE rw_spatial_vector rw_response_of(const rw_node_state *node,
                                           const rw_spatial_vector *impulse)
{
    return (rw_spatial_vector){{rw_stretch(impulse->linear, node->inverse_mass),
                                rw_inertia_apply(&node->inverse_inertia, impulse->angular)}};
}

/// The mean speed at which turning takes an arm off its tangent in a substep: the second and third
/// terms of the exponential.
RW_INLINE rw_vector rw_centripetal_at(rw_vector arm, rw_bivector spin, float h)
{
    rw_real excess = rw_bivector_dot(spin, spin) *
                     (h * h / (RW_MAX_CENTRIPETAL_ANGLE * RW_MAX_CENTRIPETAL_ANGLE));
    rw_vector second = rw_contract(rw_contract(arm, spin), spin);
    rw_vector sum =
        rw_add_scaled(second, rw_contract(second, spin), rw_only_if(excess <= 1, rw_splat(h / 3)));
    return rw_scale(sum, 0.5f * h / rw_max(excess, rw_splat(1)));
}

/// How far turning by some angles moves a vector, by the series of the exponential.
RW_INLINE rw_vector rw_shift_of_turn(rw_vector start, const rw_bivector *angles)
{
    rw_vector sum = start;
    RW_EACH (k, 4)
        sum = rw_add_scaled(start, rw_contract(sum, *angles), rw_splat(1 / (float)(5 - k)));
    return rw_contract(sum, *angles);
}

/// Turns a side's arm and some of its axes, in as many pieces as the series needs.
RW_INLINE void rw_turn_side(rw_joint_frames *frames, int side, rw_bivector angles, int axis_count)
{
    const float most = 0.25f; // rad
    rw_real square = rw_bivector_dot(angles, angles), pieces = rw_splat(1);
    for (int k = 0; k < 4 && rw_any(square > most * most * pieces * pieces); k++)
        pieces += rw_only_if(square > most * most * pieces * pieces, pieces);
    // Past a radian the series would stretch the arm, so a wilder turn is cut short.
    angles = rw_bivector_scale(angles, 1 / rw_max(pieces, rw_sqrt(square)));
    do {
        rw_vector shift = rw_shift_of_turn(frames->arms[side], &angles);
        frames->arms[side] = rw_add(frames->arms[side], shift);
        frames->gap = side == RW_BODY ? rw_add(frames->gap, shift) : rw_sub(frames->gap, shift);
        for (int i = 0; i < axis_count; i++)
            frames->axes[side][i] =
                rw_add(frames->axes[side][i], rw_shift_of_turn(frames->axes[side][i], &angles));
        pieces -= 1;
        angles = rw_bivector_scale(angles, rw_only_if(pieces > 0, rw_splat(1)));
    } while (rw_any(pieces > 0));
}

#endif
