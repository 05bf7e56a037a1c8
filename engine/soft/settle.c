/// The end of a soft body's tick.
#include "soft/hooks.h"

#include "soft/bulk.h"
#include "soft/collide.h"
#include "soft/outline.h"
#include "soft/recover.h"
#include "soft/tear.h"
#include "soft/tuning.h"
#include "world/replay.h"

/// False if the body has left the world.
static bool settle(rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    if (!rw_limit_nodes(state))
        return false;
    rw_keep_footholds(body);
    rw_damp_wobble(world, body);
    if (!rw_limit_nodes(state)) // since damping can speed a node up
        return false;
    rw_watch_crushing(world, body);
    if (state->settings.tear_strain > 0 && state->recovering == 0)
        rw_tear_strained_links(world->softs, body);
    rw_update_outline(world, body);
    bool rests = body->outline.top_speed < RW_SOFT_SLEEP_SPEED && state->recovering == 0;
    state->resting = (state->resting + (state->resting < UINT16_MAX)) * rests;
    return rw_is_soft_in_bounds(world, state) || rw_stop_soft_at_bounds(world, state->id);
}

static void put_to_sleep(rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    state->awake = false;
    state->resting = 0;
    rw_stop_nodes(state);
    rw_forest_transplant(&world->softs->forest, body->slot, RW_SLEEPING_TREE);
    rw_update_outline(world, body);
}

/// NULL if it has just left the world.
static rw_body *rigid_of(const rw_world *world, const rw_partner *partner)
{
    rw_body *rigid = rw_body_at(world, partner->slot);
    return rigid->id == partner->id ? rigid : NULL;
}

/// A group's partners have rested no longer than the rest of it, so they fall asleep together, by
/// the rigid bodies' own rules. Then its soft bodies follow.
static void rest_group(rw_world *world, const rw_soft_group *group)
{
    uint32_t resting = UINT32_MAX;
    RW_EACH_MEMBER (body, group)
        resting = body->state.resting < resting ? body->state.resting : resting;
    bool sleeps = (float)resting * world->tick_time >= RW_SLEEP_TIME;
    RW_EACH_PARTNER (partner, world->softs, group) {
        const rw_body *rigid = rigid_of(world, partner);
        sleeps &= rigid && !rw_is_awake(rigid);
        if (rigid && rigid->kind == RW_DYNAMIC && rigid->resting < resting)
            resting = rigid->resting;
    }
    RW_EACH_PARTNER (partner, world->softs, group) {
        rw_body *rigid = rigid_of(world, partner);
        if (rigid && rigid->kind == RW_DYNAMIC)
            rigid->resting = resting;
    }
    if (sleeps)
        RW_EACH_MEMBER (body, group)
            put_to_sleep(world, body);
}

void rw_settle_soft_bodies(rw_world *world)
{
    rw_softs *softs = world->softs;
    rw_indices *escaped = &world->events.escaped;
    uint32_t first_escaped = escaped->count;
    for (uint32_t i = 0; i < softs->groups.count; i++) {
        uint32_t before = escaped->count;
        RW_EACH_MEMBER (body, &softs->groups.items[i])
            if (!settle(world, body))
                *rw_append(escaped) = body->state.id;
        if (world->def.allow_sleep && escaped->count == before)
            rest_group(world, &softs->groups.items[i]);
    }
    RW_KEEP_IF(body, &softs->awake, (*body)->state.awake);
    for (uint32_t i = first_escaped; i < escaped->count; i++)
        rw_remove_soft(world, escaped->items[i]);
}
