/// Every reason for which a request is refused or a client is closed, and how each is told.
#ifndef SERVER_NET_OBJECTION_H
#define SERVER_NET_OBJECTION_H

#include "access/keyring.h"
#include "base/log.h"
#include "net/network.h"

typedef enum objection {
    NO_OBJECTION,
    OBJECTION_HOST,
    OBJECTION_ORIGIN,
    OBJECTION_PATH,
    OBJECTION_METHOD,
    OBJECTION_UPGRADE,
    OBJECTION_REQUEST_LINE,
    OBJECTION_LONG_QUERY,
    OBJECTION_PARAMETER,
    OBJECTION_REPEATED_PARAMETER,
    OBJECTION_NAME,
    OBJECTION_QUIET,
    OBJECTION_FORMAT,
    OBJECTION_ROLE,
    OBJECTION_SESSION,
    OBJECTION_TOKEN_NEEDED,
    OBJECTION_TOKEN_UNKNOWN,
    OBJECTION_TOKEN_REVOKED,
    OBJECTION_OTHER_WORLD,
    OBJECTION_METRICS_ROLE,
    OBJECTION_NO_WORLD,
    OBJECTION_DAMAGED_WORLD,
    OBJECTION_FULL,
    OBJECTION_ADDRESS_FULL,
    OBJECTION_BACKLOG,
    OBJECTION_HANDSHAKES,
    OBJECTION_ADDRESS_HANDSHAKES,
    OBJECTION_SLOW_HANDSHAKE,
    OBJECTION_DESCRIPTORS,
    OBJECTION_STOPPING,
    OBJECTION_WORLD_DELETED,
    OBJECTION_WORLD_MOVED,
    OBJECTION_UNREACHABLE,
    OBJECTION_SLOW_READER,
    OBJECTION_SILENT,
    OBJECTION_BUFFERS,
    OBJECTION_COUNT,
} objection;

typedef struct objection_wording {
    const char *label;   ///< in the metrics
    unsigned status;     ///< of HTTP, or 0 if it is never told that way
    unsigned close_code; ///< of a WebSocket, or 0 likewise
    log_level level;
    const char *reason;
} objection_wording;

extern const objection_wording objections[OBJECTION_COUNT];

/// A record of all zeros is empty and ready.
typedef struct objection_record {
    uint64_t counts[OBJECTION_COUNT];
    uint64_t quiet_until[OBJECTION_COUNT];
} objection_record;

/// Counts it, and logs it unless it has lately: strangers must not be able to fill the log. The
/// address may be NULL.
void objection_note(objection_record *record, objection raised, const ip_address *against);

objection objection_to(standing judged);

#endif
