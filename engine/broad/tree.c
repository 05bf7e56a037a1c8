#include "broad/tree.h"

enum {
    CHANGES_A_LEAF = 4, ///< that the tree takes before it is built anew
    MAX_IMBALANCE = 4,  ///< between the heights of siblings, on the path of an insertion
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

static void adopt(rw_node *nodes, uint32_t parent, int side, uint32_t child)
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
    adopt(nodes, index, !side, nodes[tall].children[inner_side]);
    adopt(nodes, tall, inner_side, low);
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

static float girth(rw_bounds bounds)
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
            cost[side] = girth(rw_bounds_union(child, bounds)) - 0.9f * girth(child);
        }
        index = nodes[index].children[cost[1] < cost[0]];
    }
    return index;
}

static uint32_t make_leaf(rw_tree *tree, rw_proxy *proxies, uint32_t index)
{
    rw_proxy *proxy = &proxies[index];
    proxy->leaf = rw_pool_take(&tree->nodes);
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
    uint32_t leaf = make_leaf(tree, proxies, index), parent = rw_pool_take(&tree->nodes);
    rw_node *nodes = tree->nodes.items;
    replace(tree, sibling, parent);
    adopt(nodes, parent, 0, sibling);
    adopt(nodes, parent, 1, leaf);
    for (; parent != RW_NONE; parent = nodes[parent].parent) {
        balance(nodes, parent);
        fit(nodes, parent);
    }
    tree->leaves++;
}

void rw_tree_remove(rw_tree *tree, rw_proxy *proxy)
{
    rw_node *nodes = tree->nodes.items;
    uint32_t parent = nodes[proxy->leaf].parent;
    if (parent != RW_NONE) {
        uint32_t sibling = nodes[parent].children[nodes[parent].children[0] == proxy->leaf];
        replace(tree, parent, sibling);
        rw_pool_give(&tree->nodes, parent);
        for (uint32_t above = nodes[sibling].parent; above != RW_NONE; above = nodes[above].parent)
            fit(nodes, above);
    }
    rw_pool_give(&tree->nodes, proxy->leaf);
    proxy->leaf = RW_NONE;
    tree->leaves--;
    tree->changes++;
}

void rw_tree_move(rw_tree *tree, const rw_proxy *proxy)
{
    rw_node *nodes = tree->nodes.items;
    nodes[proxy->leaf].bounds = proxy->bounds;
    for (uint32_t at = proxy->leaf; at != RW_NONE && !nodes[at].moved; at = nodes[at].parent)
        nodes[at].moved = true;
    tree->changes++;
    tree->stale = true;
}

static void refit(rw_node *nodes, uint32_t index)
{
    if (!nodes[index].moved || nodes[index].height == 0)
        return;
    refit(nodes, nodes[index].children[0]);
    refit(nodes, nodes[index].children[1]);
    fit(nodes, index);
}

typedef struct seed {
    rw_vector centre;
    uint32_t proxy;
} seed;

/// Sorts the seeds to either side of the middle of their longest axis, and counts the lower ones.
static uint32_t split(seed *seeds, uint32_t count)
{
    rw_bounds range = {seeds[0].centre, seeds[0].centre};
    for (uint32_t i = 1; i < count; i++)
        range = rw_bounds_union(range, (rw_bounds){seeds[i].centre, seeds[i].centre});
    rw_vector size = rw_sub(range.high, range.low);
    int axis = 0;
    RW_EACH_AXIS (i)
        axis = size.c[i] > size.c[axis] ? i : axis;

    float middle = range.low.c[axis] + 0.5f * size.c[axis];
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) { // swapping always is faster than a branch
        seed next = seeds[i];
        seeds[i] = seeds[lower];
        seeds[lower] = next;
        lower += next.centre.c[axis] < middle;
    }
    return lower;
}

static uint32_t grow(rw_tree *tree, rw_proxy *proxies, seed *seeds, uint32_t count, int depth)
{
    if (count == 1)
        return make_leaf(tree, proxies, seeds[0].proxy);
    uint32_t lower = count > 2 && depth < MAX_UNEVEN_DEPTH ? split(seeds, count) : 0;
    if (lower == 0 || lower == count)
        lower = count / 2;
    uint32_t index = tree->nodes.count++;
    rw_node *nodes = tree->nodes.items;
    nodes[index].parent = RW_NONE;
    adopt(nodes, index, 0, grow(tree, proxies, seeds, lower, depth + 1));
    adopt(nodes, index, 1, grow(tree, proxies, seeds + lower, count - lower, depth + 1));
    fit(nodes, index);
    return index;
}

static seed seed_of(const rw_proxy *proxies, uint32_t index)
{
    const rw_bounds *bounds = &proxies[index].bounds;
    return (seed){rw_scale(rw_add(bounds->low, bounds->high), 0.5f), index};
}

static seed *harvest(const rw_node *nodes, uint32_t index, const rw_proxy *proxies, seed *next)
{
    if (nodes[index].height == 0) {
        *next = seed_of(proxies, nodes[index].proxy);
        return next + 1;
    }
    next = harvest(nodes, nodes[index].children[0], proxies, next);
    return harvest(nodes, nodes[index].children[1], proxies, next);
}

static void rebuild(rw_tree *tree, rw_proxy *proxies, const rw_indices *newcomers)
{
    uint32_t count = tree->leaves + newcomers->count;
    // The seeds borrow the room behind the nodes, so that a steady step allocates nothing.
    uint32_t borrowed = (uint32_t)(count * sizeof(seed) / sizeof(rw_node)) + 1;
    uint32_t used = tree->nodes.count > 2 * count ? tree->nodes.count : 2 * count;
    rw_reserve(&tree->nodes, used + borrowed);
    seed *seeds = (seed *)&tree->nodes.items[used];

    if (tree->leaves > 0)
        harvest(tree->nodes.items, tree->root, proxies, seeds);
    for (uint32_t i = 0; i < newcomers->count; i++)
        seeds[tree->leaves + i] = seed_of(proxies, newcomers->items[i]);
    tree->nodes.count = tree->nodes.vacant.count = tree->changes = 0;
    tree->leaves = count;
    tree->root = grow(tree, proxies, seeds, count, 0);
}

void rw_tree_refresh(rw_tree *tree, rw_proxy *proxies, const rw_indices *newcomers)
{
    if (tree->leaves + newcomers->count == 0)
        return;
    tree->changes += CHANGES_A_LEAF * newcomers->count;
    if (tree->changes > CHANGES_A_LEAF * tree->leaves) {
        rebuild(tree, proxies, newcomers);
    } else {
        if (tree->stale)
            refit(tree->nodes.items, tree->root);
        for (uint32_t i = 0; i < newcomers->count; i++)
            insert(tree, proxies, newcomers->items[i]);
    }
    tree->stale = false;
}

static void forget_moves_below(rw_node *nodes, uint32_t index, rw_proxy *proxies)
{
    rw_node *node = &nodes[index];
    if (!node->moved)
        return;
    node->moved = false;
    if (node->height == 0) {
        proxies[node->proxy].moved = false;
    } else {
        forget_moves_below(nodes, node->children[0], proxies);
        forget_moves_below(nodes, node->children[1], proxies);
    }
}

void rw_tree_forget_moves(rw_tree *tree, rw_proxy *proxies)
{
    if (tree->leaves > 0)
        forget_moves_below(tree->nodes.items, tree->root, proxies);
}

void rw_tree_free(rw_tree *tree)
{
    rw_pool_free(&tree->nodes);
}
