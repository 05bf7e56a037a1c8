/// The envelope of a checkpoint, which tells its version and whether it is whole.
#ifndef SERVER_STORE_SEAL_H
#define SERVER_STORE_SEAL_H

#include "base/failure.h"
#include "messages.h"

enum {
    CHECKPOINT_FORMAT = 1,
};

/// Appends a Checkpoint.
void seal_checkpoint(const msg_SavedWorld *saved, buffer *out);

/// Checks and decodes a Checkpoint. All that comes out lies in `memory`.
bool unseal_checkpoint(span bytes, msg_SavedWorld *saved, const char **engine_version,
                       arena *memory, failure *why);

bool is_sealed_by_this_version(span checkpoint);

#endif
