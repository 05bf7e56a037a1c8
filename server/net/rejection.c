#include "net/rejection.h"

#include <inttypes.h>
#include <uv.h>

#include "base/duration.h"

#define LOG_INTERVAL (10 * SECOND)

#define DEBUG LOG_LEVEL_DEBUG
#define INFO LOG_LEVEL_INFO
#define WARNING LOG_LEVEL_WARNING

const rejection_info rejections[REJECTION_COUNT] = {
    [REJECT_HOST] = {"host", 403, 4403, WARNING,
                     "the Host header does not name this server; use the address that it "
                     "printed, or see --allow-host"},
    [REJECT_ORIGIN] = {"origin", 403, 4403, WARNING,
                       "pages of this Origin may not connect; see --allow-origin"},
    [REJECT_PATH] = {"path", 404, 0, DEBUG, "the viewer is at /, and the WebSocket at /ws"},
    [REJECT_METHOD] = {"method", 405, 0, DEBUG, "use GET or HEAD"},
    [REJECT_UPGRADE] = {"upgrade", 400, 0, DEBUG, "use HTTP/1.1, or a WebSocket"},
    [REJECT_REQUEST_LINE] =
        {"bad_request_line", 400, 0, DEBUG,
         "the address must hold no line break and no bare space, and be followed by HTTP/1.1"},
    [REJECT_LONG_QUERY] = {"long_query", 414, 4400, DEBUG, "a query parameter is too long"},
    [REJECT_PARAMETER] = {"bad_parameter", 400, 4400, DEBUG,
                          "each query parameter must be KEY=VALUE, with any & or ; in it escaped"},
    [REJECT_REPEATED_PARAMETER] = {"repeated_parameter", 400, 4400, DEBUG,
                                   "a query parameter is given twice, with different values"},
    [REJECT_NAME] = {"bad_name", 400, 4400, DEBUG, "the name must be at most 64 bytes of UTF-8"},
    [REJECT_QUIET] = {"bad_quiet", 400, 4400, DEBUG, "quiet must be true or false"},
    [REJECT_FORMAT] = {"bad_format", 400, 4400, DEBUG, "the format must be json or protobuf"},
    [REJECT_ROLE] = {"bad_role", 400, 4400, DEBUG,
                     "the role must be viewer, driver, player or admin"},
    [REJECT_SESSION] = {"bad_session", 400, 4400, DEBUG,
                        "the session must be at most 64 bytes of UTF-8"},
    [REJECT_TOKEN_NEEDED] = {"token_needed", 401, 4401, INFO, "a token is needed"},
    [REJECT_TOKEN_UNKNOWN] = {"token_unknown", 401, 4401, INFO, "the token is not known"},
    [REJECT_TOKEN_REVOKED] = {"token_revoked", 401, 4401, INFO, "the token was revoked"},
    [REJECT_TOKEN_EXPIRED] = {"token_expired", 401, 4401, INFO, "the token has expired"},
    [REJECT_OTHER_WORLD] = {"other_world", 403, 4403, INFO, "the token is for another world"},
    [REJECT_METRICS_ROLE] = {"metrics_role", 403, 0, INFO,
                             "the metrics need a token for all worlds, of the --metrics-role"},
    [REJECT_NO_WORLD] = {"no_world", 404, 4404, DEBUG, "there is no world of that name"},
    [REJECT_DAMAGED_WORLD] = {"damaged_world", 404, 4404, INFO,
                              "the world is damaged and set aside; listWorlds says why"},
    [REJECT_FULL] = {"connections", 503, 1013, WARNING, "the server has its limit of connections"},
    [REJECT_ADDRESS_FULL] = {"connections_per_address", 429, 1013, WARNING,
                             "this address has its limit of connections"},
    [REJECT_BACKLOG] = {"backlog", 503, 1013, WARNING, "the server has too many commands waiting"},
    [REJECT_HANDSHAKES] = {"handshakes", 0, 0, WARNING, "the server has its limit of handshakes"},
    [REJECT_ADDRESS_HANDSHAKES] = {"handshakes_per_address", 0, 0, WARNING,
                                   "this address has its limit of handshakes"},
    [REJECT_SLOW_HANDSHAKE] = {"handshake_timeout", 0, 0, INFO, "the handshake took too long"},
    [REJECT_DESCRIPTORS] = {"file_descriptors", 0, 0, WARNING,
                            "the server has no file descriptor to spare"},
    [REJECT_STOPPING] = {"stopping", 503, 1001, DEBUG, "the server is shutting down"},
    [REJECT_WORLD_DELETED] = {"world_deleted", 0, 4404, DEBUG, "the world was deleted"},
    [REJECT_WORLD_MOVED] = {"world_moved", 0, 1012, DEBUG,
                            "the way to the world has changed; connect again"},
    [REJECT_UNREACHABLE] = {"world_unreachable", 0, 1013, WARNING,
                            "no node that runs the world could be reached"},
    [REJECT_SLOW_READER] = {"slow_reader", 0, 1008, INFO,
                            "too slow: the queue of unread messages passed its limit"},
    [REJECT_SILENT] = {"silent", 0, 0, INFO, "it answered no ping"},
    [REJECT_BUFFERS] = {"buffers", 0, 1013, WARNING,
                        "the server's buffers are full, and this client had the most in them"},
};

void rejection_note(rejection_stats *stats, rejection cause, const ip_address *address,
                    const char *detail)
{
    uint64_t count = ++stats->counts[cause];
    if (!rate_limiter_try(&stats->logging[cause], uv_hrtime(), LOG_INTERVAL, LOG_INTERVAL))
        return;
    ip_text who = address ? ip_format(address) : (ip_text){"a client"};
    log_write(rejections[cause].level, NULL, "turned %s away%s: %s (%" PRIu64 " so far)", who.text,
              detail, rejections[cause].reason, count);
}

rejection rejection_for(auth_result result)
{
    static const rejection by_result[] = {
        [AUTH_GRANTED] = NOT_REJECTED,
        [AUTH_TOKEN_NEEDED] = REJECT_TOKEN_NEEDED,
        [AUTH_TOKEN_UNKNOWN] = REJECT_TOKEN_UNKNOWN,
        [AUTH_TOKEN_REVOKED] = REJECT_TOKEN_REVOKED,
        [AUTH_TOKEN_EXPIRED] = REJECT_TOKEN_EXPIRED,
    };
    return by_result[result];
}
