/// The sections of a world's progress, which docs/architecture.md describes. Each function writes
/// its section, or reads it into a world that has the same definitions.
#ifndef RW_PROGRESS_SECTIONS_H
#define RW_PROGRESS_SECTIONS_H

#include "world/world.h"

#include "core/tape.h"

#define RW_OTHER_WORLD "is that of a world with other contents"

/// These two hold what is read to the limits of input, so that the world can be described again.
void rw_require_place(rw_tape *tape, rw_vector place, float farthest);
void rw_require_speed(rw_tape *tape, const float *speed, size_t count, float fastest);

/// A rotor that is no rotation is a fault.
void rw_tape_rotor(rw_tape *tape, rw_rotor *rotor);

void rw_tape_bodies(rw_tape *tape, rw_world *world);

void rw_tape_joints(rw_tape *tape, rw_world *world);

/// These two come after the bodies.
void rw_tape_soft_bodies(rw_tape *tape, rw_world *world);

void rw_tape_pairs(rw_tape *tape, rw_world *world);

#endif
