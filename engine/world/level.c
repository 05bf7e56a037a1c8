#include "world/level.h"

void rw_extrapolate(const rw_world *world, uint32_t slot, uint32_t lag, rw_placement *placed)
{
    const rw_motion *velocity = &world->bodies.states[slot].velocity;
    float time = rw_seconds_of(world, lag);
    rw_rotor turn = rw_rotor_of_angles(rw_bivector_scale(velocity->angular, time));
    placed->centre = rw_add_scaled(placed->centre, velocity->linear, time);
    placed->pose.frame = rw_rotor_frame(rw_rotor_mul(turn, rw_body_at(world, slot)->rotor));
}
