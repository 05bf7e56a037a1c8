/// What a Lockstep means for one of its worlds: its rows of the actions and the resets.
#ifndef SERVER_SIM_ACTIONS_H
#define SERVER_SIM_ACTIONS_H

#include "sim/world.h"

enum {
    MAX_LOCKSTEP_NUMBERS = 4 << 20, ///< in its answer, and of rows that it changes
};

/// Checks what depends on no world but for the dimension: the lengths of the columns, the order of
/// the resets, and the size of the answer.
bool lockstep_check(const msg_Lockstep *lockstep, uint32_t dimension, failure *why);

/// Runs this world's actions through their commands' own checks, and changes nothing.
bool actions_check(world *target, const msg_Actions *actions, size_t world_index, failure *why);

size_t action_count(const msg_Actions *actions);

/// The changeBody or changeJoint that one of a world's actions stands for.
msg_ClientMessage action_at(const msg_Actions *actions, uint32_t dimension, size_t world_index,
                            size_t index);

/// Puts an action before the place of a failure, and returns false.
bool action_blame(const msg_Actions *actions, size_t index, failure *why);

/// Changes the bodies of a world that has just been loaded. `world_index` is among the resets.
bool resets_apply(world *fresh, const msg_Resets *resets, size_t world_index, failure *why);

#endif
