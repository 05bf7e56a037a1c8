// The coordinates are those of Coxeter's Regular Polytopes.
#include "shapes/polytope.h"

#include <stdio.h>
#include <strings.h>

#include "core/check.h"

#define PHI 1.6180339887498949
#define ROOT_5 2.2360679774997897

/// A point, with all changes of sign and all even permutations of its coordinates.
typedef struct orbit {
    double c[RW_DIM];
} orbit;

typedef struct polytope {
    const char *name, *alias;
    double edge; ///< that the orbits give
    int orbit_count;
    orbit orbits[7];
} polytope;

#if RW_DIM == 2
#define ALIAS(in_2d, in_3d, in_4d) in_2d
#elif RW_DIM == 3
#define ALIAS(in_2d, in_3d, in_4d) in_3d
#elif RW_DIM == 4
#define ALIAS(in_2d, in_3d, in_4d) in_4d
#else
#define ALIAS(in_2d, in_3d, in_4d) NULL
#endif

static const polytope polytopes[] = {
    {.name = "simplex", .alias = ALIAS("triangle", "tetrahedron", "5-cell")},
    {.name = "cube", .alias = ALIAS("square", NULL, "tesseract")},
    {"orthoplex", ALIAS(NULL, "octahedron", "16-cell"), M_SQRT2, 2, {{{1}}, {{0, 1}}}},
#if RW_DIM == 3
    {"dodecahedron", NULL, 2 / PHI, 2, {{{1, 1, 1}}, {{0, 1 / PHI, PHI}}}},
    {"icosahedron", NULL, 2, 1, {{{0, 1, PHI}}}},
#elif RW_DIM == 4
    {"24-cell", NULL, M_SQRT2, 1, {{{1, 1}}}},
    {"120-cell",
     NULL,
     3 - ROOT_5,
     7,
     {{{2, 2}},
      {{ROOT_5, 1, 1, 1}},
      {{PHI, PHI, PHI, 2 - PHI}},
      {{PHI + 1, 1 / PHI, 1 / PHI, 1 / PHI}},
      {{PHI + 1, 2 - PHI, 1, 0}},
      {{ROOT_5, 1 / PHI, PHI, 0}},
      {{2, 1, PHI, 1 / PHI}}}},
    {"600-cell", NULL, 2 / PHI, 3, {{{2}}, {{1, 1, 1, 1}}, {{PHI, 1, 1 / PHI, 0}}}},
#endif
};

enum {
    POLYTOPES = sizeof polytopes / sizeof *polytopes
};

static const polytope *polytope_named(const char *name)
{
    for (const polytope *p = polytopes; p < polytopes + POLYTOPES; p++)
        if (strcasecmp(name, p->name) == 0 || (p->alias && strcasecmp(name, p->alias) == 0))
            return p;
    return NULL;
}

rw_status rw_find_polytope(const char *name, const char **canonical, rw_error *error)
{
    RW_TRY(rw_check_name(error, "polytope.name", name));
    const polytope *found = polytope_named(name ? name : "");
    if (found) {
        *canonical = found->name;
        return RW_OK;
    }
    char known[128] = "";
    for (int k = 0, length = 0; k < POLYTOPES; k++)
        length += snprintf(known + length, sizeof known - (size_t)length, "%s%s", k ? ", " : "",
                           polytopes[k].name);
    return rw_fail(error, RW_INVALID, "polytope.name",
                   "no regular polytope \"%s\" in %dD (there are %s)", name ? name : "", RW_DIM,
                   known);
}

/// Adds a point and all its images, unless it is there.
static void add_orbit(rw_points *points, rw_vector point)
{
    for (uint32_t k = 0; k < points->count; k++)
        if (rw_length(rw_sub(points->items[k], point)) == 0)
            return;
    *rw_append(points) = point;
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector image = point;
        image.c[i] = 0 - point.c[i];
        add_orbit(points, image);
    }
    for (int i = 0; i + 2 < RW_DIM; i++) { // cycles of three make all the even permutations
        rw_vector image = point;
        for (int k = 0; k < 3; k++)
            image.c[i + k] = point.c[i + (k + 1) % 3];
        add_orbit(points, image);
    }
}

/// Raises an apex over the simplex so far, along one axis after another. The last is y, so that it
/// stands on a facet.
static void add_simplex(rw_points *points, double edge)
{
    *rw_append(points) = (rw_vector){0};
    for (int k = 1; k <= RW_DIM; k++) {
        int axis = (k + 1) % RW_DIM;
        double drop = edge / sqrt(2.0 * k * (k + 1));
        for (int j = 0; j < k; j++)
            points->items[j].c[axis] = (float)-drop;
        *rw_append(points) = rw_scale(rw_axis(axis), (float)(k * drop));
    }
}

rw_points rw_polytope_vertices(const char *canonical, float edge)
{
    const polytope *p = polytope_named(canonical);
    rw_points points = {0};
    if (p->orbit_count == 0)
        add_simplex(&points, edge);
    for (int k = 0; k < p->orbit_count; k++) {
        rw_vector point;
        for (int i = 0; i < RW_DIM; i++)
            point.c[i] = (float)(p->orbits[k].c[i] * edge / p->edge);
        add_orbit(&points, point);
    }
    return points;
}
