#include "host/presence.h"

#include "host/services.h"

static msg_Client describe(const guest *described)
{
    return (msg_Client){described->id, described->name};
}

static void tell_subscribers(audience *all, msg_ServerMessage message, const guest *except)
{
    broadcast news = {.message = message};
    EACH_GUEST(each, all)
    {
        if (each->subscription.presence && each != except)
            broadcast_to(&news, each);
    }
    broadcast_end(&news);
}

void presence_tell_joined(audience *all, const guest *newcomer)
{
    msg_Client who = describe(newcomer);
    tell_subscribers(all, SERVER_MESSAGE(presence, {.joined = {&who, 1}}), NULL);
}

void presence_tell_left(audience *all, const guest *leaver)
{
    msg_Client who = describe(leaver);
    tell_subscribers(all, SERVER_MESSAGE(presence, {.left = {&who, 1}}), NULL);
}

void presence_list(const audience *all, guest *subscriber)
{
    arena memory = {0};
    msg_Presence present = {.has_you = true, .you = subscriber->id};
    EACH_GUEST(each, all)
    *LIST_APPEND(present.joined, &memory) = describe(each);
    send_to(subscriber, SERVER_MESSAGE(presence, present), subscriber->encoding);
    arena_free(&memory);
}

bool serve_set_name(call *asked, const msg_ClientMessage *message)
{
    span name = span_of(message->set_name);
    if (!check_size(asked->why, "", name.size, MAX_CLIENT_NAME_BYTES))
        return false;
    memcpy(asked->sender->name, name.data, name.size + 1);
    msg_Client who = describe(asked->sender);
    tell_subscribers(&asked->stage->audience, SERVER_MESSAGE(presence, {.renamed = {&who, 1}}),
                     NULL);
    return true;
}

static bool check_addressees(const audience *all, uint32_list ids, failure *why)
{
    if (!check_count(why, "to", ids.count, MAX_ADDRESSEES))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        if (!audience_find(all, ids.items[i])) {
            fail(why, FAILURE_NOT_FOUND, "no client %u in this world", ids.items[i]);
            return failure_within_item(why, "to", i);
        }
    }
    return true;
}

/// Each message uses up a share of time, which may run up to a second ahead of the clock.
static bool take_allowance(guest *sender, failure *why)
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
    EACH_GUEST(each, all)
    {
        if (ids_hold(ids, each->id))
            broadcast_to(&news, each);
    }
    broadcast_end(&news);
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
    if (said.direct)
        tell_addressees(all, SERVER_MESSAGE(said, said), say->to);
    else
        tell_subscribers(all, SERVER_MESSAGE(said, said), asked->sender);
    return true;
}
