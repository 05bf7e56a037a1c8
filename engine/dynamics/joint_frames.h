/// The frames of a joint's two sides, and the joint coordinate that follows from them. With
/// RW_LANES it is of one joint in each lane.
#ifndef RW_DYNAMICS_JOINT_FRAMES_H
#define RW_DYNAMICS_JOINT_FRAMES_H

#include "algebra/bivector.h"

#include "core/joint_settings.h"

#define RW_PI 3.14159265f

/// The sides of a joint.
enum {
    RW_BASE,
    RW_BODY,
};

#define RW_EACH_SIDE(side) RW_EACH (side, 2)

/// The indices of a joint's impulses. The first are for the ways in which its body cannot move.
enum {
    RW_DOFS = RW_DIM + RW_PLANES,
    RW_SPRING_IMPULSE = RW_DOFS,
    RW_MOTOR_IMPULSE,
    RW_LIMIT_IMPULSE,
    RW_JOINT_IMPULSES,
};

/// In the world frame.
typedef struct rw_joint_frames {
    rw_vector arms[2];         ///< from each centre of mass to its anchor
    rw_vector gap;             ///< from the base's anchor to the body's
    rw_vector axes[2][RW_DIM]; ///< of the mounts
} rw_joint_frames;

/// A joint's position, and what increases it: a force on the body's anchor, or a torque.
typedef struct rw_joint_coordinate {
    rw_real position;
    rw_vector axis;    ///< zero for an angle
    rw_bivector plane; ///< zero for a length
} rw_joint_coordinate;

/// The angle of the point (x, y), with the same bits on every machine.
static inline rw_real rw_angle_of(rw_real x, rw_real y)
{
    // Symmetries bring the tangent below tan(pi / 8), where its series is short.
    rw_real across = rw_abs(x), up = rw_abs(y);
    rw_real low = rw_min(across, up), high = rw_max(rw_max(across, up), rw_splat(1e-30f));
    rw_mask diagonal = low > 0.41421356f * high;
    rw_real t = rw_select(diagonal, low - high, low) / rw_select(diagonal, low + high, high);
    rw_real s = t * t, q = s * s;
    rw_real series =
        (1 - s * (1 / 3.0f)) + q * ((0.2f - s * (1 / 7.0f)) +
                                    q * ((1 / 9.0f - s * (1 / 11.0f)) + q * (1 / 13.0f - s / 16)));
    rw_real angle = t * series + rw_only_if(diagonal, rw_splat(RW_PI / 4));
    angle = rw_select(up > across, RW_PI / 2 - angle, angle);
    angle = rw_select(x < 0, RW_PI - angle, angle);
    return rw_select(y < 0, -angle, angle);
}

/// Of a hinge's angles, which differ by whole turns, it takes the nearest to `near`.
static inline rw_joint_coordinate
rw_joint_coordinate_of(rw_joint_kind kind, const rw_joint_frames *frames, rw_real near)
{
    const rw_vector *base = frames->axes[RW_BASE], *body = frames->axes[RW_BODY];
    rw_joint_coordinate coordinate = {0};
    if (rw_is_distance_joint(kind) || kind == RW_DRAG_JOINT) {
        coordinate.position = rw_length(frames->gap);
        rw_mask is_long = coordinate.position > 1e-18f;
        coordinate.axis = rw_scale(
            frames->gap, rw_only_if(is_long, 1 / rw_max(coordinate.position, rw_splat(1e-18f))));
        coordinate.axis.c[1] = rw_select(is_long, coordinate.axis.c[1], rw_splat(1));
    } else if (kind == RW_SLIDER_JOINT) {
        coordinate.position = rw_dot(frames->gap, base[0]);
        coordinate.axis = base[0];
    } else if (kind == RW_HINGE_JOINT) {
        const float rounder = 0x1.8p23f; // a sum with it keeps no fraction
        rw_real angle = rw_angle_of(rw_dot(base[0], body[0]), rw_dot(base[1], body[0]));
        rw_real turns = ((near - angle) * (0.5f / RW_PI) + rounder) - rounder;
        coordinate.position = angle + turns * (2 * RW_PI);
        coordinate.plane = rw_wedge(base[0], base[1]);
    } else if (kind == RW_POINT_JOINT) {
        rw_bivector plane = rw_wedge(base[0], body[0]), any = rw_wedge(base[0], base[1]);
        rw_real sine = rw_bivector_length(plane), scale = 1 / rw_max(sine, rw_splat(1e-6f));
        coordinate.position = rw_angle_of(rw_dot(base[0], body[0]), sine);
        RW_EACH_PLANE (p)
            coordinate.plane.c[p] = rw_select(sine > 1e-6f, plane.c[p] * scale, any.c[p]);
    }
    return coordinate;
}

/// What a ball joint keeps beside the impulses of any joint. They are in its base mount's frame.
typedef struct rw_ball_memory {
    rw_bivector armature_spin;
    rw_bivector spring_impulses, twist_impulses;
} rw_ball_memory;

/// How far a rotation turns.
typedef struct rw_turn {
    rw_real angle;
    /// The gradient of half the angle's square. For a turn in one plane, that plane times the
    /// angle.
    rw_bivector angles;
} rw_turn;

/// From the images of the axes. The angle of a turn in several planes is near the root of the sum
/// of their squares.
static inline rw_turn rw_turn_of(const rw_vector *images)
{
    rw_real cosine = rw_splat(1 - 0.5f * RW_DIM);
    RW_EACH_AXIS (i)
        cosine += 0.5f * images[i].c[i];
    rw_bivector sines, double_sines;
    for (int p = 0; p < RW_PLANES; p++) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        sines.c[p] = 0.5f * (images[i].c[j] - images[j].c[i]);
        double_sines.c[p] = rw_splat(0);
        RW_EACH_AXIS (k)
            double_sines.c[p] +=
                0.5f * (images[i].c[k] * images[k].c[j] - images[j].c[k] * images[k].c[i]);
    }
    rw_real sine = rw_max(rw_bivector_length(sines), rw_splat(1e-12f));
    rw_real angle = rw_angle_of(cosine, sine), scale = angle / (sine * sine + cosine * cosine);
    return (rw_turn){angle,
                     rw_bivector_add(rw_bivector_scale(double_sines, scale * cosine / (2 * sine)),
                                     rw_bivector_scale(sines, scale * sine))};
}

/// The axes of the body's mount, in the frame of the base's.
static inline void rw_relative_axes(const rw_joint_frames *frames, rw_vector *axes)
{
    for (int i = 0; i < RW_DIM; i++)
        RW_EACH_AXIS (j)
            axes[i].c[j] = rw_dot(frames->axes[RW_BODY][i], frames->axes[RW_BASE][j]);
}

/// The turn that takes one set of axes to another.
static inline rw_turn rw_turn_between(const rw_vector *from, const rw_vector *to)
{
    rw_vector images[RW_DIM];
    for (int i = 0; i < RW_DIM; i++) {
        images[i] = (rw_vector){0};
        RW_EACH_AXIS (k)
            images[i] = rw_add_scaled(images[i], to[k], from[k].c[i]);
    }
    return rw_turn_of(images);
}

/// The arm by which a force on the body's anchor acts back on the base. A slider's rail is part of
/// the base, and so bears it wherever the body is.
RW_INLINE rw_vector rw_base_lever(rw_joint_kind kind, const rw_joint_frames *frames)
{
    return kind == RW_SLIDER_JOINT ? rw_add(frames->arms[RW_BASE], frames->gap)
                                   : frames->arms[RW_BASE];
}

#endif
