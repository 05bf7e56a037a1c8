/// What the rooms of a daemon share: the operator's settings, the threads and the metrics.
#ifndef SERVER_ROOM_CONTEXT_H
#define SERVER_ROOM_CONTEXT_H

#include "base/metrics.h"
#include "sim/lifecycle.h"
#include "store/issuer.h"
#include "store/journal.h"

/// Start from default_room_settings. Times are in seconds.
typedef struct room_settings {
    world_limits limits;
    uint32_t max_worlds;     ///< up to MAX_WORLDS
    uint32_t max_memory_mib; ///< of the process, past which nothing more is added to any world
    store *store;            ///< NULL for none. It must outlast the registry.
    token_issuer *issuer;    ///< likewise
    struct registry_backend *registry_backend; ///< NULL unless the worlds are some of a cluster's
    uint32_t checkpoint_interval;
    uint32_t reset_every;     ///< 0 for never
    uint32_t reset_when_idle; ///< after the last change; 0 for never
} room_settings;

room_settings default_room_settings(void);

/// Any thread may use it. Only its atomic members change.
typedef struct server_context {
    room_settings settings;
    scheduler *scheduler;
    journal_writer *journal_writer; ///< NULL if there is no store
    struct registry *registry;
    metrics metrics;
    _Atomic uint64_t memory_used;
    _Atomic uint64_t next_memory_reading, next_memory_trim;
} server_context;

/// Whether the process is within its memory limit.
bool server_has_memory(server_context *server, failure *why);

#endif
