#include "collision/smooth_mesh.h"

#include "collision/clip.h"
#include "collision/clip_poly.h"
#include "shapes/hull.h"
#include "shapes/mesh.h"

/// A simplex under a facet of b, all in b's frame.
typedef struct view {
    const rw_convex *a, *b;
    const rw_simplex *simplex;
    rw_pose mesh;
    float face;          ///< 1 if b is on the side of the simplex's normal, or else -1
    rw_hyperplane plane; ///< facing b
    rw_hyperplane sides[RW_DIM];
    const rw_facet *facet;
    float facing;    ///< the cosine between the two
    float ceiling;   ///< the height up to which points are wanted
    float unseen;    ///< and that down to which they may come between updates
    float tolerance; ///< within which two places are one
    float separation_budget;
    rw_four least_excess[RW_DIM], most_excess[RW_DIM]; ///< of the facet's corners over each side
    int count;
    rw_manifold_point points[RW_MAX_CORNERS];
    float least;      ///< separation of those
    rw_vector normal; ///< at that point
} view;

RW_INLINE rw_hyperplane carry_plane(const rw_pose *pose, const rw_hyperplane *plane)
{
    rw_vector normal = rw_rotate(&pose->frame, plane->normal);
    return (rw_hyperplane){normal, plane->offset + rw_dot(normal, pose->origin)};
}

/// Returns whether it is the deepest so far.
RW_INLINE bool add_point(view *v, rw_vector on_b, float separation)
{
    if (v->count == RW_MAX_CORNERS)
        return false;
    v->points[v->count++] =
        (rw_manifold_point){rw_add_scaled(on_b, v->plane.normal, -0.5f * separation), separation};
    bool is_deepest = separation < v->least;
    v->least = rw_min(v->least, separation);
    return is_deepest;
}

RW_INLINE rw_four heights_over(const rw_hyperplane *plane, const rw_four *points)
{
    rw_four sum = plane->normal.c[0] * points[0];
    RW_EACH (i, RW_DIM - 1)
        sum += plane->normal.c[i + 1] * points[i + 1];
    return sum - plane->offset;
}

/// Four from `first`, of which the last is repeated if they run out.
RW_INLINE void read_corners(const rw_facet *facet, int first, rw_four *points)
{
    const rw_vector *corners[4];
    RW_EACH (k, 4)
        corners[k] =
            &facet->corners[first + k < facet->corner_count ? first + k : facet->corner_count - 1];
    RW_EACH_AXIS (i)
        points[i] =
            (rw_four){corners[0]->c[i], corners[1]->c[i], corners[2]->c[i], corners[3]->c[i]};
}

/// A corner that is about to come in over a side counts already, unless the surface falls away
/// there, for then the neighbour's plane is the higher one.
/// Returns false if one is to come from too far away.
static bool add_corners(view *v, const float *side_margins)
{
    const rw_four endless = (rw_four){0} + INFINITY;
    RW_EACH (k, RW_DIM) {
        v->least_excess[k] = endless;
        v->most_excess[k] = -endless;
    }
    for (int first = 0; first < v->facet->corner_count; first += 4) {
        rw_four corners[RW_DIM], beside = -endless, past = -endless;
        read_corners(v->facet, first, corners);
        RW_EACH (k, RW_DIM) {
            rw_four excess = heights_over(&v->sides[k], corners);
            beside = rw_four_max(beside, excess);
            past = rw_four_max(past, excess - side_margins[k]);
            v->least_excess[k] = rw_four_min(v->least_excess[k], excess);
            v->most_excess[k] = rw_four_max(v->most_excess[k], excess);
        }
        rw_four height = heights_over(&v->plane, corners);
        rw_four_mask is_clear = (height > v->ceiling) | (past > v->tolerance);
        rw_four room = rw_four_select(is_clear, rw_four_max(height - v->unseen, beside), endless);
        v->separation_budget = rw_min(v->separation_budget, rw_least_of(room));
        rw_four_mask exists = (rw_four_mask){0, 1, 2, 3} < v->facet->corner_count - first;
        for (uint32_t near = rw_four_bits(exists & ~is_clear); near; near &= near - 1) {
            int c = __builtin_ctz(near);
            if (beside[c] > v->simplex->side_margin)
                return false;
            add_point(v, v->facet->corners[first + c],
                      beside[c] > v->tolerance ? rw_max(height[c], 0) : height[c]);
        }
    }
    return true;
}

/// The direction at right angles to the two faces that cross at a corner of a clipped ridge.
static rw_vector normal_at_crossing(const view *v, const rw_vector *corners, int ridge,
                                    uint64_t planes)
{
    rw_vector normals[RW_DIM] = {rw_negate(v->facet->plane.normal)};
    int count = 1, first = -1;
    for (uint64_t sides = planes >> RW_MAX_SIDES; sides && count < RW_DIM; sides &= sides - 1)
        normals[count++] = v->facet->sides[__builtin_ctzll(sides)].normal;
    // Gauss's elimination, of the facet's sides by the edges of the simplex's face.
    for (int c = 0; c < RW_DIM && count > 1; c++) {
        if (c == ridge || planes >> c & 1)
            continue;
        if (first < 0) {
            first = c;
            continue;
        }
        rw_vector edge = rw_sub(corners[c], corners[first]);
        int best = 1;
        for (int k = 2; k < count; k++)
            best = fabsf(rw_dot(normals[k], edge)) > fabsf(rw_dot(normals[best], edge)) ? k : best;
        rw_vector pivot = normals[best];
        normals[best] = normals[--count];
        float along = rw_dot(pivot, edge);
        for (int k = 0; k < count && fabsf(along) > 1e-9f; k++)
            normals[k] = rw_add_scaled(normals[k], pivot, -rw_dot(normals[k], edge) / along);
    }
    return normals[0];
}

/// Tilts the manifold's normal that way, but no further than the surface does.
static void tilt_normal(view *v, rw_vector normal, int ridge, bool is_at_rim)
{
    float up = rw_dot(normal, v->plane.normal);
    rw_vector tilt = rw_scale(rw_reject(normal, v->plane.normal), fabsf(up) > 1e-9f ? 1 / up : 0);
    if (is_at_rim) {
        tilt = rw_scale(tilt, rw_min(v->simplex->max_slope / rw_max(rw_length(tilt), 1e-9f), 1));
    } else {
        rw_vector outward = v->sides[ridge].normal;
        tilt = rw_scale(
            outward, rw_clamp(rw_dot(tilt, outward), 0, v->face * v->simplex->ridge_slopes[ridge]));
    }
    v->normal = rw_normalize(rw_add(v->plane.normal, tilt));
}

/// Slides a ridge up onto the facet, and from there straight out again as far as it came, so that
/// the facet's sides clip it and its plane measures it. Returns how far b is from needing it.
/// `cutting` gets a bit for each side that it reaches past.
static float make_ridge_poly(const view *v, const rw_vector *corners, int ridge, rw_clip_poly *poly,
                             uint32_t *cutting)
{
    const rw_facet *facet = v->facet;
    rw_vector shear = rw_add(v->plane.normal, facet->plane.normal);
    float rate = 1 / v->facing, least = INFINITY;
    poly->rank = RW_DIM - 2;
    poly->count = RW_DIM - 1;
    RW_EACH (k, RW_DIM - 1) {
        int c = k + (k >= ridge);
        float height = rw_height_over(&facet->plane, corners[c]);
        poly->corners[k] = rw_add_scaled(corners[c], shear, rate * height);
        poly->planes[k] = ((1U << RW_DIM) - 1) ^ 1U << c ^ 1U << ridge;
        least = rw_min(least, height);
    }
    float room = least > v->ceiling * v->facing ? least - v->unseen * v->facing : 0;
    float beside = 0;
    *cutting = 0;
    for (int side = 0; side < facet->side_count; side++) {
        float low = INFINITY, high = -INFINITY;
        RW_EACH (k, RW_DIM - 1) {
            float excess = rw_height_over(&facet->sides[side], poly->corners[k]);
            low = rw_min(low, excess);
            high = rw_max(high, excess);
        }
        beside = rw_max(beside, low);
        *cutting |= (uint32_t)(high > 0) << side;
    }
    return beside > v->tolerance ? rw_max(room, beside * v->facing) : room;
}

/// How far the whole facet keeps to one side of a ridge, or 0.
RW_INLINE float distance_from_ridge(const view *v, int ridge)
{
    float distance =
        rw_max(rw_least_of(v->least_excess[ridge]), -rw_greatest_of(v->most_excess[ridge]));
    return distance > v->tolerance ? distance : 0;
}

/// `done` has a bit for each corner of the simplex that another ridge has seen to.
static void add_crossings(view *v, const rw_vector *corners, int ridge, uint32_t *done)
{
    const rw_facet *facet = v->facet;
    rw_clip_poly poly;
    uint32_t cutting;
    float room =
        rw_max(make_ridge_poly(v, corners, ridge, &poly, &cutting), distance_from_ridge(v, ridge));
    if (room > 0) {
        v->separation_budget = rw_min(v->separation_budget, room);
        return;
    }
    for (; cutting && poly.count > 0; cutting &= cutting - 1) {
        int k = __builtin_ctz(cutting);
        rw_clip_poly_cut(&poly, facet->sides[k].normal, facet->sides[k].offset + v->tolerance,
                         (uint64_t)1 << (RW_MAX_SIDES + k));
    }
    float nearest = INFINITY;
    for (int k = 0; k < poly.count; k++) {
        uint64_t planes = poly.planes[k];
        float gap = rw_height_over(&facet->plane, poly.corners[k]);
        nearest = rw_min(nearest, gap);
        uint32_t own = planes >> RW_MAX_SIDES ? 0 : ((1U << RW_DIM) - 1) ^ planes ^ 1U << ridge;
        if (gap > v->ceiling || (own & *done))
            continue;
        *done |= own;
        if (add_point(v, rw_add_scaled(poly.corners[k], facet->plane.normal, -gap), gap))
            tilt_normal(v, normal_at_crossing(v, corners, ridge, planes), ridge,
                        (uint32_t)planes != 0);
    }
    if (poly.count == 0) // it passes the facet by, and nothing tells how closely
        v->separation_budget = rw_min(v->separation_budget, 0.25f * v->unseen);
    else if (nearest > v->ceiling)
        v->separation_budget = rw_min(v->separation_budget, (nearest - v->unseen) * v->facing);
}

static void add_ridges(view *v)
{
    uint32_t ridges = 0, done = 0;
    RW_EACH (k, RW_DIM)
        ridges |= (uint32_t)((v->face * v->simplex->ridge_slopes[k] > 0) &
                             (distance_from_ridge(v, k) <= rw_max(v->separation_budget, 0)))
                  << k;
    ridges &= v->simplex->owned;
    if (ridges == 0)
        return;
    rw_vector corners[RW_DIM];
    RW_EACH (k, RW_DIM)
        corners[k] = rw_to_world(&v->mesh, rw_simplex_corner(v->a->mesh, v->a->simplex, k));
    for (; ridges; ridges &= ridges - 1)
        add_crossings(v, corners, __builtin_ctz(ridges), &done);
}

/// Picks b's lowest facet. Returns false unless all that can touch the surface is on that one.
static bool choose_facet(view *v, rw_vector lowest, float lever, rw_facet_buffer *buffer)
{
    const rw_facet *facet = v->facet =
        rw_facet_at(v->b, lowest, rw_negate(v->plane.normal), buffer);
    float cosine = v->facing = -rw_dot(facet->plane.normal, v->plane.normal);
    float steepness = facet->steepness;
    // The sine of the angle by which b can turn until that changes, or a little less.
    float spare = steepness * cosine - v->simplex->max_slope -
                  sqrtf(rw_max((1 - steepness * steepness) * (1 - cosine * cosine), 0));
    v->separation_budget = spare * lever;
    return spare > RW_MAX_TURN;
}

/// Whether b, if it touches, does so on the side of its centre, and goes so slowly that the
/// surface stays as good as flat.
static bool is_nearly_flat(const view *v, rw_vector shift, float reuse)
{
    const rw_convex *b = v->b;
    float max_slope = v->simplex->max_slope;
    float reach = b->kind == RW_CONVEX_BOX ? rw_length(b->half_extents) : b->hull->outer_radius;
    return b->inner_radius - v->plane.offset > max_slope * reach &&
           max_slope * rw_length(rw_reject(shift, v->plane.normal)) < reuse;
}

/// Whether b stays out of reach, beyond a side of the simplex or diagonally above one.
RW_INLINE bool is_beside(view *v, const rw_expected_motion *motion, rw_vector shift, float height)
{
    int side = 0;
    RW_EACH (k, RW_DIM) // the one that its centre is farthest beyond
        side = v->sides[k].offset < v->sides[side].offset ? k : side;
    float beside =
        rw_height_over(&v->sides[side], rw_support(v->b, rw_negate(v->sides[side].normal)));
    if (beside <= 0)
        return false;
    height = rw_max(height, 0);
    float distance = sqrtf(height * height + beside * beside), gap = distance - v->b->radius;
    rw_vector direction =
        rw_add_scaled(rw_scale(v->plane.normal, height), v->sides[side].normal, beside);
    v->separation_budget = gap - v->unseen;
    return (gap - motion->margin - motion->turn) * distance > rw_max(-rw_dot(shift, direction), 0);
}

static bool find_points(view *v, const rw_expected_motion *motion, rw_vector shift)
{
    rw_vector lowest = rw_support(v->b, rw_negate(v->plane.normal));
    float height = rw_height_over(&v->plane, lowest);
    v->separation_budget = height - v->b->radius - v->unseen;
    if (height - v->b->radius > v->ceiling)
        return true;
    RW_EACH (k, RW_DIM)
        v->sides[k] = carry_plane(&v->mesh, &v->simplex->sides[k]);
    rw_facet_buffer buffer;
    if (v->b->kind < RW_CONVEX_BOX || v->simplex->max_slope == INFINITY ||
        !is_nearly_flat(v, shift, motion->reuse) ||
        !choose_facet(v, lowest, motion->lever, &buffer))
        return is_beside(v, motion, shift, height);
    float side_margins[RW_DIM];
    RW_EACH (k, RW_DIM) {
        float coming = motion->turn + rw_max(-rw_dot(shift, v->sides[k].normal), 0);
        side_margins[k] = v->face * v->simplex->ridge_slopes[k] > 0 ? 0 : coming;
    }
    v->tolerance = 0.02f * rw_contact_tolerance(v->a, v->b) + 0x1p-22f * rw_length(v->mesh.origin);
    if (!add_corners(v, side_margins))
        return false;
    add_ridges(v);
    v->separation_budget = rw_max(v->separation_budget, height - v->unseen);
    return v->least > -v->b->inner_radius;
}

bool rw_collide_smooth_mesh(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b,
                            const rw_pose *pose_b, const rw_expected_motion *motion,
                            rw_manifold *manifold, float *separation_budget)
{
    view v;
    v.a = a;
    v.b = b;
    v.simplex = &a->mesh->simplices.items[a->simplex];
    v.mesh = rw_make_convex_pair(b, pose_b, a, pose_a).pose;
    v.plane = carry_plane(&v.mesh, &v.simplex->plane);
    v.face = v.plane.offset > 0 ? -1 : 1;
    v.plane = (rw_hyperplane){rw_scale(v.plane.normal, v.face), v.plane.offset * v.face};
    rw_vector shift = rw_unrotate(&pose_b->frame, motion->shift);
    v.ceiling = motion->margin + motion->turn + rw_max(-rw_dot(shift, v.plane.normal), 0);
    v.unseen = motion->margin - motion->reuse;
    v.count = 0;
    v.least = INFINITY;
    v.normal = v.plane.normal;
    if (!find_points(&v, motion, shift))
        return false;
    *separation_budget = v.separation_budget;
    manifold->separation = v.least;
    manifold->count = 0;
    manifold->normal = v.normal;
    if (v.count == 0)
        return true;
    rw_manifold_reduce(manifold, v.points, v.count);
    rw_manifold_to_world(manifold, pose_b);
    return true;
}
