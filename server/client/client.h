/// A client as a room knows it. The network side submits its messages, and empties its send queue.
#ifndef SERVER_CLIENT_CLIENT_H
#define SERVER_CLIENT_CLIENT_H

#include "base/rate_limiter.h"
#include "client/permissions.h"
#include "client/request.h"
#include "client/send_queue.h"
#include "sim/convert/events.h"

enum {
    MAX_SESSION_BYTES = 64,
    /// A client with this many unanswered commands, or a largest message's worth, is busy.
    MAX_UNANSWERED = 256,
};

/// What is known of a client as it connects.
typedef struct client_hello {
    permissions permissions;
    encoding encoding;
    bool quiet; ///< wants no scene in a Welcome, and no snapshots for a start
    char name[MAX_CLIENT_NAME_BYTES + 1];
    char session[MAX_SESSION_BYTES + 1]; ///< empty for none
    bool is_peer;
} client_hello;

/// A peer is a client that stands for another node: for a relay in the owner's room, and for the
/// owner in a replica. It sends and gets Feeds, instead of commands and ServerMessages.
typedef struct peer_state {
    LIST_ENTRY(peer_state) link;
    struct client *client;
    send_queue received; ///< the Feeds that its node has sent
    bool is_synced;      ///< it has been sent the state from which the feed goes on
} peer_state;

typedef struct subscription {
    uint32_t snapshot_rate; ///< a second
    event_filter events;
    bool presence, teleports;
    bool keeps_shapes; ///< so that a changed body needs only one that is new
} subscription;

/// Where a client stands in a compact stream.
typedef struct stream_cursor {
    struct stream_group *group; ///< NULL unless it takes one
    LIST_ENTRY(client) link;
    uint64_t sequence; ///< of the last frame that it was sent, or 0
    uint64_t *unacked; ///< a ring: the ticks of the frames that it has not acknowledged
    uint32_t first_unacked;
    uint32_t unacked_count;
    bool is_ready; ///< for the frame that is being sent
} stream_cursor;

/// Why a client's requests wait. room/dispatch.c sets and clears it.
typedef enum block_reason {
    NOT_BLOCKED,
    BLOCKED_BY_OWN_REQUEST, ///< its step or its job is in progress
    BLOCKED_BY_SESSION,     ///< so is that of its session's earlier connection
    BLOCKED_BY_STEP,        ///< it wants to step a world that another client steps
    BLOCKED_BY_BORROWER,    ///< it wants to change a world that a lockstep or a move has borrowed
    BLOCKED_BY_CHECKPOINT,  ///< as dedup_awaits_checkpoint says
    BLOCKED_BY_RATE_LIMIT,  ///< its commands have had their share of the room's time
    BLOCKED_BY_WELCOME,     ///< its Welcome would delay the next tick
} block_reason;

struct client {
    // These do not change.
    inbox *inbox; ///< its room's
    encoding encoding;
    bool quiet;
    permissions permissions;
    char session[MAX_SESSION_BYTES + 1];
    peer_state *peer; ///< NULL unless it is one

    // These are shared with the socket loop.
    send_queue send_queue;
    atomic_size_t unanswered;
    atomic_size_t unanswered_size;
    atomic_bool gone;
    _Atomic uint64_t acked_until; ///< the tick after that of its newest ack, or 0 once taken

    // The rest is under the room's lock.
    TAILQ_ENTRY(client) link;
    uint32_t id;
    char name[MAX_CLIENT_NAME_BYTES + 1];
    subscription subscription;
    stream_cursor stream;
    bool is_follower; ///< so it gets records, and none of the snapshots that it subscribes to
    block_reason blocked_by;
    request *in_progress;  ///< its step or its job, or NULL
    uint32_t held_replies; ///< that wait for the journal
    msg_Resend resent;     ///< which of its commands an earlier connection may have brought
    rate_limiter say_limit;
    rate_limiter input_limit, sit_limit;
    rate_limiter time_limit; ///< on the time that its commands take
};

// For the network side.

/// The client's send queue gets a Welcome, then all that follows it.
struct client *client_join(inbox *room_inbox, const client_hello *hello, notify_target reader);

/// Takes over a message's bytes and queues it. The reply comes to the client's send queue.
void client_submit(struct client *client, buffer bytes, encoding format);

/// Answers, in its order, a message that is not to be read. Its start is enough.
void client_refuse(struct client *client, span start, encoding format, const failure *why);

/// Takes over an encoded Feed from a peer's node.
void client_submit_feed(struct client *client, buffer bytes);

/// Whether to read no more from it for now. Its reader is notified when that may have changed.
bool client_is_busy(const struct client *client);

/// What it has sent is still applied. The caller must not touch the client again.
void client_leave(struct client *client);

// For the room's side.

/// What a command_context takes as its `player`.
static inline const char *client_as_player(const struct client *client)
{
    return client->permissions.role == msg_Role_ADMIN ? NULL : owner_identity(&client->permissions);
}

void client_send(struct client *client, msg_ServerMessage message);

static inline void client_send_shared(struct client *client, lazy_message *shared)
{
    send_queue_push(&client->send_queue, lazy_message_get(shared, client->encoding));
}

/// Whether an `ack` has come since the last call.
bool client_take_ack(struct client *client, uint64_t *tick);

/// Frees a command that has been answered, which lets its sender submit another.
void client_finish_request(request *req);

void client_free(struct client *client);

#endif
