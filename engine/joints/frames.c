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
        const rw_frame *frame = &body->pose.frame;
        centres[side] = rw_offset_between(from, body);
        rw_placement ahead;
        if (world->subtick.start > 0 && body->kind == RW_KINEMATIC) {
            ahead = (rw_placement){centres[side], {.frame = *frame}};
            rw_extrapolate(world, slot, world->subtick.start, &ahead);
            centres[side] = ahead.centre;
            frame = &ahead.pose.frame;
        }
        frames->arms[side] = rw_rotate(frame, rw_sub(anchor, body->shape->centre));
        RW_EACH_AXIS (i)
            frames->axes[side][i] = has_axes ? rw_rotate(frame, axes[i]) : (rw_vector){0};
    }
    frames->gap = rw_add(rw_sub(centres[RW_BODY], centres[RW_BASE]),
                         rw_sub(frames->arms[RW_BODY], frames->arms[RW_BASE]));
}

rw_joint_gradient rw_joint_gradient_of(const rw_world *world, const rw_joint_record *record)
{
    const rw_joint *joint = &record->joint;
    rw_joint_frames frames = rw_joint_frames_of(world, record);
    rw_joint_coordinate coordinate = rw_joint_coordinate_of(joint->kind, &frames, 0);
    rw_joint_gradient gradient = {.position = coordinate.position};
    if (joint->kind == RW_HINGE_JOINT)
        gradient.position += 2 * M_PI * rint((joint->angle - gradient.position) / (2 * M_PI));
    RW_EACH_SIDE (side) {
        rw_vector lever = side == RW_BODY ? frames.arms[side] : rw_base_lever(joint->kind, &frames);
        float sign = side == RW_BODY ? 1 : -1;
        gradient.by_side[side].linear = rw_scale(coordinate.axis, sign);
        gradient.by_side[side].angular = rw_bivector_scale(
            rw_bivector_add(coordinate.plane, rw_wedge(lever, coordinate.axis)), sign);
    }
    return gradient;
}

float rw_speed_along(const rw_world *world, const rw_joint_record *record,
                     const rw_joint_gradient *gradient)
{
    float speed = 0;
    RW_EACH_SIDE (side) {
        if (record->slots[side] == RW_NONE)
            continue;
        const rw_motion *velocity = &world->bodies.states[record->slots[side]].velocity;
        speed += rw_dot(gradient->by_side[side].linear, velocity->linear) +
                 rw_bivector_dot(gradient->by_side[side].angular, velocity->angular);
    }
    return speed;
}

rw_joint_motion rw_joint_motion_of(const rw_world *world, const rw_joint_record *record)
{
    const rw_joint *joint = &record->joint;
    double position = 0, speed = 0;
    bool is_coupling = rw_is_coupling(joint->kind);
    for (int side = !is_coupling; side < 2; side++) {
        const rw_joint_record *own =
            is_coupling ? rw_joint_with_id(world, joint->coupled[side]) : record;
        rw_joint_gradient gradient = rw_joint_gradient_of(world, own);
        double factor = side == RW_BODY ? 1 : -joint->ratio;
        position += factor * gradient.position;
        speed += factor * rw_speed_along(world, own, &gradient);
    }
    return (rw_joint_motion){(float)position, (float)speed};
}

rw_frame rw_rest_frame(const rw_joint_record *record)
{
    rw_bivector angles = record->joint.rest_rotation;
    if (rw_bivector_dot(angles, angles) == 0)
        return rw_identity_frame();
    return rw_rotor_frame(
        rw_rotor_of_angles(rw_unrotate_bivector(&record->frames[RW_BASE], angles)));
}

static float stretch_of(const rw_world *world, const rw_joint_record *record)
{
    if (!record->joint.is_ball)
        return rw_joint_motion_of(world, record).position - rw_rest_position(&record->joint);
    rw_joint_frames frames = rw_joint_frames_of(world, record);
    rw_frame rest = rw_rest_frame(record), relative;
    rw_relative_axes(&frames, relative.axes);
    return rw_turn_between(rest.axes, relative.axes).angle;
}

void rw_add_joint_energies(const rw_world *world, rw_totals *totals)
{
    if (!world->joints)
        return;
    RW_EACH_BY_ID (index, &world->joints->by_id) {
        const rw_joint *joint = &rw_joint_at(world, index)->joint;
        if (joint->kind == RW_DRAG_JOINT || joint->disabled)
            continue;
        double stretch =
            joint->settings.stiffness > 0 ? stretch_of(world, rw_joint_at(world, index)) : 0;
        double speed =
            joint->is_ball ? rw_bivector_length(joint->ball.armature_spin) : joint->armature_speed;
        totals->potential_energy += 0.5 * joint->settings.stiffness * stretch * stretch;
        uint32_t slot = rw_leading_slot(world, rw_joint_at(world, index));
        if (rw_is_dynamic(world, slot) && rw_is_awake(rw_body_at(world, slot)))
            totals->kinetic_energy += 0.5 * joint->settings.armature * speed * speed;
    }
}
