/// The subcommands. Each prints its own errors, and returns whether it succeeded.
#ifndef SERVER_CLI_ACTIONS_H
#define SERVER_CLI_ACTIONS_H

#include "cli/options.h"

typedef bool action(const options *given);

action serve_scene, run_scene, check_scene, send_command, watch_world;
action print_help, print_version, refuse_subcommand;

/// Prints "SUBJECT: place: reason" on the standard error. Returns false.
bool report(const char *subject, const failure *why);

/// Prints a message as one line of JSON.
void print_message(const message_schema *schema, const void *message);

#endif
