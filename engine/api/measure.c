/// Reading a world's totals, counts and outlines.
#include "world/totals.h"

#include "joints/frames.h"
#include "rotorwire/outline.h"
#include "soft/body.h"
#include "soft/hooks.h"

static void add_body(const rw_world *world, uint32_t slot, rw_totals *totals)
{
    const rw_body *body = rw_body_at(world, slot);
    const rw_motion *velocity = &world->bodies.states[slot].velocity;
    rw_bivector own = rw_angular_momentum(body, velocity->angular);
    double mass = body->mass;
    rw_add_point_mass(world, totals, mass, body->gravity_scale, body->centre, velocity->linear);
    for (int p = 0; p < RW_PLANES; p++) {
        totals->kinetic_energy += 0.5 * mass * own.c[p] * velocity->angular.c[p];
        totals->angular_momentum[p] += mass * own.c[p];
    }
}

rw_totals rw_world_totals(const rw_world *world)
{
    rw_totals totals = {0};
    rw_add_joint_energies(world, &totals);
    RW_EACH_BY_ID (slot, &world->bodies.by_id)
        if (rw_body_at(world, slot)->kind == RW_DYNAMIC)
            add_body(world, slot, &totals);
    if (world->softs)
        rw_add_soft_totals(world, &totals);
    return totals;
}

rw_counts rw_world_counts(const rw_world *world)
{
    return (rw_counts){
        .bodies = world->bodies.by_id.size,
        .moving_bodies = world->bodies.by_id.size - world->bodies.static_count,
        .awake_bodies = world->bodies.awake.count,
        .soft_bodies = world->softs ? rw_soft_count(world) : 0,
        .awake_soft_bodies = world->softs ? rw_awake_soft_count(world) : 0,
        .soft_nodes = world->softs ? rw_soft_node_count(world) : 0,
        .pairs = rw_pool_size(&world->pairs.all),
        .contacts = world->pairs.contact_count,
        .refused_pairs = world->pairs.refused,
        .held_bodies = world->pairs.held,
    };
}

uint32_t rw_world_read_outlines(const rw_world *world, uint32_t room, rw_body_outline *outlines)
{
    uint32_t row = 0;
    RW_EACH_BY_ID (slot, &world->bodies.by_id) {
        const rw_body *body = rw_body_at(world, slot);
        float reach = body->shape->outer_radius + rw_length(body->shape->centre);
        if (body->given_kind != RW_STATIC && row < room)
            outlines[row++] = (rw_body_outline){body->layer, reach};
    }
    return rw_world_counts(world).moving_bodies;
}

rw_body_outline rw_world_soft_outline(const rw_world *world, uint32_t id)
{
    const rw_soft_state *state = &rw_soft_body_of(world, id)->state;
    return (rw_body_outline){state->layer, state->settings.node_radius};
}
