#include "host/mailbox.h"

#include <stdlib.h>

typedef struct letter {
    TAILQ_ENTRY(letter) link;
    frame *content;
    bool is_paced;
} letter;

static size_t weight(const frame *content)
{
    return content->bytes.size + MAILBOX_FRAME_OVERHEAD;
}

static letter *add_letter(mailbox *box, frame *content)
{
    letter *added = allocate(sizeof *added);
    added->content = frame_retain(content);
    TAILQ_INSERT_TAIL(&box->letters, added, link);
    return added;
}

static frame *remove_letter(mailbox *box, letter *removed)
{
    frame *content = removed->content;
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

static void drop_all(mailbox *box)
{
    for (letter *next, *dropped = TAILQ_FIRST(&box->letters); dropped; dropped = next) {
        next = TAILQ_NEXT(dropped, link);
        frame_release(remove_letter(box, dropped));
    }
}

void mailbox_init(mailbox *box, summons reader)
{
    *box = (mailbox){.cord.calls = reader};
    TAILQ_INIT(&box->letters);
    uv_mutex_init(&box->lock);
}

void mailbox_destroy(mailbox *box)
{
    drop_all(box);
    uv_mutex_destroy(&box->lock);
}

void mailbox_ring(mailbox *box)
{
    cord_pull(&box->cord);
}

void mailbox_post(mailbox *box, frame *reliable)
{
    if (box->state != MAILBOX_OPEN)
        return;
    uv_mutex_lock(&box->lock);
    add_letter(box, reliable);
    box->size += weight(reliable);
    if (weight(reliable) > box->largest)
        box->largest = weight(reliable);
    if (box->size > MAILBOX_LIMIT + box->largest) {
        box->state = MAILBOX_OVERFLOWED;
        drop_all(box);
    }
    uv_mutex_unlock(&box->lock);
    mailbox_ring(box);
}

bool mailbox_post_snapshot(mailbox *box, frame *snapshot)
{
    if (box->state != MAILBOX_OPEN)
        return false;
    uv_mutex_lock(&box->lock);
    frame *stale = box->snapshot ? remove_letter(box, box->snapshot) : NULL;
    box->snapshot = add_letter(box, snapshot);
    uv_mutex_unlock(&box->lock);
    bool dropped = stale != NULL;
    frame_release(stale);
    mailbox_ring(box);
    return dropped;
}

void mailbox_post_paced(mailbox *box, frame *paced)
{
    if (box->state != MAILBOX_OPEN)
        return;
    uv_mutex_lock(&box->lock);
    add_letter(box, paced)->is_paced = true;
    box->paced++;
    uv_mutex_unlock(&box->lock);
    mailbox_ring(box);
}

void mailbox_close(mailbox *box, mailbox_state reason)
{
    if (box->state != MAILBOX_OPEN)
        return;
    box->state = reason;
    mailbox_ring(box);
}

size_t mailbox_size(mailbox *box)
{
    uv_mutex_lock(&box->lock);
    size_t size = box->size;
    uv_mutex_unlock(&box->lock);
    return size;
}

frame *mailbox_take(mailbox *box)
{
    bool unused;
    return mailbox_take_marked(box, &unused);
}

frame *mailbox_take_marked(mailbox *box, bool *is_snapshot)
{
    uv_mutex_lock(&box->lock);
    letter *first = TAILQ_FIRST(&box->letters);
    *is_snapshot = first == box->snapshot;
    frame *content = first ? remove_letter(box, first) : NULL;
    uv_mutex_unlock(&box->lock);
    return content;
}
