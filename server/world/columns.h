/// What a Lockstep means for one of its worlds: its rows of the actions and the resets.
#ifndef SERVER_WORLD_COLUMNS_H
#define SERVER_WORLD_COLUMNS_H

#include "world/commands.h"

enum {
    MAX_LOCKSTEP_NUMBERS = 4 << 20, ///< in its answer, and of rows that it changes
};

/// Checks what depends on no world but for the dimension: the lengths of the columns, the order of
/// the resets, and the size of the answer.
bool columns_check(const msg_Lockstep *orders, uint32_t dimension, failure *why);

/// A hash of the ids and of which columns there are.
uint64_t actions_kind(const msg_Actions *actions);

/// Whether the commands that action_at gives for this world will be accepted. It changes only the
/// world's clearance, with which the next checks need not bring the world into the cache.
bool actions_check(world *target, const msg_Actions *actions, uint64_t kind, size_t place,
                   size_t worlds, failure *why);

size_t action_count(const msg_Actions *actions);

/// The changeBody or changeJoint that one of a world's actions stands for.
msg_ClientMessage action_at(const msg_Actions *actions, uint32_t dimension, size_t place,
                            size_t index);

/// Changes the bodies of a world that has just been loaded. `place` is among the resets.
bool resets_apply(world *fresh, const msg_Resets *resets, size_t place, failure *why);

#endif
