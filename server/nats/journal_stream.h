/// The journal lies in two streams, its volumes, which different NATS servers lead. When a leader
/// dies, its volume waits seconds for an election, and the other one is written meanwhile.
///
/// A world's history is a series of numbered legs: the even ones in one volume, the odd ones in the
/// other.
#ifndef SERVER_NATS_JOURNAL_STREAM_H
#define SERVER_NATS_JOURNAL_STREAM_H

#include "nats/reserve.h"

enum {
    JOURNAL_STREAMS = 2,
};

typedef struct journal_stream {
    jetstream stream;
    const char *topic;
    reserve *room;
} journal_stream;

static inline size_t stream_of_segment(uint64_t segment)
{
    return segment % JOURNAL_STREAMS;
}

/// Of all volumes. The caller ends with journal_streams_close, also if it fails.
bool journal_streams_open(journal_stream *all, reserve *room, stream_options place, failure *why);

void journal_streams_close(journal_stream *all);

/// `wanted`, or the leg after it if that one's volume is likelier to answer.
uint64_t journal_choose_segment(const journal_stream *all, uint64_t wanted);

/// If one server leads both, it is asked to give up one of them.
void journal_separate_leaders(journal_stream *all);

#endif
