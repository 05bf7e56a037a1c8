#include "base/heap.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

static bool precedes(const heap_node *a, const heap_node *b)
{
    return a->key != b->key ? a->key < b->key : a->arrival < b->arrival;
}

static void put(heap *queue, heap_node *node, size_t index)
{
    queue->nodes[index] = node;
    node->index = index;
}

/// Moves the hole at `index` up or down to where `node` belongs, and fills it.
static void sift(heap *queue, heap_node *node, size_t index)
{
    for (; index > 0 && precedes(node, queue->nodes[(index - 1) / 2]); index = (index - 1) / 2)
        put(queue, queue->nodes[(index - 1) / 2], index);
    for (size_t child; (child = 2 * index + 1) < queue->count; index = child) {
        if (child + 1 < queue->count && precedes(queue->nodes[child + 1], queue->nodes[child]))
            child++;
        if (!precedes(queue->nodes[child], node))
            break;
        put(queue, queue->nodes[child], index);
    }
    put(queue, node, index);
}

void heap_insert(heap *queue, heap_node *node, uint64_t key)
{
    if (queue->count == queue->capacity) {
        queue->capacity = 2 * queue->capacity + 8;
        queue->nodes = reallocate(queue->nodes, queue->capacity * sizeof(heap_node *));
    }
    node->key = key;
    node->arrival = queue->arrivals++;
    sift(queue, node, queue->count++);
}

void heap_remove(heap *queue, heap_node *node)
{
    heap_node *last = queue->nodes[--queue->count];
    if (last != node)
        sift(queue, last, node->index);
}

void heap_free(heap *queue)
{
    free(queue->nodes);
    *queue = (heap){0};
}
