/// XPBD is Macklin, Müller and Chentanez's, with one iteration a step as in their "Small Steps". It
/// is written on velocities: a difference of float positions would lose momentum to rounding.
#include "soft/kernels.h"

#include <string.h>

#include "soft/tuning.h"

enum {
    VELOCITY = RW_PARTICLE_ROW, ///< where that row begins in a particle
    BLADES = 1 << RW_DIM,
    BATCHES_AT_ONCE = 8,
};

typedef struct rows {
    float *of[RW_LANES];
} rows;

/// A row of a particle.
typedef struct weighted {
    rw_vector vector;
    rw_real weight;
} weighted;

RW_INLINE rw_real normal_impulse(const float *values)
{
    rw_real lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

RW_INLINE rows rows_at(float *first, const uint32_t *offsets)
{
    rows at;
    RW_EACH (lane, RW_LANES)
        at.of[lane] = first + offsets[lane];
    return at;
}

RW_INLINE weighted gather(float *first, const uint32_t *offsets)
{
    rw_real lanes[RW_PARTICLE_ROW];
    rw_gather(lanes, rows_at(first, offsets).of, RW_PARTICLE_ROW);
    weighted row = {.weight = lanes[RW_DIM]};
    RW_EACH_AXIS (i)
        row.vector.c[i] = lanes[i];
    return row;
}

RW_INLINE void scatter(rw_vector vector, rows to)
{
    rw_real lanes[RW_PARTICLE_ROW] = {0};
    RW_EACH_AXIS (i)
        lanes[i] = vector.c[i];
    rw_scatter(lanes, to.of, RW_PARTICLE_ROW);
}

/// Nodes that coincide are taken to lie along x. Takes and returns the square of the span.
RW_INLINE rw_real part_coincident(rw_vector *span, rw_real square)
{
    const float least = 1e-7f;
    rw_mask coincident = square < 0.01f * least * least;
    if (__builtin_expect(!rw_any(coincident), true))
        return square;
    span->c[0] = rw_select(coincident, rw_splat(least), span->c[0]);
    return rw_dot(*span, *span);
}

#define EACH_PART(batch, lane, batches, count)                                                     \
    for (__typeof__(*(batches)) *(batch) = (batches); (batch) < (batches) + (count); (batch)++)    \
        for (int(lane) = 0; (lane) < RW_BATCH; (lane) += RW_LANES)

/// Links on their way through solve_links.
typedef struct strain {
    rw_vector span, velocity_a, velocity_b;
    rw_real give_a, give_b, square, parting, pull;
} strain;

RW_INLINE void measure(const rw_soft_task *task, const rw_link_batch *links, int lane, strain *out)
{
    const uint32_t *at_a = links->a + lane, *at_b = links->b + lane;
    weighted a = gather(task->particles, at_a), b = gather(task->particles, at_b);
    rw_vector span = rw_sub(b.vector, a.vector);
    out->give_a = a.weight;
    out->give_b = b.weight;
    rw_vector velocity_a = out->velocity_a = gather(task->particles + VELOCITY, at_a).vector;
    rw_vector velocity_b = out->velocity_b = gather(task->particles + VELOCITY, at_b).vector;
    rw_vector parting = rw_sub(velocity_b, velocity_a);
    span = rw_add_scaled(span, parting, rw_splat(task->implicit * task->step));
    out->span = span;
    out->square = rw_dot(span, span);
    out->parting = rw_dot(span, parting);
}

RW_INLINE void find_pull(const rw_soft_task *task, const rw_link_batch *links, int lane,
                         strain *link)
{
    float h = task->step;
    rw_real square = part_coincident(&link->span, link->square), length = rw_sqrt(square);
    rw_real spring = normal_impulse(links->strength + lane) * (h * task->stiffness);
    rw_real damper = normal_impulse(links->critical + lane) * (h * task->damping);
    rw_real stretch = length - normal_impulse(links->rest_length + lane) * task->rest_scale;
    rw_real inverse_mass = link->give_a + link->give_b, eigenvalue = inverse_mass * (h * spring);
    rw_real yielding = rw_max(1 + task->implicit * eigenvalue, task->max_degree * eigenvalue) +
                       inverse_mass * damper;
    link->pull = (spring * stretch * length + damper * link->parting) / (yielding * square);
}

RW_INLINE void pull(const rw_soft_task *task, const rw_link_batch *links, int lane,
                    const strain *link)
{
    float *velocities = task->particles + VELOCITY;
    scatter(rw_add_scaled(link->velocity_a, link->span, link->pull * link->give_a),
            rows_at(velocities, links->a + lane));
    scatter(rw_sub(link->velocity_b, rw_scale(link->span, link->pull * link->give_b)),
            rows_at(velocities, links->b + lane));
}

/// One link is a long chain of steps that wait for each other, so several take each step together.
static void solve_links(const rw_soft_task *shared)
{
    const rw_soft_task task = *shared; // which no store to a particle can change
    strain strains[BATCHES_AT_ONCE * RW_BATCH / RW_LANES], *next;
    const rw_link_batch *first = task.links;
    for (uint32_t count, left = task.link_batches; left > 0; first += count, left -= count) {
        count = first->alike < BATCHES_AT_ONCE ? first->alike : BATCHES_AT_ONCE;
        next = strains;
        EACH_PART (links, lane, first, count)
            measure(&task, links, lane, next++);
        next = strains;
        EACH_PART (links, lane, first, count)
            find_pull(&task, links, lane, next++);
        next = strains;
        EACH_PART (links, lane, first, count)
            pull(&task, links, lane, next++);
    }
}

static void sum_offsets(const rw_soft_task *shared)
{
    const rw_soft_task task = *shared;
    float *forces = task.probes + VELOCITY;
    EACH_PART (links, lane, task.links, task.link_batches) {
        const uint32_t *at_a = links->a + lane, *at_b = links->b + lane;
        rw_vector span = rw_sub(gather(task.probes, at_b).vector, gather(task.probes, at_a).vector);
        rw_real length = rw_sqrt(part_coincident(&span, rw_dot(span, span)));
        rw_real stretch = length - normal_impulse(links->rest_length + lane) * task.rest_scale;
        rw_vector pull = rw_scale(span, normal_impulse(links->strength + lane) * task.stiffness *
                                            stretch / length);
        rw_vector on_a = gather(forces, at_a).vector, on_b = gather(forces, at_b).vector;
        scatter(rw_add(on_a, pull), rows_at(forces, at_a));
        scatter(rw_sub(on_b, pull), rows_at(forces, at_b));
    }
}

/// Visits the axes of each blade, upward or downward. The blade is a term of the outer product of
/// the edges up to `edge`, in which `rest` is multiplied by that edge's part along the axis.
#define EACH_TERM(upward, ...)                                                                     \
    RW_EACH (high, BLADES / 4)                                                                     \
        RW_EACH (low, 4)                                                                           \
            RW_EACH_AXIS (axis) {                                                                  \
                int blade = (upward) ? 4 * high + low : BLADES - 1 - (4 * high + low);             \
                int rest = blade & ~(1 << axis), edge = __builtin_popcount(rest);                  \
                float sign = __builtin_parity(rest >> axis) ? -1.0f : 1.0f;                        \
                if (rest != blade) {                                                               \
                    __VA_ARGS__                                                                    \
                }                                                                                  \
            }

/// The outer product of n edges. Going back through its terms gives its gradient by each edge.
RW_INLINE rw_real volume_of(const rw_vector *edges, rw_vector *gradients)
{
    const rw_real nothing = rw_splat(-0.0f); // the one zero whose addition the compiler may drop
    rw_real blades[BLADES], by_blade[BLADES];
    RW_EACH (high, BLADES / 4)
        RW_EACH (low, 4)
            blades[4 * high + low] = by_blade[4 * high + low] = nothing;
    RW_EACH_AXIS (edge)
        RW_EACH_AXIS (axis)
            gradients[edge].c[axis] = nothing;
    blades[0] = by_blade[BLADES - 1] = rw_splat(1);
    EACH_TERM(true, blades[blade] += sign * (blades[rest] * edges[edge].c[axis]);)
    EACH_TERM(false, gradients[edge].c[axis] += sign * (by_blade[blade] * blades[rest]);
              by_blade[rest] += sign * (by_blade[blade] * edges[edge].c[axis]);)
    return blades[BLADES - 1];
}

/// Cell after cell, so that the sums round alike at every width.
RW_INLINE void push_corners(float *sums, const rw_cell_batch *cells, int first,
                            const rw_vector *impulses)
{
    float rows_by_corner[RW_DIM + 1][RW_LANES][RW_PARTICLE_ROW];
    RW_EACH (corner, RW_DIM + 1) {
        rows to;
        RW_EACH (lane, RW_LANES)
            to.of[lane] = rows_by_corner[corner][lane];
        scatter(impulses[corner], to);
    }
    for (int lane = 0; lane < RW_LANES; lane++) {
        RW_EACH (corner, RW_DIM + 1) {
            rw_quad *sum = (rw_quad *)(sums + cells->corners[corner][first + lane]);
            RW_EACH (quad, RW_PARTICLE_ROW / 4)
                sum[quad] += ((const rw_quad *)rows_by_corner[corner][lane])[quad];
        }
    }
}

/// A node can have thousands of cells, so these do not take turns. All act at once, and each gets
/// a share of the node's mass, in the probe: Tonge, Benevolenski and Voroshilov's mass splitting.
static uint32_t solve_cells(const rw_soft_task *shared)
{
    const rw_soft_task task = *shared;
    float h = task.step;
    rw_mask crushed = {0};
    EACH_PART (cells, lane, task.cells, task.cell_batches) {
        rw_real size = normal_impulse(cells->size + lane) * task.rest_scale, shrink = 1 / size;
        weighted corners[RW_DIM + 1];
        rw_vector edges[RW_DIM], gradients[RW_DIM + 1];
        RW_EACH (k, RW_DIM + 1)
            corners[k] = gather(task.probes, cells->corners[k] + lane);
        RW_EACH_AXIS (k)
            edges[k] = rw_scale(rw_sub(corners[k + 1].vector, corners[0].vector), shrink);
        rw_real volume = volume_of(edges, gradients + 1);
        gradients[0] = rw_negate(gradients[1]);
        RW_EACH (k, RW_DIM - 1)
            gradients[0] = rw_sub(gradients[0], gradients[k + 2]);

        // A cell that is all but a point has no slope to speak of, and must not take it for one.
        rw_real inverse_mass = rw_splat(-0.0f);
        RW_EACH (k, RW_DIM + 1)
            inverse_mass +=
                corners[k].weight * rw_max(rw_dot(gradients[k], gradients[k]), rw_splat(0.5f));
        rw_real spring = rw_splat(h * task.cell_stiffness), eigenvalue = h * spring * inverse_mass;
        rw_real push =
            size * (1 - volume) * (spring / rw_max(1 + task.implicit * eigenvalue, eigenvalue));
        rw_mask finite = (inverse_mass < 1e30f) & (push * push < 1e36f);
        RW_EACH (k, RW_DIM + 1)
            gradients[k] = rw_scale(gradients[k], push);
        if (__builtin_expect(rw_any(~finite), false))
            RW_EACH (k, RW_DIM + 1)
                RW_EACH_AXIS (i)
                    gradients[k].c[i] = rw_only_if(finite, gradients[k].c[i]);
        push_corners(task.probes + VELOCITY, cells, lane, gradients);
        crushed -= (volume < RW_CRUSHED_VOLUME) & (inverse_mass > 0);
    }
    uint32_t count = 0;
    RW_EACH (lane, RW_LANES)
        count += crushed[lane];
    return count;
}

const rw_soft_kernels *RW_IN_LANES(rw_soft_kernels)(void)
{
    static const rw_soft_kernels kernels = {solve_links, sum_offsets, solve_cells};
    return &kernels;
}
