/// The start of a tick for two soft bodies: the nodes of each meet the surface of the other, and
/// what those leave open goes to a pair, for the steps.
#include "soft/collide.h"

#include "soft/distance.h"
#include "soft/pair.h"
#include "soft/surface.h"
#include "soft/sweep.h"
#include "world/monitor.h"

typedef struct collision {
    const rw_world *world;
    rw_soft_pair *pair;
    int side; ///< of the moving body
    const rw_soft_body *moving, *host;
    rw_vector offset; ///< of the moving body's origin from the host's
    float margin;
} collision;

static collision collision_of(const rw_world *world, rw_soft_pair *pair, int side)
{
    const rw_soft_body *moving = pair->bodies[side], *host = pair->bodies[!side];
    return (collision){world,
                       pair,
                       side,
                       moving,
                       host,
                       rw_sub(moving->state.origin, host->state.origin),
                       rw_max(moving->bounds.margin, host->bounds.margin)};
}

static rw_vector position_of(const collision *with, uint32_t node)
{
    return rw_add(with->moving->state.particles[node].position, with->offset);
}

static rw_vector shift_of(const collision *with, uint32_t node)
{
    return rw_scale(with->moving->state.particles[node].velocity, with->host->bounds.tick_time);
}

static void keep(const collision *with, const rw_sweep_hit *sweep, const rw_stencil *stencil)
{
    rw_keep_contact(with->pair->bodies[0], stencil, sweep->normal, sweep->separation,
                    sweep->closing, with->pair->surface);
}

static bool report(const collision *with)
{
    return rw_report(with->world, with->moving->user_data, with->host->user_data);
}

/// Returns the least separation that a node will have, and lowers `now` to the least that one has.
static float sweep_nodes(const collision *with, float *now)
{
    rw_softs *softs = with->world->softs;
    uint64_t round = rw_begin_node_gaps(softs, with->moving);
    const rw_indices *nodes = &with->moving->surface.nodes;
    float least = INFINITY;
    for (uint32_t i = 0; i < nodes->count && report(with); i++) {
        uint32_t node = nodes->items[i];
        rw_swept_ball ball = {position_of(with, node), shift_of(with, node),
                              with->moving->bounds.skin, with->margin};
        rw_sweep_hit sweep;
        if (!rw_sweep_ball(with->host, &ball, &sweep))
            continue;
        rw_stencil stencil = {.slot = RW_NONE, .partner = RW_NONE};
        rw_stencil_add(&stencil, &with->moving->state.particles[node], 1);
        rw_stencil_add_nodes(&stencil, with->host, sweep.element->nodes, sweep.element->count,
                             sweep.weights, -1);
        keep(with, &sweep, &stencil);
        bool passes = sweep.time > 0 && sweep.closing < 0; // and so is not above its plane
        if (!passes)
            softs->node_gaps.items[node] =
                (rw_node_gap){round, false, sweep.separation, sweep.normal, sweep.closing};
        least = rw_min(least, rw_least_separation(&sweep));
        *now = rw_min(*now, sweep.separation);
    }
    return least;
}

/// Whether a feature stays above the plane on which one of its nodes meets a solid. If that solid
/// has a ridge above the plane, the ridge is a feature that does not.
static bool is_covered_by_nodes(const collision *with, const rw_feature *feature)
{
    const rw_softs *softs = with->world->softs;
    float tolerance = RW_EDGE_TOLERANCE * (with->moving->bounds.skin + with->host->bounds.skin);
    for (int i = 0; i < feature->count; i++) {
        uint32_t met = feature->nodes[i];
        const rw_node_gap *plane = &softs->node_gaps.items[met];
        bool above = plane->round == softs->gap_round;
        for (int k = 0; k < feature->count && above; k++) {
            uint32_t node = feature->nodes[k];
            float height = plane->distance + rw_dot(plane->normal, rw_sub(position_of(with, node),
                                                                          position_of(with, met)));
            float closing = plane->closing - rw_dot(plane->normal, rw_sub(shift_of(with, node),
                                                                          shift_of(with, met)));
            const rw_node_gap *own = &softs->node_gaps.items[node];
            if (own->round == softs->gap_round) // and so it is turned aside by its own plane
                closing -=
                    rw_dot(own->normal, plane->normal) * rw_max(own->closing - own->distance, 0);
            above = height - rw_max(closing, 0) > -tolerance;
        }
        if (above)
            return true;
    }
    return false;
}

static void choose_features(const collision *with)
{
    const rw_soft_surface *surface = &with->moving->surface;
    for (uint32_t i = 0; i < surface->features.count; i++)
        if (!with->host->surface.solid || !is_covered_by_nodes(with, &surface->features.items[i]))
            *rw_append(&with->pair->features[with->side]) = i;
}

static void place_after(rw_point_set *placed, const rw_soft_body *body, const rw_feature *feature,
                        rw_vector offset, float seconds)
{
    placed->count = feature->count;
    for (int k = 0; k < feature->count; k++) {
        const rw_particle *node = &body->state.particles[feature->nodes[k]];
        placed->corners[k] = rw_add_scaled(rw_add(node->position, offset), node->velocity, seconds);
    }
}

/// As rw_sweep_convex, for two features. Writes the stencil on their nearest points.
static rw_sweep_hit sweep_features(const collision *with, const rw_feature *feature,
                                   const rw_feature *target, rw_stencil *stencil)
{
    float tick_time = with->host->bounds.tick_time, skin = with->host->bounds.skin;
    rw_sweep_hit sweep = {
        .normal = rw_normalize(rw_sub(position_of(with, feature->nodes[0]),
                                      with->host->state.particles[target->nodes[0]].position))};
    rw_nearest gap = {.normal = sweep.normal, .weights = {{1}, {1}}}; // if they cross
    for (int round = 1;; round++) {
        rw_point_set a, b;
        place_after(&a, with->moving, feature, with->offset, sweep.time * tick_time);
        place_after(&b, with->host, target, (rw_vector){0}, sweep.time * tick_time);
        if (!rw_find_nearest(&a, &b, sweep.normal, INFINITY, &gap))
            gap.distance = 0;
        *stencil = (rw_stencil){.slot = RW_NONE, .partner = RW_NONE};
        rw_stencil_add_nodes(stencil, with->moving, feature->nodes, feature->count, gap.weights[0],
                             1);
        rw_stencil_add_nodes(stencil, with->host, target->nodes, target->count, gap.weights[1], -1);
        sweep.normal = gap.normal;
        sweep.closing = -tick_time * rw_dot(rw_stencil_velocity(stencil), gap.normal);
        rw_trace_back(&sweep, gap.distance - skin - with->moving->bounds.skin);
        if (round == RW_APPROACH_ROUNDS || !rw_approach_further(&sweep, skin))
            return sweep;
    }
}

/// Keeps each hit that is nearer than `least`, and returns the new least.
static float sweep_feature(const collision *with, const rw_feature *feature, float least)
{
    rw_vector corners[RW_FEATURE_NODES], shift = {0};
    for (int k = 0; k < feature->count; k++) {
        corners[k] = position_of(with, feature->nodes[k]);
        shift = rw_add_scaled(shift, shift_of(with, feature->nodes[k]), 1 / (float)feature->count);
    }
    rw_bounds bounds = rw_search_range(with->host, rw_bounds_of_corners(corners, feature->count),
                                       shift, with->moving->bounds.skin + with->margin);
    uint32_t cursor = 0;
    for (const rw_feature *target;
         least >= RW_CONTACT_MARGIN &&
         (target = rw_next_target(&with->host->surface, &bounds, &cursor));) {
        rw_stencil stencil;
        rw_sweep_hit sweep = sweep_features(with, feature, target, &stencil);
        if (rw_least_separation(&sweep) > rw_min(least, with->margin))
            continue;
        keep(with, &sweep, &stencil);
        least = rw_least_separation(&sweep);
    }
    return least;
}

/// Looks for a touch that the nodes have not shown.
static float sweep_chosen_features(const collision *with, float least)
{
    const rw_indices *chosen = &with->pair->features[with->side];
    for (uint32_t i = 0; i < chosen->count && least >= RW_CONTACT_MARGIN && report(with); i++) {
        const rw_feature *feature = &with->moving->surface.features.items[chosen->items[i]];
        if (feature->count > 1)
            least = sweep_feature(with, feature, least);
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
    collision sides[2] = {collision_of(world, pair, 0), collision_of(world, pair, 1)};
    float least = INFINITY, now = INFINITY;
    for (int side = 0; side < 2; side++) {
        rw_fit_surface(pair->bodies[!side]);
        least = rw_min(least, sweep_nodes(&sides[side], &now));
        choose_features(&sides[side]);
    }
    uint32_t lasting = body->contacts.count;
    for (int side = 0; side < 2; side++)
        least = sweep_chosen_features(&sides[side], least);
    // Edges would hold a node that is inside a solid from coming out.
    bool tangled = now < -(body->bounds.skin + other->bounds.skin);
    body->pair_count -= least == INFINITY || tangled;
    return lasting;
}

void rw_collide_with_itself(const rw_world *world, rw_soft_body *body)
{
    rw_soft_pair *pair = open_pair(world, body, body);
    for (uint32_t i = 0; i < body->surface.features.count; i++)
        *rw_append(&pair->features[0]) = i;
}
