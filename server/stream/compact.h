/// The frames of the compact stream, which docs/compact-format.md specifies. The encoder and every
/// decoder that is in step with it hold the same state.
#ifndef SERVER_STREAM_COMPACT_H
#define SERVER_STREAM_COMPACT_H

#include "base/failure.h"
#include "proto/list.h"
#include "stream/motion.h"

enum {
    COMPACT_VERSION = 1,
};

/// Nothing but chances, in the order in which a key frame lists them.
typedef struct compact_model {
    count_model amount, index, id, nodes, idle, skip;
    chance moves[COLD];
    chance kept, learnt;
    motion_model motion;
} compact_model;

typedef LIST(pose) pose_list;

/// A decoder starts as all zeros.
typedef struct compact_stream {
    grid grid;
    uint64_t sequence;    ///< of the last frame
    tracked_body *bodies; ///< by ascending id
    size_t count;
    compact_model model;
    pose_list goals; ///< the encoder's, for the frame that is being made
} compact_stream;

/// The grid for a precision: with b bits, the components from -√½ to √½ have 2^b steps.
grid compact_grid(uint32_t dimension, uint32_t steps_per_metre, uint32_t rotor_bits);

/// Starts an encoder with no bodies.
void compact_start(compact_stream *stream, grid on);

/// Leaves a decoder that waits for a key frame.
void compact_free(compact_stream *stream);

/// Says what the next delta frame is to show, by ascending id. The poses must last until it is
/// written. In between, the caller may hold a body back by clearing its `moves`.
void compact_aim(compact_stream *stream, pose_list goals);

/// Advances the stream to its goals, and appends the frame that does the same for a decoder.
void compact_write_delta(compact_stream *stream, uint64_t tick, bool wants_ack, buffer *out);

/// Appends a frame that brings a decoder in step: any decoder if `since` is 0, and otherwise one
/// that has read the frame `since` of this stream, or a later one.
void compact_write_key(compact_stream *stream, uint64_t tick, uint64_t since, buffer *out);

/// After a failure the decoder is empty, and refuses all but a whole key frame.
bool compact_read(compact_stream *stream, uint64_t tick, span frame, failure *why);

#endif
