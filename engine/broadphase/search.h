/// Searches of refreshed trees. They find the same proxies in any tree, but in no fixed order.
#ifndef RW_BROADPHASE_SEARCH_H
#define RW_BROADPHASE_SEARCH_H

#include "broadphase/tree.h"

#include "core/workers.h"

/// These return false to end the search.
typedef bool rw_proxy_visitor(void *context, uint32_t proxy);
typedef bool rw_overlap_visitor(void *context, uint32_t a, uint32_t b);

/// Visits the proxies that overlap the bounds. False if the visitor ended the search.
bool rw_search_bounds(const rw_tree *tree, const rw_bounds *bounds, rw_proxy_visitor *visit,
                      void *context);

/// Visits one slice of the overlaps between two trees, or within one, in which a proxy has moved.
bool rw_search_overlaps(const rw_tree *a, const rw_tree *b, rw_slice slice,
                        rw_overlap_visitor *visit, void *context);

#endif
