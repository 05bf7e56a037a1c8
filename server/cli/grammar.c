#include "cli/grammar.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/actions.h"
#include "codec/number.h"
#include "host/guest.h"
#include "net/daemon.h"

enum {
    SERVE = 1 << 0,
    RUN = 1 << 1,
    CHECK = 1 << 2,
    REPLAY = 1 << 3,
    SEND = 1 << 4,
    WATCH = 1 << 5,
};

static bool refuse_value(failure *why, const char *expectation, const char *value)
{
    return fail(why, FAILURE_INVALID, "must be %s, but is \"%s\"", expectation,
                excerpt_of(span_of(value)).text);
}

static bool parse_listen(const char *value, void *member, failure *why)
{
    authority *parsed = member;
    struct sockaddr_storage address;
    if (!authority_parse(value, parsed) || parsed->port == NO_PORT)
        return refuse_value(why, "HOST:PORT, as in 127.0.0.1:8080 or [::1]:0", value);
    return authority_to_socket_address(parsed, &address) ||
           refuse_value(why, "an IP address or localhost, and a port", value);
}

static bool parse_server(const char *value, void *member, failure *why)
{
    authority *parsed = member;
    return (authority_parse_url(value, parsed) && parsed->port > 0) ||
           refuse_value(why, "HOST:PORT or http://HOST:PORT", value);
}

static bool parse_range(const char *value, uint32_t least, uint32_t most, uint32_t *member,
                        failure *why)
{
    uint64_t number = 0;
    if (!parse_unsigned(span_of(value), &number) || number < least || number > most)
        return fail(why, FAILURE_INVALID, "must be from %u to %u, but is \"%s\"", least, most,
                    excerpt_of(span_of(value)).text);
    *member = (uint32_t)number;
    return true;
}

static bool parse_dimension(const char *value, void *member, failure *why)
{
    return parse_range(value, RW_MIN_DIMENSION, rw_highest_dimension(), member, why);
}

static bool parse_threads(const char *value, void *member, failure *why)
{
    return parse_range(value, 1, RW_MAX_THREADS, member, why);
}

static bool parse_rate(const char *value, void *member, failure *why)
{
    return parse_range(value, 0, RW_MAX_TICK_RATE, member, why);
}

static bool parse_peer_timeout(const char *value, void *member, failure *why)
{
    return parse_range(value, 0, MAX_PEER_TIMEOUT, member, why);
}

static bool parse_count(const char *value, void *member, failure *why)
{
    return parse_unsigned(span_of(value), member) ||
           refuse_value(why, "a whole number that is not negative", value);
}

static bool parse_text(const char *value, void *member, failure *why)
{
    *(const char **)member = value;
    return value[0] || fail(why, FAILURE_INVALID, "must not be empty");
}

static bool parse_name(const char *value, void *member, failure *why)
{
    return check_size(why, "", strlen(value), MAX_CLIENT_NAME_BYTES) &&
           parse_text(value, member, why);
}

static bool parse_output_file(const char *value, void *member, failure *why)
{
    return strcmp(value, "-") != 0 ? parse_text(value, member, why)
                                   : refuse_value(why, "a file's name", value);
}

const subcommand subcommands[] = {
    {"serve", SERVE, serve_scene, " SCENE", "a scene file", 1,
     "Runs a scene in real time, for browsers and scripts."},
    {"run", RUN, run_scene, " SCENE", "a scene file", 1,
     "Steps a scene as fast as it can, and prints the final state as JSON."},
    {"check", CHECK, check_scene, " SCENE", "a scene file", 1,
     "Validates a scene, and prints a summary."},
    {"send", SEND, send_command, " COMMAND [JSON]", "a command, such as getState", 2,
     "Sends one command, and prints the reply: rotorwire send step '{\"ticks\": 60}'"},
    {"watch", WATCH, watch_world, "", NULL, 0, "Prints all that a world sends, as JSON lines."},
    {"replay", REPLAY, replay_recording, " RECORDING", "a recording", 1,
     "Replays a recording, verifies its hashes, and prints the final state as JSON."},
    {0},
};

#define SETS(member) .offset = offsetof(options, member)

const flag flags[] = {
    {"--listen", "HOST:PORT", SERVE, parse_listen, SETS(address),
     "default 127.0.0.1:8080; port 0 picks a free one"},
    {"--listen", "HOST:PORT", REPLAY, parse_listen, SETS(replay_address),
     "serve it to the viewer in real time instead"},
    {"--paused", NULL, SERVE | REPLAY, SETS(paused), "start paused, to be stepped by a client"},
    {"--record", "FILE", SERVE, parse_output_file, SETS(record),
     "write down the world \"default\", for replay"},
    {"--peer-timeout", "SECONDS", SERVE, parse_peer_timeout, SETS(peer_timeout),
     "drop a client that answers no ping for this long; default 60, 0 for never"},
    {"--data", "DIR", SERVE, parse_text, SETS(data)},
    {"--ticks", "N", RUN, parse_count, SETS(ticks), "how many to run; 0 prints the state as loaded",
     .needed_by = RUN},
    {"--dimension", "N", SERVE | RUN | CHECK, parse_dimension, SETS(load.dimension),
     "lift the scene to N dimensions"},
    {"--threads", "K", SERVE | RUN | REPLAY, parse_threads, SETS(load.threads),
     "share each tick among K threads; the result is the same"},
    {"--trace", "FILE.csv", RUN | REPLAY, parse_output_file, SETS(trace),
     "write every moving body at every tick"},
    {"--profile", NULL, RUN, SETS(load.profile), "print the time of each stage on stderr"},
    {"--server", "ADDRESS", SEND | WATCH, parse_server, SETS(address),
     "as serve printed it; default 127.0.0.1:8080"},
    {"--world", "NAME", SEND | WATCH, parse_text, SETS(world), "default: the world \"default\""},
    {"--name", "NAME", SEND | WATCH, parse_name, SETS(name), "how other clients see this one"},
    {"--scene", "SCENE", SEND, parse_text, SETS(scene), "the scene of a createWorld or a reset"},
    {"--rate", "N", WATCH, parse_rate, SETS(rate), "snapshots a second; default 20, 0 for none"},
    {"--events", NULL, WATCH, SETS(events), "also contacts and sensors"},
    {"--presence", NULL, WATCH, SETS(presence), "also who comes and goes, and what they say"},
    {"--count", "N", WATCH, parse_count, SETS(count), "stop after N lines"},
    {0},
};

static_assert(COUNT_OF(flags) <= MAX_FLAGS, "the parser keeps a bit for each flag");
