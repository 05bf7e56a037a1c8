/// A world on a stage with one guest, and what must hold of it whatever has happened to it.
#ifndef TESTS_FUZZ_TRIAL_H
#define TESTS_FUZZ_TRIAL_H

#include "host/stage.h"
#include "stream/compact.h"

typedef struct trial {
    stage stage;
    guest *guest;
    metronome clock;
    compact_stream decoder; ///< the guest's
    uint32_t ticks_left;    ///< so that no input takes long
} trial;

/// Takes the production over.
void trial_begin(trial *self, production taken);

void trial_end(trial *self);

uint64_t trial_hash(const trial *self);

/// Runs as many of the ticks as are left.
void trial_tick(trial *self, uint32_t ticks);

/// All that the guest was sent must decode, which takes finite numbers and sound compact frames.
void trial_read_mail(trial *self);

/// The state must be finite, and a checkpoint must give a world with the same hash, now and after
/// more ticks.
void trial_require_sound(trial *self);

/// A recording must play to its end with every hash that it holds.
void require_replayable(const char *path);

#endif
