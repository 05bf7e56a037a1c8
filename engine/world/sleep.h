/// Waking and falling asleep. Dynamic bodies that touch or are joined form an island, and do both
/// together.
#ifndef RW_WORLD_SLEEP_H
#define RW_WORLD_SLEEP_H

#include "core/tuning.h"
#include "world/world.h"

/// Wakes a dynamic body's island, and starts its rest anew. Leaves other kinds of body alone.
void rw_wake(rw_world *world, uint32_t slot);

/// Wakes a body and what touches it, and has its pairs looked at again.
void rw_disturb(rw_world *world, uint32_t slot);

/// Lists one body as awake, or does not. The caller sees to its island.
void rw_set_awake(rw_world *world, uint32_t slot, bool awake);

/// What the speeds of sleep are multiplied by. Under gravity, speeds go with the root of size.
RW_INLINE float rw_speed_scale(const rw_body *body)
{
    return sqrtf(rw_min(2 * body->shape->reach, 1));
}

/// At the end of a tick. `way` is how far its fastest point went in the subtick, which being pushed
/// out of an overlap adds to, and `swerve` how far that differs from the subtick before.
RW_INLINE void rw_note_rest(rw_world *world, uint32_t slot, float speed, float way, float swerve)
{
    rw_body *body = rw_body_at(world, slot);
    float rate = 1 / world->subtick.time, pace = way * rate;
    bool rests = rw_max(speed, pace) < RW_SLEEP_SPEED * rw_speed_scale(body);
    body->resting = (body->resting + (body->resting < UINT16_MAX)) * rests;
    body->coasting =
        (body->coasting + (body->coasting < UINT16_MAX)) * (pace >= RW_COASTING_SHARE * body->pace);
    float acceleration = rw_max(swerve * rate * rate, fabsf(pace - body->pace) / world->tick_time);
    world->bodies.ledgers[slot].unrest = pace + RW_STILL_FORESIGHT * acceleration;
    body->pace = pace;
}

/// Puts to sleep the islands in which every body has rested long enough, and would stay as it is.
void rw_sleep_rested_islands(rw_world *world);

#endif
