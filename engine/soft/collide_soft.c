/// Two soft bodies touch with the nodes of each on the surface of the other. Links that no face
/// covers, as a rope's, also touch along their length.
#include "soft/collide.h"

#include "soft/meet.h"
#include "world/monitor.h"

typedef struct encounter {
    const rw_world *world;
    rw_soft_body *owner; ///< of the contacts
    const rw_soft_body *visiting, *host;
    rw_vector offset; ///< of the visiting body's origin from the host's
    float margin;
    rw_surface surface;
} encounter;

static rw_vector position_of(const encounter *with, uint32_t node)
{
    return rw_add(with->visiting->state.particles[node].position, with->offset);
}

static rw_vector shift_of(const encounter *with, uint32_t node)
{
    return rw_scale(with->visiting->state.particles[node].velocity, with->host->outline.tick_time);
}

static void keep(const encounter *with, const rw_meeting *meeting, const rw_element *visitor,
                 const float *weights)
{
    rw_grip grip = {.slot = RW_NONE, .partner = RW_NONE};
    rw_grip_element(&grip, with->visiting, visitor, weights, 1);
    rw_grip_element(&grip, with->host, meeting->element, meeting->weights, -1);
    rw_keep_contact(with->owner, &grip, meeting->normal, meeting->separation, meeting->closing,
                    with->surface);
}

static bool report(const encounter *with)
{
    return rw_report(with->world, with->visiting->user_data, with->host->user_data);
}

static void visit_with_nodes(const encounter *with)
{
    const rw_indices *nodes = &with->visiting->surface.nodes;
    for (uint32_t i = 0; i < nodes->count && report(with); i++) {
        uint32_t node = nodes->items[i];
        rw_feeler feeler = {position_of(with, node), shift_of(with, node),
                            with->visiting->outline.skin, with->margin,
                            with->visiting == with->host ? node : RW_NONE};
        rw_meeting meeting;
        if (rw_feel_surface(with->host, &feeler, &meeting))
            keep(with, &meeting, &(rw_element){{node}, .count = 1}, (float[]){1});
    }
}

/// Each pair of links meets once, and none meets what it is part of.
static bool may_cross(const encounter *with, const rw_element *strand, const rw_element *element)
{
    if (with->visiting != with->host)
        return !element->strand || with->visiting == with->owner;
    bool joined = false;
    for (int k = 0; k < element->count; k++)
        joined |= element->nodes[k] == strand->nodes[0] || element->nodes[k] == strand->nodes[1];
    return !joined && (!element->strand || element > strand);
}

static void visit_with_strand(const encounter *with, const rw_element *strand)
{
    const rw_soft_body *host = with->host;
    float skin = with->visiting->outline.skin;
    rw_vector ends[2] = {position_of(with, strand->nodes[0]), position_of(with, strand->nodes[1])};
    rw_vector shifts[2] = {shift_of(with, strand->nodes[0]), shift_of(with, strand->nodes[1])};
    rw_convex rod = rw_simplex_of(ends, 2, skin);
    rw_visitor visitor = {
        &rod, {.frame = rw_identity_frame()}, rw_scale(rw_add(shifts[0], shifts[1]), 0.5f)};
    rw_bounds bounds = rw_search_range(
        host, rw_bounds_union((rw_bounds){ends[0], ends[0]}, (rw_bounds){ends[1], ends[1]}),
        visitor.shift, skin + with->margin);
    uint32_t cursor = 0;
    for (const rw_element *element;
         (element = rw_next_element(&host->surface, &bounds, &cursor));) {
        if (!may_cross(with, strand, element))
            continue;
        rw_meeting meeting = rw_meet(host, element, &visitor);
        float weights[2];
        rw_weigh_corners(ends, 2, rw_add_scaled(meeting.point, meeting.normal, skin), weights);
        if (rw_least_separation(&meeting) > with->margin || weights[0] * weights[1] == 0 ||
            rw_meets_at_node(&meeting) || rw_meets_from_inside(host, &meeting))
            continue;
        if (with->visiting != host ||
            !rw_are_neighbours(host, rw_rest_point_of(host, element, meeting.weights),
                               rw_rest_point_of(host, strand, weights)))
            keep(with, &meeting, strand, weights);
    }
}

static void visit(const rw_world *world, rw_soft_body *owner, const rw_soft_body *visiting,
                  rw_soft_body *host)
{
    encounter with = {
        world,
        owner,
        visiting,
        host,
        rw_sub(visiting->state.origin, host->state.origin),
        // Within one body, a wider margin would mostly find the neighbours.
        visiting == host ? rw_min(RW_CONTACT_MARGIN, host->outline.skin)
                         : rw_max(visiting->outline.margin, host->outline.margin),
        rw_surface_between(&world->tables, visiting->state.material, host->state.material),
    };
    if (!report(&with))
        return;
    rw_fit_surface(host);
    visit_with_nodes(&with);
    // In a plane, two links cannot come to cross before a node meets one of them.
    const rw_soft_surface *surface = &visiting->surface;
    for (uint32_t i = 0; RW_DIM > 2 && surface->has_strands && i < surface->elements.count; i++)
        if (surface->elements.items[i].strand && report(&with))
            visit_with_strand(&with, &surface->elements.items[i]);
}

void rw_collide_with_soft(const rw_world *world, rw_soft_body *body, rw_soft_body *other)
{
    visit(world, body, body, other);
    if (other != body)
        visit(world, body, other, body);
}
