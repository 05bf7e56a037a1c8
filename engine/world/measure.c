/// Sums and counts over a world.
#include "joints/hooks.h"

static void add_body(const rw_world *world, uint32_t slot, rw_totals *totals)
{
    const rw_body *body = rw_body_at(world, slot);
    const rw_motion *velocity = &world->bodies.movers[slot].velocity;
    rw_bivector own = rw_angular_momentum(body, velocity->angular);
    const float *x = body->centre.c, *v = velocity->linear.c;
    double mass = body->mass;
    for (int i = 0; i < RW_DIM; i++) {
        totals->kinetic_energy += 0.5 * mass * v[i] * v[i];
        totals->potential_energy -= mass * body->gravity_scale * world->def.gravity[i] * x[i];
        totals->momentum[i] += mass * v[i];
    }
    for (int p = 0; p < RW_PLANES; p++) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        totals->kinetic_energy += 0.5 * mass * own.c[p] * velocity->angular.c[p];
        totals->angular_momentum[p] +=
            mass * (own.c[p] + (double)x[i] * v[j] - (double)x[j] * v[i]);
    }
}

rw_totals rw_world_totals(const rw_world *world)
{
    rw_totals totals = {.potential_energy = rw_joints_energy(world)};
    RW_EACH_LISTED (slot, &world->bodies.by_id)
        if (rw_body_at(world, slot)->kind == RW_DYNAMIC)
            add_body(world, slot, &totals);
    return totals;
}

rw_counts rw_world_counts(const rw_world *world)
{
    return (rw_counts){
        .bodies = world->bodies.by_id.size,
        .moving_bodies = world->bodies.by_id.size - world->bodies.static_count,
        .awake_bodies = world->bodies.awake.count,
        .pairs = rw_pool_size(&world->pairs.all),
        .contacts = world->pairs.contact_count,
        .refused_pairs = world->pairs.refused,
    };
}
