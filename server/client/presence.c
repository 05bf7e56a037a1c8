#include "client/presence.h"

#include <stdio.h>

enum {
    MAX_SAID_BYTES = 4096, ///< topic, text and data together
    MAX_ADDRESSEES = 1024,
    MAX_SAID_RATE = 500, ///< messages a second from one client, and so many at once
};

typedef struct remote_client {
    uint32_t id;
    char name[MAX_CLIENT_NAME_BYTES + 1];
    char identity[MAX_IDENTITY_BYTES + 1];
    msg_Role role;
    const struct client *peer; ///< that has told of it
} remote_client;

static remote_client *find_remote(const client_list *clients, uint32_t id)
{
    return map_find(&clients->remote, MAP_KEY(id));
}

/// Adds the client, or renames it. Returns whether it is new.
static bool put_remote(client_list *clients, msg_Client who, const struct client *peer)
{
    remote_client *remote = map_ensure(&clients->remote, MAP_KEY(who.id), sizeof *remote);
    bool is_new = !remote->peer;
    *remote = (remote_client){who.id, .role = who.role, .peer = peer};
    snprintf(remote->identity, sizeof remote->identity, "%s", span_of(who.identity).data);
    snprintf(remote->name, sizeof remote->name, "%s", span_of(who.name).data);
    return is_new;
}

static msg_Client describe_remote(const remote_client *remote, arena *memory)
{
    return (msg_Client){remote->id, arena_copy_text(memory, remote->name),
                        arena_copy_text(memory, remote->identity), remote->role};
}

/// Adds to `joined` those that this peer has told of, or all if it is NULL.
static void list_remote(const client_list *clients, const struct client *peer, msg_Presence *list,
                        arena *memory)
{
    MAP_EACH (remote_client, each, &clients->remote) {
        if (!peer || each->peer == peer)
            *LIST_APPEND(list->joined, memory) = describe_remote(each, memory);
    }
}

static msg_Client describe(const struct client *client)
{
    return (msg_Client){client->id, client->name, client->permissions.identity,
                        client->permissions.role};
}

bool presence_find(const client_list *clients, uint32_t id, msg_Client *found, arena *memory)
{
    const struct client *local = clients_find(clients, id);
    const remote_client *remote = find_remote(clients, id);
    if (local || remote)
        *found = local ? describe(local) : describe_remote(remote, memory);
    return local || remote;
}

static void send_to_subscribers(client_list *clients, msg_ServerMessage message,
                                const struct client *except)
{
    lazy_message shared = {.message = message};
    EACH_CLIENT(each, clients)
    {
        if (each->subscription.presence && each != except)
            client_send_shared(each, &shared);
    }
    message_release_each(shared.encoded);
}

static void send_to_all_nodes(client_list *clients, msg_Presence update)
{
    send_to_subscribers(clients, SERVER_MESSAGE(presence, update), NULL);
    feed_add(clients, FEED_ITEM(presence, update));
}

void presence_joined(client_list *clients, const struct client *client)
{
    msg_Client who = describe(client);
    if (!client->peer)
        send_to_all_nodes(clients, (msg_Presence){.joined = {&who, 1}});
}

void presence_left(client_list *clients, const struct client *client)
{
    msg_Client who = describe(client);
    if (!client->peer) {
        send_to_all_nodes(clients, (msg_Presence){.left = {&who, 1}});
        return;
    }
    arena memory = {0};
    msg_Presence its = {0};
    list_remote(clients, client, &its, &memory);
    presence_merge(clients, client, &(msg_Presence){.left = {its.joined.items, its.joined.count}});
    arena_free(&memory);
}

bool presence_rename(client_list *clients, struct client *client, span name, failure *why)
{
    if (!check_size(why, "", name.size, MAX_CLIENT_NAME_BYTES))
        return false;
    memcpy(client->name, name.data, name.size + 1);
    msg_Client who = describe(client);
    send_to_all_nodes(clients, (msg_Presence){.renamed = {&who, 1}});
    return true;
}

static msg_Presence list_clients(const client_list *clients, bool with_remote, arena *memory)
{
    msg_Presence present = {0};
    EACH_CLIENT(each, clients)
    {
        if (!each->peer)
            *LIST_APPEND(present.joined, memory) = describe(each);
    }
    if (with_remote)
        list_remote(clients, NULL, &present, memory);
    return present;
}

void presence_send_list(const client_list *clients, struct client *subscriber)
{
    arena memory = {0};
    msg_Presence present = list_clients(clients, true, &memory);
    present.has_you = true;
    present.you = subscriber->id;
    client_send(subscriber, SERVER_MESSAGE(presence, present));
    arena_free(&memory);
}

msg_Presence presence_list_for_peer(const client_list *clients, arena *memory)
{
    return list_clients(clients, !clients->is_replica, memory);
}

/// The owner sends all relays the same, so each hears of its own clients again.
static bool is_local(const client_list *clients, msg_Client who)
{
    return who.id >= clients->first_id && who.id <= clients->last_id;
}

void presence_merge(client_list *clients, const struct client *peer, const msg_Presence *update)
{
    arena memory = {0};
    msg_Presence news = {0};
    for (size_t i = 0; i < update->joined.count; i++) {
        msg_Client who = update->joined.items[i];
        if (!is_local(clients, who) && put_remote(clients, who, peer))
            *LIST_APPEND(news.joined, &memory) = who;
    }
    for (size_t i = 0; i < update->renamed.count; i++) {
        msg_Client who = update->renamed.items[i];
        if (find_remote(clients, who.id) && !put_remote(clients, who, peer))
            *LIST_APPEND(news.renamed, &memory) = who;
    }
    for (size_t i = 0; i < update->left.count; i++) {
        remote_client *found = find_remote(clients, update->left.items[i].id);
        if (found && found->peer == peer) {
            map_remove(&clients->remote, found);
            *LIST_APPEND(news.left, &memory) = update->left.items[i];
        }
    }
    bool has_news = news.joined.count + news.renamed.count + news.left.count > 0;
    if (has_news && clients->is_replica)
        send_to_subscribers(clients, SERVER_MESSAGE(presence, news), NULL);
    else if (has_news)
        send_to_all_nodes(clients, news);
    arena_free(&memory);
}

void presence_deliver(client_list *clients, const msg_Said *said, uint32_list to,
                      const struct client *sender)
{
    lazy_message shared = {.message = SERVER_MESSAGE(said, *said)};
    if (to.count == 0) {
        send_to_subscribers(clients, shared.message, sender);
        return;
    }
    ids_sort(to);
    EACH_CLIENT(each, clients)
    {
        if (ids_hold(to, each->id))
            client_send_shared(each, &shared);
    }
    message_release_each(shared.encoded);
}

static bool check_addressees(const client_list *clients, uint32_list ids, failure *why)
{
    if (!check_count(why, "to", ids.count, MAX_ADDRESSEES))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        const struct client *found = clients_find(clients, ids.items[i]);
        if (found ? found->peer != NULL : !find_remote(clients, ids.items[i])) {
            fail(why, FAILURE_NOT_FOUND, "no client %u in this world", ids.items[i]);
            return failure_within_item(why, "to", i);
        }
    }
    return true;
}

static bool reaches_remote(const client_list *clients, uint32_list to)
{
    bool reaches = to.count == 0;
    for (size_t i = 0; !reaches && i < to.count; i++)
        reaches = find_remote(clients, to.items[i]) != NULL;
    return reaches;
}

bool presence_say(client_list *clients, struct client *sender, const msg_Say *say, failure *why)
{
    size_t size = span_of(say->topic).size + span_of(say->text).size + say->data.size;
    if (!check_size(why, "", size, MAX_SAID_BYTES) || !check_addressees(clients, say->to, why))
        return false;
    if (!rate_limiter_try(&sender->say_limit, uv_hrtime(), SECOND / MAX_SAID_RATE, SECOND))
        return fail(why, FAILURE_LIMIT, "a client may send %d messages a second", MAX_SAID_RATE);
    msg_Said said = {
        .has_sender = true,
        .sender = describe(sender),
        .topic = say->topic,
        .text = say->text,
        .data = say->data,
        .direct = say->to.count > 0,
        .tick = rw_world_tick(clients->world->physics),
    };
    presence_deliver(clients, &said, say->to, sender);
    msg_FeedItem item = FEED_ITEM(said, said);
    item.to = say->to;
    if (reaches_remote(clients, say->to))
        feed_add(clients, item);
    return true;
}
