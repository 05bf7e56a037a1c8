#include "sim/convert/geometry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/// A body that may have polyhedra.
typedef struct owner {
    uint64_t hash;
    uint32_t id;
} owner;

typedef LIST(owner) owner_list;

static void list_owners(converter *c, const rw_world *world, const msg_Body *bodies, size_t count,
                        owner_list *owners)
{
    for (const msg_Body *body = bodies; count-- > 0; body++)
        if (body->which_shape == msg_Body_hull_tag || body->which_shape == msg_Body_polytope_tag ||
            body->which_shape == msg_Body_compound_tag)
            *LIST_APPEND(*owners, c->memory) =
                (owner){rw_world_shape_hash(world, body->id), body->id};
}

static int compare_owners(const void *first, const void *second)
{
    const owner *a = first, *b = second;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash)
                              : (a->id > b->id) - (a->id < b->id);
}

static msg_Polyhedron write_polyhedron(converter *c, const rw_polyhedron *solid, uint32_t part)
{
    size_t facets = solid->facet_count;
    msg_Polyhedron message = {
        .part = part,
        .vertices = write_floats(c, solid->vertices, (size_t)solid->vertex_count * c->dimension),
        .normals = write_floats(c, solid->normals, facets * c->dimension),
        .offsets = write_floats(c, solid->offsets, facets),
        .facet_sizes = write_integers(c, solid->facet_starts + 1, facets),
        .facet_vertices = write_integers(c, solid->facet_vertices, solid->facet_starts[facets]),
        .edges = write_integers(c, solid->edges, (size_t)solid->edge_count * 2),
    };
    for (size_t f = 0; f < facets; f++)
        message.facet_sizes.items[f] -= solid->facet_starts[f];
    return message;
}

static msg_Geometry write_geometry(converter *c, const rw_world *world, owner example)
{
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, example.hash);
    msg_Geometry geometry = {.hash = arena_copy_text(c->memory, hash)};
    rw_body_def def;
    if (rw_world_read_body(world, example.id, &def, NULL) != RW_OK)
        return geometry;
    uint32_t parts = def.shape.kind == RW_COMPOUND ? def.shape.compound.part_count : 1;
    for (uint32_t part = 0; part < parts; part++) {
        const rw_polyhedron *solid = rw_world_polyhedron(world, example.id, part);
        if (solid)
            *LIST_APPEND(geometry.polyhedra, c->memory) = write_polyhedron(c, solid, part);
    }
    return geometry;
}

/// Returns them, and writes how many they are.
static msg_Geometry *write_geometries(converter *c, const rw_world *world, owner_list owners,
                                      size_t *count)
{
    LIST(msg_Geometry) geometries = {0};
    if (owners.count > 1)
        qsort(owners.items, owners.count, sizeof(owner), compare_owners);
    for (size_t i = 0; i < owners.count;) {
        owner example = owners.items[i];
        msg_Geometry geometry = write_geometry(c, world, example);
        for (size_t first = i; i < owners.count && owners.items[i].hash == example.hash; i++)
            if (i == first || owners.items[i].id != owners.items[i - 1].id)
                *LIST_APPEND(geometry.bodies, c->memory) = owners.items[i].id;
        if (geometry.polyhedra.count > 0)
            *LIST_APPEND(geometries, c->memory) = geometry;
    }
    *count = geometries.count;
    return geometries.items;
}

void write_welcome_geometries(converter *c, const rw_world *world, msg_Welcome *welcome)
{
    owner_list owners = {0};
    list_owners(c, world, welcome->scene.bodies.items, welcome->scene.bodies.count, &owners);
    welcome->geometries.items = write_geometries(c, world, owners, &welcome->geometries.count);
}

void write_changed_geometries(converter *c, const rw_world *world, msg_Changes *changes)
{
    owner_list owners = {0};
    list_owners(c, world, changes->added.items, changes->added.count, &owners);
    list_owners(c, world, changes->changed.items, changes->changed.count, &owners);
    changes->geometries.items = write_geometries(c, world, owners, &changes->geometries.count);
}
