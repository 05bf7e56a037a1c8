/// Copies of some of a world's bodies and colliders, which go back to the slots that they came
/// from.
#ifndef RW_WORLD_ROWS_H
#define RW_WORLD_ROWS_H

#include "world/world.h"

/// Ascending. The last may reach past the end of what it selects from.
typedef RW_ARRAY(rw_range) rw_ranges;

typedef struct rw_selection {
    rw_ranges bodies, colliders;
} rw_selection;

/// It holds the bodies' shapes, and names of its own.
typedef struct rw_rows {
    uint32_t body_count; ///< that were selected
    rw_body *bodies;     ///< the other arrays follow in the same block
} rw_rows;

rw_rows rw_rows_save(rw_world *world, const rw_selection *selection);

/// The world has as many slots as it had then, and the selected ones hold nothing to be freed. The
/// bodies come back with empty lists of pairs and joints.
void rw_rows_load(rw_world *world, const rw_selection *selection, const rw_rows *rows);

void rw_rows_free(rw_world *world, rw_rows *rows);

/// Frees what the world's own bodies in these slots hold, so that they can be overwritten.
void rw_release_slots(rw_world *world, const rw_ranges *slots);

#endif
