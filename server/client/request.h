/// What a client asks of a world.
#ifndef SERVER_CLIENT_REQUEST_H
#define SERVER_CLIENT_REQUEST_H

#include <sys/queue.h>

#include "base/failure.h"
#include "base/wait_group.h"
#include "proto/message.h"

enum {
    MAX_MESSAGE_SIZE = 16 << 20,
    LARGE_MESSAGE_SIZE = 64 << 10, ///< would hold up the socket loop for a millisecond
    MAX_DECODED_SIZE = 256 << 20,  ///< of the items in a message's lists
};

typedef enum request_kind {
    REQUEST_JOIN,
    REQUEST_COMMAND,
    REQUEST_ENCODED,     ///< a command that an errand has to decode first
    REQUEST_ERRAND_DONE, ///< for the request that the sender awaits
    REQUEST_LEAVE,
} request_kind;

typedef struct request {
    STAILQ_ENTRY(request) link;
    request_kind kind;
    struct client *sender;
    encoding reply_encoding;
    size_t size;     ///< what it counts for among its sender's unanswered commands
    buffer bytes;    ///< until they are decoded
    encoding format; ///< of those
    msg_ClientMessage message;
    /// Why it is refused, or NULL. An unreadable message too goes by way of the world, to be
    /// answered in its turn.
    const failure *refusal;
    msg_Reply reply;  ///< of an errand
    wait_group saved; ///< what has to end before an errand does
    arena memory;
} request;

STAILQ_HEAD(request_queue, request);

request *request_create(request_kind kind, struct client *sender);

/// Turns the bytes into the message, or a refusal. Of more than MAX_MESSAGE_SIZE, the start is
/// enough.
void request_decode(request *encoded);

void request_refuse(request *refused, const failure *why);

/// Keeps only the seq, if that is in the start of the message's bytes.
void request_refuse_unread(request *refused, span start, const failure *why);

/// Sets its size, which counts in the total of the process until the request is freed.
void request_weigh(request *queued);
size_t request_total_size(void);

void request_free(request *freed);

/// Removes the first request. NULL if there is none.
request *request_queue_take(struct request_queue *queue);

#endif
