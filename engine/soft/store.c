#include "soft/store.h"

#include "soft/bounds.h"
#include "soft/constraints.h"
#include "soft/events.h"
#include "soft/hooks.h"
#include "soft/pair.h"
#include "soft/surface.h"
#include "soft/wake.h"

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
    rw_batch_links(body);
    rw_batch_cells(body);
    rw_build_surface(body);
    rw_update_soft_bounds(world, body);
    return body;
}

static void free_body(rw_soft_body *body)
{
    rw_soft_state_free(&body->state);
    rw_soft_constraints_free(&body->constraints);
    rw_surface_free(&body->surface);
    rw_free(body->probes);
    rw_free(body->contacts.items);
    rw_free(body->hits.items);
    rw_free(body->attachment_constraints.items);
    for (uint32_t i = 0; i < body->pairs.count; i++)
        rw_soft_pair_free(&body->pairs.items[i]);
    rw_free(body->pairs.items);
    rw_free(body);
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
    rw_free(softs->awake.items);
    rw_free(softs->tears.items);
    rw_free(softs->groups.items);
    rw_free(softs->partners.items);
    rw_free(softs->partner_by_slot.items);
    rw_free(softs->neighbours.items);
    rw_free(softs->node_gaps.items);
    rw_free(softs->touches.items);
    rw_free(softs);
}

#define COPY_PER_NODE(array, count)                                                                \
    ((array) = (array) ? rw_copy(array, (count) * sizeof *(array)) : NULL)

static void unshare_state(rw_soft_state *state)
{
    size_t count = state->node_count, size = (count + 1) * sizeof *state->particles;
    state->settings.name = rw_copy_text(state->settings.name);
    state->particles = rw_copy_aligned(state->particles, size, size);
    COPY_PER_NODE(state->smoothed, count);
    COPY_PER_NODE(state->still_at, count);
    COPY_PER_NODE(state->masses, count);
    COPY_PER_NODE(state->rest_positions, count);
    rw_symmetric *matrix = &state->rest_lengths;
    matrix->row_capacity = matrix->rows;
    COPY_PER_NODE(matrix->cells, RW_TRIANGLE((size_t)matrix->rows) * matrix->cell_size);
    rw_clone_array(&state->links);
    rw_clone_array(&state->cells);
    rw_clone_array(&state->cell_volumes);
    rw_clone_array(&state->faces);
    rw_clone_array(&state->attachments);
    rw_clone_array(&state->cached_contacts);
    rw_clone_array(&state->touches);
}

static rw_soft_body *copy_body(const rw_soft_body *source)
{
    rw_soft_body *body = rw_allocate(sizeof *body);
    size_t count = source->state.node_count;
    *body = (rw_soft_body){.state = source->state,
                           .slot = source->slot,
                           .user_data = source->user_data,
                           .constraints = source->constraints,
                           .surface = source->surface,
                           .bounds = source->bounds,
                           .probes = rw_allocate_aligned((count + 1) * sizeof *body->probes)};
    unshare_state(&body->state);
    rw_clone_array(&body->constraints.links);
    rw_clone_array(&body->constraints.cells);
    COPY_PER_NODE(body->constraints.cells_at_node, count);
    rw_clone_array(&body->surface.elements);
    rw_clone_array(&body->surface.nodes);
    rw_clone_array(&body->surface.features);
    rw_clone_array(&body->surface.branches);
    rw_clone_array(&body->surface.cluster_branches);
    return body;
}

/// For a snapshot. What lasts only for a tick is left out.
rw_softs *rw_softs_copy(const rw_softs *source)
{
    rw_softs *softs = rw_allocate(sizeof *softs);
    *softs = (rw_softs){.all = source->all,
                        .by_id = source->by_id,
                        .awake = source->awake,
                        .broad_phase = rw_broad_phase_copy(&source->broad_phase),
                        .parts = source->parts,
                        .nodes = source->nodes,
                        .attachments_by_body = rw_map_copy(&source->attachments_by_body),
                        .tears = source->tears,
                        .kernels = source->kernels};
    rw_clone_pool(&softs->all);
    rw_clone_array(&softs->by_id.entries);
    rw_clone_array(&softs->awake);
    rw_clone_array(&softs->tears);
    RW_EACH_BY_ID (slot, &softs->by_id)
        softs->all.items[slot] = copy_body(source->all.items[slot]);
    for (uint32_t i = 0; i < softs->awake.count; i++)
        softs->awake.items[i] = softs->all.items[source->awake.items[i]->slot];
    return softs;
}
