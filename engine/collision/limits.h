/// What collision and the solver agree on.
#ifndef RW_COLLISION_LIMITS_H
#define RW_COLLISION_LIMITS_H

#include "algebra/dimension.h"

enum {
    /// The corners of a face of a box, as far as they are worth their cost.
    RW_MAX_POINTS = RW_EVEN_BLADES < 32 ? RW_EVEN_BLADES : 32,
};

#endif
