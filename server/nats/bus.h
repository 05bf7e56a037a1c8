/// A connection to NATS, which reconnects for as long as it is open. Any thread may call it.
///
/// Subjects are relative to the cluster's name. One sender's messages arrive in order, but any of
/// them may be lost.
#ifndef SERVER_NATS_BUS_H
#define SERVER_NATS_BUS_H

#include "base/buffer.h"
#include "base/failure.h"
#include "nats/settings.h"

typedef struct nats_conn nats_conn;
typedef struct nats_subscription nats_subscription;

typedef struct subject {
    char text[256];
} subject;

/// As in `subject_of("feed.%s", subject_escape(world).text).text`.
__attribute__((format(printf, 1, 2))) subject subject_of(const char *format, ...);

/// A world's name as one token of a subject, with "=" for each ".", and back.
subject subject_escape(const char *world);
subject subject_unescape(const char *token);

/// `purpose` names the connection in NATS's monitoring. NULL if it fails. No failure and no entry
/// of the log holds a secret.
nats_conn *nats_connect(const cluster_settings *settings, const char *purpose, failure *why);

/// Its subscriptions must have ended. Takes NULL too.
void nats_disconnect(nats_conn *closed);

/// For how many nanoseconds it has had no server, or 0 if it has one. One that is too old is none.
uint64_t nats_downtime(const nats_conn *seen);

/// Whether it has a server.
bool nats_is_up(const nats_conn *seen, failure *why);

/// The most bytes that one message may have.
size_t nats_max_message(const nats_conn *seen);

/// False if the message was dropped. It writes to the socket, and so blocks for up to a second
/// while the server does not read: keep it off the socket loop and the worlds' turns.
bool nats_publish(nats_conn *conn, const char *topic, span bytes);

/// All of it lasts only for the handler's call.
typedef struct nats_message {
    const char *topic;
    span bytes;
    const char *reply_to; ///< NULL unless it is a request
} nats_message;

typedef void nats_handler(void *context, const nats_message *received);

/// Each subscription has a thread of its own for its handler, so have few, with wildcards. It
/// outlasts reconnections. NULL only if the system has no thread to spare or the bus is closed.
nats_subscription *nats_subscribe(nats_conn *conn, const char *topic, nats_handler *handle,
                                  void *context);

/// Waits for the handler, which must not be the caller. Takes NULL too.
void nats_unsubscribe(nats_subscription *ended);

/// Blocks for up to `patience` nanoseconds, and appends the answer.
bool nats_request(nats_conn *conn, const char *topic, span bytes, uint64_t patience, buffer *answer,
                  failure *why);

void nats_reply(nats_conn *conn, const char *reply_to, span bytes);

#endif
