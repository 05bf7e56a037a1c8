/// A room is one world as it is served: its sim, its clients, their requests, and where its records
/// go. The other files of this folder each do one job on this struct, under its lock.
#ifndef SERVER_ROOM_ROOM_H
#define SERVER_ROOM_ROOM_H

#include <stdio.h>

#include "client/broadcast.h"
#include "room/context.h"
#include "room/past.h"
#include "sim/sim.h"
#include "stream/compact.h"

/// How long a turn goes on taking up new work, before the clock and other rooms get theirs.
#define TURN_LENGTH (2 * MILLISECOND)
/// Between two warnings in the log about the same overload.
#define WARNING_INTERVAL (10 * SECOND)

enum {
    LATENESS_BUCKETS = 9, ///< of WorldInfo.tick_lateness
    MAX_BANNED_PLAYERS = 16,
};

/// What changes the world.
typedef enum room_mode {
    ROOM_LIVE,    ///< its clients' commands
    ROOM_REPLAY,  ///< a recording
    ROOM_REPLICA, ///< the feed of the node that owns it
} room_mode;

/// What a room starts from. Whoever takes it over frees it.
typedef struct room_def {
    struct sim sim;
    uint64_t last_entry;       ///< of the store for this world, or 0 if that has none
    FILE *recording;           ///< from recording_claim, or NULL
    struct playback *playback; ///< borrowed; it makes the room a replay
} room_def;

void room_def_free(room_def *def);

/// How far the journal has come. Entries go by their numbers, and 0 is none.
typedef struct journal_position {
    uint64_t last_entry;
    uint64_t last_change; ///< the last that a client's reply may depend on
    uint64_t last_checkpoint;
    uint64_t checkpoint_tick;
    size_t record_bytes;      ///< since that checkpoint
    uint64_t next_checkpoint; ///< a time, or 0 if none is planned
} journal_position;

/// For watchdog.c. All zeros is ready. Times are in nanoseconds.
typedef struct watchdog_state {
    buffer samples;     ///< where the time of the last tick went
    uint64_t last_tick; ///< how long that took
    uint64_t mean_work; ///< the processor time of a tick by the clock
    uint64_t debt;      ///< by how much recent ticks have overrun their time
    bool is_slow;
    uint64_t closed_until; ///< before which no player adds anything
    struct {
        uint32_t account;
        uint64_t until;
    } bans[MAX_BANNED_PLAYERS];
    uint32_t ban_count; ///< ever, so the oldest gives way
    rate_limiter warnings;
} watchdog_state;

/// For loop.c.
typedef struct room_clock {
    ticker ticker;
    bool is_running;
    bool is_overloaded;
    float tick_credit;  ///< in slow motion a beat is worth part of a tick
    uint64_t time_lost; ///< since the last warning
    uint64_t last_loss;
    rate_limiter warnings;
    uint64_t next_reset; ///< by --reset-every, or 0 if none is planned
} room_clock;

/// What other threads may read of a room, under a lock of its own.
typedef struct room_info {
    uv_mutex_t lock;
    msg_WorldInfo world;
    char scene_name[RW_MAX_NAME_BYTES + 1];
    atomic_uint tick_lateness[LATENESS_BUCKETS]; ///< needs no lock
} room_info;

struct room {
    // These do not change while the room is in the registry.
    char name[MAX_WORLD_NAME_BYTES + 1];
    room_mode mode;
    server_context *server;    ///< NULL for a room that its caller steps, as in `rotorwire replay`
    journal *journal;          ///< NULL unless it is stored
    struct playback *playback; ///< for ROOM_REPLAY
    struct replica *replica;   ///< for ROOM_REPLICA

    // These are shared with other threads.
    uv_mutex_t lock;      ///< held for a turn, or by a borrower
    uv_mutex_t turnstile; ///< held while waiting for that, so that neither starves the other
    inbox inbox;
    room_info info;
    atomic_bool is_borrowed; ///< by a lockstep or a move, so that nothing else changes the world

    // The rest is under `lock`.
    struct sim sim;
    past_ticks past;
    client_list clients;
    bool is_deleted;
    uint64_t changed_at; ///< when a client last changed it, or 0 if none has since it was reset
    float tick_seconds;  ///< how long a tick takes, averaged over the last few
    room_clock clock;
    watchdog_state watchdog;

    struct request_queue runnable;
    struct request_queue blocked;
    uint32_t awaited;      ///< a BLOCK_BIT for each reason whose end the room watches for
    uint64_t unblock_at;   ///< when the first client may go on after its rate limit, or 0
    uint64_t next_tick_at; ///< which a Welcome should not delay, or 0
    request *step;         ///< the command that ticks are being run for, or NULL
    uint32_t ticks_left;   ///< of that
    rate_limiter players_time, schedules_time; ///< of all who are not admins, together

    FILE *recording;       ///< NULL unless it is recorded
    compact_stream motion; ///< the encoder of that
    journal_position position;
    rate_limiter resyncs; ///< of a journal that has failed
    STAILQ_HEAD(held_replies, held_reply) held_replies;
};

#define BLOCK_BIT(reason) (1u << (reason))
/// These may end when the room is given back.
#define BORROWER_BLOCKS (BLOCK_BIT(BLOCKED_BY_BORROWER) | BLOCK_BIT(BLOCKED_BY_CHECKPOINT))

void room_lock(struct room *room);

/// It first sends the replicas and the followers what has happened under the lock.
void room_unlock(struct room *room);

/// Needs no lock, and fails if the room is borrowed already. Until it is given back, it lasts even
/// if its world is deleted, and commands that would change it are blocked.
static inline bool room_borrow(struct room *room)
{
    return !atomic_exchange(&room->is_borrowed, true);
}

void room_give_back(struct room *room);

static inline uint64_t room_tick_count(const struct room *room)
{
    return rw_world_tick(room->sim.world.physics);
}

/// NULL unless it is served.
static inline const world_limits *room_limits(const struct room *room)
{
    return room->server ? &room->server->settings.limits : NULL;
}

/// Whether a change would be stored.
static inline bool room_is_writable(const struct room *room, failure *why)
{
    return !room->journal || journal_is_open(room->journal, why);
}

/// Says that a replay cannot be changed. Returns false.
bool refuse_in_replay(failure *why);

/// Brings what room_describe gives up to date.
void room_update_info(struct room *room);

/// Needs no lock.
msg_WorldInfo room_describe(struct room *room, arena *memory);

#endif
