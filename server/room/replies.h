/// A world's replies and outcomes. One that tells of a change waits here until that is durable, and
/// so does every later one for the same client.
#ifndef SERVER_ROOM_REPLIES_H
#define SERVER_ROOM_REPLIES_H

#include "room/state.h"

typedef struct awaited_outcome {
    uint32_t schedule_id;
    return_address sender;
} awaited_outcome;

typedef LIST(awaited_outcome) awaited_outcomes;

/// Answers a command, with the refusal that it holds or else with `reply`, and ends its life.
/// `tells_of_change` is for one that waits for stage.last_change.
void outbox_reply(stage *self, request *answered, msg_Reply reply, bool tells_of_change);

/// The same for a reply that was given before, and waits for `entry` of the journal unless that is
/// 0.
void outbox_repeat(stage *self, request *answered, msg_Reply first, uint64_t entry);

/// Appends the Reply that outbox_reply would send now, as protobuf.
void outbox_encode(const stage *self, const request *answered, msg_Reply reply, buffer *out);

/// Sends an outcome, and frees the appointment. `refusal` is NULL if it was applied. The outcome
/// waits for the next record, which is to tell of it.
void outbox_conclude(stage *self, appointment *done, msg_Reply reply, const failure *refusal);

/// Sends those that waited for no later entry of the journal than `durable`.
void outbox_release(stage *self, uint64_t durable);

/// Sends all, but `why` in place of each reply that tells of a change that is not durable.
void outbox_fail(stage *self, const failure *why);

/// Takes the outcomes out, and adds to `list` to whom each was to go.
void outbox_recall_outcomes(stage *self, awaited_outcomes *list, arena *memory);

/// Drops what waits for a client, or with NULL for all.
void outbox_forget(stage *self, const struct client *leaver);

#endif
