/// The narrow phase. Threads look at the pairs, and one then acts on their findings, in the order
/// of the ids.
#include "step/stages.h"

#include "core/tuning.h"
#include "step/inspect.h"
#include "world/monitor.h"
#include "world/sleep.h"

enum {
    WATCHES_A_BATCH = 128,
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
    watch->slack = rw_inspect_pair(world, watch, finding);
    bool hitting = finding->hit_speed > 0, touching = finding->contact.count > 0;
    if (pair->hitting)
        finding->hit_speed = 0;
    pair->hitting = hitting;

    bool has_contact = touching && rw_has_contact(pair);
    if (touching != pair->touching || finding->hit_speed > 0 ||
        (has_contact && pair->seat.patch != (finding->contact.count > 1)))
        notes->findings.count++;
    else if (has_contact)
        rw_contact_set_write(rw_set_of(&world->graph, pair->seat), pair->seat.index,
                             &finding->contact);
}

/// Charges some watches for the last tick's motion, and lists those that are due for a look.
static uint32_t find_due(rw_world *world, rw_range range, uint32_t *due)
{
    const rw_drift *drifts = world->bodies.drifts;
    // With short ticks, a pair that is fast enough for a hit must still get a look in each.
    float caution = rw_max(1, RW_CONTACT_REUSE / (RW_HIT_SPEED * world->tick_time));
    uint32_t count = 0;
    for (uint32_t i = range.begin; i < range.end; i++) {
        rw_watch *watch = &world->pairs.watches.items[i];
        due[count] = i;
        const rw_drift *a = &drifts[watch->a], *b = &drifts[watch->b];
        float moved = rw_length(rw_sub(b->shift, a->shift)) + (a->turn + b->turn);
        float coming =
            rw_length(rw_sub(b->next_shift, a->next_shift)) + (a->next_turn + b->next_turn);
        watch->slack -= moved;
        count += watch->slack <= caution * coming;
    }
    return count;
}

static void prefetch_pair(const rw_world *world, const rw_watch *watch)
{
    __builtin_prefetch(&world->pairs.all.items[watch->pair]);
    for (size_t at = 0; at < offsetof(rw_body, rotor) + RW_CACHE_LINE / 2; at += RW_CACHE_LINE) {
        __builtin_prefetch((const char *)rw_body_at(world, watch->a) + at);
        __builtin_prefetch((const char *)rw_body_at(world, watch->b) + at);
    }
}

static void watch_share(void *context, rw_share share)
{
    rw_world *world = context;
    rw_range range = rw_range_of(share, world->pairs.watches.count);
    for (uint32_t first = range.begin; first < range.end; first += WATCHES_A_BATCH) {
        uint32_t end = range.end - first > WATCHES_A_BATCH ? first + WATCHES_A_BATCH : range.end;
        uint32_t due[WATCHES_A_BATCH] = {0};
        uint32_t count = find_due(world, (rw_range){first, end}, due);
        for (uint32_t i = 0; i < count; i++) {
            if (i + 1 < count)
                prefetch_pair(world, &world->pairs.watches.items[due[i + 1]]);
            rw_watch *watch = &world->pairs.watches.items[due[i]];
            look_at(world, watch, &world->scratch->notes[share.index]);
            if (!rw_report_bodies(world, watch->a, watch->b))
                return;
        }
    }
}

static rw_finding_key key_of(const rw_world *world, const rw_finding *finding)
{
    rw_finding_key key = {.finding = finding};
    for (int side = 0; side < 2; side++) {
        const rw_collider *collider =
            &world->colliders.items[rw_pair_at(world, finding->pair)->colliders[side]];
        key.bodies = key.bodies << 32 | rw_body_at(world, collider->body)->id;
        key.parts = key.parts << 32 | collider->part;
    }
    return key;
}

static int compare_keys(const void *first, const void *second)
{
    const rw_finding_key *a = first, *b = second;
    return a->bodies != b->bodies ? RW_COMPARE(a->bodies, b->bodies)
                                  : RW_COMPARE(a->parts, b->parts);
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
        rw_begin_touch(world, finding->pair, contact, RW_NONE);
    }
    if (finding->hit_speed > 0) {
        const rw_body *a = rw_body_at(world, contact->a), *b = rw_body_at(world, contact->b);
        rw_log_event(&world->events, RW_CONTACT_HIT, a->id, b->id,
                     rw_add(a->centre, contact->anchor_a), contact->normal)
            ->speed = finding->hit_speed;
    }
}

static void act_on_findings(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    RW_EACH_NOTES (notes, world)
        for (uint32_t i = 0; i < notes->findings.count; i++)
            *rw_append(&scratch->keys) = key_of(world, &notes->findings.items[i]);
    rw_sort(&scratch->keys, compare_keys);
    // Ends come last, so that a body that passes from one part to the next stays in touch.
    for (uint32_t i = 0; i < scratch->keys.count && rw_report_solving(world); i++)
        if (scratch->keys.items[i].finding->contact.count > 0)
            act_on_touch(world, scratch->keys.items[i].finding);
    for (uint32_t i = 0; i < scratch->keys.count; i++)
        if (scratch->keys.items[i].finding->contact.count == 0)
            rw_end_touch(world, scratch->keys.items[i].finding->pair);
    rw_recycle(&scratch->keys);
}

static void retire(rw_world *world, uint32_t index)
{
    const rw_pair *pair = rw_pair_at(world, index);
    if (!pair->touching && has_drifted_apart(world, pair))
        rw_destroy_pair(world, index);
    else if (is_still(world, &world->pairs.watches.items[pair->watch]))
        rw_unwatch_pair(world, index);
}

void rw_update_contacts(rw_world *world)
{
    rw_workers_run(world->workers, world->pairs.watches.count, WATCHES_A_BATCH, watch_share, world);
    if (rw_is_stopped(world))
        return;
    act_on_findings(world);
    RW_EACH_NOTES (notes, world) {
        for (uint32_t i = 0; i < notes->idle_pairs.count; i++)
            retire(world, notes->idle_pairs.items[i]);
        rw_recycle(&notes->idle_pairs);
        rw_recycle(&notes->findings);
    }
}
