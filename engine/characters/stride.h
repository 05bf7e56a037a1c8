/// Working out a character's way through a tick, by casting its shape.
#ifndef RW_CHARACTERS_STRIDE_H
#define RW_CHARACTERS_STRIDE_H

#include "world/world.h"

/// The forest has been refreshed. All that it goes by is the world as it is, and the definition.
rw_character_move rw_plan_stride(const rw_world *world, uint32_t slot,
                                 const rw_character_state *character);

#endif
