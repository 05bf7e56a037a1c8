/// This process as a node of a cluster. Any thread may call it, and only joining and closing block.
#ifndef SERVER_CLUSTER_CLUSTER_H
#define SERVER_CLUSTER_CLUSTER_H

#include "cluster/node_id.h"
#include "nats/bus.h"
#include "room/settings.h"
#include "store/token_store.h"

typedef struct cluster cluster;

/// Connects, and makes the streams and buckets that are missing. NULL if it fails.
///
/// It changes `worlds` so that a registry that is opened with them is this node's:
/// registry_start takes the lease, and registry_stop drains the node unless that has been done.
cluster *cluster_join(const cluster_settings *settings, room_settings *worlds, failure *why);

/// The one that has changed these settings, or NULL.
cluster *cluster_of(const room_settings *worlds);

/// After its registry has been freed. Takes NULL too.
void cluster_close(cluster *closed);

/// A connection for clients' traffic, which cannot hold up the lease and the journals.
nats_conn *cluster_client_conn(cluster *joined);

node_id cluster_self(const cluster *joined);

/// The caller closes it, before the cluster.
token_store *cluster_open_tokens(cluster *joined);

/// These two are for `cluster status`.
void cluster_set_address(cluster *joined, const char *url);
void cluster_set_clients(cluster *joined, uint32_t connections);

typedef enum location_kind {
    WORLD_UNKNOWN,    ///< the cluster has none of that name, as far as this node has heard
    WORLD_HERE,       ///< registry_join finds it, unless it leaves just then
    WORLD_ELSEWHERE,  ///< that node may still be loading it, or may just have died
    WORLD_IN_TRANSIT, ///< it has no living owner, or this node is loading it
} location_kind;

typedef struct location {
    location_kind is;
    node_id owner;  ///< if it is here or elsewhere
    uint64_t epoch; ///< grows whenever the world gets an owner
} location;

/// From memory. While NATS is away it gives what was last known.
location cluster_locate(cluster *joined, const char *name);

/// False once that node has left or its lease has run out.
bool cluster_is_alive(cluster *joined, node_id node);

/// Starts handing this node's worlds to the others. Those that none takes stay until
/// registry_stop. `on_drained`, unless NULL, is called once on another thread, at the latest
/// within registry_stop.
void cluster_drain(cluster *joined, void (*on_drained)(void *context), void *context);

#endif
