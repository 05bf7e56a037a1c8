/// The steps of soft bodies, within the world's substeps.
#ifndef RW_SOFT_SOLVE_H
#define RW_SOFT_SOLVE_H

#include "soft/body.h"

/// After nodes were placed: starts a recovery if too many cells are crushed.
void rw_look_for_crushing(const rw_world *world, rw_soft_body *body);

/// Gives the contacts the impulses of the last step again.
void rw_warm_soft_contacts(const rw_world *world, rw_soft_body *body);

/// Solves a body's contacts and attachments, for a step of h seconds. True if some may share a
/// load, which another round would share better.
bool rw_solve_soft_contacts(const rw_world *world, rw_soft_body *body, float h);

#endif
