/// The substeps of a subtick, after Erin Catto's soft step.
#include "step/stages.h"

#include <string.h>

#include "core/tuning.h"
#include "joints/passes.h"
#include "soft/hooks.h"
#include "step/impacts.h"
#include "step/integrate.h"
#include "world/level.h"
#include "world/monitor.h"

enum {
    CONTACTS_PER_SLICE = RW_DIM == 2 ? 32 : 16,
    COLORS_AHEAD = 4,
    CACHED_RESPONSE_BYTES = 1 << 24, ///< with fewer, fetching them ahead costs more than it saves
};

typedef struct contact_job {
    rw_contact_output *output; ///< by slice
    rw_contact_task task;
    rw_softness softness[2];       ///< by whether body a is fixed
    rw_contact_kernel *kernels[2]; ///< for a set of one lane, and of more
    const rw_color *color;
} contact_job;

static void solve_slice(void *context, rw_slice slice)
{
    contact_job *job = context;
    for (int multipoint = 0; multipoint < 2; multipoint++) {
        const rw_contact_set *set = &job->color->sets[multipoint];
        if (set->count > 0)
            job->kernels[set->lanes > 1](&job->task, set, rw_range_of(slice, rw_block_count(set)),
                                         &job->output[slice.index]);
    }
}

static void run_on_contacts(rw_world *world, contact_job *job, rw_contact_pass pass)
{
    job->kernels[0] = rw_contact_solver_1()->passes[pass];
    job->kernels[1] = world->contact_solver->passes[pass];
    for (int a_is_fixed = 0; a_is_fixed < 2; a_is_fixed++) {
        job->task.a_is_fixed = a_is_fixed;
        job->task.softness = job->softness[a_is_fixed];
        const rw_colors *colors = &world->graph.colors[world->subtick.batch][a_is_fixed];
        for (uint32_t i = 0; i < colors->count; i++) {
            const rw_color *color = job->color = &colors->items[i];
            for (int multipoint = 0; multipoint < 2 && i + COLORS_AHEAD < colors->count;
                 multipoint++)
                if (color[COLORS_AHEAD].sets[multipoint].count ==
                    1) // too few to fetch their own ahead
                    rw_contact_set_prefetch(&color[COLORS_AHEAD].sets[multipoint], 0);
            uint32_t count = color->sets[0].count + color->sets[1].count;
            if (count > 0 && rw_report_solving(world))
                rw_workers_run(world->workers, count, CONTACTS_PER_SLICE, solve_slice, job);
        }
    }
}

/// Visits the sets of the subtick's batch.
#define EACH_SET(set, world)                                                                       \
    for (const rw_colors *colors = (world)->graph.colors[(world)->subtick.batch],                  \
                         *past = colors + 2;                                                       \
         colors < past; colors++)                                                                  \
        for (uint32_t at = 0; at < 2 * colors->count; at++)                                        \
            for (rw_contact_set * (set) = &colors->items[at / 2].sets[at % 2]; set; (set) = NULL)

/// Gives each set its part of `memory`, if there is any, and returns how much they need.
static size_t allocate_responses(rw_world *world, char *memory)
{
    const rw_contact_solver *solvers[] = {rw_contact_solver_1(), world->contact_solver};
    size_t size = 0;
    EACH_SET (set, world) {
        const rw_contact_solver *solver = solvers[set->lanes > 1];
        bool multipoint = set->points > 1, anisotropic = world->bodies.anisotropic_count > 0;
        size += -size & (set->lanes * sizeof(float) - 1);
        set->responses = memory ? memory + size : NULL;
        size += rw_block_count(set) * solver->response_sizes[multipoint];
        set->tensors = memory ? memory + size : NULL;
        size += anisotropic ? rw_block_count(set) * solver->tensors_sizes[multipoint] : 0;
    }
    return size;
}

static void prepare_contacts(rw_world *world, contact_job *job)
{
    rw_scratch *scratch = world->scratch;
    size_t size = allocate_responses(world, NULL);
    bool wastes = world->bodies.raised_count == 0 && 4 * size + (1 << 20) < scratch->responses_size;
    if (size > scratch->responses_size || wastes) {
        rw_free(scratch->responses);
        scratch->responses_size = size + size / 16;
        scratch->responses = rw_allocate_aligned(scratch->responses_size);
    }
    allocate_responses(world, scratch->responses);

    const rw_bodies *bodies = &world->bodies;
    float h = world->subtick.substep;
    float hertz = 1 / (RW_SUBSTEPS_PER_PERIOD * h);
    *job = (contact_job){
        .output = scratch->contact_outputs,
        .task = {(float *)bodies->states, (float *)bodies->step_states,
                 (float *)bodies->inverse_masses, (float *)bodies->inertias,
                 bodies->conveyor_count > 0 ? (float *)bodies->surface_velocities : NULL,
                 .substep = h, .anisotropic = bodies->anisotropic_count > 0,
                 .large = size > CACHED_RESPONSE_BYTES, .raised = world->subtick.batch != 0,
                 .max_bias_rate = RW_MAX_CONTACT_BAUMGARTE / world->substep_time,
                 .min_impact_speed = rw_min_impact_speed(world)},
        .softness = {rw_softness_of(hertz, RW_CONTACT_DAMPING_RATIO, h),
                     rw_softness_of(2 * hertz, RW_CONTACT_DAMPING_RATIO, h)},
    };
    RW_EACH_AXIS (i)
        job->task.gravity_speed[i] =
            RW_BOUNCE_SUBTICKS * (float)world->def.substeps * h * world->def.gravity[i];
    run_on_contacts(world, job, RW_PREPARE);
}

static void bounce(rw_world *world, contact_job *job)
{
    run_on_contacts(world, job, RW_FIND_BOUNCES);
    if (rw_resolve_bounces(world)) {
        rw_run_on_bodies(world, RW_ADD_BOUNCE_DELTAS);
        run_on_contacts(world, job, RW_UPDATE_SEPARATIONS);
    }
}

static float take_residual(rw_scratch *scratch)
{
    float residual = 0;
    for (uint32_t slice = 0; slice < scratch->slice_count; slice++) {
        residual = rw_max(residual, scratch->contact_outputs[slice].residual);
        scratch->contact_outputs[slice].residual = 0;
    }
    return residual;
}

/// Copies the batch's contacts aside, or back. Returns their number.
static uint32_t copy_contacts(rw_world *world, bool back)
{
    __typeof__(world->scratch->saved_contacts) *saved = &world->scratch->saved_contacts;
    uint32_t count = saved->count = 0;
    EACH_SET (set, world) {
        uint32_t size = (uint32_t)rw_contact_set_bytes(set);
        if (size == 0)
            continue;
        rw_reserve(saved, saved->count + size);
        char *copy = saved->items + saved->count;
        memcpy(back ? (char *)set->words : copy, back ? copy : (char *)set->words, size);
        saved->count += size;
        count += set->count;
    }
    return count;
}

/// The least by which the demand of any of the subtick's islands was divided.
static float tolerance_of_subtick(const rw_world *world)
{
    float tolerance = INFINITY;
    for (uint32_t i = 0; i < world->subtick.slots->count; i++)
        tolerance = rw_min(tolerance, rw_body_at(world, world->subtick.slots->items[i])->tolerance);
    return rw_max(tolerance, 1);
}

/// What one pass leaves undone, the warm start does in the next substeps, and overdoes. So a heavy
/// body would rebound from a light one, however short the substeps are. The further
/// passes stay outside the warm start, so they only ever take energy away, wherever they stop.
static void relax_until_converged(rw_world *world, contact_job *job, float tolerance)
{
    rw_scratch *scratch = world->scratch;
    float residual = take_residual(scratch);
    float enough =
        tolerance * rw_max(RW_CONVERGED_FRACTION * residual,
                           job->task.min_impact_speed * (RW_CONVERGED_SUBTICKS / RW_IMPACT_NOISE));
    if (residual <= enough || world->repeat_budget == 0)
        return;
    uint32_t work = (copy_contacts(world, false) + RW_JOINT_WORK * rw_due_joint_count(world)) *
                    (RW_EVEN_BLADES / 2);
    rw_run_on_bodies(world, RW_SAVE_WARM_START);
    job->task.repeats = true;
    while (residual > enough && world->repeat_budget > 0) {
        world->repeat_budget -= work < world->repeat_budget ? work : world->repeat_budget;
        rw_run_on_joints(world, RW_RELAX_JOINTS_AGAIN);
        run_on_contacts(world, job, RW_RELAX);
        residual = take_residual(scratch);
    }
    job->task.repeats = false;
    rw_run_on_bodies(world, RW_RESTORE_WARM_START);
    copy_contacts(world, true);
}

void rw_solve(rw_world *world)
{
    bool soft = world->subtick.batch == 0 && world->softs && rw_awake_soft_count(world) > 0;
    if (world->subtick.slots->count == 0 && !soft)
        return;
    contact_job contacts;
    rw_run_on_joints(world, RW_PREPARE_JOINTS);
    rw_run_on_bodies(world, RW_BEGIN_SUBTICK);
    prepare_contacts(world, &contacts);
    float tolerance = contacts.task.raised ? tolerance_of_subtick(world) : 1;
    for (uint32_t substep = 0; substep < world->subtick.substeps; substep++) {
        if (substep > 0)
            rw_run_on_bodies(world, RW_INTEGRATE_VELOCITIES);
        if (soft)
            rw_solve_soft_bodies(world);
        rw_run_on_joints(world, RW_SOLVE_JOINTS);
        if (world->tables.bouncy)
            bounce(world, &contacts);
        run_on_contacts(world, &contacts, RW_SOLVE);
        rw_run_on_bodies(world, RW_INTEGRATE_POSITIONS);
        rw_run_on_joints(world, RW_RELAX_JOINTS);
        run_on_contacts(world, &contacts, RW_RELAX);
        if (contacts.task.raised)
            relax_until_converged(world, &contacts, tolerance);
    }
    run_on_contacts(world, &contacts, RW_LIST_HITS);
    rw_report_hits(world);
    rw_run_on_joints(world, RW_FINISH_JOINTS);
}
