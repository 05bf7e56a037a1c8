#include "host/agenda.h"

#include <stdlib.h>

#include "codec/protobuf.h"

bool agenda_add(agenda *plans, uint64_t tick, const msg_Batch *batch, return_address sender,
                uint32_t *id, failure *why)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Batch_schema, batch, &bytes);
    bool fits =
        plans->waiting.count < MAX_APPOINTMENTS && plans->size + bytes.size <= MAX_AGENDA_SIZE;
    if (fits) {
        appointment *added = allocate(sizeof *added + bytes.size);
        added->id = *id = ++plans->last_id;
        added->sender = sender;
        added->size = bytes.size;
        memcpy(added->batch, buffer_span(&bytes).data, bytes.size);
        heap_insert(&plans->waiting, &added->node, tick);
        plans->size += bytes.size;
    }
    buffer_free(&bytes);
    return fits ||
           fail(why, FAILURE_LIMIT,
                "a world keeps at most %d schedules, of %d MiB in all, and this one is full",
                MAX_APPOINTMENTS, MAX_AGENDA_SIZE >> 20);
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

appointment *agenda_take(agenda *plans, uint32_t id)
{
    for (size_t i = 0; i < plans->waiting.count; i++) {
        if (((appointment *)plans->waiting.nodes[i])->id == id)
            return take(plans, plans->waiting.nodes[i]);
    }
    return NULL;
}

void agenda_free(agenda *plans)
{
    for (size_t i = 0; i < plans->waiting.count; i++)
        free(plans->waiting.nodes[i]);
    heap_free(&plans->waiting);
    plans->size = 0;
}
