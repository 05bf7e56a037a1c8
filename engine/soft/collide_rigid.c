/// A soft body touches a rigid part in three ways: with its nodes, with its surface on the part's
/// corners, and with the edges and faces that come nearer than their nodes tell.
#include "soft/collide.h"

#include <string.h>

#include "collision/distance.h"
#include "shapes/hull.h"
#include "soft/meet.h"
#include "world/colliders.h"
#include "world/monitor.h"

/// All is counted from the soft body's origin.
typedef struct encounter {
    const rw_world *world;
    rw_soft_body *body;
    uint32_t slot, id, part;
    const rw_convex *convex;
    rw_pose pose;
    rw_vector centre;
    rw_motion drift; ///< of the rigid body, in a tick
    float turn;      ///< m that its turning can add to that
    rw_surface surface;
    rw_sounding *soundings;
    uint64_t round;
} encounter;

/// A ball turns within its own outline.
static rw_vector shift_at(const encounter *with, rw_vector point)
{
    bool round = with->convex->kind == RW_CONVEX_BALL;
    return rw_velocity_at(&with->drift, rw_sub(round ? with->pose.origin : point, with->centre));
}

static void keep(const encounter *with, const rw_meeting *meeting)
{
    rw_grip grip = {.slot = with->slot, .arm = rw_sub(meeting->point, with->centre)};
    rw_grip_nodes(&grip, with->body, meeting->element->nodes, meeting->element->count,
                  meeting->weights, 1);
    rw_soft_contact *contact =
        rw_keep_contact(with->body, &grip, rw_negate(meeting->normal), meeting->separation,
                        meeting->closing, with->surface);
    contact->body = with->id;
    contact->part = with->part;
}

/// Of the point with these weights on an element. Returns its gap at the start of the tick.
RW_INLINE rw_gap collide_point(const encounter *with, rw_meeting *meeting, rw_vector position,
                               rw_vector velocity)
{
    const rw_outline *outline = &with->body->outline;
    rw_gap first = rw_gap_to_point(with->convex, &with->pose, position, INFINITY), gap = first;
    rw_vector shift = rw_sub(rw_scale(velocity, outline->tick_time), shift_at(with, gap.point));
    for (int round = 1;; round++) {
        meeting->closing = -rw_dot(shift, gap.normal);
        rw_trace_back(meeting, gap.distance - outline->skin);
        if (round == RW_APPROACH_ROUNDS || !rw_approach_further(meeting, outline->skin))
            break;
        gap = rw_gap_to_point(with->convex, &with->pose,
                              rw_add_scaled(position, shift, meeting->time), INFINITY);
    }
    meeting->normal = rw_negate(gap.normal);
    meeting->point = gap.point;
    if (rw_least_separation(meeting) <= outline->margin)
        keep(with, meeting);
    return first;
}

static void sound_node(const encounter *with, uint32_t node)
{
    if (with->soundings[node].round == with->round)
        return;
    const rw_particle *particle = &with->body->state.particles[node];
    rw_meeting meeting = {&(rw_element){{node}, .count = 1}, .weights = {1}};
    rw_gap gap = collide_point(with, &meeting, particle->position, particle->velocity);
    with->soundings[node] =
        (rw_sounding){.round = with->round, .distance = gap.distance, .normal = gap.normal};
}

static bool has_same_nodes(const rw_grip *a, const rw_grip *b)
{
    if (a->count != b->count)
        return false;
    uint32_t shared = 0;
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++)
            shared += a->nodes[i] == b->nodes[j];
    return shared == a->count;
}

/// A foothold gives way to a contact on the same nodes, from `first` on.
static void regain_foothold(const encounter *with, const rw_foothold *foothold, uint32_t first)
{
    rw_element element = {.count = foothold->count};
    rw_meeting meeting = {.element = &element};
    memcpy(element.nodes, foothold->nodes, sizeof element.nodes);
    memcpy(meeting.weights, foothold->weights, sizeof meeting.weights);
    rw_grip grip = {0};
    rw_grip_nodes(&grip, with->body, element.nodes, element.count, meeting.weights, 1);
    for (uint32_t i = first; i < with->body->contacts.count; i++)
        if (has_same_nodes(&with->body->contacts.items[i].grip, &grip))
            return;
    collide_point(with, &meeting, rw_grip_position(&grip), rw_grip_velocity(&grip));
}

void rw_keep_footholds(rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    state->footholds.count = 0;
    for (uint32_t i = 0; i < body->contacts.count; i++) {
        const rw_soft_contact *contact = &body->contacts.items[i];
        if (contact->load == 0 || contact->body == 0 || contact->grip.count == 1)
            continue;
        rw_foothold *foothold = rw_append(&state->footholds);
        *foothold = (rw_foothold){contact->body, contact->part, .count = contact->grip.count};
        for (uint32_t k = 0; k < foothold->count; k++) {
            foothold->nodes[k] = (uint32_t)(contact->grip.nodes[k] - state->particles);
            foothold->weights[k] = contact->grip.weights[k];
        }
    }
}

static bool is_attached(const encounter *with, const rw_element *element)
{
    bool attached = false;
    for (int k = 0; k < element->count; k++) {
        const rw_sounding *sounding = &with->soundings[element->nodes[k]];
        attached |= sounding->round == with->round && sounding->attached;
    }
    return attached;
}

/// The part lies behind the plane of each node's sounding. The element needs no contact of its own
/// if it stays far from one of those, or if one is as near to each node as the part is.
static bool nodes_tell_all(const encounter *with, const rw_element *element, rw_vector shift)
{
    const rw_outline *outline = &with->body->outline;
    const rw_particle *particles = with->body->state.particles;
    float tolerance = rw_min(0.25f * outline->skin, RW_SLOP);
    for (int i = 0; i < element->count; i++) {
        const rw_sounding *plane = &with->soundings[element->nodes[i]];
        bool far = true, flat = true;
        for (int k = 0; k < element->count; k++) {
            const rw_particle *node = &particles[element->nodes[k]];
            float height = plane->distance +
                           rw_dot(plane->normal,
                                  rw_sub(node->position, particles[element->nodes[i]].position));
            float rise =
                rw_dot(rw_sub(rw_scale(node->velocity, outline->tick_time), shift), plane->normal);
            far &= height + rw_min(rise, 0) > outline->skin + outline->margin;
            flat &= height > with->soundings[element->nodes[k]].distance - tolerance;
        }
        if (far || flat)
            return true;
    }
    return false;
}

static void collide_element(const encounter *with, const rw_element *element, uint32_t first)
{
    rw_soft_body *body = with->body;
    for (int k = 0; k < element->count; k++)
        sound_node(with, element->nodes[k]);
    // The part moves as its point under the element's first node does.
    const rw_sounding *under = &with->soundings[element->nodes[0]];
    rw_vector shift =
        shift_at(with, rw_add_scaled(body->state.particles[element->nodes[0]].position,
                                     under->normal, -under->distance));
    if (is_attached(with, element) || nodes_tell_all(with, element, shift))
        return;
    rw_meeting meeting =
        rw_meet(body, element, &(rw_visitor){with->convex, with->pose, .shift = shift});
    if (rw_least_separation(&meeting) <= body->outline.margin && !rw_meets_at_node(&meeting) &&
        !rw_repeats_contact(body, &meeting, first) && !rw_meets_from_inside(body, &meeting))
        keep(with, &meeting);
}

static uint32_t corner_count(const rw_convex *convex)
{
    switch (convex->kind) {
    case RW_CONVEX_BALL:
        return 1;
    case RW_CONVEX_CAPSULE:
        return 2;
    case RW_CONVEX_BOX:
        return 1U << RW_DIM;
    case RW_CONVEX_HULL:
        return convex->hull->vertex_count;
    default:
        return 0;
    }
}

static rw_vector corner_of(const rw_convex *convex, uint32_t index)
{
    if (convex->kind == RW_CONVEX_HULL)
        return convex->hull->vertices[index];
    rw_vector toward;
    RW_EACH_AXIS (i)
        toward.c[i] = index >> (i + RW_DIM - 1) % RW_DIM & 1 ? 1.0f : -1.0f; // y first
    return rw_support(convex, toward);
}

static bool report(const encounter *with)
{
    return rw_report(with->world, with->body->user_data,
                     rw_body_at(with->world, with->slot)->user_data);
}

static void collide_corners(const encounter *with)
{
    for (uint32_t i = 0; i < corner_count(with->convex) && report(with); i++) {
        rw_vector corner = rw_to_world(&with->pose, corner_of(with->convex, i));
        rw_feeler feeler = {corner, shift_at(with, corner), with->convex->radius,
                            with->body->outline.margin};
        rw_meeting meeting;
        if (rw_feel_surface(with->body, &feeler, &meeting) && !is_attached(with, meeting.element))
            keep(with, &meeting);
    }
}

static encounter begin_encounter(rw_world *world, rw_soft_body *body, uint32_t collider)
{
    rw_softs *softs = world->softs;
    const rw_soft_state *state = &body->state;
    uint32_t slot = world->colliders.items[collider].body;
    const rw_body *rigid = rw_body_at(world, slot);
    const rw_part *part = rw_part_of(world, collider);
    uint64_t round = rw_begin_soundings(softs, body);
    for (uint32_t i = 0; i < state->attachments.count; i++)
        if (state->attachments.items[i].body == rigid->id)
            softs->soundings.items[state->attachments.items[i].node] =
                (rw_sounding){.round = round, .attached = true};
    rw_pose pose = rw_pose_from(state, rigid);
    return (encounter){
        .world = world,
        .body = body,
        .slot = slot,
        .id = rigid->id,
        .part = world->colliders.items[collider].part,
        .convex = &part->convex,
        .pose = part->placed ? rw_compose(&pose, &part->pose) : pose,
        .centre = rw_centre_from(state, rigid),
        .drift = rw_motion_add_scaled((rw_motion){.c = {0}}, world->bodies.states[slot].velocity,
                                      world->tick_time),
        .turn = world->bodies.motion_bounds[slot].next_turn,
        .surface = rw_surface_between(&world->tables, state->material, rigid->material),
        .soundings = softs->soundings.items,
        .round = round,
    };
}

void rw_collide_with_rigid(rw_world *world, rw_soft_body *body, uint32_t collider)
{
    if (rw_is_stopped(world))
        return;
    encounter with = begin_encounter(world, body, collider);
    if (with.convex->kind == RW_CONVEX_HALF_SPACE) {
        for (uint32_t node = 0; node < body->state.node_count; node++)
            sound_node(&with, node);
        report(&with);
        return;
    }
    rw_fit_surface(body);
    rw_bounds bounds = rw_search_range(body, rw_convex_bounds(with.convex, &with.pose),
                                       with.drift.linear, body->outline.margin + with.turn);
    uint32_t first = body->contacts.count, cursor = 0;
    collide_corners(&with);
    for (const rw_element *element;
         report(&with) && (element = rw_next_element(&body->surface, &bounds, &cursor));)
        collide_element(&with, element, first);
    for (uint32_t i = 0; i < body->state.footholds.count; i++) {
        const rw_foothold *foothold = &body->state.footholds.items[i];
        if (foothold->body == with.id && foothold->part == with.part)
            regain_foothold(&with, foothold, first);
    }
}
