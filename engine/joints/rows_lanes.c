/// What each kind of joint asks of its bodies' velocities, one row for each way of moving.
#include "joints/tree_lanes.h"

#include "joints/tuning.h"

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

RW_INLINE rw_vector unit_axis(int axis)
{
    rw_vector unit;
    RW_EACH_AXIS (i)
        unit.c[i] = rw_splat(i == axis ? 1.0f : 0.0f);
    return unit;
}

RW_INLINE rw_row *add_row(row_writer *out, int impulse_index, rw_vector axis,
                          rw_bivector base_plane, rw_bivector body_plane)
{
    rw_row *row = out->link->end++;
    row->jacobian[RW_BASE] =
        (rw_spatial_vector){{rw_negate(axis), rw_bivector_scale(base_plane, rw_splat(-1))}};
    row->jacobian[RW_BODY] = (rw_spatial_vector){{axis, body_plane}};
    const rw_node_state *base = out->link->nodes[RW_BASE]->state;
    const rw_node_state *body = out->link->nodes[RW_BODY]->state;
    out->inverse_mass = rw_dot(axis, axis) * (base->rough_inverse_mass + body->rough_inverse_mass) +
                        rw_bivector_dot(base_plane, base_plane) * base->rough_inverse_inertia +
                        rw_bivector_dot(body_plane, body_plane) * body->rough_inverse_inertia;
    if (!out->moved) {
        row->impulse_index = (uint8_t)impulse_index;
        row->impulse = out->link->state.outcome.impulses[impulse_index];
        row->total = rw_splat(0);
    }
    row->rigid = true;
    row->compliances[0] = out->compliance_factor * out->inverse_mass;
    row->compliances[1] = rw_splat(0);
    row->free = ~(rw_mask){0};
    return row;
}

RW_INLINE rw_row *add_force(row_writer *out, int impulse_index, rw_vector axis)
{
    return add_row(out, impulse_index, axis, rw_wedge(out->link->levers[RW_BASE], axis),
                   rw_wedge(out->link->levers[RW_BODY], axis));
}

/// Not inlined, for the rows that few joints have.
static rw_row *add_rare_force(row_writer *out, int impulse_index, const rw_vector *axis)
{
    return add_force(out, impulse_index, *axis);
}

static rw_row *add_torque(row_writer *out, int impulse_index, const rw_bivector *plane)
{
    return add_row(out, impulse_index, (rw_vector){0}, *plane, *plane);
}

static rw_row *add_along(row_writer *out, int impulse_index, const rw_joint_coordinate *coordinate)
{
    uint32_t kind = out->link->topology->kind;
    return kind == RW_HINGE_JOINT || kind == RW_POINT_JOINT
               ? add_torque(out, impulse_index, &coordinate->plane)
               : add_rare_force(out, impulse_index, &coordinate->axis);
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

RW_INLINE void lock_anchors(row_writer *out)
{
    RW_EACH_AXIS (i)
        set_biases(add_force(out, i, unit_axis(i)),
                   position_bias(out, out->frames.gap.c[i]) + out->centripetal.c[i], rw_splat(0));
}

static void lock_planes(row_writer *out, bool hinged)
{
    const rw_vector *base = out->frames.axes[RW_BASE], *body = out->frames.axes[RW_BODY];
    for (int p = hinged; p < RW_PLANES; p++) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        rw_real sine = -rw_dot(base[i], body[j]);
        if (!hinged || i > 1) // else the body's axis i turns with the hinge, and tells nothing
            sine = 0.5f * (sine + rw_dot(base[j], body[i]));
        rw_bivector plane = rw_wedge(base[i], base[j]);
        set_biases(add_torque(out, RW_DIM + p, &plane), position_bias(out, sine), rw_splat(0));
    }
}

/// A spring pulls by its stretch at the start of a substep, which loses no energy. The stiffer it
/// is for its bodies, the more it looks ahead, which is stable. In the end it is corrected like a
/// rod.
RW_INLINE void make_spring(const row_writer *out, rw_row *row, rw_real stretch)
{
    const float most = 1 / RW_JOINT_BAUMGARTE, h = out->h;
    rw_real stiffness = out->settings->stiffness;
    rw_real implicitness =
        rw_clamp(4 * h * h * stiffness * out->inverse_mass, rw_splat(1e-4f), rw_splat(most));
    rw_real drag = rw_max(out->settings->damping + implicitness * h * stiffness, rw_splat(1e-25f));
    rw_real compliance = out->rate / drag, bias = stretch * (stiffness / drag);
    rw_mask stiff = implicitness == most;
    set_biases(row, rw_select(stiff, rw_limit_speed(bias), bias),
               out->moved ? rw_only_if(~stiff, row->biases[0]) : rw_splat(0));
    row->compliances[0] = compliance + rw_select(stiff, rw_splat(out->compliance_factor),
                                                 rw_splat(RW_JOINT_COMPLIANCE)) *
                                           out->inverse_mass;
    row->compliances[1] = rw_only_if(~stiff, compliance);
    row->rigid = false;
}

/// A taut line pulls its ends back sideways, as a spring that may be too stiff for a substep. This
/// is the implicit part of that spring, after Tournier and others, "Stable Constrained Dynamics".
static void add_geometric_stiffness(row_writer *out, const rw_vector *along)
{
    rw_real line_inverse_mass = out->link->nodes[0]->state->rough_inverse_mass +
                                out->link->nodes[1]->state->rough_inverse_mass;
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector across = rw_reject(unit_axis(i), *along);
        rw_row *row = add_rare_force(out, i, &across);
        set_biases(row, rw_splat(0), rw_splat(0));
        row->compliances[1] = 1 / out->settings->geometric_stiffness;
        row->compliances[0] = row->compliances[1] + out->compliance_factor * line_inverse_mass;
        row->rigid = false;
        keep_only(row, out->settings->geometric_stiffness > 0);
    }
}

/// Across a gap a limit may be approached as fast as closes it, and no faster.
RW_INLINE rw_real limit_bias(const row_writer *out, rw_real gap)
{
    return rw_select(gap > 0, gap * out->rate, position_bias(out, gap));
}

RW_INLINE rw_mask is_sprung(const rw_link_settings *settings)
{
    return (settings->stiffness > 0) | (settings->damping > 0);
}

RW_INLINE rw_mask is_driven(const rw_link_settings *settings)
{
    return (settings->max_force > 0) | (settings->effort != 0);
}

RW_INLINE rw_mask is_limited(const rw_link_settings *settings)
{
    return (settings->lower > -INFINITY) | (settings->upper < INFINITY);
}

/// The nearer of the two.
static rw_row *add_limit(row_writer *out, const rw_joint_coordinate *coordinate)
{
    const rw_link_settings *settings = out->settings;
    rw_real above = coordinate->position - settings->lower,
            below = settings->upper - coordinate->position;
    rw_mask is_fixed = settings->lower == settings->upper, is_lower = is_fixed | (above < below);
    rw_real gap = rw_select(is_lower, above, below), endless = rw_splat(INFINITY);
    rw_real sign = rw_select(is_lower, rw_splat(1), rw_splat(-1));
    rw_row *row = add_along(out, RW_LIMIT_IMPULSE, coordinate);
    set_biases(row,
               rw_dot(out->centripetal, coordinate->axis) +
                   sign * rw_select(is_fixed, position_bias(out, gap), limit_bias(out, gap)),
               rw_only_if(~is_fixed, sign * rw_max(gap, rw_splat(0)) * out->rate));
    set_bounds(row, rw_only_if(is_fixed | ~is_lower, -endless), rw_only_if(is_lower, endless));
    keep_only(row, is_limited(settings));
    return row;
}

/// A motor stops at a limit by itself, so the two never fight.
static rw_row *add_motor(row_writer *out, const rw_joint_coordinate *coordinate)
{
    const rw_link_settings *settings = out->settings;
    rw_real above = coordinate->position - settings->lower,
            below = settings->upper - coordinate->position;
    rw_real speed =
        rw_clamp(settings->motor_speed, -limit_bias(out, above), limit_bias(out, below));
    rw_row *row = add_along(out, RW_MOTOR_IMPULSE, coordinate);
    set_biases(row, rw_dot(out->centripetal, coordinate->axis) - speed,
               -rw_clamp(settings->motor_speed, -rw_max(above, rw_splat(0)) * out->rate,
                         rw_max(below, rw_splat(0)) * out->rate));
    rw_real most = RW_MAX_ACCELERATION / out->inverse_mass,
            effort = rw_clamp(settings->effort, -most, most);
    set_bounds(row, (effort - settings->max_force) * out->h,
               (effort + settings->max_force) * out->h);
    keep_only(row, is_driven(settings));
    out->link->state.outcome.driving =
        (rw_word)(row->free & (speed != 0) & (speed == settings->motor_speed));
    return row;
}

/// The spring, the motor and the limits.
static void add_spring_motor_limit(row_writer *out, const rw_joint_coordinate *coordinate)
{
    rw_link *link = out->link;
    if (link->sprung) {
        rw_row *row = add_along(out, RW_SPRING_IMPULSE, coordinate);
        make_spring(out, row, coordinate->position - out->settings->rest);
        keep_only(row, is_sprung(out->settings));
    }
    link->bounded = link->end;
    link->motor = link->driven ? add_motor(out, coordinate) : NULL;
    link->limit = link->limited ? add_limit(out, coordinate) : NULL;
    if (link->motor && link->limit) {
        link->limit->free &= ~link->motor->free;
        link->limit->impulse = rw_only_if(~link->motor->free, link->limit->impulse);
    }
}

/// Of the body's anchor, relative to the base's.
RW_INLINE rw_vector relative_velocity(const rw_link *link)
{
    rw_vector velocities[2];
    RW_EACH_SIDE (side) {
        const rw_spatial_vector *own = &link->nodes[side]->velocity;
        velocities[side] = rw_add(own->linear, rw_contract(link->levers[side], own->angular));
    }
    return rw_sub(velocities[RW_BODY], velocities[RW_BASE]);
}

static void add_distance_rows(row_writer *out)
{
    rw_joint_coordinate coordinate =
        rw_joint_coordinate_of(RW_ROD_JOINT, &out->frames, rw_splat(0));
    rw_real speed = rw_length(rw_reject(relative_velocity(out->link), coordinate.axis));
    rw_real turn = rw_min(out->h * speed / rw_max(coordinate.position, rw_splat(1e-9f)),
                          rw_splat(RW_MAX_CENTRIPETAL_ANGLE));
    out->centripetal = rw_add_scaled(out->centripetal, coordinate.axis, 0.5f * turn * speed);
    if (out->link->taut)
        add_geometric_stiffness(out, &coordinate.axis);
    add_spring_motor_limit(out, &coordinate);
}

RW_INLINE rw_vector centripetal_of(const rw_link *link, float h)
{
    return rw_sub(
        rw_centripetal_at(link->levers[RW_BODY], link->nodes[RW_BODY]->velocity.angular, h),
        rw_centripetal_at(link->levers[RW_BASE], link->nodes[RW_BASE]->velocity.angular, h));
}

void rw_correct_centripetal(rw_link *link, float substep, const rw_mask *lanes)
{
    rw_vector change = rw_sub(centripetal_of(link, substep), link->centripetal);
    RW_EACH_ROW (row, link->rows, link)
        if (row->rigid)
            row->biases[0] += rw_only_if(*lanes, rw_dot(change, row->jacobian[RW_BODY].linear));
}

static void add_slider_rows(row_writer *out)
{
    rw_vector coriolis =
        rw_contract(relative_velocity(out->link), out->link->nodes[RW_BASE]->velocity.angular);
    out->centripetal = rw_add_scaled(out->centripetal, coriolis, rw_splat(-out->h));
    for (int i = 1; i < RW_DIM; i++) {
        const rw_vector *axis = &out->frames.axes[RW_BASE][i];
        set_biases(add_rare_force(out, i, axis),
                   position_bias(out, rw_dot(out->frames.gap, *axis)) +
                       rw_dot(out->centripetal, *axis),
                   rw_splat(0));
    }
}

static void add_drag_rows(row_writer *out)
{
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector axis = unit_axis(i);
        make_spring(out, add_rare_force(out, i, &axis), out->frames.gap.c[i]);
    }
    out->link->bounded = out->link->end;
}

static void choose_rows(rw_link *link)
{
    const rw_link_settings *settings = &link->state.settings;
    link->sprung = rw_any(is_sprung(settings));
    link->driven = rw_any(is_driven(settings));
    link->limited = rw_any(is_limited(settings));
    link->taut = rw_any(settings->geometric_stiffness > 0);
}

/// How many of each mount's axes the rows need.
static int axes_of(const rw_link *link)
{
    if (link->topology->kind == RW_POINT_JOINT)
        return link->limited ? 2 : 0;
    return link->topology->kind <= RW_WELD_JOINT ? RW_DIM : 0;
}

/// A hinge counts its turns by its spin, and looks at its angle only where that matters.
static void add_hinge_rows(row_writer *out)
{
    rw_link *link = out->link;
    rw_real *angle = &link->state.outcome.angle;
    if (out->moved) {
        const rw_vector *axes = out->frames.axes[RW_BASE];
        rw_bivector spin = rw_bivector_sub(link->nodes[RW_BODY]->velocity.angular,
                                           link->nodes[RW_BASE]->velocity.angular);
        *angle += out->h * rw_bivector_dot(spin, rw_wedge(axes[0], axes[1]));
        if (!link->sprung && !link->driven && !link->limited)
            return;
    }
    rw_joint_coordinate coordinate = rw_joint_coordinate_of(RW_HINGE_JOINT, &out->frames, *angle);
    rw_mask looks = is_sprung(out->settings) | is_driven(out->settings) | is_limited(out->settings);
    *angle = out->moved ? rw_select(looks, coordinate.position, *angle) : coordinate.position;
    add_spring_motor_limit(out, &coordinate);
}

static void add_rigid_rows(row_writer *out)
{
    rw_link *link = out->link;
    uint32_t kind = link->topology->kind;
    if (kind == RW_SLIDER_JOINT)
        add_slider_rows(out);
    else
        lock_anchors(out);
    if (kind != RW_POINT_JOINT)
        lock_planes(out, kind == RW_HINGE_JOINT);
    link->bounded = link->end;
    if (kind == RW_HINGE_JOINT) {
        add_hinge_rows(out);
    } else if (link->sprung || link->driven || link->limited) {
        rw_joint_coordinate coordinate = rw_joint_coordinate_of(kind, &out->frames, rw_splat(0));
        add_spring_motor_limit(out, &coordinate);
    }
}

void rw_drop_broken_rows(rw_link *link)
{
    RW_EACH_ROW (row, link->rows, link)
        keep_only(row, ~(rw_mask)link->state.outcome.broken);
}

void rw_write_rows(const rw_tree_task *task, const rw_solver_tree *tree, rw_link *link,
                   const rw_spatial_vector *travels)
{
    row_writer out;
    out.link = link;
    out.settings = &link->state.settings;
    out.moved = travels != NULL;
    out.h = task->substep;
    out.rate = 1 / task->substep;
    out.compliance_factor = tree->closes_loop ? RW_LOOP_JOINT_COMPLIANCE : RW_JOINT_COMPLIANCE;
    out.bias_rate = tree->closes_loop ? RW_LOOP_JOINT_BAUMGARTE * out.rate : task->bias_rate;
    if (!out.moved)
        choose_rows(link);
    int axis_count = axes_of(link);
    out.frames.gap = link->state.start.gap;
    RW_EACH_SIDE (side) {
        out.frames.arms[side] = link->state.start.arms[side];
        for (int i = 0; i < axis_count; i++)
            out.frames.axes[side][i] = link->state.start.axes[side][i];
        if (out.moved)
            rw_turn_side(&out.frames, side, travels[side].angular, axis_count);
    }
    if (out.moved)
        out.frames.gap =
            rw_add(out.frames.gap, rw_sub(travels[RW_BODY].linear, travels[RW_BASE].linear));
    uint32_t kind = link->topology->kind;
    link->levers[RW_BASE] = rw_base_lever(kind, &out.frames);
    link->levers[RW_BODY] = out.frames.arms[RW_BODY];
    out.centripetal = link->centripetal = centripetal_of(link, out.h);
    link->end = link->rows;
    if (rw_is_distance_joint(kind))
        add_distance_rows(&out);
    else if (kind == RW_DRAG_JOINT)
        add_drag_rows(&out);
    else
        add_rigid_rows(&out);
    if (link->has_broken)
        rw_drop_broken_rows(link);
}
