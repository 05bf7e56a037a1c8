#include "room/replica.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/random.h"
#include "client/presence.h"
#include "proto/protobuf.h"
#include "room/commit.h"
#include "room/replication.h"
#include "room/tick.h"
#include "sim/checkpoint.h"

/// Past this, a new checkpoint is the shorter way.
#define MAX_LAG (3 * SECOND)

typedef struct replica {
    uint32_t source_id; ///< of the peer whose feed is being played
    msg_Feed feed;      ///< the part that has been taken from it
    size_t played;      ///< of its items
    arena memory;       ///< of those
    size_t backlog; ///< how much of the feed had come by `backlog_since`, and is still not taken
    uint64_t backlog_since;
} replica;

/// The owner counts its clients from 1. A replica counts from a random point in the upper half, so
/// that a spectator has its id at once, and keeps it when the world moves.
void replica_init(struct room *room)
{
    room->mode = ROOM_REPLICA;
    room->replica = allocate(sizeof *room->replica);
    room->clients.is_replica = true;
    room->clients.first_id =
        (UINT32_C(1) << 31) + (uint32_t)(random_number() % (UINT32_C(7) << 28));
    room->clients.last_id = room->clients.first_id - 1;
}

static void drop_feed(replica *self)
{
    arena_free(&self->memory);
    self->feed = (msg_Feed){0};
    self->played = 0;
}

void replica_free(replica *self)
{
    if (self)
        drop_feed(self);
    free(self);
}

/// The newest peer, unless it is of no more use.
static peer_state *find_source(replica *self, struct room *room)
{
    peer_state *source = LIST_FIRST(&room->clients.peers);
    if (!source || source->client->gone || source->client->send_queue.state != SEND_QUEUE_OPEN)
        return NULL;
    if (source->client->id != self->source_id) {
        drop_feed(self);
        *self = (replica){.source_id = source->client->id};
    }
    return source;
}

static bool check_lag(replica *self, peer_state *source, failure *why)
{
    uint64_t now = uv_hrtime();
    if (self->backlog == 0) {
        self->backlog = send_queue_size(&source->received);
        self->backlog_since = now;
    }
    return (now < self->backlog_since + MAX_LAG && source->received.state == SEND_QUEUE_OPEN) ||
           fail(why, FAILURE_LIMIT, "it has fallen behind");
}

static bool take_more(replica *self, peer_state *source, failure *why)
{
    drop_feed(self);
    message_buffer *next = send_queue_pop(&source->received);
    if (!next)
        return true;
    size_t weight = next->bytes.size + SEND_QUEUE_OVERHEAD;
    self->backlog -= weight < self->backlog ? weight : self->backlog;
    bool ok = protobuf_decode(&msg_Feed_schema, buffer_span(&next->bytes), &self->feed,
                              &self->memory, SIZE_MAX, why);
    message_release(next);
    return ok;
}

static bool play_checkpoint(replica *self, struct room *room, peer_state *source, span checkpoint,
                            failure *why)
{
    struct sim loaded;
    if (!checkpoint_load(&loaded, checkpoint, (world_options){.keeps_holders = true}, why))
        return false;
    room_replace(room, loaded);
    self->backlog = 0;
    if (!source->is_synced)
        replication_sync_peer(&room->clients, source, NULL);
    return true;
}

static bool play(replica *self, struct room *room, peer_state *source, const msg_FeedItem *item,
                 failure *why)
{
    if (item->which_item == msg_FeedItem_presence_tag)
        presence_merge(&room->clients, source->client, &item->presence);
    if (item->which_item == msg_FeedItem_said_tag)
        presence_deliver(&room->clients, &item->said, item->to, NULL);
    if (item->which_item != msg_FeedItem_record_tag)
        return true;
    if (item->record.which_entry == msg_Record_checkpoint_tag)
        return play_checkpoint(self, room, source, item->record.checkpoint, why);
    return room_apply_record(room, &item->record, &self->memory, why);
}

/// How many ticks the world has run when the item's turn comes.
static uint64_t tick_of(const msg_FeedItem *item)
{
    if (item->which_item == msg_FeedItem_record_tag)
        return item->record.tick;
    return item->which_item == msg_FeedItem_mark_tag ? item->mark.tick : 0;
}

static replica_step ask_for_resync(const struct room *room, peer_state *source, const failure *why)
{
    log_warning(room->name, "its replica needs a new checkpoint at tick %" PRIu64 ": %s",
                room_tick_count(room), failure_describe(why).text);
    send_queue_close(&source->client->send_queue, SEND_QUEUE_OVERFLOWED);
    return REPLICA_IDLE;
}

replica_step replica_advance(struct room *room, uint64_t *beat)
{
    replica *self = room->replica;
    peer_state *source = find_source(self, room);
    failure why;
    if (!source)
        return REPLICA_IDLE;
    if (!check_lag(self, source, &why) ||
        (self->played == self->feed.items.count && !take_more(self, source, &why)))
        return ask_for_resync(room, source, &why);
    if (self->feed.items.count == 0)
        return REPLICA_IDLE;
    const msg_FeedItem *item = &self->feed.items.items[self->played];
    if (room_tick_count(room) < tick_of(item))
        room_tick(room);
    if (room_tick_count(room) < tick_of(item))
        return REPLICA_WORKED;
    self->played++;
    if (!play(self, room, source, item, &why))
        return ask_for_resync(room, source, &why);
    *beat = item->which_item == msg_FeedItem_mark_tag ? item->mark.beat : 0;
    return *beat > 0 ? REPLICA_BEAT : REPLICA_WORKED;
}
