/// The candidates are a Verlet list. Each is measured again only when the nodes may have moved far
/// enough to use up its clearance.
#include "soft/pair.h"

#include "soft/distance.h"
#include "soft/surface.h"
#include "soft/sweep.h"
#include "world/monitor.h"

rw_soft_pair *rw_open_soft_pair(rw_soft_body *owner, rw_soft_body *other, rw_surface surface)
{
    if (owner->pair_count == owner->pairs.count)
        *rw_append(&owner->pairs) = (rw_soft_pair){0};
    rw_soft_pair *pair = &owner->pairs.items[owner->pair_count++];
    pair->bodies[0] = owner;
    pair->bodies[1] = other;
    pair->surface = surface;
    pair->features[0].count = pair->features[1].count = 0;
    pair->travel = 0;
    pair->reach = -1;
    return pair;
}

void rw_soft_pair_free(rw_soft_pair *pair)
{
    rw_free(pair->features[0].items);
    rw_free(pair->features[1].items);
    rw_free(pair->candidates.items);
    rw_free(pair->contacts.items);
}

static bool is_one_body(const rw_soft_pair *pair)
{
    return pair->bodies[0] == pair->bodies[1];
}

static bool report(const rw_world *world, const rw_soft_pair *pair)
{
    return rw_report(world, pair->bodies[0]->user_data, pair->bodies[1]->user_data);
}

static float full_thickness(const rw_soft_pair *pair)
{
    float skins = pair->bodies[0]->bounds.skin + pair->bodies[1]->bounds.skin;
    return is_one_body(pair) ? skins : (1 - RW_EDGE_TOLERANCE) * skins;
}

RW_INLINE void place(rw_point_set *placed, const rw_soft_body *body, const rw_feature *element,
                     const rw_soft_body *from)
{
    rw_vector offset = rw_sub(body->state.origin, from->state.origin);
    placed->count = element->count;
    for (int k = 0; k < element->count; k++)
        placed->corners[k] = rw_add(body->state.particles[element->nodes[k]].position, offset);
}

static void place_at_rest(rw_point_set *placed, const rw_soft_state *state,
                          const rw_feature *element)
{
    placed->count = element->count;
    for (int k = 0; k < element->count; k++)
        placed->corners[k] =
            rw_scale(state->rest_positions[element->nodes[k]], state->settings.rest_scale);
}

RW_INLINE rw_vector middle_of(const rw_point_set *placed)
{
    rw_vector sum = placed->corners[0];
    for (int k = 1; k < placed->count; k++)
        sum = rw_add(sum, placed->corners[k]);
    return rw_scale(sum, 1 / (float)placed->count);
}

/// A bound on their distance, from below.
RW_INLINE float gap_along(const rw_point_set *feature, const rw_point_set *element,
                          rw_vector normal)
{
    float low = INFINITY, high = -INFINITY;
    for (int k = 0; k < feature->count; k++)
        low = rw_min(low, rw_dot(feature->corners[k], normal));
    for (int k = 0; k < element->count; k++)
        high = rw_max(high, rw_dot(element->corners[k], normal));
    return low - high;
}

/// Parts of one body keep apart by no more than a share of their distance at rest.
static void limit_thickness(const rw_soft_pair *pair, rw_candidate *candidate)
{
    rw_point_set feature, element;
    place_at_rest(&feature, &pair->bodies[0]->state, &candidate->feature);
    place_at_rest(&element, &pair->bodies[0]->state, candidate->element);
    rw_nearest gap;
    bool apart = rw_find_nearest(&feature, &element,
                                 rw_normalize(rw_sub(middle_of(&feature), middle_of(&element))),
                                 candidate->thickness / RW_NEIGHBOUR_SHARE, &gap);
    candidate->thickness =
        apart ? rw_min(candidate->thickness, RW_NEIGHBOUR_SHARE * gap.distance) : 0;
    candidate->exact = true;
}

/// Two simplices touch at one point. Two clusters have a contact at their nearest points, and one
/// for each node of the first.
RW_INLINE uint32_t contact_count(const rw_candidate *candidate)
{
    return candidate->contact == RW_NONE ? 0 : RW_CLUSTERS ? 1U + candidate->feature.count : 1;
}

/// It keeps its place, for when the two come near again.
static void disable_contact(rw_soft_contact *contact)
{
    contact->level = -INFINITY;
    contact->normal_impulse = contact->rebound = 0;
    contact->friction_impulse = (rw_vector){0};
}

static void disable_contacts(rw_soft_pair *pair, const rw_candidate *candidate)
{
    for (uint32_t k = 0; k < contact_count(candidate); k++)
        disable_contact(&pair->contacts.items[candidate->contact + k]);
}

/// Returns the candidate's first contact. New ones are disabled.
static rw_soft_contact *contacts_for(rw_soft_pair *pair, rw_candidate *candidate,
                                     const rw_stencil *stencil)
{
    if (candidate->contact == RW_NONE) {
        candidate->contact = pair->contacts.count;
        for (uint32_t k = 0; k < contact_count(candidate); k++)
            *rw_append(&pair->contacts) =
                (rw_soft_contact){.level = -INFINITY,
                                  .friction = pair->surface.friction,
                                  .restitution = pair->surface.restitution,
                                  .hit = pair->hit,
                                  .stencil = *stencil};
    }
    return &pair->contacts.items[candidate->contact];
}

static rw_stencil stencil_at(const rw_soft_pair *pair, const rw_candidate *candidate,
                             const rw_nearest *gap)
{
    rw_stencil stencil = {.slot = RW_NONE, .partner = RW_NONE};
    rw_stencil_add_nodes(&stencil, pair->bodies[candidate->side], candidate->feature.nodes,
                         candidate->feature.count, gap->weights[0], 1);
    rw_stencil_add_nodes(&stencil, pair->bodies[!candidate->side], candidate->element->nodes,
                         candidate->element->count, gap->weights[1], -1);
    return stencil;
}

static void set_contact(rw_soft_contact *contact, const rw_stencil *stencil, rw_vector normal,
                        float clearance)
{
    if (contact->level == -INFINITY)
        contact->approach = -rw_dot(rw_stencil_velocity(stencil), normal);
    contact->stencil = *stencil;
    contact->normal = normal;
    contact->friction_impulse = rw_reject(contact->friction_impulse, normal);
    contact->level = rw_dot(rw_stencil_position(stencil), normal) - clearance;
}

/// Whether a contact is not disabled, and acts on all the nodes of a stencil.
static bool covers(const rw_soft_contact *contact, const rw_stencil *stencil)
{
    bool all = contact->level > -INFINITY;
    for (uint32_t k = 0; k < stencil->count && all; k++) {
        all = false;
        for (uint32_t j = 0; j < contact->stencil.count; j++)
            all |= contact->stencil.nodes[j] == stencil->nodes[k];
    }
    return all;
}

#if RW_CLUSTERS
/// Finds the nearest points again with every corner of the feature but one moved away by `bias`.
/// Of the places where the two nearly touch, that gives the one which best holds this corner.
static bool find_nearest_toward(const rw_point_set *feature, const rw_point_set *element,
                                int corner, const rw_nearest *gap, float bias, rw_nearest *found)
{
    rw_point_set moved;
    moved.count = feature->count;
    float lowest = INFINITY;
    for (int k = 0; k < feature->count; k++) {
        lowest = rw_min(lowest, rw_dot(feature->corners[k], gap->normal));
        moved.corners[k] = rw_add_scaled(feature->corners[k], gap->normal, k == corner ? 0 : bias);
    }
    if (rw_dot(feature->corners[corner], gap->normal) > lowest + bias ||
        !rw_find_nearest(&moved, element, gap->normal, INFINITY, found))
        return false;
    found->distance = 0;
    for (int k = 0; k < feature->count; k++)
        found->distance += found->weights[0][k] * rw_dot(feature->corners[k], gap->normal);
    for (int k = 0; k < element->count; k++)
        found->distance -= found->weights[1][k] * rw_dot(element->corners[k], gap->normal);
    found->distance = rw_max(found->distance, gap->distance);
    return true;
}

/// Where two cubes lie on each other, their overlap can have thousands of corners. One contact for
/// each node is enough to hold them.
static void make_contacts(rw_soft_pair *pair, rw_candidate *candidate, const rw_point_set *feature,
                          const rw_point_set *element, const rw_nearest *gap)
{
    float bias = RW_CLUSTER_BIAS * (RW_REMEASURE_SHARE * candidate->thickness + pair->step_travel);
    rw_stencil stencil = stencil_at(pair, candidate, gap);
    rw_soft_contact *contacts = contacts_for(pair, candidate, &stencil);
    for (int k = 0; k <= feature->count; k++) {
        rw_nearest found = *gap;
        bool is_new = k == 0 || find_nearest_toward(feature, element, k - 1, gap, bias, &found);
        stencil = stencil_at(pair, candidate, &found);
        for (int earlier = 0; earlier < k && is_new; earlier++)
            is_new = !covers(&contacts[earlier], &stencil);
        if (!is_new || !covers(&contacts[k], &stencil)) // a load does not pass to other nodes
            disable_contact(&contacts[k]);
        if (is_new)
            set_contact(&contacts[k], &stencil, gap->normal, found.distance - candidate->thickness);
    }
}
#else
/// Whether the feature already has a contact on all these nodes, by way of another element.
static bool repeats_contact(const rw_soft_pair *pair, const rw_candidate *candidate,
                            const rw_stencil *stencil)
{
    for (const rw_candidate *earlier = candidate; earlier-- > pair->candidates.items &&
                                                  earlier->index == candidate->index &&
                                                  earlier->side == candidate->side;)
        if (earlier->contact != RW_NONE && earlier->thickness >= candidate->thickness &&
            covers(&pair->contacts.items[earlier->contact], stencil))
            return true;
    return false;
}

static void make_contacts(rw_soft_pair *pair, rw_candidate *candidate, const rw_point_set *feature,
                          const rw_point_set *element, const rw_nearest *gap)
{
    (void)element;
    // A point on the feature's rim belongs to a lesser feature.
    bool on_rim = false;
    for (int k = 0; k < feature->count; k++)
        on_rim |= !(gap->weights[0][k] > 0);
    if (on_rim) {
        disable_contacts(pair, candidate);
        return;
    }
    rw_stencil stencil = stencil_at(pair, candidate, gap);
    if (rw_hits_from_inside(pair->bodies[!candidate->side],
                            &(rw_sweep_hit){candidate->element, .normal = gap->normal}) ||
        repeats_contact(pair, candidate, &stencil))
        disable_contacts(pair, candidate);
    else
        set_contact(contacts_for(pair, candidate, &stencil), &stencil, gap->normal,
                    gap->distance - candidate->thickness);
}
#endif

/// Gives the candidate a contact if it needs one, and returns the travel that it can be left alone
/// for. A clearance above `enough` need not be exact.
static float measure(rw_soft_pair *pair, rw_candidate *candidate, const rw_point_set *feature,
                     const rw_point_set *element, float enough)
{
    float near = rw_min(enough, RW_REMEASURE_SHARE * candidate->thickness + pair->step_travel);
    rw_nearest gap = {.distance = gap_along(feature, element, candidate->normal)};
    if (gap.distance - candidate->thickness <= enough) {
        // Nothing tells which side is the right one for two that cross.
        if (!rw_find_nearest(feature, element, candidate->normal, candidate->thickness + enough,
                             &gap)) {
            disable_contacts(pair, candidate);
            return RW_REMEASURE_SHARE * candidate->thickness;
        }
        candidate->normal = gap.normal;
        if (!candidate->exact && gap.distance - candidate->thickness <= near)
            limit_thickness(pair, candidate);
    }
    float clearance = gap.distance - candidate->thickness;
    if (clearance > near || candidate->thickness == 0) {
        disable_contacts(pair, candidate);
        return candidate->thickness == 0 ? INFINITY : clearance;
    }
    make_contacts(pair, candidate, feature, element, &gap);
    return RW_REMEASURE_SHARE * rw_min(gap.distance, candidate->thickness);
}

/// Takes out of a feature the nodes that the element has too. False if the two need no test: what
/// is left of a simplex is a feature of its own.
RW_INLINE bool drop_shared_nodes(rw_feature *feature, const rw_feature *element)
{
    int count = feature->count;
    feature->count = 0;
    for (int k = 0; k < count; k++)
        if (!rw_feature_has(element, feature->nodes[k]))
            feature->nodes[feature->count++] = feature->nodes[k];
    return RW_CLUSTERS ? feature->count > 0 : feature->count == count;
}

/// The thickness of two parts of one body, from above.
RW_INLINE float thickness_within(const rw_soft_state *state, const rw_candidate *candidate)
{
    float square = INFINITY;
    for (int i = 0; i < candidate->feature.count; i++) {
        for (int k = 0; k < candidate->element->count; k++) {
            rw_vector span = rw_sub(state->rest_positions[candidate->feature.nodes[i]],
                                    state->rest_positions[candidate->element->nodes[k]]);
            square = rw_min(square, rw_dot(span, span));
        }
    }
    return rw_min(candidate->thickness,
                  RW_NEIGHBOUR_SHARE * state->settings.rest_scale * sqrtf(square));
}

static void list_near(rw_soft_pair *pair, uint8_t side, uint32_t index, rw_vector *normal)
{
    const rw_feature *moving = &pair->bodies[side]->surface.features.items[index];
    const rw_soft_body *host = pair->bodies[!side];
    bool own = is_one_body(pair);
    float thickness = full_thickness(pair);
    rw_point_set feature, element;
    place(&feature, pair->bodies[side], moving, host);
    rw_bounds bounds = rw_bounds_widen(rw_bounds_of_corners(feature.corners, feature.count),
                                       thickness + pair->reach);
    rw_vector middle = middle_of(&feature);
    uint32_t cursor = 0;
    for (const rw_feature *near; (near = rw_next_target(&host->surface, &bounds, &cursor));) {
        rw_candidate found = {*moving, near, index, *normal, thickness, 0, RW_NONE, side, !own};
        if (own && !drop_shared_nodes(&found.feature, near))
            continue;
        if (own && RW_CLUSTERS)
            place(&feature, host, &found.feature, host);
        place(&element, host, near, host);
        // What parted the last two will often part these.
        if (gap_along(&feature, &element, *normal) > found.thickness + pair->reach)
            continue;
        if (own)
            found.thickness = thickness_within(&host->state, &found);
        found.normal = rw_normalize(rw_sub(middle, middle_of(&element)));
        rw_candidate *candidate = rw_append(&pair->candidates);
        *candidate = found;
        candidate->due = measure(pair, candidate, &feature, &element, pair->reach);
        *normal = candidate->normal;
        pair->candidates.count -= candidate->due > pair->reach && candidate->contact == RW_NONE;
    }
}

static void list_candidates(const rw_world *world, rw_soft_pair *pair, float speed)
{
    // The list lasts for the tick if the motion is slow, and otherwise for a part of it.
    float thickness = full_thickness(pair), travel = speed * world->tick_time;
    pair->reach =
        rw_max(rw_clamp(1.25f * travel, 0.5f * RW_EDGE_TOLERANCE * thickness, 0.5f * thickness),
               rw_max(RW_LIST_TICKS * travel, 2 * pair->step_travel));
    pair->travel = 0;
    pair->candidates.count = pair->contacts.count = 0;
    for (uint8_t side = 0; side < 2; side++) {
        const rw_indices *features = &pair->features[side];
        if (features->count > 0)
            rw_fit_surface_in_place(pair->bodies[!side]);
        rw_vector normal = rw_axis(1);
        for (uint32_t i = 0; i < features->count && pair->candidates.count < RW_MAX_CANDIDATES &&
                             pair->contacts.count < RW_MAX_CANDIDATES && report(world, pair);
             i++)
            list_near(pair, side, features->items[i], &normal);
    }
}

static rw_bounds velocities_of(const rw_soft_body *body)
{
    const rw_particle *particles = body->state.particles;
    rw_bounds bounds = {particles->velocity, particles->velocity};
    for (uint32_t node = 1; node < body->state.node_count; node++)
        bounds = rw_bounds_union(bounds,
                                 (rw_bounds){particles[node].velocity, particles[node].velocity});
    return bounds;
}

/// No point of the one is faster than this, relative to any of the other.
static float relative_speed(const rw_soft_pair *pair)
{
    rw_bounds a = velocities_of(pair->bodies[0]);
    rw_bounds b = is_one_body(pair) ? a : velocities_of(pair->bodies[1]);
    rw_vector most;
    RW_EACH_AXIS (i)
        most.c[i] = rw_max(a.high.c[i] - b.low.c[i], b.high.c[i] - a.low.c[i]);
    return rw_length(most);
}

static bool would_break(const rw_soft_contact *contact, float thickness, float h)
{
    float gap = rw_dot(rw_stencil_position(&contact->stencil), contact->normal) - contact->level;
    float closing = -h * rw_dot(rw_stencil_velocity(&contact->stencil), contact->normal);
    return closing > rw_max(gap, 0) + RW_MAX_BREACH * (thickness + rw_min(gap, 0));
}

bool rw_update_soft_pair(const rw_world *world, rw_soft_pair *pair, float h, bool again)
{
    float speed = relative_speed(pair);
    pair->step_travel = speed * h;
    if (!(pair->step_travel < INFINITY)) // and the body is about to leave the world
        return false;
    if (pair->travel + pair->step_travel > pair->reach) {
        list_candidates(world, pair, speed);
        again = true;
    }
    bool breaks = false;
    for (uint32_t i = 0; i < pair->candidates.count; i++) {
        rw_candidate *candidate = &pair->candidates.items[i];
        bool holds = candidate->contact != RW_NONE &&
                     pair->contacts.items[candidate->contact].level > -INFINITY;
        if (candidate->due < pair->travel + pair->step_travel && !(again && holds)) {
            const rw_soft_body *host = pair->bodies[!candidate->side];
            rw_point_set feature, element;
            place(&feature, pair->bodies[candidate->side], &candidate->feature, host);
            place(&element, host, candidate->element, host);
            candidate->due = pair->travel +
                             measure(pair, candidate, &feature, &element,
                                     RW_REMEASURE_SHARE * candidate->thickness + pair->step_travel);
        }
        for (uint32_t k = 0; k < contact_count(candidate) && !breaks; k++)
            breaks =
                would_break(&pair->contacts.items[candidate->contact + k], candidate->thickness, h);
    }
    return report(world, pair) && breaks;
}
