/// What the stages of a step need room for. It is kept, so that a steady step allocates nothing.
#ifndef RW_STEP_SCRATCH_H
#define RW_STEP_SCRATCH_H

#include "world/world.h"

#include <stdalign.h>

typedef struct rw_overlap {
    uint32_t a, b; ///< colliders
} rw_overlap;

/// What the narrow phase found of a pair that one thread cannot act on by itself.
typedef struct rw_finding {
    uint32_t pair;
    float hit_speed;    ///< or 0
    rw_contact contact; ///< with no points if the pair has parted
} rw_finding;

/// Puts findings in an order that follows from ids alone.
typedef struct rw_finding_key {
    uint64_t bodies, parts;
    const rw_finding *finding;
} rw_finding_key;

typedef struct rw_refit {
    uint32_t collider;
    rw_bounds bounds;
} rw_refit;

/// A body that has moved far in this tick, and how much of the way it gets to keep.
typedef struct rw_flight {
    uint32_t slot;
    float fraction;
} rw_flight;

/// What one share of a job leaves for the calling thread.
typedef struct rw_notes {
    alignas(64) RW_ARRAY(rw_overlap) overlaps;
    RW_ARRAY(rw_finding) findings;
    rw_indices idle_pairs;
    RW_ARRAY(rw_refit) refits;
    RW_ARRAY(rw_flight) flights;
    rw_indices escaped; ///< ids
} rw_notes;

/// A body that stands still for a tick, and the velocity that it then gets back.
typedef struct rw_held_body {
    uint32_t slot;
    rw_motion velocity;
    rw_bivector momentum;
} rw_held_body;

struct rw_scratch {
    RW_ARRAY(rw_held_body) held;
    RW_ARRAY(rw_finding_key) keys;
    char *responses; ///< of the contact solver
    size_t responses_size;
    uint32_t share_count;
    rw_notes notes[];
};

#define RW_EACH_NOTES(notes, world)                                                                \
    for (rw_notes * (notes) = (world)->scratch->notes;                                             \
         (notes) < (world)->scratch->notes + (world)->scratch->share_count; (notes)++)

rw_scratch *rw_scratch_create(uint32_t share_count);

void rw_scratch_destroy(rw_scratch *scratch);

#endif
