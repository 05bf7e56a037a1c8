/// The batches that wait for a later tick.
#ifndef SERVER_SIM_SCHEDULE_H
#define SERVER_SIM_SCHEDULE_H

#include "base/failure.h"
#include "base/heap.h"
#include "proto/message.h"

enum {
    MAX_SCHEDULES = 65536,
    MAX_SCHEDULED_BYTES = 64 << 20,
};

/// Names a schedule, and the command that its outcome answers. The client may be gone by then.
typedef struct schedule_ref {
    uint32_t id;
    uint32_t client_id; ///< 0 for nobody
    uint32_t seq;
    encoding encoding;
} schedule_ref;

typedef struct scheduled_batch {
    heap_node node; ///< first, so that a node is its batch; the key is the tick
    schedule_ref ref;
    char player[MAX_IDENTITY_BYTES + 1]; ///< who it is checked for, or "" for an admin
    size_t size;
    char bytes[]; ///< a Batch as protobuf
} scheduled_batch;

/// All zeros is empty and ready.
typedef struct schedule_queue {
    heap waiting;
    size_t size; ///< of their bytes
    uint32_t last_id;
} schedule_queue;

/// NULL if there would be more than `limit`, or they would be too large. The caller may then say
/// who sent it.
scheduled_batch *schedule_add(schedule_queue *queue, uint64_t tick, const msg_Batch *batch,
                              const char *player, uint32_t limit, failure *why);

/// In no order. `index` is below `waiting.count`.
static inline scheduled_batch *schedule_at(const schedule_queue *queue, size_t index)
{
    return (scheduled_batch *)queue->waiting.nodes[index];
}

/// NULL if it is not waiting.
scheduled_batch *schedule_find(const schedule_queue *queue, uint32_t id);

/// These two remove a batch, which the caller frees, or return NULL. Those of one tick fall due in
/// the order in which they were added.
scheduled_batch *schedule_take_due(schedule_queue *queue, uint64_t tick);
scheduled_batch *schedule_take(schedule_queue *queue, uint32_t id);

bool schedule_decode(const scheduled_batch *scheduled, msg_Batch *batch, arena *memory,
                     failure *why);

schedule_queue schedule_queue_copy(const schedule_queue *source);

void schedule_queue_free(schedule_queue *queue);

#endif
