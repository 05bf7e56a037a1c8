/// The narrow phase. Threads update the pairs, and one thread then applies their results, in the
/// order of the ids.
#include "step/stages.h"

#include "step/internal_edges.h"
#include "step/prefetch.h"
#include "step/tiles.h"
#include "step/update_pair.h"
#include "world/colliders.h"
#include "world/island.h"
#include "world/monitor.h"

static bool is_still(const rw_world *world, const rw_active_pair *active)
{
    return !rw_is_awake(rw_body_at(world, active->a)) && !rw_is_awake(rw_body_at(world, active->b));
}

static bool proxies_are_apart(const rw_world *world, const rw_pair *pair)
{
    const rw_proxy *proxies = world->broad_phase.proxies.items;
    return !rw_bounds_overlap(&proxies[pair->colliders[0]].bounds,
                              &proxies[pair->colliders[1]].bounds);
}

static void update(rw_world *world, rw_active_pair *active, rw_thread_scratch *thread)
{
    rw_pair *pair = &world->pairs.all.items[active->pair];
    bool apart = !pair->touching && proxies_are_apart(world, pair);
    if (apart || is_still(world, active))
        *rw_append(&thread->idle_pairs) = active->pair;
    if (apart && pair->solid) // a sensor has yet to see what passed through it in the last tick
        return;

    rw_reserve(&thread->results, thread->results.count + 1);
    rw_pair_result *result = &thread->results.items[thread->results.count];
    float demand = 0;
    active->separation_budget = rw_update_pair(world, active, result, &demand, thread);
    const rw_body *b = rw_body_at(world, active->b);
    if (demand > rw_max(b->demand, 1) || rw_needs_higher_level(b))
        *rw_append(&thread->demands) = (rw_demand){active->b, demand > 1 ? demand : 0};

    if (rw_is_wheel(b) && rw_has_contact(pair))
        rw_note_left_tile(world, result, thread);
    bool touching = result->contact.count > 0;
    bool has_contact = touching && rw_has_contact(pair);
    if (touching != pair->touching ||
        (has_contact && pair->location.multipoint != (result->contact.count > 1)))
        thread->results.count++;
    else if (has_contact)
        rw_contact_set_write(rw_set_of(&world->graph, pair->location), pair->location.index,
                             &result->contact);
}

RW_INLINE void spend_budget(rw_active_pair *active, const rw_motion_bound *motion_bounds)
{
    const rw_motion_bound *a = &motion_bounds[active->a], *b = &motion_bounds[active->b];
    active->separation_budget -= rw_length(rw_sub(b->shift, a->shift)) + (a->turn + b->turn);
}

/// Takes the last motion off some pairs' separation budgets, and lists those that are due for an
/// update.
static uint32_t find_due(rw_world *world, rw_range range, uint32_t *due)
{
    const rw_motion_bound *motion_bounds = world->bodies.motion_bounds;
    bool is_due[RW_PAIRS_PER_BATCH];
    for (uint32_t i = range.begin; i < range.end; i++) {
        rw_active_pair *active = &world->pairs.active.items[i];
        const rw_motion_bound *a = &motion_bounds[active->a], *b = &motion_bounds[active->b];
        float coming =
            rw_length(rw_sub(b->next_shift, a->next_shift)) + (a->next_turn + b->next_turn);
        spend_budget(active, motion_bounds);
        is_due[i - range.begin] = active->separation_budget <= coming;
    }
    // In one loop, each pair's loads would wait for the address of the last one's store.
    uint32_t count = 0;
    for (uint32_t i = range.begin; i < range.end; i++) {
        due[count] = i;
        count += is_due[i - range.begin];
    }
    return count;
}

/// Returns false if the tick has been broken off.
static bool update_batch(rw_world *world, const uint32_t *due, uint32_t count,
                         rw_thread_scratch *thread)
{
    rw_prefetch_batch(world, due, count);
    for (uint32_t i = 0; i < count; i++) {
        rw_prefetch_next_pairs(world, due + i, count - i);
        rw_active_pair *active = &world->pairs.active.items[due[i]];
        update(world, active, thread);
        if (!rw_report_bodies(world, active->a, active->b))
            return false;
    }
    return true;
}

static void active_slice(void *context, rw_slice slice)
{
    rw_world *world = context;
    rw_range range = rw_range_of(slice, world->pairs.active.count);
    for (uint32_t first = range.begin; first < range.end; first += RW_PAIRS_PER_BATCH) {
        uint32_t end =
            range.end - first > RW_PAIRS_PER_BATCH ? first + RW_PAIRS_PER_BATCH : range.end;
        uint32_t due[RW_PAIRS_PER_BATCH] = {0};
        uint32_t count = find_due(world, (rw_range){first, end}, due);
        if (!update_batch(world, due, count, &world->scratch->threads[slice.index]))
            return;
    }
}

static void due_slice(void *context, rw_slice slice)
{
    rw_world *world = context;
    const rw_indices *due = &world->scratch->due_pairs;
    rw_range range = rw_range_of(slice, due->count);
    for (uint32_t first = range.begin; first < range.end; first += RW_PAIRS_PER_BATCH) {
        uint32_t count =
            range.end - first > RW_PAIRS_PER_BATCH ? RW_PAIRS_PER_BATCH : range.end - first;
        if (!update_batch(world, &due->items[first], count, &world->scratch->threads[slice.index]))
            return;
    }
}

/// Does the same for one pair between two subticks of this level, and tells whether it is due for
/// an update.
static bool is_due_midway(const rw_world *world, rw_active_pair *active, uint32_t level)
{
    const rw_body *a = rw_body_at(world, active->a), *b = rw_body_at(world, active->b);
    if (a->level != b->level && rw_is_awake(a) &&
        rw_is_awake(b)) // their motion bounds do not compare
        return !rw_is_across_levels(world, rw_pair_at(world, active->pair));
    const rw_motion_bound *motion_bounds = world->bodies.motion_bounds;
    spend_budget(active, motion_bounds);
    float fraction = rw_tick_fraction(level);
    float shift =
        rw_length(rw_sub(motion_bounds[active->b].next_shift, motion_bounds[active->a].next_shift));
    return active->separation_budget <= fraction * shift + rw_turn_ahead(world, active->a, level) +
                                            rw_turn_ahead(world, active->b, level);
}

void rw_list_due_pairs(rw_world *world, const rw_indices *slots)
{
    for (uint32_t i = 0; i < slots->count; i++) {
        uint32_t level = rw_body_at(world, slots->items[i])->level;
        RW_EACH_EDGE (edge, world, slots->items[i]) {
            uint32_t others = rw_body_at(world, rw_body_at_edge(world, edge ^ 1))->level;
            uint32_t index = rw_pair_at(world, edge / 2)->active_index;
            bool is_own = level > others || (level == others && edge % 2 == 1);
            if (is_own && index != RW_NONE &&
                is_due_midway(world, &world->pairs.active.items[index], level))
                *rw_append(&world->scratch->due_pairs) = index;
        }
    }
}

/// A new touch wakes a sleeper, unless that was put there asleep, beside something that is still.
static void wake_on_touch(rw_world *world, const rw_contact *contact)
{
    bool wakes = false;
    const uint32_t slots[] = {contact->a, contact->b};
    for (int side = 0; side < 2; side++) {
        const rw_body *body = rw_body_at(world, slots[side]);
        wakes |= rw_is_awake(body) || body->conveys ||
                 (rw_is_asleep(body) && body->id <= world->last_stepped_id);
    }
    for (int side = 0; side < 2; side++)
        if (wakes && rw_is_asleep(rw_body_at(world, slots[side])))
            rw_wake(world, slots[side]);
}

static void apply_touch(rw_world *world, const rw_pair_result *result)
{
    rw_pair *pair = rw_pair_at(world, result->pair);
    const rw_contact *contact = &result->contact;
    if (pair->touching) {
        rw_write_contact(world, pair, contact);
    } else {
        if (pair->solid)
            wake_on_touch(world, contact);
        // What was woken within a tick has yet to catch up.
        if (world->clock == 0 || !rw_is_across_levels(world, pair))
            rw_begin_touch(world, result->pair, contact, RW_NONE);
    }
}

static void apply_results(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    RW_EACH_THREAD (thread, world) {
        for (uint32_t i = 0; i < thread->results.count; i++) {
            const rw_pair_result *result = &thread->results.items[i];
            *rw_append(&scratch->results) =
                (rw_ordered_result){rw_key_of_pair(world, result->pair), result};
        }
    }
    rw_sort(&scratch->results, rw_compare_pair_keys);
    // Ends come last, so that a body that passes from one part to the next stays in touch.
    for (uint32_t i = 0; i < scratch->results.count && rw_report_solving(world); i++)
        if (scratch->results.items[i].result->contact.count > 0)
            apply_touch(world, scratch->results.items[i].result);
    for (uint32_t i = 0; i < scratch->results.count; i++)
        if (scratch->results.items[i].result->contact.count == 0)
            rw_end_touch(world, scratch->results.items[i].result->pair);
    rw_clear_scratch(&scratch->results);
}

static void retire(rw_world *world, uint32_t index)
{
    const rw_pair *pair = rw_pair_at(world, index);
    if (!pair->touching && proxies_are_apart(world, pair))
        rw_destroy_pair(world, index);
    else if (is_still(world, &world->pairs.active.items[pair->active_index]))
        rw_deactivate_pair(world, index);
}

static void retire_all(rw_world *world, const rw_indices *pairs)
{
    for (uint32_t i = 0; i < pairs->count; i++) {
        rw_prefetch_pair(world, rw_item_ahead(pairs, i, RW_PAIRS_AHEAD));
        const rw_pair *later = rw_pair_at(world, rw_item_ahead(pairs, i, RW_PAIRS_AHEAD / 2));
        rw_prefetch_pair_entry(world, later->colliders[0], later->colliders[1]);
        retire(world, pairs->items[i]);
    }
}

static void merge_thread_results(rw_world *world)
{
    if (rw_is_stopped(world))
        return;
    apply_results(world);
    rw_remove_internal_edges(world);
    rw_hand_over_loads(world);
    RW_EACH_THREAD (thread, world) {
        for (uint32_t i = 0; i < thread->demands.count; i++) {
            rw_body *body = rw_body_at(world, thread->demands.items[i].slot);
            body->demand = rw_max(body->demand, thread->demands.items[i].factor);
            world->scratch->lacks_level |= rw_needs_higher_level(body);
        }
        retire_all(world, &thread->idle_pairs);
        rw_clear_scratch(&thread->demands);
        rw_clear_scratch(&thread->idle_pairs);
        rw_clear_scratch(&thread->results);
    }
}

void rw_update_contacts(rw_world *world)
{
    world->scratch->lacks_level = false;
    rw_workers_run(world->workers, world->pairs.active.count, RW_PAIRS_PER_BATCH, active_slice,
                   world);
    merge_thread_results(world);
}

void rw_update_due_contacts(rw_world *world)
{
    rw_indices *due = &world->scratch->due_pairs;
    rw_workers_run(world->workers, due->count, RW_PAIRS_PER_BATCH, due_slice, world);
    due->count = 0;
    merge_thread_results(world);
}
