/// A room's replies, and the outcomes of its schedules. One that tells of a change is held until
/// that is durable, and so is every later one for the same client.
#ifndef SERVER_ROOM_REPLIES_H
#define SERVER_ROOM_REPLIES_H

#include "room/room.h"

/// Answers a command, with its refusal or else with `reply`, and takes the request over.
/// `is_change` makes it wait for the last change in the journal.
void reply_send(struct room *room, request *req, msg_Reply reply, bool is_change);

/// The same for a reply that was given before. It waits for `entry` of the journal, or 0 for none.
void reply_repeat(struct room *room, request *req, msg_Reply first, uint64_t entry);

/// Appends the Reply that reply_send would send now, as protobuf.
void reply_encode(const struct room *room, const request *req, msg_Reply reply, buffer *out);

/// Tells a schedule's sender what came of it, once `entry` of the journal is durable. `refusal` is
/// NULL if it was applied.
void outcome_send(struct room *room, schedule_ref schedule, msg_Reply reply, const failure *refusal,
                  uint64_t entry);

/// Sends those that waited for no later entry of the journal than `durable`.
void replies_release(struct room *room, uint64_t durable);

/// Sends all, but `why` in place of each reply that tells of a change that is not durable.
void replies_fail(struct room *room, const failure *why);

/// Drops the outcomes that are held, and puts their schedule_refs into the map by their ids.
void replies_withdraw_outcomes(struct room *room, map *schedules);

/// Drops what is held for a client, or with NULL for all.
void replies_drop(struct room *room, const struct client *client);

#endif
