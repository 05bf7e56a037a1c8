#include "cli/option_table.h"

#include <assert.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "room/registry.h"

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
    {"cluster status", CLUSTER_STATUS, run_cluster_command, "", NULL, 0, 0,
     "Shows a cluster's nodes, their load, and which has each world."},
    {"cluster drain", CLUSTER_DRAIN, run_cluster_command, " NODE", "a node's name or id", 1, 1,
     "Hands a node's worlds to the others, and gives it no more until it is restarted."},
    {"cluster move", CLUSTER_MOVE, run_cluster_command, " WORLD NODE",
     "a world, and a node's name or id", 2, 2, "Hands one world to a node."},
    {"cluster import", CLUSTER_IMPORT, run_cluster_command, " DIR", "a data folder", 1, 1,
     "Copies a data folder's worlds and tokens into a cluster."},
    {"cluster export", CLUSTER_EXPORT, run_cluster_command, " DIR", "a data folder", 1, 1,
     "Copies a cluster's worlds and tokens into a data folder, also while they are served."},
    {0},
};

enum {
    LISTENING = SERVE | REPLAY,
    REMOTE = SEND | WATCH,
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
    {"--data", "DIR", SERVE | TOKEN, &a_text, SETS(data),
     "the folder that keeps worlds and tokens"},
    {"--paused", NULL, LISTENING, &a_switch, SETS(paused),
     "start paused, to be stepped by a client"},
    {"--record", "FILE", SERVE, &an_output_file, SETS(record),
     "write down the world \"default\", for replay"},
    {"--parent", "PID", SERVE, &a_number, SETS(parent),
     "stop when this process, which started it, has ended", ANY_AMOUNT},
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
     "of clients without a token: none, viewer, driver, player or admin", .choices = role_names},
    {"--allow-origin", "LIST", LISTENING, &some_origins, SETS(net.origins),
     "other sites whose pages may connect, or *"},
    {"--frame-key", "KEY", LISTENING, &a_secret, SETS(net.frame_key),
     "a secret; any page may show the viewer at /?frame=KEY in a frame", RANGE(16, 100)},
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
     "handshakes and downloads in progress", RANGE(1, MAX_SOCKETS)},
    {"--max-handshakes-per-address", "N", SERVE, &a_number, SETS(net.max_handshakes_per_address),
     "of those, from one address", RANGE(1, MAX_SOCKETS)},
    {"--handshake-timeout", "SECONDS", SERVE, &a_duration, SETS(net.handshake_timeout),
     "for TLS and the headers together", RANGE(1, MAX_HANDSHAKE_TIMEOUT)},
    {"--peer-timeout", "SECONDS", SERVE, &a_duration, SETS(net.peer_timeout),
     "drop a client that answers no ping; 0 for never", RANGE(0, MAX_PEER_TIMEOUT)},
    {"--command-rate", "N", SERVE, &a_number, SETS(net.command_rate),
     "a second, for all but admins; 0 for any", RANGE(0, 1000000)},
    {"--max-viewer-message", "SIZE", SERVE, &a_size, SETS(net.max_message[msg_Role_VIEWER]),
     "the largest message from a viewer or a driver", MESSAGE_SIZE},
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

    // The cluster
    {"--cluster", "URLS", CONFIGURED, &a_text, SETS(cluster.servers),
     "a cluster's NATS servers, as nats://HOST:4222, with commas", .needed_by = CLUSTER},
    {"--cluster-name", "NAME", CONFIGURED, &a_text, SETS(cluster.name),
     "tells clusters on the same servers apart; default rotorwire"},
    {"--cluster-user", "NAME", CONFIGURED, &a_text, SETS(cluster.user), "for NATS"},
    {"--cluster-password", "SECRET", CONFIGURED, &a_text, SETS(cluster.password),
     "better given in the config file or the environment"},
    {"--cluster-token", "SECRET", CONFIGURED, &a_text, SETS(cluster.token),
     "for NATS, instead of those two"},
    {"--cluster-credentials", "FILE", CONFIGURED, &a_text, SETS(cluster.credentials),
     "or a NATS credentials file"},
    {"--cluster-ca", "FILE", CONFIGURED, &a_text, SETS(cluster.authorities),
     "use TLS to NATS, and trust these certificates"},
    {"--cluster-cert", "FILE", CONFIGURED, &a_text, SETS(cluster.certificate),
     "show NATS this PEM chain"},
    {"--cluster-key", "FILE", CONFIGURED, &a_text, SETS(cluster.key), "with this key"},
    {"--cluster-replicas", "N", SERVE | TOKEN_CREATE | CLUSTER_COPY, &a_number,
     SETS(cluster.replicas), "copies in a new cluster; 0 for 3, or 1 on a single server",
     RANGE(0, 5)},
    {"--cluster-lease", "MS", SERVE, &a_number, SETS(cluster.lease_ms),
     "of silence before other nodes take over", RANGE(200, 60000)},
    {"--node-name", "NAME", SERVE, &a_text, SETS(cluster.node_name),
     "in the cluster; default the machine's", .most = MAX_NODE_NAME_BYTES},
    {"--json", NULL, CLUSTER_STATUS, &a_switch, SETS(json), "print it as JSON"},
    {"--world", "NAME", CLUSTER_COPY, &a_text, SETS(world), "copy only this one, and no tokens"},
    {"--replace", NULL, CLUSTER_COPY, &a_switch, SETS(replace),
     "overwrite worlds of the same name"},

    // Monitoring
    {"--metrics-role", "ROLE", SERVE, &a_choice, SETS(net.metrics_role),
     "the least that may read /metrics; default admin, none for anyone", .choices = role_names},
    {"--log-level", "LEVEL", SERVE, &a_choice, SETS(log_level),
     "debug, info, warning or error; default warning", .choices = log_level_names},
    {"--log-format", "FORMAT", SERVE, &a_choice, SETS(log_format), "text or json; default text",
     .choices = log_format_names},

    {"--role", "ROLE", TOKEN_CREATE, &a_choice, SETS(role), "viewer, driver, player or admin",
     .least = msg_Role_VIEWER, .choices = role_names, .needed_by = TOKEN_CREATE},
    {"--world", "NAME", TOKEN_CREATE, &a_text, SETS(world), "the only world that it opens",
     .most = MAX_WORLD_NAME_BYTES},
    {"--label", "TEXT", TOKEN_CREATE, &a_text, SETS(label), "whom or what it is for",
     .most = MAX_TOKEN_LABEL_BYTES},

    {"--server", "ADDRESS", REMOTE, &a_server_address, SETS(server),
     "as serve printed it, or wss://HOST; default 127.0.0.1:8080", .in_environment = true},
    {"--token", "TOKEN", REMOTE, &a_secret, SETS(token),
     "better given as ROTORWIRE_TOKEN, which other users cannot see", .most = 100,
     .in_environment = true},
    {"--ca", "FILE", REMOTE, &a_text, SETS(authorities),
     "certificates to trust instead of the system's", .in_environment = true},
    {"--world", "NAME", REMOTE, &a_text, SETS(world), "default: the token's, or \"default\""},
    {"--name", "NAME", REMOTE, &a_text, SETS(name), "how other clients see this one",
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

options default_options(void)
{
    net_settings net = default_net_settings();
    return (options){
        .net = net,
        .worlds = default_room_settings(),
        .cluster = default_cluster_settings(),
        .log_level = LOG_LEVEL_WARNING,
        .server = {.server = net.address, .folder = "/"},
        .rate = DEFAULT_SNAPSHOT_RATE,
    };
}

const flag *find_nearest_flag(span typed, unsigned subcommand_bit, bool is_in_file)
{
    const flag *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (const flag *each = flags; each->name; each++) {
        size_t typos = typo_distance(typed, each->name);
        if ((each->taken_by & subcommand_bit) && typos < fewest &&
            !(is_in_file && each->offset == offsetof(options, config))) {
            nearest = each;
            fewest = typos;
        }
    }
    return nearest;
}

static void print_flag(const flag *described)
{
    options defaults = default_options();
    buffer usage = {0};
    buffer fallback = {0};
    buffer_printf(&usage, "%s %s", described->name, span_of(described->value_name).data);
    if (described->kind->show)
        described->kind->show((const char *)&defaults + described->offset, &fallback);
    printf("    %-31s  %s%s%.*s\n", usage.data, described->help, fallback.size ? "; default " : "",
           (int)fallback.size, buffer_span(&fallback).data);
    buffer_free(&usage);
    buffer_free(&fallback);
}

static void print_usage(const subcommand *described)
{
    printf("rotorwire %s%s", described->name, described->operands);
    for (const flag *each = flags; each->name; each++) {
        if (each->needed_by & described->bit)
            printf(" %s %s", each->name, each->value_name);
    }
    printf(" [OPTIONS]\n  %s\n", described->help);
    for (const flag *each = flags; each->name; each++) {
        if (each->help && (each->taken_by & described->bit))
            print_flag(each);
    }
    putchar('\n');
}

bool print_help(const options *given)
{
    puts("rotorwire is a physics server for any number of dimensions.\n\nUsage:\n");
    for (const subcommand *each = subcommands; each->name; each++) {
        if (each->help && (!given->subcommand || given->subcommand == each))
            print_usage(each);
    }
    puts("rotorwire --help | --version\n\n"
         "SCENE is a JSON file, or - for the standard input.\n"
         "Each option of serve is also a variable, as ROTORWIRE_MAX_WORLDS=8, and a line of the\n"
         "config file, as max-worlds = 8. Options win over variables, and those over the file.\n"
         "Exit status: 0 done, 1 bad input or failure, 2 bad usage.");
    return true;
}

bool print_version(const options *given)
{
    (void)given;
    puts("rotorwire " ROTORWIRE_VERSION);
    return true;
}
