/// Pairs of colliders whose proxies overlap, and the contacts of those that touch.
#ifndef RW_WORLD_PAIR_H
#define RW_WORLD_PAIR_H

#include "world/world.h"

/// Visits the edges of a body's pairs. The loop may destroy the pair at hand.
#define RW_EACH_EDGE(edge, world, slot)                                                            \
    for (uint32_t edge = rw_body_at(world, slot)->first_edge, edge##_next = 0;                     \
         (edge) != RW_NONE &&                                                                      \
         (edge##_next = (world)->pairs.all.items[(edge) / 2].next[(edge) % 2], true);              \
         (edge) = edge##_next)

RW_INLINE rw_pair *rw_pair_at(const rw_world *world, uint32_t index)
{
    return &world->pairs.all.items[index];
}

const rw_collider *rw_collider_at_edge(const rw_world *world, uint32_t edge);

/// The slot of the body at an edge. The pair's other body is at edge ^ 1.
uint32_t rw_body_at_edge(const rw_world *world, uint32_t edge);

RW_INLINE bool rw_has_contact(const rw_pair *pair)
{
    return pair->touching && pair->solid;
}

/// Whether it is solid, and its bodies are dynamic, awake and at different levels.
bool rw_is_across_levels(const rw_world *world, const rw_pair *pair);

/// Puts pairs in an order that follows from ids alone.
typedef struct rw_pair_key {
    uint64_t bodies, parts;
} rw_pair_key;

rw_pair_key rw_key_of_pair(const rw_world *world, uint32_t index);

/// For sorting what begins with a key.
int rw_compare_pair_keys(const void *first, const void *second);

/// By their kinds, layers, groups and joints.
bool rw_may_pair(const rw_world *world, const rw_collider *of_a, const rw_collider *of_b);

/// Whether two colliders may pair, and have not yet.
bool rw_is_new_pair(const rw_world *world, uint32_t collider_a, uint32_t collider_b);

/// For before a pair is looked for, made or destroyed.
RW_INLINE void rw_prefetch_pair_entry(const rw_world *world, uint32_t collider_a,
                                      uint32_t collider_b)
{
    rw_map_prefetch(&world->pairs.by_colliders, rw_unordered_key(collider_a, collider_b));
}

/// The colliders come in either order. The pair is active.
uint32_t rw_create_pair(rw_world *world, uint32_t collider_a, uint32_t collider_b);

/// Wakes nothing.
void rw_destroy_pair(rw_world *world, uint32_t index);

/// Makes the pair active, and due for an update.
void rw_activate_pair(rw_world *world, uint32_t index);

void rw_deactivate_pair(rw_world *world, uint32_t index);

/// For a sensor's pair the contact is not kept. RW_NONE takes the first free colour. Wakes nothing.
void rw_begin_touch(rw_world *world, uint32_t index, const rw_contact *contact, uint32_t color);

void rw_end_touch(rw_world *world, uint32_t index);

void rw_read_contact(const rw_world *world, const rw_pair *pair, rw_contact *contact);

/// Replaces a pair's contact, and moves it where its points and its bodies' sleep want it.
void rw_write_contact(rw_world *world, rw_pair *pair, const rw_contact *contact);

/// Moves a pair's contact, if any, after its bodies woke, fell asleep or changed their level.
void rw_relocate_contact(rw_world *world, rw_pair *pair);

rw_pairs rw_pairs_copy(const rw_pairs *source);

void rw_pairs_free(rw_pairs *pairs);

#endif
