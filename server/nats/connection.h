/// A connection to NATS, which reconnects for as long as it is open. Any thread may call it.
///
/// Topics are subjects without the cluster's name before them. One sender's messages arrive in
/// order, but any of them may be lost.
#ifndef SERVER_NATS_CONNECTION_H
#define SERVER_NATS_CONNECTION_H

#include <nats/nats.h>
#include <stdatomic.h>
#include <uv.h>

#include "messages.h"
#include "nats/settings.h"
#include "proto/protobuf.h"

enum {
    CLUSTER_FORMAT = 1, ///< of the messages of cluster.proto
};

typedef struct nats_conn {
    natsConnection *nats;
    char prefix[MAX_CLUSTER_NAME_BYTES + 1];
    const char *purpose;
    _Atomic uint64_t down_since; ///< 0 while it has a server
    _Atomic uint64_t failed_at;  ///< when NATS was last away or silent, and so may have lost data
    atomic_size_t max_message;   ///< in bytes
    atomic_bool has_old_server, is_closing;
    uv_sem_t closed;
    /// Called on the writer's thread when JetStream refuses a message because it is full.
    void (*on_full)(void *context);
    void *context;
} nats_conn;

/// `purpose` names the connection in NATS's monitoring. NULL if it fails. No failure and no entry
/// of the log holds a secret.
nats_conn *nats_connect(const cluster_settings *settings, const char *purpose, failure *why);

/// Its subscriptions must have ended. Takes NULL too.
void nats_disconnect(nats_conn *conn);

/// For how many nanoseconds it has had no server, or 0 if it has one. One that is too old is none.
uint64_t nats_downtime(const nats_conn *conn);

/// Whether it has a server.
bool nats_is_up(const nats_conn *conn, failure *why);

/// Whether the connection's present server is of a version that can sync every write.
bool nats_server_is_supported(natsConnection *nats);

/// The client library's last error on this thread, without its place in the library's source.
failure_text nats_error_text(natsStatus status);

typedef struct subject {
    char text[256];
} subject;

/// As in `subject_of("entry.%s", subject_escape(world).text).text`.
__attribute__((format(printf, 1, 2))) subject subject_of(const char *format, ...);

/// A world's name as one token of a subject, with "=" for each ".", and back.
subject subject_escape(const char *world);
subject subject_unescape(const char *token);

/// The subject that NATS sees.
subject nats_subject(const nats_conn *conn, const char *topic);

/// False if the message was dropped. It writes to the socket, and so blocks for up to a second
/// while the server does not read: keep it off the socket loop and the worlds' threads.
bool nats_publish(nats_conn *conn, const char *topic, span bytes);

/// Blocks for up to `timeout` nanoseconds, and appends the reply.
bool nats_request(nats_conn *conn, const char *topic, span bytes, uint64_t timeout, buffer *reply,
                  failure *why);

void nats_reply(nats_conn *conn, const char *reply_to, span bytes);

/// All of it lasts only for the handler's call.
typedef struct nats_message {
    const char *topic;
    span bytes;
    const char *reply_to; ///< NULL unless it is a request
    natsMsg *raw;         ///< for its headers
} nats_message;

typedef void nats_handler(void *context, const nats_message *received);
typedef struct nats_subscription nats_subscription;

/// Each subscription has a thread of its own for its handler, so have few, with wildcards. It
/// outlasts reconnections. NULL if it fails.
nats_subscription *nats_subscribe(nats_conn *conn, const char *topic, nats_handler *handle,
                                  void *context, failure *why);

/// Waits for the handler, which must not be the caller. Takes NULL too.
void nats_unsubscribe(nats_subscription *ended);

static inline span span_of_message(const natsMsg *message)
{
    int size = natsMsg_GetDataLength(message);
    return size > 0 ? (span){natsMsg_GetData(message), (size_t)size} : span_of(NULL);
}

/// Reads a message of cluster.proto, each of which has its format in field 1.
bool decode_up_to(uint32_t newest_format, const message_schema *schema, span bytes, void *message,
                  arena *memory, failure *why);

static inline bool decode_versioned(const message_schema *schema, span bytes, void *message,
                                    arena *memory, failure *why)
{
    return decode_up_to(CLUSTER_FORMAT, schema, bytes, message, memory, why);
}

#endif
