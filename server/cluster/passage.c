#include "cluster/passage.h"

#include <stdlib.h>

#include "cluster/envoy.h"
#include "cluster/relay.h"
#include "codec/protobuf.h"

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
    parcel content;
} early_message;

struct passage {
    TAILQ_ENTRY(passage) link;
    gateway *way;
    char world[MAX_WORLD_NAME_BYTES + 1];
    introduction hello;
    mailbox mailbox; ///< unless it has a guest
    bool is_waiting;
    bool has_left; ///< while it waited, with messages that are still to be applied
    bool was_busy;
    uint64_t came_at;
    overture asked;
    STAILQ_HEAD(, early_message) early; ///< what the client sent while it waited
    size_t early_size;

    tunnel *tunnel;
    guest *guest; ///< of a replica, or of the world itself
    spectator spectator;
};

static void forward(passage *self, parcel sent)
{
    if (self->is_waiting) {
        early_message *kept = allocate(sizeof *kept);
        kept->content = sent;
        STAILQ_INSERT_TAIL(&self->early, kept, link);
        self->early_size += sent.bytes.size + MAILBOX_FRAME_OVERHEAD;
    } else if (self->guest) {
        deliver_parcel(self->guest, sent);
    } else if (self->tunnel) {
        tunnel_send(self->tunnel, sent.kind, frame_of_bytes(sent.bytes, sent.encoding));
    } else {
        buffer_free(&sent.bytes);
    }
    self->was_busy |= passage_is_busy(self);
}

static void destroy(passage *self)
{
    TAILQ_REMOVE(&self->way->passages, self, link);
    tunnel_close(self->tunnel, msg_Ending_LEFT);
    spectator_leave(&self->spectator);
    if (self->guest)
        guest_leave(self->guest);
    mailbox_destroy(&self->mailbox);
    free(self);
}

/// It frees the passage if its client has left.
static void end_wait(passage *self)
{
    self->is_waiting = false;
    TAILQ_REMOVE(&self->way->waiting, self, link);
    TAILQ_INSERT_TAIL(&self->way->passages, self, link);
    for (early_message *first; (first = STAILQ_FIRST(&self->early)); free(first)) {
        STAILQ_REMOVE_HEAD(&self->early, link);
        forward(self, first->content);
    }
    self->early_size = 0;
    if (self->has_left)
        destroy(self);
    else if (self->was_busy)
        mailbox_ring(passage_mailbox(self));
}

static void drop_tunnel(passage *self)
{
    tunnel_abort(self->tunnel, msg_Ending_LEFT);
    self->tunnel = NULL;
}

static void give_up(passage *self, mailbox_state reason)
{
    drop_tunnel(self);
    mailbox_close(&self->mailbox, reason);
    end_wait(self);
}

/// Snapshots take each other's place here as they do at the owner. All else holds the tunnel up.
static void fill_mailbox(passage *self)
{
    for (parcel next;
         mailbox_size(&self->mailbox) < TUNNEL_WINDOW && tunnel_take(self->tunnel, &next);) {
        frame *content = frame_of_bytes(next.bytes, next.encoding);
        if (next.kind == msg_Piece_Kind_SNAPSHOT)
            mailbox_post_snapshot(&self->mailbox, content);
        else
            mailbox_post(&self->mailbox, content);
        frame_release(content);
    }
    if (tunnel_ending(self->tunnel))
        mailbox_close(&self->mailbox, mailbox_state_for(tunnel_ending(self->tunnel)));
}

static void hear_answer(passage *self)
{
    msg_Ending ending = tunnel_ending(self->tunnel);
    if (tunnel_is_accepted(self->tunnel))
        end_wait(self);
    else if (ending == msg_Ending_NO_ROOM)
        give_up(self, MAILBOX_NO_ROOM);
    else if (ending)
        drop_tunnel(self); // and ask again
}

static void on_tunnel_news(void *context)
{
    passage *self = context;
    if (self->is_waiting) {
        hear_answer(self);
        return;
    }
    fill_mailbox(self);
    if (self->was_busy && !passage_is_busy(self)) {
        self->was_busy = false;
        mailbox_ring(&self->mailbox);
    }
}

static void approach(passage *self, location where, uint64_t now)
{
    gateway *way = self->way;
    summons reader = self->mailbox.cord.calls;
    if (where.is == WORLD_HERE) {
        self->guest = directory_join(way->worlds, self->world, &self->hello, reader);
        return;
    }
    relay *nearby = self->hello.rights.role == msg_Role_VIEWER
                        ? relay_for(way, self->world, where.epoch)
                        : NULL;
    if (nearby) {
        self->guest = relay_admit(nearby, &self->spectator, &self->hello, reader);
    } else if (where.is == WORLD_ELSEWHERE) {
        msg_Opening opening = opening_for(self->world, &self->hello);
        self->tunnel =
            tunnel_open(&way->exchange, where.owner, &opening, (tunnel_user){on_tunnel_news, self});
        self->asked = (overture){now, where.epoch};
    }
}

static void find_way(passage *self)
{
    uint64_t now = uv_hrtime();
    location where = cluster_locate(self->way->exchange.cluster, self->world);
    if (self->tunnel && overture_is_in_vain(self->asked, where, now))
        drop_tunnel(self);
    if (!self->tunnel && where.is != WORLD_UNKNOWN)
        approach(self, where, now);
    if (self->guest)
        end_wait(self);
    else if (where.is == WORLD_UNKNOWN && now > self->came_at + NEWS_PATIENCE)
        give_up(self, MAILBOX_NO_WORLD);
    else if (now > self->came_at + OWNER_PATIENCE)
        give_up(self, MAILBOX_UNREACHABLE);
    else
        gateway_retry_soon(self->way);
}

passage *passage_open(gateway *way, const char *world_name, const introduction *hello,
                      summons reader)
{
    passage *self = allocate(sizeof *self);
    *self = (passage){.way = way, .hello = *hello, .is_waiting = true, .came_at = uv_hrtime()};
    snprintf(self->world, sizeof self->world, "%s", world_name);
    mailbox_init(&self->mailbox, reader);
    STAILQ_INIT(&self->early);
    TAILQ_INSERT_TAIL(&way->waiting, self, link);
    find_way(self);
    return self;
}

mailbox *passage_mailbox(passage *self)
{
    return self->guest ? &self->guest->mailbox : &self->mailbox;
}

frame *passage_take(passage *self)
{
    frame *next = mailbox_take(passage_mailbox(self));
    if (self->tunnel && !self->is_waiting)
        fill_mailbox(self);
    return next;
}

void passage_submit(passage *self, buffer bytes, encoding format)
{
    forward(self, (parcel){msg_Piece_Kind_RELIABLE, format, bytes});
}

void passage_refuse(passage *self, span start, encoding format, const failure *why)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Oversized_schema, &(msg_Oversized){start, why->reason}, &bytes);
    forward(self, (parcel){msg_Piece_Kind_OVERSIZED, format, bytes});
}

bool passage_is_busy(const passage *self)
{
    if (self->guest)
        return guest_is_busy(self->guest);
    return passage_backlog(self) > (self->is_waiting ? MAX_EARLY_SIZE : 0);
}

size_t passage_backlog(const passage *self)
{
    if (self->guest)
        return self->guest->unanswered_size;
    return self->early_size + (self->tunnel ? tunnel_backlog(self->tunnel) : 0);
}

void passage_leave(passage *self)
{
    cord_cut(&self->mailbox.cord);
    self->mailbox.cord.calls = (summons){0};
    self->has_left = true;
    if (!self->is_waiting)
        destroy(self);
    else if (STAILQ_EMPTY(&self->early))
        give_up(self, MAILBOX_UNREACHABLE);
}

void passages_retry(gateway *way)
{
    for (passage *next, *each = TAILQ_FIRST(&way->waiting); each; each = next) {
        next = TAILQ_NEXT(each, link);
        find_way(each);
    }
}

void passages_send_away(gateway *way)
{
    for (passage *next, *each = TAILQ_FIRST(&way->waiting); each; each = next) {
        next = TAILQ_NEXT(each, link);
        give_up(each, MAILBOX_WORLD_MOVED);
    }
    for (passage *each = TAILQ_FIRST(&way->passages); each; each = TAILQ_NEXT(each, link))
        mailbox_close(passage_mailbox(each), MAILBOX_WORLD_MOVED);
}

void passages_count(const gateway *way, gateway_figures *figures)
{
    for (passage *each = TAILQ_FIRST(&way->passages); each; each = TAILQ_NEXT(each, link)) {
        figures->tunnelled += each->tunnel != NULL;
        figures->relayed += each->spectator.guest != NULL;
    }
}
