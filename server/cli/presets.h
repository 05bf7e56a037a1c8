/// Values for the flags that the command line left out: from the environment, and then from a file.
#ifndef SERVER_CLI_PRESETS_H
#define SERVER_CLI_PRESETS_H

#include "cli/grammar.h"

/// Adds the flags that it sets to `given`.
bool presets_apply(options *parsed, flag_set *given, failure *why);

#endif
