#include "client/presence.h"

#include "room/replication.h"
#include "room/services.h"

static msg_Client describe(const struct client *described)
{
    return (msg_Client){described->id, described->name};
}

static void tell_subscribers(audience *all, msg_ServerMessage message, const struct client *except)
{
    broadcast news = {.message = message};
    EACH_CLIENT(each, all)
    {
        if (each->subscription.presence && each != except)
            broadcast_to(&news, each);
    }
    broadcast_end(&news);
}

static void tell_everyone(audience *all, msg_Presence news)
{
    tell_subscribers(all, SERVER_MESSAGE(presence, news), NULL);
    feed_add(all, FEED_ITEM(presence, news));
}

void presence_tell_joined(audience *all, const struct client *newcomer)
{
    msg_Client who = describe(newcomer);
    if (!newcomer->peer)
        tell_everyone(all, (msg_Presence){.joined = {&who, 1}});
}

static void tell_all_left(audience *all, const struct client *via)
{
    arena memory = {0};
    msg_Presence known = {0};
    gallery_list(&all->gallery, via, &known, &memory);
    presence_hear(all, via, &(msg_Presence){.left = {known.joined.items, known.joined.count}});
    arena_free(&memory);
}

void presence_tell_left(audience *all, const struct client *leaver)
{
    msg_Client who = describe(leaver);
    if (leaver->peer)
        tell_all_left(all, leaver);
    else
        tell_everyone(all, (msg_Presence){.left = {&who, 1}});
}

static msg_Presence list_clients(const audience *all, bool with_gallery, arena *memory)
{
    msg_Presence present = {0};
    EACH_CLIENT(each, all)
    {
        if (!each->peer)
            *LIST_APPEND(present.joined, memory) = describe(each);
    }
    if (with_gallery)
        gallery_list(&all->gallery, NULL, &present, memory);
    return present;
}

void presence_list(const audience *all, struct client *subscriber)
{
    arena memory = {0};
    msg_Presence present = list_clients(all, true, &memory);
    present.has_you = true;
    present.you = subscriber->id;
    send_to(subscriber, SERVER_MESSAGE(presence, present), subscriber->encoding);
    arena_free(&memory);
}

msg_Presence presence_for_liaison(const audience *all, arena *memory)
{
    return list_clients(all, !all->feed.is_replica, memory);
}

/// The owner tells all relays the same, so each hears its own word again.
static bool is_own(const audience *all, msg_Client client)
{
    return client.id >= all->first_id && client.id <= all->last_id;
}

void presence_hear(audience *all, const struct client *via, const msg_Presence *told)
{
    arena memory = {0};
    msg_Presence news = {0};
    for (size_t i = 0; i < told->joined.count; i++) {
        msg_Client who = told->joined.items[i];
        if (!is_own(all, who) && gallery_note(&all->gallery, who, via))
            *LIST_APPEND(news.joined, &memory) = who;
    }
    for (size_t i = 0; i < told->renamed.count; i++) {
        msg_Client who = told->renamed.items[i];
        if (gallery_has(&all->gallery, who.id) && !gallery_note(&all->gallery, who, via))
            *LIST_APPEND(news.renamed, &memory) = who;
    }
    for (size_t i = 0; i < told->left.count; i++) {
        if (gallery_remove(&all->gallery, told->left.items[i].id, via))
            *LIST_APPEND(news.left, &memory) = told->left.items[i];
    }
    bool has_news = news.joined.count + news.renamed.count + news.left.count > 0;
    if (has_news && all->feed.is_replica)
        tell_subscribers(all, SERVER_MESSAGE(presence, news), NULL);
    else if (has_news)
        tell_everyone(all, news);
    arena_free(&memory);
}

bool serve_set_name(call *asked, const msg_ClientMessage *message)
{
    span name = span_of(message->set_name);
    if (!check_size(asked->why, "", name.size, MAX_CLIENT_NAME_BYTES))
        return false;
    memcpy(asked->sender->name, name.data, name.size + 1);
    msg_Client who = describe(asked->sender);
    tell_everyone(&asked->stage->audience, (msg_Presence){.renamed = {&who, 1}});
    return true;
}

static bool check_addressees(const audience *all, uint32_list ids, failure *why)
{
    if (!check_count(why, "to", ids.count, MAX_ADDRESSEES))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        const struct client *found = audience_find(all, ids.items[i]);
        if (found ? found->peer != NULL : !gallery_has(&all->gallery, ids.items[i])) {
            fail(why, FAILURE_NOT_FOUND, "no client %u in this world", ids.items[i]);
            return failure_within_item(why, "to", i);
        }
    }
    return true;
}

/// Each message uses up a share of time, which may run up to a second ahead of the clock.
static bool take_allowance(struct client *sender, failure *why)
{
    uint64_t now = uv_hrtime();
    uint64_t until =
        (sender->talked_until > now ? sender->talked_until : now) + SECOND / MAX_SAID_RATE;
    if (until > now + SECOND)
        return fail(why, FAILURE_LIMIT, "a client may send %d messages a second", MAX_SAID_RATE);
    sender->talked_until = until;
    return true;
}

static void tell_addressees(audience *all, msg_ServerMessage message, uint32_list ids)
{
    broadcast news = {.message = message};
    ids_sort(ids);
    EACH_CLIENT(each, all)
    {
        if (ids_hold(ids, each->id))
            broadcast_to(&news, each);
    }
    broadcast_end(&news);
}

void presence_pass_on(audience *all, const msg_Said *said, uint32_list to,
                      const struct client *speaker)
{
    if (to.count > 0)
        tell_addressees(all, SERVER_MESSAGE(said, *said), to);
    else
        tell_subscribers(all, SERVER_MESSAGE(said, *said), speaker);
}

static bool reaches_gallery(const audience *all, uint32_list to)
{
    bool reaches = to.count == 0;
    for (size_t i = 0; !reaches && i < to.count; i++)
        reaches = gallery_has(&all->gallery, to.items[i]);
    return reaches;
}

bool serve_say(call *asked, const msg_ClientMessage *message)
{
    audience *all = &asked->stage->audience;
    const msg_Say *say = &message->say;
    size_t size = span_of(say->topic).size + span_of(say->text).size + say->data.size;
    if (!check_size(asked->why, "", size, MAX_SAID_BYTES) ||
        !check_addressees(all, say->to, asked->why) || !take_allowance(asked->sender, asked->why))
        return false;
    msg_Said said = {
        .has_sender = true,
        .sender = describe(asked->sender),
        .topic = say->topic,
        .text = say->text,
        .data = say->data,
        .direct = say->to.count > 0,
        .tick = rw_world_tick(all->world->physics),
    };
    presence_pass_on(all, &said, say->to, asked->sender);
    msg_FeedItem item = FEED_ITEM(said, said);
    item.to = say->to;
    if (reaches_gallery(all, say->to))
        feed_add(all, item);
    return true;
}
