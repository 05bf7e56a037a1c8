/// The daemon's worlds by name, and the threads that they share. Any thread may call it.
///
/// With a registry_backend it holds some worlds of many, and adds, deletes and lists through that.
#ifndef SERVER_ROOM_REGISTRY_H
#define SERVER_ROOM_REGISTRY_H

#include "room/damaged.h"
#include "room/room.h"

/// How a registry runs its rooms. Their commands use the registry, so it is given this from above.
typedef struct room_ops {
    /// Takes `def` over. `saved` waits for the world's first checkpoint.
    struct room *(*start)(server_context *server, const char *name, room_def def,
                          wait_group *saved);
    /// For a stored room, once the scheduler has stopped: before the journal writer stops, and
    /// after.
    void (*save)(struct room *room);
    void (*send_last_replies)(struct room *room);
} room_ops;

typedef struct registry_backend registry_backend;

/// What a registry leaves to a cluster. Only the first two block. The wait groups get the outcomes.
typedef struct registry_backend_ops {
    /// As registry_start.
    bool (*start)(registry_backend *self, struct registry *worlds, room_def first, failure *why);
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

/// It is empty until registry_start. NULL if the system gives no threads.
struct registry *registry_open(const room_settings *settings, const room_ops *ops);

/// Whether changes can be accepted.
bool registry_is_ready(struct registry *worlds, failure *why);

metrics_snapshot registry_measure(struct registry *worlds);

/// Waits for the turns in progress, stores the worlds, and sends the replies that waited for that.
/// After it no world ticks or pushes to a send queue.
void registry_stop(struct registry *worlds);

/// Frees every world, and its clients.
void registry_free(struct registry *worlds);

/// Whether a world could be added under this name now.
bool registry_check_new_name(struct registry *worlds, const char *name, failure *why);

/// Starts serving a new world, here or on another node. It takes the sim over, also if it fails.
/// `saved` waits for the world's first checkpoint. If that cannot be stored, the world is gone
/// again.
bool registry_create(struct registry *worlds, const char *name, struct sim sim, wait_group *saved,
                     failure *why);

/// The same, but always here. A world from room_def_load stays if its checkpoint cannot be stored,
/// and takes changes once it can.
bool registry_add(struct registry *worlds, const char *name, room_def def, wait_group *saved,
                  failure *why);

/// The name is free once `saved` is done. The room lasts until its clients have been told and have
/// left.
bool registry_delete(struct registry *worlds, const char *name, wait_group *saved, failure *why);

damaged_worlds *registry_damaged(struct registry *worlds);

server_context *registry_context(struct registry *worlds);

/// Whether it is here. With a registry_backend, a world arrives only with its first write, so that
/// no client finds it before it takes changes.
bool registry_has(struct registry *worlds, const char *name);

/// Borrows the named worlds in turn, as with room_borrow, until one fails. Returns how many it has.
size_t registry_borrow(struct registry *worlds, string_list names, struct room **borrowed,
                       failure *why);

/// NULL if there is no such world.
struct client *registry_join(struct registry *worlds, const char *name, const client_hello *hello,
                             notify_target reader);

msg_WorldList registry_list(struct registry *worlds, arena *memory);

// These are for a registry_backend, and concern only the worlds that are here.

/// Like registry_has, but also before the world's first write.
bool registry_holds(struct registry *worlds, const char *name);

msg_WorldList registry_list_here(struct registry *worlds, arena *memory);

bool registry_describe(struct registry *worlds, const char *name, msg_WorldInfo *info,
                       arena *memory);

/// Appends ENTRY_DELETE or ENTRY_HANDOFF, if the world is here. It is gone once `ended` is done.
bool registry_end_journal(struct registry *worlds, const char *name, entry_kind last,
                          wait_group *ended);

#endif
