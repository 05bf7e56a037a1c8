/// The commands that concern the whole cluster, as host/placement.h describes them.
#ifndef SERVER_CLUSTER_ERRANDS_H
#define SERVER_CLUSTER_ERRANDS_H

#include "cluster/node.h"

void errand_create(placement *base, const char *name, production taken, receipt *done);
void errand_erase(placement *base, const char *name, receipt *done);
void errand_gather(placement *base, string_list names, receipt *done);

/// Frees the production.
buffer checkpoint_of(const char *name, production taken);

/// Stores a world, and then claims it for `taker`, which may be no node. This node must hold a
/// lease. Unless it `replaces`, it fails if the cluster has a world of that name.
bool found_world(cluster *node, const char *name, history past, node_id taker, bool replaces,
                 failure *why);

#endif
