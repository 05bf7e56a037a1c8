/// Applies records again, for a replay, a replica or a recovery.
#ifndef SERVER_SIM_REPLAY_H
#define SERVER_SIM_REPLAY_H

#include "sim/sim.h"

/// The world stands at the record's tick. The record is no checkpoint and no motion, and its lists
/// may be altered. It fails if things do not go as they did, but has then applied as much of the
/// record as it can. `changes` may be NULL, and lies in `memory`.
bool apply_record(struct sim *sim, const msg_Record *record, msg_Changes *changes, arena *memory,
                  failure *why);

static inline bool record_is_hash(const msg_Record *record)
{
    return record->which_entry == msg_Record_hash_tag || record->which_entry == msg_Record_end_tag;
}

typedef struct recovery_def {
    span checkpoint;
    const span *records; ///< that follow it, as protobuf
    size_t record_count;
    uint32_t threads;
    /// Is told of records that do not play as they did.
    void (*warn)(const void *context, const char *text);
    const void *context;
} recovery_def;

/// Gives what sim_load does: the sim at its last record. It fails only if the checkpoint cannot be
/// loaded.
bool sim_recover(struct sim *recovered, const recovery_def *def, failure *why);

#endif
