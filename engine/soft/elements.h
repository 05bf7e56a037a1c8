/// What collides of a soft body, in a tree of bounds. It follows from the body's state alone.
#ifndef RW_SOFT_ELEMENTS_H
#define RW_SOFT_ELEMENTS_H

#include "algebra/bounds.h"

#include "core/memory.h"

/// A face, a link that no face covers, or a node that has neither.
typedef struct rw_element {
    uint32_t nodes[RW_DIM];
    uint8_t count;
    /// On the boundary of cells, the sign that turns the dual of its edges outward. Otherwise 0.
    int8_t outward;
} rw_element;

/// Whether two soft surfaces meet by clusters. A cube of a lattice is n! cells, and from 5D on
/// there are too many pairs of simplices between two such cubes.
#define RW_CLUSTERS (RW_DIM >= 5)

#if RW_CLUSTERS
#define RW_FEATURE_NODES (1 << RW_DIM)

/// A cluster: the convex hull of the cells, or the faces, that have the same longest edge at rest.
/// In a lattice that is one cube. Only its nodes on the surface count.
typedef struct rw_feature {
    uint32_t nodes[RW_FEATURE_NODES];
    uint16_t count;
} rw_feature;
#else
#define RW_FEATURE_NODES RW_DIM

/// A simplex of an element, of up to (n + 1) / 2 nodes. Where two surfaces first touch, one of them
/// does so with such a one.
typedef rw_element rw_feature;
#endif

/// The branches are in the order of a descent, so a branch's first child comes next.
typedef struct rw_branch {
    rw_bounds bounds;
    uint32_t past;    ///< the first branch that is not below this one
    uint32_t element; ///< or cluster; RW_NONE unless it is a leaf
} rw_branch;

typedef RW_ARRAY(rw_branch) rw_branches;

typedef struct rw_soft_surface {
    RW_ARRAY(rw_element) elements;
    rw_indices nodes;              ///< that the elements have
    RW_ARRAY(rw_feature) features; ///< empty until rw_list_features
    rw_branches branches;
    rw_branches cluster_branches; ///< over the features, if they are clusters
    bool solid;                   ///< it has an inside
    bool fitted;                  ///< the branches' bounds are up to date
} rw_soft_surface;

/// What the next leaf that overlaps the bounds holds, or RW_NONE. The cursor starts at 0.
RW_INLINE uint32_t rw_next_leaf(const rw_branches *tree, const rw_bounds *bounds, uint32_t *cursor)
{
    while (*cursor < tree->count) {
        const rw_branch *branch = &tree->items[*cursor];
        bool overlaps = rw_bounds_overlap(&branch->bounds, bounds);
        *cursor = overlaps ? *cursor + 1 : branch->past;
        if (overlaps && branch->element != RW_NONE)
            return branch->element;
    }
    return RW_NONE;
}

RW_INLINE const rw_element *rw_next_element(const rw_soft_surface *surface, const rw_bounds *bounds,
                                            uint32_t *cursor)
{
    uint32_t index = rw_next_leaf(&surface->branches, bounds, cursor);
    return index == RW_NONE ? NULL : &surface->elements.items[index];
}

/// The same for what a feature is tested against: an element, or another cluster.
RW_INLINE const rw_feature *rw_next_target(const rw_soft_surface *surface, const rw_bounds *bounds,
                                           uint32_t *cursor)
{
#if RW_CLUSTERS
    uint32_t index = rw_next_leaf(&surface->cluster_branches, bounds, cursor);
    return index == RW_NONE ? NULL : &surface->features.items[index];
#else
    return rw_next_element(surface, bounds, cursor);
#endif
}

RW_INLINE bool rw_feature_has(const rw_feature *feature, uint32_t node)
{
    bool found = false;
    RW_EACH (k, RW_FEATURE_NODES)
        found |= (k < feature->count) & (feature->nodes[k] == node);
    return found;
}

#endif
