#include "soft/wake.h"

#include "broadphase/search.h"
#include "soft/bounds.h"
#include "soft/hooks.h"
#include "world/colliders.h"
#include "world/island.h"

void rw_wake_soft(rw_world *world, rw_soft_body *body)
{
    body->state.resting = 0;
    if (body->state.awake)
        return;
    rw_set_soft_awake(world, body, true);
    rw_update_soft_bounds(world, body);
}

static void refresh_soft_broad_phase(rw_softs *softs)
{
    if (softs->broad_phase.moves == 0 && softs->broad_phase.queue.count == 0)
        return;
    rw_broad_phase_refresh(&softs->broad_phase);
    rw_broad_phase_clear_moves(&softs->broad_phase);
}

void rw_refresh_broad_phases(rw_world *world)
{
    rw_broad_phase_refresh(&world->broad_phase);
    refresh_soft_broad_phase(world->softs);
}

static bool note_rigid(void *context, uint32_t collider)
{
    const rw_world *world = context;
    const rw_collider *own = &world->colliders.items[collider];
    const rw_body *body = rw_body_at(world, own->body);
    uint64_t key = (uint64_t)(body->kind == RW_STATIC) << 63 | (uint64_t)body->id << 31 | own->part;
    *rw_append(&world->softs->neighbours) = (rw_neighbour){key, collider};
    return true;
}

static bool note_soft(void *context, uint32_t slot)
{
    rw_softs *softs = ((const rw_world *)context)->softs;
    *rw_append(&softs->neighbours) = (rw_neighbour){softs->all.items[slot]->state.id, slot};
    return true;
}

static int compare_neighbours(const void *a, const void *b)
{
    return RW_COMPARE(((const rw_neighbour *)a)->key, ((const rw_neighbour *)b)->key);
}

static void find_near(rw_world *world, const rw_broad_phase *broad_phase, rw_proxy_visitor *note,
                      const rw_bounds *bounds, rw_tree_kind first, rw_tree_kind last)
{
    world->softs->neighbours.count = 0;
    for (unsigned tree = first; tree <= last; tree++)
        rw_search_bounds(&broad_phase->trees[tree], bounds, note, world);
    rw_sort(&world->softs->neighbours, compare_neighbours);
}

void rw_find_rigid_near(rw_world *world, rw_bounds bounds, rw_tree_kind first, rw_tree_kind last)
{
    find_near(world, &world->broad_phase, note_rigid, &bounds, first, last);
}

void rw_find_soft_near(rw_world *world, rw_bounds bounds, rw_tree_kind first, rw_tree_kind last)
{
    find_near(world, &world->softs->broad_phase, note_soft, &bounds, first, last);
}

static void wake_soft_within(rw_world *world, rw_bounds bounds)
{
    rw_softs *softs = world->softs;
    if (softs->awake.count == softs->by_id.size)
        return;
    refresh_soft_broad_phase(softs);
    rw_find_soft_near(world, bounds, RW_SLEEPING_TREE, RW_SLEEPING_TREE);
    for (uint32_t i = 0; i < softs->neighbours.count; i++)
        rw_wake_soft(world, softs->all.items[softs->neighbours.items[i].proxy]);
}

void rw_wake_soft_near(rw_world *world, uint32_t slot)
{
    RW_EACH_COLLIDER (collider, world, slot)
        wake_soft_within(world, world->broad_phase.proxies.items[collider].bounds);
}

static void wake_rigid_of_id(rw_world *world, uint32_t id)
{
    uint32_t slot = rw_id_map_find(&world->bodies.by_id, id);
    if (slot != RW_NONE)
        rw_wake(world, slot);
}

void rw_wake_soft_with_neighbours(rw_world *world, rw_soft_body *body)
{
    const rw_soft_state *state = &body->state;
    rw_wake_soft(world, body);
    wake_soft_within(world, rw_reach_of(body));
    for (uint32_t i = 0; i < state->touches.count; i++)
        wake_rigid_of_id(world, state->touches.items[i].id);
    for (uint32_t i = 0; i < state->attachments.count; i++)
        wake_rigid_of_id(world, state->attachments.items[i].body);
}

void rw_wake_all_soft(rw_world *world)
{
    RW_EACH_BY_ID (slot, &world->softs->by_id) {
        rw_wake_soft_with_neighbours(world, world->softs->all.items[slot]);
        rw_update_soft_bounds(world, world->softs->all.items[slot]);
    }
}
