/// The substeps of a tick, after Erin Catto's soft step.
#include "step/stages.h"

#include "core/tuning.h"
#include "joints/hooks.h"
#include "soft/hooks.h"
#include "world/monitor.h"

enum {
    BODIES_A_SHARE = 256,
    CONTACTS_A_SHARE = RW_DIM == 2 ? 32 : 16,
    CACHED_RESPONSE_BYTES = 1 << 20,
};

typedef void body_work(const rw_world *world, uint32_t slot);

RW_INLINE void for_each_awake(const rw_world *shared, rw_share share, body_work *work)
{
    rw_range range = rw_range_of(share, shared->bodies.awake.count);
    for (uint32_t i = range.begin; i < range.end; i++)
        work(shared, shared->bodies.awake.items[i]);
}

static void run_on_bodies(rw_world *world, rw_job *job)
{
    rw_workers_run(world->workers, world->bodies.awake.count, BODIES_A_SHARE, job, world);
}

/// Adds gravity, forces and what the contacts did in the last substep.
RW_INLINE void accelerate(const rw_world *world, uint32_t slot)
{
    rw_mover *restrict mover = &world->bodies.movers[slot];
    rw_ledger *restrict ledger = &world->bodies.ledgers[slot];
    rw_motion velocity = mover->velocity, free = velocity;
    rw_motion contacts = rw_motion_add_scaled(velocity, ledger->free, -1);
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
    float h = world->substep_time;
    rw_motion velocity = world->bodies.movers[slot].velocity;
    *ledger = (rw_ledger){velocity, {.c = {0}}, {.c = {0}}, velocity.angular, 1, 1};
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
        step.c[i] = mover->velocity.c[i] * world->substep_time;
    mover->step = step;
    ledger->travel = rw_motion_add_scaled(ledger->travel, step, 1);
}

RW_INLINE void step_back(const rw_world *world, uint32_t slot)
{
    rw_ledger *ledger = &world->bodies.ledgers[slot];
    ledger->travel = rw_motion_add_scaled(ledger->travel, world->bodies.movers[slot].step, 1);
}

static void open_ledgers(void *world, rw_share share)
{
    for_each_awake(world, share, open_ledger);
}

static void accelerate_bodies(void *world, rw_share share)
{
    for_each_awake(world, share, accelerate);
}

static void step_bodies(void *world, rw_share share)
{
    for_each_awake(world, share, take_step);
}

static void step_bodies_back(void *world, rw_share share)
{
    for_each_awake(world, share, step_back);
}

typedef struct contact_job {
    rw_contact_task task;
    rw_softness softness[2]; ///< by whether the contacts are anchored
    rw_contact_kernel *kernel;
    const rw_color *color;
} contact_job;

static void solve_share(void *context, rw_share share)
{
    contact_job *job = context;
    for (int patch = 0; patch < 2; patch++) {
        const rw_contact_set *set = &job->color->sets[patch];
        if (set->count > 0)
            job->kernel(&job->task, set, rw_range_of(share, rw_block_count(set)));
    }
}

static void run_on_contacts(rw_world *world, contact_job *job, rw_contact_pass pass)
{
    job->kernel = world->contact_solver->passes[pass];
    for (int anchored = 0; anchored < 2; anchored++) {
        job->task.anchored = anchored;
        job->task.softness = job->softness[anchored];
        for (uint32_t i = 0; i < world->graph.colors[anchored].count; i++) {
            const rw_color *color = job->color = &world->graph.colors[anchored].items[i];
            uint32_t count = color->sets[0].count + color->sets[1].count;
            if (count > 0 && rw_report_solving(world))
                rw_workers_run(world->workers, count, CONTACTS_A_SHARE, solve_share, job);
        }
    }
}

/// Gives each set its part of `memory`, if there is any, and returns how much they need.
static size_t allot_responses(rw_world *world, char *memory)
{
    const rw_contact_solver *solver = world->contact_solver;
    size_t size = 0;
    for (int anchored = 0; anchored < 2; anchored++) {
        for (uint32_t i = 0; i < 2 * world->graph.colors[anchored].count; i++) {
            rw_contact_set *set = &world->graph.colors[anchored].items[i / 2].sets[i % 2];
            set->responses = memory ? memory + size : NULL;
            size += rw_block_count(set) * solver->response_sizes[i % 2];
            bool coupled = world->bodies.coupled_count > 0;
            set->couplings = memory ? memory + size : NULL;
            size += coupled ? rw_block_count(set) * solver->coupling_sizes[i % 2] : 0;
        }
    }
    return size;
}

static void prepare_contacts(rw_world *world, contact_job *job)
{
    rw_scratch *scratch = world->scratch;
    size_t size = allot_responses(world, NULL);
    if (size > scratch->responses_size || 4 * size + (1 << 20) < scratch->responses_size) {
        free(scratch->responses);
        scratch->responses_size = size + size / 16;
        scratch->responses = rw_allocate_aligned(scratch->responses_size);
    }
    allot_responses(world, scratch->responses);

    const rw_bodies *bodies = &world->bodies;
    float h = world->substep_time;
    float hertz = rw_min(RW_CONTACT_HERTZ, 1 / (RW_SUBSTEPS_A_PERIOD * h));
    *job = (contact_job){
        .task = {(float *)bodies->movers, (float *)bodies->ledgers, (float *)bodies->mobilities,
                 (float *)bodies->inertias, .substep = h, .coupled = bodies->coupled_count > 0,
                 .large = size > CACHED_RESPONSE_BYTES},
        .softness = {rw_softness_of(hertz, RW_CONTACT_DAMPING_RATIO, h),
                     rw_softness_of(2 * hertz, RW_CONTACT_DAMPING_RATIO, h)},
    };
    run_on_contacts(world, job, RW_PREPARE);
}

static void bounce(rw_world *world, contact_job *job)
{
    int passes = 0;
    for (; passes < RW_BOUNCE_PASSES; passes++) {
        job->task.bounced = false;
        run_on_contacts(world, job, RW_BOUNCE);
        if (!job->task.bounced)
            break;
    }
    if (passes > 0) {
        run_on_bodies(world, step_bodies_back);
        run_on_contacts(world, job, RW_FOLLOW);
    }
}

void rw_solve(rw_world *world)
{
    bool soft = world->softs && rw_awake_soft_count(world) > 0;
    if (world->bodies.awake.count == 0 && !soft)
        return;
    contact_job contacts;
    rw_run_on_joints(world, RW_PREPARE_JOINTS);
    run_on_bodies(world, open_ledgers);
    prepare_contacts(world, &contacts);
    for (uint32_t substep = 0; substep < world->def.substeps; substep++) {
        if (substep > 0)
            run_on_bodies(world, accelerate_bodies);
        if (world->tables.bouncy)
            bounce(world, &contacts);
        if (soft)
            rw_solve_soft_bodies(world);
        rw_run_on_joints(world, RW_PUSH_JOINTS);
        run_on_contacts(world, &contacts, RW_PUSH);
        run_on_bodies(world, step_bodies);
        rw_run_on_joints(world, RW_RELAX_JOINTS);
        run_on_contacts(world, &contacts, RW_RELAX);
    }
    rw_run_on_joints(world, RW_FINISH_JOINTS);
}
