/// Carries messages of any size between two nodes, both ways, whole and in order, or else breaks.
/// What is not taken at one end holds up the other. Only the loop's thread calls it.
#ifndef SERVER_GATEWAY_TUNNEL_H
#define SERVER_GATEWAY_TUNNEL_H

#include "gateway/peer_link.h"
#include "proto/message.h"

enum {
    /// How much may be in progress or not yet taken, in each direction, beside one message.
    TUNNEL_WINDOW = 256 << 10,
};

typedef struct tunnel tunnel;

/// A message that has come through.
typedef struct tunnel_message {
    msg_Fragment_Kind kind;
    encoding encoding;
    buffer bytes;
} tunnel_message;

/// Called when the tunnel has been accepted, has messages, has credit again, or has ended.
typedef struct tunnel_listener {
    void (*on_change)(void *context);
    void *context;
} tunnel_listener;

/// Its owner ends with tunnel_close, however the tunnel ends.
tunnel *tunnel_open(peer_links *links, node_id to, const msg_OpenRequest *open,
                    tunnel_listener listener);

/// These two answer a packet that holds an OpenRequest.
tunnel *tunnel_accept(peer_link *opener, uint64_t number, tunnel_listener listener);
void tunnel_refuse(peer_link *opener, uint64_t number, msg_TunnelEnd reason);

bool tunnel_is_accepted(const tunnel *self);

/// Takes the reference over, and queues the message if there is no credit.
void tunnel_send(tunnel *self, msg_Fragment_Kind kind, message_buffer *content);

/// The bytes that wait to be sent. The caller should send no more while there are any.
size_t tunnel_backlog(const tunnel *self);

/// False if none has come. The caller frees its bytes.
bool tunnel_take(tunnel *self, tunnel_message *taken);

/// Why it has ended, once all that came before that has been taken.
msg_TunnelEnd tunnel_end_reason(const tunnel *self);

/// What is queued is still sent, if the far end takes it within a minute. Takes NULL too.
void tunnel_close(tunnel *self, msg_TunnelEnd reason);

/// The same, but drops what is queued.
void tunnel_abort(tunnel *self, msg_TunnelEnd reason);

// For the link_handlers.

/// False if the packet is for no tunnel, as an OpenRequest is.
bool tunnels_receive(peer_link *sender, const msg_Packet *packet);

void tunnels_break(peer_link *lost);
void tunnels_drop_overdue(peer_link *far_end);

#endif
