/// Impulses on soft bodies.
#include "soft/hooks.h"

#include "soft/bulk.h"
#include "soft/check.h"
#include "soft/outline.h"
#include "soft/tuning.h"
#include "soft/wake.h"
#include "world/body_check.h"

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
    float diagonal = rw_length(rw_sub(body->outline.now.high, body->outline.now.low));
    return 1.001f * nearest + RW_IMPULSE_REACH * diagonal + RW_MIN_SIZE;
}

static kick kick_of(const rw_soft_body *body, const rw_impulse *impulse, const rw_bulk *bulk)
{
    const rw_soft_state *state = &body->state;
    kick given = {.centre = bulk->centre, .reach = INFINITY};
    if (impulse->at_point) {
        given.point = rw_sub(rw_vector_from(impulse->point), state->origin);
        given.reach = reach_from(body, given.point);
    }
    double struck = 0;
    for (uint32_t node = 0; node < state->node_count; node++)
        struck += rw_free_mass(state, node) * share_at(&given, state->particles[node].position);
    given.linear = rw_scale(rw_vector_from(impulse->linear), (float)(1 / struck));
    given.spin =
        rw_spin_for(bulk, rw_bivector_scale(rw_bivector_from(impulse->angular), 1 / bulk->mass));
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
    rw_bulk bulk = rw_bulk_of(state);
    if (bulk.mass == 0)
        return rw_fail(error, RW_INVALID, "id", "every node of soft body %u is pinned", id);

    kick given = kick_of(body, impulse, &bulk);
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
