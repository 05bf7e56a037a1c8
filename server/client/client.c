#include "client/client.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"

enum {
    LARGE_MESSAGE_SIZE = 64 << 10, ///< would hold up the socket loop for a millisecond
};

struct client *client_join(inbox *room_inbox, const client_hello *hello, notify_target reader)
{
    struct client *client = allocate(sizeof *client);
    client->inbox = room_inbox;
    client->encoding = hello->encoding;
    client->quiet = hello->quiet;
    client->permissions = hello->permissions;
    // It is random, since bodies keep their owners through restarts and in checkpoints.
    if (role_is_owner(hello->permissions.role) && !hello->permissions.identity[0])
        snprintf(client->permissions.identity, sizeof client->permissions.identity, "~%016" PRIx64,
                 random_number());
    memcpy(client->name, hello->name, sizeof client->name);
    memcpy(client->session, hello->session, sizeof client->session);
    if (hello->is_peer) {
        client->peer = allocate(sizeof *client->peer);
        client->peer->client = client;
        send_queue_init(&client->peer->received, (notify_target){0});
    }
    client->subscription.snapshot_rate = hello->quiet ? 0 : DEFAULT_SNAPSHOT_RATE;
    send_queue_init(&client->send_queue, reader);
    inbox_push(room_inbox, request_create(REQUEST_JOIN, client));
    return client;
}

static request *create_request(struct client *client, request_kind kind, encoding format)
{
    request *req = request_create(kind, client);
    req->format = format;
    req->reply_encoding = client->encoding == ENCODING_JSON ? ENCODING_JSON : format;
    return req;
}

static void enqueue(struct client *client, request *req)
{
    request_count_size(req);
    client->unanswered++;
    client->unanswered_size += req->size;
    inbox_push(client->inbox, req);
}

void client_submit(struct client *client, buffer bytes, encoding format)
{
    bool is_large = bytes.size > LARGE_MESSAGE_SIZE;
    request *req = create_request(client, is_large ? REQUEST_ENCODED : REQUEST_COMMAND, format);
    req->bytes = bytes;
    if (!is_large)
        request_decode(req);
    if (req->message.which_command == msg_ClientMessage_ack_tag) {
        // A thousand spectators send these all the time, and none is worth waking the room for.
        client->acked_until = req->message.ack + (req->message.ack < UINT64_MAX);
        request_free(req);
        return;
    }
    enqueue(client, req);
}

void client_refuse(struct client *client, span start, encoding format, const failure *why)
{
    request *req = create_request(client, REQUEST_COMMAND, format);
    request_refuse_unread(req, start, why);
    enqueue(client, req);
}

void client_submit_feed(struct client *client, buffer bytes)
{
    send_queue_give(&client->peer->received, message_from_bytes(bytes, ENCODING_PROTOBUF));
    task_wake(client->inbox->reader);
}

bool client_is_busy(const struct client *client)
{
    return client->unanswered >= MAX_UNANSWERED || client->unanswered_size >= MAX_MESSAGE_SIZE;
}

void client_leave(struct client *client)
{
    client->gone = true;
    notify_cancel(&client->send_queue.notify_handle);
    inbox_push(client->inbox, request_create(REQUEST_LEAVE, client));
}

void client_send(struct client *client, msg_ServerMessage message)
{
    send_queue_give(&client->send_queue, message_encode(&message, client->encoding));
}

bool client_take_ack(struct client *client, uint64_t *tick)
{
    uint64_t acked_until = client->acked_until ? atomic_exchange(&client->acked_until, 0) : 0;
    *tick = acked_until - 1;
    return acked_until > 0;
}

void client_finish_request(request *req)
{
    struct client *client = req->sender;
    // The loop may be adding commands meanwhile, so the counts are read as they are lowered.
    size_t count = atomic_fetch_sub(&client->unanswered, 1);
    size_t size = atomic_fetch_sub(&client->unanswered_size, req->size);
    if (count >= MAX_UNANSWERED || size >= MAX_MESSAGE_SIZE)
        send_queue_notify(&client->send_queue);
    request_free(req);
}

void client_free(struct client *client)
{
    request_free(client->in_progress);
    event_filter_free(&client->subscription.events);
    send_queue_destroy(&client->send_queue);
    if (client->peer)
        send_queue_destroy(&client->peer->received);
    free(client->peer);
    free(client);
}
