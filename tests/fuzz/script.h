/// A script is a Batch of any commands. Its first is a createWorld, and the rest go to that world.
/// One with an odd seq comes from a player, under tight limits.
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "trial.h"

/// Makes the world of a script's first command. The caller ends with trial_end, unless this fails.
bool script_begin(trial *self, const msg_Batch *script, FILE *recording, failure *why);

/// Serves one of the later commands.
bool script_obey(trial *self, const msg_ClientMessage *message, failure *why);

/// No command that is refused may change the world. The caller ends with trial_end, unless this
/// fails because the world is refused. The recording is closed either way.
bool script_play(trial *self, const msg_Batch *script, FILE *recording);

/// The same, but all must be accepted: a stale seed would leave the fuzzer at the door.
/// `recording` may be NULL.
void script_play_seed(trial *self, const msg_Batch *script, FILE *recording);

#endif
