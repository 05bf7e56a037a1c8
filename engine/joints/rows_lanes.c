/// What each kind of joint asks of its bodies' velocities, one row for each way of moving.
#include "joints/row_writer_lanes.h"

/// Not inlined, for the rows that few joints have.
static rw_row *add_rare_force(row_writer *out, int impulse_index, const rw_vector *axis)
{
    return add_force(out, impulse_index, *axis);
}

static rw_row *add_torque(row_writer *out, int impulse_index, const rw_bivector *plane)
{
    return add_torque_row(out, &out->link->state.outcome.impulses[impulse_index], plane);
}

static rw_row *add_along(row_writer *out, int impulse_index, const rw_joint_coordinate *coordinate)
{
    uint32_t kind = out->link->topology->kind;
    rw_row *row = kind == RW_HINGE_JOINT || kind == RW_POINT_JOINT
                      ? add_torque(out, impulse_index, &coordinate->plane)
                      : add_rare_force(out, impulse_index, &coordinate->axis);
    count_armature(out);
    return row;
}

RW_INLINE void lock_anchors(row_writer *out)
{
    RW_EACH_AXIS (i)
        set_biases(add_force(out, i, rw_axis(i)),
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

/// A taut line pulls its ends back sideways, as a spring that may be too stiff for a substep. This
/// is the implicit part of that spring, after Tournier and others, "Stable Constrained Dynamics".
static void add_geometric_stiffness(row_writer *out, const rw_vector *along)
{
    rw_real line_inverse_mass = out->link->nodes[0]->state->rough_inverse_mass +
                                out->link->nodes[1]->state->rough_inverse_mass;
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector across = rw_reject(rw_axis(i), *along);
        rw_row *row = add_rare_force(out, i, &across);
        set_biases(row, rw_splat(0), rw_splat(0));
        row->compliances[1] = 1 / out->settings->geometric_stiffness;
        row->compliances[0] = row->compliances[1] + out->compliance_factor * line_inverse_mass;
        row->rigid = false;
        keep_only(row, out->settings->geometric_stiffness > 0);
    }
}

RW_INLINE rw_mask is_driven(const rw_link_settings *settings)
{
    return (settings->max_force > 0) | ((settings->effort != 0) & ~rw_drives_armature(settings));
}

RW_INLINE rw_mask is_limited(const rw_link_settings *settings)
{
    return (settings->lower > -INFINITY) | (settings->upper < INFINITY);
}

static rw_row *add_limit(row_writer *out, const rw_joint_coordinate *coordinate)
{
    rw_row *row = add_along(out, RW_LIMIT_IMPULSE, coordinate);
    make_limit(out, row, coordinate->position, out->settings->lower, out->settings->upper);
    row->biases[0] += rw_dot(out->centripetal, coordinate->axis);
    keep_only(row, is_limited(out->settings));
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
        make_spring(out, row, coordinate->position - out->settings->rest,
                    &link->state.outcome.armature_speed);
        if (link->has_armature) {
            rw_real most = RW_MAX_ACCELERATION / out->inverse_mass;
            rw_real gain =
                rw_clamp(out->settings->effort, -most, most) * out->h / out->settings->armature;
            row->biases[0] -=
                rw_only_if(rw_drives_armature(out->settings), row->armature_share * gain);
        }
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
            row->biases[0] += rw_only_if(*lanes, rw_dot(change, row->jacobian.linear));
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
        rw_vector axis = rw_axis(i);
        make_spring(out, add_rare_force(out, i, &axis), out->frames.gap.c[i], NULL);
    }
    out->link->bounded = out->link->end;
}

static void choose_rows(rw_link *link)
{
    const rw_link_settings *settings = &link->state.settings;
    link->sprung = rw_any(is_sprung(settings));
    link->driven = rw_any(is_driven(settings));
    link->limited = rw_any(is_limited(settings));
    link->has_armature = rw_any(settings->armature > 0);
    link->taut = rw_any(settings->geometric_stiffness > 0);
}

/// How many of each mount's axes the rows need.
static int axes_of(const rw_link *link)
{
    if (link->topology->kind == RW_POINT_JOINT && !link->ball)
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
    } else if (link->ball) {
        rw_add_ball_rows(out);
    } else if (link->sprung || link->driven || link->limited) {
        rw_joint_coordinate coordinate = rw_joint_coordinate_of(kind, &out->frames, rw_splat(0));
        add_spring_motor_limit(out, &coordinate);
    }
}

void rw_add_armature_biases(const rw_link *link)
{
    RW_EACH_ROW (row, link->rows, link)
        if (row->armature_speed)
            row->biases[0] -= row->armature_share * *row->armature_speed;
}

void rw_update_armatures(const rw_link *link)
{
    RW_EACH_ROW (row, link->rows, link)
        if (row->armature_speed)
            *row->armature_speed =
                rw_only_if(link->state.settings.armature > 0, rw_speed_of_row(link, row));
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
