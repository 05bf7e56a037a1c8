/// A rotation as the images of the axes: the matrix that is cached beside a rotor.
#ifndef RW_ALGEBRA_FRAME_H
#define RW_ALGEBRA_FRAME_H

#include "algebra/bivector.h"

typedef struct rw_frame {
    rw_vector axes[RW_DIM];
} rw_frame;

/// Where something is, and how it is turned.
typedef struct rw_pose {
    rw_vector origin;
    rw_frame frame;
} rw_pose;

RW_INLINE rw_frame rw_identity_frame(void)
{
    rw_frame frame;
    RW_EACH_AXIS (i)
        frame.axes[i] = rw_axis(i);
    return frame;
}

RW_INLINE rw_vector rw_rotate(const rw_frame *frame, rw_vector local)
{
    rw_vector turned = rw_scale(frame->axes[0], local.c[0]);
    RW_EACH (i, RW_DIM - 1)
        turned = rw_add_scaled(turned, frame->axes[i + 1], local.c[i + 1]);
    return turned;
}

RW_INLINE rw_vector rw_unrotate(const rw_frame *frame, rw_vector turned)
{
    rw_vector local;
    RW_EACH_AXIS (i)
        local.c[i] = rw_dot(frame->axes[i], turned);
    return local;
}

RW_INLINE rw_vector rw_to_world(const rw_pose *pose, rw_vector local)
{
    return rw_add(pose->origin, rw_rotate(&pose->frame, local));
}

RW_INLINE rw_vector rw_to_local(const rw_pose *pose, rw_vector point)
{
    return rw_unrotate(&pose->frame, rw_sub(point, pose->origin));
}

/// The pose in the world of what has the pose `inner` in `outer`.
RW_INLINE rw_pose rw_compose(const rw_pose *outer, const rw_pose *inner)
{
    rw_pose pose = {.origin = rw_to_world(outer, inner->origin)};
    RW_EACH_AXIS (i)
        pose.frame.axes[i] = rw_rotate(&outer->frame, inner->frame.axes[i]);
    return pose;
}

rw_bivector rw_rotate_bivector(const rw_frame *frame, rw_bivector local);

rw_bivector rw_unrotate_bivector(const rw_frame *frame, rw_bivector turned);

#endif
