#include "room/replication.h"

#include "client/presence.h"
#include "proto/protobuf.h"
#include "sim/checkpoint.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_LIAISON(each, all)                                                                    \
    for (peer_state *each = LIST_FIRST(&(all)->feed.peers); each; each = LIST_NEXT(each, link))
// NOLINTEND(bugprone-macro-parentheses)

/// Encoded lists that are put end to end are one list.
static void append(buffer *out, msg_FeedItem item)
{
    protobuf_encode(&msg_Feed_schema, &(msg_Feed){.items = {&item, 1}}, out);
}

void feed_add(audience *all, msg_FeedItem item)
{
    if (!LIST_EMPTY(&all->feed.peers))
        append(&all->feed.news, item);
}

void feed_record(audience *all, const msg_Record *record)
{
    if (!feed_is_wanted(all))
        return;
    feed_add(all, FEED_ITEM(record, *record));
    if (record->which_entry == msg_Record_checkpoint_tag)
        all->feed.marked_tick = rw_world_tick(all->world->physics);
}

static void mark(audience *all, uint64_t beat)
{
    all->feed.marked_tick = rw_world_tick(all->world->physics);
    feed_add(all, FEED_ITEM(mark, {all->feed.marked_tick, beat}));
}

/// A paused replica times its snapshots by itself.
void feed_beat(audience *all, const ticker *clock)
{
    if (feed_is_wanted(all) && !all->world->paused)
        mark(all, clock->beats);
}

static void send_news(audience *all)
{
    if (all->feed.news.size == 0)
        return;
    message_buffer *news = message_from_bytes(all->feed.news, ENCODING_PROTOBUF);
    all->feed.news = (buffer){0};
    notifier_begin_batch();
    EACH_LIAISON(each, all)
    {
        if (each->is_briefed)
            send_queue_push(&each->client->send_queue, news);
    }
    notifier_end_batch();
    message_release(news);
}

void feed_brief(audience *all, peer_state *newcomer, const buffer *checkpoint)
{
    send_news(all); // which is older than what the newcomer is told
    buffer bytes = {0};
    if (checkpoint)
        append(&bytes, FEED_ITEM(record, {.which_entry = msg_Record_checkpoint_tag,
                                          .checkpoint = buffer_span(checkpoint)}));
    arena memory = {0};
    append(&bytes, FEED_ITEM(presence, presence_for_liaison(all, &memory)));
    arena_free(&memory);
    message_buffer *briefing = message_from_bytes(bytes, ENCODING_PROTOBUF);
    send_queue_push(&newcomer->client->send_queue, briefing);
    message_release(briefing);
    newcomer->is_briefed = true;
}

static void brief_new_relays(stage *source)
{
    buffer checkpoint = {0};
    EACH_LIAISON(each, &source->audience)
    {
        if (each->is_briefed || each->client->gone)
            continue;
        if (checkpoint.size == 0)
            checkpoint_save(source, &checkpoint);
        feed_brief(&source->audience, each, &checkpoint);
    }
    buffer_free(&checkpoint);
}

void feed_flush(stage *source)
{
    audience *all = &source->audience;
    if (feed_is_wanted(all) && all->feed.marked_tick != rw_world_tick(all->world->physics))
        mark(all, 0);
    send_news(all);
    if (feed_is_wanted(all))
        brief_new_relays(source);
}

static void hear(audience *all, const struct client *relay, span bytes)
{
    arena memory = {0};
    msg_Feed told;
    failure unused;
    if (protobuf_decode(&msg_Feed_schema, bytes, &told, &memory, SIZE_MAX, &unused)) {
        for (size_t i = 0; i < told.items.count; i++) {
            if (told.items.items[i].which_item == msg_FeedItem_presence_tag)
                presence_hear(all, relay, &told.items.items[i].presence);
        }
    }
    arena_free(&memory);
}

void feed_hear_relays(audience *all)
{
    EACH_LIAISON(each, all)
    {
        for (message_buffer *next; (next = send_queue_pop(&each->tidings)); message_release(next))
            hear(all, each->client, buffer_span(&next->bytes));
    }
}
