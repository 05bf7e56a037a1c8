/// This node's traffic with its peers: packets in numbered envelopes, and signs of life. Core NATS
/// may lose a message, so a gap in the numbers or a silence is told as the loss of the peer.
/// Only the loop's thread calls it.
#ifndef SERVER_CLUSTER_EXCHANGE_H
#define SERVER_CLUSTER_EXCHANGE_H

#include <sys/queue.h>

#include "cluster/cluster.h"
#include "cluster/courier.h"
#include "messages.h"

typedef struct peer_node {
    LIST_ENTRY(peer_node) link;
    struct exchange *exchange;
    node_id id;
    buffer packets; ///< of the next envelope
    uint64_t last_sent, last_received;
    uint32_t silent_rounds; ///< since it last sent anything
    bool was_written_to;    ///< in this round
    /// While there are any, both sides give signs of life. The list is tunnel.c's, like the tree.
    LIST_HEAD(, tunnel) tunnels;
    void *tunnels_by_number;
} peer_node;

typedef struct exchange_handlers {
    void (*on_packet)(void *context, peer_node *sender, const msg_Packet *packet);
    /// Something from it has been lost, or it has fallen silent.
    void (*on_loss)(peer_node *lost);
    /// Once a round, for each peer.
    void (*on_round)(peer_node *each);
    void *context;
} exchange_handlers;

typedef struct exchange {
    cluster *cluster;
    courier *courier;
    exchange_handlers handlers;
    uv_timer_t rounds;
    uv_prepare_t before_wait;
    LIST_HEAD(, peer_node) peers;
    uint64_t last_tunnel;
    uint64_t sent_bytes, received_bytes, losses;
} exchange;

/// False if the system has no thread to spare.
bool exchange_open(exchange *self, cluster *joined, uv_loop_t *loop, exchange_handlers handlers);

/// No peer may have tunnels. The exchange must last for another round of the loop.
void exchange_close(exchange *self);

/// It lasts for as long as it has tunnels.
peer_node *exchange_peer(exchange *self, node_id id);

/// The most bytes that a packet may carry.
size_t peer_max_piece(const peer_node *receiver);

/// All that one round of the loop sends to a peer shares an envelope, as far as it fits.
void peer_send(peer_node *receiver, msg_Packet packet);

#endif
