/// Turns what is given in a body's frame into the world's.
#ifndef SERVER_SIM_CONVERT_FRAME_H
#define SERVER_SIM_CONVERT_FRAME_H

#include <rotorwire/rotorwire.h>

/// The body's axes, as vectors of the world.
typedef struct body_frame {
    uint32_t dimension;
    float axes[RW_MAX_DIMENSION][RW_MAX_DIMENSION];
} body_frame;

body_frame frame_of_rotor(uint32_t dimension, const float *rotor);

/// These two work in place.
void frame_turn_vector(const body_frame *frame, float *vector);
void frame_turn_bivector(const body_frame *frame, float *bivector);

#endif
