/// What a registry leaves to others when its worlds are only some of many, as in a cluster.
#ifndef SERVER_ROOM_BACKEND_H
#define SERVER_ROOM_BACKEND_H

#include "base/wait_group.h"
#include "room/state.h"

typedef struct registry_backend registry_backend;
struct registry;

/// Only the first two block. The receipts are owed the outcome.
typedef struct registry_backend_ops {
    /// As registry_start.
    bool (*start)(registry_backend *self, struct registry *worlds, struct sim first, failure *why);
    /// While the worlds still run. It may be called again, or without a start.
    void (*stop)(registry_backend *self);
    bool (*is_ready)(registry_backend *self, failure *why);
    bool (*has)(registry_backend *self, const char *name);
    /// Adds the worlds that are elsewhere to those that are here.
    msg_WorldList (*list)(registry_backend *self, msg_WorldList here, arena *memory);
    void (*create)(registry_backend *self, const char *name, struct sim taken, wait_group *done);
    void (*erase)(registry_backend *self, const char *name, wait_group *done);
    /// Brings those of the worlds that exist into this registry. The names last until it is done.
    void (*gather)(registry_backend *self, string_list names, wait_group *done);
} registry_backend_ops;

/// The start of an implementation's own struct.
struct registry_backend {
    const registry_backend_ops *type;
};

#endif
