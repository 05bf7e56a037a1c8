#include "room/replica.h"

#include <inttypes.h>

#include "base/log.h"
#include "client/presence.h"
#include "proto/protobuf.h"
#include "room/replication.h"
#include "sim/checkpoint.h"
#include "sim/replay.h"

/// Past this, a new checkpoint is the shorter way.
#define MAX_LAG (3 * SECOND)

/// The owner counts its clients from 1. A replica counts from a random point in the upper half, so
/// that a spectator has its id at once, and keeps it when the world moves.
static uint32_t draw_first_id(void)
{
    uint32_t number = (uint32_t)uv_hrtime();
    uv_random(NULL, NULL, &number, sizeof number, 0, NULL);
    return (UINT32_C(1) << 31) + number % (UINT32_C(7) << 28);
}

void replica_init(replica *self, stage *shown)
{
    *self = (replica){0};
    shown->follows_records = true;
    shown->audience.feed.is_replica = true;
    shown->audience.first_id = draw_first_id();
    shown->audience.last_id = shown->audience.first_id - 1;
}

static void drop_feed(replica *self)
{
    arena_free(&self->memory);
    self->feed = (msg_Feed){0};
    self->played = 0;
}

void replica_destroy(replica *self)
{
    drop_feed(self);
}

/// The newest peer, unless it is of no more use.
static peer_state *find_source(replica *self, stage *shown)
{
    peer_state *source = LIST_FIRST(&shown->audience.feed.peers);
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
    if (self->owed == 0) {
        self->owed = send_queue_size(&source->tidings);
        self->owed_since = now;
    }
    return (now < self->owed_since + MAX_LAG && source->tidings.state == SEND_QUEUE_OPEN) ||
           fail(why, FAILURE_LIMIT, "it has fallen behind");
}

static bool take_more(replica *self, peer_state *source, failure *why)
{
    drop_feed(self);
    message_buffer *next = send_queue_pop(&source->tidings);
    if (!next)
        return true;
    size_t weight = next->bytes.size + SEND_QUEUE_OVERHEAD;
    self->owed -= weight < self->owed ? weight : self->owed;
    bool ok = protobuf_decode(&msg_Feed_schema, buffer_span(&next->bytes), &self->feed,
                              &self->memory, SIZE_MAX, why);
    message_release(next);
    return ok;
}

static bool play_checkpoint(replica *self, stage *shown, peer_state *source, span checkpoint,
                            failure *why)
{
    struct sim loaded;
    if (!checkpoint_load(&loaded, checkpoint, (world_options){.keeps_holders = true}, why))
        return false;
    shown->agenda.last_id = 0; // so that the owner's counts
    stage_replace(shown, loaded);
    self->owed = 0;
    if (!source->is_briefed)
        feed_brief(&shown->audience, source, NULL);
    return true;
}

static bool play(replica *self, stage *shown, peer_state *source, const msg_FeedItem *item,
                 failure *why)
{
    if (item->which_item == msg_FeedItem_presence_tag)
        presence_hear(&shown->audience, source->client, &item->presence);
    if (item->which_item == msg_FeedItem_said_tag)
        presence_pass_on(&shown->audience, &item->said, item->to, NULL);
    if (item->which_item != msg_FeedItem_record_tag)
        return true;
    if (item->record.which_entry == msg_Record_checkpoint_tag)
        return play_checkpoint(self, shown, source, item->record.checkpoint, why);
    return reenact(shown, &item->record, &self->memory, why);
}

/// How many ticks the world has run when the item's turn comes.
static uint64_t tick_of(const msg_FeedItem *item)
{
    if (item->which_item == msg_FeedItem_record_tag)
        return item->record.tick;
    return item->which_item == msg_FeedItem_mark_tag ? item->mark.tick : 0;
}

static replica_step give_up(const stage *shown, peer_state *source, const failure *why)
{
    log_warning(shown->name, "its replica needs a new checkpoint at tick %" PRIu64 ": %s",
                rw_world_tick(shown->sim.world.physics), failure_describe(why).text);
    send_queue_close(&source->client->send_queue, SEND_QUEUE_OVERFLOWED);
    return REPLICA_IDLE;
}

replica_step replica_advance(replica *self, stage *shown, uint64_t *beat)
{
    peer_state *source = find_source(self, shown);
    failure why;
    if (!source)
        return REPLICA_IDLE;
    if (!check_lag(self, source, &why) ||
        (self->played == self->feed.items.count && !take_more(self, source, &why)))
        return give_up(shown, source, &why);
    if (self->feed.items.count == 0)
        return REPLICA_IDLE;
    const msg_FeedItem *item = &self->feed.items.items[self->played];
    const world *followed = &shown->sim.world;
    if (rw_world_tick(followed->physics) < tick_of(item))
        stage_tick(shown);
    if (rw_world_tick(followed->physics) < tick_of(item))
        return REPLICA_WORKED;
    self->played++;
    if (!play(self, shown, source, item, &why))
        return give_up(shown, source, &why);
    *beat = item->which_item == msg_FeedItem_mark_tag ? item->mark.beat : 0;
    return *beat > 0 ? REPLICA_BEAT : REPLICA_WORKED;
}
