/// What the stages of a step need room for. It is kept, so that a steady step allocates nothing.
#ifndef RW_STEP_SCRATCH_H
#define RW_STEP_SCRATCH_H

#include "world/world.h"

#include <stdalign.h>

typedef struct rw_proxy_pair {
    uint32_t a, b; ///< colliders
} rw_proxy_pair;

/// What the narrow phase found of a pair that one thread cannot act on by itself.
typedef struct rw_finding {
    uint32_t pair;
    rw_contact contact; ///< with no points if the pair has parted
} rw_finding;

typedef struct rw_ordered_finding {
    rw_pair_key key;
    const rw_finding *finding;
} rw_ordered_finding;

typedef struct rw_ordered_impact {
    rw_pair_key key;
    float delay; ///< s, into the substep
    rw_contact_hit found;
} rw_ordered_impact;

/// A facet at whose border a round piece has a contact.
typedef struct rw_seam {
    uint32_t pair;
    uint32_t side; ///< of the round piece
    float radius;
    rw_vector normal; ///< from a to b
    float separation; ///< of the piece from its plane
    float depth;      ///< of the highest step that is no more than a seam
} rw_seam;

typedef struct rw_demand {
    uint32_t slot;
    float factor; ///< on the tick rate
} rw_demand;

/// An item of a union-find. Only a leader's sums count.
typedef struct rw_island {
    uint32_t leader;
    uint32_t bodies, work;
    uint32_t level;
    float demand, tolerance;
    uint64_t strain;
    bool touches_soft;
} rw_island;

typedef struct rw_refit {
    uint32_t collider;
    rw_bounds bounds;
} rw_refit;

/// A body that has moved far in its subtick, and how much of the way it gets to keep.
typedef struct rw_flight {
    uint32_t slot;
    float fraction;
    float time;     ///< s that the way took
    bool deflected; ///< it went where no contact with a moving body was made for it
} rw_flight;

/// What one share of a job leaves for the calling thread.
typedef struct rw_notes {
    alignas(64) RW_ARRAY(rw_proxy_pair) overlaps;
    RW_ARRAY(rw_finding) findings;
    rw_indices idle_pairs;
    RW_ARRAY(rw_demand) demands;
    RW_ARRAY(rw_seam) seams;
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

/// A force that acts on a body for one tick.
typedef struct rw_tick_force {
    uint32_t slot;
    rw_vector force;
    rw_bivector torque;
} rw_tick_force;

struct rw_scratch {
    RW_ARRAY(rw_held_body) held;
    RW_ARRAY(rw_tick_force) forces;
    RW_ARRAY(rw_ordered_finding) findings;
    rw_indices due_watches;
    bool lacks_level; ///< the narrow phase has seen a body that needs a higher one
    RW_ARRAY(rw_island) islands;
    rw_indices island_by_slot;      ///< RW_NONE except during a review
    rw_indices batches[RW_BATCHES]; ///< the slots of each, while some body is above level 0
    rw_indices kinematic;           ///< that are awake, likewise
    rw_indices neighbours;
    rw_contact_notes *found; ///< by each share of the contact solver
    RW_ARRAY(rw_ordered_impact) impacts;
    rw_indices struck;
    RW_ARRAY(char) saved_contacts;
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
