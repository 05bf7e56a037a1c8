/// The subcommands and their flags as tables. From these come the parser, the help, the names of
/// the environment's variables and the keys of the config file.
#ifndef SERVER_CLI_OPTION_TABLE_H
#define SERVER_CLI_OPTION_TABLE_H

#include "cli/flag.h"
#include "cli/options.h"

enum {
    MAX_FLAGS = 128,
};

/// Each ends with an entry that has no name.
extern const subcommand subcommands[];
extern const flag flags[];

/// Which flags have been given a value, by their place in the table.
typedef struct flag_set {
    bool has[MAX_FLAGS];
} flag_set;

options default_options(void);

/// The subcommand's flag that was most likely meant, or NULL. A config file cannot name another.
const flag *find_nearest_flag(span typed, unsigned subcommand_bit, bool is_in_file);

bool print_help(const options *given);
bool print_version(const options *given);

#endif
