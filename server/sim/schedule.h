/// The batches that wait for a later tick. An agenda of all zeros is empty and ready.
#ifndef SERVER_SIM_SCHEDULE_H
#define SERVER_SIM_SCHEDULE_H

#include "base/failure.h"
#include "base/heap.h"
#include "proto/message.h"
#include "sim/owners.h"

enum {
    MAX_APPOINTMENTS = 65536,
    MAX_AGENDA_SIZE = 64 << 20,
};

/// Where the answer to a command goes. The client may be gone by then.
typedef struct return_address {
    uint32_t client_id;
    uint32_t seq;
    encoding encoding;
} return_address;

typedef struct appointment {
    heap_node node; ///< first, so that a node is its appointment; the key is the tick
    uint32_t id;
    return_address sender;
    char player[MAX_IDENTITY_BYTES + 1]; ///< who it is checked for, or "" for an admin
    size_t size;
    char batch[]; ///< a Batch as protobuf
} appointment;

typedef struct agenda {
    heap waiting;
    size_t size; ///< of their batches
    uint32_t last_id;
} agenda;

/// NULL if there would be more than `limit`, or they would be too large. The caller may then say
/// who sent it.
appointment *agenda_add(agenda *plans, uint64_t tick, const msg_Batch *batch, const char *player,
                        uint32_t limit, failure *why);

/// Returns them by ascending id, in `memory`.
appointment **agenda_list(const agenda *plans, arena *memory);

/// NULL if it is not waiting.
appointment *agenda_find(const agenda *plans, uint32_t id);

/// These two remove an appointment, which the caller frees, or return NULL. Those of one tick fall
/// due in the order in which they were added.
appointment *agenda_take_due(agenda *plans, uint64_t tick);
appointment *agenda_take(agenda *plans, uint32_t id);

void agenda_free(agenda *plans);

#endif
