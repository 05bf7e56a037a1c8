/// Copying soft bodies, for a snapshot. What lasts only for a tick is left out.
#include "soft/body.h"

#include "soft/hooks.h"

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
    rw_clone_array(&state->footholds);
    rw_clone_array(&state->touches);
}

static rw_soft_body *copy_body(const rw_soft_body *source)
{
    rw_soft_body *body = rw_allocate(sizeof *body);
    size_t count = source->state.node_count;
    *body = (rw_soft_body){.state = source->state,
                           .slot = source->slot,
                           .user_data = source->user_data,
                           .fabric = source->fabric,
                           .surface = source->surface,
                           .outline = source->outline,
                           .probes = rw_allocate_aligned((count + 1) * sizeof *body->probes)};
    unshare_state(&body->state);
    rw_clone_array(&body->fabric.links);
    rw_clone_array(&body->fabric.cells);
    COPY_PER_NODE(body->fabric.cells_at_node, count);
    rw_clone_array(&body->surface.elements);
    rw_clone_array(&body->surface.nodes);
    rw_clone_array(&body->surface.features);
    rw_clone_array(&body->surface.branches);
    rw_clone_array(&body->surface.cluster_branches);
    return body;
}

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
