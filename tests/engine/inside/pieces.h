/// Convex pieces for tests, each with the points that it was made from.
#ifndef TESTS_INSIDE_PIECES_H
#define TESTS_INSIDE_PIECES_H

#include "random.h"

#include "collision/collide.h"
#include "shapes/store.h"
#include "support/linear_program.h"

enum {
    MOST_POINTS = 2 * RW_EVEN_BLADES + 128
};

typedef struct piece {
    const rw_convex *convex;
    rw_pose pose; ///< of the convex piece, whose origin is inside it
    float radius;
    int count;
    rw_vector points[MOST_POINTS]; ///< of its core, in its own frame
} piece;

/// Holds every shape that a test makes.
static rw_shapes store;

static inline const rw_shape *shape_of(rw_shape_def def)
{
    rw_shape *shape = NULL;
    rw_error error;
    if (rw_shapes_acquire(&store, &(rw_tables){0}, &def, &shape, &error) != RW_OK)
        fail_msg("%s: %s", error.field, error.reason);
    return shape;
}

static inline rw_shape_def hull_def(const rw_vector *points, int count)
{
    return (rw_shape_def){.kind = RW_HULL, .hull = {(const float *)points, (uint32_t)count}};
}

static inline rw_shape_def box_def(rw_vector half_extents)
{
    rw_shape_def def = {.kind = RW_BOX};
    rw_vector_write(half_extents, def.box.half_extents);
    return def;
}

static inline int list_corners(rw_vector half_extents, rw_vector *corners)
{
    for (int signs = 0; signs < 1 << RW_DIM; signs++)
        for (int i = 0; i < RW_DIM; i++)
            corners[signs].c[i] = signs >> i & 1 ? half_extents.c[i] : -half_extents.c[i];
    return 1 << RW_DIM;
}

static inline piece finished(piece p, rw_shape_def def)
{
    const rw_part *part = shape_of(def)->parts;
    p.convex = &part->convex;
    p.pose.frame = rw_identity_frame();
    for (int k = 0; k < p.count; k++)
        p.points[k] = rw_to_local(&part->pose, p.points[k]);
    return p;
}

static inline piece box_piece(rw_vector half_extents)
{
    piece p = {0};
    p.count = list_corners(half_extents, p.points);
    return finished(p, box_def(half_extents));
}

static inline piece as_hull(piece p)
{
    return finished(p, hull_def(p.points, p.count));
}

/// Without a length it is a ball.
static inline piece capsule_piece(float radius, float half_length)
{
    piece p = {.radius = radius, .count = 2};
    p.points[0].c[1] = half_length;
    p.points[1].c[1] = -half_length;
    return finished(p, (rw_shape_def){.kind = RW_CAPSULE, .capsule = {radius, half_length}});
}

static inline rw_vector random_extents(void)
{
    return rw_add(rw_uniform(0.6f), random_vector(0.45f));
}

/// A simplex of its own, about the origin.
static inline piece random_simplex(void)
{
    piece p = {.count = RW_DIM};
    uint32_t corners[RW_DIM] = {0};
    for (int k = 1; k < RW_DIM; k++) {
        corners[k] = (uint32_t)k;
        p.points[k] = rw_add(rw_axis(k), random_vector(0.3f));
        p.points[0] = rw_sub(p.points[0], p.points[k]);
    }
    return finished(p, (rw_shape_def){.kind = RW_MESH, .mesh = {p.points->c, corners, RW_DIM, 1}});
}

static inline piece random_piece(rw_convex_kind kind)
{
    if (kind == RW_CONVEX_BOX)
        return box_piece(random_extents());
    if (kind == RW_CONVEX_SIMPLEX)
        return random_simplex();
    if (kind != RW_CONVEX_HULL) {
        float radius = random_between(0.1f, 0.5f);
        return capsule_piece(radius, kind == RW_CONVEX_BALL ? 0 : random_between(0.1f, 1));
    }
    piece p = {.count = RW_DIM + 3 + (int)random_below(12)};
    rw_vector extents = random_extents();
    for (int k = 0; k < p.count; k++)
        p.points[k] = rw_stretch(random_vector(1), extents);
    return as_hull(p);
}

/// How far a piece reaches along a direction, by looking at all its points.
static inline double reach_along(const piece *p, rw_vector direction)
{
    double reach = -INFINITY;
    for (int k = 0; k < p->count; k++)
        reach = fmax(reach, rw_dot(rw_to_world(&p->pose, p->points[k]), direction));
    return reach + p->radius;
}

static inline double gap_along(const piece *a, const piece *b, rw_vector normal)
{
    return -reach_along(b, rw_negate(normal)) - reach_along(a, normal);
}

/// How far b's origin is from a's, along a direction, when their cores last touch.
static inline double touching_distance(const piece *a, const piece *b, rw_vector direction)
{
    rw_vector of_a[MOST_POINTS], of_b[MOST_POINTS];
    for (int k = 0; k < a->count; k++)
        of_a[k] = rw_rotate(&a->pose.frame, a->points[k]);
    for (int k = 0; k < b->count; k++)
        of_b[k] = rw_rotate(&b->pose.frame, b->points[k]);
    return last_touch(RW_DIM, of_a->c, a->count, of_b->c, b->count, direction.c);
}

static inline rw_manifold collide(const piece *a, const piece *b, float margin)
{
    rw_manifold manifold;
    rw_collide(a->convex, &a->pose, b->convex, &b->pose, margin, &manifold);
    return manifold;
}

static inline float deepest_of(const rw_manifold *manifold)
{
    float deepest = INFINITY;
    for (int k = 0; k < manifold->count; k++)
        deepest = rw_min(deepest, manifold->points[k].separation);
    return deepest;
}

#endif
