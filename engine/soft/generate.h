/// Ropes, cloths, blocks and balls.
#ifndef RW_SOFT_GENERATE_H
#define RW_SOFT_GENERATE_H

#include "soft/body.h"

/// Gives an empty state its rest positions, links, cells and faces. Lengths are left as placed.
rw_status rw_generate(const rw_generator *generator, rw_soft_state *state, rw_error *error);

#endif
