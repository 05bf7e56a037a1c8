/// The deterministic core: a world, the scene to reset it to, and the clients' sessions. That is
/// all that a checkpoint holds. Nothing in sim/ uses a thread, a clock, a file or a socket.
///
/// command_apply changes it, and world_step advances it.
#ifndef SERVER_SIM_SIM_H
#define SERVER_SIM_SIM_H

#include "sim/scene.h"
#include "sim/sessions.h"

/// It may be moved by assignment.
struct sim {
    world world;
    buffer origin;         ///< the scene to reset to, as protobuf
    world_options options; ///< for loading that
    msg_Scene *decoded;    ///< kept after a reset if it is small, since more are likely to come
    arena memory;          ///< of that
    sessions *sessions;    ///< NULL unless it is stored
};

/// The caller ends with sim_free, unless this fails.
bool sim_load(struct sim *loaded, const msg_Scene *scene, world_options options, failure *why);

/// Builds another world from the scene.
bool sim_load_origin(struct sim *sim, world *loaded, failure *why);

/// Takes one of all zeros too, and leaves one.
void sim_free(struct sim *sim);

#endif
