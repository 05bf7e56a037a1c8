/// A node's regular round: it fetches what it has missed, settles its own worlds, and, if it has
/// the lowest id, finds nodes for those that have none.
#ifndef SERVER_CLUSTER_PATROL_H
#define SERVER_CLUSTER_PATROL_H

#include "base/duration.h"

#define PATROL_INTERVAL (250 * MILLISECOND)
#define LEADER_WATCH_INTERVAL SECOND
#define LOSS_WATCH_INTERVAL SECOND

/// `context` is the cluster.
void patrol_go_round(void *context);

/// The node with the lowest id keeps the leaders of the journal's volumes apart. This can wait for
/// seconds, so it has rounds of its own.
void patrol_watch_leaders(void *context);

/// Looks whether NATS has lost what this node still knows, and has that written again.
void patrol_watch_for_loss(void *context);

#endif
