/// What the stages of a step need room for. It is kept, so that a steady step allocates nothing.
#ifndef RW_WORLD_SCRATCH_H
#define RW_WORLD_SCRATCH_H

#include "world/pair.h"

#include <stdalign.h>

typedef struct rw_proxy_pair {
    uint32_t a, b; ///< colliders
} rw_proxy_pair;

/// What the narrow phase found of a pair that one thread cannot act on by itself.
typedef struct rw_pair_result {
    uint32_t pair;
    rw_contact contact; ///< with no points if the pair has parted
} rw_pair_result;

typedef struct rw_ordered_result {
    rw_pair_key key;
    const rw_pair_result *result;
} rw_ordered_result;

typedef struct rw_ordered_impact {
    rw_pair_key key;
    float delay; ///< s, into the substep
    rw_contact_hit hit;
} rw_ordered_impact;

/// A facet at whose border a round shape has a contact.
typedef struct rw_internal_edge {
    uint32_t pair;
    uint32_t side; ///< of the round shape
    float radius;
    rw_vector normal; ///< from a to b
    float separation; ///< of the shape from its plane
    float depth;      ///< of the highest step that is ignored
} rw_internal_edge;

/// The contact, as it was, of a tile that a wheel has rolled off.
typedef struct rw_left_tile {
    rw_pair_key key;
    rw_contact contact;
} rw_left_tile;

typedef struct rw_demand {
    uint32_t slot;
    float factor; ///< on the tick rate
} rw_demand;

/// An item of a union-find. Only a leader's sums count.
typedef struct rw_island {
    uint32_t parent;
    uint32_t bodies, pairs, work;
    /// The contacts of the body that it began as, and the sum of their normals toward it.
    uint32_t contacts;
    int32_t normals[RW_DIM];
    uint32_t level;
    float demand, tolerance;
    uint64_t strain;
    bool touches_soft;
} rw_island;

/// A body that has moved far in its subtick, and how much of the way it gets to keep.
typedef struct rw_fast_body {
    uint32_t slot;
    float fraction;
    float time;     ///< s that the way took
    bool deflected; ///< it went where no contact with a moving body was made for it
} rw_fast_body;

/// What one slice of a job leaves for the calling thread.
typedef struct rw_thread_scratch {
    alignas(64) RW_ARRAY(rw_proxy_pair) overlaps;
    RW_ARRAY(rw_pair_result) results;
    rw_indices idle_pairs;
    RW_ARRAY(rw_demand) demands;
    RW_ARRAY(rw_internal_edge) internal_edges;
    RW_ARRAY(rw_left_tile) left_tiles;
    rw_refits refits;
    RW_ARRAY(rw_fast_body) fast_bodies;
    rw_indices escaped; ///< ids
} rw_thread_scratch;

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
    RW_ARRAY(rw_ordered_result) results;
    rw_indices due_pairs;
    bool lacks_level; ///< the narrow phase has seen a body that needs a higher one
    RW_ARRAY(rw_island) islands;
    rw_indices island_by_slot;          ///< RW_NONE except during a review
    rw_indices batches[RW_BATCHES];     ///< the slots of each, while some body is above level 0
    rw_indices kinematic;               ///< that are awake, likewise
    rw_indices body_list;               ///< for the stage at hand
    rw_contact_output *contact_outputs; ///< by each slice of the contact solver
    RW_ARRAY(rw_ordered_impact) impacts;
    rw_indices struck;
    RW_ARRAY(char) saved_contacts;
    char *responses; ///< of the contact solver
    size_t responses_size;
    uint32_t slice_count;
    rw_thread_scratch threads[];
};

#define RW_EACH_THREAD(thread, world)                                                              \
    for (rw_thread_scratch * (thread) = (world)->scratch->threads;                                 \
         (thread) < (world)->scratch->threads + (world)->scratch->slice_count; (thread)++)

rw_scratch *rw_scratch_create(uint32_t slice_count);

void rw_scratch_destroy(rw_scratch *scratch);

#endif
