#include "room/replication.h"

#include "client/presence.h"
#include "proto/protobuf.h"
#include "sim/checkpoint.h"

void replicate_record(client_list *clients, const msg_Record *record)
{
    if (!has_replicas(clients))
        return;
    feed_add(clients, FEED_ITEM(record, *record));
    if (record->which_entry == msg_Record_checkpoint_tag)
        clients->feed_tick = rw_world_tick(clients->world->physics);
}

static void add_mark(client_list *clients, uint64_t beat)
{
    clients->feed_tick = rw_world_tick(clients->world->physics);
    feed_add(clients, FEED_ITEM(mark, {clients->feed_tick, beat}));
}

/// A paused replica times its snapshots by itself.
void replicate_beat(client_list *clients, const ticker *clock)
{
    if (has_replicas(clients) && !clients->world->paused)
        add_mark(clients, clock->beats);
}

void replication_sync_peer(client_list *clients, peer_state *peer, const buffer *checkpoint)
{
    broadcast_feed(clients); // which is older than what the new peer is told
    buffer feed = {0};
    if (checkpoint)
        feed_append(&feed, FEED_ITEM(record, {.which_entry = msg_Record_checkpoint_tag,
                                              .checkpoint = buffer_span(checkpoint)}));
    arena memory = {0};
    feed_append(&feed, FEED_ITEM(presence, presence_list_for_peer(clients, &memory)));
    arena_free(&memory);
    send_queue_give(&peer->client->send_queue, message_from_bytes(feed, ENCODING_PROTOBUF));
    peer->is_synced = true;
}

static void sync_new_replicas(client_list *clients, struct sim *sim)
{
    buffer checkpoint = {0};
    EACH_PEER(each, clients)
    {
        if (each->is_synced || each->client->gone)
            continue;
        if (checkpoint.size == 0)
            checkpoint_save(sim, &checkpoint);
        replication_sync_peer(clients, each, &checkpoint);
    }
    buffer_free(&checkpoint);
}

void replication_flush(client_list *clients, struct sim *sim)
{
    if (has_replicas(clients) && clients->feed_tick != rw_world_tick(sim->world.physics))
        add_mark(clients, 0);
    broadcast_feed(clients);
    if (has_replicas(clients))
        sync_new_replicas(clients, sim);
}

static void receive_feed(client_list *clients, const struct client *peer, span bytes)
{
    arena memory = {0};
    msg_Feed feed;
    failure unused;
    if (protobuf_decode(&msg_Feed_schema, bytes, &feed, &memory, SIZE_MAX, &unused)) {
        for (size_t i = 0; i < feed.items.count; i++) {
            if (feed.items.items[i].which_item == msg_FeedItem_presence_tag)
                presence_merge(clients, peer, &feed.items.items[i].presence);
        }
    }
    arena_free(&memory);
}

void replication_receive(client_list *clients)
{
    EACH_PEER(each, clients)
    {
        for (message_buffer *next; (next = send_queue_pop(&each->received)); message_release(next))
            receive_feed(clients, each->client, buffer_span(&next->bytes));
    }
}
