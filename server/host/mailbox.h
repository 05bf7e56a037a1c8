/// What waits to be sent to one client: a bounded queue, and one slot for the newest snapshot.
/// A world's thread fills it and the socket loop empties it.
///
/// Frames come out in the order in which they went in. A snapshot drops the one before it, and does
/// not take its place in the order, so none comes before the Changes that it depends on.
#ifndef SERVER_HOST_MAILBOX_H
#define SERVER_HOST_MAILBOX_H

#include <sys/queue.h>
#include <uv.h>

#include "host/bell.h"
#include "host/frame.h"

enum {
    /// The largest frame does not count, so that a world of any size can be sent.
    MAILBOX_LIMIT = 64 << 20,
    MAILBOX_FRAME_OVERHEAD = 128, ///< what a frame counts for beyond its bytes
    MAILBOX_PACED_LIMIT = 8,      ///< frames, which their sender keeps to
};

/// Unless it is open, the mailbox takes no more, and its client is to be closed.
typedef enum mailbox_state {
    MAILBOX_OPEN,
    MAILBOX_OVERFLOWED, ///< all was dropped
    MAILBOX_WORLD_DELETED,
    MAILBOX_WORLD_MOVED, ///< the client should come again, through any node
    // These three are for a client of another node's world.
    MAILBOX_NO_WORLD,
    MAILBOX_UNREACHABLE,
    MAILBOX_NO_ROOM, ///< in the owner's buffers
} mailbox_state;

typedef struct mailbox {
    uv_mutex_t lock;
    TAILQ_HEAD(, letter) letters;
    struct letter *snapshot; ///< one of the letters, or NULL
    size_t size;             ///< of all but the snapshot and the paced frames
    size_t largest;          ///< since the size was last 0
    atomic_uint paced;       ///< how many of the letters are
    _Atomic mailbox_state state;
    cord cord;
} mailbox;

/// The reader is called when there is news.
void mailbox_init(mailbox *box, summons reader);

void mailbox_destroy(mailbox *box);

/// These three take a reference of their own.
void mailbox_post(mailbox *box, frame *reliable);

/// Returns whether it dropped the one before.
bool mailbox_post_snapshot(mailbox *box, frame *snapshot);

/// For the compact stream, whose frames depend on each other and cannot be dropped.
void mailbox_post_paced(mailbox *box, frame *paced);

static inline uint32_t mailbox_paced_count(const mailbox *box)
{
    return box->paced;
}

/// What is in the mailbox is still sent.
void mailbox_close(mailbox *box, mailbox_state reason);

/// Of the frames that cannot be dropped or withheld.
size_t mailbox_size(mailbox *box);

/// Makes the reader look at this client, with or without a new frame.
void mailbox_ring(mailbox *box);

/// The next frame, which the caller releases, or NULL.
frame *mailbox_take(mailbox *box);

/// The same, for one who passes frames on to another mailbox.
frame *mailbox_take_marked(mailbox *box, bool *is_snapshot);

#endif
