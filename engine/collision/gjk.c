#include "collision/gjk.h"

enum {
    /// Each round gains ground, so this only bounds the time.
    MAX_ROUNDS = 32 * RW_DIM
};

/// m. Cores that are nearer count as touching, since the direction between them is only rounding.
static const double TOUCHING = 1e-9;

/// Finds the point of the corners' affine hull that is nearest to the origin, and its weights, by
/// Gram and Schmidt's method. `rank` is one less than their number.
RW_INLINE bool project_at_rank(const rw_gjk_simplex *simplex, int rank, rw_dvec *nearest,
                               double *weights)
{
    rw_dvec base = simplex->corners[0].point, orthogonal[RW_DIM], duals[RW_DIM];
    double projections[RW_DIM][RW_DIM]; // of each edge along the earlier rises
    for (int k = 0; k < rank; k++) {
        rw_dvec edge = rw_dvec_sub(simplex->corners[k + 1].point, base);
        double whole = rw_dvec_dot(edge, edge);
        for (int j = 0; j < k; j++) {
            projections[k][j] = rw_dvec_dot(edge, duals[j]);
            edge = rw_dvec_add_scaled(edge, orthogonal[j], -projections[k][j]);
        }
        double square = rw_dvec_dot(edge, edge);
        if (square < 1e-4 * whole) { // what is left is partly rounding
            for (int j = 0; j < k; j++)
                edge = rw_dvec_add_scaled(edge, orthogonal[j], -rw_dvec_dot(edge, duals[j]));
            square = rw_dvec_dot(edge, edge);
        }
        if (!(square > 1e-20 * whole))
            return false;
        orthogonal[k] = edge;
        duals[k] = rw_dvec_scale(edge, 1 / square);
    }
    for (int k = 0; k < rank; k++) {
        weights[k + 1] = -rw_dvec_dot(base, duals[k]);
        base = rw_dvec_add_scaled(base, orthogonal[k], weights[k + 1]);
    }
    weights[0] = 1;
    for (int k = rank - 1; k >= 0; k--) {
        // Once more, so that a short result still has an exact direction.
        base = rw_dvec_add_scaled(base, orthogonal[k], -rw_dvec_dot(base, duals[k]));
        for (int j = 0; j < k; j++)
            weights[j + 1] -= projections[k][j] * weights[k + 1];
        weights[0] -= weights[k + 1];
    }
    *nearest = base;
    return true;
}

static bool project_origin(const rw_gjk_simplex *simplex, rw_dvec *nearest, double *weights)
{
    switch (simplex->count) { // the common ones are written out
    case 2:
        return project_at_rank(simplex, 1, nearest, weights);
    case 3:
        return project_at_rank(simplex, 2, nearest, weights);
    default:
        return project_at_rank(simplex, simplex->count - 1, nearest, weights);
    }
}

/// Wolfe's minor cycle: walks toward the projection, and drops each corner whose weight runs out.
static bool reduce_simplex(rw_gjk_simplex *simplex, rw_dvec *nearest)
{
    double goals[RW_DIM + 1] = {0};
    while (project_origin(simplex, nearest, goals)) {
        double step = 1;
        int spent = -1;
        for (int k = 0; k < simplex->count; k++) {
            double fall = simplex->weights[k] - goals[k];
            if (goals[k] < 0 && simplex->weights[k] <= step * fall) {
                step = simplex->weights[k] / fall;
                spent = k;
            }
        }
        for (int k = 0; k < simplex->count; k++)
            simplex->weights[k] =
                fabs(simplex->weights[k] + step * (goals[k] - simplex->weights[k]));
        if (spent < 0)
            return true;
        simplex->count--;
        simplex->corners[spent] = simplex->corners[simplex->count];
        simplex->weights[spent] = simplex->weights[simplex->count];
    }
    return false;
}

bool rw_gjk(const rw_difference *difference, rw_vector guess, float limit, rw_gjk_simplex *simplex,
            rw_gap *gap)
{
    simplex->count = 1;
    simplex->corners[0] = rw_lowest_support(difference, rw_to_dvec(guess));
    simplex->weights[0] = 1;
    rw_dvec nearest = simplex->corners[0].point, normal = rw_to_dvec(guess);
    double distance = INFINITY;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double before = distance;
        distance = rw_dvec_length(nearest);
        if (distance < TOUCHING || simplex->count > RW_DIM)
            return false;
        normal = rw_dvec_scale(nearest, 1 / distance);
        rw_support_point next = rw_lowest_support(difference, normal);
        double bound = rw_dvec_dot(next.point, normal);
        if (bound > limit) {
            distance = bound;
            break;
        }
        if (distance - bound <= 1e-7 * distance + 0.1 * TOUCHING || distance >= before)
            break;
        simplex->corners[simplex->count] = next;
        simplex->weights[simplex->count++] = 0;
        if (!reduce_simplex(simplex, &nearest))
            break;
    }
    rw_dvec point = {0};
    for (int k = 0; k < simplex->count; k++)
        point =
            rw_dvec_add_scaled(point, rw_to_dvec(simplex->corners[k].on_a), simplex->weights[k]);
    *gap = (rw_gap){(float)distance, rw_from_dvec(normal), rw_from_dvec(point)};
    return true;
}
