#include "joints/frames.h"

#include "world/level.h"

void rw_compute_joint_frames(const rw_world *world, const rw_joint_record *record, bool has_axes,
                             rw_joint_frames *frames)
{
    const rw_body *from = rw_body_at(world, record->slots[RW_BODY]);
    rw_vector centres[2];
    RW_EACH_SIDE (side) {
        rw_vector anchor = record->joint.anchors[side];
        uint32_t slot = record->slots[side];
        const rw_vector *axes = record->frames[side].axes;
        if (slot == RW_NONE) {
            centres[side] = rw_sub(rw_sub(anchor, from->centre), from->remainder);
            frames->arms[side] = (rw_vector){0};
            RW_EACH_AXIS (i)
                frames->axes[side][i] = has_axes ? axes[i] : (rw_vector){0};
            continue;
        }
        const rw_body *body = rw_body_at(world, slot);
        rw_placement placed = {rw_offset_between(from, body), {.frame = body->pose.frame}};
        if (world->subtick.start > 0 && body->kind == RW_KINEMATIC)
            rw_extrapolate(world, slot, world->subtick.start, &placed);
        centres[side] = placed.centre;
        frames->arms[side] = rw_rotate(&placed.pose.frame, rw_sub(anchor, body->shape->centre));
        RW_EACH_AXIS (i)
            frames->axes[side][i] =
                has_axes ? rw_rotate(&placed.pose.frame, axes[i]) : (rw_vector){0};
    }
    frames->gap = rw_add(rw_sub(centres[RW_BODY], centres[RW_BASE]),
                         rw_sub(frames->arms[RW_BODY], frames->arms[RW_BASE]));
}

double rw_joints_energy(const rw_world *world)
{
    double energy = 0;
    if (!world->joints)
        return energy;
    RW_EACH_BY_ID (index, &world->joints->by_id) {
        const rw_joint *joint = &rw_joint_at(world, index)->joint;
        if (joint->settings.stiffness == 0 || joint->kind == RW_DRAG_JOINT || joint->disabled)
            continue;
        rw_joint_frames frames = rw_joint_frames_of(world, rw_joint_at(world, index));
        double stretch = rw_joint_coordinate_of(joint->kind, &frames, joint->angle).position -
                         rw_rest_position(joint);
        energy += 0.5 * joint->settings.stiffness * stretch * stretch;
    }
    return energy;
}
