#include "sim/schedule.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/protobuf.h"

scheduled_batch *schedule_add(schedule_queue *queue, uint64_t tick, const msg_Batch *batch,
                              const char *player, uint32_t limit, failure *why)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Batch_schema, batch, &bytes);
    scheduled_batch *added = NULL;
    limit = limit < MAX_SCHEDULES ? limit : MAX_SCHEDULES;
    if (queue->waiting.count < limit && queue->size + bytes.size <= MAX_SCHEDULED_BYTES) {
        added = allocate(sizeof *added + bytes.size);
        added->ref.id = ++queue->last_id;
        snprintf(added->player, sizeof added->player, "%s", span_of(player).data);
        added->size = bytes.size;
        memcpy(added->bytes, buffer_span(&bytes).data, bytes.size);
        heap_insert(&queue->waiting, &added->node, tick);
        queue->size += bytes.size;
    } else {
        fail(why, FAILURE_LIMIT,
             "a world keeps at most %u schedules, of %d MiB in all, and this one is full", limit,
             MAX_SCHEDULED_BYTES >> 20);
    }
    buffer_free(&bytes);
    return added;
}

scheduled_batch *schedule_find(const schedule_queue *queue, uint32_t id)
{
    for (size_t i = 0; i < queue->waiting.count; i++) {
        if (schedule_at(queue, i)->ref.id == id)
            return schedule_at(queue, i);
    }
    return NULL;
}

static scheduled_batch *take(schedule_queue *queue, scheduled_batch *taken)
{
    heap_remove(&queue->waiting, &taken->node);
    queue->size -= taken->size;
    return taken;
}

scheduled_batch *schedule_take_due(schedule_queue *queue, uint64_t tick)
{
    heap_node *first = heap_first(&queue->waiting);
    return first && first->key <= tick ? take(queue, (scheduled_batch *)first) : NULL;
}

scheduled_batch *schedule_take(schedule_queue *queue, uint32_t id)
{
    scheduled_batch *found = schedule_find(queue, id);
    return found ? take(queue, found) : NULL;
}

bool schedule_decode(const scheduled_batch *scheduled, msg_Batch *batch, arena *memory,
                     failure *why)
{
    return protobuf_decode(&msg_Batch_schema, (span){scheduled->bytes, scheduled->size}, batch,
                           memory, SIZE_MAX, why);
}

schedule_queue schedule_queue_copy(const schedule_queue *source)
{
    schedule_queue copy = *source;
    copy.waiting.nodes = allocate(source->waiting.count * sizeof(heap_node *));
    copy.waiting.capacity = source->waiting.count;
    for (size_t i = 0; i < source->waiting.count; i++) {
        const scheduled_batch *each = schedule_at(source, i);
        copy.waiting.nodes[i] =
            memcpy(allocate(sizeof *each + each->size), each, sizeof *each + each->size);
    }
    return copy;
}

void schedule_queue_free(schedule_queue *queue)
{
    for (size_t i = 0; i < queue->waiting.count; i++)
        free(schedule_at(queue, i));
    heap_free(&queue->waiting);
    queue->size = 0;
}
