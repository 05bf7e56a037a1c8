#include "cluster/envoy.h"

#include <stdlib.h>

#include "codec/protobuf.h"
#include "store/seal.h"

#define RELAY_VERSION "simulation " SIMULATION_VERSION_TEXT

typedef struct envoy {
    LIST_ENTRY(envoy) link;
    tunnel_user user;
    tunnel *tunnel;
    guest *guest;
} envoy;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_ENVOY(each, way)                                                                      \
    for (envoy *each = LIST_FIRST(&(way)->envoys); each; each = LIST_NEXT(each, link))
// NOLINTEND(bugprone-macro-parentheses)

msg_Opening opening_for(const char *world_name, const introduction *hello)
{
    return (msg_Opening){
        .world = world_name,
        .role = hello->rights.role,
        .confined = hello->rights.confined,
        .identity = hello->rights.identity,
        .json = hello->encoding == ENCODING_JSON,
        .quiet = hello->quiet,
        .name = hello->name,
        .session = hello->session,
        .relay_version = hello->is_liaison ? RELAY_VERSION : NULL,
    };
}

#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%s", span_of(text).data)

static introduction introduction_in(const msg_Opening *opening)
{
    introduction hello = {.rights = {.role = opening->role, .confined = opening->confined},
                          .encoding = opening->json ? ENCODING_JSON : ENCODING_PROTOBUF,
                          .quiet = opening->quiet,
                          .is_liaison = span_of(opening->relay_version).size > 0};
    COPY_TEXT(hello.rights.identity, opening->identity);
    COPY_TEXT(hello.name, opening->name);
    COPY_TEXT(hello.session, opening->session);
    return hello;
}

static void refuse_oversized(guest *sender, parcel delivered)
{
    arena memory = {0};
    msg_Oversized told;
    failure why;
    if (protobuf_decode(&msg_Oversized_schema, buffer_span(&delivered.bytes), &told, &memory,
                        SIZE_MAX, &why)) {
        fail(&why, FAILURE_LIMIT, "%s", span_of(told.reason).data);
        guest_refuse(sender, told.start, delivered.encoding, &why);
    }
    arena_free(&memory);
    buffer_free(&delivered.bytes);
}

void deliver_parcel(guest *sender, parcel delivered)
{
    if (sender->liaison)
        guest_pass_on(sender, delivered.bytes);
    else if (delivered.kind == msg_Piece_Kind_OVERSIZED)
        refuse_oversized(sender, delivered);
    else
        guest_submit(sender, delivered.bytes, delivered.encoding);
}

static void dismiss(envoy *self, msg_Ending reason)
{
    bool drops_queue = reason == msg_Ending_TOO_SLOW || reason == msg_Ending_NO_ROOM;
    (drops_queue ? tunnel_abort : tunnel_close)(self->tunnel, reason);
    guest_leave(self->guest);
    LIST_REMOVE(self, link);
    free(self);
}

/// While the tunnel is full, frames stay in the mailbox, under its limits, as for a slow socket.
static void send_frames(envoy *self, bool sends_all)
{
    bool is_snapshot;
    for (frame *next; (sends_all || tunnel_backlog(self->tunnel) == 0) &&
                      (next = mailbox_take_marked(&self->guest->mailbox, &is_snapshot));)
        tunnel_send(self->tunnel, is_snapshot ? msg_Piece_Kind_SNAPSHOT : msg_Piece_Kind_RELIABLE,
                    next);
}

static void attend(void *context)
{
    envoy *self = context;
    for (parcel next; !guest_is_busy(self->guest) && tunnel_take(self->tunnel, &next);)
        deliver_parcel(self->guest, next);
    mailbox_state state = self->guest->mailbox.state; // first, so that no last frame is missed
    send_frames(self, state != MAILBOX_OPEN);
    if (state != MAILBOX_OPEN || tunnel_ending(self->tunnel))
        dismiss(self, ending_for(state));
}

static msg_Ending check_opening(const gateway *way, const msg_Opening *opening)
{
    span version = span_of(opening->relay_version);
    if (way->is_stopping)
        return msg_Ending_NOT_HERE;
    if (version.size > 0 && !span_is(version, RELAY_VERSION))
        return msg_Ending_OTHER_VERSION;
    // Commands outlast their tunnels, so coming back must not be a way to queue more.
    bool has_backlog = request_total_size() > way->max_buffered && opening->role != msg_Role_ADMIN;
    return has_backlog ? msg_Ending_NO_ROOM : msg_Ending_NOT_ENDED;
}

void envoy_receive(gateway *way, peer_node *opener, uint64_t number, const msg_Opening *opening)
{
    msg_Ending refusal = check_opening(way, opening);
    introduction hello = introduction_in(opening);
    envoy *self = allocate(sizeof *self);
    self->user = (tunnel_user){attend, self};
    if (!refusal)
        self->guest = directory_join(way->worlds, span_of(opening->world).data, &hello,
                                     (summons){&way->bell, &self->user});
    if (!self->guest) {
        tunnel_refuse(opener, number, refusal ? refusal : msg_Ending_NOT_HERE);
        free(self);
        return;
    }
    self->tunnel = tunnel_accept(opener, number, self->user);
    LIST_INSERT_HEAD(&way->envoys, self, link);
}

void envoys_send_away(gateway *way)
{
    for (envoy *next, *each = LIST_FIRST(&way->envoys); each; each = next) {
        next = LIST_NEXT(each, link);
        mailbox_close(&each->guest->mailbox, MAILBOX_WORLD_MOVED);
        attend(each);
    }
}

void envoys_expel_hoarders(gateway *way)
{
    envoy *hoarder = NULL;
    size_t most = 0, count = 0;
    EACH_ENVOY(each, way)
    {
        size_t held = each->guest->unanswered_size + mailbox_size(&each->guest->mailbox) +
                      tunnel_backlog(each->tunnel);
        hoarder = held > most ? each : hoarder;
        most = held > most ? held : most;
        count++;
    }
    if (hoarder && most > way->max_buffered / count)
        dismiss(hoarder, msg_Ending_NO_ROOM);
}

void envoys_count(const gateway *way, gateway_figures *figures)
{
    EACH_ENVOY(each, way)
    ++*(each->guest->liaison ? &figures->feeds : &figures->envoys);
}
