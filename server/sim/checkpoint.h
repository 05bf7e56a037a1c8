/// Saving a stage with all that decides its future, and making a production of that again.
#ifndef SERVER_SIM_CHECKPOINT_H
#define SERVER_SIM_CHECKPOINT_H

#include "room/state.h"

/// Appends a Checkpoint.
void checkpoint_save(stage *source, buffer *out);

/// The same with the sessions, which only the store may see. `is_last` is as for sessions_save.
void checkpoint_save_for_store(stage *source, bool is_last, buffer *out);

/// These two give what sim_load does. Of the options, the threads and the limits count.
bool checkpoint_load(struct sim *loaded, span checkpoint, world_options options, failure *why);
bool sim_copy(struct sim *copy, const stage *source, failure *why);

#endif
