/// The way into a world from other threads. Whatever comes in wakes the world's task.
#ifndef SERVER_CLIENT_INBOX_H
#define SERVER_CLIENT_INBOX_H

#include <uv.h>

#include "base/scheduler.h"
#include "client/request.h"

typedef struct inbox {
    uv_mutex_t lock;
    struct request_queue requests;
    bool closed;
    task *reader;
} inbox;

void inbox_init(inbox *box, task *reader);

/// It must be empty.
void inbox_destroy(inbox *box);

void inbox_post(inbox *box, request *posted);

/// Says that the world is deleted. Nobody joins after this, but its clients still post.
void inbox_close(inbox *box);

/// Moves the requests to the end of `queue`. Returns whether the inbox is closed.
bool inbox_collect(inbox *box, struct request_queue *queue);

#endif
