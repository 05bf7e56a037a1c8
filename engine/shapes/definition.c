#include "shapes/definition.h"

#include <stdio.h>
#include <string.h>

#include "core/check.h"
#include "core/hash.h"
#include "shapes/polytope.h"

typedef struct checker {
    uint64_t hash;
    const rw_tables *tables;
    rw_error *error;
} checker;

static rw_status check_number(checker *c, const char *field, float value, float low, float high)
{
    c->hash = rw_hash_floats(c->hash, &value, sizeof value);
    return rw_check_number(c->error, field, value, low, high);
}

static rw_status check_numbers(checker *c, const char *field, const float *values, size_t count,
                               float low, float high)
{
    c->hash = rw_hash_floats(c->hash, values, count * sizeof *values);
    return rw_check_numbers(c->error, field, values, count, low, high);
}

static rw_status check_count(checker *c, const char *field, const void *items, uint32_t count,
                             uint32_t least, uint32_t most)
{
    if (!items || count == 0)
        return rw_fail(c->error, RW_INVALID, field, "must not be empty");
    if (count < least)
        return rw_fail(c->error, RW_INVALID, field, "must be at least %u in %dD, but are %u", least,
                       RW_DIM, count);
    if (count > most)
        return rw_fail(c->error, RW_INVALID, field, "must be at most %u, but are %u", most, count);
    c->hash = rw_hash_integer(c->hash, count);
    return RW_OK;
}

static rw_status check_points(checker *c, const char *field, const float *points, uint32_t count,
                              uint32_t least, uint32_t most)
{
    RW_TRY(check_count(c, field, points, count, least, most));
    for (size_t k = 0; k < (size_t)count * RW_DIM; k++) {
        if (fabsf(points[k]) <= RW_MAX_SIZE)
            continue;
        char element[sizeof c->error->field];
        (void)snprintf(element, sizeof element, "%s[%zu][%zu]", field, k / RW_DIM, k % RW_DIM);
        return rw_check_number(c->error, element, points[k], -RW_MAX_SIZE, RW_MAX_SIZE);
    }
    c->hash = rw_hash_floats(c->hash, points, count * sizeof(rw_vector));
    return RW_OK;
}

static rw_status check_polytope(checker *c, const rw_shape_def *def)
{
    const char *name;
    RW_TRY(rw_find_polytope(def->polytope.name, &name, c->error));
    c->hash = rw_hash_bytes(c->hash, name, strlen(name));
    return check_number(c, "polytope.edge", def->polytope.edge, 2 * RW_MIN_SIZE, RW_MAX_SIZE / 4);
}

static rw_status check_mesh(checker *c, const rw_shape_def *def)
{
    RW_TRY(check_points(c, "mesh.points", def->mesh.points, def->mesh.point_count, RW_DIM,
                        RW_MAX_MESH_POINTS));
    const uint32_t *indices = def->mesh.simplices;
    RW_TRY(check_count(c, "mesh.simplices", indices, def->mesh.simplex_count, 1, RW_MAX_SIMPLICES));
    size_t count = (size_t)def->mesh.simplex_count * RW_DIM;
    for (size_t k = 0; k < count; k++) {
        if (indices[k] < def->mesh.point_count)
            continue;
        char element[sizeof c->error->field];
        (void)snprintf(element, sizeof element, "mesh.simplices[%zu]", k);
        return rw_fail(c->error, RW_INVALID, element, "is %u, but the points are 0 to %u",
                       indices[k], def->mesh.point_count - 1);
    }
    c->hash = rw_hash_bytes(c->hash, indices, count * sizeof *indices);
    return RW_OK;
}

static size_t sample_count(const rw_shape_def *def)
{
    size_t count = 1;
    for (int k = 0; k < RW_DIM - 1; k++)
        count *= def->height_field.counts[k];
    return count;
}

static rw_status check_height_field(checker *c, const rw_shape_def *def)
{
    const float *spacing = def->height_field.spacing;
    RW_TRY(check_numbers(c, "height_field.spacing", spacing, RW_DIM - 1, RW_MIN_SIZE, RW_MAX_SIZE));
    double simplices = 1;
    for (int k = 0; k < RW_DIM - 1; k++) {
        uint32_t count = def->height_field.counts[k];
        if (count < 2)
            return rw_fail(c->error, RW_INVALID, "height_field.counts",
                           "must each be at least 2, but one is %u", count);
        if ((count - 1.0) * spacing[k] > 2.0 * RW_MAX_SIZE)
            return rw_fail(c->error, RW_INVALID, "height_field",
                           "must be at most %g m wide, but is %g", 2.0 * RW_MAX_SIZE,
                           (count - 1.0) * spacing[k]);
        simplices *= (count - 1.0) * (k + 1);
        c->hash = rw_hash_integer(c->hash, count);
    }
    if (simplices > RW_MAX_SIMPLICES)
        return rw_fail(c->error, RW_INVALID, "height_field.counts",
                       "must make at most %d simplices, but make %.0f", RW_MAX_SIMPLICES,
                       simplices);
    if (!def->height_field.heights)
        return rw_fail(c->error, RW_INVALID, "height_field.heights", "must not be empty");
    return check_numbers(c, "height_field.heights", def->height_field.heights, sample_count(def),
                         -RW_MAX_SIZE, RW_MAX_SIZE);
}

static bool read_part_rotor(const rw_part_def *part, rw_rotor *rotor)
{
    bool given = false;
    for (int i = 0; i < RW_EVEN_BLADES; i++)
        given |= (rotor->c[i] = part->rotor[i]) != 0;
    rotor->c[0] += given ? 0.0f : 1.0f;
    return rw_rotor_repair(rotor);
}

rw_status rw_check_part_rotor(const rw_part_def *part, rw_error *error)
{
    rw_rotor rotor;
    return read_part_rotor(part, &rotor)
               ? RW_OK
               : rw_fail(error, RW_INVALID, "rotor", "must be a rotation, to within 2%%");
}

rw_pose rw_pose_of_part_def(const rw_part_def *part)
{
    rw_rotor rotor;
    read_part_rotor(part, &rotor);
    return (rw_pose){rw_vector_from(part->position), rw_rotor_frame(rotor)};
}

static rw_status check_listed(checker *c, const char *field, const rw_names *names,
                              const char *name)
{
    uint32_t index;
    if (!name || !name[0])
        return RW_OK;
    RW_TRY(rw_names_find(names, field, name, &index, c->error));
    c->hash = rw_hash_bytes(rw_hash_integer(c->hash, index), field, strlen(field));
    c->hash = rw_hash_bytes(c->hash, name, strlen(name));
    return RW_OK;
}

static rw_status check_part(checker *c, const rw_part_def *part)
{
    rw_shape_kind kind = part->shape.kind;
    if (kind == RW_HALF_SPACE || kind == RW_COMPOUND || kind == RW_MESH || kind == RW_HEIGHT_FIELD)
        return rw_fail(c->error, RW_INVALID, "shape",
                       "must be a ball, a box, a capsule, a cylinder, a hull or a polytope");
    RW_TRY(check_numbers(c, "position", part->position, RW_DIM, -RW_MAX_SIZE, RW_MAX_SIZE));
    RW_TRY(rw_check_part_rotor(part, c->error));
    rw_pose pose = rw_pose_of_part_def(part);
    c->hash = rw_hash_floats(c->hash, &pose.frame, sizeof pose.frame);
    RW_TRY(check_listed(c, "layer", &c->tables->layers, part->layer));
    RW_TRY(check_listed(c, "material", &c->tables->materials, part->material));
    return rw_check_shape_def(&part->shape, c->tables, &c->hash, c->error);
}

rw_status rw_blame_part(rw_status status, uint32_t part, rw_error *error)
{
    if (status != RW_OK && error) {
        rw_error inner = *error;
        (void)snprintf(error->field, sizeof error->field, "compound.parts[%u].%.64s", part,
                       inner.field);
    }
    return status;
}

static rw_status check_compound(checker *c, const rw_shape_def *def)
{
    const rw_part_def *parts = def->compound.parts;
    RW_TRY(check_count(c, "compound.parts", parts, def->compound.part_count, 1, RW_MAX_PARTS));
    for (uint32_t k = 0; k < def->compound.part_count; k++)
        RW_TRY(rw_blame_part(check_part(c, &parts[k]), k, c->error));
    return RW_OK;
}

static rw_status check_def(checker *c, const rw_shape_def *def)
{
    float unit[RW_DIM];
    switch (def->kind) {
    case RW_BALL:
        return check_number(c, "ball.radius", def->ball.radius, RW_MIN_SIZE, RW_MAX_SIZE);
    case RW_BOX:
        return check_numbers(c, "box.half_extents", def->box.half_extents, RW_DIM, RW_MIN_SIZE,
                             RW_MAX_SIZE);
    case RW_HALF_SPACE:
        c->hash = rw_hash_floats(c->hash, def->half_space.normal, sizeof unit);
        return rw_check_direction(c->error, "half_space.normal", def->half_space.normal, RW_DIM,
                                  unit);
    case RW_CAPSULE:
        RW_TRY(check_number(c, "capsule.radius", def->capsule.radius, RW_MIN_SIZE, RW_MAX_SIZE));
        return check_number(c, "capsule.half_length", def->capsule.half_length, 0, RW_MAX_SIZE);
    case RW_CYLINDER:
        RW_TRY(check_number(c, "cylinder.radius", def->cylinder.radius, RW_MIN_SIZE, RW_MAX_SIZE));
        return check_number(c, "cylinder.half_length", def->cylinder.half_length, RW_MIN_SIZE,
                            RW_MAX_SIZE);
    case RW_HULL:
        return check_points(c, "hull.points", def->hull.points, def->hull.point_count, RW_DIM + 1,
                            RW_MAX_HULL_POINTS);
    case RW_POLYTOPE:
        return check_polytope(c, def);
    case RW_COMPOUND:
        return check_compound(c, def);
    case RW_MESH:
        return check_mesh(c, def);
    case RW_HEIGHT_FIELD:
        return check_height_field(c, def);
    }
    return rw_fail(c->error, RW_INVALID, "shape.kind", "must be a kind of shape, but is %d",
                   (int)def->kind);
}

rw_status rw_check_shape_def(const rw_shape_def *def, const rw_tables *tables, uint64_t *hash,
                             rw_error *error)
{
    checker c = {rw_hash_integer(*hash, def->kind), tables, error};
    RW_TRY(check_def(&c, def));
    *hash = c.hash;
    return RW_OK;
}

rw_shape_def rw_copy_shape_def(const rw_shape_def *def)
{
    rw_shape_def copy = *def;
    if (def->kind == RW_HULL) {
        copy.hull.points = rw_copy(def->hull.points, def->hull.point_count * sizeof(rw_vector));
    } else if (def->kind == RW_POLYTOPE) {
        (void)rw_find_polytope(def->polytope.name, &copy.polytope.name, NULL);
    } else if (def->kind == RW_COMPOUND) {
        rw_part_def *parts = rw_copy(def->compound.parts, def->compound.part_count * sizeof *parts);
        for (uint32_t k = 0; k < def->compound.part_count; k++) {
            parts[k].layer = rw_copy_text(parts[k].layer);
            parts[k].material = rw_copy_text(parts[k].material);
        }
        copy.compound.parts = parts;
    } else if (def->kind == RW_MESH) {
        copy.mesh.points = rw_copy(def->mesh.points, def->mesh.point_count * sizeof(rw_vector));
        copy.mesh.simplices =
            rw_copy(def->mesh.simplices, def->mesh.simplex_count * sizeof(uint32_t[RW_DIM]));
    } else if (def->kind == RW_HEIGHT_FIELD) {
        copy.height_field.heights =
            rw_copy(def->height_field.heights, sample_count(def) * sizeof(float));
    }
    return copy;
}

void rw_free_shape_def(const rw_shape_def *def)
{
    if (def->kind == RW_HULL) {
        rw_free((void *)def->hull.points);
    } else if (def->kind == RW_COMPOUND) {
        for (uint32_t k = 0; k < def->compound.part_count; k++) {
            rw_free((void *)def->compound.parts[k].layer);
            rw_free((void *)def->compound.parts[k].material);
        }
        rw_free((void *)def->compound.parts);
    } else if (def->kind == RW_MESH) {
        rw_free((void *)def->mesh.points);
        rw_free((void *)def->mesh.simplices);
    } else if (def->kind == RW_HEIGHT_FIELD) {
        rw_free((void *)def->height_field.heights);
    }
}
