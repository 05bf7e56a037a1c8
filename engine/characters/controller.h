/// The stage of a step that moves characters.
#ifndef RW_CHARACTERS_CONTROLLER_H
#define RW_CHARACTERS_CONTROLLER_H

#include "world/world.h"

/// Gives each character its velocity for the tick.
void rw_move_characters(rw_world *world);

#endif
