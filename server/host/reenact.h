/// Does again what one record says, for a replay or a recovery.
#ifndef SERVER_HOST_REENACT_H
#define SERVER_HOST_REENACT_H

#include "host/stage.h"

/// The stage follows records, and stands at this one's tick. The record is no checkpoint. It fails
/// if things do not go as they did.
bool reenact(stage *self, const msg_Record *record, arena *memory, failure *why);

#endif
