/// What each kind of joint asks of its bodies' velocities, one row for each way of moving.
#include "joints/plan.h"

#include "joints/tuning.h"

typedef struct writer {
    rw_joint_link *link;
    rw_joint *joint;
    bool moved; ///< or else the tick has just begun
    rw_stance stance;
    rw_vector levers[2];
    /// The speed at which turning will part the anchors in the next substep, beyond what their
    /// velocities tell. Allowing for it is what keeps a pendulum's energy.
    rw_vector swerve;
    float h, rate; ///< s, and 1/s
    float give;    ///< the compliance of what should be rigid, as a fraction of its mobility
    float mending; ///< 1/s
    float ease;    ///< roughly the mobility of the last row
} writer;

RW_INLINE rw_row *add_row(writer *out, int place, rw_vector axis, rw_bivector base_plane,
                          rw_bivector body_plane)
{
    rw_row *row = &out->link->rows[out->link->row_count++];
    row->action[RW_BASE] = row->action[RW_BODY] = (rw_motion){.c = {0}};
    row->action[RW_BASE].linear = rw_negate(axis);
    row->action[RW_BASE].angular = rw_bivector_scale(base_plane, -1);
    row->action[RW_BODY].linear = axis;
    row->action[RW_BODY].angular = body_plane;
    const rw_joint_node *base = out->link->nodes[RW_BASE], *body = out->link->nodes[RW_BODY];
    out->ease = rw_dot(axis, axis) * (base->linear_ease + body->linear_ease) +
                rw_bivector_dot(base_plane, base_plane) * base->angular_ease +
                rw_bivector_dot(body_plane, body_plane) * body->angular_ease;
    if (!out->moved) {
        row->place = (uint8_t)place;
        row->impulse = out->joint->impulses[place];
        row->total = 0;
    }
    row->compliances[0] = out->give * out->ease;
    row->compliances[1] = 0;
    row->free = true;
    return row;
}

RW_INLINE rw_row *add_force(writer *out, int place, rw_vector axis)
{
    return add_row(out, place, axis, rw_wedge(out->levers[RW_BASE], axis),
                   rw_wedge(out->levers[RW_BODY], axis));
}

RW_INLINE rw_row *add_torque(writer *out, int place, rw_bivector plane)
{
    return add_row(out, place, (rw_vector){0}, plane, plane);
}

static rw_row *add_along(writer *out, int place, const rw_gauge *gauge)
{
    bool angular = out->link->kind == RW_HINGE_JOINT || out->link->kind == RW_POINT_JOINT;
    return angular ? add_torque(out, place, gauge->plane) : add_force(out, place, gauge->axis);
}

/// The speed at which an error is taken back.
RW_INLINE float mending(const writer *out, float error)
{
    return rw_clamp(out->mending * error, -RW_MAX_MENDING_SPEED, RW_MAX_MENDING_SPEED);
}

RW_INLINE void aim(rw_row *row, float pushing, float relaxing)
{
    row->biases[0] = pushing;
    row->biases[1] = relaxing;
}

RW_INLINE void bound(rw_row *row, float low, float high)
{
    row->low = low;
    row->high = high;
    row->rival = NULL;
    row->impulse = rw_clamp(row->impulse, low, high);
    row->free = low < row->impulse && row->impulse < high;
}

RW_INLINE void lock_axis(writer *out, int place, rw_vector axis)
{
    aim(add_force(out, place, axis),
        mending(out, rw_dot(out->stance.gap, axis)) + rw_dot(out->swerve, axis), 0);
}

static void lock_anchors(writer *out)
{
    RW_EACH_AXIS (i)
        lock_axis(out, i, rw_axis(i));
}

static void lock_planes(writer *out, bool hinged)
{
    const rw_vector *base = out->stance.frames[RW_BASE].axes;
    const rw_vector *body = out->stance.frames[RW_BODY].axes;
    for (int p = hinged; p < RW_PLANES; p++) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        float sine = -rw_dot(base[i], body[j]);
        if (!hinged || i > 1) // else the body's axis i turns with the hinge, and tells nothing
            sine = 0.5f * (sine + rw_dot(base[j], body[i]));
        aim(add_torque(out, RW_DIM + p, rw_wedge(base[i], base[j])), mending(out, sine), 0);
    }
}

/// A spring pulls by its stretch at the start of a substep, which loses no energy. The stiffer it
/// is for its bodies, the more it looks ahead, which is stable. In the end it is mended like a rod.
static void make_spring(const writer *out, rw_row *row, float stretch)
{
    float h = out->h, stiffness = out->joint->settings.stiffness;
    float foresight = rw_clamp(4 * h * h * stiffness * out->ease, 1e-4f, 1 / RW_JOINT_MENDING);
    float drag = rw_max(out->joint->settings.damping + foresight * h * stiffness, 1e-25f);
    float compliance = out->rate / drag, bias = stretch * (stiffness / drag);
    bool stiff = foresight == 1 / RW_JOINT_MENDING;
    if (stiff)
        aim(row, rw_clamp(bias, -RW_MAX_MENDING_SPEED, RW_MAX_MENDING_SPEED), 0);
    else
        aim(row, bias, out->moved ? row->biases[0] : 0);
    row->compliances[0] = compliance + (stiff ? out->give : RW_JOINT_GIVE) * out->ease;
    row->compliances[1] = stiff ? 0 : compliance;
}

/// A taut line pulls its ends back sideways, as a spring that may be too stiff for a substep. This
/// is the implicit part of that spring, after Tournier and others, "Stable Constrained Dynamics".
static void brace(writer *out, rw_vector along)
{
    float line_ease = out->link->nodes[0]->linear_ease + out->link->nodes[1]->linear_ease;
    for (int i = 0; i < RW_DIM; i++) {
        rw_row *row = add_force(out, i, rw_reject(rw_axis(i), along));
        aim(row, 0, 0);
        row->compliances[1] = 1 / out->link->bracing;
        row->compliances[0] = row->compliances[1] + out->give * line_ease;
    }
}

/// Across a gap a limit may be approached as fast as closes it, and no faster.
static float approach(const writer *out, float gap)
{
    return gap > 0 ? gap * out->rate : mending(out, gap);
}

static rw_row *add_limit(writer *out, const rw_gauge *gauge, float lower, float upper)
{
    float above = gauge->position - lower, below = upper - gauge->position;
    float swerve = rw_dot(out->swerve, gauge->axis);
    rw_row *row = add_along(out, RW_LIMIT_PLACE, gauge);
    if (lower == upper) {
        aim(row, swerve + mending(out, above), 0);
        bound(row, -INFINITY, INFINITY);
    } else if (above < below) {
        aim(row, swerve + approach(out, above), rw_max(above, 0) * out->rate);
        bound(row, 0, INFINITY);
    } else {
        aim(row, swerve - approach(out, below), -rw_max(below, 0) * out->rate);
        bound(row, -INFINITY, 0);
    }
    return row;
}

/// A motor stops at a limit by itself, so the two never fight.
static rw_row *add_motor(writer *out, const rw_gauge *gauge)
{
    const rw_joint_settings *settings = &out->joint->settings;
    float above = gauge->position - settings->lower, below = settings->upper - gauge->position;
    float speed = rw_clamp(settings->motor_speed, -approach(out, above), approach(out, below));
    rw_row *row = add_along(out, RW_MOTOR_PLACE, gauge);
    aim(row, rw_dot(out->swerve, gauge->axis) - speed,
        -rw_clamp(settings->motor_speed, -rw_max(above, 0) * out->rate,
                  rw_max(below, 0) * out->rate));
    float most = RW_MAX_ACCELERATION / out->ease, effort = rw_clamp(settings->effort, -most, most);
    bound(row, (effort - settings->max_force) * out->h, (effort + settings->max_force) * out->h);
    out->link->driving = row->free && speed != 0 && speed == settings->motor_speed;
    return row;
}

static bool is_sprung(const rw_joint_settings *settings)
{
    return settings->stiffness > 0 || settings->damping > 0;
}

static bool is_driven(const rw_joint_settings *settings)
{
    return settings->max_force > 0 || settings->effort != 0;
}

static bool is_limited(const rw_joint_settings *settings)
{
    return settings->lower > -INFINITY || settings->upper < INFINITY;
}

/// The spring, the motor and the limits.
static void govern(writer *out, const rw_gauge *gauge)
{
    const rw_joint_settings *settings = &out->joint->settings;
    if (is_sprung(settings))
        make_spring(out, add_along(out, RW_SPRING_PLACE, gauge),
                    gauge->position - rw_slack_position(out->joint));
    out->link->bounded_from = out->link->row_count;
    rw_row *motor = is_driven(settings) ? add_motor(out, gauge) : NULL;
    if (!is_limited(settings))
        return;
    rw_row *limit = add_limit(out, gauge, settings->lower, settings->upper);
    if (!motor)
        return;
    motor->rival = limit;
    limit->rival = motor;
    if (motor->free) {
        limit->free = false;
        limit->impulse = 0;
    }
}

static void span_distance(writer *out)
{
    rw_joint_link *link = out->link;
    rw_gauge gauge = rw_gauge_of(out->joint, &out->stance, 0);
    rw_vector across =
        rw_reject(rw_sub(rw_velocity_at(link->nodes[RW_BODY]->velocity, out->levers[RW_BODY]),
                         rw_velocity_at(link->nodes[RW_BASE]->velocity, out->levers[RW_BASE])),
                  gauge.axis);
    float speed = rw_length(across);
    float turn = rw_min(out->h * speed / rw_max(gauge.position, 1e-9f), RW_MAX_SWERVE_ANGLE);
    out->swerve = rw_add_scaled(out->swerve, gauge.axis, 0.5f * turn * speed);
    if (link->bracing > 0)
        brace(out, gauge.axis);
    if (out->link->kind == RW_SPRING_JOINT) {
        govern(out, &gauge);
    } else {
        float length = out->joint->settings.length;
        bool rope = out->link->kind == RW_ROPE_JOINT;
        link->bounded_from = link->row_count + !rope;
        add_limit(out, &gauge, rope ? -INFINITY : length, length);
    }
}

/// The mean speed at which turning takes an arm off its tangent in a substep: the series of the
/// exponential, from its second term to its third.
RW_INLINE rw_vector swerve_at(rw_vector arm, rw_bivector spin, float h)
{
    float excess =
        h * h * rw_bivector_dot(spin, spin) / (RW_MAX_SWERVE_ANGLE * RW_MAX_SWERVE_ANGLE);
    rw_vector second = rw_contract(rw_contract(arm, spin), spin);
    if (excess > 1)
        return rw_scale(second, 0.5f * h / excess);
    return rw_scale(rw_add_scaled(second, rw_contract(second, spin), h / 3), 0.5f * h);
}

RW_INLINE rw_vector swerve_of(const rw_joint_link *link, float h)
{
    return rw_sub(swerve_at(link->levers[RW_BODY], link->nodes[RW_BODY]->velocity->angular, h),
                  swerve_at(link->levers[RW_BASE], link->nodes[RW_BASE]->velocity->angular, h));
}

void rw_correct_swerve(rw_joint_link *link, float substep)
{
    rw_vector change = rw_sub(swerve_of(link, substep), link->swerve);
    for (rw_row *row = link->rows; row < link->rows + link->row_count; row++)
        if (rw_is_rigid(link, row))
            row->biases[0] += rw_dot(change, row->action[RW_BODY].linear);
}

static void slide(writer *out)
{
    const rw_motion *base = out->link->nodes[RW_BASE]->velocity;
    rw_vector sliding =
        rw_sub(rw_velocity_at(out->link->nodes[RW_BODY]->velocity, out->levers[RW_BODY]),
               rw_velocity_at(base, out->levers[RW_BASE]));
    rw_vector coriolis = rw_contract(sliding, base->angular);
    out->swerve = rw_add_scaled(out->swerve, coriolis, -out->h);
    for (int i = 1; i < RW_DIM; i++)
        lock_axis(out, i, out->stance.frames[RW_BASE].axes[i]);
}

static void follow_nodes(rw_stance *stance, const rw_joint_link *link, bool with_frames)
{
    RW_EACH_SIDE (side) {
        const rw_joint_node *node = link->nodes[side];
        rw_vector arm = rw_rotate(&node->turn, stance->arms[side]);
        rw_vector shift = rw_add(node->shift, rw_sub(arm, stance->arms[side]));
        stance->gap = side == RW_BODY ? rw_add(stance->gap, shift) : rw_sub(stance->gap, shift);
        stance->arms[side] = arm;
        for (int i = 0; with_frames && i < RW_DIM; i++)
            stance->frames[side].axes[i] = rw_rotate(&node->turn, stance->frames[side].axes[i]);
    }
}

void rw_write_rows(rw_joint_link *link, bool moved, float substep)
{
    rw_joint *joint = &link->record->joint;
    const rw_joint_settings *settings = &joint->settings;
    writer out;
    out.link = link;
    out.joint = joint;
    out.moved = moved;
    out.stance = link->start;
    out.h = substep;
    out.rate = 1 / substep;
    out.give = link->loose ? RW_LOOSE_JOINT_GIVE : RW_JOINT_GIVE;
    out.mending = link->mending;
    if (!moved)
        link->governed = is_sprung(settings) || is_driven(settings) || is_limited(settings);
    if (moved)
        follow_nodes(&out.stance, link,
                     link->kind == RW_POINT_JOINT ? link->governed : link->kind <= RW_WELD_JOINT);
    out.levers[RW_BASE] = link->levers[RW_BASE] = rw_base_lever(link->kind, &out.stance);
    out.levers[RW_BODY] = link->levers[RW_BODY] = out.stance.arms[RW_BODY];
    rw_bivector spins[2] = {link->nodes[0]->velocity->angular, link->nodes[1]->velocity->angular};
    out.swerve = link->swerve = swerve_of(link, substep);
    link->row_count = 0;

    if (rw_spans_a_distance(link->kind)) {
        span_distance(&out);
        return;
    }
    if (link->kind == RW_DRAG_JOINT) {
        for (int i = 0; i < RW_DIM; i++)
            make_spring(&out, add_force(&out, i, rw_axis(i)), out.stance.gap.c[i]);
        link->bounded_from = link->row_count;
        return;
    }
    if (link->kind == RW_SLIDER_JOINT)
        slide(&out);
    else
        lock_anchors(&out);
    if (link->kind != RW_POINT_JOINT)
        lock_planes(&out, link->kind == RW_HINGE_JOINT);
    link->bounded_from = link->row_count;
    if (link->kind == RW_HINGE_JOINT && moved) {
        const rw_vector *axes = out.stance.frames[RW_BASE].axes;
        joint->angle += substep * rw_bivector_dot(rw_bivector_sub(spins[RW_BODY], spins[RW_BASE]),
                                                  rw_wedge(axes[0], axes[1]));
    }
    if (link->governed || (link->kind == RW_HINGE_JOINT && !moved)) {
        rw_gauge gauge = rw_gauge_of(joint, &out.stance, joint->angle);
        joint->angle = link->kind == RW_HINGE_JOINT ? gauge.position : 0;
        govern(&out, &gauge);
    }
}
