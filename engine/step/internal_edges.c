/// A ball sinks a little into a floor, and so would feel the edge of the next tile, and of the
/// last. Where another of its contacts shows that the surface goes on, it gets the surface's normal
/// instead. The idea is that of Jolt's removal of internal edges.
#include "step/internal_edges.h"

#include "collision/clip.h"

/// The cosine below which a normal is that of a facet's border, and not the facet's own.
static const float PARALLEL = 0.9999999f;

bool rw_may_be_internal_edge(const rw_path *path, rw_vector advance, const rw_manifold *manifold,
                             rw_internal_edge *border)
{
    rw_vector normal = manifold->normal;
    float radius_a = rw_rolling_radius(path->a, &path->pose_a->frame, normal);
    float radius_b = rw_rolling_radius(path->b, &path->pose_b->frame, normal);
    bool is_a_round = radius_a > 0;
    const rw_convex *flat = is_a_round ? path->b : path->a, *round = is_a_round ? path->a : path->b;
    if (is_a_round == (radius_b > 0) || flat->kind == RW_CONVEX_HALF_SPACE)
        return false;
    rw_pose moved = {rw_add(path->pose_b->origin, advance), path->pose_b->frame};
    const rw_pose *pose = is_a_round ? &moved : path->pose_a;
    if (flat->kind == RW_CONVEX_BOX) { // a short cut for the most common case
        rw_vector local = rw_unrotate(&pose->frame, normal);
        if (fabsf(local.c[rw_longest_axis(local)]) > PARALLEL)
            return false;
    }
    rw_convex_pair pair =
        rw_make_convex_pair(flat, pose, round, is_a_round ? path->pose_a : &moved);
    border->radius = radius_a + radius_b;
    rw_vector centre = pair.pose.origin;
    if (round->kind == RW_CONVEX_CYLINDER) // whose middle may be far from where it touches
        centre = rw_to_local(
            pose, rw_add_scaled(manifold->points[0].position, normal, radius_b - radius_a));
    rw_reference_face reference = rw_reference_face_under(&pair, centre);
    rw_vector outward = rw_rotate(&pose->frame, reference.under.plane.normal);
    border->normal = is_a_round ? rw_negate(outward) : outward;
    border->separation = reference.separation - rw_dot(advance, border->normal);
    border->depth = RW_INTERNAL_EDGE_TOLERANCES * rw_contact_tolerance(flat, round);

    border->side = !is_a_round;
    float cosine = rw_dot(border->normal, normal);
    return cosine > 0 && cosine <= PARALLEL && border->separation > -2 * border->depth;
}

static bool surface_continues(const rw_world *world, const rw_internal_edge *border)
{
    RW_EACH_EDGE (edge, world, rw_body_at_edge(world, 2 * border->pair + border->side)) {
        const rw_pair *pair = rw_pair_at(world, edge / 2);
        if (edge / 2 == border->pair || !rw_has_contact(pair))
            continue;
        rw_contact other;
        rw_read_contact(world, pair, &other);
        float facing =
            rw_dot(other.normal, border->normal) * (edge % 2 == border->side ? 1.0f : -1.0f);
        float separation = INFINITY;
        for (uint32_t i = 0; i < other.count; i++)
            separation = rw_min(separation, other.points[i].separation);
        if (facing > 0.99999f && separation < border->separation + border->depth)
            return true;
    }
    return false;
}

static void smooth(rw_world *world, const rw_internal_edge *border)
{
    rw_pair *pair = rw_pair_at(world, border->pair);
    rw_contact contact;
    rw_read_contact(world, pair, &contact);
    rw_vector roll = rw_scale(rw_sub(contact.normal, border->normal),
                              border->side ? border->radius : -border->radius);
    contact.normal = border->normal;
    contact.anchor_a = rw_add(contact.anchor_a, roll);
    contact.anchor_b = rw_add(contact.anchor_b, roll);
    contact.friction_impulse = rw_reject(contact.friction_impulse, contact.normal);
    for (uint32_t i = 0; i < contact.count; i++)
        contact.points[i].offset = rw_reject(contact.points[i].offset, contact.normal);
    rw_contact_set_write(rw_set_of(&world->graph, pair->location), pair->location.index, &contact);
}

void rw_remove_internal_edges(rw_world *world)
{
    // All are judged before any is changed, so that their order does not matter.
    RW_EACH_THREAD (thread, world)
        RW_KEEP_IF(border, &thread->internal_edges,
                   rw_has_contact(rw_pair_at(world, border->pair)) &&
                       surface_continues(world, border));
    RW_EACH_THREAD (thread, world) {
        for (uint32_t i = 0; i < thread->internal_edges.count; i++)
            smooth(world, &thread->internal_edges.items[i]);
        rw_clear_scratch(&thread->internal_edges);
    }
}
