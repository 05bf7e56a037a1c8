/// How to reach a cluster, and what this node is called in it.
#ifndef SERVER_NATS_SETTINGS_H
#define SERVER_NATS_SETTINGS_H

#include <stdint.h>

enum {
    MAX_CLUSTER_NAME_BYTES = 32,
    MAX_NODE_NAME_BYTES = 64,
};

/// Start from default_cluster_settings. A text that was not given is NULL.
typedef struct cluster_settings {
    const char *servers; ///< the URLs of NATS servers, with commas
    const char *name;    ///< starts every subject, so that clusters can share NATS servers
    const char *user, *password, *token;
    const char *credentials;                     ///< a file with a JWT and a seed
    const char *authorities, *certificate, *key; ///< files for TLS
    uint32_t replicas;                           ///< 0 for 3, or 1 on a single server
    uint32_t lease_ms;
    const char *node_name; ///< default: the machine's
} cluster_settings;

static inline cluster_settings default_cluster_settings(void)
{
    return (cluster_settings){.name = "rotorwire", .lease_ms = 2500};
}

#endif
