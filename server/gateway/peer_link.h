/// This node's traffic with its peers: packets in numbered envelopes, and signs of life. Core NATS
/// may lose a message, so a gap in the numbers or a silence is told as the loss of the peer.
/// Only the loop's thread calls it.
#ifndef SERVER_GATEWAY_PEER_LINK_H
#define SERVER_GATEWAY_PEER_LINK_H

#include <sys/queue.h>

#include "cluster/cluster.h"
#include "gateway/courier.h"
#include "messages.h"

typedef struct peer_link {
    LIST_ENTRY(peer_link) link;
    struct peer_links *links;
    node_id id;
    buffer packets; ///< of the next envelope
    uint64_t last_sent, last_received;
    uint32_t silent_rounds; ///< since it last sent anything
    bool was_written_to;    ///< in this round
    /// While there are any, both sides give signs of life. The list is tunnel.c's, like the tree.
    LIST_HEAD(, tunnel) tunnels;
    void *tunnels_by_number;
} peer_link;

typedef struct link_handlers {
    void (*on_packet)(void *context, peer_link *sender, const msg_Packet *packet);
    /// Something from it has been lost, or it has fallen silent.
    void (*on_loss)(peer_link *lost);
    /// Once a round, for each peer.
    void (*on_round)(peer_link *each);
    void *context;
} link_handlers;

typedef struct peer_links {
    cluster *cluster;
    courier *courier;
    link_handlers handlers;
    uv_timer_t rounds;
    uv_prepare_t before_wait;
    LIST_HEAD(, peer_link) peers;
    uint64_t last_tunnel;
    uint64_t sent_bytes, received_bytes, losses;
} peer_links;

/// False if the system has no thread to spare.
bool peer_links_open(peer_links *self, cluster *joined, uv_loop_t *loop, link_handlers handlers);

/// No peer may have tunnels. The exchange must last for another round of the loop.
void peer_links_close(peer_links *self);

/// It lasts for as long as it has tunnels.
peer_link *peer_link_to(peer_links *self, node_id id);

/// The most bytes that a packet may carry.
size_t peer_link_max_fragment(const peer_link *receiver);

/// All that one round of the loop sends to a peer shares an envelope, as far as it fits.
void peer_link_send(peer_link *receiver, msg_Packet packet);

#endif
