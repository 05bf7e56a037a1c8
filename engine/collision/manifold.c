// Choosing the few points that stand for a whole area of contact.
#include "collision/patch.h"

/// m^2. Points that are nearer to each other add nothing.
static const float COINCIDENT = 1e-10f;

typedef struct choice {
    rw_manifold *manifold;
    const rw_manifold_point *points;
    int count;
    float room[RW_MAX_CORNERS]; ///< each point's squared distance from the nearest one taken
} choice;

static void take(choice *c, int index)
{
    if (c->room[index] < COINCIDENT)
        return;
    rw_manifold_point taken = c->manifold->points[c->manifold->count++] = c->points[index];
    for (int k = 0; k < c->count; k++) {
        rw_vector apart = rw_sub(c->points[k].position, taken.position);
        c->room[k] = rw_min(c->room[k], rw_dot(apart, apart));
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
/// farthest on the other side, so that the area is held on both sides in every direction.
static void take_extremes(choice *c, int first)
{
    rw_vector offsets[RW_MAX_CORNERS];
    float scores[RW_MAX_CORNERS];
    for (int k = 0; k < c->count; k++)
        offsets[k] = rw_sub(c->points[k].position, c->points[first].position);
    rw_vector direction = c->manifold->normal;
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

void rw_manifold_choose(rw_manifold *manifold, const rw_manifold_point *points, int count)
{
    if (count <= RW_MAX_POINTS) {
        for (int k = 0; k < count; k++)
            manifold->points[k] = points[k];
        manifold->count = count;
        return;
    }
    choice c;
    c.manifold = manifold;
    c.points = points;
    c.count = count;
    int deepest = 0;
    for (int k = 0; k < count; k++) {
        c.room[k] = INFINITY;
        deepest = points[k].separation < points[deepest].separation ? k : deepest;
    }
    manifold->count = 0;
    take(&c, deepest);
    take_extremes(&c, deepest);
    for (int left = RW_MAX_POINTS - manifold->count; left > 0; left--)
        take(&c, index_of_greatest(c.room, count));
}
