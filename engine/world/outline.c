#include "rotorwire/outline.h"

#include "soft/fabric.h"
#include "soft/hooks.h"
#include "world/world.h"

void rw_world_read_outlines(const rw_world *world, rw_body_outline *outlines)
{
    RW_EACH_LISTED (slot, &world->bodies.by_id) {
        const rw_body *body = rw_body_at(world, slot);
        float reach = body->shape->reach + rw_length(body->shape->centre);
        if (body->given_kind != RW_STATIC)
            *outlines++ = (rw_body_outline){body->layer, reach};
    }
}

rw_body_outline rw_world_soft_outline(const rw_world *world, uint32_t id)
{
    const rw_soft_state *state = &rw_soft_body_of(world, id)->state;
    return (rw_body_outline){state->layer, state->settings.node_radius};
}
