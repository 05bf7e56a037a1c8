/// This is compiled for four lanes alone.
#include "dynamics/turn.h"

#include "core/entry.h"
#include "core/tuning.h"
#include "dynamics/gather.h"
#include "dynamics/inertia.h"

_Static_assert(sizeof(rw_tumble_row) == sizeof((rw_tumble_row){0}.c), "c must cover the row");

/// From 6D on, a turn of more than a circle must be rebuilt from its matrix, which takes a scalar.
static rw_rotor rotor_of(rw_bivector angles)
{
    const float circle = 6.2831853f;
    rw_rotor rotor = rw_rotor_of_angles(angles);
    for (int lane = 0; RW_DIM >= 6 && lane < RW_LANES; lane++) {
        if (!(rw_bivector_dot(angles, angles)[lane] > circle * circle))
            continue;
        float own_angles[RW_PLANES], own[RW_EVEN_BLADES];
        for (int p = 0; p < RW_PLANES; p++)
            own_angles[p] = angles.c[p][lane];
        rw_write_rotor_of_angles(RW_DIM, own_angles, own);
        for (int i = 0; i < RW_EVEN_BLADES; i++)
            rotor.c[i][lane] = own[i];
    }
    return rotor;
}

/// Takes `from` on by some angles, unless the turn is too large for a float to tell.
RW_INLINE void turn(rw_turn_row *row, rw_rotor from, rw_bivector angles)
{
    rw_rotor rotor = rw_rotor_mul(rotor_of(angles), from);
    rw_mask is_sound = rw_abs(rw_rotor_dot(rotor, rotor) - 1) < 0.01f;
    row->rotor = rw_select_rotor(is_sound, rw_rotor_renormalize(rotor), row->rotor);
    row->frame = rw_rotor_frame(row->rotor);
}

static rw_real median(rw_bivector values)
{
    rw_real found = values.c[0];
    for (int p = RW_PLANES - 1; p >= 0; p--) {
        rw_mask below = {0}, above = {0};
        RW_EACH_PLANE (q) {
            below -= values.c[q] < values.c[p];
            above -= values.c[q] > values.c[p];
        }
        found = rw_select((2 * below <= RW_PLANES) & (2 * above <= RW_PLANES), values.c[p], found);
    }
    return found;
}

/// Turns a body in one of its principal planes, by its momentum in that plane times `factor`.
static void turn_in_plane(rw_rotor *orientation, rw_frame *principal, int p, rw_bivector momentum,
                          rw_real factor)
{
    rw_mask turns = factor != 0;
    if (!rw_any(turns))
        return;
    rw_bivector plane = rw_principal_plane(principal, p);
    rw_real angle = 0.5f * factor * rw_bivector_dot(momentum, plane);
    rw_real half_cos = rw_splat(1), half_sin = rw_splat(0);
    RW_EACH (lane, RW_LANES) {
        rw_phase half = turns[lane] ? rw_phase_of(angle[lane]) : (rw_phase){1, 0};
        half_cos[lane] = half.cos;
        half_sin[lane] = half.sin;
    }
    rw_rotor turned = rw_bivector_mul(plane, *orientation);
    RW_EACH (i, RW_EVEN_BLADES)
        turned.c[i] = half_cos * orientation->c[i] - half_sin * turned.c[i];
    *orientation = rw_select_rotor(turns, turned, *orientation);

    rw_real cos = 1 - 2 * half_sin * half_sin, sin = 2 * half_sin * half_cos;
    rw_vector *axes = principal->axes, low = axes[rw_low_axis(p)], high = axes[rw_high_axis(p)];
    axes[rw_low_axis(p)] =
        rw_select_vector(turns, rw_add_scaled(rw_scale(low, cos), high, sin), low);
    axes[rw_high_axis(p)] =
        rw_select_vector(turns, rw_add_scaled(rw_scale(high, cos), low, -sin), high);
}

// The energy is that of a ball, plus a term for each principal plane. Each alone is an exact
// rotation that keeps the momentum. The ball's commutes with the others, and those are taken there
// and back again: a symmetric splitting, in which the energy does not drift.
static void turn_freely(rw_tumble_row *row, rw_frame principal, rw_bivector inverse_moments,
                        rw_bivector momentum, float time)
{
    rw_rotor orientation = row->turn.rotor;
    rw_bivector angles = row->turn.angles;
    rw_mask is_free = row->follows == 0;
    if (rw_any(is_free)) {
        rw_real ball = median(inverse_moments);
        rw_bivector spin =
            rw_bivector_stretch(rw_unrotate_bivector(&principal, momentum), inverse_moments);
        angles = rw_select_bivector(is_free, rw_bivector_scale(momentum, ball * time), angles);
        rw_real angle = rw_max(rw_bivector_length(spin) * time, rw_bivector_length(angles));
        rw_real most = rw_min(angle / RW_TUMBLE_ANGLE, rw_splat(RW_TUMBLE_STEPS - 1));
        rw_mask steps = 1 + __builtin_convertvector(most, rw_mask);
        rw_real half_step = 0.5f * time / __builtin_convertvector(steps, rw_real);
        steps &= is_free;
        for (int step = 0; rw_any(steps > step); step++) {
            for (int k = 0; k < 2 * RW_PLANES; k++) {
                int p = k < RW_PLANES ? k : 2 * RW_PLANES - 1 - k;
                turn_in_plane(&orientation, &principal, p, momentum,
                              rw_only_if(steps > step, (inverse_moments.c[p] - ball) * half_step));
            }
        }
    }
    turn(&row->turn, orientation, angles);
}

static rw_frame principal_axes(const rw_tumble_row *row)
{
    rw_frame axes;
    for (int i = 0; i < RW_DIM; i++)
        axes.axes[i] = rw_rotate(&row->turn.frame, row->principal.axes[i]);
    return axes;
}

static void tumble(rw_tumble_row *row, float time)
{
    rw_mask pushed = row->pushed != 0;
    rw_bivector moments = row->moments, inverse_moments, momentum = row->momentum, mean = momentum;
    RW_EACH_PLANE (p)
        inverse_moments.c[p] = 1 / moments.c[p];
    rw_frame before = principal_axes(row);
    if (rw_any(pushed)) {
        rw_bivector mean_spin = rw_bivector_scale(row->turn.angles, rw_splat(1 / time));
        mean = rw_select_bivector(pushed, rw_momentum_of_spin(&before, moments, mean_spin), mean);
        momentum =
            rw_select_bivector(pushed, rw_momentum_of_spin(&before, moments, row->spin), momentum);
    }
    turn_freely(row, before, inverse_moments, mean, time);

    rw_frame after = principal_axes(row);
    rw_real energy = rw_bivector_dot(row->spin, momentum);
    row->spin = rw_momentum_of_spin(&after, inverse_moments, momentum);
    // A thin body that was struck late in the tick has turned by another momentum than it ends
    // with, which could give it any spin about its length. Then the momentum turns along.
    rw_mask gains = pushed & (rw_bivector_dot(row->spin, momentum) > 1.01f * energy);
    if (rw_any(gains)) {
        momentum = rw_select_bivector(
            gains, rw_rotate_bivector(&after, rw_unrotate_bivector(&before, momentum)), momentum);
        row->spin = rw_momentum_of_spin(&after, inverse_moments, momentum);
    }
    row->momentum = momentum;
    row->inverse_inertia = rw_inverse_inertia(&after, moments, row->mass);
}

/// Spare lanes repeat the last row.
RW_INLINE rw_rows rows_from(float *rows, size_t size, uint32_t first, uint32_t count)
{
    rw_rows found;
    RW_EACH (lane, RW_LANES)
        found.of[lane] =
            rows + (first + lane < count ? first + lane : count - 1) * size / sizeof(rw_real);
    return found;
}

void rw_turn_rows(float *rows, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += RW_LANES) {
        rw_turn_row row;
        rw_rows from = rows_from(rows, sizeof row, first, count);
        rw_gather_long(row.c, from, sizeof row);
        turn(&row, row.rotor, row.angles);
        rw_scatter_long(row.c, from, sizeof row);
    }
}

void rw_tumble_rows(float *rows, uint32_t count, float time)
{
    for (uint32_t first = 0; first < count; first += RW_LANES) {
        rw_tumble_row row;
        rw_rows from = rows_from(rows, sizeof row, first, count);
        rw_gather_long(row.c, from, sizeof row);
        tumble(&row, time);
        rw_scatter_long(row.c, from, sizeof row);
    }
}
