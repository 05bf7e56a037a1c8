/// What a stored world remembers of its clients' recent commands, so that one that is sent again is
/// not applied again. It is in the journal's records and checkpoints.
#ifndef SERVER_SIM_SESSIONS_H
#define SERVER_SIM_SESSIONS_H

#include <sys/queue.h>

#include "base/map.h"
#include "messages.h"

enum {
    MAX_SESSIONS = 4096,
    MAX_SESSION_SIZE = 1 << 20, ///< of its replies
    MAX_SESSIONS_SIZE = 8 << 20,
    KEPT_REPLY_OVERHEAD = 64, ///< what a reply counts for beyond its bytes
};

typedef struct kept_reply {
    msg_KeptReply saved; ///< which owns its bytes
    uint64_t entry;      ///< of the journal, that its reply must wait for, or 0
} kept_reply;

/// What is done for a session's last command at this moment.
typedef enum activity {
    ACTIVITY_NONE,
    ACTIVITY_WAITING,   ///< for a step or a background command
    ACTIVITY_REPLACING, ///< the world
} activity;

typedef struct session {
    TAILQ_ENTRY(session) link;
    uint64_t key;
    uint64_t clock;
    uint32_t last_seq;
    activity activity;
    kept_reply *replies; ///< from `first` to `end`, by seq
    size_t first, end, capacity;
    size_t size;
} session;

/// SavedSessions in proto/sessions.proto explains the numbers.
typedef struct sessions {
    TAILQ_HEAD(session_list, session) all; ///< the last used first
    map by_key;                            ///< which owns them
    size_t size;
    uint64_t history;
    uint64_t run; ///< 0 until a run has begun
    uint64_t ended_run;
    uint64_t clock;
    uint64_t forgotten;
    /// After a checkpoint that says that the run has ended: UINT64_MAX, and then the entry of the
    /// next one, which takes that back. Otherwise 0.
    uint64_t reopening;
} sessions;

/// Seqs go round.
static inline bool seq_is_after(uint32_t seq, uint32_t other)
{
    return seq != other && seq - other < 1u << 31;
}

sessions *sessions_load(const msg_SavedSessions *saved);

/// It borrows the replies. `is_last` says that the world will serve nothing more in this run.
msg_SavedSessions sessions_save(const sessions *all, bool is_last, arena *memory);

/// Takes NULL too.
void sessions_free(sessions *freed);

/// Begins a run, with the world at `tick`. The caller draws `run` at random, and it is not 0.
void sessions_begin_run(sessions *all, uint64_t run, uint64_t tick);

/// The world has been replaced, and is at `tick`. No step can go on, and whoever asked has its
/// reply.
void sessions_note_replacement(sessions *all, uint64_t tick);

/// These two give NULL if there is none.
session *sessions_find(const sessions *all, uint64_t key);
kept_reply *session_find_reply(const session *known, uint32_t seq);

/// Copies the note, and forgets what has to make room for it.
kept_reply *sessions_note(sessions *all, const msg_SessionNote *note);

#endif
