/// A binary tree of bounds. Leaves that move keep their place and their ancestors are refitted,
/// until so much has changed that building the tree anew pays. Its shape decides no result.
#ifndef RW_BROADPHASE_TREE_H
#define RW_BROADPHASE_TREE_H

#include "algebra/bounds.h"

#include "core/memory.h"

enum {
    RW_SEVERAL_OWNERS = (1 << 21) - 1 ///< more than any slot of a body
};

/// What stands for a collider in a tree.
typedef struct rw_proxy {
    rw_bounds bounds;
    rw_bounds searched;  ///< its bounds when pairs were last looked for, or none
    uint32_t leaf;       ///< RW_NONE while it is in no tree
    uint32_t owner : 21; ///< overlaps between two of one owner may go unreported
    uint32_t tree : 2;   ///< that it is in, or is waiting for
    bool moved : 1;      ///< since pairs were last looked for
    bool queued : 1;
} rw_proxy;

typedef struct rw_node {
    rw_bounds bounds;
    union {
        uint32_t children[2];
        uint32_t proxy; ///< of a leaf
    };
    uint32_t parent;
    uint32_t owner : 21;  ///< of all the proxies below, or RW_SEVERAL_OWNERS
    uint32_t height : 10; ///< 0 for a leaf
    bool moved : 1;       ///< some proxy below has
} rw_node;

/// All zeros is an empty tree.
typedef struct rw_tree {
    RW_POOL(rw_node) nodes;
    uint32_t root;
    uint32_t leaves;
    uint32_t changes; ///< since it was built
    bool stale;       ///< leaves have moved, and their ancestors do not cover them yet
    /// The nodes that have moved. A branch comes after those above it.
    rw_indices moved_leaves, moved_branches;
    bool reshaped; ///< since those were listed
} rw_tree;

/// NULL for an empty tree.
RW_INLINE const rw_node *rw_tree_root(const rw_tree *tree)
{
    return tree->leaves > 0 ? &tree->nodes.items[tree->root] : NULL;
}

/// Gives a proxy's leaf its new bounds.
void rw_tree_move(rw_tree *tree, const rw_proxy *proxy);

void rw_tree_remove(rw_tree *tree, rw_proxy *proxy);

/// Adds the proxies listed in `added`, and makes the tree fit for searching.
void rw_tree_refresh(rw_tree *tree, rw_proxy *proxies, const rw_indices *added);

void rw_tree_clear_moves(rw_tree *tree, rw_proxy *proxies);

rw_tree rw_tree_copy(const rw_tree *source);

void rw_tree_free(rw_tree *tree);

#endif
