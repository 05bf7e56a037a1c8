/// Space in JetStream that is held back for when it is full.
///
/// A full JetStream refuses the small writes that delete a world or revoke a token, and a
/// replicated one cannot even remove a message. It can still change a stream's limits. So a stream
/// of filler holds the reserve, and whoever finds JetStream full releases it by a limit of one
/// byte. Until it has been filled again, no node adds to a world. Any thread may call it.
#ifndef SERVER_NATS_RESERVE_H
#define SERVER_NATS_RESERVE_H

#include "base/thread.h"
#include "nats/jetstream.h"

typedef struct reserve {
    jetstream stream;
    subject filler; ///< the stream's subjects
    nats_subscription *subscription;
    periodic_task watch;
    /// How often it has been found short, and how often that was when it was last filled.
    _Atomic uint64_t shortages, shortages_met;
    _Atomic uint64_t next_filling, last_removal;
    atomic_bool must_announce, must_release;
    uv_mutex_t lock; ///< for releasing and filling
} reserve;

/// Makes the stream if it is missing. The caller ends with reserve_close, also if it fails.
bool reserve_open(reserve *opened, nats_conn *conn, uint32_t replicas, failure *why);

/// Takes one of all zeros too.
void reserve_close(reserve *closed);

/// Whether the reserve is there, so that worlds may grow. It fills it, if there may be space again.
bool reserve_check(reserve *self, failure *why);

/// Messages have been removed, so there may be space again.
void reserve_note_removal(reserve *self);

#endif
