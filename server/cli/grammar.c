#include "cli/grammar.h"

#include <assert.h>

#include "cli/actions.h"
#include "cli/values.h"
#include "host/directory.h"

const subcommand subcommands[] = {
    {"serve", SERVE, serve_scene, " SCENE", "a scene file", 1, 1,
     "Runs a scene in real time, for browsers and scripts."},
    {"run", RUN, run_scene, " SCENE", "a scene file", 1, 1,
     "Steps a scene as fast as it can, and prints the final state as JSON."},
    {"check", CHECK, check_scene, " SCENE", "a scene file", 1, 1,
     "Validates a scene, and prints a summary."},
    {"send", SEND, send_command, " COMMAND [JSON]", "a command, such as getState", 1, 2,
     "Sends one command, and prints the reply: rotorwire send step '{\"ticks\": 60}'"},
    {"watch", WATCH, watch_world, "", NULL, 0, 0, "Prints all that a world sends, as JSON lines."},
    {"replay", REPLAY, replay_recording, " RECORDING", "a recording", 1, 1,
     "Replays a recording, verifies its hashes, and prints the final state as JSON."},
    {"token create", TOKEN_CREATE, create_token, "", NULL, 0, 0,
     "Makes a token, and prints it. It cannot be shown again."},
    {"token list", TOKEN_OTHER, list_tokens, "", NULL, 0, 0, "Lists the tokens by their ids."},
    {"token revoke", TOKEN_OTHER, revoke_token, " ID", "a token's id, or the token", 1, 1,
     "Revokes a token for good, and so closes its connections."},
    {"backup", BACKUP, back_up_folder, " DIR COPY", "a data folder, and a folder for the copy", 2,
     2, "Copies a data folder's worlds and tokens to a new one, also while it is being served."},
    {0},
};

enum {
    LISTENING = SERVE | REPLAY,
    VISITING = SEND | WATCH,
    TOKEN = TOKEN_CREATE | TOKEN_OTHER,
    A_YEAR = 366 * 86400,
};

#define SETS(member) .offset = offsetof(options, member)
#define RANGE(low, high) .least = (low), .most = (high)
#define ANY_AMOUNT RANGE(1, INT32_MAX)
#define MESSAGE_SIZE RANGE(1 << 10, MAX_MESSAGE_SIZE)
#define MEMORY_SIZE RANGE(1 << 20, UINT64_C(1) << 44)

const flag flags[] = {
    {"--listen", "HOST:PORT", SERVE, &a_listen_address, SETS(listen),
     "default 127.0.0.1:8080; port 0 picks a free one"},
    {"--listen", "HOST:PORT", REPLAY, &a_listen_address, SETS(listen),
     "serve it to the viewer in real time instead"},
    {"--config", "FILE", CONFIGURED, &a_text, SETS(config), "read serve's options from a file"},
    {"--scene", "SCENE", SERVE, &a_text, SETS(scene)},
    {"--data", "DIR", CONFIGURED, &a_text, SETS(data), "the folder that keeps worlds and tokens",
     .needed_by = TOKEN},
    {"--paused", NULL, LISTENING, &a_switch, SETS(paused),
     "start paused, to be stepped by a client"},
    {"--record", "FILE", SERVE, &an_output_file, SETS(record),
     "write down the world \"default\", for replay"},
    {"--ticks", "N", RUN, &a_count, SETS(ticks), "how many to run; 0 prints the state as loaded",
     .needed_by = RUN},
    {"--dimension", "N", SERVE | RUN | CHECK, &a_dimension, SETS(load.dimension),
     "lift the scene to N dimensions"},
    {"--threads", "K", SERVE | RUN | REPLAY, &a_number, SETS(load.threads),
     "share each tick among K threads; the result is the same", RANGE(1, RW_MAX_THREADS)},
    {"--trace", "FILE.csv", RUN | REPLAY, &an_output_file, SETS(trace),
     "write every moving body at every tick"},
    {"--profile", NULL, RUN, &a_switch, SETS(load.profile),
     "print the time of each stage on stderr"},
    {"--checkpoint-interval", "SECONDS", SERVE, &a_duration, SETS(worlds.checkpoint_interval),
     "between a stored world's checkpoints", RANGE(1, A_YEAR)},
    {"--reset-every", "SECONDS", SERVE, &a_duration, SETS(worlds.reset_every),
     "reset worlds on a schedule", RANGE(0, A_YEAR)},
    {"--reset-when-idle", "SECONDS", SERVE, &a_duration, SETS(worlds.reset_when_idle),
     "reset worlds this long after their last change", RANGE(0, A_YEAR)},

    // Access
    {"--share", NULL, LISTENING, &a_switch, SETS(share),
     "listen on the local network, and print a link for each role"},
    {"--anonymous", "ROLE", LISTENING, &a_choice, SETS(anonymous),
     "of visitors without a token: none, viewer, player or admin", .choices = role_names},
    {"--allow-origin", "LIST", LISTENING, &some_origins, SETS(net.origins),
     "other sites whose pages may connect, or *"},
    {"--allow-host", "LIST", LISTENING, &some_hosts, SETS(net.hosts),
     "other names under which it is reached, or *"},
    {"--trusted-proxy", "LIST", LISTENING, &some_networks, SETS(net.proxies),
     "addresses or ranges whose X-Forwarded-For is believed"},
    {"--tls-cert", "FILE", LISTENING, &a_text, SETS(net.certificate),
     "serve HTTPS with this PEM chain; SIGHUP reads it again"},
    {"--tls-key", "FILE", LISTENING, &a_text, SETS(net.key), "and with this key"},

    // Limits
    {"--max-connections", "N", SERVE, &a_number, SETS(net.max_connections), "clients in all",
     RANGE(1, MAX_SOCKETS)},
    {"--max-connections-per-address", "N", SERVE, &a_number, SETS(net.max_connections_per_address),
     "clients from one address", RANGE(1, MAX_SOCKETS)},
    {"--max-handshakes", "N", SERVE, &a_number, SETS(net.max_handshakes),
     "handshakes and downloads under way", RANGE(1, MAX_SOCKETS)},
    {"--max-handshakes-per-address", "N", SERVE, &a_number, SETS(net.max_handshakes_per_address),
     "of those, from one address", RANGE(1, MAX_SOCKETS)},
    {"--handshake-timeout", "SECONDS", SERVE, &a_duration, SETS(net.handshake_timeout),
     "for TLS and the headers together", RANGE(1, MAX_HANDSHAKE_TIMEOUT)},
    {"--peer-timeout", "SECONDS", SERVE, &a_duration, SETS(net.peer_timeout),
     "drop a client that answers no ping; 0 for never", RANGE(0, MAX_PEER_TIMEOUT)},
    {"--command-rate", "N", SERVE, &a_number, SETS(net.command_rate),
     "a second, for a viewer or a player; 0 for any", RANGE(0, 1000000)},
    {"--max-viewer-message", "SIZE", SERVE, &a_size, SETS(net.max_message[msg_Role_VIEWER]),
     "the largest message from a viewer", MESSAGE_SIZE},
    {"--max-player-message", "SIZE", SERVE, &a_size, SETS(net.max_message[msg_Role_PLAYER]),
     "the largest message from a player", MESSAGE_SIZE},
    {"--max-admin-message", "SIZE", SERVE, &a_size, SETS(net.max_message[msg_Role_ADMIN]),
     "the largest message from an admin", MESSAGE_SIZE},
    {"--max-buffered", "SIZE", SERVE, &a_size, SETS(net.max_buffered),
     "of all clients' waiting messages", MEMORY_SIZE},
    {"--max-memory", "MIB", SERVE, &a_size_in_mib, SETS(worlds.max_memory_mib),
     "past which worlds cannot grow; default half of all", MEMORY_SIZE},
    {"--max-worlds", "N", SERVE, &a_number, SETS(worlds.max_worlds), "worlds in all",
     RANGE(1, MAX_WORLDS)},
    {"--max-bodies", "N", SERVE, &a_number, SETS(worlds.limits.bodies), "in a world", ANY_AMOUNT},
    {"--max-joints", "N", SERVE, &a_number, SETS(worlds.limits.joints), "in a world", ANY_AMOUNT},
    {"--max-contacts", "N", SERVE, &a_number, SETS(worlds.limits.contacts), "in a world",
     ANY_AMOUNT},
    {"--max-soft-nodes", "N", SERVE, &a_number, SETS(worlds.limits.soft_nodes), "in a world",
     ANY_AMOUNT},
    {"--max-schedules", "N", SERVE, &a_number, SETS(worlds.limits.schedules),
     "that wait in a world", ANY_AMOUNT},
    {"--max-hull-points", "N", SERVE, &a_number, SETS(worlds.limits.hull_points),
     "of one body or query", ANY_AMOUNT},

    // Watching over it
    {"--metrics-role", "ROLE", SERVE, &a_choice, SETS(net.metrics_role),
     "the least that may read /metrics; default admin, none for anyone", .choices = role_names},
    {"--log-level", "LEVEL", SERVE, &a_choice, SETS(log_level),
     "debug, info, warning or error; default warning", .choices = log_level_names},
    {"--log-format", "FORMAT", SERVE, &a_choice, SETS(log_format), "text or json; default text",
     .choices = log_format_names},

    {"--role", "ROLE", TOKEN_CREATE, &a_choice, SETS(role), "viewer, player or admin",
     .least = msg_Role_VIEWER, .choices = role_names, .needed_by = TOKEN_CREATE},
    {"--world", "NAME", TOKEN_CREATE, &a_text, SETS(world), "the only world that it opens",
     .most = MAX_WORLD_NAME_BYTES},
    {"--label", "TEXT", TOKEN_CREATE, &a_text, SETS(label), "whom or what it is for",
     .most = MAX_TOKEN_LABEL_BYTES},

    {"--server", "ADDRESS", VISITING, &a_server_address, SETS(server),
     "as serve printed it, or wss://HOST; default 127.0.0.1:8080", .in_environment = true},
    {"--token", "TOKEN", VISITING, &a_secret, SETS(token),
     "better given as ROTORWIRE_TOKEN, which other users cannot see", .most = 100,
     .in_environment = true},
    {"--ca", "FILE", VISITING, &a_text, SETS(authorities),
     "certificates to trust instead of the system's", .in_environment = true},
    {"--world", "NAME", VISITING, &a_text, SETS(world), "default: the token's, or \"default\""},
    {"--name", "NAME", VISITING, &a_text, SETS(name), "how other clients see this one",
     .most = MAX_CLIENT_NAME_BYTES},
    {"--scene", "SCENE", SEND, &a_text, SETS(scene), "the scene of a createWorld or a reset"},
    {"--rate", "N", WATCH, &a_number, SETS(rate), "snapshots a second; 0 for none",
     RANGE(0, RW_MAX_TICK_RATE)},
    {"--events", NULL, WATCH, &a_switch, SETS(events), "also contacts and sensors"},
    {"--presence", NULL, WATCH, &a_switch, SETS(presence),
     "also who comes and goes, and what they say"},
    {"--count", "N", WATCH, &a_count, SETS(count), "stop after N lines"},
    {0},
};

static_assert(COUNT_OF(flags) <= MAX_FLAGS, "a flag_set has a place for each flag");
static_assert(sizeof(msg_Role) == sizeof(unsigned) && sizeof(log_level) == sizeof(unsigned),
              "a choice is stored as an unsigned");
