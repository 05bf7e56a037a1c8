/// One stream of JetStream. Its functions block, and any thread may call them.
///
/// Unless they say otherwise, they keep trying while NATS elects a leader or the bus reconnects.
#ifndef SERVER_CLUSTER_JETSTREAM_H
#define SERVER_CLUSTER_JETSTREAM_H

#include "cluster/connection.h"

/// For the log, when NATS has lost what it acknowledged.
#define SYNC_HINT "does every NATS server have \"sync_interval: always\"?"

typedef struct stream {
    bus *carrier;
    jsCtx *js;
    subject name;
    uint32_t replicas;
    _Atomic uint64_t silent_since, last_silence; ///< of its present run of unanswered requests
} stream;

typedef struct stream_plan {
    jsStreamConfig config; ///< with 0 replicas for the default
    bool may_create;
} stream_plan;

/// The caller ends with stream_close, also if it fails.
bool stream_open(stream *opened, bus *carrier, stream_plan plan, failure *why);

void stream_close(stream *closed);

typedef enum stream_answer {
    STREAM_DONE,
    STREAM_DENIED, ///< there is no such message, or the subject's last is not the expected one
    STREAM_FAILED, ///< a write may still land
    STREAM_SILENT, ///< the same, if it was to be tried once and another try may get an answer
    STREAM_FULL,   ///< it was to be tried once, and JetStream has no room for it
} stream_answer;

/// Gives the reason of STREAM_FULL, and returns false.
bool fail_for_room(failure *why);

/// It owns its bytes. All zeros is none.
typedef struct stored_message {
    uint64_t sequence;
    subject subject;
    buffer bytes;
} stored_message;

typedef struct addition {
    const char *subject; ///< a whole one
    span bytes;          ///< none deletes a key
    bool is_tried_once;
} addition;

/// It may be stored twice.
stream_answer stream_append(stream *target, addition added, uint64_t *sequence, failure *why);

/// Appends only if `last->sequence` is that of the subject's last message, or 0 and there is none.
/// Of several who expect the same, one succeeds. If it is done, `last` gets its sequence, and if
/// it is denied, the message that now is last: an earlier one, if NATS has lost the expected one.
stream_answer stream_append_after(stream *target, addition added, stored_message *last,
                                  failure *why);

/// For a caller that tries again by itself after STREAM_SILENT, and began at `began`. It pauses,
/// and says whether to go on.
bool stream_bear_silence(stream *silent, uint64_t began);

bool stored_message_holds(const stored_message *found, span bytes);

// These replace what `found` holds.

stream_answer stream_get(stream *source, uint64_t sequence, stored_message *found, failure *why);

/// From the stream's leader. The subject may have wildcards.
stream_answer stream_get_last(stream *source, const char *whole_subject, stored_message *found,
                              failure *why);

/// The same, tried once.
stream_answer stream_peek_last(stream *source, const char *whole_subject, stored_message *found,
                               failure *why);

/// The first from `sequence` on, from any replica, which may lag. It is tried once.
stream_answer stream_get_next(stream *source, const char *whole_subject, uint64_t sequence,
                              stored_message *found, failure *why);

/// It is tried once, and is true too if there was no such message.
///
/// A purge would not do: before nats-server 2.10.28, what it removes can come back at a restart.
bool stream_delete(stream *target, uint64_t sequence);

/// All zeros if NATS does not say at the first try.
typedef struct leadership {
    subject server;
    bool has_heir; ///< a replica that is up to date
} leadership;

leadership stream_leadership(stream *led);

/// It is tried once. The stream takes no messages for a quarter of a second or so.
void stream_change_leader(stream *led);

#endif
