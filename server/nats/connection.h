/// The inside of a bus, for those who use JetStream through it.
#ifndef SERVER_NATS_CONNECTION_H
#define SERVER_NATS_CONNECTION_H

#include <nats/nats.h>
#include <stdatomic.h>
#include <uv.h>

#include "nats/bus.h"

struct nats_conn {
    natsConnection *nats;
    char prefix[MAX_CLUSTER_NAME_BYTES + 1];
    const char *purpose;
    _Atomic uint64_t down_since; ///< 0 while it has a server
    _Atomic uint64_t failed_at;  ///< when NATS was last away or silent, and so may have lost data
    atomic_size_t max_message;
    atomic_bool has_old_server, is_closing;
    uv_sem_t closed;
    /// Called on the writer's thread when JetStream refuses a message for want of room.
    void (*on_full)(void *context);
    void *context;
};

/// Whether the connection's present server is of a version that can sync every write.
bool nats_server_is_supported(natsConnection *nats);

/// The subject that NATS sees.
subject nats_subject(const nats_conn *conn, const char *topic);

/// Like nats_subscribe, but the handler sees the headers too.
nats_subscription *nats_subscribe_raw(nats_conn *conn, const char *topic,
                                      void (*handle)(void *context, natsMsg *received),
                                      void *context);

static inline span span_of_message(const natsMsg *message)
{
    int size = natsMsg_GetDataLength(message);
    return size > 0 ? (span){natsMsg_GetData(message), (size_t)size} : span_of(NULL);
}

/// What the client library last said on this thread, without its place in the library's source.
failure_text nats_error_text(natsStatus status);

#endif
