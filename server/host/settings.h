/// What an operator chooses for all the worlds of a daemon.
#ifndef SERVER_HOST_SETTINGS_H
#define SERVER_HOST_SETTINGS_H

#include "store/store.h"
#include "world/limits.h"

/// Start from default_host_settings. Times are in seconds.
typedef struct host_settings {
    world_limits limits;
    uint32_t max_worlds;         ///< up to MAX_WORLDS
    uint32_t max_memory_mib;     ///< of the process, past which nothing more is added to any world
    store *store;                ///< NULL for none. It must outlast the directory.
    struct placement *placement; ///< NULL unless the worlds are some of a cluster's
    uint32_t checkpoint_interval;
    uint32_t reset_every;     ///< 0 for never
    uint32_t reset_when_idle; ///< after the last change; 0 for never
} host_settings;

host_settings default_host_settings(void);

#endif
