#include "soft/check.h"

#include <stdio.h>
#include <string.h>

#include "soft/constraints.h"
#include "world/body_check.h"

rw_status rw_within(rw_status status, const char *list, size_t index, rw_error *error)
{
    if (status == RW_OK || !error)
        return status;
    char inner[sizeof error->field];
    memcpy(inner, error->field, sizeof inner);
    (void)snprintf(error->field, sizeof error->field, "%.24s[%u]%s%.48s", list, (unsigned)index,
                   *inner ? "." : "", inner);
    return status;
}

rw_status rw_check_count(const char *list, size_t count, size_t limit, rw_error *error)
{
    if (count > limit)
        return rw_fail(error, RW_LIMIT, list, "has %zu entries, but the limit is %zu", count,
                       limit);
    return RW_OK;
}

rw_status rw_check_node(const rw_soft_state *state, const char *field, uint32_t node,
                        rw_error *error)
{
    if (node >= state->node_count)
        return rw_fail(error, RW_INVALID, field, "is %u, but the nodes are 0 to %u", node,
                       state->node_count - 1);
    return RW_OK;
}

rw_status rw_check_point(const char *field, const float *point, rw_error *error)
{
    return rw_check_numbers(error, field, point, RW_DIM, -RW_MAX_COORDINATE, RW_MAX_COORDINATE);
}

rw_status rw_check_ends(const rw_soft_state *state, uint32_t a, uint32_t b, rw_error *error)
{
    RW_TRY(rw_check_node(state, "a", a, error));
    RW_TRY(rw_check_node(state, "b", b, error));
    if (a == b)
        return rw_fail(error, RW_INVALID, "b", "is %u, as a is, but a link joins two nodes", b);
    return RW_OK;
}

rw_status rw_check_rest_length(const char *field, float length, rw_error *error)
{
    return rw_check_number(error, field, length, 0, 2 * RW_DIM * RW_MAX_COORDINATE);
}

rw_status rw_check_strength(float strength, rw_error *error)
{
    return rw_check_number(error, "strength", strength, 0, RW_MAX_SOFT_FACTOR);
}

rw_status rw_check_attachment(const rw_world *world, const rw_soft_state *state,
                              const rw_attachment *attachment, rw_error *error)
{
    uint32_t slot;
    RW_TRY(rw_check_node(state, "node", attachment->node, error));
    RW_TRY(rw_find_body(world, "body", attachment->body, &slot, error));
    // One that is not given spans the way between any two points.
    const float farthest = 2 * RW_DIM * RW_MAX_COORDINATE;
    return rw_check_numbers(error, "anchor", attachment->anchor,
                            attachment->has_anchor ? RW_DIM : 0, -farthest, farthest);
}

static rw_status check_damping(rw_soft_model model, float damping, rw_error *error)
{
    if (model == RW_MATRIX && damping <= 0)
        return rw_fail(error, RW_INVALID, "damping",
                       "must be above 0 and at most 1 for MATRIX (1 is undamped), but is %g",
                       damping);
    return rw_check_number(error, "damping", damping, 0, 1);
}

rw_status rw_check_soft_settings(const rw_world *world, rw_soft_model model,
                                 const rw_soft_settings *settings, rw_error *error)
{
    uint32_t index;
    const float most = RW_MAX_SOFT_FACTOR;
    RW_TRY(rw_check_name(error, "name", settings->name));
    RW_TRY(rw_check_color(error, settings->color));
    RW_TRY(rw_names_find(&world->tables.layers, "layer", settings->layer, &index, error));
    RW_TRY(rw_names_find(&world->tables.materials, "material", settings->material, &index, error));
    RW_TRY(rw_check_number(error, "stiffness", settings->stiffness, 0, RW_MAX_SOFT_STIFFNESS));
    RW_TRY(check_damping(model, settings->damping, error));
    RW_TRY(rw_check_number(error, "node_radius", settings->node_radius, 0, RW_MAX_SIZE));
    RW_TRY(rw_check_number(error, "volume_stiffness", settings->volume_stiffness, 0, most));
    RW_TRY(rw_check_number(error, "rest_scale", settings->rest_scale, 1 / (double)most, most));
    RW_TRY(rw_check_number(error, "tear_strain", settings->tear_strain, 0, most));
    RW_TRY(rw_check_number(error, "drag", settings->drag, 0, RW_MAX_DAMPING));
    return rw_check_number(error, "substeps", settings->substeps, 0, RW_MAX_SOFT_SUBSTEPS);
}

rw_status rw_check_step_count(const rw_world *world, const rw_soft_state *state, float stiffness,
                              float link_eigenvalue, rw_error *error)
{
    float excess = rw_matrix_steps(world, stiffness, link_eigenvalue) / RW_MAX_SOFT_SUBSTEPS;
    if (state->model == RW_MATRIX && excess > 1)
        return rw_fail(error, RW_LIMIT, "stiffness",
                       "is %g, but MATRIX would need over %d substeps a tick above %.3g with these "
                       "masses and links; XPBD takes any stiffness",
                       stiffness, RW_MAX_SOFT_SUBSTEPS, stiffness / (excess * excess));
    return RW_OK;
}

void rw_write_soft_settings(const rw_world *world, rw_soft_state *state,
                            const rw_soft_settings *settings)
{
    const char *old_name = state->settings.name;
    state->layer = rw_names_index(&world->tables.layers, settings->layer);
    state->material = rw_names_index(&world->tables.materials, settings->material);
    state->settings = *settings;
    state->settings.name = rw_copy_text(settings->name);
    state->settings.layer = state->settings.material = NULL;
    rw_free((char *)old_name);
}

void rw_write_attachment(const rw_world *world, rw_soft_state *state,
                         const rw_attachment *attachment)
{
    const rw_body *rigid =
        rw_body_at(world, rw_id_map_find(&world->bodies.by_id, attachment->body));
    rw_pose pose = rw_pose_from(state, rigid);
    rw_attachment kept = {attachment->node, attachment->body, .has_anchor = true};
    rw_vector_write(attachment->has_anchor
                        ? rw_vector_from(attachment->anchor)
                        : rw_to_local(&pose, state->particles[attachment->node].position),
                    kept.anchor);
    *rw_append(&state->attachments) = kept;
}
