/// The start of a tick for two soft bodies: the nodes of each meet the surface of the other, and
/// what those leave open goes to a pair, for the steps.
#include "soft/collide.h"

#include "soft/meet.h"
#include "world/monitor.h"

typedef struct encounter {
    const rw_world *world;
    rw_soft_pair *pair;
    int side; ///< of the visiting body
    const rw_soft_body *visiting, *host;
    rw_vector offset; ///< of the visiting body's origin from the host's
    float margin;
} encounter;

static encounter encounter_of(const rw_world *world, rw_soft_pair *pair, int side)
{
    const rw_soft_body *visiting = pair->bodies[side], *host = pair->bodies[!side];
    return (encounter){world,
                       pair,
                       side,
                       visiting,
                       host,
                       rw_sub(visiting->state.origin, host->state.origin),
                       rw_max(visiting->outline.margin, host->outline.margin)};
}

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
    rw_keep_contact(with->pair->bodies[0], &grip, meeting->normal, meeting->separation,
                    meeting->closing, with->pair->surface);
}

static bool report(const encounter *with)
{
    return rw_report(with->world, with->visiting->user_data, with->host->user_data);
}

/// Returns the least separation that a node will have, and lowers `now` to the least that one has.
static float visit_with_nodes(const encounter *with, float *now)
{
    rw_softs *softs = with->world->softs;
    uint64_t round = rw_begin_soundings(softs, with->visiting);
    const rw_indices *nodes = &with->visiting->surface.nodes;
    float least = INFINITY;
    for (uint32_t i = 0; i < nodes->count && report(with); i++) {
        uint32_t node = nodes->items[i];
        rw_feeler feeler = {position_of(with, node), shift_of(with, node),
                            with->visiting->outline.skin, with->margin};
        rw_meeting meeting;
        if (!rw_feel_surface(with->host, &feeler, &meeting))
            continue;
        keep(with, &meeting, &(rw_element){{node}, .count = 1}, (float[]){1});
        bool passes = meeting.time > 0 && meeting.closing < 0; // and so is not above its plane
        if (!passes)
            softs->soundings.items[node] =
                (rw_sounding){round, false, meeting.separation, meeting.normal, meeting.closing};
        least = rw_min(least, rw_least_separation(&meeting));
        *now = rw_min(*now, meeting.separation);
    }
    return least;
}

/// Whether a feature stays above the plane on which one of its nodes meets a solid. If that solid
/// has a ridge above the plane, the ridge is a feature that does not.
static bool nodes_tell_all(const encounter *with, const rw_element *feature)
{
    const rw_softs *softs = with->world->softs;
    float tolerance = RW_EDGE_TOLERANCE * (with->visiting->outline.skin + with->host->outline.skin);
    for (int i = 0; i < feature->count; i++) {
        uint32_t met = feature->nodes[i];
        const rw_sounding *plane = &softs->soundings.items[met];
        bool above = plane->round == softs->sounding_round;
        for (int k = 0; k < feature->count && above; k++) {
            uint32_t node = feature->nodes[k];
            float height = plane->distance + rw_dot(plane->normal, rw_sub(position_of(with, node),
                                                                          position_of(with, met)));
            float closing = plane->closing - rw_dot(plane->normal, rw_sub(shift_of(with, node),
                                                                          shift_of(with, met)));
            const rw_sounding *own = &softs->soundings.items[node];
            if (own->round == softs->sounding_round) // and so it is turned aside by its own plane
                closing -=
                    rw_dot(own->normal, plane->normal) * rw_max(own->closing - own->distance, 0);
            above = height - rw_max(closing, 0) > -tolerance;
        }
        if (above)
            return true;
    }
    return false;
}

static void choose_features(const encounter *with)
{
    const rw_soft_surface *surface = &with->visiting->surface;
    for (uint32_t i = 0; i < surface->features.count; i++)
        if (!with->host->surface.solid || !nodes_tell_all(with, &surface->features.items[i]))
            *rw_append(&with->pair->features[with->side]) = i;
}

/// Keeps each meeting that is nearer than `least`, and returns the new least.
static float visit_with_feature(const encounter *with, const rw_element *feature, float least)
{
    float skin = with->visiting->outline.skin;
    rw_vector corners[RW_DIM], shift = {0};
    for (int k = 0; k < feature->count; k++) {
        corners[k] = position_of(with, feature->nodes[k]);
        shift = rw_add_scaled(shift, shift_of(with, feature->nodes[k]), 1 / (float)feature->count);
    }
    rw_convex simplex = rw_simplex_of(corners, feature->count, skin);
    rw_visitor visitor = {&simplex, {.frame = rw_identity_frame()}, .shift = shift};
    rw_bounds bounds = rw_search_range(with->host, rw_bounds_of_corners(corners, feature->count),
                                       shift, skin + with->margin);
    uint32_t cursor = 0;
    for (const rw_element *element;
         least >= RW_CONTACT_MARGIN &&
         (element = rw_next_element(&with->host->surface, &bounds, &cursor));) {
        rw_meeting meeting = rw_meet(with->host, element, &visitor);
        if (rw_least_separation(&meeting) > rw_min(least, with->margin))
            continue;
        float weights[RW_DIM];
        rw_weigh_corners(corners, feature->count,
                         rw_add_scaled(meeting.point, meeting.normal, skin), weights);
        keep(with, &meeting, feature, weights);
        least = rw_least_separation(&meeting);
    }
    return least;
}

/// Looks for a touch that the nodes have not shown.
static float visit_with_features(const encounter *with, float least)
{
    const rw_indices *chosen = &with->pair->features[with->side];
    for (uint32_t i = 0; i < chosen->count && least >= RW_CONTACT_MARGIN && report(with); i++) {
        const rw_element *feature = &with->visiting->surface.features.items[chosen->items[i]];
        if (feature->count > 1)
            least = visit_with_feature(with, feature, least);
    }
    return least;
}

static rw_soft_pair *open_pair(const rw_world *world, rw_soft_body *body, rw_soft_body *other)
{
    rw_list_features(body);
    rw_list_features(other);
    return rw_open_soft_pair(
        body, other,
        rw_surface_between(&world->tables, body->state.material, other->state.material));
}

uint32_t rw_collide_with_soft(const rw_world *world, rw_soft_body *body, rw_soft_body *other)
{
    rw_soft_pair *pair = open_pair(world, body, other);
    encounter sides[2] = {encounter_of(world, pair, 0), encounter_of(world, pair, 1)};
    float least = INFINITY, now = INFINITY;
    for (int side = 0; side < 2; side++) {
        rw_fit_surface(pair->bodies[!side]);
        least = rw_min(least, visit_with_nodes(&sides[side], &now));
        choose_features(&sides[side]);
    }
    uint32_t lasting = body->contacts.count;
    for (int side = 0; side < 2; side++)
        least = visit_with_features(&sides[side], least);
    // Edges would hold a node that is inside a solid from coming out.
    bool tangled = now < -(body->outline.skin + other->outline.skin);
    body->pair_count -= least == INFINITY || tangled;
    return lasting;
}

void rw_collide_with_itself(const rw_world *world, rw_soft_body *body)
{
    rw_soft_pair *pair = open_pair(world, body, body);
    for (uint32_t i = 0; i < body->surface.features.count; i++)
        *rw_append(&pair->features[0]) = i;
}
