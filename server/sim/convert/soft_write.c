#include "sim/convert/soft.h"

#include <stdlib.h>

static void write_nodes(converter *c, const rw_world *world, size_t count, msg_SoftBody *body)
{
    rw_soft_node *nodes = allocate(count * sizeof *nodes);
    rw_world_read_soft_nodes(world, body->id, (uint32_t)count, nodes);
    msg_SoftBody_Node *written = LIST_EXTEND(body->nodes, count, c->memory);
    for (size_t i = 0; i < count; i++) {
        written[i] = (msg_SoftBody_Node){
            .position = write_vector(c, nodes[i].position),
            .velocity = write_vector(c, nodes[i].velocity),
            .has_mass = true,
            .mass = nodes[i].mass,
            .pinned = nodes[i].pinned,
            .rest_position = write_vector(c, nodes[i].rest_position),
        };
    }
    free(nodes);
}

static void write_links(converter *c, const rw_soft_def *def, msg_SoftBody *body)
{
    body->rest_lengths = (float_list){
        arena_copy(c->memory, def->rest_lengths, def->rest_length_count * sizeof(float)),
        def->rest_length_count};
    msg_SoftBody_Link *links = LIST_EXTEND(body->links, def->link_count, c->memory);
    for (size_t i = 0; i < def->link_count; i++) {
        rw_soft_link link = def->links[i];
        links[i] = (msg_SoftBody_Link){.a = link.a,
                                       .b = link.b,
                                       .has_rest_length = true,
                                       .rest_length = link.rest_length,
                                       .has_strength = link.strength != 1,
                                       .strength = link.strength};
    }
}

/// `volumes` may be NULL.
static void write_simplices(converter *c, const uint32_t *nodes, const float *volumes, size_t count,
                            size_t size, msg_SoftBody_Simplex *simplices)
{
    uint32_t *copy = arena_copy(c->memory, nodes, count * size * sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        simplices[i] = (msg_SoftBody_Simplex){.nodes = {copy + i * size, size},
                                              .has_volume = volumes != NULL,
                                              .volume = volumes ? volumes[i] : 0};
    }
}

#define GIVEN(name) .has_##name = true, .name = def.settings.name

msg_SoftBody write_soft_body(converter *c, const rw_world *world, uint32_t id)
{
    rw_soft_def def;
    rw_world_read_soft_body(world, id, &def, NULL);
    msg_SoftBody body = {
        .id = id,
        .name = arena_copy_text(c->memory, def.settings.name),
        .model = (msg_SoftBody_Model)def.model,
        .layer = arena_copy_text(c->memory, def.settings.layer),
        .material = arena_copy_text(c->memory, def.settings.material),
        .color = write_color(c, def.settings.color),
        .sparse = def.sparse,
        .asleep = def.asleep,
        GIVEN(stiffness),
        GIVEN(damping),
        GIVEN(node_radius),
        GIVEN(volume_stiffness),
        GIVEN(rest_scale),
        GIVEN(tear_strain),
        GIVEN(drag),
        GIVEN(self_collision),
        GIVEN(substeps),
        .has_disabled = def.settings.disabled,
        .disabled = def.settings.disabled,
    };
    write_nodes(c, world, def.node_count, &body);
    write_links(c, &def, &body);
    write_simplices(c, def.cells, def.cell_volumes, def.cell_count, c->dimension + 1,
                    LIST_EXTEND(body.cells, def.cell_count, c->memory));
    write_simplices(c, def.faces, NULL, def.face_count, c->dimension,
                    LIST_EXTEND(body.faces, def.face_count, c->memory));
    for (size_t i = 0; i < def.attachment_count; i++) {
        const rw_attachment *held = &def.attachments[i];
        *LIST_APPEND(body.attachments, c->memory) = (msg_SoftBody_Attachment){
            .node = held->node, .body = held->body, .anchor = write_vector(c, held->anchor)};
    }
    return body;
}

msg_SoftBodyState write_soft_state(converter *c, const rw_world *world, uint32_t id, bool whole)
{
    rw_soft_def def;
    rw_world_read_soft_body(world, id, &def, NULL);
    msg_SoftBodyState state = {.id = id, .asleep = def.asleep};
    size_t count = def.node_count * c->dimension;
    rw_world_read_soft_motion(world, id, def.node_count,
                              LIST_EXTEND(state.positions, count, c->memory),
                              whole ? LIST_EXTEND(state.velocities, count, c->memory) : NULL);
    if (whole) {
        state.name = def.settings.name;
        state.layer = def.settings.layer;
    }
    return state;
}

uint32_list write_soft_ids(converter *c, const rw_world *world)
{
    uint32_list ids = {0};
    uint32_t count = rw_world_counts(world).soft_bodies;
    rw_world_read_soft_ids(world, count, LIST_EXTEND(ids, count, c->memory));
    return ids;
}

void write_tears(converter *c, const rw_world *world, msg_Changes *changes)
{
    rw_tears tears = rw_world_tears(world);
    msg_Tear *tear = NULL;
    for (size_t i = 0; i < tears.count; i++) {
        if (!tear || tear->body != tears.items[i].body) {
            tear = LIST_APPEND(changes->tears, c->memory);
            tear->body = tears.items[i].body;
        }
        *LIST_APPEND(tear->nodes, c->memory) = tears.items[i].a;
        *LIST_APPEND(tear->nodes, c->memory) = tears.items[i].b;
    }
}
