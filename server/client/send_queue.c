#include "client/send_queue.h"

#include <stdlib.h>

typedef struct letter {
    TAILQ_ENTRY(letter) link;
    message_buffer *content;
    bool is_paced;
} letter;

static size_t weight(const message_buffer *content)
{
    return content->bytes.size + SEND_QUEUE_OVERHEAD;
}

static letter *add_letter(send_queue *box, message_buffer *content)
{
    letter *added = allocate(sizeof *added);
    added->content = message_retain(content);
    TAILQ_INSERT_TAIL(&box->letters, added, link);
    return added;
}

static message_buffer *remove_letter(send_queue *box, letter *removed)
{
    message_buffer *content = removed->content;
    if (removed == box->snapshot)
        box->snapshot = NULL;
    else if (removed->is_paced)
        box->paced--;
    else
        box->size -= weight(content);
    if (box->size == 0)
        box->largest = 0;
    TAILQ_REMOVE(&box->letters, removed, link);
    free(removed);
    return content;
}

static void drop_all(send_queue *box)
{
    for (letter *next, *dropped = TAILQ_FIRST(&box->letters); dropped; dropped = next) {
        next = TAILQ_NEXT(dropped, link);
        message_release(remove_letter(box, dropped));
    }
}

void send_queue_init(send_queue *box, notify_target reader)
{
    *box = (send_queue){.notify_handle.calls = reader};
    TAILQ_INIT(&box->letters);
    uv_mutex_init(&box->lock);
}

void send_queue_destroy(send_queue *box)
{
    drop_all(box);
    uv_mutex_destroy(&box->lock);
}

void send_queue_notify(send_queue *box)
{
    notify_send(&box->notify_handle);
}

void send_queue_push(send_queue *box, message_buffer *reliable)
{
    if (box->state != SEND_QUEUE_OPEN)
        return;
    uv_mutex_lock(&box->lock);
    add_letter(box, reliable);
    box->size += weight(reliable);
    if (weight(reliable) > box->largest)
        box->largest = weight(reliable);
    if (box->size > SEND_QUEUE_LIMIT + box->largest) {
        box->state = SEND_QUEUE_OVERFLOWED;
        drop_all(box);
    }
    uv_mutex_unlock(&box->lock);
    send_queue_notify(box);
}

bool send_queue_push_snapshot(send_queue *box, message_buffer *snapshot)
{
    if (box->state != SEND_QUEUE_OPEN)
        return false;
    uv_mutex_lock(&box->lock);
    message_buffer *stale = box->snapshot ? remove_letter(box, box->snapshot) : NULL;
    box->snapshot = add_letter(box, snapshot);
    uv_mutex_unlock(&box->lock);
    bool dropped = stale != NULL;
    message_release(stale);
    send_queue_notify(box);
    return dropped;
}

void send_queue_push_paced(send_queue *box, message_buffer *paced)
{
    if (box->state != SEND_QUEUE_OPEN)
        return;
    uv_mutex_lock(&box->lock);
    add_letter(box, paced)->is_paced = true;
    box->paced++;
    uv_mutex_unlock(&box->lock);
    send_queue_notify(box);
}

void send_queue_close(send_queue *box, send_queue_state reason)
{
    if (box->state != SEND_QUEUE_OPEN)
        return;
    box->state = reason;
    send_queue_notify(box);
}

size_t send_queue_size(send_queue *box)
{
    uv_mutex_lock(&box->lock);
    size_t size = box->size;
    uv_mutex_unlock(&box->lock);
    return size;
}

message_buffer *send_queue_pop(send_queue *box)
{
    bool unused;
    return send_queue_pop_marked(box, &unused);
}

message_buffer *send_queue_pop_marked(send_queue *box, bool *is_snapshot)
{
    uv_mutex_lock(&box->lock);
    letter *first = TAILQ_FIRST(&box->letters);
    *is_snapshot = first == box->snapshot;
    message_buffer *content = first ? remove_letter(box, first) : NULL;
    uv_mutex_unlock(&box->lock);
    return content;
}
