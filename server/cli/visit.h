/// What the subcommands that talk to a daemon share.
#ifndef SERVER_CLI_VISIT_H
#define SERVER_CLI_VISIT_H

#include "cli/options.h"
#include "net/ws_client.h"

/// Runs the visit at the server and the world that the options name, or reports why not.
bool call_server(const options *given, ws_request visit);

/// Returns whether the command was done, and otherwise reports the server's error.
bool report_unless_done(const msg_Reply *reply);

#endif
