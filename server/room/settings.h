/// What an operator chooses for all the worlds of a daemon.
#ifndef SERVER_ROOM_SETTINGS_H
#define SERVER_ROOM_SETTINGS_H

#include "sim/limits.h"
#include "store/store.h"

/// Start from default_room_settings. Times are in seconds.
typedef struct room_settings {
    world_limits limits;
    uint32_t max_worlds;     ///< up to MAX_WORLDS
    uint32_t max_memory_mib; ///< of the process, past which nothing more is added to any world
    store *store;            ///< NULL for none. It must outlast the registry.
    struct registry_backend *registry_backend; ///< NULL unless the worlds are some of a cluster's
    uint32_t checkpoint_interval;
    uint32_t reset_every;     ///< 0 for never
    uint32_t reset_when_idle; ///< after the last change; 0 for never
} room_settings;

room_settings default_room_settings(void);

#endif
