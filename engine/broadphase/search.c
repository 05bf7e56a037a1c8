#include "broadphase/search.h"

static bool search_below(const rw_node *nodes, const rw_node *node, const rw_bounds *bounds,
                         rw_proxy_visitor *visit, void *context)
{
    if (!rw_bounds_overlap(&node->bounds, bounds))
        return true;
    if (node->height == 0)
        return visit(context, node->proxy);
    return search_below(nodes, &nodes[node->children[0]], bounds, visit, context) &&
           search_below(nodes, &nodes[node->children[1]], bounds, visit, context);
}

bool rw_search_bounds(const rw_tree *tree, const rw_bounds *bounds, rw_proxy_visitor *visit,
                      void *context)
{
    const rw_node *root = rw_tree_root(tree);
    return !root || search_below(tree->nodes.items, root, bounds, visit, context);
}

enum {
    /// Every slice walks the top levels, and they take turns at what lies below.
    SHARED_LEVELS = 7,
    BATCH = 64,
};

/// The indices of a node of each tree, the second in the high half.
typedef uint64_t node_pair;

typedef struct traversal {
    const rw_node *nodes_a, *nodes_b;
    rw_slice slice;
    uint32_t turn;
    rw_overlap_visitor *visit;
    void *context;
    int waiting_count;
    node_pair waiting[BATCH];
} traversal;

static bool is_own_turn(traversal *search)
{
    return search->turn++ % search->slice.count == search->slice.index;
}

RW_INLINE node_pair pair_of(uint32_t a, uint32_t b)
{
    return (uint64_t)b << 32 | a;
}

RW_INLINE const rw_node *first_of(const traversal *search, node_pair pair)
{
    return &search->nodes_a[(uint32_t)pair];
}

RW_INLINE const rw_node *second_of(const traversal *search, node_pair pair)
{
    return &search->nodes_b[pair >> 32];
}

RW_INLINE bool may_be_new(const rw_node *a, const rw_node *b)
{
    return (a->moved | b->moved) & rw_bounds_overlap(&a->bounds, &b->bounds);
}

RW_INLINE float perimeter(const rw_node *node)
{
    return rw_dot(rw_sub(node->bounds.high, node->bounds.low), rw_uniform(1));
}

/// Goes into the larger of two nodes, which are not both leaves.
RW_INLINE void split(const traversal *search, node_pair pair, node_pair *halves)
{
    const rw_node *a = first_of(search, pair), *b = second_of(search, pair);
    bool into_b = (a->height == 0) | ((b->height > 0) & (perimeter(b) > perimeter(a)));
    uint64_t changed = (uint64_t)UINT32_MAX << 32 * into_b;
    RW_EACH (side, 2)
        halves[side] =
            (pair & ~changed) | (pair_of(a->children[side], b->children[side]) & changed);
}

/// Takes a batch of pairs down together. So no branch depends on their bounds, and their nodes are
/// fetched side by side.
static bool search_batch(const traversal *search, const node_pair *pairs, int count)
{
    node_pair halves[2 * BATCH], leaves[BATCH], inner[BATCH];
    bool is_leaves[BATCH], is_inner[BATCH];
    for (int i = 0; i < count; i++) {
        const rw_node *a = first_of(search, pairs[i]), *b = second_of(search, pairs[i]);
        bool is_new = may_be_new(a, b), are_leaves = (a->height | b->height) == 0;
        is_leaves[i] = is_new & are_leaves;
        is_inner[i] = is_new & !are_leaves;
    }
    int leaf_count = 0, inner_count = 0;
    for (int i = 0; i < count; i++) { // apart from that, or its loads would wait for these stores
        leaves[leaf_count] = inner[inner_count] = pairs[i];
        leaf_count += is_leaves[i];
        inner_count += is_inner[i];
    }
    for (int i = 0; i < inner_count; i++)
        split(search, inner[i], &halves[2 * (size_t)i]);
    for (int i = 0; i < leaf_count; i++)
        if (!search->visit(search->context, first_of(search, leaves[i])->proxy,
                           second_of(search, leaves[i])->proxy))
            return false;
    for (int first = 0, end = 2 * inner_count; first < end; first += BATCH)
        if (!search_batch(search, &halves[first], end - first < BATCH ? end - first : BATCH))
            return false;
    return true;
}

static bool flush(traversal *search)
{
    int count = search->waiting_count;
    search->waiting_count = 0;
    return search_batch(search, search->waiting, count);
}

static bool enqueue(traversal *search, node_pair pair)
{
    search->waiting[search->waiting_count++] = pair;
    return search->waiting_count < BATCH || flush(search);
}

static bool search_between(traversal *search, node_pair pair, int depth)
{
    if (depth > SHARED_LEVELS)
        return enqueue(search, pair);
    const rw_node *a = first_of(search, pair), *b = second_of(search, pair);
    if (!may_be_new(a, b))
        return true;
    if (depth == SHARED_LEVELS || (a->height | b->height) == 0)
        return !is_own_turn(search) || enqueue(search, pair);
    node_pair halves[2];
    split(search, pair, halves);
    return search_between(search, halves[0], depth + 1) &&
           search_between(search, halves[1], depth + 1);
}

static bool search_within(traversal *search, const rw_node *node, int depth)
{
    if (!node->moved || node->owner != RW_SEVERAL_OWNERS ||
        (depth == SHARED_LEVELS && !is_own_turn(search)))
        return true;
    const rw_node *a = &search->nodes_a[node->children[0]];
    const rw_node *b = &search->nodes_a[node->children[1]];
    return search_within(search, a, depth + 1) && search_within(search, b, depth + 1) &&
           search_between(search, pair_of(node->children[0], node->children[1]), depth + 1);
}

bool rw_search_overlaps(const rw_tree *a, const rw_tree *b, rw_slice slice,
                        rw_overlap_visitor *visit, void *context)
{
    if (a->leaves == 0 || b->leaves == 0)
        return true;
    traversal search = {a->nodes.items, b->nodes.items, slice, .visit = visit, .context = context};
    return (a == b ? search_within(&search, rw_tree_root(a), 0)
                   : search_between(&search, pair_of(a->root, b->root), 0)) &&
           flush(&search);
}
