#include "shapes/shape.h"

#include <string.h>

#include "core/check.h"
#include "core/hash.h"

/// Copies what counts in this dimension, so that equal shapes have equal bytes.
static rw_status check_def(const rw_shape_def *given, rw_shape_def *def, rw_error *error)
{
    memset(def, 0, sizeof *def);
    def->kind = given->kind;
    float unit[RW_DIM];
    switch (given->kind) {
    case RW_BALL:
        def->ball = given->ball;
        return rw_check_number(error, "ball.radius", def->ball.radius, RW_MIN_SIZE, RW_MAX_SIZE);
    case RW_BOX:
        rw_vector_write(rw_vector_from(given->box.half_extents), def->box.half_extents);
        return rw_check_numbers(error, "box.half_extents", def->box.half_extents, RW_DIM,
                                RW_MIN_SIZE, RW_MAX_SIZE);
    case RW_HALF_SPACE:
        rw_vector_write(rw_vector_from(given->half_space.normal), def->half_space.normal);
        return rw_check_direction(error, "half_space.normal", def->half_space.normal, RW_DIM, unit);
    }
    return rw_fail(error, RW_INVALID, "shape.kind", "must be a kind of shape, but is %d",
                   (int)given->kind);
}

/// Takes the mean square of each coordinate along the principal axes.
static void set_moments(rw_shape *shape, rw_vector spread)
{
    shape->isotropic = true;
    for (int p = 0; p < RW_PLANES; p++) {
        shape->moments.c[p] = spread.c[rw_low_axis(p)] + spread.c[rw_high_axis(p)];
        shape->isotropic &= shape->moments.c[p] == shape->moments.c[0];
    }
}

static rw_convex make_ball(rw_shape *shape, float radius)
{
    shape->volume = RW_DIM % 2 ? 2.0 * radius : 1;
    for (int n = 2 + RW_DIM % 2; n <= RW_DIM; n += 2)
        shape->volume *= 2 * M_PI * radius * radius / n;
    shape->reach = radius;
    set_moments(shape, rw_uniform(radius * radius / (RW_DIM + 2)));
    return (rw_convex){.kind = RW_CONVEX_BALL, .radius = radius, .inner_radius = radius};
}

static rw_convex make_box(rw_shape *shape, rw_vector half_extents)
{
    rw_convex box = {.kind = RW_CONVEX_BOX, .inner_radius = INFINITY, .half_extents = half_extents};
    shape->volume = 1;
    for (int i = 0; i < RW_DIM; i++) {
        shape->volume *= 2.0 * half_extents.c[i];
        box.inner_radius = rw_min(box.inner_radius, half_extents.c[i]);
    }
    shape->reach = shape->turn_reach = rw_length(half_extents);
    set_moments(shape, rw_scale(rw_stretch(half_extents, half_extents), 1 / 3.0f));
    return box;
}

static rw_convex make_half_space(rw_shape *shape, const float *normal)
{
    rw_convex half_space = {.kind = RW_CONVEX_HALF_SPACE, .inner_radius = RW_ENDLESS};
    (void)rw_check_direction(NULL, "", normal, RW_DIM, half_space.normal.c);
    shape->reach = shape->turn_reach = RW_ENDLESS;
    shape->static_only = shape->isotropic = true;
    return half_space;
}

static rw_shape *make_shape(const rw_shape_def *def)
{
    rw_shape *shape = rw_allocate(sizeof *shape + sizeof(rw_part));
    rw_part *part = (rw_part *)(shape + 1);
    *shape = (rw_shape){.parts = part, .part_count = 1, .principal = rw_identity_frame()};
    memcpy(&shape->def, def, sizeof *def);
    part->pose.frame = rw_identity_frame();
    part->convex = def->kind == RW_BALL  ? make_ball(shape, def->ball.radius)
                   : def->kind == RW_BOX ? make_box(shape, rw_vector_from(def->box.half_extents))
                                         : make_half_space(shape, def->half_space.normal);
    shape->inner_radius = part->convex.inner_radius;
    return shape;
}

rw_status rw_shapes_acquire(rw_shapes *shapes, const rw_shape_def *def, rw_shape **shape,
                            rw_error *error)
{
    rw_shape_def checked;
    RW_TRY(check_def(def, &checked, error));
    uint64_t hash = rw_hash_bytes(0, &checked, sizeof checked);
    uint32_t slot = rw_map_get(&shapes->by_hash, hash);
    if (slot == RW_NONE) {
        slot = rw_pool_take(&shapes->all);
        rw_shape *made = shapes->all.items[slot] = make_shape(&checked);
        made->hash = hash;
        made->slot = slot;
        rw_map_set(&shapes->by_hash, hash, slot);
    }
    *shape = shapes->all.items[slot];
    (*shape)->users++;
    return RW_OK;
}

void rw_shapes_release(rw_shapes *shapes, rw_shape *shape)
{
    if (--shape->users > 0)
        return;
    rw_map_remove(&shapes->by_hash, shape->hash);
    shapes->all.items[shape->slot] = NULL;
    rw_pool_give(&shapes->all, shape->slot);
    free(shape);
}

void rw_shapes_free(rw_shapes *shapes)
{
    for (uint32_t slot = 0; slot < shapes->all.count; slot++)
        free(shapes->all.items[slot]);
    rw_pool_free(&shapes->all);
    rw_map_free(&shapes->by_hash);
}
