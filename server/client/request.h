/// What a client asks of a room, and the inbox by which that gets there from other threads.
#ifndef SERVER_CLIENT_REQUEST_H
#define SERVER_CLIENT_REQUEST_H

#include <sys/queue.h>
#include <uv.h>

#include "base/scheduler.h"
#include "base/wait_group.h"
#include "proto/message.h"

typedef enum request_kind {
    REQUEST_JOIN,
    REQUEST_COMMAND,
    REQUEST_ENCODED,  ///< a command that is so large that it is decoded in the background
    REQUEST_JOB_DONE, ///< says that the sender's request in progress has come back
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
    /// Why it is refused, or NULL. An unreadable message too goes by way of the room, to be
    /// answered in its order.
    const failure *refusal;
    msg_Reply reply; ///< of a job
    wait_group job;  ///< all that has to end before a job does
    arena memory;
} request;

STAILQ_HEAD(request_queue, request);

request *request_create(request_kind kind, struct client *sender);

/// Turns the bytes into the message, or a refusal. Of more than MAX_MESSAGE_SIZE, the start is
/// enough.
void request_decode(request *req);

/// Makes `why` its refusal, with the command's name before its place.
void request_refuse(request *req, failure why);

/// Keeps only the seq, if that is in the start of the message's bytes.
void request_refuse_unread(request *req, span start, const failure *why);

/// Sets its size, which counts in the total of the process until the request is freed.
void request_count_size(request *req);

size_t request_total_size(void);

/// Takes NULL too.
void request_free(request *req);

/// NULL if it is empty.
request *request_queue_pop(struct request_queue *queue);

/// Whatever comes in wakes the room's task.
typedef struct inbox {
    uv_mutex_t lock;
    struct request_queue requests;
    bool is_closed;
    task *reader;
} inbox;

void inbox_init(inbox *box, task *reader);

/// It must be empty.
void inbox_destroy(inbox *box);

void inbox_push(inbox *box, request *req);

/// Says that the world is deleted. Nobody joins after this, but its clients still send.
void inbox_close(inbox *box);

/// Moves the requests to the end of `queue`. Returns whether the inbox is closed.
bool inbox_drain(inbox *box, struct request_queue *queue);

#endif
