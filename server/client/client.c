#include "client/client.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/// It is random, since bodies keep their owners through restarts and in checkpoints.
static void invent_identity(permissions *granted)
{
    uint64_t number = uv_hrtime();
    uv_random(NULL, NULL, &number, sizeof number, 0, NULL);
    snprintf(granted->identity, sizeof granted->identity, "~%016" PRIx64, number);
}

static peer_state *appoint_liaison(struct client *appointed)
{
    peer_state *made = allocate(sizeof *made);
    made->client = appointed;
    send_queue_init(&made->tidings, (notify_target){0});
    return made;
}

const char *const role_names[] = {
    [msg_Role_NO_ROLE] = "none",
    [msg_Role_VIEWER] = "viewer",
    [msg_Role_PLAYER] = "player",
    [msg_Role_ADMIN] = "admin",
    NULL,
};

struct client *client_join(inbox *door, const client_hello *hello, notify_target reader)
{
    struct client *newcomer = allocate(sizeof *newcomer);
    newcomer->world = door;
    newcomer->encoding = hello->encoding;
    newcomer->quiet = hello->quiet;
    newcomer->permissions = hello->permissions;
    if (hello->permissions.role == msg_Role_PLAYER && !hello->permissions.identity[0])
        invent_identity(&newcomer->permissions);
    memcpy(newcomer->name, hello->name, sizeof newcomer->name);
    memcpy(newcomer->session, hello->session, sizeof newcomer->session);
    if (hello->is_peer)
        newcomer->peer = appoint_liaison(newcomer);
    newcomer->subscription.snapshot_rate = hello->quiet ? 0 : DEFAULT_SNAPSHOT_RATE;
    send_queue_init(&newcomer->send_queue, reader);
    inbox_post(door, request_create(REQUEST_JOIN, newcomer));
    return newcomer;
}

static request *request_from(struct client *sender, request_kind kind, encoding format)
{
    request *asked = request_create(kind, sender);
    asked->format = format;
    asked->reply_encoding = sender->encoding == ENCODING_JSON ? ENCODING_JSON : format;
    return asked;
}

static void post(request *asked)
{
    struct client *sender = asked->sender;
    request_weigh(asked);
    sender->unanswered++;
    sender->unanswered_size += asked->size;
    inbox_post(sender->world, asked);
}

void client_submit(struct client *sender, buffer bytes, encoding format)
{
    bool large = bytes.size > LARGE_MESSAGE_SIZE;
    request *asked = request_from(sender, large ? REQUEST_ENCODED : REQUEST_COMMAND, format);
    asked->bytes = bytes;
    if (!large)
        request_decode(asked);
    if (asked->message.which_command == msg_ClientMessage_ack_tag) {
        // A thousand spectators send these all the time, and none is worth waking the world for.
        sender->read_until = asked->message.ack + (asked->message.ack < UINT64_MAX);
        request_free(asked);
        return;
    }
    post(asked);
}

void client_refuse(struct client *sender, span start, encoding format, const failure *why)
{
    request *asked = request_from(sender, REQUEST_COMMAND, format);
    request_refuse_unread(asked, start, why);
    post(asked);
}

void client_submit_feed(struct client *sender, buffer bytes)
{
    message_buffer *content = message_from_bytes(bytes, ENCODING_PROTOBUF);
    send_queue_push(&sender->peer->tidings, content);
    message_release(content);
    task_wake(sender->world->reader);
}

bool client_is_busy(const struct client *sender)
{
    return sender->unanswered >= MAX_UNANSWERED || sender->unanswered_size >= MAX_MESSAGE_SIZE;
}

void client_leave(struct client *leaver)
{
    leaver->gone = true;
    notify_cancel(&leaver->send_queue.notify_handle);
    inbox_post(leaver->world, request_create(REQUEST_LEAVE, leaver));
}

bool client_take_ack(struct client *sender, uint64_t *tick)
{
    uint64_t read_until = sender->read_until ? atomic_exchange(&sender->read_until, 0) : 0;
    *tick = read_until - 1;
    return read_until > 0;
}

void client_finish_request(request *answered)
{
    struct client *sender = answered->sender;
    // The loop may be adding commands meanwhile, so the counts are read as they are lowered.
    size_t count = atomic_fetch_sub(&sender->unanswered, 1);
    size_t size = atomic_fetch_sub(&sender->unanswered_size, answered->size);
    if (count >= MAX_UNANSWERED || size >= MAX_MESSAGE_SIZE)
        send_queue_notify(&sender->send_queue);
    request_free(answered);
}

void client_free(struct client *freed)
{
    request_free(freed->awaited);
    event_filter_free(&freed->subscription.events);
    send_queue_destroy(&freed->send_queue);
    if (freed->peer)
        send_queue_destroy(&freed->peer->tidings);
    free(freed->peer);
    free(freed);
}
