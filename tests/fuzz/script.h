/// A script is a Batch of any commands. Its first is a createWorld, and the rest go to that world.
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "trial.h"

/// The caller ends with trial_end, unless this fails. `recording` may be NULL.
bool script_begin(trial *self, const msg_Batch *script, FILE *recording);

/// Returns how many commands were refused. None of those may change the world.
size_t script_play(trial *self, const msg_Batch *script);

#endif
