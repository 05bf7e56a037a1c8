/// Turns the definition of a soft body into its state.
#include "soft/check.h"

#include <float.h>
#include <string.h>

#include "shapes/dvec.h"
#include "soft/bounds.h"
#include "soft/constraints.h"
#include "soft/generate.h"
#include "soft/solve.h"
#include "soft/store.h"
#include "world/body_check.h"

static rw_status take_node(const rw_world *world, rw_soft_state *state, size_t index,
                           const rw_soft_node *node, rw_error *error)
{
    const float *rest_position = node->has_rest_position ? node->rest_position : node->position;
    if (!world->expects_progress) {
        RW_TRY(rw_check_point("position", node->position, error));
        RW_TRY(rw_check_length(error, "velocity", node->velocity, RW_DIM, RW_MAX_SPEED));
        state->particles[index].position = rw_vector_from(node->position);
        state->particles[index].velocity = rw_vector_from(node->velocity);
    }
    RW_TRY(rw_check_point("rest_position", rest_position, error));
    RW_TRY(rw_check_number(error, "mass", node->mass, RW_MIN_NODE_MASS, RW_MAX_NODE_MASS));
    state->rest_positions[index] = rw_vector_from(rest_position);
    state->masses[index] = node->mass;
    return RW_OK;
}

static float distance_as_placed(const rw_soft_state *state, uint32_t a, uint32_t b)
{
    return rw_length(rw_sub(state->rest_positions[a], state->rest_positions[b]));
}

static rw_status take_link(rw_soft_state *state, rw_soft_link link, rw_error *error)
{
    RW_TRY(rw_check_ends(state, link.a, link.b, error));
    if (link.rest_length != RW_AS_PLACED)
        RW_TRY(rw_check_rest_length("rest_length", link.rest_length, error));
    RW_TRY(rw_check_strength(link.strength, error));
    *rw_append(&state->links) = link;
    return RW_OK;
}

static rw_status take_entry(rw_soft_state *state, const float *given, uint32_t a, uint32_t b,
                            rw_error *error)
{
    float length = given ? given[rw_symmetric_index(a, b)] : distance_as_placed(state, a, b);
    RW_TRY(rw_check_rest_length("", length, error));
    if (a == b && length != 0)
        return rw_fail(error, RW_INVALID, "",
                       "is on the diagonal, as node %u's distance from itself, and must be 0, but "
                       "is %g",
                       a, length);
    *rw_rest_length_at(state, a, b) = length;
    return RW_OK;
}

static rw_status take_matrix(rw_soft_state *state, const rw_soft_def *def, rw_error *error)
{
    uint32_t count = state->node_count;
    if (count > RW_MAX_DENSE_NODES)
        return rw_fail(error, RW_LIMIT, "nodes",
                       "has %u entries, but the limit is %d for a matrix; give links instead",
                       count, RW_MAX_DENSE_NODES);
    if (def->rest_length_count > 0 && def->rest_length_count != RW_TRIANGLE(count))
        return rw_fail(
            error, RW_INVALID, "rest_lengths",
            "has %zu numbers, but %u nodes need %u: the lower triangle with its diagonal",
            def->rest_length_count, count, RW_TRIANGLE(count));
    state->rest_lengths.cell_size = sizeof(float);
    rw_symmetric_grow(&state->rest_lengths, count);
    const float *given = def->rest_length_count > 0 ? def->rest_lengths : NULL;
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b <= a; b++)
            RW_TRY(rw_within(take_entry(state, given, a, b, error), "rest_lengths",
                             rw_symmetric_index(a, b), error));
    return RW_OK;
}

static rw_status take_simplex(const rw_soft_state *state, rw_indices *list, const uint32_t *nodes,
                              size_t size, rw_error *error)
{
    for (size_t k = 0; k < size; k++) {
        RW_TRY(rw_within(rw_check_node(state, "", nodes[k], error), "nodes", k, error));
        for (size_t earlier = 0; earlier < k; earlier++)
            if (nodes[earlier] == nodes[k])
                return rw_fail(error, RW_INVALID, "nodes", "has node %u twice", nodes[k]);
        *rw_append(list) = nodes[k];
    }
    return RW_OK;
}

static rw_status take_parts(const rw_world *world, rw_soft_state *state, const rw_soft_def *def,
                            rw_error *error)
{
    if (def->node_count == 0)
        return rw_fail(error, RW_INVALID, "nodes",
                       "is empty: give nodes, or a rope, cloth, block or ball");
    RW_TRY(rw_check_count("nodes", def->node_count, RW_MAX_SOFT_NODES, error));
    RW_TRY(rw_check_count("links", def->link_count, RW_MAX_SOFT_LINKS, error));
    RW_TRY(rw_check_count("cells", def->cell_count, RW_MAX_SOFT_SIMPLICES, error));
    RW_TRY(rw_check_count("faces", def->face_count, RW_MAX_SOFT_SIMPLICES, error));
    rw_allocate_nodes(state, def->node_count);
    RW_TRY_EACH(i, "nodes", def->node_count, take_node(world, state, i, &def->nodes[i], error));
    RW_TRY_EACH(i, "links", def->link_count, take_link(state, def->links[i], error));
    RW_TRY_EACH(
        i, "cells", def->cell_count,
        take_simplex(state, &state->cells, def->cells + i * (RW_DIM + 1), RW_DIM + 1, error));
    RW_TRY_EACH(i, "faces", def->face_count,
                take_simplex(state, &state->faces, def->faces + i * RW_DIM, RW_DIM, error));
    if (def->link_count == 0 && !def->sparse)
        return take_matrix(state, def, error);
    if (def->rest_length_count > 0)
        return rw_fail(error, RW_INVALID, "rest_lengths", "cannot be given together with links");
    return RW_OK;
}

static rw_status take_generated(rw_soft_state *state, const rw_soft_def *def, rw_error *error)
{
    const char *extra = def->node_count          ? "nodes"
                        : def->link_count        ? "links"
                        : def->rest_length_count ? "rest_lengths"
                        : def->cell_count        ? "cells"
                        : def->face_count        ? "faces"
                                                 : NULL;
    if (extra)
        return rw_fail(error, RW_INVALID, extra,
                       "cannot be given together with a rope, cloth, block or ball");
    RW_TRY(rw_generate(&def->generator, state, error));
    for (uint32_t node = 0; node < state->node_count; node++) {
        state->particles[node].position = state->rest_positions[node];
        state->masses[node] = 1 / (float)state->node_count;
    }
    return RW_OK;
}

/// NaN if they have none.
static double rest_length_between(const rw_soft_state *state, const rw_map *links, uint32_t a,
                                  uint32_t b)
{
    if (rw_is_dense(state))
        return *rw_rest_length_at(state, a, b);
    uint32_t link = rw_map_get(links, rw_unordered_key(a, b));
    return a == b ? 0 : link == RW_NONE ? NAN : state->links.items[link].rest_length;
}

/// The lengths give the inner products of the cell's edges, and Cholesky's factor of those gives
/// its heights. NaN if a length is missing, or no cell has them.
static double volume_of_lengths(const rw_soft_state *state, const rw_map *links,
                                const uint32_t *cell)
{
    rw_dvec edges[RW_DIM] = {0};
    double product = 1, squares[RW_DIM];
    for (int i = 0; i < RW_DIM; i++) {
        squares[i] = rest_length_between(state, links, cell[0], cell[i + 1]);
        squares[i] *= squares[i];
        for (int j = 0; j <= i; j++) {
            double across = rest_length_between(state, links, cell[i + 1], cell[j + 1]);
            double left =
                0.5 * (squares[i] + squares[j] - across * across) - rw_dvec_dot(edges[i], edges[j]);
            edges[i].c[j] = j < i ? left / edges[j].c[j] : sqrt(left);
        }
        product *= edges[i].c[i];
    }
    return product / rw_cells_in_a_cube();
}

static rw_status take_volume(rw_soft_state *state, const rw_soft_def *def, const rw_map *links,
                             size_t index, rw_error *error)
{
    double volume =
        def->cell_count > 0 && def->cell_volumes ? def->cell_volumes[index] : RW_AS_PLACED;
    if (volume == RW_AS_PLACED) {
        const uint32_t *cell = rw_cell_at(state, index);
        volume = rw_cell_volume(cell, state->rest_positions, sizeof(rw_vector));
        double measured = links ? volume_of_lengths(state, links, cell) : NAN;
        if (isfinite(measured))
            volume = volume < 0 ? -measured : measured;
    }
    RW_TRY(rw_check_number(error, "volume", volume, -FLT_MAX, FLT_MAX));
    *rw_append(&state->cell_volumes) = fabs(volume) < FLT_MIN ? 0 : (float)volume;
    return RW_OK;
}

/// Works out the lengths and the volumes that were not given.
static rw_status take_rest_shape(rw_soft_state *state, const rw_soft_def *def, rw_error *error)
{
    bool has_lengths = def->rest_length_count > 0;
    for (uint32_t i = 0; i < state->links.count; i++) {
        rw_soft_link *link = &state->links.items[i];
        if (link->rest_length == RW_AS_PLACED)
            link->rest_length = distance_as_placed(state, link->a, link->b);
        else
            has_lengths = true;
    }
    rw_map links = {0};
    for (uint32_t i = 0; has_lengths && def->cell_count > 0 && i < state->links.count; i++)
        rw_map_set(&links, rw_unordered_key(state->links.items[i].a, state->links.items[i].b), i);
    rw_status status = RW_OK;
    for (size_t i = 0; status == RW_OK && i < state->cells.count / (RW_DIM + 1); i++)
        status = rw_within(take_volume(state, def, has_lengths ? &links : NULL, i, error), "cells",
                           i, error);
    rw_map_free(&links);
    return status;
}

static rw_status share_mass(rw_soft_state *state, float mass, rw_error *error)
{
    RW_TRY(rw_check_number(error, "mass", mass, RW_MIN_NODE_MASS, RW_MAX_MASS));
    double sum = 0;
    for (uint32_t node = 0; node < state->node_count; node++)
        sum += state->masses[node];
    for (uint32_t node = 0; node < state->node_count; node++) {
        float share = state->masses[node] = (float)(state->masses[node] * (mass / sum));
        if (share < RW_MIN_NODE_MASS || share > RW_MAX_NODE_MASS)
            return rw_fail(error, RW_INVALID, "mass",
                           "gives node %u %g kg, but a node's mass must be from %g to %g", node,
                           share, RW_MIN_NODE_MASS, RW_MAX_NODE_MASS);
    }
    return RW_OK;
}

static rw_status place_nodes(const rw_world *world, rw_soft_state *state, const rw_soft_def *def,
                             rw_error *error)
{
    rw_rotor rotor;
    RW_TRY(rw_check_point("position", def->position, error));
    RW_TRY(rw_check_length(error, "velocity", def->velocity, RW_DIM, RW_MAX_SPEED));
    RW_TRY(rw_check_rotor(def->rotor, &rotor, error));
    rw_frame frame = rw_rotor_frame(rotor);
    state->origin = rw_whole_metres(rw_vector_from(def->position));
    rw_pose pose = {rw_sub(rw_vector_from(def->position), state->origin), frame};
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_particle *particle = &state->particles[node];
        particle->position = rw_to_world(&pose, particle->position);
        particle->velocity =
            rw_add(rw_rotate(&frame, particle->velocity), rw_vector_from(def->velocity));
        rw_set_pinned(state, node, def->node_count > 0 && def->nodes[node].pinned);
        RW_TRY(rw_check_length(error, "velocity", particle->velocity.c, RW_DIM, RW_MAX_SPEED));
    }
    if (!world->expects_progress && !rw_is_soft_in_bounds(world, state))
        return rw_fail(error, RW_INVALID, def->node_count > 0 ? "nodes" : "position",
                       "puts the body outside the world's bounds");
    return RW_OK;
}

static rw_status pin_within(rw_soft_state *state, const rw_pinned_box *box, rw_error *error)
{
    RW_TRY(rw_check_point("min", box->min, error));
    RW_TRY(rw_check_point("max", box->max, error));
    // A box is often given to end exactly on a row of nodes.
    rw_bounds bounds = rw_bounds_widen(
        (rw_bounds){rw_vector_from(box->min), rw_vector_from(box->max)}, 0.1f * RW_MIN_SIZE);
    bool any = false;
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_vector position = rw_node_position(state, node);
        if (rw_bounds_contain(&bounds, &(rw_bounds){position, position})) {
            rw_set_pinned(state, node, true);
            any = true;
        }
    }
    return any ? RW_OK : rw_fail(error, RW_INVALID, "", "holds no node");
}

static rw_status hold_nodes(const rw_world *world, rw_soft_state *state, const rw_soft_def *def,
                            rw_error *error)
{
    RW_TRY(rw_check_count("pinned_within", def->pinned_within_count, RW_MAX_PINNED_BOXES, error));
    RW_TRY(rw_check_count("attachments", def->attachment_count, RW_MAX_SOFT_NODES, error));
    RW_TRY_EACH(i, "pinned", def->pinned_count, rw_check_node(state, "", def->pinned[i], error));
    RW_TRY_EACH(i, "pinned_within", def->pinned_within_count,
                pin_within(state, &def->pinned_within[i], error));
    RW_TRY_EACH(i, "attachments", def->attachment_count,
                rw_check_attachment(world, state, &def->attachments[i], error));
    for (size_t i = 0; i < def->pinned_count; i++)
        rw_set_pinned(state, def->pinned[i], true);
    for (size_t i = 0; i < def->attachment_count; i++)
        rw_write_attachment(world, state, &def->attachments[i]);
    return RW_OK;
}

static rw_status check_cost(const rw_world *world, const rw_soft_state *state, rw_error *error)
{
    if ((world->softs ? world->softs->parts : 0) + rw_soft_parts(state) > RW_MAX_SOFT_PARTS)
        return rw_fail(error, RW_LIMIT, "",
                       "a world's soft bodies have at most %d nodes, links, cells and faces",
                       RW_MAX_SOFT_PARTS);
    return rw_check_step_count(world, state, state->settings.stiffness, rw_link_eigenvalue(state),
                               error);
}

static rw_status make_state(const rw_world *world, const rw_soft_def *def, rw_soft_state *state,
                            rw_error *error)
{
    RW_TRY(rw_choose_id(def->id, world->last_id, &state->id, error));
    if ((unsigned)def->model > RW_MATRIX)
        return rw_fail(error, RW_INVALID, "model", "must be XPBD or MATRIX");
    state->model = def->model;
    RW_TRY(rw_check_soft_settings(world, def->model, &def->settings, error));
    rw_write_soft_settings(world, state, &def->settings);
    RW_TRY(def->generator.kind == RW_NO_GENERATOR ? take_parts(world, state, def, error)
                                                  : take_generated(state, def, error));
    RW_TRY(take_rest_shape(state, def, error));
    if (def->mass != 0)
        RW_TRY(share_mass(state, def->mass, error));
    RW_TRY(place_nodes(world, state, def, error));
    RW_TRY(hold_nodes(world, state, def, error));
    if (state->settings.disabled)
        rw_stop_nodes(state);
    state->awake = !(def->asleep && world->def.allow_sleep);
    for (uint32_t node = 0; node < state->node_count; node++)
        state->awake |= rw_length(state->particles[node].velocity) > 0;
    return check_cost(world, state, error);
}

rw_status rw_world_add_soft_body(rw_world *world, const rw_soft_def *def, uint32_t *id,
                                 rw_error *error)
{
    rw_soft_state state = {0};
    rw_status status = make_state(world, def, &state, error);
    if (status != RW_OK) {
        rw_soft_state_free(&state);
        return status;
    }
    world->last_id = state.id;
    rw_look_for_crushing(world, rw_adopt_soft_state(world, &state));
    if (id)
        *id = state.id;
    return RW_OK;
}
