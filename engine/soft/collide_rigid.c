/// A soft body touches a rigid part in three ways: with its nodes, with its surface on the part's
/// corners, and with the edges and faces that come nearer than their nodes tell.
#include "soft/collide.h"

#include <string.h>

#include "collision/distance.h"
#include "shapes/hull.h"
#include "soft/surface.h"
#include "soft/sweep.h"
#include "world/colliders.h"
#include "world/monitor.h"

/// All is counted from the soft body's origin.
typedef struct collision {
    const rw_world *world;
    rw_soft_body *body;
    uint32_t slot, id, part;
    const rw_convex *convex;
    rw_pose pose;
    rw_vector centre;
    rw_motion drift; ///< of the rigid body, in a tick
    float turn;      ///< m that its turning can add to that
    rw_surface surface;
    rw_node_gap *node_gaps;
    uint64_t round;
} collision;

/// A ball turns within its own outline, and so does a cylinder about its axis.
static rw_vector shift_at(const collision *with, rw_vector point)
{
    if (with->convex->kind == RW_CONVEX_CYLINDER) {
        rw_vector axis = with->pose.frame.axes[1],
                  radial = rw_reject(rw_sub(point, with->pose.origin), axis);
        return rw_add_scaled(
            rw_velocity_at(&with->drift, rw_sub(rw_sub(point, radial), with->centre)), axis,
            rw_dot(rw_contract(radial, with->drift.angular), axis));
    }
    bool round = with->convex->kind == RW_CONVEX_BALL;
    return rw_velocity_at(&with->drift, rw_sub(round ? with->pose.origin : point, with->centre));
}

static void keep(const collision *with, const rw_sweep_hit *sweep)
{
    rw_stencil stencil = {.slot = with->slot, .arm = rw_sub(sweep->point, with->centre)};
    rw_stencil_add_nodes(&stencil, with->body, sweep->element->nodes, sweep->element->count,
                         sweep->weights, 1);
    rw_soft_contact *contact = rw_keep_contact(with->body, &stencil, rw_negate(sweep->normal),
                                               sweep->separation, sweep->closing, with->surface);
    contact->body = with->id;
    contact->part = with->part;
}

/// Of the point with these weights on an element. Returns its gap at the start of the tick.
RW_INLINE rw_gap collide_point(const collision *with, rw_sweep_hit *sweep, rw_vector position,
                               rw_vector velocity)
{
    const rw_soft_bounds *bounds = &with->body->bounds;
    rw_gap first = rw_gap_to_point(with->convex, &with->pose, position, INFINITY), gap = first;
    rw_vector shift = rw_sub(rw_scale(velocity, bounds->tick_time), shift_at(with, gap.point));
    for (int round = 1;; round++) {
        sweep->closing = -rw_dot(shift, gap.normal);
        rw_trace_back(sweep, gap.distance - bounds->skin);
        if (round == RW_APPROACH_ROUNDS || !rw_approach_further(sweep, bounds->skin))
            break;
        gap = rw_gap_to_point(with->convex, &with->pose,
                              rw_add_scaled(position, shift, sweep->time), INFINITY);
    }
    sweep->normal = rw_negate(gap.normal);
    sweep->point = gap.point;
    if (rw_least_separation(sweep) <= bounds->margin)
        keep(with, sweep);
    return first;
}

static void collide_node(const collision *with, uint32_t node)
{
    if (with->node_gaps[node].round == with->round)
        return;
    const rw_particle *particle = &with->body->state.particles[node];
    rw_sweep_hit sweep = {&(rw_element){{node}, .count = 1}, .weights = {1}};
    rw_gap gap = collide_point(with, &sweep, particle->position, particle->velocity);
    with->node_gaps[node] =
        (rw_node_gap){.round = with->round, .distance = gap.distance, .normal = gap.normal};
}

static bool has_same_nodes(const rw_stencil *a, const rw_stencil *b)
{
    if (a->count != b->count)
        return false;
    uint32_t shared = 0;
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++)
            shared += a->nodes[i] == b->nodes[j];
    return shared == a->count;
}

/// A cached contact gives way to a contact on the same nodes, from `first` on.
static void restore_cached_contact(const collision *with, const rw_cached_contact *cached,
                                   uint32_t first)
{
    rw_element element = {.count = cached->count};
    rw_sweep_hit sweep = {.element = &element};
    memcpy(element.nodes, cached->nodes, sizeof element.nodes);
    memcpy(sweep.weights, cached->weights, sizeof sweep.weights);
    rw_stencil stencil = {0};
    rw_stencil_add_nodes(&stencil, with->body, element.nodes, element.count, sweep.weights, 1);
    for (uint32_t i = first; i < with->body->contacts.count; i++)
        if (has_same_nodes(&with->body->contacts.items[i].stencil, &stencil))
            return;
    collide_point(with, &sweep, rw_stencil_position(&stencil), rw_stencil_velocity(&stencil));
}

void rw_cache_contacts(rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    state->cached_contacts.count = 0;
    for (uint32_t i = 0; i < body->contacts.count; i++) {
        const rw_soft_contact *contact = &body->contacts.items[i];
        if (contact->normal_impulse == 0 || contact->body == 0 || contact->stencil.count == 1)
            continue;
        rw_cached_contact *cached = rw_append(&state->cached_contacts);
        *cached =
            (rw_cached_contact){contact->body, contact->part, .count = contact->stencil.count};
        for (uint32_t k = 0; k < cached->count; k++) {
            cached->nodes[k] = (uint32_t)(contact->stencil.nodes[k] - state->particles);
            cached->weights[k] = contact->stencil.weights[k];
        }
    }
}

static bool is_attached(const collision *with, const rw_element *element)
{
    bool attached = false;
    for (int k = 0; k < element->count; k++) {
        const rw_node_gap *node_gap = &with->node_gaps[element->nodes[k]];
        attached |= node_gap->round == with->round && node_gap->attached;
    }
    return attached;
}

/// The part lies behind the plane of each node's gap. The element needs no contact of its own
/// if it stays far from one of those, or if one is as near to each node as the part is.
static bool is_covered_by_nodes(const collision *with, const rw_element *element, rw_vector shift)
{
    const rw_soft_bounds *bounds = &with->body->bounds;
    const rw_particle *particles = with->body->state.particles;
    float tolerance = rw_min(0.25f * bounds->skin, RW_SLOP);
    for (int i = 0; i < element->count; i++) {
        const rw_node_gap *plane = &with->node_gaps[element->nodes[i]];
        bool far = true, flat = true;
        for (int k = 0; k < element->count; k++) {
            const rw_particle *node = &particles[element->nodes[k]];
            float height = plane->distance +
                           rw_dot(plane->normal,
                                  rw_sub(node->position, particles[element->nodes[i]].position));
            float rise =
                rw_dot(rw_sub(rw_scale(node->velocity, bounds->tick_time), shift), plane->normal);
            far &= height + rw_min(rise, 0) > bounds->skin + bounds->margin;
            flat &= height > with->node_gaps[element->nodes[k]].distance - tolerance;
        }
        if (far || flat)
            return true;
    }
    return false;
}

static void collide_element(const collision *with, const rw_element *element, uint32_t first)
{
    rw_soft_body *body = with->body;
    for (int k = 0; k < element->count; k++)
        collide_node(with, element->nodes[k]);
    // The part moves as its point under the element's first node does.
    const rw_node_gap *under = &with->node_gaps[element->nodes[0]];
    rw_vector shift =
        shift_at(with, rw_add_scaled(body->state.particles[element->nodes[0]].position,
                                     under->normal, -under->distance));
    if (is_attached(with, element) || is_covered_by_nodes(with, element, shift))
        return;
    rw_sweep_hit sweep = rw_sweep_convex(
        body, element, &(rw_swept_convex){with->convex, with->pose, .shift = shift});
    if (rw_least_separation(&sweep) <= body->bounds.margin && !rw_hits_at_node(&sweep) &&
        !rw_repeats_contact(body, &sweep, first) && !rw_hits_from_inside(body, &sweep))
        keep(with, &sweep);
}

static uint32_t corner_count(const rw_convex *convex)
{
    switch (convex->kind) {
    case RW_CONVEX_BALL:
        return 1;
    case RW_CONVEX_CAPSULE:
        return 2;
    case RW_CONVEX_CYLINDER:
        return 2 * RW_RIM_CORNERS;
    case RW_CONVEX_BOX:
        return 1U << RW_DIM;
    case RW_CONVEX_HULL:
        return convex->hull->vertex_count;
    default:
        return 0;
    }
}

static rw_vector corner_of(const collision *with, uint32_t index)
{
    const rw_convex *convex = with->convex;
    if (convex->kind == RW_CONVEX_CYLINDER) { // they stay at the bottom while it rolls
        rw_vector down = rw_unrotate(&with->pose.frame, rw_vector_from(with->world->def.gravity));
        down.c[1] = index % 2 ? 1.0f : -1.0f;
        return rw_rim_corner(convex, down, (int)index / 2);
    }
    if (convex->kind == RW_CONVEX_HULL)
        return convex->hull->vertices[index];
    rw_vector toward;
    RW_EACH_AXIS (i)
        toward.c[i] = index >> (i + RW_DIM - 1) % RW_DIM & 1 ? 1.0f : -1.0f; // y first
    return rw_support(convex, toward);
}

static bool report(const collision *with)
{
    return rw_report(with->world, with->body->user_data,
                     rw_body_at(with->world, with->slot)->user_data);
}

static void collide_corners(const collision *with)
{
    for (uint32_t i = 0; i < corner_count(with->convex) && report(with); i++) {
        rw_vector corner = rw_to_world(&with->pose, corner_of(with, i));
        rw_swept_ball ball = {corner, shift_at(with, corner), with->convex->radius,
                              with->body->bounds.margin};
        rw_sweep_hit sweep;
        if (rw_sweep_ball(with->body, &ball, &sweep) && !is_attached(with, sweep.element))
            keep(with, &sweep);
    }
}

static collision begin_collision(rw_world *world, rw_soft_body *body, uint32_t collider)
{
    rw_softs *softs = world->softs;
    const rw_soft_state *state = &body->state;
    uint32_t slot = world->colliders.items[collider].body;
    const rw_body *rigid = rw_body_at(world, slot);
    const rw_part *part = rw_part_of(world, collider);
    uint64_t round = rw_begin_node_gaps(softs, body);
    for (uint32_t i = 0; i < state->attachments.count; i++)
        if (state->attachments.items[i].body == rigid->id)
            softs->node_gaps.items[state->attachments.items[i].node] =
                (rw_node_gap){.round = round, .attached = true};
    rw_pose pose = rw_pose_from(state, rigid);
    rw_go_to_part(&pose, part);
    return (collision){
        .world = world,
        .body = body,
        .slot = slot,
        .id = rigid->id,
        .part = world->colliders.items[collider].part,
        .convex = &part->convex,
        .pose = pose,
        .centre = rw_centre_from(state, rigid),
        .drift = rw_motion_add_scaled((rw_motion){.c = {0}}, world->bodies.states[slot].velocity,
                                      world->tick_time),
        .turn = world->bodies.motion_bounds[slot].next_turn,
        .surface = rw_surface_between(&world->tables, state->material,
                                      rw_material_of(rigid, world->colliders.items[collider].part)),
        .node_gaps = softs->node_gaps.items,
        .round = round,
    };
}

void rw_collide_with_rigid(rw_world *world, rw_soft_body *body, uint32_t collider)
{
    if (rw_is_stopped(world))
        return;
    collision with = begin_collision(world, body, collider);
    if (with.convex->kind == RW_CONVEX_HALF_SPACE) {
        for (uint32_t node = 0; node < body->state.node_count; node++)
            collide_node(&with, node);
        report(&with);
        return;
    }
    rw_fit_surface(body);
    rw_bounds bounds = rw_search_range(body, rw_convex_bounds(with.convex, &with.pose),
                                       with.drift.linear, body->bounds.margin + with.turn);
    uint32_t first = body->contacts.count, cursor = 0;
    collide_corners(&with);
    for (const rw_element *element;
         report(&with) && (element = rw_next_element(&body->surface, &bounds, &cursor));)
        collide_element(&with, element, first);
    for (uint32_t i = 0; i < body->state.cached_contacts.count; i++) {
        const rw_cached_contact *cached = &body->state.cached_contacts.items[i];
        if (cached->body == with.id && cached->part == with.part)
            restore_cached_contact(&with, cached, first);
    }
}
