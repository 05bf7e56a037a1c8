/// The daemon's worlds by name, and the threads that they share. Any thread may call it.
///
/// With a registry_backend it holds some worlds of many, and adds, deletes and lists through that.
#ifndef SERVER_ROOM_REGISTRY_H
#define SERVER_ROOM_REGISTRY_H

#include "base/metrics.h"
#include "room/damaged.h"
#include "room/settings.h"
#include "sim/recovery.h"
#include "store/journal.h"

#define DEFAULT_WORLD "default"

enum {
    MAX_WORLDS = 4096,
};

struct room;
struct lodging;

/// Such a name is safe in a URL, a log and a file's name.
bool check_world_name(const char *name, failure *why);

/// NULL if the system gives no threads.
struct registry *registry_open(const room_settings *settings);

/// Starts serving every world of the store, and `first` as "default" unless the store has that. It
/// takes `first` over, also if it fails. If that is paused, so are the store's worlds. One that
/// cannot be loaded is set aside, and it fails if that leaves none to serve.
bool registry_start(struct registry *worlds, struct sim first, failure *why);

/// Whether changes can be accepted.
bool registry_is_ready(struct registry *worlds, failure *why);

metrics_snapshot registry_measure(struct registry *worlds);

/// Waits for the turns under way, stores the worlds, and sends the replies that waited for that.
/// After it no world ticks or posts to a send queue.
void registry_stop(struct registry *worlds);

/// Frees every world, and its clients.
void registry_free(struct registry *worlds);

/// Whether a world could be added under this name now.
bool registry_check_new_name(struct registry *worlds, const char *name, failure *why);

/// Starts serving a world. It takes the production over, also if it fails. `saved` is owed the
/// world's first checkpoint. If that cannot be stored, the world is gone again.
bool registry_add(struct registry *worlds, const char *name, struct sim taken, wait_group *saved,
                  failure *why);

/// The same for a world from room_def_load. It stays if its checkpoint cannot be stored, and
/// takes changes once it can.
bool registry_resume(struct registry *worlds, const char *name, room_def taken, wait_group *saved,
                     failure *why);

/// The name is free once `saved` has been settled. The world lasts until its clients have been told
/// and have left.
bool registry_delete(struct registry *worlds, const char *name, wait_group *saved, failure *why);

/// NULL if there is none.
store *registry_store(const struct registry *worlds);

damaged_worlds *registry_damaged(struct registry *worlds);

const world_limits *registry_limits(const struct registry *worlds);

const struct lodging *registry_context(const struct registry *worlds);

/// NULL if there is none.
struct registry_backend *registry_get_backend(const struct registry *worlds);

/// Whether it is here. With a registry_backend, a world arrives only with its first write, so that
/// no client finds it before it takes changes.
bool registry_has(struct registry *worlds, const char *name);

/// Borrows the named worlds in turn, as with host_borrow, until one fails. Returns how many it has.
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

/// Appends an erasure or a departure, if the world is here. It is gone once `ended` is settled.
bool registry_end_journal(struct registry *worlds, const char *name, entry_kind last,
                          wait_group *ended);

#endif
