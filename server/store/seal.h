/// The envelope of a checkpoint, which tells its version and whether it is whole.
#ifndef SERVER_STORE_SEAL_H
#define SERVER_STORE_SEAL_H

#include <rotorwire/version.h>

#include "base/failure.h"
#include "messages.h"

#define TEXT_OF_TOKEN(token) #token
#define TEXT_OF(macro) TEXT_OF_TOKEN(macro)
#define SIMULATION_VERSION_TEXT TEXT_OF(RW_SIMULATION_VERSION)

enum {
    CHECKPOINT_FORMAT = 1,
};

/// Appends a Checkpoint. The world's scene comes apart from the rest, as an encoded Scene.
void seal_checkpoint(span scene, const msg_SavedWorld *saved, buffer *out);

/// Checks and decodes a Checkpoint. All that comes out lies in `memory`.
bool unseal_checkpoint(span bytes, msg_SavedWorld *saved, uint32_t *simulation, arena *memory,
                       failure *why);

/// The RW_SIMULATION_VERSION that saved it, or 0 if that is not known.
uint32_t checkpoint_simulation(span checkpoint);

#endif
