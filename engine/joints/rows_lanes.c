/// What each kind of joint asks of its bodies' velocities, one row for each way of moving.
#include "joints/tree_lanes.h"

#include "joints/tuning.h"

typedef struct writer {
    rw_link *link;
    const rw_link_settings *settings;
    bool moved;    ///< or else the subtick has just begun
    float h, rate; ///< s, and 1/s
    float give;    ///< the compliance of what should be rigid, as a fraction of its mobility
    float mending; ///< 1/s
    rw_stance stance;
    /// The speed at which turning will part the anchors in the next substep, beyond what their
    /// velocities tell. Allowing for it is what keeps a pendulum's energy.
    rw_vector swerve;
    rw_real ease; ///< roughly the mobility of the last row
} writer;

RW_INLINE rw_vector unit_axis(int axis)
{
    rw_vector unit;
    RW_EACH_AXIS (i)
        unit.c[i] = rw_splat(i == axis ? 1.0f : 0.0f);
    return unit;
}

RW_INLINE rw_row *add_row(writer *out, int place, rw_vector axis, rw_bivector base_plane,
                          rw_bivector body_plane)
{
    rw_row *row = out->link->end++;
    row->action[RW_BASE] =
        (rw_screw){{rw_negate(axis), rw_bivector_scale(base_plane, rw_splat(-1))}};
    row->action[RW_BODY] = (rw_screw){{axis, body_plane}};
    const rw_node_state *base = out->link->nodes[RW_BASE]->state;
    const rw_node_state *body = out->link->nodes[RW_BODY]->state;
    out->ease = rw_dot(axis, axis) * (base->linear_ease + body->linear_ease) +
                rw_bivector_dot(base_plane, base_plane) * base->angular_ease +
                rw_bivector_dot(body_plane, body_plane) * body->angular_ease;
    if (!out->moved) {
        row->place = (uint8_t)place;
        row->impulse = out->link->state.outcome.impulses[place];
        row->total = rw_splat(0);
    }
    row->rigid = true;
    row->compliances[0] = out->give * out->ease;
    row->compliances[1] = rw_splat(0);
    row->free = ~(rw_mask){0};
    return row;
}

RW_INLINE rw_row *add_force(writer *out, int place, rw_vector axis)
{
    return add_row(out, place, axis, rw_wedge(out->link->levers[RW_BASE], axis),
                   rw_wedge(out->link->levers[RW_BODY], axis));
}

/// Not inlined, for the rows that few joints have.
static rw_row *add_rare_force(writer *out, int place, const rw_vector *axis)
{
    return add_force(out, place, *axis);
}

static rw_row *add_torque(writer *out, int place, const rw_bivector *plane)
{
    return add_row(out, place, (rw_vector){0}, *plane, *plane);
}

static rw_row *add_along(writer *out, int place, const rw_gauge *gauge)
{
    uint32_t kind = out->link->form->kind;
    return kind == RW_HINGE_JOINT || kind == RW_POINT_JOINT
               ? add_torque(out, place, &gauge->plane)
               : add_rare_force(out, place, &gauge->axis);
}

RW_INLINE rw_real limit_speed(rw_real speed)
{
    return rw_clamp(speed, rw_splat(-RW_MAX_MENDING_SPEED), rw_splat(RW_MAX_MENDING_SPEED));
}

/// The speed at which an error is taken back.
RW_INLINE rw_real mending(const writer *out, rw_real error)
{
    return limit_speed(out->mending * error);
}

RW_INLINE void aim(rw_row *row, rw_real pushing, rw_real relaxing)
{
    row->biases[0] = pushing;
    row->biases[1] = relaxing;
}

RW_INLINE void bound(rw_row *row, rw_real low, rw_real high)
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

RW_INLINE void lock_anchors(writer *out)
{
    RW_EACH_AXIS (i)
        aim(add_force(out, i, unit_axis(i)), mending(out, out->stance.gap.c[i]) + out->swerve.c[i],
            rw_splat(0));
}

static void lock_planes(writer *out, bool hinged)
{
    const rw_vector *base = out->stance.axes[RW_BASE], *body = out->stance.axes[RW_BODY];
    for (int p = hinged; p < RW_PLANES; p++) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        rw_real sine = -rw_dot(base[i], body[j]);
        if (!hinged || i > 1) // else the body's axis i turns with the hinge, and tells nothing
            sine = 0.5f * (sine + rw_dot(base[j], body[i]));
        rw_bivector plane = rw_wedge(base[i], base[j]);
        aim(add_torque(out, RW_DIM + p, &plane), mending(out, sine), rw_splat(0));
    }
}

/// A spring pulls by its stretch at the start of a substep, which loses no energy. The stiffer it
/// is for its bodies, the more it looks ahead, which is stable. In the end it is mended like a rod.
RW_INLINE void make_spring(const writer *out, rw_row *row, rw_real stretch)
{
    const float most = 1 / RW_JOINT_MENDING, h = out->h;
    rw_real stiffness = out->settings->stiffness;
    rw_real foresight =
        rw_clamp(4 * h * h * stiffness * out->ease, rw_splat(1e-4f), rw_splat(most));
    rw_real drag = rw_max(out->settings->damping + foresight * h * stiffness, rw_splat(1e-25f));
    rw_real compliance = out->rate / drag, bias = stretch * (stiffness / drag);
    rw_mask stiff = foresight == most;
    aim(row, rw_select(stiff, limit_speed(bias), bias),
        out->moved ? rw_only_if(~stiff, row->biases[0]) : rw_splat(0));
    row->compliances[0] =
        compliance + rw_select(stiff, rw_splat(out->give), rw_splat(RW_JOINT_GIVE)) * out->ease;
    row->compliances[1] = rw_only_if(~stiff, compliance);
    row->rigid = false;
}

/// A taut line pulls its ends back sideways, as a spring that may be too stiff for a substep. This
/// is the implicit part of that spring, after Tournier and others, "Stable Constrained Dynamics".
static void brace(writer *out, const rw_vector *along)
{
    rw_real line_ease =
        out->link->nodes[0]->state->linear_ease + out->link->nodes[1]->state->linear_ease;
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector across = rw_reject(unit_axis(i), *along);
        rw_row *row = add_rare_force(out, i, &across);
        aim(row, rw_splat(0), rw_splat(0));
        row->compliances[1] = 1 / out->settings->bracing;
        row->compliances[0] = row->compliances[1] + out->give * line_ease;
        row->rigid = false;
        keep_only(row, out->settings->bracing > 0);
    }
}

/// Across a gap a limit may be approached as fast as closes it, and no faster.
RW_INLINE rw_real approach(const writer *out, rw_real gap)
{
    return rw_select(gap > 0, gap * out->rate, mending(out, gap));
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
static rw_row *add_limit(writer *out, const rw_gauge *gauge)
{
    const rw_link_settings *settings = out->settings;
    rw_real above = gauge->position - settings->lower, below = settings->upper - gauge->position;
    rw_mask is_fixed = settings->lower == settings->upper, is_lower = is_fixed | (above < below);
    rw_real gap = rw_select(is_lower, above, below), endless = rw_splat(INFINITY);
    rw_real sign = rw_select(is_lower, rw_splat(1), rw_splat(-1));
    rw_row *row = add_along(out, RW_LIMIT_PLACE, gauge);
    aim(row,
        rw_dot(out->swerve, gauge->axis) +
            sign * rw_select(is_fixed, mending(out, gap), approach(out, gap)),
        rw_only_if(~is_fixed, sign * rw_max(gap, rw_splat(0)) * out->rate));
    bound(row, rw_only_if(is_fixed | ~is_lower, -endless), rw_only_if(is_lower, endless));
    keep_only(row, is_limited(settings));
    return row;
}

/// A motor stops at a limit by itself, so the two never fight.
static rw_row *add_motor(writer *out, const rw_gauge *gauge)
{
    const rw_link_settings *settings = out->settings;
    rw_real above = gauge->position - settings->lower, below = settings->upper - gauge->position;
    rw_real speed = rw_clamp(settings->motor_speed, -approach(out, above), approach(out, below));
    rw_row *row = add_along(out, RW_MOTOR_PLACE, gauge);
    aim(row, rw_dot(out->swerve, gauge->axis) - speed,
        -rw_clamp(settings->motor_speed, -rw_max(above, rw_splat(0)) * out->rate,
                  rw_max(below, rw_splat(0)) * out->rate));
    rw_real most = RW_MAX_ACCELERATION / out->ease,
            effort = rw_clamp(settings->effort, -most, most);
    bound(row, (effort - settings->max_force) * out->h, (effort + settings->max_force) * out->h);
    keep_only(row, is_driven(settings));
    out->link->state.outcome.driving =
        (rw_word)(row->free & (speed != 0) & (speed == settings->motor_speed));
    return row;
}

/// The spring, the motor and the limits.
static void govern(writer *out, const rw_gauge *gauge)
{
    rw_link *link = out->link;
    if (link->sprung) {
        rw_row *row = add_along(out, RW_SPRING_PLACE, gauge);
        make_spring(out, row, gauge->position - out->settings->slack);
        keep_only(row, is_sprung(out->settings));
    }
    link->bounded = link->end;
    link->motor = link->driven ? add_motor(out, gauge) : NULL;
    link->limit = link->limited ? add_limit(out, gauge) : NULL;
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
        const rw_screw *own = &link->nodes[side]->velocity;
        velocities[side] = rw_add(own->linear, rw_contract(link->levers[side], own->angular));
    }
    return rw_sub(velocities[RW_BODY], velocities[RW_BASE]);
}

static void span_distance(writer *out)
{
    rw_gauge gauge = rw_gauge_of(RW_ROD_JOINT, &out->stance, rw_splat(0));
    rw_real speed = rw_length(rw_reject(relative_velocity(out->link), gauge.axis));
    rw_real turn = rw_min(out->h * speed / rw_max(gauge.position, rw_splat(1e-9f)),
                          rw_splat(RW_MAX_SWERVE_ANGLE));
    out->swerve = rw_add_scaled(out->swerve, gauge.axis, 0.5f * turn * speed);
    if (out->link->braced)
        brace(out, &gauge.axis);
    govern(out, &gauge);
}

/// The mean speed at which turning takes an arm off its tangent in a substep: the second and third
/// terms of the exponential.
RW_INLINE rw_vector swerve_at(rw_vector arm, rw_bivector spin, float h)
{
    rw_real excess =
        rw_bivector_dot(spin, spin) * (h * h / (RW_MAX_SWERVE_ANGLE * RW_MAX_SWERVE_ANGLE));
    rw_vector second = rw_contract(rw_contract(arm, spin), spin);
    rw_vector sum =
        rw_add_scaled(second, rw_contract(second, spin), rw_only_if(excess <= 1, rw_splat(h / 3)));
    return rw_scale(sum, 0.5f * h / rw_max(excess, rw_splat(1)));
}

RW_INLINE rw_vector swerve_of(const rw_link *link, float h)
{
    return rw_sub(swerve_at(link->levers[RW_BODY], link->nodes[RW_BODY]->velocity.angular, h),
                  swerve_at(link->levers[RW_BASE], link->nodes[RW_BASE]->velocity.angular, h));
}

void rw_correct_swerve(rw_link *link, float substep, const rw_mask *lanes)
{
    rw_vector change = rw_sub(swerve_of(link, substep), link->swerve);
    RW_EACH_ROW(row, link->rows, link)
    if (row->rigid)
        row->biases[0] += rw_only_if(*lanes, rw_dot(change, row->action[RW_BODY].linear));
}

static void slide(writer *out)
{
    rw_vector coriolis =
        rw_contract(relative_velocity(out->link), out->link->nodes[RW_BASE]->velocity.angular);
    out->swerve = rw_add_scaled(out->swerve, coriolis, rw_splat(-out->h));
    for (int i = 1; i < RW_DIM; i++) {
        const rw_vector *axis = &out->stance.axes[RW_BASE][i];
        aim(add_rare_force(out, i, axis),
            mending(out, rw_dot(out->stance.gap, *axis)) + rw_dot(out->swerve, *axis), rw_splat(0));
    }
}

static void drag(writer *out)
{
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector axis = unit_axis(i);
        make_spring(out, add_rare_force(out, i, &axis), out->stance.gap.c[i]);
    }
    out->link->bounded = out->link->end;
}

/// How far turning by some angles moves a vector, by the series of the exponential.
RW_INLINE rw_vector way_of_turn(rw_vector start, const rw_bivector *angles)
{
    rw_vector sum = start;
    RW_EACH (k, 4)
        sum = rw_add_scaled(start, rw_contract(sum, *angles), rw_splat(1 / (float)(5 - k)));
    return rw_contract(sum, *angles);
}

/// Turns a side's arm and some of its axes, in as many pieces as the series needs.
RW_INLINE void turn_side(rw_stance *stance, int side, rw_bivector angles, int axis_count)
{
    const float most = 0.25f; // rad
    rw_real square = rw_bivector_dot(angles, angles), pieces = rw_splat(1);
    for (int k = 0; k < 4 && rw_any(square > most * most * pieces * pieces); k++)
        pieces += rw_only_if(square > most * most * pieces * pieces, pieces);
    // Past a radian the series would stretch the arm, so a wilder turn is cut short.
    angles = rw_bivector_scale(angles, 1 / rw_max(pieces, rw_sqrt(square)));
    do {
        rw_vector way = way_of_turn(stance->arms[side], &angles);
        stance->arms[side] = rw_add(stance->arms[side], way);
        stance->gap = side == RW_BODY ? rw_add(stance->gap, way) : rw_sub(stance->gap, way);
        for (int i = 0; i < axis_count; i++)
            stance->axes[side][i] =
                rw_add(stance->axes[side][i], way_of_turn(stance->axes[side][i], &angles));
        pieces -= 1;
        angles = rw_bivector_scale(angles, rw_only_if(pieces > 0, rw_splat(1)));
    } while (rw_any(pieces > 0));
}

static void choose_rows(rw_link *link)
{
    const rw_link_settings *settings = &link->state.settings;
    link->sprung = rw_any(is_sprung(settings));
    link->driven = rw_any(is_driven(settings));
    link->limited = rw_any(is_limited(settings));
    link->braced = rw_any(settings->bracing > 0);
}

/// How many of each mount's axes the rows need.
static int axes_of(const rw_link *link)
{
    if (link->form->kind == RW_POINT_JOINT)
        return link->limited ? 2 : 0;
    return link->form->kind <= RW_WELD_JOINT ? RW_DIM : 0;
}

/// A hinge counts its turns by its spin, and looks at its angle only where that matters.
static void govern_hinge(writer *out)
{
    rw_link *link = out->link;
    rw_real *angle = &link->state.outcome.angle;
    if (out->moved) {
        const rw_vector *axes = out->stance.axes[RW_BASE];
        rw_bivector spin = rw_bivector_sub(link->nodes[RW_BODY]->velocity.angular,
                                           link->nodes[RW_BASE]->velocity.angular);
        *angle += out->h * rw_bivector_dot(spin, rw_wedge(axes[0], axes[1]));
        if (!link->sprung && !link->driven && !link->limited)
            return;
    }
    rw_gauge gauge = rw_gauge_of(RW_HINGE_JOINT, &out->stance, *angle);
    rw_mask looks = is_sprung(out->settings) | is_driven(out->settings) | is_limited(out->settings);
    *angle = out->moved ? rw_select(looks, gauge.position, *angle) : gauge.position;
    govern(out, &gauge);
}

static void join_rigidly(writer *out)
{
    rw_link *link = out->link;
    uint32_t kind = link->form->kind;
    if (kind == RW_SLIDER_JOINT)
        slide(out);
    else
        lock_anchors(out);
    if (kind != RW_POINT_JOINT)
        lock_planes(out, kind == RW_HINGE_JOINT);
    link->bounded = link->end;
    if (kind == RW_HINGE_JOINT) {
        govern_hinge(out);
    } else if (link->sprung || link->driven || link->limited) {
        rw_gauge gauge = rw_gauge_of(kind, &out->stance, rw_splat(0));
        govern(out, &gauge);
    }
}

void rw_drop_broken_rows(rw_link *link)
{
    RW_EACH_ROW(row, link->rows, link)
    keep_only(row, ~(rw_mask)link->state.outcome.broken);
}

void rw_write_rows(const rw_tree_task *task, const rw_tree *tree, rw_link *link,
                   const rw_screw *travels)
{
    writer out;
    out.link = link;
    out.settings = &link->state.settings;
    out.moved = travels != NULL;
    out.h = task->substep;
    out.rate = 1 / task->substep;
    out.give = tree->loose ? RW_LOOSE_JOINT_GIVE : RW_JOINT_GIVE;
    out.mending = tree->loose ? RW_LOOSE_JOINT_MENDING * out.rate : task->mending;
    if (!out.moved)
        choose_rows(link);
    int axis_count = axes_of(link);
    out.stance.gap = link->state.start.gap;
    RW_EACH_SIDE (side) {
        out.stance.arms[side] = link->state.start.arms[side];
        for (int i = 0; i < axis_count; i++)
            out.stance.axes[side][i] = link->state.start.axes[side][i];
        if (out.moved)
            turn_side(&out.stance, side, travels[side].angular, axis_count);
    }
    if (out.moved)
        out.stance.gap =
            rw_add(out.stance.gap, rw_sub(travels[RW_BODY].linear, travels[RW_BASE].linear));
    uint32_t kind = link->form->kind;
    link->levers[RW_BASE] = rw_base_lever(kind, &out.stance);
    link->levers[RW_BODY] = out.stance.arms[RW_BODY];
    out.swerve = link->swerve = swerve_of(link, out.h);
    link->end = link->rows;
    if (rw_spans_a_distance(kind))
        span_distance(&out);
    else if (kind == RW_DRAG_JOINT)
        drag(&out);
    else
        join_rigidly(&out);
    if (link->has_broken)
        rw_drop_broken_rows(link);
}
