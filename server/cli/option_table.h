/// The subcommands and their flags as tables. From these come the parser, the help, the names of
/// the environment's variables and the keys of the config file.
#ifndef SERVER_CLI_OPTION_TABLE_H
#define SERVER_CLI_OPTION_TABLE_H

#include "cli/options.h"

enum {
    MAX_FLAGS = 128,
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
    CLUSTER_COPY = 1 << 10,
    CLUSTER_OTHER = 1 << 11,

    TOKEN = TOKEN_CREATE | TOKEN_OTHER,
    CLUSTER = CLUSTER_STATUS | CLUSTER_COPY | CLUSTER_OTHER,

    /// These take all of serve's flags from the environment and the config file too.
    CONFIGURED = SERVE | TOKEN | CLUSTER,
};

typedef struct subcommand {
    const char *name; ///< one word or two
    unsigned bit;
    bool (*action)(const options *);
    const char *operands; ///< as the help shows them
    const char *needs;    ///< the operands that it needs in words, or NULL if it needs none
    size_t least_operands;
    size_t most_operands;
    const char *help; ///< NULL hides it
} subcommand;

struct flag;

typedef struct value_kind {
    /// Reads a flag's value into its member of the options.
    bool (*parse)(const struct flag *given, const char *value, void *member, failure *why);
    /// Writes the default for the help, if there is one. May be NULL.
    void (*show)(const void *member, buffer *out);
} value_kind;

typedef struct flag {
    const char *name;
    const char *value_name; ///< NULL for a switch
    unsigned taken_by;
    const value_kind *kind;
    size_t offset;    ///< of its member
    const char *help; ///< NULL hides it
    uint64_t least, most;
    const char *const *choices; ///< ending with NULL; those before `least` do not count
    unsigned needed_by;
    bool in_environment; ///< although it is not one of serve's
} flag;

/// Each ends with an entry that has no name.
extern const subcommand subcommands[];
extern const flag flags[];

/// Which flags have been given a value, by their place in the table.
typedef struct flag_set {
    bool has[MAX_FLAGS];
} flag_set;

static inline bool flag_parse(const flag *given, const char *value, options *parsed, failure *why)
{
    return given->kind->parse(given, value, (char *)parsed + given->offset, why);
}

#endif
