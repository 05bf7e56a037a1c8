#include "world/joint_check.h"

#include "core/check.h"
#include "world/body_check.h"

rw_status rw_find_joint(const rw_world *world, const char *field, uint32_t id, uint32_t *index,
                        rw_error *error)
{
    *index = world->joints ? rw_id_map_find(&world->joints->by_id, id) : RW_NONE;
    if (*index == RW_NONE)
        return rw_fail(error, RW_NOT_FOUND, field, "no joint %u", id);
    return RW_OK;
}

rw_status rw_find_joined_bodies(const rw_world *world, const rw_joint_def *def, uint32_t *slots,
                                rw_error *error)
{
    if ((unsigned)def->kind >= RW_JOINT_KIND_COUNT)
        return rw_fail(
            error, RW_INVALID, "kind",
            "must be point, hinge, slider, weld, rod, rope, spring, drag, gear or tendon");
    if (def->body == 0)
        return rw_fail(error, RW_INVALID, "body", "is missing: a joint needs a body to hold");
    RW_TRY(rw_find_body(world, "body", def->body, &slots[RW_BODY], error));
    slots[RW_BASE] = RW_NONE;
    if (def->base == 0)
        return RW_OK;
    if (def->base == def->body)
        return rw_fail(error, RW_INVALID, "base",
                       "is body %u too, which cannot be joined to itself", def->base);
    if (def->kind == RW_DRAG_JOINT)
        return rw_fail(error, RW_INVALID, "base", "must be the world for a drag joint");
    return rw_find_body(world, "base", def->base, &slots[RW_BASE], error);
}

rw_status rw_find_coupled_joints(const rw_world *world, const rw_coupling *coupling,
                                 const rw_joint_record **sides, rw_error *error)
{
    for (int side = RW_BODY; side >= RW_BASE; side--) {
        const char *field = side == RW_BODY ? "follower" : "leader";
        uint32_t id = side == RW_BODY ? coupling->follower : coupling->leader, index;
        if (id == 0)
            return rw_fail(error, RW_INVALID, field, "is missing: it takes two joints to couple");
        RW_TRY(rw_find_joint(world, field, id, &index, error));
        sides[side] = rw_joint_at(world, index);
        if (!rw_is_axial_joint(sides[side]->joint.kind))
            return rw_fail(error, RW_INVALID, field,
                           "must be a hinge or a slider, but is a %s joint",
                           rw_joint_kind_name(sides[side]->joint.kind));
    }
    if (coupling->leader == coupling->follower)
        return rw_fail(error, RW_INVALID, "leader",
                       "is joint %u too, which cannot be coupled to itself", coupling->leader);
    return RW_OK;
}
