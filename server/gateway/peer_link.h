/// This node's links to its peers: packets in numbered envelopes, and keepalives. Core NATS may
/// lose a message, so a gap in the numbers or a silence is told as the loss of the peer.
///
/// Only the loop's thread calls it. Other threads talk to NATS, so that the loop never waits for
/// it. The queues between them have no limit, since tunnels have theirs.
#ifndef SERVER_GATEWAY_PEER_LINK_H
#define SERVER_GATEWAY_PEER_LINK_H

#include <sys/queue.h>

#include "cluster/cluster.h"

typedef struct peer_link {
    struct peer_links *links;
    node_id id;
    buffer packets; ///< of the next envelope
    uint64_t last_sent, last_received;
    uint32_t silent_rounds; ///< since it last sent anything
    bool was_written_to;    ///< in this round
    map tunnels; ///< which tunnel.c keeps. While there are any, both sides send keepalives.
} peer_link;

typedef struct link_handlers {
    void (*on_packet)(void *context, peer_link *sender, const msg_Packet *packet);
    /// Something from it has been lost, or it has fallen silent.
    void (*on_loss)(peer_link *lost);
    /// Once a round, for each link.
    void (*on_round)(peer_link *each);
    void *context;
} link_handlers;

typedef struct peer_links {
    cluster *node;
    link_handlers handlers;
    map by_node;
    uv_timer_t rounds;
    uv_prepare_t before_wait;
    uint64_t last_tunnel;
    uint64_t sent_bytes, received_bytes, losses;

    thread_pool *sender; ///< of one thread, which keeps the order
    nats_subscription *subscription;
    uv_async_t has_received;
    uv_mutex_t lock; ///< for the next
    STAILQ_HEAD(, queued_envelope) received;
} peer_links;

/// Also if it fails, `self` must last for another round of the loop.
bool peer_links_open(peer_links *self, cluster *node, uv_loop_t *loop, link_handlers handlers,
                     failure *why);

/// Sends what is queued. No link may have tunnels, and `self` must last for another round of the
/// loop.
void peer_links_close(peer_links *self);

/// It lasts for as long as it has tunnels.
peer_link *peer_link_to(peer_links *self, node_id id);

/// The most bytes that a packet may carry.
size_t peer_link_max_fragment(const peer_link *receiver);

/// All that one round of the loop sends to a peer shares an envelope, as far as it fits.
void peer_link_send(peer_link *receiver, msg_Packet packet);

#endif
