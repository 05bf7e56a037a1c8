#include "step/update_pair.h"

#include "collision/collide.h"
#include "collision/convex_pair.h"
#include "collision/smooth_mesh.h"
#include "shapes/mesh.h"
#include "step/caps.h"
#include "step/demand.h"
#include "step/impacts.h"
#include "step/internal_edges.h"

/// One of the pair, with its pose as seen from the centre of mass of b, which is the body that is
/// sure to be near the contact.
typedef struct pair_side {
    const rw_body *body;
    const rw_convex *convex;
    const rw_motion_bound *bound;
    uint32_t part;
    rw_placement at;   ///< with the pose of its part
    rw_convex simplex; ///< which is quicker to make than to fetch
} pair_side;

RW_INLINE void place_side(const rw_world *world, uint32_t slot, uint32_t collider,
                          const rw_body *from, pair_side *placed)
{
    const rw_body *body = placed->body = rw_body_at(world, slot);
    placed->bound = &world->bodies.motion_bounds[slot];
    placed->part = body->shape->part_count > 1 ? world->colliders.items[collider].part : 0;
    rw_place_body(world, slot, rw_lag_of(world, body), from, &placed->at);
    if (body->shape->mesh) {
        rw_make_simplex(body->shape->mesh, placed->part, &placed->simplex);
        placed->convex = &placed->simplex;
        return;
    }
    const rw_part *part = &body->shape->parts[placed->part];
    placed->convex = &part->convex;
    rw_go_to_part(&placed->at.pose, part);
}

/// `advance` is how far b had moved, relative to a, where the manifold was found.
RW_INLINE void build_contact(const pair_side *a, const rw_manifold *manifold, rw_vector advance,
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
    contact->anchor_a = rw_sub(rw_sub(middle, half_gap), a->at.centre);
    contact->anchor_b = rw_sub(rw_add(middle, half_gap), advance);
    contact->count = manifold->count;
    contact->friction_impulse = (rw_vector){0};
    contact->twist_impulse = contact->rolling_impulse = (rw_bivector){0};
    float to_come = -rw_dot(advance, normal);
    for (int i = 0; i < manifold->count; i++)
        contact->points[i] =
            (rw_contact_point){rw_reject(rw_sub(manifold->points[i].position, middle), normal),
                               manifold->points[i].separation + to_come, 0};
    RW_EACH (i, RW_MAX_POINTS)
        if (manifold->count > 1 && i >= manifold->count)
            contact->points[i] = (rw_contact_point){0};
}

/// Whether some point will be within the margin in this tick. Writes how fast they will meet, or 0.
RW_INLINE bool will_touch(const rw_world *world, const rw_contact *contact, float margin,
                          float *hit_speed)
{
    const rw_motion *a = &world->bodies.states[contact->a].velocity;
    const rw_motion *b = &world->bodies.states[contact->b].velocity;
    rw_vector relative =
        rw_sub(rw_velocity_at(a, contact->anchor_a), rw_velocity_at(b, contact->anchor_b));
    rw_vector gradient = rw_contract(contact->normal, rw_bivector_sub(b->angular, a->angular));
    float at_anchors = rw_dot(relative, contact->normal), fastest = 0;
    bool touches = false;
    for (uint32_t i = 0; i < contact->count; i++) {
        float closing = rw_max(at_anchors + rw_dot(gradient, contact->points[i].offset), 0);
        float left = contact->points[i].separation - closing * world->tick_time;
        touches |= left <= margin;
        fastest = rw_max(fastest, left < 0 ? closing : 0);
    }
    *hit_speed = fastest;
    return touches;
}

/// Each old impulse goes to the nearest new point, as the smaller body sees them.
RW_INLINE void inherit_impulses(const rw_contact *old, bool a_is_smaller, rw_contact *contact)
{
    const float min_cosine = 0.7f;
    if (rw_dot(old->normal, contact->normal) < min_cosine)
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
static float update_sensor(const rw_pair *pair, const pair_side *a, const pair_side *b, float reuse,
                           rw_contact *contact)
{
    rw_manifold manifold;
    rw_collide(a->convex, &a->at.pose, b->convex, &b->at.pose, 0, &manifold);
    float separation_budget = rw_max(fabsf(manifold.separation), 0.25f * reuse);
    if (manifold.count == 0 && !pair->touching) {
        rw_vector back = rw_sub(a->bound->shift, b->bound->shift);
        rw_time_of_impact(a->convex, &a->at.pose, b->convex, b->at.pose, back, 0, &manifold);
        separation_budget = manifold.count > 0 ? -1 : separation_budget;
    }
    contact->count = manifold.count > 0;
    return separation_budget;
}

/// By its load so far, or the weight that is about to bear on it, and by the impact to come.
RW_INLINE float demand_of(const rw_world *world, const pair_side *a, const pair_side *b,
                          const rw_contact *contact, rw_contact_load contact_load, float hit_speed)
{
    float thickness = rw_thickness_of(a->body, a->convex, b->convex);
    float down = rw_dot(rw_vector_from(world->def.gravity), contact->normal);
    float weight = rw_max(down * a->body->gravity_scale * a->body->mass,
                          -down * b->body->gravity_scale * b->body->mass);
    float strain = rw_strain_of(
        rw_max(rw_compression_of(world, a->body, b->body, contact_load),
               rw_compression_under(world, a->body, b->body, RW_LOAD_HEADROOM * weight)),
        thickness);
    float demand = strain > 1 ? sqrtf(strain) : 0;
    return hit_speed > 0 ? rw_max(demand, rw_impact_demand(world, contact, hit_speed, thickness))
                         : demand;
}

RW_INLINE float min_turn_radius(const rw_shape *shape)
{
    float least = shape->turn_radius;
    RW_EACH_AXIS (i)
        least = shape->has_extents ? rw_min(least, shape->extents.c[i]) : least;
    return least;
}

/// What rolling resistance acts on. A cylinder rolls on its rim too, unless it stands flat.
static float resisted_radius(const pair_side *side, rw_vector normal)
{
    bool rolls = side->convex->kind == RW_CONVEX_CYLINDER &&
                 fabsf(rw_dot(side->at.pose.frame.axes[1], normal)) < 0.9999f;
    return rolls ? side->convex->rim_radius : side->convex->radius;
}

/// Tries the short cuts for a simplex, whose manifold then holds for the whole path.
RW_INLINE bool collide_with_mesh(const rw_world *world, const rw_path *path, const rw_body *b,
                                 float margin, rw_manifold *manifold, float *mesh_budget)
{
    if (path->a->kind != RW_CONVEX_SIMPLEX)
        return false;
    // At the start of a tick the level may yet go down.
    float fraction = world->clock > 0 ? rw_tick_fraction(b->level) : 1;
    rw_expected_motion motion = {rw_scale(path->shift, fraction), path->margin - margin, margin,
                                 path->reuse, min_turn_radius(b->shape)};
    return rw_collide_smooth_mesh(path->a, path->pose_a, path->b, path->pose_b, &motion, manifold,
                                  mesh_budget);
}

/// Takes the manifold where the shapes will meet, and returns how far b has moved until then.
RW_INLINE rw_vector advance_manifold(const rw_path *path, const rw_body *a,
                                     const rw_contact *loaded, rw_manifold *manifold)
{
    rw_vector advance = rw_advance_along_path(path, manifold);
    // A plane that bears a load has been found to be real.
    if (manifold->count > 0 && (!loaded || rw_dot(loaded->normal, manifold->normal) < 0.99999f))
        rw_skip_internal_edge(path, a->kind != RW_DYNAMIC, &advance, manifold);
    return advance;
}

/// To the middle of the subtick.
static bool lead_rims(const rw_world *world, const rw_active_pair *active, const pair_side *a,
                      const pair_side *b, uint32_t level, rw_manifold *manifold)
{
    const rw_body_state *states = world->bodies.states;
    rw_bivector angles = rw_bivector_scale(
        rw_bivector_sub(states[active->b].velocity.angular, states[active->a].velocity.angular),
        0.5f * world->tick_time * rw_tick_fraction(level));
    return rw_lead_rim(b->convex, &b->at.pose.frame, rw_negate(manifold->normal), angles,
                       manifold) ||
           rw_lead_rim(a->convex, &a->at.pose.frame, manifold->normal,
                       rw_bivector_scale(angles, -1), manifold);
}

float rw_update_pair(const rw_world *world, const rw_active_pair *active, rw_pair_result *result,
                     float *demand, rw_thread_scratch *thread)
{
    const rw_pair *pair = &world->pairs.all.items[active->pair];
    pair_side a, b;
    place_side(world, active->a, pair->colliders[0], rw_body_at(world, active->b), &a);
    place_side(world, active->b, pair->colliders[1], rw_body_at(world, active->b), &b);
    float radius_a = a.body->shape->outer_radius, radius_b = b.body->shape->outer_radius;
    float reuse = rw_min(RW_CONTACT_REUSE, RW_CONTACT_REUSE_FRACTION * rw_min(radius_a, radius_b));
    rw_contact *contact = &result->contact, old;
    result->pair = active->pair;
    contact->count = 0;
    if (!pair->solid)
        return update_sensor(pair, &a, &b, reuse, contact);

    bool has_cylinder =
        a.convex->kind == RW_CONVEX_CYLINDER || b.convex->kind == RW_CONVEX_CYLINDER;
    if (RW_DIM > 2 && has_cylinder) {
        rw_vector pressed = rw_centre_of_pressure(world, pair);
        rw_aim_cap(a.convex, &a.at.pose, pressed);
        rw_aim_cap(b.convex, &b.at.pose, pressed);
    }
    uint32_t level = a.body->level > b.body->level ? a.body->level : b.body->level;
    float margin = a.body->skin + b.body->skin;
    float turn = rw_turn_ahead(world, active->a, level) + rw_turn_ahead(world, active->b, level);
    rw_path path = {
        a.convex,
        b.convex,
        &a.at.pose,
        &b.at.pose,
        .shift = rw_sub(b.bound->next_shift, a.bound->next_shift),
        .margin = margin + turn,
        .reuse = reuse,
    };
    rw_manifold manifold;
    float mesh_budget = INFINITY; // until there are other points
    bool is_smooth = collide_with_mesh(world, &path, b.body, margin, &manifold, &mesh_budget);
    if (!is_smooth)
        rw_collide(a.convex, &a.at.pose, b.convex, &b.at.pose, path.margin, &manifold);
    float separation_budget =
        rw_min(rw_max(manifold.separation - margin + reuse, 0.25f * reuse), mesh_budget);
    float nearest = manifold.separation + rw_min(rw_dot(path.shift, manifold.normal), 0);
    if (nearest < margin + a.bound->next_turn + b.bound->next_turn)
        *demand = rw_max(rw_turn_demand(world, active->a), rw_turn_demand(world, active->b));
    if (is_smooth && manifold.count == 0)
        return separation_budget;

    float load = 0;
    if (pair->touching) {
        rw_read_contact(world, pair, &old);
        for (uint32_t i = 0; i < old.count; i++)
            load += old.points[i].impulse;
    }
    rw_vector advance = {0};
    if (!is_smooth)
        advance = advance_manifold(&path, a.body, load != 0 ? &old : NULL, &manifold);
    if (manifold.count == 0)
        return separation_budget;

    bool is_on_rim =
        RW_DIM > 2 && has_cylinder && lead_rims(world, active, &a, &b, level, &manifold);
    contact->a = active->a;
    contact->b = active->b;
    contact->pair = active->pair;
    build_contact(&a, &manifold, advance, margin, contact);
    float hit_speed;
    if (!will_touch(world, contact, margin, &hit_speed)) {
        contact->count = 0;
        return separation_budget;
    }
    rw_surface surface = rw_surface_between(&world->tables, rw_material_of(a.body, a.part),
                                            rw_material_of(b.body, b.part));
    contact->friction = surface.friction;
    bool absorbs = rw_absorbs_bounce(a.body, surface.restitution) &&
                   rw_absorbs_bounce(b.body, surface.restitution);
    contact->restitution = absorbs ? 0 : surface.restitution;
    contact->rolling_lever = 0;
    if (surface.rolling_resistance > 0)
        contact->rolling_lever =
            surface.rolling_resistance *
            rw_max(resisted_radius(&a, contact->normal), resisted_radius(&b, contact->normal));
    if (pair->touching)
        inherit_impulses(&old, radius_a < radius_b, contact);
    rw_internal_edge border = {.pair = active->pair};
    // Inside a heap nothing rolls far enough to feel a seam.
    if (!(a.body->buried && b.body->buried) &&
        rw_may_be_internal_edge(&path, advance, &manifold, &border))
        *rw_append(&thread->internal_edges) = border;
    rw_contact_load contact_load = {load, rw_max(-manifold.separation, 0)};
    *demand = rw_max(*demand, demand_of(world, &a, &b, contact, contact_load, hit_speed));
    if (is_on_rim || (has_cylinder && contact->count > 2))
        reuse *= RW_CAP_REUSE;
    return rw_min(reuse, mesh_budget);
}
