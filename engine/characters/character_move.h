/// Planning a character's move for a tick, by casting its shape.
#ifndef RW_CHARACTERS_CHARACTER_MOVE_H
#define RW_CHARACTERS_CHARACTER_MOVE_H

#include "world/world.h"

/// The broad phase must have been refreshed. The result depends only on the world and the
/// character.
rw_character_move rw_plan_character_move(const rw_world *world, uint32_t slot,
                                         const rw_character_state *character);

#endif
