/// What a directory leaves to others when its worlds are only some of many, as in a cluster.
#ifndef SERVER_HOST_PLACEMENT_H
#define SERVER_HOST_PLACEMENT_H

#include "host/receipt.h"
#include "host/stage.h"

typedef struct placement placement;
struct directory;

/// Only the first two block. The receipts are owed the outcome.
typedef struct placement_type {
    /// As directory_start.
    bool (*start)(placement *self, struct directory *worlds, production first, failure *why);
    /// While the worlds still run. It may be called again, or without a start.
    void (*stop)(placement *self);
    bool (*is_ready)(placement *self, failure *why);
    bool (*has)(placement *self, const char *name);
    /// Adds the worlds that are elsewhere to those that are here.
    msg_WorldList (*list)(placement *self, msg_WorldList here, arena *memory);
    void (*create)(placement *self, const char *name, production taken, receipt *done);
    void (*erase)(placement *self, const char *name, receipt *done);
    /// Brings those of the worlds that exist into this directory. The names last until it is done.
    void (*gather)(placement *self, string_list names, receipt *done);
} placement_type;

/// The start of an implementation's own struct.
struct placement {
    const placement_type *type;
};

#endif
