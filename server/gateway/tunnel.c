#include "gateway/tunnel.h"

#include <stdlib.h>

#include "base/duration.h"

#define CLOSE_TIMEOUT (60 * SECOND)

enum {
    FRAGMENT_OVERHEAD = 128, ///< what a fragment counts for beyond its bytes
};

typedef struct outgoing_message {
    STAILQ_ENTRY(outgoing_message) link;
    msg_Fragment_Kind kind;
    message_buffer *content;
} outgoing_message;

typedef struct incoming_message {
    STAILQ_ENTRY(incoming_message) link;
    tunnel_message content;
} incoming_message;

struct tunnel {

    peer_link *far_end; ///< NULL once it has ended
    uint64_t number;
    bool is_opener;
    bool is_accepted;
    tunnel_listener listener;   ///< all zeros once that has closed it
    msg_TunnelEnd end;          ///< as the far end gave it
    msg_TunnelEnd close_reason; ///< to be given once all is sent
    uint64_t deadline;          ///< for that

    STAILQ_HEAD(, outgoing_message) outgoing;
    size_t sent; ///< of the first of them
    size_t backlog;
    int64_t credit;

    STAILQ_HEAD(, incoming_message) incoming;
    buffer partial;
    size_t credit_due; ///< credit for what has come
};

/// Two nodes may choose the same number.
typedef struct tunnel_key {
    uint64_t number, is_opener;
} tunnel_key;

/// Where the link keeps its pointer to the tunnel, or NULL.
static tunnel **find(const peer_link *link, tunnel_key key)
{
    return (tunnel **)map_find(&link->tunnels, MAP_KEY(key));
}

#define PACKET(member, ...)                                                                        \
    (msg_Packet)                                                                                   \
    {                                                                                              \
        .which_content = msg_Packet_##member##_tag, .member = __VA_ARGS__                          \
    }

static void transmit(const tunnel *self, msg_Packet packet)
{
    packet.tunnel = self->number;
    packet.from_opener = self->is_opener;
    peer_link_send(self->far_end, packet);
}

static tunnel *create(peer_link *far_end, uint64_t number, bool is_opener, tunnel_listener listener)
{
    tunnel *self = allocate(sizeof *self);
    *self = (tunnel){.far_end = far_end,
                     .number = number,
                     .is_opener = is_opener,
                     .is_accepted = !is_opener,
                     .listener = listener,
                     .credit = TUNNEL_WINDOW};
    STAILQ_INIT(&self->outgoing);
    STAILQ_INIT(&self->incoming);
    tunnel_key key = {number, is_opener};
    *(tunnel **)map_ensure(&far_end->tunnels, MAP_KEY(key), sizeof(tunnel *)) = self;
    return self;
}

tunnel *tunnel_open(peer_links *links, node_id to, const msg_OpenRequest *open,
                    tunnel_listener listener)
{
    tunnel *self = create(peer_link_to(links, to), ++links->last_tunnel, true, listener);
    transmit(self, PACKET(open, *open));
    return self;
}

tunnel *tunnel_accept(peer_link *opener, uint64_t number, tunnel_listener listener)
{
    tunnel *self = create(opener, number, false, listener);
    transmit(self, PACKET(accepted, true));
    return self;
}

void tunnel_refuse(peer_link *opener, uint64_t number, msg_TunnelEnd reason)
{
    transmit(&(tunnel){.far_end = opener, .number = number}, PACKET(end, reason));
}

static void pop_outgoing(tunnel *self)
{
    outgoing_message *first = STAILQ_FIRST(&self->outgoing);
    STAILQ_REMOVE_HEAD(&self->outgoing, link);
    self->backlog -= first->content->bytes.size + FRAGMENT_OVERHEAD;
    self->sent = 0;
    message_release(first->content);
    free(first);
}

static bool pop_incoming(tunnel *self, tunnel_message *taken)
{
    incoming_message *first = STAILQ_FIRST(&self->incoming);
    if (!first)
        return false;
    STAILQ_REMOVE_HEAD(&self->incoming, link);
    *taken = first->content;
    free(first);
    return true;
}

static void detach(tunnel *self)
{
    map_remove(&self->far_end->tunnels,
               (void *)find(self->far_end, (tunnel_key){self->number, self->is_opener}));
    self->far_end = NULL;
    while (!STAILQ_EMPTY(&self->outgoing))
        pop_outgoing(self);
    buffer_free(&self->partial);
}

static void drop_incoming(tunnel *self)
{
    for (tunnel_message dropped; pop_incoming(self, &dropped);)
        buffer_free(&dropped.bytes);
}

void tunnel_abort(tunnel *self, msg_TunnelEnd reason)
{
    if (!self)
        return;
    if (self->far_end) {
        transmit(self, PACKET(end, reason));
        detach(self);
    }
    drop_incoming(self);
    free(self);
}

static void send_fragment(tunnel *self)
{
    const outgoing_message *first = STAILQ_FIRST(&self->outgoing);
    span whole = buffer_span(&first->content->bytes);
    size_t rest = whole.size - self->sent, most = peer_link_max_fragment(self->far_end);
    msg_Fragment fragment = {.bytes = {whole.data + self->sent, rest < most ? rest : most},
                             .more = rest > most,
                             .kind = first->kind,
                             .json = first->content->encoding == ENCODING_JSON};
    transmit(self, PACKET(fragment, fragment));
    self->credit -= (int64_t)fragment.bytes.size + FRAGMENT_OVERHEAD;
    self->sent += fragment.bytes.size;
    if (!fragment.more)
        pop_outgoing(self);
}

static void send_on_credit(tunnel *self)
{
    while (self->credit > 0 && !STAILQ_EMPTY(&self->outgoing))
        send_fragment(self);
}

void tunnel_send(tunnel *self, msg_Fragment_Kind kind, message_buffer *content)
{
    if (!self->far_end) {
        message_release(content);
        return;
    }
    outgoing_message *added = allocate(sizeof *added);
    *added = (outgoing_message){.kind = kind, .content = content};
    STAILQ_INSERT_TAIL(&self->outgoing, added, link);
    self->backlog += content->bytes.size + FRAGMENT_OVERHEAD;
    send_on_credit(self);
}

static void give_credit(tunnel *self)
{
    if (!self->far_end || self->credit_due < TUNNEL_WINDOW / 4 || !STAILQ_EMPTY(&self->incoming))
        return;
    transmit(self, PACKET(credit, (uint32_t)self->credit_due));
    self->credit_due = 0;
}

bool tunnel_take(tunnel *self, tunnel_message *taken)
{
    bool has_come = pop_incoming(self, taken);
    give_credit(self);
    return has_come;
}

bool tunnel_is_accepted(const tunnel *self)
{
    return self->is_accepted;
}

size_t tunnel_backlog(const tunnel *self)
{
    return self->backlog;
}

msg_TunnelEnd tunnel_end_reason(const tunnel *self)
{
    return STAILQ_EMPTY(&self->incoming) ? self->end : msg_TunnelEnd_NOT_ENDED;
}

/// It may free the tunnel.
static void notify_listener(tunnel *self)
{
    if (self->listener.on_change) {
        self->listener.on_change(self->listener.context);
        return;
    }
    drop_incoming(self);
    give_credit(self);
    if (self->backlog == 0)
        tunnel_abort(self, self->close_reason);
}

void tunnel_close(tunnel *self, msg_TunnelEnd reason)
{
    if (!self)
        return;
    self->listener = (tunnel_listener){0};
    self->close_reason = reason;
    self->deadline = uv_hrtime() + CLOSE_TIMEOUT;
    notify_listener(self);
}

static void assemble(tunnel *self, const msg_Fragment *fragment)
{
    buffer_append(&self->partial, fragment->bytes.data, fragment->bytes.size);
    self->credit_due += fragment->bytes.size + FRAGMENT_OVERHEAD;
    if (!fragment->more) {
        incoming_message *added = allocate(sizeof *added);
        added->content = (tunnel_message){
            fragment->kind, fragment->json ? ENCODING_JSON : ENCODING_PROTOBUF, self->partial};
        STAILQ_INSERT_TAIL(&self->incoming, added, link);
        self->partial = (buffer){0};
    }
    give_credit(self);
}

static void terminate(tunnel *self, msg_TunnelEnd reason)
{
    self->end = reason ? reason : msg_TunnelEnd_BROKEN;
    detach(self);
}

bool tunnels_receive(peer_link *sender, const msg_Packet *packet)
{
    tunnel **found = find(sender, (tunnel_key){packet->tunnel, !packet->from_opener});
    if (!found)
        return false;
    tunnel *self = *found;
    switch (packet->which_content) {
    case msg_Packet_accepted_tag:
        self->is_accepted = true;
        break;
    case msg_Packet_fragment_tag:
        assemble(self, &packet->fragment);
        break;
    case msg_Packet_credit_tag:
        self->credit += packet->credit;
        send_on_credit(self);
        break;
    case msg_Packet_end_tag:
        terminate(self, packet->end);
        break;
    default:
        return true;
    }
    notify_listener(self);
    return true;
}

/// A listener closes no tunnel but its own, and one that it opens comes last, and stays.
void tunnels_break(peer_link *lost)
{
    for (size_t left = map_count(&lost->tunnels); left > 0; left--) {
        tunnel *each = *(tunnel **)map_first(&lost->tunnels);
        transmit(each, PACKET(end, msg_TunnelEnd_BROKEN));
        terminate(each, msg_TunnelEnd_BROKEN);
        notify_listener(each);
    }
}

void tunnels_drop_overdue(peer_link *far_end)
{
    uint64_t now = uv_hrtime();
    MAP_EACH (tunnel *const, slot, &far_end->tunnels) {
        tunnel *each = *slot;
        if (each->deadline && each->deadline < now)
            tunnel_abort(each, each->close_reason);
    }
}
