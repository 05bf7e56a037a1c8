/// The steps of soft bodies, within the world's substeps.
#ifndef RW_SOFT_SOLVE_H
#define RW_SOFT_SOLVE_H

#include "soft/body.h"

/// How many cells are crushed where the nodes are now.
uint32_t rw_count_crushed(const rw_world *world, rw_soft_body *body);

/// Gives the contacts the impulses of the last step again.
void rw_warm_grips(const rw_world *world, rw_soft_body *body);

/// Solves a body's contacts and tethers, for a step of h seconds. True if some may share a load,
/// which another round would share better.
bool rw_solve_grips(const rw_world *world, rw_soft_body *body, float h);

#endif
