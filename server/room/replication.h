/// What a world tells its relays, and a replica its world. The other side is a client, a peer,
/// which gets frames that hold a Feed instead of a ServerMessage. They are encoded once for all.
#ifndef SERVER_ROOM_REPLICATION_H
#define SERVER_ROOM_REPLICATION_H

#include "room/state.h"

#define FEED_ITEM(member, ...)                                                                     \
    (msg_FeedItem)                                                                                 \
    {                                                                                              \
        .which_item = msg_FeedItem_##member##_tag, .member = __VA_ARGS__                           \
    }

/// Whether a relay wants the world's records.
static inline bool feed_is_wanted(const audience *all)
{
    return !LIST_EMPTY(&all->feed.peers) && !all->feed.is_replica;
}

/// These three do nothing if nobody wants it. What they add goes out with feed_flush.
void feed_add(audience *all, msg_FeedItem item);
void feed_record(audience *all, const msg_Record *record);
void feed_beat(audience *all, const ticker *clock);

/// Sends what has been added, and how far the world has come. A new relay gets a checkpoint.
void feed_flush(stage *source);

/// Tells a new peer who is there, after the checkpoint unless that is NULL.
void feed_brief(audience *all, peer_state *newcomer, const buffer *checkpoint);

/// Takes in what the relays tell of their spectators.
void feed_hear_relays(audience *all);

#endif
