/// Each group of soft bodies cuts a substep into steps of its own. The rigid bodies that it touches
/// go through those as partners, and take what they were given back to the rigid solver.
#include "soft/solve.h"

#include "soft/constraints.h"
#include "soft/hooks.h"
#include "soft/inversion.h"
#include "soft/pair.h"
#include "soft/tuning.h"
#include "world/monitor.h"

#define EACH_ROW_FLOAT(i) RW_EACH (i, RW_PARTICLE_ROW)

static rw_soft_task task_of(rw_soft_body *body, float h)
{
    const rw_soft_settings *settings = &body->state.settings;
    float implicit = rw_implicit_share(&body->state);
    float excess = (1 - implicit) / (RW_EXPLICIT_PHASE * RW_EXPLICIT_PHASE);
    bool too_stiff = excess * settings->stiffness * body->constraints.link_eigenvalue * h * h > 1;
    return (rw_soft_task){
        .particles = (float *)body->state.particles,
        .probes = (float *)body->probes,
        .links = body->constraints.links.items,
        .cells = body->constraints.cells.items,
        .link_batches = body->constraints.links.count,
        .cell_batches = body->constraints.cells.count,
        .step = h,
        .implicit = implicit,
        .max_degree = too_stiff ? excess * body->constraints.max_degree : 0,
        .stiffness = settings->stiffness,
        .rest_scale = settings->rest_scale,
        .damping = settings->damping * sqrtf(settings->stiffness),
        .cell_stiffness =
            settings->stiffness * settings->volume_stiffness / (float)rw_cells_in_a_cube(),
    };
}

/// Where a node will be after some time, at rest.
RW_INLINE rw_particle ahead_of(const rw_particle *particle, float time)
{
    rw_particle probe = {.velocity_row = {0}};
    EACH_ROW_FLOAT (i)
        probe.position_row[i] = particle->position_row[i] + particle->velocity_row[i] * time;
    return probe;
}

static void accelerate(const rw_world *world, rw_soft_state *state, float h)
{
    rw_particle gain = {.velocity_row = {0}};
    gain.velocity = rw_scale(rw_vector_from(world->def.gravity), h);
    float retention = 1 / (1 + h * state->settings.drag);
    for (rw_particle *each = state->particles, *end = each + state->node_count; each < end; each++)
        if (each->inverse_mass > 0)
            EACH_ROW_FLOAT (i)
                each->velocity_row[i] = each->velocity_row[i] * retention + gain.velocity_row[i];
}

/// Rounding would warm a stiff body that nothing damps, so it is carried over, as in Kahan's sum.
static void advance_exactly(rw_soft_state *state, float h)
{
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_particle *particle = &state->particles[node];
        rw_vector before = particle->position, *remainder = &state->smoothed[node].remainder;
        rw_vector travel = rw_add_scaled(*remainder, particle->velocity, h);
        particle->position = rw_add(before, travel);
        *remainder = rw_sub(travel, rw_sub(particle->position, before));
    }
}

static void advance(rw_soft_state *state, float h)
{
    for (rw_particle *each = state->particles, *end = each + state->node_count; each < end; each++)
        EACH_ROW_FLOAT (i)
            each->position_row[i] += each->velocity_row[i] * h;
}

/// Smoothing delays the force by h (1 - d) / d, which would make any vibration grow. Summing the
/// offsets twice that far ahead makes it die down.
static void pull_by_matrix(const rw_soft_kernels *kernels, rw_soft_body *body,
                           const rw_soft_task *task)
{
    rw_soft_state *state = &body->state;
    float d = state->settings.damping, lead = rw_min(2 * task->step * (1 - d) / d, RW_MATRIX_LEAD);
    for (uint32_t node = 0; node < state->node_count; node++)
        body->probes[node] = ahead_of(&state->particles[node], lead);
    kernels->sum_offsets(task);
    // The drag that follows is to slow the old velocity, and not to weaken this force.
    float time = task->step * (1 + task->step * state->settings.drag);
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_particle *particle = &state->particles[node];
        rw_vector *acceleration = &state->smoothed[node].acceleration;
        rw_vector wanted = rw_scale(body->probes[node].velocity, particle->inverse_mass);
        *acceleration = rw_add_scaled(*acceleration, rw_sub(wanted, *acceleration), d);
        if (particle->inverse_mass > 0)
            particle->velocity = rw_add_scaled(particle->velocity, *acceleration, time);
    }
}

static uint32_t keep_volumes(const rw_soft_kernels *kernels, rw_soft_body *body,
                             const rw_soft_task *task)
{
    rw_particle *particles = body->state.particles, *probes = body->probes;
    for (uint32_t node = 0, count = body->state.node_count; node < count; node++) {
        probes[node] = ahead_of(&particles[node], task->implicit * task->step);
        probes[node].inverse_mass *= body->constraints.cells_at_node[node];
    }
    uint32_t crushed = kernels->solve_cells(task);
    for (uint32_t node = 0, count = body->state.node_count; node < count; node++) {
        rw_particle particle = particles[node];
        EACH_ROW_FLOAT (i)
            particle.velocity_row[i] += probes[node].velocity_row[i] * particle.inverse_mass;
        particles[node] = particle;
    }
    return crushed;
}

void rw_look_for_crushing(const rw_world *world, rw_soft_body *body)
{
    rw_soft_task no_time = task_of(body, 0);
    body->state.recovering = 0;
    body->crushed = keep_volumes(world->softs->kernels, body, &no_time);
    rw_watch_crushing(world, body);
}

static void solve_inside(const rw_world *world, rw_soft_body *body, float h)
{
    const rw_soft_kernels *kernels = world->softs->kernels;
    rw_soft_task task = task_of(body, h);
    bool pulls = body->state.recovering == 0;
    if (!pulls)
        rw_match_shape(world, body);
    else if (body->state.model == RW_MATRIX)
        pull_by_matrix(kernels, body, &task);
    accelerate(world, &body->state, h);
    if (pulls && body->state.model == RW_XPBD)
        kernels->solve_links(&task);
    if (pulls && task.cell_batches > 0 && task.cell_stiffness > 0)
        body->crushed = keep_volumes(kernels, body, &task);
}

/// What gravity and its contacts have just given a rigid body comes to its partner bit by bit.
static void open_partner(const rw_world *world, rw_partner *partner, uint32_t steps)
{
    const rw_step_state *step_state = &world->bodies.step_states[partner->slot];
    rw_motion none = {.c = {0}},
              before = rw_motion_add_scaled(step_state->free_velocity, step_state->force_delta, -1);
    rw_motion gain = rw_motion_add_scaled(world->bodies.states[partner->slot].velocity, before, -1);
    partner->velocity = before;
    partner->travel = step_state->travel;
    partner->gain = rw_motion_add_scaled(none, gain, 1 / (float)steps);
    partner->pushed = none;
}

/// The step state gets it too, or it would count as the work of rigid contacts and be done again.
static void close_partner(const rw_world *world, const rw_partner *partner)
{
    if (rw_body_at(world, partner->slot)->kind != RW_DYNAMIC)
        return;
    rw_motion *velocity = &world->bodies.states[partner->slot].velocity;
    rw_motion *unhindered = &world->bodies.step_states[partner->slot].free_velocity;
    *velocity = rw_motion_add_scaled(*velocity, partner->pushed, 1);
    *unhindered = rw_motion_add_scaled(*unhindered, partner->pushed, 1);
}

static void solve_contacts(const rw_world *world, const rw_soft_group *group, float h, int rounds)
{
    for (bool shared = true; shared && rounds > 0 && rw_report_solving(world); rounds--) {
        shared = false;
        RW_EACH_MEMBER (body, group)
            shared |= rw_solve_soft_contacts(world, body, h);
    }
}

static bool update_pairs(const rw_world *world, const rw_soft_group *group, float h, bool again)
{
    bool breaks = false;
    RW_EACH_MEMBER (body, group)
        RW_EACH_SOFT_PAIR (pair, body)
            breaks |= rw_update_soft_pair(world, pair, h, again);
    return breaks;
}

static void take_step(const rw_world *world, const rw_soft_group *group, float h)
{
    if (!group->warm)
        update_pairs(world, group, h, false);
    RW_EACH_PARTNER (partner, world->softs, group)
        partner->velocity = rw_motion_add_scaled(partner->velocity, partner->gain, 1);
    RW_EACH_MEMBER (body, group)
        solve_inside(world, body, h);
    RW_EACH_MEMBER (body, group)
        rw_warm_soft_contacts(world, body);
    solve_contacts(world, group, h, group->warm ? RW_SOFT_CONTACT_ROUNDS : RW_COLD_CONTACT_ROUNDS);
    for (int pass = 0;
         update_pairs(world, group, h, pass > 0 || !group->warm) && pass < RW_BREACH_PASSES; pass++)
        solve_contacts(world, group, h, RW_SOFT_CONTACT_ROUNDS);
    RW_EACH_MEMBER (body, group) {
        (body->state.model == RW_MATRIX ? advance_exactly : advance)(&body->state, h);
        RW_EACH_SOFT_PAIR (pair, body)
            pair->travel += pair->step_travel;
    }
    RW_EACH_PARTNER (partner, world->softs, group)
        partner->travel = rw_motion_add_scaled(partner->travel, partner->velocity, h);
}

static void solve_share(void *context, rw_slice share)
{
    const rw_world *world = context;
    const rw_softs *softs = world->softs;
    rw_range range = rw_range_of(share, softs->groups.count);
    for (uint32_t i = range.begin; i < range.end; i++) {
        rw_soft_group *group = &softs->groups.items[i];
        RW_EACH_PARTNER (partner, softs, group)
            open_partner(world, partner, group->steps);
        for (uint32_t step = 0; step < group->steps && !rw_is_stopped(world); step++) {
            take_step(world, group, world->substep_time / (float)group->steps);
            group->warm = true;
        }
        RW_EACH_PARTNER (partner, softs, group)
            close_partner(world, partner);
    }
}

void rw_solve_soft_bodies(rw_world *world)
{
    rw_workers_run(world->workers, world->softs->groups.count, 1, solve_share, world);
}
