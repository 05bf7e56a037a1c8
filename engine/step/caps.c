#include "step/caps.h"

rw_vector rw_centre_of_pressure(const rw_world *world, const rw_pair *pair)
{
    rw_contact contact;
    rw_vector moment = {0};
    float load = 0;
    contact.count = 0;
    if (pair->touching)
        rw_read_contact(world, pair, &contact);
    for (uint32_t i = 0; i < contact.count; i++) {
        const rw_contact_point *point = &contact.points[i];
        moment = rw_add_scaled(moment, rw_add(contact.anchor_b, point->offset), point->impulse);
        load += point->impulse;
    }
    return rw_scale(moment, 1 / rw_max(load, 1e-30f));
}

void rw_aim_cap(const rw_convex *convex, rw_pose *pose, rw_vector load)
{
    rw_vector toward = rw_radial(rw_to_local(pose, load));
    if (convex->kind != RW_CONVEX_CYLINDER || rw_length(toward) < 0.3f * convex->rim_radius)
        return;
    rw_frame own = pose->frame;
    for (int k = 0; k < RW_DIM - 1; k++)
        pose->frame.axes[k + (k > 0)] =
            rw_normalize(rw_rotate(&own, rw_radial(rw_rim_corner(convex, toward, 2 * k))));
}

bool rw_lead_rim(const rw_convex *convex, const rw_frame *frame, rw_vector down, rw_bivector angles,
                 rw_manifold *manifold)
{
    rw_vector axis = frame->axes[1], now = rw_reject(down, axis);
    float slant = rw_length(now);
    if (convex->kind != RW_CONVEX_CYLINDER || slant < 1e-3f || slant > 0.999f)
        return false;
    now = rw_scale(now, 1 / slant);
    rw_vector soon =
        rw_normalize(rw_reject(down, rw_normalize(rw_add(axis, rw_contract(axis, angles)))));
    if (rw_dot(now, soon) < 0.7f) // it is about to land flat
        return false;
    rw_manifold_point *deepest = manifold->points;
    for (int k = 1; k < manifold->count; k++)
        deepest =
            manifold->points[k].separation < deepest->separation ? &manifold->points[k] : deepest;
    deepest->position = rw_add_scaled(deepest->position, rw_sub(soon, now), convex->rim_radius);
    return true;
}
