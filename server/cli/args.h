/// Reads the command line, and then the environment and the config file.
#ifndef SERVER_CLI_ARGS_H
#define SERVER_CLI_ARGS_H

#include "cli/options.h"

/// The caller ends with options_free, also if it fails.
bool options_parse(options *parsed, int count, char **arguments, failure *why);

void options_free(options *parsed);

#endif
