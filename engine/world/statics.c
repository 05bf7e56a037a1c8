#include "world/statics.h"

static void extend(rw_ranges *ranges, uint32_t begin, uint32_t end)
{
    if (ranges->count > 0 && ranges->items[ranges->count - 1].end == begin)
        ranges->items[ranges->count - 1].end = end;
    else
        *rw_append(ranges) = (rw_range){begin, end};
}

static void select_slots(const rw_world *world, rw_selection *fixed, rw_selection *others)
{
    uint32_t bodies = world->bodies.all.count, colliders = world->colliders.count;
    for (uint32_t i = 0; i < bodies; i++)
        extend(&(rw_body_at(world, i)->kind == RW_STATIC ? fixed : others)->bodies, i, i + 1);
    const rw_proxy *proxies = world->broad_phase.proxies.items;
    for (uint32_t i = 0; i < colliders; i++)
        extend(&(proxies[i].tree == RW_STATIC_TREE ? fixed : others)->colliders, i, i + 1);
    extend(&others->bodies, bodies, RW_NONE);
    extend(&others->colliders, colliders, RW_NONE);
}

rw_statics *rw_statics_acquire(rw_world *world)
{
    if (!world->statics) {
        rw_broad_phase_refresh(&world->broad_phase); // or else the next tick would change the tree
        rw_statics *statics = world->statics = rw_allocate(sizeof *statics);
        statics->users = 1;
        select_slots(world, &statics->fixed, &statics->others);
        statics->rows = rw_rows_save(world, &statics->fixed);
        statics->tree = rw_tree_copy(&world->broad_phase.trees[RW_STATIC_TREE]);
    }
    world->statics->users++;
    return world->statics;
}

static void free_selection(rw_selection *selection)
{
    rw_free(selection->bodies.items);
    rw_free(selection->colliders.items);
}

void rw_statics_release(rw_world *world, rw_statics *statics)
{
    if (!statics || --statics->users > 0)
        return;
    free_selection(&statics->fixed);
    free_selection(&statics->others);
    rw_rows_free(world, &statics->rows);
    rw_tree_free(&statics->tree);
    rw_free(statics);
}

void rw_statics_forget(rw_world *world)
{
    rw_statics_release(world, world->statics);
    world->statics = NULL;
}
