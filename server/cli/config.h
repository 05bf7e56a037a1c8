/// Values for the flags that the command line left out: from the environment, and then from a file.
#ifndef SERVER_CLI_CONFIG_H
#define SERVER_CLI_CONFIG_H

#include "cli/option_table.h"

/// Adds the flags that it sets to `given`.
bool config_apply(options *parsed, flag_set *given, failure *why);

#endif
