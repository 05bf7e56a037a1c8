/// Making, stepping and measuring a world.
#ifndef ROTORWIRE_WORLD_H
#define ROTORWIRE_WORLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rotorwire/error.h"
#include "rotorwire/limits.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rw_world rw_world;

/// Start from rw_default_world_def.
typedef struct rw_world_def {
    uint32_t dimension;
    float gravity[RW_MAX_DIMENSION];
    uint32_t tick_rate; ///< ticks a second
    uint32_t substeps;  ///< solver steps a tick
    bool allow_sleep;
    /// A moving body whose centre of mass leaves this box is removed.
    float bounds_min[RW_MAX_DIMENSION];
    float bounds_max[RW_MAX_DIMENSION];
    /// Keeps to the portable solver where a wider one exists. The results have the same bits.
    bool portable;
} rw_world_def;

/// Sums over the dynamic bodies.
typedef struct rw_totals {
    double kinetic_energy;
    double potential_energy; ///< of gravity, from the origin
    double momentum[RW_MAX_DIMENSION];
    double angular_momentum[RW_MAX_PLANES]; ///< about the origin
} rw_totals;

typedef struct rw_counts {
    uint32_t bodies;
    uint32_t moving_bodies; ///< those that are not static
    uint32_t pairs;         ///< of shapes near enough to be watched
    uint32_t contacts;      ///< pairs that touch
    uint32_t refused_pairs; ///< in the last tick, for want of room; they did not collide
} rw_counts;

/// What happened in the last tick.
typedef struct rw_events {
    const uint32_t *escaped; ///< the bodies that left the bounds and are gone, by ascending id
    size_t escaped_count;
} rw_events;

/// The highest dimension that this build simulates.
uint32_t rw_highest_dimension(void);

static inline uint32_t rw_plane_count(uint32_t dimension)
{
    return dimension * (dimension - 1) / 2;
}

static inline uint32_t rw_rotor_length(uint32_t dimension)
{
    return (1U << dimension) / 2;
}

/// Gravity of 9.81 along -y, 60 ticks a second of 4 substeps, and bounds of RW_DEFAULT_BOUND.
rw_world_def rw_default_world_def(uint32_t dimension);

/// The caller frees `*world` with rw_world_destroy.
rw_status rw_world_create(const rw_world_def *def, rw_world **world, rw_error *error);

/// Takes NULL too.
void rw_world_destroy(rw_world *world);

const rw_world_def *rw_world_settings(const rw_world *world);

/// Advances the world by one tick.
void rw_world_step(rw_world *world);

/// How many ticks have passed.
uint64_t rw_world_tick(const rw_world *world);

rw_events rw_world_events(const rw_world *world);

/// A hash of all that decides the world's future. Equal histories give equal hashes on any machine.
uint64_t rw_world_hash(const rw_world *world);

rw_totals rw_world_totals(const rw_world *world);

rw_counts rw_world_counts(const rw_world *world);

#ifdef __cplusplus
}
#endif

#endif
