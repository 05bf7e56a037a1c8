/// A copy of a world's static bodies, which all its marks share until one of those bodies changes.
/// So a mark costs nothing for a terrain. A tick changes only their lists of pairs and joints,
/// which follow from the pairs and the joints.
#ifndef RW_WORLD_STATICS_H
#define RW_WORLD_STATICS_H

#include "world/rows.h"

struct rw_statics {
    uint32_t users;
    rw_selection fixed, others; ///< the slots of the static bodies, and all the rest
    rw_rows rows;
    rw_tree tree;
};

/// The copy of the static bodies as they are now, which the caller releases.
rw_statics *rw_statics_acquire(rw_world *world);

/// Takes NULL too.
void rw_statics_release(rw_world *world, rw_statics *statics);

/// The world's static bodies or their tree are no longer as in the copy.
void rw_statics_forget(rw_world *world);

/// Must be called on any change to a body between ticks, with the body as it was or as it is.
RW_INLINE void rw_note_change_of(rw_world *world, uint32_t slot)
{
    if (world->statics && rw_body_at(world, slot)->kind == RW_STATIC)
        rw_statics_forget(world);
}

#endif
