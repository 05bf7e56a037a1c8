/// A ball sinks a little into a floor, and so would feel the edge of the next tile, and of the
/// last. Where another of its contacts shows that the surface goes on, it gets the surface's normal
/// instead. The idea is that of Jolt's removal of internal edges.
#include "step/internal_edges.h"

#include "collision/clip.h"

/// The cosine below which a normal is that of a facet's border, and not the facet's own.
static const float LEVEL = 0.9999999f;

bool rw_may_be_seam(const rw_path *path, rw_vector advance, rw_vector normal, rw_seam *seam)
{
    bool is_a_round = path->a->radius > 0;
    const rw_convex *flat = is_a_round ? path->b : path->a, *round = is_a_round ? path->a : path->b;
    if (flat->radius > 0 || round->radius == 0 || flat->kind == RW_CONVEX_HALF_SPACE)
        return false;
    rw_pose moved = {rw_add(path->pose_b->origin, advance), path->pose_b->frame};
    const rw_pose *pose = is_a_round ? &moved : path->pose_a;
    if (flat->kind == RW_CONVEX_BOX) { // a short cut for the most common case
        rw_vector local = rw_unrotate(&pose->frame, normal);
        if (fabsf(local.c[rw_longest_axis(local)]) > LEVEL)
            return false;
    }
    rw_convex_pair pair = rw_pair_up(flat, pose, round, is_a_round ? path->pose_a : &moved);
    rw_footing footing = rw_find_footing(&pair);
    rw_vector outward = rw_rotate(&pose->frame, footing.under.plane.normal);
    seam->normal = is_a_round ? rw_negate(outward) : outward;
    seam->separation = footing.separation - rw_dot(advance, seam->normal);
    seam->depth = RW_SEAM_TOLERANCES * rw_contact_tolerance(flat, round);
    seam->radius = round->radius;
    seam->side = !is_a_round;
    float cosine = rw_dot(seam->normal, normal);
    return cosine > 0 && cosine <= LEVEL && seam->separation > -2 * seam->depth;
}

static bool surface_goes_on(const rw_world *world, const rw_seam *seam)
{
    RW_EACH_EDGE (edge, world, rw_body_at_edge(world, 2 * seam->pair + seam->side)) {
        const rw_pair *pair = rw_pair_at(world, edge / 2);
        if (edge / 2 == seam->pair || !rw_has_contact(pair))
            continue;
        rw_contact other;
        rw_read_contact(world, pair, &other);
        float facing = rw_dot(other.normal, seam->normal) * (edge % 2 == seam->side ? 1.0f : -1.0f);
        float separation = INFINITY;
        for (uint32_t i = 0; i < other.count; i++)
            separation = rw_min(separation, other.points[i].separation);
        if (facing > 0.99999f && separation < seam->separation + seam->depth)
            return true;
    }
    return false;
}

static void smooth(rw_world *world, const rw_seam *seam)
{
    rw_pair *pair = rw_pair_at(world, seam->pair);
    rw_contact contact;
    rw_read_contact(world, pair, &contact);
    rw_vector roll =
        rw_scale(rw_sub(contact.normal, seam->normal), seam->side ? seam->radius : -seam->radius);
    contact.normal = seam->normal;
    contact.anchor_a = rw_add(contact.anchor_a, roll);
    contact.anchor_b = rw_add(contact.anchor_b, roll);
    contact.friction_impulse = rw_reject(contact.friction_impulse, contact.normal);
    for (uint32_t i = 0; i < contact.count; i++)
        contact.points[i].offset = rw_reject(contact.points[i].offset, contact.normal);
    rw_contact_set_write(rw_set_of(&world->graph, pair->seat), pair->seat.index, &contact);
}

void rw_remove_internal_edges(rw_world *world)
{
    // All are judged before any is changed, so that their order does not matter.
    RW_EACH_NOTES (notes, world)
        RW_KEEP_IF(seam, &notes->seams,
                   rw_has_contact(rw_pair_at(world, seam->pair)) && surface_goes_on(world, seam));
    RW_EACH_NOTES (notes, world) {
        for (uint32_t i = 0; i < notes->seams.count; i++)
            smooth(world, &notes->seams.items[i]);
        rw_recycle(&notes->seams);
    }
}
