/// A served world with all that goes with it: its audience, its agenda and the scene to reset it
/// to. Only stage_describe may be called outside the world's turn.
#ifndef SERVER_ROOM_STATE_H
#define SERVER_ROOM_STATE_H

#include <stdio.h>

#include "client/broadcast.h"
#include "room/watchdog.h"
#include "sim/schedule.h"
#include "sim/sessions.h"
#include "stream/compact.h"

enum {
    MAX_WORLD_NAME_BYTES = 64,
    LATENESS_CLASSES = 9, ///< of WorldInfo.tick_lateness
};

struct journal;
struct venue;

/// A world that is ready to be served, and how to make it again.
struct sim {
    world world;
    buffer scene;       ///< as protobuf
    msg_Scene *decoded; ///< kept after a reset if it is small, since more are likely to come
    arena memory;       ///< of that
    world_options options;
    sessions *sessions; ///< NULL unless it is stored
    // A stage moves these three to itself.
    agenda plans;
    FILE *recording;           ///< from recording_claim, or NULL
    struct playback *playback; ///< borrowed, or NULL
};

/// The caller ends with sim_free, unless this fails or a stage takes the production over.
bool sim_load(struct sim *loaded, const msg_Scene *scene, world_options options, failure *why);

/// Makes the world of its scene once more.
bool sim_load_origin(struct sim *original, world *loaded, failure *why);

void sim_free(struct sim *freed);

/// What other threads may know of a world.
typedef struct placard {
    uv_mutex_t lock;
    msg_WorldInfo info;
    atomic_uint tick_lateness[LATENESS_CLASSES]; ///< needs no lock
    char scene_name[RW_MAX_NAME_BYTES + 1];
} placard;

/// How far a stage's journal has come. Entries go by their numbers, and 0 is none.
typedef struct keeping {
    uint64_t last_entry;
    uint64_t last_change; ///< the last that a client's reply may depend on
    uint64_t last_checkpoint;
    uint64_t checkpoint_tick;
    size_t record_bytes;      ///< since that checkpoint
    uint64_t next_checkpoint; ///< a time, or 0 if none is planned
} keeping;

typedef struct stage {
    char name[MAX_WORLD_NAME_BYTES + 1];
    struct sim sim;
    audience audience;
    agenda agenda;
    FILE *recording;           ///< NULL unless it is recorded
    compact_stream motion;     ///< the encoder of that
    struct playback *playback; ///< NULL unless it is a replay
    struct venue *venue;       ///< NULL unless it is served
    struct journal *journal;   ///< NULL unless it is stored
    keeping keeping;
    STAILQ_HEAD(answers, answer) outbox;
    bool follows_records;         ///< which say when a schedule is due
    uint64_t agenda_worked_until; ///< how far ahead players' schedules have used up their time
    uint64_t changed_at; ///< when a client last changed it, or 0 if none has since it was reset
    overload_guard overload;
    bool overloaded;
    float tick_seconds; ///< how long a step takes, averaged over the last few
    placard placard;
} stage;

/// For a stage that has no clients.
void stage_init(stage *self, const char *name, struct sim taken);

/// For a stage that is served. `stored` is NULL if there is no store.
void stage_open(stage *self, const char *name, struct sim taken, struct venue *shared,
                struct journal *stored);

/// NULL unless it is served.
const world_limits *stage_limits(const stage *self);

/// Whether a change would last.
bool stage_takes_changes(const stage *self, failure *why);

/// Whether a served world can take what a command would add. `player` is NULL for an admin.
bool stage_has_room(const stage *self, const char *player, const msg_ClientMessage *message,
                    failure *why);

void stage_close_journal(stage *self);

void stage_destroy(stage *self);

/// Puts another world in this one's place, and drops what was scheduled.
void stage_replace(stage *self, struct sim taken);

/// The same, but keeps the scene and the pace. It leaves `fresh` empty.
void stage_restart(stage *self, world *fresh);

/// Advances the world by a tick, tells of what happened, and applies what has fallen due.
void stage_tick(stage *self);

void stage_apply_due(stage *self);

/// Applies what has been taken from the agenda, and frees it.
void stage_keep_appointment(stage *self, appointment *due);

/// Removes the drag joints of a client that has left.
void stage_let_go(stage *self, uint32_t client_id);

/// The same for all clients that are not there, as after a restart.
void stage_let_go_of_absent(stage *self);

/// Tells the senders that what they scheduled will not happen.
void stage_drop_agenda(stage *self, const char *reason);

/// Counts a tick that began this many nanoseconds after it was due.
void stage_note_lateness(stage *self, uint64_t lateness);

/// Brings what stage_describe tells up to date.
void stage_publish(stage *self);

msg_WorldInfo stage_describe(stage *self, arena *memory);

#endif
