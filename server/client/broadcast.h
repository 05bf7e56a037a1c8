/// A room's clients, and all that is sent to many of them. That is encoded once for each format.
#ifndef SERVER_CLIENT_BROADCAST_H
#define SERVER_CLIENT_BROADCAST_H

#include "client/stream_group.h"
#include "client/welcome.h"

/// For followers.c.
typedef struct follower_feed {
    uint32_t count;
    msg_Records pending; ///< its tick is the last that they were told
    arena memory;        ///< of that
} follower_feed;

typedef struct client_list {
    const world *world;
    const char *world_name;
    TAILQ_HEAD(, client) all;
    uint32_t count;    ///< of those, peers included
    uint32_t first_id; ///< that it has given out
    uint32_t last_id;

    welcome_cache welcomes;                    ///< kept until the world changes
    message_buffer *snapshots[ENCODING_COUNT]; ///< likewise
    stream_groups streams;
    follower_feed followers;

    // For a world that other nodes relay, and for a replica.
    LIST_HEAD(, peer_state) peers; ///< the newest first
    uint32_t peer_count;
    buffer feed;        ///< an encoded Feed, until it is flushed to the peers
    uint64_t feed_tick; ///< the last that the replicas were told of
    map remote;         ///< the clients that the peers have told of; see presence.h
    bool is_replica;    ///< so what its peer tells it is not passed on
} client_list;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_CLIENT(each, clients)                                                                 \
    for (struct client *each = TAILQ_FIRST(&(clients)->all); each; each = TAILQ_NEXT(each, link))
#define EACH_PEER(each, clients)                                                                   \
    for (peer_state *each = LIST_FIRST(&(clients)->peers); each; each = LIST_NEXT(each, link))
// NOLINTEND(bugprone-macro-parentheses)

void clients_init(client_list *clients, const world *shown, const char *world_name);

/// Frees the clients that are left.
void clients_destroy(client_list *clients);

/// Sends the Welcome. From then on the client hears of every change.
void clients_add(client_list *clients, struct client *client);

void clients_remove(client_list *clients, struct client *client);

/// NULL if there is none.
struct client *clients_find(const client_list *clients, uint32_t id);

/// How many clients are in the world, on any node.
static inline uint32_t clients_total(const client_list *clients)
{
    return clients->count - clients->peer_count + (uint32_t)map_count(&clients->remote);
}

bool clients_want_snapshots(const client_list *clients);

/// For every change of the world. It drops what was encoded, and sends `changes` unless that is
/// NULL or empty.
void broadcast_changes(client_list *clients, const msg_Changes *changes);

/// For when another world has taken the place of the old one.
void broadcast_welcome(client_list *clients);

/// Sends the last tick's events to those who subscribe to them.
void broadcast_events(client_list *clients);

/// Sends a snapshot to those whose rate falls on the clock's last beat. Returns how many unread
/// ones that has dropped.
uint32_t broadcast_snapshots(client_list *clients, const ticker *clock);

#define FEED_ITEM(member, ...)                                                                     \
    (msg_FeedItem)                                                                                 \
    {                                                                                              \
        .which_item = msg_FeedItem_##member##_tag, .member = __VA_ARGS__                           \
    }

/// Appends an item to an encoded Feed.
void feed_append(buffer *feed, msg_FeedItem item);

/// Adds an item to the feed, if there are peers. It goes out with broadcast_feed.
void feed_add(client_list *clients, msg_FeedItem item);

/// To the peers that are synced.
void broadcast_feed(client_list *clients);

#endif
