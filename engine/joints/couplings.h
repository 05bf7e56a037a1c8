/// The part of gears and tendons in a subtick.
#ifndef RW_JOINTS_COUPLINGS_H
#define RW_JOINTS_COUPLINGS_H

#include "world/world.h"

void rw_prepare_couplings(const rw_world *world);

/// Before the trees are solved.
void rw_warm_start_couplings(const rw_world *world);

/// After they are.
void rw_solve_couplings(const rw_world *world);

/// The bodies have moved by their velocities.
void rw_follow_couplings(const rw_world *world);

void rw_finish_couplings(const rw_world *world);

#endif
