/// The broad phase's trees: apart, so that what rests costs nothing. All zeros is an empty forest.
#ifndef RW_BROAD_FOREST_H
#define RW_BROAD_FOREST_H

#include "broad/tree.h"

typedef enum rw_tree_kind {
    RW_STATIC_TREE,
    RW_SLEEPING_TREE,
    RW_AWAKE_TREE,
    RW_TREE_COUNT,
} rw_tree_kind;

typedef struct rw_forest {
    RW_ARRAY(rw_proxy) proxies; ///< by collider
    rw_tree trees[RW_TREE_COUNT];
    rw_indices queue; ///< of proxies that wait for a leaf
    rw_indices newcomers;
    uint32_t moves; ///< since pairs were last looked for
} rw_forest;

/// The index is unused, or the next one. rw_forest_move then gives the proxy its bounds.
void rw_forest_add(rw_forest *forest, uint32_t index, uint32_t owner, rw_tree_kind tree);

void rw_forest_remove(rw_forest *forest, uint32_t index);

/// Takes a proxy to another tree, which is no move.
void rw_forest_transplant(rw_forest *forest, uint32_t index, rw_tree_kind tree);

/// Pairs are looked for around the proxy, even if the bounds are the same.
void rw_forest_move(rw_forest *forest, uint32_t index, rw_bounds bounds);

/// Makes the trees fit for searching. It changes no result, and is quick when nothing has changed.
void rw_forest_refresh(rw_forest *forest);

void rw_forest_forget_moves(rw_forest *forest);

rw_forest rw_forest_copy(const rw_forest *source);

void rw_forest_free(rw_forest *forest);

#endif
