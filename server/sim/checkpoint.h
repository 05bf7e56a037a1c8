/// Saving a sim with all that decides its future, and loading it again. A checkpoint's envelope
/// tells its version, and whether it is whole.
#ifndef SERVER_SIM_CHECKPOINT_H
#define SERVER_SIM_CHECKPOINT_H

#include "sim/sim.h"

#define TEXT_OF_VALUE(macro) TEXT_OF(macro)
#define TEXT_OF(word) #word
#define SIMULATION_VERSION_TEXT TEXT_OF_VALUE(RW_SIMULATION_VERSION)

/// Appends a Checkpoint.
void checkpoint_save(struct sim *sim, buffer *out);

/// The same with the sessions, which only the store may see. `is_last` is as for sessions_save.
void checkpoint_save_for_store(struct sim *sim, bool is_last, buffer *out);

/// These two give what sim_load does. Of the options, the threads, the limits and `keeps_holders`
/// count.
bool checkpoint_load(struct sim *loaded, span checkpoint, world_options options, failure *why);
bool sim_copy(struct sim *copy, const struct sim *source, failure *why);

/// Checks the envelope, and gives the RW_SIMULATION_VERSION that saved it, or 0 if that is unknown.
bool checkpoint_version(span checkpoint, uint32_t *version, failure *why);

#endif
