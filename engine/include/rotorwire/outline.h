/// What it takes to tell whether a body is of interest to an onlooker.
#ifndef ROTORWIRE_OUTLINE_H
#define ROTORWIRE_OUTLINE_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rw_body_outline {
    uint32_t layer; ///< its index
    float reach;    ///< of a rigid body from its position, or of a soft body's skin from a node
} rw_body_outline;

/// Writes one for each row of rw_world_read_poses.
uint32_t rw_world_read_outlines(const rw_world *world, uint32_t room, rw_body_outline *outlines);

/// The soft body exists.
rw_body_outline rw_world_soft_outline(const rw_world *world, uint32_t id);

#ifdef __cplusplus
}
#endif

#endif
