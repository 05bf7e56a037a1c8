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
    uint32_t substeps;  ///< solver steps a tick, at least: an island that needs more takes them
    /// The most that it takes, for those who prefer speed to accuracy; 0 for 1,024.
    uint32_t max_substeps;
    bool allow_sleep;
    /// A moving body whose centre of mass leaves this box is removed.
    float bounds_min[RW_MAX_DIMENSION];
    float bounds_max[RW_MAX_DIMENSION];
    /// Keeps to the portable solver where a wider one exists. The results have the same bits.
    bool portable;
    uint32_t threads; ///< that share a step, the caller's included; the results have the same bits
    bool profile;     ///< times the stages of each step
} rw_world_def;

/// Sums over the dynamic and the soft bodies.
typedef struct rw_totals {
    double kinetic_energy;
    double potential_energy; ///< of gravity, from the origin, and of springs
    double momentum[RW_MAX_DIMENSION];
    double angular_momentum[RW_MAX_PLANES]; ///< about the origin
} rw_totals;

typedef struct rw_counts {
    uint32_t bodies;
    uint32_t moving_bodies; ///< those that are not static
    uint32_t awake_bodies;
    uint32_t soft_bodies; ///< which the counts above leave out
    uint32_t awake_soft_bodies;
    uint32_t soft_nodes;    ///< of all soft bodies
    uint32_t pairs;         ///< of shapes near enough to be watched
    uint32_t contacts;      ///< pairs that touch
    uint32_t refused_pairs; ///< at least, in the last tick, for want of room
    uint32_t held_bodies; ///< that stood still in it for that reason, so as to pass through nothing
} rw_counts;

/// The stages of a step, in order.
typedef enum rw_stage {
    RW_BROAD_PHASE,
    RW_NARROW_PHASE,
    RW_SOLVER,
    RW_MOVING,
    RW_SLEEPING,
    RW_STAGE_COUNT,
} rw_stage;

/// The time that each stage has taken, over all ticks so far.
typedef struct rw_profile {
    double seconds[RW_STAGE_COUNT];
} rw_profile;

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

/// Wakes every body.
rw_status rw_world_set_gravity(rw_world *world, const float *gravity, rw_error *error);

/// Keeps rw_counts.pairs from growing past `limit`; 0 lifts that. A body that has no room for all
/// its pairs stands still until it has. The limit decides the world's future, but is in neither its
/// hash nor its progress.
void rw_world_limit_pairs(rw_world *world, uint32_t limit);

/// A hash of all that decides the world's future. Equal histories give equal hashes on any machine.
uint64_t rw_world_hash(const rw_world *world);

rw_totals rw_world_totals(const rw_world *world);

rw_counts rw_world_counts(const rw_world *world);

/// All zeros unless the world's definition asks for it.
rw_profile rw_world_profile(const rw_world *world);

const char *rw_stage_name(rw_stage stage);

#ifdef __cplusplus
}
#endif

#endif
