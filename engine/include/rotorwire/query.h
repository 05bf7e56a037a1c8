/// Asking a world what is where. The answers are right at any time, also before the first tick and
/// straight after a change, and asking changes nothing that a tick depends on.
#ifndef ROTORWIRE_QUERY_H
#define ROTORWIRE_QUERY_H

#include "rotorwire/shape.h"
#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RW_MAX_CAST 1e7f ///< m, which is across any world

/// Which bodies a query sees. All zeros, or NULL, is every body but the sensors.
typedef struct rw_filter {
    const char *const *layers; ///< only these, unless there are none
    uint32_t layer_count;
    const char *as_layer;  ///< only what a body on this layer collides with, unless NULL
    uint32_t ignored_body; ///< such as the one that looks
    bool sensors;
} rw_filter;

typedef struct rw_ray_def {
    float origin[RW_MAX_DIMENSION];
    float direction[RW_MAX_DIMENSION]; ///< of any length but zero
    float max_distance;
} rw_ray_def;

/// Of bodies that are equally near, that with the lowest id.
typedef struct rw_hit {
    uint32_t body; ///< 0 if nothing was hit
    uint32_t part; ///< of a compound
    float distance;
    float point[RW_MAX_DIMENSION];
    float normal[RW_MAX_DIMENSION]; ///< out of the body
} rw_hit;

/// Writes a hit for each ray. A ray does not see a convex part that it starts inside.
rw_status rw_world_cast_rays(rw_world *world, const rw_ray_def *rays, uint32_t count,
                             const rw_filter *filter, rw_hit *hits, rw_error *error);

/// Moves a shape, which is placed in the world as a part is in a compound and may be one, until it
/// touches a body. What it touches from the start stops it at once, unless it moves along or away.
rw_status rw_world_cast_shape(rw_world *world, const rw_part_def *shape, const float *direction,
                              float max_distance, const rw_filter *filter, rw_hit *hit,
                              rw_error *error);

/// Counts the bodies that overlap such a shape, and writes the lowest `capacity` ids, ascending.
rw_status rw_world_overlap(rw_world *world, const rw_part_def *shape, const rw_filter *filter,
                           uint32_t *ids, uint32_t capacity, uint32_t *count, rw_error *error);

#ifdef __cplusplus
}
#endif

#endif
