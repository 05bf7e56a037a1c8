/// The daemon's worlds by name, and the threads that they share. Any thread may call it.
///
/// With a placement it holds some worlds of many, and adds, deletes and lists through that.
#ifndef SERVER_HOST_DIRECTORY_H
#define SERVER_HOST_DIRECTORY_H

#include "host/damaged.h"
#include "host/journal.h"
#include "host/meters.h"
#include "host/recovery.h"
#include "host/settings.h"

#define DEFAULT_WORLD "default"

enum {
    MAX_WORLDS = 4096,
};

typedef struct directory directory;
struct host;
struct lodging;

/// Such a name is safe in a URL, a log and a file's name.
bool check_world_name(const char *name, failure *why);

/// NULL if the system gives no threads.
directory *directory_open(const host_settings *settings);

/// Starts serving every world of the store, and `first` as "default" unless the store has that. It
/// takes `first` over, also if it fails. If that is paused, so are the store's worlds. One that
/// cannot be loaded is set aside, and it fails if that leaves none to serve.
bool directory_start(directory *worlds, production first, failure *why);

/// Whether changes can be accepted.
bool directory_is_ready(directory *worlds, failure *why);

host_figures directory_measure(directory *worlds);

/// Waits for the turns under way, stores the worlds, and sends the replies that waited for that.
/// After it no world ticks or posts to a mailbox.
void directory_stop(directory *worlds);

/// Frees every world, and its guests.
void directory_free(directory *worlds);

/// Whether a world could be added under this name now.
bool directory_has_room_for(directory *worlds, const char *name, failure *why);

/// Starts serving a world. It takes the production over, also if it fails. `saved` is owed the
/// world's first checkpoint. If that cannot be stored, the world is gone again.
bool directory_add(directory *worlds, const char *name, production taken, receipt *saved,
                   failure *why);

/// The same for a world from stored_world_load. It stays if its checkpoint cannot be stored, and
/// takes changes once it can.
bool directory_resume(directory *worlds, const char *name, stored_world taken, receipt *saved,
                      failure *why);

/// The name is free once `saved` has been settled. The world lasts until its guests have been told
/// and have left.
bool directory_delete(directory *worlds, const char *name, receipt *saved, failure *why);

/// NULL if there is none.
store *directory_store(const directory *worlds);

damaged_worlds *directory_damaged(directory *worlds);

const world_limits *directory_limits(const directory *worlds);

const struct lodging *directory_lodging(const directory *worlds);

/// NULL if there is none.
struct placement *directory_placement(const directory *worlds);

/// Whether it is here. With a placement, a world arrives only with its first write, so that no
/// guest finds it before it takes changes.
bool directory_has(directory *worlds, const char *name);

/// Borrows the named worlds in turn, as with host_borrow, until one fails. Returns how many it has.
size_t directory_borrow(directory *worlds, string_list names, struct host **borrowed, failure *why);

/// NULL if there is no such world.
guest *directory_join(directory *worlds, const char *name, const introduction *hello,
                      summons reader);

msg_WorldList directory_list(directory *worlds, arena *memory);

// These are for a placement, and concern only the worlds that are here.

/// Like directory_has, but also before the world's first write.
bool directory_holds(directory *worlds, const char *name);

msg_WorldList directory_list_here(directory *worlds, arena *memory);

bool directory_describe(directory *worlds, const char *name, msg_WorldInfo *info, arena *memory);

/// Appends an erasure or a departure, if the world is here. It is gone once `ended` is settled.
bool directory_end_journal(directory *worlds, const char *name, entry_kind last, receipt *ended);

#endif
