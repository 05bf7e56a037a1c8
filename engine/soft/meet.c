#include "soft/meet.h"

#include "algebra/dual.h"
#include "collision/distance.h"
#include "collision/gjk.h"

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
    return rw_scale(body->state.particles[node].velocity, body->outline.tick_time);
}

rw_meeting rw_meet(const rw_soft_body *body, const rw_element *element, const rw_visitor *visitor)
{
    rw_vector corners[RW_DIM] = {0}, shifts[RW_DIM];
    rw_convex simplex = rw_simplex_of(corners, element->count, 0);
    rw_convex_pair pair = {&simplex, visitor->convex, visitor->pose};
    rw_meeting meeting = {.element = element};
    meeting.normal = rw_normalize(
        rw_sub(visitor->pose.origin, body->state.particles[element->nodes[0]].position));
    for (int round = 1;; round++) {
        for (int k = 0; k < element->count; k++) {
            shifts[k] = rw_sub(shift_of(body, element->nodes[k]), visitor->shift);
            corners[k] = rw_add_scaled(body->state.particles[element->nodes[k]].position, shifts[k],
                                       meeting.time);
        }
        rw_gap gap = rw_pair_gap(&pair, meeting.normal, INFINITY);
        weigh_corners(corners, element->count, gap.point, meeting.weights);
        meeting.normal = gap.normal;
        meeting.point = rw_add_scaled(gap.point, gap.normal, gap.distance);
        meeting.closing = 0;
        for (int k = 0; k < element->count; k++)
            meeting.closing += meeting.weights[k] * rw_dot(shifts[k], gap.normal);
        rw_trace_back(&meeting, gap.distance - body->outline.skin);
        if (visitor->now || round == RW_APPROACH_ROUNDS ||
            !rw_approach_further(&meeting, body->outline.skin))
            return meeting;
    }
}

bool rw_meets_from_inside(const rw_soft_body *body, const rw_meeting *meeting)
{
    const rw_element *face = meeting->element;
    if (face->outward == 0 || body->state.recovering > 0)
        return false;
    const rw_particle *particles = body->state.particles;
    rw_vector edges[RW_DIM - 1];
    RW_EACH (k, RW_DIM - 1)
        edges[k] = rw_normalize(
            rw_sub(particles[face->nodes[k + 1]].position, particles[face->nodes[0]].position));
    rw_vector outward = rw_scale(rw_dual_of_wedge(edges), face->outward);
    // Beside a sharp edge, what is outside can still lie somewhat behind a face.
    return rw_dot(outward, meeting->normal) < -0.7f * rw_length(outward);
}

bool rw_meets_at_node(const rw_meeting *meeting)
{
    bool at_node = false;
    for (int k = 0; k < meeting->element->count; k++)
        at_node |= meeting->weights[k] == 1;
    return at_node;
}

bool rw_repeats_contact(const rw_soft_body *body, const rw_meeting *meeting, uint32_t first)
{
    const uint32_t remembered = 4 * RW_EVEN_BLADES;
    rw_grip grip = {0};
    rw_grip_nodes(&grip, body, meeting->element->nodes, meeting->element->count, meeting->weights,
                  1);
    rw_vector position = rw_grip_position(&grip);
    for (uint32_t i = body->contacts.count; i-- > first && i + remembered > body->contacts.count;) {
        const rw_grip *earlier = &body->contacts.items[i].grip;
        if (earlier->count == grip.count &&
            rw_length(rw_sub(rw_grip_position(earlier), position)) < 0.1f * body->outline.skin)
            return true;
    }
    return false;
}

rw_bounds rw_search_range(const rw_soft_body *body, rw_bounds bounds, rw_vector shift, float margin)
{
    return rw_bounds_widen(rw_bounds_sweep(bounds, rw_sub(shift, body->outline.shift)),
                           body->outline.skin + margin);
}

/// An element that stays behind the plane of a meeting cannot give an earlier or a nearer one.
static bool stays_behind(const rw_soft_body *body, const rw_element *element,
                         const rw_feeler *feeler, const rw_meeting *meeting)
{
    float height = meeting->separation + feeler->radius + 0.995f * body->outline.skin;
    for (int k = 0; k < element->count; k++) {
        uint32_t node = element->nodes[k];
        float now =
            rw_dot(rw_sub(feeler->position, body->state.particles[node].position), meeting->normal);
        float closing = rw_dot(rw_sub(shift_of(body, node), feeler->shift), meeting->normal);
        if (now < height || now - closing < height - rw_max(meeting->closing, 0))
            return false;
    }
    return true;
}

static bool comes_first(const rw_meeting *a, const rw_meeting *b)
{
    float least_a = rw_least_separation(a), least_b = rw_least_separation(b);
    if (least_a > 0 || least_b > 0)
        return least_a < least_b;
    float time_a = a->separation > 0 ? a->separation / a->closing : a->separation;
    float time_b = b->separation > 0 ? b->separation / b->closing : b->separation;
    return time_a < time_b;
}

/// Finds the element that is met first, or with `now` the one that is nearest, within a range.
static bool find_first(const rw_soft_body *body, const rw_feeler *feeler, float range, bool now,
                       rw_meeting *first)
{
    rw_convex ball = {.kind = RW_CONVEX_BALL, .radius = feeler->radius, .inner_radius = RW_ENDLESS};
    rw_visitor visitor = {&ball, {feeler->position, rw_identity_frame()}, feeler->shift, now};
    rw_bounds point = {feeler->position, feeler->position};
    rw_bounds bounds = rw_search_range(body, point, feeler->shift, feeler->radius + range);
    float least = INFINITY;
    uint32_t cursor = 0;
    for (const rw_element *element;
         (element = rw_next_element(&body->surface, &bounds, &cursor));) {
        bool found = least < INFINITY;
        if (found && stays_behind(body, element, feeler, first))
            continue;
        rw_meeting meeting = rw_meet(body, element, &visitor);
        if (now ? meeting.separation >= least
                : (found && !comes_first(&meeting, first)) || rw_meets_from_inside(body, &meeting))
            continue;
        *first = meeting;
        least = now ? meeting.separation : rw_least_separation(first);
        bounds =
            rw_search_range(body, point, feeler->shift, feeler->radius + rw_clamp(least, 0, range));
    }
    return least <= range;
}

/// How far a feeler that may be inside a solid looks for the way out.
static float rescue_range(const rw_soft_body *body, const rw_feeler *feeler)
{
    const rw_bounds *bounds = &body->outline.now;
    if (!body->surface.solid ||
        !rw_bounds_contain(bounds, &(rw_bounds){feeler->position, feeler->position}))
        return 0;
    float thickness = INFINITY;
    RW_EACH_AXIS (i)
        thickness = rw_min(thickness, bounds->high.c[i] - bounds->low.c[i]);
    return RW_RESCUE_DEPTH * thickness;
}

bool rw_feel_surface(const rw_soft_body *body, const rw_feeler *feeler, rw_meeting *meeting)
{
    // Only the face that is nearest now tells whether it is inside.
    float range = rescue_range(body, feeler);
    if (range > 0 && find_first(body, feeler, rw_max(range, feeler->margin), true, meeting) &&
        rw_meets_from_inside(body, meeting)) {
        meeting->point = rw_add_scaled(meeting->point, meeting->normal, 2 * feeler->radius);
        meeting->normal = rw_negate(meeting->normal);
        meeting->separation = -meeting->separation - 2 * (body->outline.skin + feeler->radius);
        meeting->closing = -meeting->closing;
        return true;
    }
    return find_first(body, feeler, feeler->margin, false, meeting);
}

void rw_grip_nodes(rw_grip *grip, const rw_soft_body *body, const uint32_t *nodes, int count,
                   const float *weights, float sign)
{
    for (int k = 0; k < count; k++)
        if (weights[k] > 0)
            rw_grip_add(grip, &body->state.particles[nodes[k]], sign * weights[k]);
}

rw_soft_contact *rw_keep_contact(rw_soft_body *owner, const rw_grip *grip, rw_vector normal,
                                 float separation, float closing, rw_surface surface)
{
    rw_soft_contact *contact = rw_append(&owner->contacts);
    *contact = (rw_soft_contact){
        .normal = normal,
        .level = rw_dot(rw_grip_position(grip), normal) - separation,
        .friction = surface.friction,
        .restitution = surface.restitution,
        .approach = closing / owner->outline.tick_time,
        .closing = closing,
        .grip = *grip,
    };
    return contact;
}
