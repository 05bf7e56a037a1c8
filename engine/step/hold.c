/// A body for whose pairs there is no room could pass through something. So it stands still for the
/// tick, as if it were locked, and what does touch it cannot move it.
#include "step/stages.h"

#include "world/colliders.h"

void rw_hold_bodies(rw_world *world)
{
    rw_bodies *bodies = &world->bodies;
    for (uint32_t i = 0; i < world->scratch->held.count; i++) {
        rw_held_body *held = &world->scratch->held.items[i];
        rw_body *body = rw_body_at(world, held->slot);
        held->velocity = bodies->movers[held->slot].velocity;
        held->momentum = body->momentum;
        bodies->movers[held->slot].velocity = (rw_motion){.c = {0}};
        body->momentum = (rw_bivector){0};
        rw_update_mobility(bodies, held->slot);
    }
}

void rw_release_bodies(rw_world *world)
{
    rw_bodies *bodies = &world->bodies;
    for (uint32_t i = 0; i < world->scratch->held.count; i++) {
        const rw_held_body *held = &world->scratch->held.items[i];
        rw_body *body = rw_body_at(world, held->slot);
        if (!body->held) // it has left the world
            continue;
        body->held = false;
        body->resting = 0;
        body->momentum = held->momentum;
        bodies->movers[held->slot].velocity = held->velocity;
        rw_update_mobility(bodies, held->slot);
        rw_refit_colliders(world, held->slot);
    }
    rw_recycle(&world->scratch->held);
}
