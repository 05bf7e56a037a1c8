/// The sections of a world's progress, which docs/architecture.md describes. Each function writes
/// its section, or reads it into a world that has the same definitions.
#ifndef RW_PROGRESS_SECTIONS_H
#define RW_PROGRESS_SECTIONS_H

#include "world/world.h"

#include "core/tape.h"

#define RW_OTHER_WORLD "is that of a world with other contents"

/// A point so far away that a step could overflow is a fault.
void rw_require_place(rw_tape *tape, rw_vector place);

void rw_tape_bodies(rw_tape *tape, rw_world *world);

void rw_tape_joints(rw_tape *tape, rw_world *world);

/// These two come after the bodies.
void rw_tape_soft_bodies(rw_tape *tape, rw_world *world);

void rw_tape_pairs(rw_tape *tape, rw_world *world);

#endif
