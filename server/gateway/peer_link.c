#include "gateway/peer_link.h"

#include <stdlib.h>

#include "base/log.h"
#include "proto/protobuf.h"

enum {
    ENVELOPE_VERSION = 1,
    MAX_ENVELOPE = 256 << 10,
    /// Silence is counted in rounds and not by the clock, so that a node that was itself frozen
    /// blames nobody.
    ROUND_MS = 200,
    ROUNDS_IF_DEAD = 3, ///< of silence from a node without a lease, for its last words to arrive
    ROUNDS_IF_ALIVE = 25,
    ROUNDS_UNTIL_FORGOTTEN = 300,
};

size_t peer_link_max_fragment(const peer_link *receiver)
{
    size_t most = receiver->links->cluster->traffic->max_message;
    return (most < MAX_ENVELOPE ? most : MAX_ENVELOPE) / 4;
}

/// Protobuf's fields may come in any order, so the heading goes after the packets.
static void seal(peer_link *receiver)
{
    peer_links *self = receiver->links;
    node_id sender = self->cluster->self;
    msg_Envelope heading = {
        .version = ENVELOPE_VERSION, .sender = sender.text, .number = ++receiver->last_sent};
    protobuf_encode(&msg_Envelope_schema, &heading, &receiver->packets);
    self->sent_bytes += receiver->packets.size;
    courier_send(self->courier, receiver->id, receiver->packets);
    receiver->packets = (buffer){0};
    receiver->was_written_to = true;
}

static void seal_all(uv_prepare_t *before_wait)
{
    peer_links *self = before_wait->data;
    for (peer_link *each = LIST_FIRST(&self->peers); each; each = LIST_NEXT(each, link)) {
        if (each->packets.size > 0)
            seal(each);
    }
    uv_prepare_stop(before_wait);
}

void peer_link_send(peer_link *receiver, msg_Packet packet)
{
    protobuf_encode(&msg_Envelope_schema, &(msg_Envelope){.packets = {&packet, 1}},
                    &receiver->packets);
    if (receiver->packets.size > 2 * peer_link_max_fragment(receiver))
        seal(receiver);
    else
        uv_prepare_start(&receiver->links->before_wait, seal_all);
}

peer_link *peer_link_to(peer_links *self, node_id id)
{
    peer_link *found = LIST_FIRST(&self->peers);
    while (found && !node_id_equal(found->id, id))
        found = LIST_NEXT(found, link);
    if (!found) {
        found = allocate(sizeof *found);
        *found = (peer_link){.links = self, .id = id};
        LIST_INSERT_HEAD(&self->peers, found, link);
    }
    if (LIST_EMPTY(&found->tunnels))
        found->silent_rounds = 0; // it has owed no sign of life
    return found;
}

static void lose(peer_link *lost, const char *cause)
{
    if (LIST_EMPTY(&lost->tunnels))
        return;
    log_info(NULL, "the tunnels to node %s are broken: %s", lost->id.text, cause);
    lost->links->losses++;
    lost->links->handlers.on_loss(lost);
}

static void open_envelope(peer_links *self, const msg_Envelope *envelope)
{
    peer_link *sender = peer_link_to(self, node_id_of(envelope->sender));
    if (sender->last_received > 0 && envelope->number != sender->last_received + 1)
        lose(sender, "NATS has lost a message");
    sender->last_received = envelope->number;
    sender->silent_rounds = 0;
    for (size_t i = 0; i < envelope->packets.count; i++)
        self->handlers.on_packet(self->handlers.context, sender, &envelope->packets.items[i]);
}

/// What cannot be read counts as lost.
static void receive(void *context, span bytes)
{
    peer_links *self = context;
    arena memory = {0};
    msg_Envelope envelope;
    failure why;
    self->received_bytes += bytes.size;
    if (protobuf_decode(&msg_Envelope_schema, bytes, &envelope, &memory, SIZE_MAX, &why) &&
        envelope.version == ENVELOPE_VERSION && span_of(envelope.sender).size == NODE_ID_DIGITS)
        open_envelope(self, &envelope);
    else
        log_debug(NULL, "a message from another node is not of version %d", ENVELOPE_VERSION);
    arena_free(&memory);
}

static void forget(peer_link *gone)
{
    LIST_REMOVE(gone, link);
    buffer_free(&gone->packets);
    free(gone);
}

static void check_on(peer_link *each)
{
    peer_links *self = each->links;
    uint32_t silence = ++each->silent_rounds;
    if (LIST_EMPTY(&each->tunnels)) {
        if (silence > ROUNDS_UNTIL_FORGOTTEN)
            forget(each);
        return;
    }
    if (!each->was_written_to)
        seal(each);
    each->was_written_to = false;
    if (silence > ROUNDS_IF_ALIVE)
        lose(each, "it has fallen silent");
    else if (silence > ROUNDS_IF_DEAD && !membership_is_alive(&self->cluster->membership, each->id))
        lose(each, "it has left the cluster");
    self->handlers.on_round(each);
}

static void on_round(uv_timer_t *timer)
{
    peer_links *self = timer->data;
    for (peer_link *next, *each = LIST_FIRST(&self->peers); each; each = next) {
        next = LIST_NEXT(each, link);
        check_on(each);
    }
}

bool peer_links_open(peer_links *self, cluster *joined, uv_loop_t *loop, link_handlers handlers)
{
    *self = (peer_links){.cluster = joined, .handlers = handlers};
    self->courier = courier_start(joined->traffic, joined->self, loop, receive, self);
    if (!self->courier)
        return false;
    uv_timer_init(loop, &self->rounds);
    uv_prepare_init(loop, &self->before_wait);
    self->rounds.data = self->before_wait.data = self;
    uv_timer_start(&self->rounds, on_round, ROUND_MS, ROUND_MS);
    return true;
}

void peer_links_close(peer_links *self)
{
    seal_all(&self->before_wait);
    for (peer_link *next, *each = LIST_FIRST(&self->peers); each; each = next) {
        next = LIST_NEXT(each, link);
        forget(each);
    }
    courier_stop(self->courier);
    uv_close((uv_handle_t *)&self->rounds, NULL);
    uv_close((uv_handle_t *)&self->before_wait, NULL);
}
