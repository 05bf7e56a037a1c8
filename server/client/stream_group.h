/// Compact streams, each encoded once for the group of clients that asked for the same one.
///
/// A client that is in step gets each delta frame. One whose window is full falls out of step, and
/// costs nothing until it has caught up. A key frame then brings it back, with only what it missed.
#ifndef SERVER_CLIENT_STREAM_GROUP_H
#define SERVER_CLIENT_STREAM_GROUP_H

#include "base/ticker.h"
#include "client/client.h"
#include "sim/world.h"

/// All zeros is empty and ready.
typedef struct stream_groups {
    map by_settings; ///< whose keys are subscriptions as protobuf
} stream_groups;

/// Gives the client the compact stream that it asks for, from a key frame on, or takes its stream
/// away if it asks for none. If it fails, nothing has changed.
bool streams_subscribe(stream_groups *groups, const world *shown, struct client *client,
                       const msg_Subscribe *wanted, failure *why);

/// Takes a client that has no stream too.
void streams_unsubscribe(stream_groups *groups, struct client *client);

/// For when another world takes the place of the one that was shown.
void streams_restart(stream_groups *groups);

/// So that no budget holds back a body that they teleport.
void streams_note_changes(stream_groups *groups, const msg_Changes *changes);

/// Sends a frame to each group whose rate falls on the clock's last beat.
void streams_send(stream_groups *groups, const world *shown, const ticker *clock);

#endif
