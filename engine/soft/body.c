/// A soft body's life in a world.
#include "soft/body.h"

#include "soft/events.h"
#include "soft/fabric.h"
#include "soft/hooks.h"
#include "soft/outline.h"
#include "soft/wake.h"

rw_soft_body *rw_soft_body_of(const rw_world *world, uint32_t id)
{
    uint32_t slot = world->softs ? rw_id_map_find(&world->softs->by_id, id) : RW_NONE;
    return slot == RW_NONE ? NULL : world->softs->all.items[slot];
}

bool rw_is_soft(const rw_world *world, uint32_t id)
{
    return rw_soft_body_of(world, id) != NULL;
}

uint64_t rw_begin_soundings(rw_softs *softs, const rw_soft_body *body)
{
    while (softs->soundings.count < body->state.node_count)
        *rw_append(&softs->soundings) = (rw_sounding){0};
    return ++softs->sounding_round;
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
    free((char *)state->settings.name);
    free(state->particles);
    free(state->smoothed);
    free(state->still_at);
    free(state->masses);
    free(state->rest_positions);
    rw_symmetric_free(&state->rest_lengths);
    free(state->links.items);
    free(state->cells.items);
    free(state->cell_volumes.items);
    free(state->faces.items);
    free(state->attachments.items);
    free(state->footholds.items);
    free(state->touches.items);
}

static rw_softs *softs_of(rw_world *world)
{
    if (world->softs)
        return world->softs;
    world->softs = rw_allocate(sizeof *world->softs);
    world->softs->kernels = rw_soft_kernels_4();
#ifdef RW_HAS_8_LANES
    if (world->contact_solver->lanes == 8)
        world->softs->kernels = rw_soft_kernels_8();
#endif
    return world->softs;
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

rw_soft_body *rw_adopt_soft_state(rw_world *world, const rw_soft_state *state)
{
    rw_softs *softs = softs_of(world);
    rw_soft_body *body = rw_allocate(sizeof *body);
    body->state = *state;
    body->slot = rw_pool_alloc(&softs->all);
    body->probes = rw_allocate_aligned((state->node_count + 1) * sizeof *body->probes);
    softs->all.items[body->slot] = body;
    softs->parts += rw_soft_parts(state);
    softs->nodes += state->node_count;
    rw_id_map_add(&softs->by_id, state->id, body->slot);
    rw_count_attachments(softs, state, 1);
    rw_broad_phase_add(&softs->broad_phase, body->slot, body->slot, RW_SLEEPING_TREE);
    body->state.awake = false;
    rw_set_soft_awake(world, body, state->awake);
    rw_weave_links(body);
    rw_weave_cells(body);
    rw_build_surface(body);
    rw_update_soft_bounds(world, body);
    return body;
}

static void free_body(rw_soft_body *body)
{
    rw_soft_state_free(&body->state);
    rw_fabric_free(&body->fabric);
    rw_surface_free(&body->surface);
    free(body->probes);
    free(body->contacts.items);
    free(body->hits.items);
    free(body->tethers.items);
    for (uint32_t i = 0; i < body->pairs.count; i++)
        rw_soft_pair_free(&body->pairs.items[i]);
    free(body->pairs.items);
    free(body);
}

void rw_remove_soft_body(rw_world *world, rw_soft_body *body)
{
    rw_softs *softs = world->softs;
    rw_wake_soft_with_neighbours(world, body);
    rw_close_touches(world, body);
    rw_set_soft_awake(world, body, false);
    softs->parts -= rw_soft_parts(&body->state);
    softs->nodes -= body->state.node_count;
    rw_count_attachments(softs, &body->state, -1);
    rw_broad_phase_remove(&softs->broad_phase, body->slot);
    rw_id_map_remove(&softs->by_id, body->state.id);
    rw_pool_release(&softs->all, body->slot);
    free_body(body);
}

rw_status rw_remove_soft(rw_world *world, uint32_t id)
{
    rw_remove_soft_body(world, rw_soft_body_of(world, id));
    return RW_OK;
}

void rw_detach_soft_from(rw_world *world, uint32_t id)
{
    rw_softs *softs = world->softs;
    if (rw_map_get(&softs->attachments_by_body, id) == RW_NONE)
        return;
    rw_map_remove(&softs->attachments_by_body, id);
    RW_EACH_BY_ID (slot, &softs->by_id) {
        rw_soft_state *state = &softs->all.items[slot]->state;
        uint32_t count = state->attachments.count;
        RW_KEEP_IF(attachment, &state->attachments, attachment->body != id);
        if (state->attachments.count < count)
            rw_wake_soft(world, softs->all.items[slot]);
    }
}

void rw_softs_free(rw_softs *softs)
{
    RW_EACH_BY_ID (slot, &softs->by_id)
        free_body(softs->all.items[slot]);
    rw_pool_free(&softs->all);
    rw_id_map_free(&softs->by_id);
    rw_broad_phase_free(&softs->broad_phase);
    rw_map_free(&softs->attachments_by_body);
    free(softs->awake.items);
    free(softs->tears.items);
    free(softs->groups.items);
    free(softs->partners.items);
    free(softs->partner_by_slot.items);
    free(softs->neighbours.items);
    free(softs->soundings.items);
    free(softs->touches.items);
    free(softs);
}
