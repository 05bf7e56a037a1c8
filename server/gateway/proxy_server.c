#include "gateway/proxy_server.h"

#include <stdlib.h>

#include "proto/protobuf.h"
#include "sim/checkpoint.h"

#define RELAY_VERSION "simulation " SIMULATION_VERSION_TEXT

typedef struct proxy_server {
    LIST_ENTRY(proxy_server) link;
    tunnel_listener listener;
    tunnel *tunnel;
    struct client *client;
} proxy_server;

static const msg_TunnelEnd tunnel_ends[] = {
    [SEND_QUEUE_OPEN] = msg_TunnelEnd_NOT_ENDED,
    [SEND_QUEUE_OVERFLOWED] = msg_TunnelEnd_TOO_SLOW,
    [SEND_QUEUE_WORLD_DELETED] = msg_TunnelEnd_DELETED,
    [SEND_QUEUE_WORLD_MOVED] = msg_TunnelEnd_MOVED,
    [SEND_QUEUE_BUFFERS_FULL] = msg_TunnelEnd_NO_ROOM,
};

static msg_TunnelEnd tunnel_end_for(send_queue_state state)
{
    return state < COUNT_OF(tunnel_ends) ? tunnel_ends[state] : msg_TunnelEnd_BROKEN;
}

send_queue_state send_queue_state_for(msg_TunnelEnd end)
{
    for (size_t state = 0; state < COUNT_OF(tunnel_ends); state++) {
        if (tunnel_ends[state] == end)
            return (send_queue_state)state;
    }
    return SEND_QUEUE_WORLD_MOVED;
}

msg_OpenRequest open_request_for(const char *world_name, const client_hello *hello)
{
    return (msg_OpenRequest){
        .world = world_name,
        .role = hello->permissions.role,
        .confined = hello->permissions.confined,
        .identity = hello->permissions.identity,
        .json = hello->encoding == ENCODING_JSON,
        .quiet = hello->quiet,
        .name = hello->name,
        .session = hello->session,
        .relay_version = hello->is_peer ? RELAY_VERSION : NULL,
        .only_seat = hello->permissions.only_seat,
        .expires = (uint64_t)hello->permissions.expires,
    };
}

#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%s", span_of(text).data)

static client_hello hello_in(const msg_OpenRequest *open)
{
    client_hello hello = {.permissions = {.role = open->role,
                                          .confined = open->confined,
                                          .expires = (int64_t)open->expires},
                          .encoding = open->json ? ENCODING_JSON : ENCODING_PROTOBUF,
                          .quiet = open->quiet,
                          .is_peer = span_of(open->relay_version).size > 0};
    COPY_TEXT(hello.permissions.identity, open->identity);
    COPY_TEXT(hello.permissions.only_seat, open->only_seat);
    COPY_TEXT(hello.name, open->name);
    COPY_TEXT(hello.session, open->session);
    return hello;
}

static void refuse_oversized(struct client *sender, tunnel_message delivered)
{
    arena memory = {0};
    msg_Oversized oversized;
    failure why;
    if (protobuf_decode(&msg_Oversized_schema, buffer_span(&delivered.bytes), &oversized, &memory,
                        SIZE_MAX, &why)) {
        fail(&why, FAILURE_LIMIT, "%s", span_of(oversized.reason).data);
        client_refuse(sender, oversized.start, delivered.encoding, &why);
    }
    arena_free(&memory);
    buffer_free(&delivered.bytes);
}

void deliver_to_client(struct client *sender, tunnel_message delivered)
{
    if (sender->peer)
        client_submit_feed(sender, delivered.bytes);
    else if (delivered.kind == msg_Fragment_Kind_OVERSIZED)
        refuse_oversized(sender, delivered);
    else
        client_submit(sender, delivered.bytes, delivered.encoding);
}

static void destroy(proxy_server *self, msg_TunnelEnd reason)
{
    bool drops_queue = reason == msg_TunnelEnd_TOO_SLOW || reason == msg_TunnelEnd_NO_ROOM;
    (drops_queue ? tunnel_abort : tunnel_close)(self->tunnel, reason);
    client_leave(self->client);
    LIST_REMOVE(self, link);
    free(self);
}

/// While the tunnel is full, messages stay in the send queue, under its limits, as for a slow
/// socket.
static void send_messages(proxy_server *self, bool sends_all)
{
    bool is_snapshot;
    for (message_buffer *next;
         (sends_all || tunnel_backlog(self->tunnel) == 0) &&
         (next = send_queue_pop_marked(&self->client->send_queue, &is_snapshot));)
        tunnel_send(self->tunnel,
                    is_snapshot ? msg_Fragment_Kind_SNAPSHOT : msg_Fragment_Kind_RELIABLE, next);
}

static void update(void *context)
{
    proxy_server *self = context;
    for (tunnel_message next; !client_is_busy(self->client) && tunnel_take(self->tunnel, &next);)
        deliver_to_client(self->client, next);
    send_queue_state state =
        self->client->send_queue.state; // first, so that no last message is missed
    send_messages(self, state != SEND_QUEUE_OPEN);
    if (state != SEND_QUEUE_OPEN || tunnel_end_reason(self->tunnel))
        destroy(self, tunnel_end_for(state));
}

static msg_TunnelEnd check_request(const gateway *gate, const msg_OpenRequest *open)
{
    span version = span_of(open->relay_version);
    if (gate->is_stopping)
        return msg_TunnelEnd_NOT_HERE;
    if (version.size > 0 && !span_is(version, RELAY_VERSION))
        return msg_TunnelEnd_OTHER_VERSION;
    // Commands outlast their tunnels, so coming back must not be a way to queue more.
    bool has_backlog = request_total_size() > gate->max_buffered && open->role != msg_Role_ADMIN;
    return has_backlog ? msg_TunnelEnd_NO_ROOM : msg_TunnelEnd_NOT_ENDED;
}

void proxy_server_accept(gateway *gate, peer_link *opener, uint64_t number,
                         const msg_OpenRequest *open)
{
    msg_TunnelEnd refusal = check_request(gate, open);
    client_hello hello = hello_in(open);
    proxy_server *self = allocate(sizeof *self);
    self->listener = (tunnel_listener){update, self};
    if (!refusal)
        self->client = registry_join(gate->worlds, span_of(open->world).data, &hello,
                                     (notify_target){&gate->notifier, &self->listener});
    if (!self->client) {
        tunnel_refuse(opener, number, refusal ? refusal : msg_TunnelEnd_NOT_HERE);
        free(self);
        return;
    }
    self->tunnel = tunnel_accept(opener, number, self->listener);
    LIST_INSERT_HEAD(&gate->proxy_servers, self, link);
}

void proxy_servers_close(gateway *gate)
{
    for (proxy_server *next, *each = LIST_FIRST(&gate->proxy_servers); each; each = next) {
        next = LIST_NEXT(each, link);
        send_queue_close(&each->client->send_queue, SEND_QUEUE_WORLD_MOVED);
        update(each);
    }
}

void proxy_servers_evict(gateway *gate)
{
    proxy_server *largest = NULL;
    size_t most = 0, count = 0;
    proxy_server *each = NULL;
    LIST_FOREACH (each, &gate->proxy_servers, link) {
        size_t held = each->client->unanswered_size + send_queue_size(&each->client->send_queue) +
                      tunnel_backlog(each->tunnel);
        largest = held > most ? each : largest;
        most = held > most ? held : most;
        count++;
    }
    if (largest && most > gate->max_buffered / count)
        destroy(largest, msg_TunnelEnd_NO_ROOM);
}

void proxy_servers_count(const gateway *gate, gateway_stats *stats)
{
    const proxy_server *each = NULL;
    LIST_FOREACH (each, &gate->proxy_servers, link)
        ++*(each->client->peer ? &stats->feeds : &stats->remote_clients);
}
