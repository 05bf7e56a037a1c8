/// Levels. An island at level L cuts each tick into 2^L subticks, each with its own collisions and
/// substeps, as if the tick rate were that much higher.
#ifndef RW_WORLD_LEVEL_H
#define RW_WORLD_LEVEL_H

#include "core/tuning.h"
#include "world/world.h"

enum {
    /// The world's clock counts the shortest subticks.
    RW_WHOLE_TICK = 1 << (RW_LEVELS - 1)
};

RW_INLINE uint32_t rw_span_of(uint32_t level)
{
    return RW_WHOLE_TICK >> level;
}

RW_INLINE float rw_seconds_of(const rw_world *world, uint32_t span)
{
    return world->tick_time * ((float)span * (1.0f / RW_WHOLE_TICK));
}

/// The fraction of a tick that a subtick of this level is.
RW_INLINE float rw_tick_fraction(uint32_t level)
{
    return (float)rw_span_of(level) * (1.0f / RW_WHOLE_TICK);
}

/// How far a body is behind the clock, since it moves only at the end of its own subtick.
RW_INLINE uint32_t rw_lag_of(const rw_world *world, const rw_body *body)
{
    return world->clock & (rw_span_of(body->level) - 1);
}

RW_INLINE uint32_t rw_batch_of(const rw_body *body)
{
    return body->late ? RW_LATE_BATCH : body->level;
}

/// A body's centre of mass and its shape's pose, as seen from a point near it.
typedef struct rw_placement {
    rw_vector centre;
    rw_pose pose;
} rw_placement;

/// Takes a placement ahead by the body's velocity. It leaves the origin to the caller.
void rw_extrapolate(const rw_world *world, uint32_t slot, uint32_t lag, rw_placement *placed);

/// Where a body is after this lag, as seen from another's centre of mass.
RW_INLINE void rw_place_body(const rw_world *world, uint32_t slot, uint32_t lag,
                             const rw_body *from, rw_placement *placed)
{
    const rw_body *body = rw_body_at(world, slot);
    placed->centre = rw_offset_between(from, body);
    placed->pose.frame = body->pose.frame;
    const rw_frame *frame = &body->pose.frame; // which is quicker to read than a fresh copy
    if (lag > 0 && rw_is_awake(body)) {
        rw_extrapolate(world, slot, lag, placed);
        frame = &placed->pose.frame;
    }
    placed->pose.origin = rw_sub(placed->centre, rw_rotate(frame, body->shape->centre));
}

/// The lowest that meets a demand, or the highest that there is.
RW_INLINE uint32_t rw_level_for(const rw_world *world, float demand)
{
    uint32_t level = 0,
             most = world->def.max_substeps ? world->def.max_substeps : RW_MAX_SUBSTEPS_PER_TICK;
    while (level < RW_LEVELS - 1 && demand > (float)(1U << level) &&
           world->def.substeps << (level + 1) <= most)
        level++;
    return level;
}

/// For each unit of an island's work, as RW_MAX_EXTRA_WORK counts it.
RW_INLINE uint64_t rw_cost_of_rising(const rw_world *world, uint32_t from, uint32_t to)
{
    return (uint64_t)((1U << to) - (1U << from)) * world->def.substeps * RW_EVEN_BLADES;
}

/// Whether a body asks for more than its level gives, by more than its island's tolerance.
RW_INLINE bool rw_needs_higher_level(const rw_body *body)
{
    return body->demand > body->tolerance * (float)(1U << body->level);
}

/// m/s. A slower approach is the solver's noise, which goes with what gravity gives in a subtick.
RW_INLINE float rw_min_impact_speed(const rw_world *world)
{
    float fall = rw_length(rw_vector_from(world->def.gravity)) * world->subtick.substep;
    return RW_IMPACT_NOISE * fall * (float)world->def.substeps + 1e-5f;
}

#endif
