#include "step/tiles.h"

void rw_note_left_tile(const rw_world *world, rw_pair_result *result, rw_thread_scratch *thread)
{
    rw_contact *now = &result->contact;
    for (uint32_t i = 0; i < now->count; i++)
        if (now->points[i].separation <= 0)
            return;
    rw_left_tile *left = rw_append(&thread->left_tiles);
    left->key = rw_key_of_pair(world, result->pair);
    rw_read_contact(world, rw_pair_at(world, result->pair), &left->contact);
    now->friction_impulse = (rw_vector){0};
    for (uint32_t i = 0; i < now->count; i++)
        now->points[i].impulse = 0;
}

/// Moves one point's load, with its share of the friction, to the nearest point that presses.
static void hand_over(rw_world *world, const rw_contact *old, uint32_t point, float share)
{
    rw_vector spot = rw_add(old->anchor_b, old->points[point].offset);
    rw_contact contact;
    rw_pair_key best_key = {0};
    uint32_t best_pair = RW_NONE, best_point = 0;
    float least = INFINITY;
    RW_EACH_EDGE (edge, world, old->b) {
        if (edge % 2 == 0 || !rw_has_contact(rw_pair_at(world, edge / 2)))
            continue;
        rw_read_contact(world, rw_pair_at(world, edge / 2), &contact);
        rw_pair_key key = rw_key_of_pair(world, edge / 2);
        for (uint32_t i = 0; i < contact.count && rw_dot(contact.normal, old->normal) > 0.999f;
             i++) {
            float distance =
                rw_length(rw_sub(rw_add(contact.anchor_b, contact.points[i].offset), spot));
            bool is_better = distance < least ||
                             (distance == least && rw_compare_pair_keys(&key, &best_key) < 0);
            if (contact.points[i].separation > 0 || !is_better)
                continue;
            least = distance;
            best_key = key;
            best_pair = edge / 2;
            best_point = i;
        }
    }
    if (best_pair == RW_NONE)
        return;
    const rw_pair *pair = rw_pair_at(world, best_pair);
    rw_read_contact(world, pair, &contact);
    contact.points[best_point].impulse += old->points[point].impulse;
    contact.friction_impulse = rw_add_scaled(
        contact.friction_impulse, rw_reject(old->friction_impulse, contact.normal), share);
    rw_contact_set_write(rw_set_of(&world->graph, pair->location), pair->location.index, &contact);
}

void rw_hand_over_loads(rw_world *world)
{
    rw_thread_scratch *first = world->scratch->threads;
    RW_EACH_THREAD (thread, world)
        while (thread != first && thread->left_tiles.count > 0)
            *rw_append(&first->left_tiles) = rw_pop(&thread->left_tiles);
    rw_sort(&first->left_tiles, rw_compare_pair_keys);
    for (uint32_t k = 0; k < first->left_tiles.count; k++) {
        const rw_contact *old = &first->left_tiles.items[k].contact;
        float load = 0;
        for (uint32_t i = 0; i < old->count; i++)
            load += old->points[i].impulse;
        for (uint32_t i = 0; i < old->count; i++)
            if (old->points[i].impulse > 0)
                hand_over(world, old, i, old->points[i].impulse / load);
    }
    first->left_tiles.count = 0;
}
