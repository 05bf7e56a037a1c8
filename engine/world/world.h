/// All that a world holds.
#ifndef RW_WORLD_WORLD_H
#define RW_WORLD_WORLD_H

#include "broad/forest.h"
#include "characters/roster.h"
#include "dynamics/contact_solver.h"
#include "dynamics/graph.h"
#include "world/body.h"
#include "world/events.h"
#include "world/pair.h"

#include "core/map.h"
#include "core/tables.h"
#include "core/workers.h"

typedef struct rw_joints rw_joints;
typedef struct rw_scratch rw_scratch;
typedef struct rw_softs rw_softs;

/// The bodies that are being advanced together, and by how much.
typedef struct rw_subtick {
    uint32_t batch; ///< their level, or RW_LATE_BATCH
    const rw_indices *slots;
    uint32_t start; ///< on the world's clock
    uint32_t substeps;
    float time, substep; ///< s
} rw_subtick;

struct rw_world {
    rw_world_def def; ///< first, where the dispatch on the dimension looks for it
    uint64_t tick;
    float tick_time, substep_time; ///< s, at level 0
    uint32_t clock;                ///< how much of the tick has been run, as in world/level.h
    rw_subtick subtick;
    uint32_t spare_repeats; ///< what is left of RW_MOST_REPEATED_WORK
    uint32_t last_id;
    uint32_t last_stepped_id; ///< the bodies above it have seen no tick yet
    bool expects_progress;    ///< which will overwrite all motion
    rw_tables tables;
    rw_shapes shapes;
    rw_bodies bodies;
    RW_POOL(rw_collider) colliders;
    rw_forest forest;
    rw_pairs pairs;
    rw_graph graph;
    rw_joints *joints; ///< NULL until the first is added
    rw_softs *softs;   ///< likewise
    rw_roster characters;
    rw_event_log events;
    rw_map kept; ///< for how many ticks after `kept_since`; see world/replay.h
    uint64_t kept_since;

    const rw_contact_solver *contact_solver;
    rw_workers *workers;
    rw_scratch *scratch;
    rw_profile profile;
    struct rw_monitoring *monitoring; ///< NULL except in a monitored step
};

RW_INLINE rw_body *rw_body_at(const rw_world *world, uint32_t slot)
{
    return &world->bodies.all.items[slot];
}

/// The slot of the body with this id.
rw_status rw_find_body(const rw_world *world, const char *field, uint32_t id, uint32_t *slot,
                       rw_error *error);

/// Wakes what touched it.
void rw_remove_body_at(rw_world *world, uint32_t slot);

#endif
