#include "gateway/proxy_client.h"

#include <stdlib.h>

#include "gateway/proxy_server.h"
#include "gateway/relay.h"
#include "proto/protobuf.h"

/// For a world to get an owner that answers: a failover, with time to spare.
#define OWNER_TIMEOUT (10 * SECOND)
/// For this node to hear of a world that another has just made.
#define NEW_WORLD_TIMEOUT (300 * MILLISECOND)

enum {
    /// Up to this, a waiting client is still read, and its pings are answered.
    MAX_EARLY_SIZE = 32 << 10,
};

typedef struct early_message {
    STAILQ_ENTRY(early_message) link;
    tunnel_message content;
} early_message;

typedef struct proxy_client {
    TAILQ_ENTRY(proxy_client) link;
    gateway *gate;
    char world[MAX_WORLD_NAME_BYTES + 1];
    client_hello hello;
    send_queue send_queue; ///< unless `client` is set
    bool is_waiting;
    bool has_left; ///< while it waited, with messages that are still to be applied
    bool was_busy;
    uint64_t connected_at;
    open_attempt attempt;
    STAILQ_HEAD(, early_message) early; ///< what the client sent while it waited
    size_t early_size;

    tunnel *tunnel;
    struct client *client; ///< of a replica, or of the world itself
    spectator spectator;
} proxy_client;

static send_queue *queue_of(void *target)
{
    proxy_client *self = target;
    return self->client ? &self->client->send_queue : &self->send_queue;
}

static size_t backlog(const void *target)
{
    const proxy_client *self = target;
    if (self->client)
        return local_route.backlog(self->client);
    return self->early_size + (self->tunnel ? tunnel_backlog(self->tunnel) : 0);
}

static bool is_busy(const void *target)
{
    const proxy_client *self = target;
    if (self->client)
        return client_is_busy(self->client);
    return backlog(self) > (self->is_waiting ? MAX_EARLY_SIZE : 0);
}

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
    self->was_busy |= is_busy(self);
}

static void destroy(proxy_client *self)
{
    TAILQ_REMOVE(&self->gate->routed, self, link);
    tunnel_close(self->tunnel, msg_TunnelEnd_LEFT);
    spectator_leave(&self->spectator);
    if (self->client)
        client_leave(self->client);
    send_queue_destroy(&self->send_queue);
    free(self);
}

/// It frees `self` if its client has left.
static void end_wait(proxy_client *self)
{
    self->is_waiting = false;
    TAILQ_REMOVE(&self->gate->waiting, self, link);
    TAILQ_INSERT_TAIL(&self->gate->routed, self, link);
    for (early_message *first; (first = STAILQ_FIRST(&self->early)); free(first)) {
        STAILQ_REMOVE_HEAD(&self->early, link);
        forward(self, first->content);
    }
    self->early_size = 0;
    if (self->has_left)
        destroy(self);
    else if (self->was_busy)
        send_queue_notify(queue_of(self));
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
static void fill_queue(proxy_client *self)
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

static void on_open_answered(proxy_client *self)
{
    msg_TunnelEnd end = tunnel_end_reason(self->tunnel);
    if (tunnel_is_accepted(self->tunnel))
        end_wait(self);
    else if (end == msg_TunnelEnd_NO_ROOM)
        give_up(self, SEND_QUEUE_BUFFERS_FULL);
    else if (end)
        drop_tunnel(self); // and ask again
}

static void on_tunnel_changed(void *context)
{
    proxy_client *self = context;
    if (self->is_waiting) {
        on_open_answered(self);
        return;
    }
    fill_queue(self);
    if (self->was_busy && !is_busy(self)) {
        self->was_busy = false;
        send_queue_notify(&self->send_queue);
    }
}

static void try_connect(proxy_client *self, location where, uint64_t now)
{
    gateway *gate = self->gate;
    notify_target reader = self->send_queue.notify_handle.target;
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
        self->tunnel = tunnel_open(&gate->links, where.owner, &open,
                                   (tunnel_listener){on_tunnel_changed, self});
        self->attempt = (open_attempt){now, where.epoch};
    }
}

static void find_route(proxy_client *self)
{
    uint64_t now = uv_hrtime();
    location where = cluster_locate(self->gate->node, self->world);
    if (self->tunnel && open_attempt_is_stale(self->attempt, where, now))
        drop_tunnel(self);
    if (!self->tunnel && where.kind != WORLD_UNKNOWN)
        try_connect(self, where, now);
    if (self->client)
        end_wait(self);
    else if (where.kind == WORLD_UNKNOWN && now > self->connected_at + NEW_WORLD_TIMEOUT)
        give_up(self, SEND_QUEUE_NO_WORLD);
    else if (now > self->connected_at + OWNER_TIMEOUT)
        give_up(self, SEND_QUEUE_UNREACHABLE);
    else
        gateway_retry_soon(self->gate);
}

static message_buffer *pop(void *target)
{
    proxy_client *self = target;
    message_buffer *next = send_queue_pop(queue_of(self));
    if (self->tunnel && !self->is_waiting)
        fill_queue(self);
    return next;
}

static void submit(void *self, buffer bytes, encoding format)
{
    forward(self, (tunnel_message){msg_Fragment_Kind_RELIABLE, format, bytes});
}

static void refuse(void *self, span start, encoding format, const failure *why)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Oversized_schema, &(msg_Oversized){start, why->reason}, &bytes);
    forward(self, (tunnel_message){msg_Fragment_Kind_OVERSIZED, format, bytes});
}

static void leave(void *target)
{
    proxy_client *self = target;
    notify_cancel(&self->send_queue.notify_handle);
    self->send_queue.notify_handle.target = (notify_target){0};
    self->has_left = true;
    if (!self->is_waiting)
        destroy(self);
    else if (STAILQ_EMPTY(&self->early))
        give_up(self, SEND_QUEUE_UNREACHABLE);
}

route proxy_client_open(gateway *gate, const char *world_name, const client_hello *hello,
                        notify_target reader)
{
    static const route_ops ops = {queue_of, pop, submit, refuse, is_busy, backlog, leave};
    proxy_client *self = allocate(sizeof *self);
    *self = (proxy_client){
        .gate = gate, .hello = *hello, .is_waiting = true, .connected_at = uv_hrtime()};
    snprintf(self->world, sizeof self->world, "%s", world_name);
    send_queue_init(&self->send_queue, reader);
    STAILQ_INIT(&self->early);
    TAILQ_INSERT_TAIL(&gate->waiting, self, link);
    find_route(self);
    return (route){&ops, self};
}

void proxy_clients_retry(gateway *gate)
{
    for (proxy_client *next, *each = TAILQ_FIRST(&gate->waiting); each; each = next) {
        next = TAILQ_NEXT(each, link);
        find_route(each);
    }
}

void proxy_clients_close(gateway *gate)
{
    for (proxy_client *next, *each = TAILQ_FIRST(&gate->waiting); each; each = next) {
        next = TAILQ_NEXT(each, link);
        give_up(each, SEND_QUEUE_WORLD_MOVED);
    }
    for (proxy_client *each = TAILQ_FIRST(&gate->routed); each; each = TAILQ_NEXT(each, link))
        send_queue_close(queue_of(each), SEND_QUEUE_WORLD_MOVED);
}

void proxy_clients_count(const gateway *gate, gateway_stats *stats)
{
    for (proxy_client *each = TAILQ_FIRST(&gate->routed); each; each = TAILQ_NEXT(each, link)) {
        stats->tunnelled += each->tunnel != NULL;
        stats->relayed += each->spectator.client != NULL;
    }
}
