/// The pairs of a large world lie all over its memory, so the narrow phase asks for what each needs
/// while it works on earlier ones. `due` lists places among the active pairs.
#ifndef RW_STEP_PREFETCH_H
#define RW_STEP_PREFETCH_H

#include "shapes/mesh.h"
#include "world/pair.h"

enum {
    RW_PAIRS_PER_BATCH = 128,
    RW_PAIRS_AHEAD = 8,
    RW_CACHED_PARTS = 1024, ///< in a world that has no more, all stay in the cache
};

RW_INLINE void rw_prefetch_pair(const rw_world *world, uint32_t index)
{
    rw_prefetch(rw_pair_at(world, index), sizeof(rw_pair));
}

RW_INLINE void rw_prefetch_bodies(const rw_world *world, const rw_active_pair *active)
{
    RW_EACH (side, 2) {
        uint32_t slot = side ? active->b : active->a;
        rw_prefetch(rw_body_at(world, slot), offsetof(rw_body, proxy_slack));
        __builtin_prefetch(&world->bodies.states[slot]);
    }
}

RW_INLINE void rw_prefetch_contact(const rw_world *world, const rw_pair *pair)
{
    if (rw_has_contact(pair))
        rw_contact_set_prefetch(rw_set_of(&world->graph, pair->location), pair->location.index);
    else
        RW_EACH (side, 2)
            __builtin_prefetch(&world->broad_phase.proxies.items[pair->colliders[side]]);
}

/// A mesh is too large for the cache, and each of these reads tells where the next is. So they are
/// asked for a batch at a time.
RW_INLINE void rw_prefetch_simplices(const rw_world *world, const uint32_t *due, uint32_t count)
{
    struct {
        const rw_mesh *mesh;
        uint32_t index; ///< of its pair, then of its collider, then its own
    } wanted[RW_PAIRS_PER_BATCH];
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const rw_active_pair *active = &world->pairs.active.items[due[i]];
        wanted[found].mesh = rw_body_at(world, active->a)->shape->mesh;
        wanted[found].index = active->pair;
        found += wanted[found].mesh != NULL;
    }
    for (uint32_t i = 0; i < found; i++) {
        const uint32_t *colliders = world->pairs.all.items[wanted[i].index].colliders;
        wanted[i].index = colliders[0];
        __builtin_prefetch(&world->colliders.items[colliders[1]]);
        __builtin_prefetch(&world->broad_phase.proxies.items[colliders[1]]);
        __builtin_prefetch(&world->broad_phase.proxies.items[wanted[i].index]);
    }
    for (uint32_t i = 0; i < found; i++) {
        wanted[i].index = world->colliders.items[wanted[i].index].part;
        rw_prefetch(&wanted[i].mesh->simplices.items[wanted[i].index], sizeof(rw_simplex));
    }
    for (uint32_t i = 0; i < found; i++)
        RW_EACH (k, RW_DIM)
            __builtin_prefetch(
                &wanted[i]
                     .mesh->points.items[rw_simplex_indices(wanted[i].mesh, wanted[i].index)[k]]);
}

RW_INLINE void rw_prefetch_batch(const rw_world *world, const uint32_t *due, uint32_t count)
{
    for (uint32_t i = 0; i < count && i < RW_PAIRS_AHEAD; i++)
        rw_prefetch_pair(world, world->pairs.active.items[due[i]].pair);
    if (world->colliders.count > world->bodies.all.count + RW_CACHED_PARTS)
        rw_prefetch_simplices(world, due, count);
}

/// For the pairs after the first. A pair's record comes early, since it tells where the rest is.
RW_INLINE void rw_prefetch_next_pairs(const rw_world *world, const uint32_t *due, uint32_t count)
{
    const rw_active_pair *active = world->pairs.active.items;
    if (count > RW_PAIRS_AHEAD)
        rw_prefetch_pair(world, active[due[RW_PAIRS_AHEAD]].pair);
    if (count > 2)
        rw_prefetch_bodies(world, &active[due[2]]);
    if (count > 1)
        rw_prefetch_contact(world, rw_pair_at(world, active[due[1]].pair));
}

#endif
