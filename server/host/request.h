/// What a guest asks of a world.
#ifndef SERVER_HOST_REQUEST_H
#define SERVER_HOST_REQUEST_H

#include <sys/queue.h>

#include "base/failure.h"
#include "host/frame.h"

enum {
    MAX_MESSAGE_SIZE = 16 << 20,
    MAX_DECODED_SIZE = 256 << 20, ///< of the items in a message's lists
};

typedef enum request_kind {
    REQUEST_JOIN,
    REQUEST_COMMAND,
    REQUEST_ERRAND_DONE, ///< the command that the sender awaits can be answered
    REQUEST_LEAVE,
} request_kind;

typedef struct request {
    STAILQ_ENTRY(request) link;
    request_kind kind;
    struct guest *sender;
    encoding reply_encoding;
    size_t size; ///< of the decoded message
    msg_ClientMessage message;
    /// Why it is refused, or NULL. An unreadable message too goes by way of the world, to be
    /// answered in its turn.
    const failure *refusal;
    arena memory;
} request;

STAILQ_HEAD(request_queue, request);

request *request_create(request_kind kind, struct guest *sender);

/// Decodes a command. Of one longer than MAX_MESSAGE_SIZE, the start is enough.
request *request_decode(struct guest *sender, span bytes, encoding format);

void request_refuse(request *refused, const failure *why);

void request_free(request *freed);

/// Removes the first request. NULL if there is none.
request *request_queue_take(struct request_queue *queue);

#endif
