#include "sim/schedule.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/protobuf.h"

appointment *agenda_add(agenda *plans, uint64_t tick, const msg_Batch *batch, const char *player,
                        uint32_t limit, failure *why)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Batch_schema, batch, &bytes);
    appointment *added = NULL;
    limit = limit < MAX_APPOINTMENTS ? limit : MAX_APPOINTMENTS;
    if (plans->waiting.count < limit && plans->size + bytes.size <= MAX_AGENDA_SIZE) {
        added = allocate(sizeof *added + bytes.size);
        added->id = ++plans->last_id;
        snprintf(added->player, sizeof added->player, "%s", span_of(player).data);
        added->size = bytes.size;
        memcpy(added->batch, buffer_span(&bytes).data, bytes.size);
        heap_insert(&plans->waiting, &added->node, tick);
        plans->size += bytes.size;
    } else {
        fail(why, FAILURE_LIMIT,
             "a world keeps at most %u schedules, of %d MiB in all, and this one is full", limit,
             MAX_AGENDA_SIZE >> 20);
    }
    buffer_free(&bytes);
    return added;
}

static int compare_ids(const void *left, const void *right)
{
    const appointment *a = *(appointment *const *)left;
    const appointment *b = *(appointment *const *)right;
    return (a->id > b->id) - (a->id < b->id);
}

appointment **agenda_list(const agenda *plans, arena *memory)
{
    size_t count = plans->waiting.count;
    appointment **sorted = arena_allocate(memory, count * sizeof(appointment *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = (appointment *)plans->waiting.nodes[i];
    qsort(sorted, count, sizeof(appointment *), compare_ids);
    return sorted;
}

static appointment *take(agenda *plans, heap_node *node)
{
    appointment *taken = (appointment *)node;
    heap_remove(&plans->waiting, node);
    plans->size -= taken->size;
    return taken;
}

appointment *agenda_take_due(agenda *plans, uint64_t tick)
{
    heap_node *first = heap_first(&plans->waiting);
    return first && first->key <= tick ? take(plans, first) : NULL;
}

appointment *agenda_find(const agenda *plans, uint32_t id)
{
    for (size_t i = 0; i < plans->waiting.count; i++) {
        if (((appointment *)plans->waiting.nodes[i])->id == id)
            return (appointment *)plans->waiting.nodes[i];
    }
    return NULL;
}

appointment *agenda_take(agenda *plans, uint32_t id)
{
    appointment *found = agenda_find(plans, id);
    return found ? take(plans, &found->node) : NULL;
}

void agenda_free(agenda *plans)
{
    for (size_t i = 0; i < plans->waiting.count; i++)
        free(plans->waiting.nodes[i]);
    heap_free(&plans->waiting);
    plans->size = 0;
}
