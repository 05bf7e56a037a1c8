/// Compact streams, each encoded once for all the clients that asked for the same one.
///
/// A client that is in step gets each delta frame. One that has no room for it falls out of step
/// and costs nothing until it has room again. A key frame then brings it back, with only what it
/// missed.
#ifndef SERVER_CLIENT_STREAM_GROUP_H
#define SERVER_CLIENT_STREAM_GROUP_H

#include <sys/queue.h>

#include "base/ticker.h"
#include "sim/world.h"

enum {
    MAX_CHANNELS = 256, ///< of a world, since each is encoded in its turn
};

struct client;

/// A client's place in a channel.
typedef struct seat {
    struct channel *channel; ///< NULL unless it takes a compact stream
    LIST_ENTRY(client) link;
    uint64_t sequence; ///< of the last frame that it was sent, or 0
    uint64_t *unread;  ///< a ring: the ticks of the frames that it has not acknowledged
    uint32_t first_unread;
    uint32_t unread_count;
    bool has_room; ///< for the frame that is being sent
} seat;

/// All zeros is an empty lineup.
typedef struct lineup {
    LIST_HEAD(, channel) channels;
    uint32_t count;
} lineup;

/// Gives the client the compact stream that it wishes for, from a key frame on, or takes its stream
/// away if it wishes for none. If it fails, nothing has changed.
bool lineup_tune(lineup *all, const world *shown, struct client *viewer, const msg_Subscribe *wish,
                 failure *why);

/// Takes a client that has no seat too.
void lineup_drop(lineup *all, struct client *viewer);

/// For when another world takes the place of the one that was shown.
void lineup_restart(lineup *all);

/// Sends a frame on each channel whose rate strikes on the clock's last beat.
void lineup_send(lineup *all, const world *shown, const ticker *clock);

#endif
