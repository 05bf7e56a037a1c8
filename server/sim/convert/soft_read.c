#include "sim/convert/soft.h"

#include <assert.h>

#include "sim/convert/body.h"

static_assert((int)msg_SoftBody_Model_XPBD == RW_XPBD &&
                  (int)msg_SoftBody_Model_MATRIX == RW_MATRIX,
              "a model has the same number in a message and in the engine");

enum {
    ROPE_NODES = 16,
    CLOTH_NODES = 8,
    BLOCK_NODES = 3,
    BALL_NODES = 5, ///< up to 3D; from there on as many as a block
};

/// Turns each entry of a message's list into one of the engine's, or returns from the caller.
#define READ_EACH(c, field, list, read, array, length)                                             \
    do {                                                                                           \
        size_t size = sizeof *(array);                                                             \
        char *entries = arena_allocate((c)->memory, (list).count * size);                          \
        (array) = (void *)entries;                                                                 \
        (length) = (list).count;                                                                   \
        for (size_t i = 0; i < (list).count; i++) {                                                \
            if (!read(c, &(list).items[i], (void *)(entries + i * size)))                          \
                return failure_within_item((c)->why, field, i);                                    \
        }                                                                                          \
    } while (0)

#define READ_IF_GIVEN(message, settings, name)                                                     \
    ((settings)->name = (message)->has_##name ? (message)->name : (settings)->name)

/// SoftBody and ChangeSoftBody spell the settings alike.
#define READ_SETTINGS(c, message, settings)                                                        \
    (read_name((message)->name, &(settings)->name),                                                \
     read_name((message)->layer, &(settings)->layer),                                              \
     read_name((message)->material, &(settings)->material),                                        \
     READ_IF_GIVEN(message, settings, stiffness), READ_IF_GIVEN(message, settings, damping),       \
     READ_IF_GIVEN(message, settings, node_radius),                                                \
     READ_IF_GIVEN(message, settings, volume_stiffness),                                           \
     READ_IF_GIVEN(message, settings, rest_scale), READ_IF_GIVEN(message, settings, tear_strain),  \
     READ_IF_GIVEN(message, settings, drag), READ_IF_GIVEN(message, settings, self_collision),     \
     READ_IF_GIVEN(message, settings, substeps), READ_IF_GIVEN(message, settings, disabled),       \
     read_color(c, (message)->color, &(settings)->color))

static bool read_node(converter *c, const msg_SoftBody_Node *given, rw_soft_node *node)
{
    *node = (rw_soft_node){.mass = given->has_mass ? given->mass : 1,
                           .has_rest_position = given->rest_position.count > 0,
                           .pinned = given->pinned};
    return read_vector(c, "position", given->position, node->position) &&
           read_vector(c, "velocity", given->velocity, node->velocity) &&
           read_vector(c, "restPosition", given->rest_position, node->rest_position);
}

/// Minus infinity would stand for "as placed" in the engine.
static bool read_or_as_placed(converter *c, const char *field, bool given, float value, float *out)
{
    *out = given ? value : RW_AS_PLACED;
    return !given || value != RW_AS_PLACED ||
           fail_field(c->why, field, "must be a finite number, but is infinite");
}

static bool read_link(converter *c, const msg_SoftBody_Link *given, rw_soft_link *link)
{
    *link = (rw_soft_link){given->a, given->b, 0, given->has_strength ? given->strength : 1};
    return read_or_as_placed(c, "restLength", given->has_rest_length, given->rest_length,
                             &link->rest_length);
}

static bool read_volume(converter *c, const msg_SoftBody_Simplex *cell, float *volume)
{
    return read_or_as_placed(c, "volume", cell->has_volume, cell->volume, volume);
}

static bool read_simplices(converter *c, const char *field, const msg_SoftBody_Simplex *simplices,
                           size_t count, size_t size, const uint32_t **nodes)
{
    uint32_list all = {0};
    for (size_t i = 0; i < count; i++) {
        if (simplices[i].nodes.count != size) {
            fail_field(c->why, "nodes", "has %zu entries, but %s have %zu nodes in dimension %u",
                       simplices[i].nodes.count, field, size, c->dimension);
            return failure_within_item(c->why, field, i);
        }
        memcpy(LIST_EXTEND(all, size, c->memory), simplices[i].nodes.items, size * sizeof **nodes);
    }
    *nodes = all.items;
    return true;
}

static bool read_attachment(converter *c, const msg_SoftBody_Attachment *given, rw_attachment *held)
{
    *held = (rw_attachment){given->node, given->body, .has_anchor = given->anchor.count > 0};
    return read_vector(c, "anchor", given->anchor, held->anchor);
}

static bool read_pinned_box(converter *c, const msg_Bounds *given, rw_pinned_box *box)
{
    for (int i = 0; i < RW_MAX_DIMENSION; i++) {
        box->min[i] = -RW_MAX_COORDINATE;
        box->max[i] = RW_MAX_COORDINATE;
    }
    return read_corner(c, "min", given->min, box->min) &&
           read_corner(c, "max", given->max, box->max);
}

/// Missing axes repeat the last value.
static bool read_grid(converter *c, float_list half_extents, uint32_list counts, size_t axes,
                      uint32_t default_count, rw_generator *generator)
{
    if (half_extents.count == 0)
        return fail_field(c->why, "halfExtents", "is missing");
    if (half_extents.count > axes || counts.count > axes)
        return fail_field(c->why, counts.count > axes ? "counts" : "halfExtents",
                          "has too many numbers for the %zu %s that it has in dimension %u", axes,
                          axes == 1 ? "axis" : "axes", c->dimension);
    for (size_t i = 0; i < axes; i++) {
        generator->half_extents[i] =
            i < half_extents.count ? half_extents.items[i] : generator->half_extents[i - 1];
        generator->counts[i] = default_count = i < counts.count ? counts.items[i] : default_count;
    }
    return true;
}

static bool read_generator(converter *c, const msg_SoftBody *body, rw_generator *generator)
{
    uint32_t n = c->dimension;
    switch (body->which_generator) {
    case msg_SoftBody_rope_tag:
        *generator = (rw_generator){RW_ROPE,
                                    {body->rope.has_count ? body->rope.count : ROPE_NODES},
                                    .bending = body->rope.bending};
        return (read_vector(c, "from", body->rope.from, generator->from) &&
                read_vector(c, "to", body->rope.to, generator->to)) ||
               failure_within(c->why, "rope");
    case msg_SoftBody_cloth_tag:
        generator->kind = RW_CLOTH;
        generator->bending = body->cloth.bending;
        READ_IF_GIVEN(&body->cloth, generator, shear);
        return read_grid(c, body->cloth.half_extents, body->cloth.counts, n - 1, CLOTH_NODES,
                         generator) ||
               failure_within(c->why, "cloth");
    case msg_SoftBody_block_tag:
        generator->kind = RW_BLOCK;
        return read_grid(c, body->block.half_extents, body->block.counts, n, BLOCK_NODES,
                         generator) ||
               failure_within(c->why, "block");
    case msg_SoftBody_ball_tag:
        *generator = (rw_generator){
            RW_SOFT_BALL, {n <= 3 ? BALL_NODES : BLOCK_NODES}, .radius = body->ball.radius};
        if (body->ball.has_count)
            generator->counts[0] = body->ball.count;
        return true;
    default:
        return true;
    }
}

static bool read_parts(converter *c, const msg_SoftBody *body, rw_soft_def *def)
{
    def->rest_lengths = body->rest_lengths.items;
    def->rest_length_count = body->rest_lengths.count;
    def->sparse = body->sparse;
    def->face_count = body->faces.count;
    READ_EACH(c, "nodes", body->nodes, read_node, def->nodes, def->node_count);
    READ_EACH(c, "links", body->links, read_link, def->links, def->link_count);
    READ_EACH(c, "cells", body->cells, read_volume, def->cell_volumes, def->cell_count);
    return read_simplices(c, "cells", body->cells.items, def->cell_count, c->dimension + 1,
                          &def->cells) &&
           read_simplices(c, "faces", body->faces.items, def->face_count, c->dimension,
                          &def->faces);
}

static bool read_holds(converter *c, const msg_SoftBody *body, rw_soft_def *def)
{
    def->pinned = body->pinned.items;
    def->pinned_count = body->pinned.count;
    READ_EACH(c, "pinnedWithin", body->pinned_within, read_pinned_box, def->pinned_within,
              def->pinned_within_count);
    READ_EACH(c, "attachments", body->attachments, read_attachment, def->attachments,
              def->attachment_count);
    return true;
}

bool read_soft_body(converter *c, const msg_SoftBody *body, rw_soft_def *def)
{
    *def = rw_default_soft_def();
    def->id = body->id;
    def->model = (rw_soft_model)body->model;
    def->asleep = body->asleep;
    float angles[RW_MAX_PLANES] = {0};
    return READ_SETTINGS(c, body, &def->settings) && read_generator(c, body, &def->generator) &&
           read_parts(c, body, def) && read_holds(c, body, def) &&
           read_vector(c, "position", body->position, def->position) &&
           read_vector(c, "velocity", body->velocity, def->velocity) &&
           read_bivector(c, "rotation", body->rotation, angles) &&
           engine_ok(c, rw_rotor_from_angles(c->dimension, angles, def->rotor, &c->error)) &&
           (!body->has_mass || read_positive(c, "mass", body->mass, &def->mass));
}

static bool read_node_change(converter *c, const msg_ChangeSoftBody_Node *given,
                             rw_node_change *node)
{
    *node = (rw_node_change){.node = given->node,
                             .has_position = given->position.count > 0,
                             .has_velocity = given->velocity.count > 0,
                             .has_pinned = given->has_pinned,
                             .pinned = given->pinned};
    return read_vector(c, "position", given->position, node->position) &&
           read_vector(c, "velocity", given->velocity, node->velocity);
}

static bool read_link_change(converter *c, const msg_SoftBody_Link *given, rw_link_change *link)
{
    (void)c;
    *link = (rw_link_change){
        given->a,           given->b,       given->has_rest_length, given->has_strength,
        given->rest_length, given->strength};
    return true;
}

bool read_soft_change(converter *c, const msg_ChangeSoftBody *message, rw_soft_settings *settings,
                      rw_soft_change *change)
{
    *change = (rw_soft_change){settings, .detach = message->detach.items,
                               .detach_count = message->detach.count};
    READ_EACH(c, "nodes", message->nodes, read_node_change, change->nodes, change->node_count);
    READ_EACH(c, "links", message->links, read_link_change, change->links, change->link_count);
    READ_EACH(c, "attach", message->attach, read_attachment, change->attach, change->attach_count);
    return READ_SETTINGS(c, message, settings);
}
