/// Putting islands to sleep once they have come to rest.
#ifndef RW_STEP_SLEEP_H
#define RW_STEP_SLEEP_H

#include "core/tuning.h"
#include "world/world.h"

/// What the speeds of sleep are multiplied by. Under gravity, speeds go with the root of size.
RW_INLINE float rw_speed_scale(const rw_body *body)
{
    return sqrtf(rw_min(2 * body->shape->outer_radius, 1));
}

/// At the end of a tick. `distance` is how far its fastest point went in the subtick, which being
/// pushed out of an overlap adds to, and `shift_change` how far that differs from the subtick
/// before.
RW_INLINE void rw_update_sleep_timers(rw_world *world, uint32_t slot, float speed, float distance,
                                      float shift_change)
{
    rw_body *body = rw_body_at(world, slot);
    float rate = 1 / world->subtick.time, peak_speed = distance * rate;
    bool rests = rw_max(speed, peak_speed) < RW_SLEEP_SPEED * rw_speed_scale(body);
    body->resting = (body->resting + (body->resting < UINT16_MAX)) * rests;
    body->coasting = (body->coasting + (body->coasting < UINT16_MAX)) *
                     (peak_speed >= RW_COASTING_FRACTION * body->peak_speed);
    float acceleration =
        rw_max(shift_change * rate * rate, fabsf(peak_speed - body->peak_speed) / world->tick_time);
    world->bodies.step_states[slot].predicted_speed =
        peak_speed + RW_STILL_LOOKAHEAD * acceleration;
    body->peak_speed = peak_speed;
}

/// Puts to sleep the islands in which every body has rested long enough, and would stay as it is.
void rw_sleep_resting_islands(rw_world *world);

#endif
