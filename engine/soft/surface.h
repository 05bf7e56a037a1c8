/// What collides of a soft body, in a tree of bounds. It follows from the body's state alone.
#ifndef RW_SOFT_SURFACE_H
#define RW_SOFT_SURFACE_H

#include "algebra/bounds.h"

#include "core/memory.h"

typedef struct rw_soft_body rw_soft_body;

/// A face, a link that no face covers, or a node that has neither.
typedef struct rw_element {
    uint32_t nodes[RW_DIM];
    uint8_t count;
    /// On the boundary of cells, the sign that turns the dual of its edges outward. Otherwise 0.
    int8_t outward;
} rw_element;

/// The branches are in the order of a descent, so a branch's first child comes next.
typedef struct rw_branch {
    rw_bounds bounds;
    uint32_t past;    ///< the first branch that is not below this one
    uint32_t element; ///< RW_NONE unless it is a leaf
} rw_branch;

typedef struct rw_soft_surface {
    RW_ARRAY(rw_element) elements;
    rw_indices nodes; ///< that the elements have
    /// The elements' simplices of up to (n + 1) / 2 nodes. Where two surfaces first touch, one of
    /// them does so with such a one. It is empty until rw_list_features.
    RW_ARRAY(rw_element) features;
    RW_ARRAY(rw_branch) branches;
    bool solid;  ///< it has an inside
    bool fitted; ///< the branches' bounds are up to date
} rw_soft_surface;

void rw_build_surface(rw_soft_body *body);

/// Makes each branch cover its elements, without their skin, as they will move in a tick apart from
/// the whole body's shift. It is quick if they already do.
void rw_fit_surface(rw_soft_body *body);

/// Makes them cover the elements only where these are now, in the middle of a tick.
void rw_fit_surface_in_place(rw_soft_body *body);

/// It is quick if they have been listed.
void rw_list_features(rw_soft_body *body);

/// The next element whose leaf overlaps the bounds, or NULL. The cursor starts at 0.
RW_INLINE const rw_element *rw_next_element(const rw_soft_surface *surface, const rw_bounds *bounds,
                                            uint32_t *cursor)
{
    while (*cursor < surface->branches.count) {
        const rw_branch *branch = &surface->branches.items[*cursor];
        bool overlaps = rw_bounds_overlap(&branch->bounds, bounds);
        *cursor = overlaps ? *cursor + 1 : branch->past;
        if (overlaps && branch->element != RW_NONE)
            return &surface->elements.items[branch->element];
    }
    return NULL;
}

void rw_surface_free(rw_soft_surface *surface);

#endif
