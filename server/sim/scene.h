/// Builds a world from a scene, by the commands that the scene stands for.
#ifndef SERVER_SIM_SCENE_H
#define SERVER_SIM_SCENE_H

#include "sim/world.h"

/// All zeros takes the scene as it is, on one thread.
typedef struct world_options {
    uint32_t dimension; ///< to lift it to
    uint32_t threads;
    bool profile;
    bool keeps_holders;    ///< of drag joints, for a world whose clients' ids still mean the same
    bool expects_progress; ///< as in rw_world_expect_progress
    const world_limits *limits; ///< that the scene must keep to, or NULL
} world_options;

/// Whether this build simulates the dimension.
bool check_dimension(uint32_t dimension, failure *why);

/// The caller ends with world_free, unless this fails.
bool world_load(world *loaded, const msg_Scene *scene, world_options options, failure *why);

#endif
