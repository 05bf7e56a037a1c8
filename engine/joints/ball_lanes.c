/// The rows by which a ball joint acts on turning: its spring, its limits and its motor. They lie
/// in the planes of the base's mount.
#include "joints/row_writer_lanes.h"

_Static_assert(sizeof(rw_ball_state) <= RW_BALL_STATE_ROWS * sizeof(rw_row), "it needs more room");

/// The least of 1 + the cosine of the swing. An axis that is folded right back has no twist.
static const float LEAST_UNFOLDING = 0.02f;

static rw_row *add_turning(row_writer *out, rw_real *saved_impulse, const rw_bivector *plane)
{
    rw_row *row = add_torque_row(out, saved_impulse, plane);
    count_armature(out);
    return row;
}

static void add_springs(row_writer *out, const rw_bivector *planes, const rw_vector *relative)
{
    rw_ball_state *ball = out->link->ball;
    rw_turn stretch = rw_turn_between(ball->rest, relative);
    for (int p = 0; p < RW_PLANES; p++) {
        rw_row *row = add_turning(out, &ball->memory.spring_impulses.c[p], &planes[p]);
        make_spring(out, row, stretch.angles.c[p], &ball->memory.armature_spin.c[p]);
        keep_only(row, is_sprung(out->settings));
    }
}

static void add_cone(row_writer *out)
{
    rw_joint_coordinate swing = rw_joint_coordinate_of(RW_POINT_JOINT, &out->frames, rw_splat(0));
    rw_row *row =
        add_turning(out, &out->link->state.outcome.impulses[RW_LIMIT_IMPULSE], &swing.plane);
    make_limit(out, row, swing.position, rw_splat(-INFINITY), out->settings->upper);
    keep_only(row, out->settings->upper < INFINITY);
}

/// The twist is the turn that is left once the shortest swing has taken the axis back.
static void add_twist_limits(row_writer *out, const rw_bivector *planes, const rw_vector *relative)
{
    rw_ball_state *ball = out->link->ball;
    rw_vector halfway = rw_scale(rw_add(relative[0], rw_axis(0)),
                                 1 / rw_max(1 + relative[0].c[0], rw_splat(LEAST_UNFOLDING)));
    rw_vector images[RW_DIM] = {rw_axis(0)};
    for (int i = 1; i < RW_DIM; i++)
        images[i] = rw_add_scaled(relative[i], halfway, -relative[i].c[0]);
    rw_turn twist = rw_turn_of(images);
    rw_real half_range = 0.5f * (ball->upper_twist - ball->lower_twist);
    for (int p = 0; p < RW_PLANES; p++) {
        int j = rw_low_axis(p), k = rw_high_axis(p);
        if (j == 0)
            continue;
        // Swinging sideways twists too.
        rw_bivector plane = rw_bivector_add(
            planes[p], rw_bivector_sub(rw_bivector_scale(planes[rw_plane_of(0, j)], halfway.c[k]),
                                       rw_bivector_scale(planes[rw_plane_of(0, k)], halfway.c[j])));
        rw_real lower = k == 2 ? ball->lower_twist : -half_range;
        rw_real upper = k == 2 ? ball->upper_twist : half_range;
        rw_row *row = add_turning(out, &ball->memory.twist_impulses.c[p], &plane);
        make_limit(out, row, twist.angles.c[p], lower, upper);
        keep_only(row, (lower > -INFINITY) | (upper < INFINITY));
    }
}

/// The motor's strength bounds the length of its whole torque, but a row can have only bounds of
/// its own. So each gets its part of what would stop the slip, and they share what that leaves.
static void add_motors(row_writer *out, const rw_bivector *planes, rw_mask lanes)
{
    rw_link *link = out->link;
    rw_row *rows = link->end;
    rw_bivector efforts, needs;
    rw_real most = out->settings->max_force * out->h, largest = rw_max(most, rw_splat(1e-30f));
    for (int p = 0; p < RW_PLANES; p++) {
        rw_row *row = add_turning(out, &link->state.outcome.impulses[RW_DIM + p], &planes[p]);
        rw_real spin = link->ball->motor_spin.c[p], limit = RW_MAX_ACCELERATION / out->inverse_mass;
        set_biases(row, -spin, -spin);
        efforts.c[p] = rw_clamp(link->ball->effort.c[p], -limit, limit) * out->h;
        needs.c[p] = rw_abs(row->impulse - efforts.c[p] -
                            (rw_speed_of_row(link, row) - spin) / out->inverse_mass);
        largest = rw_max(largest, needs.c[p]);
    }
    needs = rw_bivector_scale(needs, 1 / largest); // or their squares could overflow
    rw_real need = rw_bivector_length(needs);
    rw_real scale = rw_min(largest, most / rw_max(need, rw_splat(1e-6f)));
    rw_real spare = rw_max(most - scale * need, rw_splat(0)) / sqrtf(RW_PLANES);
    rw_mask driving = {0};
    for (int p = 0; p < RW_PLANES; p++) {
        rw_real bound = scale * needs.c[p] + spare;
        set_bounds(&rows[p], efforts.c[p] - bound, efforts.c[p] + bound);
        keep_only(&rows[p], lanes);
        driving |= rows[p].free & (link->ball->motor_spin.c[p] != 0);
    }
    link->state.outcome.driving = (rw_word)driving;
}

void rw_add_ball_rows(row_writer *out)
{
    rw_link *link = out->link;
    const rw_vector *base = out->frames.axes[RW_BASE];
    rw_vector relative[RW_DIM];
    rw_relative_axes(&out->frames, relative);
    rw_bivector planes[RW_PLANES];
    rw_mask driven = out->settings->max_force > 0;
    for (int p = 0; p < RW_PLANES; p++) {
        planes[p] = rw_wedge(base[rw_low_axis(p)], base[rw_high_axis(p)]);
        driven |= link->ball->effort.c[p] != 0;
    }
    if (link->sprung)
        add_springs(out, planes, relative);
    link->bounded = link->end;
    if (link->limited)
        add_cone(out);
    if (rw_any((link->ball->lower_twist > -INFINITY) | (link->ball->upper_twist < INFINITY)))
        add_twist_limits(out, planes, relative);
    link->driven = rw_any(driven);
    if (link->driven)
        add_motors(out, planes, driven);
}
