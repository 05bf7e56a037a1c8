/// The daemon's worlds by name, and the threads that they share. Any thread may call it.
#ifndef SERVER_HOST_DIRECTORY_H
#define SERVER_HOST_DIRECTORY_H

#include "host/meters.h"
#include "host/settings.h"
#include "host/stage.h"

#define DEFAULT_WORLD "default"

enum {
    MAX_WORLDS = 4096,
};

typedef struct directory directory;
struct host;

/// NULL if the system gives no threads.
directory *directory_open(const host_settings *settings);

/// With the default settings.
directory *directory_create(void);

/// Starts serving every world of the store, and `first` as "default" unless the store has that. It
/// takes `first` over, also if it fails. If that is paused, so are the store's worlds.
bool directory_start(directory *worlds, production first, failure *why);

/// Whether changes can be accepted.
bool directory_is_ready(directory *worlds, failure *why);

host_figures directory_measure(directory *worlds);

/// Waits for the turns under way. After it no world ticks or posts to a mailbox.
void directory_stop(directory *worlds);

/// Frees every world, and its guests.
void directory_free(directory *worlds);

/// Whether a world could be added under this name now.
bool directory_has_room_for(directory *worlds, const char *name, failure *why);

/// Starts serving a world. It takes the production over, also if it fails.
bool directory_add(directory *worlds, const char *name, production taken, failure *why);

/// The name is free at once. The world lasts until its guests have been told and have left.
bool directory_delete(directory *worlds, const char *name, failure *why);

bool directory_has(directory *worlds, const char *name);

/// Borrows the named worlds in turn, as with host_borrow, until one fails. Returns how many it has.
size_t directory_borrow(directory *worlds, string_list names, struct host **borrowed, failure *why);

/// NULL if there is no such world.
guest *directory_join(directory *worlds, const char *name, const introduction *hello,
                      uv_async_t *bell);

msg_WorldList directory_list(directory *worlds, arena *memory);

#endif
