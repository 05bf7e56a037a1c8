/// Every reason for which a request is refused or a client is closed, and how each is told.
#ifndef SERVER_NET_REJECTION_H
#define SERVER_NET_REJECTION_H

#include "base/log.h"
#include "base/rate_limiter.h"
#include "net/ip.h"
#include "store/keyring.h"

typedef enum rejection {
    NOT_REJECTED,
    REJECT_HOST,
    REJECT_ORIGIN,
    REJECT_PATH,
    REJECT_METHOD,
    REJECT_UPGRADE,
    REJECT_REQUEST_LINE,
    REJECT_LONG_QUERY,
    REJECT_PARAMETER,
    REJECT_REPEATED_PARAMETER,
    REJECT_NAME,
    REJECT_QUIET,
    REJECT_FORMAT,
    REJECT_ROLE,
    REJECT_SESSION,
    REJECT_TOKEN_NEEDED,
    REJECT_TOKEN_UNKNOWN,
    REJECT_TOKEN_REVOKED,
    REJECT_TOKEN_EXPIRED,
    REJECT_OTHER_WORLD,
    REJECT_METRICS_ROLE,
    REJECT_NO_WORLD,
    REJECT_DAMAGED_WORLD,
    REJECT_FULL,
    REJECT_ADDRESS_FULL,
    REJECT_BACKLOG,
    REJECT_HANDSHAKES,
    REJECT_ADDRESS_HANDSHAKES,
    REJECT_SLOW_HANDSHAKE,
    REJECT_DESCRIPTORS,
    REJECT_STOPPING,
    REJECT_WORLD_DELETED,
    REJECT_WORLD_MOVED,
    REJECT_UNREACHABLE,
    REJECT_SLOW_READER,
    REJECT_SILENT,
    REJECT_BUFFERS,
    REJECTION_COUNT,
} rejection;

typedef struct rejection_info {
    const char *label;   ///< in the metrics
    unsigned status;     ///< of HTTP, or 0 if it is never told that way
    unsigned close_code; ///< of a WebSocket, or 0 likewise
    log_level level;
    const char *reason;
} rejection_info;

extern const rejection_info rejections[REJECTION_COUNT];

/// One of all zeros is empty and ready.
typedef struct rejection_stats {
    uint64_t counts[REJECTION_COUNT];
    rate_limiter logging[REJECTION_COUNT];
} rejection_stats;

/// Counts it, and logs it unless it has lately: strangers must not be able to fill the log. The
/// address may be NULL. The detail follows "turned ADDRESS away" in the log.
void rejection_note(rejection_stats *stats, rejection cause, const ip_address *address,
                    const char *detail);

rejection rejection_for(auth_result result);

#endif
