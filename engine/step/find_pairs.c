/// The broad phase.
#include "step/stages.h"

#include "api/bodies.h"
#include "broadphase/search.h"
#include "step/prefetch.h"
#include "world/colliders.h"
#include "world/monitor.h"
#include "world/statics.h"

enum {
    MOVES_PER_SLICE = 64,
    OVERLAPS_PER_REPORT = 61,
    PAIRS_FOR_ANY_WORLD = 1 << 16,
    /// More than the densest packing gives. Bodies heaped on one spot would need their number.
    PAIRS_PER_COLLIDER = RW_DIM <= 3 ? 64 : 1 << (RW_DIM + 3),
};

typedef struct pair_search {
    rw_world *world;
    bool with_static; ///< or among the moving
    uint32_t room;
    rw_thread_scratch *thread;
    uint32_t collider; ///< around which a slow search looks
    uint32_t seen;     ///< overlaps since the last report
    uint32_t checked;  ///< how many of the thread's overlaps are known to be new pairs
} pair_search;

/// By now their entries in the map of pairs have been fetched.
static void keep_new_pairs(pair_search *search)
{
    __typeof__(search->thread->overlaps) *overlaps = &search->thread->overlaps;
    for (uint32_t i = search->checked; i < overlaps->count; i++)
        if (rw_is_new_pair(search->world, overlaps->items[i].a, overlaps->items[i].b))
            overlaps->items[search->checked++] = overlaps->items[i];
    overlaps->count = search->checked;
}

static bool add_overlap(void *context, uint32_t a, uint32_t b)
{
    pair_search *search = context;
    if (!rw_is_old_overlap(&search->world->broad_phase, a, b)) {
        rw_prefetch_pair_entry(search->world, a, b);
        *rw_append(&search->thread->overlaps) = (rw_proxy_pair){a, b};
    }
    if (++search->seen < OVERLAPS_PER_REPORT)
        return true;
    search->seen = 0;
    keep_new_pairs(search);
    const rw_collider *colliders = search->world->colliders.items;
    return rw_report_bodies(search->world, colliders[a].body, colliders[b].body) &&
           search->checked <= search->room;
}

static void search_slice(void *context, rw_slice slice)
{
    pair_search search = *(const pair_search *)context;
    search.thread = &search.world->scratch->threads[slice.index];
    const rw_tree *trees = search.world->broad_phase.trees;
    for (int a = RW_SLEEPING_TREE; a <= RW_AWAKE_TREE; a++)
        for (int b = RW_STATIC_TREE; b <= a; b++)
            if ((b == RW_STATIC_TREE) == search.with_static)
                rw_search_overlaps(&trees[a], &trees[b], slice, add_overlap, &search);
    keep_new_pairs(&search);
}

static bool add_neighbour(void *context, uint32_t collider)
{
    pair_search *search = context;
    return add_overlap(context, search->collider, collider);
}

static void create_found_pairs(rw_world *world, rw_thread_scratch *thread)
{
    for (uint32_t i = 0; i < thread->overlaps.count; i++) {
        rw_proxy_pair later = rw_item_ahead(&thread->overlaps, i, RW_PAIRS_AHEAD);
        rw_prefetch_pair_entry(world, later.a, later.b);
        rw_create_pair(world, thread->overlaps.items[i].a, thread->overlaps.items[i].b);
    }
}

/// Gives a collider all its pairs, or none if there is no room for them.
static bool pair_collider(pair_search *search, uint32_t collider)
{
    rw_world *world = search->world;
    search->collider = collider;
    const rw_bounds *bounds = &world->broad_phase.proxies.items[collider].bounds;
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        if ((tree == RW_STATIC_TREE) == search->with_static)
            rw_search_bounds(&world->broad_phase.trees[tree], bounds, add_neighbour, search);
    keep_new_pairs(search);
    uint32_t count = search->checked;
    bool fits = count <= search->room;
    if (fits)
        create_found_pairs(world, search->thread);
    // With no room left, the search around each later collider ends soon after a new pair.
    search->room = fits ? search->room - count : 0;
    search->checked = search->thread->overlaps.count = 0;
    return fits;
}

/// Which of too many pairs a quick search finds depends on the trees. This one goes by id.
static void search_by_id(pair_search search)
{
    rw_world *world = search.world;
    search.thread = &world->scratch->threads[0];
    RW_EACH_BY_ID (slot, &world->bodies.by_id) {
        rw_body *body = rw_body_at(world, slot);
        bool fits = true;
        if (body->kind != RW_STATIC && !rw_is_stopped(world))
            RW_EACH_COLLIDER (collider, world, slot)
                fits &= pair_collider(&search, collider);
        if (!fits && !body->held && rw_is_awake(body) && world->clock == 0) {
            body->held = true;
            *rw_append(&world->scratch->held) = (rw_held_body){.slot = slot};
        }
    }
}

static void find_up_to(rw_world *world, bool with_static, uint64_t limit)
{
    uint32_t count = rw_pool_size(&world->pairs.all);
    limit = limit < INT32_MAX ? limit : INT32_MAX;
    pair_search search = {world, with_static, limit > count ? limit - count : 0, .thread = NULL};
    rw_workers_run(world->workers, world->broad_phase.moves, MOVES_PER_SLICE, search_slice,
                   &search);

    uint64_t found = 0;
    RW_EACH_THREAD (thread, world)
        found += thread->overlaps.count;
    RW_EACH_THREAD (thread, world) {
        if (found <= search.room)
            create_found_pairs(world, thread);
        rw_clear_scratch(&thread->overlaps);
    }
    if (found > search.room) {
        search_by_id(search);
        world->pairs.refused += search.room + 1 - (rw_pool_size(&world->pairs.all) - count);
    }
}

void rw_find_more_pairs(rw_world *world)
{
    if (world->broad_phase.moves == 0 || world->pairs.refused > 0)
        return;
    rw_broad_phase_refresh(&world->broad_phase);
    // Some room is kept for static bodies, so that nothing falls through the ground.
    uint64_t limit =
        PAIRS_FOR_ANY_WORLD + (uint64_t)PAIRS_PER_COLLIDER * rw_pool_size(&world->colliders);
    if (world->pairs.limit > 0 && limit + limit / 4 > world->pairs.limit)
        limit = (uint64_t)world->pairs.limit * 4 / 5;
    find_up_to(world, true, limit + limit / 4);
    find_up_to(world, false, limit);
    if (world->pairs.refused > 0) // so the next tick tries again
        return;
    const rw_node *fixed = rw_tree_root(&world->broad_phase.trees[RW_STATIC_TREE]);
    if (fixed && fixed->moved)
        rw_statics_forget(world);
    rw_broad_phase_clear_moves(&world->broad_phase);
}

void rw_find_pairs(rw_world *world)
{
    rw_broad_phase_refresh(&world->broad_phase);
    world->pairs.refused = 0;
    rw_find_more_pairs(world);
    world->pairs.held = world->scratch->held.count;
}

// A body for whose pairs there is no room could pass through something. So it stands still for the
// tick, as if it were locked, and what does touch it cannot move it.
void rw_hold_bodies(rw_world *world)
{
    rw_bodies *bodies = &world->bodies;
    for (uint32_t i = 0; i < world->scratch->held.count; i++) {
        rw_held_body *held = &world->scratch->held.items[i];
        rw_body *body = rw_body_at(world, held->slot);
        held->velocity = bodies->states[held->slot].velocity;
        held->momentum = body->momentum;
        bodies->states[held->slot].velocity = (rw_motion){.c = {0}};
        body->momentum = (rw_bivector){0};
        rw_update_inverse_mass(bodies, held->slot);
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
        bodies->states[held->slot].velocity = held->velocity;
        rw_update_inverse_mass(bodies, held->slot);
        rw_refit_colliders(world, held->slot);
    }
    rw_clear_scratch(&world->scratch->held);
}
