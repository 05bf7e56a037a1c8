/// The broad phase: one tree each for static, sleeping and awake bodies, so that what rests costs
/// nothing. All zeros is an empty one.
#ifndef RW_BROADPHASE_BROAD_PHASE_H
#define RW_BROADPHASE_BROAD_PHASE_H

#include "broadphase/tree.h"

typedef enum rw_tree_kind {
    RW_STATIC_TREE,
    RW_SLEEPING_TREE,
    RW_AWAKE_TREE,
    RW_TREE_COUNT,
} rw_tree_kind;

typedef struct rw_broad_phase {
    RW_ARRAY(rw_proxy) proxies; ///< by collider
    rw_tree trees[RW_TREE_COUNT];
    rw_indices queue; ///< of proxies that wait for a leaf
    rw_indices added;
    uint32_t moves; ///< since pairs were last looked for
} rw_broad_phase;

/// The index is unused, or the next one. rw_broad_phase_move then gives the proxy its bounds.
void rw_broad_phase_add(rw_broad_phase *broad_phase, uint32_t index, uint32_t owner,
                        rw_tree_kind tree);

void rw_broad_phase_remove(rw_broad_phase *broad_phase, uint32_t index);

/// Takes a proxy to another tree, which is no move.
void rw_broad_phase_set_tree(rw_broad_phase *broad_phase, uint32_t index, rw_tree_kind tree);

/// Pairs are looked for around the proxy, even if the bounds are the same.
void rw_broad_phase_move(rw_broad_phase *broad_phase, uint32_t index, rw_bounds bounds);

/// Whether two proxies overlapped already when pairs were last looked for.
RW_INLINE bool rw_is_old_overlap(const rw_broad_phase *broad_phase, uint32_t a, uint32_t b)
{
    const rw_proxy *proxies = broad_phase->proxies.items;
    return rw_bounds_overlap(&proxies[a].searched, &proxies[b].searched);
}

/// Makes all overlaps of a proxy count as new, if it has moved since pairs were last looked for.
RW_INLINE void rw_forget_overlaps(rw_broad_phase *broad_phase, uint32_t index)
{
    if (broad_phase->proxies.items[index].moved)
        broad_phase->proxies.items[index].searched = rw_no_bounds();
}

/// Makes the trees fit for searching. It changes no result, and is quick when nothing has changed.
void rw_broad_phase_refresh(rw_broad_phase *broad_phase);

void rw_broad_phase_clear_moves(rw_broad_phase *broad_phase);

rw_broad_phase rw_broad_phase_copy(const rw_broad_phase *source);

void rw_broad_phase_free(rw_broad_phase *broad_phase);

#endif
