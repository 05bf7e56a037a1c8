/// Carries messages of any size between two nodes, both ways, whole and in order, or else breaks.
/// What is not taken at one end holds up the other. Only the loop's thread calls it.
#ifndef SERVER_CLUSTER_TUNNEL_H
#define SERVER_CLUSTER_TUNNEL_H

#include "cluster/exchange.h"
#include "host/frame.h"

enum {
    /// How much may be under way or not yet taken, in each direction, beside one message.
    TUNNEL_WINDOW = 256 << 10,
};

typedef struct tunnel tunnel;

/// A message that has come through.
typedef struct parcel {
    msg_Piece_Kind kind;
    encoding encoding;
    buffer bytes;
} parcel;

/// Called when the tunnel has been accepted, has parcels, has room again, or has ended.
typedef struct tunnel_user {
    void (*on_news)(void *context);
    void *context;
} tunnel_user;

/// Its user ends with tunnel_close, however the tunnel ends.
tunnel *tunnel_open(exchange *through, node_id to, const msg_Opening *opening, tunnel_user user);

/// These two answer a packet that holds an Opening.
tunnel *tunnel_accept(peer_node *opener, uint64_t number, tunnel_user user);
void tunnel_refuse(peer_node *opener, uint64_t number, msg_Ending reason);

bool tunnel_is_accepted(const tunnel *self);

/// Takes the reference over, and queues the message if there is no room.
void tunnel_send(tunnel *self, msg_Piece_Kind kind, frame *content);

/// The bytes that wait to be sent. The user should send no more while there are any.
size_t tunnel_backlog(const tunnel *self);

/// False if none has come. The caller frees its bytes.
bool tunnel_take(tunnel *self, parcel *taken);

/// Why it has ended, once all that came before that has been taken.
msg_Ending tunnel_ending(const tunnel *self);

/// What is queued is still sent, if the far end takes it within a minute. Takes NULL too.
void tunnel_close(tunnel *self, msg_Ending reason);

/// The same, but drops what is queued.
void tunnel_abort(tunnel *self, msg_Ending reason);

// For the exchange's handlers.

/// Takes any packet but an Opening.
void tunnels_receive(peer_node *sender, const msg_Packet *packet);

void tunnels_break(peer_node *lost);
void tunnels_drop_overdue(peer_node *far_end);

#endif
