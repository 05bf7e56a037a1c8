#include "broad/forest.h"

static void enqueue(rw_forest *forest, uint32_t index, rw_tree_kind tree)
{
    rw_proxy *proxy = &forest->proxies.items[index];
    proxy->tree = tree;
    if (!proxy->queued)
        *rw_append(&forest->queue) = index;
    proxy->queued = true;
}

void rw_forest_add(rw_forest *forest, uint32_t index, uint32_t owner, rw_tree_kind tree)
{
    if (index == forest->proxies.count)
        *rw_append(&forest->proxies) = (rw_proxy){.leaf = RW_NONE};
    forest->proxies.items[index].owner = owner;
    forest->proxies.items[index].moved = false;
    enqueue(forest, index, tree);
}

void rw_forest_remove(rw_forest *forest, uint32_t index)
{
    rw_proxy *proxy = &forest->proxies.items[index];
    if (proxy->leaf != RW_NONE)
        rw_tree_remove(&forest->trees[proxy->tree], proxy);
    proxy->tree = RW_TREE_COUNT;
}

void rw_forest_transplant(rw_forest *forest, uint32_t index, rw_tree_kind tree)
{
    rw_forest_remove(forest, index);
    enqueue(forest, index, tree);
}

void rw_forest_move(rw_forest *forest, uint32_t index, rw_bounds bounds)
{
    rw_proxy *proxy = &forest->proxies.items[index];
    proxy->bounds = bounds;
    proxy->moved = true;
    forest->moves++;
    if (proxy->leaf != RW_NONE)
        rw_tree_move(&forest->trees[proxy->tree], proxy);
}

void rw_forest_refresh(rw_forest *forest)
{
    rw_proxy *proxies = forest->proxies.items;
    for (int tree = 0; tree < RW_TREE_COUNT; tree++) {
        for (uint32_t i = 0; i < forest->queue.count; i++) {
            uint32_t index = forest->queue.items[i];
            proxies[index].queued = false;
            if (proxies[index].tree == tree)
                *rw_append(&forest->newcomers) = index;
        }
        rw_tree_refresh(&forest->trees[tree], proxies, &forest->newcomers);
        rw_recycle(&forest->newcomers);
    }
    rw_recycle(&forest->queue);
}

void rw_forest_forget_moves(rw_forest *forest)
{
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        rw_tree_forget_moves(&forest->trees[tree], forest->proxies.items);
    forest->moves = 0;
}

rw_forest rw_forest_copy(const rw_forest *source)
{
    rw_forest forest = *source;
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        rw_unshare_pool(&forest.trees[tree].nodes);
    rw_unshare(&forest.proxies);
    rw_unshare(&forest.queue);
    rw_unshare(&forest.newcomers);
    return forest;
}

void rw_forest_free(rw_forest *forest)
{
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        rw_tree_free(&forest->trees[tree]);
    free(forest->proxies.items);
    free(forest->queue.items);
    free(forest->newcomers.items);
}
