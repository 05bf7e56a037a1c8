/// The pieces from which the rows of all kinds of joint are made.
#ifndef RW_JOINTS_ROW_WRITER_LANES_H
#define RW_JOINTS_ROW_WRITER_LANES_H

#include "joints/tree_lanes.h"

typedef struct row_writer {
    rw_link *link;
    const rw_link_settings *settings;
    bool moved;              ///< or else the subtick has just begun
    float h, rate;           ///< s, and 1/s
    float compliance_factor; ///< of a rigid row, as a fraction of its inverse mass
    float bias_rate;         ///< 1/s
    rw_joint_frames frames;
    /// The speed at which turning will part the anchors in the next substep, beyond what their
    /// velocities tell. Allowing for it is what keeps a pendulum's energy.
    rw_vector centripetal;
    rw_real inverse_mass; ///< of the last row, roughly
} row_writer;

RW_INLINE rw_row *add_row(row_writer *out, rw_real *saved_impulse, rw_vector axis,
                          rw_bivector base_plane, rw_bivector body_plane)
{
    rw_row *row = out->link->end++;
    row->jacobian.linear = axis;
    row->jacobian.angular[RW_BASE] = rw_bivector_scale(base_plane, rw_splat(-1));
    row->jacobian.angular[RW_BODY] = body_plane;
    const rw_node_state *base = out->link->nodes[RW_BASE]->state;
    const rw_node_state *body = out->link->nodes[RW_BODY]->state;
    out->inverse_mass = rw_dot(axis, axis) * (base->rough_inverse_mass + body->rough_inverse_mass) +
                        rw_bivector_dot(base_plane, base_plane) * base->rough_inverse_inertia +
                        rw_bivector_dot(body_plane, body_plane) * body->rough_inverse_inertia;
    if (!out->moved) {
        row->saved_impulse = saved_impulse;
        row->armature_speed = NULL;
        row->impulse = *saved_impulse;
        row->total = rw_splat(0);
    }
    row->rigid = true;
    row->is_torque = false;
    row->compliances[0] = out->compliance_factor * out->inverse_mass;
    row->compliances[1] = rw_splat(0);
    row->free = ~(rw_mask){0};
    return row;
}

RW_INLINE rw_row *add_torque_row(row_writer *out, rw_real *saved_impulse, const rw_bivector *plane)
{
    rw_row *row = add_row(out, saved_impulse, (rw_vector){0}, *plane, *plane);
    row->is_torque = true;
    return row;
}

/// For the last row, along which the armature moves.
RW_INLINE void count_armature(row_writer *out)
{
    if (out->link->has_armature)
        out->inverse_mass /= 1 + out->settings->armature * out->inverse_mass;
}

RW_INLINE rw_row *add_force(row_writer *out, int impulse_index, rw_vector axis)
{
    return add_row(out, &out->link->state.outcome.impulses[impulse_index], axis,
                   rw_wedge(out->link->levers[RW_BASE], axis),
                   rw_wedge(out->link->levers[RW_BODY], axis));
}

/// The speed at which an error is taken back.
RW_INLINE rw_real position_bias(const row_writer *out, rw_real error)
{
    return rw_limit_speed(out->bias_rate * error);
}

RW_INLINE void set_biases(rw_row *row, rw_real solving, rw_real relaxing)
{
    row->biases[0] = solving;
    row->biases[1] = relaxing;
}

RW_INLINE void set_bounds(rw_row *row, rw_real low, rw_real high)
{
    row->low = low;
    row->high = high;
    row->impulse = rw_clamp(row->impulse, low, high);
    row->free = (low < row->impulse) & (row->impulse < high);
}

/// Makes the row do nothing in the other lanes.
RW_INLINE void keep_only(rw_row *row, rw_mask lanes)
{
    row->free &= lanes;
    row->impulse = rw_only_if(lanes, row->impulse);
    row->low = rw_only_if(lanes, row->low);
    row->high = rw_only_if(lanes, row->high);
    RW_EACH (k, 2) {
        row->biases[k] = rw_only_if(lanes, row->biases[k]);
        row->compliances[k] = rw_only_if(lanes, row->compliances[k]);
    }
}

/// The stiffest spring is corrected like a rod. An armature resists a change of speed in the same
/// way as damping resists the speed.
RW_INLINE void make_spring(const row_writer *out, rw_row *row, rw_real stretch,
                           rw_real *armature_speed)
{
    const float h = out->h;
    rw_real stiffness = out->settings->stiffness;
    rw_real implicitness =
        rw_implicitness_of(stiffness, out->settings->damping, out->inverse_mass, h);
    rw_real inertia = out->settings->armature * out->rate;
    rw_real drag =
        rw_max(out->settings->damping + inertia + implicitness * h * stiffness, rw_splat(1e-25f));
    rw_real compliance = out->rate / drag, bias = stretch * (stiffness / drag);
    rw_mask stiff = implicitness == RW_MAX_IMPLICITNESS;
    set_biases(row, rw_select(stiff, rw_limit_speed(bias), bias),
               out->moved ? rw_only_if(~stiff, row->biases[0]) : rw_splat(0));
    row->compliances[0] = compliance + rw_select(stiff, rw_splat(out->compliance_factor),
                                                 rw_splat(RW_JOINT_COMPLIANCE)) *
                                           out->inverse_mass;
    row->compliances[1] = rw_only_if(~stiff, compliance);
    row->rigid = false;
    if (out->link->has_armature) {
        row->armature_speed = armature_speed;
        row->armature_share = inertia / drag;
    }
}

RW_INLINE rw_real limit_bias(const row_writer *out, rw_real gap)
{
    return rw_limit_bias(gap, out->rate, out->bias_rate);
}

RW_INLINE rw_mask is_sprung(const rw_link_settings *settings)
{
    return (settings->stiffness > 0) | (settings->damping > 0) | (settings->armature > 0);
}

/// Makes the row hold a position at the nearer of two limits.
RW_INLINE void make_limit(const row_writer *out, rw_row *row, rw_real position, rw_real lower,
                          rw_real upper)
{
    rw_real above = position - lower, below = upper - position;
    rw_mask is_fixed = lower == upper, is_lower = is_fixed | (above < below);
    rw_real gap = rw_select(is_lower, above, below), endless = rw_splat(INFINITY);
    rw_real sign = rw_select(is_lower, rw_splat(1), rw_splat(-1));
    set_biases(row, sign * rw_select(is_fixed, position_bias(out, gap), limit_bias(out, gap)),
               rw_only_if(~is_fixed, sign * rw_max(gap, rw_splat(0)) * out->rate));
    set_bounds(row, rw_only_if(is_fixed | ~is_lower, -endless), rw_only_if(is_lower, endless));
}

/// The rows by which a ball joint acts on turning.
void rw_add_ball_rows(row_writer *out);

#endif
