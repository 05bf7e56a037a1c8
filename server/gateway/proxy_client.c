#include "gateway/proxy_client.h"

#include <stdlib.h>

#include "gateway/proxy_server.h"
#include "gateway/relay.h"
#include "proto/protobuf.h"

/// For a world to get an owner that answers: a failover, with time to spare.
#define OWNER_PATIENCE (10 * SECOND)
/// For this node to hear of a world that another has just made.
#define NEWS_PATIENCE (300 * MILLISECOND)

enum {
    MAX_EARLY_SIZE =
        32 << 10, ///< up to this a waiting client is still read, and its pings answered
};

typedef struct early_message {
    STAILQ_ENTRY(early_message) link;
    tunnel_message content;
} early_message;

struct proxy_client {
    TAILQ_ENTRY(proxy_client) link;
    gateway *gate;
    char world[MAX_WORLD_NAME_BYTES + 1];
    client_hello hello;
    send_queue send_queue; ///< unless it has a client
    bool is_waiting;
    bool has_left; ///< while it waited, with messages that are still to be applied
    bool was_busy;
    uint64_t came_at;
    open_attempt asked;
    STAILQ_HEAD(, early_message) early; ///< what the client sent while it waited
    size_t early_size;

    tunnel *tunnel;
    struct client *client; ///< of a replica, or of the world itself
    spectator spectator;
};

static void forward(proxy_client *self, tunnel_message sent)
{
    if (self->is_waiting) {
        early_message *kept = allocate(sizeof *kept);
        kept->content = sent;
        STAILQ_INSERT_TAIL(&self->early, kept, link);
        self->early_size += sent.bytes.size + SEND_QUEUE_OVERHEAD;
    } else if (self->client) {
        deliver_to_client(self->client, sent);
    } else if (self->tunnel) {
        tunnel_send(self->tunnel, sent.kind, message_from_bytes(sent.bytes, sent.encoding));
    } else {
        buffer_free(&sent.bytes);
    }
    self->was_busy |= proxy_client_is_busy(self);
}

static void destroy(proxy_client *self)
{
    TAILQ_REMOVE(&self->gate->passages, self, link);
    tunnel_close(self->tunnel, msg_TunnelEnd_LEFT);
    spectator_leave(&self->spectator);
    if (self->client)
        client_leave(self->client);
    send_queue_destroy(&self->send_queue);
    free(self);
}

/// It frees the passage if its client has left.
static void end_wait(proxy_client *self)
{
    self->is_waiting = false;
    TAILQ_REMOVE(&self->gate->waiting, self, link);
    TAILQ_INSERT_TAIL(&self->gate->passages, self, link);
    for (early_message *first; (first = STAILQ_FIRST(&self->early)); free(first)) {
        STAILQ_REMOVE_HEAD(&self->early, link);
        forward(self, first->content);
    }
    self->early_size = 0;
    if (self->has_left)
        destroy(self);
    else if (self->was_busy)
        send_queue_notify(proxy_client_queue(self));
}

static void drop_tunnel(proxy_client *self)
{
    tunnel_abort(self->tunnel, msg_TunnelEnd_LEFT);
    self->tunnel = NULL;
}

static void give_up(proxy_client *self, send_queue_state reason)
{
    drop_tunnel(self);
    send_queue_close(&self->send_queue, reason);
    end_wait(self);
}

/// Snapshots take each other's place here as they do at the owner. All else holds the tunnel up.
static void fill_mailbox(proxy_client *self)
{
    for (tunnel_message next;
         send_queue_size(&self->send_queue) < TUNNEL_WINDOW && tunnel_take(self->tunnel, &next);) {
        message_buffer *content = message_from_bytes(next.bytes, next.encoding);
        if (next.kind == msg_Fragment_Kind_SNAPSHOT)
            send_queue_push_snapshot(&self->send_queue, content);
        else
            send_queue_push(&self->send_queue, content);
        message_release(content);
    }
    if (tunnel_end_reason(self->tunnel))
        send_queue_close(&self->send_queue, send_queue_state_for(tunnel_end_reason(self->tunnel)));
}

static void hear_answer(proxy_client *self)
{
    msg_TunnelEnd end = tunnel_end_reason(self->tunnel);
    if (tunnel_is_accepted(self->tunnel))
        end_wait(self);
    else if (end == msg_TunnelEnd_NO_ROOM)
        give_up(self, SEND_QUEUE_NO_ROOM);
    else if (end)
        drop_tunnel(self); // and ask again
}

static void on_tunnel_news(void *context)
{
    proxy_client *self = context;
    if (self->is_waiting) {
        hear_answer(self);
        return;
    }
    fill_mailbox(self);
    if (self->was_busy && !proxy_client_is_busy(self)) {
        self->was_busy = false;
        send_queue_notify(&self->send_queue);
    }
}

static void approach(proxy_client *self, location where, uint64_t now)
{
    gateway *gate = self->gate;
    notify_target reader = self->send_queue.notify_handle.calls;
    if (where.kind == WORLD_HERE) {
        self->client = registry_join(gate->worlds, self->world, &self->hello, reader);
        return;
    }
    relay *nearby = self->hello.permissions.role == msg_Role_VIEWER
                        ? relay_for(gate, self->world, where.epoch)
                        : NULL;
    if (nearby) {
        self->client = relay_admit(nearby, &self->spectator, &self->hello, reader);
    } else if (where.kind == WORLD_ELSEWHERE) {
        msg_OpenRequest open = open_request_for(self->world, &self->hello);
        self->tunnel =
            tunnel_open(&gate->links, where.owner, &open, (tunnel_listener){on_tunnel_news, self});
        self->asked = (open_attempt){now, where.epoch};
    }
}

static void find_way(proxy_client *self)
{
    uint64_t now = uv_hrtime();
    location where = cluster_locate(self->gate->links.cluster, self->world);
    if (self->tunnel && open_attempt_is_stale(self->asked, where, now))
        drop_tunnel(self);
    if (!self->tunnel && where.kind != WORLD_UNKNOWN)
        approach(self, where, now);
    if (self->client)
        end_wait(self);
    else if (where.kind == WORLD_UNKNOWN && now > self->came_at + NEWS_PATIENCE)
        give_up(self, SEND_QUEUE_NO_WORLD);
    else if (now > self->came_at + OWNER_PATIENCE)
        give_up(self, SEND_QUEUE_UNREACHABLE);
    else
        gateway_retry_soon(self->gate);
}

proxy_client *proxy_client_open(gateway *gate, const char *world_name, const client_hello *hello,
                                notify_target reader)
{
    proxy_client *self = allocate(sizeof *self);
    *self =
        (proxy_client){.gate = gate, .hello = *hello, .is_waiting = true, .came_at = uv_hrtime()};
    snprintf(self->world, sizeof self->world, "%s", world_name);
    send_queue_init(&self->send_queue, reader);
    STAILQ_INIT(&self->early);
    TAILQ_INSERT_TAIL(&gate->waiting, self, link);
    find_way(self);
    return self;
}

send_queue *proxy_client_queue(proxy_client *self)
{
    return self->client ? &self->client->send_queue : &self->send_queue;
}

message_buffer *proxy_client_take(proxy_client *self)
{
    message_buffer *next = send_queue_pop(proxy_client_queue(self));
    if (self->tunnel && !self->is_waiting)
        fill_mailbox(self);
    return next;
}

void proxy_client_submit(proxy_client *self, buffer bytes, encoding format)
{
    forward(self, (tunnel_message){msg_Fragment_Kind_RELIABLE, format, bytes});
}

void proxy_client_refuse(proxy_client *self, span start, encoding format, const failure *why)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Oversized_schema, &(msg_Oversized){start, why->reason}, &bytes);
    forward(self, (tunnel_message){msg_Fragment_Kind_OVERSIZED, format, bytes});
}

bool proxy_client_is_busy(const proxy_client *self)
{
    if (self->client)
        return client_is_busy(self->client);
    return proxy_client_backlog(self) > (self->is_waiting ? MAX_EARLY_SIZE : 0);
}

size_t proxy_client_backlog(const proxy_client *self)
{
    if (self->client)
        return self->client->unanswered_size;
    return self->early_size + (self->tunnel ? tunnel_backlog(self->tunnel) : 0);
}

void proxy_client_leave(proxy_client *self)
{
    notify_cancel(&self->send_queue.notify_handle);
    self->send_queue.notify_handle.calls = (notify_target){0};
    self->has_left = true;
    if (!self->is_waiting)
        destroy(self);
    else if (STAILQ_EMPTY(&self->early))
        give_up(self, SEND_QUEUE_UNREACHABLE);
}

void proxy_clients_retry(gateway *gate)
{
    for (proxy_client *next, *each = TAILQ_FIRST(&gate->waiting); each; each = next) {
        next = TAILQ_NEXT(each, link);
        find_way(each);
    }
}

void proxy_clients_close(gateway *gate)
{
    for (proxy_client *next, *each = TAILQ_FIRST(&gate->waiting); each; each = next) {
        next = TAILQ_NEXT(each, link);
        give_up(each, SEND_QUEUE_WORLD_MOVED);
    }
    for (proxy_client *each = TAILQ_FIRST(&gate->passages); each; each = TAILQ_NEXT(each, link))
        send_queue_close(proxy_client_queue(each), SEND_QUEUE_WORLD_MOVED);
}

void proxy_clients_count(const gateway *gate, gateway_stats *figures)
{
    for (proxy_client *each = TAILQ_FIRST(&gate->passages); each; each = TAILQ_NEXT(each, link)) {
        figures->tunnelled += each->tunnel != NULL;
        figures->relayed += each->spectator.client != NULL;
    }
}
