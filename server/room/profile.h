/// A sampling profiler for one tick, which tells what share of it each player's account took.
#ifndef SERVER_ROOM_PROFILE_H
#define SERVER_ROOM_PROFILE_H

#include "sim/world.h"

typedef struct account_cost {
    uint32_t account; ///< as in sim/authors.h
    double share;
} account_cost;

typedef LIST(account_cost) cost_list;

/// As world_step_monitored, aborting after `limit` nanoseconds. It replaces the samples.
bool profile_step(world *stepped, uint64_t limit, buffer *samples, uint64_t *elapsed);

/// Of the players' accounts, the costliest first. The world is as the step left it.
cost_list profile_costs(const world *stepped, const buffer *samples, arena *memory);

#endif
