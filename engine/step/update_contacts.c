/// The narrow phase. Threads look at the pairs, and one then acts on their findings, in the order
/// of the ids.
#include "step/stages.h"

#include "shapes/mesh.h"
#include "step/inspect.h"
#include "step/internal_edges.h"
#include "world/colliders.h"
#include "world/monitor.h"
#include "world/sleep.h"

enum {
    WATCHES_A_BATCH = 128,
    CACHED_PARTS = 1024, ///< in a world that has no more, all stay in the cache
};

static bool is_still(const rw_world *world, const rw_watch *watch)
{
    return !rw_is_awake(rw_body_at(world, watch->a)) && !rw_is_awake(rw_body_at(world, watch->b));
}

static bool has_drifted_apart(const rw_world *world, const rw_pair *pair)
{
    const rw_proxy *proxies = world->forest.proxies.items;
    return !rw_bounds_overlap(&proxies[pair->colliders[0]].bounds,
                              &proxies[pair->colliders[1]].bounds);
}

static void look_at(rw_world *world, rw_watch *watch, rw_notes *notes)
{
    rw_pair *pair = &world->pairs.all.items[watch->pair];
    if (!pair->touching && has_drifted_apart(world, pair)) {
        *rw_append(&notes->idle_pairs) = watch->pair;
        return;
    }
    if (is_still(world, watch))
        *rw_append(&notes->idle_pairs) = watch->pair;

    rw_reserve(&notes->findings, notes->findings.count + 1);
    rw_finding *finding = &notes->findings.items[notes->findings.count];
    float demand = 0;
    watch->slack = rw_inspect_pair(world, watch, finding, &demand, notes);
    const rw_body *b = rw_body_at(world, watch->b);
    if (demand > rw_max(b->demand, 1) || rw_needs_higher_level(b))
        *rw_append(&notes->demands) = (rw_demand){watch->b, demand > 1 ? demand : 0};

    bool touching = finding->contact.count > 0;
    bool has_contact = touching && rw_has_contact(pair);
    if (touching != pair->touching ||
        (has_contact && pair->seat.patch != (finding->contact.count > 1)))
        notes->findings.count++;
    else if (has_contact)
        rw_contact_set_write(rw_set_of(&world->graph, pair->seat), pair->seat.index,
                             &finding->contact);
}

RW_INLINE void charge(rw_watch *watch, const rw_drift *drifts)
{
    const rw_drift *a = &drifts[watch->a], *b = &drifts[watch->b];
    watch->slack -= rw_length(rw_sub(b->shift, a->shift)) + (a->turn + b->turn);
}

/// Charges some watches for the last motion, and lists those that are due for a look.
static uint32_t find_due(rw_world *world, rw_range range, uint32_t *due)
{
    const rw_drift *drifts = world->bodies.drifts;
    uint32_t count = 0;
    for (uint32_t i = range.begin; i < range.end; i++) {
        rw_watch *watch = &world->pairs.watches.items[i];
        due[count] = i;
        const rw_drift *a = &drifts[watch->a], *b = &drifts[watch->b];
        float coming =
            rw_length(rw_sub(b->next_shift, a->next_shift)) + (a->next_turn + b->next_turn);
        charge(watch, drifts);
        count += watch->slack <= coming;
    }
    return count;
}

RW_INLINE void prefetch_pair(const rw_world *world, const rw_watch *watch)
{
    __builtin_prefetch(&world->pairs.all.items[watch->pair]);
    for (size_t at = 0; at < offsetof(rw_body, rotor) + RW_CACHE_LINE / 2; at += RW_CACHE_LINE) {
        __builtin_prefetch((const char *)rw_body_at(world, watch->a) + at);
        __builtin_prefetch((const char *)rw_body_at(world, watch->b) + at);
    }
}

/// A mesh is too large for the cache, and each of these reads tells where the next is. So they are
/// asked for a batch at a time.
RW_INLINE void prefetch_simplices(const rw_world *world, const uint32_t *due, uint32_t count)
{
    struct {
        const rw_mesh *mesh;
        uint32_t index; ///< of its pair, then of its collider, then its own
    } wanted[WATCHES_A_BATCH];
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const rw_watch *watch = &world->pairs.watches.items[due[i]];
        wanted[found].mesh = rw_body_at(world, watch->a)->shape->mesh;
        wanted[found].index = watch->pair;
        found += wanted[found].mesh != NULL;
    }
    for (uint32_t i = 0; i < found; i++) {
        const uint32_t *colliders = world->pairs.all.items[wanted[i].index].colliders;
        wanted[i].index = colliders[0];
        __builtin_prefetch(&world->colliders.items[colliders[1]]);
        __builtin_prefetch(&world->forest.proxies.items[colliders[1]]);
        __builtin_prefetch(&world->forest.proxies.items[wanted[i].index]);
    }
    for (uint32_t i = 0; i < found; i++) {
        wanted[i].index = world->colliders.items[wanted[i].index].part;
        const char *simplex = (const char *)&wanted[i].mesh->simplices.items[wanted[i].index];
        for (size_t at = 0; at < sizeof(rw_simplex); at += RW_CACHE_LINE)
            __builtin_prefetch(simplex + at);
        __builtin_prefetch(simplex + sizeof(rw_simplex) - 1);
    }
    for (uint32_t i = 0; i < found; i++)
        RW_EACH (k, RW_DIM)
            __builtin_prefetch(
                &wanted[i]
                     .mesh->points.items[rw_simplex_indices(wanted[i].mesh, wanted[i].index)[k]]);
}

/// Returns false if the tick has been broken off.
static bool look_at_batch(rw_world *world, const uint32_t *due, uint32_t count, rw_notes *notes)
{
    if (world->colliders.count > world->bodies.all.count + CACHED_PARTS)
        prefetch_simplices(world, due, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i + 1 < count)
            prefetch_pair(world, &world->pairs.watches.items[due[i + 1]]);
        rw_watch *watch = &world->pairs.watches.items[due[i]];
        look_at(world, watch, notes);
        if (!rw_report_bodies(world, watch->a, watch->b))
            return false;
    }
    return true;
}

static void watch_share(void *context, rw_share share)
{
    rw_world *world = context;
    rw_range range = rw_range_of(share, world->pairs.watches.count);
    for (uint32_t first = range.begin; first < range.end; first += WATCHES_A_BATCH) {
        uint32_t end = range.end - first > WATCHES_A_BATCH ? first + WATCHES_A_BATCH : range.end;
        uint32_t due[WATCHES_A_BATCH] = {0};
        uint32_t count = find_due(world, (rw_range){first, end}, due);
        if (!look_at_batch(world, due, count, &world->scratch->notes[share.index]))
            return;
    }
}

static void due_share(void *context, rw_share share)
{
    rw_world *world = context;
    const rw_indices *due = &world->scratch->due_watches;
    rw_range range = rw_range_of(share, due->count);
    for (uint32_t first = range.begin; first < range.end; first += WATCHES_A_BATCH) {
        uint32_t count = range.end - first > WATCHES_A_BATCH ? WATCHES_A_BATCH : range.end - first;
        if (!look_at_batch(world, &due->items[first], count, &world->scratch->notes[share.index]))
            return;
    }
}

/// Charges a watch between two subticks of this level, and tells whether it is due for a look.
static bool is_due_midway(const rw_world *world, rw_watch *watch, uint32_t level)
{
    const rw_body *a = rw_body_at(world, watch->a), *b = rw_body_at(world, watch->b);
    if (a->level != b->level && rw_is_awake(a) && rw_is_awake(b)) // their drifts do not compare
        return !rw_is_across_levels(world, rw_pair_at(world, watch->pair));
    const rw_drift *drifts = world->bodies.drifts;
    charge(watch, drifts);
    float share = rw_share_of_tick(level);
    float shift = rw_length(rw_sub(drifts[watch->b].next_shift, drifts[watch->a].next_shift));
    return watch->slack <= share * shift + rw_turn_ahead(world, watch->a, level) +
                               rw_turn_ahead(world, watch->b, level);
}

void rw_list_due_watches(rw_world *world, const rw_indices *slots)
{
    for (uint32_t i = 0; i < slots->count; i++) {
        uint32_t level = rw_body_at(world, slots->items[i])->level;
        RW_EACH_EDGE (edge, world, slots->items[i]) {
            uint32_t others = rw_body_at(world, rw_body_at_edge(world, edge ^ 1))->level;
            uint32_t index = rw_pair_at(world, edge / 2)->watch;
            bool is_own = level > others || (level == others && edge % 2 == 1);
            if (is_own && index != RW_NONE &&
                is_due_midway(world, &world->pairs.watches.items[index], level))
                *rw_append(&world->scratch->due_watches) = index;
        }
    }
}

/// A new touch wakes a sleeper, unless that was put there asleep, beside something that is still.
static void wake_on_touch(rw_world *world, const rw_contact *contact)
{
    bool stirs = false;
    const uint32_t slots[] = {contact->a, contact->b};
    for (int side = 0; side < 2; side++) {
        const rw_body *body = rw_body_at(world, slots[side]);
        stirs |= rw_is_awake(body) || (rw_is_asleep(body) && body->id <= world->last_stepped_id);
    }
    for (int side = 0; side < 2; side++)
        if (stirs && rw_is_asleep(rw_body_at(world, slots[side])))
            rw_wake(world, slots[side]);
}

static void act_on_touch(rw_world *world, const rw_finding *finding)
{
    rw_pair *pair = rw_pair_at(world, finding->pair);
    const rw_contact *contact = &finding->contact;
    if (pair->touching) {
        rw_write_contact(world, pair, contact);
    } else {
        if (pair->solid)
            wake_on_touch(world, contact);
        // What was woken within a tick has yet to catch up.
        if (world->clock == 0 || !rw_is_across_levels(world, pair))
            rw_begin_touch(world, finding->pair, contact, RW_NONE);
    }
}

static void act_on_findings(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    RW_EACH_NOTES (notes, world) {
        for (uint32_t i = 0; i < notes->findings.count; i++) {
            const rw_finding *finding = &notes->findings.items[i];
            *rw_append(&scratch->findings) =
                (rw_ordered_finding){rw_key_of_pair(world, finding->pair), finding};
        }
    }
    rw_sort(&scratch->findings, rw_compare_pair_keys);
    // Ends come last, so that a body that passes from one part to the next stays in touch.
    for (uint32_t i = 0; i < scratch->findings.count && rw_report_solving(world); i++)
        if (scratch->findings.items[i].finding->contact.count > 0)
            act_on_touch(world, scratch->findings.items[i].finding);
    for (uint32_t i = 0; i < scratch->findings.count; i++)
        if (scratch->findings.items[i].finding->contact.count == 0)
            rw_end_touch(world, scratch->findings.items[i].finding->pair);
    rw_recycle(&scratch->findings);
}

static void retire(rw_world *world, uint32_t index)
{
    const rw_pair *pair = rw_pair_at(world, index);
    if (!pair->touching && has_drifted_apart(world, pair))
        rw_destroy_pair(world, index);
    else if (is_still(world, &world->pairs.watches.items[pair->watch]))
        rw_unwatch_pair(world, index);
}

static void act_on_notes(rw_world *world)
{
    if (rw_is_stopped(world))
        return;
    act_on_findings(world);
    rw_remove_internal_edges(world);
    RW_EACH_NOTES (notes, world) {
        for (uint32_t i = 0; i < notes->demands.count; i++) {
            rw_body *body = rw_body_at(world, notes->demands.items[i].slot);
            body->demand = rw_max(body->demand, notes->demands.items[i].factor);
            world->scratch->lacks_level |= rw_needs_higher_level(body);
        }
        for (uint32_t i = 0; i < notes->idle_pairs.count; i++)
            retire(world, notes->idle_pairs.items[i]);
        rw_recycle(&notes->demands);
        rw_recycle(&notes->idle_pairs);
        rw_recycle(&notes->findings);
    }
}

void rw_update_contacts(rw_world *world)
{
    world->scratch->lacks_level = false;
    rw_workers_run(world->workers, world->pairs.watches.count, WATCHES_A_BATCH, watch_share, world);
    act_on_notes(world);
}

void rw_update_due_contacts(rw_world *world)
{
    rw_indices *due = &world->scratch->due_watches;
    rw_workers_run(world->workers, due->count, WATCHES_A_BATCH, due_share, world);
    due->count = 0;
    act_on_notes(world);
}
