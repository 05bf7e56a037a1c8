/// How a connection reaches its world. If that runs in this process, the route leads to a client of
/// it. Otherwise a router, which a cluster provides, makes a route of its own kind.
#ifndef SERVER_NET_ROUTE_H
#define SERVER_NET_ROUTE_H

#include "net/settings.h"
#include "room/registry.h"

/// These are like the functions of client.h and send_queue.h.
typedef struct route_ops {
    /// For its state and its size. It may be another one after the reader has been notified.
    send_queue *(*queue)(void *target);
    message_buffer *(*pop)(void *target);
    void (*submit)(void *target, buffer bytes, encoding format);
    void (*refuse)(void *target, span start, encoding format, const failure *why);
    bool (*is_busy)(const void *target);
    /// The bytes of the client's messages that wait in this process.
    size_t (*backlog)(const void *target);
    void (*leave)(void *target);
} route_ops;

typedef struct route {
    const route_ops *ops;
    void *target; ///< NULL if it leads nowhere
} route;

/// Its target is a struct client.
extern const route_ops local_route;

typedef struct router router;

/// Only the loop's thread calls them, and only after a `start` that succeeded.
typedef struct router_ops {
    /// The settings have their ports filled in, and the registry has not started yet.
    bool (*start)(router *self, struct registry *worlds, uv_loop_t *loop,
                  const net_settings *settings, failure *why);
    bool (*has_world)(router *self, const char *name);
    /// For a world that does not run here. The route's queue is closed if that cannot be reached.
    route (*open)(router *self, const char *world_name, const client_hello *hello,
                  notify_target reader);
    /// Called several times a second, with the number of this daemon's clients.
    void (*tick)(router *self, uint32_t clients);
    void (*write_metrics)(router *self, buffer *out);
    /// Starts moving this daemon's worlds elsewhere. `on_drained` is called once, on any thread.
    void (*drain)(router *self, void (*on_drained)(void *context), void *context);
    /// Closes the queue of each client that it serves, after what is in it.
    void (*stop)(router *self);
    /// Once every route has been left and the registry has stopped. The loop then runs once more.
    void (*close)(router *self);
} router_ops;

/// The start of an implementation's own struct.
struct router {
    const router_ops *ops;
};

#endif
