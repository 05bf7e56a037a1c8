#include "step/body_passes.h"

#include "world/level.h"

enum {
    BODIES_A_SHARE = 256
};

typedef void body_work(const rw_world *world, uint32_t slot);

typedef struct body_job {
    const rw_world *world;
    const rw_indices *slots;
} body_job;

RW_INLINE void for_each_body(const body_job *job, rw_share share, body_work *work)
{
    rw_range range = rw_range_of(share, job->slots->count);
    for (uint32_t i = range.begin; i < range.end; i++)
        work(job->world, job->slots->items[i]);
}

/// Adds gravity, forces and what the contacts did in the last substep.
RW_INLINE void accelerate(const rw_world *world, uint32_t slot)
{
    rw_mover *restrict mover = &world->bodies.movers[slot];
    rw_ledger *restrict ledger = &world->bodies.ledgers[slot];
    rw_motion velocity = mover->velocity, free = velocity;
    rw_motion contacts = rw_motion_add_scaled(velocity, ledger->free, -1);
    if (world->tables.bouncy)
        ledger->last_velocity = velocity;
    if (ledger->linear_retention + ledger->angular_retention < 2) {
        free.linear = rw_scale(free.linear, ledger->linear_retention);
        free.angular = rw_bivector_scale(free.angular, ledger->angular_retention);
    }
    ledger->free = free = rw_motion_add_scaled(free, ledger->gain, 1);
    mover->velocity = rw_motion_add_scaled(free, contacts, 1);
    mover->step = (rw_motion){.c = {0}};
}

RW_INLINE void open_ledger(const rw_world *world, uint32_t slot)
{
    const rw_body *body = rw_body_at(world, slot);
    rw_ledger *ledger = &world->bodies.ledgers[slot];
    float h = world->subtick.substep;
    rw_motion velocity = world->bodies.movers[slot].velocity;
    ledger->free = velocity;
    ledger->travel = ledger->gain = (rw_motion){.c = {0}};
    ledger->first_spin = velocity.angular;
    ledger->linear_retention = ledger->angular_retention = 1;
    if (body->kind == RW_DYNAMIC && !body->held) {
        rw_vector gravity = rw_scale(rw_vector_from(world->def.gravity), h * body->gravity_scale);
        if (body->forced) {
            rw_motion gain = rw_response_to(&world->bodies, slot, rw_scale(body->force, h),
                                            rw_bivector_scale(body->torque, h));
            gain.linear = rw_add(gain.linear, gravity);
            ledger->gain = rw_obey_locks(body, gain);
            ledger->linear_retention = 1 / (1 + h * body->linear_damping);
            ledger->angular_retention = 1 / (1 + h * body->angular_damping);
        } else {
            ledger->gain.linear = gravity;
        }
    }
    accelerate(world, slot);
}

RW_INLINE void take_step(const rw_world *world, uint32_t slot)
{
    rw_mover *restrict mover = &world->bodies.movers[slot];
    rw_ledger *restrict ledger = &world->bodies.ledgers[slot];
    rw_motion step;
    RW_EACH (i, RW_MOTION_LENGTH)
        step.c[i] = mover->velocity.c[i] * world->subtick.substep;
    mover->step = step;
    ledger->travel = rw_motion_add_scaled(ledger->travel, step, 1);
}

RW_INLINE void step_back(const rw_world *world, uint32_t slot)
{
    rw_ledger *ledger = &world->bodies.ledgers[slot];
    ledger->travel = rw_motion_add_scaled(ledger->travel, world->bodies.movers[slot].step, 1);
}

RW_INLINE void save_warm_start(const rw_world *world, uint32_t slot)
{
    rw_ledger *ledger = &world->bodies.ledgers[slot];
    ledger->warm_start =
        rw_motion_add_scaled(world->bodies.movers[slot].velocity, ledger->free, -1);
}

RW_INLINE void restore_warm_start(const rw_world *world, uint32_t slot)
{
    rw_ledger *ledger = &world->bodies.ledgers[slot];
    ledger->free =
        rw_motion_add_scaled(world->bodies.movers[slot].velocity, ledger->warm_start, -1);
}

#define DEFINE_JOB(work)                                                                           \
    static void work##_job(void *job, rw_share share)                                              \
    {                                                                                              \
        for_each_body(job, share, work);                                                           \
    }

DEFINE_JOB(open_ledger)
DEFINE_JOB(accelerate)
DEFINE_JOB(take_step)
DEFINE_JOB(step_back)
DEFINE_JOB(save_warm_start)
DEFINE_JOB(restore_warm_start)

/// For after the ledgers are opened, which has accelerated the bodies once.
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
        rw_ledger *ledger = &world->bodies.ledgers[each->slot];
        rw_motion *velocity = &world->bodies.movers[each->slot].velocity;
        ledger->gain = rw_motion_add_scaled(ledger->gain, gain, 1);
        ledger->free = rw_motion_add_scaled(ledger->free, gain, 1);
        *velocity = rw_motion_add_scaled(*velocity, gain, 1);
    }
}

void rw_run_on_bodies(rw_world *world, rw_body_pass pass)
{
    static rw_job *const jobs[] = {
        [RW_OPEN_LEDGERS] = open_ledger_job,
        [RW_ACCELERATE] = accelerate_job,
        [RW_STEP] = take_step_job,
        [RW_STEP_BACK] = step_back_job,
        [RW_SAVE_WARM_START] = save_warm_start_job,
        [RW_RESTORE_WARM_START] = restore_warm_start_job,
    };
    // Kinematic bodies move at level 0, and take the steps of every other level too.
    body_job own = {world, world->subtick.slots}, others = {world, &world->scratch->kinematic};
    rw_workers_run(world->workers, own.slots->count, BODIES_A_SHARE, jobs[pass], &own);
    if (world->subtick.batch != 0 && others.slots->count > 0)
        rw_workers_run(world->workers, others.slots->count, BODIES_A_SHARE, jobs[pass], &others);
    if (pass == RW_OPEN_LEDGERS)
        add_tick_forces(world);
}
