/// The public functions that come before a world, and so before a dimension.
#include "core/entry.h"

#include "core/check.h"
#include "rotorwire/soft.h"
#include "rotorwire/version.h"

uint32_t rw_version(void)
{
    return RW_VERSION;
}

uint32_t rw_simulation_version(void)
{
    return RW_SIMULATION_VERSION;
}

uint32_t rw_highest_dimension(void)
{
    return RW_HIGHEST_DIMENSION;
}

static rw_status check_dimension(uint32_t dimension, rw_error *error)
{
    if (dimension < RW_MIN_DIMENSION || dimension > RW_HIGHEST_DIMENSION)
        return rw_fail(error, RW_INVALID, "dimension", "must be from %d to %d, but is %u",
                       RW_MIN_DIMENSION, RW_HIGHEST_DIMENSION, dimension);
#ifdef RW_ONLY_DIMENSION
    // The JavaScript client looks for these words, and loads that module.
    if (dimension != RW_ONLY_DIMENSION)
        return rw_fail(error, RW_INVALID, "dimension", "needs the engine for %uD", dimension);
#endif
    return RW_OK;
}

const char *rw_stage_name(rw_stage stage)
{
    static const char *const names[RW_STAGE_COUNT] = {
        [RW_BROAD_PHASE] = "broad phase", [RW_NARROW_PHASE] = "narrow phase",
        [RW_SOLVER] = "solver",           [RW_MOVING] = "moving",
        [RW_SLEEPING] = "sleeping",
    };
    return (unsigned)stage < RW_STAGE_COUNT ? names[stage] : "";
}

rw_world_def rw_default_world_def(uint32_t dimension)
{
    rw_world_def def = {
        .dimension = dimension,
        .gravity = {0, -9.81f},
        .tick_rate = 60,
        .substeps = 4,
        .allow_sleep = true,
        .threads = 1,
    };
    for (int i = 0; i < RW_MAX_DIMENSION; i++) {
        def.bounds_min[i] = -RW_DEFAULT_BOUND;
        def.bounds_max[i] = RW_DEFAULT_BOUND;
    }
    return def;
}

rw_body_def rw_default_body_def(void)
{
    return (rw_body_def){
        .color = RW_NO_COLOR,
        .shape = {.kind = RW_BALL, .ball.radius = 0.5f},
        .rotor = {1},
        .density = 1,
        .gravity_scale = 1,
        .character = {.step_height = 0.3f, .max_slope = 0.8f, .push_mass = 50},
    };
}

rw_soft_def rw_default_soft_def(void)
{
    return (rw_soft_def){
        .settings = {.color = RW_NO_COLOR,
                     .stiffness = 1000,
                     .damping = 0.1f,
                     .node_radius = 0.02f,
                     .volume_stiffness = 30,
                     .rest_scale = 1},
        .generator.shear = 1,
        .rotor = {1},
    };
}

static rw_status check_bounds(const rw_world_def *def, rw_error *error)
{
    RW_TRY(rw_check_numbers(error, "bounds.min", def->bounds_min, def->dimension,
                            -RW_MAX_COORDINATE, RW_MAX_COORDINATE));
    RW_TRY(rw_check_numbers(error, "bounds.max", def->bounds_max, def->dimension,
                            -RW_MAX_COORDINATE, RW_MAX_COORDINATE));
    for (uint32_t i = 0; i < def->dimension; i++)
        if (def->bounds_min[i] >= def->bounds_max[i])
            return rw_fail(error, RW_INVALID, "bounds",
                           "min[%u] must be below max[%u], but they are %g and %g", i, i,
                           def->bounds_min[i], def->bounds_max[i]);
    return RW_OK;
}

rw_status rw_world_create(const rw_world_def *def, rw_world **world, rw_error *error)
{
    RW_TRY(check_dimension(def->dimension, error));
    RW_TRY(rw_check_length(error, "gravity", def->gravity, def->dimension, RW_MAX_GRAVITY));
    RW_TRY(rw_check_number(error, "tick_rate", def->tick_rate, 1, RW_MAX_TICK_RATE));
    RW_TRY(rw_check_number(error, "substeps", def->substeps, 1, RW_MAX_SUBSTEPS));
    if (def->max_substeps != 0)
        RW_TRY(rw_check_number(error, "max_substeps", def->max_substeps, def->substeps,
                               RW_MAX_SUBSTEPS_PER_TICK));
    RW_TRY(rw_check_number(error, "threads", def->threads, 1, RW_MAX_THREADS));
    RW_TRY(check_bounds(def, error));
    *world = rw_make_world(def->dimension, def);
    return RW_OK;
}

void rw_world_destroy(rw_world *world)
{
    if (world)
        rw_free_world(rw_world_settings(world)->dimension, world);
}

rw_status rw_rotor_from_angles(uint32_t dimension, const float *angles, float *rotor,
                               rw_error *error)
{
    RW_TRY(check_dimension(dimension, error));
    RW_TRY(rw_check_numbers(error, "rotation", angles, rw_plane_count(dimension), -RW_MAX_ANGLE,
                            RW_MAX_ANGLE));
    rw_write_rotor_of_angles(dimension, angles, rotor);
    return RW_OK;
}
