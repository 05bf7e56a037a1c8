#include "soft/body.h"

#include "core/check.h"
#include "soft/hooks.h"

rw_soft_body *rw_soft_body_of(const rw_world *world, uint32_t id)
{
    uint32_t slot = world->softs ? rw_id_map_find(&world->softs->by_id, id) : RW_NONE;
    return slot == RW_NONE ? NULL : world->softs->all.items[slot];
}

rw_status rw_find_soft_body(const rw_world *world, uint32_t id, rw_soft_body **body,
                            rw_error *error)
{
    *body = rw_soft_body_of(world, id);
    return *body ? RW_OK : rw_fail(error, RW_NOT_FOUND, "id", "no soft body %u", id);
}

bool rw_is_soft(const rw_world *world, uint32_t id)
{
    return rw_soft_body_of(world, id) != NULL;
}

uint64_t rw_begin_node_gaps(rw_softs *softs, const rw_soft_body *body)
{
    while (softs->node_gaps.count < body->state.node_count)
        *rw_append(&softs->node_gaps) = (rw_node_gap){0};
    return ++softs->gap_round;
}

size_t rw_soft_parts(const rw_soft_state *state)
{
    return (size_t)state->node_count + rw_link_count(state) + state->cell_volumes.count +
           state->faces.count / RW_DIM;
}

void rw_allocate_nodes(rw_soft_state *state, uint32_t count)
{
    state->node_count = count;
    state->particles = rw_allocate_aligned((count + 1) * sizeof *state->particles);
    state->still_at = rw_allocate(count * sizeof *state->still_at);
    state->masses = rw_allocate(count * sizeof *state->masses);
    state->rest_positions = rw_allocate(count * sizeof *state->rest_positions);
    if (state->model == RW_MATRIX)
        state->smoothed = rw_allocate(count * sizeof *state->smoothed);
}

bool rw_limit_nodes(rw_soft_state *state)
{
    const float most = 0.9999f * RW_MAX_SPEED, farthest = 2 * RW_DIM * RW_MAX_COORDINATE;
    bool sound = true;
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_particle *particle = &state->particles[node];
        float square = rw_dot(particle->velocity, particle->velocity);
        if (square > most * most)
            particle->velocity = rw_scale(particle->velocity, most / sqrtf(square));
        sound &= (square < INFINITY) &
                 (rw_dot(particle->position, particle->position) < farthest * farthest);
    }
    return sound;
}

void rw_stop_nodes(rw_soft_state *state)
{
    for (uint32_t node = 0; node < state->node_count; node++)
        state->particles[node].velocity = (rw_vector){0};
}

void rw_soft_state_free(rw_soft_state *state)
{
    rw_free((char *)state->settings.name);
    rw_free(state->particles);
    rw_free(state->smoothed);
    rw_free(state->still_at);
    rw_free(state->masses);
    rw_free(state->rest_positions);
    rw_symmetric_free(&state->rest_lengths);
    rw_free(state->links.items);
    rw_free(state->cells.items);
    rw_free(state->cell_volumes.items);
    rw_free(state->faces.items);
    rw_free(state->attachments.items);
    rw_free(state->cached_contacts.items);
    rw_free(state->touches.items);
}

void rw_count_attachments(rw_softs *softs, const rw_soft_state *state, int change)
{
    for (uint32_t i = 0; i < state->attachments.count; i++)
        rw_map_count(&softs->attachments_by_body, state->attachments.items[i].body, change);
}

void rw_set_soft_awake(rw_world *world, rw_soft_body *body, bool awake)
{
    rw_softs *softs = world->softs;
    bool disabled = body->state.settings.disabled;
    awake &= !disabled;
    if (awake && !body->state.awake)
        *rw_append(&softs->awake) = body;
    if (!awake && body->state.awake) {
        uint32_t place = softs->awake.count - 1;
        while (softs->awake.items[place] != body)
            place--;
        softs->awake.items[place] = rw_pop(&softs->awake);
    }
    body->state.awake = awake;
    if (disabled)
        rw_broad_phase_remove(&softs->broad_phase, body->slot);
    else
        rw_broad_phase_set_tree(&softs->broad_phase, body->slot,
                                awake ? RW_AWAKE_TREE : RW_SLEEPING_TREE);
}
