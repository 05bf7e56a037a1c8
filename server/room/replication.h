/// The feed that a room sends to its replicas on other nodes: a checkpoint, then its records and
/// its ticks. Each replica is a peer among the clients, and the feed is encoded once for all.
#ifndef SERVER_ROOM_REPLICATION_H
#define SERVER_ROOM_REPLICATION_H

#include "client/broadcast.h"
#include "sim/sim.h"

static inline bool has_replicas(const client_list *clients)
{
    return clients->peer_count > 0 && !clients->is_replica;
}

/// These two do nothing without replicas. What they add goes out with replication_flush.
void replicate_record(client_list *clients, const msg_Record *record);
void replicate_beat(client_list *clients, const ticker *clock);

/// Sends the feed, and the tick that the world has reached. A new replica gets a checkpoint.
void replication_flush(client_list *clients, struct sim *sim);

/// Tells a new peer who is there, after the checkpoint unless that is NULL.
void replication_sync_peer(client_list *clients, peer_state *peer, const buffer *checkpoint);

/// Takes in what the replicas have said about their spectators.
void replication_receive(client_list *clients);

#endif
