/// Mounting a joint where a place in the world frame puts it.
#include "world/joint_check.h"

#include <string.h>

#include "core/check.h"
#include "joints/frames.h"
#include "joints/tuning.h"

/// A rotor that takes one unit vector to another, and leaves alone what is square to both. Opposite
/// ones are joined by way of `detour`, which is square to `from`.
static rw_rotor rotor_between(rw_vector from, rw_vector to, rw_vector detour)
{
    rw_rotor half_turn = RW_NO_TURN;
    if (rw_dot(from, to) < -0.5f) {
        half_turn = rw_vector_mul(detour, from);
        from = rw_negate(from);
    }
    return rw_rotor_mul(rw_vector_mul(rw_normalize(rw_add(from, to)), from), half_turn);
}

static rw_status turn_to_axis(const float *axis, rw_rotor *rotor, rw_error *error)
{
    rw_vector unit;
    RW_TRY(rw_check_direction(error, "axis", axis, RW_DIM, unit.c));
    *rotor = rotor_between(rw_axis(0), unit, rw_axis(1));
    return RW_OK;
}

static rw_status turn_to_plane(const float *values, rw_rotor *rotor, rw_error *error)
{
    rw_bivector plane;
    RW_TRY(rw_check_direction(error, "plane", values, RW_PLANES, plane.c));
    rw_vector y = {0};
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector within = rw_contract(rw_axis(i), plane);
        y = rw_length(within) > rw_length(y) ? within : y;
    }
    y = rw_normalize(y);
    rw_vector x = rw_normalize(rw_negate(rw_contract(y, plane)));
    if (rw_bivector_length(rw_bivector_sub(plane, rw_wedge(x, y))) > 0.02f)
        return rw_fail(error, RW_INVALID, "plane",
                       "must be one plane, the outer product of two vectors, but spans several");
    if (RW_DIM == 2 && plane.c[0] < 0)
        return rw_fail(error, RW_INVALID, "plane",
                       "must be positive in 2D, where no turn reverses the plane");
    *rotor = rotor_between(rw_axis(0), x, rw_axis(1));
    rw_frame frame = rw_rotor_frame(*rotor);
    *rotor = rw_rotor_mul(rotor_between(frame.axes[1], y, frame.axes[RW_DIM - 1]), *rotor);
    return RW_OK;
}

static rw_status find_turn(const rw_joint_placement *placement, rw_joint_kind kind, rw_rotor *rotor,
                           rw_error *error)
{
    if (placement->axis && kind != RW_SLIDER_JOINT && kind != RW_POINT_JOINT)
        return rw_fail(error, RW_INVALID, "axis", "is not for a %s joint%s",
                       rw_joint_kind_name(kind),
                       kind == RW_HINGE_JOINT ? ": give the plane in which it turns" : "");
    if (placement->plane && kind != RW_HINGE_JOINT)
        return rw_fail(error, RW_INVALID, "plane", "is not for a %s joint",
                       rw_joint_kind_name(kind));
    *rotor = RW_NO_TURN;
    if (placement->axis)
        return turn_to_axis(placement->axis, rotor, error);
    return placement->plane ? turn_to_plane(placement->plane, rotor, error) : RW_OK;
}

static rw_status read_point(const char *field, const float *given, rw_vector *point,
                            rw_error *error)
{
    if (!given)
        return RW_OK;
    RW_TRY(rw_check_numbers(error, field, given, RW_DIM, -RW_MAX_COORDINATE, RW_MAX_COORDINATE));
    *point = rw_vector_from(given);
    return RW_OK;
}

static rw_mount mount_on(const rw_world *world, uint32_t slot, rw_vector anchor, rw_rotor rotor)
{
    if (slot != RW_NONE) {
        const rw_body *body = rw_body_at(world, slot);
        anchor = rw_to_local(&body->pose, anchor);
        rotor = rw_rotor_mul(rw_rotor_reverse(body->rotor), rotor);
    }
    rw_mount mount = {0};
    rw_vector_write(anchor, mount.position);
    memcpy(mount.rotor, rotor.c, sizeof rotor.c);
    return mount;
}

/// One of a joint's bodies that is not `taken`, a dynamic one if it can be, or else 0.
static uint32_t pick_body(const rw_world *world, const rw_joint_record *record, uint32_t taken)
{
    const uint32_t *ids = record->joint.bodies;
    bool prefers_base = !rw_is_dynamic(world, record->slots[RW_BODY]) &&
                        rw_is_dynamic(world, record->slots[RW_BASE]) && ids[RW_BASE] != taken;
    return ids[prefers_base || ids[RW_BODY] == taken ? RW_BASE : RW_BODY];
}

/// It joins a body of each of its joints, so that they sleep, wake and take subticks together.
static rw_status place_coupling(const rw_world *world, const rw_joint_placement *placement,
                                rw_joint_def *def, rw_error *error)
{
    if (placement->anchor || placement->base_anchor)
        return rw_fail(error, RW_INVALID, placement->anchor ? "anchor" : "base_anchor",
                       "is not for a %s joint", rw_joint_kind_name(def->kind));
    const rw_joint_record *sides[2];
    RW_TRY(rw_find_coupled_joints(world, &def->coupling, sides, error));
    if (def->body == 0 && def->base == 0) {
        def->body = pick_body(world, sides[RW_BODY], 0);
        def->base = pick_body(world, sides[RW_BASE], def->body);
    }
    def->settings.rest =
        (float)(rw_joint_gradient_of(world, sides[RW_BODY]).position -
                def->coupling.ratio * rw_joint_gradient_of(world, sides[RW_BASE]).position);
    return RW_OK;
}

rw_status rw_world_place_joint(const rw_world *world, const rw_joint_placement *placement,
                               rw_joint_def *def, rw_error *error)
{
    uint32_t slots[2];
    rw_rotor rotor;
    RW_TRY(find_turn(placement, def->kind, &rotor, error));
    if (rw_is_coupling(def->kind))
        return place_coupling(world, placement, def, error);
    RW_TRY(rw_find_joined_bodies(world, def, slots, error));
    const rw_body *body = rw_body_at(world, slots[RW_BODY]);
    rw_vector anchor = body->pose.origin;
    RW_TRY(read_point("anchor", placement->anchor, &anchor, error));
    rw_vector base_anchor = anchor;
    if (rw_is_distance_joint(def->kind) && slots[RW_BASE] != RW_NONE)
        base_anchor = rw_body_at(world, slots[RW_BASE])->pose.origin;
    else if (rw_is_distance_joint(def->kind) && !placement->base_anchor)
        return rw_fail(error, RW_INVALID, "base_anchor",
                       "is missing: a %s with no base needs a point to hang from",
                       rw_joint_kind_name(def->kind));
    RW_TRY(read_point("base_anchor", placement->base_anchor, &base_anchor, error));

    def->on_body = mount_on(world, slots[RW_BODY], anchor, rotor);
    def->on_base = mount_on(world, slots[RW_BASE], base_anchor, rotor);
    if (rw_is_distance_joint(def->kind))
        def->settings.length = rw_length(rw_sub(anchor, base_anchor));
    if (def->kind == RW_DRAG_JOINT) {
        float omega = 2 * RW_PI * RW_DRAG_HERTZ;
        def->settings.stiffness = body->mass * omega * omega;
        def->settings.damping = body->mass * 2 * omega;
        def->settings.max_force = body->mass * RW_DRAG_ACCELERATION;
    }
    return RW_OK;
}
