#include "shapes/reduce_points.h"

#include "rotorwire/limits.h"

/// m^2. Points that are nearer to each other add nothing.
static const float COINCIDENT = 1e-10f;

typedef struct choice {
    const rw_vector *points;
    int count, wanted, taken;
    int *chosen;
    float *distances; ///< each point's squared distance from the nearest one taken
} choice;

static void take(choice *c, int index)
{
    if (c->distances[index] < COINCIDENT || c->taken == c->wanted)
        return;
    c->chosen[c->taken++] = index;
    for (int k = 0; k < c->count; k++) {
        rw_vector apart = rw_sub(c->points[k], c->points[index]);
        c->distances[k] = rw_min(c->distances[k], rw_dot(apart, apart));
    }
}

static int index_of_greatest(const float *values, int count)
{
    int best = 0;
    for (int k = 1; k < count; k++)
        best = values[k] > values[best] ? k : best;
    return best;
}

/// Gram-Schmidt with pivoting: takes the point farthest from the span of those taken, and the one
/// farthest on the other side.
static void take_extremes(choice *c, int first, rw_vector direction)
{
    rw_vector offsets[RW_MAX_HULL_VERTICES];
    float scores[RW_MAX_HULL_VERTICES] = {0};
    for (int k = 0; k < c->count; k++)
        offsets[k] = rw_sub(c->points[k], c->points[first]);
    for (int round = 0; round < RW_DIM - 1; round++) {
        for (int k = 0; k < c->count; k++) {
            offsets[k] = rw_reject(offsets[k], direction);
            scores[k] = rw_dot(offsets[k], offsets[k]);
        }
        int farthest = index_of_greatest(scores, c->count);
        if (scores[farthest] < COINCIDENT)
            return;
        take(c, farthest);
        direction = rw_normalize(offsets[farthest]);
        if (round == 0) // the first point is its partner
            continue;
        for (int k = 0; k < c->count; k++)
            scores[k] = -rw_dot(offsets[k], direction);
        take(c, index_of_greatest(scores, c->count));
    }
}

int rw_reduce_points(const rw_vector *points, int count, rw_vector normal, int first, int wanted,
                     int *chosen)
{
    if (first < 0 || first >= count)
        return 0;
    float distances[RW_MAX_HULL_VERTICES] = {0};
    for (int k = 0; k < count; k++)
        distances[k] = INFINITY;
    choice c = {.points = points,
                .count = count,
                .wanted = wanted,
                .chosen = chosen,
                .distances = distances};
    take(&c, first);
    take_extremes(&c, first, normal);
    for (int left = wanted - c.taken; left > 0; left--)
        take(&c, index_of_greatest(distances, count));
    return c.taken;
}
