#include "cluster/gateway.h"

#include <stdlib.h>

#include "cluster/envoy.h"
#include "cluster/passage.h"
#include "cluster/relay.h"

/// Asking again costs a busy owner another Welcome, so this is generous.
#define OPENING_PATIENCE (3 * SECOND)

enum {
    RETRY_MS = 20,
};

static const msg_Ending endings[] = {
    [MAILBOX_OPEN] = msg_Ending_NOT_ENDED,        [MAILBOX_OVERFLOWED] = msg_Ending_TOO_SLOW,
    [MAILBOX_WORLD_DELETED] = msg_Ending_DELETED, [MAILBOX_WORLD_MOVED] = msg_Ending_MOVED,
    [MAILBOX_NO_ROOM] = msg_Ending_NO_ROOM,
};

bool overture_is_in_vain(overture made, location where, uint64_t now)
{
    return where.epoch != made.epoch || now > made.time + OPENING_PATIENCE;
}

msg_Ending ending_for(mailbox_state state)
{
    return state < COUNT_OF(endings) ? endings[state] : msg_Ending_BROKEN;
}

mailbox_state mailbox_state_for(msg_Ending ending)
{
    for (size_t state = 0; state < COUNT_OF(endings); state++) {
        if (endings[state] == ending)
            return (mailbox_state)state;
    }
    return MAILBOX_WORLD_MOVED;
}

static void on_packet(void *context, peer_node *sender, const msg_Packet *packet)
{
    if (packet->which_content == msg_Packet_opening_tag)
        envoy_receive(context, sender, packet->tunnel, &packet->opening);
    else
        tunnels_receive(sender, packet);
}

static void on_news(void *reader)
{
    const tunnel_user *user = reader;
    user->on_news(user->context);
}

static void on_retry(uv_timer_t *timer)
{
    relays_attend(timer->data);
    passages_retry(timer->data);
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
    relays_attend(self);
    if (frame_total_size() + request_total_size() > self->max_buffered)
        envoys_expel_hoarders(self);
}

gateway *gateway_open(cluster *joined, directory *worlds, uv_loop_t *loop, uint64_t max_buffered,
                      failure *why)
{
    gateway *self = allocate(sizeof *self);
    *self = (gateway){.worlds = worlds, .max_buffered = max_buffered};
    exchange_handlers handlers = {on_packet, tunnels_break, tunnels_drop_overdue, self};
    if (!exchange_open(&self->exchange, joined, loop, handlers)) {
        free(self);
        fail(why, FAILURE_LIMIT, "the system has no thread to spare");
        return NULL;
    }
    TAILQ_INIT(&self->passages);
    TAILQ_INIT(&self->waiting);
    bell_open(&self->bell, loop, on_news);
    uv_timer_init(loop, &self->retry);
    self->retry.data = self;
    return self;
}

void gateway_stop(gateway *self)
{
    self->is_stopping = true;
    envoys_send_away(self);
    passages_send_away(self);
}

void gateway_close(gateway *self)
{
    gateway_stop(self);
    relays_close(self);
    for (peer_node *each = LIST_FIRST(&self->exchange.peers); each; each = LIST_NEXT(each, link))
        tunnels_break(each);
    exchange_close(&self->exchange);
    bell_close(&self->bell);
    uv_close((uv_handle_t *)&self->retry, NULL);
}

void gateway_free(gateway *self)
{
    free(self);
}

gateway_figures gateway_measure(const gateway *self)
{
    gateway_figures figures = {0};
    passages_count(self, &figures);
    envoys_count(self, &figures);
    relays_count(self, &figures);
    return figures;
}
