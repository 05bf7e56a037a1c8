/// A world's clients, and all that is sent to them. Whatever goes to many is encoded once a format.
#ifndef SERVER_CLIENT_BROADCAST_H
#define SERVER_CLIENT_BROADCAST_H

#include "base/ticker.h"
#include "client/client.h"
#include "client/remote_clients.h"
#include "sim/world.h"

/// A message on its way to several clients, encoded when the first of them needs it.
typedef struct broadcast {
    msg_ServerMessage message;
    message_buffer *frames[ENCODING_COUNT];
} broadcast;

#define SERVER_MESSAGE(member, ...)                                                                \
    (msg_ServerMessage)                                                                            \
    {                                                                                              \
        .which_message = msg_ServerMessage_##member##_tag, .member = __VA_ARGS__                   \
    }

void broadcast_to(broadcast *shared, struct client *hearer);
void broadcast_end(broadcast *shared);

void send_to(struct client *hearer, msg_ServerMessage message, encoding format);

/// A Welcome as one with these permissions gets it.
typedef struct greeting {
    permissions permissions;
    message_buffer *content;
} greeting;

/// feed.h has its functions.
typedef struct feed {
    LIST_HEAD(, peer_state) peers; ///< the newest first
    uint32_t peer_count;
    bool is_replica;
    buffer news;          ///< an encoded Feed, until it is flushed
    uint64_t marked_tick; ///< the last that the relays were told of
} feed;

typedef struct audience {
    const world *world;
    const char *world_name;
    TAILQ_HEAD(, client) clients;
    uint32_t count;    ///< of the clients, peers included
    uint32_t first_id; ///< that it has given out
    uint32_t last_id;
    feed feed;
    gallery gallery;
    message_buffer *welcomes[ENCODING_COUNT]; ///< kept until the world changes, like the snapshots
    message_buffer *snapshots[ENCODING_COUNT];
    greeting greetings[msg_Role_ADMIN + 1][ENCODING_COUNT]; ///< the last of each kind
    lineup lineup;
    uint32_t described; ///< the world in so many Welcomes, since the last beat
} audience;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_CLIENT(each, all)                                                                     \
    for (struct client *each = TAILQ_FIRST(&(all)->clients); each; each = TAILQ_NEXT(each, link))
// NOLINTEND(bugprone-macro-parentheses)

void audience_init(audience *all, const world *watched, const char *world_name);

/// Frees the clients that are left.
void audience_destroy(audience *all);

/// Sends the Welcome. From then on the client hears of every change.
void audience_admit(audience *all, struct client *newcomer);

/// Whether the client should wait for the next beat: if its Welcome would be composed just before
/// that or as the second since the last, or if the beat has had its share of newcomers.
bool audience_is_crowded(const audience *all, const struct client *newcomer, bool is_tick_near);

void audience_dismiss(audience *all, struct client *leaver);

/// How many clients are in the world, on any node.
static inline uint32_t audience_size(const audience *all)
{
    return all->count - all->feed.peer_count + all->gallery.count;
}

/// NULL if there is none.
struct client *audience_find(const audience *all, uint32_t id);

/// Drops what was encoded, and announces the changes unless there are none.
void audience_world_changed(audience *all, const msg_Changes *changes);

/// Sends everyone a new Welcome.
void audience_world_replaced(audience *all);

/// Sends the last tick's events to those who subscribe to them.
void audience_send_events(audience *all);

bool audience_wants_snapshots(const audience *all);

/// Sends a snapshot to those whose rate strikes on the clock's last beat. Returns how many unread
/// ones that has dropped.
uint32_t audience_send_snapshots(audience *all, const ticker *clock);

#endif
