/// Searches of a world with a ray or a convex piece. The broad phase must have been refreshed.
#ifndef RW_QUERY_PROBE_H
#define RW_QUERY_PROBE_H

#include "collision/cast.h"
#include "world/world.h"

/// Which bodies a search sees.
typedef struct rw_probe_filter {
    const uint64_t *layers; ///< a bit for each, or NULL for all
    uint32_t as_layer;      ///< or RW_NONE
    uint32_t ignored[2];    ///< ids
    bool sensors;
    const char *group; ///< that is ignored, or NULL
} rw_probe_filter;

/// A piece at the start of a ray, or with no piece the ray itself.
typedef struct rw_probe {
    const rw_convex *convex;
    rw_frame frame;
    rw_ray ray;
    float skin; ///< m, how far it keeps from what it meets
} rw_probe;

/// A part of a body, with its pose as seen from the start of the probe.
typedef struct rw_obstacle {
    uint32_t slot, id, part;
    const rw_convex *convex;
    rw_pose pose;
} rw_obstacle;

typedef struct rw_probe_hit {
    uint32_t slot, id, part; ///< the id is 0 if there was none
    rw_cast_hit impact;
} rw_probe_hit;

/// Replaces `*first` with what the probe meets before it, if anything. The result does not depend
/// on the shape of the trees.
void rw_cast_probe(const rw_world *world, const rw_probe *probe, const rw_probe_filter *filter,
                   rw_probe_hit *first);

/// The same for a ray and the soft bodies, of which the world has some. Their slot is RW_NONE.
void rw_cast_at_soft_bodies(rw_world *world, const rw_ray *ray, const rw_probe_filter *filter,
                            rw_probe_hit *first);

typedef void rw_obstacle_visitor(void *context, const rw_obstacle *obstacle);

/// Visits, in no fixed order, at least all that is within the skin of a piece where it starts.
void rw_visit_near(const rw_world *world, const rw_probe *probe, const rw_probe_filter *filter,
                   rw_obstacle_visitor *visit, void *context);

#endif
