/// Does again what one record says, for a replay, a replica or a recovery.
#ifndef SERVER_SIM_REPLAY_H
#define SERVER_SIM_REPLAY_H

#include "room/state.h"

/// The stage follows records, and stands at this one's tick. The record is no checkpoint and no
/// motion, and its lists may be altered. It fails if things do not go as they did, but has then
/// done as much of the record as still applies.
bool reenact(stage *self, const msg_Record *record, arena *memory, failure *why);

/// The same on a stage whose ticks are skipped, so that it loses nothing. Each body and joint that
/// a command acts on was still there at the record's tick, and `simulated` is told to keep it.
void reenact_to_keep(stage *self, const msg_Record *record, arena *memory, rw_world *simulated);

static inline bool record_is_hash(const msg_Record *record)
{
    return record->which_entry == msg_Record_hash_tag || record->which_entry == msg_Record_end_tag;
}

#endif
