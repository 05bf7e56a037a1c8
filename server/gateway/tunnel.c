#include "gateway/tunnel.h"

#include <search.h>
#include <stdlib.h>

#include "base/duration.h"

#define CLOSING_PATIENCE (60 * SECOND)

enum {
    PIECE_OVERHEAD = 128, ///< what a piece counts for beyond its bytes
};

typedef struct departure {
    STAILQ_ENTRY(departure) link;
    msg_Fragment_Kind kind;
    message_buffer *content;
} departure;

typedef struct arrival {
    STAILQ_ENTRY(arrival) link;
    tunnel_message content;
} arrival;

struct tunnel {
    LIST_ENTRY(tunnel) link;
    peer_link *far_end; ///< NULL once it has ended
    uint64_t number;
    bool is_opener;
    bool is_accepted;
    tunnel_listener user;   ///< all zeros once that has closed it
    msg_TunnelEnd end;      ///< as the far end gave it
    msg_TunnelEnd farewell; ///< to be given once all is sent
    uint64_t deadline;      ///< for that

    STAILQ_HEAD(, departure) departures;
    size_t sent; ///< of the first of them
    size_t backlog;
    int64_t credit;

    STAILQ_HEAD(, arrival) arrivals;
    buffer partial;
    size_t owed; ///< credit for what has come
};

static int by_number(const void *left, const void *right)
{
    const tunnel *a = left;
    const tunnel *b = right;
    return a->number != b->number ? (a->number > b->number ? 1 : -1) : a->is_opener - b->is_opener;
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

static tunnel *create(peer_link *far_end, uint64_t number, bool is_opener, tunnel_listener user)
{
    tunnel *self = allocate(sizeof *self);
    *self = (tunnel){.far_end = far_end,
                     .number = number,
                     .is_opener = is_opener,
                     .is_accepted = !is_opener,
                     .user = user,
                     .credit = TUNNEL_WINDOW};
    STAILQ_INIT(&self->departures);
    STAILQ_INIT(&self->arrivals);
    LIST_INSERT_HEAD(&far_end->tunnels, self, link);
    if (!tsearch(self, &far_end->tunnels_by_number, by_number))
        abort(); // out of memory
    return self;
}

tunnel *tunnel_open(peer_links *through, node_id to, const msg_OpenRequest *open,
                    tunnel_listener user)
{
    tunnel *self = create(peer_link_to(through, to), ++through->last_tunnel, true, user);
    transmit(self, PACKET(open, *open));
    return self;
}

tunnel *tunnel_accept(peer_link *opener, uint64_t number, tunnel_listener user)
{
    tunnel *self = create(opener, number, false, user);
    transmit(self, PACKET(accepted, true));
    return self;
}

void tunnel_refuse(peer_link *opener, uint64_t number, msg_TunnelEnd reason)
{
    transmit(&(tunnel){.far_end = opener, .number = number}, PACKET(end, reason));
}

static void remove_departure(tunnel *self)
{
    departure *first = STAILQ_FIRST(&self->departures);
    STAILQ_REMOVE_HEAD(&self->departures, link);
    self->backlog -= first->content->bytes.size + PIECE_OVERHEAD;
    self->sent = 0;
    message_release(first->content);
    free(first);
}

static bool remove_arrival(tunnel *self, tunnel_message *taken)
{
    arrival *first = STAILQ_FIRST(&self->arrivals);
    if (!first)
        return false;
    STAILQ_REMOVE_HEAD(&self->arrivals, link);
    *taken = first->content;
    free(first);
    return true;
}

static void detach(tunnel *self)
{
    LIST_REMOVE(self, link);
    tdelete(self, &self->far_end->tunnels_by_number, by_number);
    self->far_end = NULL;
    while (!STAILQ_EMPTY(&self->departures))
        remove_departure(self);
    buffer_free(&self->partial);
}

static void drop_arrivals(tunnel *self)
{
    for (tunnel_message dropped; remove_arrival(self, &dropped);)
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
    drop_arrivals(self);
    free(self);
}

static void send_piece(tunnel *self)
{
    const departure *first = STAILQ_FIRST(&self->departures);
    span whole = buffer_span(&first->content->bytes);
    size_t rest = whole.size - self->sent, most = peer_link_max_fragment(self->far_end);
    msg_Fragment fragment = {.bytes = {whole.data + self->sent, rest < most ? rest : most},
                             .more = rest > most,
                             .kind = first->kind,
                             .json = first->content->encoding == ENCODING_JSON};
    transmit(self, PACKET(fragment, fragment));
    self->credit -= (int64_t)fragment.bytes.size + PIECE_OVERHEAD;
    self->sent += fragment.bytes.size;
    if (!fragment.more)
        remove_departure(self);
}

static void send_on_credit(tunnel *self)
{
    while (self->credit > 0 && !STAILQ_EMPTY(&self->departures))
        send_piece(self);
}

void tunnel_send(tunnel *self, msg_Fragment_Kind kind, message_buffer *content)
{
    if (!self->far_end) {
        message_release(content);
        return;
    }
    departure *added = allocate(sizeof *added);
    *added = (departure){.kind = kind, .content = content};
    STAILQ_INSERT_TAIL(&self->departures, added, link);
    self->backlog += content->bytes.size + PIECE_OVERHEAD;
    send_on_credit(self);
}

static void give_credit(tunnel *self)
{
    if (!self->far_end || self->owed < TUNNEL_WINDOW / 4 || !STAILQ_EMPTY(&self->arrivals))
        return;
    transmit(self, PACKET(credit, (uint32_t)self->owed));
    self->owed = 0;
}

bool tunnel_take(tunnel *self, tunnel_message *taken)
{
    bool has_come = remove_arrival(self, taken);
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
    return STAILQ_EMPTY(&self->arrivals) ? self->end : msg_TunnelEnd_NOT_ENDED;
}

/// It may free the tunnel.
static void tell_news(tunnel *self)
{
    if (self->user.on_news) {
        self->user.on_news(self->user.context);
        return;
    }
    drop_arrivals(self);
    give_credit(self);
    if (self->backlog == 0)
        tunnel_abort(self, self->farewell);
}

void tunnel_close(tunnel *self, msg_TunnelEnd reason)
{
    if (!self)
        return;
    self->user = (tunnel_listener){0};
    self->farewell = reason;
    self->deadline = uv_hrtime() + CLOSING_PATIENCE;
    tell_news(self);
}

static void gather(tunnel *self, const msg_Fragment *fragment)
{
    buffer_append(&self->partial, fragment->bytes.data, fragment->bytes.size);
    self->owed += fragment->bytes.size + PIECE_OVERHEAD;
    if (!fragment->more) {
        arrival *added = allocate(sizeof *added);
        added->content = (tunnel_message){
            fragment->kind, fragment->json ? ENCODING_JSON : ENCODING_PROTOBUF, self->partial};
        STAILQ_INSERT_TAIL(&self->arrivals, added, link);
        self->partial = (buffer){0};
    }
    give_credit(self);
}

static void terminate(tunnel *self, msg_TunnelEnd reason)
{
    self->end = reason ? reason : msg_TunnelEnd_BROKEN;
    detach(self);
}

void tunnels_receive(peer_link *sender, const msg_Packet *packet)
{
    tunnel sought = {.number = packet->tunnel, .is_opener = !packet->from_opener};
    tunnel **found = (tunnel **)tfind(&sought, &sender->tunnels_by_number, by_number);
    if (!found)
        return;
    tunnel *self = *found;
    switch (packet->which_content) {
    case msg_Packet_accepted_tag:
        self->is_accepted = true;
        break;
    case msg_Packet_fragment_tag:
        gather(self, &packet->fragment);
        break;
    case msg_Packet_credit_tag:
        self->credit += packet->credit;
        send_on_credit(self);
        break;
    case msg_Packet_end_tag:
        terminate(self, packet->end);
        break;
    default:
        return;
    }
    tell_news(self);
}

/// A user closes no tunnel but its own, and one that it opens goes to the head of the list.
void tunnels_break(peer_link *lost)
{
    for (tunnel *next, *each = LIST_FIRST(&lost->tunnels); each; each = next) {
        next = LIST_NEXT(each, link);
        transmit(each, PACKET(end, msg_TunnelEnd_BROKEN));
        terminate(each, msg_TunnelEnd_BROKEN);
        tell_news(each);
    }
}

void tunnels_drop_overdue(peer_link *far_end)
{
    uint64_t now = uv_hrtime();
    for (tunnel *next, *each = LIST_FIRST(&far_end->tunnels); each; each = next) {
        next = LIST_NEXT(each, link);
        if (each->deadline && each->deadline < now)
            tunnel_abort(each, each->farewell);
    }
}
