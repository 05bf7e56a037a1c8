#include "joints/stance.h"

#include "world/level.h"

rw_stance rw_stance_of(const rw_world *world, const rw_joint_record *record)
{
    rw_stance stance;
    const rw_body *from = rw_body_at(world, record->slots[RW_BODY]);
    rw_vector centres[2];
    RW_EACH_SIDE (side) {
        rw_vector anchor = record->joint.anchors[side];
        uint32_t slot = record->slots[side];
        if (slot == RW_NONE) {
            centres[side] = rw_sub(rw_sub(anchor, from->centre), from->remainder);
            stance.arms[side] = (rw_vector){0};
            stance.frames[side] = record->frames[side];
            continue;
        }
        const rw_body *body = rw_body_at(world, slot);
        rw_placement placed = {rw_offset_between(from, body), {.frame = body->pose.frame}};
        if (world->subtick.start > 0 && body->kind == RW_KINEMATIC)
            rw_extrapolate(world, slot, world->subtick.start, &placed);
        centres[side] = placed.centre;
        stance.arms[side] = rw_rotate(&placed.pose.frame, rw_sub(anchor, body->shape->centre));
        for (int i = 0; i < RW_DIM; i++)
            stance.frames[side].axes[i] =
                rw_rotate(&placed.pose.frame, record->frames[side].axes[i]);
    }
    stance.gap = rw_add(rw_sub(centres[RW_BODY], centres[RW_BASE]),
                        rw_sub(stance.arms[RW_BODY], stance.arms[RW_BASE]));
    return stance;
}

/// The angle of the point (x, y), with the same bits on every machine.
static float angle_of(float x, float y)
{
    // Symmetries bring the tangent below tan(pi / 8), where its series is short.
    float low = rw_min(fabsf(x), fabsf(y)), high = rw_max(rw_max(fabsf(x), fabsf(y)), 1e-30f);
    bool diagonal = low > 0.41421356f * high;
    float t = diagonal ? (low - high) / (low + high) : low / high, s = t * t, q = s * s;
    float series = (1 - s / 3) + q * ((0.2f - s * (1 / 7.0f)) + q * ((1 / 9.0f - s * (1 / 11.0f)) +
                                                                     q * (1 / 13.0f - s / 16)));
    float angle = t * series + (diagonal ? RW_PI / 4 : 0);
    angle = fabsf(y) > fabsf(x) ? RW_PI / 2 - angle : angle;
    return copysignf(x < 0 ? RW_PI - angle : angle, y);
}

rw_gauge rw_gauge_of(const rw_joint *joint, const rw_stance *stance, float near)
{
    const rw_vector *base = stance->frames[RW_BASE].axes, *body = stance->frames[RW_BODY].axes;
    if (rw_spans_a_distance(joint->kind) || joint->kind == RW_DRAG_JOINT)
        return (rw_gauge){rw_length(stance->gap), .axis = rw_normalize(stance->gap)};
    if (joint->kind == RW_SLIDER_JOINT)
        return (rw_gauge){rw_dot(stance->gap, base[0]), .axis = base[0]};
    if (joint->kind == RW_HINGE_JOINT) {
        float angle = angle_of(rw_dot(base[0], body[0]), rw_dot(base[1], body[0]));
        float turns = floorf((near - angle) * (0.5f / RW_PI) + 0.5f);
        return (rw_gauge){angle + turns * (2 * RW_PI), .plane = rw_wedge(base[0], base[1])};
    }
    if (joint->kind == RW_POINT_JOINT) {
        rw_bivector plane = rw_wedge(base[0], body[0]);
        float sine = rw_bivector_length(plane);
        return (rw_gauge){angle_of(rw_dot(base[0], body[0]), sine),
                          .plane = sine > 1e-6f ? rw_bivector_scale(plane, 1 / sine)
                                                : rw_wedge(base[0], base[1])};
    }
    return (rw_gauge){0};
}

double rw_joints_energy(const rw_world *world)
{
    double energy = 0;
    if (!world->joints)
        return energy;
    RW_EACH_LISTED (index, &world->joints->by_id) {
        const rw_joint *joint = &rw_joint_at(world, index)->joint;
        if (joint->settings.stiffness == 0 || joint->kind == RW_DRAG_JOINT || joint->disabled)
            continue;
        rw_stance stance = rw_stance_of(world, rw_joint_at(world, index));
        double stretch =
            rw_gauge_of(joint, &stance, joint->angle).position - rw_slack_position(joint);
        energy += 0.5 * joint->settings.stiffness * stretch * stretch;
    }
    return energy;
}
