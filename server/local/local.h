/// Worlds inside another program, which speaks the daemon's protocol to them without a socket. This
/// is all that the Python client's shared library and the WebAssembly modules export.
///
/// A host is for one thread at a time, and does nothing between calls. Its clients are admins.
#ifndef SERVER_LOCAL_LOCAL_H
#define SERVER_LOCAL_LOCAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct local_host local_host;

/// Hands over a ServerMessage, and must not call the host. A lockstep calls it from its threads.
typedef void local_deliver(uint32_t client, bool is_json, const void *bytes, size_t size);

/// It has no world yet. A lockstep shares its worlds among up to `threads`.
local_host *local_open(local_deliver *deliver, uint32_t threads);

void local_close(local_host *host);

/// Returns the client's id. It gets a Welcome at once, or when that world is created.
uint32_t local_connect(local_host *host, const char *world_name, bool is_json, bool is_quiet);

// From here on, `client` is an id that is connected.

void local_disconnect(local_host *host, uint32_t client);

/// Serves a ClientMessage, and delivers all that comes of it.
void local_send(local_host *host, uint32_t client, bool is_json, const void *bytes, size_t size);

/// Runs the ticks and sends the snapshots that the clock has made due. Returns the seconds until
/// the next, or -1 if nothing waits for the clock.
double local_advance(local_host *host);

/// From here on, the client's world must exist too.
bool local_has_world(local_host *host, uint32_t client);

/// Runs ticks now, without the State that a step answers with.
void local_run(local_host *host, uint32_t client, uint32_t ticks);

/// Returns 32-bit words that last until the next call: the tick's low and high half, the dimension,
/// and the numbers of moving and of soft bodies. A Snapshot's ids, positions and rotors follow, and
/// for each soft body its id, the number of its positions, and those.
const uint32_t *local_read_poses(local_host *host, uint32_t client);

/// Returns the id of a new mark, which lasts until it is freed, or its world is replaced.
uint32_t local_mark(local_host *host, uint32_t client);

/// False if the world has no such mark. Otherwise its clients get a new Welcome.
bool local_rewind(local_host *host, uint32_t client, uint32_t mark);

/// Takes one that is gone too.
void local_free_mark(local_host *host, uint32_t client, uint32_t mark);

// A follower computes a daemon's world from its records. What returns a text returns NULL, or else
// the reason for a failure, which lasts until the next call.

uint32_t local_simulation_version(local_host *host);

/// Makes the client's world, which must not exist yet, from a checkpoint as followers are sent it.
const char *local_follow(local_host *host, uint32_t client, const void *checkpoint, size_t size);

/// Runs a tick, and leaves the schedules to the records.
void local_step(local_host *host, uint32_t client);

/// Applies a Record. A guess is a command that the daemon has yet to accept.
const char *local_replay(local_host *host, uint32_t client, bool is_guess, const void *bytes,
                         size_t size);

#endif
