/// All that a world holds.
#ifndef RW_WORLD_WORLD_H
#define RW_WORLD_WORLD_H

#include "broadphase/broad_phase.h"
#include "dynamics/contact_solver.h"
#include "dynamics/graph.h"
#include "shapes/store.h"
#include "world/body.h"
#include "world/characters.h"
#include "world/events.h"

#include "core/map.h"
#include "core/tables.h"
#include "core/workers.h"

typedef struct rw_joints rw_joints;
typedef struct rw_scratch rw_scratch;
typedef struct rw_softs rw_softs;
typedef struct rw_statics rw_statics;

typedef struct rw_pair {
    uint32_t colliders[2]; ///< first that of a body that is not dynamic, else of the lower id
    /// Each body has a list of its pairs. An edge of that list is twice a pair, plus a side.
    uint32_t next[2], previous[2];
    uint32_t active_index;        ///< RW_NONE while neither body moves
    rw_contact_location location; ///< if it is solid and touches
    bool touching;
    bool solid; ///< neither body is a sensor
} rw_pair;

/// An active pair is one whose bodies can move. This is what every tick reads of it.
typedef struct rw_active_pair {
    uint32_t a, b; ///< body slots
    /// m that they can move relative to each other before it needs an update.
    float separation_budget;
    uint32_t pair;
} rw_active_pair;

typedef struct rw_pairs {
    RW_POOL(rw_pair) all;
    rw_map by_colliders;
    RW_ARRAY(rw_active_pair) active;
    rw_map touches; ///< how many parts of two bodies touch, where one has several
    uint32_t contact_count;
    uint32_t limit;   ///< or 0
    uint32_t refused; ///< in the last tick
    uint32_t held;    ///< how many bodies stood still in that, for want of those
} rw_pairs;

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
    uint32_t repeat_budget; ///< what is left of RW_MAX_REPEATED_WORK
    uint32_t last_id;
    uint32_t last_stepped_id; ///< the bodies above it have seen no tick yet
    bool expects_progress;    ///< which will overwrite all motion
    rw_tables tables;
    rw_shapes shapes;
    rw_bodies bodies;
    RW_POOL(rw_collider) colliders;
    rw_broad_phase broad_phase;
    rw_pairs pairs;
    rw_graph graph;
    rw_joints *joints; ///< NULL until the first is added
    rw_softs *softs;   ///< likewise
    rw_characters characters;
    rw_event_log events;
    rw_map kept; ///< for how many ticks after `kept_since`; see world/keep.h
    uint64_t kept_since;

    rw_statics *statics; ///< a copy for marks, or NULL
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

#endif
