/// Contacts packed in blocks, one in each vector lane.
#ifndef RW_DYNAMICS_CONTACT_SET_H
#define RW_DYNAMICS_CONTACT_SET_H

#include "dynamics/contact.h"

/// The first body slots hold no body. Empty lanes point there, each kind of set at its own, since
/// two threads must not write to one.
enum {
    RW_VACANT_SLOTS = 2
};

typedef struct rw_contact_set {
    uint32_t *words;
    uint32_t count, capacity; ///< of contacts
    uint32_t lanes;
    uint32_t points; ///< that each has room for: 1 or RW_MAX_POINTS
    /// Scratch for the solver, in this tick.
    void *responses, *tensors;
} rw_contact_set;

RW_INLINE uint32_t rw_block_count(const rw_contact_set *set)
{
    return (set->count + set->lanes - 1) / set->lanes;
}

RW_INLINE size_t rw_contact_set_bytes(const rw_contact_set *set)
{
    return (size_t)rw_block_count(set) * set->lanes * rw_contact_size(set->points);
}

/// Returns the contact's index.
uint32_t rw_contact_set_add(rw_contact_set *set, const rw_contact *contact);

/// The last contact takes its place. Returns that one's pair.
uint32_t rw_contact_set_remove(rw_contact_set *set, uint32_t index);

/// As rw_clone_array.
void rw_contact_set_clone(rw_contact_set *set);

void rw_contact_set_prefetch(const rw_contact_set *set, uint32_t index);

/// The load on a contact.
typedef struct rw_contact_load {
    float impulse; ///< the sum over its points
    float depth;   ///< the greatest overlap, or 0
} rw_contact_load;

rw_contact_load rw_contact_set_load(const rw_contact_set *set, uint32_t index);

rw_vector rw_contact_set_normal(const rw_contact_set *set, uint32_t index);

/// Leaves alone the points that the set has no room for.
void rw_contact_set_read(const rw_contact_set *set, uint32_t index, rw_contact *contact);

void rw_contact_set_write(rw_contact_set *set, uint32_t index, const rw_contact *contact);

#endif
