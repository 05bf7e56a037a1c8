/// The motion in a recording, by which a version with another simulation shows what happened.
#ifndef SERVER_STREAM_RECORDED_MOTION_H
#define SERVER_STREAM_RECORDED_MOTION_H

#include "sim/world.h"
#include "stream/compact.h"

/// Describes the tick that has just run, whose `changes` are given. The encoder is all zeros at
/// the first tick of a world, and the frame lies in `memory`. Returns false if nothing happened.
bool recorded_motion_capture(compact_stream *encoder, const world *moved,
                             const msg_Changes *changes, msg_Motion *motion, arena *memory);

/// Does the same to a world whose tick has been skipped. It goes on past a failure.
bool recorded_motion_apply(compact_stream *decoder, world *shown, const msg_Motion *motion,
                           failure *why);

/// What clients are to hear of it.
msg_Changes recorded_motion_changes(const msg_Motion *motion);

#endif
