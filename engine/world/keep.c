#include "world/keep.h"

#include "rotorwire/replay.h"

#define JOINT_KEY(id) (UINT64_C(1) << 32 | (id))

static void keep(rw_world *world, uint64_t key, uint64_t tick)
{
    if (world->kept.count == 0)
        world->kept_since = world->tick;
    if (tick > world->kept_since && tick - world->kept_since < RW_NONE)
        rw_map_set(&world->kept, key, (uint32_t)(tick - world->kept_since));
}

bool rw_is_kept(const rw_world *world, uint64_t key)
{
    uint32_t ticks = rw_map_get(&world->kept, key);
    return ticks != RW_NONE && world->tick - world->kept_since <= ticks;
}

void rw_world_keep_body(rw_world *world, uint32_t id, uint64_t tick)
{
    keep(world, id, tick);
}

void rw_world_keep_joint(rw_world *world, uint32_t id, uint64_t tick)
{
    keep(world, JOINT_KEY(id), tick);
}

bool rw_is_joint_kept(const rw_world *world, uint32_t id)
{
    return rw_is_kept(world, JOINT_KEY(id));
}

/// It goes a little further, so that rounding cannot put the point outside again.
rw_vector rw_shift_into_bounds(const rw_world *world, rw_vector point)
{
    rw_vector shift = {0};
    RW_EACH_AXIS (i) {
        float low = world->def.bounds_min[i], high = world->def.bounds_max[i];
        float nearest = rw_clamp(point.c[i], low, high);
        float inset = rw_min(0.5f * (high - low), 1e-4f * (1 + fabsf(nearest)));
        if (nearest != point.c[i])
            shift.c[i] = rw_clamp(nearest, low + inset, high - inset) - point.c[i];
    }
    return shift;
}

bool rw_stop_at_bounds(rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    if (!rw_is_kept(world, body->id) || !isfinite(rw_length(body->centre)))
        return false;
    body->centre = rw_add(body->centre, rw_shift_into_bounds(world, body->centre));
    rw_update_pose(body);
    if (body->kind == RW_DYNAMIC) // another kind's velocity is as it was commanded
        world->bodies.states[slot].velocity.linear = (rw_vector){0};
    return true;
}
