#include "client/broadcast.h"

#include "proto/protobuf.h"
#include "sim/convert/state.h"

static void drop_encoded(client_list *clients)
{
    welcome_cache_clear(&clients->welcomes);
    message_release_each(clients->snapshots);
}

void clients_init(client_list *clients, const world *shown, const char *world_name)
{
    *clients = (client_list){.world = shown, .world_name = world_name, .first_id = 1};
    TAILQ_INIT(&clients->all);
}

void clients_destroy(client_list *clients)
{
    for (struct client *next, *each = TAILQ_FIRST(&clients->all); each; each = next) {
        next = TAILQ_NEXT(each, link);
        streams_unsubscribe(&clients->streams, each);
        client_free(each);
    }
    map_free(&clients->remote);
    buffer_free(&clients->feed);
    arena_free(&clients->followers.memory);
    drop_encoded(clients);
}

void clients_add(client_list *clients, struct client *client)
{
    TAILQ_INSERT_TAIL(&clients->all, client, link);
    clients->count++;
    client->id = ++clients->last_id;
    if (client->peer) {
        LIST_INSERT_HEAD(&clients->peers, client->peer, link);
        clients->peer_count++;
    }
    welcome_send(&clients->welcomes, clients->world, clients->world_name, client);
}

void clients_remove(client_list *clients, struct client *client)
{
    streams_unsubscribe(&clients->streams, client);
    TAILQ_REMOVE(&clients->all, client, link);
    clients->count--;
    if (client->peer) {
        LIST_REMOVE(client->peer, link);
        clients->peer_count--;
    }
}

struct client *clients_find(const client_list *clients, uint32_t id)
{
    EACH_CLIENT(each, clients)
    {
        if (each->id == id)
            return each;
    }
    return NULL;
}

bool clients_want_snapshots(const client_list *clients)
{
    EACH_CLIENT(each, clients)
    {
        if (each->subscription.snapshot_rate > 0 && !each->is_follower)
            return true;
    }
    return false;
}

void broadcast_changes(client_list *clients, const msg_Changes *changes)
{
    drop_encoded(clients);
    if (!changes || clients->count == clients->peer_count ||
        protobuf_is_empty(&msg_Changes_schema, changes))
        return;
    streams_note_changes(&clients->streams, changes);
    arena memory = {0};
    converter c = world_converter(clients->world, &memory, NULL);
    msg_Changes others = *changes;
    bool has_others = changes_drop_teleports(&others);
    lazy_message forms[4] = {0}; // with and without teleports, and shapes
    bool is_lacking = changes_lack_shapes(changes);
    notifier_begin_batch();
    EACH_CLIENT(each, clients)
    {
        bool has_teleports = changes->teleports.count > 0 && each->subscription.teleports;
        if (each->peer || !(has_teleports || has_others))
            continue;
        bool adds_shapes = is_lacking && !each->subscription.keeps_shapes;
        lazy_message *shared = &forms[2 * has_teleports + adds_shapes];
        if (!shared->message.which_message)
            shared->message = compose_changes(&c, clients->world->physics,
                                              has_teleports ? *changes : others, adds_shapes);
        client_send_shared(each, shared);
    }
    notifier_end_batch();
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        message_release_each(forms[i].encoded);
    arena_free(&memory);
}

void broadcast_welcome(client_list *clients)
{
    streams_restart(&clients->streams);
    drop_encoded(clients);
    EACH_CLIENT(each, clients)
    {
        welcome_send(&clients->welcomes, clients->world, clients->world_name, each);
    }
}

void broadcast_events(client_list *clients)
{
    const rw_world *physics = clients->world->physics;
    if (rw_world_events(physics).count == 0)
        return;
    arena memory = {0};
    converter c = world_converter(clients->world, &memory, NULL);
    lazy_message unfiltered = {0};
    EACH_CLIENT(each, clients)
    {
        const event_filter *filter = &each->subscription.events;
        if (event_filter_passes_all(filter)) {
            if (!unfiltered.message.which_message)
                unfiltered.message = SERVER_MESSAGE(events, write_events(&c, physics, filter));
            client_send_shared(each, &unfiltered);
        } else if (filter->kinds) {
            msg_Events chosen = write_events(&c, physics, filter);
            if (chosen.events.count > 0)
                client_send(each, SERVER_MESSAGE(events, chosen));
        }
    }
    message_release_each(unfiltered.encoded);
    arena_free(&memory);
}

static message_buffer *get_snapshot(client_list *clients, encoding format)
{
    if (!clients->snapshots[format]) {
        arena memory = {0};
        converter c = world_converter(clients->world, &memory, NULL);
        msg_Snapshot snapshot = write_snapshot(&c, clients->world->physics);
        clients->snapshots[format] = message_encode(&SERVER_MESSAGE(snapshot, snapshot), format);
        arena_free(&memory);
    }
    return clients->snapshots[format];
}

uint32_t broadcast_snapshots(client_list *clients, const ticker *clock)
{
    uint32_t dropped = 0;
    notifier_begin_batch();
    streams_send(&clients->streams, clients->world, clock);
    EACH_CLIENT(each, clients)
    {
        if (!each->stream.group && !each->is_follower &&
            ticker_fires_at(clock, each->subscription.snapshot_rate))
            dropped +=
                send_queue_push_snapshot(&each->send_queue, get_snapshot(clients, each->encoding));
    }
    notifier_end_batch();
    return dropped;
}

/// Encoded lists that are put end to end are one list.
void feed_append(buffer *feed, msg_FeedItem item)
{
    protobuf_encode(&msg_Feed_schema, &(msg_Feed){.items = {&item, 1}}, feed);
}

void feed_add(client_list *clients, msg_FeedItem item)
{
    if (clients->peer_count > 0)
        feed_append(&clients->feed, item);
}

void broadcast_feed(client_list *clients)
{
    if (clients->feed.size == 0)
        return;
    message_buffer *feed = message_from_bytes(clients->feed, ENCODING_PROTOBUF);
    clients->feed = (buffer){0};
    notifier_begin_batch();
    EACH_PEER(each, clients)
    {
        if (each->is_synced)
            send_queue_push(&each->client->send_queue, feed);
    }
    notifier_end_batch();
    message_release(feed);
}
