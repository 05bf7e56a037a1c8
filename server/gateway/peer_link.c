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
    ROUNDS_IF_DEAD = 3, ///< of silence from a node without a lease, for its last messages to arrive
    ROUNDS_IF_ALIVE = 25,
    ROUNDS_UNTIL_FORGOTTEN = 300,
};

/// On its way between the loop and NATS.
typedef struct queued_envelope {
    STAILQ_ENTRY(queued_envelope) link; ///< if it was received
    nats_conn *conn;                    ///< if it is to be sent, like the next
    node_id to;
    buffer bytes;
} queued_envelope;

/// Returns the next.
static queued_envelope *discard(queued_envelope *done)
{
    queued_envelope *next = STAILQ_NEXT(done, link);
    buffer_free(&done->bytes);
    free(done);
    return next;
}

static subject topic_of(node_id node)
{
    return subject_of("gate.%s", node.text);
}

static void publish(void *context)
{
    queued_envelope *sent = context;
    nats_publish(sent->conn, topic_of(sent->to).text, buffer_span(&sent->bytes));
    discard(sent);
}

size_t peer_link_max_fragment(const peer_link *receiver)
{
    size_t most = receiver->links->node->traffic->max_message;
    return (most < MAX_ENVELOPE ? most : MAX_ENVELOPE) / 4;
}

/// Protobuf's fields may come in any order, so the header goes after the packets.
static void flush(peer_link *receiver)
{
    peer_links *self = receiver->links;
    node_id sender = self->node->self;
    msg_Envelope header = {
        .version = ENVELOPE_VERSION, .sender = sender.text, .number = ++receiver->last_sent};
    protobuf_encode(&msg_Envelope_schema, &header, &receiver->packets);
    self->sent_bytes += receiver->packets.size;
    queued_envelope *sent = allocate(sizeof *sent);
    *sent = (queued_envelope){
        .conn = self->node->traffic, .to = receiver->id, .bytes = receiver->packets};
    if (!thread_pool_submit(self->sender, publish, sent))
        discard(sent); // like any other loss
    receiver->packets = (buffer){0};
    receiver->was_written_to = true;
}

static void flush_all(uv_prepare_t *before_wait)
{
    peer_links *self = before_wait->data;
    MAP_EACH (peer_link, each, &self->by_node) {
        if (each->packets.size > 0)
            flush(each);
    }
    uv_prepare_stop(before_wait);
}

void peer_link_send(peer_link *receiver, msg_Packet packet)
{
    protobuf_encode(&msg_Envelope_schema, &(msg_Envelope){.packets = {&packet, 1}},
                    &receiver->packets);
    if (receiver->packets.size > 2 * peer_link_max_fragment(receiver))
        flush(receiver);
    else
        uv_prepare_start(&receiver->links->before_wait, flush_all);
}

peer_link *peer_link_to(peer_links *self, node_id id)
{
    peer_link *found = map_ensure(&self->by_node, span_of(id.text), sizeof *found);
    found->links = self;
    found->id = id;
    if (map_count(&found->tunnels) == 0)
        found->silent_rounds = 0; // it has owed no keepalive
    return found;
}

static void report_loss(peer_link *lost, const char *cause)
{
    if (map_count(&lost->tunnels) == 0)
        return;
    log_info(NULL, "the tunnels to node %s are broken: %s", lost->id.text, cause);
    lost->links->losses++;
    lost->links->handlers.on_loss(lost);
}

static void open_envelope(peer_links *self, const msg_Envelope *envelope)
{
    peer_link *sender = peer_link_to(self, node_id_of(envelope->sender));
    if (sender->last_received > 0 && envelope->number != sender->last_received + 1)
        report_loss(sender, "NATS has lost a message");
    sender->last_received = envelope->number;
    sender->silent_rounds = 0;
    for (size_t i = 0; i < envelope->packets.count; i++)
        self->handlers.on_packet(self->handlers.context, sender, &envelope->packets.items[i]);
}

/// What cannot be read counts as lost.
static void receive(peer_links *self, span bytes)
{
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

/// On the subscription's thread.
static void on_message(void *context, const nats_message *message)
{
    peer_links *self = context;
    queued_envelope *added = allocate(sizeof *added);
    buffer_append(&added->bytes, message->bytes.data, message->bytes.size);
    uv_mutex_lock(&self->lock);
    STAILQ_INSERT_TAIL(&self->received, added, link);
    uv_mutex_unlock(&self->lock);
    uv_async_send(&self->has_received);
}

static void on_received(uv_async_t *handle)
{
    peer_links *self = handle->data;
    uv_mutex_lock(&self->lock);
    queued_envelope *each = STAILQ_FIRST(&self->received);
    STAILQ_INIT(&self->received);
    uv_mutex_unlock(&self->lock);
    for (; each; each = discard(each))
        receive(self, buffer_span(&each->bytes));
}

static void forget(peer_link *gone)
{
    buffer_free(&gone->packets);
    map_remove(&gone->links->by_node, gone);
}

static void check_link(peer_link *each)
{
    peer_links *self = each->links;
    uint32_t silence = ++each->silent_rounds;
    if (map_count(&each->tunnels) == 0) {
        if (silence > ROUNDS_UNTIL_FORGOTTEN)
            forget(each);
        return;
    }
    if (!each->was_written_to)
        flush(each);
    each->was_written_to = false;
    if (silence > ROUNDS_IF_ALIVE)
        report_loss(each, "it has fallen silent");
    else if (silence > ROUNDS_IF_DEAD && !membership_is_alive(&self->node->membership, each->id))
        report_loss(each, "it has left the cluster");
    self->handlers.on_round(each);
}

static void on_round(uv_timer_t *timer)
{
    peer_links *self = timer->data;
    MAP_EACH (peer_link, each, &self->by_node)
        check_link(each);
}

bool peer_links_open(peer_links *self, cluster *node, uv_loop_t *loop, link_handlers handlers,
                     failure *why)
{
    *self = (peer_links){.node = node, .handlers = handlers, .sender = thread_pool_create(1)};
    STAILQ_INIT(&self->received);
    uv_mutex_init(&self->lock);
    uv_async_init(loop, &self->has_received, on_received);
    uv_timer_init(loop, &self->rounds);
    uv_prepare_init(loop, &self->before_wait);
    self->has_received.data = self->rounds.data = self->before_wait.data = self;
    uv_timer_start(&self->rounds, on_round, ROUND_MS, ROUND_MS);
    self->subscription =
        nats_subscribe(node->traffic, topic_of(node->self).text, on_message, self, why);
    if (!self->subscription)
        peer_links_close(self);
    return self->subscription != NULL;
}

void peer_links_close(peer_links *self)
{
    flush_all(&self->before_wait);
    MAP_EACH (peer_link, each, &self->by_node)
        forget(each);
    thread_pool_free(self->sender);
    nats_unsubscribe(self->subscription);
    for (queued_envelope *each = STAILQ_FIRST(&self->received); each;)
        each = discard(each);
    uv_mutex_destroy(&self->lock);
    uv_close((uv_handle_t *)&self->has_received, NULL);
    uv_close((uv_handle_t *)&self->rounds, NULL);
    uv_close((uv_handle_t *)&self->before_wait, NULL);
}
