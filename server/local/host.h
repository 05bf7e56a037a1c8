/// A host's worlds and clients, and what it tells those.
#ifndef SERVER_LOCAL_HOST_H
#define SERVER_LOCAL_HOST_H

#include "base/ticker.h"
#include "local/local.h"
#include "sim/convert/events.h"
#include "sim/lifecycle.h"

typedef struct local_world {
    struct sim sim;
    uint32_t client_count;
    map marks;         ///< of pointers, by id
    ticker clock;      ///< all zeros while it stands
    float tick_credit; ///< in slow motion
    float tick_seconds;
    uint64_t last_lockstep; ///< that has named it
} local_world;

typedef struct local_client {
    uint32_t id;
    char *world_name;
    local_world *world; ///< NULL while there is none of that name
    encoding encoding;
    bool is_quiet;
    bool keeps_shapes, teleports;
    uint32_t snapshot_rate;
    event_filter events;
} local_client;

struct local_host {
    local_deliver *deliver;
    map worlds;  ///< by name
    map clients; ///< by id
    uint32_t last_client, last_mark;
    uint64_t locksteps; ///< so far
    buffer last_names;  ///< of the last one's worlds, each with its 0; empty once any world is gone
    local_world **last_worlds;
    uint32_t threads;
    struct rw_workers *workers; ///< NULL until a lockstep needs them
    buffer poses;
    failure_text fault; ///< the last of a follower's
};

extern const world_limits local_limits;

#define EACH_CLIENT_OF(each, host, chosen)                                                         \
    MAP_EACH (local_client, each, &(host)->clients)                                                \
        if ((each)->world == (chosen))

static inline local_client *host_client(const local_host *host, uint32_t id)
{
    return map_find(&host->clients, MAP_KEY(id));
}

static inline uint64_t local_tick_count(const local_world *source)
{
    return source ? rw_world_tick(source->sim.world.physics) : 0;
}

void host_send(const local_host *host, const local_client *client, encoding format,
               msg_ServerMessage message);

void host_send_shared(const local_host *host, const local_client *client, encoding format,
                      lazy_message *shared);

/// The client has a world.
void host_welcome(const local_host *host, const local_client *client);

void host_announce(const local_host *host, const local_world *changed, const msg_Changes *changes);

/// The name is free. It takes over the sim.
void host_add_world(local_host *host, const char *name, struct sim sim);

void host_replace_world(const local_host *host, local_world *replaced, struct sim next);

void host_remove_world(local_host *host, local_world *removed);

/// Tells its sender that it will not happen.
void host_refuse_schedule(const local_host *host, const local_world *source, schedule_ref schedule,
                          const char *reason);

/// Applies the schedules that have fallen due.
void host_apply_due(const local_host *host, local_world *target);

/// Runs a tick, and tells the clients of it.
void host_step(const local_host *host, local_world *target);

/// The same, and then applies what that has made due.
void host_tick(const local_host *host, local_world *target);

#endif
