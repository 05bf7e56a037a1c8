/// A world as commands see it. It knows no threads, clocks or clients.
#ifndef SERVER_SIM_WORLD_H
#define SERVER_SIM_WORLD_H

#include "sim/convert/converter.h"
#include "sim/limits.h"
#include "sim/name_index.h"
#include "sim/owners.h"

enum {
    MAX_NOTE_BYTES = 1024, ///< of a scene's description, and of its view
};

/// How to load a scene. All zeros takes it as it is, on one thread.
typedef struct world_options {
    uint32_t dimension; ///< to lift it to
    uint32_t threads;
    bool profile;
    bool keeps_holders;    ///< of drag joints, for a world whose clients' ids still mean the same
    bool expects_progress; ///< as in rw_world_expect_progress
    const world_limits *limits; ///< that the scene must keep to, or NULL
} world_options;

typedef struct world {
    rw_world *physics;
    uint32_t dimension;
    char scene_name[RW_MAX_NAME_BYTES + 1];
    char description[MAX_NOTE_BYTES + 1];
    char view[MAX_NOTE_BYTES + 1];
    uint32_t last_id; ///< the highest that was ever given out
    uint32_t last_joint_id;
    roster names;
    claims claims;
    struct savepoint *savepoint;     ///< from which it can be made again, or NULL
    struct shape_cache *shape_cache; ///< NULL until it is saved
    uint32_t max_contacts;           ///< 0 for no limit
    bool has_authors;                ///< a player has added or moved something
    bool paused;
    float speed;
} world;

/// Whether this build simulates the dimension.
bool check_dimension(uint32_t dimension, failure *why);

/// Builds a world by the commands that the scene stands for. The caller ends with world_free,
/// unless this fails.
bool world_load(world *loaded, const msg_Scene *scene, world_options options, failure *why);

void world_free(world *freed);

/// Unlike the other limits this one has a say in the world's future, so it is saved with it.
void world_limit_contacts(world *limited, uint32_t limit);

/// Advances it by a tick.
void world_step(world *stepped);

/// The same, unless the monitor breaks the tick off. Then the world must be rolled back.
bool world_step_monitored(world *stepped, rw_monitor *monitor, void *context);

/// As rw_world_skip_tick.
void world_skip_tick(world *skipped);

/// Gives out no id up to these any more.
void world_skip_ids(world *numbered, uint32_t last_id, uint32_t last_joint_id);

/// The world as it is now, as a scene that can be loaded.
msg_Scene world_describe(const world *source, converter *c);

/// `why` may be NULL for writing.
static inline converter world_converter(const world *source, arena *memory, failure *why)
{
    return (converter){.dimension = source->dimension, .memory = memory, .why = why};
}

#endif
