/// The start of a tick for two soft bodies: the nodes of each meet the surface of the other, and
/// what those leave open goes to a pair, for the steps.
#include "soft/collide.h"

#include "soft/meet.h"
#include "soft/simplices.h"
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

static void keep(const encounter *with, const rw_meeting *meeting, const rw_grip *grip)
{
    rw_keep_contact(with->pair->bodies[0], grip, meeting->normal, meeting->separation,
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
        rw_grip grip = {.slot = RW_NONE, .partner = RW_NONE};
        rw_grip_add(&grip, &with->visiting->state.particles[node], 1);
        rw_grip_nodes(&grip, with->host, meeting.element->nodes, meeting.element->count,
                      meeting.weights, -1);
        keep(with, &meeting, &grip);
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
static bool nodes_tell_all(const encounter *with, const rw_feature *feature)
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

static void place_after(rw_simplex *placed, const rw_soft_body *body, const rw_feature *feature,
                        rw_vector offset, float seconds)
{
    placed->count = feature->count;
    for (int k = 0; k < feature->count; k++) {
        const rw_particle *node = &body->state.particles[feature->nodes[k]];
        placed->corners[k] = rw_add_scaled(rw_add(node->position, offset), node->velocity, seconds);
    }
}

/// As rw_meet, for two features. Writes the grip on their nearest points.
static rw_meeting meet_features(const encounter *with, const rw_feature *feature,
                                const rw_feature *target, rw_grip *grip)
{
    float tick_time = with->host->outline.tick_time, skin = with->host->outline.skin;
    rw_meeting meeting = {
        .normal = rw_normalize(rw_sub(position_of(with, feature->nodes[0]),
                                      with->host->state.particles[target->nodes[0]].position))};
    rw_nearest gap = {.normal = meeting.normal, .weights = {{1}, {1}}}; // if they cross
    for (int round = 1;; round++) {
        rw_simplex a, b;
        place_after(&a, with->visiting, feature, with->offset, meeting.time * tick_time);
        place_after(&b, with->host, target, (rw_vector){0}, meeting.time * tick_time);
        if (!rw_find_nearest(&a, &b, meeting.normal, INFINITY, &gap))
            gap.distance = 0;
        *grip = (rw_grip){.slot = RW_NONE, .partner = RW_NONE};
        rw_grip_nodes(grip, with->visiting, feature->nodes, feature->count, gap.weights[0], 1);
        rw_grip_nodes(grip, with->host, target->nodes, target->count, gap.weights[1], -1);
        meeting.normal = gap.normal;
        meeting.closing = -tick_time * rw_dot(rw_grip_velocity(grip), gap.normal);
        rw_trace_back(&meeting, gap.distance - skin - with->visiting->outline.skin);
        if (round == RW_APPROACH_ROUNDS || !rw_approach_further(&meeting, skin))
            return meeting;
    }
}

/// Keeps each meeting that is nearer than `least`, and returns the new least.
static float visit_with_feature(const encounter *with, const rw_feature *feature, float least)
{
    rw_vector corners[RW_FEATURE_NODES], shift = {0};
    for (int k = 0; k < feature->count; k++) {
        corners[k] = position_of(with, feature->nodes[k]);
        shift = rw_add_scaled(shift, shift_of(with, feature->nodes[k]), 1 / (float)feature->count);
    }
    rw_bounds bounds = rw_search_range(with->host, rw_bounds_of_corners(corners, feature->count),
                                       shift, with->visiting->outline.skin + with->margin);
    uint32_t cursor = 0;
    for (const rw_feature *target;
         least >= RW_CONTACT_MARGIN &&
         (target = rw_next_target(&with->host->surface, &bounds, &cursor));) {
        rw_grip grip;
        rw_meeting meeting = meet_features(with, feature, target, &grip);
        if (rw_least_separation(&meeting) > rw_min(least, with->margin))
            continue;
        keep(with, &meeting, &grip);
        least = rw_least_separation(&meeting);
    }
    return least;
}

/// Looks for a touch that the nodes have not shown.
static float visit_with_features(const encounter *with, float least)
{
    const rw_indices *chosen = &with->pair->features[with->side];
    for (uint32_t i = 0; i < chosen->count && least >= RW_CONTACT_MARGIN && report(with); i++) {
        const rw_feature *feature = &with->visiting->surface.features.items[chosen->items[i]];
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
