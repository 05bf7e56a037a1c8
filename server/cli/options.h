/// What the command line, the environment and the config file ask for.
#ifndef SERVER_CLI_OPTIONS_H
#define SERVER_CLI_OPTIONS_H

#include "base/log.h"
#include "nats/settings.h"
#include "net/settings.h"
#include "room/context.h"
#include "sim/scene.h"
#include "sim/world.h"
#include "store/token.h"

enum {
    MAX_OPERANDS = 2,
};

enum {
    SERVE = 1 << 0,
    RUN = 1 << 1,
    CHECK = 1 << 2,
    REPLAY = 1 << 3,
    SEND = 1 << 4,
    WATCH = 1 << 5,
    TOKEN_CREATE = 1 << 6,
    TOKEN_OTHER = 1 << 7,
    BACKUP = 1 << 8,
    CLUSTER_STATUS = 1 << 9,
    CLUSTER_DRAIN = 1 << 10,
    CLUSTER_MOVE = 1 << 11,
    CLUSTER_IMPORT = 1 << 12,
    CLUSTER_EXPORT = 1 << 13,

    TOKEN = TOKEN_CREATE | TOKEN_OTHER,
    CLUSTER_COPY = CLUSTER_IMPORT | CLUSTER_EXPORT,
    CLUSTER = CLUSTER_STATUS | CLUSTER_DRAIN | CLUSTER_MOVE | CLUSTER_COPY,

    /// These take all of serve's flags from the environment and the config file too.
    CONFIGURED = SERVE | TOKEN | CLUSTER,
};

struct options;

typedef struct subcommand {
    const char *name; ///< one word or two
    unsigned bit;
    bool (*action)(const struct options *);
    const char *operands; ///< as the help shows them
    const char *needs;    ///< the operands that it needs in words, or NULL if it needs none
    size_t least_operands;
    size_t most_operands;
    const char *help; ///< NULL hides it
} subcommand;

typedef struct options {
    /// Does what was asked, and prints its own errors. It may be to show the help or the version.
    bool (*action)(const struct options *);
    const subcommand *subcommand; ///< NULL if none was named
    const char *operands[MAX_OPERANDS];

    world_options load;
    bool paused;
    const char *record;
    uint64_t ticks;
    const char *trace;

    const char *config;
    const char *data;
    uint32_t parent;
    authority listen; ///< has no host unless it was given; `net` has the address to use
    net_settings net;
    room_settings worlds;
    cluster_settings cluster;
    bool share;
    bool names_anonymous;
    msg_Role anonymous;
    log_level log_level;
    log_format log_format;

    msg_Role role;
    const char *label;
    bool json;
    bool replace;

    url server;
    const char *token;
    const char *authorities;
    const char *world;
    const char *name;
    const char *scene;
    uint32_t rate;
    bool events;
    bool presence;
    uint64_t count; ///< 0 for no end

    arena memory; ///< of the config file's texts
} options;

#endif
