#include "soft/bulk.h"

#include "shapes/dvec.h"

rw_bulk rw_bulk_of(const rw_soft_state *state)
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
        return (rw_bulk){0};
    rw_bulk bulk = {.mass = (float)mass,
                    .centre = rw_from_dvec(rw_dvec_scale(moment, 1 / mass)),
                    .velocity = rw_from_dvec(rw_dvec_scale(momentum, 1 / mass))};
    float per_mass = 1 / bulk.mass;
    for (uint32_t node = 0; node < state->node_count; node++) {
        const rw_particle *particle = &state->particles[node];
        rw_vector arm = rw_sub(particle->position, bulk.centre);
        rw_vector weighted = rw_scale(arm, rw_free_mass(state, node) * per_mass);
        bulk.momentum = rw_bivector_add(
            bulk.momentum, rw_wedge(weighted, rw_sub(particle->velocity, bulk.velocity)));
        RW_EACH_AXIS (i)
            RW_EACH (j, i + 1)
                RW_ENTRY(&bulk.spread, i, j) += weighted.c[i] * arm.c[j];
    }
    return bulk;
}

static rw_bivector momentum_of(const rw_tensor *spread, rw_bivector spin)
{
    rw_bivector sum = {0};
    for (int i = 0; i < RW_DIM; i++)
        sum = rw_bivector_add(
            sum, rw_wedge(rw_tensor_apply(spread, rw_axis(i)), rw_contract(rw_axis(i), spin)));
    return sum;
}

// By conjugate residuals.
rw_bivector rw_spin_for(const rw_bulk *bulk, rw_bivector momentum)
{
    rw_bivector spin = {0}, direction = {0}, turned = {0};
    float before = INFINITY, first = 0;
    for (int round = 0; round < RW_PLANES; round++) {
        rw_bivector image = momentum_of(&bulk->spread, momentum);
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
    if (state->model != RW_XPBD || !body->fabric.has_shape || settings->damping == 0)
        return;
    rw_bulk bulk = rw_bulk_of(state);
    float moment = bulk.mass * rw_tensor_trace(&bulk.spread);
    if (moment == 0)
        return;
    // Rayleigh's quotient for a body that swells and shrinks as a whole.
    float breathing =
        sqrtf(settings->stiffness * body->fabric.link_moment / moment) * settings->rest_scale;
    float loss = 1 - 1 / (1 + 2 * settings->damping * breathing * world->tick_time);
    rw_bivector spin = rw_spin_for(&bulk, bulk.momentum);
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_particle *particle = &state->particles[node];
        rw_vector turning = rw_contract(rw_sub(particle->position, bulk.centre), spin);
        rw_vector wobble = rw_sub(rw_sub(particle->velocity, bulk.velocity), turning);
        if (particle->inverse_mass > 0)
            particle->velocity = rw_add_scaled(particle->velocity, wobble, -loss);
    }
}
