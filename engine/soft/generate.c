/// Each is a lattice of cubes, of 1, n - 1 or n dimensions. A cube is cut into Kuhn's simplices,
/// one for each order of single steps along its diagonal. The diagonals all point away from the
/// middle, so that the body leans to no side and no cell of a ball is flat.
#include "soft/generate.h"

#include <stdio.h>

#include "core/check.h"

typedef struct lattice {
    const char *name;
    int rank;
    uint32_t counts[RW_DIM], strides[RW_DIM + 1];
    rw_vector centre, half_axes[RW_DIM];
    bool round;
    float shear, bending;
    rw_indices *simplices; ///< where they go, or NULL
} lattice;

static rw_status check_part(const lattice *grid, const char *member, int index, double value,
                            double low, double high, rw_error *error)
{
    char field[sizeof error->field];
    (void)snprintf(field, sizeof field, index < 0 ? "%s.%s" : "%s.%s[%d]", grid->name, member,
                   index);
    return rw_check_number(error, field, value, low, high);
}

static rw_status plan_rope(const rw_generator *given, lattice *grid, rw_error *error)
{
    RW_TRY(rw_check_length(error, "rope.from", given->from, RW_DIM, RW_MAX_COORDINATE));
    RW_TRY(rw_check_length(error, "rope.to", given->to, RW_DIM, RW_MAX_COORDINATE));
    rw_vector from = rw_vector_from(given->from), to = rw_vector_from(given->to);
    if (rw_length(rw_sub(to, from)) < RW_MIN_SIZE)
        return rw_fail(error, RW_INVALID, "rope.to", "must be at least %g from the other end",
                       RW_MIN_SIZE);
    grid->centre = rw_scale(rw_add(from, to), 0.5f);
    grid->half_axes[0] = rw_scale(rw_sub(to, from), 0.5f);
    grid->counts[0] = given->counts[0];
    return check_part(grid, "count", -1, given->counts[0], 2, RW_MAX_SOFT_NODES, error);
}

static rw_status plan_box(const rw_generator *given, lattice *grid, rw_error *error)
{
    for (int i = 0; i < grid->rank; i++) {
        RW_TRY(check_part(grid, "half_extents", i, given->half_extents[i], RW_MIN_SIZE, RW_MAX_SIZE,
                          error));
        RW_TRY(check_part(grid, "counts", i, given->counts[i], 2, RW_MAX_SOFT_NODES, error));
        int axis = i + (i > 0 && grid->rank < RW_DIM);
        grid->half_axes[i] = rw_scale(rw_axis(axis), given->half_extents[i]);
        grid->counts[i] = given->counts[i];
    }
    return RW_OK;
}

static rw_status plan_ball(const rw_generator *given, lattice *grid, rw_error *error)
{
    RW_EACH_AXIS (i) {
        grid->half_axes[i] = rw_scale(rw_axis(i), given->radius);
        grid->counts[i] = given->counts[0];
    }
    RW_TRY(check_part(grid, "radius", -1, given->radius, RW_MIN_SIZE, RW_MAX_SIZE, error));
    return check_part(grid, "count", -1, given->counts[0], 3, RW_MAX_SOFT_NODES, error);
}

static rw_status plan(const rw_generator *given, rw_soft_state *state, lattice *grid,
                      rw_error *error)
{
    switch (given->kind) {
    case RW_ROPE:
        *grid = (lattice){"rope", 1, .bending = given->bending};
        return plan_rope(given, grid, error);
    case RW_CLOTH:
        *grid = (lattice){"cloth", RW_DIM - 1, .shear = given->shear, .bending = given->bending,
                          .simplices = &state->faces};
        return plan_box(given, grid, error);
    case RW_BLOCK:
        *grid = (lattice){"block", RW_DIM, .shear = 1, .simplices = &state->cells};
        return plan_box(given, grid, error);
    case RW_SOFT_BALL:
        *grid = (lattice){"ball", RW_DIM, .round = true, .shear = 1, .simplices = &state->cells};
        return plan_ball(given, grid, error);
    default:
        return rw_fail(error, RW_INVALID, "generator", "must be a rope, cloth, block or ball");
    }
}

static rw_status check_size(const lattice *grid, rw_error *error)
{
    double nodes = 1, simplices = grid->simplices != NULL, nodes_and_links = 1;
    for (int i = 0; i < grid->rank; i++) {
        nodes *= grid->counts[i];
        simplices *= (i + 1.0) * (grid->counts[i] - 1);
        nodes_and_links *= 2.0 * grid->counts[i] - 1;
    }
    double links = nodes_and_links - nodes + (grid->bending > 0 ? grid->rank * nodes : 0);
    if (nodes > RW_MAX_SOFT_NODES || links > RW_MAX_SOFT_LINKS || simplices > RW_MAX_SOFT_SIMPLICES)
        return rw_fail(
            error, RW_LIMIT, grid->name,
            "would have %.0f nodes, %.0f links and %.0f simplices in %dD, but the limits "
            "are %d, %d and %d",
            nodes, links, simplices, RW_DIM, RW_MAX_SOFT_NODES, RW_MAX_SOFT_LINKS,
            RW_MAX_SOFT_SIMPLICES);
    return RW_OK;
}

static uint32_t index_along(const lattice *grid, uint32_t node, int axis)
{
    return node / grid->strides[axis] % grid->counts[axis];
}

static rw_vector place(const lattice *grid, uint32_t node)
{
    rw_vector unit = {0}, position = grid->centre;
    for (int i = 0; i < grid->rank; i++) {
        float last = (float)grid->counts[i] - 1;
        unit.c[i] = (2 * (float)index_along(grid, node, i) - last) / last;
    }
    if (grid->round)
        unit = rw_scale(rw_normalize(unit), fabsf(unit.c[rw_longest_axis(unit)]));
    for (int i = 0; i < grid->rank; i++)
        position = rw_add_scaled(position, grid->half_axes[i], unit.c[i]);
    return position;
}

/// Adds the simplices that begin with these corners, and go on along the axes that are left.
static void add_paths(const lattice *grid, const uint32_t *steps, uint32_t *corners, int count,
                      uint32_t axes_left)
{
    for (int k = 0; axes_left == 0 && k < count; k++)
        *rw_append(grid->simplices) = corners[k];
    for (int i = 0; i < grid->rank; i++) {
        if (axes_left >> i & 1) {
            corners[count] = corners[count - 1] + steps[i];
            add_paths(grid, steps, corners, count + 1, axes_left ^ 1U << i);
        }
    }
}

/// Adds the diagonal of the cube that reaches from a node along some axes, if there is such a cube.
static void add_cube(const lattice *grid, rw_soft_state *state, uint32_t lowest, uint32_t axes)
{
    uint32_t steps[RW_DIM] = {0}, corners[RW_DIM + 1] = {lowest}, end = lowest;
    for (int i = 0; i < grid->rank; i++) {
        if (!(axes >> i & 1))
            continue;
        uint32_t index = index_along(grid, lowest, i);
        if (index + 1 == grid->counts[i])
            return;
        bool backward = 2 * (index + 1) < grid->counts[i];
        steps[i] = backward ? -grid->strides[i] : grid->strides[i];
        *(backward ? &corners[0] : &end) += grid->strides[i];
    }
    float strength = axes & (axes - 1) ? grid->shear : 1;
    *rw_append(&state->links) = (rw_soft_link){corners[0], end, RW_AS_PLACED, strength};
    if (grid->simplices && axes + 1 == 1U << grid->rank)
        add_paths(grid, steps, corners, 1, axes);
}

rw_status rw_generate(const rw_generator *generator, rw_soft_state *state, rw_error *error)
{
    lattice grid;
    RW_TRY(plan(generator, state, &grid, error));
    RW_TRY(check_part(&grid, "shear", -1, grid.shear, 0, RW_MAX_SOFT_FACTOR, error));
    RW_TRY(check_part(&grid, "bending", -1, grid.bending, 0, RW_MAX_SOFT_FACTOR, error));
    RW_TRY(check_size(&grid, error));
    grid.strides[0] = 1;
    for (int i = 0; i < grid.rank; i++)
        grid.strides[i + 1] = grid.strides[i] * grid.counts[i];

    rw_allocate_nodes(state, grid.strides[grid.rank]);
    for (uint32_t node = 0; node < state->node_count; node++) {
        state->rest_positions[node] = place(&grid, node);
        for (uint32_t axes = 1; axes < 1U << grid.rank; axes++)
            add_cube(&grid, state, node, axes);
        for (int i = 0; i < grid.rank && grid.bending > 0; i++)
            if (index_along(&grid, node, i) + 2 < grid.counts[i])
                *rw_append(&state->links) =
                    (rw_soft_link){node, node + 2 * grid.strides[i], RW_AS_PLACED, grid.bending};
    }
    return RW_OK;
}
