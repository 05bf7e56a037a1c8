/// A character is a kinematic body that the world steers: it walks, slides along walls, climbs
/// steps, falls, rides what it stands on, and pushes light bodies. Up is against gravity.
#ifndef ROTORWIRE_CHARACTER_H
#define ROTORWIRE_CHARACTER_H

#include <stdbool.h>

#include "rotorwire/limits.h"

/// Part of a body's definition. Its shape is a capsule or a ball.
typedef struct rw_character {
    bool enabled;
    float
        walk[RW_MAX_DIMENSION]; ///< m/s over the ground, until it is changed; the level part counts
    float jump;                 ///< m/s upward; the next tick clears it, and jumps if it can
    float step_height;          ///< m, that it climbs and descends without leaving the ground
    float max_slope;            ///< rad; what is steeper is a wall
    float push_mass;            ///< kg; it pushes dynamic bodies up to this, and stops at the rest
    bool grounded;              ///< only read back: whether the last tick left it standing
} rw_character;

#endif
