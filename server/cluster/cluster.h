/// This process as a node of a cluster. Any thread may call it, and only opening and closing block.
#ifndef SERVER_CLUSTER_CLUSTER_H
#define SERVER_CLUSTER_CLUSTER_H

#include "cluster/node.h"

/// Connects, and makes the streams and buckets that are missing. NULL if it fails.
///
/// It changes `worlds` so that a registry that is opened with them is this node's: registry_start
/// takes the lease, and registry_stop drains the node unless that has been done.
cluster *cluster_join(const cluster_settings *settings, room_settings *worlds, failure *why);

/// Connects and reads, but takes no lease and runs no world. NULL if it fails.
cluster *cluster_open_admin(const cluster_settings *settings, bool may_create, failure *why);

/// After its registry has been freed. Takes NULL too.
void cluster_close(cluster *node);

typedef enum location_kind {
    WORLD_UNKNOWN,    ///< the cluster has none of that name, as far as this node has heard
    WORLD_HERE,       ///< registry_join finds it, unless it leaves just then
    WORLD_ELSEWHERE,  ///< that node may still be loading it, or may just have died
    WORLD_IN_TRANSIT, ///< it has no living owner, or this node is loading it
} location_kind;

typedef struct location {
    location_kind kind;
    node_id owner;  ///< if it is here or elsewhere
    uint64_t epoch; ///< grows whenever the world gets an owner
} location;

/// From memory. While NATS is away it gives what was last known.
location cluster_locate(cluster *node, const char *name);

#endif
