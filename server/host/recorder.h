/// Writes down all that happens to a stage. Each function does nothing unless the stage is
/// recorded. If a write fails, the recording ends there with a warning, and the world goes on.
#ifndef SERVER_HOST_RECORDER_H
#define SERVER_HOST_RECORDER_H

#include "host/stage.h"

enum {
    TICKS_BETWEEN_HASHES = 60,
};

/// Empties the file, and writes the first checkpoint.
void record_start(stage *self);

/// `tick` is the one at which the world was replaced.
void record_checkpoint(stage *self, uint64_t tick);

void record_command(stage *self, const msg_ClientMessage *accepted, uint32_t sender);
void record_due(stage *self, uint32_t schedule_id);
void record_left(stage *self, uint32_t guest_id);
void record_hash(stage *self);

/// Writes the last record, and closes the file.
void record_end(stage *self);

#endif
