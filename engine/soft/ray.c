#include "soft/ray.h"

#include "collision/distance.h"
#include "collision/gjk.h"
#include "soft/meet.h"

enum {
    /// Each round gains ground, so this only bounds the time of a ray that grazes.
    MOST_ROUNDS = 32
};

static bool crosses(const rw_ray *ray, rw_bounds bounds)
{
    float enter = 0, leave = ray->length;
    RW_EACH_AXIS (i) {
        float low = bounds.low.c[i] - ray->origin.c[i], high = bounds.high.c[i] - ray->origin.c[i];
        float speed = ray->direction.c[i];
        if (speed == 0) {
            leave = low > 0 || high < 0 ? -1 : leave;
        } else {
            enter = rw_max(enter, (speed > 0 ? low : high) / speed);
            leave = rw_min(leave, (speed > 0 ? high : low) / speed);
        }
    }
    return enter <= leave;
}

/// Newton's method on the distance, which is convex, and so never goes too far.
static bool cast_at_element(const rw_ray *ray, const rw_soft_body *body, const rw_element *element,
                            rw_cast_hit *impact)
{
    rw_vector corners[RW_DIM] = {0};
    for (int k = 0; k < element->count; k++)
        corners[k] = body->state.particles[element->nodes[k]].position;
    rw_convex simplex = rw_simplex_of(corners, element->count, body->outline.skin);
    rw_convex dot = {.kind = RW_CONVEX_BALL};
    rw_convex_pair pair = {&simplex, &dot, {ray->origin, rw_identity_frame()}};
    float distance = 0;
    for (int round = 0; round < MOST_ROUNDS && distance <= ray->length; round++) {
        pair.pose.origin = rw_add_scaled(ray->origin, ray->direction, distance);
        rw_gap gap = rw_pair_gap(&pair, rw_negate(ray->direction), INFINITY);
        float closing = -rw_dot(gap.normal, ray->direction);
        if (closing <= 0 || (round == 0 && gap.distance < 0))
            return false;
        if (gap.distance < 1e-3f * body->outline.skin + 1e-6f * distance) {
            *impact = (rw_cast_hit){distance, gap.point, gap.normal};
            return true;
        }
        distance += gap.distance / closing;
    }
    return false;
}

bool rw_cast_ray_at_soft(const rw_ray *ray, rw_soft_body *body, rw_cast_hit *impact)
{
    rw_ray local = {rw_sub(ray->origin, body->state.origin), ray->direction, ray->length};
    rw_fit_surface(body);
    const rw_soft_surface *surface = &body->surface;
    const rw_element *nearest = NULL;
    for (uint32_t at = 0; at < surface->branches.count;) {
        const rw_branch *branch = &surface->branches.items[at];
        bool crossed = crosses(&local, rw_bounds_widen(branch->bounds, body->outline.skin));
        at = crossed ? at + 1 : branch->past;
        if (crossed && branch->element != RW_NONE &&
            cast_at_element(&local, body, &surface->elements.items[branch->element], impact)) {
            nearest = &surface->elements.items[branch->element];
            local.length = impact->distance;
        }
    }
    if (!nearest || rw_meets_from_inside(body, &(rw_meeting){nearest, .normal = impact->normal}))
        return false;
    impact->point = rw_add(impact->point, body->state.origin);
    return true;
}
