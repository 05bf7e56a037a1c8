#include "characters/stride.h"

#include "world/colliders.h"
#include "world/monitor.h"
#include "world/sleep.h"

static uint32_t slot_of(const rw_world *world, uint32_t id)
{
    return rw_directory_find(&world->bodies.by_id, id);
}

/// Brings a body up to the speed at which the character walks into it.
static void push(rw_world *world, const rw_shove *shove)
{
    uint32_t slot = slot_of(world, shove->id);
    rw_vector direction = rw_normalize(shove->velocity);
    float lack =
        rw_dot(rw_sub(shove->velocity, world->bodies.movers[slot].velocity.linear), direction);
    rw_impulse impulse = {0};
    rw_vector_write(rw_scale(direction, lack * rw_body_at(world, slot)->mass), impulse.linear);
    if (lack > 0) // one that would pass the limit of speed is left alone
        (void)rw_world_apply_impulse(world, shove->id, &impulse, NULL);
}

static void set_velocity(rw_world *world, uint32_t slot, rw_vector velocity)
{
    rw_motion *motion = &world->bodies.movers[slot].velocity;
    bool moves = rw_dot(velocity, velocity) > 0;
    if (!moves && !rw_is_awake(rw_body_at(world, slot)))
        return;
    rw_disturb(world, slot);
    motion->linear = velocity;
    *motion = rw_obey_locks(rw_body_at(world, slot), *motion);
    rw_set_awake(world, slot, moves || rw_bivector_length(motion->angular) > 0);
    rw_refit_colliders(world, slot);
}

// All plan before any acts, so that the trees are refreshed once.
void rw_steer_characters(rw_world *world)
{
    if (world->characters.count == 0)
        return;
    rw_forest_refresh(&world->forest);
    rw_walker *begin = world->characters.items, *end = begin + world->characters.count;
    for (rw_walker *walker = begin; walker < end; walker++) {
        uint32_t slot = slot_of(world, walker->id);
        walker->stride = rw_body_at(world, slot)->disabled
                             ? (rw_stride){0}
                             : rw_plan_stride(world, slot, &walker->def);
        if (!rw_report_bodies(world, slot, slot))
            return;
    }
    for (rw_walker *walker = begin; walker < end; walker++) {
        walker->def.jump = 0;
        set_velocity(world, slot_of(world, walker->id), walker->stride.velocity);
        for (int k = 0; k < RW_DIM && walker->stride.shoves[k].id != 0; k++)
            push(world, &walker->stride.shoves[k]);
    }
}
