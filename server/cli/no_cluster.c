/// Stands for cluster.c in a build with -DROTORWIRE_CLUSTER=OFF.
#include "cli/cluster.h"

#include "cli/io.h"

bool check_cluster_support(const char *wanted, failure *why)
{
    return fail(
        why, FAILURE_INVALID,
        "%s needs the cluster, which this program was built without (ROTORWIRE_CLUSTER=OFF)",
        wanted);
}

bool open_cluster(const options *given, room_settings *worlds, cluster_handle *opened, failure *why)
{
    (void)given, (void)worlds, (void)opened;
    return check_cluster_support("--cluster", why);
}

void close_cluster(cluster_handle *closed)
{
    (void)closed;
}

bool run_cluster_command(const options *given)
{
    failure why;
    return check_cluster_support(given->subcommand->name, &why) || report("rotorwire", &why);
}
