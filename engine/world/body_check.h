/// Checking the definition of a body.
#ifndef RW_WORLD_BODY_CHECK_H
#define RW_WORLD_BODY_CHECK_H

#include "world/world.h"

/// What follows from a valid definition.
typedef struct rw_checked_body {
    rw_shape *shape; ///< acquired
    rw_rotor rotor;
    rw_motion velocity;
    uint32_t layer, material;
    float mass; ///< 0 unless its kind is dynamic
} rw_checked_body;

rw_status rw_check_body(rw_world *world, const rw_body_def *def, rw_checked_body *checked,
                        rw_error *error);

/// The same for an existing body's own definition, in which only the motion and the loads differ.
rw_status rw_check_body_motion(const rw_world *world, uint32_t slot, const rw_body_def *def,
                               rw_checked_body *checked, rw_error *error);

/// Writes the rotor with its small errors corrected.
rw_status rw_check_rotor(const float *given, rw_rotor *rotor, rw_error *error);

rw_status rw_check_color(rw_error *error, uint32_t color);

rw_status rw_check_impulse(const rw_impulse *impulse, rw_error *error);

/// Whether a moving body may have its centre of mass there, give or take `slack`. NaN may not.
RW_INLINE bool rw_is_in_bounds(const rw_world *world, rw_vector centre, float slack)
{
    rw_bounds bounds = {rw_vector_from(world->def.bounds_min),
                        rw_vector_from(world->def.bounds_max)};
    bounds = rw_bounds_widen(bounds, slack);
    return rw_bounds_contain(&bounds, &(rw_bounds){centre, centre});
}

/// Whether input could name the point.
RW_INLINE bool rw_is_in_range(rw_vector point)
{
    rw_bounds range = rw_bounds_around((rw_vector){0}, rw_uniform(RW_MAX_COORDINATE));
    return rw_bounds_contain(&range, &(rw_bounds){point, point});
}

/// The slot of the body with this id.
rw_status rw_find_body(const rw_world *world, const char *field, uint32_t id, uint32_t *slot,
                       rw_error *error);

#endif
