/// The subcommands. Each prints its own errors, and returns whether it succeeded.
#ifndef SERVER_CLI_COMMANDS_H
#define SERVER_CLI_COMMANDS_H

#include "cli/options.h"
#include "room/state.h"

typedef bool action(const options *given);

action serve_scene, run_scene, replay_recording, check_scene, send_command, watch_world;
action create_token, list_tokens, revoke_token, back_up_folder;
action show_cluster, drain_node, move_world, import_folder, export_folder;
action print_help, print_version;

/// Prints "SUBJECT: place: reason" on the standard error. Returns false.
bool report(const char *subject, const failure *why);

/// Takes the world over, and serves it until a signal comes.
bool serve_world(const options *given, struct sim served);

/// Prints a message as one line of JSON.
void print_message(const message_schema *schema, const void *message);

#endif
