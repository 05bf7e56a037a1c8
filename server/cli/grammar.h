/// The subcommands and their flags as tables, from which come both the parser and the help.
#ifndef SERVER_CLI_GRAMMAR_H
#define SERVER_CLI_GRAMMAR_H

#include "cli/options.h"

enum {
    MAX_FLAGS = 64,
};

typedef struct subcommand {
    const char *name;
    unsigned bit;
    bool (*action)(const options *);
    const char *operands; ///< as the help shows them
    const char *needs;    ///< the first operand in words, or NULL if it needs none
    size_t most_operands;
    const char *help; ///< NULL hides it
} subcommand;

/// Reads a flag's value into its member of the options.
typedef bool value_parser(const char *value, void *member, failure *why);

typedef struct flag {
    const char *name;
    const char *value_name; ///< NULL if it takes no value, and sets a bool
    unsigned taken_by;
    value_parser *parse;
    size_t offset;    ///< of its member
    const char *help; ///< NULL hides it
    unsigned needed_by;
} flag;

/// Each ends with an entry that has no name.
extern const subcommand subcommands[];
extern const flag flags[];

#endif
