/// All that the command line needs of a cluster. The build takes cluster.c for it, or, if it leaves
/// the cluster out, no_cluster.c.
#ifndef SERVER_CLI_CLUSTER_H
#define SERVER_CLI_CLUSTER_H

#include "cli/options.h"
#include "net/route.h"
#include "store/token.h"

/// Fails if this build has no cluster. `wanted` is the flag or the subcommand that needs one.
bool check_cluster_support(const char *wanted, failure *why);

/// All zeros is none.
typedef struct cluster_handle {
    struct cluster *node;
    token_store *tokens;
    router *router; ///< only for a daemon
} cluster_handle;

/// A daemon joins as a node, and has its `worlds` changed as by cluster_join. For NULL it only
/// connects, and makes a missing cluster if the subcommand adds to one.
bool open_cluster(const options *given, room_settings *worlds, cluster_handle *opened,
                  failure *why);

void close_cluster(cluster_handle *closed);

/// Any of the subcommands that start with "cluster".
bool run_cluster_command(const options *given);

#endif
