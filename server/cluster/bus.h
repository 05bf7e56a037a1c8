/// A connection to NATS, which reconnects for as long as it is open. Any thread may call it.
///
/// Subjects are relative to the cluster's name. One sender's messages arrive in order, but any of
/// them may be lost.
#ifndef SERVER_CLUSTER_BUS_H
#define SERVER_CLUSTER_BUS_H

#include "base/buffer.h"
#include "base/failure.h"
#include "cluster/settings.h"

typedef struct bus bus;
typedef struct bus_subscription bus_subscription;

typedef struct subject {
    char text[256];
} subject;

/// As in `subject_of("feed.%s", subject_token(world).text).text`.
__attribute__((format(printf, 1, 2))) subject subject_of(const char *format, ...);

/// A world's name as one token of a subject, with "=" for each ".", and back.
subject subject_token(const char *world);
subject subject_token_undo(const char *token);

/// `purpose` names the connection in NATS's monitoring. NULL if it fails. No failure and no entry
/// of the log holds a secret.
bus *bus_connect(const cluster_settings *settings, const char *purpose, failure *why);

/// Its subscriptions must have ended. Takes NULL too.
void bus_close(bus *closed);

/// For how many nanoseconds it has had no server, or 0 if it has one. One that is too old is none.
uint64_t bus_downtime(const bus *seen);

/// Whether it has a server.
bool bus_is_up(const bus *seen, failure *why);

/// The most bytes that one message may have.
size_t bus_max_message(const bus *seen);

/// False if the message was dropped. It writes to the socket, and so blocks for up to a second
/// while the server does not read: keep it off the socket loop and the worlds' turns.
bool bus_publish(bus *carrier, const char *topic, span bytes);

/// All of it lasts only for the handler's call.
typedef struct bus_message {
    const char *topic;
    span bytes;
    const char *reply_to; ///< NULL unless it is a request
} bus_message;

typedef void bus_handler(void *context, const bus_message *received);

/// Each subscription has a thread of its own for its handler, so have few, with wildcards. It
/// outlasts reconnections. NULL only if the system has no thread to spare or the bus is closed.
bus_subscription *bus_subscribe(bus *carrier, const char *topic, bus_handler *handle,
                                void *context);

/// Waits for the handler, which must not be the caller. Takes NULL too.
void bus_unsubscribe(bus_subscription *ended);

/// Blocks for up to `patience` nanoseconds, and appends the answer.
bool bus_request(bus *carrier, const char *topic, span bytes, uint64_t patience, buffer *answer,
                 failure *why);

void bus_reply(bus *carrier, const char *reply_to, span bytes);

#endif
