#include "client/send_queue.h"

#include <stdlib.h>

typedef struct queued_message {
    TAILQ_ENTRY(queued_message) link;
    message_buffer *message;
    bool is_paced;
} queued_message;

static size_t weight(const message_buffer *message)
{
    return message->bytes.size + SEND_QUEUE_OVERHEAD;
}

static queued_message *append(send_queue *queue, message_buffer *message)
{
    queued_message *added = allocate(sizeof *added);
    added->message = message_retain(message);
    TAILQ_INSERT_TAIL(&queue->messages, added, link);
    return added;
}

static message_buffer *unlink_message(send_queue *queue, queued_message *removed)
{
    message_buffer *message = removed->message;
    if (removed == queue->snapshot)
        queue->snapshot = NULL;
    else if (removed->is_paced)
        queue->paced--;
    else
        queue->size -= weight(message);
    if (queue->size == 0)
        queue->largest = 0;
    TAILQ_REMOVE(&queue->messages, removed, link);
    free(removed);
    return message;
}

static void drop_all(send_queue *queue)
{
    for (queued_message *next, *dropped = TAILQ_FIRST(&queue->messages); dropped; dropped = next) {
        next = TAILQ_NEXT(dropped, link);
        message_release(unlink_message(queue, dropped));
    }
}

void send_queue_init(send_queue *queue, notify_target reader)
{
    *queue = (send_queue){.notify_handle.target = reader};
    TAILQ_INIT(&queue->messages);
    uv_mutex_init(&queue->lock);
}

void send_queue_destroy(send_queue *queue)
{
    drop_all(queue);
    uv_mutex_destroy(&queue->lock);
}

void send_queue_notify(send_queue *queue)
{
    notify_send(&queue->notify_handle);
}

void send_queue_push(send_queue *queue, message_buffer *reliable)
{
    if (queue->state != SEND_QUEUE_OPEN)
        return;
    uv_mutex_lock(&queue->lock);
    append(queue, reliable);
    queue->size += weight(reliable);
    if (weight(reliable) > queue->largest)
        queue->largest = weight(reliable);
    if (queue->size > SEND_QUEUE_LIMIT + queue->largest) {
        queue->state = SEND_QUEUE_OVERFLOWED;
        drop_all(queue);
    }
    uv_mutex_unlock(&queue->lock);
    send_queue_notify(queue);
}

bool send_queue_push_snapshot(send_queue *queue, message_buffer *snapshot)
{
    if (queue->state != SEND_QUEUE_OPEN)
        return false;
    uv_mutex_lock(&queue->lock);
    message_buffer *stale = queue->snapshot ? unlink_message(queue, queue->snapshot) : NULL;
    queue->snapshot = append(queue, snapshot);
    uv_mutex_unlock(&queue->lock);
    bool dropped = stale != NULL;
    message_release(stale);
    send_queue_notify(queue);
    return dropped;
}

void send_queue_push_paced(send_queue *queue, message_buffer *paced)
{
    if (queue->state != SEND_QUEUE_OPEN)
        return;
    uv_mutex_lock(&queue->lock);
    append(queue, paced)->is_paced = true;
    queue->paced++;
    uv_mutex_unlock(&queue->lock);
    send_queue_notify(queue);
}

void send_queue_close(send_queue *queue, send_queue_state reason)
{
    if (queue->state != SEND_QUEUE_OPEN)
        return;
    queue->state = reason;
    send_queue_notify(queue);
}

size_t send_queue_size(send_queue *queue)
{
    uv_mutex_lock(&queue->lock);
    size_t size = queue->size;
    uv_mutex_unlock(&queue->lock);
    return size;
}

message_buffer *send_queue_pop(send_queue *queue)
{
    bool unused;
    return send_queue_pop_marked(queue, &unused);
}

message_buffer *send_queue_pop_marked(send_queue *queue, bool *is_snapshot)
{
    uv_mutex_lock(&queue->lock);
    queued_message *first = TAILQ_FIRST(&queue->messages);
    *is_snapshot = first == queue->snapshot;
    message_buffer *message = first ? unlink_message(queue, first) : NULL;
    uv_mutex_unlock(&queue->lock);
    return message;
}
