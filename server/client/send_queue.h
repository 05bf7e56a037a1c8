/// What waits to be sent to one client: a bounded queue, and one slot for the newest snapshot.
/// A room fills it and the socket loop empties it.
///
/// Messages come out in the order in which they went in. A snapshot drops the one before it, and
/// does not take its place in the order, so none comes before the Changes that it depends on.
#ifndef SERVER_CLIENT_SEND_QUEUE_H
#define SERVER_CLIENT_SEND_QUEUE_H

#include <sys/queue.h>
#include <uv.h>

#include "base/notifier.h"
#include "proto/message.h"

enum {
    /// The largest message does not count, so that a world of any size can be sent.
    SEND_QUEUE_LIMIT = 64 << 20,
    SEND_QUEUE_OVERHEAD = 128,  ///< what a message counts for beyond its bytes
    SEND_QUEUE_PACED_LIMIT = 8, ///< frames, which their sender keeps to
};

/// Unless it is open, the send queue takes no more, and its client is to be closed.
typedef enum send_queue_state {
    SEND_QUEUE_OPEN,
    SEND_QUEUE_OVERFLOWED, ///< all was dropped
    SEND_QUEUE_WORLD_DELETED,
    SEND_QUEUE_WORLD_MOVED, ///< the client should come again, through any node
    // These three are for a client of another node's world.
    SEND_QUEUE_NO_WORLD,
    SEND_QUEUE_UNREACHABLE,
    SEND_QUEUE_BUFFERS_FULL, ///< the owner's buffers are full
} send_queue_state;

typedef struct send_queue {
    uv_mutex_t lock;
    TAILQ_HEAD(, queued_message) messages;
    struct queued_message *snapshot; ///< one of the messages, or NULL
    size_t size;                     ///< of all but the snapshot and the paced frames
    size_t largest;                  ///< since the size was last 0
    atomic_uint paced;               ///< how many of the messages are
    _Atomic send_queue_state state;
    notify_handle notify_handle;
} send_queue;

/// The reader is called when there is news.
void send_queue_init(send_queue *queue, notify_target reader);

void send_queue_destroy(send_queue *queue);

/// These three take a reference of their own.
void send_queue_push(send_queue *queue, message_buffer *reliable);

/// Returns whether it dropped the one before.
bool send_queue_push_snapshot(send_queue *queue, message_buffer *snapshot);

/// For the compact stream, whose frames depend on each other and cannot be dropped.
void send_queue_push_paced(send_queue *queue, message_buffer *paced);

static inline uint32_t send_queue_paced_count(const send_queue *queue)
{
    return queue->paced;
}

/// As send_queue_push, but it takes over the caller's reference.
static inline void send_queue_give(send_queue *queue, message_buffer *reliable)
{
    send_queue_push(queue, reliable);
    message_release(reliable);
}

/// What is in the send queue is still sent.
void send_queue_close(send_queue *queue, send_queue_state reason);

/// Of the messages that cannot be dropped or withheld.
size_t send_queue_size(send_queue *queue);

/// Makes the reader look at this client, with or without a new message.
void send_queue_notify(send_queue *queue);

/// The next message, which the caller releases, or NULL.
message_buffer *send_queue_pop(send_queue *queue);

/// The same, for one who passes messages on to another send queue.
message_buffer *send_queue_pop_marked(send_queue *queue, bool *is_snapshot);

#endif
