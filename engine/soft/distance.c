/// An active set method on the corners' weights. It is twice as quick as the distance of
/// any two convex pieces, and a crumpled cloth needs thousands a tick.
#include "soft/distance.h"

#include "shapes/dvec.h"

enum {
    /// Each round gains ground, so this only bounds the time.
    MOST_ROUNDS = 8 * RW_DIM
};

/// m. Nearer than this, the direction between the two is only rounding.
static const double TOUCHING = 1e-8;

/// The corners of both. The second's are negated, so that the weighted sum is the span between
/// them.
typedef struct search {
    int starts[3]; ///< of each one's corners, and their end
    rw_dvec corners[2 * RW_FEATURE_NODES];
    double weights[2 * RW_FEATURE_NODES];
    bool active[2 * RW_FEATURE_NODES];
} search;

RW_INLINE int lowest_of(const search *state, int side, rw_dvec direction, double *height)
{
    int lowest = state->starts[side];
    *height = rw_dvec_dot(state->corners[lowest], direction);
    for (int k = lowest + 1; k < state->starts[side + 1]; k++) {
        double own = rw_dvec_dot(state->corners[k], direction);
        lowest = own < *height ? k : lowest;
        *height = own < *height ? own : *height;
    }
    return lowest;
}

/// Finds the shortest span between the affine hulls of the active corners, and its weights.
static bool project(const search *state, rw_dvec *span, double *goals)
{
    rw_dvec rises[RW_DIM], shortest = {0};
    double inverses[RW_DIM], shares[RW_DIM][RW_DIM], steps[RW_DIM];
    int count = 0, corners[RW_DIM], bases[RW_DIM];
    for (int side = 0; side < 2; side++) {
        for (int k = state->starts[side], base = -1; k < state->starts[side + 1]; k++) {
            goals[k] = state->active[k] && base < 0;
            if (!state->active[k])
                continue;
            if (base < 0) {
                shortest = rw_dvec_add_scaled(shortest, state->corners[base = k], 1);
                continue;
            }
            if (count == RW_DIM)
                return false;
            rw_dvec rise = rw_dvec_sub(state->corners[k], state->corners[base]);
            double whole = rw_dvec_dot(rise, rise);
            for (int j = 0; j < count; j++) {
                shares[count][j] = rw_dvec_dot(rise, rises[j]) * inverses[j];
                rise = rw_dvec_add_scaled(rise, rises[j], -shares[count][j]);
            }
            double square = rw_dvec_dot(rise, rise);
            if (!(square > 1e-16 * whole))
                return false;
            rises[count] = rise;
            inverses[count] = 1 / square;
            corners[count] = k;
            bases[count++] = base;
        }
    }
    for (int j = 0; j < count; j++) {
        steps[j] = -rw_dvec_dot(shortest, rises[j]) * inverses[j];
        shortest = rw_dvec_add_scaled(shortest, rises[j], steps[j]);
    }
    for (int j = count; j-- > 0;) {
        for (int later = j + 1; later < count; later++)
            steps[j] -= steps[later] * shares[later][j];
        goals[corners[j]] = steps[j];
        goals[bases[j]] -= steps[j];
    }
    *span = shortest;
    return true;
}

/// Walks toward the projection, and drops each corner whose weight runs out.
static bool settle(search *state, rw_dvec *span)
{
    double goals[2 * RW_FEATURE_NODES] = {0};
    for (rw_dvec shortest; project(state, &shortest, goals);) {
        double step = 1;
        int spent = -1;
        for (int k = 0; k < state->starts[2]; k++) {
            double fall = state->weights[k] - goals[k];
            if (goals[k] < 0 && state->weights[k] <= step * fall) {
                step = state->weights[k] / fall;
                spent = k;
            }
        }
        for (int k = 0; k < state->starts[2]; k++)
            state->weights[k] = fabs(state->weights[k] + step * (goals[k] - state->weights[k]));
        if (spent < 0) {
            *span = shortest;
            return true;
        }
        state->active[spent] = false;
        state->weights[spent] = 0;
    }
    return false;
}

bool rw_find_nearest(const rw_point_set *a, const rw_point_set *b, rw_vector guess, float limit,
                     rw_nearest *nearest)
{
    search state = {.starts = {0, a->count, a->count + b->count}};
    for (int k = 0; k < a->count; k++)
        state.corners[k] = rw_to_dvec(a->corners[k]);
    for (int k = 0; k < b->count; k++)
        state.corners[a->count + k] = rw_to_dvec(rw_negate(b->corners[k]));
    rw_dvec span = {0};
    double heights[2], square = 0, share = 1;
    RW_EACH (side, 2) {
        int first = lowest_of(&state, side, rw_to_dvec(guess), &heights[side]);
        state.weights[first] = state.active[first] = true;
        span = rw_dvec_add_scaled(span, state.corners[first], 1);
    }
    for (int round = 0;; round++) {
        square = rw_dvec_dot(span, span);
        if (!(square > TOUCHING * TOUCHING))
            return false;
        // On each side the active corners are level, so the lowest tells what can be gained there.
        int lowest[2];
        double gains[2];
        RW_EACH (side, 2) {
            int level = state.starts[side];
            while (!state.active[level])
                level++;
            lowest[side] = lowest_of(&state, side, span, &heights[side]);
            gains[side] = rw_dvec_dot(state.corners[level], span) - heights[side];
        }
        double bound = heights[0] + heights[1];
        if (bound > 0 && bound * bound > square * limit * limit) {
            share = bound / square;
            break;
        }
        int next = lowest[gains[1] > gains[0]];
        if (square - bound <= 1e-6 * square || state.active[next] || round == MOST_ROUNDS)
            break;
        state.active[next] = true;
        if (!settle(&state, &span))
            break;
    }
    double distance = sqrt(square);
    nearest->distance = (float)(share * distance);
    nearest->normal = rw_from_dvec(rw_dvec_scale(span, 1 / distance));
    RW_EACH (side, 2)
        for (int k = state.starts[side]; k < state.starts[side + 1]; k++)
            nearest->weights[side][k - state.starts[side]] = (float)state.weights[k];
    return true;
}
