#include "soft/tear.h"

#include <string.h>

#include "soft/constraints.h"
#include "soft/surface.h"

static bool is_torn(const rw_map *torn, uint32_t a, uint32_t b)
{
    return rw_map_get(torn, rw_unordered_key(a, b)) != RW_NONE;
}

/// Drops the simplices that have a torn edge, and their volumes if they have any.
static void drop_simplices(rw_indices *simplices, size_t size, float *volumes, const rw_map *torn)
{
    size_t kept = 0;
    for (size_t i = 0; i < simplices->count / size; i++) {
        const uint32_t *nodes = &simplices->items[i * size];
        bool whole = true;
        for (size_t a = 1; a < size; a++)
            for (size_t b = 0; b < a; b++)
                whole = whole && !is_torn(torn, nodes[a], nodes[b]);
        if (!whole)
            continue;
        if (volumes)
            volumes[kept] = volumes[i];
        memmove(&simplices->items[kept++ * size], nodes, size * sizeof *nodes);
    }
    simplices->count = kept * size;
}

/// A matrix has no way to leave a pair out.
static void turn_matrix_into_links(rw_soft_state *state)
{
    for (uint32_t i = 0; i < rw_link_count(state); i++)
        *rw_append(&state->links) = rw_link_at(state, i);
    rw_symmetric_free(&state->rest_lengths);
    state->rest_lengths = (rw_symmetric){0};
}

void rw_tear_strained_links(rw_softs *softs, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    float most = (1 + state->settings.tear_strain) * state->settings.rest_scale;
    rw_map torn = {0};
    for (uint32_t i = 0; i < rw_link_count(state); i++) {
        rw_soft_link link = rw_link_at(state, i);
        rw_vector span =
            rw_sub(state->particles[link.a].position, state->particles[link.b].position);
        float longest = most * link.rest_length;
        // A link of no length, or of no strength, has no strain to speak of.
        if (rw_dot(span, span) > longest * longest && longest * link.strength > 0) {
            rw_map_set(&torn, rw_unordered_key(link.a, link.b), i);
            *rw_append(&softs->tears) = (rw_tear){state->id, link.a, link.b};
        }
    }
    rw_remove_torn_links(softs, body, &torn);
}

void rw_remove_torn_links(rw_softs *softs, rw_soft_body *body, rw_map *torn)
{
    rw_soft_state *state = &body->state;
    if (torn->count == 0)
        return;
    softs->parts -= rw_soft_parts(state);
    if (rw_is_dense(state))
        turn_matrix_into_links(state);
    RW_KEEP_IF(link, &state->links, !is_torn(torn, link->a, link->b));
    drop_simplices(&state->cells, RW_DIM + 1, state->cell_volumes.items, torn);
    state->cell_volumes.count = state->cells.count / (RW_DIM + 1);
    drop_simplices(&state->faces, RW_DIM, NULL, torn);
    softs->parts += rw_soft_parts(state);
    state->cached_contacts.count = 0;
    rw_map_free(torn);
    rw_batch_links(body);
    rw_batch_cells(body);
    rw_build_surface(body);
}
