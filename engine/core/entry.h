/// What each dimension offers beyond the public functions that take a world. As with those, the
/// build generates the function that picks the dimension.
#ifndef RW_CORE_ENTRY_H
#define RW_CORE_ENTRY_H

#include "rotorwire/world.h"

/// The definition has been checked.
rw_world *rw_make_world(uint32_t dimension, const rw_world_def *def);

void rw_free_world(uint32_t dimension, rw_world *world);

void rw_write_rotor_of_angles(uint32_t dimension, const float *angles, float *rotor);

#endif
