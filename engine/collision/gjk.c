#include "collision/difference.h"

enum {
    /// Each round gains ground, so this only bounds the time.
    MOST_ROUNDS = 32 * RW_DIM
};

/// m. Cores that are nearer count as touching, since the direction between them is only rounding.
static const double TOUCHING = 1e-9;

/// Finds the point of the corners' affine hull that is nearest to the origin, and its weights, by
/// Gram and Schmidt's method. `rank` is one less than their number.
RW_INLINE bool project_at_rank(const rw_corral *corral, int rank, rw_precise *nearest,
                               double *weights)
{
    rw_precise base = corral->corners[0].point, rises[RW_DIM], duals[RW_DIM];
    double shares[RW_DIM][RW_DIM]; // of each edge along the earlier rises
    for (int k = 0; k < rank; k++) {
        rw_precise rise = rw_precise_sub(corral->corners[k + 1].point, base);
        double whole = rw_precise_dot(rise, rise);
        for (int j = 0; j < k; j++) {
            shares[k][j] = rw_precise_dot(rise, duals[j]);
            rise = rw_precise_add(rise, rises[j], -shares[k][j]);
        }
        double square = rw_precise_dot(rise, rise);
        if (square < 1e-4 * whole) { // what is left is partly rounding
            for (int j = 0; j < k; j++)
                rise = rw_precise_add(rise, rises[j], -rw_precise_dot(rise, duals[j]));
            square = rw_precise_dot(rise, rise);
        }
        if (!(square > 1e-20 * whole))
            return false;
        rises[k] = rise;
        duals[k] = rw_precise_scale(rise, 1 / square);
    }
    for (int k = 0; k < rank; k++) {
        weights[k + 1] = -rw_precise_dot(base, duals[k]);
        base = rw_precise_add(base, rises[k], weights[k + 1]);
    }
    weights[0] = 1;
    for (int k = rank - 1; k >= 0; k--) {
        // Once more, so that a short result still has an exact direction.
        base = rw_precise_add(base, rises[k], -rw_precise_dot(base, duals[k]));
        for (int j = 0; j < k; j++)
            weights[j + 1] -= shares[k][j] * weights[k + 1];
        weights[0] -= weights[k + 1];
    }
    *nearest = base;
    return true;
}

static bool project_origin(const rw_corral *corral, rw_precise *nearest, double *weights)
{
    switch (corral->count) { // the common ones are written out
    case 2:
        return project_at_rank(corral, 1, nearest, weights);
    case 3:
        return project_at_rank(corral, 2, nearest, weights);
    default:
        return project_at_rank(corral, corral->count - 1, nearest, weights);
    }
}

/// Wolfe's minor cycle: walks toward the projection, and drops each corner whose weight runs out.
static bool settle(rw_corral *corral, rw_precise *nearest)
{
    double goals[RW_DIM + 1] = {0};
    while (project_origin(corral, nearest, goals)) {
        double step = 1;
        int spent = -1;
        for (int k = 0; k < corral->count; k++) {
            double fall = corral->weights[k] - goals[k];
            if (goals[k] < 0 && corral->weights[k] <= step * fall) {
                step = corral->weights[k] / fall;
                spent = k;
            }
        }
        for (int k = 0; k < corral->count; k++)
            corral->weights[k] = fabs(corral->weights[k] + step * (goals[k] - corral->weights[k]));
        if (spent < 0)
            return true;
        corral->count--;
        corral->corners[spent] = corral->corners[corral->count];
        corral->weights[spent] = corral->weights[corral->count];
    }
    return false;
}

bool rw_find_distance(const rw_difference *difference, rw_vector guess, float limit,
                      rw_corral *corral, rw_gap *gap)
{
    corral->count = 1;
    corral->corners[0] = rw_lowest(difference, rw_widened(guess));
    corral->weights[0] = 1;
    rw_precise nearest = corral->corners[0].point, normal = rw_widened(guess);
    double distance = INFINITY;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double before = distance;
        distance = rw_precise_length(nearest);
        if (distance < TOUCHING || corral->count > RW_DIM)
            return false;
        normal = rw_precise_scale(nearest, 1 / distance);
        rw_extreme next = rw_lowest(difference, normal);
        double bound = rw_precise_dot(next.point, normal);
        if (bound > limit) {
            distance = bound;
            break;
        }
        if (distance - bound <= 1e-7 * distance + 0.1 * TOUCHING || distance >= before)
            break;
        corral->corners[corral->count] = next;
        corral->weights[corral->count++] = 0;
        if (!settle(corral, &nearest))
            break;
    }
    rw_precise point = {0};
    for (int k = 0; k < corral->count; k++)
        point = rw_precise_add(point, rw_widened(corral->corners[k].on_a), corral->weights[k]);
    *gap = (rw_gap){(float)distance, rw_rounded(normal), rw_rounded(point)};
    return true;
}
