/// The subcommands. Each prints its own errors, and returns whether it succeeded.
#ifndef SERVER_CLI_COMMANDS_H
#define SERVER_CLI_COMMANDS_H

#include "cli/options.h"
#include "room/room.h"

typedef bool action(const options *given);

action serve_scene, run_scene, replay_recording, check_scene, send_command, watch_world;
action create_token, list_tokens, revoke_token, back_up_folder;

/// Takes the world over, and serves it until a signal comes.
bool serve_world(const options *given, room_def served);

#endif
