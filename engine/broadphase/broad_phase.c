#include "broadphase/broad_phase.h"

static void enqueue(rw_broad_phase *broad_phase, uint32_t index, rw_tree_kind tree)
{
    rw_proxy *proxy = &broad_phase->proxies.items[index];
    proxy->tree = tree;
    if (!proxy->queued)
        *rw_append(&broad_phase->queue) = index;
    proxy->queued = true;
}

void rw_broad_phase_add(rw_broad_phase *broad_phase, uint32_t index, uint32_t owner,
                        rw_tree_kind tree)
{
    if (index == broad_phase->proxies.count)
        *rw_append(&broad_phase->proxies) = (rw_proxy){.leaf = RW_NONE};
    broad_phase->proxies.items[index].owner = owner;
    broad_phase->proxies.items[index].moved = false;
    enqueue(broad_phase, index, tree);
}

void rw_broad_phase_remove(rw_broad_phase *broad_phase, uint32_t index)
{
    rw_proxy *proxy = &broad_phase->proxies.items[index];
    if (proxy->leaf != RW_NONE)
        rw_tree_remove(&broad_phase->trees[proxy->tree], proxy);
    proxy->tree = RW_TREE_COUNT;
}

void rw_broad_phase_set_tree(rw_broad_phase *broad_phase, uint32_t index, rw_tree_kind tree)
{
    rw_broad_phase_remove(broad_phase, index);
    enqueue(broad_phase, index, tree);
}

void rw_broad_phase_move(rw_broad_phase *broad_phase, uint32_t index, rw_bounds bounds)
{
    rw_proxy *proxy = &broad_phase->proxies.items[index];
    proxy->bounds = bounds;
    proxy->moved = true;
    broad_phase->moves++;
    if (proxy->leaf != RW_NONE)
        rw_tree_move(&broad_phase->trees[proxy->tree], proxy);
}

void rw_broad_phase_refresh(rw_broad_phase *broad_phase)
{
    rw_proxy *proxies = broad_phase->proxies.items;
    for (int tree = 0; tree < RW_TREE_COUNT; tree++) {
        for (uint32_t i = 0; i < broad_phase->queue.count; i++) {
            uint32_t index = broad_phase->queue.items[i];
            proxies[index].queued = false;
            if (proxies[index].tree == tree)
                *rw_append(&broad_phase->added) = index;
        }
        rw_tree_refresh(&broad_phase->trees[tree], proxies, &broad_phase->added);
        rw_clear_scratch(&broad_phase->added);
    }
    rw_clear_scratch(&broad_phase->queue);
}

void rw_broad_phase_clear_moves(rw_broad_phase *broad_phase)
{
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        rw_tree_clear_moves(&broad_phase->trees[tree], broad_phase->proxies.items);
    broad_phase->moves = 0;
}

rw_broad_phase rw_broad_phase_copy(const rw_broad_phase *source)
{
    rw_broad_phase broad_phase = *source;
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        broad_phase.trees[tree] = rw_tree_copy(&source->trees[tree]);
    rw_clone_array(&broad_phase.proxies);
    rw_clone_array(&broad_phase.queue);
    rw_clone_array(&broad_phase.added);
    return broad_phase;
}

void rw_broad_phase_free(rw_broad_phase *broad_phase)
{
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        rw_tree_free(&broad_phase->trees[tree]);
    rw_free(broad_phase->proxies.items);
    rw_free(broad_phase->queue.items);
    rw_free(broad_phase->added.items);
}
