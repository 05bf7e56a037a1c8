/// A priority queue of nodes that live inside their owners. Equal keys come out as they went in.
#ifndef SERVER_BASE_HEAP_H
#define SERVER_BASE_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct heap_node {
    uint64_t key;
    uint64_t arrival;
    size_t index;
} heap_node;

/// A heap of all zeros is empty and ready.
typedef struct heap {
    heap_node **nodes;
    size_t count;
    size_t capacity;
    uint64_t arrivals;
} heap;

void heap_insert(heap *queue, heap_node *node, uint64_t key);

void heap_remove(heap *queue, heap_node *node);

/// The node with the least key, or NULL.
static inline heap_node *heap_first(const heap *queue)
{
    return queue->count > 0 ? queue->nodes[0] : NULL;
}

/// Leaves the nodes to their owners.
void heap_free(heap *queue);

#endif
