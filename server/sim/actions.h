/// What a Lockstep means for one of its worlds: its rows of the actions and the resets.
#ifndef SERVER_SIM_ACTIONS_H
#define SERVER_SIM_ACTIONS_H

#include "sim/sim.h"

enum {
    MAX_LOCKSTEP_TICKS = 1000000,
    MAX_LOCKSTEP_NUMBERS = 4 << 20, ///< in its answer, and of rows that it changes
};

/// Checks how many worlds and ticks it asks for.
bool lockstep_check_extent(const msg_Lockstep *lockstep, failure *why);

/// For a name that stands for no world, or for one that an earlier name does. Returns false.
bool lockstep_refuse_name(string_list names, size_t index, failure *why);

/// Checks what depends on no world but for the dimension: the lengths of the columns, the order of
/// the resets, and the size of the answer.
bool lockstep_check(const msg_Lockstep *lockstep, uint32_t dimension, failure *why);

/// Checks a world and its rows, and changes nothing. If it is to be reset, this loads its entry of
/// `fresh`, which has one for each reset. The caller frees those, also after a failure.
bool lockstep_prepare(struct sim *sim, const msg_Lockstep *lockstep, uint32_t dimension,
                      size_t world_index, world *fresh, failure *why);

/// Whether a world is to be reset, and which of the resets that is.
bool lockstep_find_reset(const msg_Lockstep *lockstep, size_t world_index, size_t *reset);

/// Runs this world's actions through their commands' own checks, and changes nothing.
bool actions_check(world *target, const msg_Actions *actions, size_t world_index, failure *why);

/// For actions that have passed, where they need no record.
void actions_apply(world *target, const msg_Actions *actions, size_t world_index);

size_t action_count(const msg_Actions *actions);

/// The changeBody or changeJoint that one of a world's actions stands for.
msg_ClientMessage action_at(const msg_Actions *actions, uint32_t dimension, size_t world_index,
                            size_t index);

/// Puts an action before the place of a failure, and returns false.
bool action_blame(const msg_Actions *actions, size_t index, failure *why);

#endif
