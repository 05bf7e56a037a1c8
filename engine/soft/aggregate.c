#include "soft/aggregate.h"

#include "core/check.h"
#include "shapes/dvec.h"
#include "soft/bounds.h"
#include "soft/hooks.h"
#include "soft/tuning.h"
#include "soft/wake.h"
#include "world/body_check.h"

rw_aggregate rw_aggregate_of(const rw_soft_state *state)
{
    rw_dvec moment = {0}, momentum = {0};
    double mass = 0;
    for (uint32_t node = 0; node < state->node_count; node++) {
        const rw_particle *particle = &state->particles[node];
        float own = rw_free_mass(state, node);
        mass += own;
        moment = rw_dvec_add_scaled(moment, rw_to_dvec(particle->position), own);
        momentum = rw_dvec_add_scaled(momentum, rw_to_dvec(particle->velocity), own);
    }
    if (mass == 0)
        return (rw_aggregate){0};
    rw_aggregate aggregate = {.mass = (float)mass,
                              .centre = rw_from_dvec(rw_dvec_scale(moment, 1 / mass)),
                              .velocity = rw_from_dvec(rw_dvec_scale(momentum, 1 / mass))};
    float per_mass = 1 / aggregate.mass;
    for (uint32_t node = 0; node < state->node_count; node++) {
        const rw_particle *particle = &state->particles[node];
        rw_vector arm = rw_sub(particle->position, aggregate.centre);
        rw_vector weighted = rw_scale(arm, rw_free_mass(state, node) * per_mass);
        aggregate.momentum = rw_bivector_add(
            aggregate.momentum, rw_wedge(weighted, rw_sub(particle->velocity, aggregate.velocity)));
        RW_EACH_AXIS (i)
            RW_EACH (j, i + 1)
                RW_ENTRY(&aggregate.second_moment, i, j) += weighted.c[i] * arm.c[j];
    }
    return aggregate;
}

static rw_bivector momentum_of(const rw_tensor *second_moment, rw_bivector spin)
{
    rw_bivector sum = {0};
    for (int i = 0; i < RW_DIM; i++)
        sum = rw_bivector_add(sum, rw_wedge(rw_tensor_apply(second_moment, rw_axis(i)),
                                            rw_contract(rw_axis(i), spin)));
    return sum;
}

// By conjugate residuals.
rw_bivector rw_spin_for(const rw_aggregate *aggregate, rw_bivector momentum)
{
    rw_bivector spin = {0}, direction = {0}, turned = {0};
    float before = INFINITY, first = 0;
    for (int round = 0; round < RW_PLANES; round++) {
        rw_bivector image = momentum_of(&aggregate->second_moment, momentum);
        float left = rw_bivector_dot(momentum, image);
        first = rw_max(first, left);
        direction = rw_bivector_add(momentum, rw_bivector_scale(direction, left / before));
        turned = rw_bivector_add(image, rw_bivector_scale(turned, left / before));
        float step = left / rw_bivector_dot(turned, turned);
        if (!(left > 1e-7f * first && step < INFINITY))
            break;
        spin = rw_bivector_add(spin, rw_bivector_scale(direction, step));
        momentum = rw_bivector_sub(momentum, rw_bivector_scale(turned, step));
        before = left;
    }
    return spin;
}

void rw_damp_wobble(const rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    const rw_soft_settings *settings = &state->settings;
    if (state->model != RW_XPBD || !body->constraints.has_shape || settings->damping == 0)
        return;
    rw_aggregate aggregate = rw_aggregate_of(state);
    float moment = aggregate.mass * rw_tensor_trace(&aggregate.second_moment);
    if (moment == 0)
        return;
    // Rayleigh's quotient for a body that swells and shrinks as a whole.
    float breathing =
        sqrtf(settings->stiffness * body->constraints.link_moment / moment) * settings->rest_scale;
    float loss = 1 - 1 / (1 + 2 * settings->damping * breathing * world->tick_time);
    rw_bivector spin = rw_spin_for(&aggregate, aggregate.momentum);
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_particle *particle = &state->particles[node];
        rw_vector turning = rw_contract(rw_sub(particle->position, aggregate.centre), spin);
        rw_vector wobble = rw_sub(rw_sub(particle->velocity, aggregate.velocity), turning);
        if (particle->inverse_mass > 0)
            particle->velocity = rw_add_scaled(particle->velocity, wobble, -loss);
    }
}

/// A change of velocity at each node: the linear part as far as the node is within reach of the
/// point, and a turn of the whole body.
typedef struct kick {
    rw_vector linear, point, centre;
    float reach; ///< infinite for an impulse on the whole body
    rw_bivector spin;
} kick;

static float share_at(const kick *given, rw_vector position)
{
    float away = rw_length(rw_sub(position, given->point)) / given->reach;
    return rw_max(1 - away * away, 0);
}

static rw_vector velocity_after(const rw_particle *particle, const kick *given)
{
    rw_vector turn = rw_contract(rw_sub(particle->position, given->centre), given->spin);
    return rw_add_scaled(rw_add(particle->velocity, turn), given->linear,
                         share_at(given, particle->position));
}

static float reach_from(const rw_soft_body *body, rw_vector point)
{
    const rw_soft_state *state = &body->state;
    float nearest = INFINITY;
    for (uint32_t node = 0; node < state->node_count; node++)
        if (rw_free_mass(state, node) > 0)
            nearest = rw_min(nearest, rw_length(rw_sub(state->particles[node].position, point)));
    float diagonal = rw_length(rw_sub(body->bounds.now.high, body->bounds.now.low));
    return 1.001f * nearest + RW_IMPULSE_REACH * diagonal + RW_MIN_SIZE;
}

static kick kick_of(const rw_soft_body *body, const rw_impulse *impulse,
                    const rw_aggregate *aggregate)
{
    const rw_soft_state *state = &body->state;
    kick given = {.centre = aggregate->centre, .reach = INFINITY};
    if (impulse->at_point) {
        given.point = rw_sub(rw_vector_from(impulse->point), state->origin);
        given.reach = reach_from(body, given.point);
    }
    double struck = 0;
    for (uint32_t node = 0; node < state->node_count; node++)
        struck += rw_free_mass(state, node) * share_at(&given, state->particles[node].position);
    given.linear = rw_scale(rw_vector_from(impulse->linear), (float)(1 / struck));
    given.spin = rw_spin_for(
        aggregate, rw_bivector_scale(rw_bivector_from(impulse->angular), 1 / aggregate->mass));
    return given;
}

rw_status rw_apply_soft_impulse(rw_world *world, uint32_t id, const rw_impulse *impulse,
                                rw_error *error)
{
    rw_soft_body *body = rw_soft_body_of(world, id);
    rw_soft_state *state = &body->state;
    RW_TRY(rw_check_impulse(impulse, error));
    if (state->settings.disabled)
        return rw_fail(error, RW_INVALID, "id", "soft body %u is disabled", id);
    rw_aggregate aggregate = rw_aggregate_of(state);
    if (aggregate.mass == 0)
        return rw_fail(error, RW_INVALID, "id", "every node of soft body %u is pinned", id);

    kick given = kick_of(body, impulse, &aggregate);
    for (uint32_t node = 0; node < state->node_count; node++)
        if (!(rw_length(velocity_after(&state->particles[node], &given)) <= RW_MAX_SPEED))
            return rw_fail(error, RW_INVALID,
                           rw_length(given.linear) < 0.5f * RW_MAX_SPEED ? "angular" : "linear",
                           "is too large for this body: it would pass the limit of %g m/s",
                           RW_MAX_SPEED);
    for (uint32_t node = 0; node < state->node_count; node++)
        if (rw_free_mass(state, node) > 0)
            state->particles[node].velocity = velocity_after(&state->particles[node], &given);
    rw_wake_soft(world, body);
    rw_update_soft_bounds(world, body);
    return RW_OK;
}
