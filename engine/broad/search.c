#include "broad/search.h"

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

/// Every share walks the top levels, and they take turns at what lies below.
enum {
    SHARED_LEVELS = 7
};

typedef struct descent {
    const rw_node *nodes_a, *nodes_b;
    rw_share share;
    uint32_t turn;
    rw_overlap_visitor *visit;
    void *context;
} descent;

static bool is_own_turn(descent *search)
{
    return search->turn++ % search->share.of == search->share.index;
}

RW_INLINE bool may_be_new(const rw_node *a, const rw_node *b)
{
    return (a->moved | b->moved) & rw_bounds_overlap(&a->bounds, &b->bounds);
}

static bool search_between(descent *search, const rw_node *a, const rw_node *b, int depth)
{
    bool leaves = (a->height | b->height) == 0;
    if (depth <= SHARED_LEVELS && (depth == SHARED_LEVELS || leaves) && !is_own_turn(search))
        return true;
    if (leaves)
        return search->visit(search->context, a->proxy, b->proxy);
    bool into_a = a->height >= b->height;
    RW_EACH (side, 2) {
        const rw_node *next_a = into_a ? &search->nodes_a[a->children[side]] : a;
        const rw_node *next_b = into_a ? b : &search->nodes_b[b->children[side]];
        if (may_be_new(next_a, next_b) && !search_between(search, next_a, next_b, depth + 1))
            return false;
    }
    return true;
}

static bool search_within(descent *search, const rw_node *node, int depth)
{
    if (!node->moved || node->height == 0 || (depth == SHARED_LEVELS && !is_own_turn(search)))
        return true;
    const rw_node *a = &search->nodes_a[node->children[0]];
    const rw_node *b = &search->nodes_a[node->children[1]];
    return search_within(search, a, depth + 1) && search_within(search, b, depth + 1) &&
           (!may_be_new(a, b) || search_between(search, a, b, depth + 1));
}

bool rw_search_overlaps(const rw_tree *a, const rw_tree *b, rw_share share,
                        rw_overlap_visitor *visit, void *context)
{
    const rw_node *root_a = rw_tree_root(a), *root_b = rw_tree_root(b);
    if (!root_a || !root_b || !may_be_new(root_a, root_b))
        return true;
    descent search = {a->nodes.items, b->nodes.items, share, 0, visit, context};
    return a == b ? search_within(&search, root_a, 0) : search_between(&search, root_a, root_b, 0);
}
