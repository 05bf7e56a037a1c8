/// Changing a soft body that is running.
#include "soft/check.h"

#include "soft/bounds.h"
#include "soft/constraints.h"
#include "soft/events.h"
#include "soft/hooks.h"
#include "soft/solve.h"
#include "soft/wake.h"

static rw_status check_node_change(const rw_soft_state *state, const rw_node_change *change,
                                   rw_error *error)
{
    RW_TRY(rw_check_node(state, "node", change->node, error));
    if (change->has_position)
        RW_TRY(rw_check_point("position", change->position, error));
    if (change->has_velocity)
        RW_TRY(rw_check_length(error, "velocity", change->velocity, RW_DIM, RW_MAX_SPEED));
    return RW_OK;
}

static void change_node(rw_soft_state *state, const rw_node_change *change)
{
    rw_particle *particle = &state->particles[change->node];
    if (change->has_position)
        particle->position = rw_sub(rw_vector_from(change->position), state->origin);
    if (change->has_velocity)
        particle->velocity = rw_vector_from(change->velocity);
    rw_set_pinned(state, change->node,
                  change->has_pinned ? change->pinned : particle->inverse_mass == 0);
}

static rw_status check_bounds(const rw_world *world, rw_soft_state trial,
                              const rw_soft_change *change, rw_error *error)
{
    if (change->node_count == 0)
        return RW_OK;
    trial.particles = rw_copy_aligned(trial.particles, trial.node_count * sizeof(rw_particle),
                                      trial.node_count * sizeof(rw_particle));
    for (size_t i = 0; i < change->node_count; i++)
        change_node(&trial, &change->nodes[i]);
    bool stays = rw_is_soft_in_bounds(world, &trial);
    rw_free(trial.particles);
    return stays ? RW_OK
                 : rw_fail(error, RW_INVALID, "nodes", "puts the body outside the world's bounds");
}

/// Maps the pairs of nodes that the change names to their links, or to the count of links.
static rw_map find_links(const rw_soft_state *state, const rw_soft_change *change)
{
    rw_map found = {0};
    for (size_t i = 0; i < change->link_count; i++)
        rw_map_set(&found, rw_unordered_key(change->links[i].a, change->links[i].b),
                   state->links.count);
    for (uint32_t i = 0; found.count > 0 && i < state->links.count; i++) {
        uint64_t key = rw_unordered_key(state->links.items[i].a, state->links.items[i].b);
        if (rw_map_get(&found, key) == state->links.count)
            rw_map_set(&found, key, i);
    }
    return found;
}

static rw_status check_link_change(const rw_soft_state *state, const rw_map *found,
                                   const rw_link_change *change, rw_error *error)
{
    RW_TRY(rw_check_ends(state, change->a, change->b, error));
    if (change->has_rest_length)
        RW_TRY(rw_check_rest_length("rest_length", change->rest_length, error));
    if (change->has_strength)
        RW_TRY(rw_check_strength(change->strength, error));
    if (rw_is_dense(state) && change->has_strength)
        return rw_fail(error, RW_INVALID, "strength", "cannot be set in a matrix, only in links");
    if (!rw_is_dense(state) &&
        rw_map_get(found, rw_unordered_key(change->a, change->b)) == state->links.count)
        return rw_fail(error, RW_NOT_FOUND, "", "no link joins nodes %u and %u", change->a,
                       change->b);
    return RW_OK;
}

static rw_soft_link *link_to_change(const rw_soft_state *state, const rw_map *found,
                                    const rw_link_change *change)
{
    return &state->links.items[rw_map_get(found, rw_unordered_key(change->a, change->b))];
}

static void change_link(rw_soft_state *state, const rw_map *found, const rw_link_change *change)
{
    if (change->has_strength)
        link_to_change(state, found, change)->strength = change->strength;
    if (change->has_rest_length && rw_is_dense(state))
        *rw_rest_length_at(state, change->a, change->b) = change->rest_length;
    else if (change->has_rest_length)
        link_to_change(state, found, change)->rest_length = change->rest_length;
}

/// The link eigenvalue that the body will have.
static float eigenvalue_after(const rw_soft_body *body, const rw_soft_change *change,
                              const rw_map *found)
{
    rw_soft_state trial = body->state;
    if (trial.model != RW_MATRIX || rw_is_dense(&trial) || change->link_count == 0)
        return body->constraints.link_eigenvalue;
    trial.links.items = rw_copy(trial.links.items, trial.links.count * sizeof(rw_soft_link));
    for (size_t i = 0; i < change->link_count; i++)
        change_link(&trial, found, &change->links[i]);
    float eigenvalue = rw_link_eigenvalue(&trial);
    rw_free(trial.links.items);
    return eigenvalue;
}

static rw_status check_change(const rw_world *world, const rw_soft_body *body,
                              const rw_soft_change *change, const rw_map *found, rw_error *error)
{
    const rw_soft_state *state = &body->state;
    const rw_soft_settings *settings = change->settings ? change->settings : &state->settings;
    RW_TRY(rw_check_soft_settings(world, state->model, settings, error));
    RW_TRY_EACH(i, "nodes", change->node_count, check_node_change(state, &change->nodes[i], error));
    RW_TRY(check_bounds(world, *state, change, error));
    RW_TRY_EACH(i, "links", change->link_count,
                check_link_change(state, found, &change->links[i], error));
    RW_TRY_EACH(i, "detach", change->detach_count,
                rw_check_node(state, "", change->detach[i], error));
    RW_TRY(rw_check_count("attach", change->attach_count,
                          RW_MAX_SOFT_NODES - state->attachments.count, error));
    RW_TRY_EACH(i, "attach", change->attach_count,
                rw_check_attachment(world, state, &change->attach[i], error));
    return rw_check_step_count(world, state, settings->stiffness,
                               eigenvalue_after(body, change, found), error);
}

static void change_attachments(rw_world *world, rw_soft_state *state, const rw_soft_change *change)
{
    rw_count_attachments(world->softs, state, -1);
    rw_map detached = {0};
    for (size_t i = 0; i < change->detach_count; i++)
        rw_map_set(&detached, change->detach[i], 0);
    RW_KEEP_IF(attachment, &state->attachments, rw_map_get(&detached, attachment->node) == RW_NONE);
    rw_map_free(&detached);
    for (size_t i = 0; i < change->attach_count; i++)
        rw_write_attachment(world, state, &change->attach[i]);
    rw_count_attachments(world->softs, state, 1);
}

static void apply_change(rw_world *world, rw_soft_body *body, const rw_soft_change *change,
                         const rw_map *found)
{
    rw_soft_state *state = &body->state;
    rw_wake_soft_with_neighbours(world, body);
    if (change->settings)
        rw_write_soft_settings(world, state, change->settings);
    bool reweave = change->link_count > 0;
    for (size_t i = 0; i < change->node_count; i++) {
        change_node(state, &change->nodes[i]);
        reweave |= change->nodes[i].has_pinned;
    }
    for (size_t i = 0; i < change->link_count; i++)
        change_link(state, found, &change->links[i]);
    change_attachments(world, state, change);
    if (state->settings.disabled) {
        rw_stop_nodes(state);
        rw_close_touches(world, body);
    }
    rw_set_soft_awake(world, body, true);
    if (reweave)
        rw_batch_links(body);
    if (change->node_count > 0)
        rw_look_for_crushing(world, body);
    rw_update_soft_bounds(world, body);
}

rw_status rw_world_change_soft_body(rw_world *world, uint32_t id, const rw_soft_change *change,
                                    rw_error *error)
{
    rw_soft_body *body;
    RW_TRY(rw_find_soft_body(world, id, &body, error));
    rw_map found = find_links(&body->state, change);
    rw_status status = check_change(world, body, change, &found, error);
    if (status == RW_OK)
        apply_change(world, body, change, &found);
    rw_map_free(&found);
    return status;
}

rw_status rw_set_soft_layer(rw_world *world, uint32_t id, const char *layer, rw_error *error)
{
    rw_soft_def def;
    RW_TRY(rw_world_read_soft_body(world, id, &def, error));
    def.settings.layer = layer;
    return rw_world_change_soft_body(world, id, &(rw_soft_change){.settings = &def.settings},
                                     error);
}
