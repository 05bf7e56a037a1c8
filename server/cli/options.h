/// The command line.
#ifndef SERVER_CLI_OPTIONS_H
#define SERVER_CLI_OPTIONS_H

#include "net/address.h"
#include "world/world.h"

enum {
    MAX_OPERANDS = 2,
};

typedef struct options {
    /// Does what was asked, and prints its own errors. It may be to show the help or the version.
    bool (*action)(const struct options *);
    const struct subcommand *subcommand; ///< NULL if none was named
    const char *operands[MAX_OPERANDS];

    world_options load;
    authority address;     ///< to listen on, or to connect to
    uint32_t peer_timeout; ///< seconds
    bool paused;
    const char *data;
    const char *record;
    authority replay_address; ///< has no host unless a replay is to be served
    uint64_t ticks;
    const char *trace;

    const char *world;
    const char *name;
    const char *scene;
    uint32_t rate;
    bool events;
    bool presence;
    uint64_t count; ///< 0 for no end
} options;

bool options_parse(options *parsed, int count, char **arguments, failure *why);

#endif
