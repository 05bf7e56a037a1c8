/// Plays a recording in a room. The room ticks, and the playback does the rest.
#ifndef SERVER_ROOM_PLAYBACK_H
#define SERVER_ROOM_PLAYBACK_H

#include "room/room.h"

typedef struct playback {
    const char *path; ///< for its warnings on the standard error
    FILE *file;
    uint32_t simulation; ///< the version that made it
    bool has_motion;
    bool shows_motion; ///< instead of simulating
    compact_stream decoder;
    uint64_t ticks; ///< in all
    msg_Record next;
    arena memory;        ///< of `next`
    uint64_t last_match; ///< the last tick at which the world was known to be as recorded
    bool finished;
    bool has_warned; ///< of a difference
    bool diverged;   ///< where it should not have
} playback;

/// Checks the whole file, and loads the world at its start. The caller ends with playback_close,
/// unless this fails.
bool playback_open(playback *self, const char *path, uint32_t threads, room_def *first,
                   failure *why);

void playback_close(playback *self);

/// For a room that has just taken over the first world.
void playback_start(struct room *room);

/// Plays the records of the tick at which the world stands. At the end it pauses the world.
void playback_continue(struct room *room);

bool playback_rewind(struct room *room, bool paused, failure *why);

#endif
