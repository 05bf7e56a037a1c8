/// Keeps a compact stream to a bandwidth, by holding back the bodies that can best wait.
///
/// Each waiting body gathers priority, as in Glenn Fiedler's priority accumulator. Its pace has a
/// floor and a ceiling, so none waits for ever.
#ifndef SERVER_STREAM_BUDGET_H
#define SERVER_STREAM_BUDGET_H

#include "stream/interest.h"

enum {
    MIN_BITS_PER_SECOND = 1000,
};

typedef struct budget {
    uint32_t bits_per_second;
    double credit; ///< bits; a frame that was larger than foreseen leaves a debt
} budget;

/// Adds one period's worth. Returns whether there is enough for a frame.
bool budget_earn(budget *funds, uint32_t frames_per_second);

/// Lets teleported bodies into the next frame. A client has shown them jump, and their old poses
/// would pull them back.
void budget_note_teleports(compact_stream *stream, const msg_Changes *changes);

/// For a stream that has been aimed: leaves only the most urgent moves that the credit covers.
void budget_prioritize(const budget *funds, compact_stream *stream, const interest *wanted,
                       arena *memory);

/// `size` is that of the whole message.
void budget_spend(budget *funds, size_t size);

#endif
