#include "soft/sweep.h"

#include "algebra/dual.h"
#include "collision/distance.h"
#include "collision/gjk.h"
#include "soft/surface.h"

/// A lesser weight is rounding.
static const float LEAST_WEIGHT = 1e-3f;

/// Writes the weights of the corners for a point of their simplex.
static void weigh_corners(const rw_vector *corners, int count, rw_vector point, float *weights)
{
    rw_span span;
    span.count = 0;
    int spanned[RW_DIM] = {0};
    for (int k = 1; k < count; k++) {
        weights[k] = 0;
        spanned[span.count] = k;
        rw_span_add(&span, rw_to_dvec(rw_sub(corners[k], corners[0])));
    }
    rw_dvec offset = rw_to_dvec(rw_sub(point, corners[0]));
    weights[0] = 1;
    for (int j = 0; j < span.count; j++)
        weights[0] -= weights[spanned[j]] = (float)rw_dvec_dot(offset, span.duals[j]);
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += weights[k] = weights[k] > LEAST_WEIGHT ? weights[k] : 0;
    for (int k = 0; k < count; k++)
        weights[k] /= sum;
}

RW_INLINE rw_vector shift_of(const rw_soft_body *body, uint32_t node)
{
    return rw_scale(body->state.particles[node].velocity, body->bounds.tick_time);
}

rw_sweep_hit rw_sweep_convex(const rw_soft_body *body, const rw_element *element,
                             const rw_swept_convex *moving)
{
    rw_vector corners[RW_DIM] = {0}, shifts[RW_DIM];
    rw_convex simplex = rw_simplex_of(corners, element->count, 0);
    rw_convex_pair pair = {&simplex, moving->convex, moving->pose};
    rw_sweep_hit sweep = {.element = element};
    sweep.normal = rw_normalize(
        rw_sub(moving->pose.origin, body->state.particles[element->nodes[0]].position));
    for (int round = 1;; round++) {
        for (int k = 0; k < element->count; k++) {
            shifts[k] = rw_sub(shift_of(body, element->nodes[k]), moving->shift);
            corners[k] = rw_add_scaled(body->state.particles[element->nodes[k]].position, shifts[k],
                                       sweep.time);
        }
        rw_gap gap = rw_pair_gap(&pair, sweep.normal, INFINITY);
        weigh_corners(corners, element->count, gap.point, sweep.weights);
        sweep.normal = gap.normal;
        sweep.point = rw_add_scaled(gap.point, gap.normal, gap.distance);
        sweep.closing = 0;
        for (int k = 0; k < element->count; k++)
            sweep.closing += sweep.weights[k] * rw_dot(shifts[k], gap.normal);
        rw_trace_back(&sweep, gap.distance - body->bounds.skin);
        if (moving->now || round == RW_APPROACH_ROUNDS ||
            !rw_approach_further(&sweep, body->bounds.skin))
            return sweep;
    }
}

bool rw_hits_from_inside(const rw_soft_body *body, const rw_sweep_hit *sweep)
{
    const rw_element *face = sweep->element;
    if (face->outward == 0 || body->state.recovering > 0)
        return false;
    const rw_particle *particles = body->state.particles;
    rw_vector edges[RW_DIM - 1];
    RW_EACH (k, RW_DIM - 1)
        edges[k] = rw_normalize(
            rw_sub(particles[face->nodes[k + 1]].position, particles[face->nodes[0]].position));
    rw_vector outward = rw_scale(rw_dual_of_wedge(edges), face->outward);
    // Beside a sharp edge, what is outside can still lie somewhat behind a face.
    return rw_dot(outward, sweep->normal) < -0.7f * rw_length(outward);
}

bool rw_hits_at_node(const rw_sweep_hit *sweep)
{
    bool at_node = false;
    for (int k = 0; k < sweep->element->count; k++)
        at_node |= sweep->weights[k] == 1;
    return at_node;
}

bool rw_repeats_contact(const rw_soft_body *body, const rw_sweep_hit *sweep, uint32_t first)
{
    const uint32_t remembered = 4 * RW_EVEN_BLADES;
    rw_stencil stencil = {0};
    rw_stencil_add_nodes(&stencil, body, sweep->element->nodes, sweep->element->count,
                         sweep->weights, 1);
    rw_vector position = rw_stencil_position(&stencil);
    for (uint32_t i = body->contacts.count; i-- > first && i + remembered > body->contacts.count;) {
        const rw_stencil *earlier = &body->contacts.items[i].stencil;
        if (earlier->count == stencil.count &&
            rw_length(rw_sub(rw_stencil_position(earlier), position)) < 0.1f * body->bounds.skin)
            return true;
    }
    return false;
}

rw_bounds rw_search_range(const rw_soft_body *body, rw_bounds bounds, rw_vector shift, float margin)
{
    return rw_bounds_widen(rw_bounds_sweep(bounds, rw_sub(shift, body->bounds.shift)),
                           body->bounds.skin + margin);
}

/// An element that stays behind the plane of a hit cannot give an earlier or a nearer one.
static bool stays_behind(const rw_soft_body *body, const rw_element *element,
                         const rw_swept_ball *ball, const rw_sweep_hit *sweep)
{
    float height = sweep->separation + ball->radius + 0.995f * body->bounds.skin;
    for (int k = 0; k < element->count; k++) {
        uint32_t node = element->nodes[k];
        float now =
            rw_dot(rw_sub(ball->position, body->state.particles[node].position), sweep->normal);
        float closing = rw_dot(rw_sub(shift_of(body, node), ball->shift), sweep->normal);
        if (now < height || now - closing < height - rw_max(sweep->closing, 0))
            return false;
    }
    return true;
}

static bool comes_first(const rw_sweep_hit *a, const rw_sweep_hit *b)
{
    float least_a = rw_least_separation(a), least_b = rw_least_separation(b);
    if (least_a > 0 || least_b > 0)
        return least_a < least_b;
    float time_a = a->separation > 0 ? a->separation / a->closing : a->separation;
    float time_b = b->separation > 0 ? b->separation / b->closing : b->separation;
    return time_a < time_b;
}

/// Finds the element that is met first, or with `now` the one that is nearest, within a range.
static bool find_first(const rw_soft_body *body, const rw_swept_ball *ball, float range, bool now,
                       rw_sweep_hit *first)
{
    rw_convex convex = {.kind = RW_CONVEX_BALL, .radius = ball->radius, .inner_radius = RW_ENDLESS};
    rw_swept_convex moving = {&convex, {ball->position, rw_identity_frame()}, ball->shift, now};
    rw_bounds point = {ball->position, ball->position};
    rw_bounds bounds = rw_search_range(body, point, ball->shift, ball->radius + range);
    float least = INFINITY;
    uint32_t cursor = 0;
    for (const rw_element *element;
         (element = rw_next_element(&body->surface, &bounds, &cursor));) {
        bool found = least < INFINITY;
        if (found && stays_behind(body, element, ball, first))
            continue;
        rw_sweep_hit sweep = rw_sweep_convex(body, element, &moving);
        if (now ? sweep.separation >= least
                : (found && !comes_first(&sweep, first)) || rw_hits_from_inside(body, &sweep))
            continue;
        *first = sweep;
        least = now ? sweep.separation : rw_least_separation(first);
        bounds =
            rw_search_range(body, point, ball->shift, ball->radius + rw_clamp(least, 0, range));
    }
    return least <= range;
}

/// How far a ball that may be inside a solid looks for the way out.
static float rescue_range(const rw_soft_body *body, const rw_swept_ball *ball)
{
    const rw_bounds *bounds = &body->bounds.now;
    if (!body->surface.solid ||
        !rw_bounds_contain(bounds, &(rw_bounds){ball->position, ball->position}))
        return 0;
    float thickness = INFINITY;
    RW_EACH_AXIS (i)
        thickness = rw_min(thickness, bounds->high.c[i] - bounds->low.c[i]);
    return RW_RESCUE_DEPTH * thickness;
}

bool rw_sweep_ball(const rw_soft_body *body, const rw_swept_ball *ball, rw_sweep_hit *sweep)
{
    // Only the face that is nearest now tells whether it is inside.
    float range = rescue_range(body, ball);
    if (range > 0 && find_first(body, ball, rw_max(range, ball->margin), true, sweep) &&
        rw_hits_from_inside(body, sweep)) {
        sweep->point = rw_add_scaled(sweep->point, sweep->normal, 2 * ball->radius);
        sweep->normal = rw_negate(sweep->normal);
        sweep->separation = -sweep->separation - 2 * (body->bounds.skin + ball->radius);
        sweep->closing = -sweep->closing;
        return true;
    }
    return find_first(body, ball, ball->margin, false, sweep);
}

void rw_stencil_add_nodes(rw_stencil *stencil, const rw_soft_body *body, const uint32_t *nodes,
                          int count, const float *weights, float sign)
{
    for (int k = 0; k < count; k++)
        if (weights[k] > 0)
            rw_stencil_add(stencil, &body->state.particles[nodes[k]], sign * weights[k]);
}

rw_soft_contact *rw_keep_contact(rw_soft_body *owner, const rw_stencil *stencil, rw_vector normal,
                                 float separation, float closing, rw_surface surface)
{
    rw_soft_contact *contact = rw_append(&owner->contacts);
    *contact = (rw_soft_contact){
        .normal = normal,
        .level = rw_dot(rw_stencil_position(stencil), normal) - separation,
        .friction = surface.friction,
        .restitution = surface.restitution,
        .approach = closing / owner->bounds.tick_time,
        .closing = closing,
        .stencil = *stencil,
    };
    return contact;
}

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
    rw_convex simplex = rw_simplex_of(corners, element->count, body->bounds.skin);
    rw_convex dot = {.kind = RW_CONVEX_BALL};
    rw_convex_pair pair = {&simplex, &dot, {ray->origin, rw_identity_frame()}};
    float distance = 0;
    for (int round = 0; round < MOST_ROUNDS && distance <= ray->length; round++) {
        pair.pose.origin = rw_add_scaled(ray->origin, ray->direction, distance);
        rw_gap gap = rw_pair_gap(&pair, rw_negate(ray->direction), INFINITY);
        float closing = -rw_dot(gap.normal, ray->direction);
        if (closing <= 0 || (round == 0 && gap.distance < 0))
            return false;
        if (gap.distance < 1e-3f * body->bounds.skin + 1e-6f * distance) {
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
        bool crossed = crosses(&local, rw_bounds_widen(branch->bounds, body->bounds.skin));
        at = crossed ? at + 1 : branch->past;
        if (crossed && branch->element != RW_NONE &&
            cast_at_element(&local, body, &surface->elements.items[branch->element], impact)) {
            nearest = &surface->elements.items[branch->element];
            local.length = impact->distance;
        }
    }
    if (!nearest || rw_hits_from_inside(body, &(rw_sweep_hit){nearest, .normal = impact->normal}))
        return false;
    impact->point = rw_add(impact->point, body->state.origin);
    return true;
}
