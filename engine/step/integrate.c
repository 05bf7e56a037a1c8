#include "step/integrate.h"

#include "world/level.h"

enum {
    BODIES_PER_SLICE = 256
};

typedef void body_work(const rw_world *world, uint32_t slot);

typedef struct body_job {
    const rw_world *world;
    const rw_indices *slots;
} body_job;

RW_INLINE void for_each_body(const body_job *job, rw_slice slice, body_work *work)
{
    rw_range range = rw_range_of(slice, job->slots->count);
    for (uint32_t i = range.begin; i < range.end; i++)
        work(job->world, job->slots->items[i]);
}

/// Adds gravity, forces and what the contacts did in the last substep.
RW_INLINE void integrate_velocity(const rw_world *world, uint32_t slot)
{
    rw_body_state *restrict state = &world->bodies.states[slot];
    rw_step_state *restrict step_state = &world->bodies.step_states[slot];
    rw_motion velocity = state->velocity, free = velocity;
    rw_motion contacts = rw_motion_add_scaled(velocity, step_state->free_velocity, -1);
    if (world->tables.bouncy)
        world->bodies.rare_states[slot].last_velocity = velocity;
    if (step_state->linear_retention + step_state->angular_retention < 2) {
        free.linear = rw_scale(free.linear, step_state->linear_retention);
        free.angular = rw_bivector_scale(free.angular, step_state->angular_retention);
    }
    step_state->free_velocity = free = rw_motion_add_scaled(free, step_state->force_delta, 1);
    state->velocity = rw_motion_add_scaled(free, contacts, 1);
    state->delta = (rw_motion){.c = {0}};
}

RW_INLINE void begin_subtick(const rw_world *world, uint32_t slot)
{
    const rw_body *body = rw_body_at(world, slot);
    rw_step_state *step_state = &world->bodies.step_states[slot];
    float h = world->subtick.substep;
    rw_motion velocity = world->bodies.states[slot].velocity;
    step_state->free_velocity = velocity;
    step_state->travel = step_state->force_delta = (rw_motion){.c = {0}};
    step_state->first_spin = velocity.angular;
    step_state->linear_retention = step_state->angular_retention = 1;
    if (body->kind == RW_DYNAMIC && !body->held) {
        rw_vector gravity = rw_scale(rw_vector_from(world->def.gravity), h * body->gravity_scale);
        if (body->forced) {
            rw_motion gain = rw_response_to(&world->bodies, slot, rw_scale(body->force, h),
                                            rw_bivector_scale(body->torque, h));
            gain.linear = rw_add(gain.linear, gravity);
            step_state->force_delta = rw_apply_locks(body, gain);
            step_state->linear_retention = 1 / (1 + h * body->linear_damping);
            step_state->angular_retention = 1 / (1 + h * body->angular_damping);
        } else {
            step_state->force_delta.linear = gravity;
        }
    }
    integrate_velocity(world, slot);
}

RW_INLINE void integrate_position(const rw_world *world, uint32_t slot)
{
    rw_body_state *restrict state = &world->bodies.states[slot];
    rw_step_state *restrict step_state = &world->bodies.step_states[slot];
    rw_motion step;
    RW_EACH (i, RW_MOTION_LENGTH)
        step.c[i] = state->velocity.c[i] * world->subtick.substep;
    state->delta = step;
    step_state->travel = rw_motion_add_scaled(step_state->travel, step, 1);
}

RW_INLINE void add_bounce_delta(const rw_world *world, uint32_t slot)
{
    rw_step_state *step_state = &world->bodies.step_states[slot];
    step_state->travel =
        rw_motion_add_scaled(step_state->travel, world->bodies.states[slot].delta, 1);
}

RW_INLINE void save_warm_start(const rw_world *world, uint32_t slot)
{
    rw_step_state *step_state = &world->bodies.step_states[slot];
    world->bodies.rare_states[slot].warm_start =
        rw_motion_add_scaled(world->bodies.states[slot].velocity, step_state->free_velocity, -1);
}

RW_INLINE void restore_warm_start(const rw_world *world, uint32_t slot)
{
    rw_step_state *step_state = &world->bodies.step_states[slot];
    step_state->free_velocity = rw_motion_add_scaled(
        world->bodies.states[slot].velocity, world->bodies.rare_states[slot].warm_start, -1);
}

#define DEFINE_JOB(work)                                                                           \
    static void work##_job(void *job, rw_slice slice)                                              \
    {                                                                                              \
        for_each_body(job, slice, work);                                                           \
    }

DEFINE_JOB(begin_subtick)
DEFINE_JOB(integrate_velocity)
DEFINE_JOB(integrate_position)
DEFINE_JOB(add_bounce_delta)
DEFINE_JOB(save_warm_start)
DEFINE_JOB(restore_warm_start)

/// For after RW_BEGIN_SUBTICK, which has accelerated the bodies once.
static void add_tick_forces(rw_world *world)
{
    float h = world->subtick.substep;
    for (uint32_t i = 0; i < world->scratch->forces.count; i++) {
        const rw_tick_force *each = &world->scratch->forces.items[i];
        const rw_body *body = rw_body_at(world, each->slot);
        if (body->id == 0 || !rw_is_awake(body) || rw_batch_of(body) != world->subtick.batch)
            continue;
        rw_motion gain = rw_response_to(&world->bodies, each->slot, rw_scale(each->force, h),
                                        rw_bivector_scale(each->torque, h));
        rw_step_state *step_state = &world->bodies.step_states[each->slot];
        rw_motion *velocity = &world->bodies.states[each->slot].velocity;
        step_state->force_delta = rw_motion_add_scaled(step_state->force_delta, gain, 1);
        step_state->free_velocity = rw_motion_add_scaled(step_state->free_velocity, gain, 1);
        *velocity = rw_motion_add_scaled(*velocity, gain, 1);
    }
}

void rw_run_on_bodies(rw_world *world, rw_body_pass pass)
{
    static rw_job *const jobs[] = {
        [RW_BEGIN_SUBTICK] = begin_subtick_job,
        [RW_INTEGRATE_VELOCITIES] = integrate_velocity_job,
        [RW_INTEGRATE_POSITIONS] = integrate_position_job,
        [RW_ADD_BOUNCE_DELTAS] = add_bounce_delta_job,
        [RW_SAVE_WARM_START] = save_warm_start_job,
        [RW_RESTORE_WARM_START] = restore_warm_start_job,
    };
    // Kinematic bodies move at level 0, and take the steps of every other level too.
    body_job own = {world, world->subtick.slots}, others = {world, &world->scratch->kinematic};
    rw_workers_run(world->workers, own.slots->count, BODIES_PER_SLICE, jobs[pass], &own);
    if (world->subtick.batch != 0 && others.slots->count > 0)
        rw_workers_run(world->workers, others.slots->count, BODIES_PER_SLICE, jobs[pass], &others);
    if (pass == RW_BEGIN_SUBTICK)
        add_tick_forces(world);
}
