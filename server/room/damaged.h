/// The stored worlds that could not be loaded. They stay in the store as they are, and keep their
/// names, until they are deleted. Any thread may call it.
#ifndef SERVER_ROOM_DAMAGED_H
#define SERVER_ROOM_DAMAGED_H

#include <uv.h>

#include "messages.h"
#include "store/store.h"

typedef struct damaged_worlds {
    uv_mutex_t lock;
    LIST(msg_WorldInfo) all;
    arena memory; ///< of those
} damaged_worlds;

void damaged_init(damaged_worlds *self);
void damaged_destroy(damaged_worlds *self);

void damaged_add(damaged_worlds *self, const char *name, const failure *cause);

bool damaged_has(damaged_worlds *self, const char *name);

size_t damaged_count(damaged_worlds *self);

/// Adds them to a list, which stays in the order of the names.
void damaged_list(damaged_worlds *self, msg_WorldList *list, arena *memory);

/// Erases one from the store, and returns once that is durable.
bool damaged_erase(damaged_worlds *self, store *source, const char *name, failure *why);

#endif
