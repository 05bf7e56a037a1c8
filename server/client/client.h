/// A client as a world knows it. The network side calls the functions, and empties the send queue.
#ifndef SERVER_CLIENT_CLIENT_H
#define SERVER_CLIENT_CLIENT_H

#include "client/inbox.h"
#include "client/send_queue.h"
#include "client/stream_group.h"
#include "sim/convert/events.h"

enum {
    DEFAULT_SNAPSHOT_RATE = 20,
    MAX_CLIENT_NAME_BYTES = 64,
    MAX_SESSION_BYTES = 64,
    /// A client with this many unanswered commands, or a largest message's worth, is busy.
    MAX_UNANSWERED = 256,
};

/// By msg_Role, and ending with NULL. No role is "none".
extern const char *const role_names[];

/// What a client has been granted.
typedef struct permissions {
    msg_Role role;
    bool confined; ///< to the world that it joins
    /// Who it is, as the owner of bodies. A player without one is given one of its own, which
    /// starts with "~".
    char identity[MAX_IDENTITY_BYTES + 1];
} permissions;

/// What is known of a client as it connects.
typedef struct client_hello {
    permissions permissions;
    encoding encoding;
    bool quiet; ///< wants no scene in a Welcome, and no snapshots for a start
    char name[MAX_CLIENT_NAME_BYTES + 1];
    char session[MAX_SESSION_BYTES + 1]; ///< empty for none
    bool is_peer;
} client_hello;

/// Makes a client stand for another node: for a relay in a world, and for the world in a replica.
typedef struct peer_state {
    LIST_ENTRY(peer_state) link;
    struct client *client;
    send_queue tidings; ///< what that node has sent
    bool is_briefed;    ///< so that news make sense to it
} peer_state;

typedef struct subscription {
    uint32_t snapshot_rate; ///< a second
    event_filter events;
    bool presence;
    bool keeps_shapes; ///< so that a changed body needs only one that is new
} subscription;

struct client {
    inbox *world;
    encoding encoding;
    bool quiet;
    permissions permissions;
    char session[MAX_SESSION_BYTES + 1];
    peer_state *peer; ///< NULL for a client
    send_queue send_queue;
    atomic_size_t unanswered;
    atomic_size_t unanswered_size;
    atomic_bool gone;
    _Atomic uint64_t read_until; ///< the tick after that of its newest ack, or 0 once taken

    // The rest is for the world's thread alone.
    TAILQ_ENTRY(client) link;
    uint32_t id;
    char name[MAX_CLIENT_NAME_BYTES + 1];
    subscription subscription;
    seat seat;
    msg_Resend resent;     ///< which of its commands an earlier connection may have brought
    uint64_t talked_until; ///< how far ahead its messages have used up their allowance
    uint64_t worked_until; ///< the same for the time that its commands have taken
    uint32_t held_answers; ///< in the outbox
    request *awaited;      ///< a step or an errand of its own that is under way
    bool held;             ///< some of its requests wait, so all later ones must
};

/// The client's send queue gets a Welcome, then all that follows it.
struct client *client_join(inbox *door, const client_hello *hello, notify_target reader);

/// Takes over a message's bytes and queues it. The answer comes to the client's send queue.
void client_submit(struct client *sender, buffer bytes, encoding format);

/// Answers, in its turn, a message that is not to be read. Its start is enough.
void client_refuse(struct client *sender, span start, encoding format, const failure *why);

/// Takes over an encoded Feed from a peer's node.
void client_submit_feed(struct client *sender, buffer bytes);

/// Whether to read no more from the client for now. Its send queue rings when that may have
/// changed.
bool client_is_busy(const struct client *sender);

/// What the client has sent is still applied. The caller must not touch the client again.
void client_leave(struct client *leaver);

// For the world's side.

/// What a command_context takes as its `player`.
static inline const char *client_as_player(const struct client *sender)
{
    return sender->permissions.role == msg_Role_ADMIN ? NULL : sender->permissions.identity;
}

/// Whether an `ack` has come since the last call.
bool client_take_ack(struct client *sender, uint64_t *tick);

/// Frees a command that has been answered, which makes room for the client's next.
void client_finish_request(request *answered);

void client_free(struct client *freed);

#endif
