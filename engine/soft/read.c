/// Reading soft bodies, and sums over them.
#include "soft/hooks.h"

#include "core/check.h"
#include "core/hash.h"
#include "soft/constraints.h"
#include "world/totals.h"

rw_status rw_world_read_soft_body(const rw_world *world, uint32_t id, rw_soft_def *def,
                                  rw_error *error)
{
    rw_soft_body *body;
    RW_TRY(rw_find_soft_body(world, id, &body, error));
    const rw_soft_state *state = &body->state;
    *def = (rw_soft_def){
        .id = id,
        .model = state->model,
        .settings = state->settings,
        .node_count = state->node_count,
        .rest_lengths = (const float *)state->rest_lengths.cells,
        .rest_length_count = RW_TRIANGLE(state->rest_lengths.rows),
        .links = state->links.items,
        .link_count = state->links.count,
        .sparse = !rw_is_dense(state),
        .cells = state->cells.items,
        .cell_volumes = state->cell_volumes.items,
        .cell_count = state->cell_volumes.count,
        .faces = state->faces.items,
        .face_count = state->faces.count / RW_DIM,
        .rotor = {1},
        .attachments = state->attachments.items,
        .attachment_count = state->attachments.count,
        .asleep = !state->awake && !state->settings.disabled,
    };
    def->settings.name = state->settings.name ? state->settings.name : "";
    def->settings.layer = world->tables.layers.list.items[state->layer];
    def->settings.material = world->tables.materials.list.items[state->material];
    return RW_OK;
}

uint32_t rw_world_read_soft_nodes(const rw_world *world, uint32_t id, uint32_t room,
                                  rw_soft_node *nodes)
{
    const rw_soft_state *state = &rw_soft_body_of(world, id)->state;
    for (uint32_t node = 0; node < state->node_count && node < room; node++) {
        nodes[node] = (rw_soft_node){.mass = state->masses[node],
                                     .has_rest_position = true,
                                     .pinned = state->particles[node].inverse_mass == 0};
        rw_vector_write(rw_node_position(state, node), nodes[node].position);
        rw_vector_write(state->particles[node].velocity, nodes[node].velocity);
        rw_vector_write(state->rest_positions[node], nodes[node].rest_position);
    }
    return state->node_count;
}

uint32_t rw_world_read_soft_motion(const rw_world *world, uint32_t id, uint32_t room,
                                   float *positions, float *velocities)
{
    const rw_soft_state *state = &rw_soft_body_of(world, id)->state;
    for (size_t node = 0; node < state->node_count && node < room; node++) {
        if (positions)
            rw_vector_write(rw_node_position(state, node), positions + node * RW_DIM);
        if (velocities)
            rw_vector_write(state->particles[node].velocity, velocities + node * RW_DIM);
    }
    return state->node_count;
}

uint32_t rw_world_read_soft_ids(const rw_world *world, uint32_t room, uint32_t *ids)
{
    return world->softs ? rw_id_map_read_ids(&world->softs->by_id, room, ids) : 0;
}

rw_tears rw_world_tears(const rw_world *world)
{
    const rw_softs *softs = world->softs;
    return softs ? (rw_tears){softs->tears.items, softs->tears.count} : (rw_tears){NULL, 0};
}

uint64_t rw_world_soft_work(const rw_world *world)
{
    uint64_t work = 0;
    if (!world->softs)
        return work;
    RW_EACH_BY_ID (slot, &world->softs->by_id) {
        const rw_soft_body *body = world->softs->all.items[slot];
        const rw_soft_state *state = &body->state;
        uint64_t parts =
            (uint64_t)state->node_count + rw_link_count(state) + state->cell_volumes.count;
        if (!state->settings.disabled)
            work += parts * rw_steps_of(world, body) * world->def.substeps;
    }
    return work;
}

uint32_t rw_soft_node_count(const rw_world *world)
{
    return world->softs->nodes;
}

uint32_t rw_soft_count(const rw_world *world)
{
    return world->softs->by_id.size;
}

uint32_t rw_awake_soft_count(const rw_world *world)
{
    return world->softs->awake.count;
}

static double stored_energy(const rw_soft_state *state)
{
    const rw_soft_settings *settings = &state->settings;
    double sum = 0, scale = settings->rest_scale, growth = 1;
    for (uint32_t i = 0; i < rw_link_count(state); i++) {
        rw_soft_link link = rw_link_at(state, i);
        rw_vector span =
            rw_sub(state->particles[link.a].position, state->particles[link.b].position);
        double stretch = rw_length(span) - scale * link.rest_length;
        sum += link.strength * stretch * stretch;
    }
    RW_EACH_AXIS (i)
        growth *= scale;
    for (uint32_t i = 0; i < state->cell_volumes.count; i++) {
        float wanted = state->cell_volumes.items[i];
        if (wanted == 0)
            continue;
        double volume =
            rw_cell_volume(rw_cell_at(state, i), &state->particles->position, sizeof(rw_particle));
        double stretch = scale * rw_cell_size(wanted) * (volume / (growth * wanted) - 1);
        sum += settings->volume_stiffness / rw_cells_in_a_cube() * stretch * stretch;
    }
    return 0.5 * settings->stiffness * sum;
}

void rw_add_soft_totals(const rw_world *world, rw_totals *totals)
{
    RW_EACH_BY_ID (slot, &world->softs->by_id) {
        const rw_soft_state *state = &world->softs->all.items[slot]->state;
        if (state->settings.disabled)
            continue;
        totals->potential_energy += stored_energy(state);
        for (uint32_t node = 0; node < state->node_count; node++)
            if (state->particles[node].inverse_mass > 0)
                rw_add_point_mass(world, totals, state->masses[node], 1,
                                  rw_node_position(state, node), state->particles[node].velocity);
    }
}

static uint64_t hash_body(uint64_t hash, const rw_soft_body *body)
{
    const rw_soft_state *state = &body->state;
    const rw_soft_settings *settings = &state->settings;
    uint64_t integers[] = {state->id,
                           state->model,
                           state->layer,
                           state->material,
                           state->awake,
                           state->resting,
                           state->recovering,
                           settings->substeps,
                           settings->self_collision | settings->disabled << 1,
                           state->touches.count,
                           body->constraints.link_hash,
                           body->constraints.cell_hash};
    float floats[] = {settings->stiffness,   settings->damping,
                      settings->node_radius, settings->volume_stiffness,
                      settings->rest_scale,  settings->tear_strain,
                      settings->drag};
    hash = rw_hash_floats(rw_hash_bytes(hash, integers, sizeof integers), floats, sizeof floats);
    hash = rw_hash_floats(hash, &state->origin, sizeof state->origin);
    hash = rw_hash_floats(hash, state->particles, state->node_count * sizeof(rw_particle));
    if (state->resting > 0) {
        hash = rw_hash_floats(hash, &state->peak_speed, sizeof state->peak_speed);
        hash = rw_hash_floats(hash, &state->drift, sizeof state->drift);
        hash = rw_hash_floats(hash, state->still_at, state->node_count * sizeof(rw_vector));
    }
    if (state->smoothed)
        hash = rw_hash_floats(hash, state->smoothed, state->node_count * sizeof(rw_matrix_node));
    for (uint32_t i = 0; i < state->attachments.count; i++) {
        const rw_attachment *attachment = &state->attachments.items[i];
        hash = rw_hash_integer(hash, (uint64_t)attachment->body << 32 | attachment->node);
        hash = rw_hash_floats(hash, attachment->anchor, sizeof(rw_vector));
    }
    hash = rw_hash_bytes(hash, state->cached_contacts.items,
                         state->cached_contacts.count * sizeof(rw_cached_contact));
    return rw_hash_bytes(hash, state->touches.items, state->touches.count * sizeof(rw_touch));
}

uint64_t rw_hash_soft_bodies(uint64_t hash, const rw_world *world)
{
    RW_EACH_BY_ID (slot, &world->softs->by_id)
        hash = hash_body(hash, world->softs->all.items[slot]);
    return hash;
}
