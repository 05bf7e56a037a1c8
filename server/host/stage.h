/// A served world with all that goes with it: its audience, its agenda and the scene to reset it
/// to. Only stage_describe may be called outside the world's turn.
#ifndef SERVER_HOST_STAGE_H
#define SERVER_HOST_STAGE_H

#include <stdio.h>

#include "host/agenda.h"
#include "host/audience.h"

enum {
    MAX_WORLD_NAME_BYTES = 64,
    LATENESS_CLASSES = 9, ///< of WorldInfo.tick_lateness
};

/// A world that is ready to be served, and how to make it again.
typedef struct production {
    world world;
    buffer scene;       ///< as protobuf
    msg_Scene *decoded; ///< kept after a reset if it is small, since more are likely to come
    arena memory;       ///< of that
    world_options options;
    // A stage moves these three to itself.
    agenda plans;
    FILE *recording;           ///< from recording_claim, or NULL
    struct playback *playback; ///< borrowed, or NULL
} production;

/// The caller ends with production_free, unless this fails or a stage takes the production over.
bool production_load(production *loaded, const msg_Scene *scene, world_options options,
                     failure *why);

/// Makes the world of its scene once more.
bool production_load_again(production *original, world *loaded, failure *why);

void production_free(production *freed);

/// What other threads may know of a world.
typedef struct placard {
    uv_mutex_t lock;
    msg_WorldInfo info;
    atomic_uint tick_lateness[LATENESS_CLASSES]; ///< needs no lock
    char scene_name[RW_MAX_NAME_BYTES + 1];
} placard;

typedef struct stage {
    char name[MAX_WORLD_NAME_BYTES + 1];
    production show;
    audience audience;
    agenda agenda;
    FILE *recording;           ///< NULL unless it is recorded
    struct playback *playback; ///< NULL unless it is a replay
    bool overloaded;
    float tick_seconds; ///< how long a step takes, averaged over the last few
    placard placard;
} stage;

void stage_init(stage *self, const char *name, production taken);

void stage_destroy(stage *self);

/// Puts another world in this one's place, and drops what was scheduled.
void stage_replace(stage *self, production taken);

/// The same, but keeps the scene and the pace. It leaves `fresh` empty.
void stage_restart(stage *self, world *fresh);

/// Advances the world by a tick, tells of what happened, and applies what has fallen due.
void stage_tick(stage *self);

void stage_apply_due(stage *self);

/// Applies what has been taken from the agenda, and frees it.
void stage_keep_appointment(stage *self, appointment *due);

/// Removes the drag joints of a guest that has left.
void stage_let_go(stage *self, uint32_t guest_id);

/// Tells the senders that what they scheduled will not happen.
void stage_drop_agenda(stage *self, const char *reason);

/// Sends an outcome, and frees the appointment. `refusal` is NULL if it was applied.
void stage_conclude(stage *self, appointment *done, msg_Reply reply, const failure *refusal);

/// Answers a command, with the refusal that it holds or else with `reply`.
void stage_reply(stage *self, request *answered, msg_Reply reply);

/// Counts a tick that began this many nanoseconds after it was due.
void stage_note_lateness(stage *self, uint64_t lateness);

/// Brings what stage_describe tells up to date.
void stage_publish(stage *self);

msg_WorldInfo stage_describe(stage *self, arena *memory);

#endif
