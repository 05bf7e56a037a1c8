#include "step/inspect.h"

#include <string.h>

#include "core/tuning.h"
#include "step/approach.h"

/// One of the pair, with its pose as seen from the centre of mass of b, which is the body that is
/// sure to be near the contact.
typedef struct party {
    const rw_body *body;
    const rw_convex *convex;
    const rw_drift *drift;
    rw_vector centre;
    rw_pose pose;
} party;

RW_INLINE void place(const rw_world *world, uint32_t collider, rw_vector from, party *placed)
{
    const rw_collider *own = &world->colliders.items[collider];
    const rw_body *body = placed->body = rw_body_at(world, own->body);
    const rw_part *part = &body->shape->parts[own->part];
    placed->convex = &part->convex;
    placed->drift = &world->bodies.drifts[own->body];
    placed->centre = rw_sub(body->centre, from);
    placed->pose = rw_part_pose(body, part, from);
}

/// `advance` is how far b had moved, relative to a, where the manifold was found.
RW_INLINE void shape_contact(const party *a, const rw_manifold *manifold, rw_vector advance,
                             float margin, rw_contact *contact)
{
    rw_vector normal = contact->normal = manifold->normal, middle = manifold->points[0].position;
    float deepest = manifold->points[0].separation;
    for (int i = 1; i < manifold->count; i++)
        deepest = rw_min(deepest, manifold->points[i].separation);
    if (manifold->count > 1) { // friction acts amid the points that can bear a load
        rw_vector sum = {0};
        float total = 0, fade = 2 / margin;
        for (int i = 0; i < manifold->count; i++) {
            float weight = rw_clamp(2 - (manifold->points[i].separation - deepest) * fade, 0, 1);
            sum = rw_add_scaled(sum, manifold->points[i].position, weight);
            total += weight;
        }
        middle = rw_scale(sum, 1 / total);
    }
    // Each anchor lies on its own body's surface, where it will be when the gap has closed.
    rw_vector half_gap = rw_scale(normal, 0.5f * rw_max(deepest, 0));
    contact->anchor_a = rw_sub(rw_sub(middle, half_gap), a->centre);
    contact->anchor_b = rw_sub(rw_add(middle, half_gap), advance);
    contact->count = manifold->count;
    float to_come = -rw_dot(advance, normal);
    for (int i = 0; i < manifold->count; i++)
        contact->points[i] =
            (rw_contact_point){rw_reject(rw_sub(manifold->points[i].position, middle), normal),
                               manifold->points[i].separation + to_come, 0};
}

/// Whether some point will be within the margin in this tick. Writes the speed of a hit, or 0.
RW_INLINE bool will_touch(const rw_world *world, const rw_contact *contact, float margin,
                          float *hit_speed)
{
    const rw_motion *a = &world->bodies.movers[contact->a].velocity;
    const rw_motion *b = &world->bodies.movers[contact->b].velocity;
    rw_vector relative =
        rw_sub(rw_velocity_at(a, contact->anchor_a), rw_velocity_at(b, contact->anchor_b));
    rw_vector lean = rw_contract(contact->normal, rw_bivector_sub(b->angular, a->angular));
    float at_anchors = rw_dot(relative, contact->normal), fastest = 0;
    bool touches = false;
    for (uint32_t i = 0; i < contact->count; i++) {
        float closing = rw_max(at_anchors + rw_dot(lean, contact->points[i].offset), 0);
        float left = contact->points[i].separation - closing * world->tick_time;
        touches |= left <= margin;
        // The solver brakes one substep early.
        fastest = rw_max(fastest, left < closing * world->substep_time ? closing : 0);
    }
    *hit_speed = touches && fastest > RW_HIT_SPEED ? fastest : 0;
    return touches;
}

/// Each old impulse goes to the nearest new point, as the smaller body sees them.
RW_INLINE void inherit_impulses(const rw_contact *old, bool a_is_smaller, rw_contact *contact)
{
    const float least_likeness = 0.7f;
    if (rw_dot(old->normal, contact->normal) < least_likeness)
        return;
    rw_vector moved = a_is_smaller ? rw_sub(old->anchor_a, contact->anchor_a)
                                   : rw_sub(old->anchor_b, contact->anchor_b);
    for (uint32_t i = 0; i < old->count; i++) {
        rw_vector spot = rw_add(old->points[i].offset, moved);
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t j = 0; j < contact->count; j++) {
            rw_vector between = rw_sub(contact->points[j].offset, spot);
            float square = rw_dot(between, between);
            nearest = square < least ? j : nearest;
            least = rw_min(square, least);
        }
        contact->points[nearest].impulse += old->points[i].impulse;
    }
    contact->friction_impulse = rw_reject(old->friction_impulse, contact->normal);
    if (RW_DIM > 2 && contact->count > 1)
        contact->twist_impulse = rw_bivector_reject(old->twist_impulse, contact->normal);
    if (contact->rolling_lever > 0)
        contact->rolling_impulse = old->rolling_impulse;
}

/// A sensor reports an overlap now, or one in the last tick that was too brief to be seen.
static float inspect_sensor(const rw_pair *pair, const party *a, const party *b, float reuse,
                            rw_contact *contact)
{
    rw_manifold manifold;
    rw_collide(a->convex, &a->pose, b->convex, &b->pose, 0, &manifold);
    float slack = rw_max(fabsf(manifold.separation), 0.25f * reuse);
    if (manifold.count == 0 && !pair->touching) {
        rw_vector back = rw_sub(a->drift->shift, b->drift->shift);
        rw_approach(a->convex, &a->pose, b->convex, b->pose, back, 0, &manifold);
        slack = manifold.count > 0 ? -1 : slack;
    }
    contact->count = manifold.count > 0;
    return slack;
}

float rw_inspect_pair(const rw_world *world, const rw_watch *watch, rw_finding *finding)
{
    const rw_pair *pair = &world->pairs.all.items[watch->pair];
    party a, b;
    place(world, pair->colliders[0], rw_body_at(world, watch->b)->centre, &a);
    place(world, pair->colliders[1], rw_body_at(world, watch->b)->centre, &b);
    float reach_a = a.body->shape->reach, reach_b = b.body->shape->reach;
    float reuse = rw_min(RW_CONTACT_REUSE, RW_CONTACT_REUSE_FRACTION * rw_min(reach_a, reach_b));
    rw_contact *contact = &finding->contact;
    finding->pair = watch->pair;
    finding->hit_speed = 0;
    contact->count = 0;
    if (!pair->solid)
        return inspect_sensor(pair, &a, &b, reuse, contact);

    if (pair->touching)
        rw_contact_set_prefetch(rw_set_of(&world->graph, pair->seat), pair->seat.index);
    float margin = a.body->skin + b.body->skin;
    float wide_margin = margin + a.drift->next_turn + b.drift->next_turn;
    rw_manifold manifold;
    rw_collide(a.convex, &a.pose, b.convex, &b.pose, wide_margin, &manifold);
    float slack = rw_max(manifold.separation - margin + reuse, 0.25f * reuse);
    rw_vector advance = {0};
    if (manifold.count == 0) {
        rw_vector shift = rw_sub(b.drift->next_shift, a.drift->next_shift);
        advance = rw_scale(
            shift, rw_approach(a.convex, &a.pose, b.convex, b.pose, shift, wide_margin, &manifold));
        if (manifold.count == 0)
            return slack;
    }

    memset(contact, 0, manifold.count > 1 ? sizeof *contact : rw_contact_size(1));
    contact->a = watch->a;
    contact->b = watch->b;
    contact->pair = watch->pair;
    shape_contact(&a, &manifold, advance, margin, contact);
    if (!will_touch(world, contact, margin, &finding->hit_speed)) {
        contact->count = 0;
        return slack;
    }
    rw_surface surface = rw_surface_between(&world->tables, a.body->material, b.body->material);
    contact->friction = surface.friction;
    contact->restitution = surface.restitution;
    contact->rolling_lever =
        surface.rolling_resistance * rw_max(a.convex->radius, b.convex->radius);
    if (pair->touching) {
        rw_contact old;
        rw_read_contact(world, pair, &old);
        inherit_impulses(&old, reach_a < reach_b, contact);
    }
    return reuse;
}
