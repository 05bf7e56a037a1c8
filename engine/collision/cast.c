#include "collision/cast.h"

#include "collision/distance.h"
#include "shapes/hull.h"

/// The stretch of a ray that is behind all the planes so far, and the last one that it enters by.
typedef struct ray_clip {
    rw_ray ray;
    float enter, leave;
    rw_vector normal;
} ray_clip;

static void clip_by_plane(ray_clip *p, rw_hyperplane plane)
{
    float height = rw_height_over(&plane, p->ray.origin);
    float descent = -rw_dot(plane.normal, p->ray.direction);
    if (descent > 0 && height / descent > p->enter) {
        p->enter = height / descent;
        p->normal = plane.normal;
    } else if (descent < 0) {
        p->leave = rw_min(p->leave, height / descent);
    } else if (descent == 0 && height > 0) {
        p->leave = -INFINITY;
    }
}

/// Where a line enters a ball about the origin, in lengths of `step`; -INFINITY if it never does.
static float entry_into_ball(rw_vector start, rw_vector step, float radius)
{
    float square = rw_dot(step, step);
    if (square < 1e-20f)
        return -INFINITY;
    // By way of the nearest point, which keeps the digits that a discriminant would lose.
    float middle = -rw_dot(start, step) / square;
    rw_vector nearest = rw_add_scaled(start, step, middle);
    float room = radius * radius - rw_dot(nearest, nearest);
    return room >= 0 ? middle - sqrtf(room / square) : -INFINITY;
}

void rw_clip_by_ball(rw_vector start, rw_vector step, float radius, float *enter, float *leave)
{
    float first = entry_into_ball(start, step, radius);
    if (first > -INFINITY) {
        *enter = rw_max(*enter, first);
        *leave = rw_min(*leave, -entry_into_ball(start, rw_negate(step), radius));
    } else if (rw_length(start) > radius) {
        *leave = -INFINITY;
    }
}

static void clip_by_cylinder(ray_clip *p, const rw_convex *cylinder)
{
    rw_vector start = rw_radial(p->ray.origin), step = rw_radial(p->ray.direction);
    rw_clip_by_ball(start, step, cylinder->rim_radius, &p->enter, &p->leave);
    if (p->enter >= 0)
        p->normal = rw_normalize(rw_add_scaled(start, step, p->enter));
    clip_by_plane(p, (rw_hyperplane){rw_axis(1), cylinder->half_length});
    clip_by_plane(p, (rw_hyperplane){rw_negate(rw_axis(1)), cylinder->half_length});
}

/// Tries the endless cylinder, and where that is met past an end, the ball there.
static void clip_by_capsule(ray_clip *p, float radius, float half_length)
{
    const rw_ray *ray = &p->ray;
    rw_vector up = rw_axis(1), across = rw_reject(ray->origin, up);
    float enter = entry_into_ball(across, rw_reject(ray->direction, up), radius);
    float level = ray->origin.c[1] + rw_max(enter, 0) * ray->direction.c[1];
    rw_vector core = rw_scale(up, rw_clamp(level, -half_length, half_length));
    if (fabsf(level) >= half_length)
        enter = entry_into_ball(rw_sub(ray->origin, core), ray->direction, radius);
    if (enter >= 0) {
        p->enter = enter;
        p->normal = rw_normalize(rw_sub(rw_add_scaled(ray->origin, ray->direction, enter), core));
    }
}

static void clip_by_simplex(ray_clip *p, const rw_convex *simplex)
{
    rw_hyperplane plane = rw_facet_under(simplex, p->ray.origin).plane;
    clip_by_plane(p, plane);
    if (!(p->enter >= 0 && p->enter <= p->leave))
        return;
    rw_facet_buffer buffer;
    rw_vector point = rw_add_scaled(p->ray.origin, p->ray.direction, p->enter);
    const rw_facet *facet = rw_facet_at(simplex, point, plane.normal, &buffer);
    // Wider than rounding, so that no ray slips between two neighbours.
    float slack = 1e-6f * (rw_length(point) + rw_length(facet->corners[0]) + p->enter);
    if (!rw_facet_covers(facet, point, slack))
        p->leave = -INFINITY;
}

bool rw_cast_ray(const rw_ray *ray, const rw_convex *target, const rw_pose *pose, rw_cast_hit *hit)
{
    ray_clip p = {
        .ray = {rw_to_local(pose, ray->origin), rw_unrotate(&pose->frame, ray->direction), 0},
        .enter = -INFINITY,
        .leave = ray->length,
    };
    switch (target->kind) {
    case RW_CONVEX_BALL:
        clip_by_capsule(&p, target->radius, 0);
        break;
    case RW_CONVEX_CAPSULE:
        clip_by_capsule(&p, target->radius, target->half_length);
        break;
    case RW_CONVEX_CYLINDER:
        clip_by_cylinder(&p, target);
        break;
    case RW_CONVEX_BOX:
        for (int i = 0; i < RW_DIM; i++) {
            clip_by_plane(&p, (rw_hyperplane){rw_axis(i), target->half_extents.c[i]});
            clip_by_plane(&p, (rw_hyperplane){rw_negate(rw_axis(i)), target->half_extents.c[i]});
        }
        break;
    case RW_CONVEX_HULL:
        for (uint32_t f = 0; f < target->hull->facet_count && p.enter <= p.leave; f++)
            clip_by_plane(&p, target->hull->facets[f].plane);
        break;
    case RW_CONVEX_SIMPLEX:
        clip_by_simplex(&p, target);
        break;
    case RW_CONVEX_HALF_SPACE:
        clip_by_plane(&p, (rw_hyperplane){target->normal, 0});
        break;
    case RW_CONVEX_CORNERS:
        break;
    }
    if (!(p.enter >= 0 && p.enter <= p.leave))
        return false;
    *hit = (rw_cast_hit){p.enter, rw_add_scaled(ray->origin, ray->direction, p.enter),
                         rw_rotate(&pose->frame, p.normal)};
    return true;
}

// Conservative advancement: each round moves up to the plane that parts the two, and so never too
// far. It is Newton's method on a convex function.
bool rw_cast_convex(const rw_convex *convex, const rw_frame *frame, const rw_ray *ray, float skin,
                    const rw_convex *target, const rw_pose *pose, rw_cast_hit *hit)
{
    rw_pose moved = {.frame = *frame};
    rw_pose fixed = {rw_sub(pose->origin, ray->origin), pose->frame};
    float distance = 0;
    for (int round = 0;; round++) {
        moved.origin = rw_scale(ray->direction, distance);
        float tolerance = 1e-5f + 1e-6f * distance, left = ray->length - distance;
        rw_gap gap = rw_gap_between(target, &fixed, convex, &moved, left + skin + tolerance);
        float approach = -rw_dot(gap.normal, ray->direction), room = gap.distance - skin;
        if (approach <= 1e-6f)
            return false;
        if (room <= tolerance || round == 32) {
            *hit = (rw_cast_hit){distance, rw_add(gap.point, ray->origin), gap.normal};
            return true;
        }
        if (room > approach * left)
            return false;
        distance += (room - 0.5f * tolerance) / approach;
    }
}
