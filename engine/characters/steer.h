/// The stage of a step that moves characters.
#ifndef RW_CHARACTERS_STEER_H
#define RW_CHARACTERS_STEER_H

#include "world/world.h"

/// The stage of a step that gives each character its velocity for the tick.
void rw_move_characters(rw_world *world);

#endif
