/// Going back in place, for rollback and for trying things out.
#ifndef ROTORWIRE_MARK_H
#define ROTORWIRE_MARK_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rw_mark rw_mark;

/// Notes all that the world holds now. A mark copies what can move, and shares the shapes and the
/// static bodies. Free it before its world is destroyed.
rw_mark *rw_world_mark(rw_world *world);

/// Makes the world what it was at one of its marks, bit for bit. All its marks stay valid, the
/// later ones too.
void rw_world_rewind(rw_world *world, const rw_mark *mark);

void rw_world_free_mark(rw_world *world, rw_mark *mark);

#ifdef __cplusplus
}
#endif

#endif
