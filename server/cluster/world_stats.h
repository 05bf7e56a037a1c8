/// What the other nodes have last said of their worlds, so that listWorlds need not ask them.
#ifndef SERVER_CLUSTER_WORLD_STATS_H
#define SERVER_CLUSTER_WORLD_STATS_H

#include "base/rate_limiter.h"
#include "cluster/assignments.h"

typedef struct world_stats {
    assignments *assignments;
    nats_subscription *subscription;
    uv_mutex_t lock;
    map reports;             ///< a buffer with a WorldInfo for each world
    rate_limiter publishing; ///< for the one thread that publishes
} world_stats;

void world_stats_init(world_stats *self, assignments *known);
bool world_stats_start(world_stats *self, nats_conn *conn, failure *why);
void world_stats_stop(world_stats *self);
void world_stats_destroy(world_stats *self);

void world_stats_publish(nats_conn *conn, msg_WorldList here);

void world_stats_put(world_stats *self, const msg_WorldInfo *report);
void world_stats_remove(world_stats *self, const char *world);

/// Every world of the cluster. Of one that no report has come for, it has the name alone.
msg_WorldList world_stats_list(world_stats *self, msg_WorldList here, arena *memory);

#endif
