#include "gateway/gateway.h"

#include <stdlib.h>

#include "gateway/proxy_client.h"
#include "gateway/proxy_server.h"
#include "gateway/relay.h"

/// Asking again costs a busy owner another Welcome, so this is generous.
#define OPENING_PATIENCE (3 * SECOND)

enum {
    RETRY_MS = 20,
};

static const msg_TunnelEnd endings[] = {
    [SEND_QUEUE_OPEN] = msg_TunnelEnd_NOT_ENDED,
    [SEND_QUEUE_OVERFLOWED] = msg_TunnelEnd_TOO_SLOW,
    [SEND_QUEUE_WORLD_DELETED] = msg_TunnelEnd_DELETED,
    [SEND_QUEUE_WORLD_MOVED] = msg_TunnelEnd_MOVED,
    [SEND_QUEUE_NO_ROOM] = msg_TunnelEnd_NO_ROOM,
};

bool open_attempt_is_stale(open_attempt made, location where, uint64_t now)
{
    return where.epoch != made.epoch || now > made.time + OPENING_PATIENCE;
}

msg_TunnelEnd ending_for(send_queue_state state)
{
    return state < COUNT_OF(endings) ? endings[state] : msg_TunnelEnd_BROKEN;
}

send_queue_state send_queue_state_for(msg_TunnelEnd end)
{
    for (size_t state = 0; state < COUNT_OF(endings); state++) {
        if (endings[state] == end)
            return (send_queue_state)state;
    }
    return SEND_QUEUE_WORLD_MOVED;
}

static void on_packet(void *context, peer_link *sender, const msg_Packet *packet)
{
    if (packet->which_content == msg_Packet_open_tag)
        proxy_server_accept(context, sender, packet->tunnel, &packet->open);
    else
        tunnels_receive(sender, packet);
}

static void on_news(void *reader)
{
    const tunnel_listener *user = reader;
    user->on_news(user->context);
}

static void on_retry(uv_timer_t *timer)
{
    relays_update(timer->data);
    proxy_clients_retry(timer->data);
}

void gateway_retry_soon(gateway *self)
{
    if (!uv_is_active((uv_handle_t *)&self->retry))
        uv_timer_start(&self->retry, on_retry, RETRY_MS, 0);
}

void gateway_retry_now(gateway *self)
{
    uv_timer_start(&self->retry, on_retry, 0, 0);
}

void gateway_sweep(gateway *self)
{
    relays_update(self);
    if (message_total_size() + request_total_size() > self->max_buffered)
        proxy_servers_evict(self);
}

gateway *gateway_open(cluster *joined, struct registry *worlds, uv_loop_t *loop,
                      uint64_t max_buffered, failure *why)
{
    gateway *self = allocate(sizeof *self);
    *self = (gateway){.worlds = worlds, .max_buffered = max_buffered};
    link_handlers handlers = {on_packet, tunnels_break, tunnels_drop_overdue, self};
    if (!peer_links_open(&self->links, joined, loop, handlers)) {
        free(self);
        fail(why, FAILURE_LIMIT, "the system has no thread to spare");
        return NULL;
    }
    TAILQ_INIT(&self->passages);
    TAILQ_INIT(&self->waiting);
    notifier_open(&self->notifier, loop, on_news);
    uv_timer_init(loop, &self->retry);
    self->retry.data = self;
    return self;
}

void gateway_stop(gateway *self)
{
    self->is_stopping = true;
    proxy_servers_close(self);
    proxy_clients_close(self);
}

void gateway_close(gateway *self)
{
    gateway_stop(self);
    relays_close(self);
    for (peer_link *each = LIST_FIRST(&self->links.peers); each; each = LIST_NEXT(each, link))
        tunnels_break(each);
    peer_links_close(&self->links);
    notifier_close(&self->notifier);
    uv_close((uv_handle_t *)&self->retry, NULL);
}

void gateway_free(gateway *self)
{
    free(self);
}

gateway_stats gateway_measure(const gateway *self)
{
    gateway_stats figures = {0};
    proxy_clients_count(self, &figures);
    proxy_servers_count(self, &figures);
    relays_count(self, &figures);
    return figures;
}
