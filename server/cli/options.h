/// What the command line, the environment and the config file ask for.
#ifndef SERVER_CLI_OPTIONS_H
#define SERVER_CLI_OPTIONS_H

#include "base/log.h"
#include "nats/settings.h"
#include "net/settings.h"
#include "room/settings.h"
#include "sim/world.h"
#include "store/token.h"

enum {
    MAX_OPERANDS = 2,
};

typedef struct options {
    /// Does what was asked, and prints its own errors. It may be to show the help or the version.
    bool (*action)(const struct options *);
    const struct subcommand *subcommand; ///< NULL if none was named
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

options default_options(void);

/// The caller ends with options_free, also if it fails.
bool options_parse(options *parsed, int count, char **arguments, failure *why);

void options_free(options *parsed);

#endif
