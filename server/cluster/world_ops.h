/// The operations on worlds that concern several nodes: those of registry_backend_ops, and those
/// that other nodes call.
#ifndef SERVER_CLUSTER_WORLD_OPS_H
#define SERVER_CLUSTER_WORLD_OPS_H

#include "cluster/rpc.h"

rpc_handler world_op_serve;

void world_op_create(registry_backend *base, const char *name, struct sim taken, wait_group *done);
void world_op_delete(registry_backend *base, const char *name, wait_group *done);
void world_op_gather(registry_backend *base, string_list names, wait_group *done);

/// Stores a world, and then assigns it to `target`, which may be no node. This node must hold a
/// lease. Unless it `replaces`, it fails if the cluster has a world of that name.
bool cluster_store_world(cluster *node, const char *name, history past, node_id target,
                         bool replaces, failure *why);

#endif
