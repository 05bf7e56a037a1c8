#include "client/followers.h"

#include "proto/protobuf.h"

static span encode_record(const msg_Record *record, arena *memory)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Record_schema, record, &bytes);
    span kept = {arena_copy(memory, bytes.data, bytes.size), bytes.size};
    buffer_free(&bytes);
    return kept;
}

static void send_pending(client_list *clients)
{
    follower_feed *feed = &clients->followers;
    feed->pending.tick = rw_world_tick(clients->world->physics);
    lazy_message shared = {.message = SERVER_MESSAGE(records, feed->pending)};
    notifier_begin_batch();
    EACH_CLIENT(each, clients)
    {
        if (each->is_follower)
            client_send_shared(each, &shared);
    }
    notifier_end_batch();
    message_release_each(shared.encoded);
    arena_free(&feed->memory);
    feed->pending = (msg_Records){.tick = feed->pending.tick};
}

void followers_add(client_list *clients, struct client *client, span checkpoint)
{
    followers_remove(clients, client);
    send_pending(clients); // which the checkpoint includes
    arena memory = {0};
    uint64_t tick = rw_world_tick(clients->world->physics);
    msg_Record record = {tick, .which_entry = msg_Record_checkpoint_tag, .checkpoint = checkpoint};
    span first = encode_record(&record, &memory);
    client_send(client, SERVER_MESSAGE(records, {{&first, 1}, tick}));
    arena_free(&memory);
    client->is_follower = true;
    clients->followers.count++;
}

void followers_remove(client_list *clients, struct client *client)
{
    clients->followers.count -= client->is_follower;
    client->is_follower = false;
}

/// Inputs are nearly all of the stream, so they go without what decides nothing.
void followers_add_record(client_list *clients, msg_Record record)
{
    follower_feed *feed = &clients->followers;
    if (feed->count == 0)
        return;
    if (record.which_entry == msg_Record_command_tag) {
        record.command.has_answered = false;
        if (record.command.which_command == msg_ClientMessage_input_tag)
            record.player = NULL;
    }
    *LIST_APPEND(feed->pending.records, &feed->memory) = encode_record(&record, &feed->memory);
}

void followers_flush(client_list *clients)
{
    const follower_feed *feed = &clients->followers;
    const world *shown = clients->world;
    if (feed->count == 0)
        return;
    uint64_t ticks = rw_world_tick(shown->physics) - feed->pending.tick;
    bool has_records = feed->pending.records.count > 0;
    bool is_slow = shown->paused || shown->speed < 1;
    bool is_overdue = ticks >= rw_world_settings(shown->physics)->tick_rate / DEFAULT_SNAPSHOT_RATE;
    if (is_slow ? has_records || ticks > 0 : ticks > 0 && (has_records || is_overdue))
        send_pending(clients);
}
