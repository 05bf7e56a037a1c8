#include "broadphase/tree.h"

enum {
    CHANGES_PER_LEAF = 4, ///< that the tree takes before it is built anew
    MAX_IMBALANCE = 4,    ///< between the heights of siblings, on the path of an insertion
    MAX_UNEVEN_DEPTH = 48,
};

static void fit(rw_node *nodes, uint32_t index)
{
    rw_node *node = &nodes[index];
    const rw_node *a = &nodes[node->children[0]], *b = &nodes[node->children[1]];
    node->bounds = rw_bounds_union(a->bounds, b->bounds);
    node->height = 1 + (a->height > b->height ? a->height : b->height);
    node->owner = a->owner == b->owner ? a->owner : RW_SEVERAL_OWNERS;
    node->moved = a->moved || b->moved;
}

static void set_child(rw_node *nodes, uint32_t parent, int side, uint32_t child)
{
    nodes[parent].children[side] = child;
    nodes[child].parent = parent;
}

static int taller_side(const rw_node *nodes, const rw_node *node)
{
    return nodes[node->children[1]].height > nodes[node->children[0]].height;
}

/// Swaps a short child with the taller child of its tall sibling.
static void balance(rw_node *nodes, uint32_t index)
{
    int side = taller_side(nodes, &nodes[index]);
    uint32_t tall = nodes[index].children[side], low = nodes[index].children[!side];
    if (nodes[tall].height <= nodes[low].height + MAX_IMBALANCE)
        return;
    int inner_side = taller_side(nodes, &nodes[tall]);
    set_child(nodes, index, !side, nodes[tall].children[inner_side]);
    set_child(nodes, tall, inner_side, low);
    fit(nodes, tall);
}

/// Puts `node` where `old` was.
static void replace(rw_tree *tree, uint32_t old, uint32_t node)
{
    rw_node *nodes = tree->nodes.items;
    uint32_t parent = nodes[node].parent = nodes[old].parent;
    if (parent == RW_NONE)
        tree->root = node;
    else
        nodes[parent].children[nodes[parent].children[1] == old] = node;
}

static float perimeter(rw_bounds bounds)
{
    return rw_dot(rw_sub(bounds.high, bounds.low), rw_uniform(1));
}

static uint32_t best_sibling(const rw_tree *tree, rw_bounds bounds)
{
    const rw_node *nodes = tree->nodes.items;
    uint32_t index = tree->root;
    while (nodes[index].height > 0) {
        float cost[2];
        for (int side = 0; side < 2; side++) {
            rw_bounds child = nodes[nodes[index].children[side]].bounds;
            cost[side] = perimeter(rw_bounds_union(child, bounds)) - 0.9f * perimeter(child);
        }
        index = nodes[index].children[cost[1] < cost[0]];
    }
    return index;
}

static uint32_t make_leaf(rw_tree *tree, rw_proxy *proxies, uint32_t index)
{
    rw_proxy *proxy = &proxies[index];
    proxy->leaf = rw_pool_alloc(&tree->nodes);
    tree->nodes.items[proxy->leaf] = (rw_node){.bounds = proxy->bounds,
                                               .proxy = index,
                                               .parent = RW_NONE,
                                               .owner = proxy->owner,
                                               .moved = proxy->moved};
    return proxy->leaf;
}

/// The tree is not empty.
static void insert(rw_tree *tree, rw_proxy *proxies, uint32_t index)
{
    uint32_t sibling = best_sibling(tree, proxies[index].bounds);
    uint32_t leaf = make_leaf(tree, proxies, index), parent = rw_pool_alloc(&tree->nodes);
    rw_node *nodes = tree->nodes.items;
    replace(tree, sibling, parent);
    set_child(nodes, parent, 0, sibling);
    set_child(nodes, parent, 1, leaf);
    for (; parent != RW_NONE; parent = nodes[parent].parent) {
        balance(nodes, parent);
        fit(nodes, parent);
    }
    tree->leaves++;
    tree->reshaped = true;
}

void rw_tree_remove(rw_tree *tree, rw_proxy *proxy)
{
    rw_node *nodes = tree->nodes.items;
    uint32_t parent = nodes[proxy->leaf].parent;
    if (parent != RW_NONE) {
        uint32_t sibling = nodes[parent].children[nodes[parent].children[0] == proxy->leaf];
        replace(tree, parent, sibling);
        rw_pool_release(&tree->nodes, parent);
        for (uint32_t above = nodes[sibling].parent; above != RW_NONE; above = nodes[above].parent)
            fit(nodes, above);
    }
    rw_pool_release(&tree->nodes, proxy->leaf);
    proxy->leaf = RW_NONE;
    tree->leaves--;
    tree->reshaped = true;
    tree->changes++;
}

static void mark_branch(rw_tree *tree, uint32_t index)
{
    if (index == RW_NONE || tree->nodes.items[index].moved)
        return;
    tree->nodes.items[index].moved = true;
    mark_branch(tree, tree->nodes.items[index].parent);
    *rw_append(&tree->moved_branches) = index;
}

void rw_tree_move(rw_tree *tree, const rw_proxy *proxy)
{
    rw_node *leaf = &tree->nodes.items[proxy->leaf];
    leaf->bounds = proxy->bounds;
    if (!leaf->moved)
        *rw_append(&tree->moved_leaves) = proxy->leaf;
    leaf->moved = true;
    mark_branch(tree, leaf->parent);
    tree->changes++;
    tree->stale = true;
}

static void list_moved_below(rw_tree *tree, uint32_t index)
{
    const rw_node *node = &tree->nodes.items[index];
    if (!node->moved)
        return;
    rw_indices *list = node->height == 0 ? &tree->moved_leaves : &tree->moved_branches;
    *rw_append(list) = index;
    for (int side = 0; side < 2 && node->height > 0; side++)
        list_moved_below(tree, node->children[side]);
}

static void update_lists(rw_tree *tree)
{
    if (!tree->reshaped)
        return;
    tree->moved_leaves.count = tree->moved_branches.count = 0;
    if (tree->leaves > 0)
        list_moved_below(tree, tree->root);
    tree->reshaped = false;
}

static void refit(rw_tree *tree)
{
    update_lists(tree);
    rw_node *nodes = tree->nodes.items;
    for (uint32_t i = tree->moved_branches.count; i-- > 0;) {
        rw_node *node = &nodes[tree->moved_branches.items[i]];
        node->bounds =
            rw_bounds_union(nodes[node->children[0]].bounds, nodes[node->children[1]].bounds);
    }
}

typedef struct build_item {
    rw_vector centre;
    uint32_t proxy;
} build_item;

/// Sorts the items to either side of the middle of their longest axis, and counts the lower ones.
static uint32_t split(build_item *items, uint32_t count)
{
    rw_bounds range = {items[0].centre, items[0].centre};
    for (uint32_t i = 1; i < count; i++)
        range = rw_bounds_union(range, (rw_bounds){items[i].centre, items[i].centre});
    rw_vector size = rw_sub(range.high, range.low);
    int axis = 0;
    RW_EACH_AXIS (i)
        axis = size.c[i] > size.c[axis] ? i : axis;

    float middle = range.low.c[axis] + 0.5f * size.c[axis];
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) { // swapping always is faster than a branch
        build_item next = items[i];
        items[i] = items[lower];
        items[lower] = next;
        lower += next.centre.c[axis] < middle;
    }
    return lower;
}

static uint32_t build_subtree(rw_tree *tree, rw_proxy *proxies, build_item *items, uint32_t count,
                              int depth)
{
    if (count == 1)
        return make_leaf(tree, proxies, items[0].proxy);
    uint32_t lower = count > 2 && depth < MAX_UNEVEN_DEPTH ? split(items, count) : 0;
    if (lower == 0 || lower == count)
        lower = count / 2;
    uint32_t index = tree->nodes.count++;
    rw_node *nodes = tree->nodes.items;
    nodes[index].parent = RW_NONE;
    set_child(nodes, index, 0, build_subtree(tree, proxies, items, lower, depth + 1));
    set_child(nodes, index, 1,
              build_subtree(tree, proxies, items + lower, count - lower, depth + 1));
    fit(nodes, index);
    return index;
}

static build_item item_of(const rw_proxy *proxies, uint32_t index)
{
    const rw_bounds *bounds = &proxies[index].bounds;
    return (build_item){rw_scale(rw_add(bounds->low, bounds->high), 0.5f), index};
}

static build_item *collect_leaves(const rw_node *nodes, uint32_t index, const rw_proxy *proxies,
                                  build_item *next)
{
    if (nodes[index].height == 0) {
        *next = item_of(proxies, nodes[index].proxy);
        return next + 1;
    }
    next = collect_leaves(nodes, nodes[index].children[0], proxies, next);
    return collect_leaves(nodes, nodes[index].children[1], proxies, next);
}

static void rebuild(rw_tree *tree, rw_proxy *proxies, const rw_indices *added)
{
    uint32_t count = tree->leaves + added->count;
    // The items borrow the room behind the nodes, so that a steady step allocates nothing.
    uint32_t borrowed = (uint32_t)(count * sizeof(build_item) / sizeof(rw_node)) + 1;
    uint32_t used = tree->nodes.count > 2 * count ? tree->nodes.count : 2 * count;
    rw_reserve(&tree->nodes, used + borrowed);
    build_item *items = (build_item *)&tree->nodes.items[used];

    if (tree->leaves > 0)
        collect_leaves(tree->nodes.items, tree->root, proxies, items);
    for (uint32_t i = 0; i < added->count; i++)
        items[tree->leaves + i] = item_of(proxies, added->items[i]);
    tree->nodes.count = tree->nodes.free_list.count = tree->changes = 0;
    tree->leaves = count;
    tree->reshaped = true;
    tree->root = build_subtree(tree, proxies, items, count, 0);
}

void rw_tree_refresh(rw_tree *tree, rw_proxy *proxies, const rw_indices *added)
{
    if (tree->leaves + added->count == 0)
        return;
    tree->changes += CHANGES_PER_LEAF * added->count;
    if (tree->changes > CHANGES_PER_LEAF * tree->leaves) {
        rebuild(tree, proxies, added);
    } else {
        if (tree->stale)
            refit(tree);
        for (uint32_t i = 0; i < added->count; i++)
            insert(tree, proxies, added->items[i]);
    }
    tree->stale = false;
}

void rw_tree_clear_moves(rw_tree *tree, rw_proxy *proxies)
{
    update_lists(tree);
    rw_node *nodes = tree->nodes.items;
    for (uint32_t i = 0; i < tree->moved_branches.count; i++)
        nodes[tree->moved_branches.items[i]].moved = false;
    for (uint32_t i = 0; i < tree->moved_leaves.count; i++) {
        rw_node *leaf = &nodes[tree->moved_leaves.items[i]];
        leaf->moved = proxies[leaf->proxy].moved = false;
        proxies[leaf->proxy].searched = leaf->bounds;
    }
    rw_clear_scratch(&tree->moved_leaves);
    rw_clear_scratch(&tree->moved_branches);
}

rw_tree rw_tree_copy(const rw_tree *source)
{
    rw_tree tree = *source;
    rw_clone_pool(&tree.nodes);
    rw_clone_array(&tree.moved_leaves);
    rw_clone_array(&tree.moved_branches);
    return tree;
}

void rw_tree_free(rw_tree *tree)
{
    rw_pool_free(&tree->nodes);
    rw_free(tree->moved_leaves.items);
    rw_free(tree->moved_branches.items);
}
