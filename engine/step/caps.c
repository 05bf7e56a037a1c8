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
