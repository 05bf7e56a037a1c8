/// A headless room with one client, and what must hold of it whatever has happened to it.
#ifndef TESTS_FUZZ_TRIAL_H
#define TESTS_FUZZ_TRIAL_H

#include "room/room.h"
#include "stream/compact.h"

typedef struct trial {
    struct room *room;
    struct client *client;
    ticker clock;
    compact_stream decoder; ///< the client's
    uint32_t ticks_left;    ///< so that no input takes long
} trial;

/// Takes `def` over.
void trial_begin(trial *self, room_def def);

void trial_end(trial *self);

uint64_t trial_hash(const trial *self);

/// Runs as many of the ticks as are left.
void trial_tick(trial *self, uint32_t ticks);

/// All that the client was sent must decode, which takes finite numbers and sound compact frames.
void trial_read_messages(trial *self);

/// The state must be finite, and a checkpoint must give a world with the same hash, now and after
/// more ticks.
void trial_require_sound(trial *self);

/// A recording must play to its end with every hash that it holds.
void require_replayable(const char *path);

#endif
